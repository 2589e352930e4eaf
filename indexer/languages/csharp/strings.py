"""How strings and comments are written in C#."""

from ..common.literals import DOUBLE, IN_BRACES, TRIPLE, StringSyntax

STRINGS = StringSyntax(
    literals=(r'@\$?"(?:[^"]++|"")*+"', TRIPLE, DOUBLE),
    interpolation=rf"\A.{{0,3}}\$@?\".*\{{{IN_BRACES}",
)
