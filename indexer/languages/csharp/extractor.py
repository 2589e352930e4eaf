"""C#: usings, namespaces and declarations. An indexer is a method named `this`."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    CONDITIONAL,
    DECLARATION,
    DECORATE,
    EXPORTED,
    EXTENDS,
    FUNCTION,
    GUARDED,
    IMPORT,
    INHERIT,
    LOCAL,
    OVERRIDE,
    PARTIAL,
    PRIVATE,
    SPREAD,
    STATIC,
    TEST,
    TOP,
    TYPE,
    UNKNOWN,
    WRITE,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .expressions import CSharpValues
from .repairs import unconditional

_TYPES: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
}
_MODIFIERS = {
    "static": STATIC,
    "const": STATIC,
    "abstract": ABSTRACT,
    "async": ASYNC,
    "override": OVERRIDE,
    "partial": PARTIAL,
}
_SHARING = frozenset(("public", "protected", "internal"))
_TESTS = ("Test", "TestCase", "TestCaseSource", "Fact", "Theory", "TestMethod", "DataTestMethod")


class CSharp(CSharpValues):
    grammar = "csharp"

    def __init__(self, source: bytes) -> None:
        masked, self.conditional_lines = (
            unconditional(source) if b"#" in source else (source, set())
        )
        super().__init__(masked)
        self.unmasked = source
        self.extension: Node | None = None  # the block being visited

    def unmasked_source(self) -> bytes:
        return self.unmasked

    def run(self) -> None:
        super().run()
        if lines := self.conditional_lines:
            for definition in self.definitions:
                definition.flags |= CONDITIONAL if definition.line in lines else 0
            for term in self.terms:
                term.flags |= GUARDED if term.line in lines else 0

    # Namespaces

    def words(self, node: Node) -> list[Node]:
        if node.type == "identifier":
            return [node]
        parts = self.parts(node)
        if node.type in ("generic_name", "alias_qualified_name"):
            parts = parts[:1] if node.type == "generic_name" else parts[1:]
        return [word for part in parts for word in self.words(part)]

    @on("using_directive")
    def using(self, node: Node) -> int:
        kinds, alias = [part.type for part in node.children], node.child_by_field_name("name")
        words = self.words(self.parts(node)[-1]) if self.parts(node) else []
        is_type = bool(alias or "static" in kinds) and bool(words)
        path = ".".join([self.text(word) for word in words[: len(words) - is_type]])
        if is_global := "global" in kinds:
            self.keys.add("global")
        # Inside a namespace, the path may start from any namespace around it.
        around = self.definitions[self.owner].name.split(".") if self.owner != TOP else []
        for depth in [0] if is_type else range(len(around) + 1):
            term = self.namespace(".".join([*around[:depth], path]))
            term = self.member(term, words[-1], IMPORT) if is_type else term
            self.add_import(self.text(alias) if alias else "*", term, EXPORTED if is_global else 0)
        return UNKNOWN

    @on("namespace_declaration", "file_scoped_namespace_declaration")
    def namespace_(self, node: Node) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        outer, self.owner = self.owner, self.define(name, "namespace", node)
        if body is not None:
            self.descend(body)
            self.owner = outer
        else:
            self.definitions[self.owner].end = self.source.rstrip().count(b"\n") + 1
            self.scoped(*self.parts(node)[1:])
        return UNKNOWN

    @on("compilation_unit")
    def compilation_unit(self, node: Node) -> int:
        """Top-level statements are the body of one function."""
        parts = node.named_children
        statements = [s for part in parts if part.type == "global_statement" for s in part.children]
        if statements:
            outer = self.enter(TOP, local=True)
            self.statements(statements)
            self.leave(outer)
        for part in parts:
            if part.type != "global_statement":
                self.visit(part)
        return UNKNOWN

    @on("block")
    def block_(self, node: Node) -> int:
        scope, self.scope = self.scope, self.scope.copy()
        self.statements(node.named_children)
        self.scope = scope
        return UNKNOWN

    def statements(self, nodes: list[Node]) -> None:
        """A local function can be called before it is declared."""
        local = {
            node: self.declare(node.child_by_field_name("name"), "function", node)
            for node in nodes
            if node.type == "local_function_statement"
        }
        for node in nodes:
            if local and node in local:
                self.function(local[node], node)
            else:
                self.handlers[node.kind_id](self, node)

    # Declarations

    @on("attribute")
    def attribute(self, node: Node) -> int:
        term = self.visit_as(node.child_by_field_name("name"), DECORATE)
        self.terms[term].flags |= SPREAD
        for argument in self.parts(node.children[-1]) if node.child_count > 1 else ():
            parts = self.parts(argument)
            if len(parts) > 1 and argument.children[1].type == "=":
                self.member(term, parts[0], WRITE)
            self.scoped(*parts[-1:])
        return term

    def modifiers(self, node: Node) -> int:
        """Visit the owner's attributes, for the flags that they and its modifiers give."""
        flags, is_shared = 0, False
        for part in node.named_children:
            if (kind := part.type) == "modifier":
                word = self.text(part)
                flags, is_shared = flags | _MODIFIERS.get(word, 0), is_shared or word in _SHARING
            elif kind == "attribute_list":
                names = [self.names[self.visit(attribute)] for attribute in self.parts(part)]
                flags |= TEST if any(name in _TESTS for name in names) else 0
            elif kind == "explicit_interface_specifier":
                self.visit_as(part.children[0], TYPE)
                flags |= OVERRIDE
        parent = self.definitions[self.owner].parent
        in_class = parent != TOP and self.definitions[parent].kind in ("class", "struct")
        return flags | (PRIVATE if in_class and not is_shared else 0)

    def generics(self, index: int, node: Node) -> None:
        parts = node.named_children
        if self.in_extension(index):
            parts = [*self.parts(self.extension), *parts]
        lists = [self.parts(part) for part in parts if part.type == "type_parameter_list"]
        names = [self.text(p.children[-1]) for listed in lists for p in listed if p.child_count]
        if not names:
            return
        self.add_generics(index, names)
        bounds = {
            self.text(clause[0]): self.union([self.written(bound) for bound in clause[1:]])
            for part in parts
            if part.type == "type_parameter_constraints_clause" and (clause := self.parts(part))
        }
        self.definitions[index].generics = tuple([bounds.get(name, UNKNOWN) for name in names])

    @on(*_TYPES)
    def type_(self, node: Node) -> int:
        name, parts = node.child_by_field_name("name"), {p.type: p for p in node.named_children}
        index = self.define(name, _TYPES[node.type], node)
        definition, outer = self.definitions[index], self.enter(index, local=False)
        definition.flags |= self.modifiers(node)
        self.generics(index, node)
        if listed := parts.get("parameter_list"):
            parameters, bound = self.parameters(listed)
            self.primary_constructor(name, listed, parameters)
            if node.type != "record_declaration":
                self.scope.update(bound)
            else:
                for item, (_, declared) in zip(self.parts(listed), bound, strict=False):
                    field = self.define(item.child_by_field_name("name"), "field", item)
                    self.definitions[field].type = declared
        for base in self.parts(parts.get("base_list")) if definition.kind != "enum" else ():
            is_called = base.type == "primary_constructor_base_type"
            if base.type != "argument_list":
                definition.bases += (
                    self.visit_as(base.children[0] if is_called else base, INHERIT),
                )
            if is_called or base.type == "argument_list":
                call = self.base_construction(definition.bases[0] if definition.bases else UNKNOWN)
                self.with_arguments(call, base.children[-1] if is_called else base)
        if definition.kind == "enum":
            definition.bases = (self.builtin("Enum"),)
        self.visit(node.child_by_field_name("body"))
        if definition.kind == "struct" and all(c.parameters for c in self.constructors_of(index)):
            self.primary_constructor(None, name or node, ())  # every struct has a default
        self.leave(outer)
        return UNKNOWN

    @on("extension_declaration")
    def extension_block(self, node: Node) -> int:
        outer, self.extension = self.extension, node
        self.visit(self.parts(node)[-1])
        self.extension = outer
        return UNKNOWN

    def receiver(self, index: int) -> tuple[Parameter, ...]:
        """What a member of an `extension` block takes first, as `this` does in the older form."""
        for part in self.parts(self.extension) if self.in_extension(index) else ():
            if part.type == "receiver_parameter" and (name := part.child_by_field_name("name")):
                self.scope[self.text(name)] = declared = self.written(part)
                if not self.definitions[index].flags & STATIC:
                    return (Parameter(self.text(name), declared),)
        return ()

    def in_extension(self, index: int) -> bool:
        return bool(self.extension) and self.definitions[index].kind in ("method", "field")

    @on("delegate_declaration")
    def delegate(self, node: Node) -> int:
        index = self.define(node.child_by_field_name("name"), "type", node)
        definition, outer = self.definitions[index], self.enter(index, local=False)
        definition.flags |= self.modifiers(node)
        self.generics(index, node)
        taken = [value for _, value in self.parameters(node.child_by_field_name("parameters"))[1]]
        definition.type = self.term(FUNCTION, self.written(node), tuple(taken))
        self.leave(outer)
        return UNKNOWN

    def abstract_if_bare(self, node: Node) -> int:
        in_interface = self.owner != TOP and self.definitions[self.owner].kind == "interface"
        return ABSTRACT if in_interface and not node.child_by_field_name("body") else 0

    @on(
        *("method_declaration", "constructor_declaration", "destructor_declaration"),
        *("operator_declaration", "conversion_operator_declaration", "indexer_declaration"),
        "local_function_statement",
    )
    def method(self, node: Node) -> int:
        name = node.child_by_field_name("name") or next(
            (part for part in node.children if part.type in ("this", "operator")), None
        )
        kind = "constructor" if node.type == "constructor_declaration" else "method"
        # Nothing can call a finalizer, and it must not hide its class.
        flags = LOCAL if node.type == "destructor_declaration" else self.abstract_if_bare(node)
        self.function(self.define(name, kind, node, flags), node)
        return UNKNOWN

    def function(self, index: int, node: Node) -> None:
        definition, outer = self.definitions[index], self.enter(index, local=True)
        field = node.child_by_field_name
        definition.flags |= self.modifiers(node)
        if definition.kind == "constructor" and definition.flags & STATIC:
            definition.kind, definition.flags = "method", definition.flags | LOCAL
        if definition.flags & PARTIAL and not field("body"):
            definition.flags |= DECLARATION
        self.generics(index, node)
        definition.parameters, bound = self.parameters(listed := field("parameters"))
        for first in self.parts(listed)[:1]:
            definition.flags |= EXTENDS if "this" in map(self.text, first.children) else 0
        if receiver := self.receiver(index):
            definition.flags |= EXTENDS | STATIC
            definition.parameters = receiver + definition.parameters
        definition.type = self.written(node, "returns") or self.written(node)
        self.scope.update(bound)
        for part in node.named_children if definition.kind == "constructor" else ():
            if part.type != "constructor_initializer":
                continue
            if len(words := [word for word in part.children if not word.is_extra]) > 2:
                self.with_arguments(self.delegation(words[1], words[1].type == "base"), words[-1])
        if accessors := field("accessors"):
            self.scope["value"] = definition.type
        self.function_body(definition, accessors, field("body"), field("value"))
        self.leave(outer)

    @on("property_declaration", "event_declaration", "enum_member_declaration")
    def property_(self, node: Node) -> int:
        field, is_variant = node.child_by_field_name, node.type == "enum_member_declaration"
        flags = STATIC if is_variant else self.abstract_if_bare(node) * (not field("value"))
        index = self.define(field("name"), "variant" if is_variant else "field", node, flags)
        definition, outer = self.definitions[index], self.enter(index, local=True)
        definition.flags |= self.modifiers(node)
        if self.extension:
            self.generics(index, node)
            self.receiver(index)
        self.scope["value"] = definition.type = self.written(node)
        self.function_body(definition, field("accessors"), field("value"))
        self.leave(outer)
        return UNKNOWN

    @on("field_declaration", "event_field_declaration")
    def fields(self, node: Node) -> int:
        owner, flags, declared = self.owner, 0, UNKNOWN
        for listed in [part for part in node.named_children if part.type == "variable_declaration"]:
            declarators = [part.children for part in self.parts(listed)[1:] if part.child_count]
            for position, parts in enumerate(declarators):
                self.owner = index = self.define(parts[0], "field", node)
                if not position:
                    flags, declared = self.modifiers(node), self.written(listed)
                self.definitions[index].flags, self.definitions[index].type = flags, declared
                self.visit_expecting(parts[-1] if len(parts) > 2 else None, declared)
                self.owner = owner
        return UNKNOWN
