"""For the small parsers of types that stand in comments and strings.

They hold their tokens in reverse order, so that the next one is the last of the list.
"""


def take(tokens: list[str], *wanted: str) -> str:
    """Remove and return the next token if it is one of these; otherwise return ""."""
    return tokens.pop() if tokens and tokens[-1] in wanted else ""
