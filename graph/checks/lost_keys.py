"""A key lost its provider, or the definition that it names, while a consumer remains."""

from collections.abc import Iterator
from typing import NamedTuple

from ..bindings.events import NO_ERROR
from ..bindings.expressions import HOLE
from ..bindings.model import Consumer, KeyKind, Mount, Provider
from ..bindings.routes import ROUTE
from ..bindings.scopes import Scopes, prefixes_in
from ..bindings.table import Bindings, Match
from ..languages.common.exemptions import Exemption, Risk
from ..queries.bound import bindings_of, consumers_near, matches, site_of, written_near
from .broken_uses import BrokenUse, EditPlace, Problem
from .comparison import Comparison, FilePair
from .edited_keys import edited_keys
from .exemptions import INFERRED_USE, NEW_DEPENDENCY, PARTLY_PARSED_FILE
from .key_arguments import changed_parameters
from .lost_targets import FIX, WHY, lost_targets
from .path_parameters import renamed_parameters
from .prefixed_keys import UNSEEN_PREFIX, behind_a_prefix
from .unsent_events import renamed_by_sender, senders_of
from .unserved_keys import unserved_keys

COMPUTED_KEY = Exemption(
    "computed-key", "part of the key is computed, so this only likely means it", Risk.HIGH
)
OTHER_PROVIDER = Exemption("other-provider", "another one may answer for it now", Risk.HIGH)
KEY_IN_CHANGE = Exemption(
    "key-in-change", "the change writes that key in a way that is not understood"
)
NEW_TEST = Exemption("new-test", "this new test may show that it is gone", Risk.LOW)


class _Declared(NamedTuple):
    """What a file provides and mounts, in a form that is equal if its keys are."""

    keys: set[object]
    prefixes: set[object]


def lost_keys(change: Comparison) -> Iterator[BrokenUse]:
    base, head = bindings_of(change.base.codebase), bindings_of(change.head.codebase)
    edited = edited_keys(change)
    for kind in base.provided_kinds:
        providing, consuming = edited.providing[kind], edited.consuming[kind]
        if _may_lose(providing, kind, base, head):
            yield from _without_provider(change, kind, base, head)
            yield from renamed_parameters(base, head) if kind is ROUTE else ()
        yield from unserved_keys(consuming, kind, base, head)
        yield from changed_parameters(change, providing, kind, base, head)
        yield from renamed_by_sender(consuming, kind, base, head)
    yield from lost_targets(change, base, head)


def _may_lose(edits: list[FilePair], kind: KeyKind, base: Bindings, head: Bindings) -> bool:
    """To work out the whole keys takes far longer than this."""
    paths = [
        (edit.diff.old_path, edit.diff.path)
        for edit in edits
        if not edit.only_adds_definitions or _has_prefixes(head, edit.diff.path, kind)
    ]
    return any(
        _may_move_keys(base, old, new, kind) or _lost_in(kind, base, old, head, new)
        for old, new in paths
    )


def _has_prefixes(head: Bindings, path: str, kind: KeyKind) -> bool:
    """New code takes no key away, unless it moves some by a prefix or withdraws them."""
    if head.may_withdraw(kind, path) or not (file := head.file(path)):
        return True
    is_mount = (isinstance(each, Mount) for each in head.provided_in(file, kind))
    return any(is_mount) or any(prefixes_in(kind, head.top(file)))


def _may_move_keys(base: Bindings, old_path: str, path: str, kind: KeyKind) -> bool:
    """In a way that `_declared` does not show: by the file's path, or by passing on a group."""
    if base.may_withdraw(kind, path) or (old_path != path and any(_declared(base, old_path, kind))):
        return True
    file = base.file(old_path)
    return file is not None and any(rule.parent for rule, _ in prefixes_in(kind, base.top(file)))


def _lost_in(kind: KeyKind, base: Bindings, old_path: str, head: Bindings, path: str) -> bool:
    """A key that is only added takes none away, but a prefix that is added moves others."""
    before, after = _declared(base, old_path, kind), _declared(head, path, kind)
    return before.prefixes != after.prefixes or not before.keys <= after.keys


def _declared(bindings: Bindings, path: str, kind: KeyKind) -> _Declared:
    file, scopes, found = bindings.file(path), Scopes(kind), _Declared(set(), set())
    for _, call in prefixes_in(kind, bindings.top(file)) if file else ():
        found.prefixes.update(scopes.prefixes(call))
    for each in bindings.provided_in(file, kind) if file else ():
        if isinstance(each, Mount):
            children = [(o.file.path, o.owner and o.owner.qualified) for o in each.child.origins]
            found.prefixes.add((each.prefix, *children, *scopes.prefixes(each.parent)))
        else:
            names = [
                origin.owner and origin.owner.name for origin in (each.scope or each.at).origins
            ]
            found.keys.add((each.method, each.key, *names, *scopes.prefixes(each.scope)))
    return found


def _without_provider(
    change: Comparison, kind: KeyKind, base: Bindings, head: Bindings
) -> Iterator[BrokenUse]:
    kept = {kind.identity(each) for each in head.providers(kind) if not each.at.file.is_test}
    gone = [p for p in base.providers(kind) if not (kind.identity(p) in kept or p.at.file.is_test)]
    # A table that goes is one problem, and not one for each column. So is a section of settings.
    holders = {(p.method, p.key): p for p in gone if kind.name in ("field", "config")}
    for lost in gone:
        whole = holders.get((lost.method, lost.key.rpartition(".")[0]), lost)
        for consumer, exemption in _left_behind(change, lost, base, head):
            yield BrokenUse(_problem(change, whole, base, head), site_of(consumer), exemption)


def _left_behind(
    change: Comparison, lost: Provider, base: Bindings, head: Bindings
) -> Iterator[tuple[Consumer, Exemption | None]]:
    """The consumers of head that meant a provider of base, or may have."""
    near = [*consumers_near(head, lost), *written_near(head, lost)]
    for consumer in sorted(near, key=lambda each: each.key.count(HOLE)):
        before = base.matches(consumer) if lost.kind.fit(lost, consumer) else []
        meant = [match for match in before if match.provider == lost]
        if meant and meant[0].confidence != "possible" and not _is_served(lost, consumer):
            exemption = _exempt(change, meant[0], matches(consumer))
            if exemption in NO_ERROR and _waits_in_vain(_successor(lost, base, head), head):
                exemption = None if meant[0].confidence == "exact" else COMPUTED_KEY
            yield consumer, exemption
    for consumer in behind_a_prefix(lost, base, head):
        if not _is_served(lost, consumer):
            yield consumer, UNSEEN_PREFIX


def _waits_in_vain(listener: Provider | None, head: Bindings) -> bool:
    """A listener with a new key that nothing sends shows a rename at one end only."""
    return listener is not None and not senders_of(listener, head)


def _is_served(lost: Provider, consumer: Consumer) -> bool:
    """Whether it still reaches the same handler, or what its own test or repository provides."""
    home = consumer.at.file.rules.codebase
    is_foreign = home.repo != lost.at.file.rules.codebase.repo
    for _, provider, confidence in matches(consumer):
        is_own = provider.at.file is consumer.at.file and provider.at.file.is_test
        is_own |= is_foreign and provider.at.file.rules.codebase is home
        now, before = provider.target, lost.target
        is_same = now and before and now.qualified == before.qualified
        is_stale = provider.is_described and not lost.is_described
        if (
            confidence != "possible"
            and not is_stale
            and (is_own or is_same or provider.key == lost.key)
        ):
            return True
    return False


def _exempt(change: Comparison, before: Match, now: list[Match]) -> Exemption | None:
    consumer, lost, confidence = before
    if consumer.exemption:
        return consumer.exemption
    if confidence != "exact":
        return INFERRED_USE if consumer.kind.is_matched_by_name else COMPUTED_KEY
    if any(match.confidence != "possible" or _is_catch_all(match) for match in now):
        return OTHER_PROVIDER
    if consumer.at.file.is_test and change.is_added(consumer.at.file, consumer.at.line):
        return NEW_TEST
    return _exempt_loss(change, lost)


def _is_catch_all(match: Match) -> bool:
    """Whether it is only possible because of its provider, and not of a hole in the consumer."""
    return HOLE not in match.consumer.key or HOLE in match.provider.key or "*" in match.provider.key


def _exempt_loss(change: Comparison, lost: Provider) -> Exemption | None:
    """Why the key may still be provided, in a way that no rule sees."""
    edit = change.edit_of(lost.at.file)
    if edit and edit.new and edit.new.facts.problem:
        return PARTLY_PARSED_FILE
    head, word = bindings_of(change.head.codebase), lost.kind.word(lost.key)
    for edit, line in change.added_with(word) if word else ():
        file = None if lost.kind.may_withdraw(edit.diff.path) else edit.new
        if file and not file.is_test and head.is_stray(lost.kind, file, line, word):
            return KEY_IN_CHANGE
    # A package can bring routes, as those for logins and admin sites do.
    if lost.kind.name in ("route", "name") and change.adds_dependency(lost.at.file):
        base = bindings_of(change.base.codebase)
        return None if _successor(lost, base, head) else NEW_DEPENDENCY
    return None


def _problem(change: Comparison, lost: Provider, base: Bindings, head: Bindings) -> Problem:
    cause = f"The {lost.kind.noun} `{lost.label}` was removed"
    if successor := _successor(lost, base, head):
        cause = f"The {lost.kind.noun} `{lost.label}` became `{successor.label}`"
    title = f"{cause}, and is still used" if successor else f"{cause} and is still used"
    return Problem("removed", lost.label, title, WHY, FIX, _edit(change, lost, base), cause)


def _successor(lost: Provider, base: Bindings, head: Bindings) -> Provider | None:
    """The one new key of the same handler."""
    kind, target = lost.kind, lost.target
    old = set(map(kind.identity, base.providers(kind)))
    found = [
        each
        for each in head.providers(kind)
        if target and each.target and each.target.qualified == target.qualified
        if kind.identity(each) not in old
    ]
    return found[0] if len(found) == 1 else None


def _edit(change: Comparison, lost: Provider, base: Bindings) -> EditPlace:
    """The provider if it was edited or moved; else an edited line that has a part of its key."""
    removed = {diff.old_path: diff for diff in change.diffs if diff.removed_lines()}
    if not _is_edited_or_moved(change, lost):
        for edit, line in change.added_with(lost.kind.word(lost.key)):
            file = bindings_of(change.head.codebase).file(edit.diff.path)
            if file and lost.kind.may_withdraw(file.path):
                return EditPlace(file, line)
        words = [word for word in lost.key.replace("/", " ").split() if word.isidentifier()]
        rows = [
            (sum([word in row.text for word in words]), file, row.old)
            for path, diff in removed.items()
            if (file := base.file(path)) and not file.is_test and file.rules is lost.at.file.rules
            for row in diff.numbered()
            if row.old and not row.new
        ]
        if rows:
            _, file, line = max(rows, key=lambda row: row[0])
            return EditPlace(file, line, "old")
    return EditPlace(lost.at.file, lost.at.line, "old")


def _is_edited_or_moved(change: Comparison, lost: Provider) -> bool:
    own = [diff for diff in change.diffs if diff.old_path == lost.at.file.path]
    return any(diff.path != diff.old_path or lost.at.line in diff.removed_lines() for diff in own)
