"""Ruby: classes, modules and methods.

A module has the kind "trait". What belongs to the class rather than to its instances is STATIC.
`class A::B` hangs under an extension named A.
"""

from tree_sitter import Node

from ...facts import (
    ASSUMED,
    BOUND,
    CLASS_OF,
    DEFINITION,
    HIDDEN,
    INHERIT,
    KEYWORD_ONLY,
    LOCAL,
    NAMESPACE,
    PRIVATE,
    REST,
    REST_KEYWORDS,
    SELF,
    STATIC,
    TOP,
    UNKNOWN,
    Import,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .calls import read_parameters
from .extractor import CONSTANTS, BodyState, RubyExtractor

ANYTHING = (Parameter("", flags=REST), Parameter("", flags=REST_KEYWORDS))


@on("class", "module")
def visit_class(walk: RubyExtractor, node: Node) -> int:
    if (path := node.child_by_field_name("name")) is None:
        return walk.descend(node)
    base = walk.parts(node.child_by_field_name("superclass"))
    index = define_constant(walk, path, "class" if node.type == "class" else "trait", node)
    inherit(walk, index, base[0] if base else None)
    read_class_body(walk, index, node)
    return UNKNOWN


def define_constant(walk: RubyExtractor, path: Node, kind: Kind, whole: Node) -> int:
    owner, scope = walk.owner, path.child_by_field_name("scope")
    if path.type == "scope_resolution":
        holder = walk.visit(scope) if scope else walk.term(NAMESPACE)
        for word in walk.text(path).split("::")[:-1]:
            walk.owner = walk.define(None, "extension", whole, LOCAL)
            walk.definitions[walk.owner].name = word
        walk.definitions[walk.owner].value = holder
    elif walk.method_index != TOP:
        walk.owner = walk.class_index
    index = walk.define(path.child_by_field_name("name") or path, kind, whole, walk.conditional)
    walk.owner = owner
    return index


def inherit(walk: RubyExtractor, index: int, base: Node | None) -> None:
    """A superclass is named from outside its subclass."""
    if base is None:
        return
    term = walk.visit_as(base, INHERIT)
    if base.type in CONSTANTS:
        line, walk.terms[term].line = walk.terms[term].line, 0
        term = walk.site(BOUND, walk.names[term], line, INHERIT, term)
        walk.terms[term].owner = index
    walk.definitions[index].bases = (term or walk.term(BOUND),)


def read_class_body(walk: RubyExtractor, index: int, node: Node) -> None:
    outer = walk.enter(index, local=False)
    saved = walk.body_state()
    walk.scope = {}
    walk.restore(
        BodyState(index, TOP, self_term=walk.term(CLASS_OF, walk.term(SELF)), on_class=True)
    )
    walk.visit(node.child_by_field_name("body"))
    walk.restore(saved)
    walk.leave(outer)


@on("singleton_class")
def visit_singleton_class(walk: RubyExtractor, node: Node) -> int:
    saved, subject = walk.body_state(), node.child_by_field_name("value")
    walk.member_flags, walk.section = _singleton_flags(walk, subject), ""
    walk.visit(node.child_by_field_name("body"))
    walk.restore(saved)
    return UNKNOWN


def _singleton_flags(walk: RubyExtractor, subject: Node | None) -> int:
    """STATIC for the class around the code; LOCAL for any other object."""
    own = walk.definitions[walk.class_index].name if walk.class_index != TOP else ""
    is_own = own and subject and walk.text(subject) in ("self", own)
    if is_own and walk.on_class and not walk.assumed:
        return STATIC
    walk.visit(subject)
    return LOCAL


@on("method", "singleton_method")
def visit_method(walk: RubyExtractor, node: Node) -> int:
    name, subject = node.child_by_field_name("name"), node.child_by_field_name("object")
    flags = _singleton_flags(walk, subject) if subject else walk.member_flags
    saved = walk.body_state()
    # The method of one object, or of whatever runs the block, has a type with no name.
    if flags & LOCAL:
        walk.class_index, flags = walk.define(None, "object", node), 0
    elif walk.assumed and walk.class_index != TOP:
        block = node.parent or node
        if block.id not in walk.block_types:
            walk.block_types[block.id] = walk.define(None, "object", block)
        walk.class_index, flags = walk.block_types[block.id], 0
    elif not subject and walk.section == "module_function" and walk.class_index != TOP:
        add_mixin(walk, "extend", walk.term(DEFINITION, walk.class_index))
    index = define_member(walk, walk.text(name) if name else "", name or node, node, flags)
    read_method_body(walk, index, node)
    walk.restore(saved)
    return UNKNOWN


def define_member(walk: RubyExtractor, name: str, at: Node, whole: Node, flags: int) -> int:
    kind = "function" if walk.class_index == TOP else "method"
    if name == "initialize" and kind == "method" and not flags & (STATIC | LOCAL):
        kind = "constructor"
    elif walk.section == "private" and whole.type != "singleton_method":
        flags |= PRIVATE
    index = walk.define(at, kind, whole, flags | walk.conditional)
    definition = walk.definitions[index]
    definition.name = name
    if not flags & LOCAL:  # as an accessor in `class << other` is
        definition.parent = walk.class_index
    return index


def read_method_body(walk: RubyExtractor, index: int, node: Node) -> None:
    definition, saved = walk.definitions[index], walk.body_state()
    outer = walk.enter(index, local=True)
    if node.type.endswith("method"):
        walk.scope = {}
    walk.method_index, walk.on_class = index, bool(definition.flags & STATIC)
    walk.self_term, walk.section, walk.conditional = receiver_of(walk, definition.flags), "", 0
    walk.assumed = ASSUMED if definition.flags & LOCAL or node.type == "lambda" else 0
    parameters = read_parameters(walk, node.child_by_field_name("parameters"))
    if parameters and not any(p.flags & (KEYWORD_ONLY | REST_KEYWORDS) for p in parameters):
        parameters.append(ANYTHING[1])  # keywords would arrive as one hash
    definition.parameters = tuple(parameters)
    last = walk.visit(node.child_by_field_name("body"))
    definition.value = walk.union((last, *walk.results))
    walk.restore(saved)
    walk.leave(outer)


def receiver_of(walk: RubyExtractor, flags: int) -> int:
    return walk.term(CLASS_OF, walk.term(SELF)) if flags & STATIC else walk.term(SELF)


def add_mixin(walk: RubyExtractor, word: str, term: int) -> None:
    walk.imports.append(Import(word, term, walk.class_index, HIDDEN))
