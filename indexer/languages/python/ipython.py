"""A notebook's cell as plain Python, line for line: IPython's magics and shell commands go."""

import re

# The cell magics that run their cell as Python. Any other holds a shell script, SQL and so on.
_PYTHON_CELL = re.compile(r"%%(?:time|timeit|capture|prun|debug|memit|px|python3?|ipytest)\b")
# The line magics that run the rest of their line, after any options.
_RUNS_CODE = re.compile(r"%(?:time|timeit|prun|memit)\s+(?:-[nrpsl]\s*\w+\s+|-\w+\s+)*(?=\S)")
_RUNS_FILE = re.compile(r"""%run\s+(?:-\w\s+)*["']?(?:\S*/)?([A-Za-z_]\w*)""")
# IPython takes these without their `%`.
_COMMANDS = "pip|conda|cd|ls|cat|pwd|mkdir|rm|cp|mv|run|load_ext|autoreload|matplotlib"
_MAGIC = re.compile(
    r"(?P<indent>[ \t]*+)(?:(?P<target>[\w.,()\[\] ]++=\s*+)?(?P<command>[%!].*)"
    rf"|\?.*|[\w.*]++\?\??\s*$|(?:{_COMMANDS}) ++(?!(?:if|in|is|and|or|not)\b)[\w~./-][^=].*)"
)
_TOKEN = re.compile(r"""\\.|\"\"\"|'''|["'#()\[\]{}]""")


def plain_python(lines: list[str]) -> list[str]:
    first = next((line for line in lines if line.strip()), "")
    if first.lstrip().startswith("%%") and not _PYTHON_CELL.match(first.lstrip()):
        return [""] * len(lines)
    indent = first[: len(first) - len(first.lstrip())]  # IPython takes it off every line.
    statement, in_magic = _Statement(), False
    plain: list[str] = []
    for line in lines:
        code = line.removeprefix(indent)
        if in_magic:
            code = ""
        elif not statement.is_open and (magic := _MAGIC.match(code)):
            code = _in_place_of(magic)
            in_magic = not code.endswith("\\")
        in_magic = in_magic and line.endswith("\\")
        statement.read(code)
        plain.append(code)
    return plain


def _in_place_of(magic: re.Match[str]) -> str:
    command, target = magic["command"] or "", magic["target"] or ""
    if runs := _RUNS_CODE.match(command):
        return magic["indent"] + target + command[runs.end() :]
    if not target and (runs := _RUNS_FILE.match(command)):
        return f"{magic['indent']}from {runs[1]} import *"
    return f"{magic['indent']}{target}..."


class _Statement:
    """Follows brackets and strings, inside which a line may start with `%` or `!=`."""

    def __init__(self) -> None:
        self.is_open = False
        self._depth = 0
        self._quote = ""

    def read(self, line: str) -> None:
        for token in _TOKEN.findall(line):
            if self._quote:
                if token.startswith(self._quote):
                    self._quote = ""
            elif token == "#":
                break
            elif token[0] in "\"'":
                self._quote = token
            elif token in "([{":
                self._depth += 1
            elif token in ")]}":
                self._depth = max(self._depth - 1, 0)
        is_continued = line.endswith("\\")
        if len(self._quote) == 1 and not is_continued:
            self._quote = ""
        self.is_open = bool(self._depth or self._quote or is_continued)
