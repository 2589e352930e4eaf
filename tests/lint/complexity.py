"""A lint rule: no function may have radon's grade D or worse. `make lint` runs it.

    python tests/lint/complexity.py FOLDER...

A function that was measured to be slower when split is exempt. It says so in a comment that starts
with `# Hot loop:`, in its body or directly above it.
"""

import sys
from itertools import takewhile
from pathlib import Path

from radon.complexity import add_inner_blocks, cc_rank, cc_visit
from radon.visitors import Function

ALLOWED_GRADES = ("A", "B", "C")
EXEMPTION = "# Hot loop:"


def is_exempt(function, lines):
    before = reversed(lines[: function.lineno - 1])
    above = takewhile(lambda line: line.startswith(("#", "@")), before)
    body = lines[function.lineno : function.endline]
    return any(line.startswith(EXEMPTION) for line in (*above, *body))


def too_complex(source):
    lines = [line.strip() for line in source.split("\n")]
    functions = {
        block.lineno: block
        for block in add_inner_blocks(cc_visit(source))
        if isinstance(block, Function) and cc_rank(block.complexity) not in ALLOWED_GRADES
    }
    return [each for _, each in sorted(functions.items()) if not is_exempt(each, lines)]


def problems(folders):
    for folder in folders:
        if not Path(folder).is_dir():
            yield f"{folder} is not a folder."
        for file in sorted(Path(folder).rglob("*.py")):
            for function in too_complex(file.read_text("utf-8")):
                grade = f"grade {cc_rank(function.complexity)} ({function.complexity})"
                yield f"{file}:{function.lineno}: {function.name} has {grade}. Split it into steps."


if __name__ == "__main__":
    sys.exit("\n".join(problems(sys.argv[1:])) or None)
