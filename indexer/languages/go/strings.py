"""How strings and comments are written in Go."""

from ..common.literals import CHARACTER, DOUBLE, StringSyntax

_DIRECTIVE = r"(?:go:|export | \+build )"
_LINE_COMMENTS = rf"//[^\n]*+(?:\n//(?!{_DIRECTIVE})[^\n]*+)*+"
_BLOCK_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+\*/"
_IMPORTS_C = r'\s*+(?:import\s*+)?"C"'  # The comment before it is C code, cgo's preamble.

STRINGS = StringSyntax(
    skipped=(_LINE_COMMENTS, _BLOCK_COMMENT, CHARACTER),
    literals=(DOUBLE, r"`[^`]*+`"),
    embedded=(rf"//{_DIRECTIVE}[^\n]*+", _LINE_COMMENTS + _IMPORTS_C, _BLOCK_COMMENT + _IMPORTS_C),
)
