"""Results on stdout and errors on stderr, without rich.

Invariant: the only escape sequences that reach a terminal are those that a style asks for.
"""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from ..indexer.base.text import printable

SCHEMA_VERSION = 1

# Plain text, or text and a style: names from _CODES with spaces between them.
Part = str | tuple[str, str]

_CODES = {
    "bold": "1",
    "dim": "2",
    "red": "31",
    "green": "32",
    "yellow": "33",
    "blue": "34",
    "magenta": "35",
    "cyan": "36",
}


def print_text(*parts: Part, err: bool = False) -> None:
    """One line: `print_text(("3 files", "bold"), " in ", (path, "cyan"))`."""
    print_lines([parts], err=err)


def print_lines(lines: Iterable[Sequence[Part]], err: bool = False) -> None:
    stream = sys.stderr if err else sys.stdout
    colour = wants_colour(stream)
    stream.write("".join("".join(_paint(part, colour) for part in line) + "\n" for line in lines))
    stream.flush()  # Where both streams go to one log, they stay in order.


def print_error(message: str) -> None:
    print_text(("Error: ", "bold red"), message, err=True)


def print_json(value: Any) -> None:
    """A Struct, a pydantic model or a dict, with `schema_version` as its first key."""
    import json

    import msgspec

    document = {"schema_version": SCHEMA_VERSION, **msgspec.to_builtins(value, enc_hook=_builtin)}
    # ASCII only: safe in any terminal and locale, and able to spell a path that is not UTF-8.
    sys.stdout.write(json.dumps(document, indent=2) + "\n")


def print_page(text: str) -> None:
    """HTML, Markdown, DOT or Mermaid."""
    use_utf8()
    sys.stdout.write(text)


def use_utf8() -> None:
    """For output that another program reads, which is UTF-8 whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or is_terminal(stream)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _paint(part: Part, colour: bool) -> str:
    text, style = (part, "") if isinstance(part, str) else part
    if not (colour and style and text):
        return printable(text)
    return f"\x1b[{';'.join(_CODES[name] for name in style.split())}m{printable(text)}\x1b[0m"


def _builtin(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value.model_dump(mode="json")
