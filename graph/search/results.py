"""From a question to the definitions that answer it, with their key lines and their users."""

from collections.abc import Iterable

from ...indexer.base.errors import UsageError
from ...indexer.base.text import some_of
from ...indexer.facts import CALLABLE_KINDS, IMPORT, TYPE_KINDS
from ...indexer.file_kinds import is_searched
from ..answers import KeyLine, SearchResult
from ..paths import is_test
from ..queries import keys
from ..queries.nearby import Nearby
from ..queries.presenter import Presenter, ranked, shown_line
from ..queries.tests import is_in_test, is_test_code
from ..queries.uses import Site, uses
from ..resolve.files import Codebase, Node
from ..resolve.flow import CALLS
from .matching import DefinitionFit, FileMatch, Question
from .ranking import best_test, ranked_files
from .term_index import TermIndex
from .terms import query_terms

_DEFINITIONS_BY_RANK = (3, 2, 2)  # Each further file shows one.
_NEARLY_AS_GOOD = 0.6  # of the best score in the file
_KEY_LINES = 2
_CONNECTED = 3  # files whose best definition gets its users
_FILES_SEARCHED_FOR_USERS = 12
_USERS_SHOWN, _TESTS_SHOWN = 3, 2


class CodeSearch:
    def __init__(self, codebase: Codebase, git_dir: str, present: Presenter, words: str) -> None:
        if not query_terms(words):
            raise UsageError(
                "There is no word to search for. Describe the code in a few words, "
                "or use grep for signs and patterns."
            )
        self._codebase, self._present = codebase, present
        files = {path: oid for path, oid in codebase.snapshot.oids().items() if is_searched(path)}
        self._question = Question(words, TermIndex(codebase.snapshot, git_dir, files))

    @property
    def total(self) -> int:
        return len(self._question.text_scores)

    @property
    def notes(self) -> list[str]:
        absent = self._question.absent_words
        return [f"In no file that was searched: {some_of(absent, 8)}."] if absent else []

    def results(self, files: int | None) -> list[SearchResult]:
        """Those of one file stand together."""
        found: list[SearchResult] = []
        best = ranked_files(self._codebase, self._question, files or self.total)
        for rank, (score, match) in enumerate(best):
            most = _DEFINITIONS_BY_RANK[rank] if rank < len(_DEFINITIONS_BY_RANK) else 1
            fits = _best_fits(match, most)
            results = [self._result(match, score, fit) for fit in fits or [None]]
            if rank < _CONNECTED and fits and fits[0].node.kind in CALLABLE_KINDS | TYPE_KINDS:
                self._connect(results[0], fits[0].node)
            found += results
        return found

    def test_besides(self, results: list[SearchResult]) -> SearchResult | None:
        if any(is_test(each.path) for each in results):
            return None
        match = best_test(self._codebase, self._question)
        return self._result(match, 0, None) if match else None

    def _result(self, match: FileMatch, score: float, fit: DefinitionFit | None) -> SearchResult:
        symbol = self._present.symbol(fit.node) if fit else None
        among = fit.lines if fit else range(1, len(match.lines) + 1)
        numbers = match.best_lines([n for n in among if not symbol or n != symbol.line], _KEY_LINES)
        lines = [KeyLine(number, shown_line(match.lines[number - 1])) for number in numbers]
        line = symbol.line if symbol else min(numbers, default=1)
        return SearchResult(match.path, line, round(score, 2), symbol, lines)

    def _connect(self, result: SearchResult, node: Node) -> None:
        """Uses through keys would cost more than the whole search, so `callers` has those."""
        holder = node.parent.name if node.parent else ""
        near = Nearby(self._codebase, node.file.path, _FILES_SEARCHED_FOR_USERS, holder)
        found = uses(node, [near], guess=False)
        sites = ranked([s for s in found if s.role != IMPORT and s.confidence != "possible"])
        callers = {}
        for site in sites:
            owner = site.file.node_or_none(site.owner)
            if not (is_test_code(owner) if owner else site.file.is_test):
                callers.setdefault((site.file, owner), site)
        result.callers = [self._present.use(site) for site in [*callers.values()][:_USERS_SHOWN]]
        result.more_callers = near.truncated or len(callers) > _USERS_SHOWN
        tests = dict.fromkeys([site.file.path for site in sites if is_in_test(site)])
        result.tests = list(tests)[:_TESTS_SHOWN]
        if _may_handle_routes(node, callers.values()):
            start, end = node.definition.start, node.definition.end
            routes = keys.routes_handled_in(node.file)
            result.routes = [each.label for each in routes if start <= each.handler.line <= end]


def _may_handle_routes(node: Node, users: Iterable[Site]) -> bool:
    """Only a framework calls a handler, and it knows a type by its base or its decorator."""
    definition = node.definition
    if node.kind in TYPE_KINDS and not definition.bases and definition.start == definition.line:
        return False
    return not any(site.role in CALLS for site in users)


def _best_fits(match: FileMatch, most: int) -> list[DefinitionFit]:
    """Of several definitions of one name, such as overloads, only the best."""
    by_name: dict[str, DefinitionFit] = {}
    for fit in match.definitions:
        if len(by_name) == most or fit.score < _NEARLY_AS_GOOD * match.definitions[0].score:
            break
        by_name.setdefault(fit.node.qualified, fit)
    return list(by_name.values())
