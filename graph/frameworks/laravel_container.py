"""Laravel's service container: `app(Biller::class)` gives a `Biller`."""

from ..bindings.expressions import Expression
from ..bindings.records import class_named
from ..bindings.rules import Gives
from ..resolve.values import Instance, Value

_CONTAINERS = ("app", "container")


def _made(call: Expression) -> Value:
    if call.receiver and call.receiver.name.lower() not in _CONTAINERS:
        return None
    made = class_named(call.argument(0))
    return made and Instance(made)


RULES = (Gives("app resolve make makeWith", _made),)
