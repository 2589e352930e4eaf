"""The repositories that a user could watch or index.

Invariant: an entry that is already in `watch.repos` is handed back as it was written, and a new
one holds no login.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...indexer.base.config import Config, Sections
from ...indexer.base.config_edit import written_in
from ...indexer.base.errors import UserError
from ...indexer.git.address import parse_remote
from ...indexer.git.clone import Clone
from ...indexer.git.repository import Repository
from ..forge.registry import open_forge
from ..watch.repositories import WatchedRepository, WatchList
from ..watch.settings import WatchEntry, WatchOptions, WatchSettings
from .account import own_repositories

KEY = "watch.repos"


class Candidate(NamedTuple):
    key: str  # the same for every spelling of a repository
    name: str
    entry: Any  # for `watch.repos`


def listed(file: Path, sections: Sections) -> list[Candidate]:
    written = written_in(file, sections)
    entries = written.get(KEY, [])
    if inner := {k.removeprefix(f"{KEY}."): v for k, v in written.items() if f"{KEY}." in k}:
        entries = [inner]
    entries = [e for e in (entries if isinstance(entries, list) else [entries]) if e is not None]
    found = (_watched(str(e["repo"] if isinstance(e, dict) else e)) for e in entries)
    return [Candidate(w.key, w.name, entry) for w, entry in zip(found, entries, strict=True)]


def candidate(spec: str) -> Candidate:
    """Raises if the watch could not follow it."""
    watched = _watched(spec)
    if watched.address:
        open_forge(watched.address)
    return _shortest(watched)


def nearby() -> list[Candidate]:
    """The origin of the clone that we are in, if it is on a forge of the user's."""
    with suppress(UserError), Repository.open(None) as here:
        return [candidate(here.url)] if here.url else []
    return []


def on_forges() -> list[Candidate]:
    return [_shortest(_watched(url)) for url in own_repositories()]


def clone_here() -> Path | None:
    with suppress(UserError):
        clone = Clone(None)
        return None if clone.bare else clone.path
    return None


def worth_indexing(config: Config) -> list[str]:
    """The clone that we are in, then what is watched."""
    watched = [each.spec for each in WatchList(config.section(WatchSettings).watch)]
    here = [str(clone)] if (clone := clone_here()) else []
    return list(dict.fromkeys([*here, *watched]))


def _watched(spec: str) -> WatchedRepository:
    return WatchedRepository(WatchEntry(spec), WatchOptions())


def _shortest(watched: WatchedRepository) -> Candidate:
    short = watched.address and parse_remote(watched.name)
    on_github = short and short.identity.lower() == watched.key
    return Candidate(watched.key, watched.name, watched.name if on_github else watched.spec)
