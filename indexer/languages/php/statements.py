"""PHP: the statements that give variables their types."""

from tree_sitter import Node

from ...facts import ELEMENT, TOP, UNKNOWN, WRITE
from ..common.extractor import on
from .extractor import PhpExtractor
from .phpdoc import tag_type, tags_of


@on("foreach_statement")
def visit_foreach(walk: PhpExtractor, node: Node) -> int:
    parts = walk.parts(node)
    if len(parts) < 2:
        return walk.descend(node)
    element, target = walk.item(walk.visit(parts[0]), ELEMENT), parts[1]
    if target.type == "pair":
        _bind_variable(walk, target.named_children[0], UNKNOWN)
        target = target.named_children[-1]
    _bind_variable(walk, target, element)
    walk.conditionally(parts[2:])
    return UNKNOWN


@on("comment")
def visit_comment(walk: PhpExtractor, node: Node) -> int:
    for tag in tags_of(walk, node):
        if tag.word == "var":
            value, name = tag_type(walk, tag)
            following = node.next_named_sibling
            if following and following.type in ("expression_statement", "foreach_statement"):
                walk.asserted = (name or walk.text(following).partition(" ")[0], value)
            if name and value:
                walk.scope[name] = value
    return UNKNOWN


@on("expression_statement")
def visit_statement(walk: PhpExtractor, node: Node) -> int:
    walk.discarding(node)
    walk.asserted = ("", UNKNOWN)
    return UNKNOWN


@on("assignment_expression", "reference_assignment_expression")
@on("augmented_assignment_expression")
def visit_assignment(walk: PhpExtractor, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    asserted, value = walk.asserted, walk.visit(right)
    if left is None or right is None:
        return value
    walk.asserted = asserted
    if node.type == "augmented_assignment_expression":
        value = walk.union((walk.visit_as(left, WRITE), value))
        if left.type == "variable_name":
            walk.scope[walk.text(left)] = value
    elif right.type != "null" or left.type != "variable_name":
        _bind_variable(walk, left, value)
    return value


def _bind_variable(walk: PhpExtractor, target: Node, value: int) -> None:
    kind, text = target.type, walk.text(target)
    if kind == "variable_name":
        if walk.asserted[0] == text and walk.asserted[1]:
            value, walk.asserted = walk.asserted[1], ("", UNKNOWN)
        walk.scope[text] = value
    elif kind == "by_ref":
        _bind_variable(walk, target.named_children[-1], value)
    elif kind == "list_literal":
        position, is_keyed = 0, "=>" in text
        for part in target.children:
            if part.type == ",":
                position += 1
            elif part.is_named:
                _bind_variable(walk, part, UNKNOWN if is_keyed else walk.item(value, position))
    elif kind == "subscript_expression":
        whole, *keys = target.named_children
        for key in keys:
            walk.visit(key)
        before = walk.scope.get(walk.text(whole), UNKNOWN)
        _bind_variable(walk, whole, walk.union((before, walk.array_of(value))))
    else:
        written = walk.visit_as(target, WRITE)
        walk.scope.pop(text, None)
        index = walk.fields.get((walk.class_index, walk.names[written]), TOP)
        if index != TOP and value and text.startswith(("$this->", "self::", "static::")):
            field = walk.definitions[index]
            if not field.type and text.count("->") <= (1 if text.startswith("$") else 0):
                field.value = walk.union((field.value, value))


@on("catch_clause")
def visit_catch(walk: PhpExtractor, node: Node) -> int:
    caught = walk.visit(node.child_by_field_name("type"))
    if name := node.child_by_field_name("name"):
        walk.scope[walk.text(name)] = caught
    return walk.visit(node.child_by_field_name("body"))


@on("return_statement")
def visit_return(walk: PhpExtractor, node: Node) -> int:
    value = walk.last_value(node)
    walk.results.append(value)
    return UNKNOWN


@on("yield_expression")
def visit_yield(walk: PhpExtractor, node: Node) -> int:
    value = walk.last_value(node)
    is_whole = walk.text(node)[5:].split(maxsplit=1)[:1] == ["from"]
    walk.results.append(value if is_whole else walk.array_of(value))
    return UNKNOWN
