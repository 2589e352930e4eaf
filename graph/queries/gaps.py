"""What an answer could not read, so that "not known" never prints as "none"."""

from collections.abc import Iterable

from ...indexer.base.text import one_line, some_of
from ...indexer.facts import PARTLY_PARSED
from ...indexer.file_kinds import format_of, is_code
from ...indexer.git.repository import Revision
from ...indexer.languages import is_basic, language_of
from ...indexer.manifests.problems import syntax_problem
from ..answers import Mention, Unread
from ..store.snapshot import Snapshot

SUBMODULE = "a submodule"
_TOO_LARGE = "too large to search, or missing from a partial clone"
_NAMED = 3


def missing_graph(snapshot: Snapshot, path: str) -> str:
    """Why a file's facts are absent or incomplete; "" if they are whole."""
    if snapshot.language(path) is None:
        return "its language is not supported"
    facts = snapshot.facts(path)
    return facts.problem if facts else "index.exclude leaves it out"


def is_sql(path: str) -> bool:
    return path.lower().endswith((".sql", ".ddl"))


def file_notes(snapshot: Snapshot, path: str) -> list[str]:
    reason = missing_graph(snapshot, path) if path in snapshot else ""
    if reason in ("", PARTLY_PARSED) and is_basic(snapshot.language(path)):
        return [
            f"{path} has only a basic graph: uses are matched by name, and no check reads it."
            + (" It was only partly parsed." if reason else "")
        ]
    if is_sql(path) and snapshot.language(path) is None:
        return [f"In {path}, only tables, columns, views, routines and their uses are read."]
    if reason == PARTLY_PARSED:
        return [f"{path} was only partly parsed, so something in it may be missing."]
    return [f"{path} has no graph: {reason}. It can still be searched."] if reason else []


def unread_manifests(snapshot: Snapshot) -> list[Unread]:
    """Those that the resolver has asked for, and that could not be parsed."""
    problems = {
        path: syntax_problem(path, snapshot.read(path) or b"") or known
        for path, known in sorted(snapshot.manifests_read.items())
    }
    return [
        Unread(path, f"{problem}, so imports that depend on it may be missed")
        for path, problem in problems.items()
        if problem
    ]


def unread_code(snapshot: Snapshot, revision: Revision) -> list[Unread]:
    """Places that may use any symbol, and that no search enters."""
    left_out = [Unread(path, reason) for path, reason in revision.left_out if language_of(path)]
    return [*[Unread(path, SUBMODULE) for path in snapshot.submodules], *left_out]


def unread_texts(snapshot: Snapshot, revision: Revision) -> list[Unread]:
    """The other files that no search enters. They are worth naming only in an empty answer."""
    from ...indexer.git.untracked import NOT_OURS  # Few answers get here.

    found = [Unread(path, _TOO_LARGE) for path in snapshot.texts().unsearched()]
    for path, reason in revision.left_out:
        if reason != NOT_OURS and not language_of(path) and may_hold_a_use(path):
            found.append(Unread(path, reason))
    return found


def may_hold_a_use(path: str) -> bool:
    """By its name alone. An editor's backup or a shell's history does not."""
    return path.endswith("/") or is_code(path) or format_of(path) in ("template", "config")


def unread_notes(unread: Iterable[Unread]) -> list[str]:
    """A sentence for each reason."""
    by_reason: dict[str, list[str]] = {}
    for each in unread:
        by_reason.setdefault(each.reason, []).append(one_line(each.path))
    return [f"Not read: {some_of(paths, _NAMED)} ({why})." for why, paths in by_reason.items()]


def places_note(sentence: str, places: Iterable[tuple[str, int]]) -> list[str]:
    """The sentence with a few of the places, or nothing if there is none."""
    named = [f"{one_line(path)}:{line}" for path, line in dict.fromkeys(places)]
    more = " and more" if len(named) > _NAMED else ""
    return [f"{sentence}: {', '.join(named[:_NAMED])}{more}."] if named else []


def mentions_note(name: str, mentions: list[Mention]) -> list[str]:
    sentence = f"{one_line(name)} is mentioned in text that the graph does not resolve"
    return places_note(sentence, [(each.path, each.line) for each in mentions])
