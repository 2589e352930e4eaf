"""SQL, in its own files and in strings: DDL provides tables and columns, and queries use them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import msgpack

from ...indexer.data_facts import SqlFacts
from ...indexer.facts import JOINED, QUOTED, TEXT
from ...indexer.languages import SQL, format_reader
from ..bindings.columns import COLUMN, Schema, in_running_order
from ..bindings.expressions import HOLE, Expression
from ..bindings.model import Consumer, Provider
from ..bindings.names import holding_word, literals, placed
from ..bindings.rules import (
    ConsumesInFiles,
    ConsumesInSources,
    ProvidesInFiles,
    ProvidesInSources,
)
from ..paths import MIGRATIONS, is_migration
from ..resolve.files import Codebase
from ..resolve.memo import remembered

SQL_FILES = r"(?i)\.(sql|ddl)$"
_UNDOING_FILE = re.compile(r"(?i)[/._-](down|undo|rollback|revert)[./_]|/U\d[\d._]*__")
# Where goose, dbmate, sql-migrate and Play start the part that undoes a migration.
_UNDOING_PART = re.compile(rb"(?im)^(?:--|#)[ -]*(?:\+goose |\+?migrate[: ]|!)downs?\b")
_NUMBERED = re.compile(r"(?i)/v?\d[^/]*$")
_QUERY = re.compile(r"(?i)(\s|\\n|\()*(select|with|insert|replace|update|delete)\s")
_DDL = re.compile(r"(?i)\b(create|alter)\s[\w\s]{0,24}\b(table|view)\b")
# No statement, but a piece that code looks for in one: `create table orders`.
_ONLY_A_NAME = re.compile(r"""(?i)\s*create\s[\w\s]*table\s+[\w.`"\\\[\]]+\s*""")
_DDL_VERB = re.compile(rb"create\s|alter\s")
_OF_ENTITIES = re.compile(r"(?i:from|update)\s+[A-Z][a-z]")
_UNKNOWN = "unknown_part"


def _of_file(codebase: Codebase, path: str) -> SqlFacts:
    snapshot = codebase.snapshot
    facts, problem = snapshot.parsed(SQL, _UNDOING_PART.split(snapshot.read(path) or b"")[0])
    return SqlFacts() if problem else msgpack.decode(facts, type=SqlFacts)


def _series(path: str) -> str:
    """Equal for the files that run one after another."""
    if folder := MIGRATIONS.match(path):
        return folder[0]
    return path.rpartition("/")[0] + "/" if _NUMBERED.search(f"/{path}") else path


@remembered
def _schema(codebase: Codebase, series: str) -> Schema:
    paths = codebase.paths_matching(SQL_FILES)
    paths = [p for p in paths if _series(p) == series and not _UNDOING_FILE.search(f"/{p}")]
    return Schema(
        (path, change)
        for path in in_running_order(paths)
        for change in _of_file(codebase, path).changes
    )


def _provided_by_file(top: Expression) -> Iterator[Provider]:
    schema = _schema(top.file.rules.codebase, _series(top.file.path))
    return schema.provided_in(top) if schema else iter(())


def _used_by_file(top: Expression) -> Iterator[Consumer]:
    """A migration ran on the schema of its time."""
    if _series(path := top.file.path) == path:
        for use in _of_file(top.file.rules.codebase, path).uses:
            yield _consumer(use.tables, use.column, top.on_line(use.line))


def _consumer(tables: tuple[str, ...], column: str, at: Expression) -> Consumer:
    key = ",".join(tables) + (f".{column}" if column else "")
    is_known = all(table and _UNKNOWN not in table for table in tables)
    return Consumer(COLUMN, key, at, exact=is_known)


def _start(literal: Expression) -> str:
    while literal.term.op == JOINED and literal.term.arguments:
        literal = literal.part(literal.term.arguments[0])
    return literal.term.keywords[0] if literal.term.op == TEXT else ""


@lru_cache(1024)
def read(text: str) -> SqlFacts:
    """Of a string as the source writes it. A part that is not known is a name, or else nothing."""
    text = re.sub(r"\\[nrt\n]", lambda found: "\n" if "\n" in found[0] else " ", text)
    text = re.sub(r"\\(['\"`])", r"\1", text)
    for filling in (_UNKNOWN, " ") if HOLE in text else ("",):
        found = format_reader(SQL).read(text.replace(HOLE, filling))
        if found.uses or found.changes:
            return found
    return SqlFacts()


def _used_by_strings(top: Expression) -> Iterator[Consumer]:
    if is_migration(top.file.path):
        return
    has_entities = top.file.rules.family == "jvm"  # JPQL looks like SQL, but names classes
    for literal in literals(top):
        for text in literal.texts if _QUERY.match(_start(literal)) else ():
            for use in () if has_entities and _OF_ENTITIES.search(text) else read(text).uses:
                at = placed(literal, use.column or use.tables[0], skipped=use.line - 1)
                yield _consumer(use.tables, use.column, at)


def _provided_by_strings(top: Expression) -> Iterator[Provider]:
    """Only what they create counts, since the order in which code runs is not known."""
    if not _DDL_VERB.search(top.file.facts.term_table.rows.lower()):  # It spares decoding them.
        return
    changes = [
        (change, literal)
        for literal in literals(top)
        if _DDL.search(_start(literal))
        for text in literal.texts[:1]
        if not _ONLY_A_NAME.fullmatch(text)
        for change in read(text).changes
        if change.action in ("create", "add")
    ]
    for change, literal in changes:
        name = change.name if change.action == "add" else change.table
        at = placed(literal, name, skipped=change.line - 1)
        yield Provider(COLUMN, f"{change.table}.{name}" if change.action == "add" else name, at)


def _with_ddl(codebase: Codebase) -> list[str]:
    snapshot = codebase.snapshot
    paths = [path for word in ("TABLE", "table") for path in snapshot.may_mention(QUOTED + word)]
    verbs = ("CREATE", "create", "ALTER", "alter")
    return [path for verb in verbs for path in snapshot.those_mentioning(QUOTED + verb, paths)]


RULES = (
    ProvidesInFiles(COLUMN, SQL_FILES, _provided_by_file),
    ProvidesInSources(COLUMN, _with_ddl, _provided_by_strings),
    ConsumesInFiles(COLUMN, SQL_FILES, _used_by_file),
    ConsumesInSources(COLUMN, holding_word, _used_by_strings),
)
