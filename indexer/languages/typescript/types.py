"""TypeScript: types. One that the compiler computes is taken for the types it is made from."""

from collections.abc import Sequence

from tree_sitter import Node

from ...facts import (
    AWAIT,
    BOUND,
    CALL,
    CONSTRUCT,
    IMPORT,
    MODULE,
    NAME,
    READ,
    TUPLE,
    TYPE,
    UNKNOWN,
    VARIABLE,
)
from ...manifests import npm
from ..common.extractor import Extractor, on

INDEXED = "[]()"  # the member that gives `x[i]`
LOCAL_TYPE = "<"  # begins its key in a scope, since a value may have the same name

PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean"}
_SAME_MEMBERS = frozenset(
    ("Partial", "Required", "Readonly", "Omit", "Pick", "NonNullable", "NoInfer", "Exclude")
)
_WRAPPERS = ("type_annotation", "opting_type_annotation", "omitting_type_annotation", "constraint")
_WRAPPERS += ("adding_type_annotation", "type_predicate_annotation", "parenthesized_type")
_WRAPPERS += ("readonly_type", "optional_type", "rest_type", "default_type", "type_query")


class Types(Extractor):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.this = UNKNOWN
        self.library = self.site(MODULE, npm.LIBRARY, 0, IMPORT)
        self.builtins: dict[str, int] = {}

    @on("type_identifier", role=True)
    def type_name(self, node: Node, role: int = TYPE) -> int:
        name = self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        bound = self.scope.get(LOCAL_TYPE + name)
        if bound is not None and bound >= 0:
            return bound
        if bound is None and name in self.scope:
            bound = self.scope[name]
        if bound is not None and bound < 0:
            return self.site(BOUND, name, node.start_point[0] + 1, role, -bound)
        return self.site(NAME, name, node.start_point[0] + 1, role)

    def builtin(self, name: str, *arguments: int) -> int:
        """Found in the stubs alone, since modules do import things named `Array` or `String`."""
        if not (found := self.builtins.get(name)):
            found = self.builtins[name] = self.step(self.library, name, TYPE)
        return self.apply(found, arguments) if any(arguments) else found

    @on("nested_type_identifier", role=True)
    def qualified_type(self, node: Node, role: int = TYPE) -> int:
        parts = node.named_children
        return self.member(self.visit(parts[0]), parts[-1], role)

    @on("generic_type", role=True)
    def generic_type(self, node: Node, role: int = TYPE) -> int:
        parts = node.named_children
        generic = self.visit_as(parts[0], role)
        return self.applied(generic, self.visit_parts(parts[-1]))

    def applied(self, generic: int, arguments: Sequence[int]) -> int:
        if not arguments:
            return generic
        word = self.names[generic]
        if word in _SAME_MEMBERS or word == "Extract":
            return arguments[0]
        if word == "ReturnType" or word == "InstanceType":
            return self.with_role(arguments[0], CALL if word == "ReturnType" else CONSTRUCT)
        if word == "Awaited":
            return self.term(AWAIT, arguments[0])
        return self.apply(generic, arguments) if any(arguments) else generic

    @on(*_WRAPPERS)
    def wrapped_type(self, node: Node) -> int:
        for inner in node.named_children:
            if not inner.is_extra:
                if inner.type == "member_expression" and node.type != "type_query":
                    return self.visit_as(inner, TYPE)  # import("./x").Name
                return self.handlers[inner.kind_id](self, inner)
        return UNKNOWN

    @on("predefined_type")
    def primitive(self, node: Node) -> int:
        name = PRIMITIVES.get(self.text(node))
        return self.builtin(name) if name else UNKNOWN

    @on("this_type")
    def this_type(self, node: Node) -> int:
        return self.this

    @on("union_type", "intersection_type")
    def alternatives(self, node: Node) -> int:
        """An intersection has the members of all its sides, which is how a union is searched."""
        return self.union(self.visit_parts(node))

    @on("array_type")
    def array_type(self, node: Node) -> int:
        return self.builtin("Array", self.visit(node.named_children[0]))

    @on("tuple_type")
    def tuple_type(self, node: Node) -> int:
        items: list[int] = []
        for item in self.parts(node):
            value = self.visit(item.child_by_field_name("type") or item)
            if item.type == "rest_type":
                value = self.step(value, INDEXED, READ)
            items.append(value)
        return self.term(TUPLE, arguments=tuple(items))

    @on("lookup_type")
    def lookup_type(self, node: Node) -> int:
        parts = self.parts(node)
        return self.indexed(self.visit(parts[0]), parts[-1])

    def indexed(self, whole: int, index: Node) -> int:
        if index.type in ("literal_type", "number", "string"):
            text = self.text(index)
            if text.isdecimal() and len(text) < 4:
                return self.item(whole, int(text))
            return self.step(whole, text[1:-1] or INDEXED, READ)
        self.visit(index)
        return self.step(whole, INDEXED, READ)

    def element(self, iterable: int) -> int:
        return self.item(self.step(iterable, "[Symbol.iterator]"), 0)

    @on("conditional_type")
    def conditional_type(self, node: Node) -> int:
        scope, self.scope = self.scope, self.scope.copy()
        branches = self.visit_parts(node)[2:]
        self.scope = scope
        return self.union(branches)

    @on("infer_type")
    def infer_type(self, node: Node) -> int:
        name, *bound = node.named_children
        self.scope[LOCAL_TYPE + self.text(name)] = self.visit(bound[-1]) if bound else UNKNOWN
        return UNKNOWN

    @on("type_predicate")
    def type_predicate(self, node: Node) -> int:
        return self.builtin("TypeGuard", self.visit(node.child_by_field_name("type")))

    def type_parameters(self, node: Node, index: int | None) -> None:
        """Bind those of a definition or, without one, of a lambda or function type."""
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return
        declared = [item.named_children for item in listed.named_children if not item.is_extra]
        declared = [parts for parts in declared if parts]
        keys = [LOCAL_TYPE + self.text(parts[0]) for parts in declared]
        if index is None:
            self.scope.update([(key, self.term(VARIABLE)) for key in keys])
        else:
            self.add_generics(index, keys)
        bounds: list[int] = []
        for key, parts in zip(keys, declared, strict=True):
            # The constraint, or else the default.
            known = [found for part in parts[1:] if (found := self.visit(part))]
            bounds.append(known[0] if known else UNKNOWN)
            if index is None:
                self.terms[self.scope[key]].target = bounds[-1]
        if index is not None:
            self.definitions[index].generics = tuple(bounds)
