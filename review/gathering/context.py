"""What a model is told about the project besides the diff: rules and guides, as passages.

Invariant: a source that cannot be read says so in its report, and never stops the review.
"""

import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from ...agent.redact import redact
from ...graph.paths import joined
from ...indexer.base.errors import UserError
from ...indexer.base.patterns import matcher
from ..documents import DocumentStore, MarkdownFile, check_patterns
from ..report import SourceName, SourceReport
from ..settings import ContextOptions

_GUIDES = ("agents.md", "claude.md", "style.md", "contributing.md")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.(?:md|markdown|rst|txt))\b")
# These hold for the whole repository, though they are in a folder.
_ROOT_GUIDES = (".github/contributing.md", "docs/contributing.md", ".claude/claude.md")


class Passage(Struct, frozen=True):
    source: SourceName
    name: str  # a rule's id, a guide's path, an issue's number
    text: str
    origin: str = ""
    paths: tuple[str, ...] = ()  # gitignore patterns; with none it holds for every file
    folder: str = ""  # with its slash; it holds only below it
    asked_for: bool = False  # a guide that `context.docs` names

    def applies_to(self, paths: Iterable[str]) -> bool:
        inside = (path for path in paths if path.startswith(self.folder))
        if not self.paths:
            return any(inside)
        return any(map(matcher(self.paths, self.origin), inside))


class ProjectContext(Struct, frozen=True):
    passages: list[Passage] = []  # within a source, those that matter most come first
    reports: list[SourceReport] = []

    def __add__(self, other: "ProjectContext") -> "ProjectContext":
        return ProjectContext(self.passages + other.passages, self.reports + other.reports)

    def of(self, source: SourceName) -> list[Passage]:
        return [passage for passage in self.passages if passage.source == source]

    @property
    def related(self) -> list[str]:
        return [name for each in self.reports if each.source == "related" for name in each.read]

    def with_cuts(self, cut: Iterable[Passage]) -> list[SourceReport]:
        """The reports, telling also of the passages that a prompt had no room for."""
        names = dict.fromkeys((each.source, each.origin or each.name) for each in cut)
        return [
            replace(
                report,
                unread=report.unread
                + [f"{name} did not fit whole." for of, name in names if of == report.source],
            )
            for report in self.reports
        ]


class RuleFrontMatter(Struct, frozen=True):
    id: str = ""
    description: str = ""
    paths: tuple[str, ...] = ()


def read_source(
    source: SourceName, on: bool, read: Callable[[], Iterable[Passage | str]]
) -> ProjectContext:
    """`read` gives passages, and a sentence for each thing that it could not read."""
    found: list[Passage | str] = []
    try:
        found.extend(read() if on else ())  # What came before a failure stays.
    except UserError as error:
        found.append(str(error))
    passages = [each for each in found if isinstance(each, Passage)]
    unread = [redact(each) for each in found if isinstance(each, str)]
    names = list(dict.fromkeys(passage.name for passage in passages))
    return ProjectContext(passages, [SourceReport(source, on, names, unread)])


def project_context(
    store: DocumentStore, sources: ContextOptions, changed: list[str] | None
) -> ProjectContext:
    """The rules and guides for the `changed` paths; with None, all that there are."""

    def needed(passage: Passage) -> bool:
        return changed is None or passage.applies_to(changed)

    def rules() -> Iterator[Passage | str]:
        return (each for each in _rules(store) if isinstance(each, str) or needed(each))

    return read_source("rules", sources.rules, rules) + read_source(
        "guides", sources.guides, lambda: _guides(store, sources.docs, needed)
    )


def _rules(store: DocumentStore) -> Iterator[Passage | str]:
    """A later rule replaces an earlier one of its id, and an empty one turns that off."""
    rules: dict[str, Passage] = {}
    for main, documents in store.layers("rules"):
        layer: dict[str, Passage] = {}
        for document in documents:
            try:
                front_matter, text = document.parsed(RuleFrontMatter)
                check_patterns(front_matter.paths, document.origin)
            except UserError as error:
                yield str(error)
                continue
            # Each layer's rules.md has an id of its own, and so adds to the others.
            name = front_matter.id or (main if document.name == "rules" else document.name)
            rule = Passage("rules", name, redact(text), document.origin, front_matter.paths)
            if (first := layer.setdefault(name, rule)) is not rule:
                yield f"{rule.origin} has the id `{name}`, as {first.origin} does. Change one."
        rules |= layer
    yield from (rule for rule in rules.values() if rule.text)


def _guides(
    store: DocumentStore, docs: tuple[str, ...], needed: Callable[[Passage], bool]
) -> Iterator[Passage | str]:
    named = matcher(docs, "context.docs")
    for pattern in docs:
        matches = matcher([pattern], "context.docs")
        if not pattern.startswith("!") and not any(map(matches, store.paths)):
            yield f"No file matches `{pattern}` in `context.docs`."
    seen = set()
    waiting = deque(_guide_files(store, named))
    while waiting:
        document, below = waiting.popleft()
        path = document.origin
        if not needed(Passage("guides", path, "", folder=below)):
            continue
        if store.withholds(path):
            yield f"{path} is not sent, as review.ignore names it."
            continue
        try:
            text = redact(document.text().rstrip())
        except UserError as error:
            yield str(error)
            continue
        if text and (below, text) not in seen:  # CLAUDE.md is often a copy of AGENTS.md.
            seen.add((below, text))
            yield Passage("guides", path, text, path, folder=below, asked_for=named(path))
            imported = _imports(store, path, text)
            waiting.extendleft((store.in_tree(each), below) for each in reversed(imported))


def _guide_files(
    store: DocumentStore, is_named: Callable[[str], bool]
) -> list[tuple[MarkdownFile, str]]:
    """Each with the folder that it holds for. Named ones come first, then by kind and depth."""
    ranks: dict[str, int] = {}
    folders: dict[str, str] = {}
    for path in store.paths:
        folder, name = posixpath.split(path)
        if is_named(path):
            ranks[path], folders[path] = -1, ""
        elif name.lower() in _GUIDES:
            ranks[path] = _GUIDES.index(name.lower())
            is_for_root = not folder or path.lower() in _ROOT_GUIDES
            folders[path] = "" if is_for_root else f"{folder}/"
    ordered = sorted(ranks, key=lambda path: (ranks[path], -len(folders[path])))
    return [(store.in_tree(path), folders[path]) for path in ordered]


def _imports(store: DocumentStore, guide: str, text: str) -> list[str]:
    """The documents that a guide for agents takes in with `@path`."""
    folder = posixpath.dirname(store.target(guide))
    paths = (joined(folder, name) for name in _IMPORT.findall(text))
    return [path for path in paths if path in store.paths]
