"""How strings and comments are written in C and C++."""

from ..common.literals import StringSyntax

_MACRO_THAT_PASTES = r"#[ \t]*+define(?:[^\n\\#]++|\\\r?.|#(?!#))*+##(?:[^\n\\]++|\\\r?.)*+"

STRINGS = StringSyntax(embedded=(_MACRO_THAT_PASTES,))
