"""Spring Data's repositories: a method's name, or its JPQL, names the entity's properties."""

import re
from collections.abc import Iterator

from ...indexer.facts import TOP
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import NameKind, Word, placed
from ..bindings.records import all_members, own_members, records_in
from ..bindings.rules import ConsumesInSubclasses, Gives
from ..languages.common.exemptions import Exemption
from ..resolve import members
from ..resolve.files import Node
from ..resolve.values import Instance, Value
from ..source import contains, words_of

GETTER = Exemption("getter", "a getter may stand for the property")

_REPOSITORIES = """
    org.springframework.data.repository.{,Crud,ListCrud,PagingAndSorting}Repository
    org.springframework.data.repository.ListPagingAndSortingRepository
    org.springframework.data.repository.reactive.Reactive{Crud,Sorting}Repository
    org.springframework.data.repository.kotlin.CoroutineCrudRepository
    org.springframework.data.jpa.repository.JpaRepository
    org.springframework.data.mongodb.repository.{,Reactive}MongoRepository
    org.springframework.data.r2dbc.repository.R2dbcRepository
"""
_DERIVED = re.compile(
    r"(?:find|read|get|query|search|stream|count|exists|delete|remove)(?:[A-Z]\w*?)??By(\w+)"
)
_BETWEEN_PARTS = re.compile(r"(?:And|Or|OrderBy|(?<=.)Asc|(?<=.)Desc)(?=[A-Z]|$)")
_KEYWORD = re.compile(
    r"""(?x)(?<=.)(Is)?(NotNull|Null|Between|(Less|Greater)Than(Equal)?|Before|After|NotLike|Like
    |Start(s|ing)With|End(s|ing)With|NotEmpty|Empty|NotContain(s|ing)|Contain(s|ing)|NotIn|In|Near
    |Within|MatchesRegex|Matches|Regex|Exists|True|False|Not|Equals|Is)?((All)?Ignor(e|ing)Case)?$"""
)
_ALIAS = re.compile(r"(?i:from|update)\s+(\w+)\s+(?i:as\s+)?(\w+)")
_CONTAINERS = {"findById": "Optional", "findAll": "List", "findAllById": "List", "saveAll": "List"}
_GIVING_ONE = "save saveAndFlush getReferenceById getById getOne"


def _spellings(node: Node) -> list[str]:
    """A method's name holds no property as a word, but its repository names the entity."""
    is_property = node.kind == "field" and node.file.rules.family == "jvm"
    return [node.name, node.parent.name] if is_property and node.parent else []


PROPERTY = NameKind("field", "property", _spellings)


def _entity_of(place: Expression, repository: Node) -> Node | None:
    if not place.at(repository).is_a(_REPOSITORIES):
        return None
    for base in members.bases(repository):
        written = place.top_of(base.part.file).part(base.term)
        for argument in written.term.arguments[:1]:
            if found := records_in(written.part(argument)):
                return found.model
    return None


def _result(call: Expression) -> Value:
    found = records_in(call.receiver)
    entity = _entity_of(call, found.model) if found else None
    if entity is None or (call.name == "findAll" and call.arguments):
        return None
    if call.name not in _CONTAINERS:
        return Instance(entity)
    return Instance(
        call.file.rules.library.children(TOP, _CONTAINERS[call.name])[0], (Instance(entity),)
    )


def _type_of(at: Expression, field: Node) -> Node | None:
    found = records_in(at.top_of(field.file).part(field.definition.type))
    return found.model if found else None


def _property(word: Word, entity: Node) -> Iterator[Consumer]:
    fields = [node for node in own_members(entity, word.text) if node.kind == "field"]
    capital = word.text[:1].upper() + word.text[1:]
    has_getter = any(node.name in (f"get{capital}", f"is{capital}") for node in all_members(entity))
    return PROPERTY.uses(word, fields, GETTER if has_getter and not fields else None)


def _path(part: str, at: Expression, entity: Node) -> Iterator[Consumer]:
    """`AddressZipCode` is a property, or else the longest start of it that is one leads on."""
    ends = [len(part), *[m.start() for m in re.finditer(r"(?<=[^_])[A-Z_]", part)][::-1]]
    for end in ends:
        name = part[:1].lower() + part[1:end]
        yield from _property(Word(name, at), entity)
        if fields := own_members(entity, name):
            if (rest := part[end:].lstrip("_")) and (following := _type_of(at, fields[0])):
                yield from _path(rest, at, following)
            return


def _jpql(query: Expression, entity: Node) -> Iterator[Consumer]:
    text = query.argument(0, "value").text or ""
    for name, alias in () if query.argument(None, "nativeQuery").is_true else _ALIAS.findall(text):
        for path in re.findall(rf"\b{alias}\.([\w.]+)", text) if name == entity.name else ():
            holder = entity
            for word in Word(path, placed(query, f"{alias}.{path}")).split("."):
                if holder:
                    yield from _property(word, holder)
                    fields = own_members(holder, word.text)
                    holder = _type_of(query, fields[0]) if fields else None


def _queries(repository: Expression) -> Iterator[Consumer]:
    node = repository.node
    if not node or node.kind != "interface" or not (entity := _entity_of(repository, node)):
        return
    for method in node.all_children():
        at = repository.at(method)
        written = [call for call in at.decorators if call.name.endswith(("Query", "Procedure"))]
        for query in written:
            yield from _jpql(query, entity)
        # A named query of the entity, or a body, takes the place of the derived one.
        if not (written or contains(entity.file, f'.{method.name}"') or _has_body(method)):
            yield from _derived(at, entity)


def _derived(method: Expression, entity: Node) -> Iterator[Consumer]:
    found = _DERIVED.fullmatch(method.name)
    for part in filter(None, _BETWEEN_PARTS.split(found[1])) if found else ():
        is_whole = own_members(entity, part[:1].lower() + part[1:])
        yield from _path(part if is_whole else _KEYWORD.sub("", part, count=1), method, entity)


def _has_body(method: Node) -> bool:
    return bool(method.definition.value) or words_of(method)[-1:] == ["}"]


RULES = (
    Gives(" ".join([*_CONTAINERS, _GIVING_ONE]), _result),
    ConsumesInSubclasses(PROPERTY, _REPOSITORIES, _queries),
)
