"""C#: types, expressions and statements."""

from tree_sitter import Node

from ...facts import (
    AWAIT,
    AWAITED,
    BOUND,
    CALL,
    CONSTRUCT,
    DECORATE,
    INHERIT,
    OPTIONAL,
    READ,
    REST,
    SELF,
    SUPER,
    TUPLE,
    TYPE,
    UNKNOWN,
    WHOLE,
    WRITE,
    Parameter,
)
from ..common.class_based import ClassBased
from ..common.extractor import on

_AS_TYPE = (TYPE, INHERIT, CONSTRUCT, DECORATE)
_SELVES = {"this": SELF, "base": SUPER}
_KEYWORD_TYPES = {"string": "String", "object": "Object"}
_SUFFIXES = {"l": "long", "u": "uint", "ul": "ulong", "lu": "ulong"}
_REAL_SUFFIXES = {"f": "float", "m": "decimal"}


class CSharpValues(ClassBased):
    boolean_type, integer_type = "_bool", "_int"
    skipped = ("comment", "goto_statement", "implicit_type", "preproc_pragma", "preproc_region")
    literals = {  # noqa: RUF012
        "string_literal": "String",
        "verbatim_string_literal": "String",
        "raw_string_literal": "String",
        "character_literal": "_char",
        "boolean_literal": "_bool",
        "null_literal": "_Null",
    }
    tuples = ("tuple_expression",)
    blocks = ("for_statement", "using_statement", "catch_clause", "switch_expression_arm")
    blocks += ("switch_body",)
    calls = ("invocation_expression",)
    lambdas = (
        "lambda_expression",
        "anonymous_method_expression",
        "implicit_object_creation_expression",
        "declaration_expression",
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.tested = UNKNOWN  # the `a` of the `a?.b` being visited

    def written(self, node: Node, field: str = "type") -> int:
        return self.visit_as(node.child_by_field_name(field), TYPE)

    # Types and names

    @on("predefined_type")
    def predefined(self, node: Node) -> int:
        word = self.text(node)
        return self.builtin(_KEYWORD_TYPES.get(word) or f"_{word}")

    @on("identifier", role=True)
    def identifier(self, node: Node, role: int = READ) -> int:
        if role not in _AS_TYPE:
            return self.name(node, role)
        if self.source[node.start_byte : node.end_byte] in (b"dynamic", b"var"):
            return self.with_role(UNKNOWN, role)
        return self.type_name(node, role)

    @on("generic_name", role=True)
    def generic_name(self, node: Node, role: int = READ) -> int:
        return self.applied(self.identifier(node.children[0], role), node, role)

    def applied(self, term: int, name: Node, role: int) -> int:
        listed = name.children[-1]
        written = [self.visit_as(part, TYPE) for part in self.parts(listed)]
        arguments = written or [UNKNOWN] * (self.text(listed).count(",") + 1)
        return self.with_type_arguments(term, arguments, role)

    def member_named(self, receiver: int, name: Node | None, role: int) -> int:
        if name is None:
            return self.with_role(UNKNOWN, role)
        if name.type != "generic_name":
            return self.member(receiver, name, role)
        return self.applied(self.member(receiver, name.children[0], role), name, role)

    @on("qualified_name", role=True)
    def qualified_name(self, node: Node, role: int = TYPE) -> int:
        qualifier = self.qualifier(node.child_by_field_name("qualifier"), role)
        return self.member_named(qualifier, node.child_by_field_name("name"), role)

    @on("alias_qualified_name", role=True)
    def alias_qualified(self, node: Node, role: int = READ) -> int:
        return self.member_named(self.namespace(""), node.child_by_field_name("name"), role)

    @on("nullable_type", "ref_type", "scoped_type", "default_expression", role=True)
    def wrapped_type(self, node: Node, role: int = TYPE) -> int:
        return self.visit_as(node.child_by_field_name("type"), role if role in _AS_TYPE else TYPE)

    @on("array_type")
    def array_type(self, node: Node) -> int:
        self.visit(node.child_by_field_name("rank"))
        return self.builtin("_Array", self.written(node))

    @on("tuple_type")
    def tuple_type(self, node: Node) -> int:
        return self.term(TUPLE, arguments=tuple([self.written(part) for part in self.parts(node)]))

    # Expressions

    @on("integer_literal")
    def integer(self, node: Node) -> int:
        text = self.text(node).lower()
        return self.builtin("_" + _SUFFIXES.get(text[len(text.rstrip("ul")) :], "int"))

    @on("real_literal")
    def real(self, node: Node) -> int:
        return self.builtin("_" + _REAL_SUFFIXES.get(self.text(node)[-1:].lower(), "double"))

    @on("interpolated_string_expression")
    def interpolated(self, node: Node) -> int:
        self.descend(node)
        return self.builtin("String")

    def visit(self, node: Node | None) -> int:
        """`this` and `base` are keywords to the grammar, not nodes that can have a handler."""
        if node is None:
            return UNKNOWN
        if node.is_named:
            return self.handlers[node.kind_id](self, node)
        op = _SELVES.get(node.type)
        return self.term(op) if op else UNKNOWN

    @on("member_access_expression", role=True)
    def member_access(self, node: Node, role: int = READ) -> int:
        receiver = self.visit(node.child_by_field_name("expression"))
        return self.member_named(receiver, node.child_by_field_name("name"), role)

    @on("conditional_access_expression", role=True)
    def conditional_access(self, node: Node, role: int = READ) -> int:
        self.tested = self.visit(node.child_by_field_name("condition"))
        return self.visit_as(node.children[-1], role)

    @on("member_binding_expression", role=True)
    def member_binding(self, node: Node, role: int = READ) -> int:
        return self.member_named(self.tested, node.child_by_field_name("name"), role)

    @on("element_access_expression", "element_binding_expression")
    def element_access(self, node: Node) -> int:
        whole = node.child_by_field_name("expression")
        element = self.step(self.visit(whole) if whole else self.tested, "this")
        keys = node.child_by_field_name("subscript") or node
        self.with_arguments(element or self.with_role(UNKNOWN, CALL), keys)
        return element

    @on("invocation_expression")
    def call(self, node: Node) -> int:
        callee, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if callee is not None and self.source[callee.start_byte : callee.end_byte] == b"nameof":
            self.visit(listed)
            return self.builtin("String")
        return self.with_arguments(self.visit_as(callee, CALL), listed)

    def with_arguments(self, call: int, listed: Node | None) -> int:
        arguments = [argument.children or [argument] for argument in self.parts(listed)]
        labels = {
            position: self.text(parts[0])
            for position, parts in enumerate(arguments)
            if len(parts) > 2 and parts[1].type == ":"
        }
        values = [parts[-1] for parts in arguments]
        term = self.terms[self.pass_labelled(call, values, labels)]
        if UNKNOWN in term.arguments:  # `this` has no handler
            pairs = zip(values, term.arguments, strict=True)
            term.arguments = tuple([t if v.is_named else self.visit(v) for v, t in pairs])
        return call

    @on("argument", "arrow_expression_clause", "checked_expression", "parenthesized_expression")
    def inner(self, node: Node) -> int:
        parts = [part for part in node.children if part.is_named or part.type == "this"]
        parts = [part for part in parts if not part.is_extra]
        expected = self.returns if node.type == "arrow_expression_clause" else UNKNOWN
        return self.visit_expecting(parts[-1], expected) if parts else UNKNOWN

    @on("object_creation_expression")
    def creation(self, node: Node) -> int:
        field = node.child_by_field_name
        call = self.with_arguments(self.visit_as(field("type"), CONSTRUCT), field("arguments"))
        return self.initialized(call, field("initializer"))

    @on("implicit_object_creation_expression")
    def implicit_creation(self, node: Node) -> int:
        """`new()` builds the type that its place declares, and is known by the word `new`."""
        (place, argument), self.passed_to = self.passed_to or (UNKNOWN, 0), None
        parts = {part.type: part for part in node.named_children}
        declared = place if argument < 0 and self.terms[place].role == TYPE else UNKNOWN
        call = self.with_role(UNKNOWN, CONSTRUCT)
        if declared and self.terms[named := self.unapplied(declared)].line:
            call = self.site(BOUND, self.names[named], node.start_point[0] + 1, CONSTRUCT, named)
        self.with_arguments(call, parts.get("argument_list"))
        self.initialized(declared, parts.get("initializer_expression"))
        return declared

    def initialized(self, made: int, initializer: Node | None) -> int:
        for part in self.parts(initializer):
            left = (
                part.child_by_field_name("left") if part.type == "assignment_expression" else None
            )
            if left is not None and left.type == "identifier":
                written = self.member(made, left, WRITE)
                self.visit_expecting(part.child_by_field_name("right"), written)
            else:
                self.visit(part)
        return made

    @on("anonymous_object_creation_expression", "with_initializer")
    def named_values(self, node: Node) -> int:
        for part in self.parts(node):
            if (after := part.next_sibling) is None or after.type != "=":
                self.visit(part)
        return UNKNOWN

    @on("with_expression")
    def with_(self, node: Node) -> int:
        return next(iter(self.visit_parts(node)), UNKNOWN)

    @on("array_creation_expression", "cast_expression", "typeof_expression")
    def typed(self, node: Node) -> int:
        written, declared = node.child_by_field_name("type"), self.written(node)
        for part in self.parts(node):
            if part != written:
                self.visit_expecting(part, declared)
        return self.builtin("Type") if node.type == "typeof_expression" else declared

    @on("implicit_array_creation_expression")
    def implicit_array(self, node: Node) -> int:
        items = [self.visit(part) for part in self.parts(node.children[-1])]
        return self.builtin("_Array", *items[:1])

    @on("as_expression", "is_expression")
    def as_(self, node: Node) -> int:
        self.visit(node.child_by_field_name("left"))
        declared = self.written(node, "right")
        return declared if node.type == "as_expression" else self.builtin("_bool")

    @on("is_pattern_expression")
    def is_pattern(self, node: Node) -> int:
        self.descend(node)
        return self.builtin("_bool")

    @on("await_expression")
    def await_(self, node: Node) -> int:
        value = self.visit(awaited := node.children[-1])
        if awaited.type == "invocation_expression":
            self.mark_call(value, AWAITED)
        return self.term(AWAIT, value)

    @on("prefix_unary_expression", "postfix_unary_expression")
    def unary(self, node: Node) -> int:
        role = WRITE if any(part.type in ("++", "--") for part in node.children) else READ
        return next(iter([self.visit_as(part, role) for part in self.parts(node)]), UNKNOWN)

    @on("binary_expression")
    def binary(self, node: Node) -> int:
        field = node.child_by_field_name
        left, right = self.visit(field("left")), self.visit(field("right"))
        operator = self.operator(node)
        return left or right if operator in ("", "??") else self.operation(left, operator, right)

    @on("conditional_expression")
    def conditional(self, node: Node) -> int:
        return self.either(self.visit_parts(node)[1:])

    @on("assignment_expression")
    def assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is not None and left.type in ("declaration_expression", "tuple_expression"):
            self.bind(left, self.visit(right))
            return UNKNOWN
        target = self.visit_as(left, WRITE)
        self.visit_expecting(right, target)
        return target

    @on("lambda_expression", "anonymous_method_expression")
    def lambda_(self, node: Node) -> int:
        passed, head = self.callback_types(), node.child_by_field_name("parameters")
        if head is not None and head.type != "parameter_list":
            bound = [(self.text(head), UNKNOWN)]
        else:
            bound = self.parameters(head)[1]
        written = [value for _, value in bound]
        bound = [(name, value or passed(at)) for at, (name, value) in enumerate(bound)]
        return self.lambda_value(written, self.lambda_body(bound, node.children[-1]))

    def parameters(self, node: Node | None) -> tuple[tuple[Parameter, ...], list[tuple[str, int]]]:
        """The parameters, and what their names stand for. One with `params` has no node."""
        found: list[Parameter] = []
        bound: list[tuple[str, int]] = []
        for item in [*self.parts(node), node] if node else ():
            name = item.child_by_field_name("name")
            if name is None or (item.type != "parameter" and item is not node):
                continue
            declared, parts = self.written(item), item.children
            parameter = Parameter(self.text(name), declared)
            if item is node:
                parameter.type, parameter.flags = self.element(declared), REST
            elif len(parts) > 2 and parts[-2].type == "=":
                parameter.flags = OPTIONAL
                self.visit(parts[-1])
            if parts[0].type == "attribute_list":
                self.visit(parts[0])
            found.append(parameter)
            bound.append((parameter.name, declared))
        return tuple(found), bound

    def element(self, items: int) -> int:
        if self.names[items] == "_Array":
            return next(iter(self.terms[items].arguments), UNKNOWN)
        return self.step(self.step(items, "GetEnumerator"), "Current", READ)

    # Local variables and statements

    def bind(self, target: Node | None, value: int) -> None:
        if target is None:
            return
        if (kind := target.type) == "identifier":
            self.scope[self.text(target)] = value
        elif kind == "argument" and target.children[-1].type != "identifier":
            self.bind(target.children[-1], value)
        elif kind in ("tuple_pattern", "tuple_expression", "parenthesized_variable_designation"):
            for position, part in enumerate(self.parts(target)):
                self.bind(part, self.item(value, position))
        elif kind == "declaration_expression":
            self.bind(target.children[-1], self.written(target) or value)
        else:
            self.visit(target)

    @on("declaration_expression")
    def out_variable(self, node: Node) -> int:
        """`out var x` has the type of its parameter."""
        passed, declared = self.callback_types(), self.written(node)
        self.bind(node.child_by_field_name("name"), declared or passed(WHOLE))
        return declared

    @on("declaration_pattern", "catch_declaration", "type_pattern")
    def declaration(self, node: Node) -> int:
        declared = self.written(node)
        self.bind(node.child_by_field_name("name"), declared)
        return declared

    @on("recursive_pattern")
    def recursive_pattern(self, node: Node) -> int:
        for part in self.parts(node):
            if part.type.endswith("_clause"):
                self.descend(part)
        return self.declaration(node)

    @on("subpattern", "labeled_statement")
    def labeled(self, node: Node) -> int:
        return self.visit(node.children[-1])

    @on("variable_declaration")
    def local_variables(self, node: Node) -> int:
        declared = self.written(node)
        for declarator in node.named_children[1:]:
            if parts := declarator.children:
                value = self.visit_expecting(parts[-1], declared) if len(parts) > 2 else UNKNOWN
                self.bind(parts[0], declared or value)
        return UNKNOWN

    @on("foreach_statement")
    def for_each(self, node: Node) -> int:
        field = node.child_by_field_name
        declared, items = self.written(node), self.visit(field("right"))
        scope, self.scope = self.scope, self.scope.copy()
        self.bind(field("left"), declared or self.element(items))
        self.visit(field("body"))
        self.scope = scope
        return UNKNOWN

    @on("from_clause", "join_clause", "let_clause")
    def range_variable(self, node: Node) -> int:
        parts, declared = self.parts(node), self.written(node)
        name, *rest = parts[bool(node.child_by_field_name("type")) :] or [None]
        value = self.visit(rest[0]) if rest else UNKNOWN
        self.bind(name, declared or (value if node.type == "let_clause" else self.element(value)))
        self.scoped(*rest[1:])
        return UNKNOWN

    @on("return_statement")
    def return_(self, node: Node) -> int:
        for part in self.parts(node):
            self.results.append(self.visit_expecting(part, self.returns))
        return UNKNOWN
