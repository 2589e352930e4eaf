"""Commands and terminal rendering: parse, call once, print."""
