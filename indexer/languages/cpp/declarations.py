"""C++: namespaces, templates and classes."""

from tree_sitter import Node

from ...facts import CONSTRUCT, IMPORT, PRIVATE, READ, TYPE, UNKNOWN, WRITE
from ..c.declarations import declare_forward, visit_tagged
from ..c.declarators import declarator
from ..common.children import first_child
from ..common.extractor import on
from .expressions import with_arguments
from .extractor import CppExtractor
from .names import visit_this


@on("namespace_definition")
def visit_namespace(walk: CppExtractor, node: Node) -> int:
    """What a nameless or inline namespace holds belongs to the one around it."""
    name, access = node.child_by_field_name("name"), walk.access
    outer = walk.enter(walk.owner, local=False)
    if name is None:
        walk.access = PRIVATE
    elif not walk.source.startswith(b"inline", node.start_byte):
        for part in _namespace_names(walk, name):
            walk.owner = walk.define(part, "namespace", node)
    walk.visit(node.child_by_field_name("body"))
    walk.leave(outer)
    walk.access = access
    return UNKNOWN


def _namespace_names(walk: CppExtractor, node: Node) -> list[Node]:
    if node.type != "nested_namespace_specifier":
        return [node]
    return [name for part in node.named_children for name in _namespace_names(walk, part)]


@on("namespace_alias_definition")
def visit_namespace_alias(walk: CppExtractor, node: Node) -> int:
    alias, *_, written = node.named_children
    term = UNKNOWN
    for name in _namespace_names(walk, written):
        term = walk.member(term, name, TYPE) if term else walk.name(name, TYPE)
    walk.add_import(walk.text(alias), term)
    return UNKNOWN


@on("using_declaration")
def visit_using(walk: CppExtractor, node: Node) -> int:
    for written in node.named_children[-1:]:
        if b"namespace" in walk.source[node.start_byte : written.start_byte]:
            walk.add_import("*", walk.visit_as(written, TYPE))
        else:
            term = walk.visit_as(written, IMPORT)
            if walk.names[term] and not walk.in_type:
                walk.add_import(walk.names[term], term)
    return UNKNOWN


@on("template_declaration")
def visit_template(walk: CppExtractor, node: Node) -> int:
    listed, *declared = node.named_children
    names = []
    for item in listed.named_children:
        inner = item.child_by_field_name("declarator")
        name = declarator(inner).name if inner else item.child_by_field_name("name")
        name = name or first_child(item)
        names.append(walk.text(name) if name else "")
    walk.templates.append(names)
    for item in declared:
        if item.type.endswith("_specifier") and not item.child_by_field_name("body"):
            declare_forward(walk, item.child_by_field_name("name"))
        elif item.type != "requires_clause":
            scope, walk.scope = walk.scope, walk.scope.copy()
            walk.visit(item)
            walk.scope = scope
    walk.templates = []
    return UNKNOWN


@on("alias_declaration", "concept_definition")
def visit_alias(walk: CppExtractor, node: Node) -> int:
    index = walk.declare(node.child_by_field_name("name"), "type", node, walk.access)
    outer = walk.enter(index, local=False)
    walk.take_template(index)
    walk.definitions[index].type = walk.visit_as(node.named_children[-1], TYPE)
    walk.leave(outer)
    return UNKNOWN


@on("class_specifier", role=True)
def visit_class(walk: CppExtractor, node: Node, role: int = READ) -> int:
    return visit_tagged(walk, node, role)


@on("access_specifier")
def visit_access_specifier(walk: CppExtractor, node: Node) -> int:
    walk.access = PRIVATE if walk.text(node) == "private" else 0
    return UNKNOWN


@on("friend_declaration")
def visit_friend(walk: CppExtractor, node: Node) -> int:
    """A friend with a body is a function of the namespace around the class."""
    outer, access = walk.enter(walk.owner, local=False), walk.access
    for item in node.named_children:
        if item.type == "function_definition":
            while walk.in_type:
                walk.owner, walk.access = walk.definitions[walk.owner].parent, 0
            walk.visit(item)
        elif item.type != "declaration":
            walk.visit_as(item, TYPE)
    walk.leave(outer)
    walk.access = access
    return UNKNOWN


@on("field_initializer")
def visit_initializer(walk: CppExtractor, node: Node) -> int:
    """The class may be in another file, so the name is tried as a field and as a base."""
    name, *_, passed = node.named_children
    if name.type != "field_identifier":
        return with_arguments(walk, walk.visit_as(name, CONSTRUCT), passed)
    own = visit_this(walk, node)
    walk.member(own, name, WRITE)
    if walk.text(name).endswith("_"):
        return walk.descend(passed)
    return with_arguments(walk, walk.member(own, name, CONSTRUCT), passed)
