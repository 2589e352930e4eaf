"""How strings and comments are written in PHP."""

from ..common.literals import HEREDOC, MULTILINE, SINGLE, StringSyntax

_REST_OF_LINE = r"(?:[^\n?]++|\?(?!>))*+"  # `?>` ends a comment too

STRINGS = StringSyntax(
    skipped=(f"//{_REST_OF_LINE}", r"/\*.*?\*/", rf"#(?!\[){_REST_OF_LINE}"),
    literals=(MULTILINE, SINGLE, HEREDOC),
    interpolation=r"\$\Z",
    end_of_code=r"\?>",
    markup=r"(?:[^<]++|<(?!\?(?!xml)))*+",
)
