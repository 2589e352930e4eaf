"""What is read from SQL, and from files of settings or translations. These have no graph."""

from typing import Literal

from msgspec import Struct

ANY = "*"  # stands for the keys or columns that are not written in this place


class Key(Struct, array_like=True):
    name: str  # after those of its parents, with dots between them
    line: int


class SchemaChange(Struct, array_like=True):
    """With "create", `name` is ANY if the table has columns that the statement does not list.

    With "add" and "drop" it is the column, or "" to drop the table. With "rename" it is the
    table's new name. "unread" is for each word of a CREATE that was not understood.
    """

    action: Literal["create", "add", "drop", "rename", "unread"]
    table: str
    name: str
    line: int


class TableUse(Struct, array_like=True):
    tables: tuple[str, ...]  # those that the column may belong to; "" for a subquery or function
    column: str  # "" for a use of the table itself
    line: int


class SqlFacts(Struct, array_like=True):
    changes: list[SchemaChange] = []
    uses: list[TableUse] = []
