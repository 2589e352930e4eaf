"""Where Django names a model's fields: in queries, constructors and made-up attributes."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from ...indexer.facts import ASSIGNED, MEMBER, QUOTED
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import (
    IN_ARGUMENTS,
    NameKind,
    Word,
    keys,
    no_further_paths,
    on_anything,
    strings,
)
from ..bindings.records import class_named, own_members, records_in, value_of
from ..bindings.rules import ConsumesInSources, ConsumesNames, ConsumesWith
from ..languages.common.exemptions import Exemption, Risk
from ..resolve import members
from ..resolve.files import Node
from .django_models import (
    INHERITED_FIELDS,
    is_annotated,
    is_model,
    queried,
    related_model,
    reverse_of,
    reverse_relations,
)

ANNOTATED = Exemption("annotated", "a query adds a value of that name", Risk.HIGH)
INHERITED_FIELD = Exemption("inherited-field", "Django's own base has such a field", Risk.LOW)

# The methods of a queryset, by what their arguments name.
_WITH_LOOKUPS = """
    filter exclude get aget create acreate update aupdate get_or_create aget_or_create
    update_or_create aupdate_or_create
"""
_WITH_PATHS = """
    order_by values values_list only defer select_related prefetch_related distinct earliest latest
    dates datetimes bulk_update
"""
_WITH_EXPRESSIONS = "annotate alias aggregate aaggregate"
_RESERVED = ("defaults", "create_defaults", "then", "default", "output_field", "_connector")
# The expressions whose strings are values, or belong to another query.
_NOT_FIELDS = ("Value", "OuterRef", "RawSQL", "Subquery", "Exists", "Func", "StringAgg", "Trunc")


def _spellings(node: Node) -> list[str]:
    if node.file.rules.family != "python" or not node.is_member or node.flags & ASSIGNED:
        return []
    if reverse := reverse_of(node):
        return [node.name, f"{node.name}_id", reverse.accessor, reverse.query_name]
    has_choices = "choices" in node.file.term(node.definition.value).keywords
    return [node.name, f"get_{node.name}_display"] if has_choices else [node.name]


FIELD = NameKind("field", "field", _spellings, marks=IN_ARGUMENTS)


def _step(word: Word, model: Node) -> tuple[list[Node], Node | None]:
    """What one name in a path means on a model, and the model that it leads to."""
    name = word.text
    own = [node for node in own_members(model, name) if not node.flags & ASSIGNED]
    if own:
        return own, related_model(word.at, own[0])
    if name.endswith("_id") and (own := own_members(model, name.removesuffix("_id"))):
        return (own if reverse_of(own[0]) else []), None
    if shown := re.fullmatch(r"get_(\w+)_display", name):
        return [each for each in own_members(model, shown[1]) if name in _spellings(each)], None
    for each in reverse_relations(word.at, model):
        if name in (each.query_name, each.accessor):
            return [each.field], each.field.parent
    return [], None


def path_uses(path: Word, model: Node | None, separator: str = "__") -> Iterator[Consumer]:
    """`customer__city__iexact` names two fields. What follows a plain field is a lookup."""
    words = Word(path.text.lstrip("-^=@$"), path.at).split(separator)
    if model is None:
        yield from map(FIELD.possible_use, words)
        return
    nodes: list[Node] = []
    for word in takewhile(lambda each: each.text.isidentifier(), words):
        if model:
            nodes, following = _step(word, model)
            yield from FIELD.uses(word, nodes, None if nodes else _exemption(word, model))
            model = following
        elif nodes and reverse_of(nodes[0]):
            nodes = _back_from_outside(word, nodes[0])
            yield from FIELD.uses(word, nodes)
            model = nodes[0].parent if nodes else None


def _back_from_outside(word: Word, relation: Node) -> list[Node]:
    """The relations with that `related_name` to the same model of a library, such as `User`."""
    rules, wanted = relation.file.rules, _outside_model(word.at, relation)
    files = rules.codebase.mentioning(QUOTED + word.text, rules.owns)
    fields = [node for file in files for node in file.nodes() if node.kind == "field"]
    return [
        field
        for field in fields
        if (reverse := reverse_of(field)) and reverse.query_name == word.text
        if not related_model(word.at, field) and _outside_model(word.at, field) == wanted
    ]


def _outside_model(place: Expression, relation: Node) -> str:
    written = value_of(place, relation).argument(0, "to")
    name = (written.text or written.name).rpartition(".")[2]
    return "User" if name in ("AUTH_USER_MODEL", "get_user_model") else name


def _exemption(word: Word, model: Node) -> Exemption | None:
    is_user = any(name.endswith(("User", "Mixin")) for name in members.lineage(model).externals)
    if word.text in (INHERITED_FIELDS if is_user else ("id", "pk")):
        return INHERITED_FIELD
    return ANNOTATED if is_annotated(word.at, word.text) else None


def uses_of_paths(words: Iterable[Word], model: Node | None) -> Iterator[Consumer]:
    return (each for word in words for each in path_uses(word, model))


def _lookups(call: Expression, model: Node | None) -> Iterator[Consumer]:
    for word, value in keys(call):
        if word.text not in _RESERVED:
            yield from path_uses(word, model)
        elif word.text.endswith("defaults"):
            yield from uses_of_paths([key for key, _ in keys(value)], model)


def expression_uses(call: Expression, model: Node | None, depth: int = 4) -> Iterator[Consumer]:
    """Those in a call's arguments, such as `Q(paid=True)` and `Sum("total")`."""
    for argument in [*call.arguments, *call.keywords.values()] if depth else ():
        for inner in argument.values:
            if not inner.is_call or inner.file is not call.file or inner.name in _NOT_FIELDS:
                continue
            if inner.name in ("desc", "asc"):
                inner = inner.receiver
            if not inner.name[:1].isupper() or not _is_from_orm(inner):
                continue
            if inner.name in ("Q", "When"):
                yield from _lookups(inner, model)
            else:
                yield from uses_of_paths(strings(inner.argument(0)), model)
            yield from expression_uses(inner, model, depth - 1)


def _is_from_orm(call: Expression) -> bool:
    return any(name.startswith("django.db.models") for name in call.outside_names)


def _model_behind(call: Expression) -> Node | None:
    """A query still has its model's fields after `values`."""
    while call.is_call:
        call = call.receiver
        if model := queried(call):
            return model
        if not call.is_call or call.named:
            break
    return None


def _query(call: Expression) -> Iterator[Consumer]:
    if not call.is_call or call.named:
        return
    model = _model_behind(call)
    is_ordinary_word = call.name in ("get", "update", "create")
    if model is None and (is_ordinary_word or "/migrations/" in call.file.path):
        return
    if call.name in _WITH_LOOKUPS.split():
        yield from _lookups(call, model)
    elif call.name in _WITH_PATHS.split():
        named = call.arguments[:1] if call.name.startswith("date") else call.arguments
        yield from uses_of_paths(strings(*named, call.argument(None, "fields")), model)
    yield from expression_uses(call, model)


def _shortcut(call: Expression) -> Iterator[Consumer]:
    model = class_named(call.argument(0)) or queried(call.argument(0))
    yield from _lookups(call, model)
    yield from expression_uses(call, model)


def _saved_fields(call: Expression) -> Iterator[Consumer]:
    found = records_in(call.receiver)
    model = found.model if found and is_model(call, found.model) else None
    yield from uses_of_paths(strings(call.argument(None, "update_fields", "fields")), model)


def _constructions(top: Expression) -> Iterator[Consumer]:
    for site in top.sites():
        if site.is_call and site.term.keywords and site.name[:1].isupper():
            for built in [node for node in site.named if node.kind == "class"]:
                if is_model(top, built) and not own_members(built, "__init__"):
                    yield from uses_of_paths([word for word, _ in keys(site)], built)


def _attribute(site: Expression) -> Iterator[Consumer]:
    """`order.customer_id`, `customer.order_set` and `get_state_display`, which nothing defines."""
    name = site.name
    if site.term.op != MEMBER or not name.islower() or (site.is_call and "_display" not in name):
        return
    found = records_in(site.receiver)
    if found and found.form == "one" and is_model(site, found.model) and not site.named:
        yield from path_uses(Word(name, site), found.model)


RULES = (
    ConsumesWith(FIELD, on_anything(f"{_WITH_LOOKUPS} {_WITH_PATHS} {_WITH_EXPRESSIONS}"), _query),
    ConsumesWith(FIELD, "django.shortcuts.{get_object_or_404,get_list_or_404}", _shortcut),
    ConsumesWith(FIELD, on_anything("save asave refresh_from_db"), _saved_fields),
    ConsumesInSources(FIELD, no_further_paths, _constructions),
    ConsumesNames(FIELD, _attribute),
)
