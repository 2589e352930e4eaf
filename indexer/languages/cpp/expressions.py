"""C++: qualified names, constructions, lambdas and the expressions that C lacks."""

from tree_sitter import Node

from ...facts import (
    CALL,
    CONSTRUCT,
    DECORATE,
    ELEMENT,
    INHERIT,
    NAMESPACE,
    POINTEE,
    READ,
    SELF,
    SPREAD,
    TYPE,
    UNKNOWN,
)
from ..c.extractor import C, Declarator, declarator
from ..common.extractor import on

_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_FACTORIES = ("make_unique", "make_shared")
_NAMED_TYPES = ("type_identifier", "qualified_identifier", "template_type")
_TEMPLATES = ("template_type", "template_function", "template_method")
_CALLS = (CALL, CONSTRUCT, DECORATE)


class CppValues(C):
    blocks = (*C.blocks, "if_statement", "while_statement", "switch_statement")
    skipped = (*C.skipped, "placeholder_type_specifier", "raw_string_literal")
    lambdas = ("lambda_expression",)

    # Names

    @on("this")
    def this(self, node: Node) -> int:
        return self.term(SELF)

    @on("namespace_identifier", role=True)
    def scope_name(self, node: Node, role: int = READ) -> int:
        return self.type_name(node, role)

    @on("qualified_identifier", *_TEMPLATES, role=True)
    def qualified(self, node: Node, role: int = READ, inside: int | None = None) -> int:
        """A name with its `::` and `<>`, looked up on `inside` if that is given."""
        kind = node.type
        if kind == "qualified_identifier":
            scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
            outer = self.qualified(scope, TYPE, inside) if scope else self.term(NAMESPACE)
            return self.qualified(name, role, outer) if name else self.with_role(UNKNOWN, role)
        if kind in _TEMPLATES:
            role = role or (TYPE if kind == "template_type" else READ)
            generic = self.qualified(node.named_children[0], role, inside)
            if role in (TYPE, INHERIT):
                return self.apply(generic, self.type_arguments(node))
            arguments = self.type_arguments(node)
            if role in _CALLS:
                self.terms[generic].type_arguments = arguments
            return generic
        if kind in ("dependent_name", "dependent_type") and node.named_child_count:
            return self.qualified(node.named_children[0], role, inside)
        if inside is None or not kind.endswith(("identifier", "_name")):
            return self.visit_as(node, role)
        return self.member(inside, node, role or (TYPE if kind == "type_identifier" else READ))

    def type_arguments(self, node: Node) -> tuple[int, ...]:
        return tuple(map(self.visit, self.parts(node.child_by_field_name("arguments"))))

    @on("dependent_type", "decltype", role=True)
    def wrapped_type(self, node: Node, role: int = READ) -> int:
        inner = next(iter(node.named_children), None)
        if node.type == "decltype":
            return self.with_role(self.visit(inner), role)
        return self.visit_as(inner, role or TYPE)

    # Expressions

    @on("field_expression", role=True)
    def field(self, node: Node, role: int = READ) -> int:
        whole, *_, name = node.named_children
        value = self.handlers[whole.kind_id](self, whole)
        if self.masked.code.find(b"->", whole.end_byte, name.start_byte) >= 0:
            value = value if whole.type == "this" else self.item(value, POINTEE)
        return self.qualified(name, role, None if name.type == "qualified_identifier" else value)

    @on("pointer_expression", role=True)
    def transparent(self, node: Node, role: int = READ) -> int:
        value = super().transparent(node, role)
        reads_through = self.source[node.start_byte] == 42 and role not in _CALLS  # `*p`
        if reads_through and self.terms[value].op != SELF:
            return self.item(value, POINTEE)
        return value

    def call(self, node: Node) -> int:
        callee, passed = node.named_children[0], node.named_children[-1]
        last = callee
        while last.type == "qualified_identifier" and (name := last.child_by_field_name("name")):
            last = name
        if last.type == "template_function":
            word = self.text(last.named_children[0])
            if word in _CASTS:
                self.descend(passed)
                return next(iter(self.type_arguments(last)), UNKNOWN)
            listed = self.parts(last.child_by_field_name("arguments"))
            if word in _FACTORIES and len(listed) == 1:
                made = self.construct(listed[0].child_by_field_name("type"), passed)
                return self.builtin("_owner", made)
        return self.arguments(self.visit_as(callee, CALL), passed)

    def arguments(self, call: int, passed: Node | None) -> int:
        values = passed.named_children if passed else []
        unpacks = any(value.type == "parameter_pack_expansion" for value in values[-1:])
        return self.pass_arguments(call, values, flags=SPREAD * unpacks)

    def construct(self, written: Node | None, passed: Node | None) -> int:
        """The value is the type as written, since a constructor knows no type arguments."""
        made = self.visit_as(written, CONSTRUCT)
        built = self.type_of(made)
        if passed and any(value.type == "initializer_pair" for value in passed.named_children):
            self.terms[made].flags |= SPREAD
            return self.initial(passed, built)
        self.arguments(made, passed)
        return built

    def type_of(self, made: int) -> int:
        term = self.terms[made]
        written = self.site(term.op, self.names[made], 0, TYPE, term.target)
        return self.apply(written, term.type_arguments) if term.type_arguments else written

    @on("new_expression")
    def new(self, node: Node) -> int:
        self.visit(node.child_by_field_name("placement"))
        self.visit(node.child_by_field_name("declarator"))
        field = node.child_by_field_name
        return self.construct(field("type"), field("arguments"))

    def compound_literal(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        if written and written.type in _NAMED_TYPES:
            return self.construct(written, node.child_by_field_name("value"))
        return super().compound_literal(node)

    @on("lambda_expression")
    def lambda_(self, node: Node) -> int:
        passed = self.callback_types()
        outer = self.enter(self.owner, local=True)
        for capture in self.parts(node.child_by_field_name("captures")):
            if name := capture.child_by_field_name("left"):
                self.bind(name, self.visit(capture.child_by_field_name("right")))
        function = node.child_by_field_name("declarator")
        types = []
        for position, parameter in enumerate(self.parameters(function)):
            types.append(parameter.type or passed(position))
            self.scope[parameter.name] = types[-1]
        result = self.trailing_type(function)
        self.visit(node.child_by_field_name("body"))
        result = result or self.union(self.results)
        self.leave(outer)
        return self.lambda_value(types, result)

    def trailing_type(self, function: Node | None) -> int:
        for child in self.parts(function):
            if child.type == "trailing_return_type":
                return self.visit(self.first_part(child))
        return UNKNOWN

    # Statements

    @on("return_statement")
    def return_(self, node: Node) -> int:
        self.results += map(self.visit, node.named_children)
        return UNKNOWN

    @on("for_range_loop", "catch_clause")
    def with_variable(self, node: Node) -> int:
        field = node.child_by_field_name
        scope, self.scope = self.scope, self.scope.copy()
        self.parameters(node)
        self.visit(field("initializer"))
        element = self.item(self.visit(field("right")), ELEMENT)
        name, layers, _ = declarator(field("declarator"))
        if name:
            self.bind(name, self.derived(self.visit_as(field("type"), TYPE), layers) or element)
        self.visit(field("body"))
        self.scope = scope
        return UNKNOWN

    def bind(self, name: Node, value: int) -> None:
        if name.type != "structured_binding_declarator":
            return super().bind(name, value)
        for position, part in enumerate(name.named_children):
            super().bind(part, self.item(value, position))
        return None

    # Local variables

    def is_function(self, found: Declarator) -> bool:
        """Inside a function, the grammar takes `Lock lock(mutex);` for a prototype."""
        if found.function is None:
            return found.name is not None and self.text(found.name).count("operator ") == 1
        listed = self.parts(found.function.child_by_field_name("parameters"))
        return not self.local or not listed or not all(map(_is_argument, listed))

    def local_variable(self, node: Node, found: Declarator, base: int | None) -> int | None:
        written, (name, layers, value) = node.child_by_field_name("type"), found
        if value is None:  # in a condition
            found = found._replace(value=(value := node.child_by_field_name("value")))
        if name and found.function:
            made = self.visit_as(written, CONSTRUCT)
            self.terms[made].arguments = self.mistaken_arguments(found.function)
            self.bind(name, self.type_of(made))
        elif name and written and written.type in _NAMED_TYPES and not layers and _builds(value):
            self.bind(name, self.construct(written, value))
        else:
            return super().local_variable(node, found, base)
        return base

    def mistaken_arguments(self, function: Node) -> tuple[int, ...]:
        values = []
        for item in self.parts(function.child_by_field_name("parameters")):
            written, rest = item.child_by_field_name("type"), item.child_by_field_name("declarator")
            if written and written.type == "type_identifier" and rest is None:
                values.append(self.name(written))
            else:
                self.words(item.start_byte, item.end_byte)
                values.append(UNKNOWN)
        return tuple(values)


def _is_argument(parameter: Node) -> bool:
    """Whether it reads as `a`, `a::b`, `f(a)` or `a[i]`."""
    written, *rest = parameter.named_children or [parameter]
    shapes = ("function_declarator", "array_declarator", "parenthesized_declarator")
    return written.type in _NAMED_TYPES and all(part.type.endswith(shapes) for part in rest)


def _builds(value: Node | None) -> bool:
    return value is None or value.type in ("argument_list", "initializer_list")
