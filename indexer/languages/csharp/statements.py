"""C#: blocks, and the statements and patterns that give local variables their types."""

from tree_sitter import Node

from ...facts import TOP, UNKNOWN, WHOLE
from ..common import constants
from ..common.extractor import on
from .declarations import read_function
from .expressions import bind_variable, element_of
from .extractor import CSharpExtractor


@on("declaration_expression")
def visit_out_variable(walk: CSharpExtractor, node: Node) -> int:
    """`out var x` has the type of its parameter."""
    passed, declared = walk.callback_types(), walk.written(node)
    bind_variable(walk, node.child_by_field_name("name"), declared or passed(WHOLE))
    return declared


@on("declaration_pattern", "catch_declaration", "type_pattern")
def visit_declaration_pattern(walk: CSharpExtractor, node: Node) -> int:
    declared = walk.written(node)
    bind_variable(walk, node.child_by_field_name("name"), declared)
    return declared


@on("recursive_pattern")
def visit_recursive_pattern(walk: CSharpExtractor, node: Node) -> int:
    for part in walk.parts(node):
        if part.type.endswith("_clause"):
            walk.descend(part)
    return visit_declaration_pattern(walk, node)


@on("subpattern", "labeled_statement")
def visit_labeled(walk: CSharpExtractor, node: Node) -> int:
    return walk.visit(node.children[-1])


@on("variable_declaration")
def visit_local_variables(walk: CSharpExtractor, node: Node) -> int:
    declared = walk.written(node)
    for declarator in node.named_children[1:]:
        if parts := declarator.children:
            value = walk.visit_expecting(parts[-1], declared) if len(parts) > 2 else UNKNOWN
            bind_variable(walk, parts[0], constants.holding(walk, declared, value))
    return UNKNOWN


@on("foreach_statement")
def visit_for_each(walk: CSharpExtractor, node: Node) -> int:
    field = node.child_by_field_name
    declared, items = walk.written(node), walk.visit(field("right"))
    scope, walk.scope = walk.scope, walk.scope.copy()
    bind_variable(walk, field("left"), declared or element_of(walk, items))
    walk.visit(field("body"))
    walk.scope = scope
    return UNKNOWN


@on("from_clause", "join_clause", "let_clause")
def visit_range_variable(walk: CSharpExtractor, node: Node) -> int:
    parts, declared = walk.parts(node), walk.written(node)
    if node.child_by_field_name("type"):
        parts = parts[1:]
    name, *rest = parts or [None]
    value = walk.visit(rest[0]) if rest else UNKNOWN
    bind_variable(
        walk, name, declared or (value if node.type == "let_clause" else element_of(walk, value))
    )
    walk.scoped(*rest[1:])
    return UNKNOWN


@on("return_statement")
def visit_return(walk: CSharpExtractor, node: Node) -> int:
    for part in walk.parts(node):
        walk.results.append(walk.visit_expecting(part, walk.returns))
    return UNKNOWN


@on("compilation_unit")
def visit_compilation_unit(walk: CSharpExtractor, node: Node) -> int:
    """Top-level statements are the body of one function."""
    parts = node.named_children
    statements = [s for part in parts if part.type == "global_statement" for s in part.children]
    if statements:
        outer = walk.enter(TOP, local=True)
        _read_statements(walk, statements)
        walk.leave(outer)
    for part in parts:
        if part.type != "global_statement":
            walk.visit(part)
    return UNKNOWN


@on("block")
def visit_block(walk: CSharpExtractor, node: Node) -> int:
    scope, walk.scope = walk.scope, walk.scope.copy()
    _read_statements(walk, node.named_children)
    walk.scope = scope
    return UNKNOWN


def _read_statements(walk: CSharpExtractor, nodes: list[Node]) -> None:
    """A local function can be called before it is declared."""
    local = {
        node: walk.declare(node.child_by_field_name("name"), "function", node)
        for node in nodes
        if node.type == "local_function_statement"
    }
    for node in nodes:
        if local and node in local:
            read_function(walk, local[node], node)
        else:
            walk.handlers[node.kind_id](walk, node)
