"""How strings and comments are written in Ruby."""

from ..common.literals import DOUBLE, HASH, HEREDOC, IN_BRACES, SINGLE, StringSyntax

STRINGS = StringSyntax(
    skipped=(HASH, r"\n=begin.*?\n=end", "::"),
    literals=(DOUBLE, SINGLE, HEREDOC, r":\w++[?!]?", r"%[wi](?:\[[^\]]*+\]|\([^)]*+\))"),
    interpolation=rf"#\{{{IN_BRACES}",
)
