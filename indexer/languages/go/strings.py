"""How strings and comments are written in Go."""

from ..common.literals import DOUBLE, StringSyntax

STRINGS = StringSyntax(literals=(DOUBLE, r"`[^`]*+`"))
