"""How strings and comments are written in Rust."""

from ..common.literals import MULTILINE, StringSyntax

STRINGS = StringSyntax(literals=(MULTILINE,))
