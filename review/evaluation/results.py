"""The results file: reviews and rulings, one JSON object a line.

Invariant: it is only appended to, and a record is on disk before its work counts as done. A line
that a kill cut short is passed over; a file of anything else is never written to.
"""

import json
import os
import threading
from pathlib import Path

import msgspec
from msgspec import Struct

from ...indexer.base.errors import UserError
from ...indexer.base.json_text import to_json
from ..findings import digest
from ..report import Review
from .cases import Case
from .setup import Setup

_OPENING = b'{"record":"'


class CaseResult(Struct, frozen=True, tag_field="record", tag="review"):
    case: str
    change: str  # see `change_key`
    setup: Setup
    seconds: float
    review: Review | None  # None if it could not start
    error: str = ""

    @property
    def failed(self) -> bool:
        return self.review is None or self.review.outcome == "failed"


class PairVerdict(Struct, frozen=True):
    defect: int  # indexes into the case's defects and the review's findings
    finding: int
    same: bool
    reason: str


class JudgeRuling(Struct, frozen=True, tag_field="record", tag="ruling"):
    case: str
    question: str  # a hash of all that the judge was shown
    judge: str
    verdicts: list[PairVerdict]


class Results:
    """The latest record for each key. Without a file they are only kept in memory."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._reviews: dict[tuple[str, str, Setup], CaseResult] = {}
        self._rulings: dict[tuple[str, str], JudgeRuling] = {}
        self.last_judge = ""
        if file and file.exists():
            with file.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    self._load(line.removeprefix(b"\xef\xbb\xbf").strip(), f"{file}:{number}")

    def result(self, case: Case, setup: Setup) -> CaseResult | None:
        return self._reviews.get((case.id, change_key(case), setup))

    def ruling(self, question: str, judge: str) -> JudgeRuling | None:
        return self._rulings.get((question, judge))

    def setups(self) -> list[Setup]:
        return list(dict.fromkeys(result.setup for result in self._reviews.values()))

    def check_writable(self) -> None:
        """Before any token is spent."""
        if self._file:
            _append(self._file, b"")

    def add(self, record: CaseResult | JudgeRuling) -> None:
        line = to_json(record) + "\n"
        with self._lock:
            if self._file:
                _append(self._file, line.encode())
            self._keep(record)

    def _load(self, line: bytes, place: str) -> None:
        if not _OPENING.startswith(line[: len(_OPENING)]):
            raise UserError(f"{place}: this is no result of `revgraph eval`. Check --results.")
        try:
            record = json.loads(line)
        except ValueError:
            return
        try:
            self._keep(msgspec.convert(record, CaseResult | JudgeRuling))
        except msgspec.ValidationError as error:
            raise UserError(
                f"{place}: this result cannot be read ({error}). Remove the line to run it again."
            ) from None

    def _keep(self, record: CaseResult | JudgeRuling) -> None:
        if isinstance(record, CaseResult):
            self._reviews[record.case, record.change, record.setup] = record
        else:
            self._rulings[record.question, record.judge] = record
            self.last_judge = record.judge


def change_key(case: Case) -> str:
    """A digest of what the reviewer sees, so that correcting a label costs no second review."""
    return digest([case.repo, case.base, case.head, case.title])


def _append(file: Path, data: bytes) -> None:
    try:
        with open(file, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
            out.seek(max(out.seek(0, os.SEEK_END) - 1, 0))
            torn = out.read(1) not in (b"", b"\n")
            out.write(b"\n" + data if torn else data)
            out.flush()
            os.fsync(out.fileno())
    except OSError as error:
        raise UserError(
            f"{file} cannot be written: {error.strerror}. Name another file with --results."
        ) from None
