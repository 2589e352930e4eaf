"""Who uses a definition.

Invariant: the sites found are those that resolving every site would give. They are reached through
the postings of its name and of each alias that an import or export gives it.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from ...indexer.facts import EXPORTED, INHERIT, LOCAL, MODULE, TOP, TYPE_KINDS
from ..answers import Confidence
from ..resolve import calls, flow, members, sites
from ..resolve.files import Among, File, Node
from ..resolve.values import nodes_of
from .symbols import twins


class Site(NamedTuple):
    file: File
    term: int
    role: int
    confidence: Confidence
    via: Node | None = None

    @property
    def line(self) -> int:
        return self.file.term(self.term).line

    @property
    def owner(self) -> int:
        return self.file.term(self.term).owner


class Searched(Protocol):
    """A Codebase, or a part of one."""

    def mentioning(self, name: str, among: Among = None) -> list[File]: ...


def uses(target: Node, codebases: Iterable[Searched], guess: bool = True) -> list[Site]:
    """Every site in these codebases that does or may mean the target, imports included."""
    codebases = list(codebases)
    wanted: dict[Node, Node | None] = dict.fromkeys(map(sites.entity, twins(target)))
    wanted |= {
        sites.entity(base): base for base in members.overridden(target) if base not in wanted
    }
    found = list(direct_uses(wanted, codebases, guess))
    if target.kind == "constructor" and (holder := members.holder(target)):
        found += _constructions(target, holder, codebases, guess)
    return list({(site.file, site.term): site for site in found}.values())


def direct_uses(
    wanted: dict[Node, Node | None], codebases: Sequence[Searched], guess: bool = True
) -> Iterator[Site]:
    """The sites that mean one of these definitions of one name, each mapped to its `via`."""
    first = next(iter(wanted))
    name, rules = first.name, first.file.rules
    # In JavaScript, a plain function can be a base class.
    may_be_base = any(node.kind != "method" for node in wanted)
    searches: list[tuple[File, str]] = []
    seen: set[tuple[File, str]] = set()
    spread: set[object] = set()

    fits = cache(lambda rules, shape: sites.could_mean(rules, shape.term(), first))

    def follow(alias: str, home: File, scope: int) -> None:
        """Look wherever a name that `home` exports can turn up."""
        is_default = scope == TOP and alias in rules.modules.default_exports
        if (marker := (alias, home) if is_default else alias) in spread:
            return
        spread.add(marker)
        searches.append((home, alias))
        words = (
            rules.modules.default_exports if is_default else [alias]
        )  # each may stand for the other
        for key in (
            ["/" + key for key in home.rules.modules.import_keys(home)] if is_default else [alias]
        ):
            for codebase in codebases:
                files = codebase.mentioning(key, rules.owns)
                searches.extend([(file, word) for file in files for word in words])

    for node in wanted:
        if node.flags & LOCAL:
            searches.append((node.file, name))
        else:
            for word in (name, *rules.names.other_names(node)):
                follow(word, node.file, node.definition.parent)
    for search in searches:  # grows while aliases are found
        if search in seen:
            continue
        seen.add(search)
        file, word = search
        named = file.terms_named(word)
        hit: set[int] = set()
        for index in named:
            term = file.term(index)
            if not term.line or term.op == MODULE:
                continue
            certainty, targets = sites.resolve(file, index, guess)
            if meant := targets and [node for node in targets if node in wanted]:
                hit.add(index)
                via = None if any(wanted[node] is None for node in meant) else wanted[meant[0]]
                confidence = "exact" if certainty == "exact" else "inferred"
                yield Site(file, index, sites.role_of(file, index, meant[0]), confidence, via)
            elif (
                (
                    certainty == "possible"
                    or (certainty == "inferred" and _rival(file, index, wanted))
                )
                and word == name
                and fits(file.rules, sites.shape_of(term))
            ):
                yield Site(file, index, sites.role_of(file, index, first), "possible")
        if may_be_base and (hit or any(node.file is file for node in wanted)):
            searches.extend([(file, stand_in) for stand_in in rules.names.type_keywords])
        spelled = set(named)
        for imported in file.facts.imports:
            if imported.term not in spelled or imported.alias == "*":
                continue
            reaches = imported.alias != word or imported.flags & EXPORTED
            if reaches and (imported.term in hit or _brings(file, imported.term, wanted)):
                searches.append((file, imported.alias))
                if imported.flags & EXPORTED:
                    follow(imported.alias, file, imported.owner)
        file.set_aside()


def _rival(file: File, index: int, wanted: dict[Node, Node | None]) -> bool:
    """Whether a wanted overload lost to another only for lack of the arguments' types."""
    choice = calls.chosen(file, index) if file.term(index).role in flow.CALLS else None
    return choice is not None and any(other.node in wanted for other in choice.rivals)


def _brings(file: File, term: int, wanted: dict[Node, Node | None]) -> bool:
    """For an import that is no site itself, as `require` and `export default` can imply."""
    return any(sites.entity(node) in wanted for node in nodes_of(flow.referent(file, term)))


def _constructions(
    target: Node, holder: Node, codebases: Sequence[Searched], guess: bool
) -> Iterator[Site]:
    """Calls of the class, and of heirs without a constructor, that run this constructor."""
    classes = [holder]
    for made in classes:  # grows with the heirs
        for site in direct_uses(dict.fromkeys(twins(made)), codebases, guess):
            if site.role == INHERIT:
                heir = heir_at(site)
                if heir and heir not in classes and target in members.constructors(heir):
                    classes.append(heir)
            elif site.role in flow.CALLS:
                choice = calls.chosen(site.file, site.term)
                run = [sites.entity(s.node) for s in choice.signatures if s.node] if choice else []
                if site.confidence != "exact" or target in run:
                    unsure = site.confidence == "exact" and choice and not choice.certain
                    confidence = "inferred" if unsure else site.confidence
                    yield site._replace(confidence=confidence, via=None if made is holder else made)


def heir_at(site: Site) -> Node | None:
    """The type in whose list of bases the site stands."""
    heir = site.file.node_or_none(site.owner)
    if heir is None or heir.kind not in TYPE_KINDS or site.confidence == "possible":
        return None
    return members.extended(heir) or heir if heir.kind == "extension" else heir
