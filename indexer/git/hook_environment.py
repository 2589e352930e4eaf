"""The repository and the index that git's variables name, wherever a hook has moved since.

Git starts a hook at the top of the working tree, and its variables hold only there: a path may be
relative, and GIT_DIR without GIT_WORK_TREE means that the current folder is the top.
"""

import os
from contextlib import suppress
from pathlib import Path

from ..base.errors import UserError
from .process import Git, GitError, records

_SAMPLE = 100  # tracked files by which the top of a working tree is recognised


def location(git: Git) -> dict[str, str]:
    """GIT_DIR and GIT_WORK_TREE as they hold in this folder; none, if git finds its own way."""
    given = {key: os.environ[key] for key in ("GIT_DIR", "GIT_WORK_TREE") if os.environ.get(key)}
    if not given:
        return {}
    here = Path.cwd()
    folders = [here, *here.parents]
    named, work_tree = given.get("GIT_DIR", ".git"), Path(given.get("GIT_WORK_TREE", "."))
    git_dir = next((each / named for each in folders if (each / named / "HEAD").is_file()), None)
    if git_dir is None:
        return given
    if work_tree != Path():
        return given | {"GIT_DIR": str(git_dir)}
    found = [each for each in map(_git_dir_of, folders) if each]
    if git_dir.resolve() in found:
        return {}
    # The working tree has no `.git` that leads there, as with `git --git-dir=X --work-tree=Y`.
    git = git.using(GIT_DIR=str(git_dir))
    if not (tracked := _some_tracked_files(git)):
        return given
    top = max(folders, key=lambda folder: _how_many_exist(folder, tracked))
    if 2 * _how_many_exist(top, tracked) >= len(tracked):
        return {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(top)}
    if "GIT_WORK_TREE" not in given and git.ask("rev-parse", "--is-bare-repository") == "true":
        return given
    if found:  # The hook has moved into another repository.
        return {}
    raise UserError(
        f"GIT_DIR names {git_dir}, whose files are not in this folder. "
        "Change to its working tree, or unset GIT_DIR."
    )


def index_in_use(top: Path, git_dir: Path) -> Path | None:
    """The index that is about to be committed, if it is one of this repository."""
    if not (named := os.environ.get("GIT_INDEX_FILE")):
        return None
    index = (top / named).resolve()
    if index.parent == git_dir:
        return index
    of_another = (index.parent / "HEAD").exists() or not Path.cwd().is_relative_to(top)
    return index if index.is_file() and not of_another else None


def _git_dir_of(folder: Path) -> Path | None:
    link = folder / ".git"
    with suppress(OSError):
        if link.is_dir():
            return link.resolve()
        target = link.read_bytes().removeprefix(b"gitdir: ").rstrip(b"\r\n")
        return (folder / os.fsdecode(target)).resolve()
    return None


def _some_tracked_files(git: Git) -> list[str]:
    try:
        listed = records(git.using(GIT_WORK_TREE=".").run("ls-files", "-z", "-t"))
    except GitError:
        return []
    checked_out = [os.fsdecode(record[2:]) for record in listed if record.startswith(b"H")]
    return checked_out[:: len(checked_out) // _SAMPLE + 1]


def _how_many_exist(folder: Path, paths: list[str]) -> int:
    return sum(os.path.lexists(folder / path) for path in paths)
