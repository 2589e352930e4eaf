"""Swift: declarations and control flow. Types, expressions and patterns are in swift_values.

A labelled parameter is a keyword-only one under its label, and stands after those without labels.
"""

import re
from bisect import bisect

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    BOUND,
    CLASS_OF,
    CONDITIONAL,
    DECORATE,
    EXPORTED,
    FUNCTION,
    GUARDED,
    HIDDEN,
    INHERIT,
    KEYWORD_ONLY,
    LOCAL,
    NAME,
    OPTIONAL,
    OVERRIDE,
    POSITIONAL_ONLY,
    PRIVATE,
    REST,
    SELF,
    SPREAD,
    STATIC,
    TEST,
    TOP,
    TYPE_KINDS,
    UNKNOWN,
    WRAPPED,
    Import,
    Kind,
    Parameter,
)
from ..common.extractor import on
from ..common.masking import blank
from ..common.respelling import Respelling, parse_leniently
from .expressions import SwiftValues, distinct_labels

_DIRECTIVE = re.compile(rb"#(if|elseif|else|endif|warning|error)\b.*")
_MODIFIERS = {"private": PRIVATE, "fileprivate": PRIVATE, "override": OVERRIDE}
_MODIFIERS |= {"static": STATIC, "class": STATIC}
_TYPE_KINDS: dict[str, Kind] = {
    "struct": "struct",
    "enum": "enum",
    "protocol": "interface",
    "extension": "extension",
}
_BODIES = ("computed_property", "willset_didset_block")
_HEADER = ("modifiers", "attribute", "type_parameters", "type_constraints", "throws")


class Swift(SwiftValues):
    grammar = "swift"
    respellings = (
        # An initializer's constraints on further lines would take its body with them.
        Respelling(
            rb"\binit[<(?](?:(?!func |init\b|where\s)[^{}])*+where\s++[\w .,:<>=&]{1,200}?"
            rb"(,\n[\w\s.,:<>=&]{1,1000}+)\{"
        ),
        # `()` as a value or a type, and not as a list of parameters or arguments.
        Respelling(
            rb"(?:[\n(\[{,:=]|\? |\b(?:return|in) )[ \t]*+(\(\))"
            rb"(?!\s*+(?:->|(?:async|throws|in)\b))",
            b"_0",
        ),
        Respelling(rb"\bcase \.\w++(\(\)):"),
        Respelling(rb"\bcase \w++\((_:) "),
        Respelling(rb"\w(\$)(?=\w)", b"_"),  # `_$id`
        Respelling(rb"[(\[,:=] ?(/)[A-Z][\w.]*+[,)\]\s]"),  # a case path
        Respelling(rb"\btypealias [^\n/]{1,200}?\s(where [\w .,:<>=&]++)"),
        Respelling(rb"(@_(?:specialize|lifetime)\([\w .,:<>=&]*+\))"),
        Respelling(rb"\b(nonisolated(?:\((?:unsafe|nonsending)\)|(?= [A-Z])))"),
        Respelling(rb"[:>] (sending) [\w(\[@]"),
        Respelling(rb"\bin (try) "),  # before the body of a `for`
        Respelling(rb"(@Sendable) func "),  # after a statement
        Respelling(rb"\b(borrowing|consuming) get\b"),
        Respelling(rb"\n[ \t]++(prefix|postfix|infix)(?= [+-]?= |\.)", bytes.upper),  # a variable
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.conditional: list[int] = []  # the offsets of each outermost `#if` and its `#endif`
        self.result = UNKNOWN  # the declared type of what `return` gives

    def parse(self) -> Node:
        """The grammar takes no `#if` inside a type, so all the branches are read as one."""
        opened: list[int] = []

        def hide(found: re.Match[bytes]) -> bytes:
            line = self.source.rfind(b"\n", 0, found.start()) + 1
            if self.source[line : found.start()].strip():
                return found[0]
            if found[1] == b"if":
                opened.append(found.start())
            elif found[1] == b"endif" and opened:
                start = opened.pop()
                self.conditional += [] if opened else [start, found.start()]
            return blank(found[0])

        return parse_leniently(self.parser, _DIRECTIVE.sub(hide, self.source), self.respellings)

    def is_conditional(self, node: Node) -> bool:
        return bisect(self.conditional, node.start_byte) % 2 == 1

    @on("import_declaration")
    def import_(self, node: Node) -> int:
        """Names are found across a module, so an import only records which modules are seen."""
        path = [part for part in self.parts(node) if part.type == "identifier"]
        if path and (name := path[0].child(0)):
            flags = HIDDEN | (EXPORTED if "@_exported" in self.text(node) else 0)
            if flags & EXPORTED:
                self.keys.add("_exported")
            self.imports.append(Import("*", self.module(self.text(name), name), TOP, flags))
        return UNKNOWN

    # Declarations

    def declaration(self, name: Node | None, kind: Kind, node: Node) -> int:
        """Define something, with what its modifiers and attributes say."""
        around = self.definitions[self.owner] if self.owner != TOP else None
        flags = CONDITIONAL if self.is_conditional(node) else 0
        if around and around.kind == "extension":
            flags |= around.flags & PRIVATE
        elif around and around.kind == "interface" and "optional" not in self.text(node).split():
            flags |= ABSTRACT
        index = self.declare(name, kind, node, flags)
        definition, first = self.definitions[index], node.child(0)
        outer = self.enter(index, self.local)
        for modifier in self.parts(first) if first and first.type == "modifiers" else ():
            definition.flags |= _MODIFIERS.get(self.text(modifier), 0)
            if modifier.type == "attribute":
                definition.flags |= self.attribute(modifier)
        self.leave(outer)
        return index

    def attribute(self, node: Node) -> int:
        """The language's own attributes are in lower case; wrappers and macros are not."""
        name, *arguments = self.parts(node) or [node]
        text = self.text(name)
        if not text[:1].isupper() or text in ("MainActor", "Sendable"):
            return 0
        applied = self.visit_as(name, DECORATE)
        self.terms[applied].flags |= SPREAD
        for argument in arguments:
            if argument.type != "simple_identifier":
                self.visit(argument)
        return TEST if text == "Test" else WRAPPED

    def generics(self, index: int, parts: list[Node]) -> None:
        declared = [
            inner
            for part in parts
            if part.type == "type_parameters"
            for parameter in self.parts(part)
            if (inner := self.parts(parameter))
        ]
        names = [self.text(inner[0]).removeprefix("each ") for inner in declared]
        self.add_generics(index, names)
        bounds = [[self.visit(part) for part in inner[1:]] for inner in declared]
        constraints = [c for p in parts if p.type == "type_constraints" for c in self.parts(p)]
        for constraint in [inner for outer in constraints for inner in self.parts(outer)]:
            if subject := constraint.child_by_field_name("constrained_type"):
                name, bound = self.text(subject), self.last_part(constraint)
                if name in names:
                    bounds[names.index(name)].append(bound)
                elif name == "Self":
                    self.scope["self"] = self.union((self.term(SELF), bound))
                else:
                    self.scope[name] = bound
        definition = self.definitions[index]
        definition.generics = tuple([self.union(found) for found in bounds])
        if definition.kind in TYPE_KINDS:  # its extensions know them by name
            for inner, name in zip(declared, names, strict=True):
                self.definitions[self.define(inner[0], "type", inner[0])].type = self.scope[name]

    @on("class_declaration", "protocol_declaration")
    def type_declaration(self, node: Node) -> int:
        name, keyword = (
            node.child_by_field_name("name"),
            node.child_by_field_name("declaration_kind"),
        )
        kind = _TYPE_KINDS.get(keyword.type if keyword else "", "class")
        index = self.declaration(name, kind, node)
        definition, parts = self.definitions[index], self.parts(node)
        if kind == "extension":
            definition.type = named = self.visit(name)
            while named and not self.names[named]:
                named = self.terms[named].target
            definition.name = self.names[named]
        outer = self.enter(index, local=False)
        self.scope.pop("self", None)
        self.generics(index, parts)
        bases = [
            p.child_by_field_name("inherits_from")
            for p in parts
            if p.type == "inheritance_specifier"
        ]
        definition.bases = tuple(filter(None, [self.visit_as(base, INHERIT) for base in bases]))
        self.visit(node.child_by_field_name("body"))
        members = [found for found in self.definitions[index:] if found.parent == index]
        if kind == "struct" and all(found.kind != "constructor" for found in members):
            memberwise = self.define(None, "constructor", name or node, LOCAL)
            self.definitions[memberwise].parameters = definition.parameters
        self.leave(outer)
        return UNKNOWN

    @on("typealias_declaration", "associatedtype_declaration")
    def alias(self, node: Node) -> int:
        parts = self.parts(node)
        name = next((part for part in parts if part.type == "type_identifier"), None)
        index = self.declaration(name, "type", node)
        outer = self.enter(index, self.local)
        self.generics(index, parts)
        types = [self.visit(part) for part in parts if part != name and part.type not in _HEADER]
        self.definitions[index].type = self.union(types)
        self.leave(outer)
        return UNKNOWN

    @on("enum_entry")
    def cases(self, node: Node) -> int:
        index = TOP
        for part in self.parts(node):
            if part.type == "simple_identifier":
                index = self.declaration(part, "variant", node)
            elif part.type == "enum_type_parameters" and index != TOP:
                outer = self.enter(index, local=False)
                self.definitions[index].parameters = self.payload(part)
                self.leave(outer)
        return UNKNOWN

    def payload(self, node: Node) -> tuple[Parameter, ...]:
        """In their written order, which patterns go by."""
        found: list[Parameter] = []
        label, is_default = "", False
        for child in node.children:
            if child.type == ",":
                label, is_default = "", False
            elif child.type == "=" and found:
                found[-1].flags |= OPTIONAL
                is_default = True
            elif is_default or child.is_extra or not child.is_named:
                self.visit(child)
            elif child.type == "simple_identifier":
                label = label or self.text(child)
            elif child.type == "wildcard_pattern":
                label = "_"
            elif child.type != "type_modifiers":
                flags = POSITIONAL_ONLY if label in ("", "_") else KEYWORD_ONLY
                found.append(Parameter(label, self.visit(child), flags))
        return tuple(found)

    @on("function_declaration", "protocol_function_declaration", "init_declaration")
    @on("subscript_declaration", "deinit_declaration")
    def function(self, node: Node) -> int:
        children = node.children
        kinds = [child.type for child in children]
        keyword = next((c for c in children if c.type in ("subscript", "deinit")), None)
        is_member = not self.local and self.owner != TOP
        kind = "constructor" if "init" in kinds else "method" if is_member else "function"
        index = self.declaration(keyword or node.child_by_field_name("name"), kind, node)
        definition = self.definitions[index]
        definition.flags |= (ASYNC if "async" in kinds else 0) | (STATIC if "class" in kinds else 0)
        outer = self.enter(index, local=True)
        self.generics(index, children)
        definition.parameters = self.parameters(children, has_labels=keyword is None)
        body = children[-1] if kinds[-1] in ("function_body", "computed_property") else None
        for child in children[kinds.index("->") :] if "->" in kinds else ():
            if child != body and child.type not in _HEADER:
                definition.type = self.visit(child) or definition.type
        self.body(body, definition.type, definition.flags)
        self.leave(outer)
        return UNKNOWN

    def parameters(self, children: list[Node], has_labels: bool) -> tuple[Parameter, ...]:
        found: list[Parameter] = []
        locals_: dict[str, int] = {}
        is_default = False
        for child in children:
            if child.type == "parameter":
                names = [self.text(p) for p in self.parts(child) if p.type == "simple_identifier"]
                declared, names = self.last_part(child), names or ["_"]
                is_labelled = names[0] != "_" and (has_labels or len(names) > 1)
                is_variadic = self.text(child).endswith("...")
                locals_[names[-1]] = self.builtin("Array", declared) if is_variadic else declared
                if self.terms[declared].op == FUNCTION and "@autoclosure" in self.text(child):
                    declared = self.terms[declared].target
                if is_labelled:
                    found.append(
                        Parameter(names[0], declared, KEYWORD_ONLY | OPTIONAL * is_variadic)
                    )
                if is_variadic or not is_labelled:
                    found.append(
                        Parameter(names[-1], declared, REST if is_variadic else POSITIONAL_ONLY)
                    )
            elif child.type == "=" and found:
                found[-1].flags |= OPTIONAL
            elif is_default:
                self.visit_expecting(child, found[-1].type)
            is_default = child.type == "=" and bool(found)
        self.scope |= locals_
        labelled = [parameter for parameter in found if parameter.flags & KEYWORD_ONLY]
        for parameter, label in zip(
            labelled, distinct_labels(p.name for p in labelled), strict=True
        ):
            parameter.name = label
        return (*[p for p in found if not p.flags & KEYWORD_ONLY], *labelled)

    def body(self, node: Node | None, result: int, flags: int) -> None:
        saved, self.result = self.result, result
        if flags & STATIC:
            self.scope["self"] = self.term(CLASS_OF, self.term(SELF))
        since = len(self.terms)
        self.visit(node)
        self.result = saved
        # A local function may be called before it is written.
        later = {name: -term for name, term in self.scope.items() if -term > since}
        for index in range(since, len(self.terms)) if later else ():
            if (term := self.terms[index]).op == NAME and self.names[index] in later:
                term.op, term.target = BOUND, later[self.names[index]]

    @on("property_declaration", "protocol_property_declaration")
    def properties(self, node: Node) -> int:
        bindings: list[list[Node]] = []
        for part in self.parts(node):
            if part.type == "pattern":
                bindings.append([part])
            elif bindings:
                bindings[-1].append(part)
        first = len(self.terms)
        for pattern, *rest in bindings:
            name = pattern.child_by_field_name("bound_identifier")
            if self.local or name is None:
                self.bind(
                    pattern.children, next(filter(None, self.initial(rest, 0)), UNKNOWN), True
                )
            else:
                self.property(node, name, rest)
        if self.source.startswith(b"async", node.start_byte):
            self.mark_awaited(first)
        return UNKNOWN

    def property(self, node: Node, name: Node, rest: list[Node]) -> None:
        words = self.source[node.start_byte : name.start_byte].split()
        holder = self.definitions[self.owner] if self.owner != TOP else None
        index = self.declaration(
            name, "field" if holder else "constant" if b"let" in words else "variable", node
        )
        definition = self.definitions[index]
        outer = self.enter(index, local=True)
        definition.type, definition.value = self.initial(rest, definition.flags)
        self.leave(outer)
        is_stored = not definition.flags & STATIC and all(p.type != _BODIES[0] for p in rest)
        has_value = node.child_by_field_name("value") is not None
        if holder and holder.kind == "struct" and is_stored and not (has_value and b"let" in words):
            is_optional = has_value or definition.flags & (WRAPPED | CONDITIONAL)
            is_optional = is_optional or any(self.text(part).endswith(("?", "!")) for part in rest)
            flags = KEYWORD_ONLY | (OPTIONAL if is_optional else 0)
            holder.parameters += (Parameter(definition.name, definition.type, flags),)

    def initial(self, parts: list[Node], flags: int) -> tuple[int, int]:
        """The declared type and the value of a variable."""
        declared = value = UNKNOWN
        for part in parts:
            if part.type == "type_annotation":
                declared = self.visit(part)
            elif part.type in _BODIES:
                self.scope |= dict.fromkeys(("newValue", "oldValue"), declared or value)
                self.body(part, declared, flags)
            else:
                value = self.visit_expecting(part, declared)
        return declared, value

    # Control flow

    @on("statements")
    def statements(self, node: Node) -> int:
        parts = self.parts(node)
        if len(parts) == 1:  # which may be a result without `return`
            self.expected = (parts[0].start_byte, self.result)
        value, guard = UNKNOWN, self.guard
        for part in parts:
            self.guard = GUARDED if self.conditional and self.is_conditional(part) else guard
            value = self.visit(part)
            if len(parts) > 1 and part.type == "call_expression":
                self.mark_call(value)
        self.guard = guard
        return value if len(parts) == 1 else UNKNOWN

    @on("control_transfer_statement")
    def return_(self, node: Node) -> int:
        if self.source.startswith(b"return", node.start_byte):
            self.results += [self.visit_expecting(part, self.result) for part in self.parts(node)]
        elif self.source.startswith(b"throw", node.start_byte):
            self.descend(node)
        return UNKNOWN

    @on("if_statement", "while_statement", "guard_statement")
    def branch(self, node: Node) -> int:
        saved = self.scope, self.local
        self.scope, self.local = self.scope.copy(), True
        condition: list[Node] = []
        values: list[int] = []
        depth, after = 0, saved[0]
        for child in node.children[1:]:
            kind = child.type
            depth += (kind == "(") - (kind == ")")
            if kind in ("{", "}", "else", "statements", "if_statement") or (
                kind == "," and not depth
            ):
                self.test(condition)
                condition = []
                if kind == "else":
                    after = self.scope if node.type == "guard_statement" else after
                    self.scope = saved[0].copy()
                values.append(self.visit(child))
            elif not child.is_extra:
                condition.append(child)
        self.scope, self.local = after, saved[1]
        return self.union(values)

    def test(self, tokens: list[Node]) -> None:
        """One condition: an expression, `let name`, or a pattern with `=` and a value."""
        kinds = [token.type for token in tokens]
        if "=" in kinds:
            at = kinds.index("=")
            value = self.union([self.visit(token) for token in tokens[at + 1 :]])
            self.bind(tokens[:at], value)
        elif "value_binding_pattern" not in kinds:
            for token in tokens:
                self.visit(token)

    @on("for_statement", "switch_entry", "catch_block", "do_statement", "repeat_while_statement")
    def matching(self, node: Node, subject: int = UNKNOWN) -> int:
        saved = self.scope, self.local
        self.scope, self.local = self.scope.copy(), True
        if sequence := node.child_by_field_name("collection"):
            subject = self.step(self.visit(sequence), "element")
        elif node.type == "catch_block":
            self.scope["error"] = self.builtin("Error")
        value = UNKNOWN
        for part in self.parts(node):
            if part.type in ("pattern", "switch_pattern"):
                is_plain = sequence is not None and not self.text(part).startswith("case")
                self.bind(part.children, subject, binds=is_plain)
            elif part != sequence:
                value = self.visit(part)
        self.scope, self.local = saved
        return value

    @on("switch_statement")
    def switch(self, node: Node) -> int:
        subject = self.visit(node.child_by_field_name("expr"))
        entries = [part for part in self.parts(node) if part.type in ("switch_entry", "ERROR")]
        return self.union([self.matching(entry, subject) for entry in entries])
