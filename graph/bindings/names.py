"""Strings and keywords that name one of the repository's definitions, such as a model's field."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...indexer.facts import JOINED, KEYWORD, QUOTED, TEXT
from ..languages.common.exemptions import Exemption, Risk
from ..resolve.files import Codebase, Node
from ..resolve.memo import remembered
from ..source import source_lines
from .expressions import Expression
from .model import Consumer, KeyKind, KeyNode, Provider

HAS_DEFAULT = Exemption("has-default", "this use has a default for it", Risk.LOW)
LIBRARY_DEFAULT = Exemption("library-default", "the framework has a default for it", Risk.LOW)
ONLY_LISTED = Exemption("only-listed", "the file only lists it, so it may still be set")
# The check drops this one if the definition was renamed, since the value is then still wanted.
IGNORED_VALUE = Exemption("ignored-value", "the value that is passed here is now dropped")

IN_ARGUMENTS = (QUOTED, KEYWORD)  # the marks of a kind that only strings and keywords name

_LINES_OF_A_CALL = 200


class NameKind(KeyKind):
    """A direct kind. `spell` gives the words for a definition, or none if it cannot be named."""

    def __init__(
        self,
        name: str,
        noun: str,
        spell: Callable[[Node], Iterable[str]],
        marks: tuple[str, ...] = KeyKind.marks,
    ) -> None:
        super().__init__(name, noun, direct=True)
        self._spell, self.marks = spell, marks

    def may_name(self, node: Node) -> bool:
        return bool(self.words_for(node))

    def is_name_of(self, key: str, node: Node) -> bool:
        return key in self.words_for(node)

    def words_for(self, node: Node) -> list[str]:
        return _spelled(node, self._spell) or []

    def uses(
        self, word: "Word", nodes: Iterable[Node], exemption: Exemption | None = None
    ) -> Iterator[Consumer]:
        """One for each definition that the word means, or one without a target."""
        for node in list(nodes) or [None]:
            yield Consumer(self, word.text, word.at, target=node, exemption=exemption)

    def possible_use(self, word: "Word") -> Consumer:
        """For a word that names a member of some type that is not known."""
        return Consumer(self, word.text, word.at, exact=False)


@remembered
def _spelled(node: Node, spell: Callable[[Node], Iterable[str]]) -> list[str]:
    return list(spell(node))


_IMPORTED = KeyKind("config", "name")


def stand_in(name: str, place: Expression) -> Node:
    """A symbol for what can be named and is no definition: a module, or an imported name."""
    return KeyNode(Provider(_IMPORTED, name, place))


class Word(NamedTuple):
    text: str
    at: Expression

    def split(self, separator: str) -> "list[Word]":
        return [Word(part, self.at) for part in self.text.split(separator)]


def strings(*expressions: Expression) -> Iterator[Word]:
    """The whole strings that these are, or hold in lists. Each is placed where it is written."""
    for expression in expressions:
        for item in expression.one_or_many:
            for value in item.values:
                if value.term.op == TEXT and value.term.line:
                    at = value if value.file is expression.file else expression
                    yield Word(value.term.keywords[0], at)


def literals(top: Expression) -> list[Expression]:
    """The strings of a source that are no part of a longer one."""
    terms = top.file.terms()
    inner = {part for term in terms if term.op == JOINED for part in term.arguments}
    return [
        top.part(at)
        for at, term in enumerate(terms)
        if term.op in (TEXT, JOINED) and term.line and at not in inner
    ]


def keys(holder: Expression) -> Iterator[tuple[Word, Expression]]:
    """The keywords of a call, or the keys of a mapping in the same file, each with its value."""
    for written in [holder] if holder.is_call and holder.keywords else holder.values:
        if written.file is holder.file and (written is holder or not written.is_call):
            for key, value in written.keywords.items():
                yield Word(key, placed(written, key, r"['\"]?\s*(=|:|,|\}|$)")), value


def placed(at: Expression, word: str, followed_by: str = "", skipped: int = 0) -> Expression:
    """Moved down to the first line that has the word. Terms do not hold that line."""
    first = at.line + skipped
    search = re.compile(rf"(?<!\w){re.escape(word)}(?!\w){followed_by}").search
    lines = source_lines(at.file)[first - 1 : first + _LINES_OF_A_CALL]
    return at.on_line(next((n for n, text in enumerate(lines, first) if search(text)), at.line))


def no_further_paths(codebase: Codebase, word: str) -> list[str]:
    """For a rule of a NameKind, whose words already lead to all its consumers."""
    return []


def on_anything(methods: str) -> str:
    """The names for a rule about these methods of any receiver."""
    return " ".join([f"?.{method}" for method in methods.split()])


def holding_word(codebase: Codebase, word: str) -> list[str]:
    """The sources that have a word as a name, as a keyword or in a string. For "", all."""
    snapshot = codebase.snapshot
    if not word:
        return snapshot.sources()
    return [path for mark in ("", QUOTED, KEYWORD) for path in snapshot.mentioning(mark + word)]
