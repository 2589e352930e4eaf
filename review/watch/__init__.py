"""The watch: what fills the queue of reviews, and what works through it."""
