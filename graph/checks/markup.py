"""Markup still uses a name that is no longer supplied: a helper, a prop or a variable."""

import re
from collections import Counter
from collections.abc import Iterator

from ...indexer.facts import CALL, MARKUP, MEMBER, TOP, UNKNOWN
from ..bindings.expressions import Expression
from ..bindings.rules import Supplied, Supplies
from ..languages.common.exemptions import Exemption, Risk
from ..queries.bound import bindings_of
from ..resolve.files import Codebase, File
from . import exemptions, outside_bases
from .added_names import exempt_added_name
from .broken_uses import BrokenUse, EditPlace, Problem, site_at
from .comparison import Comparison, FilePair
from .pairing import Key, key_of
from .parse_errors import may_hide

NOT_PASSED = Exemption("not-passed", "this tag lacks it, unless a `v-bind` passes it", Risk.HIGH)

_ByPlace = dict[Key, dict[str, Expression]]
_WHY = "It was supplied to this markup before this change, and nothing supplies it now."
_FIX = "Update these uses, or keep supplying the old name."


def lost_markup_names(change: Comparison) -> Iterator[BrokenUse]:
    for edit in change.edits.values():
        if not (old := edit.old) or edit.only_adds_definitions:
            continue
        for rule in bindings_of(old.rules.codebase).rules(old.rules.family).of(Supplies):
            if not rule.is_required and _takes_nothing_away(edit):
                continue
            before, after = _supplied(rule, old), _supplied(rule, edit.new)
            for place, names in before.items():
                kept = after.get(place, {})
                lost = [name for name in names if name not in kept]
                gained = [name for name in kept if name not in names]
                successor = gained[0] if len(lost) == len(gained) == 1 else ""
                for name in lost:
                    yield from _uses(change, edit, rule, Supplied(name, names[name]), successor)
            yield from _not_passed(change, rule, before, after)
        for file in filter(None, (old, edit.new)):
            file.release_terms()


def _takes_nothing_away(edit: FilePair) -> bool:
    return edit.diff.status == "modified" and not edit.removed and not edit.changes_kept_lines


def _not_passed(
    change: Comparison, rule: Supplies, before: _ByPlace, after: _ByPlace
) -> Iterator[BrokenUse]:
    """The tags of a component that lack a prop which it now requires."""
    if (is_required := rule.is_required) is None:
        return
    known = {name for names in before.values() for name in names if is_required(names[name])}
    props = {name: prop for names in after.values() for name, prop in names.items()}
    if not known <= props.keys():
        return  # It may be a rename, which is reported as a removal.
    for name, prop in props.items():
        if name in known or not is_required(prop):
            continue
        cause = f"`{name}` is a new required prop"
        problem = Problem("type", name, cause, "", "", EditPlace(prop.file, prop.line), cause)
        components = prop.file.children(TOP, "default")
        for tag in [site for each in components for site in change.exact_uses(each)]:
            attributes = [at for each in _spellings(name) for at in tag.file.sites(each)]
            if tag.role == CALL and all(tag.file.term(at).target != tag.term for at in attributes):
                yield BrokenUse(problem, tag, NOT_PASSED)


def _supplied(rule: Supplies, file: File | None) -> _ByPlace:
    """By the definition that they stand in."""
    found: _ByPlace = {}
    for name, source in rule.supplied_by(_expression(file, UNKNOWN)) if file else ():
        around = source.node.parent if source.node else source.owner
        found.setdefault(key_of(around) if around else (), {})[name] = source
    return found


def _uses(
    change: Comparison, edit: FilePair, rule: Supplies, lost: Supplied, successor: str
) -> Iterator[BrokenUse]:
    node = lost.source.node
    if node and node.kind != "field" and change.new_node(node) is None:
        renamed = change.successor(node)
        successor = renamed.name if renamed and renamed.name != node.name else ""
    problem = _problem(lost, successor)
    for site in _sites(change, rule, lost):
        if not edit.new and (site.term.op == MEMBER or not node):
            continue  # What is missing is the whole component or template.
        meant = _old_sources(change, rule, site)
        if any(each.file is lost.source.file for each in meant) and not rule.sources(site):
            # Whoever renames something still needs it, so the old name is no longer served.
            doubt = None if successor else _doubt(change, rule, site, lost)
            exemption = _supplied_otherwise(change, edit, site, lost) or doubt
            yield BrokenUse(problem, site_at(site.file, site.index), exemption)


def _old_sources(change: Comparison, rule: Supplies, site: Expression) -> list[Expression]:
    before = [_expression(*old) for old in change.old_sites(site.file, site.index)]
    # On an added line, the same attribute may stand on another tag.
    before = [old for old in before if old.receiver.name == site.receiver.name]
    return [each for old in before if old.term.flags & MARKUP for each in rule.sources(old)]


def _expression(file: File, index: int) -> Expression:
    return bindings_of(file.rules.codebase).top(file).part(index)


def _spellings(name: str) -> list[str]:
    """An attribute may spell `maxSize` as `max-size`."""
    return list(dict.fromkeys([name, re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", name).lower()]))


def _sites(change: Comparison, rule: Supplies, lost: Supplied) -> list[Expression]:
    return [
        _expression(file, index)
        for name in _spellings(lost.name)
        for codebase in change.codebases
        for file in _mentioning(codebase, name, rule)
        for index in file.sites(name)
        if file.term(index).flags & MARKUP
    ]


def _mentioning(codebase: Codebase, name: str, rule: Supplies) -> list[File]:
    return codebase.mentioning(name, lambda path: rule.reads(codebase.snapshot.language(path)))


def _problem(lost: Supplied, successor: str) -> Problem:
    source = lost.source
    is_own_name = source.node is not None and source.node.name == lost.name
    symbol = source.node.qualified if source.node and is_own_name else lost.name
    how = f"was renamed to `{successor}`" if successor else "was removed"
    cause = f"`{symbol}` {how}" if is_own_name or successor else f"`{symbol}` is no longer supplied"
    place = EditPlace(source.file, source.line, "old")
    return Problem("removed", symbol, f"{cause} and is still used", _WHY, _FIX, place, cause)


def _doubt(
    change: Comparison, rule: Supplies, site: Expression, lost: Supplied
) -> Exemption | None:
    if found := rule.exemption(site, lost.source):
        return found
    if lost.source.node and outside_bases.is_override(lost.source.node):
        return exemptions.INHERITED
    return exemptions.NEW_DEPENDENCY if change.adds_dependency(site.file) else None


def _supplied_otherwise(
    change: Comparison, edit: FilePair, site: Expression, lost: Supplied
) -> Exemption | None:
    """Whether the change may supply the name in a way that the rule does not follow."""
    if edit.new and may_hide(edit.new, lost.name):
        return exemptions.PARTLY_PARSED_FILE
    if any(pair.node.is_member for pair in change.named(lost.name, "added")):
        return exemptions.MOVED_MEMBER
    if lost.source.node:
        is_gone = change.new_node(lost.source.node) is None
        return (
            exempt_added_name(change, lost.name, site.file, lost.source.node) if is_gone else None
        )
    counts = Counter[bool]()
    for each in change.edits.values():
        for is_new, file in ((False, each.old), (True, each.new)):
            counts[is_new] += (
                sum(lost.name in term.keywords for term in file.terms()) if file else 0
            )
    return exemptions.NAMED_IN_CHANGE if counts[True] >= counts[False] > 0 else None
