"""Post a review on its pull request, exactly once."""
