"""Tables and columns as keys, such as `orders` and `orders.total`, and what migrations leave."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from ...indexer.data_facts import ANY, SchemaChange
from ..paths import is_migration
from ..resolve.files import Codebase
from ..resolve.memo import remembered
from .expressions import HOLE, Expression
from .model import Consumer, Fit, KeyKind, Provider
from .names import Word
from .tracing import Tracer


class _ColumnKind(KeyKind):
    """Case does not matter. A consumer may list several tables: `orders,customers.total`."""

    def identity(self, provider: Provider) -> Hashable:
        return provider.key.lower()

    def may_withdraw(self, path: str) -> bool:
        return path.endswith(".sql") or is_migration(path)

    def bucket(self, key: str) -> str:
        return super().bucket(key.partition(".")[2])

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        table, _, column = provider.key.lower().partition(".")
        tables, _, wanted = consumer.key.lower().partition(".")
        if table not in tables.split(","):
            return None
        if column == HOLE:
            return Fit("possible")
        return Fit("exact") if column == wanted else None


COLUMN = _ColumnKind("field", "table or column", has_many=True)


def column_use(table: str, word: Word, exact: bool = True) -> Consumer:
    return Consumer(COLUMN, f"{table}.{word.text}", word.at, exact=exact)


class _Written(NamedTuple):
    name: str
    path: str
    line: int


class Schema:
    """What is left after some changes, each part with the place that added it."""

    def __init__(self, changes: Iterable[tuple[str, SchemaChange]]) -> None:
        """`changes` are in the order in which they run, each with its file."""
        # The table itself is its column "".
        self._tables: dict[str, dict[str, _Written]] = {}
        for path, change in changes:
            self._apply(change, _Written(change.name, path, change.line))

    def _apply(self, change: SchemaChange, written: _Written) -> None:
        table, name = change.table.lower(), change.name.lower()
        if change.action == "unread":
            self._tables.setdefault(name, {HOLE: written._replace(name=HOLE)})
        elif change.action == "create":
            self._tables[table] = {"": written._replace(name=change.table)}
            if name == ANY:
                self._tables[table][HOLE] = written._replace(name=HOLE)
        elif change.action == "rename":
            self._tables[name] = self._tables.pop(table, {}) | {"": written}
        elif change.action == "add":
            self._tables.setdefault(table, {}).setdefault(name, written)
        elif name:
            self._tables.get(table, {}).pop(name, None)
        else:
            self._tables.pop(table, None)

    def provided_in(self, top: Expression) -> Iterator[Provider]:
        for table, columns in self._tables.items():
            table = columns[""].name if "" in columns else table
            for column, (name, path, line) in columns.items():
                if path == top.file.path:
                    yield Provider(COLUMN, f"{table}.{name}" if column else name, top.on_line(line))


def in_running_order(paths: Iterable[str]) -> list[str]:
    """`V2__a.sql` comes before `V10__b.sql`."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path))


Reader = Callable[[Expression], Iterable[SchemaChange]]


def columns_in(top: Expression, migrations: list[str], read: Reader) -> Iterator[Provider]:
    """Of the columns that some sources leave if they run in this order, those that one adds."""
    schema = _migrated(top.file.rules.codebase, (top.tracer, tuple(migrations), read))
    return schema.provided_in(top) if schema else iter(())


@remembered
def _migrated(codebase: Codebase, question: tuple[Tracer, tuple[str, ...], Reader]) -> Schema:
    tracer, paths, read = question
    codebase.snapshot.prepare(paths)
    files = codebase.files(list(paths))
    return Schema((file.path, each) for file in files for each in read(Expression(tracer, file)))
