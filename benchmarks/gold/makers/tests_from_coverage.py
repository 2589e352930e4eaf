"""Write a gold table of the test files that really run each of some functions.

    python tests_from_coverage.py pytest PROJECT OUT.tsv.gz -- PYTHON [PYTEST_ARGUMENT...]
    python tests_from_coverage.py node PROJECT OUT.tsv.gz -- TEST_FILE...

It runs the project's own tests, so use it without a network. PYTHON needs the project and
pytest-cov. It draws functions that some test ran, and writes a row for each test file that ran one.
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
from typing import NamedTuple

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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("runner", choices=["pytest", "node"])
    parser.add_argument("project", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("rest", nargs="*", metavar="ARGUMENT")
    parser.add_argument("--functions", type=int, default=100, help="how many to draw")
    arguments = parser.parse_args()
    project = arguments.project.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        run = run_by_pytest if arguments.runner == "pytest" else run_by_node
        gold = run(project, arguments.rest, Path(scratch))
    write_gold(arguments.gold, drawn(gold, arguments.functions))


if __name__ == "__main__":
    main()
