"""Compare `impact --format tests` with the test files that really run each function.

    python benchmarks/selection.py pytest PROJECT GOLD.tsv.gz -- PYTHON [PYTEST_ARGUMENT...]
    python benchmarks/selection.py node PROJECT GOLD.tsv.gz -- TEST_FILE...
    python benchmarks/selection.py score PROJECT GOLD.tsv.gz

`pytest` and `node` run the project's own tests, so use them without a network. PYTHON needs the
project and pytest-cov. They draw functions that some test ran, and write a row for each test file
that ran one. `score` adds a statement to each function in turn, in a temporary clone.
"""

import argparse
import ast
import csv
import gzip
import json
import os
import random
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from measuring import Revgraph, print_row

COLUMNS = ["path", "def_line", "body_line", "test_file"]
NOT_DRAWN = re.compile(r"(^|/)(_*test[^/]*|conftest\.py|migrations|node_modules)(/|$)")


class Function(NamedTuple):
    path: str
    def_line: int
    body_line: int  # its first statement


Gold = dict[Function, set[str]]


def run_by_pytest(project: Path, command: list[str], scratch: Path) -> Gold:
    """From coverage.py, with a context for each test. A test that fails counts as far as it got."""
    python, *arguments = command
    settings, report = scratch / "coveragerc", scratch / "coverage.json"
    settings.write_text(f"[run]\ndata_file = {scratch}/coverage\n")
    measured = [
        "--rootdir=.",
        "--cov=.",
        "--cov-context=test",
        f"--cov-config={settings}",
        "--cov-report=",
    ]
    subprocess.run([python, "-m", "pytest", "-q", *measured, *arguments], cwd=project, check=False)
    as_json = ["json", f"--rcfile={settings}", "--show-contexts", "-i", "-o", report]
    subprocess.run([python, "-m", "coverage", *as_json], cwd=project, check=True)
    gold: Gold = {}
    for path, covered in json.loads(report.read_text())["files"].items():
        for node in ast.walk(ast.parse((project / path).read_bytes())):
            if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                continue
            body = node.body[1:] if ast.get_docstring(node) else node.body
            if body and body[0].lineno > node.lineno and not getattr(body[0], "decorator_list", 0):
                contexts = covered["contexts"].get(str(body[0].lineno), [])
                tests = {context.split("::")[0] for context in contexts if context}
                gold[Function(path, node.lineno, body[0].lineno)] = tests
    return gold


def run_by_node(project: Path, tests: list[str], scratch: Path) -> Gold:
    """From V8's own coverage, with a process for each test file."""
    gold: Gold = defaultdict(set)
    for number, test in enumerate(tests):
        reports = scratch / str(number)
        env = os.environ | {"NODE_V8_COVERAGE": str(reports)}
        subprocess.run(["node", test], cwd=project, env=env, capture_output=True, check=False)
        scripts = [s for file in reports.iterdir() for s in json.loads(file.read_text())["result"]]
        for script in scripts:
            path = script["url"].removeprefix(project.as_uri() + "/")
            if path == script["url"] or NOT_DRAWN.search(path):
                continue
            text = (project / path).read_text("utf-8")
            for function in script["functions"]:
                whole = function["ranges"][0]
                header = text[whole["startOffset"] :].partition("\n")[0]
                if whole["count"] and function["functionName"] and header.endswith("{"):
                    line = text.count("\n", 0, whole["startOffset"]) + 1
                    gold[Function(path, line, line + 1)].add(test)
    return gold


def drawn(gold: Gold, count: int) -> Gold:
    ran = sorted(each for each, tests in gold.items() if tests and not NOT_DRAWN.search(each.path))
    return {each: gold[each] for each in sorted(random.Random(0).sample(ran, min(count, len(ran))))}


def write_gold(file: Path, gold: Gold) -> None:
    with gzip.open(file, "wt", newline="") as out:
        rows = [(*function, test) for function, tests in gold.items() for test in sorted(tests)]
        csv.writer(out, delimiter="\t", lineterminator="\n").writerows([COLUMNS, *rows])


def read_gold(file: Path) -> Gold:
    gold: Gold = defaultdict(set)
    with gzip.open(file, "rt", newline="") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            function = Function(row["path"], int(row["def_line"]), int(row["body_line"]))
            gold[function].add(row["test_file"])
    return gold


def score(project: Path, gold: Gold, scratch: Path) -> None:
    clone, revgraph = scratch / project.name, Revgraph(scratch)
    subprocess.run(["git", "clone", "--quiet", project, clone], check=True)
    printed: Gold = {}
    seconds: list[float] = []
    for function in gold:
        file = clone / function.path
        original = file.read_bytes()
        lines, at = original.splitlines(keepends=True), function.body_line - 1
        lines.insert(at, lines[at].removesuffix(lines[at].lstrip()) + b"_unused = 0\n")
        file.write_bytes(b"".join(lines))
        seconds.append(revgraph.run("impact", "--base=HEAD", "--format=tests", cwd=clone).cpu)
        file.write_bytes(original)
        printed[function] = set(revgraph.output.read_text().splitlines())
        if missed := gold[function] - printed[function]:
            print(f"{function.path}:{function.def_line} misses {' '.join(sorted(missed))}")
    said = revgraph.output.with_name("errors").read_text()
    suite = int(re.findall(r"([\d,]+) test file", said)[0].replace(",", ""))
    safe = fmean(gold[function] <= printed[function] for function in gold)
    selected, needed = (fmean(map(len, each.values())) / suite for each in (printed, gold))
    columns = ("Project", "Functions", "Test files", "None missed", "Selected", "Needed", "CPU")
    print_row(*columns, heading=True)
    shares = [f"{share:.0%}" for share in (safe, selected, needed)]
    print_row(project.name, len(gold), suite, *shares, f"{median(seconds):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["pytest", "node", "score"])
    parser.add_argument("project", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("rest", nargs="*", metavar="ARGUMENT")
    parser.add_argument("--functions", type=int, default=40, help="how many to draw")
    arguments = parser.parse_args()
    project = arguments.project.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.step == "score":
            score(project, drawn(read_gold(arguments.gold), arguments.functions), Path(scratch))
        else:
            run = run_by_pytest if arguments.step == "pytest" else run_by_node
            gold = run(project, arguments.rest, Path(scratch))
            write_gold(arguments.gold, drawn(gold, arguments.functions))


if __name__ == "__main__":
    main()
