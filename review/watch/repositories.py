"""The watched repositories, each with its settings worked out. Nothing here uses the network."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from ...indexer.base.config_nodes import ConfigError
from ...indexer.base.folders import expanded
from ...indexer.git.address import Address, parse_remote, without_login
from ..forge.errors import ForgeError
from ..forge.model import Forge
from ..forge.pulls import PullRequest
from ..forge.registry import open_forge, pull_label, pull_url, try_parse_pull
from .settings import Mode, WatchEntry, WatchOptions


class WatchedRepository:
    def __init__(self, entry: WatchEntry, defaults: WatchOptions, key: str = "watch.repos") -> None:
        self.entry, self.spec = entry, entry.repo.strip()
        self.when = defaults.when if entry.when is None else entry.when
        self.address: Address | None = None
        self.mode: Mode = entry.mode or defaults.mode
        shown = without_login(self.spec)
        if "*" in self.spec:
            raise ConfigError(
                f"`watch.repos` takes no pattern such as {shown}. List each repository, or put the "
                "pattern in `workspace` to keep its indexes warm."
            )
        # By its spelling: what is watched must not depend on the folder that a command runs in.
        if os.path.isabs(path := expanded(self.spec)):
            if entry.publish or entry.mode in ("push", "request"):
                raise ConfigError(
                    f"`watch.repos` has the clone {shown}, which is only indexed. To review its "
                    "pull requests, add an entry with owner/repo or its URL."
                )
            self.spec = self.key = self.name = os.path.normpath(path)
            self.mode = "index"
            return
        if not ((address := parse_remote(self.spec)) and address.path):
            raise ConfigError(
                f"`{key}` has {shown!r}. Write owner/repo, a URL, or a clone's full path."
            )
        if try_parse_pull(address.url):
            raise ConfigError(
                f"`{key}` has the pull request {shown}. List its repository, and ask for that "
                "one with `revgraph enqueue`."
            )
        self.address, self.name, self.spec = address, address.name, address.url
        self.key = key_of(address)

    @cached_property
    def forge(self) -> Forge:
        assert self.address, "a clone has no forge"
        return open_forge(self.address)

    @property
    def server(self) -> str:
        return self.key.partition("/")[0]

    def pull_label(self, number: int) -> str:
        return pull_label(self.name, number, self.key)

    def pull_url(self, number: int) -> str:
        assert self.address, "a clone has no pull requests"
        return pull_url(self.address, number)

    def excludes_outsider(self, pull: PullRequest) -> bool:
        return pull.public and not pull.insider and not self.entry.allow_external

    def reviews_automatically(self, pull: PullRequest) -> bool:
        """Whether its pushes are reviewed without being asked for."""
        entry = self.entry
        authors = {name.lower().lstrip("@") for name in entry.authors}
        labels = {name.lower() for name in entry.labels}
        return (
            not (pull.draft or self.excludes_outsider(pull))
            and (pull.author.lower() in authors if authors else not pull.bot)
            and (not labels or any(name.lower() in labels for name in pull.labels))
            and any(fnmatchcase(pull.target, each) for each in entry.base_branches or ["*"])
        )


class WatchList:
    def __init__(self, settings: WatchOptions) -> None:
        self._listed: dict[str, WatchedRepository] = {}
        self._workspace: dict[str, WatchedRepository] = {}
        for each in settings.repos:
            watched = WatchedRepository(
                WatchEntry(each) if isinstance(each, str) else each, settings
            )
            if self._listed.setdefault(watched.key, watched) is not watched:
                raise ConfigError(f"`watch.repos` lists {watched.name} twice. Keep one entry.")

    def __iter__(self) -> Iterator[WatchedRepository]:
        return iter((self._workspace | self._listed).values())

    def get(self, key: str) -> WatchedRepository | None:
        return self._listed.get(key)

    def set_workspace(self, specs: list[str]) -> list[str]:
        """These are only kept indexed. Returns a problem for each that names no repository."""
        members, problems = list[WatchedRepository](), list[str]()
        for spec in specs:
            whole = os.path.abspath(spec) if os.path.exists(spec) else spec
            try:
                members.append(
                    WatchedRepository(WatchEntry(whole, "index"), WatchOptions(), "workspace")
                )
            except ConfigError as error:
                problems.append(str(error))
        self._workspace = {each.key: self._workspace.get(each.key, each) for each in members}
        return problems


def key_of(address: Address) -> str:
    if address.scheme == "ssh":  # A forge's pull requests name it by its web address.
        with suppress(ForgeError):
            address = parse_remote(open_forge(address).url) or address
    return address.identity.lower()
