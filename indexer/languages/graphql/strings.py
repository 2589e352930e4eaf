"""How strings and comments are written in GraphQL. A block string is documentation."""

from ..common.literals import DOUBLE, HASH, TRIPLE, StringSyntax

STRINGS = StringSyntax(skipped=(HASH, TRIPLE), literals=(DOUBLE,))
