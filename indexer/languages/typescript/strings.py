"""How strings and comments are written in TypeScript and JavaScript."""

from ..common.literals import DOUBLE, IN_BRACES, SINGLE, SLASHES, StringSyntax

STRINGS = StringSyntax(
    skipped=SLASHES,
    literals=(DOUBLE, SINGLE, r"`(?:[^`\\]++|\\.)*+`"),
    interpolation=rf"\A.{{0,2}}`.*\$\{{{IN_BRACES}",
)
