"""Laravel's jobs and events: dispatching a class runs its `handle`, or that of its listeners."""

from collections.abc import Iterator

from ..bindings.events import LISTENER_WENT, class_key, class_of
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import ConsumesWith, ProvidesInFiles

DISPATCHED = KeyKind("event", "handler of", has_many=True)


def _handlers(top: Expression) -> Iterator[Provider]:
    for method in [*top.file.defined("handle"), *top.file.defined("__invoke")]:
        handled = method.parent
        if "Listeners/" in top.file.path:
            taken = [top.part(each.type) for each in method.definition.parameters[:1]]
            handled = next(map(class_of, taken), None)
        if handled:
            yield Provider(DISPATCHED, class_key(handled), top.at(method), method)


def _dispatched(call: Expression) -> Iterator[Consumer]:
    if sent := class_of(call.receiver) or class_of(call.argument(0)):
        exemption = None if "Jobs/" in sent.file.path else LISTENER_WENT
        yield Consumer(DISPATCHED, class_key(sent), call, exemption=exemption)


RULES = (
    ProvidesInFiles(DISPATCHED, r"(^|/)(Jobs|Listeners)/.*\.php$", _handlers),
    ConsumesWith(
        DISPATCHED, "?.{event,dispatch{,_sync,Sync,If,Unless,AfterResponse}}", _dispatched
    ),
)
