"""Python: classes, functions, lambdas and type aliases."""

import re

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASSIGNED,
    ASYNC,
    CALL,
    CLASS_OF,
    DECLARATION,
    DECORATE,
    DEFINITION,
    EITHER,
    INHERIT,
    KEYWORD_ONLY,
    OPTIONAL,
    OVERRIDE,
    POSITIONAL_ONLY,
    PROPERTY,
    RECEIVER,
    REST,
    REST_KEYWORDS,
    SELF,
    STATIC,
    TYPE,
    UNKNOWN,
    WRAPPED,
    Parameter,
)
from ..common import constants
from ..common.extractor import on
from .extractor import PythonExtractor

_DECORATOR_FLAGS = {
    "staticmethod": STATIC,
    "classmethod": STATIC | RECEIVER,
    "abstractmethod": ABSTRACT,
    "overload": DECLARATION,
    "override": OVERRIDE,
    "final": 0,
    "setter": PROPERTY | DECLARATION,
    "deleter": PROPERTY | DECLARATION,
}
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_SPLATS = {"list_splat_pattern": REST, "dictionary_splat_pattern": REST_KEYWORDS}


@on("decorated_definition")
def visit_decorated(walk: PythonExtractor, node: Node) -> int:
    flags, first_term = 0, len(walk.terms)
    for decorator in node.named_children:
        if decorator.type == "decorator" and (applied := walk.first_part(decorator)):
            term = walk.visit_as(applied, CALL if applied.type == "call" else DECORATE)
            word = walk.names[term]
            if word in ("setter", "deleter"):  # a part of the property, not a use of it
                walk.drop_sites(first_term)
            is_property = word.lower().endswith("property")
            flags |= _DECORATOR_FLAGS.get(word, PROPERTY if is_property else WRAPPED)
    for term in walk.terms[first_term:]:
        if term.line:
            term.owner = len(walk.definitions)
    definition = node.child_by_field_name("definition")
    if definition is None:
        return UNKNOWN
    define = visit_class if definition.type == "class_definition" else visit_function
    return define(walk, definition, node, flags)


@on("class_definition")
def visit_class(
    walk: PythonExtractor, node: Node, whole: Node | None = None, flags: int = 0
) -> int:
    name = node.child_by_field_name("name")
    around = walk.scope.copy()
    index = walk.declare(name, "class", whole or node, flags | walk.conditional)
    add_to_class_scope(walk, index)
    visible = walk.class_locals if walk.in_class_body() else walk.scope
    outer = walk.enter(index, local=False)
    walk.scope = around
    generics = _read_generics(walk, index, node)
    bases: list[int] = []
    for base in walk.parts(node.child_by_field_name("superclasses")):
        if base.type == "keyword_argument":
            walk.visit(base.child_by_field_name("value"))
            walk.definitions[index].flags |= WRAPPED
        else:
            bases.append(walk.visit_as(base, INHERIT))
    walk.definitions[index].bases = tuple(bases)
    saved = walk.class_index, walk.class_locals, walk.conditional
    walk.class_index, walk.class_locals, walk.conditional = index, visible | generics, 0
    walk.scope = walk.class_locals.copy()
    walk.visit(node.child_by_field_name("body"))
    walk.class_index, walk.class_locals, walk.conditional = saved
    walk.leave(outer)
    return UNKNOWN


@on("function_definition")
def visit_function(
    walk: PythonExtractor, node: Node, whole: Node | None = None, flags: int = 0
) -> int:
    name = node.child_by_field_name("name")
    is_method = walk.in_class_body()
    if is_method and not flags & STATIC:
        flags |= RECEIVER
    if walk.source.startswith(b"async", node.start_byte):
        flags |= ASYNC
    index = walk.declare(name, "function", whole or node, flags | walk.conditional)
    definition = walk.definitions[index]
    if is_method:
        definition.kind = "constructor" if definition.name == "__init__" else "method"
        if definition.name in _IMPLICIT_CLASS_METHODS:
            definition.flags |= STATIC | RECEIVER
    outer = walk.enter(index, local=True)
    generics = _read_generics(walk, index, node)
    parameters, values = _read_parameters(walk, node.child_by_field_name("parameters"))
    definition.parameters = tuple(parameters)
    if returned := node.child_by_field_name("return_type"):
        definition.type = walk.visit_as(returned, TYPE)
    if is_method:
        walk.scope = walk.class_locals | generics
    names = [parameter.name for parameter in parameters]
    walk.scope.update(zip(names, values, strict=True))
    constants.bind_parameters(walk, index, names)
    if definition.name.startswith("test") or flags & WRAPPED:  # These may ask for values by name.
        walk.keywords.update(names)
    saved = walk.self_term, walk.conditional
    if definition.flags & RECEIVER and parameters and not parameters[0].flags & REST:
        walk.self_term = receiver = walk.term(SELF)
        if definition.flags & STATIC:
            receiver = walk.term(CLASS_OF, receiver)
        walk.scope[names[0]] = receiver
    since, walk.conditional = walk.free_count(), 0
    walk.visit(node.child_by_field_name("body"))
    walk.hoist(since)
    definition.value = walk.union(walk.results)
    walk.self_term, walk.conditional = saved
    walk.leave(outer)
    add_to_class_scope(walk, index)
    return UNKNOWN


def add_to_class_scope(walk: PythonExtractor, index: int) -> None:
    """A class body sees its own earlier members by their bare names."""
    if walk.in_class_body():
        name = walk.definitions[index].name
        earlier = walk.definitions[walk.fields.setdefault((walk.class_index, name), index)]
        if earlier.flags & ASSIGNED and walk.definitions[index].flags & PROPERTY:
            earlier.name = ""
        walk.scope[name] = -walk.term(DEFINITION, index)


def _read_generics(walk: PythonExtractor, index: int, node: Node) -> dict[str, int]:
    if (listed := node.child_by_field_name("type_parameters")) is None:
        return {}
    declared = walk.parts(listed)
    names = [re.split("[:=]", walk.text(item))[0].strip("* ") for item in declared]
    walk.add_generics(index, names)
    inner = [walk.parts(walk.first_part(item)) for item in declared]
    bounds = [walk.visit_as(pair[1], TYPE) if len(pair) == 2 else UNKNOWN for pair in inner]
    walk.definitions[index].generics = tuple(bounds)
    return {name: walk.scope[name] for name in names}


def _read_parameters(walk: PythonExtractor, node: Node | None) -> tuple[list[Parameter], list[int]]:
    """The parameters, and the term that each one's name stands for in the body."""
    found: list[Parameter] = []
    values: list[int] = []
    keyword_only = 0
    for item in node.named_children if node else ():
        kind = item.type
        if kind == "identifier":
            found.append(Parameter(walk.text(item), UNKNOWN, keyword_only))
            values.append(UNKNOWN)
        elif kind == "keyword_separator":
            keyword_only = KEYWORD_ONLY
        elif kind == "positional_separator":
            for parameter in found:
                parameter.flags |= POSITIONAL_ONLY
        elif not item.is_extra:
            name = item if kind in _SPLATS else walk.first_part(item) or item
            flags = _SPLATS.get(name.type, keyword_only)
            value = declared = walk.visit_as(item.child_by_field_name("type"), TYPE)
            if default := item.child_by_field_name("value"):
                flags |= OPTIONAL
                if given := walk.visit(default):
                    value = walk.value(EITHER, declared, (given,))
            if flags & REST:
                keyword_only, value = KEYWORD_ONLY, walk.builtin("list", declared)
            elif flags & REST_KEYWORDS:
                value = walk.builtin("dict", walk.builtin("str"), declared)
            found.append(Parameter(walk.text(name).lstrip("*"), declared, flags))
            values.append(value)
    return found, values


@on("lambda")
def visit_lambda(walk: PythonExtractor, node: Node) -> int:
    passed = walk.callback_types()
    parameters, values = _read_parameters(walk, node.child_by_field_name("parameters"))
    outer = walk.enter(walk.owner, local=True)
    for position, parameter in enumerate(parameters):
        walk.scope[parameter.name] = values[position] or passed(position)
    result = walk.visit(node.child_by_field_name("body"))
    walk.leave(outer)
    return walk.lambda_value([UNKNOWN] * len(parameters), result)


@on("type_alias_statement")
def visit_type_alias(walk: PythonExtractor, node: Node) -> int:
    name = node.child_by_field_name("left")
    while name and name.type != "identifier":
        name = walk.first_part(name)
    index = walk.declare(name, "type", node)
    outer = walk.enter(index, walk.local)
    walk.definitions[index].type = walk.visit_as(node.child_by_field_name("right"), TYPE)
    walk.leave(outer)
    return UNKNOWN
