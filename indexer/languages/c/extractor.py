"""C: declarations and types. C++ builds on them."""

import re
from typing import NamedTuple

from tree_sitter import Node

from ...facts import (
    CALL,
    DECLARATION,
    DEFINITION,
    FUNCTION,
    GENERIC,
    HIDDEN,
    IMPORT,
    LOCAL,
    NAME,
    OPTIONAL,
    PRIVATE,
    READ,
    REST,
    SPREAD,
    STATIC,
    TEST,
    TOP,
    TYPE,
    TYPE_KINDS,
    UNKNOWN,
    WRAPPED,
    Import,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .expressions import CValues

_TAGS: dict[str, Kind] = {
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "class_specifier": "class",
    "enum_specifier": "enum",
}
_STATIC = re.compile(rb"\bstatic\b")
_EXTERN = re.compile(rb'\bextern\b(?!\s*"")')
_CONSTANT = re.compile(rb"\bconst(?:expr)?\b[^*]*$")
_MACRO_WORD = re.compile(rb"\b[A-Za-z_]\w*")


class Declarator(NamedTuple):
    name: Node | None
    layers: list[Node]  # pointers, arrays and lists of parameters, from the type to the name
    value: Node | None = None

    @property
    def function(self) -> Node | None:
        """Its list of parameters, if it declares a function and not a pointer to one."""
        last = self.layers[-1] if self.layers else None
        return last if last and last.type == "function_declarator" else None


def declarator(node: Node | None) -> Declarator:
    layers: list[Node] = []
    value = None
    while node is not None:
        kind = node.type
        if kind == "operator_cast":
            return Declarator(node, layers)
        if not kind.endswith("_declarator") or kind == "structured_binding_declarator":
            break
        inner = node.child_by_field_name("declarator")
        if kind == "init_declarator":
            value = node.child_by_field_name("value")
        elif kind.endswith(("parenthesized_declarator", "reference_declarator")):
            inner = node.named_child(node.named_child_count - 1) if node.named_child_count else None
            if "reference" in kind:
                layers.append(node)
        elif kind in ("attributed_declarator", "variadic_declarator"):
            inner = next(iter(node.named_children), None)
        else:
            layers.append(node)
        node = inner
    return Declarator(None if node is None or node.is_missing else node, layers, value)


class C(CValues):
    grammar = "c"

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.access = 0  # PRIVATE in a private section or a nameless namespace

    @property
    def in_type(self) -> bool:
        kind = self.definitions[self.owner].kind if self.owner != TOP else ""
        return kind in TYPE_KINDS and not self.local

    def says(self, word: re.Pattern[bytes], node: Node, name: Node | None) -> bool:
        """Whether a declaration has a specifier before its name."""
        end = min(name.start_byte if name else node.end_byte, node.start_byte + 200)
        return bool(word.search(self.masked.code, node.start_byte, end))

    # Types

    @on("primitive_type", "sized_type_specifier")
    def primitive(self, node: Node) -> int:
        return self.builtin(self.text(node).rpartition(" ")[2])

    @on("type_identifier", role=True)
    def type_name(self, node: Node, role: int = READ) -> int:
        name = self.text(node)
        bound = self.scope.get(name, -1)
        if bound >= 0 and self.terms[bound].op != GENERIC:  # as in `struct list *list`
            return self.site(NAME, name, node.start_point[0] + 1, role or TYPE)
        return self.name(node, role or TYPE)

    @on("type_descriptor")
    def type_descriptor(self, node: Node) -> int:
        written, inner = node.child_by_field_name("type"), node.child_by_field_name("declarator")
        if inner is None and written and written.type == "type_identifier":
            bound = self.scope.get(self.text(written), -1)
            if bound >= 0:  # the grammar takes the `(x)` of `(x) & y` for a cast
                return bound
        return self.derived(self.visit_as(written, TYPE), declarator(inner).layers)

    def derived(self, base: int, layers: list[Node]) -> int:
        """The type that pointers, arrays and lists of parameters make of another."""
        for layer in layers:
            kind = layer.type
            if kind.endswith("function_declarator"):
                scope, self.scope = self.scope, self.scope.copy()
                types = [parameter.type for parameter in self.parameters(layer)]
                self.scope = scope
                base = self.term(FUNCTION, base, tuple(types))
                continue
            is_array = kind.endswith("array_declarator")
            if is_array:
                self.visit(layer.child_by_field_name("size"))
            if self.names[base] == "char" and "reference" not in kind:
                base = self.builtin("_text")
            elif is_array:
                base = self.builtin("_array", base)
        return base

    @on("struct_specifier", "union_specifier", "enum_specifier", role=True)
    def tagged(self, node: Node, role: int = READ, alias: Node | None = None) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            if node.parent and node.parent.type in ("translation_unit", "declaration_list"):
                return self.forward(name)
            return self.visit_as(name, role or TYPE)
        owner, kind = self.owner, _TAGS[node.type]
        name = self.qualify(name or alias)
        if name is None and kind == "enum":
            self.enumerators(body, UNKNOWN)
            return self.builtin("int")
        index = self.declare(name, kind, node, self.access) if name else self.nameless(node)
        own = self.term(DEFINITION, index)
        own = self.apply(own, ()) if name else own
        if kind == "enum":
            self.enum(index, node, body, own)
        else:
            outer, access = self.enter(index, local=False), self.access
            self.members(index, node, body)
            self.leave(outer)
            self.access = access
        self.owner = owner
        return own

    def nameless(self, node: Node) -> int:
        return self.define(None, "object", node)

    def qualify(self, name: Node | None) -> Node | None:
        """The last part of a name that is being defined. The owner becomes what stands before."""
        return name

    def forward(self, name: Node | None) -> int:
        """`struct x;` lets this file and its includers name a type that they do not include."""
        if name is None or name.type != "type_identifier":
            return UNKNOWN
        term = self.site(NAME, self.text(name), name.start_point[0] + 1, IMPORT)
        self.imports.append(Import(self.text(name), term, self.owner, HIDDEN))
        return self.apply(self.name_at(self.text(name), 0, TYPE), ())

    def members(self, index: int, node: Node, body: Node) -> None:
        self.access = 0
        self.descend(body)

    def enum(self, index: int, node: Node, body: Node, own: int) -> None:
        self.enumerators(body, own)

    def enumerators(self, body: Node, own: int, kind: Kind = "constant") -> None:
        for item in body.named_children:
            if name := item.child_by_field_name("name"):
                index = self.declare(name, kind, item, self.access)
                self.definitions[index].type = own
                self.visit(item.child_by_field_name("value"))

    @on("type_definition")
    def typedef(self, node: Node) -> int:
        """`typedef struct x {...} x` and `typedef struct {...} x` are one symbol each."""
        written = node.child_by_field_name("type")
        declared = [declarator(inner) for inner in node.children_by_field_name("declarator")]
        base = None
        if written and written.type in _TAGS:
            tag = written.child_by_field_name("name")
            plain = next((found.name for found in declared if not found.layers), None)
            if written.child_by_field_name("body"):
                base = self.tagged(written, alias=plain)
            else:
                base = self.forward(tag) or None
            if taken := tag or plain:
                declared = [d for d in declared if d.name and d.name.text != taken.text]
        owner = self.owner
        for name, layers, _ in declared:
            self.owner = index = self.declare(name, "type", node, self.access)
            base = self.visit_as(written, TYPE) if base is None else base
            self.definitions[index].type = self.derived(base, layers)
            self.owner = owner
        return UNKNOWN

    # Variables and fields

    @on("declaration", "field_declaration")
    def declaration(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        declared = [declarator(inner) for inner in node.children_by_field_name("declarator")]
        base = None
        if written and written.type in _TAGS:
            name, body = written.child_by_field_name("name"), written.child_by_field_name("body")
            if not declared and not body:
                return self.forward(name)
            if body and not declared and not name and written.type != "enum_specifier":
                return self.descend(body)  # its fields are those of the struct around it
            base = self.visit(written) if body else None
        for found in declared:
            if found.name is None:
                self.visit(found.value)
            elif self.is_function(found):
                self.prototype(node, found, base)
            elif self.local:
                base = self.local_variable(node, found, base)
            else:
                base = self.variable(node, found, base)
        return UNKNOWN

    def is_function(self, found: Declarator) -> bool:
        return found.function is not None

    def local_variable(self, node: Node, found: Declarator, base: int | None) -> int | None:
        if base is None:
            base = self.visit_as(node.child_by_field_name("type"), TYPE)
        declared = self.derived(base, found.layers)
        if found.name and (found.value or not self.says(_EXTERN, node, found.name)):
            self.scope[self.text(found.name)] = declared
        value = self.initial(found.value, declared)
        if found.name and not base:
            self.bind(found.name, value)
        return base

    def bind(self, name: Node, value: int) -> None:
        self.scope[self.text(name)] = value

    def variable(self, node: Node, found: Declarator, base: int | None) -> int:
        owner, in_type = self.owner, self.in_type
        value = found.value or node.child_by_field_name("default_value")
        flags = self.linkage(node, found.name)
        if not value and (flags & STATIC or self.says(_EXTERN, node, found.name)):
            flags |= DECLARATION
        name = self.qualify(found.name)
        kind = "constant" if self.says(_CONSTANT, node, name) else "variable"
        kind = "field" if in_type or self.owner != owner else kind
        self.owner = index = self.define(name, kind, node, flags)
        if base is None:
            base = self.visit_as(node.child_by_field_name("type"), TYPE)
        definition = self.definitions[index]
        definition.type = self.derived(base, found.layers)
        definition.value = self.initial(value, definition.type)
        self.owner = owner
        return base

    def linkage(self, node: Node, name: Node | None) -> int:
        if not self.says(_STATIC, node, name):
            return self.access
        return self.access | STATIC if self.in_type else PRIVATE

    # Functions

    def prototype(self, node: Node, found: Declarator, base: int | None) -> None:
        outer = self.enter(self.owner, local=False)
        if outer[2]:  # inside a function, it still declares one of the file's
            while self.owner != TOP and self.definitions[self.owner].kind != "namespace":
                self.owner = self.definitions[self.owner].parent
        self.callable(node, found, DECLARATION, base)
        self.leave(outer)

    @on("function_definition")
    def function(self, node: Node) -> int:
        if head := self.macro_heads.get(node.start_byte):
            return self.macro_function(node, *head)
        found = declarator(node.child_by_field_name("declarator"))
        if self.local or found.name is None or not self.is_function(found):
            # Such as a loop that a macro opens: `FOR_EACH(item, list) { ... }`.
            body = node.child_by_field_name("body")
            self.words(node.start_byte, body.start_byte if body else node.end_byte)
            return self.visit(body)
        outer = self.enter(self.owner, local=False)
        self.callable(node, found, 0, None)
        self.body(node)
        self.leave(outer)
        return UNKNOWN

    def body(self, node: Node) -> None:
        self.local = True
        if body := node.child_by_field_name("body"):
            self.descend(body)

    def callable(self, node: Node, found: Declarator, flags: int, base: int | None) -> None:
        """Define a function and make it the owner, with its parameters in scope."""
        self.owner = index = self.define_callable(node, found, flags)
        if base is None:
            base = self.visit_as(node.child_by_field_name("type"), TYPE)
        definition = self.definitions[index]
        definition.type = self.derived(base, found.layers[:-1])
        definition.parameters = self.parameters(found.function)

    def define_callable(self, node: Node, found: Declarator, flags: int) -> int:
        return self.define(found.name, "function", node, flags | self.linkage(node, found.name))

    def macro_function(self, node: Node, start: int, end: int) -> int:
        """A body that a macro opens, as in `TEST(Suite, Name)`, is named by its arguments."""
        macro, *words = _MACRO_WORD.findall(self.masked.text, start, end)
        is_test, line = b"TEST" in macro, self.line_at(start)
        outer = self.enter(self.owner, local=False)
        if is_test and len(words) == 2:
            self.extend(words.pop(0).decode(), node)
        self.owner = self.define(None, "function", node, LOCAL | WRAPPED | (TEST * is_test))
        self.definitions[self.owner].name = words[0].decode() if words else ""
        self.terms[self.site(NAME, macro.decode(), line, CALL)].flags |= SPREAD
        self.body(node)
        self.leave(outer)
        return UNKNOWN

    def extend(self, name: str, node: Node) -> None:
        """Make the owner an unlisted part of the type of that name."""
        extended = self.name_at(name, 0, TYPE)
        self.owner = self.define(None, "extension", node, LOCAL)
        self.definitions[self.owner].name = name
        self.definitions[self.owner].type = extended

    def parameters(self, function: Node | None) -> tuple[Parameter, ...]:
        """Their names go into the current scope."""
        listed = function and function.child_by_field_name("parameters")
        found: list[Parameter] = []
        for item in listed.named_children if listed else ():
            kind = item.type
            if kind == "identifier":  # the types follow the list, as before C89
                self.scope[self.text(item)] = UNKNOWN
                found.append(Parameter(self.text(item)))
            elif written := item.child_by_field_name("type"):
                name, layers, _ = declarator(item.child_by_field_name("declarator"))
                declared = self.derived(self.visit_as(written, TYPE), layers)
                self.visit(item.child_by_field_name("default_value"))
                if name:
                    self.scope[self.text(name)] = declared
                elif not layers and self.names[declared] == "void":
                    continue
                flags = OPTIONAL if kind[0] == "o" else REST if kind[0] == "v" else 0
                found.append(Parameter(self.text(name) if name else "", declared, flags))
        if listed and self.masked.code[listed.start_byte : listed.end_byte - 1].rstrip().endswith(
            b"..."
        ):
            found.append(Parameter("", flags=REST))
        return tuple(found)
