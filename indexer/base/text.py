"""Text from files, users and models: decoded, split and shown in one way everywhere."""

import codecs
import re

# Terminal escapes, and the marks that make text read in another order than it runs.
_HIDDEN = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_IN_A_WORD = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/"


def _show_bytes(error: UnicodeError) -> tuple[str, int]:
    """As in `M\ufffd[fc]ller`. With one mark for every byte, different lines would look equal."""
    assert isinstance(error, UnicodeDecodeError)
    return f"\ufffd[{error.object[error.start : error.end].hex()}]", error.end


SHOW_BYTES = "revgraph.show_bytes"  # as `errors`, for bytes that cannot be decoded
codecs.register_error(SHOW_BYTES, _show_bytes)


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", SHOW_BYTES)


def decode_lines(data: bytes) -> str:
    """With every kind of line end as LF, for text whose line numbers do not matter."""
    return re.sub(r"\r\n?", "\n", decode(data))


def split_lines(text: str) -> list[str]:
    """Lines as git and tree-sitter count them; `str.splitlines` also breaks at a form feed."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    if text.replace("\n", "").replace("\t", "").isprintable():  # Spares compiling the pattern.
        return text
    return re.sub(_HIDDEN, lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """A path or name, spelled so that it cannot end a row or a column."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def lower_first(name: str) -> str:
    return name[:1].lower() + name[1:]


def upper_first(name: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return name[:1].upper() + name[1:]


def plural(count: int, noun: str, several: str = "") -> str:
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def some_of(names: list[str], limit: int | None) -> str:
    """As in "a, b and 3 more"."""
    more = len(names) - len(names[:limit])
    shown = ", ".join(names[:limit])
    return f"{shown} and {more:,} more" if more else shown


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters. A word is never cut: half a secret would escape redaction."""
    if len(text) <= limit:
        return text
    return (text[:limit].rstrip(_IN_A_WORD) or text)[: limit - 1] + "…"


def squeezed(code: str) -> str:
    """Without white space, so that reformatted code compares equal."""
    return "".join(code.split())
