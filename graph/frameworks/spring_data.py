"""Spring Data and JPA: a repository names an entity's properties, and the entity its columns."""

import re
from collections.abc import Iterator

from inflection import underscore

from ...indexer.base.text import lower_first, upper_first
from ...indexer.facts import STATIC, TOP
from ..bindings.columns import COLUMN, column_use
from ..bindings.expressions import Expression
from ..bindings.matching import with_subtypes
from ..bindings.model import Consumer
from ..bindings.names import NameKind, Word, placed
from ..bindings.records import all_members, own_members, records_in
from ..bindings.rules import ConsumesInSources, ConsumesInSubclasses, Gives
from ..languages.common.checks import word_set
from ..languages.common.exemptions import Exemption
from ..resolve import members
from ..resolve.files import Codebase, Node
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
_NO_COLUMN = word_set("Transient OneToMany ManyToMany ElementCollection Embedded Formula")
_GIVING_ONE = "save saveAndFlush getReferenceById getById getOne"


def _spellings(node: Node) -> list[str]:
    """A method's name holds no property as a word, but its repository names the entity."""
    is_property = node.kind == "field" and node.file.rules.family == "jvm"
    if not (is_property and node.parent):
        return []
    entities = [node.parent.name]
    if node.file.sites("MappedSuperclass"):
        entities = with_subtypes(node.file.rules.codebase, "jvm", entities)
    return [node.name, *entities]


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
    capital = upper_first(word.text)
    has_getter = any(node.name in (f"get{capital}", f"is{capital}") for node in all_members(entity))
    is_exempt = has_getter and not fields and not _maps_fields(word.at, entity)
    return PROPERTY.uses(word, fields, GETTER if is_exempt else None)


def _annotations(place: Expression, node: Node) -> dict[str, Expression]:
    return {call.name: call for call in place.at(node).decorators}


def _maps_fields(place: Expression, entity: Node) -> bool:
    """JPA reads fields and ignores getters, if that is where the `@Id` stands."""
    marked = [(node, _annotations(place, node)) for node in [entity, *all_members(entity)]]
    has_id = any(node.kind == "field" and "Id" in marks for node, marks in marked)
    return "Entity" in marked[0][1] and has_id and not any("Access" in marks for _, marks in marked)


def _path(part: str, at: Expression, entity: Node) -> Iterator[Consumer]:
    """`AddressZipCode` is a property, or else the longest start of it that is one leads on."""
    ends = [len(part), *[m.start() for m in re.finditer(r"(?<=[^_])[A-Z_]", part)][::-1]]
    for end in ends:
        name = lower_first(part[:end])
        yield from _property(Word(name, at), entity)
        if fields := own_members(entity, name):
            if (rest := part[end:].lstrip("_")) and (following := _type_of(at, fields[0])):
                yield from _path(rest, at, following)
            return


def _jpql(query: Expression, entity: Node) -> Iterator[Consumer]:
    text = query.argument(0, "value").text or ""
    if query.argument(None, "nativeQuery").is_true:
        return
    for alias in [alias for name, alias in _ALIAS.findall(text) if name == entity.name]:
        for path in re.findall(rf"\b{alias}\.([\w.]+)", text):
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
        is_whole = own_members(entity, lower_first(part))
        yield from _path(part if is_whole else _KEYWORD.sub("", part, count=1), method, entity)


def _has_body(method: Node) -> bool:
    return bool(method.definition.value) or words_of(method)[-1:] == ["}"]


def _with_entities(codebase: Codebase, word: str) -> list[str]:
    return list(codebase.snapshot.mentioning("Entity", codebase.rules("jvm").owns))


def _columns(top: Expression) -> Iterator[Consumer]:
    for annotation in top.sites("Entity"):
        if annotation.decorated and annotation.is_a("{jakarta,javax}.persistence.Entity"):
            yield from _columns_of(annotation, annotation.decorated)


def _columns_of(annotation: Expression, entity: Node) -> Iterator[Consumer]:
    """An entity names its table and columns, by default in Spring Boot's snake case."""
    given = _annotations(annotation, entity).get("Table", annotation)
    table = underscore(given.argument(None, "name").text or entity.name)
    yield Consumer(COLUMN, table, given)
    for field in entity.all_children():
        marks = _annotations(annotation, field)
        if field.kind != "field" or field.flags & STATIC or not _NO_COLUMN.isdisjoint(marks):
            continue
        at = marks.get("Column") or marks.get("JoinColumn") or annotation.at(field)
        default = f"{field.name}_id" if "ManyToOne" in marks or "OneToOne" in marks else field.name
        yield column_use(table, Word(underscore(at.argument(None, "name").text or default), at))


RULES = (
    Gives(" ".join([*_CONTAINERS, _GIVING_ONE]), _result),
    ConsumesInSubclasses(PROPERTY, _REPOSITORIES, _queries),
    ConsumesInSources(COLUMN, _with_entities, _columns),
)
