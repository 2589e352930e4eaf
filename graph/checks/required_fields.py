"""A type gained a required field, and a value of it is still written without that field."""

from collections.abc import Iterator

from ...indexer.facts import CONDITIONAL, INHERIT
from ..languages import checks_for, type_checks_for
from ..languages.common.exemptions import CONDITIONAL_BUILD
from ..languages.common.type_checks import Omission
from ..queries.uses import subtype_at
from ..resolve import calls, flow, members
from ..resolve.files import File, Node
from ..resolve.values import Instance
from .broken_uses import BrokenUse, Problem, place_of, site_at
from .comparison import Comparison
from .type_members import declarations

_Omissions = Iterator[tuple[File, Omission]]


def missing_fields(change: Comparison) -> Iterator[BrokenUse]:
    found = [(field, _omissions(change, field)) for field in _newly_required(change)]
    for field, omissions in [*found, *_in_parameter_types(change)]:
        cause = f"`{field.qualified}` is a new required field"
        for file, omission in omissions:
            site = site_at(file, omission.site)
            title = f"Values are written without the required field `{field.qualified}`"
            why = f"{cause}, and the value at {file.path}:{site.line} leaves it out."
            fix = "Give these values the field, or make it optional."
            problem = Problem("type", field.qualified, title, why, fix, place_of(field), cause)
            is_conditional = field.flags & CONDITIONAL
            yield BrokenUse(
                problem, site, CONDITIONAL_BUILD if is_conditional else omission.exemption
            )


def _newly_required(change: Comparison) -> Iterator[Node]:
    for old, new, _ in change.pairs:
        if not new or new.kind != "field" or not new.parent:
            continue
        language, old_holder = type_checks_for(new.file), change.old_node(new.parent)
        if old_holder and language.is_required(new):
            before = [old] if old else declarations(old_holder, new.name)
            if not any(map(language.is_required, before)) and not _is_renamed(change, new):
                yield new


def _in_parameter_types(change: Comparison) -> Iterator[tuple[Node, _Omissions]]:
    """The new fields of a type that is written in a parameter list, as a component's props are."""
    for old, new, how in change.pairs:
        if not old or not new or how != "signature" or not checks_for(new.file).checks_types:
            continue
        language = type_checks_for(new.file)
        sides = zip(_nameless_types(old), _nameless_types(new), strict=False)
        for position, (before, after) in enumerate(sides):
            if not before or not after:
                continue
            required = {each.name for each in before.all_children() if language.is_required(each)}
            written = new.definition.parameters[position].type
            for field in after.all_children():
                if field.name not in required and language.is_required(field):
                    yield field, _in_arguments(change, new, position, written, field)


def _nameless_types(function: Node) -> list[Node | None]:
    """For each parameter."""
    types = [flow.evaluate(function.file, each.type) for each in function.definition.parameters]
    nodes = [each.node if type(each) is Instance else None for each in types]
    return [node if node and not node.name and node.parent is function else None for node in nodes]


def _is_renamed(change: Comparison, field: Node) -> bool:
    """Then the values that have the old name are the removal's to report."""
    removed = [pair.node for pair in change.pairs if pair.change == "removed"]
    return any(old.kind == "field" and change.successor(old) is field for old in removed)


def _omissions(change: Comparison, field: Node) -> _Omissions:
    holder = field.parent
    if holder and not holder.name and holder.parent and _is_alias_of(holder.parent, holder):
        holder = holder.parent
    types = [holder] if holder and holder.name else []
    for each in types:  # It grows with the subtypes that inherit the field.
        for site in change.exact_uses(each):
            if not checks_for(site.file).checks_types:
                continue
            language, file = type_checks_for(site.file), site.file
            if site.role == INHERIT and (subtype := subtype_at(site)):
                is_heir = subtype.kind in ("interface", "class") and subtype.kind == each.kind
                if is_heir and subtype not in types and _inherits(subtype, field):
                    types.append(subtype)
                continue
            yield from ((file, found) for found in language.omissions(file, site.term, field))
            position = language.typed_parameter(file, site.term)
            if position is not None and (function := file.node_or_none(site.owner)):
                yield from _in_arguments(change, function, position, site.term, field)


def _is_alias_of(alias: Node, body: Node) -> bool:
    """As in `type Room = { ... }`, and unlike a union or an array of such a body."""
    found = members.head(alias.file, alias.definition.type) if alias.kind == "type" else None
    return type(found) is Instance and found.node is body


def _inherits(subtype: Node, field: Node) -> bool:
    return declarations(subtype, field.name)[:1] == [field]


def _in_arguments(
    change: Comparison, function: Node, position: int, written: int, field: Node
) -> _Omissions:
    parameters = function.definition.parameters
    if position >= len(parameters) or parameters[position].type != written:
        return
    for site in change.exact_uses(function):
        file, role = site.file, site.file.term(site.term).role
        if role in flow.CALLS and checks_for(file).checks_types:
            forms = calls.signatures(flow.referent(file, site.term), role)
            if [form.node for form in forms] == [function]:
                found = type_checks_for(file).argument_omissions(file, site.term, position, field)
                yield from ((file, each) for each in found)
