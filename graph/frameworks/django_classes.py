"""What lists a Django model's fields: `Meta`, forms, serializers, admin classes and factories."""

from collections.abc import Iterator

from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import Word, keys, strings
from ..bindings.records import class_named, own_members, value_of
from ..bindings.rules import ConsumesInSources
from ..resolve.files import Codebase, Node
from .django_fields import FIELD, expression_uses, path_uses, uses_of_paths
from .django_models import is_model, model_of_view

# The attributes of a class, or of its `Meta`, that list the model's fields.
_OF_THE_MODEL = """
    ordering ordering_fields search_fields filterset_fields exclude list_filter list_editable
    list_select_related raw_id_fields autocomplete_fields filter_horizontal filter_vertical
    date_hierarchy slug_field lookup_field unique_together get_latest_by django_get_or_create
"""
# These may also list what the class itself declares.
_OF_EITHER = """
    fields fieldsets read_only_fields readonly_fields list_display list_display_links actions
"""
# A serializer's field with one of these options need not be the model's.
_FOR_INPUT = frozenset({"write_only", "required", "default", "allow_null"})
_FACTORY = "factory.django.DjangoModelFactory"


def _model_of(place: Expression, node: Node) -> Node | None:
    if is_model(place, node):
        return node
    metas = own_members(node, "Meta")
    calls = [call for call in place.sites("register") if node in call.argument(1).named]
    calls += [call for call in place.decorators if call.name == "register"]
    registered = filter(None, [class_named(call.argument(0)) for call in calls])
    return next(registered, None) or model_of_view(place, metas[0] if metas else node)


def _listed(value: Expression) -> list[Word]:
    """A fieldset is a title, and a mapping that has the fields."""
    if value.assigned_to and value.assigned_to.name == "fieldsets":
        groups = [part.entry("fields") for each in value.items for part in each.items]
        return [word for group in groups for word in _listed(group)]
    return [*strings(value, *value.items), *[word for word, _ in keys(value)]]


def _lists(place: Expression, node: Node, model: Node) -> Iterator[Consumer]:
    for holder in [*node.children("Meta"), *([] if model is node else [node])]:
        for field in holder.all_children():
            value = value_of(place, field)
            if field.name in _OF_THE_MODEL.split():
                yield from uses_of_paths(_listed(value), model)
            elif field.name in _OF_EITHER.split():
                for word in _listed(value):
                    declared = own_members(node, word.text)
                    yield from FIELD.uses(word, declared) if declared else path_uses(word, model)
            elif field.name in ("indexes", "constraints"):
                yield from [use for item in value.items for use in _constraint(item, model)]


def _constraint(call: Expression, model: Node) -> Iterator[Consumer]:
    named = strings(call.argument(None, "fields"), call.argument(None, "include"), *call.arguments)
    yield from uses_of_paths(named, model)
    yield from expression_uses(call, model)


def _declared(place: Expression, field: Node, model: Node) -> Iterator[Consumer]:
    """A serializer's field reads its `source`, a method, or the attribute of its own name."""
    value, at = value_of(place, field), place.at(field)
    yield from uses_of_paths(strings(value.argument(None, "field_name")), model)  # of a filter
    if source := value.argument(None, "source"):
        yield from [each for word in strings(source) for each in path_uses(word, model, ".")]
    elif value.name == "SerializerMethodField" and field.parent:
        name = value.argument(0, "method_name").text or f"get_{field.name}"
        yield from FIELD.uses(Word(name, at), own_members(field.parent, name))
    elif place.is_a(_FACTORY) or (_is_serializer_field(value) and _is_output(value)):
        yield from path_uses(Word(field.name, at), model)


def _is_serializer_field(value: Expression) -> bool:
    return value.is_call and any(name.startswith("rest_framework.") for name in value.outside_names)


def _is_output(value: Expression) -> bool:
    return _FOR_INPUT.isdisjoint(value.keywords) and value.name != "HiddenField"


def _made_by_factories(top: Expression) -> Iterator[Consumer]:
    """`OrderFactory(total=1)` and `OrderFactory.create(total=1)`"""
    for call in [site for site in top.sites() if site.is_call and site.term.keywords]:
        maker = call.receiver if call.name.startswith(("create", "build")) else call
        for node in maker.named if maker.name.endswith("Factory") else ():
            if top.at(node).is_a(_FACTORY) and (model := _model_of(top.at(node), node)):
                yield from uses_of_paths([word for word, _ in keys(call)], model)


def _in_source(top: Expression) -> Iterator[Consumer]:
    yield from _made_by_factories(top)
    for node in top.file.nodes():
        if node.kind != "class" or not node.definition.bases:
            continue
        fields = [each for each in node.all_children() if each.kind == "field"]
        place = top.at(node)
        if (fields or node.children("Meta")) and (model := _model_of(place, node)):
            yield from _lists(place, node, model)
            for field in fields if model is not node else ():
                yield from _declared(place, field, model)


def _declaring(codebase: Codebase, word: str) -> list[str]:
    """A class's own field stands for the model's field of that name, or for `get_` and the name."""
    name = word.removeprefix("get_")
    found = codebase.rules("python").defined(name, r"%s(?<=\s%s)\s*[:=]") if word else []
    return [node.file.path for node in found if node.kind == "field"]


RULES = (ConsumesInSources(FIELD, _declaring, _in_source),)
