"""Laravel's models and migrations: what queries give, and the columns and methods they name."""

import re
from collections.abc import Iterator

from inflection import camelize, tableize, underscore

from ...indexer.data_facts import SchemaChange
from ...indexer.facts import MEMBER, PARAMETER, UNION
from ..bindings.columns import COLUMN, column_use, columns_in, in_running_order
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Provider
from ..bindings.names import (
    NameKind,
    Word,
    holding_word,
    keys,
    no_further_paths,
    strings,
)
from ..bindings.records import Records, class_named, many, own_members, records_in, value_of
from ..bindings.rules import (
    ANY_CALL,
    ConsumesInSources,
    Gives,
    KnowsMembers,
    MakesMembers,
    ProvidesInFiles,
)
from ..languages.common.checks import word_set
from ..languages.common.exemptions import Exemption
from ..paths import is_migration
from ..resolve.files import Node
from ..resolve.receivers import operand_of
from ..resolve.values import Instance, Named, Value

COLUMN_TOO = Exemption("column-too", "a column may have that name too")

_BASES = """
    Illuminate.Database.Eloquent.{Model,Relations.Pivot,Relations.MorphPivot}
    Illuminate.Foundation.Auth.User
"""
_TO_ONE = "belongsTo hasOne morphOne hasOneThrough"
_TO_MANY = "hasMany belongsToMany morphMany morphToMany morphedByMany hasManyThrough"
_RELATIONS = word_set(f"{_TO_ONE} {_TO_MANY} morphTo")
_GIVING_ONE = """
    find findOrFail findOrNew first firstOrFail firstWhere firstOrNew firstOrCreate updateOrCreate
    sole create forceCreate make
"""
# The methods whose first argument is a column, and those that take an array of them.
_BY_COLUMN = """
    where orWhere whereNot whereIn whereNotIn whereNull whereNotNull whereBetween whereDate
    whereYear whereMonth firstWhere orderBy orderByDesc latest oldest groupBy pluck value sum avg
    min max increment decrement select addSelect
"""
_BY_KEYS = word_set(
    """
    where create forceCreate make update fill forceFill insert firstOrCreate firstOrNew
    updateOrCreate
    """
)
_BY_RELATION = """
    with load loadMissing withCount loadCount has doesntHave whereHas orWhereHas whereDoesntHave
    whereRelation withWhereHas
"""
_GIVING_MANY = f"""
    query newQuery all get paginate simplePaginate cursor limit take skip offset distinct when join
    leftJoin withTrashed onlyTrashed whereRaw orderByRaw where orWhere whereNot whereIn whereNotIn
    whereNull whereNotNull whereBetween whereDate orderBy orderByDesc latest oldest groupBy select
    addSelect having scopes {_BY_RELATION}
"""
_NOT_COLUMNS = re.compile(r"index|unique|primary|foreign|fullText|comment|drop\w*|rename\w*|on")
_MADE_COLUMNS = {
    "id": ["id"],
    "timestamps": ["created_at", "updated_at"],
    "nullableTimestamps": ["created_at", "updated_at"],
    "softDeletes": ["deleted_at"],
    "rememberToken": ["remember_token"],
}
_WRAPPED_NAME = re.compile(r"scope([A-Z]\w*)|[gs]et([A-Z]\w*)Attribute")


def _spellings(node: Node) -> list[str]:
    """`scopeActive` is called as `active`, and `getFullNameAttribute` is read as `full_name`."""
    if node.kind != "method" or node.file.rules.family != "php":
        return []
    if found := _WRAPPED_NAME.fullmatch(node.name):
        return [camelize(found[1], False) if found[1] else underscore(found[2])]
    return [node.name] if _is_relation(node) else []


def _is_relation(method: Node) -> bool:
    file, at = method.file, method.definition.value
    while at and file.names[at] not in _RELATIONS:
        term = file.term(at)
        at = term.arguments[-1] if term.op == UNION else operand_of(term)
    return bool(at)


METHOD = NameKind("field", "relation or scope", _spellings)


def _records(expression: Expression) -> Records | None:
    found = records_in(expression)
    if found is None and _is_query_of_scope(expression, expression.owner):
        model = expression.enclosing_type
        found = model and Records(model, "many")
    return found if found and expression.at(found.model).is_a(_BASES) else None


def _is_query_of_scope(expression: Expression, method: Node | None) -> bool:
    """Whether it is the first parameter of a scope."""
    if method is None or not method.name.startswith("scope") or expression.index <= 0:
        return False
    typed = expression.term.target if expression.term.op == PARAMETER else expression.index
    return [each.type for each in method.definition.parameters[:1]] == [typed]


# Types


def _relation(call: Expression) -> Value:
    model = class_named(call.argument(0)) if _records(call.receiver) else None
    return model and (Instance(model) if call.name in _TO_ONE.split() else many(model, "_Array"))


def _result(call: Expression) -> Value:
    if not (found := _records(call.receiver)):
        return None
    return (
        Instance(found.model) if call.name in _GIVING_ONE.split() else many(found.model, "_Array")
    )


def _scoped(call: Expression) -> Value:
    found = _records(call.receiver)
    is_scope = found and own_members(found.model, f"scope{camelize(call.name)}")
    return many(found.model, "_Array") if found and is_scope else None


def _member(site: Expression) -> Value:
    """A relation is read as a property."""
    if site.is_call or not (found := _records(site.receiver)):
        return None
    methods = [node for node in own_members(found.model, site.name) if _is_relation(node)]
    return Named(tuple(methods), Instance(found.model), accessor=True) if methods else None


def _lacks(holder: Expression, old: Node) -> bool:
    return old.kind == "method" and _is_relation(old) and holder.is_a(_BASES)


# Relations, scopes and accessors


def _relation_path(path: Word, model: Node | None) -> Iterator[Consumer]:
    """As in `comments.author:id,name` and `comments as total`."""
    for word in Word(re.split(r"[: ]", path.text)[0], path.at).split("."):
        if model is None:
            break
        methods = own_members(model, word.text)
        yield from METHOD.uses(word, methods)
        related = records_in(value_of(word.at, methods[0])) if methods else None
        model = related and related.model


def _methods(top: Expression) -> Iterator[Consumer]:
    for site in top.sites():
        if site.term.op != MEMBER or site.named or not (found := _records(site.receiver)):
            continue
        name = camelize(site.name)
        if site.name in _BY_RELATION.split():
            given = site.arguments if site.name in ("with", "load") else site.arguments[:1]
            paths = [*strings(*given), *[word for each in given for word, _ in keys(each)]]
            yield from [each for path in paths for each in _relation_path(path, found.model)]
        elif site.name == "scopes":
            for word in [*strings(site.argument(0)), *[key for key, _ in keys(site.argument(0))]]:
                yield from METHOD.uses(
                    word, own_members(found.model, f"scope{camelize(word.text)}")
                )
        elif site.is_call:
            yield from METHOD.uses(Word(site.name, site), own_members(found.model, f"scope{name}"))
        elif not own_members(found.model, camelize(site.name, False)):
            accessors = own_members(found.model, f"get{name}Attribute")
            yield from METHOD.uses(
                Word(site.name, site), accessors, None if accessors else COLUMN_TOO
            )


# Columns


def _table_of(place: Expression, model: Node) -> str:
    given = own_members(model, "table")
    return (value_of(place, given[0]).text or "") if given else tableize(model.name)


def _queried_table(call: Expression) -> str:
    """The one of `DB::table("orders")`. After a join, a column may be of several."""
    while call.is_call and "join" not in call.name.lower():
        if call.name == "table" and call.arguments:
            return call.argument(0).text or ""
        call = call.receiver
    return ""


def _named_by(call: Expression) -> list[Word]:
    words: list[Word] = []
    if call.name in _BY_COLUMN.split():
        takes_several = call.name in ("select", "addSelect")
        words += strings(*(call.arguments if takes_several else call.arguments[:1]))
    if call.name in _BY_KEYS:
        words += [word for each in call.arguments[:2] for word, _ in keys(each)]
    return words


def _has_accessor(model: Node, column: str) -> bool:
    names = (f"get{camelize(column)}Attribute", camelize(column, False), column)
    return any(own_members(model, name) for name in names)


def _columns(top: Expression) -> Iterator[Consumer]:
    if is_migration(top.file.path):
        return
    for site in top.sites():
        if site.term.op != MEMBER or site.named:
            continue
        found = _records(site.receiver)
        table = _table_of(top, found.model) if found else _queried_table(site)
        words = _named_by(site) if table else []
        if found and found.form == "one" and not site.is_call:
            words = [] if _has_accessor(found.model, site.name) else [Word(site.name, site)]
        for word in words:
            named, _, column = word.text.rpartition(".")
            yield column_use(named or table, Word(column, word.at))


def _changes(top: Expression) -> Iterator[SchemaChange]:
    """A call on `$table` is about the last table that was named."""
    table = ""
    for call in top.sites():
        if not call.is_call or any(each.name == "down" for each in _around(call)):
            continue
        given = [word.text for word in strings(*call.arguments)]
        if any(name.endswith("Schema") for name in call.receiver.outside_names):
            table = "".join(given[:1])
            if call.name in ("create", "rename", "drop", "dropIfExists"):
                action = "rename" if given[1:] else "drop"
                if call.name == "create":
                    action = "create"
                yield SchemaChange(action, table, "".join(given[1:2]), call.line)
        elif table and call.receiver and not call.receiver.is_call:
            dropped, added = _column_changes(call.name, given)
            yield from [SchemaChange("drop", table, each, call.line) for each in dropped]
            yield from [SchemaChange("add", table, each, call.line) for each in added]


def _around(site: Expression) -> Iterator[Node]:
    return site.owner.outwards() if site.owner else iter(())


def _column_changes(method: str, given: list[str]) -> tuple[list[str], list[str]]:
    """The columns that a method of a blueprint drops, and those that it adds."""
    if method == "renameColumn":
        return given[:1], given[1:2]
    if method in ("dropColumn", "dropConstrainedForeignId"):
        return given, []
    if method.lower().endswith("morphs") and given:
        return [], [f"{given[0]}_id", f"{given[0]}_type"]
    if _NOT_COLUMNS.fullmatch(method):
        return [], []
    return [], given[:1] or _MADE_COLUMNS.get(method, [])


def _provided(top: Expression) -> Iterator[Provider]:
    paths = top.file.rules.snapshot.under(top.file.folder)
    return columns_in(top, in_running_order(paths), _changes)


RULES = (
    MakesMembers(_member),
    KnowsMembers(_lacks),
    Gives(f"{_TO_ONE} {_TO_MANY}", _relation),
    Gives(f"{_GIVING_ONE} {_GIVING_MANY}", _result),
    Gives(ANY_CALL, _scoped),
    ConsumesInSources(METHOD, no_further_paths, _methods),
    ProvidesInFiles(COLUMN, r"(^|/)database/migrations/.*\.php$", _provided),
    ConsumesInSources(COLUMN, holding_word, _columns),
)
