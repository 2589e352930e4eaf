"""The fields of dataclasses and pydantic's models, which keywords and validators name."""

from collections.abc import Iterator

from ...indexer.facts import ASSIGNED, KEYWORD, QUOTED
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import IGNORED_VALUE, NameKind, keys, no_further_paths, strings
from ..bindings.records import own_members
from ..bindings.rules import ConsumesInSources, ConsumesWith
from ..languages import checks_for
from ..languages.common.exemptions import Exemption, Risk
from ..resolve.files import Node

CHECKED_AS_CALL = Exemption("checked-as-call", "the call's signature is checked", Risk.NONE)


def _spellings(node: Node) -> list[str]:
    holder = node.parent if node.kind == "field" and not node.flags & ASSIGNED else None
    fields = checks_for(node.file).constructor_keywords(holder) if holder else None
    return [keyword for keyword, field in fields.named.items() if field is node] if fields else []


FIELD = NameKind("field", "field", _spellings, marks=(KEYWORD,))


def _constructions(top: Expression) -> Iterator[Consumer]:
    for call in top.sites():
        if not (call.is_call and call.term.keywords and call.name.lstrip("_")[:1].isupper()):
            continue
        for built in call.named:
            if fields := checks_for(built.file).constructor_keywords(built):
                exemption = IGNORED_VALUE if fields.drops_others else CHECKED_AS_CALL
                for word, _ in keys(call):
                    named = [fields.named[word.text]] if word.text in fields.named else []
                    yield from FIELD.uses(word, named, exemption)


def _own_name(node: Node) -> list[str]:
    return [node.name] if node.kind == "field" and node.file.rules.family == "python" else []


VALIDATED = NameKind("field", "field", _own_name, marks=(QUOTED,))


def _validated(call: Expression) -> Iterator[Consumer]:
    """pydantic refuses a class whose validator names no field."""
    if (model := call.enclosing_type) and call.argument(None, "check_fields").text != "false":
        for word in strings(*call.arguments):
            yield from VALIDATED.uses(word, own_members(model, word.text))


RULES = (
    ConsumesInSources(FIELD, no_further_paths, _constructions),
    ConsumesWith(
        VALIDATED, "pydantic.{,v1.}validator pydantic.field_{validator,serializer}", _validated
    ),
)
