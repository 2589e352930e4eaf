"""The signals that a Django project defines itself. The key is the signal's variable."""

from collections.abc import Iterator

from ..bindings.events import LISTENER_WENT
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import ConsumesWith, ProvidesWith, target_of

SIGNAL = KeyKind("event", "receiver of", has_many=True)

_SIGNAL = "django.dispatch.Signal"


def _keys(signal: Expression) -> list[str]:
    return [f"{node.file.path}:{node.name}" for node in signal.named]


def _decorated(call: Expression) -> Iterator[Provider]:
    for signal in call.argument(0, "signal").one_or_many if call.decorated else ():
        yield from (Provider(SIGNAL, key, call, call.decorated) for key in _keys(signal))


def _connected(call: Expression) -> Iterator[Provider]:
    function = target_of(call.argument(0, "receiver"))
    return (Provider(SIGNAL, key, call, function) for key in _keys(call.receiver))


def _sent(call: Expression) -> Iterator[Consumer]:
    return (Consumer(SIGNAL, key, call, exemption=LISTENER_WENT) for key in _keys(call.receiver))


RULES = (
    ProvidesWith(SIGNAL, "django.dispatch.receiver", _decorated),
    ProvidesWith(SIGNAL, f"{_SIGNAL}.connect", _connected),
    ConsumesWith(SIGNAL, f"{_SIGNAL}.{{send,send_robust,asend,asend_robust}}", _sent),
)
