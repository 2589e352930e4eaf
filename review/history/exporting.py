"""Whole runs as JSON Lines.

Invariant: a review is copied as it is stored, so none of it is parsed and none can be lost.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from ...indexer.base.json_text import to_json
from .database import HistoryError
from .records import Filter
from .store import History

_AT_ONCE = 200  # reviews in memory


def exported(
    history: History, where: Filter, version: int, damaged: Callable[[HistoryError], None]
) -> Iterator[str]:
    """The newest first. `damaged` hears of each run that is left out."""
    runs = history.every(where)
    while page := {run.id: run for run in islice(runs, _AT_ONCE)}:
        for number, document, numbered, decided in history.database.rows(
            "SELECT id, document, EXISTS (SELECT 1 FROM findings WHERE run = id AND number), "
            "EXISTS (SELECT 1 FROM decisions WHERE run = runs.id) "
            "FROM runs LEFT JOIN reviews ON run = id "
            f"WHERE id IN ({', '.join(map(str, page))}) ORDER BY id DESC"
        ):
            try:
                review = "null" if document is None else history.unpacked(number, document)
            except HistoryError as error:  # The other runs are still worth saving.
                damaged(error)
                continue
            rest = {
                "schema_version": version,
                "run": page[number],
                "numbers": history.numbers(number) if numbered else {},
                "decisions": history.decisions(number) if decided else [],
            }
            yield f'{to_json(rest).removesuffix("}")},"review":{review}}}\n'
