"""The cases file: one change a line, with its known defects.

Invariant: a line is understood whole or refused by its number. No mistyped key is passed over.
"""

import json
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.spelling import nearest

Needs = Literal["diff", "file", "repo"]
Text = Annotated[str, Meta(pattern=r"\S")]


class CodeLocation(Struct, forbid_unknown_fields=True):
    path: Text
    line: Annotated[int, Meta(ge=1)]  # in the head

    def __post_init__(self) -> None:
        self.path = posixpath.normpath(self.path.strip().replace("\\", "/")).lstrip("/")


class Defect(CodeLocation):
    summary: Text
    needs: Needs | None = None
    evidence: list[CodeLocation] = []


class Case(Struct, forbid_unknown_fields=True):
    id: Text
    repo: Text
    base: Text
    head: Text
    defects: list[Defect]  # empty for a change with no known defect
    title: str = ""
    # For people. These reach no model.
    language: str = ""
    source: str = ""
    labelled_by: str = ""
    fix: str = ""
    notes: str = ""

    def __post_init__(self) -> None:
        for name in ("id", "repo", "base", "head"):
            setattr(self, name, getattr(self, name).strip())


def read_cases(file: Path) -> list[Case]:
    data = file.read_bytes()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{file}:{number}: this is not UTF-8. Save the file as UTF-8.") from None
    cases: list[Case] = []
    numbers: dict[str, int] = {}
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        if line := line.lstrip("\ufeff").strip():  # Joined files have a BOM each.
            case = _case(line, f"{file}:{number}")
            if (first := numbers.setdefault(case.id, number)) != number:
                raise UserError(f"{file}:{number}: line {first} has the id `{case.id}` too.")
            cases.append(case)
    if not cases:
        raise UserError(f"{file} holds no case. Write one JSON object a line.")
    return cases


def only(cases: Sequence[Case], ids: Sequence[str]) -> list[Case]:
    """All of them, if no id is given."""
    known = {case.id for case in cases}
    for missing in (each for each in ids if each not in known):
        hint = "".join(f" Did you mean `{near}`?" for near in nearest(missing, known, 1))
        raise UsageError(f"No case has the id `{missing}`.{hint}")
    return [case for case in cases if not ids or case.id in ids]


def _case(line: str, place: str) -> Case:
    try:
        return msgspec.convert(json.loads(line, object_pairs_hook=_object), Case, strict=False)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{place}:{error.colno}: this is not JSON ({error.msg}). "
            "Write each case as one object on one line, with no comments, trailing commas or "
            "list around them."
        ) from None
    except RecursionError:
        raise UserError(f"{place}: this is nested too deeply to be a case.") from None
    except (msgspec.ValidationError, ValueError) as error:
        raise UserError(f"{place}: {_explained(str(error))}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A null is a key that was left out."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"The key `{key}` is given twice")
        found[key] = value.strip().lower() if key == "needs" and isinstance(value, str) else value
    return {key: value for key, value in found.items() if value is not None}


def _explained(complaint: str) -> str:
    what, _, where = complaint.partition(" - at `$.")
    hint = ""
    if unknown := re.search("unknown field `(.*)`", what):
        owner = CodeLocation if "evidence" in where else Defect if where else Case
        near = nearest(unknown[1], owner.__struct_fields__, 1)
        keys = ", ".join(owner.__struct_fields__)
        hint = f" Did you mean `{near[0]}`?" if near else f" The keys are {keys}."
    elif where.endswith("needs`"):
        hint = " Write `diff`, `file` or `repo`."
    elif "matching regex" in what:
        what = "The text is empty"
    elif not where and "Expected `object`" in what:
        hint = " Write each case as one object on its own line."
    return what + (f" in `{where}" if where else "") + "." + hint
