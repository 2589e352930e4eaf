"""The repositories that the user works with, and what could be reviewed in each.

Invariant: listing them uses no network, and runs git only for the clone that we are in.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ...graph.links import catalogue
from ...indexer.base.config import Config, Sections
from ...indexer.base.errors import UserError
from ...indexer.base.folders import config_home
from ...indexer.git.address import parse_remote
from ...indexer.git.cache_folders import cached_records
from ...indexer.git.repository import Repository, UnknownRevision
from ...indexer.git.repository_config import repository_config
from ..change import ReviewRequest
from ..forge.registry import open_forge
from ..history.store import History
from ..preview import EffectiveSetting, effective
from ..watch.repositories import WatchedRepository, WatchList, key_of
from ..watch.settings import Mode, WatchEntry, WatchOptions, WatchSettings
from .repositories import KEY, candidate, listed


class KnownRepository(Struct, frozen=True):
    key: str  # the same for a remote and its clones
    name: str
    spec: str  # what Repository.open takes
    url: str = ""  # of its remote
    here: bool = False  # the clone that we are in
    watch: WatchEntry | None = None
    mode: Mode | None = None  # of the watch
    indexed: float | None = None  # when
    runs: int = 0
    projects: tuple[str, ...] = ()  # the keys of those runs in the history

    @property
    def is_clone(self) -> bool:
        return os.path.isabs(self.spec)


class Reviewable(NamedTuple):
    request: ReviewRequest
    name: str  # a branch, or #7
    is_checked_out: bool = False  # then its uncommitted edits count
    title: str = ""
    author: str = ""


def known_repositories(config: Config) -> list[KnownRepository]:
    """The clone that we are in, then those that are watched, indexed, cached or in the history."""
    collector = _Collector()
    with suppress(UserError), Repository.open(None) as here:
        collector.add(here.name, str(here.clone), here.url, here=True)
    collector.add_watched(config)
    collector.add_cached()
    collector.add_reviewed()
    collector.add_configured()
    found = collector.found.values()
    return sorted(found, key=lambda e: (not e.here, not e.watch, e.name.lower(), e.key))


class _Collector:
    """Merges what several sources know of a repository, under one key for it and its clones."""

    def __init__(self) -> None:
        self.found: dict[str, KnownRepository] = {}

    def add(
        self, name: str, clone: str | None, url: str | None, /, **facts: Any
    ) -> KnownRepository:
        address = parse_remote(url) if url and not os.path.isabs(url) else None
        if url and address and not (clone and address.scheme == "file"):
            new = KnownRepository(key_of(address), name, clone or url, url)
        else:
            new = KnownRepository(clone or name, name, clone or name)
        return self._update(self.found.get(new.key, new), **facts)

    def add_watched(self, config: Config) -> None:
        for each in WatchList(config.section(WatchSettings).watch):
            known = next((e for e in self.found.values() if e.here and e.spec == each.spec), None)
            if not known and each.address:
                known = self.add(each.name, None, each.spec)
            elif not known:
                known = self.add(each.name, each.spec, None)
            self._update(known, watch=each.entry, mode=each.mode)

    def add_cached(self) -> None:
        for entry in reversed(catalogue.entries()):
            if not entry.clone or os.path.isdir(entry.clone):
                known = self.add(entry.repo, entry.clone, entry.url)
                if entry.clone == (known.spec if known.is_clone else ""):
                    self._update(known, indexed=entry.indexed_at)
        for name, clone, url in cached_records():
            if not clone or os.path.isdir(clone):
                self.add(name, clone, url)

    def add_reviewed(self) -> None:
        with History() as history:
            projects = history.projects()
        for project in projects:
            known = self.found.get(project.remote.lower())
            if not known and os.path.isdir(project.location):
                known = self.add(project.name, project.location, None)
            elif not known and not os.path.isabs(project.location):
                known = self.add(project.name, None, project.location)
            if known:
                keys = (*known.projects, project.key)
                self._update(known, runs=known.runs + project.runs, projects=keys)

    def add_configured(self) -> None:
        """Those for which the user has a config file."""
        names = {each.name.lower() for each in self.found.values()}
        folder = config_home() / "repositories"
        for file in folder.glob("*/*.y*ml"):
            name = file.relative_to(folder).with_suffix("").as_posix()
            if name.lower() not in names:
                self.add(name, None, name)

    def _update(self, known: KnownRepository, **facts: Any) -> KnownRepository:
        self.found[known.key] = replace(known, **facts)
        return self.found[known.key]


def settings_of(known: KnownRepository, config: Config) -> tuple[list[EffectiveSetting], bool]:
    """It fetches nothing. False says that the repository's own file is therefore left out."""
    try:
        with Repository.open(known.spec) as repository:
            revision = repository.revision(fetch=False)
            return effective(repository_config(repository, revision, config)), True
    except UnknownRevision:
        return effective(config.for_repository(known.name, lambda _: None)), False


def watch_list(
    file: Path, sections: Sections, known: KnownRepository, watched: bool, publish: bool
) -> dict[str, Any]:
    """The change to that config file. Other entries, and this one's filters, stay as written."""
    entries = {each.key: each.entry for each in listed(file, sections)}
    if watched:
        own = candidate(known.watch.repo if known.watch else known.url or known.spec)
        # This raises for an entry that the watch would refuse.
        WatchedRepository(WatchEntry(own.entry, publish=publish), WatchOptions())
        written = entries.get(own.key, own.entry)
        entry = dict(written) if isinstance(written, dict) else {"repo": written}
        entry.pop("publish", None)
        if publish:
            entry["publish"] = True
        entries[own.key] = entry if len(entry) > 1 else entry["repo"]
    elif known.watch:
        entries.pop(WatchedRepository(known.watch, WatchOptions()).key, None)
    return {KEY: list(entries.values()) or None}


def reviewable(known: KnownRepository) -> Iterator[list[Reviewable]]:
    """A clone's branches, and then, from the forge, the open pull requests. The newest first."""
    with Repository.open(known.spec) as repository:
        current, address = repository.current_branch(), repository.address
        if repository.clone:
            others = (name for name in repository.branches() if name != current)
            yield [
                Reviewable(ReviewRequest(repo=known.spec), current or "HEAD", True),
                *(Reviewable(ReviewRequest(repo=known.spec, head=name), name) for name in others),
            ]
    if address and (known.url or not known.is_clone):
        yield [
            Reviewable(
                ReviewRequest(repo=known.spec, pull=str(each.number)),
                f"#{each.number}",
                title=each.title,
                author=each.author,
            )
            for each in reversed(open_forge(address).open_pulls())
        ]
