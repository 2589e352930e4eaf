"""Find a language's handlers."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Parser


class Dispatch(NamedTuple):
    """A language's handlers, by the numbers that its grammar gives to kinds."""

    parser: Parser
    handlers: list[Callable[..., int]]
    role_handlers: dict[int, Callable[..., int]]
    lambda_ids: frozenset[int]


def marked_handlers(extractor: type) -> dict[str, Callable[..., int]]:
    """The function for each kind, from the `handler_modules` of a class and of its bases."""
    by_kind: dict[str, Callable[..., int]] = {}
    for language in reversed(extractor.__mro__):
        package = language.__module__.rpartition(".")[0]
        for name in vars(language).get("handler_modules", ()):
            module = import_module(f"{package}.{name}")
            for handler in vars(module).values():
                if hasattr(handler, "kinds") and handler.__module__ == module.__name__:
                    by_kind |= dict.fromkeys(handler.kinds, handler)
    return by_kind
