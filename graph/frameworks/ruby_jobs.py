"""Active Job, Sidekiq and Action Mailer, where a call on a class runs a method of an instance."""

from collections.abc import Iterator

from ...indexer.facts import PRIVATE, STATIC, Parameter, Term
from ..bindings.arguments import call_with
from ..bindings.events import own_parameters
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import ConsumesWith, ProvidesInFiles
from ..source import arguments_of

_WITH_A_TIME = ("perform_in", "perform_at")
_OF_SIDEKIQ = ("perform_async", "perform_inline", *_WITH_A_TIME)
_ENQUEUES = "?.perform_{later,now,async,inline,in,at}"
_DELIVERS = "?.{deliver,deliver_later,deliver_now,deliver_later!,deliver_now!}"


class _Jobs(KeyKind):
    has_arguments = True

    def word(self, key: str) -> str:
        """The class's name."""
        return key.split(".")[-2]

    def parameters(self, provider: Provider) -> tuple[Parameter, ...] | None:
        return own_parameters(provider.target)

    def passed(self, consumer: Consumer) -> Term | None:
        """Sidekiq passes keywords as one hash. Active Job may do either, so that is not judged."""
        call = consumer.at
        if _is_splatted(call) or (call.keywords and call.name not in _OF_SIDEKIQ):
            return None
        count = len(call.arguments) + bool(call.keywords)
        return call_with(max(count - (call.name in _WITH_A_TIME), 0))


def _is_splatted(call: Expression) -> bool:
    """The facts also call it spread if it has a key that is no symbol, as in `"id" => 7`."""
    if not call.is_spread:
        return False
    tokens = {token.text for token in arguments_of(call.file, call.index)}
    return not (call.keywords and tokens and tokens.isdisjoint(("*", "**", "...")))


JOB = _Jobs("event", "job")


def _methods(top: Expression) -> Iterator[Provider]:
    is_mailer = "mailers/" in top.file.path
    for node in top.file.nodes():
        is_open = node.kind == "method" and not node.flags & (STATIC | PRIVATE)
        if is_open and node.parent and node.parent.name and (is_mailer or node.name == "perform"):
            yield Provider(JOB, node.qualified, top.at(node), node)


def _run(call: Expression, name: str, modifier: str) -> Iterator[Consumer]:
    """A method that the class lacks has the key that it would have."""
    owner = call.receiver.receiver if call.receiver.name == modifier else call.receiver
    for holder in [node for node in owner.named if node.kind == "class"][:1]:
        method = call.at(holder).member(name).node
        if not (method and method.flags & STATIC):
            yield Consumer(JOB, method.qualified if method else f"{holder.qualified}.{name}", call)


def _enqueued(call: Expression) -> Iterator[Consumer]:
    return _run(call, "perform", modifier="set")


def _delivered(call: Expression) -> Iterator[Consumer]:
    return _run(call.receiver, call.receiver.name, modifier="with")


RULES = (
    ProvidesInFiles(
        JOB, r"(^|/)(jobs|workers|sidekiq|mailers)/.*\.rb$|_(job|worker)\.rb$", _methods
    ),
    ConsumesWith(JOB, _ENQUEUES, _enqueued),
    ConsumesWith(JOB, _DELIVERS, _delivered),
)
