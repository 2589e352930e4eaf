"""PHP: expressions, and the statements that give variables their types."""

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CLASS_OF,
    CONDITIONAL,
    CONSTRUCT,
    ELEMENT,
    GUARDED,
    MEMBER,
    READ,
    REFER,
    SELF,
    SPREAD,
    SUPER,
    TOP,
    TUPLE,
    TYPE,
    UNKNOWN,
    WRITE,
)
from ..common.extractor import on
from .types import PhpTypes

_NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
_EXITS = (b"return", b"throw", b"continue", b"break", b"exit")
Narrowed = dict[str, tuple[int, int]]  # variable or `$this->property` -> before, during


class PhpValues(PhpTypes):
    skipped = ("integer", "float", "boolean", "null", "string", "nowdoc", "string_content", "text")
    skipped += ("primitive_type", "goto_statement", "named_label_statement", "declare_directive")
    wrappers = ("parenthesized_expression", "clone_expression", "error_suppression_expression")
    wrappers += ("by_ref", "argument", "array_element_initializer")
    wrappers += ("match_conditional_expression", "match_default_expression")
    calls = ("function_call_expression", "member_call_expression", "scoped_call_expression")
    calls += ("nullsafe_member_call_expression",)
    lambdas = ("anonymous_function", "arrow_function")

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.conditional = 0
        self.asserted = ("", UNKNOWN)  # the variable and type of a `@var` ahead of this statement
        self.tested: dict[int, int] = {}  # the class of each `instanceof`, by its node's id
        self.trait_users: set[int] = set()
        self.fields: dict[tuple[int, str], int] = {}

    @on("variable_name")
    def variable(self, node: Node) -> int:
        return self.scope.get(self.text(node), UNKNOWN)

    # Members and calls

    def receiver(self, node: Node) -> int:
        """What stands before `->` or `::`."""
        if node.type not in _NAMES:
            return self.visit(node)
        if self.text(node) == "parent":
            # SUPER keeps `static`, but would find a trait's method ahead of the parent's.
            uses_traits = self.class_index in self.trait_users
            return self.parent_class if uses_traits else self.term(SUPER)
        return self.term(CLASS_OF, self.visit_as(node, TYPE))

    @on("member_access_expression", "nullsafe_member_access_expression", role=True)
    @on("scoped_property_access_expression", "class_constant_access_expression", role=True)
    def access(self, node: Node, role: int = READ) -> int:
        if role not in (READ, WRITE):  # a property that holds a closure or a class's name
            return self.with_role(self.access(node), role)
        parts = node.named_children
        receiver, name = self.receiver(parts[0]), parts[-1]
        if name.type == "variable_name" and node.type[0] == "s":
            name = name.named_children[0]
        if name.type != "name" or len(parts) < 2:
            return self.descend(name)
        if node.type[0] == "c" and self.text(name) == "class":
            return receiver
        site = self.member(receiver, name, role)
        return self.scope.get(self.text(node), site) if role == READ else site

    @on("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
    def method_call(self, node: Node) -> int:
        parts = node.named_children
        if len(parts) < 3:
            return self.descend(node)
        receiver, name, passed = self.receiver(parts[0]), parts[-2], parts[-1]
        if name.type != "name":
            self.visit(name)
            return self.call(self.with_role(UNKNOWN, CALL), passed)
        if self.text(passed) == "(...)":
            return self.member(receiver, name, REFER)
        return self.call(self.member(receiver, name, CALL), passed)

    @on("function_call_expression")
    def function_call(self, node: Node) -> int:
        callee, passed = node.named_children[0], node.child_by_field_name("arguments")
        if passed and self.text(passed) == "(...)":
            return self.visit_as(callee, REFER if callee.type in _NAMES else READ)
        call = self.call(self.visit_as(callee, CALL), passed)
        if self.names[call] == "assert" and passed and passed.named_child_count:
            self.narrow(passed.named_children[0], True)
        return call

    def call(self, call: int, passed: Node | None) -> int:
        values: list[Node] = []
        keywords: list[str] = []
        flags = 0
        for argument in passed.named_children if passed else ():
            if argument.type != "argument" or not (parts := argument.named_children):
                continue
            if parts[-1].type == "variadic_unpacking":
                flags = SPREAD
                self.visit(parts[-1])
                continue
            if len(parts) > 1 and parts[0].type == "name":
                keywords.append(self.text(parts[0]))
            values.append(parts[-1])
        return self.pass_arguments(call, values, tuple(keywords), flags)

    @on("object_creation_expression")
    def creation(self, node: Node) -> int:
        if not (parts := self.parts(node)):
            return UNKNOWN
        passed = parts[-1] if len(parts) > 1 else None
        call = self.call(self.visit_as(parts[0], CONSTRUCT), passed)
        return self.term(SELF) if self.names[call] == "static" else call

    # Arrays

    @on("array_creation_expression")
    def array(self, node: Node) -> int:
        items = [self.visit(item) for item in node.named_children]
        if len(items) == 2 and items[0]:  # `[$this, 'method']` is a callable
            first, second = [self.text(item) for item in node.named_children]
            is_holder = first == "$this" or first.endswith("::class")
            if is_holder and second[:1] in "'\"" and second[1:-1].isidentifier():
                line = node.named_children[1].start_point[0] + 1
                self.site(MEMBER, second[1:-1], line, REFER, items[0])
                return UNKNOWN
        if 1 < len(items) < 5 and any(items) and "=>" not in self.text(node):
            return self.term(TUPLE, arguments=tuple(items))
        return self.array_of(self.union(items))

    @on("subscript_expression")
    def subscript(self, node: Node) -> int:
        whole, *_ = [self.visit(part) for part in node.named_children]
        return self.item(whole, ELEMENT)

    @on("foreach_statement")
    def foreach(self, node: Node) -> int:
        parts = self.parts(node)
        if len(parts) < 2:
            return self.descend(node)
        element, target = self.item(self.visit(parts[0]), ELEMENT), parts[1]
        if target.type == "pair":
            self.bind(target.named_children[0], UNKNOWN)
            target = target.named_children[-1]
        self.bind(target, element)
        self.conditionally(parts[2:])
        return UNKNOWN

    # Variables

    @on("comment")
    def comment(self, node: Node) -> int:
        for tag in self.tags(node):
            if tag.word == "var":
                value, name = self.tag_type(tag)
                following = node.next_named_sibling
                if following and following.type in ("expression_statement", "foreach_statement"):
                    self.asserted = (name or self.text(following).partition(" ")[0], value)
                if name and value:
                    self.scope[name] = value
        return UNKNOWN

    @on("expression_statement")
    def statement(self, node: Node) -> int:
        self.discarding(node)
        self.asserted = ("", UNKNOWN)
        return UNKNOWN

    @on("assignment_expression", "reference_assignment_expression")
    @on("augmented_assignment_expression")
    def assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        asserted, value = self.asserted, self.visit(right)
        if left is None or right is None:
            return value
        self.asserted = asserted
        if node.type[1] == "u":
            value = self.union((self.visit_as(left, WRITE), value))
            if left.type == "variable_name":
                self.scope[self.text(left)] = value
        elif right.type != "null" or left.type != "variable_name":
            self.bind(left, value)
        return value

    def bind(self, target: Node, value: int) -> None:
        kind, text = target.type, self.text(target)
        if kind == "variable_name":
            if self.asserted[0] == text and self.asserted[1]:
                value, self.asserted = self.asserted[1], ("", UNKNOWN)
            self.scope[text] = value
        elif kind == "by_ref":
            self.bind(target.named_children[-1], value)
        elif kind == "list_literal":
            position, is_keyed = 0, "=>" in text
            for part in target.children:
                position += part.type == ","
                if part.is_named:
                    self.bind(part, UNKNOWN if is_keyed else self.item(value, position))
        elif kind == "subscript_expression":
            whole, *keys = target.named_children
            for key in keys:
                self.visit(key)
            before = self.scope.get(self.text(whole), UNKNOWN)
            self.bind(whole, self.union((before, self.array_of(value))))
        else:
            written = self.visit_as(target, WRITE)
            self.scope.pop(text, None)
            index = self.fields.get((self.class_index, self.names[written]), TOP)
            if index != TOP and value and text.startswith(("$this->", "self::", "static::")):
                field = self.definitions[index]
                if not field.type and text.count("->") <= text.startswith("$"):
                    field.value = self.union((field.value, value))

    @on("catch_clause")
    def catch(self, node: Node) -> int:
        caught = self.visit(node.child_by_field_name("type"))
        if name := node.child_by_field_name("name"):
            self.scope[self.text(name)] = caught
        return self.visit(node.child_by_field_name("body"))

    @on("return_statement")
    def return_(self, node: Node) -> int:
        value = self.last_value(node)
        self.results.append(value)
        return UNKNOWN

    @on("yield_expression")
    def yield_(self, node: Node) -> int:
        value = self.last_value(node)
        is_whole = self.text(node)[5:].split(maxsplit=1)[:1] == ["from"]
        self.results.append(value if is_whole else self.array_of(value))
        return UNKNOWN

    # Conditions

    @on("binary_expression")
    def binary(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        operator = self.operator(node)
        first = self.visit(left)
        if operator == "instanceof":
            named = right is not None and right.type in _NAMES
            self.tested[node.id] = self.visit_as(right, TYPE) if named else self.visit(right)
            return UNKNOWN
        if left and operator in ("&&", "and", "||", "or"):
            self.assuming(left, operator in ("&&", "and"), right)
            return UNKNOWN
        second = self.visit(right)
        return self.union((first, second)) if operator == "??" else UNKNOWN

    @on("conditional_expression")
    def ternary(self, node: Node) -> int:
        condition, body = node.named_children[0], node.child_by_field_name("body")
        tested = self.visit(condition)
        value = self.assuming(condition, True, body) if body else tested
        other = self.assuming(condition, False, node.child_by_field_name("alternative"))
        return self.union((value, other))

    @on("match_expression")
    def match(self, node: Node) -> int:
        self.visit(node.child_by_field_name("condition"))
        return self.union(self.visit_parts(node.child_by_field_name("body")))

    @on("if_statement", "else_if_clause", "while_statement")
    def branch(self, node: Node) -> int:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        if condition is None or body is None:
            return self.descend(node)
        saved, text = (self.conditional, self.guard), self.text(condition)
        self.visit(condition)
        self.conditional = CONDITIONAL
        if "_exists(" in text or "defined(" in text or "VERSION" in text:
            self.guard = GUARDED
        before = self.scope.copy()
        self.assuming(condition, True, body)
        taken, self.scope = self.scope, before
        narrowed = self.narrow(condition, False)
        for alternative in node.children_by_field_name("alternative"):
            self.conditionally([alternative])
        last = body if body.type != "compound_statement" else (self.parts(body) or [body])[-1]
        if not self.source.startswith(_EXITS, last.start_byte):
            self.widen(narrowed)
            self.merge({name: value for name, value in taken.items() if ">" not in name})
        self.conditional, self.guard = saved
        return UNKNOWN

    @on("case_statement", "default_statement")
    def case(self, node: Node) -> int:
        self.conditionally(node.named_children)
        return UNKNOWN

    def assuming(self, condition: Node, holds: bool, node: Node | None) -> int:
        narrowed = self.narrow(condition, holds)
        value = self.visit(node)
        self.widen(narrowed)
        return value

    def narrow(self, condition: Node, holds: bool) -> Narrowed:
        """Retype what an already visited condition tests. Undo it with `widen`."""
        narrowed: Narrowed = {}
        if self.source.find(b"instanceof", condition.start_byte, condition.end_byte) >= 0:
            for name, value in self.implied_types(condition, holds).items():
                before = self.scope.get(name, UNKNOWN)
                # An interface adds to what the value was known to be.
                self.scope[name] = during = self.term(BOUND, value, (before,))
                narrowed[name] = (before, during)
        return narrowed

    def implied_types(self, node: Node, holds: bool) -> dict[str, int]:
        parts = self.parts(node)
        if node.type in ("parenthesized_expression", "argument") and parts:
            return self.implied_types(parts[-1], holds)
        if node.type == "unary_op_expression" and parts and self.text(node)[0] == "!":
            return self.implied_types(parts[-1], not holds)
        if node.type != "binary_expression" or len(parts) != 2:
            return {}
        operator = self.operator(node)
        if operator == "instanceof":
            value = self.tested.get(node.id, UNKNOWN)
            return {self.text(parts[0]): value} if holds and value else {}
        if operator not in ("&&", "and", "||", "or"):
            return {}
        left, right = [self.implied_types(side, holds) for side in parts]
        if (operator in ("&&", "and")) == holds:
            return left | right
        return {name: self.union((left[name], right[name])) for name in left if name in right}

    def widen(self, narrowed: Narrowed) -> None:
        for name, (before, during) in narrowed.items():
            if self.scope.get(name) == during:
                if before:
                    self.scope[name] = before
                else:
                    del self.scope[name]
