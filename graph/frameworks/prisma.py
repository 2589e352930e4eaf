"""Prisma's client: `db.post.findMany({ where: { title } })` names a model and its fields.

The client is generated and seldom committed, so a call is known by its method and its model.
"""

import re
from collections.abc import Iterator

from ...indexer.base.text import lower_first
from ...indexer.facts import TOP, Parameter
from ..bindings.arguments import entries_passed, taking_entries
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.names import NameKind, Word, keys, on_anything, strings
from ..bindings.records import many
from ..bindings.rules import ConsumesWith, Gives, ProvidesInFiles
from ..languages.common.checks import word_set
from ..paths import nearest_to
from ..resolve.files import Codebase, Node
from ..resolve.memo import remembered_once
from ..resolve.values import Instance, Value
from ..source import line_of

_GIVING_ONE = "findUnique findUniqueOrThrow findFirst findFirstOrThrow create update upsert delete"
_GIVING_MANY = "findMany createManyAndReturn updateManyAndReturn"
_OTHERS = "createMany updateMany deleteMany count aggregate groupBy"
# These keys hold more of the same model's fields, at any depth.
_OPERATORS = word_set(
    """
    where data select include omit orderBy cursor having create update upsert connect disconnect
    connectOrCreate createMany updateMany deleteMany delete set some every none is isNot AND OR NOT
    _count _sum _avg _min _max
    """
)
_LISTS = ("by", "distinct")
_DEEPEST = 12
_MAY_BE_LEFT_OUT = re.compile(r"^\s*\w+\s+\w+(\?|\[)|@(default|updatedAt|ignore)|Unsupported\(")
_FOREIGN_KEYS = re.compile(r"fields:\s*\[(.*?)\]")


def _spellings(node: Node) -> list[str]:
    if node.file.language != "prisma":
        return []
    return [node.name, lower_first(node.name)] if node.kind == "class" else [node.name]


class _NewRecords(KeyKind):
    """A model takes its required fields, as a function takes arguments."""

    has_arguments = True

    def word(self, key: str) -> str:
        return lower_first(key)

    def parameters(self, provider: Provider) -> tuple[Parameter, ...] | None:
        fields = provider.target.all_children() if provider.target else []
        return taking_entries([each.name for each in fields if _is_required(provider.at, each)])


FIELD = NameKind("field", "field", _spellings)
NEW_RECORD = _NewRecords("field", "model")


@remembered_once
def _models(codebase: Codebase) -> dict[str, list[Node]]:
    """By the client's name for them. Enums are among them."""
    found: dict[str, list[Node]] = {}
    for file in codebase.files(codebase.paths_matching(r"\.prisma$")):
        for node in file.nodes():
            if node.kind in ("class", "enum") and node.definition.parent == TOP:
                found.setdefault(lower_first(node.name), []).append(node)
    return found


def _nearest(at: Expression, name: str, kind: str = "class") -> list[Node]:
    """A project may have a schema for each of several databases."""
    nodes = (_models(at.file.rules.codebase) or {}).get(lower_first(name), [])
    nodes = [node for node in nodes if node.kind == kind]
    return nearest_to(at.file.path, nodes, lambda node: node.file.path)


def _models_of(call: Expression) -> list[Node]:
    delegate = call.receiver
    is_client = call.is_call and delegate.receiver and not call.named and not delegate.named
    return _nearest(call, delegate.name) if is_client and delegate.name[:1].islower() else []


def _result(call: Expression) -> Value:
    if not (models := _models_of(call)):
        return None
    value = many(models[0], "Array") if call.name in _GIVING_MANY.split() else Instance(models[0])
    return Instance(call.file.rules.library.children(TOP, "Promise")[0], (value,))


def _query(call: Expression) -> Iterator[Consumer]:
    models = _models_of(call)
    if call.is_call and call.receiver.receiver and not call.receiver.named:
        yield from FIELD.uses(Word(call.receiver.name, call.receiver), models)
    if models:
        yield from _fields(call.argument(0), models, _DEEPEST)


def _fields(arguments: Expression, models: list[Node], depth: int) -> Iterator[Consumer]:
    for mapping in arguments.one_or_many if depth else ():
        for word, value in keys(mapping):
            fields = _named(models, word.text)
            if fields or word.text not in (*_OPERATORS, *_LISTS):
                yield from FIELD.uses(word, fields)
            for enum in [each for field in fields for each in _related(word.at, field, "enum")]:
                yield from _variants(value, enum)
            if related := [each for field in fields for each in _related(word.at, field)]:
                yield from _fields(value, related, depth - 1)
            elif word.text in _LISTS and not fields:
                for listed in strings(value):
                    yield from FIELD.uses(listed, _named(models, listed.text))
            elif word.text in _OPERATORS and not fields:
                yield from _fields(value, models, depth - 1)


def _variants(value: Expression, enum: Node) -> Iterator[Consumer]:
    """As in `status: "open"` and `status: { in: ["open"] }`."""
    for word in strings(value, *value.entries.values()):
        yield from FIELD.uses(word, enum.children(word.text))


def _named(models: list[Node], name: str) -> list[Node]:
    return [field for model in models for field in model.children(name)]


def _related(at: Expression, field: Node, kind: str = "class") -> list[Node]:
    written = at.top_of(field.file).part(field.definition.type)
    if written.term.arguments:  # a list
        written = written.part(written.term.arguments[0])
    return _nearest(written, written.name, kind)


def _declaration(field: Node) -> str:
    return line_of(field.file, field.definition.line).partition("//")[0]


def _is_required(at: Expression, field: Node) -> bool:
    """A relation is given either itself or by its foreign key, which stands for both here."""
    return not _MAY_BE_LEFT_OUT.search(_declaration(field)) and not _related(at, field)


def _declared_models(top: Expression) -> list[Provider]:
    models = [node for node in top.file.nodes() if node.kind == "class"]
    return [Provider(NEW_RECORD, model.name, top.at(model), model) for model in models]


def _created(call: Expression) -> Iterator[Consumer]:
    data = call.argument(0).entry("create" if call.name == "upsert" else "data")
    passed = entries_passed(data)
    for model in _models_of(call) if passed else ():
        given = [model.children(name) for name in data.keywords]
        if passed and all(given):  # A key that is no field is reported as such.
            relations = [_FOREIGN_KEYS.search(_declaration(each[0])) for each in given]
            implied = [key for each in relations if each for key in re.findall(r"\w+", each[1])]
            filled = passed._replace(keywords=tuple(dict.fromkeys([*passed.keywords, *implied])))
            yield Consumer(NEW_RECORD, model.name, call.receiver, arguments=filled)


_METHODS = f"{_GIVING_ONE} {_GIVING_MANY} {_OTHERS}"

RULES = (
    Gives(f"{_GIVING_ONE} {_GIVING_MANY}", _result),
    ConsumesWith(FIELD, on_anything(_METHODS), _query),
    ProvidesInFiles(NEW_RECORD, r"\.prisma$", _declared_models),
    ConsumesWith(NEW_RECORD, on_anything("create upsert"), _created),
)
