"""Spring's application events, whose key is the event's class, and its message listeners."""

from collections.abc import Iterator

from ..bindings.events import LISTENER_WENT, TOPIC, class_key, class_of, outside_listener
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import Consumes, ConsumesWith, Provides, ProvidesWith, argument, decorated
from ..resolve import members

EVENT = KeyKind("event", "listener of", has_many=True)

_SPRING = "org.springframework"
_LISTENERS = f"""
    {_SPRING}.context.event.EventListener {_SPRING}.transaction.event.TransactionalEventListener
    {_SPRING}.modulith.{{events.,}}ApplicationModuleListener
"""
_LISTENS = f"""
    {_SPRING}.kafka.annotation.KafkaListener {_SPRING}.jms.annotation.JmsListener
    {_SPRING}.amqp.rabbit.annotation.RabbitListener
"""
_SENDS = f"{_SPRING}.{{kafka.core.KafkaTemplate.send,jms.core.JmsTemplate.{{send,convertAndSend}}}}"


def _listener(annotation: Expression) -> Iterator[Provider]:
    if method := annotation.decorated:
        literals = annotation.argument(0, "value", "classes").one_or_many
        listed = [each.part(at) for each in literals for at in each.term.arguments]  # of `X.class`
        taken = [annotation.part(each.type) for each in method.definition.parameters[:1]]
        for event in filter(None, map(class_of, listed or taken)):
            yield Provider(EVENT, class_key(event), annotation, method)


def _published(call: Expression) -> Iterator[Consumer]:
    """The listeners of its ancestors get it too."""
    if event := class_of(call.argument(0)):
        for each in members.lineage(event).own_types:
            yield Consumer(EVENT, class_key(each), call, exemption=LISTENER_WENT)


def _queue(call: Expression) -> Expression:
    """With an exchange, the first argument is no queue's name."""
    return call.argument(0) if len(call.arguments) == 2 else call.absent


RULES = (
    ProvidesWith(EVENT, _LISTENERS, _listener),
    ConsumesWith(EVENT, "?.{publishEvent,registerEvent}", _published),
    Provides(
        TOPIC, _LISTENS, key=argument(None, "topics", "queues", "destination"), target=decorated
    ),
    Consumes(TOPIC, _SENDS, key=argument(0), exemption=outside_listener),
    Consumes(
        TOPIC,
        f"{_SPRING}.amqp.rabbit.core.RabbitTemplate.convertAndSend",
        key=_queue,
        exemption=outside_listener,
    ),
)
