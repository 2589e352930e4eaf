"""Ruby: assignments, which define constants and fields, and give local variables their types."""

from tree_sitter import Node

from ...facts import CALL, MEMBER, SPREAD, STATIC, TOP, UNKNOWN, WRITE
from ..common.extractor import on
from .calls import note_receiver
from .definitions import define_constant, inherit, read_class_body
from .extractor import CONSTANTS, RubyExtractor
from .macros import define_accessors

_CLASS_MAKERS = ("Class.new", "Struct.new", "Data.define", "Module.new")


def _assign_to(walk: RubyExtractor, target: Node, value: int, whole: Node) -> int:
    """Assign to a target. Gives the site that is written to, if there is one."""
    kind = target.type
    if kind == "identifier":
        walk.scope[walk.text(target)] = value
    elif kind in ("left_assignment_list", "destructured_left_assignment", "rest_assignment"):
        for position, part in enumerate(walk.parts(target)):
            bind_target(walk, part, walk.item(value, position), whole)
    elif kind == "call" and (method := target.child_by_field_name("method")):
        holder = walk.visit(target.child_by_field_name("receiver"))
        line = method.start_point[0] + 1
        site = walk.site(MEMBER, walk.text(method) + "=", line, CALL, holder)
        walk.terms[site].arguments = (value,)
        note_receiver(walk, site, target.child_by_field_name("receiver"))
        return site
    elif kind == "element_reference":
        whole_value, *_ = [walk.visit(part) for part in target.named_children]
        if whole_value:
            site = walk.site(MEMBER, "[]=", target.start_point[0] + 1, CALL, whole_value)
            walk.terms[site].flags |= SPREAD
    else:
        return walk.visit_as(target, WRITE)
    return UNKNOWN


@on("assignment", "operator_assignment")
def visit_assignment(walk: RubyExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return walk.descend(node)
    if left.type in CONSTANTS:
        return _constant_assignment(walk, left, right, node)
    before = UNKNOWN
    if left.type == "identifier":
        before = walk.scope.setdefault(walk.text(left), UNKNOWN)
    value = walk.visit(right)
    if node.type == "assignment":
        bind_target(walk, left, value, node)
        return value
    is_default = (node.child_by_field_name("operator") or node).type in ("||=", "&&=")
    value = walk.union((before, value)) if is_default else before
    site = bind_target(walk, left, value, node)
    written = walk.terms[site]
    if site and written.role == CALL:  # `a.b += 1` reads before it writes
        walk.site(MEMBER, walk.names[site][:-1], written.line, CALL, written.target)
    return value


def _constant_assignment(walk: RubyExtractor, left: Node, right: Node, whole: Node) -> int:
    maker = walk.parts(right)[:2] if right.type == "call" else []
    made = ".".join([walk.text(part).lstrip(":") for part in maker])
    if made not in _CLASS_MAKERS:
        index = define_constant(walk, left, "constant", whole)
        first = len(walk.terms)
        value = walk.definitions[index].value = walk.visit(right)
        if walk.definitions[index].parent == walk.owner:
            for term in walk.terms[first:]:
                if term.line and term.owner == walk.owner:
                    term.owner = index
        return value
    index = define_constant(walk, left, "trait" if made == "Module.new" else "class", whole)
    arguments = walk.parts(right.child_by_field_name("arguments"))
    if made == "Class.new":
        inherit(walk, index, arguments[0] if arguments else None)
    elif made != "Module.new":
        walk.definitions[index].bases = (walk.builtin("Struct"),)
        outer, saved = walk.enter(index, local=False), walk.body_state()
        walk.class_index, walk.member_flags, walk.section = index, 0, ""
        define_accessors(
            walk, "attr_accessor" if made == "Struct.new" else "attr", arguments, whole
        )
        walk.restore(saved)
        walk.leave(outer)
    if block := right.child_by_field_name("block"):
        read_class_body(walk, index, block)
    return UNKNOWN


def bind_target(walk: RubyExtractor, target: Node, value: int, whole: Node) -> int:
    """The first `@x = ...` defines the field; later ones add to what it may hold."""
    if target.type in CONSTANTS:  # one of several on the left
        walk.definitions[define_constant(walk, target, "constant", whole)].value = value
        return UNKNOWN
    site = _assign_to(walk, target, value, whole)
    if not site or not target.type.endswith("_variable"):
        return site
    # A block in a class's body, such as a callback or a test, is mostly run by an instance.
    is_callback = walk.assumed and walk.method_index == TOP
    on_class = walk.on_class and target.type == "instance_variable" and not is_callback
    key = (walk.class_index, walk.names[site], on_class)
    if (index := walk.fields.get(key)) is None:
        index = walk.fields[key] = walk.define(target, "field", whole, STATIC if on_class else 0)
        walk.definitions[index].parent = walk.class_index
        walk.terms[site].line = 0
    walk.definitions[index].value = walk.union((walk.definitions[index].value, value))
    return site
