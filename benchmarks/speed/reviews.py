"""Each command that needs a forge, a model or a saved review, on a small and a large pull request.

The forge and the model are the tests' fakes, and their work counts in the time. Each command runs
once, on what the one before it left.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..corpora import Corpus
from ..isolation import isolated, on_screen
from ..measuring import (
    BenchmarkError,
    Cost,
    Options,
    Revgraph,
    print_heading,
    print_row,
    require,
    scratch,
)

# isort: split
from support.github_fake import FakeGitHub
from support.github_state import FakePull
from support.model_server import ModelServer, Request, Say, answer
from support.repos import TestRepo
from support.reviews import cite, claim, configure, paths_in, report, ruling, rulings

FILES = {"rich": 5, "django": 3000}  # in the pull request
CORPORA = tuple(FILES)
FAULT, CURE = "    return value / 0", "    return value / 2"
FAULTY = 50  # one file in so many


def scripted(request: Request) -> Say:
    """Reports each FAULT that it is shown, and agrees with whatever else it is asked."""
    prompt = request.prompt
    shown = [
        (path, int(line), code)
        for path, diff in re.findall(r"(?ms)^=== (\S+) \((.*?)(?=^=== |\Z)", prompt)
        for line, code in re.findall(rf"(?m)^\+(\d+)\| ({FAULT}|{CURE})$", diff)
    ]
    evidence = [cite(*each) for each in shown]
    if numbers := re.findall(r"(?m)^Finding (\d+) \(", prompt):
        return rulings(*(ruling(int(number), evidence=evidence[:1]) for number in numbers))
    if "Rule on each open finding." in prompt:
        fixed = {"reason": "It halves now.", "evidence": [], "verdict": "fixed"}
        return rulings(*({"finding": int(n), **fixed} for n in re.findall(r"(?m)^F(\d+):", prompt)))
    if "Answer the question." in prompt:
        return answer(answer="It divides by zero.", evidence=evidence[:1], finding="stands")
    if "Decide on each." in prompt:
        labels = re.findall(r"(?m)^(F\d+) \(", prompt)
        return answer(
            decisions=[{"finding": e, "reason": "So.", "action": "select"} for e in labels]
        )
    edit = {"title": "It divides by zero", "old_lines": FAULT, "new_lines": CURE, "evidence": []}
    found = [
        claim(path=path, line=line, quote=code, **edit)
        for path, line, code in shown
        if code == FAULT
    ]
    return report(*found, files=paths_in(request))


def open_pull(hub: FakeGitHub, name: str, source: Path, count: int) -> tuple[FakePull, list[str]]:
    """It adds a function to each of `count` files. Also gives their paths."""
    repo = hub.add(name, {"a": ""})
    repo.git("fetch", "-q", "--update-shallow", source, "HEAD")
    repo.git("read-tree", "-u", "--reset", "FETCH_HEAD")
    repo.git("commit", "-qm", "Import")
    texts = {
        path: text
        for path in repo.git("ls-files", "-z", "*.py").split("\0")[:-1]
        if "syntax_error" not in path and (text := (repo.path / path).read_bytes())
    }
    paths = [f"extra/module{number}.py" for number in range(max(count - len(texts), 3))]
    paths = [*texts][: count - len(paths)] + paths
    faulty, files = paths[::FAULTY], {}
    for number, path in enumerate(paths):
        body = FAULT if path in faulty else f"    return value + {number}"
        files[path] = texts.get(path, b"") + f"\n\ndef added{number}(value):\n{body}\n".encode()
    pull = hub.open_pull(name, files)
    pull.refuse_anchor = lambda *_: None  # It would diff the whole change for each comment.
    repo.git("repack", "-adq")
    return pull, paths


def steps(ours: Revgraph, pull: FakePull, paths: list[str]) -> Iterator[tuple[str, Cost]]:
    home = ours.home
    clone: TestRepo = pull.repo.clone(home / "clones" / pull.name)
    clone.git("fetch", "-q", "origin", "refs/pull/1/head")
    clone.git("switch", "-qc", "patch", pull.head)
    clone.git("remote", "set-url", "origin", f"{pull.hub.url}/{pull.name}.git")
    url, ours.repo = pull.url, clone.path

    def run(command: str, note: str = "", expect: str = "") -> tuple[str, Cost]:
        places = {"PR": url, "CASES": home / "data/cases.jsonl"}
        cost = ours.run(*(places.get(word, word) for word in command.split()))
        said = ours.output + ours.errors
        if expect not in said:
            raise BenchmarkError(f"{command} did not say {expect!r}:\n{said[-2000:]}")
        return (f"`{command}`, {note}" if note else f"`{command}`"), cost

    yield "`init`", ours.run("init")
    yield "`setup`, first step filled", on_screen(ours, "bot", "setup")
    ours.repo = home  # Outside a clone, the pull request has to be fetched.
    yield run("doctor")
    yield run("review PR --provider=none", "nothing fetched yet")
    yield run("review PR --provider=none")
    yield run("prompt PR")
    yield run("review PR", expect="divides by zero")
    yield run("history show 3")
    yield "`triage`, first finding shown", on_screen(ours, "divides by zero", "triage", 3)
    yield run("triage 3 --agent", expect="divides by zero")
    yield run("triage 3 --plain --end=report")
    ours.repo = clone.path
    yield run("fix 3 --yes")
    ours.repo = home
    yield run("publish 3 --dry-run")
    yield run("publish 3", expect="Posted")
    yield run("review PR --publish", "already reviewed", "already reviewed")
    yield run("reply PR", "no question")
    pull.answer(pull.inline[0]["id"], "Why?")
    yield run("reply PR", "one question", "posted")
    mended = {e: (clone.path / e).read_text() for e in paths[:: 2 * FAULTY]}  # as `fix` left them
    for path in paths[-2:]:  # Two misses in a folder make a lesson.
        pull.thread(path, 4, "This should subtract.")
        mended[path] = (clone.path / path).read_text().replace("+", "-")
    pull.push(mended)
    yield run("review PR --publish", "after a push that fixes half", "marked fixed")
    yield run("history --refresh --stats")
    yield run("misses --refresh")
    yield run("misses export")
    yield run("misses replay")
    yield run("lessons --format=json")
    lesson = json.loads(ours.output)["proposed"][0]["lesson"]["id"]
    for verb in ("show", "accept", "discard"):
        yield f"`lessons {verb}`", ours.run("lessons", verb, lesson)
    yield run("history export")
    pull.push({"extra/ci.py": "A = 1\n"})
    event = home / "event.json"
    event.write_text(json.dumps({"action": "synchronize", "pull_request": pull.json()}))
    ours.env |= {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event)}
    ours.env["GITHUB_REPOSITORY"] = pull.name
    yield run("ci", "after a push of one file", "Posted")
    pull.push({"extra/watch.py": "A = 2\n"})
    yield run("enqueue PR")
    yield run("watch --once", "with that job", "Posted")
    yield run("watch --once", "idle")
    defect = {"path": paths[0], "line": pull.inline[0]["line"], "summary": "It divides by zero."}
    case = {"id": "a", "repo": f"{pull.hub.url}/{pull.name}.git", "defects": [defect]}
    case |= {"base": pull.base, "head": clone.git("rev-parse", "HEAD")}
    (home / "data/cases.jsonl").write_text(json.dumps(case))
    yield run("eval CASES", expect="found 1/1")
    yield run("eval CASES --report")
    yield run("cache clear")


def measure(corpus: Corpus) -> dict[str, Cost]:
    name = f"acme/{corpus.name}"
    with (
        scratch() as folder,
        isolated(folder, folder) as ours,
        FakeGitHub(folder / "hub") as hub,
        ModelServer(scripted) as model,
    ):
        ours.env |= {"GITHUB_SERVER_URL": hub.url, "GITHUB_TOKEN": hub.token}
        del ours.env["GITHUB_API_URL"]
        watched = {"watch": {"repos": [{"repo": name, "publish": True}]}}
        configure(ours.home / "config", {"config.yml": json.dumps(model.settings() | watched)})
        return dict(steps(ours, *open_pull(hub, name, corpus.path, FILES[corpus.name])))


def run(corpora: list[Corpus], options: Options) -> None:
    require([corpus.name for corpus in corpora], CORPORA)
    columns = [measure(corpus) for corpus in corpora]
    print_heading("Command", *[f"{each.name}, {FILES[each.name]:,} files" for each in corpora])
    for label in sorted(columns[-1], key=lambda label: -columns[-1][label].wall):
        costs = [column[label] for column in columns]
        print_row(label, *[f"{cost.wall:.2f} s, {cost.megabytes:.0f} MB" for cost in costs])
