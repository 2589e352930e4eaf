"""Read lessons from Markdown: each is a heading, a list of fields, and then any text.

Invariant: a lesson with a line that is not understood is refused whole, because a lost field
would make it match more findings.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from msgspec import convert

from ...indexer.base.errors import UserError
from ...indexer.base.spelling import nearest
from ..documents import check_patterns
from ..findings import Category, digest
from .lesson import HIDING, Effect, Lesson

_KEYS = (
    "id",
    "effect",
    "repository",
    "project",
    "paths",
    "lens",
    "category",
    "rule",
    "like",
    "link",
)
_ALIASES = {"path": "paths", "repo": "repository"}
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+(.*?))?[\s#]*$")
_BULLET = re.compile(r"\s*(?:[-*+\u2022\u2013]|\d+[.)])\s+(?=\S)")
_FIELD = re.compile(r"[*_`]*([A-Za-z]+)[*_`]*\s*[:\uff1a](?:\*\*|__)?(?:\s+|$|(?=[^*_]))(.*)")
_FENCES_AND_COMMENTS = re.compile(r"(?ms)^ {0,3}(```|~~~).*?^ {0,3}\1|^[ \t]*<!--.*?-->")
_CODE_SPAN = re.compile(r"(`+)(.+?)\1(?!`)")
_QUOTES = "\"'\u2018\u2019\u201c\u201d"


class Section(NamedTuple):
    """A lesson's lines in its file, counted from 0."""

    id: str
    start: int
    end: int  # exclusive
    lesson: Lesson | None
    problem: str = ""  # why there is no lesson
    fields: tuple[tuple[str, int], ...] = ()  # each key, with its line

    def cut_from(self, lines: list[str]) -> str:
        return "\n".join(lines[self.start : self.end]).rstrip() + "\n"


class _Field(NamedTuple):
    key: str
    value: str
    at: int


class _Heading(NamedTuple):
    at: int  # -1 for the text above the first heading
    level: int
    title: str


def sections(text: str, origin: str) -> list[Section]:
    """`text` has `\\n` for line ends. Text under a `#` heading with no field is only a note."""
    lines, prose_lines = _visible_lines(text)
    headings = [_Heading(-1, 1, ""), *_lesson_headings(lines)]
    ends = [heading.at for heading in headings[1:]] + [len(lines)]
    found = []
    first_lines: dict[str, int] = {}  # by id
    for heading, end in zip(headings, ends, strict=True):
        if _is_note(lines, heading, end):
            continue
        start, title = heading.at, _plain(heading.title, keep_code=True)
        fields = list(_fields(lines, start, end))
        name = _id_of(fields, title)
        try:
            if not title:
                raise _BadLine(max(start, 0), "a lesson starts with a `## Title` line")
            if (first := first_lines.setdefault(name, start)) != start:
                raise _BadLine(start, f"the lesson on line {first + 1} has the same id or title")
            taken = {at for each in fields for at in _field_lines(lines, each.at, end)}
            rest = (prose_lines[at].rstrip() for at in range(start + 1, end) if at not in taken)
            lesson = _lesson(name, title, start, fields, "\n".join(rest).strip())
        except _BadLine as bad:
            problem = f"{origin}:{bad.at + 1}: {bad.what}."
            found.append(Section(name, max(start, 0), end, None, problem))
        else:
            places = tuple((each.key, each.at) for each in fields)
            found.append(Section(name, start, end, lesson, fields=places))
    return found


def _visible_lines(text: str) -> tuple[list[str], list[str]]:
    """The lines to parse, without comments and code blocks, and the lines with code blocks."""
    lines = _FENCES_AND_COMMENTS.sub(_blank, text).split("\n")
    with_code = _FENCES_AND_COMMENTS.sub(_blank_unless_fence, text).split("\n")
    # Some editors save a heading as an underlined line.
    for at in range(len(lines) - 1):
        line, underline = lines[at], re.fullmatch(r" {0,3}(?:(=)=+|--+)\s*", lines[at + 1])
        starts_paragraph = line.strip() and (at == 0 or not lines[at - 1].strip())
        if underline and starts_paragraph and not (_BULLET.match(line) or _HEADING.match(line)):
            lines[at] = f"{'#' if underline[1] else '##'} {line}"
            lines[at + 1] = with_code[at + 1] = ""
    return lines, with_code


def _lesson_headings(lines: list[str]) -> Iterator[_Heading]:
    """A heading below the second level starts a lesson only if an `effect` follows it."""
    headings = [
        _Heading(at, len(found[1]), found[2] or "")
        for at, line in enumerate(lines)
        if (found := _HEADING.match(line))
    ]
    ends = [heading.at for heading in headings[1:]] + [len(lines)]
    for heading, end in zip(headings, ends, strict=False):
        body = lines[heading.at + 1 : end]
        if heading.level <= 2 or any(_key(line) == "effect" for line in body):
            yield heading


def _is_note(lines: list[str], heading: _Heading, end: int) -> bool:
    """Whether it is the file's title, or a heading over a group of lessons, with no field."""
    groups_others = end < len(lines) and lines[end].lstrip().startswith("###")
    has_field = any(map(_key, lines[heading.at + 1 : end]))
    return (heading.level == 1 or groups_others) and not has_field


def _id_of(fields: list[_Field], title: str) -> str:
    written = next((each.value for each in fields if each.key == "id"), "")
    return _plain(written).lower() or digest([" ".join(title.lower().split())])[:8]


class _BadLine(Exception):
    def __init__(self, at: int, what: str) -> None:
        super().__init__(at, what)
        self.at, self.what = at, what


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _blank_unless_fence(found: re.Match[str]) -> str:
    return found[0] if found[1] else _blank(found)


def _key(line: str) -> str:
    """The field that the line sets, or "" if it sets none."""
    found = _FIELD.match(_BULLET.sub("", line, count=1).strip() if _BULLET.match(line) else line)
    key = _ALIASES.get(found[1].lower(), found[1].lower()) if found else ""
    return key if key in _KEYS else ""


def _field_lines(lines: list[str], at: int, end: int) -> range:
    """A field's line, with those that an editor wrapped it onto and any list below it."""
    last, indent = at + 1, _indent(lines[at])
    while last < end and lines[last].strip() and _indent(lines[last]) > indent:
        if _key(lines[last]):
            break
        last += 1
    return range(at, last)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _fields(lines: list[str], start: int, end: int) -> Iterator[_Field]:
    """The fields of one lesson. A row that looks like a field but is none has its text as key."""
    opening, skip = True, start
    for at in range(start + 1, end):
        line, bullet = lines[at], _BULLET.match(lines[at])
        if at <= skip or not line.strip():
            continue
        tight = bool(lines[at - 1].strip()) and at > start + 1
        if (key := _key(line)) and (opening or bullet):
            span = _field_lines(lines, at, end)
            rest = [_BULLET.sub("\n", lines[more], count=1).rstrip() for more in span[1:]]
            skip, found = span[-1], _FIELD.search(line)
            yield _Field(key, " ".join([found[2] if found else "", *rest]).strip(), at)
        elif bullet and (opening or _is_near_a_key(line[bullet.end() :])):
            if tight or _FIELD.match(line[bullet.end() :]) or _is_near_a_key(line[bullet.end() :]):
                yield _Field(line[bullet.end() :].strip(), "", at)
            else:
                opening = False
        elif opening and _is_near_a_key(line.strip()):
            yield _Field(line.strip(), "", at)
        else:
            opening = False


def _is_near_a_key(text: str) -> bool:
    found = _FIELD.match(text)
    return bool(found and nearest(found[1].lower(), _KEYS, 1))


def _lesson(name: str, title: str, start: int, fields: list[_Field], text: str) -> Lesson:
    values: dict[str, str] = {}
    lists: dict[str, list[str]] = {"paths": [], "like": []}
    for key, written, at in fields:
        if key not in _KEYS:
            raise _BadLine(at, f"`{key}` is no field. Write `- key: value` with {', '.join(_KEYS)}")
        if not (value := _plain(written)):
            raise _BadLine(at, f"`{key}` is empty. Fill it in, or remove the line")
        if key == "paths":
            lists[key] += _patterns(written, at)
        elif key == "like":
            lists[key] += filter(None, map(_plain, written.split("\n")))
        elif key in values:
            raise _BadLine(at, f"`{key}` is given twice. Is a `## Title` line missing above it?")
        else:
            values[key] = _checked(key, value, at)
    if "effect" not in values:
        raise _BadLine(start, f"this lesson has no `- effect:` line. Give it {_one_of(Effect)}")
    lesson = convert({**values, **lists, "id": name, "title": title, "text": text}, Lesson)
    if (lesson.effect == "link") != bool(lesson.link):
        raise _BadLine(start, "`- effect: link` and `- link: owner/repo` go together")
    narrowed = lesson.paths or lesson.lens or lesson.category or lesson.rule or lesson.like
    if lesson.effect in HIDING and not narrowed:
        raise _BadLine(
            start, "it would hide every finding. Add paths, lens, category, rule or like"
        )
    return lesson


def _checked(key: str, value: str, at: int) -> str:
    if choices := {"effect": Effect, "category": Category}.get(key):
        for choice in get_args(choices):
            if re.sub(r"[\W_]", "", value.lower()) == re.sub(r"\W", "", choice):
                return choice
        raise _BadLine(at, f"`{value}` is no {key}. Write {_one_of(choices)}")
    if key == "project":  # It may be any path.
        return value
    if re.search(r"[,;]|://", value) or (key in ("id", "repository", "link") and " " in value):
        raise _BadLine(at, f"`{key}` takes one name, and `{value}` is not one")
    return value


def _patterns(written: str, at: int) -> list[str]:
    if written.startswith("[") and written.endswith("]"):
        written = written[1:-1]
    patterns = []
    for found in re.finditer(rf"{_CODE_SPAN.pattern}|[^`,;\n]+", written):
        pattern = _plain(found[0])
        if not found[1] and re.search(r"[\s{}]", pattern):
            raise _BadLine(
                at, f"`{pattern}` is not one pattern. Put each in backticks, with commas"
            )
        # A Windows path would match nothing.
        if pattern:
            patterns.append(re.sub(r"\\(?=\w)", "/", pattern).removeprefix("./"))
    if not patterns:
        raise _BadLine(at, "`paths` is empty. Fill it in, or remove the line")
    try:
        check_patterns(tuple(patterns), "`paths`")
    except UserError as error:
        raise _BadLine(at, str(error).rstrip(".")) from None
    return patterns


def _plain(written: str, keep_code: bool = False) -> str:
    """Without the quotes and escapes that Markdown, or a formatter of it, adds."""
    text = " ".join(written.split())
    if not keep_code and (span := _CODE_SPAN.fullmatch(text)):
        return span[2].strip()
    text = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)
    is_quoted = len(text) > 1 and text[0] in _QUOTES and text[-1] in _QUOTES
    return text[1:-1].strip() if is_quoted else text


def _one_of(choices: object) -> str:
    *first, last = (f"`{each}`" for each in get_args(choices))
    return f"{', '.join(first)} or {last}"
