"""The words of any file. A word is a run of ASCII letters, digits and underscores."""

import re

_SEPARATORS = re.sub(rb"\W", b" ", bytes(range(256)))


def words_of(text: bytes) -> list[bytes]:
    return text.translate(_SEPARATORS).split()


def is_binary(data: bytes) -> bool:
    """As git judges it."""
    return b"\0" in data[:8000]
