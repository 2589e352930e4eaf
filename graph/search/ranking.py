"""Rank the files that a question is about.

BM25 over whole files picks a few candidates. Only those are parsed and read, so the ranking is the
same with and without an index. A candidate then gains from a definition or a line that fits the
question, and from the other candidates that use such a definition.
"""

from math import log1p
from typing import NamedTuple

from ...indexer.file_kinds import INERT, format_of, is_code
from ..languages import only_declares
from ..paths import is_copy, is_example, is_generated_stub, is_test
from ..resolve.files import Codebase
from ..store.snapshot import Snapshot
from .matching import FileMatch, Question
from .terms import terms_in

CANDIDATES = 16
_TESTS_READ = 4
_MOST_OF_THE_QUESTION = 0.6
_PRODUCT_FILES_WEIGHED = 100  # by their paths too, of those whose text fits best

# What each kind of evidence counts. docs/benchmarks.md says on which projects these were fitted.
_TEXT, _FILE_NAME, _FOLDER = 4.0, 5.0, 1.5
_DEFINITION, _LINE, _MANY_LINES, _USED = 2.5, 2.5, 0.8, 2.3
# The share of its score that a file keeps.
_PRODUCT, _SUPPORTING, _TEST, _NOT_SOURCE = 1.0, 0.7, 0.5, 0.4


class _CandidateFile(NamedTuple):
    path: str
    weight: float
    text: float
    place: float  # what its path adds


class RankedFile(NamedTuple):
    score: float
    match: FileMatch


def ranked_files(codebase: Codebase, question: Question, count: int) -> list[RankedFile]:
    snapshot = codebase.snapshot
    candidates = _candidates(snapshot, question, max(count, CANDIDATES))
    snapshot.prepare([each.path for each in candidates])
    matches = {
        each: FileMatch(
            question, each.path, snapshot.read(each.path) or b"", codebase.file(each.path)
        )
        for each in candidates
    }
    ranked = [
        RankedFile(_score(each, matches), match)
        for each, match in matches.items()
        if match.line_scores or each.place  # Two terms can have one checksum.
    ]
    return sorted(ranked, key=lambda each: -each.score)[:count]


def best_test(codebase: Codebase, question: Question) -> FileMatch | None:
    """The test file in which one line, such as a test's title, says most of the question.

    The graph misses a test that reaches the code through a page or a framework.
    """
    scores = question.text_scores
    tests = sorted(filter(is_test, filter(is_code, scores)), key=lambda path: (-scores[path], path))
    matches = [
        FileMatch(question, path, codebase.snapshot.read(path) or b"", file=None)
        for path in tests[:_TESTS_READ]
    ]
    best = max(matches, key=lambda match: match.best_line_score, default=None)
    return best if best and best.best_line_score >= _MOST_OF_THE_QUESTION else None


def _candidates(snapshot: Snapshot, question: Question, count: int) -> list[_CandidateFile]:
    found: list[_CandidateFile] = []
    wanted = max(count, _PRODUCT_FILES_WEIGHED)
    for path, text in sorted(question.text_scores.items(), key=lambda item: (-item[1], item[0])):
        folder, _, name = path.rpartition("/")
        place = _FILE_NAME * question.fit_of_name(name.rpartition(".")[0] or name)
        place += _FOLDER * question.share(terms_in(folder.encode(errors="replace")))
        found.append(_CandidateFile(path, _weight_of_kind(snapshot, path, question), text, place))
        if found[-1].weight == _PRODUCT:
            wanted -= 1
        if wanted == 0:
            break
    # Until a file is read, its text stands for its definitions and lines too.
    guessed = _TEXT + _DEFINITION + _LINE
    found.sort(key=lambda each: -each.weight * (guessed * each.text + each.place))
    return found[:count]


def _weight_of_kind(snapshot: Snapshot, path: str, question: Question) -> float:
    is_source = is_code(path) or snapshot.language(path) is not None
    if is_copy(path) or is_generated_stub(path) or (not is_source and format_of(path) in INERT):
        return _NOT_SOURCE
    if is_test(path):
        return _SUPPORTING if "test" in question.weights else _TEST
    if is_example(path):
        return _TEST
    return _PRODUCT if is_source and not only_declares(path) else _SUPPORTING


def _score(candidate: _CandidateFile, matches: dict[_CandidateFile, FileMatch]) -> float:
    match = matches[candidate]
    score = _TEXT * candidate.text + candidate.place
    score += _DEFINITION * max([each.score for each in match.definitions], default=0)
    score += _LINE * match.best_line_score
    score += _MANY_LINES * log1p(sum(match.line_scores.values()))
    score += _USED * _use_by_others(match, matches)
    return score * (_NOT_SOURCE if match.is_generated else candidate.weight)


def _use_by_others(match: FileMatch, matches: dict[_CandidateFile, FileMatch]) -> float:
    """How far the other candidates lead to a definition that is named like the question."""
    best_text = max(each.text for each in matches) or 1
    scores = [0.0]
    for fit in match.definitions[:5]:
        users = sum(
            each.text / best_text
            for each, other in matches.items()
            if fit.name and other is not match and other.file and other.file.sites(fit.node.name)
        )
        scores.append(fit.name * users / (1 + users))
    return max(scores)
