"""The kinds of key that an edit can have changed in a file.

To read a file's keys means to trace the receiver of each `get` and `on` through the repository. So
the frameworks' rules are first tried on the few expressions that the edit reaches.

Invariant: this only chooses the keys that the checks compare, so to choose too many does no harm.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, IMPORT, TOP
from ..bindings.matching import rules_that_apply
from ..bindings.model import KeyKind
from ..bindings.rules import ConsumingRule, Prefix, ProvidingRule
from ..bindings.wrappers import through_wrappers
from ..queries.bound import bindings_of
from ..resolve.files import Codebase, File
from ..resolve.memo import remembered
from .comparison import Comparison, FilePair
from .key_flow import FilePairs, changed_names, passed_keys


class EditedKeys(NamedTuple):
    """For each kind, the files in which such keys may have changed."""

    providing: dict[KeyKind, list[FilePair]]
    consuming: dict[KeyKind, list[FilePair]]


class _EditedKinds(NamedTuple):
    provided: set[KeyKind]
    consumed: set[KeyKind]


def edited_keys(change: Comparison) -> EditedKeys:
    kinds = bindings_of(change.base.codebase).provided_kinds
    found = EditedKeys({kind: [] for kind in kinds}, {kind: [] for kind in kinds})
    files = FilePairs(change)
    for edit, names in changed_names(change, files).items() if kinds else ():
        provided, consumed = _edited_kinds(edit, names, set(kinds))
        for kind in kinds:
            if kind in provided or kind.may_withdraw(edit.diff.path):
                found.providing[kind].append(edit)
            if kind in consumed:
                found.consuming[kind].append(edit)
        for kind, file in passed_keys(edit, names):
            if files[file] not in found.providing[kind]:
                found.providing[kind].append(files[file])
        for file in filter(None, (edit.old, edit.new)):
            file.release_terms()
    return found


def _edited_kinds(edit: FilePair, names: set[str], kinds: set[KeyKind]) -> _EditedKinds:
    """Those whose providers may have changed, and those whose consumers may have."""
    old, new = edit.old, edit.new
    if not old or not new or old.path != new.path or old.facts.problem or new.facts.problem:
        return _EditedKinds(kinds, kinds)
    # The keys that a test provides are not missed. Only a change to their parameters counts.
    wanted = {kind for kind in kinds if kind.has_arguments or not new.is_test}
    if edit.only_adds_definitions and not any(map(old.terms_named, names)):
        return _EditedKinds(_provided(new, edit.added_sites, wanted), set())
    before = _reached_lines(old, _with_lines_above(old, edit.removed), names)
    added = _with_lines_above(new, {line for line, text in edit.added.items() if text.strip()})
    after = _reached_lines(new, added, names)
    if edit.changes_kept_lines:
        return _EditedKinds(wanted, kinds)
    provided = _provided(old, _surroundings(old, before), wanted)
    provided |= _provided(new, _surroundings(new, after), wanted - provided)
    consumed = _consumed(old, before, kinds)
    # A consumer on a new line matters only if it took the place of one.
    consumed |= _consumed(new, after.difference(edit.added), kinds - consumed)
    return _EditedKinds(provided, consumed)


def _with_lines_above(file: File, lines: set[int]) -> set[int]:
    """A line such as `total=total,` has no term. It stands for the last line above that has."""
    with_terms = sorted({term.line for term in file.terms()}) if lines else []
    return (lines | {with_terms[bisect_right(with_terms, line) - 1] for line in lines}) - {0}


def _reached_lines(file: File, lines: Collection[int], names: set[str]) -> set[int]:
    """These, those with one of the names, and those that take a value from any such line."""
    reached = [at for name in names for at in file.terms_named(name)]
    if lines:
        reached += [at for at, term in enumerate(file.terms()) if term.line in lines]
    users, holders = _value_flow(file) if reached else ({}, {})
    for at in reached:  # It grows with their users.
        reached += users.pop(at, ())
        reached += [use for name in holders.pop(at, ()) if name for use in file.terms_named(name)]
    return {*lines, *[file.term(at).line for at in reached]} - {0}


def _value_flow(file: File) -> tuple[dict[int, list[int]], dict[int, list[str]]]:
    """For each term, the terms that it is a part of, and the names that stand for it."""
    users, holders = defaultdict[int, list[int]](list), defaultdict[int, list[str]](list)
    for at, term in enumerate(file.terms()):
        users[term.target].append(at)
        for argument in term.arguments:
            users[argument].append(at)
    for definition in file.definitions:
        holders[definition.value].append(definition.name)
    for imported in file.facts.imports:
        holders[imported.term].append(imported.alias)
    return users, holders


def _surroundings(file: File, lines: set[int]) -> Collection[int]:
    """A provider also depends on the calls around it, and on what its function is passed.

    So these are the terms of each function that has one of the lines or is named on one. A line
    outside any function, such as a class's annotation, can bear on all, unless it is an import.
    """
    if not lines:
        return ()
    terms, definitions, function_of = file.terms(), file.definitions, _outermost_functions(file)
    on_lines = [at for at, term in enumerate(terms) if term.line in lines]
    owners = {terms[at].owner for at in on_lines if not _is_plain_import(file, at)}
    owners |= {index for index, each in enumerate(definitions) if each.line in lines}
    if any(function_of[owner] == TOP for owner in owners):
        return range(len(terms))
    named = {file.names[at] for at in on_lines}
    chosen = {
        index
        for index, each in enumerate(definitions)
        if each.name in named or not lines.isdisjoint(range(each.start, each.end + 1))
    }
    return {at for at, term in enumerate(terms) if function_of[term.owner] in chosen}


def _is_plain_import(file: File, index: int) -> bool:
    """The export of one of the file's own definitions has that role too."""
    return file.term(index).role == IMPORT and not file.defined(file.names[index])


def _outermost_functions(file: File) -> dict[int, int]:
    """For each definition, and for TOP. It is TOP where there is none."""
    found = {TOP: TOP}
    for index, each in enumerate(file.definitions):
        outer = found.get(each.parent, TOP)
        found[index] = index if outer == TOP and each.kind in CALLABLE_KINDS else outer
    return found


def _provided(file: File, terms: Collection[int], kinds: set[KeyKind]) -> set[KeyKind]:
    rules = [rule for rule in _rules(file).providing if rule.kind in kinds]
    top = bindings_of(file.rules.codebase).top(file)
    return {rule.kind for rule in rules_that_apply(rules, top, terms)}


def _consumed(file: File, lines: set[int], kinds: set[KeyKind]) -> set[KeyKind]:
    if not lines:
        return set()
    rules = [rule for rule in _rules(file).consuming if rule.kind in kinds]
    top = bindings_of(file.rules.codebase).top(file)
    # The rule for an annotation may read the code below it, as for the view that a handler returns.
    around = [d for d in file.definitions if not lines.isdisjoint(range(d.start, d.end + 1))]
    lines = lines.union(*[range(each.start, each.line + 1) for each in around])
    terms = {at for at, term in enumerate(file.terms()) if term.line in lines}
    found = {rule.kind for rule in rules_that_apply(rules, top, terms)}
    others = {rule.kind for rule in rules} - found
    return found | {kind for kind in others if any(through_wrappers(kind, top, terms))}


class _Rules(NamedTuple):
    providing: list[ProvidingRule | Prefix]
    consuming: list[ConsumingRule]


def _rules(file: File) -> _Rules:
    found = _rules_of_family(file.rules.codebase, file.rules.family)
    assert found
    return found


@remembered
def _rules_of_family(codebase: Codebase, family: str) -> _Rules:
    bindings = bindings_of(codebase)
    rules = dict.fromkeys([*bindings.rules(family).all, *bindings.file_rules])
    return _Rules(
        [rule for rule in rules if isinstance(rule, ProvidingRule | Prefix)],
        [rule for rule in rules if isinstance(rule, ConsumingRule)],
    )
