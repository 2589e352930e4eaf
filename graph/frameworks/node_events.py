"""Node's event emitters, NestJS's events, and BullMQ's queues."""

import re
from collections.abc import Iterator

from ..bindings.events import TOPIC, outside_listener, unheard
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Fit, KeyKind, Provider
from ..bindings.routers import unbound
from ..bindings.rules import Alias, Consumes, Provides, argument, decorated
from ..resolve import members

_EMITTER = "events.EventEmitter"
_OTHER_EMITTERS = """
    {node:,}events eventemitter{2,3} events.EventEmitter.EventEmitter{,2} mitt
    @nestjs/event-emitter.EventEmitter2
"""
_OWN_NAME = re.compile(r"\w[:._-]\w|[a-z][A-Z]")  # unlike `error` or `close`


class _Events(KeyKind):
    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        """Each emitter has its own events. NestJS has one emitter."""
        found = super().fit(provider, consumer)
        if not found or provider.at.decorated:
            return found
        listened, sent = _emitters(provider.at.receiver), _emitters(consumer.at.receiver)
        if listened & sent:
            return found
        is_open = not (listened and sent) and _OWN_NAME.search(consumer.key)
        return Fit("inferred") if is_open and found.confidence == "exact" else None


def _emitters(receiver: Expression) -> set[tuple[str, str]]:
    """Where it was made, or else its own classes. By name, so that two commits can be compared."""
    made = [each for each in receiver.origins if each.is_call and not each.named]
    classes = [node for each in receiver.origins for node in each.definitions]
    own = [each for node in classes for each in members.lineage(node).own_types]
    places = {(each.file.path, each.owner.qualified if each.owner else "") for each in made}
    return places | {(node.file.path, node.qualified) for node in own}


EVENT = _Events("event", "event", has_many=True)


def _listener(call: Expression) -> Expression:
    return unbound(call.argument(1))


def _queue_name(call: Expression) -> Iterator[str]:
    for made in call.receiver.origins:
        yield from made.argument(0).texts if made.is_call else ()


RULES = (
    Alias(_OTHER_EMITTERS, _EMITTER),
    Provides(
        EVENT,
        f"{_EMITTER}.{{on,once,addListener,prependListener,prependOnceListener}}",
        key=argument(0),
        target=_listener,
    ),
    Provides(EVENT, "@nestjs/event-emitter.OnEvent", key=argument(0), target=decorated),
    Consumes(EVENT, f"{_EMITTER}.{{emit,emitAsync}}", key=argument(0), exemption=unheard),
    Provides(TOPIC, "bullmq.Worker", key=argument(0), target=_listener),
    Consumes(TOPIC, "bullmq.Queue.{add,addBulk}", key=_queue_name, exemption=outside_listener),
)
