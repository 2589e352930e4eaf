"""The part of a project's guide that a reviewer can use.

Invariant: only rules about code are kept, wherever they stand in the file. The sections that are
left out are named with their lines.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from textwrap import shorten
from typing import NamedTuple

from ...indexer.languages import LANGUAGES
from .prompt_blocks import truncated

_SHORT = 400  # characters up to which a guide for agents, or on style, is not worth sorting
_NAMING = 160  # the most for the names of what is left out
_CODE_TITLE = re.compile(
    r"(?i)\b(style|convention|idiom|pattern|architect|design|naming|coding|invariant|compatib"
    r"|structure|gotcha|pitfall|error handling|performance|code (guide|standard|qual|rule)|^code$)"
)
_PROCESS_TITLE = re.compile(
    r"(?i)\b(fork|clon|install|set ?up|getting|build|running|scripts?\b|commands?\b|releas|report"
    r"|issues?\b|question|conduct|licen[cs]|certificate|cla\b|sign|commit|branch|rebas|push\b|git\b"
    r"|thank|credit|sponsor|communit|suggest|contents|security policy|ai\b"
    r"|further reading|pull request)"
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
_STYLE_TITLE = re.compile(
    r"(?i)\b(style|convention|idiom|naming|invariant|gotcha|pitfall|rules|error handling|^code$)"
)
_IMPERATIVE = re.compile(
    r"(?i)\b(must|should|never|always|avoid|prefer|use|no|not|don.t|ensure|needs?|keep|only)\b"
)
_DESCRIPTION = re.compile(r"(?i)\b(we|they|to|that|which) (also )?use\b")
_COMMAND = re.compile(r"(?i)\b(run|use|with|via) `(npm|yarn|pnpm|make|cargo|go|uv|tox|mvn|git) ")
_LINK_TARGET = re.compile(r"\]\([^)]*\)")


class _Relevance(IntEnum):
    PROCESS = 0  # about taking part in the project
    UNCLEAR = 1
    CODE = 2


class _GuideBlock(NamedTuple):
    """A paragraph, a list item or an example."""

    heading: str
    line: int  # of its heading
    text: str
    relevance: _Relevance


@lru_cache(maxsize=256)
def excerpt(path: str, text: str, room: int, asked_for: bool, languages: frozenset[str]) -> str:
    """The rules about code in those languages, or "". A guide that was `asked_for` stays whole."""
    is_markdown = path.lower().endswith((".md", ".markdown"))
    # Most of a guide for contributors is about the process; most of the others is about code.
    is_for_contributors = path.lower().endswith("contributing.md") and not asked_for
    is_short = len(text) <= (room if asked_for else min(_SHORT, room))
    if not is_markdown or (is_short and not is_for_contributors):
        return truncated(text, room)
    blocks = _blocks(text)
    wanted = [
        at
        for at, block in enumerate(blocks)
        if asked_for or (_is_rule(block, is_for_contributors) and _applies(block, languages))
    ]
    if not wanted:
        return ""
    note_room = min(_NAMING, max(room // 3, 20))
    kept = _chosen(blocks, wanted, room - note_room)
    if all(kept.get(at) == block.text for at, block in enumerate(blocks)):
        return truncated(text, room)

    rows, heading_line = [], 1
    for at in sorted(kept):
        block = blocks[at]
        if block.heading and (not rows or block.line != heading_line):
            rows.append(f"#### {block.heading}")
        rows.append(kept[at])
        heading_line = block.line
    if left_out := [block for at, block in enumerate(blocks) if at not in kept]:
        rows.append(_note_on(left_out, note_room))
    return "\n\n".join(rows)


def _is_rule(block: _GuideBlock, is_for_contributors: bool) -> bool:
    """Whether code could break it. It cannot break a description, or a list of commands."""
    if block.text.endswith(":"):  # It only leads to an example or a list.
        return False
    if _STYLE_TITLE.search(block.heading):
        return block.relevance == _Relevance.CODE
    least = _Relevance.CODE if is_for_contributors else _Relevance.UNCLEAR
    # "We use X" is a rule only where it speaks of code.
    text = block.text if block.relevance == _Relevance.CODE else _DESCRIPTION.sub("", block.text)
    is_order = _IMPERATIVE.search(text) and not _COMMAND.search(block.text)
    return block.relevance >= least and bool(is_order)


def _applies(block: _GuideBlock, languages: frozenset[str]) -> bool:
    """A section whose heading names a language is only for that language's family."""
    named = LANGUAGES.keys() & re.findall(r"\w\w+", block.heading.lower())
    families = {LANGUAGES[name].family for name in languages}
    return not named or any(LANGUAGES[name].family in families for name in named)


def _chosen(blocks: tuple[_GuideBlock, ...], wanted: list[int], room: int) -> dict[int, str]:
    """By index, the text of each block that is kept. The best one is kept even if it is cut."""
    kept: dict[int, str] = {}
    headings_shown: set[int] = set()
    for at in sorted(wanted, key=lambda at: _precedence(blocks[at])):
        block = blocks[at]
        overhead = len("\n\n")
        if block.line not in headings_shown:
            overhead += len(f"#### {block.heading}\n\n")
        size = len(block.text) + overhead
        if size <= room or not kept:
            kept[at] = truncated(block.text, room - overhead)
            room -= size
            headings_shown.add(block.line)
    return kept


def _note_on(left_out: list[_GuideBlock], room: int) -> str:
    ordered = sorted(left_out, key=lambda block: -block.relevance)
    names = dict.fromkeys(f"{each.heading or 'the start'} (line {each.line})" for each in ordered)
    return shorten(f"The file has more: {'; '.join(names)}", room, placeholder=" …")


def _precedence(block: _GuideBlock) -> tuple[int, bool]:
    """A rule can be broken, so it goes before a description."""
    return -block.relevance, not _IMPERATIVE.search(block.text)


@lru_cache(maxsize=32)
def _blocks(text: str) -> tuple[_GuideBlock, ...]:
    return tuple(_parsed(text))


def _parsed(text: str) -> Iterator[_GuideBlock]:
    from markdown_it import MarkdownIt

    lines, tokens = text.split("\n"), MarkdownIt().disable("inline").parse(text)
    heading, heading_line = "", 1
    above: dict[str, _Relevance] = {}  # what each open heading, by its tag, says of its text
    for at, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = token.map
        top_level = 1 if token.type == "list_item_open" else 0
        if token.type == "heading_open":
            heading, heading_line = _LINK_TARGET.sub("]", tokens[at + 1].content)[:80], start + 1
            above = {tag: relevance for tag, relevance in above.items() if tag < token.tag}
            # The title of the whole guide says nothing about its parts.
            above[token.tag] = _title_relevance(heading) if at else _Relevance.UNCLEAR
        elif token.level == top_level and not token.type.endswith("list_open"):
            body = "\n".join(lines[start:end]).rstrip()
            clear = (each for each in reversed(above.values()) if each != _Relevance.UNCLEAR)
            by_title = next(clear, _Relevance.UNCLEAR)
            yield _GuideBlock(heading, heading_line, body, _relevance(body, by_title, token.type))


def _title_relevance(heading: str) -> _Relevance:
    if _CODE_TITLE.search(heading):
        return _Relevance.CODE
    return _Relevance.PROCESS if _PROCESS_TITLE.search(heading) else _Relevance.UNCLEAR


def _relevance(body: str, by_title: _Relevance, token_type: str) -> _Relevance:
    if token_type in ("fence", "code_block", "html_block"):
        return min(by_title, _Relevance.UNCLEAR)
    words = _LINK_TARGET.sub("]", body)
    lead = len(_CODE_WORD.findall(words)) - len(_PROCESS_WORD.findall(words))
    needed = 2 if by_title == _Relevance.PROCESS else 1
    return _Relevance.CODE if lead >= needed else by_title
