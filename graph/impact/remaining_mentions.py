"""Uses of a changed definition that no check looks at: mentions in text, and implicit calls."""

from collections.abc import Iterator

from ...indexer.facts import DECLARATION, OPTIONAL, REST, REST_KEYWORDS
from ..answers import Mention
from ..checks.comparison import Comparison
from ..checks.pairing import DefinitionChange
from ..queries import mentions
from ..queries.outside_uses import THROUGH_IMPORT, THROUGH_OUTSIDE_CODE
from ..queries.symbols import runs_implicitly
from ..resolve.files import Node
from .model import Impact, Unconfirmed

_ENOUGH_MENTIONS = 100  # of each symbol; the search stops at the end of that file
# Where a mention may be a call with arguments.
_CALLING = (
    mentions.IN_TEMPLATE,
    mentions.IN_EXCLUDED,
    mentions.IN_OTHER_FILE,
    mentions.IN_EMBEDDED,
    mentions.IN_PICTURE,
    mentions.IN_COMPUTED_NAME,
    THROUGH_IMPORT,
    THROUGH_OUTSIDE_CODE,
)


def further_unconfirmed(change: Comparison, impact: Impact) -> list[Unconfirmed]:
    """The uses that no check looks at, on lines that the impact does not list yet."""
    uses = [*impact.unconfirmed, *[use for each in impact.breakages for use in each.uses]]
    listed = {(use.repo, use.path, use.line) for use in uses}
    found = [*_still_mentioned(change), *_implicit_uses(change)]
    return [each for each in found if (each.repo, each.path, each.line) not in listed]


def _still_mentioned(change: Comparison) -> list[Unconfirmed]:
    """Where unresolved text names a symbol that was removed, or that takes other arguments."""
    found: dict[tuple[str, str, int, str], tuple[bool, Unconfirmed]] = {}
    for pair in filter(can_break_a_use, change.pairs):
        for is_doubtful, each in _mentions_of(change, pair):
            found.setdefault((each.repo, each.path, each.line, pair.node.name), (is_doubtful, each))
    return [each for _, each in sorted(found.values(), key=lambda pair: pair[0])]


def _implicit_uses(change: Comparison) -> list[Unconfirmed]:
    """For an operator that its type has lost. No use can be listed, so the type stands for them."""
    found: list[Unconfirmed] = []
    for pair in filter(can_break_a_use, change.pairs):
        old = pair.node
        holder = change.new_node(old.parent) if old.parent and not pair.new else None
        if holder and runs_implicitly(old) and not holder.children(old.name):
            at = change.head.present.symbol(holder)
            reason = f"`{old.qualified}` was removed, and its implicit calls are not traced."
            place = (at.repo, at.path, at.line, at.text)
            found.append(Unconfirmed(*place, old.qualified, "removed", reason))
    return found


def can_break_a_use(pair: DefinitionChange) -> bool:
    old, new = pair.old, pair.new
    if old is None or old.file.is_test:
        return False
    return new is None or (pair.change == "signature" and not _takes_old_arguments(old, new))


def _takes_old_arguments(old: Node, new: Node) -> bool:
    before, after = old.definition.parameters, new.definition.parameters
    kept, added = after[: len(before)], after[len(before) :]
    return (
        [each.name for each in before] == [each.name for each in kept]
        and all(b.flags & OPTIONAL <= a.flags & OPTIONAL for b, a in zip(before, kept, strict=True))
        and all(each.flags & (OPTIONAL | REST | REST_KEYWORDS) for each in added)
    )


def _mentions_of(change: Comparison, pair: DefinitionChange) -> Iterator[tuple[bool, Unconfirmed]]:
    """Each with whether it may as well mean another definition."""
    old = pair.old
    assert old
    if old.kind == "constructor" and not pair.new:  # Its class may still be constructed.
        return
    name = mentions.written_name(old)
    rules = change.head.codebase.rules(old.file.rules.family)
    found = mentions.mentions(old, change.codebases, _ENOUGH_MENTIONS, documents=False)
    if not found.likely:
        return
    others = [n for n in rules.defined(name) if n is not pair.new and not n.flags & DECLARATION]
    successor = None if pair.new else change.successor(old)
    has_moved = successor is not None and successor.name == old.name
    what = _what_happened(pair, successor)
    qualified = mentions.qualified_name(old)
    for mention in found.likely:
        if pair.new and mention.reason not in _CALLING:
            continue
        is_qualified = mention.reason == THROUGH_IMPORT or bool(qualified.search(mention.text))
        if not is_qualified and (has_moved or not _may_mean(name, mention, bool(others))):
            continue
        reason = f"`{old.qualified}` {what}, and its name still stands {mention.reason}."
        if is_doubtful := bool(others) and not is_qualified:
            reason += " Another definition has the same name."
        if found.more:
            reason += " Further files hold the name."
        place = (mention.repo, mention.path, mention.line, mention.text)
        check = "signature" if pair.new else "removed"
        yield is_doubtful, Unconfirmed(*place, old.qualified, check, reason)


def _what_happened(pair: DefinitionChange, successor: Node | None) -> str:
    if successor is None:
        return "takes other arguments now" if pair.new else "was removed"
    has_moved = successor.name == pair.node.name
    return f"was moved to {successor.file.path}" if has_moved else "was renamed"


def _may_mean(name: str, mention: Mention, has_namesakes: bool) -> bool:
    """A plain word that something else is called too means little, except in a template's code."""
    if not has_namesakes or mention.reason == mentions.IN_COMPUTED_NAME:
        return True
    return mentions.is_distinctive(name) or mention.reason == mentions.IN_TEMPLATE
