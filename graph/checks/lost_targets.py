"""A string or a keyword named a definition, as `order_by("total")` does, and now names none."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import PRIVATE
from ..bindings.actions import HAS_VIEW, IMPLIED_ROUTE
from ..bindings.model import Consumer, KeyKind
from ..bindings.names import IGNORED_VALUE, NameKind, stand_in
from ..bindings.table import Bindings
from ..languages.common.exemptions import OUTSIDE_BASE, Exemption
from ..queries.bound import bindings_of, site_of
from ..resolve import members
from ..resolve.files import File, Node
from . import exemptions
from .broken_uses import BrokenUse, EditPlace, Problem, place_of
from .comparison import Comparison, FilePair
from .pairing import DefinitionChange
from .parse_errors import may_hide
from .possible_uses import exempt_possible_use

WHY = "Nothing checks such a name before the code runs, so each use fails only then."
FIX = "Update the uses, or keep the old name working."


class _Loss(NamedTuple):
    old: Node  # for a module or an imported name, a stand-in with that name
    cause: str
    place: EditPlace

    def problem(self) -> Problem:
        title = f"{self.cause} and is still used"
        return Problem("removed", self.old.qualified, title, WHY, FIX, self.place, self.cause)


def lost_targets(change: Comparison, base: Bindings, head: Bindings) -> Iterator[BrokenUse]:
    kinds = [kind for kind in base.consumed_kinds if kind.direct]
    for loss in _losses(change, base, kinds) if kinds else ():
        users: dict[tuple[File, KeyKind], list[Consumer]] = {}
        for each in base.naming(loss.old, base.codebase):
            users.setdefault((each.at.file, each.kind), []).append(each)
        for before in users.values():
            yield from _left_behind(change, loss, before, head)


def _losses(change: Comparison, base: Bindings, kinds: list[KeyKind]) -> Iterator[_Loss]:
    for pair in change.pairs:
        if pair.old and (cause := _cause(change, pair, kinds)):
            yield _Loss(pair.old, cause, place_of(pair.node, "new" if pair.new else "old"))
    for edit in change.edits.values():
        if not (old := edit.old):
            continue
        kept = {each.alias for each in edit.new.facts.imports} if edit.new else set()
        for each in old.facts.imports:
            if edit.new and each.alias not in kept and each.alias.isidentifier():
                cause = f"`{each.alias}` is no longer imported in {old.path}"
                yield _of_name(base, old, each.alias, old.term(each.term).line or 1, cause)
        if edit.diff.status in ("deleted", "renamed"):
            how = "was removed" if edit.diff.status == "deleted" else f"moved to {edit.diff.path}"
            for name in old.rules.modules.import_keys(old):
                yield _of_name(base, old, name, 1, f"{old.path} {how}")


def _of_name(base: Bindings, file: File, name: str, line: int, cause: str) -> _Loss:
    return _Loss(stand_in(name, base.top(file).on_line(line)), cause, EditPlace(file, line, "old"))


def _cause(change: Comparison, pair: DefinitionChange, kinds: list[KeyKind]) -> str:
    old, new = pair.old, pair.new
    assert old
    if new is None:
        successor = change.successor(old)
        if successor and successor.name == old.name:
            return f"`{old.qualified}` moved to {successor.file.path}"
        how = f"renamed to `{successor.name}`" if successor else "removed"
        return f"`{old.qualified}` was {how}"
    # An option, such as an alias, can change the name by which others know it.
    gone = [
        word for kind in kinds for word in kind.words_for(old) if word not in kind.words_for(new)
    ]
    return f"`{old.qualified}` lost the name `{gone[0]}`" if gone else ""


def _left_behind(
    change: Comparison, loss: _Loss, before: list[Consumer], head: Bindings
) -> Iterator[BrokenUse]:
    """`before` are the consumers of one kind and file that have the definition's name in base."""
    old, kind, path = loss.old, before[0].kind, before[0].at.file.path
    meant = _meaning(before, old)
    if not meant and all(each.exact for each in before):
        return
    edit = _edit_from(change, path)
    unresolved = Counter(each.at.line for each in before if each.target is None and each.exact)
    for consumer in _without_target(head, edit.diff.path if edit else path, kind, old):
        line = _old_line(edit, consumer.at.line)
        was = [each for each in meant if line in (None, each.at.line)]
        if was and line is not None and unresolved[line] > 0:
            unresolved[line] -= 1
        elif was and (line is not None or consumer.exact):
            exemption = _exempt(change, old, consumer, was[0])
            yield BrokenUse(loss.problem(), site_of(consumer), exemption)
        elif line is not None and (exemption := _doubt(change, old, consumer)):
            yield BrokenUse(loss.problem(), site_of(consumer), exemption)


def _edit_from(change: Comparison, old_path: str) -> FilePair | None:
    return next((each for each in change.edits.values() if each.diff.old_path == old_path), None)


def _meaning(consumers: list[Consumer], old: Node) -> list[Consumer]:
    return [each for each in consumers if each.target is old or (each.target and old.is_key)]


def _without_target(head: Bindings, path: str, kind: KeyKind, old: Node) -> list[Consumer]:
    """Those of a file that still have the definition's name."""
    found = head.consumers_in(file, kind) if (file := head.file(path)) else []
    return [each for each in found if not each.target and kind.is_name_of(each.key, old)]


def _old_line(edit: FilePair | None, line: int) -> int | None:
    """None for an added line. In a file without a graph, any line may be the same."""
    return line if edit is None else edit.old_line.get(line)


def _doubt(change: Comparison, old: Node, consumer: Consumer) -> Exemption | None:
    """For a use of a name that a field has lost, on a type that is not known."""
    kind = consumer.kind
    if not isinstance(kind, NameKind) or consumer.exact or old.kind != "field":
        return None
    if change.of(old) == "removed":
        return exempt_possible_use(change, site_of(consumer), old)
    new = change.new_node(old)
    return exemptions.UNKNOWN_RECEIVER if new and not kind.is_name_of(consumer.key, new) else None


def _exempt(change: Comparison, old: Node, now: Consumer, before: Consumer) -> Exemption | None:
    is_renamed = not old.is_key and change.is_renamed(old)
    if now.exemption and not (is_renamed and _is_still_wanted(change, old, now.exemption)):
        return now.exemption
    if not (now.exact and before.exact):
        return exemptions.INFERRED_USE
    edit = change.edit_of(old.file)
    if edit and edit.new and may_hide(edit.new, old.name):
        return exemptions.PARTLY_PARSED_FILE
    if is_renamed or old.is_key:
        return None
    if _gains_outside_base(change, old):
        return OUTSIDE_BASE
    return exemptions.NEW_DEPENDENCY if change.adds_dependency(old.file) else None


def _is_still_wanted(change: Comparison, renamed: Node, exemption: Exemption) -> bool:
    """A dropped value is. So is an action, if no route leads to its new name."""
    if exemption in (IMPLIED_ROUTE, HAS_VIEW) and (successor := change.successor(renamed)):
        head = bindings_of(change.head.codebase)
        return not successor.flags & PRIVATE and not head.served_by(successor, [])
    return exemption is IGNORED_VALUE


def _gains_outside_base(change: Comparison, old: Node) -> bool:
    holder = members.holder(old)
    if holder is None or (now := change.new_node(holder)) is None:
        return False
    lineage = members.lineage(now)
    return not lineage.complete or bool({*lineage.externals} - {*members.lineage(holder).externals})
