"""C and C++: hide the macros that stand in declarations, which the grammar cannot read.

Only this file is known, so no macro can be expanded. But a declaration has one type and one name:
any further word in its head is a macro. Offsets and lines stay as they are.
"""

import re
from typing import NamedTuple

from ..common.masking import blank
from .preprocessor import Preprocessed, Span

MACRO_NAME = re.compile(rb"[A-Z_][A-Z0-9_]{2,}$|__\w+$|[A-Za-z]*[A-Z]{2}_[A-Z0-9_]+$")
_ANNOTATION = re.compile(rb"API|EXPORT|EXTERN|INLINE|CALL|DECL|ATTR|UNUSED|PUBLIC|STATIC|^__")
_SPECIFIERS = (
    rb"(?:static|extern|inline|const|volatile|register|typedef|virtual|explicit|friend|mutable"
    rb"|constexpr|consteval|constinit|typename|thread_local|_Thread_local|_Noreturn|restrict"
    rb"|override|final|noexcept|throw|alignas|_Alignas|try)\b"
)
_PRIMITIVE = rb"(?:void|char|short|int|long|float|double|signed|unsigned|bool|auto)\b"
_TAG = rb"(?:struct|class|union|enum(?:\s+class|\s+struct)?)\b"
_ROUND = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
_ANGLED = rb"<(?:[^<>]++|<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>)*+>"
_NAME = (
    rb"(?:::\s*)?(?:\w++\s*+(?:%b\s*+)?::\s*+)*+(?:operator\b\s*(?:\(\))?[^(]*|~?\w++)" % _ANGLED
)

_BOUNDARY = re.compile(rb"[;{}:](?<!::)(?!(?<=:):)")
_LABEL = re.compile(rb"\b(?:(?:public|private|protected)(\s+\w+)?|(signals|Q_SIGNALS))\s*$")
_BRACE = re.compile(rb"[{}]")
_PLAIN = re.compile(
    rb"\s*+(?:%b\s++)*+(?:(?:struct\s++|unsigned\s++)?[A-Z]?[a-z][\w:]*+[\s*&]++[\w:]++\s*+"
    rb"(?:\([^()]*+\)\s*+(?:%b\s*+)*+)?)?" % (_SPECIFIERS, _SPECIFIERS)
)
_OPENS_SCOPE = re.compile(rb'(?:\binline\s+)?\bnamespace\b[\s\w:]*|\bextern\s*""\s*$')
_TYPE_WORD = re.compile(rb"\b" + _TAG)
_MOST_TYPE_WORDS = 16  # from the one that opens a type to its brace; each is tried to the end
_OPENS_TYPE = re.compile(
    rb"\b%b((?:\s*+(?:\[\[.*?\]\]|\w++(?:\s*+%b)?(?=\s*[\w\[])(?!\s*final\b)))*+)"
    rb"\s*+(%b(?:\s*+%b)?)?\s*+(?:final\s*+)?(?::(?!:)[^=]*)?$" % (_TAG, _ROUND, _NAME, _ANGLED)
)
_TOKEN = re.compile(
    rb"\s*+(?:(?P<skip>template\s*%b|\[\[.*?\]\]|\[[^\]]*\]|\"\"|%b(?:\s*%b)?|[*&]++)"
    rb"|(?P<type>(?:%b\s*+)++|decltype\s*%b|%b\s*%b(?:\s*%b)?)"
    rb"|(?P<nested>%b(?:\s*+%b)?)"
    rb"|(?P<word>%b)(?P<angled>\s*+%b)?(?P<call>\s*+%b(?!\s*\())?)"
    % (
        *(_ANGLED, _SPECIFIERS, _ROUND, _PRIMITIVE, _ROUND, _TAG, _NAME, _ANGLED),
        *(_ROUND, _ROUND, _NAME, _ANGLED, _ROUND),
    )
)
_POINTED_AT = re.compile(rb"\s*(?:const\s*)?[*&]")
_NO_DECLARATION = (b"using", b"static_assert", b"_Static_assert", b"concept")
_DEFAULTED = re.compile(rb"=\s*default\s*$")
_INNER_MACRO = re.compile(  # `(WINAPI *f)(...)`, and `template <class T, ENABLE_IF(...)>`
    rb"\(\s*([A-Z_][A-Z0-9_]{2,}|__\w+)\s*(?=\*\s*\w+\s*\)\s*\()"
    rb"|(,\s*[A-Z]+_[A-Z0-9_]+%b)(?=\s*>)" % _ROUND
)
_BRACKETED_NAME = re.compile(rb"\((?<=[ *]\()\w++\)(?=\s*\()")  # `int (f)(list *a)`
_AFTER_STRING = re.compile(
    rb'""(?<!extern "")(?<!operator"")((?:\s*+(?:""|[A-Z_]\w*+(?:\([^()]*+\))?))++)'
)
_MAY_FOLLOW_MACRO = re.compile(rb'""(?:(?<=[A-Z0-9)] "")|(?<=R""))')
_BEFORE_STRING = re.compile(rb"\b[A-Z_]\w*+(?:\([^()]*+\))? ?$")
_TYPE_ARGUMENT = re.compile(
    rb",\s*+(?:(struct|union|const|unsigned) \w++ ?(\**+)|\w++ ?(\*++))(?=\s*[,)])"
)
_KEYWORD_MACRO = re.compile(rb"\n[ \t]*+([A-Z]++_[A-Z0-9_]++)\s++(?=\{|const\b|static\b)")
_BARE_CONDITION = re.compile(rb"if(?<!\wif)[ \t]++([A-Z_][A-Z0-9_]++\s*+\()")
_CASES_MACRO = re.compile(rb"\n[ \t]*+([A-Z][A-Z0-9_]++\(\w*+\))(?=\s++(?:default:|case\b))")
_INITIALIZERS = re.compile(rb"\)[\w\s]*+:(?!:)")
_NAME_END = re.compile(rb"[\w>]")
_BUILDS = re.compile(rb"(?:^|::)(?:(\w+)(?:<.*>)?::\1$|~|operator\s+\w)")
_STAND_IN = b"t f()"


class _Item(NamedTuple):
    start: int
    end: int
    word: bytes = b""
    is_type: bool = False
    is_call: bool = False
    is_macro: bool = False


def mask_declarations(source: Preprocessed) -> dict[int, Span]:
    """Returns the heads such as `TEST(a, b)` that now read as a function's, by their start."""
    code, heads = source.code, {}
    _join_strings(source)
    start = position = 0
    while found := _BOUNDARY.search(code, position):
        end, position, mark = found.start(), found.end(), found[0]
        if mark == b":":
            if not (label := _LABEL.search(code, max(start, end - 40), end)):
                continue
            _hide_macros(source, _items(code, start, label.start()))
            if label.lastindex:  # one of Qt's
                code[label.start() : position] = blank(label[0] + mark)
        elif mark != b"}" and code.count(b"(", start, end) > code.count(b")", start, end):
            if mark == b"{":
                position = _after_body(code, position)
                if code[end - 2 : end] == b"= ":  # the grammar lacks this default
                    source.hide(end, position)
                    code[end] = ord("0")
            if end - start < 4096:  # a `;` or a body in a list of arguments
                continue
        elif mark == b"{":
            if not _opens_declarations(source, start, end):
                position = _after_body(code, position)
                if _in_initializers(code[start:end]):
                    continue
                if head := _mask_head(source, start, end, has_body=True):
                    heads[head[0]] = head
                _mask_body(source, end, position)
        elif mark == b";":
            _mask_head(source, start, end, has_body=False)
            if code.endswith(b"default", start, end) and (
                rest := _DEFAULTED.search(code, start, end)
            ):
                code[rest.start() : position] = b"{" + blank(rest[0][1:]) + b"}"
        else:
            _hide_macros(source, _items(code, start, end))
        start = position
    _hide_macros(source, _items(code, start, len(code)))
    return heads


def _join_strings(source: Preprocessed) -> None:
    """Leave one string of `"%" PRIu64 "x"`."""
    code = source.code
    for found in list(_MAY_FOLLOW_MACRO.finditer(code)):
        if macro := _BEFORE_STRING.search(code, max(found.start() - 80, 0), found.start()):
            source.hide(*macro.span())
    for found in list(_AFTER_STRING.finditer(code)):
        source.hide(*found.span(1))


def _mask_body(source: Preprocessed, start: int, end: int) -> None:
    """Hide the macro in `TRY {` or `if LIKELY (x)`, and simplify `va_arg(list, struct item *)`."""
    code = source.code
    for pattern in (_KEYWORD_MACRO, _CASES_MACRO):
        for found in list(pattern.finditer(code, start, end)):
            source.hide(*found.span(1))
    for found in list(_BARE_CONDITION.finditer(code, start, end)):
        source.hide(*found.span(1))  # with its bracket, so that it counts as a call
        code[found.end() - 1] = ord("(")
    for found in list(_TYPE_ARGUMENT.finditer(code, start, end)):
        for group in (1, 2, 3):
            if found[group]:
                code[found.start(group) : found.end(group)] = blank(found[group])


def _in_initializers(head: bytearray) -> bool:
    """Whether the brace after it belongs to a member, as in `A() : size{0}`."""
    head = head.rpartition(b";")[2].rstrip()
    return bool(_NAME_END.match(head[-1:]) and _INITIALIZERS.search(head))


def _after_body(code: bytearray, position: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(code, position):
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return brace.end()
    return len(code)


def _opens_declarations(source: Preprocessed, start: int, end: int) -> bool:
    code = source.code
    if code[start:end].rstrip().endswith(b")"):
        return False
    if found := _OPENS_SCOPE.search(code, start, end):
        _hide_macros(source, _items(code, start, found.start()))
        _hide_macros(source, _items(code, found.start(), end)[2:])
        return True
    for word in list(_TYPE_WORD.finditer(code, start, end))[-_MOST_TYPE_WORDS:]:
        if not (found := _OPENS_TYPE.match(code, word.start(), end)):
            continue
        _hide_macros(source, _items(code, start, found.start()))
        if found[1]:
            source.hide(*found.span(1))
        source.classes.add(bytes(found[2] or b""))
        return not found[0].startswith(b"enum")
    return False


def _hide_macros(source: Preprocessed, items: list[_Item]) -> None:
    for item in items:
        if item.is_macro:
            source.hide(item.start, item.end)


def _items(code: bytearray, position: int, end: int) -> list[_Item]:
    """The words of a head, as far as its first `=`, `,`, `:` or `->`."""
    items: list[_Item] = []
    while found := _TOKEN.match(code, position, end):
        position = found.end()
        if word := bytes(found["word"] or b""):
            is_call = bool(found["call"])
            is_pointed_at = bool(_POINTED_AT.match(code, position, end))
            is_type = not is_call and (bool(found["angled"]) or is_pointed_at)
            is_macro = not is_type and bool(MACRO_NAME.match(word))
            items.append(_Item(found.start("word"), position, word, is_type, is_call, is_macro))
        elif found["type"]:
            items.append(_Item(*found.span("type"), is_type=True))
        elif found["nested"]:
            items.append(_Item(*found.span("nested"), is_call=True))
    return items


def _mask_head(source: Preprocessed, start: int, end: int, has_body: bool) -> Span | None:
    """Hide the macros in one declaration. Returns the macro, if a stand-in took its place."""
    code = source.code
    if _PLAIN.fullmatch(code, start, end):
        return None
    for found in list(_INNER_MACRO.finditer(code, start, end)):
        source.hide(*found.span(found.lastindex or 0))
    if name := _BRACKETED_NAME.search(code, start, end):
        code[name.start()] = code[name.end() - 1] = ord(" ")
    items = _items(code, start, end)
    for at, item in enumerate(items):
        if item.word == b"template":  # an explicit instantiation, hidden with its semicolon
            source.hide(start, end if has_body else end + 1)
            return None
        if item.word in _NO_DECLARATION:
            _hide_macros(source, items[:at])
            return None
        if item.word == b"requires":
            del items[at:]
            break
    if items and _is_only_macro_calls(source, items, end):
        return _mask_macro_calls(source, items, end, has_body)
    _hide_surplus_words(source, items)
    return None


def _is_only_macro_calls(source: Preprocessed, items: list[_Item], end: int) -> bool:
    last = items[-1]
    if source.code[last.end : end].strip() or _has_no_type(source, last):
        return False
    return all(item.is_call and item.is_macro for item in items)


def _mask_macro_calls(
    source: Preprocessed, items: list[_Item], end: int, has_body: bool
) -> Span | None:
    """`TEST(a, b) {` becomes the head of a function, and `DECLARE(a);` goes."""
    code, start = source.code, items[-1].start
    _hide_macros(source, items)
    if not has_body:
        code[end] = ord(" ")
    elif b"\n" not in code[start : start + len(_STAND_IN)]:
        code[start : start + len(_STAND_IN)] = _STAND_IN
        return source.hidden.pop()
    return None


def _hide_surplus_words(source: Preprocessed, items: list[_Item]) -> None:
    """Leave one type and one name."""
    if len(items) > 2 or (len(items) == 2 and items[1].is_macro and items[0].is_call):
        kept = _type_and_name(items)
        for item in items:
            if item not in kept and item.word:
                source.hide(item.start, item.end)
        items = kept
    if len(items) != 2:
        return
    written, name = items
    if written.is_macro and name.is_call and _has_no_type(source, name):
        source.hide(written.start, written.end)
    elif written.is_macro and written.is_call:
        _unwrap(source, written)


def _has_no_type(source: Preprocessed, item: _Item) -> bool:
    """A constructor, a destructor or a conversion."""
    return item.word in source.classes or bool(_BUILDS.search(item.word))


def _type_and_name(items: list[_Item]) -> list[_Item]:
    """The two words of a head that are likeliest to be its type and its name."""
    types = [item for item in items if item.is_type]
    after = types[0].start if types else -1
    calls = [item for item in items if item.is_call and not item.is_macro and item.start > after]
    before = [item for item in items if item.start < calls[0].start] if calls else items[:-1]
    if not before:
        return calls[:1]
    written = _likeliest_type(before, has_plain_name=bool(calls) or not items[-1].is_macro)
    later = [item for item in items if item.start > written.start and not item.is_type]
    name = calls or sorted(later, key=lambda item: (item.is_macro, _is_annotation(item)))
    return [written, *name[:1]]


def _likeliest_type(before_name: list[_Item], has_plain_name: bool) -> _Item:
    for item in before_name:
        if item.is_type:
            return item
    if plain := [item for item in before_name if not item.is_macro]:
        return plain[-1] if has_plain_name else plain[0]
    return min(reversed(before_name), key=lambda item: (_is_annotation(item), item.is_call))


def _is_annotation(item: _Item) -> bool:
    return bool(_ANNOTATION.search(item.word))


def _unwrap(source: Preprocessed, item: _Item) -> None:
    """`API(int) f()` has its type in the brackets. Any other `MACRO(...)` is taken for a type."""
    code = source.code
    bracket = code.index(b"(", item.start)
    if re.fullmatch(rb"\s*[A-Za-z_][\w\s*:]*", code[bracket + 1 : item.end - 1]):
        source.hide(item.start, bracket + 1)
        code[item.end - 1] = ord(" ")
    else:
        source.hide(bracket, item.end)
