"""How strings and comments are written in PHP."""

from ..common.literals import HEREDOC, MULTILINE, SINGLE, SLASHES, StringSyntax

STRINGS = StringSyntax(
    skipped=(*SLASHES, r"#(?!\[)[^\n]*+"),
    literals=(MULTILINE, SINGLE, HEREDOC),
    interpolation=r"\$\Z",
)
