"""Files that declare data and settings: SQL, `.env.example` and translations."""
