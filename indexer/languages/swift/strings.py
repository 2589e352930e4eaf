"""How strings and comments are written in Swift."""

from ..common.literals import StringSyntax

STRINGS = StringSyntax(interpolation=r"\\\([^)\"]*\Z")
