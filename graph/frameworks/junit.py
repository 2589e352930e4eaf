"""JUnit's `@MethodSource("cases")` names the method that gives a test its arguments."""

from collections.abc import Iterator

from ...indexer.facts import QUOTED
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import NameKind, strings
from ..bindings.records import own_members
from ..bindings.rules import ConsumesWith
from ..resolve.files import Node


def _spellings(node: Node) -> list[str]:
    return [node.name] if node.kind == "method" and node.file.rules.family == "jvm" else []


FACTORY = NameKind("config", "method", _spellings, marks=(QUOTED,))


def _factories(annotation: Expression) -> Iterator[Consumer]:
    if test_class := annotation.enclosing_type:
        for word in strings(annotation.argument(0, "value")):
            yield from FACTORY.uses(word, own_members(test_class, word.text))


RULES = (ConsumesWith(FACTORY, "org.junit.jupiter.params.provider.MethodSource", _factories),)
