"""The tests for a change: where its lines stand, and what used the code that it took away."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from ...indexer.facts import CALLABLE_KINDS
from ...indexer.git.diff import FileDiff
from ...indexer.languages import load_part
from ..checks.comparison import Comparison, FilePair
from ..graph import Graph
from ..parallel import Task, processes_for
from ..resolve.files import File, Node
from ..selection import roles
from ..selection.conventions import links_by_import
from ..selection.selector import SelectedTests
from ..selection.steps import Discovered, Edge, Inner, Loaded, LoadedByName, Requested, Selected
from ..selection.texts import COMMENT
from ..source import source_lines, syntax_of


def tests_for_change(
    change: Comparison, bounded: bool = True, left_out: Iterable[str] = ()
) -> SelectedTests:
    start = _Start(change)
    edges = [edge for edit in change.edits.values() for edge in start.of(edit)]
    selector = change.head.selector
    edges += [edge for path in left_out for edge in selector.loading.left_out(path)]
    selected = selector.select(edges, bounded)
    if selected.tests:
        return selected
    # An edit that nothing runs may still keep its file from loading. One test shows that.
    sources = [path for path, edit in change.edits.items() if edit.new]
    loading = selector.select([Edge(Loaded(path)) for path in sources], bounded).tests
    first = dict.fromkeys(list(loading)[:1], "it shows whether the changed files still load")
    return selected._replace(tests=first)


@contextmanager
def selecting_meanwhile(change: Comparison) -> Iterator[Callable[[], SelectedTests]]:
    """Gives a function that waits for the tests. A large repository's are found on another core."""
    base, head = change.base, change.head
    head.snapshot.complete()
    if processes_for(head, len(head.snapshot.sources())) == 1:
        yield partial(tests_for_change, change)
        return
    with closing(Task(partial(_tests_for_diffs, change.diffs), base, head)) as task:
        yield task.result


def _tests_for_diffs(diffs: Sequence[FileDiff], base: Graph, head: Graph) -> SelectedTests:
    return tests_for_change(Comparison(base, head, diffs))


class _Start:
    """The edges from which the walk for a change sets out."""

    def __init__(self, change: Comparison) -> None:
        self._change = change
        self._loading = change.head.selector.loading
        # Importers fail when a name goes, and defaults and annotations are evaluated on import.
        outward = [pair for pair in change.pairs if pair.change not in ("body", "added")]
        self._reshaped = {node.file for pair in outward for node in (pair.old, pair.new) if node}

    def of(self, edit: FilePair) -> Iterator[Edge]:
        diff = edit.diff
        is_gone = diff.status in ("deleted", "renamed")
        for path in dict.fromkeys([diff.path, diff.old_path]):
            yield from self._loading.changed(path)
        if roles.is_documentation(diff.path) and roles.is_documentation(diff.old_path):
            return
        if is_gone or (edit.old in self._reshaped and not links_by_import(diff.path)):
            yield from self._former_loaders(diff.old_path)
        if diff.status != "deleted":
            functions = self._edited_functions(edit)
            yield from [Edge(Loaded(diff.path))] if functions is None else functions

    def _former_loaders(self, path: str) -> Iterator[Edge]:
        """Head no longer shows who used a file, or a name, that is gone."""
        snapshot, before = self._change.head.snapshot, self._change.base.selector.loading
        edges = list(before.loaders(path))
        if Edge(LoadedByName(path)) in edges:
            edges.remove(Edge(LoadedByName(path)))
            edges += before.other_loaders(path)
        for step, reason, _ in edges:
            if isinstance(step, Discovered | Requested):
                yield Edge(step)
                continue
            step = step.outer if isinstance(step, Inner) else step
            if (loader := step.file.path if isinstance(step, Node) else step.path) in snapshot:
                yield Edge(step if isinstance(step, Selected) else Loaded(loader), reason)

    def _loads_alike(self, old: File, new: File) -> bool:
        """Whether importing the file still does the same, as far as its outline shows."""
        if not links_by_import(new.path) or old.facts.problem or {old, new} & self._reshaped:
            return False
        return _compiles(new) or not _compiles(old)

    def _edited_functions(self, edit: FilePair) -> list[Edge] | None:
        """The definitions around the edits. None unless they are all inside functions."""
        old, new = edit.old, edit.new
        if not old or not new or edit.diff.status != "modified" or not self._loads_alike(old, new):
            return None
        edges: list[Edge] = []
        for row in edit.diff.numbered():
            if row.mark == " ":
                continue
            file, line = (new, row.new) if row.new else (old, row.old or 0)
            function = _function_around(file, line)
            if function is None and _is_comment_or_blank(file, line, row.text):
                continue
            if function and file is old:
                function = self._change.new_node(function)
            if function is None:
                return None
            edges.append(self._loading.running.edge_to(new.path, function.definition.line))
        return edges or None


def _is_comment_or_blank(file: File, line: int, text: str) -> bool:
    """A line of a long string, such as a heading in Markdown, can look like a comment."""
    looks_so = not text.strip() or COMMENT.match(text)
    return bool(looks_so) and not syntax_of(file).tokens(line, line)


def _compiles(file: File) -> bool:
    """The grammar accepts more than the language does, such as `await` in a plain function."""
    compiler = load_part(file.language, "strict_parser")
    try:
        with warnings.catch_warnings(action="ignore"):
            return not compiler or bool(compiler("\n".join(source_lines(file)).lstrip("\ufeff")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _function_around(file: File, line: int) -> Node | None:
    """The innermost one. The decorators and first line of an inner one belong to the outer."""
    found = None
    for index, each in enumerate(file.definitions):
        if each.kind in CALLABLE_KINDS and each.line <= line <= each.end:
            is_inside = found is None or (each.name and each.line < line)
            found = file.node(index) if is_inside else found
    return found
