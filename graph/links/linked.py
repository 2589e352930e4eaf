"""The repositories around one graph: who provides the packages it uses, and who uses its own.

Invariant: a repository that the run may not see is never opened, and no answer names it.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from ...indexer.base.errors import UserError
from ...indexer.git.blobs import MissingObject
from ...indexer.git.repository import Repository, Revision
from ...indexer.manifests.packages import Package, normalised
from ..answers import Linked
from ..resolve.files import Codebase
from ..store.snapshot import Snapshot
from . import catalogue
from .catalogue import CatalogueEntry
from .lenient import LenientSnapshot
from .settings import LinkSettings
from .versions import holds_back
from .visibility import Audience, in_workspace, may_see


class LinkableGraph(Protocol):
    """What this module needs of a `Graph`."""

    repository: Repository
    revision: Revision
    snapshot: Snapshot
    codebase: Codebase


G = TypeVar("G", bound=LinkableGraph)


class Link(Struct):
    package: str  # ecosystem:name
    user: str
    provider: str  # "" if there is no link
    requires: str
    manifest: str  # the user's
    problem: str = ""  # why there is no link, or that it is to a newer version than is used


class Links(Struct):
    published: list[str]
    uses: list[Link]
    used_by: list[Link]
    unlinked: list[str]  # used packages that no indexed repository publishes
    unreadable: list[str]  # manifests that are malformed or too large


class LinkedRepositories(Generic[G]):
    def __init__(
        self,
        root: G,
        audience: Audience,
        settings: LinkSettings,
        open_entry: Callable[[CatalogueEntry], G],
    ) -> None:
        self._root, self._settings, self._open_entry = root, settings, open_entry
        self.audience: Audience = audience
        self._graphs: dict[str, G] = {root.repository.name.lower(): root}
        self._providers: dict[tuple[str, str], list[tuple[Package, Codebase]]] = {}
        self._unopened: dict[str, str] = {}  # repository -> why

    @property
    def failures(self) -> dict[str, str]:
        """The repositories that could not be read, each with a note that says so."""
        return self._unopened | {
            name: f"{graph.repository.name} is partly left out of this answer: {snapshot.failure}"
            for name, graph in self._graphs.items()
            if isinstance(snapshot := graph.snapshot, LenientSnapshot) and snapshot.failure
        }

    @property
    def has_others(self) -> bool:
        """Whether any other repository may be seen from here."""
        return len(self.entries) > 1

    @cached_property
    def _own(self) -> CatalogueEntry:
        root = self._root
        return catalogue.describe(root.repository, root.revision, root.snapshot)

    @cached_property
    def entries(self) -> dict[str, CatalogueEntry]:
        """By name. Of two copies of one repository, the one indexed last counts."""
        if not catalogue.has_others(self._root.repository):
            return {}
        own, workspace = self._own, self._settings.members
        seen = [e for e in catalogue.entries() if may_see(self.audience, own, e, workspace)]
        return {entry.repo.lower(): entry for entry in (*seen, own)}

    @cached_property
    def _publishers(self) -> dict[str, list[tuple[CatalogueEntry, Package]]]:
        """By the package's key. Of several, the `links` setting keeps the one that it names."""
        found: dict[str, list[tuple[CatalogueEntry, Package]]] = {}
        for entry in self.entries.values():
            for package in entry.packages.published:
                found.setdefault(package.key, []).append((entry, package))
        for written, repo in self._settings.links.items():
            ecosystem, _, name = written.partition(":")
            key = f"{ecosystem}:{normalised(ecosystem, name)}"
            found[key] = [
                (entry, package)
                for entry, package in found.get(key, ())
                if entry.repo.lower() == repo.lower()
            ]
        return found

    def _links_from(
        self, user: CatalogueEntry
    ) -> Iterator[tuple[Package, CatalogueEntry, Package]]:
        """Each package that it uses and that has one publisher, with what that one publishes."""
        for wanted in user.packages.used:
            if len(offers := self._publishers.get(wanted.key, ())) == 1:
                publisher, published = offers[0]
                yield wanted, publisher, published

    def graph(self, repo: str) -> G:
        if graph := self._graph(repo):
            return graph
        if reason := self.failures.get(repo):
            raise UserError(reason)
        known = sorted(entry.repo for entry in self.entries.values() if entry is not self._own)
        others = f" These can be: {', '.join(known[:20])}." if known else ""
        raise UserError(f"{repo} is not linked to {self._root.repository.name}.{others}")

    def codebase(self, repo: str) -> Codebase:
        return self.graph(repo).codebase

    def _graph(self, repo: str) -> G | None:
        name = repo.lower()
        if name not in self._graphs and name in self.entries and repo not in self._unopened:
            try:
                self._graphs[name] = self._open_entry(self.entries[name])
            except MissingObject:
                reason = "its files are gone from the cache. Run `revgraph index` on it."
                self._unopened[repo] = f"{repo} is left out of this answer: {reason}"
            except (UserError, OSError) as error:
                self._unopened[repo] = f"{repo} is left out of this answer: {error}"
        return self._graphs.get(name)

    def providers(self, repo: str, ecosystem: str) -> list[tuple[Package, Codebase]]:
        """The linked packages that a repository uses, each with the codebase that publishes it."""
        if (found := self._providers.get((repo, ecosystem))) is None:
            user = self.entries.get(repo.lower())
            offers = {p: entry for _, entry, p in self._links_from(user)} if user else {}
            found = self._providers[repo, ecosystem] = [
                (package, graph.codebase)
                for package, entry in offers.items()
                if package.ecosystem == ecosystem and (graph := self._graph(entry.repo))
            ]
        return found

    def consumers(self, repo: str) -> list[Codebase]:
        """The other repositories that use one of its packages."""
        users = dict.fromkeys(link.user for link in self._links if link.provider == repo)
        return [graph.codebase for user in sorted(users) if (graph := self._graph(user))]

    def workspace(self, repo: str) -> list[Codebase]:
        """The other repositories of its workspace. Keys join them, with or without a package."""
        members = self._settings.members
        entries = self.entries.values() if members else ()
        names = [entry.repo for entry in entries if in_workspace(entry.url, entry.clone, members)]
        others = sorted(set(names) - {repo}) if repo in names else []
        return [graph.codebase for other in others if (graph := self._graph(other))]

    @cached_property
    def _links(self) -> list[Link]:
        found = []
        for user in self.entries.values():
            for wanted, provider, package in self._links_from(user):
                current = package.version or provider.release
                link = Link(wanted.key, user.repo, provider.repo, wanted.version, wanted.manifest)
                if holds_back(wanted.ecosystem, wanted.version, current):
                    pin = f"{package.name} {wanted.version}"
                    link.problem = f"It pins {pin}, and this is {current}."
                found.append(link)
        return found

    def linked(self, repo: str, asker: str) -> Linked:
        """Another repository's commit, and whether it pins an older version of the asker."""
        links = [link for link in self._links if (link.user, link.provider) == (repo, asker)]
        # An example or a tool deep in the tree does not speak for the repository.
        top = min((link.manifest.count("/") for link in links), default=0)
        note = max((link.problem for link in links if link.manifest.count("/") == top), default="")
        return Linked(repo, self.entries[repo.lower()].commit, note)

    def report(self) -> Links:
        own = self._own
        # A repository may need a package in several manifests. The first stands for them all.
        links = {(link.package, link.user): link for link in reversed(self._links)}.values()
        uses = [link for link in links if link.user == own.repo]
        used_by = [link for link in links if link.provider == own.repo]
        unlinked: dict[str, None] = {}
        for user in self.entries.values() or [own]:
            for wanted in {package.key: package for package in user.packages.used}.values():
                publishers = sorted(entry.repo for entry, _ in self._publishers.get(wanted.key, ()))
                if len(publishers) > 1 and own.repo in (user.repo, *publishers):
                    problem = (
                        f"{' and '.join(publishers)} each publish it. Choose one in your config: "
                        f'links: {{"{wanted.key}": {publishers[0]}}}'
                    )
                    link = Link(wanted.key, user.repo, "", wanted.version, wanted.manifest, problem)
                    if user is own:
                        uses.append(link)
                    else:
                        used_by.append(link)
                elif not publishers and user is own:
                    unlinked[wanted.key] = None
        published = [package.key for package in own.packages.published]
        uses.sort(key=lambda link: link.package)
        used_by.sort(key=lambda link: link.user)
        return Links(published, uses, used_by, sorted(unlinked), own.packages.unreadable)

    def close(self) -> None:
        for graph in self._graphs.values():
            if graph is not self._root:
                graph.snapshot.close()
                graph.repository.close()
