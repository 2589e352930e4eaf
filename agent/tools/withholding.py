"""Keep the files that `review.ignore` names from models.

Invariant: tools and prompts are given a graph whose tree does not hold those files' content. So
nothing that they do can show it, and a new tool needs no code for this.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from ...graph.graph import Graph
from ...graph.links.visibility import Audience
from ...graph.store.settings import StoreSettings
from ...indexer.base.config import Config, read_file
from ...indexer.base.events import Listener, ignore
from ...indexer.base.patterns import matcher, pattern_for, tidied
from ...indexer.git.repository import Repository, Revision
from ...indexer.manifests.kinds import is_manifest

SETTING = "review.ignore"


def withheld_by(config: Config) -> Callable[[str], bool]:
    """Each list is matched alone, so a `!` in one takes nothing out of another."""
    matchers = [matcher(patterns, SETTING) for patterns in config.lists(SETTING)]
    return lambda path: any(matches(path) for matches in matchers)


def with_list_of(other: Config, config: Config) -> Config:
    """`config`, withholding also what `other` does."""
    own = config.lists(SETTING)
    return _also(config, (x for each in other.lists(SETTING) if each not in own for x in each))


def with_list_on_disk(config: Config, repository: Repository) -> Config:
    """Also obey the list in the clone's config file, even if git ignores it or it is a link."""
    if not (clone := repository.clone):
        return config
    on_disk = config.for_repository(repository.name, lambda path: read_file(str(clone / path)))
    return with_list_of(on_disk, config)


def following_renames(
    config: Config, repository: Repository, base: Revision, head: Revision
) -> Config:
    """A file that the change moves away from an ignored path still holds the same content."""
    if not config.lists(SETTING):
        return config
    is_withheld = withheld_by(config)
    moved = [diff for diff in repository.diff(base, head, context=0) if diff.status == "renamed"]
    leaving = (diff for diff in moved if is_withheld(diff.old_path) and not is_withheld(diff.path))
    return _also(config, (pattern_for(diff.path) for diff in leaving))


def _also(config: Config, patterns: Iterable[str]) -> Config:
    patterns = [*config.flags.get(SETTING, ()), *patterns]
    return config.with_flags({SETTING: patterns}) if patterns else config


class ModelGraph(Graph):
    """A graph in which the withheld files are empty, in linked repositories too."""

    def __init__(
        self,
        repository: Repository,
        revision: Revision,
        config: Config,
        listener: Listener = ignore,
        audience: Audience = "review",
        linked_from: Graph | None = None,
    ) -> None:
        if isinstance(linked_from, ModelGraph):  # What is excluded there is not excluded here.
            config = replace(config, flags=linked_from.given_flags)
        self.given_flags = config.flags
        patterns = [tidied(pattern) for each in config.lists(SETTING) for pattern in each]
        entries = repository.entries(revision.tree) if patterns else []
        is_withheld = withheld_by(config)
        files = {e.path: e.oid for e in entries if e.is_file and is_withheld(e.path)}
        if files:
            emptied = repository.with_files(revision, dict.fromkeys(files, b""))
            revision = revision._replace(tree=emptied.tree, uncommitted=True)
            # An empty file would seem to have lost its definitions. An excluded one is unknown.
            excluded = config.section(StoreSettings).index.exclude
            config = config.with_flags({"index.exclude": [*excluded, *patterns]})
        super().__init__(repository, revision, config, listener, audience, linked_from)
        self.withheld = list(files)
        # Imports cannot be followed without the manifests. No search finds their text.
        self.snapshot.stand_ins = {path: oid for path, oid in files.items() if is_manifest(path)}


def for_models(graph: Graph) -> Graph:
    """A graph without the withheld files. It is `graph` itself if nothing can be withheld."""
    if isinstance(graph, ModelGraph):
        return graph
    with graph.lock:
        if graph.model_view is None and (
            graph.config.lists(SETTING) or graph.linked_repos.has_others
        ):
            audience = graph.linked_repos.audience
            graph.model_view = ModelGraph(
                graph.repository, graph.revision, graph.config, ignore, audience
            )
        return graph.model_view or graph
