"""The prefixes of a router or a client: its own, and those of everything that it is mounted on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...indexer.facts import PARAMETER
from .expressions import HOLE, Expression, spelled
from .matching import matching_sites
from .model import KeyKind, Mount
from .rules import Prefix, has_name, texts_of

_MOST_PREFIXES = 16


class Reached(NamedTuple):
    prefix: str
    exact: bool = True  # False if more may stand before it


def _identity(scope: Expression) -> object:
    return scope.node or (scope.file, scope.index)


def own_rule(kind: KeyKind, scope: Expression) -> tuple[Prefix, Expression] | None:
    """The rule that makes a value a scope, with the call or annotation that it matches."""
    rules = [rule for rule in scope.tracer.rules(scope.file).of(Prefix) if rule.kind is kind]
    for call in (scope.decorators if scope.node else [scope]) if rules else ():
        for rule in rules:
            if call.is_call and has_name(call, spelled(rule.names)):
                return rule, call
    return None


def prefixes_in(kind: KeyKind, top: Expression) -> Iterator[tuple[Prefix, Expression]]:
    """The calls in a file that give a router or a client a prefix."""
    for rule in top.tracer.rules(top.file).of(Prefix):
        if rule.kind is kind and rule.prefix:
            yield from [(rule, site) for site in matching_sites(rule, top) if site.is_call]


class Scopes:
    def __init__(self, kind: KeyKind, mounts: Iterable[Mount] = ()) -> None:
        self._kind = kind
        self._mounts: dict[object, list[Mount]] = {}
        for mount in mounts:
            for child in mount.child.origins:
                self._mounts.setdefault(_identity(child), []).append(mount)

    def prefixes(self, scope: Expression | None, inside: tuple[object, ...] = ()) -> list[Reached]:
        """`inside` has the scopes that were passed on the way up, so that a cycle ends."""
        if scope is None:
            return [Reached("")]
        origins = [each for each in scope.origins if _identity(each) not in inside]
        if not scope.file.is_test:  # A group that a test passes in is no part of the application.
            origins = [each for each in origins if not each.file.is_test] or origins
        # Beside a router, anything else that a variable may hold is its value before it is set.
        origins = [each for each in origins if own_rule(self._kind, each)] or origins
        found = [reached for origin in origins for reached in self._of_origin(origin, inside)]
        # A prefix that is computed beside a written one is a setting that overrides the default.
        found = [reached for reached in found if HOLE not in reached.prefix] or found
        return list(dict.fromkeys(found))[:_MOST_PREFIXES]

    def _of_origin(self, origin: Expression, inside: tuple[object, ...]) -> Iterator[Reached]:
        identity, join = _identity(origin), self._kind.join
        rule, call = own_rule(self._kind, origin) or (None, origin)
        own = (texts_of(rule.prefix(call)) if rule and rule.prefix else []) or [""]
        mounts = self._mounts.get(identity, [])
        if rule and rule.parent and (parent := rule.parent(call)):
            mounts = [*mounts, Mount(self._kind, origin, parent=parent)]
        for mount in mounts:
            for above, exact in self.prefixes(mount.parent, (*inside, identity)):
                for prefix in [""] if mount.replaces else own:
                    yield Reached(join(join(above, mount.prefix), prefix), exact)
        if not mounts:
            is_open = rule.needs_mount if rule else _is_unknown(origin)
            yield from [Reached(prefix, not is_open) for prefix in own]


def _is_unknown(origin: Expression) -> bool:
    """A value that was made somewhere else may have been given any prefix."""
    if origin.node:
        return origin.node.kind in ("field", "variable")
    return origin.term.op == PARAMETER or (origin.is_call and bool(origin.named))


def with_open_start(kind: KeyKind, reached: Reached, key: str) -> str:
    return kind.join(reached.prefix if reached.exact else HOLE + reached.prefix, key)
