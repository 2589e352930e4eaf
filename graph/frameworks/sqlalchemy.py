"""SQLAlchemy's mapped classes: what queries give, and the keywords that name columns."""

from collections.abc import Iterator

from ...indexer.facts import ASSIGNED
from ..bindings.columns import COLUMN
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Provider
from ..bindings.names import (
    IN_ARGUMENTS,
    NameKind,
    Word,
    holding_word,
    keys,
    no_further_paths,
    strings,
)
from ..bindings.records import all_members, class_named, many, own_members, records_in, value_of
from ..bindings.rules import (
    ConsumesInSources,
    ConsumesWith,
    Gives,
    KnowsMembers,
    MakesMembers,
    ProvidesInSources,
)
from ..languages.common.exemptions import Exemption, Risk
from ..paths import is_migration, shared_depth
from ..resolve import members
from ..resolve.files import Codebase, Node
from ..resolve.memo import remembered_once
from ..resolve.values import Instance, Value

BACKREF = Exemption("backref", "a relationship may add an attribute of that name", Risk.HIGH)

_PACKAGES = ("sqlalchemy.", "flask_sqlalchemy.")
_COLUMNS = ("Column", "mapped_column")
_MAPPERS = (*_COLUMNS, "relationship")
_STARTING = "query select update delete insert"
_GIVING_MANY = """
    filter filter_by where order_by group_by having limit offset options join outerjoin distinct
    unique all scalars execute exec values with_for_update
"""
_GIVING_ONE = """
    first one one_or_none scalar scalar_one scalar_one_or_none get get_one get_or_404 first_or_404
"""


def _spellings(node: Node) -> list[str]:
    is_mapped = node.file.names[node.definition.value] in _MAPPERS or node.definition.type
    can_be_named = node.kind == "class" or (node.kind == "field" and is_mapped)
    return [node.name] if can_be_named and node.file.rules.family == "python" else []


ATTRIBUTE = NameKind("field", "attribute", _spellings, marks=IN_ARGUMENTS)


@remembered_once
def _is_mapped(node: Node) -> bool:
    own = all_members(node) if members.lineage(node).externals else []
    return any(
        each.name == "__tablename__" or each.file.names[each.definition.value] in _MAPPERS
        for each in own
    )


def _mapped(expression: Expression, form: str) -> Node | None:
    found = records_in(expression)
    return found.model if found and found.form == form and _is_mapped(found.model) else None


def _classes_named(word: Word) -> list[Node]:
    file, name = word.at.file, word.text.rpartition(".")[2]
    found = [n for n in file.rules.defined(name) if n.kind == "class" and _is_mapped(n)]
    return sorted(found, key=lambda node: -shared_depth(file.path, node.file.path))[:1]


def _related(call: Expression) -> Node | None:
    """The class that a `relationship` leads to, by its argument or its annotation."""
    first, field = call.argument(0, "argument"), call.assigned_to
    named = [node for word in strings(first) for node in _classes_named(word)]
    declared = records_in(call.part(field.definition.type)) if field else None
    return class_named(first) or next(iter(named), declared and declared.model)


def _query_property(site: Expression) -> Value:
    model = _mapped(site.receiver, "class") if site.name == "query" else None
    return model and many(model, "Sequence")


def _statement(call: Expression) -> Value:
    model = _mapped(call.argument(0), "class") if len(call.arguments) == 1 else None
    return model and many(model, "Sequence")


def _result(call: Expression) -> Value:
    model = _mapped(call.receiver, "many")
    if call.name.startswith(("scalar", "exec")):
        model = model or _mapped(call.argument(0), "many")
    elif call.name.startswith("get") and len(call.arguments) == 2:
        model = model or _mapped(call.argument(0), "class")
    if model and call.name in _GIVING_ONE.split():
        return Instance(model)
    return model and many(model, "Sequence")


def _attribute(word: Word, model: Node | None) -> Iterator[Consumer]:
    if model is None:
        yield ATTRIBUTE.possible_use(word)
        return
    found = [node for node in own_members(model, word.text) if not node.flags & ASSIGNED]
    exemption = BACKREF if not found and _is_backref(word.at, word.text) else None
    yield from ATTRIBUTE.uses(word, found, exemption)


def _is_backref(place: Expression, name: str) -> bool:
    rules = place.file.rules
    files = rules.codebase.mentioning("relationship", rules.owns)
    calls = [call for file in files for call in place.top_of(file).sites("relationship")]
    given = [call.argument(None, "backref") for call in calls]
    return any(name in (each.text, each.argument(0).text) for each in given)


def _has_join(query: Expression) -> bool:
    """After one, `filter_by` is about the class that was joined last."""
    return any(
        value.is_call and (value.name.endswith("join") or _has_join(value.receiver))
        for value in query.values
    )


def _keywords(call: Expression) -> Iterator[Consumer]:
    model = None if _has_join(call.receiver) else _mapped(call.receiver, "many")
    if model or call.name == "filter_by":
        words = [word for holder in (call, call.argument(0)) for word, _ in keys(holder)]
        words = [word for word in words if word.text != "synchronize_session"]
        yield from [each for word in words for each in _attribute(word, model)]


def _relationship(call: Expression) -> Iterator[Consumer]:
    for word in strings(call.argument(0, "argument")):
        yield from ATTRIBUTE.uses(word, _classes_named(word))
    if model := _related(call):
        for word in strings(call.argument(None, "back_populates")):
            yield from _attribute(word, model)


def _constructions(top: Expression) -> Iterator[Consumer]:
    for site in top.sites():
        if site.is_call and site.term.keywords and site.name[:1].isupper():
            for built in site.named:
                if _is_mapped(built) and not own_members(built, "__init__"):
                    yield from [each for word, _ in keys(site) for each in _attribute(word, built)]


def _validated(call: Expression) -> Iterator[Consumer]:
    for word in strings(*call.arguments):
        yield from _attribute(word, call.enclosing_type)


def _with_tables(codebase: Codebase) -> list[str]:
    defined = codebase.rules("python").defined("__tablename__")
    return [node.file.path for node in defined]


def _columns(top: Expression) -> Iterator[Provider]:
    for named in top.file.defined("__tablename__"):
        if not named.parent or not (table := value_of(top, named).text):
            continue
        yield Provider(COLUMN, table, top.at(named))
        for field in all_members(named.parent):
            value = value_of(top, field)
            if value.name in _COLUMNS or (field.kind == "field" and field.definition.type):
                given = value.argument(0, "name").text if value.name in _COLUMNS else None
                yield Provider(COLUMN, f"{table}.{given or field.name}", top.at(field))


def _foreign_keys(top: Expression) -> Iterator[Consumer]:
    """As in `ForeignKey("users.id")`, perhaps after a schema."""
    for call in () if is_migration(top.file.path) else top.sites("ForeignKey"):
        if any(name.startswith(_PACKAGES) for name in call.outside_names):
            for word in strings(call.argument(0, "column")):
                yield Consumer(COLUMN, ".".join(word.text.split(".")[-2:]), word.at)


def _lacks(holder: Expression, old: Node) -> bool:
    is_column = old.file.names[old.definition.value] in _MAPPERS
    return is_column and not _is_backref(holder, old.name)


RULES = (
    MakesMembers(_query_property),
    KnowsMembers(_lacks),
    Gives(_STARTING, _statement),
    Gives(f"{_GIVING_MANY} {_GIVING_ONE}", _result),
    ConsumesWith(ATTRIBUTE, "?.{filter_by,values,update}", _keywords),
    ConsumesWith(ATTRIBUTE, "?.relationship", _relationship),
    ConsumesInSources(ATTRIBUTE, no_further_paths, _constructions),
    ConsumesWith(ATTRIBUTE, "sqlalchemy.orm.validates", _validated),
    ProvidesInSources(COLUMN, _with_tables, _columns),
    ConsumesInSources(COLUMN, holding_word, _foreign_keys),
)
