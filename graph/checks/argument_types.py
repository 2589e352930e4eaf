"""Whether a value can be passed as a type: surely, surely not, or neither."""

import re

from ..languages import checks_for
from ..resolve import generics, members, overloads
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..resolve.values import External, Instance, Value, Variable, options
from .type_members import inherits_no_outside_code

# The built-in types, by the names that the stubs and the extractors give them.
_FAMILIES = {
    "number": re.compile(
        r"(?i)_?(u?(int|long|short)(8|16|32|64|ptr)?|s?byte|integer|float(32|64)?|double|decimal"
        r"|number|char(acter)?|rune|[iuf](8|16|32|64|128|size))"
    ),
    "text": re.compile(r"(?i)str(ing)?"),
    "truth": re.compile(r"(?i)_?bool(ean)?"),
}
_COLLECTION = re.compile(
    r"(?i)_?((mutable|array|i)?list|array|slice|vec|(hash)?(map|set)|dictionary)"
)
_TAKES_ANYTHING = ("any", "object", "unknown", "mixed", "dynamic")
_SURE_COST = 20  # from here on, a conversion is only assumed
_CONCRETE_KINDS = ("class", "struct", "enum")


def type_names(value: Value) -> set[str]:
    return {generics.type_name(option) for option in options(value)}


def takes_anything(wanted: Value) -> bool:
    is_open = any(type(option) is Variable for option in options(wanted))
    return (
        wanted is None or is_open or any(n.lower() in _TAKES_ANYTHING for n in type_names(wanted))
    )


def is_widened(old: Value, new: Value) -> bool:
    """Whether the new type takes all that the old one did. They may be of different graphs."""
    wanted = type_names(new)
    for option in options(old):
        names = {generics.type_name(option)}
        if type(option) is Instance:
            lineage = members.lineage(option.node)
            names |= {*lineage.externals, *[ancestor.name for ancestor in lineage.types]}
        if names.isdisjoint(wanted):
            return takes_anything(new)
    return True


def surely_fits(file: File, given: Value, wanted: Value, is_literal: bool = True) -> bool:
    cost = overloads.passing_cost(file, given, wanted) if given else None
    if _family(given) == _family(wanted) == "number" and checks_for(file).checks_types:
        return not cannot_fit(file, given, wanted, is_literal)
    return takes_anything(wanted) or (cost is not None and cost < _SURE_COST)


def cannot_fit(file: File, given: Value, wanted: Value, is_literal: bool = True) -> bool:
    """Only built-in types and the repository's own concrete ones are known well enough."""
    language = checks_for(file)
    if not language.checks_types or type_names(given) == type_names(wanted):
        return False
    families, ours = (_family(given), _family(wanted)), (_own_type(given), _own_type(wanted))
    if families == ("number", "number"):
        names = generics.type_name(given), generics.type_name(wanted)
        return not language.converts_number(file, *names, is_literal)
    if families[0] and families[1]:
        return families[0] != families[1] and language.separates_built_ins
    if any(families) and any(map(_is_collection_or_void, (given, wanted))):
        return language.separates_built_ins
    if not (families[0] or ours[0]) or not (families[1] or ours[1]):
        return False
    if ours[0] and ours[1] and _are_related(ours[0], ours[1]):
        return False
    return not language.has_conversions(given, wanted)


def _built_in_name(value: Value) -> str:
    is_stub = type(value) is Instance and value.node.file.in_library
    is_outside = type(value) is External and value.instance
    return generics.type_name(value) if is_stub or is_outside else ""


def _is_collection_or_void(value: Value) -> bool:
    name = _built_in_name(value)
    return name.lstrip("_") == "void" or _COLLECTION.fullmatch(name) is not None


def _family(value: Value) -> str:
    name = _built_in_name(value)
    return next((family for family, names in _FAMILIES.items() if names.fullmatch(name)), "")


def _own_type(value: Value) -> Node | None:
    node = type_of(value) if type(value) is Instance else None
    if node is None or node.kind not in _CONCRETE_KINDS or not inherits_no_outside_code(node):
        return None
    return node


def _are_related(one: Node, other: Node) -> bool:
    """A value of a base may have been narrowed to its subtype."""
    above_one, above_other = ({t.name for t in members.lineage(n).types} for n in (one, other))
    return one.name in above_other or other.name in above_one
