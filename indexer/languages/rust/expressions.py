"""Rust: expressions, and macros, whose arguments are parsed a second time as code."""

import re
from functools import cache
from typing import ClassVar

from tree_sitter import Node, Parser, Range

from ...facts import (
    AWAIT,
    AWAITED,
    CALL,
    CONDITIONAL,
    CONSTRUCT,
    DECORATE,
    GUARDED,
    READ,
    SELF,
    SPREAD,
    TYPE,
    UNKNOWN,
    WRAPPED,
    WRITE,
)
from ..common.extractor import on
from .types import RustPaths

# Macros whose arguments are not run, and those known to run them as they are written.
_QUOTING = ("cfg", "stringify", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned")
_PLAIN = re.compile(r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|vec|panic|dbg")
_EMPTY_COLLECTION = re.compile(
    rb"(Vec|VecDeque|\w+(Map|Set))::(new|default|with_capacity)\(|vec!\[]"
)
_ITEM = re.compile(
    rb"\s*+(//.*\s*)*+(#\s*\[|(pub|fn|impl|struct|enum|trait|mod|use|static|const|type|let)\b)"
)
_NO_ARGUMENTS = frozenset({"attribute_item", "line_comment", "block_comment"})
_NAMES_AND_STRINGS = re.compile(
    rb'(?:[&\s]*+(?:"(?:[^"\\]|\\.)*+"|\w++)\s*+(?:,|$))*+\s*', re.DOTALL
)
_FILLERS = ("push", "push_back", "push_front", "insert")
_DEEPEST_MACRO = 16  # each level parses all that it holds again


class RustValues(RustPaths):
    skipped = ("line_comment", "block_comment", "integer_literal", "float_literal", "char_literal")
    skipped += ("lifetime", "label", "attribute_item", "inner_attribute_item", "token_tree")
    skipped += ("boolean_literal", "visibility_modifier", "metavariable", "removed_trait_bound")
    literals: ClassVar[dict[str, str]] = {"string_literal": "Str", "raw_string_literal": "Str"}
    tuples = ("tuple_expression",)
    wrappers = ("reference_expression", "parenthesized_expression", "unary_expression")
    wrappers += ("else_clause", "unsafe_block", "const_block", "async_block")
    lambdas: ClassVar[tuple[str, ...]] = ("closure_expression",)

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.inherited = 0  # flags of every definition here, from a `cfg` or a macro around it
        self.unfilled: set[int] = set()  # empty collections, typed by what is first put in them
        self.macro_depth = 0

    def items(self, node: Node) -> int:
        """Visit items and statements, and give the value of the last."""
        raise NotImplementedError

    @on("self")
    def self_(self, node: Node) -> int:
        return self.scope.get("self") or self.term(SELF)

    @on("field_expression", role=True)
    def field(self, node: Node, role: int = READ) -> int:
        children = node.named_children
        subject, name = children[0], children[-1]
        receiver = self.handlers[subject.kind_id](self, subject)
        if name.type == "field_identifier":
            return self.member(receiver, name, role)
        position = self.text(name)
        is_position = position.isdecimal() and len(position) < 4
        return self.with_role(self.item(receiver, int(position)) if is_position else UNKNOWN, role)

    @on("call_expression")
    def call(self, node: Node) -> int:
        children = node.named_children
        callee, passed = children[0], children[-1]
        generic = callee if callee.type == "generic_function" else None
        call = self.visit_as(callee.child(0) if generic else callee, CALL)
        term, name = self.terms[call], self.names[call]
        if values := passed.named_children:
            plain = [value for value in values if value.type not in _NO_ARGUMENTS]
            self.pass_arguments(call, plain)
            if len(plain) < len(values) and any(v.type == "attribute_item" for v in values):
                term.flags |= SPREAD  # `#[cfg]` may take some away
        if generic:
            written = self.parts(generic.child_by_field_name("type_arguments"))
            if name == "collect" and written:
                return self.collected(written[0], self.item(call, 0))
            term.type_arguments = tuple(self.type_arguments(generic))
        elif term.target in self.unfilled and name in _FILLERS and any(term.arguments):
            self.unfilled.remove(term.target)
            self.terms[term.target].arguments = term.arguments
        return call

    @on("struct_expression")
    def struct_expression(self, node: Node) -> int:
        made = self.visit_as(node.child_by_field_name("name"), CONSTRUCT)
        term, values = self.terms[made], dict[str, int]()
        for field in self.parts(node.child_by_field_name("body")):
            name = field.child_by_field_name("field")
            if field.type == "shorthand_field_initializer":
                name = value = field.named_children[-1]
            else:
                value = field.child_by_field_name("value") or field
            held = self.visit(value)
            if name is None or name.type == "integer_literal":
                term.flags |= SPREAD
            else:
                values[self.text(name)] = held
                self.part_of(made, self.text(name), name.start_point[0] + 1, UNKNOWN, WRITE)
        term.arguments, term.keywords = tuple(values.values()), tuple(values)
        return made

    @on("try_expression")
    def try_(self, node: Node) -> int:
        value = self.step(self.last_value(node), "branch")
        return self.item(value, 0)

    @on("await_expression")
    def await_(self, node: Node) -> int:
        value = self.last_value(node)
        if node.named_child_count and node.named_children[0].type == "call_expression":
            self.mark_call(value, AWAITED)
        return value and self.term(AWAIT, value)

    @on("type_cast_expression")
    def cast(self, node: Node) -> int:
        self.visit(node.child_by_field_name("value"))
        return self.visit_as(node.child_by_field_name("type"), TYPE)

    @on("index_expression")
    def index(self, node: Node) -> int:
        parts = self.parts(node)
        values = [self.visit(part) for part in parts]
        if len(parts) != 2:
            return UNKNOWN
        return values[0] if parts[1].type == "range_expression" else self.step(values[0], "index")

    @on("range_expression")
    def range_(self, node: Node) -> int:
        self.descend(node)
        return self.builtin("Iterator", self.builtin("usize"))

    @on("array_expression")
    def array(self, node: Node) -> int:
        values = [self.visit(part) for part in node.named_children]
        return self.builtin("Slice", next(filter(None, values), UNKNOWN))

    @on("closure_expression")
    def closure(self, node: Node) -> int:
        passed = self.callback_types()
        outer = self.enter(self.owner, local=True)
        written = node.child_by_field_name("parameters")
        parameters = [
            child
            for child in (written.children if written else ())
            if (child.is_named and not child.is_extra) or child.type == "_"
        ]
        for position, parameter in enumerate(parameters):
            if parameter.type == "parameter":
                declared = self.visit_as(parameter.child_by_field_name("type"), TYPE)
                self.bind(parameter.child_by_field_name("pattern"), declared or passed(position))
            else:
                self.bind(parameter, passed(position))
        declared = self.visit_as(node.child_by_field_name("return_type"), TYPE)
        value = self.visit(node.child_by_field_name("body"))
        self.leave(outer)
        return self.lambda_value([UNKNOWN] * len(parameters), declared or value)

    # Statements and control flow

    @on("block")
    def scoped_block(self, node: Node) -> int:
        scope, self.scope = self.scope, self.scope.copy()
        value = self.items(node)
        self.scope = scope
        return value

    @on("expression_statement")
    def statement(self, node: Node) -> int:
        if (inner := node.child(0)) is None:
            return UNKNOWN
        value = self.handlers[inner.kind_id](self, inner)
        if node.child_count == 1:
            return value
        if inner.type == "call_expression":
            self.mark_call(value)
        return UNKNOWN

    @on("let_declaration", "let_condition")
    def let(self, node: Node) -> int:
        given, written = node.child_by_field_name("value"), node.child_by_field_name("type")
        value = self.visit(given)
        if written and self.names[value] == "collect":
            value = self.collected(written, self.item(value, 0))
        elif written:
            declared = self.visit_as(written, TYPE)
            is_partial = value and re.search(r"\b_\b", self.text(written))
            value = self.union((declared, value)) if is_partial else declared or value
        elif given and _EMPTY_COLLECTION.match(self.source, given.start_byte):
            self.unfilled.add(value := self.apply(value, ()))
        self.visit(node.child_by_field_name("alternative"))
        self.bind(node.child_by_field_name("pattern"), value)
        return UNKNOWN

    @on("assignment_expression", "compound_assignment_expr")
    def assignment(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        value = self.visit(node.child_by_field_name("right"))
        if left and self.scope.get(name := self.text(left)) == UNKNOWN:
            self.scope[name] = value
        else:
            self.visit_as(left, WRITE)
        return UNKNOWN

    @on("if_expression", "while_expression")
    def if_(self, node: Node) -> int:
        scope, self.scope = self.scope, self.scope.copy()
        self.visit(node.child_by_field_name("condition"))
        body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        value = self.items(body) if body else UNKNOWN
        self.scope = scope
        return self.union((value, self.visit(node.child_by_field_name("alternative"))))

    @on("for_expression")
    def for_(self, node: Node) -> int:
        iterator = self.step(self.visit(node.child_by_field_name("value")), "into_iter")
        scope, self.scope = self.scope, self.scope.copy()
        self.bind(node.child_by_field_name("pattern"), self.item(self.step(iterator, "next"), 0))
        self.visit(node.child_by_field_name("body"))
        self.scope = scope
        return UNKNOWN

    @on("match_expression")
    def match(self, node: Node) -> int:
        subject = self.visit(node.child_by_field_name("value"))
        scope, values = self.scope, list[int]()
        for arm in self.parts(node.child_by_field_name("body")):
            self.scope = scope.copy()
            if pattern := arm.child_by_field_name("pattern"):
                self.bind(pattern.child(0), subject)
                self.visit(pattern.child_by_field_name("condition"))
            values.append(self.visit(arm.child_by_field_name("value") or arm))
        self.scope = scope
        return self.union(values)

    # Macros

    @on("macro_invocation")
    def macro(self, node: Node) -> int:
        """The role DECORATE keeps macros apart from functions of their name."""
        path, tokens = node.child_by_field_name("macro"), node.named_children[-1]
        if path is None or tokens.type != "token_tree":
            return UNKNOWN
        is_bare = path.type == "identifier"
        call = self.item_name(path, DECORATE) if is_bare else self.visit_as(path, DECORATE)
        self.terms[call].flags |= SPREAD
        name = self.names[call]
        saved = self.guard, self.inherited
        if not _PLAIN.fullmatch(name):
            self.guard, self.inherited = GUARDED, self.inherited | WRAPPED | CONDITIONAL
        value = UNKNOWN if name in _QUOTING else self.macro_arguments(name, tokens)
        self.guard, self.inherited = saved
        if name == "vec":
            return self.builtin("Vec", self.item(value, 0))
        if name == "ready":
            return self.item(self.item(value, 0), 0)
        return self.builtin("String") if name == "format" else UNKNOWN

    def macro_arguments(self, name: str, tokens: Node) -> int:
        inner = tokens.named_children
        if name not in ("vec", "ready") and _NAMES_AND_STRINGS.fullmatch(self.inside(tokens)):
            for part in inner:
                self.visit(part)
            return UNKNOWN
        if name == "cfg_if":
            for branch in inner:
                if self.source[branch.start_byte] == ord("{"):
                    self.reparsed(self.inside(branch), branch)
            return UNKNOWN
        code = self.inside(tokens)
        if name.endswith("matches") and (commas := [c for c in tokens.children if c.type == ","]):
            last = [c for c in tokens.children[:-1] if not c.is_extra][-1]
            end = last.start_byte if last.type == "," else last.end_byte
            subject = self.source[tokens.start_byte + 1 : commas[0].start_byte]
            code = b"match (%s) {%s => 0}" % (subject, self.source[commas[0].end_byte : end])
        elif self.source[tokens.start_byte] != ord("{") and not _ITEM.match(code):
            return self.reparsed(b"[%s\n]" % code, tokens, is_array=True)
        return self.reparsed(code, tokens)

    def inside(self, tokens: Node) -> bytes:
        return self.source[tokens.start_byte + 1 : tokens.end_byte - 1]

    def reparsed(self, code: bytes, tokens: Node, is_array: bool = False) -> int:
        """Visit code that starts on the line of these tokens. What is not Rust defines nothing."""
        if self.macro_depth == _DEEPEST_MACRO:
            self.partly_parsed = True
            return UNKNOWN
        source, row = b" %s\n;" % code, tokens.start_point[0]
        parser = _fragment_parser(self.parser)
        parser.included_ranges = [Range((row, 1), (row + len(source), 0), 1, len(source))]
        root = parser.parse(source).root_node
        saved = self.source, self.local, self.scope
        self.source, self.macro_depth = source, self.macro_depth + 1
        if root.has_error:
            self.local, self.scope = True, self.scope.copy()
        first = root.child(0)
        if is_array and first and first.child_count and not root.has_error:
            value = self.visit(first.child(0))
        else:
            value = self.items(root)
        (self.source, self.local, self.scope), self.macro_depth = saved, self.macro_depth - 1
        return value

    def template(self, tokens: Node) -> None:
        """Visit what a macro expands to, with each repetition written once."""
        code, start = bytearray(self.inside(tokens)), tokens.start_byte + 1
        waiting = [tokens]
        for tree in waiting:  # grows with the trees inside
            waiting += [child for child in tree.named_children if child.named_child_count]
            if tree.type == "token_repetition":
                first, end = tree.start_byte - start, tree.end_byte - start
                for at in (first, code.find(b"(", first), *range(code.rfind(b")", 0, end), end)):
                    if 0 <= at < len(code) and code[at] != ord("\n"):
                        code[at] = ord(" ")
        self.reparsed(bytes(code).replace(b"$crate", b"crate"), tokens)


@cache
def _fragment_parser(whole: Parser) -> Parser:
    return Parser(whole.language)
