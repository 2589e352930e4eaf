"""Rust: paths, types and patterns.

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
    FUNCTION,
    IMPORT,
    INHERIT,
    MEMBER,
    MODULE,
    NAME,
    READ,
    SELF,
    TUPLE,
    TYPE,
    UNKNOWN,
)
from ..common.extractor import Extractor, on

_NAMES = ("identifier", "type_identifier")
_PRELUDE_PAYLOADS = {"Some": 0, "Ok": 0, "Err": 1}


class RustPaths(Extractor):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.modules: list[int] = []  # the inline modules around the walk
        self.self_name = UNKNOWN  # the term that names the type of the impl being visited

    # Paths

    @on("identifier", role=True)
    def identifier(self, node: Node, role: int = READ) -> int:
        if not self.source[node.start_byte : node.start_byte + 1].isupper():
            return self.name(node, role)
        value = self.type_identifier(node, role)
        is_unit_struct = role == READ and not self.text(node).isupper()
        return self.apply(value, ()) if is_unit_struct else value

    @on("type_identifier", role=True)
    def type_identifier(self, node: Node, role: int = TYPE) -> int:
        text = self.text(node)
        if text == "Self":
            if role in (CALL, CONSTRUCT):
                return self.site(BOUND, text, node.start_point[0] + 1, role, self.self_name)
            return self.term(SELF)
        if text == "_":
            return UNKNOWN
        return self.name(node, role) if text[:1].isupper() else self.item_name(node, role)

    def item_name(self, node: Node, role: int) -> int:
        """A name that no local variable can hide."""
        text = self.text(node)
        if self.scope.get(text, -1) < 0:
            return self.name(node, role)
        return self.site(NAME, text, node.start_point[0] + 1, role)

    @on("scoped_identifier", role=True)
    def scoped(self, node: Node, role: int = READ) -> int:
        children = node.named_children
        path, name = children[0], children[-1]
        if len(children) == 1:
            return self.with_role(self.module_term("::" + self.text(name)), role)
        if name.type == "super":
            return self.with_role(self.above(self.qualifier(path)), role)
        outer = self.qualifier(path)
        if role in (CALL, READ) and not self.names[outer][:1].islower():
            outer = self.term(CLASS_OF, outer)
        return self.member(outer, name, role)

    @on("scoped_type_identifier", role=True)
    def scoped_type(self, node: Node, role: int = TYPE) -> int:
        return self.scoped(node, role)

    def qualifier(self, node: Node) -> int:
        kind = node.type
        if kind in _NAMES:
            return self.type_identifier(node)
        if kind == "crate":
            return self.module_term("crate")
        if kind == "self":
            return self.inline_module(len(self.modules))
        if kind == "super":
            return self.inline_module(len(self.modules) - 1)
        return self.visit_as(node, TYPE)

    def inline_module(self, depth: int) -> int:
        if depth > 0:
            return self.term(DEFINITION, self.modules[depth - 1])
        return self.module_term("super" if depth else "self")

    def above(self, module: int) -> int:
        term = self.terms[module]
        if term.op == DEFINITION:
            return self.inline_module(self.modules.index(term.target))
        return self.step(module, "super", TYPE)

    def module_term(self, specifier: str) -> int:
        return self.site(MODULE, specifier, 0, IMPORT)

    # Types

    @on("primitive_type")
    def primitive(self, node: Node) -> int:
        text = self.text(node)
        return self.builtin("Str" if text == "str" else text)

    @on("reference_type", "pointer_type", "higher_ranked_trait_bound", "type_binding", role=True)
    def wrapped_type(self, node: Node, role: int = TYPE) -> int:
        return self.visit_as(node.child_by_field_name("type"), role)

    @on("dynamic_type", "abstract_type")
    def trait_type(self, node: Node) -> int:
        return self.visit_as(node.child_by_field_name("trait"), TYPE)

    @on("bracketed_type", "qualified_type")
    def qualified_type(self, node: Node) -> int:
        """In `<T as Trait>`, a type parameter may not be bounded by the trait."""
        types = [self.visit_as(part, TYPE) for part in self.parts(node)]
        return next((found for found in types if self.terms[found].role == TYPE), UNKNOWN)

    @on("generic_type", "generic_type_with_turbofish", role=True)
    def generic_type(self, node: Node, role: int = TYPE) -> int:
        name = node.child_by_field_name("type")
        generic = self.qualifier(name) if name and role == TYPE else self.visit_as(name, role)
        arguments = self.type_arguments(node)
        return self.apply(generic, arguments) if arguments and role in (TYPE, INHERIT) else generic

    def type_arguments(self, node: Node) -> list[int]:
        written = self.parts(node.child_by_field_name("type_arguments"))
        return [self.visit_as(part, TYPE) for part in written if part.type != "lifetime"]

    def collected(self, node: Node, element: int) -> int:
        """The type that `collect` makes of such elements, with each `_` filled in."""
        if node.type != "generic_type":
            return element if self.text(node) == "_" else self.visit_as(node, TYPE)
        generic = self.visit_as(node.child_by_field_name("type"), TYPE)
        name, arguments = self.names[generic], []
        for at, written in enumerate(self.parts(node.child_by_field_name("type_arguments"))):
            is_split = name.endswith(("Result", "Option", "Map"))
            arguments.append(
                self.collected(written, self.item(element, at) if is_split else element)
            )
        return self.apply(generic, arguments)

    @on("array_type")
    def array_type(self, node: Node) -> int:
        self.visit(node.child_by_field_name("length"))
        return self.builtin("Slice", self.visit_as(node.child_by_field_name("element"), TYPE))

    @on("tuple_type")
    def tuple_type(self, node: Node) -> int:
        items = tuple([self.visit_as(part, TYPE) for part in self.parts(node)])
        is_parenthesized = len(items) == 1 and node.child_count == 3
        return items[0] if is_parenthesized else self.term(TUPLE, arguments=items)

    @on("function_type")
    def function_type(self, node: Node) -> int:
        parameters = [
            self.visit_as(
                part.child_by_field_name("type") if part.type == "parameter" else part, TYPE
            )
            for part in self.parts(node.child_by_field_name("parameters"))
        ]
        result = self.visit_as(node.child_by_field_name("return_type"), TYPE)
        return self.term(FUNCTION, result, tuple(parameters))

    @on("bounded_type", "trait_bounds")
    def bounds(self, node: Node) -> int:
        return self.all_of([self.visit_as(part, TYPE) for part in self.parts(node)])

    def all_of(self, bounds: list[int]) -> int:
        """Beside a function type, the other bounds are markers such as `Send`."""
        callables = [bound for bound in bounds if self.terms[bound].op == FUNCTION]
        return callables[0] if callables else self.union(bounds)

    # Patterns

    def bind(self, pattern: Node | None, value: int) -> None:
        if pattern is None:
            return
        kind = pattern.type
        if kind == "identifier":
            name = self.text(pattern)
            if not name[:1].isupper():
                self.scope[name] = value
            elif name != "None":
                self.name(pattern)
        elif kind == "tuple_struct_pattern":
            self.bind_positions(pattern, value)
        elif kind == "struct_pattern":
            self.bind_fields(pattern, value)
        elif kind == "tuple_pattern":
            for position, item in self.positions(pattern):
                self.bind(item, self.item(value, position) if position >= 0 else UNKNOWN)
        elif kind == "slice_pattern":
            for item in self.parts(pattern):
                self.bind(item, value if item.type == "captured_pattern" else self.item(value, 0))
        elif kind in ("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern"):
            for part in pattern.named_children:
                self.bind(part, value)
        elif kind == "or_pattern":
            for part in pattern.named_children[::-1]:
                self.bind(part, value)
        else:
            self.visit(pattern)

    @staticmethod
    def positions(pattern: Node, first: int = 0) -> list[tuple[int, Node]]:
        """The items of a tuple pattern. After `..` their position is not known, and is -1."""
        found: list[tuple[int, Node]] = []
        position = 0
        for child in pattern.children[first:]:
            kind = child.type
            if kind == "remaining_field_pattern":
                position = -1
            elif kind == ",":
                position += position >= 0
            elif child.is_named and not child.is_extra:
                found.append((position, child))
        return found

    def bind_positions(self, pattern: Node, value: int) -> None:
        if (path := pattern.child_by_field_name("type")) is None:
            return
        payload = _PRELUDE_PAYLOADS.get(self.text(path))
        shape = self.qualifier(path) if payload is None else UNKNOWN
        for position, item in self.positions(pattern, 1):
            if payload is None:
                self.bind(item, self.part_of(shape, str(position), 0, value))
            else:
                self.bind(item, self.item(value, payload))

    def bind_fields(self, pattern: Node, value: int) -> None:
        shape = self.visit_as(pattern.child_by_field_name("type"), TYPE)
        for field in pattern.named_children:
            if field.type == "field_pattern" and (name := field.child_by_field_name("name")):
                held = self.part_of(shape, self.text(name), name.start_point[0] + 1, value)
                if inner := field.child_by_field_name("pattern"):
                    self.bind(inner, held)
                else:
                    self.scope[self.text(name)] = held

    def part_of(self, shape: int, name: str, line: int, whole: int, role: int = READ) -> int:
        """A field of the struct or variant `shape`. The argument gives its type arguments."""
        part = self.site(MEMBER, name, line, role, shape)
        self.terms[part].arguments = (whole,)
        return part
