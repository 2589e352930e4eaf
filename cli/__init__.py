"""Commands and terminal rendering: parse, call once, print."""

# Importing it registers the forges, which every command needs for `owner/repo` and for tokens.
from .. import review as review
