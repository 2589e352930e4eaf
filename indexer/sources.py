"""A file's bytes as the UTF-8 text that is parsed, searched and reviewed.

Invariant: line numbers stay those of the file. An encoding is never guessed: a file is UTF-8
unless its byte order mark or its own first lines name another.
"""

import codecs
import re

from .base.text import SHOW_BYTES

HEAD_BYTES = 1024  # enough to hold a file's `#!` line and its declaration of an encoding

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# Python (PEP 263) and Ruby take a comment in the first two lines. XML has its declaration.
_DECLARATION = (
    rb"(?i)(?:[ \t\f]*+(?:#.*)?\r?\n)??[ \t\f]*+#.*?coding[ \t]*[:=][ \t]*([-\w.]+)"
    rb"|<\?xml[^>]*?encoding\s*=\s*[\"']([-\w.]+)"
)
# These bind no compiler, and often stay behind when a file is saved as UTF-8.
_WEB_DECLARATION = (
    rb"(?is)\s*+(?:@(?=charset)|(?:<|\{[{%#]).*?\b)(?:charset|(?:page)?encoding)"
    rb"[ =]++[\"']?([-\w.]+)"
)
_EDITOR_DECLARATION = rb"(?i)(?:.*\n)??[ \t]*+(?://|/\*|--|\*).*?coding[ \t]*[:=][ \t]*([-\w.]+)"
_ASCII = rb"\u0041 +AEE- ~{" + bytes(range(ord("0"), ord("[")))


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def as_text(path: str, data: bytes) -> bytes:
    """A notebook becomes its cells, without outputs. Most files are returned as they are."""
    data = as_utf8(data)
    if not is_notebook(path):
        return data
    from .notebooks import read_notebook

    notebook = read_notebook(data)
    return notebook.text() if notebook else data


def as_utf8(data: bytes) -> bytes:
    encoding = encoding_of(data)
    return data if encoding == "utf-8" else data.decode(encoding, SHOW_BYTES).encode()


def transcoded(data: bytes, source: str, target: str) -> bytes:
    """For editing: bytes that cannot be decoded are carried along. Raises UnicodeError."""
    return data.decode(source, "surrogateescape").encode(target, "surrogateescape")


def needs_conversion(path: str, head: bytes) -> bool:
    """Whether `as_text` may change a file that starts with these bytes."""
    encoding = _binding_encoding(head) or _advised_encoding(head) or "utf-8"
    return is_notebook(path) or encoding != "utf-8"


def encoding_of(data: bytes) -> str:
    """The name of a codec. It reads a byte order mark as the text's first character."""
    head = data[:HEAD_BYTES]
    if encoding := _binding_encoding(head):
        return encoding
    advised = _advised_encoding(head)
    return advised if advised and not _is_evidently_utf8(data) else "utf-8"


def _binding_encoding(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    found = re.match(_DECLARATION, head) if b"coding" in head.lower() else None
    return found and (codec_named((found[1] or found[2]).decode()) or "utf-8")


def _advised_encoding(head: bytes) -> str | None:
    """What a page, a style sheet or a comment for editors names, if that is not UTF-8."""
    lower = head.lower()
    if b"coding" not in lower and b"charset" not in lower:
        return None
    for_browsers = re.match(_WEB_DECLARATION, head)
    found = for_browsers or re.match(_EDITOR_DECLARATION, head)
    codec = codec_named(found[1].decode()) if found else None
    if for_browsers and codec in ("iso8859-1", "ascii"):
        return "cp1252"  # as browsers read those names
    return None if codec == "utf-8" else codec


def _is_evidently_utf8(data: bytes) -> bool:
    """Letters outside ASCII are hardly ever valid UTF-8 by chance."""
    try:
        return len(data.decode()) < len(data)
    except UnicodeDecodeError:
        return False


def codec_named(declared: str) -> str | None:
    """None unless it reads ASCII as ASCII, so that a declaration cannot disguise a file's code."""
    name = re.sub(r"-(unix|dos|mac)$", "", declared.lower())  # Emacs adds the line ends.
    name = name.replace("windows-31j", "cp932")  # Ruby's name, which Python knows from 3.13
    try:
        if _ASCII.decode(name, SHOW_BYTES) == _ASCII.decode():
            return codecs.lookup(name).name.removesuffix("-sig")
    except (LookupError, ValueError):
        pass
    return None
