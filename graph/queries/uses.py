"""Who uses a definition.

Invariant: the sites found are those that resolving every site would give. They are reached through
the postings of its name and of each alias that an import or export gives it.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from msgspec import Struct

from ...indexer.facts import (
    EXPORTED,
    FUNCTION,
    INHERIT,
    LOCAL,
    STATIC,
    TOP,
    TYPE_KINDS,
)
from ..answers import Confidence
from ..resolve import calls, flow, members, sites
from ..resolve.files import Among, File, Node
from ..resolve.sites import Resolution
from ..resolve.values import nodes_of
from .named_sites import NamedSites, named_sites, remembered_sites
from .symbols import declarations


class ByKey(NamedTuple):
    """A use through a key, such as a URL. It need not stand where its term does."""

    key: str
    line: int
    owner: int


class Site(NamedTuple):
    """One use of a name in the source."""

    file: File
    term: int  # its index in the file
    role: int
    confidence: Confidence
    via: Node | None = None  # the base method or the subclass that it names in the target's place
    by_key: ByKey | None = None
    known_line: int = 0  # if it was noted, a file that was released is not read again for it

    @property
    def line(self) -> int:
        return self.known_line or (self.by_key or self.file.term(self.term)).line

    @property
    def owner(self) -> int:
        return (self.by_key or self.file.term(self.term)).owner


class SearchScope(Protocol):
    """A Codebase, or the part of one that is near some file."""

    def mentioning(self, name: str, among: Among = None) -> list[File]: ...

    def files(self, paths: list[str]) -> list[File]: ...


Wanted = dict[Node, Node | None]  # definitions of one name, each with the `via` of its sites


class Findings(Struct):
    """What one file has under one word that may stand for the target."""

    sites: list[Site]
    words: tuple[str, ...]  # further words for the target in this file, such as aliases
    exports: tuple[tuple[str, int], ...]  # each name that it is exported under, with the scope
    may_leave: bool  # whether a site of the word may mean something outside the repository


def uses(
    target: Node, codebases: Iterable[SearchScope], guess: bool = True, skipped: Container[int] = ()
) -> list[Site]:
    """Every site in these codebases that does or may mean the target, imports included.

    Without `guess`, no site is inferred from its name alone, which spares a search for namesakes.
    Sites whose role is in `skipped` are not resolved, and may be left out.
    """
    return uses_found_by(UseFinder(wanted_for(target), guess, skipped), target, list(codebases))


def uses_found_by(
    finder: "UseFinder", target: Node, codebases: Sequence[SearchScope]
) -> list[Site]:
    found = list(_UseSearch(finder, codebases).sites())
    if target.kind == "constructor" and (holder := members.holder(target)):
        found += _constructions(target, holder, codebases, finder.guess)
        return list({(site.file, site.term): site for site in found}.values())
    return found


def wanted_for(target: Node) -> Wanted:
    """Its own declarations, and then what it overrides."""
    wanted: Wanted = dict.fromkeys(map(sites.entity, declarations(target)))
    return wanted | {
        sites.entity(base): base for base in members.overridden(target) if base not in wanted
    }


def direct_uses(
    wanted: Wanted, codebases: Sequence[SearchScope], guess: bool = True
) -> Iterator[Site]:
    """The sites that mean one of these definitions."""
    return _UseSearch(UseFinder(wanted, guess), codebases).sites()


class _UseSearch:
    """Works through a queue of files, each with a word that may stand for the target there."""

    def __init__(self, finder: "UseFinder", codebases: Sequence[SearchScope]) -> None:
        self._finder, self._codebases = finder, codebases
        self._rules = finder.target.file.rules
        self._queue: list[tuple[File, str]] = []
        self._followed: set[tuple[str, File | None]] = set()

    def sites(self) -> Iterator[Site]:
        name = self._finder.target.name
        for node in self._finder.wanted:
            if node.flags & LOCAL or name.startswith("#"):  # as JavaScript marks a private member
                self._queue.append((node.file, name))
            else:
                among = node.file.rules.modules.may_use(node)
                for word in (name, *self._rules.names.other_names(node)):
                    self._follow_export(word, node.file, node.definition.parent, among)
        seen: set[tuple[File, str]] = set()
        for task in self._queue:  # It grows while aliases are found.
            if task in seen:
                continue
            seen.add(task)
            file, word = task
            found = self._finder.findings(file, word)
            yield from found.sites
            for other in found.words:
                self._queue.append((file, other))
            for exported, scope in found.exports:
                self._follow_export(exported, file, scope, self._rules.owns)

    def _follow_export(self, name: str, home: File, scope: int, among: Among) -> None:
        """Queue every file in which a name that `home` exports can turn up."""
        is_default = scope == TOP and name in self._rules.modules.default_exports
        export = (name, home if is_default else None)
        if export in self._followed:
            return
        self._followed.add(export)
        self._queue.append((home, name))
        if is_default:  # Its importers spell the module, and any of the words for "default".
            keys = ["/" + key for key in sorted(home.rules.modules.import_keys(home))]
            words = self._rules.modules.default_exports
        else:
            keys = words = [name]
        for key in keys:
            for codebase in self._codebases:
                files = codebase.mentioning(key, among)
                for word in words:
                    self._finder.expect(files, word)
                self._queue += [(file, word) for file in files for word in words]


class UseFinder:
    """Searches one file at a time. What it finds there depends on no other file's findings."""

    def __init__(self, wanted: Wanted, guess: bool = True, skipped: Container[int] = ()) -> None:
        self.wanted, self.guess, self._skipped = wanted, guess, skipped
        self.target = target = next(iter(wanted))
        self._rules = target.file.rules
        self._defining = {node.file for node in wanted}
        # In JavaScript, a plain function can be a base class.
        may_be_base = any(node.kind != "method" for node in wanted)
        self._type_keywords = self._rules.names.type_keywords if may_be_base else ()
        self._fits = cache(lambda rules, shape: sites.could_mean(rules, shape.term(), target))
        self._is_below = cache(self._find_is_below)

    def expect(self, files: list[File], word: str) -> None:
        """Notice that `findings` will be asked about these."""

    def findings(self, file: File, word: str) -> Findings:
        named = self._named(file, word)
        found = self._sites_among(file, word, named)
        resolved = {site.term for site in found if site.confidence != "possible"}
        words: list[str] = []
        exports: list[tuple[str, int]] = []
        if self._type_keywords and (resolved or file in self._defining):
            words += filter(file.terms_named, self._type_keywords)
        for imported in named.imports:
            is_alias, is_exported = imported.alias != word, imported.flags & EXPORTED
            if (is_alias or is_exported) and (
                imported.term in resolved or _imports_any(file, imported.term, self.wanted)
            ):
                if is_alias:
                    words.append(imported.alias)
                if is_exported:
                    exports.append((imported.alias, imported.owner))
        file.set_aside()
        return Findings(found, tuple(words), tuple(exports), bool(named.external or named.modules))

    def _named(self, file: File, word: str) -> NamedSites:
        """The resolver itself searches without guessing, and may do so inside a cycle."""
        found = remembered_sites(file, word) if self.guess and not self._skipped else None
        return found or named_sites(file, word, self.guess, self._skipped)

    def _sites_among(self, file: File, word: str, named: NamedSites) -> list[Site]:
        found: dict[int, Site] = {}
        if word == self.target.name and (named.possible or named.inferred or named.from_outside):
            found = {site.term: site for site in self._open_sites(file, named)}
        for node in self.wanted:
            for index in named.by_target.get(node, ()):
                found[index] = self._resolved_site(file, index, named.resolutions[index])
        return [found[index] for index in sorted(found)]

    def _resolved_site(self, file: File, index: int, resolution: Resolution) -> Site:
        meant = list(filter(self.wanted.__contains__, resolution.targets))
        via = self.wanted[meant[0]]
        if via and any(self.wanted[node] is None for node in meant):
            via = None
        confidence = "exact" if resolution.certainty == "exact" else "inferred"
        return Site(file, index, sites.role_of(file, index, meant[0]), confidence, via)

    def _open_sites(self, file: File, named: NamedSites) -> Iterator[Site]:
        """Those with the target's name that do not resolve to it, and may still mean it."""
        for shape, indexes in named.possible.items():
            if self._fits(file.rules, shape):
                role = sites.role_of(file, indexes[0], self.target)
                yield from [Site(file, index, role, "possible") for index in indexes]
        for index in named.inferred:
            if _is_rejected_overload(file, index, self.wanted) and self._may_fit(file, index):
                yield Site(file, index, sites.role_of(file, index, self.target), "possible")
        for base, indexes in named.from_outside.items():
            for index in indexes if self._is_below(base) else ():
                if self._may_fit(file, index):
                    yield Site(file, index, file.term(index).role, "inferred", base)

    def _may_fit(self, file: File, index: int) -> bool:
        return self._fits(file.rules, sites.shape_of(file.term(index)))

    def _find_is_below(self, base: Node) -> bool:
        """Whether the target is a method that takes the place of one which the base inherits."""
        target = self.target
        holder = members.holder(target) if target.kind == "method" else None
        if holder is None or target.flags & STATIC:
            return False
        return base in members.lineage(holder).types[1:] or self._rules.types.satisfies(
            holder, base
        )


def _is_rejected_overload(file: File, index: int, wanted: Wanted) -> bool:
    """Whether a wanted overload lost to another only for lack of the arguments' types."""
    choice = calls.chosen(file, index) if file.term(index).role in flow.CALLS else None
    return choice is not None and any(other.node in wanted for other in choice.rivals)


def _imports_any(file: File, term: int, wanted: Wanted) -> bool:
    """For an import that is no site itself, as `require` and `export default` can imply."""
    return any(sites.entity(node) in wanted for node in nodes_of(flow.referent(file, term)))


def _constructions(
    target: Node, holder: Node, codebases: Sequence[SearchScope], guess: bool
) -> Iterator[Site]:
    """Calls of the class, and of subclasses without a constructor, that run this constructor."""
    classes = [holder]
    for constructed in classes:  # It grows with the subclasses.
        for site in direct_uses(dict.fromkeys(declarations(constructed)), codebases, guess):
            if site.role == INHERIT:
                subtype = subtype_at(site)
                if subtype and subtype not in classes and target in members.constructors(subtype):
                    classes.append(subtype)
            elif site.role in flow.CALLS:
                choice = calls.chosen(site.file, site.term)
                run = [sites.entity(s.node) for s in choice.signatures if s.node] if choice else []
                if site.confidence != "exact" or target in run:
                    confidence = site.confidence
                    if confidence == "exact" and choice and not choice.certain:
                        confidence = "inferred"
                    yield site._replace(
                        confidence=confidence, via=None if constructed is holder else constructed
                    )


def subtype_at(site: Site) -> Node | None:
    """The type in whose list of bases the site stands."""
    subtype = site.file.node_or_none(site.owner)
    if subtype is None or subtype.kind not in TYPE_KINDS or site.confidence == "possible":
        return None
    if subtype.kind == "extension":
        return members.extended(subtype) or subtype
    return subtype


def returns_function(node: Node) -> bool:
    """Such as a handler that it makes, also inside a wrapper's call."""
    result = node.file.term(node.definition.value)
    passed = result.arguments if result.role in flow.CALLS else ()
    return any(each.op == FUNCTION for each in (result, *map(node.file.term, passed)))
