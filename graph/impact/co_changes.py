"""Files that usually change together with the changed ones, by the history before the change."""

from collections import Counter
from collections.abc import Sequence

from ...indexer.git.diff import FileDiff
from ..graph import Graph
from .model import CoChange

COMMITS = 500
_LARGEST_COMMIT = 30  # files; a sweeping commit ties nothing together
_FEWEST_TIMES = 4
_LEAST_SHARE = 0.7
_MOST = 10


def co_changes(base: Graph, head: Graph, diffs: Sequence[FileDiff]) -> list[CoChange]:
    found = [
        each
        for each in ever_changed_together(base, diffs)
        if each.together >= max(_FEWEST_TIMES, _LEAST_SHARE * each.commits)
        and each.path in head.snapshot
    ]
    found.sort(key=lambda each: (-each.together / each.commits, -each.together, each.path))
    best = {each.path: each for each in reversed(found)}
    return [each for each in found if best[each.path] is each][:_MOST]


def ever_changed_together(base: Graph, diffs: Sequence[FileDiff]) -> list[CoChange]:
    log = base.repository.log(base.revision.commit, limit=COMMITS, files=True)
    changed = {diff.old_path: diff.path for diff in diffs}
    times, together = Counter[str](), Counter[tuple[str, str]]()
    for commit in log.commits:
        if len(commit.files) <= _LARGEST_COMMIT:
            ours = [path for path in commit.files if path in changed]
            times.update(ours)
            together.update((o, path) for path in ours for o in commit.files if o not in changed)
    return [
        CoChange(other, changed[path], count, times[path])
        for (other, path), count in together.items()
    ]
