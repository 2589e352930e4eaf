"""The tables and columns of `db/schema.rb` and of Rails' migrations."""

import re
from collections.abc import Iterator

from ...indexer.data_facts import SchemaChange
from ..bindings.columns import COLUMN, columns_in, in_running_order
from ..bindings.expressions import Expression
from ..bindings.model import Provider
from ..bindings.names import strings
from ..bindings.rules import ProvidesInFiles
from ..languages.common.checks import word_set

_ON_A_TABLE = word_set(
    """
    column string text integer bigint float decimal numeric datetime timestamp timestamptz time date
    binary blob boolean json jsonb uuid inet citext hstore enum virtual serial primary_key
    references belongs_to timestamps remove remove_references rename
    """
)
_VERSION = re.compile(rb"define\(:?version(?::| =>) (\d+(?:_\d+)*)")


def _changes(top: Expression) -> Iterator[SchemaChange]:
    """A call on a block's value is about the last table that was named."""
    table = ""
    for call in top.sites():
        if not call.is_call or _undoes(call):
            continue
        name, given = call.name, [word.text for word in strings(*call.arguments)]
        if name in ("create_table", "change_table") and given:
            table = given[0]
            if name == "create_table":
                yield SchemaChange("create", table, "", call.line)
                if call.argument(None, "id").text != "false":
                    yield SchemaChange("add", table, "id", call.line)
        elif name.startswith(("add_", "remove_", "rename_", "drop_")) and given:
            yield from _table_change(name, given[0], given[1:], call.line)
        elif name in _ON_A_TABLE and call.receiver and not call.receiver.name:
            yield from _column_change(name, table, given, call.line)


def _undoes(call: Expression) -> bool:
    around = [call.owner, *call.enclosing_calls]
    return any(each and each.name in ("down", "revert") for each in around)


def _table_change(name: str, table: str, given: list[str], line: int) -> Iterator[SchemaChange]:
    verb, _, what = name.partition("_")
    if what == "table":
        yield SchemaChange("rename" if given else "drop", table, "".join(given[:1]), line)
    elif what in ("column", "columns", "reference", "timestamps"):
        given = given if verb == "rename" or what == "columns" else given[:1]
        yield from _column_change(what if verb == "add" else f"{verb}_{what}", table, given, line)


def _column_change(name: str, table: str, given: list[str], line: int) -> Iterator[SchemaChange]:
    if name.endswith("timestamps"):
        given = ["created_at", "updated_at"]
    elif name.endswith(("reference", "references", "belongs_to")):
        given = [f"{each}_id" for each in given]
    elif name == "column":
        given = given[:1]
    for position, column in enumerate(given):
        is_dropped = name.startswith("remove") or (name.startswith("rename") and not position)
        yield SchemaChange("drop" if is_dropped else "add", table, column, line)


def _provided(top: Expression) -> Iterator[Provider]:
    """From the dumped schema, and from the migrations that are newer."""
    snapshot, folder = top.file.rules.snapshot, top.file.path.rpartition("db/")[0] + "db"
    paths = snapshot.under(folder)
    dumps = [path for path in paths if path.endswith(("schema.rb", "structure.sql"))]
    migrations = in_running_order(snapshot.under(f"{folder}/migrate"))
    if dumps:
        version = _VERSION.search(snapshot.read(f"{folder}/schema.rb") or b"")
        migrations = [path for path in migrations if version and _number(path) > int(version[1])]
    return columns_in(top, [*dumps, *migrations], _changes)


def _number(migration: str) -> int:
    found = re.search(r"/(\d+)_[^/]*$", migration)
    return int(found[1]) if found else 0


RULES = (ProvidesInFiles(COLUMN, r"(^|/)db/(\w*schema\.rb|migrate/.*\.rb)$", _provided),)
