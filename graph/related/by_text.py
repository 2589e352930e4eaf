"""Leads from the words of a change: lines like those that it edits, and other uses of its terms.

These need no resolver, so they also reach strings, templates, configuration and documents.
"""

import math
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...indexer.file_kinds import format_of
from ...indexer.git.diff import DiffLine, FileDiff
from ..paths import is_test
from ..queries.mentions import is_distinctive
from .model import Lead
from .texts import NearbyTexts, Phrase, TextLine, is_name, phrases_in

_MOST_LINES = 1500  # changed ones that are compared
_COMMON = 40  # lines; a phrase on more of them says nothing about any
_LEAST_LIKENESS = 0.3
_MOST_ALIKE = 12
_SHORTEST_PHRASE = 4  # characters

# The weight of another line with a phrase, by what the change does to that phrase.
_USE_WEIGHTS = {"removes": 0.8, "edits": 0.35, "adds": 0.12}
_OF_PLAIN_WORDS, _OF_A_PAIR = 0.25, 0.4  # such a phrase is more often there by chance
# The weight and the reason of a line that is like an edited one, by that one's mark.
_LIKE = {
    "-": (0.4, "like the line that was replaced at {}"),
    "+": (0.1, "like the new line at {}"),
    " ": (0.1, "like {}, after which lines were added"),
}


class EditedLine(NamedTuple):
    path: str
    line: int  # in head; for a removed line, where it stood
    mark: str  # " " for the line above an insertion
    phrases: frozenset[Phrase]
    edited: frozenset[Phrase]  # those that the other side of the edit lacks


def edited_lines(diffs: Sequence[FileDiff]) -> list[EditedLine]:
    """A new file has none, as it outdates no other line and has no twin to forget."""
    edited = (diff for diff in diffs if diff.status != "added" and not is_test(diff.path))
    found = [line for diff in edited for line in _edited_in(diff)]
    return sorted(found, key=lambda line: line.mark != "-")[:_MOST_LINES]


def _names_in(prose: str) -> frozenset[Phrase]:
    return frozenset(each for each in phrases_in(prose) if len(each) == 1 and is_distinctive(*each))


def _edited_in(diff: FileDiff) -> Iterator[EditedLine]:
    phrases_of = _names_in if format_of(diff.path) == "document" else phrases_in
    for hunk in diff.hunks:
        above = DiffLine(" ", None, hunk.new_start - 1, "")
        for is_context, group in groupby(hunk.numbered(), lambda row: row.mark == " "):
            rows = list(group)
            if is_context:
                above = rows[-1]
                continue
            line = above.new or 0
            phrases = [phrases_of(row.text) for row in rows]
            sides = {"+": set[Phrase](), "-": set[Phrase]()}
            for row, held in zip(rows, phrases, strict=True):
                sides[row.mark] |= held
            for row, held in zip(rows, phrases, strict=True):
                if edited := held - sides["+" if row.mark == "-" else "-"]:
                    yield EditedLine(diff.path, row.new or line + 1, row.mark, held, edited)
            if not sides["-"] and (held := phrases_of(above.text)):
                yield EditedLine(diff.path, line, " ", held, held)


def other_uses(edits: list[EditedLine], texts: NearbyTexts) -> Iterator[Lead]:
    """The more of a phrase's lines the change edits, the likelier the rest are to need it too."""
    removed = Counter(each for edit in edits if edit.mark == "-" for each in edit.phrases)
    added = Counter(each for edit in edits if edit.mark == "+" for each in edit.phrases)
    origins = {each: edit.path for edit in edits if edit.mark != " " for each in edit.phrases}
    for phrase, origin in sorted(origins.items()):
        others = texts.count(phrase) - added[phrase]
        if not 0 < others <= _COMMON or len("".join(phrase)) < _SHORTEST_PHRASE:
            continue
        if all(map(texts.is_everyday, phrase)):
            continue
        if removed[phrase] > added[phrase]:
            verb, edited = "removes", removed[phrase] - added[phrase]
        else:
            verb, edited = "edits" if removed[phrase] else "adds", added[phrase]
        if verb == "adds" and not (len(phrase) == 1 and is_name(*phrase)):
            continue
        weight = _USE_WEIGHTS[verb] * _specificity(phrase) * edited / (edited + others + 1)
        reason = f"the change {verb} a use of `{' '.join(phrase)}`"
        for line in texts.lines_with.get(phrase, ()):
            yield Lead(line.path, line.number, weight, reason, origin, verb)


def _specificity(phrase: Phrase) -> float:
    by_words = 1 if any(map(is_name, phrase)) else _OF_PLAIN_WORDS
    return by_words * (_OF_A_PAIR if len(phrase) > 1 else 1)


def lookalikes(edits: list[EditedLine], texts: NearbyTexts) -> Iterator[Lead]:
    """Lines that may need the same edit, or that already do what a new line does."""
    for edit in edits:
        alike = _alike(edit, texts)
        weight, template = _LIKE[edit.mark]
        weight /= math.sqrt(1 + sum(likeness for _, likeness in alike))
        reason = template.format(f"{posixpath.basename(edit.path)}:{edit.line}")
        for line, likeness in alike[:_MOST_ALIKE]:
            yield Lead(line.path, line.number, weight * likeness, reason, edit.path, template)


def _alike(edit: EditedLine, texts: NearbyTexts) -> list[tuple[TextLine, float]]:
    """The lines that hold some of what was edited, each with a likeness from 0 to 1."""
    rarity = {phrase: texts.rarity(phrase) for phrase in edit.phrases}
    whole = math.fsum(rarity.values())
    rare = [phrase for phrase in edit.phrases if texts.count(phrase) <= _COMMON]
    found = []
    for line in {line for phrase in rare for line in texts.lines_with.get(phrase, ())}:
        theirs = texts.phrases(line)
        shared = theirs & edit.phrases
        is_itself = line == (edit.path, edit.line)
        if len(shared) > 1 and not is_itself and not shared.isdisjoint(edit.edited):
            share = math.fsum(map(rarity.__getitem__, shared)) / whole
            likeness = share * math.sqrt(len(shared) / len(theirs))
            if likeness >= _LEAST_LIKENESS:
                found.append((line, likeness))
    return sorted(found, key=lambda each: (-each[1], each[0]))
