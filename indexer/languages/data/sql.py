"""SQL: the tables and columns that statements define, drop and use."""

import logging
from collections.abc import Iterator

from msgspec import msgpack
from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from ...base.text import decode
from ...data_facts import ANY, SchemaChange, SqlFacts, TableUse
from ...facts import Packed
from ..common.literals import words_in

# A text does not say which it is written in.
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "oracle")
_QUERIES = (exp.Select, exp.Update, exp.Delete, exp.Insert)
_CHANGING_SCHEMA = ("CREATE", "ALTER", "DROP", "RENAME", "DO", "IF", "BEGIN", "EXEC", "EXECUTE")
_USING_SCHEMA = ("SELECT", "WITH", "INSERT", "REPLACE", "UPDATE", "DELETE")
_MOST_TOKENS = 4000  # of a query; a longer one is a dump of rows

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # It warns of each statement it skips.


def extract(data: bytes) -> Packed:
    """Its facts are SqlFacts."""
    return Packed(msgpack.encode(read(decode(data))), [], [])


def read(text: str) -> SqlFacts:
    facts = SqlFacts()
    statements = _statements(text)
    if statements is None:
        return SqlFacts(_unread(text, 1))
    for tokens in statements:
        word, line = tokens[0].text.upper(), tokens[0].line
        if word not in _CHANGING_SCHEMA and (word not in _USING_SCHEMA or tokens[_MOST_TOKENS:]):
            continue
        written = text[tokens[0].start : tokens[-1].end + 1]
        if statement := _parsed("\n" * (line - 1) + written):
            facts.changes += _changes(statement)
            facts.uses += _uses(statement)
        elif word in _CHANGING_SCHEMA:
            facts.changes += _unread(written, line)
    return facts


def _statements(text: str) -> list[list[Token]] | None:
    for name in _DIALECTS:
        try:
            tokens = Dialect.get_or_raise(name).tokenize(text)
        except SqlglotError:
            continue
        found: list[list[Token]] = [[]]
        for token in tokens:
            if token.token_type == TokenType.SEMICOLON:
                found.append([])
            else:
                found[-1].append(token)
        return [statement for statement in found if statement]
    return None


def _parsed(text: str) -> exp.Expr | None:
    """By the first dialect that understands the whole statement."""
    for name in _DIALECTS:
        try:
            [found] = Dialect.get_or_raise(name).parse(text)
        except (SqlglotError, ValueError, RecursionError):
            continue
        if isinstance(found, exp.Expr) and not found.find(exp.Command):
            return found
    return None


def _unread(text: str, line: int) -> list[SchemaChange]:
    words = sorted(words_in(text.lower().encode(errors="replace")))
    if "create" not in words or not {"table", "view"}.intersection(words):
        return []
    return [SchemaChange("unread", "", word, line) for word in words]


def _line(node: exp.Expr) -> int:
    name = node if isinstance(node, exp.Identifier) else node.this
    return name.meta.get("line", 0) if isinstance(name, exp.Expr) else 0


def _changes(statement: exp.Expr) -> Iterator[SchemaChange]:
    if str(statement.args.get("kind")).upper() not in ("TABLE", "VIEW"):
        return
    if isinstance(statement, exp.Drop):
        for table in statement.find_all(exp.Table):
            yield SchemaChange("drop", table.name, "", _line(table))
    elif isinstance(statement, exp.Create) and (table := statement.this.find(exp.Table)):
        listed = statement.this.expressions if isinstance(statement.this, exp.Schema) else []
        takes_more = statement.find(exp.LikeProperty, exp.InheritsProperty, exp.VirtualProperty)
        yield SchemaChange(
            "create", table.name, ANY if takes_more or not listed else "", _line(table)
        )
        for column in listed:
            if isinstance(column, (exp.ColumnDef, exp.Identifier)):
                yield SchemaChange("add", table.name, column.name, _line(column))
    elif isinstance(statement, exp.Alter):
        for action in statement.args.get("actions") or ():
            yield from _alterations(statement.this.name, action)


def _alterations(table: str, action: exp.Expr) -> Iterator[SchemaChange]:
    dropped, added = list[exp.Expr](), list[exp.Expr]()
    if isinstance(action, exp.AlterRename):
        yield SchemaChange("rename", table, action.this.name, _line(action.this))
    elif isinstance(action, exp.RenameColumn):
        dropped, added = [action.this], [action.args["to"]]
    elif isinstance(action, exp.Drop) and str(action.args.get("kind")).upper() == "COLUMN":
        dropped += action.find_all(exp.Column, exp.Table)
    elif old := action.args.get("rename_from"):  # MySQL's CHANGE
        dropped, added = [old], [*action.find_all(exp.ColumnDef)]
    elif isinstance(action, (exp.ColumnDef, exp.Schema)):
        added += action.find_all(exp.ColumnDef)
    yield from [SchemaChange("drop", table, column.name, _line(column)) for column in dropped]
    yield from [SchemaChange("add", table, column.name, _line(column)) for column in added]


def _uses(statement: exp.Expr) -> Iterator[TableUse]:
    own = {each.alias.lower() for each in statement.find_all(exp.CTE)}
    sources: dict[int, dict[str, str]] = {}  # for each query, the table behind each alias
    for source in statement.find_all(exp.Table, exp.Subquery, exp.Unnest, exp.Lateral, exp.Values):
        is_table = isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier)
        query = source.find_ancestor(*_QUERIES)
        if query and (is_table or isinstance(source.parent, (exp.From, exp.Join))):
            table = source.name if is_table and source.name.lower() not in own else ""
            sources.setdefault(id(query), {})[source.alias_or_name.lower()] = table
            if table:
                yield TableUse((table,), "", _line(source))
    for column, alias in _columns(statement):
        tables = _tables_in_reach(column, alias, sources)
        if any(tables) and column.name.isidentifier() and _line(column):
            yield TableUse(tables, column.name, _line(column))


def _columns(statement: exp.Expr) -> list[tuple[exp.Expr, str]]:
    """Each with the alias of its table, if it has one. A label of a result is no column."""
    labels = {each.alias.lower() for each in statement.find_all(exp.Alias)}
    columns: list[tuple[exp.Expr, str]] = [
        (each, each.table.lower()) for each in statement.find_all(exp.Column)
    ]
    columns = [(each, alias) for each, alias in columns if alias or each.name.lower() not in labels]
    if isinstance(statement, exp.Insert) and isinstance(statement.this, exp.Schema):
        columns += [(each, "") for each in statement.this.expressions]
    return columns


def _tables_in_reach(
    column: exp.Expr, alias: str, sources: dict[int, dict[str, str]]
) -> tuple[str, ...]:
    """Those of its own query first, then those of the queries around it."""
    found: list[str] = []
    query = column.find_ancestor(*_QUERIES)
    while query:
        found += [
            table for name, table in sources.get(id(query), {}).items() if alias in ("", name)
        ]
        query = query.find_ancestor(*_QUERIES)
        if (alias and found) or isinstance(query, exp.Insert):
            break
    return tuple(dict.fromkeys(found))
