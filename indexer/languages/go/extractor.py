"""Go: declarations and types. Statements and expressions are in go_values."""

import re

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    CONDITIONAL,
    DEFINITION,
    FUNCTION,
    INHERIT,
    LOCAL,
    PRIVATE,
    READ,
    REST,
    TUPLE,
    TYPE,
    UNKNOWN,
    Kind,
    Parameter,
)
from ..common.extractor import on
from ..common.respelling import Respelling
from .expressions import PREDECLARED, GoValues

_VERSION_SUFFIX = re.compile(r"[/.]v\d+$")
_CONSTRAINT = re.compile(rb"^//go:build (.*\S)|^// \+build (.*\S)", re.MULTILINE)
_TYPE_KINDS: dict[str, Kind] = {"struct_type": "struct", "interface_type": "interface"}
Named = list[tuple[Parameter, int]]  # each parameter, with the term that its name stands for


class Go(GoValues):
    grammar = "go"
    respellings = (
        # `new(f(x))`, where the grammar expects a type.
        Respelling(
            rb"\b(new)\((?![\w.*\[\] ]{0,80}?\b(?:func|struct|interface|chan)\b)"
            rb"(?:\d|\w++\.\w++\.|[\w.*\[\], ]*+[^)])",
            b"New",
        ),
        Respelling(rb"\nfunc \([^()\n]*+\) \w++(\[[\w\s.,*~|\[\]{}]++)\("),  # a generic method
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.receivers: dict[str, tuple[int, dict[str, int]]] = {}

    @staticmethod
    def module_key(specifier: str) -> str:
        return _VERSION_SUFFIX.sub("", specifier).rpartition("/")[2]

    @on("package_clause")
    def package_clause(self, node: Node) -> int:
        self.package = "".join([self.text(name) for name in self.parts(node)])
        if found := _CONSTRAINT.search(self.source, 0, node.start_byte):
            self.condition = (found[1] or found[2] or b"").decode("utf-8", "replace")
        return UNKNOWN

    @on("import_spec")
    def import_(self, node: Node) -> int:
        """A package's own name is in its files; the rules correct this guess where it is wrong."""
        if path := node.child_by_field_name("path"):
            specifier, name = self.text(path).strip('"`'), node.child_by_field_name("name")
            module = self.module(specifier, path)
            alias = self.text(name) if name else self.module_key(specifier)
            self.add_import("*" if alias == "." else alias, module)
            self.scope[alias] = module
        return UNKNOWN

    def declare(self, name: Node | None, kind: Kind, whole: Node, flags: int = 0) -> int:
        index = super().declare(name, kind, whole, flags | (CONDITIONAL if self.condition else 0))
        definition = self.definitions[index]
        if not definition.name[:1].isupper():
            definition.flags |= PRIVATE
        if definition.name == "_":
            definition.name = ""
        return index

    # Functions

    @on("function_declaration")
    def function(self, node: Node) -> int:
        index = self.declare(node.child_by_field_name("name"), "function", node)
        outer = self.enter(index, local=True)
        self.generics(index, node)
        self.callable(index, node)
        self.leave(outer)
        return UNKNOWN

    @on("method_declaration")
    def method(self, node: Node) -> int:
        receiver = self.first_part(node.child_by_field_name("receiver"))
        written = receiver and receiver.child_by_field_name("type")
        if receiver is None or written is None:
            return self.descend(node)
        extension, generics = self.extension(written)
        outer = self.enter(extension, local=False)
        self.owner = index = self.declare(node.child_by_field_name("name"), "method", node)
        self.local = True
        self.scope.update(generics)
        if name := receiver.child_by_field_name("name"):
            self.scope[self.text(name)] = self.definitions[extension].type
        self.callable(index, node)
        self.leave(outer)
        return UNKNOWN

    def extension(self, written: Node) -> tuple[int, dict[str, int]]:
        """The unlisted definition under which this file's methods of one type hang."""
        key = self.text(written).lstrip("(* ")
        if key not in self.receivers:
            while written.type in ("pointer_type", "parenthesized_type") and self.parts(written):
                written = self.parts(written)[0]
            name = written.child_by_field_name("type") or written
            index = self.define(name, "extension", name, LOCAL)
            outer = self.enter(index, local=False)
            listed = self.parts(written.child_by_field_name("type_arguments"))
            self.add_generics(index, names := [self.text(item) for item in listed])
            extended = self.name_at(self.text(name), 0, TYPE)
            if names:
                extended = self.apply(extended, [self.scope[name] for name in names])
            self.definitions[index].type = extended
            self.receivers[key] = index, {name: self.scope[name] for name in names}
            self.leave(outer)
        return self.receivers[key]

    def callable(self, index: int, node: Node) -> None:
        parameters, result = self.signature(node)
        definition = self.definitions[index]
        definition.parameters, definition.type = tuple(parameters), result
        self.body(node)

    def body(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            self.descend(body)

    def signature(self, node: Node) -> tuple[list[Parameter], int]:
        """The parameters and the result. Their names go into the current scope."""
        parameters = self.parameters(node.child_by_field_name("parameters"))
        written = node.child_by_field_name("result")
        results: Named = []
        if written and written.type == "parameter_list":
            results = self.parameters(written)
            types = tuple([value for _, value in results])
            result = types[0] if len(types) == 1 else self.term(TUPLE, arguments=types)
        else:
            result = self.visit_as(written, TYPE)
        self.scope.update([(parameter.name, value) for parameter, value in parameters + results])
        return [parameter for parameter, _ in parameters], result

    def parameters(self, node: Node | None) -> Named:
        found: Named = []
        for declaration in self.parts(node):
            *names, written = self.parts(declaration) or [declaration]
            value = declared = self.visit_as(written, TYPE)
            flags = REST if declaration.type == "variadic_parameter_declaration" else 0
            if flags:
                value = self.builtin("_slice", declared)
            for name in [self.text(name) for name in names] or [""]:
                found.append((Parameter(name, declared, flags), value))
        return found

    @on("func_literal", "function_type")
    def function_value(self, node: Node) -> int:
        outer = self.enter(self.owner, local=True)
        parameters, result = self.signature(node)
        self.body(node)
        self.leave(outer)
        return self.term(FUNCTION, result, tuple([parameter.type for parameter in parameters]))

    def generics(self, index: int, node: Node) -> None:
        declared = [
            (self.text(name), item.child_by_field_name("type"))
            for item in self.parts(node.child_by_field_name("type_parameters"))
            for name in item.children_by_field_name("name")
        ]
        if declared:
            self.add_generics(index, [name for name, _ in declared])
            bounds = [self.visit_as(bound, TYPE) for _, bound in declared]
            self.definitions[index].generics = tuple(bounds)

    # Variables

    @on("const_declaration")
    def constants(self, node: Node) -> int:
        repeated = UNKNOWN
        for spec in self.parts(node):
            repeated = self.variables(spec, "constant", repeated)
        return UNKNOWN

    @on("var_spec")
    def variables(self, node: Node, kind: Kind = "variable", repeated: int = UNKNOWN) -> int:
        """Returns the type that a following constant without a value repeats."""
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        indexes = [] if self.local else [self.declare(name, kind, node) for name in names]
        owner, self.owner = self.owner, indexes[0] if indexes else self.owner
        declared = self.visit_as(node.child_by_field_name("type"), TYPE)
        written = node.child_by_field_name("value")
        values = self.values(written, len(names)) if written else [repeated] * len(names)
        self.owner = owner
        for index, value in zip(indexes, values, strict=False):
            self.definitions[index].type, self.definitions[index].value = declared, value
        if self.local:
            pairs = zip(names, values, strict=True)
            self.scope.update([(self.text(name), declared or value) for name, value in pairs])
        return declared or (values[0] if values else UNKNOWN)

    # Types

    @on("type_spec", "type_alias")
    def type_(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        kind = _TYPE_KINDS.get(written.type if written else "", "newtype")
        kind = "type" if node.type == "type_alias" else kind
        index = self.declare(node.child_by_field_name("name"), kind, node)
        outer = self.enter(index, local=False)
        self.generics(index, node)
        if kind == "type":
            self.definitions[index].type = self.visit_as(written, TYPE)
        elif written and written.type == "function_type":
            self.owner = call = self.define(None, "method", written)
            self.definitions[call].name = "()"
            self.callable(call, written)
        elif kind == "newtype":
            self.definitions[index].bases = (self.visit_as(written, TYPE),)
        elif written:
            self.members(index, written)
        self.leave(outer)
        return UNKNOWN

    @on("struct_type", "interface_type")
    def nameless_type(self, node: Node) -> int:
        if node.end_byte - node.start_byte <= len("interface{}") and "{}" in self.text(node):
            return self.builtin("any")
        index = self.define(None, "object", node)
        outer = self.enter(index, local=False)
        self.members(index, node)
        self.leave(outer)
        return self.term(DEFINITION, index)

    def members(self, index: int, node: Node) -> None:
        bases: list[int] = []
        is_struct = node.type == "struct_type"
        for item in self.parts(self.first_part(node) if is_struct else node):
            names = item.children_by_field_name("name")
            if item.type == "method_elem" and names:
                outer = self.enter(self.declare(names[0], "method", item, ABSTRACT), local=True)
                self.callable(self.owner, item)
                self.keys.add(self.text(names[0]))
                self.leave(outer)
            elif names:
                fields = [self.declare(name, "field", item) for name in names if name.is_named]
                self.owner = fields[0] if fields else index
                declared = self.visit_as(item.child_by_field_name("type"), TYPE)
                self.owner = index
                for field in fields:
                    self.definitions[field].type = declared
            elif is_struct and (written := item.child_by_field_name("type")):
                bases.append(self.visit_as(written, INHERIT))
                name = written.child_by_field_name("type") or written
                field = self.declare(name.child_by_field_name("name") or name, "field", item)
                self.definitions[field].type = bases[-1]
            else:
                bases.append(self.visit_as(item, INHERIT if item.named_child_count == 1 else TYPE))
        self.definitions[index].bases = tuple(filter(None, bases))

    @on("type_identifier", role=True)
    def type_name(self, node: Node, role: int = READ) -> int:
        name = self.text(node)
        if name in PREDECLARED and name not in self.scope:
            return self.with_role(self.builtin(name), role)
        return self.name(node, role or TYPE)

    @on("qualified_type", role=True)
    def qualified_type(self, node: Node, role: int = READ) -> int:
        package, *_, name = node.named_children
        return self.member(self.name(package), name, role or TYPE)

    @on("generic_type", role=True)
    def generic_type(self, node: Node, role: int = READ) -> int:
        generic = self.visit_as(node.child_by_field_name("type"), role or TYPE)
        arguments = self.type_arguments(node)
        if role in (READ, TYPE, INHERIT):
            return self.apply(generic, arguments)
        self.terms[generic].type_arguments = arguments
        return generic

    @on("pointer_type", "parenthesized_type", "negated_type", role=True)
    @on("type_elem", "type_constraint", role=True)
    def transparent_type(self, node: Node, role: int = READ) -> int:
        role = INHERIT if role == INHERIT else TYPE
        return self.union([self.visit_as(inner, role) for inner in node.named_children])

    @on("slice_type", "array_type", "implicit_length_array_type")
    def slice_type(self, node: Node) -> int:
        self.visit(node.child_by_field_name("length"))
        return self.builtin("_slice", self.visit_as(node.child_by_field_name("element"), TYPE))

    @on("map_type", "channel_type")
    def keyed_type(self, node: Node) -> int:
        types = [self.visit_as(inner, TYPE) for inner in self.parts(node)]
        return self.builtin("_map" if node.type == "map_type" else "_channel", *types)
