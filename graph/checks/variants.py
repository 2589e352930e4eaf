"""A closed type gained a variant, and a match that covered all the others has no arm for it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...indexer.facts import CONDITIONAL, INHERIT, TYPE_KINDS
from ..languages import checks_for, type_checks_for
from ..languages.common.checks import descendants
from ..languages.common.exemptions import CONDITIONAL_BUILD, Exemption
from ..languages.common.type_checks import Cases
from ..queries.uses import subtype_at
from ..resolve import members, sites
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..source import contains, header_of, lines_with, syntax_of
from .broken_uses import BrokenUse, Problem, place_of, site_at
from .comparison import Comparison
from .exemptions import INFERRED_USE

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode


class NewVariant(NamedTuple):
    closed: Node  # the enum, the sealed type or the union
    name: str
    node: Node | None  # None for a member of a union, which is no definition
    others: dict[str, Node | None]  # the variants that base had too


def unmatched_variants(change: Comparison) -> Iterator[BrokenUse]:
    for new in _new_variants(change):
        symbol = f"{new.closed.qualified}.{new.name}"
        cause = f"`{new.closed.qualified}` has the new variant `{new.name}`"
        for file in _candidates(change, new):
            for cases in _complete_matches(file, new):
                if not (found := _site_in(file, cases, new)):
                    continue
                site = site_at(file, found[0])
                title = f"A match has no arm for the new variant `{symbol}`"
                why = f"{cause}, and the match at {file.path}:{site.line} covers only the others."
                place = place_of(new.node or new.closed)
                problem = Problem("type", symbol, title, why, "Add an arm for it.", place, cause)
                yield BrokenUse(problem, site, _exempt(new) or found[1] or cases.exemption)


def _exempt(new: NewVariant) -> Exemption | None:
    if new.node and new.node.flags & CONDITIONAL:
        return CONDITIONAL_BUILD
    return new.node and type_checks_for(new.node.file).exempt_variant(new.node)


def _new_variants(change: Comparison) -> Iterator[NewVariant]:
    closed: dict[Node, None] = {}
    for old, new, _ in change.pairs:
        if new and new.kind == "variant" and new.parent and not old:
            closed[new.parent] = None
        elif new and old and new.kind in ("type", "enum"):
            closed[new] = None
        elif new and not old and new.kind in TYPE_KINDS:
            yield from _new_subtypes(change, new)
    for node in closed:
        language, old = type_checks_for(node.file), change.old_node(node)
        before, after = language.variants(old) if old else [], language.variants(node)
        defined = {name: next(iter(node.children(name)), None) for name in after}
        others = {name: defined[name] for name in after if name in before}
        yield from (NewVariant(node, n, defined[n], others) for n in after if n not in before)


def _new_subtypes(change: Comparison, new: Node) -> Iterator[NewVariant]:
    if not type_checks_for(new.file).sealed_types or not new.name:
        return
    for base in members.bases(new):
        sealed = type_of(base.found)
        if not sealed or not change.old_node(sealed) or "sealed" not in header_of(sealed):
            continue
        below = [subtype_at(site) for site in change.exact_uses(sealed) if site.role == INHERIT]
        others = [subtype for subtype in below if subtype and change.old_node(subtype)]
        if "sealed" not in header_of(new) and set(others).isdisjoint(members.lineage(new).types):
            yield NewVariant(sealed, new.name, new, {each.name: each for each in others})


def _candidates(change: Comparison, new: NewVariant) -> list[File]:
    """A match that covers all the other variants names each, so one name is enough to find it.

    A table whose keys are the variants names their type.
    """
    if not new.others:
        return []
    if new.node is None:
        users = [site.file for site in change.exact_uses(new.closed)]
        return [file for file in dict.fromkeys(users) if checks_for(file).checks_types]
    name, owns = max(new.others, key=len), new.closed.file.rules.owns
    found = [file for each in change.codebases for file in each.mentioning(name, owns)]
    typed = [file for each in change.codebases for file in each.mentioning(new.closed.name, owns)]
    return list(dict.fromkeys([*found, *[file for file in typed if contains(file, name)]]))


def _complete_matches(file: File, new: NewVariant) -> Iterator[Cases]:
    language = type_checks_for(file)
    for match in descendants(syntax_of(file).root) if language.matches else ():
        is_match = match.type in language.matches and not match.has_error
        cases = language.cases(file, match) if is_match else None
        if not cases or cases.names != new.others.keys():
            continue
        if cases.subject not in ("", new.closed.name):
            continue
        if not language.narrows or not _is_tested_before(file, match, new.name):
            yield cases


def _is_tested_before(file: File, match: "SyntaxNode", name: str) -> bool:
    """Whether the function around a match names the variant further up."""
    line = match.start_point[0] + 1
    functions = [
        d for d in file.definitions if d.kind not in TYPE_KINDS and d.start <= line <= d.end
    ]
    start = min((each.start for each in functions), default=line)
    return any(start <= other <= line for other in lines_with(file, name))


def _site_of_subject(file: File, last: int, closed: Node) -> tuple[int, Exemption | None] | None:
    """For a match that names its type. A schema's enum is imported from code that is generated."""
    above = [at for at in file.sites(closed.name) if file.term(at).line <= last]
    if not above:
        return None
    certainty, targets = sites.resolve(file, above[-1], guess=False)
    if certainty == "exact":
        return (above[-1], None) if closed in targets else None
    return above[-1], INFERRED_USE


def _site_in(file: File, cases: Cases, new: NewVariant) -> tuple[int, Exemption | None] | None:
    """A site in a match that shows it to be over this type. None if it is over another."""
    first, last = cases.match.start_point[0] + 1, cases.match.end_point[0] + 1
    if new.node is None:
        # Strings resolve to nothing, so the nearest use of the union stands for the match.
        above = [at for at in file.sites(new.closed.name) if file.term(at).line <= last]
        return (above[-1], None if len(new.others) > 1 else INFERRED_USE) if above else None
    named = [at for name in new.others for at in file.sites(name)]
    inside = sorted(at for at in named if first <= file.term(at).line <= last)
    if cases.subject and not inside:
        return _site_of_subject(file, last, new.closed)
    resolved = [sites.resolve(file, at, guess=False) for at in inside]
    for at, (certainty, targets) in zip(inside, resolved, strict=True):
        if certainty == "exact" and new.others[file.names[at]] in targets:
            return at, None
    is_open = inside and all(each.certainty == "possible" for each in resolved)
    return (inside[0], INFERRED_USE) if is_open else None
