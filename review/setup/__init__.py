"""Getting ready to review: this machine, its accounts and repositories, and starter files."""
