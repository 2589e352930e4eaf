"""From two graphs and their difference to an Impact.

Invariant: the checks always search everything. Only the walk beyond the callers has bounds.
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from ...indexer.base.text import plural, some_of
from ...indexer.git.diff import FileDiff
from ..answers import Use
from ..checks.broken_uses import BrokenUse, EditPlace
from ..checks.comparison import Comparison
from ..checks.removed import unresolved_uses
from ..checks.run import CheckResults, run_checks
from ..checks.unconfirmed import reason_for, unconfirmed
from ..graph import Graph
from ..queries.dependencies import sites_in
from ..queries.gaps import unread_notes
from ..queries.similar import Profile, is_function, similar
from ..queries.tests import is_test_code, is_worth_selecting
from ..queries.uses import Site
from ..resolve import flow, members
from ..resolve.files import Node
from . import unknowns
from .co_changes import co_changes
from .cycles import new_cycles
from .left_unused import left_unused
from .model import Breakage, Impact, NearCopy, Unconfirmed
from .reach import Reach
from .remaining_keys import remaining_keys
from .remaining_mentions import further_unconfirmed
from .remaining_paths import search_paths, still_named, unsearched_paths
from .remaining_words import remaining_words

if TYPE_CHECKING:
    from ..selection.selector import SelectedTests

_COPY_SCORE = 85
_FEWEST_TOKENS = 50  # short functions resemble each other without being copies
_MOST_NEW_FUNCTIONS = 8


def analyse(
    base: Graph,
    head: Graph,
    diffs: Sequence[FileDiff],
    bounded: bool = True,
    may_load: bool = False,
    use_index: bool = False,
) -> Impact:
    """`may_load` also finds the tests that no call leads from, unless the bounds forbid it.

    `use_index` follows every dependent, if the repository is indexed.
    """
    with base.lock, head.lock, ThreadPoolExecutor(2) as meanwhile, ExitStack() as stack:
        from_history = meanwhile.submit(co_changes, base, head, diffs)
        path_search = meanwhile.submit(search_paths, head, diffs)
        change = Comparison(base, head, diffs)
        selected = partial(_selected_tests, change)
        if may_load and not bounded:
            from .selected_tests import selecting_meanwhile

            selected = stack.enter_context(selecting_meanwhile(change))
        results = run_checks(change)
        broken, notes = breakages(change, results)
        reach = Reach(change, bounded, use_index)
        impact = Impact(
            [reach.changed(pair) for pair in change.pairs],
            broken,
            [*notes, *_limits(change)],
            reach.dependents(),
            reach.tests(),
            reach.complete,
            new_cycles(change),
            from_history.result(),
            _copies(change),
        )
        impact.unconfirmed = _unconfirmed(change, results, reach)
        impact.unconfirmed += further_unconfirmed(change, impact)
        _add_unconfirmed(impact, remaining_keys(change))
        _add_unconfirmed(impact, still_named(head, path_search.result()))
        words, unsought = remaining_words(change)
        _add_unconfirmed(impact, words)
        impact.unanalysed = unknowns.unanalysed(change) + unsought
        impact.unanalysed += unsearched_paths(path_search.result())
        impact.unread = unknowns.unread(change)
        impact.notes += unread_notes(impact.unread)
        impact.left_unused = left_unused(change)
        if may_load and (not bounded or is_worth_selecting(head.codebase, impact.tests)):
            impact.may_load = selected().besides(impact.tests, head.repository.name)
        uses = [use for each in impact.symbols for use in each.callers]
        uses += [use for each in broken for use in each.uses]
        uses += [each.use for each in impact.dependents]
        impact.linked = head.linked(
            [each.repo for each in (*uses, *impact.tests, *impact.unconfirmed)]
        )
        impact.notes += head.linked_repos.failures.values()
        return impact


def _selected_tests(change: Comparison) -> "SelectedTests":
    from .selected_tests import tests_for_change

    return tests_for_change(change)


def breakages(change: Comparison, results: CheckResults) -> tuple[list[Breakage], list[str]]:
    """The findings, and a note for each that breaks only a consumer of an older version."""
    head, found, notes = change.head, list[Breakage](), list[str]()
    for faults in results.findings:
        repos = [fault.use.file.rules.codebase.repo for fault in faults]
        pinned = {each.repo: each.note for each in head.linked(repos) if each.note}
        for repo, note in pinned.items():
            count = plural(repos.count(repo), "use")
            notes.append(
                f"{faults[0].problem.title}: {count} in {repo} will break when it upgrades. {note}"
            )
        if live := [fault for fault, repo in zip(faults, repos, strict=True) if repo not in pinned]:
            first = live[0].problem
            place = first.place or EditPlace(live[0].use.file, live[0].line)
            where = (place.file.path, place.line, place.side)
            uses = [_use(head, fault) for fault in live]
            found.append(
                Breakage(first.check, first.title, first.why, first.fix, *where, first.symbol, uses)
            )
    return found, notes


def _unconfirmed(change: Comparison, results: CheckResults, reach: Reach) -> list[Unconfirmed]:
    left: list[BrokenUse] = []
    for old in [pair.node for pair in change.pairs if pair.change == "removed"]:
        users = reach.remaining_uses(old)
        left += unresolved_uses(change, old, [*users.sites, *users.possible])
    found: list[Unconfirmed] = []
    for fault in unconfirmed(results, left):
        assert fault.exemption
        use, problem = _use(change.head, fault), fault.problem
        found.append(
            Unconfirmed(
                use.repo,
                use.path,
                use.line,
                use.text,
                symbol=problem.symbol,
                check=problem.check,
                reason=reason_for(fault),
                exemption=fault.exemption.name,
            )
        )
    return found


def _add_unconfirmed(impact: Impact, found: Iterable[Unconfirmed]) -> None:
    """Only those on lines that the impact does not list yet."""
    uses = [*impact.unconfirmed, *[use for each in impact.breakages for use in each.uses]]
    listed = {(use.repo, use.path, use.line) for use in uses}
    impact.unconfirmed += [use for use in found if (use.repo, use.path, use.line) not in listed]


def _use(head: Graph, fault: BrokenUse) -> Use:
    if isinstance(fault.use, Site):
        return head.present.use(fault.use)
    found = head.present.symbol(fault.use)
    return Use(
        found.repo, found.path, found.line, found.symbol, "inherit", "exact", text=found.text
    )


def _limits(change: Comparison) -> list[str]:
    files = [edit.new for edit in change.edits.values() if edit.new and edit.new.facts.problem]
    named = some_of([f"{file.path} ({file.facts.problem})" for file in files], 5)
    return [f"The graph checks may miss faults in {named}."] if files else []


def _calls_any(node: Node) -> bool:
    """Two tables over one enum look alike, and neither repeats the other."""
    return any(file.term(at).role in flow.CALLS for file, at in sites_in(node))


def _copies(change: Comparison) -> list[NearCopy]:
    added = {pair.node: None for pair in change.pairs if pair.change == "added"}
    functions = [node for node in added if is_function(node) and not is_test_code(node)]
    sizes = {node: len(Profile(node).tokens) for node in functions}
    found, present = list[NearCopy](), change.head.present
    for node in sorted(functions, key=lambda node: -sizes[node])[:_MOST_NEW_FUNCTIONS]:
        # Overrides of one method are meant to be alike.
        if sizes[node] >= _FEWEST_TOKENS and _calls_any(node) and not members.overridden(node):
            matches = similar(node, [change.head.codebase], nearby=True)
            old = [m for m in matches if m.score >= _COPY_SCORE and change.old_node(m.node)]
            old = [match for match in old if not is_test_code(match.node)]
            found += [
                NearCopy(present.symbol(node), present.symbol(m.node), m.score) for m in old[:1]
            ]
    return found
