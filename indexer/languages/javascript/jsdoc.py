"""JavaScript: the types that JSDoc comments give to the code after them, or define themselves.

The functions that read a type take its tokens in reverse order, and pop those that they use.
"""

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
from ..common.masking import DOC_COMMENT
from ..common.tokens import take
from ..typescript.extractor import TypeScriptExtractor
from ..typescript.types import LOCAL_TYPE, PRIMITIVES, apply_type_arguments

_COMMENT = re.compile(rb"(%b)\s*" % DOC_COMMENT)
_DEFINES = re.compile(rb"@(?:typedef|callback|import)\b")
_TAG = re.compile(
    r"@(param|arg|returns?|type|typedef|callback|prop|property|template|import)\b[ \t]*"
    r"(?:\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\})?[ \t]*(\[?)([\w$.]*(?:, ?\w+)*)([^\n@]*)"
)
_TOKEN = re.compile(r"""[\w$]+|"[^"\n]*"|'[^'\n]*'|=>|\.\.\.|[^\s*?!]""")
_CLOSERS = {"(": ")", "{": "}", "[": "]", "<": ">"}
_NO_TYPE = {"any", "unknown", "void", "null", "undefined", "never", "object", "Object", "function"}


class JsDocTag(NamedTuple):
    word: str
    type: str
    name: str
    is_optional: bool
    rest: str
    line: int


class DocComments:
    """A file's JSDoc comments, and its code without them: they are slow to parse."""

    def __init__(self, source: bytes) -> None:
        # Each comment with its line, by the offset in `code` of what it describes.
        self.by_offset: dict[int, tuple[bytes, int]] = {}
        self.type_definitions: list[list[JsDocTag]] = []
        pieces: list[bytes] = []
        line, end, size = 1, 0, 0
        for found in _COMMENT.finditer(source):
            if not found["closed"]:
                break
            code, comment = source[end : found.start()], found[1]
            line += code.count(b"\n")
            # One that starts its line is not part of a string.
            is_alone = code.rstrip(b" \t").endswith(b"\n")
            lines = found[0].count(b"\n")
            pieces += [code, b"\n" * lines if is_alone else found[0]]
            size += len(code) + len(pieces[-1])
            if _DEFINES.search(comment):
                self.type_definitions.append(parse_tags(comment, line))
            elif b"{" in comment or b"@template" in comment:
                self.by_offset[size] = comment, line
            line, end = line + lines, found.end()
        self.code = b"".join([*pieces, source[end:]])

    def tags_of(self, node: Node) -> list[JsDocTag]:
        comment = self.by_offset.get(node.start_byte)
        return parse_tags(*comment) if comment else []


def signature_of(
    walk: TypeScriptExtractor, tags: list[JsDocTag], index: int | None
) -> dict[str, Parameter]:
    """The parameters by name or position, and the result under "return"."""
    bind_templates(walk, tags, index)
    found: dict[str, Parameter] = {}
    listed = [tag for tag in tags if tag.word in ("param", "arg") and "." not in tag.name]
    for position, tag in enumerate(listed):
        told = Parameter(tag.name, type_of_tag(walk, tag), OPTIONAL if tag.is_optional else 0)
        found[tag.name] = found[str(position)] = told
    for tag in tags:
        if tag.word.startswith("return"):
            found["return"] = Parameter("", type_of_tag(walk, tag))
    return found


def bind_templates(walk: TypeScriptExtractor, tags: list[JsDocTag], index: int | None) -> None:
    listed = [tag for tag in tags if tag.word == "template"]
    names = [LOCAL_TYPE + name.strip() for tag in listed for name in tag.name.split(",")]
    if index is None:
        walk.scope.update(dict.fromkeys(names, UNKNOWN))
    elif names:
        walk.add_generics(index, names)
        bounds = [type_of_tag(walk, tag) for tag in listed for _ in tag.name.split(",")]
        walk.definitions[index].generics = tuple(bounds)


def define_types(walk: TypeScriptExtractor, tags: list[JsDocTag]) -> None:
    outer, holder = walk.enter(TOP, local=False), None
    for tag in tags:
        if tag.word == "import":
            _import_types(walk, tag)
        elif tag.word in ("typedef", "callback") and tag.name:
            walk.owner = TOP
            alias = _define_tag(walk, tag, "type")
            walk.exported.add(alias)
            walk.owner = alias
            bind_templates(walk, tags, alias)
            declared = type_of_tag(walk, tag)
            if tag.word == "callback":
                listed = [type_of_tag(walk, found) for found in tags if found.word == "param"]
                results = [type_of_tag(walk, t) for t in tags if t.word.startswith("return")]
                declared = walk.term(FUNCTION, walk.union(results), tuple(listed))
            elif not declared:
                holder = walk.owner = _define_tag(walk, tag._replace(name=""), "object")
                declared = walk.term(DEFINITION, holder)
            walk.definitions[alias].type = declared
        elif tag.word.startswith("prop") and holder is not None and "." not in tag.name:
            walk.definitions[_define_tag(walk, tag, "field")].type = type_of_tag(walk, tag)
    walk.leave(outer)


def _define_tag(walk: TypeScriptExtractor, tag: JsDocTag, kind: Kind) -> int:
    line = tag.line + tag.type.count("\n")
    walk.definitions.append(Definition(tag.name, kind, line, tag.line, line, walk.owner))
    if walk.owner != TOP:
        for index in {walk.owner, walk.definitions[walk.owner].parent} - {TOP}:
            walk.definitions[index].end = line
    return len(walk.definitions) - 1


def _import_types(walk: TypeScriptExtractor, tag: JsDocTag) -> None:
    if source := re.search(r"""["'](.+?)["']""", tag.rest):
        module = walk.site(MODULE, source[1], tag.line, IMPORT)
        for words in [item.split() for item in tag.type.split(",") if item.strip()]:
            walk.add_import(words[-1], walk.site(MEMBER, words[0], tag.line, IMPORT, module))
        if whole := re.match(r"\* as (\w+)", tag.rest):
            walk.add_import(whole[1], module)


def type_of_tag(walk: TypeScriptExtractor, tag: JsDocTag) -> int:
    if tag.type.isidentifier():
        return _doc_name(walk, tag.type, [], tag.line)
    return _doc_union(walk, _TOKEN.findall(tag.type)[::-1], tag.line)


def _doc_union(walk: TypeScriptExtractor, tokens: list[str], line: int) -> int:
    alternatives = [_doc_type(walk, tokens, line)]
    while take(tokens, "|", "&"):
        alternatives.append(_doc_type(walk, tokens, line))
    return walk.union(alternatives)


def _doc_list(walk: TypeScriptExtractor, tokens: list[str], line: int) -> tuple[int, ...]:
    """What follows an opening bracket, through the closing one."""
    items = [_doc_union(walk, tokens, line)]
    while tokens and (token := tokens.pop()) not in _CLOSERS.values():
        if token in _CLOSERS:
            _doc_list(walk, tokens, line)
        else:
            items.append(_doc_union(walk, tokens, line))
    return tuple(items)


def _doc_type(walk: TypeScriptExtractor, tokens: list[str], line: int) -> int:
    if not tokens or tokens[-1] in (*_CLOSERS.values(), ",", "|"):
        return UNKNOWN
    token, value = tokens.pop(), UNKNOWN
    if token in ("...", "readonly", "typeof", "keyof"):
        inner = _doc_type(walk, tokens, line)
        return UNKNOWN if token == "keyof" else inner
    if token in _CLOSERS:
        inside = _doc_list(walk, tokens, line)
        value = inside[0] if token == "(" else UNKNOWN
        if take(tokens, "=>"):
            return walk.term(FUNCTION, _doc_union(walk, tokens, line), inside)
    elif token.isidentifier():
        value = _doc_name(walk, token, tokens, line)
    while tokens[-2:] == ["]", "["]:
        del tokens[-2:]
        value = walk.builtin("Array", value)
    return value


def _doc_name(walk: TypeScriptExtractor, word: str, tokens: list[str], line: int) -> int:
    """A type that starts with a word, with its further words and its type arguments."""
    if take(tokens, ":"):  # The word was a parameter's or a field's name.
        return _doc_union(walk, tokens, line)
    value = _doc_first_word(walk, word, tokens, line)
    while take(tokens, ".") and tokens and tokens[-1] != "<":
        name = tokens.pop()
        value = walk.site(MEMBER, name, line, READ if tokens[-1:] == ["."] else TYPE, value)
    if take(tokens, "<"):
        arguments = _doc_list(walk, tokens, line)
        generic = walk.builtin("Record") if word == "Object" else value
        return apply_type_arguments(walk, generic, arguments)
    return value


def _doc_first_word(walk: TypeScriptExtractor, word: str, tokens: list[str], line: int) -> int:
    if word == "import" and len(tokens) >= 3:
        _closing, specifier, _opening = tokens[-3:]
        del tokens[-3:]
        module = walk.site(MODULE, specifier[1:-1], line, IMPORT)
        return module if tokens[-1:] == ["."] else walk.step(module, "exports", TYPE)
    if word in PRIMITIVES:
        return walk.builtin(PRIMITIVES[word])
    if word in _NO_TYPE:
        return UNKNOWN
    if word == "this":
        return walk.this
    if (parameter := walk.scope.get(LOCAL_TYPE + word)) is not None:
        return parameter
    is_qualified = tokens[-1:] == ["."] and tokens[-2:-1] != ["<"]
    return walk.name_at(word, line, READ if is_qualified else TYPE)


def parse_tags(data: bytes, line: int) -> list[JsDocTag]:
    comment = data.decode("utf-8", "replace")
    return [
        JsDocTag(
            word=found[1],
            type=found[2] or "",
            name=found[4],
            is_optional=bool(found[3]) or (found[2] or "").endswith("="),
            rest=found[5],
            line=line + comment.count("\n", 0, found.start()),
        )
        for found in _TAG.finditer(comment)
    ]
