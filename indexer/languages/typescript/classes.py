"""TypeScript and JavaScript: classes, interfaces, enums, aliases and object literals."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    CLASS_OF,
    CONSTRUCT,
    DECLARATION,
    DEFINITION,
    EXPORTED,
    HIDDEN,
    INHERIT,
    LOCAL,
    OVERRIDE,
    PRIVATE,
    PROPERTY,
    READ,
    SELF,
    STATIC,
    TOP,
    UNKNOWN,
    WHOLE,
    WRAPPED,
    Definition,
    Import,
    Kind,
)
from ..common.extractor import on
from .functions import FUNCTIONS, Functions
from .types import INDEXED, LOCAL_TYPE

_MODIFIERS = {
    b"static": STATIC,
    b"abstract": ABSTRACT,
    b"private": PRIVATE,
    b"override": OVERRIDE,
    b"get": PROPERTY,
    b"set": PROPERTY | DECLARATION,
}
_SIGNATURES = {"call_signature": "()", "construct_signature": "new()"}
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_DATA = ("string", "number", "true", "false", "null", "undefined", "regex")
_NAMES = ("identifier", "shorthand_property_identifier")


class Classes(Functions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.class_index = TOP

    def own(self, index: int) -> int:
        """The `this` of a type's members."""
        self.terms[this := self.term(SELF)].owner = index
        return this

    @on("class_declaration", "abstract_class_declaration")
    def class_declaration(self, node: Node) -> int:
        flags = ABSTRACT if node.type == "abstract_class_declaration" else 0
        self.class_(self.declare(node.child_by_field_name("name"), "class", node, flags), node)
        return UNKNOWN

    @on("class")
    def class_expression(self, node: Node) -> int:
        outer = self.enter(self.owner, local=True)
        index = self.declare(node.child_by_field_name("name"), "class", node)
        self.class_(index, node)
        self.leave(outer)
        return self.term(DEFINITION, index)

    def hold(
        self,
        index: int,
        whole: Node,
        written: Node | None,
        value: Node | None,
        as_function: Kind,
        this: int = UNKNOWN,
        expected: int = UNKNOWN,
    ) -> Definition:
        if value is None or value.type != "class" or written is not None:
            return super().hold(index, whole, written, value, as_function, this, expected)
        self.definitions[index].kind = "class"
        self.class_(index, value)
        return self.definitions[index]

    def class_(self, index: int, node: Node) -> None:
        saved = self.this, self.base, self.class_index
        outer = self.enter(index, local=False)
        self.this, self.base, self.class_index = self.own(index), UNKNOWN, index
        self.type_parameters(node, index)
        bases: list[int] = []
        for part in node.named_children:
            if part.type == "decorator":
                self.visit(part)
            elif part.type == "class_heritage":
                bases += [base for clause in part.named_children for base in self.bases(clause)]
        self.definitions[index].bases = tuple(bases)
        self.members(node.child_by_field_name("body"), 0)
        self.this, self.base, self.class_index = saved
        self.leave(outer)

    def bases(self, clause: Node) -> list[int]:
        if clause.type != "extends_clause":
            return [self.visit_as(base, INHERIT) for base in self.parts(clause)]
        value = clause.child_by_field_name("value")
        base = self.visit_as(value, INHERIT)
        if self.terms[base].role != INHERIT:  # a class that some function makes
            return [self.with_role(base, CONSTRUCT)]
        self.base = base
        return [self.applied(base, self.visit_parts(clause.child_by_field_name("type_arguments")))]

    def declare_type(self, node: Node, kind: Kind) -> int:
        index = self.define(node.child_by_field_name("name"), kind, node, LOCAL * self.local)
        if self.local:
            self.scope[LOCAL_TYPE + self.definitions[index].name] = -self.term(DEFINITION, index)
        return index

    @on("interface_declaration")
    def interface(self, node: Node) -> int:
        index = self.declare_type(node, "interface")
        this, outer = self.this, self.enter(index, local=False)
        self.this = self.own(index)
        self.type_parameters(node, index)
        for part in node.named_children:
            if part.type == "extends_type_clause":
                self.definitions[index].bases = tuple(self.bases(part))
        self.members(node.child_by_field_name("body"), ABSTRACT)
        self.this = this
        self.leave(outer)
        return UNKNOWN

    @on("type_alias_declaration")
    def alias(self, node: Node) -> int:
        index = self.declare_type(node, "type")
        outer = self.enter(index, local=False)
        self.type_parameters(node, index)
        self.definitions[index].type = self.visit(node.child_by_field_name("value"))
        self.leave(outer)
        return UNKNOWN

    @on("enum_declaration")
    def enum(self, node: Node) -> int:
        index = self.declare(node.child_by_field_name("name"), "enum", node)
        outer = self.enter(index, local=False)
        for item in self.parts(node.child_by_field_name("body")):
            variant = self.define_member(item.child_by_field_name("name") or item, "variant", item)
            self.scope[self.definitions[variant].name] = -self.term(DEFINITION, variant)
            self.visit(item.child_by_field_name("value"))
        self.leave(outer)
        return UNKNOWN

    # Members

    def define_member(self, key: Node | None, kind: Kind, whole: Node, flags: int = 0) -> int:
        index = self.define(key, kind, whole, flags)
        definition = self.definitions[index]
        if key is not None and key.type != "property_identifier":
            if key.type == "computed_property_name":
                self.descend(key)
            elif key.type == "string":
                definition.name = definition.name[1:-1]
            elif key.type == "private_property_identifier":
                definition.flags |= PRIVATE
        return index

    def members(self, body: Node | None, implied: int) -> None:
        decorators: list[Node] = []
        for item in body.named_children if body else ():
            kind = item.type
            if kind == "decorator":
                decorators.append(item)
            elif (
                kind in _METHODS
                or kind == "public_field_definition"
                or kind == "property_signature"
            ):
                self.named_member(item, decorators, implied)
                decorators = []
            elif kind in _SIGNATURES:
                self.function(
                    self.define_as(_SIGNATURES[kind], "method", item), item, item, self.this
                )
            elif kind == "index_signature":
                self.index_signature(item)
            elif kind != "comment":
                self.visit(item)

    def define_as(self, name: str, kind: Kind, whole: Node) -> int:
        """Define what has no name token."""
        self.definitions[index := self.define(None, kind, whole)].name = name
        return index

    def named_member(self, item: Node, decorators: list[Node], flags: int) -> None:
        if (key := item.child_by_field_name("name")) is None:
            return
        if item.start_byte < key.start_byte:
            start = item.start_byte
            if own := item.children_by_field_name("decorator"):
                decorators, start = decorators + own, own[-1].end_byte
            for word in self.source[start : key.start_byte].split():
                flags |= _MODIFIERS.get(word, 0)
        if self.source.startswith(b"?", key.end_byte):
            flags &= ~ABSTRACT
        is_method = item.type in _METHODS
        index = self.define_member(key, "method" if is_method else "field", item, flags)
        definition, this, owner = self.definitions[index], self.this, self.owner
        if decorators:
            definition.start = min(definition.start, decorators[0].start_point[0] + 1)
            definition.flags |= WRAPPED
            self.owner = index
            for decorator in decorators:
                self.visit(decorator)
            self.owner = owner
        if flags & STATIC:
            self.this = self.term(CLASS_OF, this)
        if is_method:
            if owner == self.class_index:
                definition.kind = "constructor" if definition.name == "constructor" else "method"
                definition.flags |= DECLARATION if item.type == "method_signature" else 0
            self.function(index, item, item, self.this)
        else:
            written, value = item.child_by_field_name("type"), item.child_by_field_name("value")
            self.hold(index, item, written, value, "method", self.this)
        self.this = this

    def bind_parameter(self, item: Node, pattern: Node, value: int) -> None:
        """A constructor's parameter with a modifier is a field too."""
        self.bind(pattern, value, item)
        if item.start_byte == pattern.start_byte or pattern.type != "identifier":
            return
        words = [part.type for part in item.children]
        for decorator in item.children_by_field_name("decorator"):
            self.visit(decorator)
        if "accessibility_modifier" in words or "readonly" in words:
            is_private = b"private" in self.source[item.start_byte : pattern.start_byte]
            field = self.definitions[self.define(pattern, "field", item, PRIVATE * is_private)]
            field.parent, field.type = self.class_index, value

    def index_signature(self, item: Node) -> None:
        index = self.define_as(INDEXED, "field", item)
        self.visit(item.child_by_field_name("index_type"))
        self.definitions[index].type = self.visit(item.child_by_field_name("type"))

    # Nameless types

    def nameless(self, node: Node) -> int:
        return self.define(None, "object", node, LOCAL if self.local else 0)

    @on("object_type", "constructor_type")
    def object_type(self, node: Node) -> int:
        parts = self.parts(node)
        if not parts:
            return UNKNOWN
        if parts[0].type == "index_signature":
            for clause in parts[0].named_children:
                if clause.type == "mapped_type_clause":
                    return self.mapped_type(parts[0], clause)
        owner = self.owner
        index = self.owner = self.nameless(node)
        if node.type == "object_type":
            self.members(node, 0)
        else:
            self.function(self.define_as("new()", "method", node), node, node, self.this)
        self.owner = owner
        return self.term(DEFINITION, index)

    def mapped_type(self, item: Node, clause: Node) -> int:
        """One over `keyof T` has the members of T."""
        scope, self.scope = self.scope, self.scope.copy()
        name, *rest = clause.named_children
        self.scope[LOCAL_TYPE + self.text(name)] = UNKNOWN
        source = UNKNOWN
        for part in rest:
            is_keys = part.type == "index_type_query"
            found = self.wrapped_type(part) if is_keys else self.visit(part)
            source = source or (found if is_keys else UNKNOWN)
        value = self.visit(item.child_by_field_name("type"))
        self.scope = scope
        return source or self.builtin("Record", UNKNOWN, value)

    @on("object")
    def object_literal(self, node: Node) -> int:
        """Inside a function, plain data and what is only handed to a call define no fields."""
        passed_to, self.passed_to = self.passed_to, None
        items = node.named_children
        is_declared = passed_to is not None and passed_to[1] == WHOLE
        is_argument = passed_to is not None and not is_declared
        owner, local = self.owner, self.local
        is_nested = owner != TOP and self.definitions[owner].kind == "field"
        index = self.owner = self.nameless(node)
        expected, bases = self.expected_type(passed_to), []
        for item in items:
            shape, key, value = item.type, None, item
            if shape == "pair":
                key, *_, value = item.named_children
                shape = value.type
                if shape in _DATA and (local or is_nested) and key.type != "computed_property_name":
                    continue
            elif shape == "method_definition":
                key = item.child_by_field_name("name")
            elif shape != "shorthand_property_identifier":
                self.owner = owner
                if shape == "spread_element":
                    bases.insert(0, self.last_inside(item))
                else:
                    self.visit(item)
                self.owner = index
                continue
            if shape == "method_definition" or shape in FUNCTIONS:
                self.literal_method(key, item, value, index, expected)
            elif shape in _NAMES and self.scope.get(self.text(value), -1) < 0:
                self.owner = owner
                self.literal_alias(key or value, value, index)
                self.owner = index
            elif local and is_argument:
                self.owner = owner
                self.visit(key if key and key.type == "computed_property_name" else None)
                self.visit_expecting(value, self.expected_member(expected, key, value))
                self.owner = index
            else:
                field = self.define_member(key or value, "field", item)
                inner = self.expected_member(expected, key, value)
                if local:  # the calls in it belong to the function around
                    self.owner = owner
                    self.definitions[field].value = self.visit_expecting(value, inner)
                    self.owner = index
                else:
                    self.hold(field, item, None, value, "method", expected=inner)
        self.owner = owner
        self.definitions[index].bases = tuple(bases + [expected] * is_declared)
        return self.term(DEFINITION, index)

    def expected_member(self, expected: int, key: Node | None, value: Node) -> int:
        is_typed = expected and key and (value.kind_id in self.lambda_ids or value.type in _METHODS)
        return self.step(expected, self.text(key), READ) if key and is_typed else UNKNOWN

    def literal_method(
        self, key: Node | None, item: Node, value: Node, holder: int, expected: int
    ) -> None:
        words = self.source[item.start_byte : key.start_byte].split() if key else ()
        flags = _MODIFIERS.get(words[0], 0) if words else 0
        index = self.define_member(key, "method", item, flags)
        self.function(
            index, value, item, self.own(holder), self.expected_member(expected, key, value)
        )

    def literal_alias(self, key: Node, value: Node, holder: int) -> None:
        """`{ run }` and `{ start: run }` hand out `run` itself, as an export does."""
        term = self.name(value)
        if key.type == "computed_property_name":
            self.descend(key)
        else:
            self.imports.append(
                Import(self.text(key).strip("\"'"), term, holder, EXPORTED | HIDDEN)
            )
