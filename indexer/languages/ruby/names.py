"""Ruby: variables and constants. A name that is neither is a call."""

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CONSTRUCT,
    DEFINITION,
    MEMBER,
    NAME,
    NAMESPACE,
    READ,
    SELF,
    TOP,
    UNKNOWN,
)
from ..common.extractor import on
from .extractor import RubyExtractor


def variable_or_call(walk: RubyExtractor, node: Node) -> int:
    name = walk.text(node)
    bound = walk.scope.get(name)
    if bound is not None:
        return bound
    call = on_self(walk, name, node, CALL)
    return construct_own_class(walk, walk.self_term, None, node) if name == "new" else call


def on_self(walk: RubyExtractor, name: str, node: Node, role: int) -> int:
    op = MEMBER if walk.class_index != TOP else NAME
    site = walk.site(op, name, node.start_point[0] + 1, role, walk.self_term)
    walk.terms[site].flags |= walk.assumed
    return site


@on("self")
def visit_self(walk: RubyExtractor, node: Node) -> int:
    return walk.self_term


@on("instance_variable", "class_variable", role=True)
def visit_instance_variable(walk: RubyExtractor, node: Node, role: int = READ) -> int:
    if walk.class_index == TOP:
        return UNKNOWN
    site = on_self(walk, walk.text(node), node, role)
    if node.type == "class_variable":
        walk.terms[site].target = walk.term(SELF)
    return site


@on("constant", role=True)
def visit_constant(walk: RubyExtractor, node: Node, role: int = READ) -> int:
    return walk.unscoped(node, role)


@on("scope_resolution", role=True)
def visit_scoped_constant(walk: RubyExtractor, node: Node, role: int = READ) -> int:
    *scope, name = walk.parts(node)
    return walk.member(walk.visit(scope[0]) if scope else walk.term(NAMESPACE), name, role)


def symbol_text(walk: RubyExtractor, node: Node) -> str:
    """The name that a plain symbol or string spells, or ""."""
    if node.type in ("simple_symbol", "identifier", "operator", "setter", "constant"):
        return walk.text(node).removeprefix(":")
    if node.type in ("string", "delimited_symbol", "bare_symbol"):
        parts = node.named_children
        if len(parts) == 1 and parts[0].type == "string_content":
            return walk.text(parts[0])
    return ""


def construct_own_class(walk: RubyExtractor, holder: int, receiver: Node | None, word: Node) -> int:
    """`new` on the class that the code stands in is a site of that class."""
    own = walk.on_class if receiver is None else walk.text(receiver) == "self.class"
    if not own or walk.class_index == TOP or walk.definitions[walk.class_index].kind != "class":
        return walk.term(BOUND, holder, role=CONSTRUCT)
    target = walk.term(DEFINITION, walk.class_index)
    site = walk.site(BOUND, "new", word.start_point[0] + 1, CONSTRUCT, target)
    walk.terms[site].flags |= walk.assumed
    return site
