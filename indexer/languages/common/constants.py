"""Make the terms that keep a value: strings, lists, mappings and parameters.

Invariant: each has the term of its type as `target`, so types flow as they would without it. None
has a name, so none is a site.
"""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

from tree_sitter import Node

from ...facts import (
    EITHER,
    INDEXED,
    JOINED,
    LIST,
    MAPPING,
    PARAMETER,
    READ,
    SPREAD,
    TEXT,
    UNKNOWN,
    VALUE_OPS,
    WRITE,
    Term,
)
from .extractor import Extractor

LONGEST_VALUE = 4000  # bytes; a longer literal is data, and only its type is kept
_OPENING = re.compile(rb"""[\w@$:]*+(#*+)(\"\"\"|'''|["'`])""")
# In plain quotes and ASCII, with no escape and no interpolation.
_ORDINARY = re.compile(rb"""["']([^"'{$\\\x80-\xff]{0,%d}+)["']""" % LONGEST_VALUE).fullmatch
_MAY_INTERPOLATE = re.compile(rb"[{$]|\\\(").search


def text(walk: Extractor, content: str, node: Node, typed: int) -> int:
    if "__" in content:
        walk.keywords.update(re.findall(r"\w+__\w+", content))
    return walk.value(TEXT, typed, (), node.start_point[0] + 1, (content,))


def truth(walk: Extractor, node: Node) -> int:
    return walk.value(TEXT, UNKNOWN, (), 0, (node.type,))


def holding(walk: Extractor, declared: int, value: int) -> int:
    """A variable or a result whose type may be declared."""
    return walk.value(EITHER, declared, (value,)) if declared and value else declared or value


def content_of(walk: Extractor, node: Node) -> str:
    """A literal without its quotes. Escapes stay as they are written."""
    start, end = _inside_quotes(walk, node)
    return _decoded(walk.source[start:end])


def _decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _inside_quotes(walk: Extractor, node: Node) -> tuple[int, int]:
    start, end = node.byte_range
    if opening := _OPENING.match(walk.source, start, end):
        return opening.end(), end - (opening.end() - opening.start(1))
    if node.named_child_count:  # with delimiters of the author's choice
        parts = node.named_children
        return parts[0].start_byte, parts[-1].end_byte
    return start, end


def string(walk: Extractor, node: Node, typed: int, plain: Container[str] = ()) -> int:
    """A string literal. If it can interpolate, `plain` has the kinds of its parts that do not."""
    found = _ORDINARY(walk.source, node.start_byte, node.end_byte)
    if found is None or "__" in (content := found[1].decode()):
        return _any_string(walk, node, typed, plain)
    # Most strings come this way, hence the inlining.
    line, terms = node.start_point[0] + 1, walk.terms
    walk.names.append("")
    terms.append(Term(TEXT, READ, line, walk.owner, typed, (), 0, (content,)))
    return len(terms) - 1


def _any_string(walk: Extractor, node: Node, typed: int, plain: Container[str]) -> int:
    start, end = _inside_quotes(walk, node)
    source, parts = walk.source, list[int]()
    is_kept = end - start <= LONGEST_VALUE
    if plain and _MAY_INTERPOLATE(source, start, end):
        for child in node.named_children:
            if child.type in plain or child.start_byte < start:
                continue
            # Some grammars leave the delimiters of an interpolation outside its node.
            before = source[start : child.start_byte]
            opening = re.search(rb"(?:\$?\{|\$|\\\()\Z", before)
            if is_kept and (before := before[: opening.start()] if opening else before):
                parts.append(text(walk, _decoded(before), child, typed))
            parts.append(walk.visit(child))
            start = child.end_byte + (opening is not None and opening[0] != b"$")
    if not is_kept:
        return typed
    if start < end or not parts:
        parts.append(text(walk, _decoded(source[start:end]), node, typed))
        if len(parts) == 1:
            return parts[0]
    return walk.value(JOINED, typed, tuple(parts), node.start_point[0] + 1)


def joined(walk: Extractor, parts: Sequence[int], node: Node, typed: int) -> int:
    """`a + b`, unless nothing suggests that it joins strings or lists."""
    terms = walk.terms
    if all(parts) or any(terms[part].op in (TEXT, JOINED, LIST) for part in parts):
        return walk.value(JOINED, typed, tuple(parts), node.start_point[0] + 1)
    return typed


def append_to(walk: Extractor, name: Node | None, added: int) -> None:
    """`name += added`, for a local variable whose value is known."""
    held = walk.scope.get(walk.text(name), UNKNOWN) if name else UNKNOWN
    if name and held > 0 and walk.terms[held].op in VALUE_OPS:
        walk.scope[walk.text(name)] = joined(walk, (held, added), name, held)


def listed(walk: Extractor, items: Sequence[int], node: Node, typed: int) -> int:
    return walk.value(LIST, typed, tuple(items), node.start_point[0] + 1)


def mapping(
    walk: Extractor, entries: Iterable[tuple[str | None, int]], node: Node, typed: int
) -> int:
    """An entry without a key has one that is computed, or stands for several."""
    known: dict[Any, int] = dict(entries)
    has_others = known.pop(None, None) is not None
    walk.keywords.update(known)
    made = walk.value(MAPPING, typed, tuple(known.values()), node.start_point[0] + 1, tuple(known))
    if has_others:
        walk.terms[made].flags |= SPREAD
    return made


def text_of(walk: Extractor, term: int) -> str | None:
    """What a term that was just made says, if it is a plain string."""
    return walk.terms[term].keywords[0] if walk.terms[term].op == TEXT else None


def indexed(walk: Extractor, whole: int, key: int, node: Node, typed: int) -> int:
    """`whole[key]`, if the key is a string."""
    if not whole or walk.terms[key].op not in (TEXT, JOINED, PARAMETER):
        return typed
    return walk.value(INDEXED, typed, (whole, key), node.start_point[0] + 1)


def bind_parameters(walk: Extractor, index: int, names: Iterable[str]) -> None:
    """Call this once a function's parameters are in the scope, with their names in order.

    A value that the scope keeps for one is its default.
    """
    scope = walk.scope
    for position, name in enumerate(names):
        if (typed := scope.get(name, -1)) >= 0:
            default = typed if walk.terms[typed].op in VALUE_OPS else UNKNOWN
            scope[name] = walk.value(PARAMETER, typed, (index, position, default))


def assign(walk: Extractor, target: int, value: int) -> None:
    """Note the string, or the name of a possible function, that is written to a variable."""
    term, given = walk.terms[target], walk.terms[value]
    is_name = given.role == READ and given.line and walk.names[value]
    if term.role == WRITE and (is_name or given.op in (TEXT, JOINED)):
        term.arguments = (value,)
