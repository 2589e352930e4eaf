"""Why the language, a library or a framework may call a definition, unseen by the graph."""

import re

from ...indexer.facts import CALLABLE_KINDS, OVERRIDE, PRIVATE, STATIC, TYPE_KINDS
from ..languages import checks_for, conventions_of
from ..resolve import members
from ..resolve.files import Node
from ..resolve.values import Instance
from ..source import source_lines
from .gaps import places_note
from .symbols import runs_implicitly

_DECORATOR = r"(?:^|\s)(?:@|#\[|\[(?=[A-Z]))[\\]?(?:\w+[.\\:]+)*(\w+)"
# Besides a language's own: the decorators that only describe a definition.
_PLAIN_DECORATORS = r"[oO]verride|[dD]eprecated"
_PROGRAM_STARTS = ("main", "Main")


def decorators(node: Node) -> list[str]:
    """The last word of each decorator, annotation or attribute."""
    lines = source_lines(node.file)[node.definition.start - 1 : node.definition.line]
    return [name for line in lines for name in decorators_on(line)]


def decorators_on(line: str) -> list[str]:
    return re.findall(_DECORATOR, line)


def registering_decorators(node: Node) -> list[str]:
    """Those that may hand it to a framework."""
    plain = f"{_PLAIN_DECORATORS}|{conventions_of(node.file.rules.family).plain_decorators}"
    return [name for name in decorators(node) if not re.fullmatch(plain, name)]


def notes(target: Node, has_uses: bool) -> list[str]:
    """At most one. What is only possible is said only if the definition would else seem unused."""
    if runs_implicitly(target):
        return ["The language or its library calls it implicitly, and such calls are not listed."]
    if _implements_outside_member(target):
        return ["It implements a member of an outside type. Calls through that are not listed."]
    if has_uses:
        return []
    if reason := _may_be_called_from_outside(target):
        return [reason]
    from .computed_names import own_lookups

    return places_note("A lookup by a computed name may reach it", own_lookups(target))


def _implements_outside_member(node: Node) -> bool:
    parent = node.parent
    if not parent or node.kind != "method":
        return False
    has_blocks = conventions_of(node.file.rules.family).has_impl_blocks
    in_implementation = has_blocks and parent.kind == "extension" and parent.definition.bases
    if not node.flags & OVERRIDE and not in_implementation:
        return False
    return not members.overridden(node) and (
        bool(node.flags & OVERRIDE) or _has_outside_base(parent)
    )


def _has_outside_base(part: Node) -> bool:
    found = [members.head(part.file, term) for term in part.definition.bases]
    return any(type(base) is not Instance or base.node.file.in_library for base in found)


def _may_be_called_from_outside(node: Node) -> str:
    from .tests import is_test_case  # Most definitions have a use, and do not get here.

    if is_test_case(node):
        return "The test runner calls it."
    conventions = conventions_of(node.file.rules.family)
    is_start = node.name in _PROGRAM_STARTS or (node.name == "init" and conventions.is_compiled)
    if is_start and node.kind in CALLABLE_KINDS:
        return "It may run when the program starts."
    if names := registering_decorators(node):
        return f"It is marked with `{names[0]}`, so a framework may use it."
    holder = node if node.kind in TYPE_KINDS else members.holder(node)
    if holder is None or (node.flags & PRIVATE and conventions.is_compiled):
        return ""
    if conventions.has_implicit_interfaces and node.kind == "method":
        return "It is exported, so outside code may call it through an interface."
    if holder is not node and (names := registering_decorators(holder)):
        return f"`{holder.name}` is marked with `{names[0]}`, so a framework may use it."
    if may_serve_outside_base(node, holder):
        return f"`{holder.name}` has a base outside the repository, whose code may use it."
    return ""


def may_serve_outside_base(node: Node, holder: Node) -> bool:
    conventions, lineage = conventions_of(node.file.rules.family), members.lineage(holder)
    if conventions.has_impl_blocks or (node.flags & STATIC and conventions.is_compiled):
        return False
    standard = [each for each in lineage.types if each.file.in_library]
    if node is not holder and any(members.declared_in(each, node.name) for each in standard):
        return True
    outside = [name.rpartition(".")[2] for name in lineage.externals if name != "object"]
    return not lineage.complete or not checks_for(node.file).marker_bases.issuperset(outside)
