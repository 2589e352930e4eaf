"""Python: classes, functions, and the assignments that define variables and fields."""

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
    EXPORTED,
    HIDDEN,
    IMPORT,
    INHERIT,
    KEYWORD_ONLY,
    NAME,
    OPTIONAL,
    OVERRIDE,
    POSITIONAL_ONLY,
    PROPERTY,
    RECEIVER,
    REST,
    REST_KEYWORDS,
    SELF,
    STATIC,
    TOP,
    TYPE,
    UNKNOWN,
    WRAPPED,
    WRITE,
    Import,
    Parameter,
    Term,
)
from ..common.extractor import on
from .expressions import PythonValues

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
_ENUM = re.compile(r"\w*Enum|(Int)?Flag|(Text|Integer)?Choices")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")
_SPLATS = {"list_splat_pattern": REST, "dictionary_splat_pattern": REST_KEYWORDS}


class PythonDefinitions(PythonValues):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.conditional = 0
        self.class_index = TOP  # the class whose body or method is being visited
        self.class_locals: dict[str, int] = {}  # the scope around it, which its methods see
        self.self_term = UNKNOWN
        self.fields: dict[tuple[int, str], int] = {}
        self.globals: set[tuple[int, str]] = set()

    def export_all(self, names: Node | None) -> None:
        """Record `__all__`. One that is computed is recorded as "", which restricts nothing."""
        items = self.parts(names) if names and names.type in ("list", "tuple") else [None]
        for item in items:
            name, term = "", UNKNOWN
            if item and item.type == "string":
                name = self.string_content(item)
                term = self.site(NAME, name, item.start_point[0] + 1, IMPORT)
            else:
                self.visit(item or names)
            self.imports.append(Import(name, term, TOP, EXPORTED | HIDDEN))

    # Definitions

    @on("decorated_definition")
    def decorated(self, node: Node) -> int:
        flags, first_term = 0, len(self.terms)
        for decorator in node.named_children:
            if decorator.type == "decorator" and (applied := self.first_part(decorator)):
                term = self.visit_as(applied, CALL if applied.type == "call" else DECORATE)
                word = self.names[term]
                if word in ("setter", "deleter"):  # a part of the property, not a use of it
                    self.drop_sites(first_term)
                is_property = word.lower().endswith("property")
                flags |= _DECORATOR_FLAGS.get(word, PROPERTY if is_property else WRAPPED)
        for term in self.terms[first_term:]:
            if term.line:
                term.owner = len(self.definitions)
        definition = node.child_by_field_name("definition")
        if definition is None:
            return UNKNOWN
        define = self.class_ if definition.type == "class_definition" else self.function
        return define(definition, node, flags)

    @on("class_definition")
    def class_(self, node: Node, whole: Node | None = None, flags: int = 0) -> int:
        name = node.child_by_field_name("name")
        around = self.scope.copy()
        index = self.declare(name, "class", whole or node, flags | self.conditional)
        self.publish(index)
        visible = self.class_locals if self.in_class_body() else self.scope
        outer = self.enter(index, local=False)
        self.scope = around
        generics = self.generics(index, node)
        bases: list[int] = []
        for base in self.parts(node.child_by_field_name("superclasses")):
            if base.type == "keyword_argument":
                self.visit(base.child_by_field_name("value"))
                self.definitions[index].flags |= WRAPPED
            else:
                bases.append(self.visit_as(base, INHERIT))
        self.definitions[index].bases = tuple(bases)
        saved = self.class_index, self.class_locals, self.conditional
        self.class_index, self.class_locals, self.conditional = index, visible | generics, 0
        self.scope = self.class_locals.copy()
        self.visit(node.child_by_field_name("body"))
        self.class_index, self.class_locals, self.conditional = saved
        self.leave(outer)
        return UNKNOWN

    @on("function_definition")
    def function(self, node: Node, whole: Node | None = None, flags: int = 0) -> int:
        name = node.child_by_field_name("name")
        is_method = self.in_class_body()
        if is_method and not flags & STATIC:
            flags |= RECEIVER
        if self.source.startswith(b"async", node.start_byte):
            flags |= ASYNC
        index = self.declare(name, "function", whole or node, flags | self.conditional)
        definition = self.definitions[index]
        if is_method:
            definition.kind = "constructor" if definition.name == "__init__" else "method"
            if definition.name in _IMPLICIT_CLASS_METHODS:
                definition.flags |= STATIC | RECEIVER
        outer = self.enter(index, local=True)
        generics = self.generics(index, node)
        parameters = self.parameters(node.child_by_field_name("parameters"))
        definition.parameters = tuple([parameter for parameter, _ in parameters])
        definition.type = self.visit_as(node.child_by_field_name("return_type"), TYPE)
        if is_method:
            self.scope = self.class_locals | generics
        self.scope.update([(parameter.name, value) for parameter, value in parameters])
        saved = self.self_term, self.conditional
        if definition.flags & RECEIVER and parameters and not parameters[0][0].flags & REST:
            self.self_term = receiver = self.term(SELF)
            if definition.flags & STATIC:
                receiver = self.term(CLASS_OF, receiver)
            self.scope[parameters[0][0].name] = receiver
        since, self.conditional = self.free_count(), 0
        self.visit(node.child_by_field_name("body"))
        self.hoist(since)
        if not definition.type:
            definition.value = self.union(self.results)
        self.self_term, self.conditional = saved
        self.leave(outer)
        self.publish(index)
        return UNKNOWN

    def in_class_body(self) -> bool:
        return self.owner == self.class_index != TOP and not self.local

    def publish(self, index: int) -> None:
        """A class body sees its own earlier members by their bare names."""
        if self.in_class_body():
            name = self.definitions[index].name
            earlier = self.definitions[self.fields.setdefault((self.class_index, name), index)]
            if earlier.flags & ASSIGNED and self.definitions[index].flags & PROPERTY:
                earlier.name = ""
            self.scope[name] = -self.term(DEFINITION, index)

    def generics(self, index: int, node: Node) -> dict[str, int]:
        declared = self.parts(node.child_by_field_name("type_parameters"))
        if not declared:
            return {}
        names = [re.split("[:=]", self.text(item))[0].strip("* ") for item in declared]
        self.add_generics(index, names)
        inner = [self.parts(self.first_part(item)) for item in declared]
        bounds = [self.visit_as(pair[1], TYPE) if len(pair) == 2 else UNKNOWN for pair in inner]
        self.definitions[index].generics = tuple(bounds)
        return {name: self.scope[name] for name in names}

    def parameters(self, node: Node | None) -> list[tuple[Parameter, int]]:
        """Each parameter, with the term that its name stands for in the body."""
        found: list[tuple[Parameter, int]] = []
        keyword_only = 0
        for item in node.named_children if node else ():
            kind = item.type
            if kind == "identifier":
                found.append((Parameter(self.text(item), UNKNOWN, keyword_only), UNKNOWN))
            elif kind == "keyword_separator":
                keyword_only = KEYWORD_ONLY
            elif kind == "positional_separator":
                for parameter, _ in found:
                    parameter.flags |= POSITIONAL_ONLY
            elif not item.is_extra:
                name = item if kind in _SPLATS else self.first_part(item) or item
                flags = _SPLATS.get(name.type, keyword_only)
                value = declared = self.visit_as(item.child_by_field_name("type"), TYPE)
                if default := item.child_by_field_name("value"):
                    flags |= OPTIONAL
                    self.visit(default)
                if flags & REST:
                    keyword_only, value = KEYWORD_ONLY, self.builtin("list", declared)
                elif flags & REST_KEYWORDS:
                    value = self.builtin("dict", self.builtin("str"), declared)
                found.append((Parameter(self.text(name).lstrip("*"), declared, flags), value))
        return found

    @on("lambda")
    def lambda_(self, node: Node) -> int:
        passed = self.callback_types()
        parameters = self.parameters(node.child_by_field_name("parameters"))
        outer = self.enter(self.owner, local=True)
        for position, (parameter, value) in enumerate(parameters):
            self.scope[parameter.name] = value or passed(position)
        result = self.visit(node.child_by_field_name("body"))
        self.leave(outer)
        return self.lambda_value([UNKNOWN] * len(parameters), result)

    @on("type_alias_statement")
    def type_alias(self, node: Node) -> int:
        name = node.child_by_field_name("left")
        while name and name.type != "identifier":
            name = self.first_part(name)
        index = self.declare(name, "type", node)
        outer = self.enter(index, self.local)
        self.definitions[index].type = self.visit_as(node.child_by_field_name("right"), TYPE)
        self.leave(outer)
        return UNKNOWN

    # Assignments

    @on("assignment")
    def assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None:
            return self.descend(node)
        if self.owner == TOP and self.text(left) == "__all__":
            self.export_all(right)
            return UNKNOWN
        first_term, annotation = len(self.terms), node.child_by_field_name("type")
        if annotation and self.text(annotation).endswith("TypeAlias"):
            declared, value = UNKNOWN, self.term(CLASS_OF, self.visit_as(right, TYPE))
        else:
            declared, value = self.visit_as(annotation, TYPE), self.visit(right)
        if not self.local and left.type == "identifier":
            self.define_variable(left, node, declared, value, self.terms[first_term:])
        elif right is None or right.type != "none" or declared or not self.is_bound(left):
            self.bind(left, value, node, declared)
        return value

    @on("augmented_assignment")
    def augmented_assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and self.owner == TOP and self.text(left) == "__all__":
            self.export_all(right)
        else:
            self.visit_as(left, WRITE)
            self.visit(right)
        return UNKNOWN

    def is_bound(self, node: Node) -> bool:
        return node.type == "identifier" and self.text(node) in self.scope

    def define_variable(
        self, name: Node, whole: Node, declared: int, value: int, inside: list[Term]
    ) -> None:
        text = self.text(name)
        kind = "field" if self.in_class_body() else "constant" if text.isupper() else "variable"
        index = self.define(name, kind, whole, self.conditional)
        if kind == "field" and self.is_enum_member(text, whole):
            declared, value = UNKNOWN, self.term(SELF)
        self.definitions[index].type, self.definitions[index].value = declared, value
        for term in inside:
            if term.line:
                term.owner = index
        self.scope.pop(text, None)
        self.publish(index)

    def is_enum_member(self, name: str, assignment: Node) -> bool:
        """Whatever it is assigned, it is an instance of its class."""
        bases = self.definitions[self.class_index].bases
        if name[:1] == "_" or not any(_ENUM.fullmatch(self.names[base]) for base in bases):
            return False
        value = assignment.child_by_field_name("right")
        return value is not None and value.type != "lambda"

    def bind(self, target: Node, value: int, whole: Node, declared: int = UNKNOWN) -> None:
        kind = target.type
        if kind == "identifier":
            name = self.text(target)
            if (self.owner, name) in self.globals:
                self.name(target, WRITE)
            elif self.local or whole.type != "assignment":
                self.scope[name] = declared or value
            else:
                self.define_variable(target, whole, declared, value, [])
        elif kind in _PATTERNS:
            for position, item in enumerate(self.parts(target)):
                self.bind(item, self.item(value, position), whole)
        elif kind in ("list_splat_pattern", "as_pattern_target") and (
            inner := self.first_part(target)
        ):
            self.bind(inner, value if kind[0] == "a" else UNKNOWN, whole)
        else:
            written = self.visit_as(target, WRITE)
            if kind == "attribute" and self.terms[written].target == self.self_term != UNKNOWN:
                self.define_field(target, whole, declared, value, written)

    def define_field(self, target: Node, whole: Node, declared: int, value: int, site: int) -> None:
        """The first `self.x = ...` defines the field; later ones add to what it may hold."""
        key = (self.class_index, self.names[site])
        if (index := self.fields.get(key)) is None:
            name = target.child_by_field_name("attribute")
            index = self.fields[key] = self.define(name, "field", whole, ASSIGNED)
            self.definitions[index].parent = self.class_index
        field = self.definitions[index]
        if field.kind == "field":
            field.type = field.type or declared
            field.value = self.union((field.value, value))

    @on("global_statement")
    def global_(self, node: Node) -> int:
        for name in self.parts(node):
            self.globals.add((self.owner, self.text(name)))
            self.scope.pop(self.text(name), None)
        return UNKNOWN

    @on("named_expression")
    def walrus(self, node: Node) -> int:
        value = self.visit(node.child_by_field_name("value"))
        if name := node.child_by_field_name("name"):
            self.scope[self.text(name)] = value
        return value
