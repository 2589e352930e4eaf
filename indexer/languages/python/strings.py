"""How strings and comments are written in Python."""

from ..common.literals import DOUBLE, HASH, IN_BRACES, SINGLE, TRIPLE, TRIPLE_SINGLE, StringSyntax

_DOCSTRING = rf"(?:\s++|{HASH})*+[rRuU]?(?:{TRIPLE}|{TRIPLE_SINGLE})"

STRINGS = StringSyntax(
    skipped=(HASH, rf":[ \t\r]*+(?=[\n#]){_DOCSTRING}"),
    literals=(TRIPLE, TRIPLE_SINGLE, DOUBLE, SINGLE),
    header=_DOCSTRING,
    interpolation=rf"\A(?:.?[fFtT]|[fFtT][rR])[\"'].*(?<!\{{)\{{{IN_BRACES}",
)
