"""JavaScript: the types that JSDoc comments give to the code after them, or define themselves."""

import re
from typing import NamedTuple

from tree_sitter import Node

from ...facts import (
    DEFINITION,
    FUNCTION,
    IMPORT,
    MEMBER,
    MODULE,
    OPTIONAL,
    READ,
    TOP,
    TYPE,
    UNKNOWN,
    Definition,
    Kind,
    Parameter,
)
from ..common.extractor import on
from ..common.masking import DOC_COMMENT
from ..typescript.extractor import Tsx
from ..typescript.types import LOCAL_TYPE, PRIMITIVES

_COMMENT = re.compile(rb"(%b)\s*" % DOC_COMMENT)
_DEFINES = re.compile(rb"@(?:typedef|callback|import)\b")
_TAG = re.compile(
    r"@(param|arg|returns?|type|typedef|callback|prop|property|template|import)\b[ \t]*"
    r"(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\})?[ \t]*(\[?)([\w$.]*(?:, ?\w+)*)([^\n@]*)"
)
_TOKEN = re.compile(r"""[\w$]+|"[^"\n]*"|'[^'\n]*'|=>|\.\.\.|[^\s*?!]""")
_CLOSERS = {"(": ")", "{": "}", "[": "]", "<": ">"}
_NO_TYPE = {"any", "unknown", "void", "null", "undefined", "never", "object", "Object", "function"}


class Tag(NamedTuple):
    word: str
    type: str
    name: str
    is_optional: bool
    rest: str
    line: int


class Documented(Tsx):
    def __init__(self, source: bytes) -> None:
        self.comments: dict[int, tuple[bytes, int]] = {}  # with its line, by where the code resumes
        self.type_comments: list[list[Tag]] = []
        pieces: list[bytes] = []
        line, end, size = 1, 0, 0
        for found in _COMMENT.finditer(source):
            if not found["closed"]:
                break
            code, comment = source[end : found.start()], found[1]
            line += code.count(b"\n")
            # Comments are slow to parse. One that starts its line is not part of a string.
            is_alone = code.rstrip(b" \t").endswith(b"\n")
            lines = found[0].count(b"\n")
            pieces += [code, b"\n" * lines if is_alone else found[0]]
            size += len(code) + len(pieces[-1])
            if _DEFINES.search(comment):
                self.type_comments.append(_tags(comment, line))
            elif b"{" in comment or b"@template" in comment:
                self.comments[size] = comment, line
            line, end = line + lines, found.end()
        super().__init__(b"".join([*pieces, source[end:]]))

    def parse(self) -> Node:
        return self.parser.parse(self.source).root_node

    def run(self) -> None:
        for tags in self.type_comments:
            self.define_types(tags)
        super().run()

    def tags_of(self, node: Node) -> list[Tag]:
        comment = self.comments.get(node.start_byte)
        return _tags(*comment) if comment else []

    def visit_documented(self, node: Node, whole: Node) -> None:
        if comment := self.comments.get(whole.start_byte):
            self.comments[node.start_byte] = comment
        self.visit(node)

    def documented_type(self, whole: Node) -> int:
        comment = self.comments.get(whole.start_byte)
        tags = _tags(*comment) if comment and b"@type" in comment[0] else ()
        return self.union([self.written(tag) for tag in tags if tag.word == "type"])

    def documented_signature(self, whole: Node, index: int | None) -> dict[str, Parameter]:
        tags = self.tags_of(whole)
        if not tags:
            return {}
        self.templates(tags, index)
        found: dict[str, Parameter] = {}
        listed = [tag for tag in tags if tag.word in ("param", "arg") and "." not in tag.name]
        for position, tag in enumerate(listed):
            told = Parameter(tag.name, self.written(tag), OPTIONAL * tag.is_optional)
            found[tag.name] = found[str(position)] = told
        for tag in tags:
            if tag.word.startswith("return"):
                found["return"] = Parameter("", self.written(tag))
        return found

    def templates(self, tags: list[Tag], index: int | None) -> None:
        listed = [tag for tag in tags if tag.word == "template"]
        names = [LOCAL_TYPE + name.strip() for tag in listed for name in tag.name.split(",")]
        if index is None:
            self.scope.update(dict.fromkeys(names, UNKNOWN))
        elif names:
            self.add_generics(index, names)
            bounds = [self.written(tag) for tag in listed for _ in tag.name.split(",")]
            self.definitions[index].generics = tuple(bounds)

    def type_parameters(self, node: Node, index: int | None) -> None:
        super().type_parameters(node, index)
        if node.type == "class_declaration":
            self.templates(self.tags_of(node), index)

    @on("parenthesized_expression", role=True)
    def maybe_cast(self, node: Node, role: int = READ) -> int:
        if node.start_byte not in self.comments:
            return self.last_inside(node, role)
        declared, value = self.documented_type(node), self.last_inside(node)
        return self.with_role(declared or value, role)

    def define_types(self, tags: list[Tag]) -> None:
        outer, holder = self.enter(TOP, local=False), None
        for tag in tags:
            if tag.word == "import":
                self.import_types(tag)
            elif tag.word in ("typedef", "callback") and tag.name:
                self.owner = TOP
                alias = self.define_tag(tag, "type")
                self.exported.add(alias)
                self.owner = alias
                self.templates(tags, alias)
                declared = self.written(tag)
                if tag.word == "callback":
                    listed = [self.written(found) for found in tags if found.word == "param"]
                    results = [self.written(t) for t in tags if t.word.startswith("return")]
                    declared = self.term(FUNCTION, self.union(results), tuple(listed))
                elif not declared:
                    holder = self.owner = self.define_tag(tag._replace(name=""), "object")
                    declared = self.term(DEFINITION, holder)
                self.definitions[alias].type = declared
            elif tag.word.startswith("prop") and holder is not None and "." not in tag.name:
                self.definitions[self.define_tag(tag, "field")].type = self.written(tag)
        self.leave(outer)

    def define_tag(self, tag: Tag, kind: Kind) -> int:
        line = tag.line + tag.type.count("\n")
        self.definitions.append(Definition(tag.name, kind, line, tag.line, line, self.owner))
        if self.owner != TOP:
            for index in {self.owner, self.definitions[self.owner].parent} - {TOP}:
                self.definitions[index].end = line
        return len(self.definitions) - 1

    def import_types(self, tag: Tag) -> None:
        if source := re.search(r"""["'](.+?)["']""", tag.rest):
            module = self.site(MODULE, source[1], tag.line, IMPORT)
            for words in [item.split() for item in tag.type.split(",") if item.strip()]:
                self.add_import(words[-1], self.site(MEMBER, words[0], tag.line, IMPORT, module))
            if whole := re.match(r"\* as (\w+)", tag.rest):
                self.add_import(whole[1], module)

    # Types. The tokens are reversed, and consumed.

    def written(self, tag: Tag) -> int:
        if tag.type.isidentifier():
            return self.doc_name(tag.type, [], tag.line)
        return self.doc_union(_TOKEN.findall(tag.type)[::-1], tag.line)

    def doc_union(self, tokens: list[str], line: int) -> int:
        alternatives = [self.doc_type(tokens, line)]
        while tokens[-1:] in (["|"], ["&"]):
            tokens.pop()
            alternatives.append(self.doc_type(tokens, line))
        return self.union(alternatives)

    def doc_list(self, tokens: list[str], line: int) -> tuple[int, ...]:
        """What follows an opening bracket, through the closing one."""
        items = [self.doc_union(tokens, line)]
        while tokens and (token := tokens.pop()) not in _CLOSERS.values():
            if token in _CLOSERS:
                self.doc_list(tokens, line)
            else:
                items.append(self.doc_union(tokens, line))
        return tuple(items)

    def doc_type(self, tokens: list[str], line: int) -> int:
        if not tokens or tokens[-1] in (*_CLOSERS.values(), ",", "|"):
            return UNKNOWN
        token, value = tokens.pop(), UNKNOWN
        if token in ("...", "readonly", "typeof", "keyof"):
            inner = self.doc_type(tokens, line)
            return UNKNOWN if token == "keyof" else inner
        if token in _CLOSERS:
            inside = self.doc_list(tokens, line)
            value = inside[0] if token == "(" else UNKNOWN
            if tokens[-1:] == ["=>"] and tokens.pop():
                return self.term(FUNCTION, self.doc_union(tokens, line), inside)
        elif token.isidentifier():
            value = self.doc_name(token, tokens, line)
        while tokens[-2:] == ["]", "["]:
            del tokens[-2:]
            value = self.builtin("Array", value)
        return value

    def doc_name(self, word: str, tokens: list[str], line: int) -> int:
        if tokens[-1:] == [":"] and tokens.pop():  # a parameter's or a field's name
            return self.doc_union(tokens, line)
        is_qualified = tokens[-1:] == ["."] and tokens[-2:-1] != ["<"]
        if word == "import" and len(tokens) >= 3:
            value = self.site(MODULE, tokens[-2][1:-1], line, IMPORT)
            del tokens[-3:]
            if tokens[-1:] != ["."]:
                value = self.step(value, "exports", TYPE)
        elif word in PRIMITIVES:
            value = self.builtin(PRIMITIVES[word])
        elif word in _NO_TYPE or word == "this":
            value = self.this if word == "this" else UNKNOWN
        elif (parameter := self.scope.get(LOCAL_TYPE + word)) is not None:
            value = parameter
        else:
            value = self.name_at(word, line, READ if is_qualified else TYPE)
        while tokens[-1:] == ["."] and tokens.pop() and tokens and tokens[-1] != "<":
            name = tokens.pop()
            value = self.site(MEMBER, name, line, READ if tokens[-1:] == ["."] else TYPE, value)
        if tokens[-1:] == ["<"] and tokens.pop():
            arguments = self.doc_list(tokens, line)
            return self.applied(self.builtin("Record") if word == "Object" else value, arguments)
        return value


def _tags(data: bytes, line: int) -> list[Tag]:
    comment = data.decode("utf-8", "replace")
    return [
        Tag(
            found[1],
            found[2] or "",
            found[4],
            bool(found[3]) or (found[2] or "").endswith("="),
            found[5],
            line + comment.count("\n", 0, found.start()),
        )
        for found in _TAG.finditer(comment)
    ]
