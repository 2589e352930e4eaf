"""Getting better with use: outcomes, misses, lessons and replies."""
