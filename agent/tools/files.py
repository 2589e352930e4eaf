"""The tools that need only git: reading, searching, listing, the diff and the log."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, islice

from pathspec import GitIgnoreSpec

from ...graph.answers import Symbol
from ...graph.paths import is_test
from ...graph.queries.symbols import AmbiguousSymbol, NoDefinition
from ...indexer.base.errors import UserError
from ...indexer.base.globs import choices, is_glob
from ...indexer.base.text import one_line, plural, some_of
from ...indexer.languages import language_of
from ...indexer.sources import is_notebook
from ..redact import without_private_keys
from .arguments import flag, number, text
from .catalogue import OFFSET, Scope, limit, tool
from .diff_text import LEGEND, diff_page, heading
from .ledger import Read
from .listing import ListingRow, ResultListing, RowLocation, line_row
from .page import LONG_LINE, PageLine, ResultPage
from .search import search, unsearched_notes
from .view import NoSuchPath, View, Withheld, tidy

_PAGE_LINES = 400
_RANKED_MATCHES = 20_000  # matches past these keep git's order
_BODY_LINES = 4
_CREDIT = re.compile(r"(?i)[a-z-]+-by: |change-id: ")  # trailers that say nothing about the code
# An ambiguous name shows all its definitions if they are this few, with this few lines in all.
_MOST_DEFINITIONS = 4
_SHORT_DEFINITIONS = 150
_LOCAL_FILES = 20  # that are parsed in search of a local function
_PATH_AND_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[-:]L?(\d{1,9}))?")

FILE = text("A file's path from the root of the repository.", required=True)


@tool(
    f"Read a file with line numbers: a range of lines, or else its first {_PAGE_LINES}. Ask for "
    "the range you need, wide enough to hold the whole function.",
    path=text("A file's path from the root of the repository."),
    start_line=number("First line, counted from 1."),
    end_line=number("Last line, included."),
    symbol=text("Read this whole definition in place of a range: `name` or `Class.method`."),
)
def read_file(
    scope: Scope, path: str, start_line: int, end_line: int, symbol: str = ""
) -> ResultPage:
    view = scope.view
    if not (path or symbol):
        raise UserError("`path` is missing: a file's path from the root of the repository.")
    if path not in view.graph.snapshot and (written := _PATH_AND_LINES.fullmatch(path)):
        path, start_line = written[1], start_line or int(written[2])
        end_line = end_line or int(written[3] or 0)
    if not symbol or (path and start_line):
        return _range_page(view, view.file(path), "", start_line, end_line)
    qualified = path and not re.search(r"(?<!:):(?!:)", symbol)
    query = f"{view.file(path)}:{symbol}" if qualified else symbol
    try:
        found = view.graph.symbol(query)
    except AmbiguousSymbol as error:
        return _several_definitions(scope, query, error)
    except NoDefinition as error:
        return _local_function(view, query, error)
    notes = view.graph.passed_over(query)
    view = view if found.repo == view.repo else scope.related(found.repo)
    about = f" ({found.kind} {found.symbol})"
    start_line, end_line = start_line or found.start, end_line or found.end
    page = _range_page(view, view.file(found.path), about, start_line, end_line)
    return page._replace(notes=notes)


def _several_definitions(scope: Scope, query: str, error: AmbiguousSymbol) -> ResultPage:
    if len(error.candidates) > _MOST_DEFINITIONS:
        raise error
    several = scope.view.graph.find(query).symbols
    if sum(each.end - each.start + 1 for each in several) > _SHORT_DEFINITIONS:
        raise error
    return ResultPage(
        f"{query} has {len(several)} definitions",
        _definitions(scope, several),
        more=lambda _: "Cut here. Read the rest by path and lines.",
    )


def _local_function(view: View, query: str, error: NoDefinition) -> ResultPage:
    """A function in a local variable is no symbol of the graph, but a model takes it for one."""
    from ...graph.queries.local_functions import local_functions

    graph = view.graph
    path, _, name = query.rpartition(":")
    paths = [path]
    if not path:
        word = name.rpartition(".")[2]
        hits = graph.repository.grep(graph.revision.tree, rf"\b{re.escape(word)}\s*(:[^=]*)?=[^=]")
        holders = {match.path for match in hits.matches}
        paths = sorted(holders, key=lambda path: (_rank(path), path))[:_LOCAL_FILES]
    with graph.lock:
        files = graph.codebase.files([path for path in paths if path in graph.snapshot])
        found = list(local_functions(files, name))
    if not found:
        raise error
    first, *others = found
    page = _range_page(view, first.path, f" (local {first.qualified})", first.start, first.end)
    places = some_of([f"{each.path}:{each.start}" for each in others], 5)
    return page._replace(notes=[f"Others of that name: {places}."] if others else [])


def _range_page(view: View, path: str, about: str, start_line: int, end_line: int) -> ResultPage:
    name = one_line(path) + about + (" in base" if view.side == "base" else "")
    if (lines := view.lines(path)) is None:
        raise UserError(f"{name} is a binary file.")
    if not lines:
        return ResultPage(f"{name} is empty.")
    start = max(start_line, 1)
    if start > len(lines):
        raise UserError(f"{name} has {plural(len(lines), 'line')}, so no line {start}.")
    if 0 < end_line < start:
        raise UserError(f"end_line {end_line} is before start_line {start}. Both are line numbers.")
    page_lines = len(lines) if is_notebook(path) else _PAGE_LINES  # Its outputs take no room.
    end = min(end_line or start + page_lines - 1, len(lines))
    return ResultPage(
        f"{name}, {plural(len(lines), 'line')} in the file",
        _numbered(view, path, lines, range(start, end + 1)),
        more=lambda at: f"Stopped before line {at}. Go on with start_line={at}.",
        after=end + 1 if not end_line and end < len(lines) else None,
        width=LONG_LINE if start < end else max(LONG_LINE, 2 * len(lines[start - 1])),
    )


def _numbered(view: View, path: str, lines: list[str], numbers: range) -> Iterator[PageLine]:
    """A notebook's outputs read as empty lines. Each run of them is shown as one line."""
    is_squeezed = is_notebook(path)
    for _, group in groupby(numbers, lambda at: 0 if is_squeezed and not lines[at - 1] else at):
        run = list(group)
        shown = Read(view.repo, view.side, path, run[0], run[-1])
        yield PageLine(f"{run[0]}| ", lines[run[0] - 1], (shown,), run[0])


def _definitions(scope: Scope, symbols: list[Symbol]) -> Iterator[PageLine]:
    for each in symbols:
        view = scope.view if each.repo == scope.view.repo else scope.related(each.repo)
        yield PageLine(f"--- {one_line(each.path)} ({each.kind} {one_line(each.symbol)})")
        lines = (view.lines(each.path) or [])[each.start - 1 : each.end]
        for at, code in enumerate(lines, each.start):
            yield PageLine(f"{at}| ", code, (Read(view.repo, view.side, each.path, at, at),))


@tool(
    "Search the text of all files, a line at a time. Gives `path:line: text`, source files before "
    "tests and other files. It also finds what no code refers to by name: strings, config keys, "
    "SQL, templates and docs.",
    pattern=text(
        "A Perl-style regular expression, such as `retry_(count|limit)\\b`.", required=True
    ),
    path=text("Search only this file or folder."),
    glob=text("Search only files that match, such as `*.py`. A leading `!` leaves them out."),
    fixed=flag("Take the pattern as plain text."),
    ignore_case=flag("Match upper and lower case alike."),
    context=number(
        "Lines to show on each side of a match, up to 10. Each passage then stands under its "
        "path, with `12> ` before a matching line and `13| ` before the others.",
        high=10,
    ),
    limit=limit(50),
    offset=OFFSET,
)
def grep(
    scope: Scope,
    pattern: str,
    path: str,
    glob: str,
    fixed: bool,
    ignore_case: bool,
    context: int,
    limit: int,
    offset: int,
) -> ResultPage:
    view = scope.view
    globs = _globs(view, path, glob)
    found = search(
        view.graph.repository,
        view.tree_to_search(pattern, globs),
        pattern,
        globs,
        fixed=fixed,
        ignore_case=ignore_case,
        limit=max(_RANKED_MATCHES, offset + limit),
    )
    matches, total = found.matches, found.total
    matches[:_RANKED_MATCHES] = sorted(matches[:_RANKED_MATCHES], key=lambda m: _rank(m.path))
    rows = [
        line_row(RowLocation(view.repo, m.path, m.line), m.text) for m in matches[: offset + limit]
    ]
    title = plural(total, "matching line") + _searched(globs)
    hint = not total and not fixed and re.search(r"\\\||\w\(.*\)|\w\[.*\]|\$\w", pattern)
    notes = ["( ) [ ] $ and | are operators unless a backslash precedes them."] if hint else []
    notes += unsearched_notes(found, view.graph.revision)
    page = scope.page(ResultListing(((title, ""),), rows, total, notes), offset, limit)
    if not context:
        return page
    hits = {(match.path, match.line) for match in matches}
    return page._replace(lines=_with_context(page.lines, hits, view, context))


def _searched(globs: list[str]) -> str:
    wanted = ", ".join(one.removeprefix("/") for one in globs if not one.startswith("!"))
    unwanted = ", ".join(one.removeprefix("!") for one in globs if one.startswith("!"))
    where = f" in {wanted}" if wanted else ""
    return f"{where} outside {unwanted}" if unwanted else where


def _with_context(
    matches: Iterable[PageLine], hits: set[tuple[str, int]], view: View, reach: int
) -> Iterator[PageLine]:
    """Each match as a numbered passage. One that touches the last goes on from it."""
    last_path, last_line = "", 0
    for match in matches:
        if not match.shows:
            yield match
            continue
        path, at = match.shows[0].path, match.shows[0].start
        lines, start = view.lines(path) or [], max(at - reach, 1)
        if path == last_path and start <= last_line + 1:
            start = last_line + 1
        else:
            yield PageLine(f"--- {one_line(path)}", resume=match.resume)
        last_path, last_line = path, min(at + reach, len(lines))
        for line in range(start, last_line + 1):
            shown = Read(view.repo, view.side, path, line, line)
            mark = ">" if (path, line) in hits else "|"
            yield PageLine(f"{line}{mark} ", lines[line - 1], (shown,), match.resume)


def _globs(view: View, path: str, glob: str) -> list[str]:
    globs = [one.strip() for one in re.split(r",(?![^{]*\})", glob) if one.strip()]
    if is_glob(path):
        return [path, *globs]
    if not (path := view.path(path)):
        return globs
    wanted = [one for one in globs if not one.startswith("!")]
    unwanted = [one for one in globs if one.startswith("!")]
    if path in view.graph.snapshot or not wanted:
        return [f"/{path}", *unwanted]
    folder = re.sub(r"[\[\]?*\\]", r"\\\g<0>", path)
    inside = [one if one.startswith(path + "/") else f"{folder}/**/{one}" for one in wanted]
    return inside + unwanted


@lru_cache(maxsize=16)  # matches come file by file
def _rank(path: str) -> tuple[bool, bool]:
    return language_of(path) is None, is_test(path)


@tool(
    "List a folder: its subfolders, each with the number of files below it, then its files.",
    path=text("A folder's path. Leave it out for the root."),
    offset=OFFSET,
)
def list_dir(scope: Scope, path: str, offset: int) -> ResultPage:
    folder, snapshot = scope.view.path(path), scope.view.graph.snapshot
    if folder in snapshot:
        raise UserError(f"{one_line(folder)} is a file. read_file shows it.")
    below = [known[len(folder) :].lstrip("/").partition("/") for known in snapshot.under(folder)]
    folders = Counter(name for name, slash, _ in below if slash)
    names = [f"{name}/ ({plural(count, 'file')})" for name, count in folders.items()]
    names += [name for name, slash, _ in below if not slash]
    title = f"{one_line(folder) or '.'}/: {plural(len(names), 'entry', 'entries')}"
    return _names(scope, title, names, offset, 200)


@tool(
    "Find files by their path, without reading them.",
    pattern=text(
        "A glob such as `*.proto` or `src/**/test_*.py`, or any part of a path.", required=True
    ),
    limit=limit(100),
    offset=OFFSET,
)
def find_files(scope: Scope, pattern: str, limit: int, offset: int) -> ResultPage:
    paths, part = scope.view.graph.snapshot.paths, tidy(pattern).lower()
    found = [path for path in paths if part in path.lower()]
    if not found:
        try:
            found = list(GitIgnoreSpec.from_lines(choices(tidy(pattern))).match_files(paths))
        except (ValueError, re.error):
            raise UserError(f"{pattern} is not a valid glob. Try a part of the name.") from None
    found.sort(key=lambda path: (part not in path.rpartition("/")[2].lower(), _rank(path)))
    return _names(scope, f"{plural(len(found), 'file')} for {pattern}", found, offset, limit)


def _names(scope: Scope, title: str, names: list[str], offset: int, count: int) -> ResultPage:
    rows = [ListingRow(((one_line(name), ""),)) for name in names[: offset + count]]
    return scope.page(ResultListing(((title, ""),), rows, len(names)), offset, count)


@tool(
    "Show the change under review. With a file's path, its diff; without, the changed files. "
    + LEGEND,
    on_change=True,
    path=text("A changed file, or a folder to list the changed files in."),
    offset=number("Where to go on, as a cut result tells you."),
)
def get_diff(scope: Scope, path: str, offset: int) -> ResultPage:
    assert scope.base
    if scope.head.withholds(path := tidy(path)):
        raise Withheld(path)
    by_path = {d.old_path: d for d in scope.diffs} | {d.path: d for d in scope.diffs}
    if diff := by_path.get(path) or {one_line(p): d for p, d in by_path.items()}.get(path):
        page = diff_page(diff, scope.head, scope.base)
        lines = islice(page.lines, offset, None)
        if (first := next(lines, None)) is None and offset:
            raise UserError(f"offset={offset} is past the end of this diff.")
        return page._replace(lines=chain([first], lines) if first else ())
    names = [heading(d) for d in scope.diffs if not path or d.path.startswith(path + "/")]
    if path and not names:
        raise UserError(
            f"{one_line(scope.head.path(path))} is not changed. "
            "get_diff without a path lists the files that are."
        )
    return _names(scope, plural(len(names), "changed file"), names, offset, 500)


@tool(
    "List recent commits with their messages, newest first. Use it to learn why code is as it is, "
    "or whether a change undoes an earlier fix.",
    path=text("Only the commits that touched this file or folder."),
    limit=number("Most commits to list (default 10).", 10, low=1, high=100),
    offset=OFFSET,
)
def git_log(scope: Scope, path: str, limit: int, offset: int) -> ResultPage:
    graph, missing = scope.view.graph, None
    try:
        path = scope.view.path(path)
    except NoSuchPath as error:  # A deleted file has a history too.
        path, missing = tidy(path), error
    end = offset + limit
    commits, shallow = graph.repository.log(graph.revision.commit, path or None, limit=end + 1)
    if missing and not commits:
        raise missing
    lines = []
    for at, commit in enumerate(commits[offset:end], offset):
        label = f"{commit.sha[:10]} {commit.date[:10]} {commit.author}: "
        body = [line.rstrip() for line in without_private_keys(commit.body).split("\n")]
        body = [line for line in body if line and not _CREDIT.match(line)]
        if len(body) > _BODY_LINES:
            body = [*body[:_BODY_LINES], "[...]"]
        lines += [
            PageLine(label, commit.subject.rstrip(), resume=at),
            *(PageLine("  ", b, resume=at) for b in body),
        ]
    return ResultPage(
        plural(len(commits[offset:end]), "commit") + (f" to {one_line(path)}" if path else ""),
        lines,
        ["Older commits exist, but have not been fetched."] if shallow else [],
        "For older commits, use offset={}.".format,
        after=end if len(commits) > end else None,
        width=200,
    )


TOOLS = (read_file, grep, list_dir, find_files, get_diff, git_log)
