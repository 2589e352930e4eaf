"""Line numbers of offsets, for code that is found without a syntax tree."""


class LineCounter:
    """Ask for offsets in rising order. Each line end is then counted once."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._offset, self._line = 0, 1

    def line_at(self, offset: int) -> int:
        self._line += self._text.count(b"\n", self._offset, offset)
        self._offset = offset
        return self._line
