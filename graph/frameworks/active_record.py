"""Rails' models: what queries and associations give, and the columns and methods that they name."""

from collections.abc import Iterator

from inflection import camelize, singularize, tableize

from ...indexer.facts import ASSUMED, CLASS_OF, MEMBER, STATIC
from ..bindings.columns import COLUMN, column_use
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import IN_ARGUMENTS, NameKind, Word, holding_word, keys, on_anything, strings
from ..bindings.records import Records, many, own_members, records_in, value_of
from ..bindings.rules import (
    ANY_CALL,
    ConsumesInSources,
    ConsumesWith,
    Gives,
    KnowsMembers,
    MakesMembers,
)
from ..paths import is_migration
from ..resolve import members
from ..resolve.files import Node
from ..resolve.memo import remembered
from ..resolve.values import ClassOf, Instance, Named, Value

_BASES = "ActiveRecord.Base ApplicationRecord"
_TO_ONE, _TO_MANY = "belongs_to has_one", "has_many has_and_belongs_to_many"
_JOINING = "includes joins left_joins left_outer_joins preload eager_load"
_GIVING_MANY = f"""
    {_JOINING} all where not or order reorder limit offset distinct group having merge none
    unscoped unscope references readonly lock rewhere reverse_order to_a load
"""
_GIVING_ONE = """
    find find_by find_by! first first! last last! take sole create create! build new
    find_or_create_by find_or_create_by! find_or_initialize_by first_or_create first_or_initialize
"""
# The methods whose keywords name columns, and those whose symbols do.
_BY_KEYWORD = """
    where not rewhere order reorder find_by find_by! exists? new create create! build update update!
    update_all update_columns assign_attributes find_or_create_by find_or_create_by!
    find_or_initialize_by delete_by destroy_by enum
"""
_BY_SYMBOL = """
    order reorder group select pluck pick sum maximum minimum average validates
    validates_presence_of validates_uniqueness_of validates_length_of validates_format_of
"""
_BY_FIRST_SYMBOL = "update_column update_attribute increment! decrement! toggle! enum serialize"
_MAKING_ATTRIBUTES = """
    attribute alias_attribute store store_accessor has_rich_text has_one_attached has_many_attached
    translates delegate
"""


def _spellings(node: Node) -> list[str]:
    is_association = node.file.names[node.definition.value] in f"{_TO_ONE} {_TO_MANY}".split()
    return [node.name] if is_association and node.file.rules.family == "ruby" else []


ASSOCIATION = NameKind("field", "association", _spellings, marks=IN_ARGUMENTS)


def _is_model(place: Expression, node: Node) -> bool:
    """An application that reopens `ActiveRecord::Base` makes that a class of its own."""
    ancestors = members.lineage(node).types[1:]
    return place.at(node).is_a(_BASES) or any(
        each.qualified in _BASES.split() for each in ancestors
    )


def _records(expression: Expression) -> Records | None:
    found = records_in(expression)
    return found if found and _is_model(expression, found.model) else None


def _subject(call: Expression) -> Records | None:
    """The block of an association runs on another model than the class around it."""
    is_in_method = call.owner is not None and call.owner.kind == "method"
    is_in_scope = is_in_method and call.owner and call.owner.flags & STATIC
    return None if call.term.flags & ASSUMED and not is_in_scope else _records(call.receiver)


# Types


def _associated(call: Expression) -> Node | None:
    if "polymorphic" in call.keywords or not (name := call.argument(0).text):
        return None
    name = call.argument(None, "source").text or name
    if call.name in _TO_MANY.split():
        name = singularize(name)
    written = call.argument(None, "class_name", "source_type").text or camelize(name)
    wanted = written.removeprefix("::").replace("::", ".")
    found = call.file.rules.defined(wanted.rpartition(".")[2], r"class\s+[\w:]*%s")
    found = [n for n in found if n.kind == "class" and _is_model(call, n)]
    return min(found, key=lambda node: (node.file.is_test, node.qualified != wanted), default=None)


def _association(call: Expression) -> Value:
    model = _associated(call) if _records(call.receiver) else None
    return model and (Instance(model) if call.name in _TO_ONE.split() else many(model, "Array"))


def _result(call: Expression) -> Value:
    found = _records(call.receiver)
    if found is None or found.form == "one":
        return None
    gives_one = call.name in _GIVING_ONE.split()
    if call.arguments and call.name in ("first", "last", "take"):
        gives_one = False
    return Instance(found.model) if gives_one else many(found.model, "Array")


def _is_scope(node: Node) -> bool:
    return bool(node.flags & STATIC) and node.file.term(node.definition.value).op == CLASS_OF


def _scoped(call: Expression) -> Value:
    found = _records(call.receiver) if any(map(_is_scope, call.named)) else None
    return found and many(found.model, "Array")


def _class_method(site: Expression) -> Value:
    """A query has its model's scopes and class methods."""
    found = _records(site.receiver)
    if found is None or found.form != "many":
        return None
    method = members.member(ClassOf(Instance(found.model)), site.name, site.term.role)
    return method if type(method) is Named and not method.nodes[0].file.in_library else None


def _lacks(holder: Expression, old: Node) -> bool:
    """Rails refuses an association or a scope that has the name of one of its own methods."""
    is_declared = bool(_spellings(old)) or _is_scope(old)
    return is_declared and holder.node is not None and not _is_made(holder, holder.node, old.name)


# Associations


def _joined(word: Word, model: Node) -> Iterator[Consumer]:
    return ASSOCIATION.uses(word, own_members(model, word.text))


def _tree(argument: Expression, model: Node) -> Iterator[Consumer]:
    """As in `includes(:author, comments: [:likes])`."""
    for item in [argument] if argument.is_call else argument.one_or_many:
        for word in () if item.is_call else strings(item):
            yield from _joined(word, model)
        for word, value in keys(item):
            yield from _joined(word, model)
            for node in own_members(model, word.text):
                if _spellings(node) and (other := _associated(value_of(item, node))):
                    yield from _tree(value, other)


def _joins(call: Expression) -> Iterator[Consumer]:
    if found := _subject(call):
        for argument in [call, *call.arguments]:
            yield from _tree(argument, found.model)


def _options(call: Expression) -> Iterator[Consumer]:
    if found := _records(call.receiver):
        for word in strings(call.argument(None, "through")):
            yield from _joined(word, found.model)
        for word in strings(call.argument(None, "inverse_of")):
            if other := _associated(call):
                yield from _joined(word, other)


def _by_association(call: Expression) -> Iterator[Consumer]:
    if found := _subject(call):
        for word in _named_by(call):
            yield from _joined(word, found.model)


# Columns


@remembered
def _table_of(model: Node, top: Expression) -> str:
    """A subclass shares the table of the model that it inherits from."""
    table = ""
    for each in members.lineage(model).types:
        if each.kind != "class" or each.file.in_library or each.qualified in _BASES.split():
            continue
        if _macros(top, each, "abstract_class=") or _macros(top, each, "primary_abstract_class"):
            break
        if given := _macros(top, each, "table_name="):
            return given[0].argument(0).text or ""
        table = tableize(each.name)
    return table


def _macros(place: Expression, model: Node, name: str) -> list[Expression]:
    parts = members.parts(model)
    return [s for part in parts for s in place.top_of(part.file).sites(name) if s.owner is part]


def _is_made(place: Expression, model: Node, name: str) -> bool:
    """Whether something else than a column gives the model this attribute."""
    types = members.lineage(model).own_types
    calls = [
        c for t in types for word in _MAKING_ATTRIBUTES.split() for c in _macros(place, t, word)
    ]
    given = [w for call in calls for w in strings(*call.arguments, *call.keywords.values())]
    return name in [word.text for word in given]


def _named_by(call: Expression) -> list[Word]:
    words: list[Word] = []
    if call.name in _BY_KEYWORD.split():
        words += [word for holder in (call, call.argument(0)) for word, _ in keys(holder)]
    if call.name in _BY_SYMBOL.split():
        words += strings(*call.arguments)
    elif call.name in _BY_FIRST_SYMBOL.split():
        words += strings(call.argument(0))
    return [word for word in words if word.text.isidentifier()]


def _columns(top: Expression) -> Iterator[Consumer]:
    if is_migration(top.file.path):
        return
    for site in top.sites():
        if site.term.op != MEMBER:
            continue
        if not (found := _subject(site)):
            continue
        model, words = found.model, _named_by(site)
        if found.form == "one" and not site.named:
            words.append(Word(site.name.rstrip("=?"), site))
        if table := _table_of(model, top.top_of(model.file)):
            words = [word for word in words if not own_members(model, word.text)]
            yield from [column_use(table, w) for w in words if not _is_made(top, model, w.text)]


RULES = (
    MakesMembers(_class_method),
    KnowsMembers(_lacks),
    Gives(f"{_TO_ONE} {_TO_MANY}", _association),
    Gives(ANY_CALL, _scoped),
    Gives(f"{_GIVING_ONE} {_GIVING_MANY}", _result),
    ConsumesWith(ASSOCIATION, on_anything(_JOINING), _joins),
    ConsumesWith(ASSOCIATION, on_anything(f"{_TO_ONE} {_TO_MANY}"), _options),
    ConsumesWith(ASSOCIATION, on_anything(f"{_BY_KEYWORD} validates"), _by_association),
    ConsumesInSources(COLUMN, holding_word, _columns),
)
