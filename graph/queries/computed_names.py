"""Code that puts a name together and looks it up, as `getattr(self, "visit_" + kind)` does."""

import re
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, QUOTED, TYPE_KINDS
from ..languages import conventions_of
from ..resolve import members
from ..resolve.files import File, Node
from ..resolve.memo import remembered_once
from ..source import contains, source_lines
from .outside_uses import module_parts

_BOUNDARY = re.compile(r"(?<=[^\W_])_+(?=[^\W_])|(?<=[a-z0-9])(?=[A-Z])")
_HOLE = r"(?:[#$]?\{[^{}]*\}|%(?:\(\w+\))?s|\$\w++|\\\([^()]*\))"
_FORMS = [
    re.compile(form)
    for form in (
        rf"""["'`](?P<start>\w*){_HOLE}(?P<end>\w*[?!=]?)["'`]""",
        r"""["'`](?P<start>\w+)["'`]\s*[+.]\s*[^"'`\s](?:[^"'`]*[+.]\s*["'`](?P<end>\w+)["'`])?""",
        r"""(?P<start>)[\w)\]]\s*[+.]\s*["'`](?P<end>\w+[?!=]?)["'`]""",
        r"\b(?P<start>\w+)\s*##\s*(?P<end>)",
        r"(?P<start>)##\s*(?P<end>\w+)",
        r"\((?P<start>\w+_),(?P<end>)",  # for a macro that pastes its arguments together
        r"(?P<start>),\s*(?P<end>_\w+)\)",
    )
]
# What a file that was never parsed must hold to be worth parsing. `%s` would stand for the name.
_START_SHAPE = r"""{0}(?:["'`]\s*[+.]|[#$]?\{{|[%$\\]|\s*##|(?<=_),)"""
_END_SHAPE = r"""{0}(?:(?<=[}}"'`#s]{0})[?!=]?["'`]|(?<=[# ,]{0})(?<![a-z] {0})\W)"""
_LINES_TO_A_LOOKUP = 4


class _Computed(NamedTuple):
    line: int
    start: str
    end: str


def computed_uses(target: Node) -> dict[str, dict[int, bool]]:
    """By path, the lines that may compute its name, each with whether that is likely."""
    rules = target.file.rules
    if target.kind not in CALLABLE_KINDS | TYPE_KINDS or not conventions_of(rules.family).lookups:
        return {}
    boundaries = list(_BOUNDARY.finditer(name := target.name))
    starts = {name[: each.end()] for each in boundaries}
    ends = {name[each.start() :] for each in boundaries}
    found: dict[str, dict[int, bool]] = {}
    for file in _files_with(target, starts, ends):
        for each in _computed_in(file) or ():
            fits = name.startswith(each.start) and name.endswith(each.end)
            if fits and (each.start in starts or each.end in ends):
                found.setdefault(file.path, {})[each.line] = _can_reach(file, target)
    return found


def own_lookups(target: Node) -> list[tuple[str, int]]:
    """Where its type or module looks up one of its members by a name that may be any."""
    pattern = conventions_of(target.file.rules.family).own_lookups
    if not pattern or target.kind not in CALLABLE_KINDS:
        return []
    types = _own_types(target)
    return [
        (file.path, number)
        for file in dict.fromkeys([target.file, *[each.file for each in types]])
        for number in _own_lookups_in(file) or ()
        if _is_within(file, number, types)
    ]


@remembered_once
def _own_lookups_in(file: File) -> list[int]:
    search = re.compile(conventions_of(file.rules.family).own_lookups).search
    return [number for number, line in enumerate(source_lines(file), 1) if search(line)]


def _is_within(file: File, line: int, types: list[Node]) -> bool:
    """In one of the types; without any, outside every type."""
    holders = types or [node for node in file.nodes() if node.kind in TYPE_KINDS]
    inside = any(n.file is file and n.definition.start <= line <= n.definition.end for n in holders)
    return inside == bool(types)


def _own_types(target: Node) -> list[Node]:
    holder = members.holder(target)
    return members.lineage(holder).own_types if holder else []


def _files_with(target: Node, starts: set[str], ends: set[str]) -> list[File]:
    codebase, owns = target.file.rules.codebase, target.file.rules.owns
    shapes = dict.fromkeys(starts, _START_SHAPE)
    shapes |= {word.rstrip("?!="): _END_SHAPE for word in ends}
    pastes_tokens = conventions_of(target.file.rules.family).pastes_tokens
    paths: set[str] = set()
    for word, shape in shapes.items():
        keys = [QUOTED + word]
        if shape is _END_SHAPE:
            keys.append(f"{QUOTED}s{word}")  # as in "%s_changed"
        if pastes_tokens and word != word.strip("_"):
            keys.append(word)
        for key in keys:
            paths.update(codebase.snapshot.mentioning(key, owns, shape.format(re.escape(word))))
    return codebase.files(sorted(paths))


@remembered_once
def _computed_in(file: File) -> list[_Computed]:
    """The names that are put together on a line with a lookup, or a few lines before one."""
    lookup, lines = re.compile(conventions_of(file.rules.family).lookups), source_lines(file)
    text, near = "\n".join(lines), set[int]()
    line, counted = 1, 0
    for found in lookup.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        near.update(range(max(line - _LINES_TO_A_LOOKUP, 1), min(line + 1, len(lines)) + 1))
    return [
        _Computed(number, found["start"], found["end"] or "")
        for number in sorted(near)
        for form in _FORMS
        for found in form.finditer(lines[number - 1])
    ]


def _can_reach(file: File, target: Node) -> bool:
    """Whether the file has to do with the target's type or module, and does not only fit."""
    if file is target.file or any(each.file is file for each in _own_types(target)):
        return True
    owner = (target.parent and target.parent.name) or module_parts(target.file.path)[-1]
    return contains(file, owner) or contains(target.file, file.path.rpartition("/")[2])
