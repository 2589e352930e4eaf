"""Which uses of a definition its change is likely to reach, going by what changed in it."""

import re

from ...indexer.facts import ASYNC, AWAITED, CALLABLE_KINDS, DISCARDED, TYPE_KINDS
from ..answers import Use
from ..checks.pairing import DefinitionChange
from ..queries.uses import Site
from ..resolve import flow
from ..resolve.files import Node
from ..source import lines_of
from .model import ChangedSymbol

_GIVES_RESULT = re.compile(r"\b(return|yield)\b")


def most_affected_first(pair: DefinitionChange, uses: list[Site]) -> list[Site]:
    """Tests and calls through an interface stay last, and equal uses keep their order."""
    old, new = pair.old, pair.new
    if not (old and new and len(uses) > 1 and new.kind in CALLABLE_KINDS):
        return uses
    is_newly_async = new.flags & ~old.flags & ASYNC
    has_new_result = _results(old) != _results(new)

    def rank(site: Site) -> tuple[bool, ...]:
        flags = 0 if site.by_key else site.file.term(site.term).flags
        is_spared = flags & AWAITED if is_newly_async else has_new_result and flags & DISCARDED
        return site.file.is_test, site.via is not None, site.role not in flow.CALLS, bool(is_spared)

    return sorted(uses, key=rank)


def is_affected(changed: ChangedSymbol, use: Use) -> bool:
    """False for a use that only names the definition, such as a registration or a type."""
    if use.via or changed.change == "annotation":
        return False
    if changed.change != "body":
        return changed.change == "removed" or use.kind != "type"
    if changed.symbol.kind in CALLABLE_KINDS | TYPE_KINDS:
        return use.kind in ("call", "decorator", "inherit") or _is_property_read(changed, use)
    return use.kind != "type"


def _is_property_read(changed: ChangedSymbol, use: Use) -> bool:
    """Whether a method is used as a value in an expression, and not just passed on."""
    passed_on = rf"[(,:=\[{{]\s*[\w.]*\b{re.escape(changed.symbol.name)}\s*(?:[,)\]}}]|$)"
    return changed.symbol.kind == "method" and not re.search(passed_on, use.text)


def _results(function: Node) -> list[str]:
    return [line.strip() for line in lines_of(function) if _GIVES_RESULT.search(line)]
