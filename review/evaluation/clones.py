"""Where a case's repository is.

Invariant: once a folder of clones is named, no case falls back on the network.
"""

from collections.abc import Sequence
from pathlib import Path

from ...indexer.base.errors import UsageError
from ...indexer.base.folders import expanded
from ...indexer.git.address import parse_remote, without_login


class Clones:
    def __init__(self, given: Sequence[str] = (), beside: Path = Path()) -> None:
        """Each of `given` is a folder of clones, or REPO=PATH. Relative repos start at `beside`."""
        self._beside = beside
        self._folders: list[Path] = []
        self._named: dict[str, Path] = {}
        for text in given:
            repo, _, path = ("", "", text) if Path(text).is_dir() else text.partition("=")
            if not (folder := expanded(path or text)).is_dir():
                raise UsageError(f"--clones: {folder} is not a folder. Give DIR or REPO=PATH.")
            if repo and path:
                self._named[repo.lower()] = folder
            else:
                self._folders.append(folder)

    def locate(self, repo: str) -> str:
        """What `Repository.open` takes."""
        address = parse_remote(repo)
        name = address.name if address else Path(repo).name
        if named := self._named.get(repo.lower()) or self._named.get(name.lower()):
            return str(named)
        if _is_repository(local := self._beside / expanded(repo)):
            return str(local)
        if not self._folders:
            return repo if address else str(local)
        for stem in (name, name.rpartition("/")[2]):
            for folder in self._folders:
                for clone in (folder / stem, folder / f"{stem}.git"):
                    if _is_repository(clone):
                        return str(clone)
        raise UsageError(
            f"--clones has no clone of {without_login(repo)}. Put one at "
            f"{self._folders[0] / name}, or add --clones {name}=PATH."
        )


def _is_repository(folder: Path) -> bool:
    """Git would take any other folder for a part of the repository around it."""
    return (folder / ".git").exists() or (folder / "HEAD").is_file()
