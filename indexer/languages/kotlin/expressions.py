"""Kotlin: types, expressions and statements. The grammar has few fields, so parts go by kind."""

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CALLBACK,
    FUNCTION,
    NAME,
    OWN_RECEIVER,
    READ,
    REFER,
    SPREAD,
    SUPER,
    TRAILING,
    TUPLE,
    TYPE,
    UNKNOWN,
    WHOLE,
    WRITE,
)
from ..common.class_based import ClassBased
from ..common.extractor import on

TYPE_NODES = frozenset(
    ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
)
_TESTS = ("comparison", "equality", "conjunction", "disjunction")


class KotlinValues(ClassBased):
    skipped = ("line_comment", "multiline_comment", "label", "shebang_line", "file_annotation")
    literals = {  # noqa: RUF012
        "integer_literal": "int",
        "hex_literal": "int",
        "bin_literal": "int",
        "long_literal": "long",
        "real_literal": "double",
        "boolean_literal": "boolean",
        "character_literal": "char",
        "null_literal": "_Null",
    }
    wrappers = ("parenthesized_expression", "postfix_expression", "spread_expression")
    lambdas = ("lambda_literal",)

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.receivers: tuple[int, ...] = ()  # implicit ones, the innermost first
        self.tower = UNKNOWN  # their tuple
        self.subject = ""  # the variable that the `when` being visited tests
        # What the condition being visited proves of variables if it holds, and if it fails.
        self.proofs: tuple[dict[str, int], dict[str, int]] | None = None

    def push_receiver(self, receiver: int, label: str, this: int = UNKNOWN) -> None:
        """Call inside a scope, and restore `receivers` and `tower` when it ends."""
        self.receivers = (receiver, *self.receivers)
        self.tower = self.term(TUPLE, arguments=self.receivers)
        self.scope["this"] = self.scope[f"this@{label}"] = this or receiver

    def by_kind(self, node: Node) -> dict[str, Node]:
        """The first part of each kind: a name, not a default value that is a name too."""
        return {part.type: part for part in reversed(node.children)}

    # Types

    @on("user_type", role=True)
    def user_type(self, node: Node, role: int = TYPE) -> int:
        parts, term = node.named_children, UNKNOWN
        if len(parts) == 1:
            return self.type_name(parts[0], role)
        words = [part for part in parts if part.type == "type_identifier"]
        for word in words:
            own = role if word is words[-1] else TYPE
            term = self.member(term, word, own) if term else self.type_name(word, own)
        if term and parts[-1].type == "type_arguments":
            return self.with_type_arguments(term, self.type_arguments(parts[-1]), role)
        return term

    def type_arguments(self, node: Node) -> tuple[int, ...]:
        return tuple([self.type_in(part) for part in self.parts(node)])

    @on("nullable_type", "parenthesized_type", "not_nullable_type", "receiver_type", "parameter")
    def type_in(self, node: Node) -> int:
        """The first type among a node's parts."""
        for part in node.named_children:
            if part.type in TYPE_NODES:
                return self.handlers[part.kind_id](self, part)
        return UNKNOWN

    @on("function_type")
    def function_type(self, node: Node) -> int:
        parts = self.by_kind(node)
        listed = self.parts(parts.get("function_type_parameters"))
        taken = [self.visit(part) for part in listed if part.type != "type_modifiers"]
        function = self.term(FUNCTION, self.visit(node.children[-1]), tuple(taken))
        if receiver := parts.get("receiver_type"):
            extended = self.visit(receiver)
            self.terms[function].type_arguments = (extended,)
        return function

    # Names and calls

    @on("simple_identifier", "interpolated_identifier", role=True)
    def identifier(self, node: Node, role: int = READ) -> int:
        name = self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        bound = self.scope.get(name)
        if bound is None or (role == CALL and self.is_data(bound)):
            return self.site(NAME, name, node.start_point[0] + 1, role, self.tower)
        term = self.name(node, role)
        if bound < 0 and self.is_local_extension(self.terms[-bound].target):
            self.terms[term].flags |= SPREAD  # the receiver is not among the arguments
        return term

    def is_data(self, bound: int) -> bool:
        """Whether `x()` is likelier to be a function of the same name than this local variable."""
        if bound <= 0:
            return False
        term = self.terms[bound]
        return term.op not in (FUNCTION, CALLBACK)

    @on("this_expression")
    def this(self, node: Node) -> int:
        return self.scope.get(self.text(node), UNKNOWN)

    @on("super_expression")
    def super_(self, node: Node) -> int:
        return self.type_in(node) or self.term(SUPER)

    @on("navigation_expression", "directly_assignable_expression", role=True)
    def navigation(self, node: Node, role: int = READ) -> int:
        parts = node.named_children
        if len(parts) == 2:
            return self.suffixed(self.handlers[parts[0].kind_id](self, parts[0]), parts[1], role)
        if len(parts := self.parts(node)) < 2:
            return self.visit_as(parts[0] if parts else None, role)
        value = self.visit(parts[0])
        for suffix in parts[1:]:
            own = role if suffix is parts[-1] else READ
            value = self.suffixed(value, suffix, own)
        return value

    def suffixed(self, value: int, suffix: Node, role: int) -> int:
        if suffix.type != "navigation_suffix":
            keys = tuple(self.visit_parts(suffix))
            if element := self.step(value, "get"):
                self.terms[element].arguments = keys
            return self.with_role(element, role)
        word = suffix.children[-1]
        if word.type != "simple_identifier":
            return self.with_role(UNKNOWN, role)
        bound = self.scope.get(self.text(word), UNKNOWN) if role == CALL else UNKNOWN
        local = self.terms[abs(bound)]
        if bound > 0 and local.op == FUNCTION and local.type_arguments:
            return self.with_role(bound, role)
        if bound < 0 and self.is_local_extension(local.target):
            return self.identifier(word, role)
        return self.member(
            value, word, REFER if self.source[suffix.start_byte] == ord(":") else role
        )

    def is_local_extension(self, index: int) -> bool:
        parameters = self.definitions[index].parameters
        return bool(parameters) and parameters[0].name == "this"

    @on("indexing_expression")
    def indexing(self, node: Node) -> int:
        return self.navigation(node)

    @on("call_expression")
    def call(self, node: Node) -> int:
        parts = node.children
        callee, suffix = parts[0], parts[-1]
        suffixes, start = suffix.named_children, suffix.start_byte
        if b"\n" in self.source[callee.end_byte : start] and self.source.startswith(b"(", start):
            self.visit(callee)  # the parenthesis starts another statement
            inner = [part.children[-1] for group in suffixes[:1] for part in self.parts(group)]
            return self.term(BOUND, self.scoped(*inner, *suffixes[1:]))
        if callee.type == "call_expression" and suffixes and suffixes[0].type == "annotated_lambda":
            suffixes = callee.children[-1].named_children + suffixes
            callee = callee.children[0]
        return self.with_arguments(self.visit_as(callee, CALL), suffixes)

    def with_arguments(self, call: int, suffixes: list[Node]) -> int:
        values: list[Node] = []
        labels: dict[int, str] = {}
        flags = 0
        for suffix in suffixes:
            if (kind := suffix.type) == "value_arguments":
                for argument in suffix.named_children:
                    if argument.is_extra or not (parts := argument.children):
                        continue
                    if len(parts) > 2 and parts[-2].type == "=":
                        labels[len(values)] = self.text(parts[-3])
                    values.append(parts[-1])
                    flags |= SPREAD if parts[-1].type == "spread_expression" else 0
            elif kind == "annotated_lambda":
                labels[len(values)] = TRAILING
                values.append(suffix.children[-1])
            elif kind == "type_arguments":
                self.terms[call].type_arguments = self.type_arguments(suffix)
        return self.pass_labelled(call, values, labels, flags)

    @on("infix_expression")
    def infix(self, node: Node) -> int:
        if len(parts := self.parts(node)) != 3:
            return self.descend(node)
        return self.pass_arguments(self.member(self.visit(parts[0]), parts[1], CALL), parts[2:])

    @on("callable_reference")
    def callable_reference(self, node: Node) -> int:
        first, word = node.children[0], node.children[-1]
        if first.type == "::":
            return self.identifier(word, REFER)
        holder = self.this(first) if self.text(first) == "this" else self.identifier(first)
        if word.type == "class":
            return self.builtin("KClass", self.term(BOUND, holder, role=TYPE))
        return self.member(holder, word, REFER)

    @on("lambda_literal")
    def lambda_(self, node: Node) -> int:
        (place, argument), self.passed_to = self.passed_to or (UNKNOWN, WHOLE), None
        parts = self.by_kind(node)

        def passed(position: int, otherwise: int = UNKNOWN) -> int:
            return self.term(CALLBACK, place, (argument, position, otherwise))

        saved, scope = (self.receivers, self.tower), self.scope
        self.scope = scope.copy()
        if place:
            this = passed(OWN_RECEIVER, scope.get("this", UNKNOWN))
            self.push_receiver(passed(OWN_RECEIVER, self.builtin("void")), self.names[place], this)
        written = self.parts(parts.get("lambda_parameters"))
        for position, parameter in enumerate(written):
            self.bind(parameter, passed(position))
        if not written:
            self.scope["it"] = passed(0, max(scope.get("it", UNKNOWN), UNKNOWN))
        proofs, self.proofs = self.proofs, None
        result = self.lambda_body([], parts.get("statements"))
        (self.receivers, self.tower), self.scope, self.proofs = saved, scope, proofs
        function = self.lambda_value([UNKNOWN] * len(written), result)
        self.terms[function].flags |= 0 if written else SPREAD  # it takes `it`, or nothing
        return function

    def bind(self, target: Node, value: int) -> None:
        if target.type == "multi_variable_declaration":
            for position, part in enumerate(self.parts(target)):
                self.bind(part, self.item(value, position))
        elif word := self.by_kind(target).get("simple_identifier"):
            self.scope[self.text(word)] = self.type_in(target) or value

    # Operators

    @on("prefix_expression", role=True)
    def prefix(self, node: Node, role: int = READ) -> int:
        """The grammar reads `!f<T>(x)` as a call of `!f`."""
        *before, operand = self.parts(node) or [node.children[0]]
        for part in before:
            self.visit(part)
        if node.children[0].type != "!" or (proofs := self.proofs) is None:
            return self.visit_as(operand, role)
        self.proofs = proofs[1], proofs[0]
        scope, self.scope = self.scope, self.scope.copy()
        value = self.visit_as(operand, role)
        self.proofs, self.scope = proofs, scope
        return value

    @on("range_expression")
    def range_(self, node: Node) -> int:
        return self.builtin("Iterable", self.last_value(node))

    @on("string_literal")
    def string(self, node: Node) -> int:
        self.descend(node)
        return self.builtin("String")

    @on(*[f"{kind}_expression" for kind in _TESTS], role=True)
    def test(self, node: Node, role: int = READ) -> int:
        value = self.operands(node, role)[-1]
        return value if role == CALL else self.builtin("boolean")

    @on("additive_expression", "multiplicative_expression", role=True)
    def arithmetic(self, node: Node, role: int = READ) -> int:
        """An operator mostly gives the type of its left side."""
        values = self.operands(node, role)
        return values[-1 if role == CALL else 0]

    @on("elvis_expression", role=True)
    def elvis(self, node: Node, role: int = READ) -> int:
        values = self.operands(node, role)
        return values[-1] if role == CALL else values[0] or values[-1]

    def operands(self, node: Node, role: int) -> list[int]:
        """The grammar reads `a + f<T>(x)` as a call of `a + f`, so the last takes the role."""
        *before, last = self.parts(node) or [None]
        values: list[int] = []
        for part in before:
            values.append(self.visit(part))
            if self.proofs and node.type == "disjunction_expression":
                self.scope.update(self.proofs[1])
        return [*values, self.visit_as(last, role)]

    @on("as_expression")
    def cast(self, node: Node) -> int:
        self.visit(operand := node.children[0])
        declared = self.type_in(node)
        if "as" in self.by_kind(node) and self.scope.get(self.text(operand), -1) >= 0:
            self.scope[self.text(operand)] = declared
        return declared

    @on("check_expression", "type_test")
    def check(self, node: Node) -> int:
        parts, name = self.by_kind(node), self.subject
        if "is" not in parts and "!is" not in parts:
            self.descend(node)
            return self.builtin("boolean")
        if node.type == "check_expression":
            self.visit(operand := node.children[0])
            name = self.text(operand)
        tested = self.type_in(node)
        if self.proofs and (name.isidentifier()) and self.scope.get(name, UNKNOWN) >= 0:
            self.proofs["!is" in parts][name] = tested
            if "is" in parts:
                self.scope[name] = tested
        return self.builtin("boolean")

    @on("assignment")
    def assignment(self, node: Node) -> int:
        if len(parts := self.parts(node)) != 2:
            return self.descend(node)
        self.visit_expecting(parts[1], self.visit_as(parts[0], WRITE))
        return UNKNOWN

    # Control flow

    @on("statements")
    def statements(self, node: Node) -> int:
        value, parts = UNKNOWN, self.parts(node)
        for part in parts:
            value = self.handlers[part.kind_id](self, part)
            if part.type == "call_expression" and part is not parts[-1]:
                self.mark_call(value)
        return value

    @on("control_structure_body", "finally_block")
    def body(self, node: Node) -> int:
        return self.scoped(*self.parts(node))

    def conditions(self, *nodes: Node | None) -> tuple[dict[str, int], dict[str, int]]:
        """Visit them, for the smart casts that they allow if they hold and if they fail."""
        outer, proofs = self.proofs, ({}, {})
        self.proofs = proofs
        self.scoped(*nodes)
        self.proofs = outer
        return proofs

    def assuming(self, proved: dict[str, int], node: Node | None) -> int:
        saved = self.scope, self.receivers, self.tower
        self.scope = self.scope | proved
        if "this" in proved:
            self.push_receiver(proved["this"], "")
        value = self.visit(node)
        self.scope, self.receivers, self.tower = saved
        return value

    @on("if_expression")
    def if_(self, node: Node) -> int:
        field = node.child_by_field_name
        holds, fails = self.conditions(field("condition"))
        value = self.assuming(holds, then := field("consequence"))
        other = self.assuming(fails, field("alternative"))
        while then is not None and then.type in ("control_structure_body", "statements"):
            then = next(reversed(self.parts(then)), None)
        if then is not None and then.type == "jump_expression":
            self.scope.update(fails)
        return self.either((value, other))

    @on("when_expression")
    def when(self, node: Node) -> int:
        scope, self.scope, subject, values = self.scope, self.scope.copy(), "", []
        for entry in self.parts(node):
            if not (parts := self.parts(entry)):
                continue
            if entry.type == "when_subject":
                value, subject = self.visit(parts[-1]), self.text(parts[-1])
                if declared := self.by_kind(entry).get("variable_declaration"):
                    self.bind(declared, value)
                    subject = self.text(declared.children[0])
            else:
                self.subject = subject
                holds, fails = self.conditions(*parts[:-1])
                values.append(self.assuming(holds if len(parts) == 2 else {}, parts[-1]))
                self.scope.update(fails)
        self.scope = scope
        return self.either(values)

    @on("for_statement")
    def for_(self, node: Node) -> int:
        parts = [part for part in self.parts(node) if part.type != "annotation"]
        if len(parts) < 2:
            return self.descend(node)
        element = self.step(self.step(self.visit(parts[1]), "iterator"), "next")
        scope, self.scope = self.scope, self.scope.copy()
        self.bind(parts[0], element)
        self.scoped(*parts[2:])
        self.scope = scope
        return UNKNOWN

    @on("try_expression")
    def try_(self, node: Node) -> int:
        return next(iter([self.scoped(part) for part in self.parts(node)]), UNKNOWN)

    @on("catch_block")
    def catch(self, node: Node) -> int:
        self.bind(node, UNKNOWN)
        return self.visit(self.by_kind(node).get("statements"))

    @on("jump_expression")
    def jump(self, node: Node) -> int:
        returns = self.returns if node.children[0].type == "return" else UNKNOWN
        for part in self.parts(node):
            self.visit_expecting(part, returns)
        return UNKNOWN
