"""C++ declarations: namespaces, classes and templates. Headers of C are read by this too."""

import re

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    CONSTRUCT,
    DECLARATION,
    IMPORT,
    INHERIT,
    MEMBER,
    OVERRIDE,
    PRIVATE,
    READ,
    TYPE,
    UNKNOWN,
    VIRTUAL,
    WRITE,
)
from ..c.extractor import Declarator, declarator
from ..common.extractor import on
from .expressions import CppValues

_VIRTUAL = re.compile(rb"\bvirtual\b")
_OVERRIDE = re.compile(rb"\b(?:override|final)\b")
_PURE = re.compile(rb"=\s*0\s*;$")
_SCOPED = re.compile(rb"enum\s+(?:class|struct)\b")
_SPACE_IN_OPERATOR = re.compile(r"\s+(?=\W)|(?<=\W)\s+")


class Cpp(CppValues):
    grammar = "cpp"

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.templates: list[list[str]] = []  # parameters that wait for their definition

    # Namespaces

    @on("namespace_definition")
    def namespace(self, node: Node) -> int:
        """What a nameless or inline namespace holds belongs to the one around it."""
        name, access = node.child_by_field_name("name"), self.access
        outer = self.enter(self.owner, local=False)
        if name is None:
            self.access = PRIVATE
        elif not self.source.startswith(b"inline", node.start_byte):
            for part in self.namespace_names(name):
                self.owner = self.define(part, "namespace", node)
        self.visit(node.child_by_field_name("body"))
        self.leave(outer)
        self.access = access
        return UNKNOWN

    def namespace_names(self, node: Node) -> list[Node]:
        if node.type != "nested_namespace_specifier":
            return [node]
        return [name for part in node.named_children for name in self.namespace_names(part)]

    @on("namespace_alias_definition")
    def namespace_alias(self, node: Node) -> int:
        alias, *_, written = node.named_children
        term = UNKNOWN
        for name in self.namespace_names(written):
            term = self.member(term, name, TYPE) if term else self.name(name, TYPE)
        self.add_import(self.text(alias), term)
        return UNKNOWN

    @on("using_declaration")
    def using(self, node: Node) -> int:
        for written in node.named_children[-1:]:
            if b"namespace" in self.source[node.start_byte : written.start_byte]:
                self.add_import("*", self.visit_as(written, TYPE))
            elif self.names[term := self.visit_as(written, IMPORT)] and not self.in_type:
                self.add_import(self.names[term], term)
        return UNKNOWN

    # Templates

    @on("template_declaration")
    def template(self, node: Node) -> int:
        listed, *declared = node.named_children
        names = []
        for item in listed.named_children:
            inner = item.child_by_field_name("declarator")
            name = declarator(inner).name if inner else item.child_by_field_name("name")
            name = name or next(iter(item.named_children), None)
            names.append(self.text(name) if name else "")
        self.templates.append(names)
        for item in declared:
            if item.type.endswith("_specifier") and not item.child_by_field_name("body"):
                self.forward(item.child_by_field_name("name"))
            elif item.type != "requires_clause":
                scope, self.scope = self.scope, self.scope.copy()
                self.visit(item)
                self.scope = scope
        self.templates = []
        return UNKNOWN

    def take_template(self, index: int) -> None:
        if self.templates:
            self.add_generics(index, self.templates.pop(0))

    @on("alias_declaration", "concept_definition")
    def alias(self, node: Node) -> int:
        index = self.declare(node.child_by_field_name("name"), "type", node, self.access)
        outer = self.enter(index, local=False)
        self.take_template(index)
        self.definitions[index].type = self.visit_as(node.named_children[-1], TYPE)
        self.leave(outer)
        return UNKNOWN

    # Classes

    @on("class_specifier", role=True)
    def class_(self, node: Node, role: int = READ) -> int:
        return self.tagged(node, role)

    def qualify(self, name: Node | None) -> Node | None:
        outer = UNKNOWN
        while name is not None and name.type == "qualified_identifier":
            scope, name = name.child_by_field_name("scope"), name.child_by_field_name("name")
            if scope is None or name is None:
                continue
            written = scope.child_by_field_name("name") or scope
            self.extend(self.text(written), written)
            extension = self.definitions[self.owner]
            if outer:
                extension.type = self.site(MEMBER, extension.name, 0, TYPE, outer)
            if scope.type == "template_type":
                self.take_template(self.owner)
                extension.type = self.apply(extension.type, self.type_arguments(scope))
            outer = extension.type
        if name is not None and name.type.startswith("template_"):  # a specialisation
            return name.child_by_field_name("name")
        return name

    def members(self, index: int, node: Node, body: Node) -> None:
        self.take_template(index)
        clause = next((c for c in node.named_children if c.type == "base_class_clause"), None)
        written = [base for base in self.parts(clause) if base.type != "access_specifier"]
        self.definitions[index].bases = tuple([self.visit_as(base, INHERIT) for base in written])
        self.access = PRIVATE if node.type == "class_specifier" else 0
        self.descend(body)

    @on("access_specifier")
    def section(self, node: Node) -> int:
        self.access = PRIVATE if self.text(node) == "private" else 0
        return UNKNOWN

    def enum(self, index: int, node: Node, body: Node, own: int) -> None:
        if not _SCOPED.match(self.source, node.start_byte):
            return self.enumerators(body, own)
        outer = self.enter(index, local=False)
        self.enumerators(body, own, "variant")
        return self.leave(outer)

    @on("friend_declaration")
    def friend(self, node: Node) -> int:
        """A friend with a body is a function of the namespace around the class."""
        outer, access = self.enter(self.owner, local=False), self.access
        for item in node.named_children:
            if item.type == "function_definition":
                while self.in_type:
                    self.owner, self.access = self.definitions[self.owner].parent, 0
                self.visit(item)
            elif item.type != "declaration":
                self.visit_as(item, TYPE)
        self.leave(outer)
        self.access = access
        return UNKNOWN

    # Functions

    def define_callable(self, node: Node, found: Declarator, flags: int) -> int:
        flags |= self.linkage(node, found.name)
        name = self.qualify(found.name)
        holder = self.definitions[self.owner].name if self.in_type else None
        index = self.define(name, "function" if holder is None else "method", node, flags)
        definition = self.definitions[index]
        if definition.name.startswith("operator") and name and name.type != "identifier":
            cast = definition.name.partition("(")[0] if name.type == "operator_cast" else ""
            definition.name = _SPACE_IN_OPERATOR.sub("", cast.strip() or definition.name)
        if definition.name == holder:
            definition.kind = "constructor"
        if holder is not None:
            code, function = self.masked.code, found.function or found.name or node
            if self.says(_VIRTUAL, node, name):
                definition.flags |= VIRTUAL
            if _OVERRIDE.search(code, function.start_byte, function.end_byte):
                definition.flags |= VIRTUAL | OVERRIDE
            if _PURE.search(code, function.end_byte, node.end_byte):
                definition.flags |= ABSTRACT | DECLARATION
        self.take_template(index)
        return index

    def callable(self, node: Node, found: Declarator, flags: int, base: int | None) -> None:
        super().callable(node, found, flags, base)
        definition = self.definitions[self.owner]
        definition.type = definition.type or self.trailing_type(found.function)

    def body(self, node: Node) -> None:
        self.local = True
        for child in node.named_children:
            if child.type in ("field_initializer_list", "try_statement"):
                self.visit(child)
        super().body(node)
        definition = self.definitions[self.owner]
        definition.value = UNKNOWN if definition.type else self.union(self.results)

    @on("field_initializer")
    def initializer(self, node: Node) -> int:
        """The class may be in another file, so the name is tried as a field and as a base."""
        name, *_, passed = node.named_children
        if name.type != "field_identifier":
            return self.arguments(self.visit_as(name, CONSTRUCT), passed)
        own = self.this(node)
        self.member(own, name, WRITE)
        if self.text(name).endswith("_"):
            return self.descend(passed)
        return self.arguments(self.member(own, name, CONSTRUCT), passed)
