"""A Jupyter notebook's cells, each line with the line of the .ipynb file that it stands on.

Jupyter saves one line of a cell on each line of the file. Other programs put a whole cell, or the
whole notebook, on one line, so several lines may have the same number.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .base.text import decode, split_lines

_SOURCE_KEY = re.compile(r'"source"\s*:\s*')
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_LINE_BREAK = " ⏎ "  # between lines of cells that share a line of the file


class CellLine(NamedTuple):
    number: int
    text: str


class Cell(NamedTuple):
    kind: str  # "code", "markdown" or "raw"
    start: int  # the line of its "source" key
    lines: list[CellLine]


class Notebook(NamedTuple):
    language: str  # of its kernel, in lower case; "" if it names none
    cells: list[Cell]

    def lines(self) -> dict[int, str]:
        """The cells as a script, by the lines of the file. `# %%` starts each, as in editors."""
        parts: dict[int, list[str]] = {}
        for cell in self.cells:
            is_code = cell.kind == "code"
            parts.setdefault(cell.start, []).append("# %%" if is_code else f"# %% [{cell.kind}]")
            for number, text in cell.lines:
                parts.setdefault(number, []).append(text if is_code else f"# {text}".rstrip())
        return {number: _LINE_BREAK.join(texts) for number, texts in parts.items()}

    def text(self) -> bytes:
        """The file, with its outputs and metadata as empty lines."""
        lines = self.lines()
        numbers = range(1, max(lines, default=0) + 1)
        return "".join([lines.get(number, "") + "\n" for number in numbers]).encode()


def read_notebook(data: bytes) -> Notebook | None:
    """None if it is not a notebook of format 4, as after a merge conflict."""
    text = decode(data)
    try:
        whole = json.loads(text)
        metadata = whole.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language")
        language = language or metadata.get("language_info", {}).get("name") or ""
        return Notebook(language.lower(), list(_cells(text, whole["cells"])))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _cells(text: str, cells: list[dict[str, Any]]) -> Iterator[Cell]:
    """A JSON parser gives no positions, so each cell's source is looked up in the text."""
    position, line = 0, 1

    def line_at(offset: int) -> int:
        nonlocal position, line
        line += text.count("\n", position, offset)
        position = offset
        return line

    for cell in cells:
        key, end = _find_source(text, position, cell["source"])
        start = line_at(key.start())
        strings = _STRING.finditer(text, key.end(), end)
        parts = [CellLine(line_at(found.start()), json.loads(found[0])) for found in strings]
        kind = cell["cell_type"] if cell["cell_type"] in ("markdown", "raw") else "code"
        yield Cell(kind, start, _whole_lines(parts))
        line_at(end)


def _find_source(text: str, position: int, source: object) -> tuple[re.Match[str], int]:
    """The key, and where its value ends. Metadata and outputs may have a "source" too."""
    for key in _SOURCE_KEY.finditer(text, position):
        value, end = json.JSONDecoder().raw_decode(text, key.end())
        if value == source:
            return key, end
    raise ValueError("a cell's source is not where it should be")


def _whole_lines(parts: list[CellLine]) -> list[CellLine]:
    """A string may hold several lines, or only the start of one."""
    lines: list[CellLine] = []
    is_open = False
    for number, part in parts:
        for text in split_lines(part.encode(errors="backslashreplace").decode()):
            if is_open:
                lines[-1] = CellLine(lines[-1].number, lines[-1].text + text)
            else:
                lines.append(CellLine(number, text))
            is_open = False
        if part:
            is_open = not part.endswith("\n")
    return lines
