"""Rust: names and paths.

A MODULE term is "crate", "self" or "super" as seen from the file's top, or "::name" for a crate.
A path's qualifier has the role TYPE, since modules and types share a namespace that values do not.
"""

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CLASS_OF,
    CONSTRUCT,
    DEFINITION,
    IMPORT,
    MODULE,
    NAME,
    READ,
    SELF,
    TYPE,
    UNKNOWN,
)
from ..common.extractor import on
from .extractor import RustExtractor

_NAMES = ("identifier", "type_identifier")


@on("identifier", role=True)
def visit_identifier(walk: RustExtractor, node: Node, role: int = READ) -> int:
    if not walk.source[node.start_byte : node.start_byte + 1].isupper():
        return walk.name(node, role)
    value = visit_type_identifier(walk, node, role)
    is_unit_struct = role == READ and not walk.text(node).isupper()
    return walk.apply(value, ()) if is_unit_struct else value


@on("type_identifier", role=True)
def visit_type_identifier(walk: RustExtractor, node: Node, role: int = TYPE) -> int:
    text = walk.text(node)
    if text == "Self":
        if role in (CALL, CONSTRUCT):
            return walk.site(BOUND, text, node.start_point[0] + 1, role, walk.self_name)
        return walk.term(SELF)
    if text == "_":
        return UNKNOWN
    return walk.name(node, role) if text[:1].isupper() else item_name(walk, node, role)


def item_name(walk: RustExtractor, node: Node, role: int) -> int:
    """A name that no local variable can hide."""
    text = walk.text(node)
    if walk.scope.get(text, -1) < 0:
        return walk.name(node, role)
    return walk.site(NAME, text, node.start_point[0] + 1, role)


@on("scoped_identifier", role=True)
def visit_scoped(walk: RustExtractor, node: Node, role: int = READ) -> int:
    children = node.named_children
    path, name = children[0], children[-1]
    if len(children) == 1:
        return walk.with_role(_module_term(walk, "::" + walk.text(name)), role)
    if name.type == "super":
        return walk.with_role(parent_module(walk, read_qualifier(walk, path)), role)
    outer = read_qualifier(walk, path)
    if role in (CALL, READ) and not walk.names[outer][:1].islower():
        outer = walk.term(CLASS_OF, outer)
    return walk.member(outer, name, role)


@on("scoped_type_identifier", role=True)
def visit_scoped_type(walk: RustExtractor, node: Node, role: int = TYPE) -> int:
    return visit_scoped(walk, node, role)


def read_qualifier(walk: RustExtractor, node: Node) -> int:
    kind = node.type
    if kind in _NAMES:
        return visit_type_identifier(walk, node)
    if kind in ("crate", "self", "super"):
        return module_of_keyword(walk, kind)
    return walk.visit_as(node, TYPE)


def module_of_keyword(walk: RustExtractor, word: str) -> int:
    if word == "crate":
        return _module_term(walk, "crate")
    return _inline_module(walk, len(walk.modules) - (word == "super"))


def _inline_module(walk: RustExtractor, depth: int) -> int:
    if depth > 0:
        return walk.term(DEFINITION, walk.modules[depth - 1])
    return _module_term(walk, "super" if depth else "self")


def parent_module(walk: RustExtractor, module: int) -> int:
    term = walk.terms[module]
    if term.op == DEFINITION:
        return _inline_module(walk, walk.modules.index(term.target))
    return walk.step(module, "super", TYPE)


def _module_term(walk: RustExtractor, specifier: str) -> int:
    return walk.site(MODULE, specifier, 0, IMPORT)
