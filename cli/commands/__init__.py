"""One module for each command. A command parses, calls once and prints."""
