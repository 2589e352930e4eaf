"""`impact --format tests` against the test files that really run each function.

For each of 40 functions of a gold table, it adds one statement and asks which tests to run.
"""

import random
import re
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from ..corpora import Corpus
from ..measuring import Options, Revgraph, print_heading, print_row, read_gold, scratch

CORPORA = (
    *("bugsink", "flask-security", "rich-git", "boltons", "healthchecks", "mkdocs"),
    *("flake8", "cookiecutter", "koa", "flask", "click"),
)
FUNCTIONS = 40


class Function(NamedTuple):
    path: str
    def_line: int
    body_line: int  # its first statement


def needed_tests(name: str, count: int) -> dict[Function, set[str]]:
    gold: dict[Function, set[str]] = defaultdict(set)
    for row in read_gold("tests", name):
        function = Function(row["path"], int(row["def_line"]), int(row["body_line"]))
        gold[function].add(row["test_file"])
    drawn = random.Random(0).sample(sorted(gold), min(count, len(gold)))
    return {function: gold[function] for function in sorted(drawn)}


def selected_tests(revgraph: Revgraph, function: Function) -> set[str]:
    file = revgraph.repo / function.path
    original = file.read_bytes()
    lines = original.splitlines(keepends=True)
    first = lines[function.body_line - 1]
    indent = first.removesuffix(first.lstrip())
    lines.insert(function.body_line - 1, indent + b"_unused = 0\n")
    file.write_bytes(b"".join(lines))
    revgraph.run("impact", "--base=HEAD", "--format=tests")
    file.write_bytes(original)
    return set(revgraph.output.splitlines())


def run(corpora: list[Corpus], options: Options) -> None:
    print_heading("Project", "Test files", "None missed", "Selected", "Needed")
    for corpus in corpora:
        needed = needed_tests(corpus.name, 2 if options.quick else FUNCTIONS)
        with scratch() as folder:
            revgraph = Revgraph(folder, corpus.copy(folder))
            selected = {function: selected_tests(revgraph, function) for function in needed}
            suite = int(re.findall(r"([\d,]+) test file", revgraph.errors)[0].replace(",", ""))
        missed = {function: needed[function] - selected[function] for function in needed}
        for function, tests in missed.items():
            if tests:
                options.detail(f"{function.path}:{function.def_line} misses {sorted(tests)}")
        print_row(
            corpus.name,
            suite,
            f"{fmean(not tests for tests in missed.values()):.0%}",
            f"{fmean(map(len, selected.values())) / suite:.0%}",
            f"{fmean(map(len, needed.values())) / suite:.0%}",
        )
