"""The part of a project's guide that a reviewer can use.

Invariant: what is about code comes before what is about taking part, wherever it stands in the
file, and the sections that are left out are named with their lines.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from textwrap import shorten
from typing import NamedTuple

from .prompt_blocks import truncated

_SHORT = 800  # characters up to which a guide is not worth sorting
_NAMING = 400  # the most for the names of what is left out
_CODE_TITLE = re.compile(
    r"(?i)\b(style|convention|idiom|pattern|architect|design|naming|coding|invariant|compatib"
    r"|structure|gotcha|pitfall|error handling|performance|code (guide|standard|qual|rule)|^code$)"
)
_PROCESS_TITLE = re.compile(
    r"(?i)\b(fork|clon|install|set ?up|getting|build|running|scripts?\b|commands?\b|releas|report"
    r"|issues?\b|question|conduct|licen[cs]|certificate|cla\b|sign|commit|branch|rebas|push\b|git\b"
    r"|thank|credit|sponsor|communit|suggest|contents|security policy|ai\b|further reading)"
)
_CODE_WORD = re.compile(
    r"(?i)\b(functions?|methods?|class(es)?|variables?|constants?|interfaces?|imports?|export(s|ed)"
    r"|exceptions?|errors|panics?|naming|named|indent\w*|docstrings?|comments|annotations?|apis?"
    r"|dependencies|backwards?|compatib\w+|deprecat\w+|allocat\w+|thread\w*|globals?|style"
    r"|(unit|add|write|with|include|accompanying) tests?|benchmarks?|whitespace)\b"
)
_PROCESS_WORD = re.compile(
    r"(?i)\b(fork\w*|clone|install\w*|run|issues?|forums?|discord|slack|e-?mail|branch|commits?"
    r"|git|github|thanks?|welcome|maintainers?|community|report\w*|licen[cs]e\w*|discuss\w*)\b"
)
_ORDER = re.compile(r"(?i)\b(must|should|never|always|avoid|prefer|use|no|not|don.t|ensure)\b")
_LINK_TARGET = re.compile(r"\]\([^)]*\)")


class _Block(NamedTuple):
    """A paragraph, a list item or an example."""

    heading: str
    line: int  # of its heading
    text: str
    worth: int  # 2 if it is about code, 0 if about taking part, else 1


@lru_cache(maxsize=256)
def excerpt(path: str, text: str, room: int, asked_for: bool = False) -> str:
    """One that the user `asked_for` by name stays whole if it fits."""
    is_prose = path.lower().endswith((".md", ".markdown"))
    if not is_prose or len(text) <= (room if asked_for else min(_SHORT, room)):
        return truncated(text, room)
    # Most of a guide for contributors is about taking part; most of the others is about code.
    least = 2 if path.lower().endswith("contributing.md") and not asked_for else 1
    blocks = _blocks(text)
    kept: dict[int, str] = {}
    naming = min(_NAMING, max(room // 3, 20))
    free, opened = room - naming, set()
    for at in sorted(range(len(blocks)), key=lambda at: _precedence(blocks[at])):
        block = blocks[at]
        size = len(block.text) + 2 + (len(block.heading) + 7) * (block.line not in opened)
        if block.worth >= least and (size <= free or not kept):
            kept[at] = truncated(block.text, free - size + len(block.text))
            free -= size
            opened.add(block.line)
    if list(map(kept.get, range(len(blocks)))) == [each.text for each in blocks]:
        return truncated(text, room)
    rows, line = [], 1
    for at in sorted(kept):
        if blocks[at].heading and (not rows or blocks[at].line != line):
            rows.append(f"#### {blocks[at].heading}")
        rows.append(kept[at])
        line = blocks[at].line
    rest = sorted((e for at, e in enumerate(blocks) if at not in kept), key=lambda e: -e.worth)
    names = dict.fromkeys(f"{each.heading or 'the start'} (line {each.line})" for each in rest)
    note = shorten(f"The file has more: {'; '.join(names)}", naming, placeholder=" …")
    return "\n\n".join([*rows, *[note] * bool(names)])


def _precedence(block: _Block) -> tuple[int, bool]:
    """A rule can be broken, so it goes before a description."""
    return -block.worth, not _ORDER.search(block.text)


@lru_cache(maxsize=32)
def _blocks(text: str) -> tuple[_Block, ...]:
    return tuple(_parsed(text))


def _parsed(text: str) -> Iterator[_Block]:
    from markdown_it import MarkdownIt

    lines, tokens = text.split("\n"), MarkdownIt().disable("inline").parse(text)
    heading, line = "", 1
    above: dict[str, int] = {}  # what each open heading, by its tag, says of the text below it
    for at, token in enumerate(tokens):
        if not token.map:
            continue
        if token.type == "heading_open":
            heading, line = _LINK_TARGET.sub("]", tokens[at + 1].content)[:80], token.map[0] + 1
            above = {tag: worth for tag, worth in above.items() if tag < token.tag}
            # The title of the whole guide says nothing about its parts.
            above[token.tag] = _title_worth(heading) if at else 1
        elif token.level == (token.type == "list_item_open") and "list_open" not in token.type:
            body = "\n".join(lines[token.map[0] : token.map[1]]).rstrip()
            titled = next((worth for worth in reversed(above.values()) if worth != 1), 1)
            yield _Block(heading, line, body, _worth(body, titled, token.type))


def _title_worth(heading: str) -> int:
    return 2 if _CODE_TITLE.search(heading) else 0 if _PROCESS_TITLE.search(heading) else 1


def _worth(body: str, titled: int, kind: str) -> int:
    if kind in ("fence", "code_block", "html_block"):
        return min(titled, 1)
    words = _LINK_TARGET.sub("]", body)
    lead = len(_CODE_WORD.findall(words)) - len(_PROCESS_WORD.findall(words))
    return 2 if titled == 2 or lead > (titled == 0) else titled
