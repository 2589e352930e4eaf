"""Where a question's terms stand in one file, and how well each of its definitions fits."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from math import log
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, LOCAL, TOP, TYPE_KINDS, Definition, is_symbol
from ..resolve.files import File, Node
from ..source import is_generated
from .term_index import TermIndex
from .terms import QueryTerm, composed, query_terms, stems_of, terms_in

_SATURATION, _LENGTH_EFFECT = 1.2, 0.5  # BM25's k1 and b
_JOINED_WEIGHT = 0.6  # of two neighbouring words as one
_USUAL_LINES = 25  # of a definition
_COMMENT_STARTS = (b"//", b"/*", b"*", b"#", b"--")
_DATA_WEIGHT = 0.6  # of a field's or a variable's name, beside a function's or a type's


class Question:
    """Its terms' weights add up to 1, so each score is the share of the question that was found."""

    def __init__(self, text: str, index: TermIndex) -> None:
        self.terms = query_terms(text)
        self.counts = {
            term.stem: _in_paths(term, index) | index.counts(term.stem) for term in self.terms
        }
        weights = {
            term.stem: (1 if term.is_typed else _JOINED_WEIGHT)
            * log(1 + (len(index.lengths) - held + 0.5) / (held + 0.5))
            for term in self.terms
            if (held := len(self.counts[term.stem]))
        }
        self.weights = {stem: weight / sum(weights.values()) for stem, weight in weights.items()}
        self.absent_words = [
            term.word for term in self.terms if term.is_typed and not self.counts[term.stem]
        ]
        self.text_scores: dict[str, float] = {}
        usual_length = 1 + sum(index.lengths.values()) / max(len(index.lengths), 1)
        for stem in self.weights:
            for path, count in self.counts[stem].items():
                score = self.bm25(stem, count, index.lengths[path] / usual_length)
                self.text_scores[path] = self.text_scores.get(path, 0) + score

    def share(self, stems: Iterable[str]) -> float:
        return sum([self.weights.get(stem, 0) for stem in sorted(set(stems))])

    def fit_of_name(self, name: str) -> float:
        """A name fits less if it has other words too."""
        if not (share := self.share(terms_in(name.encode(errors="replace")))):
            return 0
        parts = stems_of(name) or [""]
        return share * (1 + sum(part in self.weights for part in parts) / len(parts)) / 2

    def bm25(self, stem: str, count: int, relative_length: float) -> float:
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_length)
        return self.weights[stem] * count / (count + damping)


def _in_paths(term: QueryTerm, index: TermIndex) -> dict[str, int]:
    """A word of a file's path counts as if it stood once in its text."""
    near = [path for path in index.lengths if term.start in composed(path).lower()]
    return {path: 1 for path in near if term.stem in terms_in(path.encode(errors="replace"))}


class DefinitionFit(NamedTuple):
    node: Node
    name: float
    body: float
    lines: range  # with the comment above it

    @property
    def score(self) -> float:
        return self.name + self.body


class FileMatch:
    def __init__(self, question: Question, path: str, text: bytes, file: File | None) -> None:
        self.path, self.file, self._question = path, file, question
        self.lines = text.split(b"\n")
        self.is_generated = file is not None and is_generated(file)
        self._lines_with = self._find_terms(text)
        self.line_scores: dict[int, float] = {}
        for stem, numbers in self._lines_with.items():
            for number in numbers:
                self.line_scores[number] = self.line_scores.get(number, 0) + question.weights[stem]
        self.definitions = self._fits(file) if file else []  # the best first

    @property
    def best_line_score(self) -> float:
        return max(self.line_scores.values(), default=0)

    def best_lines(self, among: Iterable[int], count: int) -> list[int]:
        scores = self.line_scores
        ranked = sorted(filter(scores.__contains__, among), key=lambda number: -scores[number])
        return sorted(ranked[:count])

    def _find_terms(self, text: bytes) -> dict[str, list[int]]:
        """Only the lines that may hold a term are taken apart."""
        folded = composed(text.decode(errors="replace")).lower().replace("_", "").split("\n")
        counts = self._question.counts
        starts = {t.stem: t.start for t in self._question.terms if self.path in counts[t.stem]}
        near = {
            stem: [at for at, line in enumerate(folded) if start in line]
            for stem, start in starts.items()
        }
        held = {at: terms_in(self.lines[at]) for at in set[int]().union(*near.values())}
        return {stem: [at + 1 for at in ats if stem in held[at]] for stem, ats in near.items()}

    def _fits(self, file: File) -> list[DefinitionFit]:
        holders = {each.parent for each in file.definitions if each.kind in CALLABLE_KINDS}
        fits = [
            fit
            for index, definition in enumerate(file.definitions)
            if _is_result(file, definition)
            and (fit := self._fit(file.node(index), has_methods=index in holders))
        ]
        return sorted(fits, key=lambda fit: -fit.score)

    def _fit(self, node: Node, has_methods: bool) -> DefinitionFit | None:
        """The methods of a type are results of their own, so its body ends at the first."""
        first, last = node.definition.start, node.definition.end
        while 1 < first <= len(self.lines) and self._is_comment(first - 1):
            first -= 1
        if has_methods and node.kind in TYPE_KINDS:
            methods = [each for each in node.all_children() if each.kind in CALLABLE_KINDS]
            last = max(methods[0].definition.start - 1, node.definition.line)
        length, body = (last - first + 1) / _USUAL_LINES, 0.0
        for stem, numbers in self._lines_with.items():
            if count := bisect_right(numbers, last) - bisect_left(numbers, first):
                body += self._question.bm25(stem, count, length)
        if not body:
            return None
        name = self._question.fit_of_name(node.name)
        weight = 1 if node.kind in CALLABLE_KINDS or node.kind in TYPE_KINDS else _DATA_WEIGHT
        return DefinitionFit(node, weight * name, weight * body, range(first, last + 1))

    def _is_comment(self, number: int) -> bool:
        return self.lines[number - 1].lstrip().startswith(_COMMENT_STARTS)


def _is_result(file: File, definition: Definition) -> bool:
    if not is_symbol(definition) or definition.kind in ("namespace", "module"):
        return False
    is_inner = definition.flags & LOCAL and definition.parent != TOP
    return not is_inner or definition.kind in CALLABLE_KINDS
