"""What the watch remembers between polls: seen pull requests, pauses and cursors."""

from collections.abc import Collection, Mapping
from typing import TypeVar

import msgspec
from msgspec import Struct

from ..history.database import Database
from .records import SeenPull

Value = TypeVar("Value")


class CommentCursor(Struct, frozen=True):
    """How far a repository's comments are read. It exists from the first sight of its pulls."""

    first_sight: float
    since: float  # by the forge's clock, once there has been a comment
    last_id: int = 0


class WatchState:
    """Notes are small JSON values, by kind and by a repository's key or another name."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, kind: str, name: str, shape: type[Value]) -> Value | None:
        sql = "SELECT value FROM watch_notes WHERE kind = ? AND name = ?"
        found = self._database.rows(sql, [kind, name])
        return msgspec.json.decode(found[0][0], type=shape) if found else None

    def notes(self, kind: str, shape: type[Value]) -> dict[str, Value]:
        found = self._database.rows("SELECT name, value FROM watch_notes WHERE kind = ?", [kind])
        return {name: msgspec.json.decode(value, type=shape) for name, value in found}

    def keep(self, kind: str, name: str, value: object) -> bool:
        """None removes the note. Says whether that changed anything, and writes only then."""
        if self.note(kind, name, object) == msgspec.to_builtins(value):
            return False
        with self._database.writing() as connection:
            connection.execute("DELETE FROM watch_notes WHERE kind = ? AND name = ?", (kind, name))
            if value is not None:
                row = (kind, name, msgspec.json.encode(value).decode())
                connection.execute("INSERT INTO watch_notes VALUES (?, ?, ?)", row)
        return True

    def seen(self, repo: str) -> dict[int, SeenPull]:
        sql = "SELECT pull, head, labelling, target FROM pulls WHERE repo = ?"
        return {pull: SeenPull(*rest) for pull, *rest in self._database.rows(sql, [repo])}

    def see(self, repo: str, pulls: Mapping[int, SeenPull], gone: Collection[int] = ()) -> None:
        if pulls or gone:
            with self._database.writing() as connection:
                rows = [
                    (repo, number, each.head, each.labelling, each.target)
                    for number, each in pulls.items()
                ]
                connection.executemany("INSERT OR REPLACE INTO pulls VALUES (?, ?, ?, ?, ?)", rows)
                sql = "DELETE FROM pulls WHERE repo = ? AND pull = ?"
                connection.executemany(sql, [(repo, number) for number in gone])

    def forget_all_but(self, repos: Collection[str], channels: Collection[str]) -> None:
        """One that is watched again starts afresh, so what happened meanwhile is not reviewed."""
        for channel in self.notes("slack", str).keys() - set(channels):
            self.keep("slack", channel, None)
        for repo in self.notes("cursor", CommentCursor).keys() - set(repos):
            self.keep("cursor", repo, None)
            self.see(repo, {}, self.seen(repo))
