"""The watch's jobs, requests and state, stored in the history's SQLite file."""
