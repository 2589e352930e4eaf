"""The syntax of Angular's templates, which stand in HTML files or in a component's decorator.

A component's tag is a MARKUP name that is constructed, and a pipe is one that decorates.
"""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from ...facts import CONSTRUCT, DECORATE, MEMBER, NAME, SPREAD, UNKNOWN
from ..common import markup
from ..common.markup import (
    Attribute,
    Code,
    MarkupScopes,
    Tag,
    part_of,
    read_expression,
    read_statements,
)
from ..common.masking import blank
from .extractor import TypeScriptExtractor
from .types import element_of

_TOKEN = re.compile(markup.STRING + rb"|`[^`]*+`|\|\||\?[?.]|\|\s*(?P<pipe>\w+)|[()\[\]{}?:;,]")
_BLOCK = re.compile(
    rb"(?<!\w)@(?:(?P<word>if|else\s+if|for|switch|case)\s*\(|let\s+(?=\w+\s*=))|[{}]"
)
_BOUND = re.compile(r"[\[(]*(?:bind-|bindon-|on-)?([a-zA-Z_$][\w$-]*)[\])]*")
# The parts of `@for (item of items; track item.id)` and `*ngIf="load() as user; else empty"`.
_LOOP = re.compile(rb"\s*(?:let\s+)?([\w$]+)\s+of\s")
_ASSIGNMENT = re.compile(rb"(?:^\s*let\s|,)\s*([\w$]+)")
_ALIAS = re.compile(rb"(?:^|\s)as\s+([\w$]+)\s*$")
_KEY = re.compile(rb"\s*\w+\s*:?")
_IMPLICIT = ("$event", "$any", "$index", "$count", "$first", "$last", "$even", "$odd")


class _Block(NamedTuple):
    """`@if (header) { ... }`, or `@let header;`, which has no word."""

    start: int
    end: int
    word: bytes
    header: Code


def read_inline_template(walk: TypeScriptExtractor, call: Node) -> None:
    """The `template` in the arguments of a class's decorator."""
    for pair in walk.parts(walk.first_part(call.child_by_field_name("arguments"))):
        key, value = pair.child_by_field_name("key"), pair.child_by_field_name("value")
        if key and value and walk.text(key) == "template" and value.type.endswith("string"):
            text = walk.source[value.start_byte + 1 : value.end_byte - 1]
            text = b"\n" * value.start_point[0] + re.sub(rb"\\(['\"`])", rb"\1", text)
            read_template(walk, text, component=walk.own(walk.owner))


def read_template(walk: TypeScriptExtractor, source: bytes, component: int) -> None:
    masked, codes = markup.interpolations(source)
    masked, blocks = _blocks(masked)
    tags = list(markup.tags(masked))
    outer, first, this = walk.enter(walk.owner, local=True), len(walk.terms), walk.this
    walk.this, scopes = component, MarkupScopes(walk)
    references = [a.name[1:] for tag in tags for a in tag.attributes if a.name.startswith("#")]
    walk.scope = dict.fromkeys([*_IMPLICIT, *references], UNKNOWN)
    for each in sorted([*tags, *blocks, *codes], key=attrgetter("start")):
        scopes.reach(each.start)
        if isinstance(each, Tag):
            _read_tag(walk, scopes, each)
        elif isinstance(each, _Block):
            _read_block(walk, scopes, each)
        else:
            _read(walk, each)
    for term in walk.terms[first:]:  # Every other name is a member of the component.
        if term.op == NAME and term.role not in (CONSTRUCT, DECORATE):
            term.op, term.target = MEMBER, component
    walk.this = this
    walk.leave(outer)


def _blocks(source: bytes) -> tuple[bytes, list[_Block]]:
    """The markup with the headers of its blocks blanked, and those blocks."""
    whole, masked, blocks = Code(0, 1, source), bytearray(source), list[_Block]()
    unclosed: list[int | None] = []  # for each open brace, the position of its block
    at, last = 0, None
    while found := _BLOCK.search(source, at):
        at = found.end()
        if found[0] == b"{":
            unclosed.append(last)
            last = None
        elif found[0] != b"}":
            end = next(_separators(source, at, b")" if found["word"] else b";"), at)
            last = len(blocks) if found["word"] else None
            blocks.append(_Block(at, len(source), found["word"], part_of(whole, at, end)))
            masked[at:end] = blank(source[at:end])
            at = end
        elif unclosed and (position := unclosed.pop()) is not None:
            blocks[position] = blocks[position]._replace(end=at)
    return bytes(masked), blocks


def _separators(text: bytes, start: int, sign: bytes) -> Iterator[int]:
    """Where a sign stands outside strings and brackets."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if not depth and token[0] == sign:
            yield token.start()
        depth += (token[0] in (b"(", b"[", b"{")) - (token[0] in (b")", b"]", b"}"))


def _read_block(walk: TypeScriptExtractor, scopes: MarkupScopes, block: _Block) -> None:
    if block.word:
        scopes.open_until(block.end)
        _read_header(walk, block.header)
    else:
        name = block.header.text.partition(b"=")[0]
        walk.scope[name.strip().decode()] = _read(walk, part_of(block.header, len(name) + 1))


def _read_header(walk: TypeScriptExtractor, header: Code) -> None:
    """Of a block or a structural directive. Only its first part starts with no keyword."""
    ends = list(_separators(header.text, 0, b";"))
    value = UNKNOWN
    for start, end in zip([0, *[end + 1 for end in ends]], [*ends, None], strict=True):
        part = part_of(header, start, end)
        alias = _ALIAS.search(part.text)
        part = part_of(part, 0, alias.start()) if alias else part
        if loop := _LOOP.match(part.text):
            walk.scope[loop[1].decode()] = element_of(walk, _read(walk, part_of(part, loop.end())))
        elif _ASSIGNMENT.match(part.text):
            walk.scope |= dict.fromkeys(map(bytes.decode, _ASSIGNMENT.findall(part.text)), UNKNOWN)
        elif part.text.strip():
            key = _KEY.match(part.text) if start else None
            value = _read(walk, part_of(part, key.end() if key else 0))
        if alias:
            walk.scope[alias[1].decode()] = value


def _read_tag(walk: TypeScriptExtractor, scopes: MarkupScopes, tag: Tag) -> None:
    for each in tag.attributes:
        if each.name.startswith(("*", "let-")):
            scopes.open_until(tag.end)
            if each.name.startswith("*"):
                _read_header(walk, each.value)
            else:
                walk.scope[each.name.removeprefix("let-")] = UNKNOWN
    element = UNKNOWN
    if "-" in tag.name and not tag.name.startswith("ng-"):
        element = markup.supplied(walk, tag.name, tag.line, CONSTRUCT)
        walk.terms[element].flags |= SPREAD
    for each in tag.attributes:
        _read_attribute(walk, element, each)


def _read_attribute(walk: TypeScriptExtractor, element: int, attribute: Attribute) -> None:
    name = attribute.name
    if element and (bound := _BOUND.fullmatch(name)) and bound[1] not in ("class", "style"):
        site = markup.pass_attribute(walk, element, bound[1], attribute.line)
        walk.terms[site].arguments = (UNKNOWN,) if name.startswith("[") else ()
    if name.startswith(("(", "on-")):
        read_statements(walk, attribute.value)
    elif name.startswith(("[", "bind-", "bindon-")):
        _read(walk, attribute.value)
    elif name.startswith("#") and not attribute.value.text:
        walk.scope[name[1:]] = element


def _read(walk: TypeScriptExtractor, code: Code) -> int:
    """An expression. `a | pipe:b` is respelled as `a |0|b`, which TypeScript's grammar reads."""
    if b"|" not in code.text:
        return read_expression(walk, code)
    text = bytearray(code.text)
    # For each open bracket: in a pipe's arguments, how many `?` await their `:`; or else None.
    states: list[int | None] = [None]
    for token in _TOKEN.finditer(code.text):
        sign, state = token[0], states[-1]
        if pipe := token["pipe"]:
            line = part_of(code, token.start("pipe")).line
            walk.terms[markup.supplied(walk, pipe.decode(), line, DECORATE)].flags |= SPREAD
            text[token.start("pipe") : token.end()] = b"0".ljust(len(pipe))
            states[-1] = 0
        elif sign in (b"(", b"[", b"{"):
            states.append(None)
        elif sign in (b")", b"]", b"}"):
            states = states[:-1] or [None]
        elif sign in (b",", b";"):
            states[-1] = None
        elif sign == b":" and state == 0:
            text[token.start()] = ord("|")
        elif sign in (b"?", b":") and state is not None:
            states[-1] = state + (1 if sign == b"?" else -1)
    return read_expression(walk, code._replace(text=bytes(text)))
