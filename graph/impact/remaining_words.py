"""A word left one file, and still stands elsewhere in a place that no resolver accounts for.

This covers what no framework's rule reads: a DOM event, a key that a template shows, a path of a
router in the browser, or an attribute that a string defines.

Invariant: a word counts only if the file may have been its source. Either it was renamed to a word
that base lacked, or nothing that is left may provide it.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...indexer.base.text import decode, plural
from ...indexer.facts import KEYWORD, MEMBER, QUOTED
from ...indexer.file_kinds import format_of
from ...indexer.languages import is_template
from ..checks.comparison import Comparison
from ..graph import Graph
from ..languages import checks_for
from ..paths import is_test
from ..queries.mentions import is_distinctive, is_in_tag
from ..queries.outside_values import is_on_module
from ..queries.presenter import shown_line
from ..resolve import sites
from .lost_words import AFTER_KEY, VARIABLE, LostWord, can_share_words, is_read, lost_words
from .model import Unanalysed, Unconfirmed

_MOST_DROPPED = 40  # words that are sought, besides the renamed ones
_MOST_FILES = 30  # in which a word's uses are resolved, once one has been found
_FEW_LINES, _SHOWN_OF_MANY = 10, 3
# A whole string, the start of a dotted name or of a path, or an item as in `"required,email"`.
_BEFORE_STRING = re.compile(r"""["'`](?:[\w=:]+[,|])*$""")
_AFTER_STRING = re.compile(r"""["'`]|[./?,|]\S""")
_BOUND_IN_TEMPLATE = r"(?:\b(?:for|set|as) |\bmacro \w+\(|\bdo \|)(?:\w+, ?)*%s\b"

_Form = Literal["key", "string", "member", "name"]


class _Place(NamedTuple):
    path: str
    line: int
    text: str
    form: _Form


def remaining_words(change: Comparison) -> tuple[list[Unconfirmed], list[Unanalysed]]:
    """The rarest words first. One unanalysed entry stands for the words that were not sought."""
    renamed, dropped = dict[str, LostWord](), dict[str, LostWord]()
    for lost in lost_words(change):
        if _is_renamed(change, lost):
            renamed.setdefault(lost.word, lost)
        elif not lost.is_still_in_file:
            dropped.setdefault(lost.word, lost._replace(new=""))
    others = [lost for word, lost in dropped.items() if word not in renamed]
    others.sort(key=lambda lost: not is_distinctive(lost.word))
    sought, unsought = [*renamed.values(), *others[:_MOST_DROPPED]], others[_MOST_DROPPED:]
    lists = [_unconfirmed(change, lost) for lost in sought]
    found = [each for uses in sorted(lists, key=len) for each in uses]
    reason = f"it and other files lose {plural(len(unsought), 'word')} whose uses were not sought"
    return found, [Unanalysed(lost.path, reason) for lost in unsought[:1]]


def _is_renamed(change: Comparison, lost: LostWord) -> bool:
    """Not if the line only switches to another word that the code already has."""
    if not lost.new:
        return False
    if lost.is_still_in_file:
        if not lost.is_key and (lost.word.isalpha() or lost.word.startswith("/")):
            return False  # Such a string has several meanings in one file.
    elif lost.is_declared and not lost.is_key:
        return True
    return not any(each.form in ("key", "string") for each in _places(change.base, lost.new))


def _unconfirmed(change: Comparison, lost: LostWord) -> list[Unconfirmed]:
    head, word = change.head, lost.word
    by_path: dict[str, list[_Place]] = {}
    for place in _places(head, word):
        is_new = place.path in change.edits and place.line in change.edits[place.path].added
        if not lost.new and _may_provide(lost, place, is_new):
            return []
        if not is_new and _can_depend_on(head, lost, place):
            by_path.setdefault(place.path, []).append(place)
    paths = sorted(by_path, key=lambda p: (is_test(p), not _is_template(head, p), -len(by_path[p])))
    if paths and not lost.new and not lost.is_declared and _is_provided(head, word):
        return []
    left: list[_Place] = []
    for count, path in enumerate(paths, 1):
        left += [place for place in by_path[path] if _is_open(head, word, place)]
        if left and count >= _MOST_FILES:
            break
    went = f"became `{lost.new}` in" if lost.new else "was removed from"
    reason = f"`{word}` {went} {lost.path}, and this line still has it."
    if len(left) > _FEW_LINES or len(paths) > _MOST_FILES:
        reason += f" It stands on at least {plural(len(left), 'line')}."
        left = left[:_SHOWN_OF_MANY]
    repo = head.codebase.repo
    return [
        Unconfirmed(
            repo, path, line, shown_line(text.encode(errors="replace")), word, "removed", reason
        )
        for path, line, text, _ in left
    ]


def _may_provide(lost: LostWord, place: _Place, is_new: bool) -> bool:
    """A string that is no key may itself be a use. A declaration only moves to a new line."""
    if place.form not in ("key", "string") or is_test(place.path):
        return False
    return is_new or not (lost.is_declared or (lost.is_key and place.form == "string"))


def _can_depend_on(head: Graph, lost: LostWord, place: _Place) -> bool:
    if place.form == "key":  # It may be the source of a string, as in a table of handlers.
        return bool(lost.new) and not lost.is_key and not lost.word.isalpha()
    if lost.is_key or lost.is_declared:
        return True
    if place.form == "member" and lost.may_name_member and lost.new:
        return True
    return bool(lost.new) if place.form == "string" else _is_template(head, place.path)


def _is_provided(head: Graph, word: str) -> bool:
    files = head.codebase.mentioning(KEYWORD + word)
    files += [node.file for node in head.codebase.defined(word)]
    return any(not file.is_test for file in files)


def _places(graph: Graph, word: str) -> Iterator[_Place]:
    """One for each line. Files are read one by one, and none is parsed."""
    snapshot, longest = graph.snapshot, max(re.findall(r"\w+", word), key=len)
    paths = snapshot.may_mention(QUOTED + longest) + snapshot.texts_holding(longest)
    if word == longest:
        paths += snapshot.may_mention(word)
    written = re.compile(rf"{re.escape(word)}(?![\w-])")
    for path in [path for path in dict.fromkeys(paths) if can_share_words(graph, path)]:
        for line, text in enumerate(decode(snapshot.read(path) or b"").split("\n"), 1):
            if word in text and is_read(text):
                for found in written.finditer(text):
                    if form := _form(graph, path, found):
                        yield _Place(path, line, text, form)
                        break


def _form(graph: Graph, path: str, found: re.Match[str]) -> _Form | None:
    """How a word is written. None for prose, and for a name that a resolver accounts for."""
    word, before, after = found[0], found.string[: found.start()], found.string[found.end() :]
    if re.search(r"[\w-]$", before):
        return None
    is_variable = re.fullmatch(VARIABLE, word)
    if is_variable and (before.endswith("env.") or not graph.snapshot.language(path)):
        return "string"
    if AFTER_KEY.match(after) and not before.endswith("$"):
        return "key"
    if _BEFORE_STRING.search(before) or (word.startswith("/") and before.endswith("}")):
        return "string" if _AFTER_STRING.match(after) else None
    if before.endswith((".", "->")):
        return None if re.search(r"""(?:'|\(")[\w.-]+$""", before) else "member"
    return "name" if _is_template(graph, path) and is_in_tag(before) else None


def _is_template(graph: Graph, path: str) -> bool:
    return is_template(graph.snapshot.language(path)) or format_of(path) == "template"


def _is_open(head: Graph, word: str, place: _Place) -> bool:
    """Whether the graph cannot tell what the word means there."""
    if place.form in ("key", "string"):
        return True
    file = head.codebase.file(place.path)
    named = [at for at in file.sites(word) if file.term(at).line == place.line] if file else []
    if not file or not named:
        if place.form == "name":
            text = decode(head.snapshot.read(place.path) or b"")
            return not re.search(_BOUND_IN_TEMPLATE % re.escape(word), text)
        return is_in_tag(place.text.rpartition(word)[0])
    unresolved = [at for at in named if sites.resolve(file, at, guess=False).certainty != "exact"]
    if _is_template(head, place.path):
        return bool(unresolved)
    members = [at for at in unresolved if file.term(at).op == MEMBER]
    return not checks_for(file).compiled and not all(is_on_module(file, at) for at in members)
