"""What a code base is made of, and where to start reading."""
