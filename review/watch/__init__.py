"""The watch: a queue of reviews, what fills it, and what works it off."""
