"""Leads from the graph: what changed lines use, who uses what changed, and its counterparts."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, IMPORT, TYPE, WRITE
from ..answers import Use
from ..checks.comparison import Comparison, FilePair
from ..impact.affected_uses import is_affected
from ..impact.model import Impact
from ..queries.mentions import is_distinctive
from ..queries.nearby import Nearby
from ..queries.outside_values import is_named_after
from ..queries.similar import is_function
from ..queries.symbols import is_listed
from ..queries.uses import Site, uses
from ..resolve import members, sites
from ..resolve.files import File, Node
from .model import Lead
from .texts import NearbyTexts

_MOST_FILES, _MOST_SITES = 40, 400  # changed files, and names on the changed lines of each
_MOST_DEFINITIONS = 20  # for which other files are searched
_FILES_FOR_A_NAME = 12
_SHORT = 10  # lines up to which a definition is shown whole
_SHORT_CALLEE = 20  # the same for a function that a new line calls, whose body decides
_OPENING = 4  # lines that are shown of a longer one
_WELL_KNOWN = 8  # lines with a name, at which its definition counts for half

# The weight of a caller, by how the definition changed.
_CALLER_WEIGHTS = {"removed": 1, "added": 0.6, "signature": 0.5, "body": 0.15, "annotation": 0.05}
_PERHAPS = 0.2  # of that, for a use that the change may well not reach
_SECOND_HOP = 0.06
_READER, _WRITER = 0.25, 0.1


class UsedDefinition(NamedTuple):
    node: Node
    origin: str
    before: bool
    now: bool


def used_definitions(change: Comparison) -> Iterator[UsedDefinition]:
    """What the changed lines call or read, now or before."""
    for edit in _product_edits(change):
        now = _targets(edit.new, edit.added_sites)
        before = [change.new_node(old) for old in _targets(edit.old, edit.removed_sites)]
        for node in dict.fromkeys([*now, *filter(None, before)]):
            if not change.of(node) and node.file.rules.codebase is change.head.codebase:
                yield UsedDefinition(node, edit.diff.path, node in before, node in now)


def definitions(used: list[UsedDefinition], texts: NearbyTexts) -> Iterator[Lead]:
    """A much used one is well known, and counts for less."""
    for node, origin, before, now in used:
        whole = _SHORT
        if not now:  # It may now be dead, or have been meant to change too.
            weight, user = 0.6, "a removed line used"
        elif before:
            weight, user = 0.25, "an edited line uses"
        elif is_function(node):
            weight, user, whole = 0.4, "a new line uses", _SHORT_CALLEE
        else:
            weight, user = 0.15, "a new line uses"
        weight /= 1 + texts.count((node.name,)) / _WELL_KNOWN
        yield _definition(node, weight, f"{user} `{node.qualified}`", origin, "used", whole)


def field_users(change: Comparison) -> Iterator[Lead]:
    """The readers of what changed lines write, and the writers of what they read."""
    fields = {
        (node, edit.new.term(index).role == WRITE): edit.diff.path
        for edit in _product_edits(change)
        if edit.new
        for index in edit.added_sites[:_MOST_SITES]
        for node in _targets(edit.new, [index])
        if node.kind in ("field", "variable")
    }
    for node, is_written in sorted(fields, key=lambda key: not key[1])[:_MOST_DEFINITIONS]:
        if is_written:
            weight, reason = _READER, f"reads `{node.qualified}`, which a new line sets"
        else:
            weight, reason = _WRITER, f"sets `{node.qualified}`, which a new line reads"
        found = [site for site in _uses_near(node, change) if (site.role == WRITE) != is_written]
        origin = fields[node, is_written]
        for site in found:
            yield Lead(site.file.path, site.line, weight / len(found), reason, origin, "field")


def counterparts(change: Comparison, texts: NearbyTexts) -> Iterator[Lead]:
    """Overridden and overriding methods, their siblings, and twins for other platforms."""
    pairs = [pair for pair in change.pairs if is_function(pair.node) and not pair.node.file.is_test]
    pairs = [pair for pair in pairs if pair.node.kind != "constructor"]
    pairs.sort(key=lambda pair: pair.change in ("body", "annotation"))
    for pair in pairs[:_MOST_DEFINITIONS]:
        node, weight = pair.node, 0.15 if pair.change in ("body", "annotation") else 0.5
        namesakes = _namesakes(node, change, texts)
        found = [other for other in namesakes if pair.new and _are_kin(node, other)]
        reason = f"another implementation of `{node.qualified}`"
        if not found:
            found = [other for other in namesakes if _is_twin(node, other)]
            reason = f"a namesake of `{node.qualified}`"
        for other in found:
            yield _definition(other, weight / len(found), reason, node.file.path, "counterpart")


def callers(impact: Impact, repo: str) -> Iterator[Lead]:
    for each in impact.symbols:
        symbol = each.symbol
        for use in [use for use in each.callers if use.repo == repo]:
            weight = _CALLER_WEIGHTS[each.change] / math.sqrt(each.total_callers)
            if not is_affected(each, use):
                weight *= _PERHAPS
            yield Lead(use.path, use.line, weight, f"uses `{symbol.symbol}`", symbol.path, "caller")


def likely_callers(change: Comparison, texts: NearbyTexts) -> Iterator[Lead]:
    """Uses that do not resolve, on a value that is named after the type, as in `g.order.pay()`."""
    edited = [pair for pair in change.pairs if pair.old and pair.new and is_function(pair.new)]
    for pair in [pair for pair in edited if not pair.node.file.is_test][:_MOST_DEFINITIONS]:
        node = pair.node
        if not (holder := members.holder(node)):
            continue
        found = [
            (file.path, file.term(index).line)
            for file in _files_naming(node, change, texts)
            for index in file.sites(node.name)
            if sites.resolve(file, index).certainty in ("possible", "external")
            if is_named_after(file, index, holder)
        ]
        for path, line in found:
            weight = _CALLER_WEIGHTS[pair.change] / math.sqrt(len(found))
            yield Lead(path, line, weight, f"may use `{node.qualified}`", node.file.path, "caller")


def second_hop(impact: Impact, repo: str) -> Iterator[Lead]:
    """The callers of the callers, which a changed result or error may be passed on to."""
    origins = {each.symbol: each.through for each in impact.dependents if each.distance == 1}
    onward = [each for each in impact.dependents if each.through in origins and _is_call(each.use)]
    counts = Counter(each.through for each in onward)
    for each in [each for each in onward if each.use.repo == repo]:
        changed, use = origins[each.through], each.use
        reason = f"calls `{each.through.symbol}`, which uses `{changed.symbol}`"
        weight = _SECOND_HOP / counts[each.through]
        yield Lead(use.path, use.line, weight, reason, changed.path, "caller")


def _is_call(use: Use) -> bool:
    return use.kind == "call" and not use.via


def _product_edits(change: Comparison) -> list[FilePair]:
    edits = [e for e in change.edits.values() if (file := e.new or e.old) and not file.is_test]
    return sorted(edits, key=lambda edit: -len(edit.added))[:_MOST_FILES]


def _targets(file: File | None, indexes: list[int]) -> list[Node]:
    if file is None:
        return []
    found: list[Node] = []
    for index in indexes[:_MOST_SITES]:
        if file.term(index).role != IMPORT:
            certainty, targets = sites.resolve(file, index)
            if certainty in ("exact", "inferred"):
                found += [node for node in targets if is_listed(node) and not node.file.in_library]
    return found


def _uses_near(node: Node, change: Comparison) -> list[Site]:
    near = Nearby(change.head.codebase, node.file.path, _FILES_FOR_A_NAME)
    found = [site for site in uses(node, [near], guess=False) if site.confidence != "possible"]
    return [site for site in found if site.role != IMPORT and not site.file.is_test]


def _files_naming(node: Node, change: Comparison, texts: NearbyTexts) -> list[File]:
    paths = [*filter(node.file.rules.owns, texts.files_with[node.name])][: 2 * _FILES_FOR_A_NAME]
    return change.head.codebase.files(paths)


def _namesakes(node: Node, change: Comparison, texts: NearbyTexts) -> list[Node]:
    files = _files_naming(node, change, texts)
    found = [each for file in files for each in file.defined(node.name)]
    return [other for other in found if other is not node and other.kind in CALLABLE_KINDS]


def _is_twin(one: Node, other: Node) -> bool:
    """Two methods called `run` in unrelated classes have nothing to do with each other."""
    return one.qualified == other.qualified or is_distinctive(one.name)


def _are_kin(one: Node, other: Node) -> bool:
    return not {one, *members.overridden(one)}.isdisjoint([other, *members.overridden(other)])


def _definition(
    node: Node, weight: float, reason: str, origin: str, kind: str, whole: int = _SHORT
) -> Lead:
    lines = _opening(node, whole)
    return Lead(node.file.path, node.definition.line, weight, reason, origin, kind, lines)


def _opening(node: Node, whole: int) -> tuple[int, ...]:
    """A short definition whole. Of a longer one, its header and the code after its docstring."""
    file, line, end = node.file, node.definition.line, node.definition.end
    if end - line < whole:
        return tuple(range(line, end + 1))
    terms = (file.term(index) for index in file.sites())
    code = (term.line for term in terms if line < term.line <= end and term.role != TYPE)
    first = min(code, default=line) if node.kind in CALLABLE_KINDS else line
    return tuple(sorted({line, line + 1, *range(first, min(first + _OPENING, end + 1))}))
