"""Rust: macros, whose arguments and bodies are parsed a second time as code."""

import re
from functools import cache

from tree_sitter import Node, Parser, Range

from ...facts import CONDITIONAL, DECORATE, GUARDED, LIST, SPREAD, UNKNOWN, WRAPPED
from ..common import constants
from ..common.extractor import on
from .extractor import RustExtractor
from .paths import item_name
from .statements import visit_items

# Macros whose arguments are not run, and those known to run them as they are written.
_QUOTING = ("cfg", "stringify", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned")
_PLAIN = re.compile(r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|vec|panic|dbg")
_ITEM = re.compile(
    rb"\s*+(//.*\s*)*+(#\s*\[|(pub|fn|impl|struct|enum|trait|mod|use|static|const|type|let)\b)"
)
_NAMES_AND_STRINGS = re.compile(
    rb'(?:[&\s]*+(?:"(?:[^"\\]|\\.)*+"|\w++)\s*+(?:,|$))*+\s*', re.DOTALL
)
_PLACEHOLDER = re.compile(r"(?<!\{)\{(\w*)[^{}]*\}")
_DEEPEST_MACRO = 16  # each level parses all that it holds again


@on("macro_invocation")
def visit_macro(walk: RustExtractor, node: Node) -> int:
    """The role DECORATE keeps macros apart from functions of their name."""
    path, tokens = node.child_by_field_name("macro"), node.named_children[-1]
    if path is None or tokens.type != "token_tree":
        return UNKNOWN
    is_bare = path.type == "identifier"
    call = item_name(walk, path, DECORATE) if is_bare else walk.visit_as(path, DECORATE)
    walk.terms[call].flags |= SPREAD
    name = walk.names[call]
    saved = walk.guard, walk.inherited
    if not _PLAIN.fullmatch(name):
        walk.guard, walk.inherited = GUARDED, walk.inherited | WRAPPED | CONDITIONAL
    value = UNKNOWN if name in _QUOTING else _macro_arguments(walk, name, tokens)
    walk.guard, walk.inherited = saved
    if name == "vec":
        return walk.builtin("Vec", walk.item(value, 0))
    if name == "ready":
        return walk.item(walk.item(value, 0), 0)
    return _formatted(walk, value, node) if name == "format" else UNKNOWN


def _formatted(walk: RustExtractor, arguments: int, node: Node) -> int:
    """The string that `format!` makes of a list of arguments."""
    typed, listed = walk.builtin("String"), walk.terms[arguments]
    given = iter(listed.arguments if listed.op == LIST else ())
    if not (template := constants.text_of(walk, next(given, UNKNOWN))):
        return typed
    parts: list[int] = []
    for position, piece in enumerate(_PLACEHOLDER.split(template)):
        if position % 2:
            parts.append(max(walk.scope.get(piece, 0), 0) if piece else next(given, UNKNOWN))
        elif piece:
            parts.append(constants.text(walk, piece, node, typed))
    return constants.joined(walk, parts, node, typed)


def _macro_arguments(walk: RustExtractor, name: str, tokens: Node) -> int:
    inner = tokens.named_children
    if name not in ("vec", "ready") and _NAMES_AND_STRINGS.fullmatch(_text_inside(walk, tokens)):
        values = [walk.visit(part) for part in inner]
        return constants.listed(walk, values, tokens, UNKNOWN) if name == "format" else UNKNOWN
    if name == "cfg_if":
        for branch in inner:
            if walk.source[branch.start_byte] == ord("{"):
                _visit_reparsed(walk, _text_inside(walk, branch), branch)
        return UNKNOWN
    code = _text_inside(walk, tokens)
    if name.endswith("matches") and (commas := [c for c in tokens.children if c.type == ","]):
        last = [c for c in tokens.children[:-1] if not c.is_extra][-1]
        end = last.start_byte if last.type == "," else last.end_byte
        subject = walk.source[tokens.start_byte + 1 : commas[0].start_byte]
        code = b"match (%s) {%s => 0}" % (subject, walk.source[commas[0].end_byte : end])
    elif walk.source[tokens.start_byte] != ord("{") and not _ITEM.match(code):
        return _visit_reparsed(walk, b"[%s\n]" % code, tokens, is_array=True)
    return _visit_reparsed(walk, code, tokens)


def _text_inside(walk: RustExtractor, tokens: Node) -> bytes:
    return walk.source[tokens.start_byte + 1 : tokens.end_byte - 1]


def _visit_reparsed(walk: RustExtractor, code: bytes, tokens: Node, is_array: bool = False) -> int:
    """Visit code that starts on the line of these tokens. What is not Rust defines nothing."""
    if walk.macro_depth == _DEEPEST_MACRO:
        walk.partly_parsed = True
        return UNKNOWN
    source, row = b" %s\n;" % code, tokens.start_point[0]
    parser = _fragment_parser(walk.parser)
    parser.included_ranges = [Range((row, 1), (row + len(source), 0), 1, len(source))]
    root = parser.parse(source).root_node
    saved = walk.source, walk.local, walk.scope
    walk.source, walk.macro_depth = source, walk.macro_depth + 1
    if root.has_error:
        walk.local, walk.scope = True, walk.scope.copy()
    first = root.child(0)
    if is_array and first and first.child_count and not root.has_error:
        value = walk.visit(first.child(0))
    else:
        value = visit_items(walk, root)
    (walk.source, walk.local, walk.scope), walk.macro_depth = saved, walk.macro_depth - 1
    return value


def read_macro_template(walk: RustExtractor, tokens: Node) -> None:
    """Visit what a macro expands to, with each repetition written once."""
    code, start = bytearray(_text_inside(walk, tokens)), tokens.start_byte + 1
    waiting = [tokens]
    for tree in waiting:  # grows with the trees inside
        waiting += [child for child in tree.named_children if child.named_child_count]
        if tree.type == "token_repetition":
            first, end = tree.start_byte - start, tree.end_byte - start
            for at in (first, code.find(b"(", first), *range(code.rfind(b")", 0, end), end)):
                if 0 <= at < len(code) and code[at] != ord("\n"):
                    code[at] = ord(" ")
    _visit_reparsed(walk, bytes(code).replace(b"$crate", b"crate"), tokens)


@cache
def _fragment_parser(whole: Parser) -> Parser:
    return Parser(whole.language)
