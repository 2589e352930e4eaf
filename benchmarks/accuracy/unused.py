"""Whether what `unused` lists is safe to delete: the project's own checks say, before and after.

It needs Node, `unshare` and `ip`. It compares with vulture for Python, and knip for JavaScript.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from ..corpora import Corpus
from ..measuring import (
    BenchmarkError,
    Options,
    Revgraph,
    execute,
    git,
    print_heading,
    print_row,
    require,
    scratch,
)


class Project(NamedTuple):
    """Shell commands, which run in the project with the programs of its environment on PATH."""

    set_up: str
    check: str
    other_tool: str = ""  # prints a line for each definition, which starts with `path:line`


_PYTHON = f"{sys.executable} -m venv .git/env && .git/env/bin/pip install vulture==2.16"
_VULTURE = "vulture . --exclude '*test*,.git' | grep -E 'unused (function|method|class|variable)'"
PROJECTS = {
    "bugsink": Project(
        f"{_PYTHON} -r requirements.txt",
        "python manage.py test --noinput",
        _VULTURE,
    ),
    "mkdocs": Project(
        f"{_PYTHON} . babel",
        "python -m unittest discover -s mkdocs -p '*tests.py' -t .",
        _VULTURE,
    ),
    "rich-git": Project(
        f"{_PYTHON} pytest attrs pygments markdown-it-py", "python -m pytest -q tests", _VULTURE
    ),
    "uptime-kuma": Project(
        "npm ci --ignore-scripts && npm install --prefix .git/env knip@5 typescript@5 @types/node",
        "eslint --quiet server extra src/*.js && npm run build && TEST_BACKEND=1 node --test "
        "test/backend-test/monitor-conditions test/backend-test/test-util*.js",
        r"knip --include exports,types | grep -oE '[^ ]+\.[a-z]+:[0-9]+'",
    ),
}
CORPORA = tuple(PROJECTS)

_FAILURE = re.compile(r"(?m)^(?:FAIL:|ERROR:|FAILED(?= \w)|\s*not ok \d+ -) +(\S.*?)(?: \(\d.*)?$")


class Definition(NamedTuple):
    path: str
    line: int
    start: int
    end: int


class Workspace:
    """A copy of the project with its dependencies, which is kept for the next run."""

    def __init__(self, corpus: Corpus, downloads: Path) -> None:
        self.project, folder = PROJECTS[corpus.name], downloads / "unused"
        self.repo = folder / corpus.name
        programs = (".git/env/bin", ".git/env/node_modules/.bin", "node_modules/.bin")
        path = os.pathsep.join([*[str(self.repo / each) for each in programs], os.environ["PATH"]])
        self._env = {**os.environ, "PATH": path}
        if not self.repo.exists():
            folder.mkdir(parents=True, exist_ok=True)
            try:
                execute(["sh", "-c", self.project.set_up], corpus.copy(folder), self._env)
            except BaseException:  # The next run would take the folder for one that is set up.
                shutil.rmtree(self.repo, ignore_errors=True)
                raise
        git(self.repo, "checkout", "--quiet", ".")

    def offline(self, command: str) -> subprocess.CompletedProcess[str]:
        """In a network of its own, which has only a loopback interface."""
        words = ["unshare", "-rn", "sh", "-c", f"ip link set lo up && {command}"]
        return subprocess.run(words, cwd=self.repo, env=self._env, capture_output=True, text=True)

    def outcome_without(self, definitions: list[Definition]) -> tuple[int, set[str]]:
        """The exit code of the checks, and the tests that fail."""
        for path in {each.path for each in definitions}:
            spans = [range(each.start, each.end + 1) for each in definitions if each.path == path]
            lines = enumerate((self.repo / path).read_bytes().split(b"\n"), 1)
            kept = [text for number, text in lines if not any(number in span for span in spans)]
            (self.repo / path).write_bytes(b"\n".join(kept))
        done = self.offline(self.project.check)
        git(self.repo, "checkout", "--quiet", ".")
        failures = set(_FAILURE.findall(done.stdout + done.stderr))
        if done.returncode and not failures and not definitions:
            raise BenchmarkError(
                f"{self.repo} fails as it is:\n{(done.stdout + done.stderr)[-2000:]}"
            )
        return done.returncode, failures

    def needed(self, listed: list[Definition], usual: tuple[int, set[str]]) -> list[Definition]:
        """Those whose deletion changes the outcome, found by halving."""
        if not listed or self.outcome_without(listed) == usual:
            return []
        half = len(listed) // 2
        if not half:
            return listed
        return self.needed(listed[:half], usual) + self.needed(listed[half:], usual)


def listed_by_revgraph(repo: Path) -> list[Definition]:
    with scratch() as folder:
        revgraph = Revgraph(folder, repo)
        revgraph.run("unused", "--ref", "HEAD", "--format", "json")
        found = json.loads(revgraph.output)["unused"]
    return [Definition(*[each[field] for field in Definition._fields]) for each in found]


def run(corpora: list[Corpus], options: Options) -> None:
    require([corpus.name for corpus in corpora], PROJECTS)
    print_heading("Project", "Listed", "Safe to delete", "The other tool lists", "Both list")
    for corpus in corpora:
        workspace = Workspace(corpus, options.downloads)
        listed, usual = listed_by_revgraph(workspace.repo), workspace.outcome_without([])
        needed = workspace.needed(listed, usual)
        options.detail(f"{corpus.name} fails anyway: {sorted(usual[1])}\nand needs: {needed}")
        compared: list[object] = ["", ""]
        if command := workspace.project.other_tool:
            theirs = set(re.findall(r"(?m)^(\S+?):(\d+)", workspace.offline(command).stdout))
            both = [each for each in listed if (each.path, str(each.line)) in theirs]
            compared = [len(theirs), len(both)]
        print_row(corpus.name, len(listed), len(listed) - len(needed), *compared)
