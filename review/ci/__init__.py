"""A review from GitHub Actions, or from those of Gitea or Forgejo."""
