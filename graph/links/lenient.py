"""The snapshot of a linked repository, whose mirror or clone may have changed or gone.

Invariant: what cannot be read of it counts as absent and is reported. It never fails a question
about another repository.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ...indexer.base.errors import UserError
from ...indexer.facts import Facts
from ..store.snapshot import Among, Snapshot

T = TypeVar("T")


class LenientSnapshot(Snapshot):
    failure: UserError | None = None

    def read_as_saved(self, path: str) -> bytes | None:
        return self._or_else(None, super().read_as_saved, path)

    def facts(self, path: str) -> Facts | None:
        return self._or_else(None, super().facts, path)

    def prepare(self, paths: Iterable[str]) -> None:
        self._or_else(None, super().prepare, paths)

    def defining(self, name: str, among: Among = None, shape: str = "") -> list[str]:
        return self._or_else([], super().defining, name, among, shape)

    def defining_in(self, folder: str, name: str) -> list[str]:
        return self._or_else([], super().defining_in, folder, name)

    def mentioning(self, name: str, among: Among = None, shape: str = "") -> list[str]:
        return self._or_else([], super().mentioning, name, among, shape)

    def those_mentioning(self, name: str, paths: list[str]) -> list[str]:
        return self._or_else([], super().those_mentioning, name, paths)

    def texts_holding(self, name: str) -> list[str]:
        return self._or_else([], super().texts_holding, name)

    def may_mention(self, name: str) -> list[str]:
        return self._or_else([], super().may_mention, name)

    def _or_else(self, default: T, ask: Callable[..., T], *arguments: object) -> T:
        try:
            return ask(*arguments)
        except UserError as error:
            self.failure = error
            return default
