"""A change as a fixture and some edits to it, and what the graph checks make of that."""

import tempfile
from contextlib import closing, contextmanager

from revgraph.graph.checks.comparison import Comparison
from revgraph.graph.checks.run import run_checks
from revgraph.graph.graph import Graph
from revgraph.graph.impact import analyse
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.repository import Repository
from support.fixtures import split
from support.repos import make_repo


def edited(files, edits):
    """An edit is "old => new", for text that is in one file, or {path: text or None}."""
    files = dict(files)
    for edit in edits:
        if isinstance(edit, str):
            old, new = edit.split(" => ")
            [path] = [path for path, text in files.items() if text and old in text]
            edit = {path: files[path].replace(old, new)}
        files |= edit
    return files


@contextmanager
def changes(fixture):
    """Gives a function from edits to their Impact. Each change starts from the fixture."""
    files = split(fixture)[0] if isinstance(fixture, str) else fixture
    with tempfile.TemporaryDirectory() as folder:
        repo = make_repo(folder, files)

        def with_edits(changed):
            if all(isinstance(text, str) for text in changed.values()):
                # The same tree as below, without the three git processes that read a working tree.
                return repository.with_files(start, {p: t.encode() for p, t in changed.items()})
            repo.write(changed)
            revision = repository.revision(None)
            repo.write({path: files.get(path) for path in changed})
            return revision

        def impact(*edits, bounded=True, ask=None):
            after = edited(files, edits)
            changed = {path: text for path, text in after.items() if text != files.get(path)}
            revisions = start, with_edits(changed)
            base, head = (Graph(repository, each, Config.load()) for each in revisions)
            with closing(base), closing(head):
                return (ask or analyse)(base, head, repository.diff(*revisions), bounded)

        with Repository.open(folder) as repository:
            start = repository.revision("HEAD")
            yield impact


def _verdicts(base, head, diffs, bounded):
    verdicts = run_checks(Comparison(base, head, diffs))
    groups = [(faults[0].problem.check, faults) for faults in verdicts.findings]
    exempt = {}
    for fault in verdicts.exempt:
        exempt.setdefault(fault.exemption.name, []).append(fault)
    groups += [(f"[{name}]", faults) for name, faults in sorted(exempt.items())]
    rows = []
    for label, faults in groups:
        spots = sorted({(fault.use.file.path, fault.line) for fault in faults})
        rows.append(" ".join([label, *[f"{path}:{line}" for path, line in spots]]))
    return "; ".join(rows)


def check_table(fixture, *rows):
    """Each row is its edits, then the verdicts: "check place place; [exemption] place", or ""."""
    wrong = []
    with changes(fixture) as impact:
        for *edits, expected in rows:
            if (found := impact(*edits, ask=_verdicts)) != expected:
                wrong.append(f"{edits}: {found or 'nothing'}, not {expected or 'nothing'}")
    assert not wrong, "\n" + "\n".join(wrong)
