"""Hide text from a grammar, and keep every line where it is."""

_BLANKS = bytes([byte if byte == ord("\n") else ord(" ") for byte in range(256)])

# A doc comment. One that is never closed matches too, so that the search stays linear.
DOC_COMMENT = rb"/\*\*(?!/)(?:[^*]++|\*(?!/))*+(?P<closed>\*/)?"


def blank(text: bytes | bytearray) -> bytes:
    """Offsets stay too."""
    return bytes(text).translate(_BLANKS)


def line_ends(text: bytes) -> bytes:
    return b"\n" * text.count(b"\n")
