"""Merge two trees in the mirror, as a forge would merge a pull request.

Invariant: all that it writes goes into the mirror, and no merge driver runs.
"""

import os
from typing import NamedTuple

from .mirror import FILE, Edits, Mirror, quoted_path
from .process import GitError, path_bytes, path_text, records

LEAST_VERSION = "2.38"  # the first with `git merge-tree --write-tree`

_CONFLICTS, _USAGE = 1, 129  # exit codes
_SIGNATURE = "revgraph <> 0 +0000"


class MergedTrees(NamedTuple):
    """The target before and after the merge.

    A file with a conflict has no merged text. In `before` it is as in the merge base, and in
    `after` as in the head, so the two trees differ by the head's edits alone.
    """

    before: str
    after: str
    conflicts: list[str]


def merge_trees(mirror: Mirror, base: str, target: str, head: str) -> MergedTrees | None:
    """None if this git is too old."""
    # Commits of our own fix the merge base, and serve for uncommitted work and shallow histories.
    root = _commit(mirror, base)
    sides = [_commit(mirror, tree, root) for tree in (target, head)]
    objects = os.fsdecode(quoted_path(bytes(mirror.path / "objects")))
    git = mirror.git.using(
        GIT_OBJECT_DIRECTORY=str(mirror.edits), GIT_ALTERNATE_OBJECT_DIRECTORIES=objects
    )
    try:
        output = git.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *sides)
    except GitError as error:
        if error.status == _USAGE:
            return None
        if error.status != _CONFLICTS or not error.output:
            raise
        output = error.output
    merged, *conflicts = map(path_text, records(output))
    before = mirror.edited(target, _as_in(mirror, base, conflicts))
    return MergedTrees(before, mirror.edited(merged, _as_in(mirror, head, conflicts)), conflicts)


def _commit(mirror: Mirror, tree: str, parent: str = "") -> str:
    lines = [f"tree {tree}"]
    if parent:
        lines.append(f"parent {parent}")
    lines += [f"author {_SIGNATURE}", f"committer {_SIGNATURE}", "", ""]
    return mirror.write(b"commit", "\n".join(lines).encode()).hex()


def _as_in(mirror: Mirror, tree: str, paths: list[str]) -> Edits:
    contents = {path_bytes(path): mirror.read(tree, path) for path in paths}
    return {
        path: None if content is None else (FILE, mirror.write(b"blob", content))
        for path, content in contents.items()
    }
