"""JavaScript: CommonJS, and the members that assignments add to classes, prototypes and objects.

It is read with the TSX grammar, which takes Flow's annotations too.
"""

import re

from tree_sitter import Node

from ...facts import (
    DEFINITION,
    IMPORT,
    INHERIT,
    MODULE,
    NAME,
    READ,
    TOP,
    UNION,
    UNKNOWN,
    Kind,
)
from ..common.extractor import on
from ..typescript.functions import FUNCTIONS
from .jsdoc import Documented

_PROTOTYPE = re.compile(rb"\.prototype(?:\.[\w$]+)?\s*=[^=]|\.prototype,")
_LAST_WORD = re.compile(rb"[\w$]+\Z")
_EXPORTS = ("exports", "module.exports")
_INHERITS = ("inherits", "setPrototypeOf")


class JavaScript(Documented):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.holders: dict[int, int] = {}  # a `this` -> the type whose fields it assigns
        self.prototyped = {
            word[0].decode()
            for found in _PROTOTYPE.finditer(source)
            if (word := _LAST_WORD.search(source[max(0, found.start() - 80) : found.start()]))
        }

    def own(self, index: int) -> int:
        self.holders[this := super().own(index)] = index
        return this

    def function(
        self, index: int, node: Node, whole: Node, this: int = UNKNOWN, expected: int = UNKNOWN
    ) -> None:
        """A function whose prototype is given members is a class and its constructor."""
        definition = self.definitions[index]
        if definition.kind == "function" and definition.name in self.prototyped:
            owner, self.owner, definition.kind = self.owner, index, "class"
            this, index = self.own(index), self.define_as(definition.name, "constructor", whole)
            self.definitions[index].line, self.owner = definition.line, owner
        super().function(index, node, whole, this, expected)

    def variable(self, name: Node, node: Node, whole: Node, kind: Kind) -> None:
        """`var app = module.exports = ...` defines `app`, and exports it."""
        value, aliases = node.child_by_field_name("value"), []
        while value and value.type == "assignment_expression" and name.type == "identifier":
            target = self.text(value.named_children[0])
            if self.local or not target.startswith(_EXPORTS):
                break
            aliases.append(target.rpartition(".")[2])
            value = value.child_by_field_name("right")
        if not aliases:
            super().variable(name, node, whole, kind)
            return
        self.is_module = True
        self.exported.add(index := self.declare(name, kind, whole))
        self.hold(index, whole, None, value, "function")
        for alias in dict.fromkeys(aliases):
            self.export_as(alias, self.site(NAME, self.text(name), 0, IMPORT))

    def class_(self, index: int, node: Node) -> None:
        """Declared members are not made again by an assignment that comes before them."""
        for item in self.parts(node.child_by_field_name("body")):
            if name := item.child_by_field_name("name"):
                self.known[index, self.text(name)] = index
        super().class_(index, node)

    @on("member_expression", "nested_identifier", role=True)
    def member_expression(self, node: Node, role: int = READ) -> int:
        if self.source.startswith((b"exports.", b"module.exports."), node.start_byte):
            receiver, *_, name = node.named_children
            if self.text(receiver) in _EXPORTS:
                return self.member(self.site(MODULE, "", 0, IMPORT), name, role)
        return self.member_of_first(node, role)

    def plain_assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or left.type != "member_expression":
            return self.assignment(node)
        receiver, key = left.named_children[0], left.named_children[-1]
        path, name = self.text(receiver), self.text(key)
        if path in _EXPORTS or (path, name) == ("module", "exports"):
            return self.export_assignment(name, node, right)
        if path == "this":
            return self.assign_field(key, node, right)
        head, _, rest = path.partition(".")
        holder = self.definition_of(head) if rest in ("", "prototype") else None
        if holder is None:
            return self.assignment(node)
        if name == "prototype" and not rest:
            self.definitions[holder].bases += (self.visit(right),)
            return UNKNOWN
        if self.local and right.type not in FUNCTIONS:
            return self.assignment(node)
        return self.add_member(holder, key, node, right, on_prototype=bool(rest))

    def export_assignment(self, name: str, whole: Node, value: Node) -> int:
        self.is_module = True
        outer, self.owner = self.owner, TOP
        if value.type == "assignment_expression":  # exports.a = exports.b = run
            self.visit(value)
            inner = value
            while inner.type == "assignment_expression":
                inner = inner.named_children[-1]
            if inner.type == "identifier":
                self.export_value(name, whole, inner)
        elif self.text(value) not in ("void 0", "undefined", *_EXPORTS):
            self.export_value(name, whole, value)
        self.owner = outer
        index = self.child(TOP, name)
        return UNKNOWN if index is None else self.term(DEFINITION, index)

    def assign_field(self, key: Node, whole: Node, value: Node) -> int:
        """The first `this.x = ...` defines the field; later ones add to what it may hold."""
        holder = self.holders.get(self.this)
        if holder is None:
            return self.assignment(whole)
        if (index := self.child(holder, self.text(key))) is not None:
            held, field = self.assignment(whole), self.definitions[index]
            if held and field.kind == "field" and self.terms[field.value].op == UNION:
                self.add_value(field.value, held)
            return held
        if self.source.find(b".bind(this)", *value.byte_range) > 0:  # still the method
            return self.assignment(whole)
        index = self.define(key, "field", whole)
        field = self.definitions[index]
        field.parent = holder
        if value.type in FUNCTIONS:
            self.hold(index, whole, None, value, "method", self.this)
            return self.term(DEFINITION, index)
        field.type, field.value = self.documented_type(whole), self.open_value()
        if held := self.visit_expecting(value, field.type):
            self.add_value(field.value, held)
        return held

    def called(
        self, callee: Node | None, role: int, typed: Node | None, passed: Node | None
    ) -> int:
        """`inherits(A, B)`, and `Object.assign(A.prototype, ...)`, give a type its bases."""
        call = super().called(callee, role, typed, passed)
        word, arguments = self.names[call], self.terms[call].arguments
        if (word in _INHERITS or word == "assign") and len(arguments) > 1:
            head, _, rest = self.text(self.parts(passed)[0]).partition(".")
            heir = self.definition_of(head) if rest == "prototype" or word == "inherits" else None
            if heir is not None:
                self.definitions[heir].bases += arguments[1:]
                if word == "inherits" and (base := self.terms[arguments[1]]).line and not base.role:
                    base.role, base.owner = INHERIT, heir
        return call
