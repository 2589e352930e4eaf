"""A consumer was edited to a key that nothing is known to provide."""

from collections.abc import Iterator

from ..bindings.model import Consumer, KeyKind
from ..bindings.names import ONLY_LISTED
from ..bindings.table import Bindings
from ..languages.common.exemptions import Exemption, Risk
from ..queries.bound import matches, site_of
from .broken_uses import BrokenUse, EditPlace, Problem
from .comparison import FilePair

UNKNOWN_PROVIDER = Exemption(
    "unknown-provider", "only something that the graph does not see can provide that", Risk.HIGH
)


def unserved_keys(
    edits: list[FilePair], kind: KeyKind, base: Bindings, head: Bindings
) -> Iterator[BrokenUse]:
    """Each took the place of a key that had a provider, in the same function of the same file."""
    for edit in edits:
        old_file, file = base.file(edit.diff.old_path), head.file(edit.diff.path)
        if old_file is None or file is None:
            continue
        before = {_request(each): each for each in base.consumers_in(old_file, kind)}
        after = head.consumers_in(file, kind) if before else []
        went = [before[request] for request in before.keys() - set(map(_request, after))]
        went.sort(key=lambda each: each.at.line)
        for consumer in after:
            if consumer.exemption not in (None, ONLY_LISTED) or _request(consumer) in before:
                continue
            if kind.name == "field" and consumer.key.endswith("." + consumer.at.name.rstrip("=?")):
                continue  # Any method that a record inherits looks like a column.
            replaced = [each for each in went if _owner(each) == _owner(consumer)]
            had = [m for each in replaced for m in matches(each) if m.confidence != "possible"]
            if had and not _is_provided(consumer, after):
                yield BrokenUse(
                    _problem(consumer, had[0].provider.label), site_of(consumer), UNKNOWN_PROVIDER
                )


def _owner(consumer: Consumer) -> str:
    return consumer.at.owner.qualified if consumer.at.owner else ""


def _request(consumer: Consumer) -> tuple[str, str, str]:
    return consumer.method, consumer.key, _owner(consumer)


def _is_provided(consumer: Consumer, others: list[Consumer]) -> bool:
    """Whether any of the keys that its site may have has a provider."""
    found = [match for each in others if each.at == consumer.at for match in matches(each)]
    return any(match.confidence != "possible" for match in found)


def _problem(consumer: Consumer, was: str) -> Problem:
    cause = f"This used the {consumer.kind.noun} `{was}`, and now asks for another"
    return Problem(
        "removed", was, cause, "", "", EditPlace(consumer.at.file, consumer.at.line), cause
    )
