"""Celery's tasks, sent by their name or through `delay` and `apply_async`."""

from collections.abc import Iterator

from ...indexer.facts import LIST, MAPPING, Parameter, Term
from ..bindings.arguments import call_with
from ..bindings.events import own_parameters
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Fit, KeyKind, Provider
from ..bindings.rules import (
    Alias,
    Consumes,
    ConsumesInFiles,
    ConsumesWith,
    ProvidesWith,
    argument,
)
from ..resolve.files import Node

_TASK = "celery.{shared_task,Celery.task}"


class _Tasks(KeyKind):
    has_arguments = True

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        """A default name is the module's and the function's, wherever the import path starts."""
        if consumer.at.name in ("delay", "apply_async"):
            return Fit("exact") if provider.target in consumer.at.receiver.named else None
        is_default = not provider.at.argument(None, "name") and "." in consumer.key
        if is_default and f".{provider.key}".endswith(f".{consumer.key}"):
            return Fit("exact")
        return super().fit(provider, consumer)

    def words(self, provider: Provider) -> list[str]:
        return [*super().words(provider), *([provider.target.name] if provider.target else [])]

    def parameters(self, provider: Provider) -> tuple[Parameter, ...] | None:
        task, function = provider.at, provider.target
        if not function or task.argument(None, "base") or len(task.at(function).decorators) > 1:
            return None  # either may change what it takes
        return own_parameters(provider.target, skipped=task.argument(None, "bind").is_true)

    def passed(self, consumer: Consumer) -> Term | None:
        call = consumer.at
        if call.name == "delay":
            return call_with(len(call.arguments), call.keywords, call.is_spread)
        if call.name not in ("send_task", "apply_async") or call.is_spread:
            return None  # a signature may get more arguments later
        first = 1 if call.name == "send_task" else 0
        plain, named = call.argument(first, "args"), call.argument(first + 1, "kwargs")
        is_known = (not plain or plain.term.op == LIST) and (not named or named.term.op == MAPPING)
        is_open = not is_known or plain.is_spread or named.is_spread
        count = len(plain.term.arguments) if plain.term.op == LIST and not plain.is_spread else 0
        return call_with(count, named.keywords if named.term.op == MAPPING else (), is_open)


TASK = _Tasks("event", "task", shared=True)


def _default_name(function: Node) -> str:
    module = function.file.path.removesuffix(".py").removesuffix("/__init__")
    return f"{module.replace('/', '.')}.{function.name}"


def _task(decorator: Expression) -> Iterator[Provider]:
    if function := decorator.decorated:
        for name in decorator.argument(None, "name").texts or [_default_name(function)]:
            yield Provider(TASK, name, decorator, function)


def _sent(call: Expression) -> Iterator[Consumer]:
    """`send_mail.delay(...)`. The resolver sees the task's name, but not that this calls it."""
    for function in call.receiver.named:
        for decorator in call.at(function).decorators:
            if decorator.is_a(_TASK):
                yield from (Consumer(TASK, each.key, call) for each in _task(decorator))


def _scheduled(top: Expression) -> Iterator[Consumer]:
    """The entries of `beat_schedule`."""
    for index, term in enumerate(top.file.terms()):
        if term.op == MAPPING and {"task", "schedule"} <= set(term.keywords):
            task = top.part(index).entry("task")
            yield from (Consumer(TASK, name, task) for name in task.texts)


RULES = (
    Alias("celery.current_app celery.app.base.Celery celery.app.Celery", "celery.Celery"),
    ProvidesWith(TASK, _TASK, _task),
    Consumes(TASK, "celery.{signature,Celery.send_task,Celery.signature}", key=argument(0, "name")),
    ConsumesWith(TASK, "?.{delay,apply_async}", _sent),
    ConsumesInFiles(TASK, r"(celery|settings)[^.]*\.py$", _scheduled),
)
