"""A lesson, and the Markdown that holds it: a heading, a list of fields, then any text.

Invariant: a lesson with a line that is not understood is refused whole, as a lost field would
widen it.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from msgspec import Struct, convert

from ...indexer.base.errors import UserError
from ...indexer.base.patterns import matcher
from ...indexer.base.spelling import nearest
from ..documents import check_patterns
from ..findings import Category, Finding, digest
from ..reporting.markdown import code, prose

Effect = Literal["drop", "rank down", "look", "link"]
HIDING = ("drop", "rank down")  # the stronger first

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
_ALSO = {"path": "paths", "repo": "repository"}
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+(.*?))?[\s#]*$")
_BULLET = re.compile(r"\s*(?:[-*+\u2022\u2013]|\d+[.)])\s+(?=\S)")
_FIELD = re.compile(r"[*_`]*([A-Za-z]+)[*_`]*\s*[:\uff1a](?:\*\*|__)?(?:\s+|$|(?=[^*_]))(.*)")
_UNSAID = re.compile(r"(?ms)^ {0,3}(```|~~~).*?^ {0,3}\1|^[ \t]*<!--.*?-->")
_SPAN = re.compile(r"(`+)(.+?)\1(?!`)")
_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_ALIKE = 70  # of 100, between two titles
_matcher = lru_cache(1024)(matcher)


class Lesson(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    effect: Effect
    repository: str = ""  # may hold `*`; "" for any
    project: str = ""  # Repository.project, as two projects may have one name; "" for any
    paths: tuple[str, ...] = ()
    lens: str = ""
    category: str = ""
    rule: str = ""
    like: tuple[str, ...] = ()  # titles, one of which a finding's must resemble
    link: str = ""  # the other repository
    text: str = ""  # Markdown

    def holds_in(self, repo: str, project: str) -> bool:
        named = fnmatchcase(repo.lower(), self.repository.lower() or "*")
        return named and self.project in ("", project)

    def covers(self, path: str) -> bool:
        return not self.paths or _matcher(self.paths, "A lesson")(path)

    def matches(self, finding: "Finding | FindingKind") -> bool:
        return (
            self.lens.lower() in ("", (finding.lens or "").lower())
            and self.rule.lower() in ("", (finding.rule or "").lower())
            and self.category in ("", finding.category)
            and self.covers(finding.path)
            and (not self.like or self._resembles(finding.title))
        )

    def _resembles(self, title: str) -> bool:
        from ..publish.matching import alike

        return any(alike(each, title, _ALIKE) for each in self.like)

    def markdown(self) -> str:
        fields = [
            *((key, getattr(self, key)) for key in ("id", "effect", "repository", "link")),
            ("project", self.project and code(self.project)),
            ("paths", ", ".join(map(code, self.paths))),
            *((key, getattr(self, key)) for key in ("lens", "category", "rule")),
            *(("like", code(each)) for each in self.like),
        ]
        rows = "\n".join(f"- {key}: {' '.join(value.split())}" for key, value in fields if value)
        return "\n\n".join(filter(None, [f"## {prose(self.title)}", rows, self.text])) + "\n"


class FindingKind(NamedTuple):
    """What a lesson looks at in a finding."""

    lens: str | None
    category: str
    rule: str | None
    path: str
    title: str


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


def sections(text: str, origin: str) -> list[Section]:
    """`text` has `\\n` for line ends. What stands under a `#` heading with no field is a note."""
    raw = _UNSAID.sub(lambda found: found[0] if found[1] else _blank(found), text).split("\n")
    lines = _UNSAID.sub(_blank, text).split("\n")
    for at, line in enumerate(lines[1:]):
        # Some editors save a heading as an underlined line.
        alone = lines[at].strip() and not (at and lines[at - 1].strip())
        plain = alone and not (_BULLET.match(lines[at]) or _HEADING.match(lines[at]))
        if plain and (rule := re.fullmatch(r" {0,3}(?:(=)=+|--+)\s*", line)):
            lines[at : at + 2] = f"{'#' if rule[1] else '##'} {lines[at]}", ""
            raw[at + 1] = ""
    heads = [(at, found) for at, line in enumerate(lines) if (found := _HEADING.match(line))]
    ends = [at for at, _ in heads[1:]] + [len(lines)]
    starts = [
        (at, len(found[1]), found[2] or "")
        for (at, found), end in zip(heads, ends, strict=False)
        if len(found[1]) <= 2 or any(_key(line) == "effect" for line in lines[at + 1 : end])
    ]
    found, seen = [], {}
    bounds = zip([(-1, 1, ""), *starts], [at for at, _, _ in starts] + [len(lines)], strict=True)
    for (start, level, title), end in bounds:
        body = lines[start + 1 : end]
        groups_others = end < len(lines) and lines[end].lstrip().startswith("###")
        if (level == 1 or groups_others) and not any(map(_key, body)):
            continue
        title = _plain(title, keep_code=True)
        ids = (each.value for each in _fields(lines, start, end) if each.key == "id")
        name = _plain(next(ids, "")).lower() or digest([" ".join(title.lower().split())])[:8]
        try:
            if not title:
                raise _BadLine(max(start, 0), "a lesson starts with a `## Title` line")
            if (first := seen.setdefault(name, start)) != start:
                raise _BadLine(start, f"the lesson on line {first + 1} has the same id or title")
            fields = list(_fields(lines, start, end))
            taken = {at for each in fields for at in _span(lines, each.at, end)}
            prose_lines = (raw[at].rstrip() for at in range(start + 1, end) if at not in taken)
            lesson = _lesson(name, title, start, fields, "\n".join(prose_lines).strip())
            found.append(
                Section(name, start, end, lesson, "", tuple((f.key, f.at) for f in fields))
            )
        except _BadLine as wrong:
            problem = f"{origin}:{wrong.at + 1}: {wrong.what}."
            found.append(Section(name, max(start, 0), end, None, problem))
    return found


class _BadLine(Exception):
    def __init__(self, at: int, what: str) -> None:
        super().__init__(at, what)
        self.at, self.what = at, what


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _key(line: str) -> str:
    """Of a line that is one of the fields."""
    found = _FIELD.match(_BULLET.sub("", line, count=1).strip() if _BULLET.match(line) else line)
    key = _ALSO.get(found[1].lower(), found[1].lower()) if found else ""
    return key if key in _KEYS else ""


def _span(lines: list[str], at: int, end: int) -> range:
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
    """A row of the opening list that is no field comes with its text as the key."""
    opening, skip = True, start
    for at in range(start + 1, end):
        line, bullet = lines[at], _BULLET.match(lines[at])
        if at <= skip or not line.strip():
            continue
        tight = bool(lines[at - 1].strip()) and at > start + 1
        if (key := _key(line)) and (opening or bullet):
            span = _span(lines, at, end)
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
    written = written[1:-1] if written[:1] + written[-1:] == "[]" else written
    patterns = []
    for found in re.finditer(rf"{_SPAN.pattern}|[^`,;\n]+", written):
        pattern = _plain(found[0])
        if not found[1] and re.search(r"[\s{}]", pattern):
            raise _BadLine(
                at, f"`{pattern}` is not one pattern. Put each in backticks, with commas"
            )
        # A Windows path would match nothing.
        patterns += [re.sub(r"\\(?=\w)", "/", pattern).removeprefix("./")] * bool(pattern)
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
    if not keep_code and (span := _SPAN.fullmatch(text)):
        return span[2].strip()
    text = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)
    return text[1:-1].strip() if text[1:] and text[0] in _QUOTES and text[-1] in _QUOTES else text


def _one_of(choices: object) -> str:
    *first, last = (f"`{each}`" for each in get_args(choices))
    return f"{', '.join(first)} or {last}"
