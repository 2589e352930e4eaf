"""How strings and comments are written in Kotlin."""

from ..common.literals import IN_BRACES, StringSyntax

STRINGS = StringSyntax(interpolation=rf"\$(?:\Z|\{{{IN_BRACES})")
