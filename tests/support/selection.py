"""The test files that an edit to a fixture selects."""

from pathlib import PurePosixPath

from revgraph.graph.checks.comparison import Comparison
from revgraph.graph.impact.selected_tests import tests_for_change as select
from support.changes import changes


def selected(base, head, diffs, bounded):
    return select(Comparison(base, head, diffs), bounded)


def check(fixture, *rows):
    """Each row is its edits, then the names of the test files, without `test_` and the ending."""
    wrong = []
    with changes(fixture) as impact:
        for *edits, expected in rows:
            tests, total = impact(*edits, ask=selected)
            names = [PurePosixPath(path).name.partition(".")[0] for path in tests]
            found = " ".join(sorted(name.removeprefix("test_") for name in names))
            if found != expected and not (expected == "all" and len(tests) == total > 1):
                wrong.append(f"{edits}: {tests or 'nothing'}, not {expected or 'nothing'}")
    assert not wrong, "\n" + "\n".join(wrong)
