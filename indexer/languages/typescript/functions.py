"""TypeScript and JavaScript: functions, their parameters, and variables."""

import re

from tree_sitter import Node

from ...facts import (
    ASYNC,
    CALL,
    CALLBACK,
    DECLARATION,
    DEFINITION,
    FUNCTION,
    IMPORT,
    MEMBER,
    MODULE,
    OPTIONAL,
    READ,
    REST,
    UNKNOWN,
    WHOLE,
    WRAPPED,
    Definition,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .expressions import Values
from .types import INDEXED

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_LOADED = re.compile(
    rb"""(?:require|\(?await import)\(\s*(?:"[^"]+"|'[^']+')\s*\)\)?(?:\.[\w$]+)*"""
)
_EMPTY = ("null", "undefined")


class Functions(Values):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.function_scope = self.scope  # where `var` lands
        self.top_values: dict[str, int] = {}  # the open values of variables outside functions

    # What JavaScript says in comments

    def documented_type(self, whole: Node) -> int:
        return UNKNOWN

    def documented_signature(self, whole: Node, index: int | None) -> dict[str, Parameter]:
        """The parameters by name or position, and the result under "return"."""
        return {}

    # Functions

    @on("function_declaration", "generator_function_declaration", "function_signature")
    def function_declaration(self, node: Node) -> int:
        flags = DECLARATION if node.type == "function_signature" else 0
        index = self.declare(node.child_by_field_name("name"), "function", node, flags)
        self.function(index, node, node)
        return UNKNOWN

    def function(
        self, index: int, node: Node, whole: Node, this: int = UNKNOWN, expected: int = UNKNOWN
    ) -> None:
        """Fill in a definition from its signature and body."""
        definition = self.definitions[index]
        self.passed_to = (expected, WHOLE) if expected else None
        definition.parameters, definition.type, definition.value, flags = self.callable(
            node, whole, index, this
        )
        definition.flags |= flags

    @on(*FUNCTIONS)
    def lambda_(self, node: Node) -> int:
        if node.type != "arrow_function" and (name := node.child_by_field_name("name")):
            passed_to, outer = self.passed_to, self.enter(self.owner, local=True)
            index = self.declare(name, "function", node)
            self.function(index, node, node, expected=self.expected_type(passed_to))
            self.leave(outer)
            return self.term(DEFINITION, index)
        parameters, declared, value, _ = self.callable(node, node, None, UNKNOWN)
        return self.lambda_value([parameter.type for parameter in parameters], declared or value)

    def expected_type(self, passed_to: tuple[int, int] | None) -> int:
        """The type that the place of a function or an object literal asks for."""
        if passed_to is None:
            return UNKNOWN
        place, position = passed_to
        return place if position == WHOLE else self.term(CALLBACK, place, (position, WHOLE))

    def callable(
        self, node: Node, whole: Node, index: int | None, this: int
    ) -> tuple[tuple[Parameter, ...], int, int, int]:
        """Its parameters, its declared result, what it returns, and its flags."""
        passed = self.callback_types()
        saved = self.this, self.returns, self.function_scope, self.guard
        outer = self.enter(self.owner if index is None else index, local=True)
        self.function_scope, self.guard = self.scope, 0 if index is not None else self.guard
        if node.type != "arrow_function":
            self.this = this
        self.type_parameters(node, index)
        documented = self.documented_signature(whole, index)
        body, since = node.child_by_field_name("body"), self.free_count()
        parameters: list[Parameter] = []
        for item, pattern, parameter in self.parameters(node):
            position = len(parameters)
            if documented and (told := documented.get(parameter.name or str(position))):
                parameter.type = parameter.type or told.type
                parameter.flags |= told.flags
            parameters.append(parameter)
            value = parameter.type
            if body is not None:
                default = parameter.flags and self.visit(item.child_by_field_name("value"))
                if parameter.flags & REST:
                    value = self.builtin("Array", value)
                value = value or passed(position) or default
                self.bind_parameter(item, pattern, value)
            elif parameter.name:  # for `typeof`
                self.scope[parameter.name] = value
        written = node.child_by_field_name("return_type")
        if body is None and written is None:
            written = node.child_by_field_name("type")
        declared = self.visit(written)
        if "return" in documented:
            declared = declared or documented["return"].type
        value, flags = UNKNOWN, 0
        if body is not None:
            self.returns = declared
            value, flags = self.body(node, body, since)
        self.this, self.returns, self.function_scope, self.guard = saved
        self.leave(outer)
        return tuple(parameters), declared, UNKNOWN if declared else value, flags

    def body(self, node: Node, body: Node, since: int) -> tuple[int, int]:
        if body.type == "statement_block":
            known = len(self.scope)
            self.descend(body)
            if len(self.scope) > known:
                self.hoist(since)
            value = self.union(self.results)
        else:
            value = self.visit_expecting(body, self.returns)
        if node.type == "arrow_function":
            words = [node.children[0].type]
        else:
            words = [part.type for part in node.children]
        flags = ASYNC if "async" in words else 0
        if "*" in words:
            return self.builtin("Generator"), 0
        return self.builtin("Promise", value) if flags else value, flags

    def parameters(self, node: Node) -> list[tuple[Node, Node, Parameter]]:
        """Each parameter's node and pattern, with what it declares."""
        listed = node.child_by_field_name("parameters")
        if listed is None:
            only = node.child_by_field_name("parameter")
            return [(only, only, Parameter(self.text(only)))] if only else []
        found: list[tuple[Node, Node, Parameter]] = []
        handlers = self.handlers
        for item in listed.named_children:
            parts = item.named_children
            if len(parts) == 2 and parts[1].type == "type_annotation":  # the usual form
                pattern, written = parts[0], parts[1].named_children
                is_plain = len(written) == 1 and written[0].type != "member_expression"
                inner = written[0] if is_plain else parts[1]
                declared, default = handlers[inner.kind_id](self, inner), None
            elif (pattern := item.child_by_field_name("pattern")) is None:
                continue
            elif len(parts) == 1:
                declared, default = UNKNOWN, None
            else:
                declared = self.visit(item.child_by_field_name("type"))
                default = item.child_by_field_name("value")
            kind, flags = pattern.type, 0
            if kind == "this":
                self.this = declared
                continue
            if kind == "rest_pattern" and pattern.named_child_count:
                pattern = pattern.named_children[-1]
                declared, kind, flags = self.step(declared, INDEXED, READ), pattern.type, REST
            elif default or item.type == "optional_parameter":
                flags = OPTIONAL
            name = self.text(pattern) if kind == "identifier" else ""
            found.append((item, pattern, Parameter(name, declared, flags)))
        return found

    def bind_parameter(self, item: Node, pattern: Node, value: int) -> None:
        self.bind(pattern, value, item)

    @on("function_type")
    def function_type(self, node: Node) -> int:
        scope, this = self.scope, self.this
        if node.child_by_field_name("type_parameters"):
            self.scope = scope.copy()
            self.type_parameters(node, None)
        parameters = tuple([parameter.type for _, _, parameter in self.parameters(node)])
        result = self.visit(node.child_by_field_name("return_type"))
        self.scope, self.this = scope, this
        return self.term(FUNCTION, result, parameters)

    # Variables

    @on("lexical_declaration", "variable_declaration")
    def variables(self, node: Node) -> int:
        kind = "constant" if self.source.startswith(b"const", node.start_byte) else "variable"
        declarators = [part for part in node.named_children if part.type == "variable_declarator"]
        for declarator in declarators:
            if (name := declarator.child_by_field_name("name")) is not None:
                self.variable(name, declarator, node if len(declarators) == 1 else declarator, kind)
                if node.type == "variable_declaration" and (text := self.text(name)) in self.scope:
                    self.function_scope[text] = self.scope[text]
        return UNKNOWN

    def variable(self, name: Node, node: Node, whole: Node, kind: Kind) -> None:
        value, written = node.child_by_field_name("value"), node.child_by_field_name("type")
        shape = value.type if value else "undefined"
        is_name = name.type == "identifier"
        is_import = value is not None and self.is_loaded(value)
        if is_name and not is_import and (shape in FUNCTIONS or shape == "class" or not self.local):
            index = self.declare(name, kind, whole)
            definition = self.hold(index, whole, written, value, "function")
            if shape in _EMPTY and not definition.type:
                definition.value = self.top_values[definition.name] = self.open_value()
            return
        declared = self.visit(written) or self.documented_type(whole)
        held = self.visit_as(value, IMPORT) if is_import else self.visit_expecting(value, declared)
        held = self.open_value() if shape in _EMPTY else held
        self.bind(name, held if is_import else declared or held, whole, kind)

    def is_loaded(self, value: Node) -> bool:
        """Whether it is `require("x")` or `await import("x")`, or a member of one."""
        return _LOADED.fullmatch(self.source, value.start_byte, value.end_byte) is not None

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
        """Give a variable or field its type and value. Holding a function, it is one."""
        definition, owner = self.definitions[index], self.owner
        self.owner = index
        declared = self.visit(written) or self.documented_type(whole)
        is_function = value is not None and value.type in FUNCTIONS
        # Signatures that are written out in the type are the ones that callers see.
        if value and is_function and self.terms[declared].op not in (FUNCTION, DEFINITION):
            definition.kind = as_function
            definition.flags |= WRAPPED if declared else 0
            self.function(index, value, whole, this, declared or expected)
            if declared and not definition.type:
                definition.value = self.union((definition.value, self.with_role(declared, CALL)))
        else:
            definition.type = declared
            definition.value = self.visit_expecting(value, declared or expected)
        self.owner = owner
        return definition

    def assign(self, name: str, value: int) -> None:
        if value and name not in self.scope and name in self.top_values:
            self.add_value(self.top_values[name], value)
        super().assign(name, value)

    def bind(self, pattern: Node, value: int, whole: Node, kind: Kind = "variable") -> None:
        """Give the names in a pattern their parts of the value."""
        shape = pattern.type
        if shape == "identifier" or shape == "shorthand_property_identifier_pattern":
            term = self.terms[value]
            if (term.op == MODULE or term.role == IMPORT) and whole.type != "required_parameter":
                self.add_import(self.text(pattern), value)
            elif not self.local:
                self.definitions[self.define(pattern, kind, whole)].value = value
            else:  # a member taken out under its own name is still that member
                self.scope[self.text(pattern)] = value if shape == "identifier" else -value
        elif shape == "object_pattern":
            self.bind_members(pattern, value, whole, kind)
        elif shape == "array_pattern":
            position = 0
            for item in pattern.children:
                if item.type == ",":
                    position += 1
                elif item.is_named:
                    part = value if item.type == "rest_pattern" else self.item(value, position)
                    self.bind(item, part, whole, kind)
        elif shape in ("assignment_pattern", "rest_pattern") and pattern.named_child_count:
            default = self.visit(pattern.child_by_field_name("right"))
            self.bind(pattern.named_children[0], value or default, whole, kind)
        else:
            self.visit(pattern)

    def bind_members(self, pattern: Node, value: int, whole: Node, kind: Kind) -> None:
        term = self.terms[value]
        role = IMPORT if term.op == MODULE or term.role == IMPORT else READ
        if role == IMPORT and term.op == MEMBER and not term.line:
            value = term.target  # a module has the members of its `module.exports`
        for item in self.parts(pattern):
            key = target = item
            if item.type == "object_assignment_pattern":
                key = target = item.named_children[0]
                self.visit(item.child_by_field_name("right"))
            elif item.type == "pair_pattern":
                key, target = item.named_children[0], item.named_children[-1]
            if key.type in ("property_identifier", "shorthand_property_identifier_pattern"):
                self.bind(target, self.member(value, key, role), whole, kind)
            elif key is target:
                self.bind(target, value if role == READ else UNKNOWN, whole, kind)
            else:
                self.visit(key)
                self.bind(target, UNKNOWN, whole, kind)

    @on("for_in_statement", "catch_clause")
    def binding_statement(self, node: Node) -> int:
        element = self.visit(node.child_by_field_name("right"))
        element = self.element(element) if self.operator(node) == "of" else UNKNOWN
        saved = self.scope, self.local
        self.scope, self.local = self.scope.copy(), True
        if name := node.child_by_field_name("left") or node.child_by_field_name("parameter"):
            self.bind(name, element, node)
        self.visit(node.child_by_field_name("body"))
        self.scope, self.local = saved
        return UNKNOWN
