"""Java: types, expressions and statements."""

from tree_sitter import Node

from ...facts import (
    CALL,
    CONSTRUCT,
    DEFINITION,
    INHERIT,
    MEMBER,
    NAME,
    READ,
    REFER,
    REST,
    SELF,
    SPREAD,
    SUPER,
    TOP,
    TYPE,
    UNKNOWN,
    WRITE,
    Parameter,
)
from ..common.class_based import ClassBased
from ..common.extractor import on

_INTEGERS = ("decimal", "hex", "octal", "binary")
_PRIMITIVES = frozenset(("boolean", "byte", "char", "short", "int", "long", "float", "double"))


class JavaValues(ClassBased):
    identifiers = ("identifier",)
    skipped = (
        *("line_comment", "block_comment", "break_statement", "continue_statement"),
        *("module_declaration", "receiver_parameter"),
    )
    literals = {  # noqa: RUF012
        "string_literal": "String",
        "character_literal": "char",
        "true": "boolean",
        "false": "boolean",
        "null_literal": "_Null",
        "boolean_type": "boolean",
        "void_type": "void",
    }
    wrappers = ("parenthesized_expression",)
    blocks = ("block", "constructor_body", "for_statement", "catch_clause", "switch_rule")
    blocks += ("try_with_resources_statement",)
    calls = ("method_invocation", "object_creation_expression")
    lambdas = ("lambda_expression",)

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.subject = UNKNOWN  # of the switch being visited

    def type_body(self, body: Node | None) -> None:
        raise NotImplementedError

    # Types

    @on("integral_type", "floating_point_type")
    def primitive(self, node: Node) -> int:
        return self.builtin(self.text(node))

    @on("type_identifier", role=True)
    def type_identifier(self, node: Node, role: int = TYPE) -> int:
        if node.end_byte - node.start_byte == 3 and self.source.startswith(b"var", node.start_byte):
            return self.with_role(UNKNOWN, role)
        return self.type_name(node, role)

    @on("scoped_type_identifier", "scoped_identifier", role=True)
    def scoped_type(self, node: Node, role: int = TYPE) -> int:
        parts = self.parts(node)
        return self.member(self.qualifier(parts[0], role), parts[-1], role) if parts else UNKNOWN

    @on("generic_type", role=True)
    def generic_type(self, node: Node, role: int = TYPE) -> int:
        parts = node.named_children
        generic = self.visit_as(parts[0], role)
        return self.with_type_arguments(generic, self.visit_parts(parts[-1]), role)

    @on("annotated_type", "wildcard", role=True)
    def wrapped_type(self, node: Node, role: int = TYPE) -> int:
        """A wildcard is read as its bound."""
        found = UNKNOWN
        for part in self.parts(node):
            is_annotation = part.type.endswith("annotation")
            value = self.visit(part) if is_annotation else self.visit_as(part, role)
            found = found if is_annotation else value
        return found

    @on("array_type", "array_creation_expression")
    def array_type(self, node: Node) -> int:
        field = node.child_by_field_name
        found = self.visit(field("element") or field("type"))
        for dimensions in node.children_by_field_name("dimensions"):
            if dimensions.type == "dimensions":
                found = self.with_dimensions(found, dimensions)
            else:
                self.descend(dimensions)
                found = self.array_of(found)
        self.visit(field("value"))
        return found

    def with_dimensions(self, element: int, dimensions: Node | None) -> int:
        for _ in range(self.text(dimensions).count("[") if dimensions else 0):
            element = self.array_of(element)
        return element

    def array_of(self, element: int) -> int:
        """An array of primitives is a type of its own, since it converts to no other array."""
        name = self.names[element]
        return self.builtin(f"_{name}s") if name in _PRIMITIVES else self.builtin("_Array", element)

    def declared_type(self, node: Node) -> int:
        """The node's `type`; UNKNOWN for `var`."""
        written = node.child_by_field_name("type")
        return self.handlers[written.kind_id](self, written) if written else UNKNOWN

    # Expressions

    @on(*[f"{base}_integer_literal" for base in _INTEGERS])
    def integer(self, node: Node) -> int:
        return self.builtin("long" if self.source[node.end_byte - 1] in b"lL" else "int")

    @on("decimal_floating_point_literal", "hex_floating_point_literal")
    def fraction(self, node: Node) -> int:
        return self.builtin("float" if self.source[node.end_byte - 1] in b"fF" else "double")

    @on("this")
    def this(self, node: Node) -> int:
        return self.term(SELF)

    @on("super")
    def super_(self, node: Node) -> int:
        return self.term(SUPER)

    def outer_instance(self, op: int, qualifier: Node) -> int:
        """`Outer.this` or `Outer.super`; failing that, an instance of the interface so named."""
        name, index = self.text(qualifier), self.owner
        written = self.visit_as(qualifier, TYPE)
        while index != TOP:
            found = self.definitions[index]
            if found.name == name and found.kind not in ("constructor", "method", "field"):
                term = self.term(op)
                self.terms[term].owner = index
                return term
            index = found.parent
        return written

    @on("field_access", role=True)
    def field_access(self, node: Node, role: int = READ) -> int:
        receiver, field = node.child_by_field_name("object"), node.child_by_field_name("field")
        if receiver is None or field is None:
            return UNKNOWN
        if field.type == "this":
            return self.outer_instance(SELF, receiver)
        return self.member(self.visit(receiver), field, role)

    @on("method_invocation")
    def call(self, node: Node) -> int:
        parts = node.named_children
        if len(parts) == 2:
            call = self.unscoped(parts[0], CALL)
        elif len(parts) == 3 and not parts[1].is_extra:
            call = self.member(self.handlers[parts[0].kind_id](self, parts[0]), parts[1], CALL)
        else:
            call = self.unusual_callee(node)
        return self.pass_arguments(call, self.parts(parts[-1]) if parts else ())

    def unusual_callee(self, node: Node) -> int:
        """One with type arguments or comments, or `Outer.super.f`."""
        field = node.child_by_field_name
        receiver, name = field("object"), field("name")
        if receiver is None or name is None:
            return self.unscoped(name, CALL) if name else self.with_role(UNKNOWN, CALL)
        is_super = any(part.type == "super" for part in node.named_children[1:])
        value = self.outer_instance(SUPER, receiver) if is_super else self.visit(receiver)
        call = self.member(value, name, CALL)
        self.terms[call].type_arguments = tuple(self.visit_parts(field("type_arguments")))
        return call

    @on("explicit_constructor_invocation")
    def constructor_call(self, node: Node) -> int:
        field = node.child_by_field_name
        if (word := field("constructor")) is None:
            return UNKNOWN
        self.visit(field("object"))
        call = self.delegation(word, to_base=word.type == "super")
        self.pass_arguments(call, self.parts(field("arguments")))
        return UNKNOWN

    @on("object_creation_expression")
    def creation(self, node: Node) -> int:
        field, parts = node.child_by_field_name, self.parts(node)
        written = field("type")
        call = self.visit_as(written, CONSTRUCT)
        if parts and parts[0].start_byte == node.start_byte:  # outer.new Inner()
            around = self.visit(parts[0])
            self.terms[call].op, self.terms[call].target = MEMBER, around
        self.pass_arguments(call, self.parts(field("arguments")))
        if not parts or parts[-1].type != "class_body":
            return call
        index, made = self.define(None, "object", node), self.terms[call]
        outer = self.enter(index, local=False)
        base = self.site(made.op, self.names[call], made.line, INHERIT, made.target)
        self.definitions[index].bases = (self.apply(base, made.type_arguments),)
        self.type_body(parts[-1])
        self.leave(outer)
        return self.term(DEFINITION, index)

    @on("method_reference")
    def method_reference(self, node: Node) -> int:
        parts, last = self.parts(node), node.children[-1]
        if not parts:
            return UNKNOWN
        if last.type != "new":
            return self.member(self.visit(parts[0]), last, REFER)
        if parts[0].type == "array_type":
            return self.visit(parts[0]) and UNKNOWN
        made = self.visit_as(parts[0], CONSTRUCT)
        self.terms[made].flags |= SPREAD
        function = self.lambda_value((), made)
        self.terms[function].flags |= SPREAD
        return function

    @on("lambda_expression")
    def lambda_(self, node: Node) -> int:
        passed, head = self.callback_types(), node.child_by_field_name("parameters")
        if head is not None and head.type == "formal_parameters":
            bound = self.parameters(head)[1]
        else:
            names = [head] if head is not None and head.type == "identifier" else self.parts(head)
            bound = [(self.text(name), UNKNOWN) for name in names]
        written = [value for _, value in bound]
        bound = [(name, value or passed(at)) for at, (name, value) in enumerate(bound)]
        return self.lambda_value(written, self.lambda_body(bound, node.child_by_field_name("body")))

    def parameters(self, node: Node | None) -> tuple[tuple[Parameter, ...], list[tuple[str, int]]]:
        """The parameters, and what their names stand for in the body."""
        found: list[Parameter] = []
        bound: list[tuple[str, int]] = []
        for item in node.named_children if node else ():
            if (kind := item.type) == "formal_parameter":
                name, declared = self.variable(item)
                found.append(Parameter(name, declared))
                bound.append((name, declared))
            elif kind == "spread_parameter" and (parts := self.parts(item)):
                types = [(part.type, self.visit(part)) for part in parts[:-1]]
                types = [v for k, v in types if not k.endswith(("modifiers", "annotation"))]
                found.append(Parameter(self.text(parts[-1]), next(iter(types), UNKNOWN), REST))
                bound.append((found[-1].name, self.array_of(found[-1].type)))
        return tuple(found), bound

    def variable(self, node: Node) -> tuple[str, int]:
        """The name and declared type of a parameter, a resource or a loop variable."""
        declared, name = self.declared_type(node), node.child_by_field_name("name")
        if node.named_child_count > 2:
            declared = self.with_dimensions(declared, node.child_by_field_name("dimensions"))
            if (first := node.named_child(0)) and first.type == "modifiers":
                self.descend(first)
        return self.text(name) if name else "", declared

    @on("cast_expression")
    def cast(self, node: Node) -> int:
        declared = self.union([self.visit(part) for part in node.children_by_field_name("type")])
        self.visit_expecting(node.child_by_field_name("value"), declared)
        return declared

    @on("class_literal")
    def class_literal(self, node: Node) -> int:
        return self.builtin("Class", *self.visit_parts(node))

    @on("update_expression")
    def update(self, node: Node) -> int:
        return self.visit_as(self.first_part(node), WRITE)

    @on("unary_expression")
    def unary(self, node: Node) -> int:
        value = self.visit(node.child_by_field_name("operand"))
        if self.source.startswith(b"!", node.start_byte):
            return self.builtin("boolean")
        return self.operation(value, "-", self.builtin("int"))

    @on("binary_expression")
    def binary(self, node: Node) -> int:
        field = node.child_by_field_name
        left, right = self.visit(field("left")), self.visit(field("right"))
        return self.operation(left, self.operator(node), right)

    @on("ternary_expression")
    def ternary(self, node: Node) -> int:
        return self.either(self.visit_parts(node)[1:])

    @on("assignment_expression")
    def assignment(self, node: Node) -> int:
        target = self.visit_as(node.child_by_field_name("left"), WRITE)
        self.visit_expecting(node.child_by_field_name("right"), target)
        return target

    @on("array_access")
    def array_access(self, node: Node) -> int:
        array = self.visit(node.child_by_field_name("array"))
        self.visit(node.child_by_field_name("index"))
        return self.step(array, "get")

    @on("instanceof_expression")
    def instanceof(self, node: Node) -> int:
        field = node.child_by_field_name
        self.visit(field("left"))
        declared = self.visit(field("right") or field("pattern"))
        if name := field("name"):
            self.scope[self.text(name)] = declared
        return self.builtin("boolean")

    @on("type_pattern", "record_pattern_component", "catch_formal_parameter")
    def type_pattern(self, node: Node) -> int:
        if len(parts := self.parts(node)) > 1:
            self.scope[self.text(parts[-1])] = self.visit(parts[-2])
        return UNKNOWN

    @on("catch_type")
    def catch_type(self, node: Node) -> int:
        caught = self.visit_parts(node)
        return caught[0] if len(caught) == 1 else self.builtin("Throwable")

    @on("record_pattern")
    def record_pattern(self, node: Node) -> int:
        for part in self.parts(node):
            if part.type == "identifier" and "." in (name := self.text(part)):  # it was respelled
                line, (outer, *inner) = part.start_point[0] + 1, name.split(".")
                found = self.site(NAME, outer, line, TYPE)
                for word in inner:
                    found = self.site(MEMBER, word, line, TYPE, found)
            else:
                self.visit_as(part, TYPE)
        return UNKNOWN

    # Statements

    @on("labeled_statement")
    def labeled(self, node: Node) -> int:
        for part in self.parts(node)[1:]:
            self.visit(part)
        return UNKNOWN

    @on("local_variable_declaration")
    def local_variables(self, node: Node) -> int:
        if (first := node.named_child(0)) and first.type == "modifiers":
            self.descend(first)
        declared = self.declared_type(node)
        for declarator in node.children_by_field_name("declarator"):
            field = declarator.child_by_field_name
            own = self.with_dimensions(declared, field("dimensions"))
            value = self.visit_expecting(field("value"), own)
            if name := field("name"):
                self.scope[self.text(name)] = own or value
        return UNKNOWN

    @on("resource")
    def resource(self, node: Node) -> int:
        if (value := node.child_by_field_name("value")) is None:
            return self.descend(node)
        (name, declared), opened = self.variable(node), self.visit(value)
        self.scope[name] = declared or opened
        return UNKNOWN

    @on("enhanced_for_statement")
    def for_each(self, node: Node) -> int:
        name, declared = self.variable(node)
        items = self.visit(node.child_by_field_name("value"))
        scope = self.scope
        self.scope = scope | {name: declared or self.step(self.step(items, "iterator"), "next")}
        self.visit(node.child_by_field_name("body"))
        self.scope = scope
        return UNKNOWN

    @on("return_statement")
    def return_(self, node: Node) -> int:
        for part in node.named_children:
            self.results.append(self.visit_expecting(part, self.returns))
        return UNKNOWN

    @on("switch_expression")
    def switch(self, node: Node) -> int:
        outer, self.subject = self.subject, self.visit(node.child_by_field_name("condition"))
        self.scoped(node.child_by_field_name("body"))
        self.subject = outer
        return UNKNOWN

    @on("switch_label")
    def switch_label(self, node: Node) -> int:
        """A bare label is a constant of the subject's enum, or else one that is in scope."""
        for part in self.parts(node):
            term = self.terms[self.visit(part)]
            if term.op == NAME and term.role == READ and part.type == "identifier":
                term.target = self.subject
        return UNKNOWN
