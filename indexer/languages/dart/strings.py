"""Dart's strings and comments."""

from ..common.literals import (
    DOUBLE,
    IN_BRACES,
    SINGLE,
    SLASHES,
    TRIPLE,
    TRIPLE_SINGLE,
    StringSyntax,
)

STRINGS = StringSyntax(
    skipped=SLASHES,
    literals=(TRIPLE, TRIPLE_SINGLE, DOUBLE, SINGLE),
    interpolation=rf"\$\Z|\$\{{{IN_BRACES}",
)
