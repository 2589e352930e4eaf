"""C and C++: includes, macros, and the names in code that the grammar does not get.

A macro's body need not be an expression or a statement, so it is read word by word.
"""

import re
from bisect import bisect_right
from collections.abc import Container

from ...facts import (
    CALL,
    CALLABLE_KINDS,
    CONDITIONAL,
    DEFINES,
    HIDDEN,
    IMPORT,
    MEMBER,
    MODULE,
    NAME,
    READ,
    REST,
    SPREAD,
    TOP,
    TYPE,
    UNKNOWN,
    Definition,
    Import,
    Parameter,
)
from ..common.extractor import Extractor
from .preprocessor import Preprocessed
from .repairs import MACRO_NAME

_KEYWORDS = frozenset(
    b"""alignof asm auto bool break case catch char class const constexpr continue decltype default
    defined delete do double else enum extern false float for goto if inline int long namespace new
    noexcept nullptr operator private protected public register return short signed sizeof static
    struct switch template this throw true try typedef typename typeof union unsigned using virtual
    void volatile while NULL __attribute__ __VA_ARGS__ __cplusplus""".split()
)
_WORD = re.compile(rb"(?:(->|\.|::|#)\s*+)?\b([A-Za-z_]\w*+)(?=(\s*+(?:\(|::|##))?)")
_DECLARED = re.compile(rb"\b(?!return|else|goto)\w++[ \t*]++(\w++)\s*+[=;\[]")
_INCLUDED = re.compile(rb'\s*(?:"([^"\n]+)"|(<[^>\n]+)>)')
_DEFINED = re.compile(rb"[\s\\]*+(\w++)(?:\(([^)]*)\))?")


def read_directives(walk: Extractor, masked: Preprocessed) -> None:
    """After the walk: add the includes, the macros, and the code that was hidden from it."""
    _read_hidden_code(walk, masked)
    for word, start, end in masked.directives:
        if word == b"define":
            _read_macro(walk, masked, start, end)
        elif word in (b"include", b"include_next", b"import"):
            _read_include(walk, masked, start)
        elif word.startswith((b"if", b"elif", b"undef")):
            read_words(walk, masked, start, end, may_call=False)
    spans = [(masked.line_at(start), masked.line_at(end)) for start, end in masked.conditional]
    if not spans:
        return
    for definition in walk.definitions:
        at = bisect_right(spans, (definition.line, 0))
        if at and definition.line < spans[at - 1][1]:
            definition.flags |= CONDITIONAL


def _read_include(walk: Extractor, masked: Preprocessed, start: int) -> None:
    """An angled path keeps its brackets."""
    if found := _INCLUDED.match(walk.source, start):
        path = (found[1] or found[2] + b">").decode("utf-8", "replace").replace("\\", "/")
        term = walk.site(MODULE, path, masked.line_at(start), IMPORT)
        walk.imports.append(Import("", term, TOP, HIDDEN))


def _read_macro(walk: Extractor, masked: Preprocessed, start: int, end: int) -> None:
    text = masked.text
    if not (found := _DEFINED.match(text, start, end)):
        return
    line = masked.line_at(found.start(1))
    written = [b"..."] if found[2] is None else re.findall(rb"\w*\.\.\.|\w+", found[2])
    names = [name.rstrip(b".") for name in written]
    parameters = [
        Parameter(name.decode(), flags=REST if name != whole else 0)
        for name, whole in zip(names, written, strict=True)
    ]
    macro = Definition(found[1].decode(), "macro", line, line, masked.line_at(end))
    macro.parameters = tuple(parameters)
    if len(names) == 1 and re.search(rb"[\w*][\s\\*]+%s\s*\(" % names[0], text[found.end() : end]):
        macro.flags |= DEFINES
    walk.owner = len(walk.definitions)
    walk.definitions.append(macro)
    read_words(walk, masked, found.end(), end, {*names, *_DECLARED.findall(text, found.end(), end)})
    walk.owner = TOP


def _read_hidden_code(walk: Extractor, masked: Preprocessed) -> None:
    """Local names are not known here, so only calls and macros count."""
    starts = [definition.start for definition in walk.definitions]
    for start, end in masked.hidden:
        line = masked.line_at(start)
        walk.owner = bisect_right(starts, line) - 1
        while walk.owner != TOP and walk.definitions[walk.owner].end < line:
            walk.owner = walk.definitions[walk.owner].parent
        inside = walk.owner != TOP and walk.definitions[walk.owner].kind in CALLABLE_KINDS
        read_words(walk, masked, start, end, all_names=not inside)
    walk.owner = TOP


def read_words(
    walk: Extractor,
    masked: Preprocessed,
    start: int,
    end: int,
    local: Container[bytes] = (),
    may_call: bool = True,
    all_names: bool = True,
) -> None:
    """Make sites of the names in a piece of source. Arguments are not counted."""
    last, last_end = UNKNOWN, start
    for found in _WORD.finditer(masked.text, start, end):
        joint, word, after = found.groups(b"")
        receiver = last if found.start() == last_end else UNKNOWN
        last, last_end, after = UNKNOWN, found.end(), after[-1:]
        if word in _KEYWORDS or word in local or b"#" in (joint, after):
            continue
        if not (all_names or after or MACRO_NAME.match(word)):
            continue
        role = CALL if after == b"(" and may_call else READ
        if after == b":":
            role = TYPE
        name, line = word.decode(), masked.line_at(found.start(2))
        if receiver or joint in (b"->", b"."):
            last = walk.site(MEMBER, name, line, role, receiver)
        elif name in walk.scope:
            last = abs(walk.scope[name])
            continue
        else:
            last = walk.site(NAME, name, line, role)
        if role == CALL:
            walk.terms[last].flags |= SPREAD
