"""Java: imports and declarations. Types, expressions and statements are in java_values."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    DECORATE,
    INHERIT,
    OVERRIDE,
    PRIVATE,
    SPREAD,
    STATIC,
    TEST,
    TOP,
    UNKNOWN,
    WRAPPED,
    Kind,
)
from ..common.extractor import on
from ..common.respelling import Respelling
from .expressions import JavaValues

_TYPES: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
_MODIFIERS = {"static": STATIC, "private": PRIVATE, "abstract": ABSTRACT}
# Lombok adds constructors and accessors that the source does not show.
_GENERATING = "Data Value Builder SuperBuilder Getter Setter With UtilityClass"
_CONSTRUCTING = "AllArgsConstructor NoArgsConstructor RequiredArgsConstructor"
TEST_ANNOTATIONS = ("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate")
_ANNOTATIONS = {
    "Override": OVERRIDE,
    **dict.fromkeys(TEST_ANNOTATIONS, TEST),
    **dict.fromkeys(f"{_GENERATING} {_CONSTRUCTING}".split(), WRAPPED),
}
_BASE_LISTS = ("superclass", "super_interfaces", "extends_interfaces")


def _joined(name: bytes) -> bytes:
    return name.replace(b".", b"_")


class Java(JavaValues):
    grammar = "java"
    respellings = (
        # The pattern of a nested record becomes one name.
        Respelling(rb"\b(?:instanceof|case) (\w++(?:\.\w++)++)\(", _joined),
        Respelling(rb"[(,]\s*+(\w++(?:\.\w++)++)\((?=\s*+(?:[\w.]++ \w++|_)\s*+[,)])", _joined),
        Respelling(rb"\bcase (final) "),
        Respelling(rb" (@\w++) ?\.\.\."),
    )

    @on("package_declaration")
    def package_(self, node: Node) -> int:
        self.package = ".".join([self.text(word) for word in self.words(node)])
        return UNKNOWN

    @on("import_declaration")
    def import_(self, node: Node) -> int:
        if words := self.words(node):
            kinds = [child.type for child in node.children]
            is_single = "asterisk" not in kinds
            term = self.import_path(words, is_single + ("static" in kinds))
            self.add_import(self.text(words[-1]) if is_single else "*", term)
        return UNKNOWN

    def words(self, node: Node) -> list[Node]:
        found: list[Node] = []
        for part in node.named_children:
            if part.type == "identifier":
                found.append(part)
            elif part.type == "scoped_identifier":
                found += self.words(part)
        return found

    @on("annotation", "marker_annotation")
    def annotation(self, node: Node) -> int:
        term = self.visit_as(node.child_by_field_name("name"), DECORATE)
        self.terms[term].flags |= SPREAD
        self.visit(node.child_by_field_name("arguments"))
        return term

    @on("element_value_pair")
    def element_value(self, node: Node) -> int:
        return self.visit(node.child_by_field_name("value"))

    def modifiers(self, first: Node | None) -> int:
        """Visit a declaration's annotations, for the flags that they and its modifiers give."""
        flags = 0
        if first is not None and first.type == "modifiers":
            for modifier in first.children:
                if modifier.is_named:
                    flags |= _ANNOTATIONS.get(self.names[self.visit(modifier)], 0)
                else:
                    flags |= _MODIFIERS.get(modifier.type, 0)
        return flags

    def generics(self, index: int, written: Node | None) -> None:
        declared = [{part.type: part for part in item.children} for item in self.parts(written)]
        names = [parts.get("type_identifier") for parts in declared]
        self.add_generics(index, [self.text(name) if name else "" for name in names])
        bounds = [self.union(self.visit_parts(parts.get("type_bound"))) for parts in declared]
        self.definitions[index].generics = tuple(bounds)

    @on(*_TYPES)
    def type_(self, node: Node) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        index = self.declare(name, _TYPES[node.type], node)
        definition, outer = self.definitions[index], self.enter(index, local=False)
        definition.flags |= self.modifiers(node.child(0))
        self.generics(index, node.child_by_field_name("type_parameters"))
        bases: list[int] = []
        if definition.kind == "enum":
            bases.append(self.apply(self.builtin("Enum"), [self.own_type(index)]))
        for part in node.named_children:
            if part.type in _BASE_LISTS:
                listed = self.parts(part)
                if listed and listed[0].type == "type_list":
                    listed = self.parts(listed[0])
                bases += [self.visit_as(base, INHERIT) for base in listed]
            elif part.type == "permits":
                self.descend(part)
        definition.bases = tuple(bases)
        if node.type == "interface_declaration":
            self.allow_lambda(index)
        self.type_body(body)
        if components := node.child_by_field_name("parameters"):
            self.record(index, name, components)
        self.leave(outer)
        return UNKNOWN

    def type_body(self, body: Node | None) -> None:
        if body is None:
            return
        if self.scope:  # its fields hide the local variables around it
            for member in body.named_children:
                for declarator in member.children_by_field_name("declarator"):
                    if name := declarator.child_by_field_name("name"):
                        self.scope.pop(self.text(name), None)
        self.descend(body)

    def record(self, index: int, name: Node | None, components: Node) -> None:
        """Add the fields, and the accessors and constructor that are not written out."""
        parameters = self.parameters(components)[0]
        written = [found for found in self.definitions[index:] if found.parent == index]
        accessors = {m.name for m in written if m.kind == "method" and not m.parameters}
        for item, parameter in zip(self.parts(components), parameters, strict=False):
            word = item.child_by_field_name("name") or item.children[-1]
            declared = self.array_of(parameter.type) if parameter.flags else parameter.type
            field = self.define(word, "field", item, PRIVATE)
            self.definitions[field].type = declared
            if parameter.name not in accessors:
                accessor = self.define(word, "method", item)
                self.definitions[accessor].type = declared
        names = [parameter.name for parameter in parameters]
        for found in written:
            if found.kind == "constructor" and found.type:  # the compact form
                found.parameters, found.type = parameters, UNKNOWN
            if found.kind == "constructor" and [p.name for p in found.parameters] == names:
                return
        self.primary_constructor(name, components, parameters)

    @on(
        "method_declaration",
        "constructor_declaration",
        "compact_constructor_declaration",
        "annotation_type_element_declaration",
    )
    def method(self, node: Node) -> int:
        form, parts = node.type, {part.type: part for part in node.named_children}
        kind = "constructor" if "constructor" in form else "method"
        body = parts.pop("block", None) or parts.pop("constructor_body", None)
        is_bare = (
            not body and self.owner != TOP and self.definitions[self.owner].kind == "interface"
        )
        index = self.define(parts.pop("identifier", None), kind, node, ABSTRACT if is_bare else 0)
        definition, outer = self.definitions[index], self.enter(index, local=True)
        definition.flags |= self.modifiers(parts.get("modifiers"))
        if "type_parameters" in parts:
            self.generics(index, parts["type_parameters"])
        definition.parameters, bound = self.parameters(parts.get("formal_parameters"))
        definition.type = self.declared_type(node)
        if "dimensions" in parts:
            definition.type = self.with_dimensions(definition.type, parts["dimensions"])
        self.scope.update(bound)
        for other in ("throws", "annotation", "marker_annotation"):
            if other in parts:
                self.visit(parts[other])
        self.function_body(definition, body or node.child_by_field_name("value"))
        if form == "compact_constructor_declaration":
            definition.type = self.builtin("void")  # `record` gives it its parameters
        self.leave(outer)
        return UNKNOWN

    @on("field_declaration", "constant_declaration")
    def fields(self, node: Node) -> int:
        owner, flags, declared = self.owner, 0, UNKNOWN
        for position, declarator in enumerate(node.children_by_field_name("declarator")):
            field = declarator.child_by_field_name
            self.owner = index = self.define(field("name"), "field", node)
            if not position:
                flags, declared = self.modifiers(node.child(0)), self.declared_type(node)
            definition = self.definitions[index]
            definition.flags = flags | (STATIC if node.type == "constant_declaration" else 0)
            definition.type = self.with_dimensions(declared, field("dimensions"))
            self.visit_expecting(field("value"), definition.type)
            self.owner = owner
        return UNKNOWN

    @on("enum_constant")
    def enum_constant(self, node: Node) -> int:
        field, enum = node.child_by_field_name, self.owner
        if enum == TOP:
            return UNKNOWN
        outer = self.enter(self.define(field("name"), "variant", node, STATIC), local=False)
        self.modifiers(node.child(0))
        self.pass_arguments(self.construction_of(enum), self.parts(field("arguments")))
        if body := field("body"):
            self.owner = self.define(None, "object", node)
            self.definitions[self.owner].bases = (self.own_type(enum),)
            self.type_body(body)
        self.leave(outer)
        return UNKNOWN

    @on("static_initializer")
    def initializer(self, node: Node) -> int:
        outer = self.enter(self.owner, local=True)
        self.descend(node)
        self.leave(outer)
        return UNKNOWN
