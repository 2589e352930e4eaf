"""Walk the commits that the mirror has.

Invariant: where a shallow history is cut off, the answer says so and claims nothing about
what lies beyond.
"""

from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from ..base.errors import UsageError
from ..base.text import decode
from .mirror import Mirror, read_if_there, write_whole
from .process import GitError, argument, path_text


class Commit(NamedTuple):
    sha: str
    author: str
    date: str  # ISO 8601
    subject: str
    body: str
    files: list[str]  # all that it changed, if asked for; empty for a merge


class Log(NamedTuple):
    commits: list[Commit]
    shallow: bool  # older commits would be listed, but have not been fetched


def boundary(mirror: Mirror) -> set[str]:
    """The commits whose parents have not been fetched."""
    return set(read_if_there(mirror.path / "shallow").decode().split())


def adopt_boundary(mirror: Mirror, clone_dir: Path) -> None:
    """Make the mirror's boundary fit a clone that is shallow, or has been deepened since."""
    ours = boundary(mirror)
    edge = sorted(ours.union(read_if_there(clone_dir / "shallow").decode().split()))
    parents = {}
    for commit in _present(mirror, edge):
        header = mirror.objects.read(bytes.fromhex(commit)).partition(b"\n\n")[0].split(b"\n")
        parents[commit] = [line[7:].decode() for line in header if line.startswith(b"parent ")]
    present = _present(mirror, [parent for some in parents.values() for parent in some])
    cut = {commit for commit, some in parents.items() if not present.issuperset(some)}
    if cut and cut != ours:
        write_whole(mirror.path / "shallow", "".join(f"{sha}\n" for sha in sorted(cut)).encode())
    elif not cut:
        (mirror.path / "shallow").unlink(missing_ok=True)


def _present(mirror: Mirror, oids: list[str]) -> set[str]:
    if not oids:
        return set()
    found = mirror.git.run("cat-file", "--batch-check", stdin="\n".join(oids).encode())
    return {line.split()[0] for line in found.decode().splitlines() if "missing" not in line}


def absent_trees(mirror: Mirror, commit: str, depth: int | None) -> list[str]:
    """The root trees that a treeless clone lacks for `depth` commits back."""
    walk = ("log", "--format=%T", f"--max-count={depth + 1 if depth else -1}", commit, "--")
    trees = mirror.git.run(*walk).decode().split()
    return sorted(set(trees) - _present(mirror, trees))


def is_cut(mirror: Mirror, *revisions: str, limit: int | None = None) -> bool:
    """Whether a walk over `revisions` meets the boundary within `limit` commits."""
    if not (edge := boundary(mirror)):
        return False
    walked = mirror.git.run("rev-list", f"--max-count={limit or -1}", *revisions, "--")
    return not edge.isdisjoint(walked.decode().split())


def merge_base(mirror: Mirror, commits: list[str]) -> tuple[str | None, bool]:
    """That of the first commit and a merge of the others, and whether more history would agree."""
    try:
        base = mirror.git.run("merge-base", *commits).decode().strip()
    except GitError as error:
        if error.status != 1:
            raise
        return None, not is_cut(mirror, *commits)
    return base, base in commits or not is_cut(mirror, *commits, f"^{base}")


def log(
    mirror: Mirror, commit: str, path: str | None, limit: int | None, files: bool, since: str | None
) -> Log:
    if path and ("\0" in path or path.startswith("/") or ".." in path.split("/")):
        raise UsageError(f"{path!r} is not a path in the repository. Give it from the root.")
    revisions = [commit, *([f"^{since}"] if since else [])]
    arguments = (
        *("log", "-z", "--format=%x00%H%x00%an%x00%aI%x00%s%x00%b", f"--max-count={limit or -1}"),
        *(["--name-only", "--no-renames"] if files else []),
        *(["--full-diff"] if files and path else []),
        *("--end-of-options", *revisions, "--"),
        *([argument(f":(literal){path}")] if path and path != "." else []),
    )
    try:
        output, treeless = mirror.git.run(*arguments), False
    except GitError as error:  # Git stops at the first tree that a partial clone lacks.
        if not absent_trees(mirror, commit, None):
            raise
        output, treeless = error.output, True
    commits = _commits(output, boundary(mirror), bool(path))
    return Log(commits, len(commits) != limit and (treeless or is_cut(mirror, *revisions)))


def _commits(output: bytes, edge: Container[str], of_one_path: bool) -> list[Commit]:
    commits = []
    parts = iter(output.split(b"\0")[1:])
    for sha in parts:
        author, date, subject, body = (decode(next(parts)) for _ in range(4))
        names = [path_text(name) for name in iter(parts.__next__, b"")]
        if names:
            names[0] = names[0].removeprefix("\n")
        # Git takes a commit at the boundary to have added every file.
        unknown = sha.decode() in edge
        if not (unknown and of_one_path):
            commits.append(
                Commit(sha.decode(), author, date, subject, body.strip(), [] if unknown else names)
            )
    return commits
