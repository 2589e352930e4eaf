"""How an edit reaches the keys of other files: through a constant, or as a call's argument."""

from collections.abc import Iterator

from ...indexer.facts import CALL, CALLABLE_KINDS, EXPORTED, MEMBER
from ...indexer.git.diff import FileDiff
from ..bindings.model import KeyKind
from ..bindings.rules import SiteRule
from ..bindings.table import variables_around
from ..bindings.wrappers import spells_key
from ..queries.bound import bindings_of
from ..queries.nearby import Nearby
from ..queries.uses import uses
from ..resolve import flow, members
from ..resolve.files import File, Node
from ..resolve.values import Module, nodes_of
from .comparison import Comparison, FilePair
from .pairing import DefinitionChange

_FILES_FOR_A_NAME = 40


class FilePairs(dict[File, FilePair]):
    """For each file of base, edited or not."""

    def __init__(self, change: Comparison) -> None:
        super().__init__({edit.old: edit for edit in change.edits.values() if edit.old})
        self._head = change.head.codebase

    def __missing__(self, old: File) -> FilePair:
        diff = FileDiff(old.path, old.path, "modified", binary=False, hunks=[])
        return self.setdefault(old, FilePair(diff, old, self._head.file(old.path)))


def changed_names(change: Comparison, files: FilePairs) -> dict[FilePair, set[str]]:
    """The edited files and those that use a changed constant, with what has a new meaning there."""
    names = {edit: set[str]() for edit in change.edits.values()}
    changed: list[Node] = []
    for pair in change.pairs:
        if (edit := change.edit_of(pair.node.file)) and not _keeps_its_result(edit, pair):
            names[edit].add(pair.node.name)
            changed += filter(None, [pair.old])
    changed += [node for edit in change.edits.values() for node in _replaced_exports(edit)]
    seen = set(changed)
    for node in changed:  # It grows with the constants that are built from these.
        is_constant = bindings_of(change.base.codebase).may_be_part_of_key(node)
        for file, name in _users(node) if is_constant else ():
            names.setdefault(files[file], set()).add(name)
            built = [each for each in variables_around(file, file.sites(name)) if each not in seen]
            changed += built
            seen.update(built)
    return names


def _replaced_exports(edit: FilePair) -> Iterator[Node]:
    """What the file handed on under a name that it now takes from somewhere else."""
    old, new = edit.old, edit.new
    if not old or not new or not edit.removed or old.is_test:
        return
    aliases = {each.alias for each in new.facts.imports}
    kept = {(each.alias, _written_source(new, each.term)) for each in new.facts.imports}
    for each in old.facts.imports:
        is_handed_on = each.flags & EXPORTED and each.alias in aliases
        if is_handed_on and (each.alias, _written_source(old, each.term)) not in kept:
            found = flow.referent(old, each.term)
            yield from nodes_of(found)
            if each.alias == "*" and type(found) is Module:
                yield from [
                    node for file in found.files for node in file.nodes() if not node.parent
                ]


def _written_source(file: File, index: int) -> tuple[str, ...]:
    """The names in an import, from the imported one to its module."""
    term = file.term(index)
    before = _written_source(file, term.target) if term.op == MEMBER else ()
    return (file.names[index], *before)


def _keeps_its_result(edit: FilePair, pair: DefinitionChange) -> bool:
    """Whether it is a function that only gains lines, none of which gives what it returns."""
    old, new, how = pair
    if not old or not new or how != "body" or old.kind not in CALLABLE_KINDS:
        return False
    own_lines = range(old.definition.start, old.definition.end + 1)
    result = new.file.term(new.definition.value)
    return edit.removed.isdisjoint(own_lines) and result.line not in edit.added


def _users(node: Node) -> list[tuple[File, str]]:
    """The files that may take a value from it, each with the name that it has there.

    The nearest are taken by name, since a framework may hand them the value, as it does a setting.
    """
    holder, rules = members.holder(node), node.file.rules
    near = Nearby(rules.codebase, node.file.path, _FILES_FOR_A_NAME, holder.name if holder else "")
    found = [(file, node.name) for file in near.mentioning(node.name, rules.owns)]
    if near.truncated or not (holder or node.kind in CALLABLE_KINDS):
        # A member's name may be a common word, so the uses of its type stand for its own.
        around = [each for each in node.outwards() if each.kind != "namespace"]
        sought = around[-1] if holder else node
        for site in uses(sought, [rules.codebase], guess=False):
            if site.confidence == "exact":
                found.append((site.file, node.name if holder else site.file.names[site.term]))
    return list(dict.fromkeys(found))


def passed_keys(edit: FilePair, names: set[str]) -> Iterator[tuple[KeyKind, File]]:
    """The files whose functions were handed a key that changed, as by `add_routes(app, "/v1")`."""
    if not (old := edit.old) or old.is_test or not (edit.removed or names):
        return
    bindings = bindings_of(old.rules.codebase)
    kinds = [
        kind
        for kind, rules in bindings.rules(old.rules.family).providing.items()
        if kind.pattern and any(isinstance(rule, SiteRule) for rule in rules)
    ]
    for index in old.sites_where(lambda term: term.role == CALL) if kinds else ():
        for kind in [kind for kind in kinds if _passes_changed_key(edit, index, kind, names)]:
            files = [function.file for function in bindings.top(old).part(index).named]
            yield from [(kind, file) for file in files if file.rules is old.rules]


def _passes_changed_key(edit: FilePair, call: int, kind: KeyKind, names: set[str]) -> bool:
    old = edit.old
    assert old
    for at in old.term(call).arguments:
        is_edited = old.term(call).line in edit.removed or old.term(at).line in edit.removed
        if old.names[at] in names or (is_edited and spells_key(kind, old, at)):
            return True
    return False
