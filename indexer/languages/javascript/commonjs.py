"""JavaScript: CommonJS, prototypes, and the members that assignments add to classes and objects."""

from tree_sitter import Node

from ...facts import DEFINITION, IMPORT, INHERIT, MODULE, NAME, READ, TOP, UNION, UNKNOWN, Kind
from ..common.extractor import on
from ..typescript.assignments import add_member
from ..typescript.classes import initialize
from ..typescript.expressions import (
    add_value,
    open_value,
    visit_assignment,
    visit_call,
    visit_last_inside,
)
from ..typescript.functions import FUNCTIONS
from ..typescript.modules import export_as, export_value
from ..typescript.variables import read_declarators, read_variable
from .extractor import JavaScriptExtractor

_EXPORTS = ("exports", "module.exports")
_INHERITS = ("inherits", "setPrototypeOf")


@on("lexical_declaration", "variable_declaration")
def visit_exported_variables(walk: JavaScriptExtractor, node: Node) -> int:
    return read_declarators(walk, node, _read_exported_variable)


def _read_exported_variable(
    walk: JavaScriptExtractor, name: Node, node: Node, whole: Node, kind: Kind
) -> None:
    """`var app = module.exports = ...` defines `app`, and exports it."""
    value, aliases = node.child_by_field_name("value"), []
    while value and value.type == "assignment_expression" and name.type == "identifier":
        target = walk.text(value.named_children[0])
        if walk.local or not target.startswith(_EXPORTS):
            break
        aliases.append(target.rpartition(".")[2])
        value = value.child_by_field_name("right")
    if not aliases:
        read_variable(walk, name, node, whole, kind)
        return
    walk.is_module = True
    walk.exported.add(index := walk.declare(name, kind, whole))
    initialize(walk, index, whole, None, value, "function")
    for alias in dict.fromkeys(aliases):
        export_as(walk, alias, walk.site(NAME, walk.text(name), 0, IMPORT))


@on("parenthesized_expression", role=True)
def visit_maybe_cast(walk: JavaScriptExtractor, node: Node, role: int = READ) -> int:
    """`/** @type {T} */ (x)` is a cast."""
    if node.start_byte not in walk.comments.by_offset:
        return visit_last_inside(walk, node, role)
    declared, value = walk.documented_type(node), visit_last_inside(walk, node)
    return walk.with_role(declared or value, role)


@on("member_expression", "nested_identifier", role=True)
def visit_member_expression(walk: JavaScriptExtractor, node: Node, role: int = READ) -> int:
    if walk.source.startswith((b"exports.", b"module.exports."), node.start_byte):
        receiver, *_, name = node.named_children
        if walk.text(receiver) in _EXPORTS:
            return walk.member(walk.site(MODULE, "", 0, IMPORT), name, role)
    return walk.member_of_first(node, role)


@on("assignment_expression")
def visit_defining_assignment(walk: JavaScriptExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None or left.type != "member_expression":
        return visit_assignment(walk, node)
    receiver, key = left.named_children[0], left.named_children[-1]
    path, name = walk.text(receiver), walk.text(key)
    if path in _EXPORTS or (path, name) == ("module", "exports"):
        return _export_assignment(walk, name, node, right)
    if path == "this":
        return _assign_field(walk, key, node, right)
    head, _, rest = path.partition(".")
    holder = walk.definition_of(head) if rest in ("", "prototype") else None
    if holder is None:
        return visit_assignment(walk, node)
    if name == "prototype" and not rest:
        walk.definitions[holder].bases += (walk.visit(right),)
        return UNKNOWN
    if walk.local and right.type not in FUNCTIONS:
        return visit_assignment(walk, node)
    return add_member(walk, holder, key, node, right, on_prototype=bool(rest))


def _export_assignment(walk: JavaScriptExtractor, name: str, whole: Node, value: Node) -> int:
    walk.is_module = True
    outer, walk.owner = walk.owner, TOP
    if value.type == "assignment_expression":  # exports.a = exports.b = run
        walk.visit(value)
        inner = value
        while inner.type == "assignment_expression":
            inner = inner.named_children[-1]
        if inner.type == "identifier":
            export_value(walk, name, whole, inner)
    elif walk.text(value) not in ("void 0", "undefined", *_EXPORTS):
        export_value(walk, name, whole, value)
    walk.owner = outer
    index = walk.child(TOP, name)
    return UNKNOWN if index is None else walk.term(DEFINITION, index)


def _assign_field(walk: JavaScriptExtractor, key: Node, whole: Node, value: Node) -> int:
    """The first `this.x = ...` defines the field; later ones add to what it may hold."""
    holder = walk.holders.get(walk.this)
    if holder is None:
        return visit_assignment(walk, whole)
    if (index := walk.child(holder, walk.text(key))) is not None:
        held, field = visit_assignment(walk, whole), walk.definitions[index]
        if held and field.kind == "field" and walk.terms[field.value].op == UNION:
            add_value(walk, field.value, held)
        return held
    if walk.source.find(b".bind(this)", *value.byte_range) > 0:  # still the method
        return visit_assignment(walk, whole)
    index = walk.define(key, "field", whole)
    field = walk.definitions[index]
    field.parent = holder
    if value.type in FUNCTIONS:
        initialize(walk, index, whole, None, value, "method", walk.this)
        return walk.term(DEFINITION, index)
    field.type, field.value = walk.documented_type(whole), open_value(walk)
    if held := walk.visit_expecting(value, field.type):
        add_value(walk, field.value, held)
    return held


@on("call_expression")
def visit_inheriting_call(walk: JavaScriptExtractor, node: Node) -> int:
    """`inherits(A, B)`, and `Object.assign(A.prototype, ...)`, give a type its bases."""
    call = visit_call(walk, node)
    word, arguments = walk.names[call], walk.terms[call].arguments
    if (word in _INHERITS or word == "assign") and len(arguments) > 1:
        head, _, rest = walk.text(walk.parts(node.named_children[-1])[0]).partition(".")
        subtype = walk.definition_of(head) if rest == "prototype" or word == "inherits" else None
        if subtype is not None:
            walk.definitions[subtype].bases += arguments[1:]
            if word == "inherits" and (base := walk.terms[arguments[1]]).line and not base.role:
                base.role, base.owner = INHERIT, subtype
    return call
