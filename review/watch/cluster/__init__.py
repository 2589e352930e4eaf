"""Reviews on other machines, through Celery and Redis."""
