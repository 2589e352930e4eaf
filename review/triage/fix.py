"""Apply the checked suggestions of a stored run to a working tree.

Invariant: a suggestion replaces only the very lines that were reviewed, wherever they have moved.
Every other byte and the encoding stay, and no file outside the working tree is written.
"""

import codecs
import difflib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener, ignore
from ...indexer.base.text import decode
from ...indexer.git.repository import Repository
from ...indexer.sources import as_utf8, encoding_of, transcoded
from ..findings import Suggestion
from ..history.records import Run
from ..history.revisions import repository_of, restore_revision
from ..model_review.suggestions import apply_suggestion, encoding_problem
from .state import Triage, TriageItem


class Rewrite(NamedTuple):
    path: str
    before: bytes
    after: bytes
    encoding: str
    git_converts: bool  # The file has a working-tree-encoding, so git knows it as UTF-8.

    def in_utf8(self) -> "Rewrite":
        before, after = (
            transcoded(data, self.encoding, "utf-8").removeprefix(codecs.BOM_UTF8)
            for data in (self.before, self.after)
        )
        return Rewrite(self.path, before, after, "utf-8", False)


class Patch(NamedTuple):
    root: Path
    rewrites: list[Rewrite]
    fixed: list[TriageItem]
    refused: list[tuple[TriageItem, str]]
    done: list[TriageItem]  # their lines are in the file already

    def text(self) -> bytes:
        """As `git apply` takes it."""
        rewrites = [each.in_utf8() if each.git_converts else each for each in self.rewrites]
        return b"".join(line for rewrite in rewrites for line in _unified(rewrite))

    def shown(self) -> str:
        """For a person to read, whatever the files' encodings."""
        return decode(b"".join(line for each in self.rewrites for line in _unified(each.in_utf8())))

    def apply(self) -> None:
        """Each file is replaced atomically, and only after all new versions are written."""
        drafts: dict[str, Path] = {}
        try:
            for rewrite in self.rewrites:
                path = rewrite.path
                if _read(self.root, path) != rewrite.before:
                    raise UserError(f"{path} changed just now, so nothing is applied. Try again.")
                file = self.root / path
                with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
                    drafts[draft.name] = file
                    draft.write(rewrite.after)
                shutil.copymode(file, draft.name)
                if hasattr(os, "chown"):  # In a container, root edits the user's files.
                    with suppress(PermissionError):
                        os.chown(draft.name, file.stat().st_uid, file.stat().st_gid)
            for name, file in drafts.items():
                os.replace(name, file)
        finally:
            for name in drafts:
                Path(name).unlink(missing_ok=True)


def patch_for(
    triage: Triage, names: Sequence[str], clone: str | None, listener: Listener = ignore
) -> Patch:
    """For the named findings, or else for all that have a suggestion and were not dismissed."""
    items = [*{item.label: item for item in map(triage.item, names)}.values()] or [
        item for item in triage.items if item.finding.suggestion and item.state != "dismissed"
    ]
    patch = Patch(_working_tree(triage.run, clone), [], [], [], [])
    for item in items:
        if not item.finding.suggestion:
            reason = "it has no checked suggestion"
            if item.finding.suggestion_refused:
                reason += f", as {item.finding.suggestion_refused}"
            patch.refused.append((item, reason))
    items = [item for item in items if item.finding.suggestion]
    if items:
        change = triage.review.change
        with repository_of(triage.run, change, listener) as repository:
            tree = restore_revision(repository, change.revisions()[1], change).tree
            for path in dict.fromkeys(item.finding.path for item in items):
                own = [item for item in items if item.finding.path == path]
                _add_file(patch, path, repository.read(tree, path) or b"", own)
    return patch


def _add_file(patch: Patch, path: str, reviewed: bytes, items: list[TriageItem]) -> None:
    if (before := _read(patch.root, path)) is None:
        patch.refused.extend((item, "its file is gone, or is now a link") for item in items)
        return
    with Repository.open(str(patch.root)) as clone:
        attribute = clone.working_tree_encoding(path)
    try:
        encoding = _encoding(before, attribute)
        data = transcoded(before, encoding, "utf-8")
    except (LookupError, UnicodeError) as error:
        patch.refused.extend((item, f"its file cannot be read: {error}") for item in items)
        return
    if not attribute:  # With one, git has stored the file as UTF-8, whatever it declares.
        reviewed = as_utf8(reviewed)
    writable: list[TriageItem] = []
    for item in items:
        assert item.finding.suggestion
        if problem := encoding_problem(before, encoding, item.finding.suggestion):
            patch.refused.append((item, problem))
        else:
            writable.append(item)
    placed = _place(patch, reviewed, data, writable)
    for edit in sorted(placed, key=lambda edit: -edit.start):
        data = apply_suggestion(data, edit)
    if placed:
        after = transcoded(data, "utf-8", encoding)
        patch.rewrites.append(Rewrite(path, before, after, encoding, bool(attribute)))


def _place(patch: Patch, reviewed: bytes, data: bytes, items: list[TriageItem]) -> list[Suggestion]:
    """The suggestions that still fit `data`, at its lines. Each item is sorted into the patch."""
    then, now = _lines(reviewed), _lines(data)
    placed: dict[str, Suggestion] = {}
    for item in items:
        edit = item.finding.suggestion
        assert edit
        start = _moved(then, now, edit.start - 1, edit.end)
        end = (start or 0) + len(edit.old)
        if edit.new and _holds(_lines(apply_suggestion(reviewed, edit)), now, edit):
            patch.done.append(item)
        elif start is None or now[start:end] != [line.encode() for line in edit.old]:
            patch.refused.append((item, "its lines have changed since the review"))
        elif rival := [name for name, it in placed.items() if it.start <= end and start < it.end]:
            patch.refused.append((item, f"it replaces the same lines as {rival[0]}"))
        else:
            placed[item.label] = replace(edit, start=start + 1, end=end)
            patch.fixed.append(item)
    return list(placed.values())


def _encoding(data: bytes, attribute: str | None) -> str:
    """Of a file in the working tree. In UTF-16 and UTF-32, a byte order mark says the most."""
    declared = encoding_of(data)
    if not attribute or declared.startswith(("utf-16", "utf-32")):
        return declared
    return codecs.lookup(attribute).name


def _holds(fixed: list[bytes], now: list[bytes], edit: Suggestion) -> bool:
    """Whether the file `now` has the suggestion's new lines, as they stand in `fixed`."""
    start = edit.start - 1
    end = start + len(edit.new)
    if set(edit.new) <= set(edit.old):
        # It only removes lines, so the neighbours must match too. The file's ends count as lines.
        fixed, now, end = [b"\n", *fixed, b"\n"], [b"\n", *now, b"\n"], end + 2
    return _moved(fixed, now, start, end) is not None


def _moved(then: list[bytes], now: list[bytes], start: int, end: int) -> int | None:
    """Where those lines start now. A line that only reads the same, in another block, is not it."""
    blocks = Indel.opcodes(then, now).as_matching_blocks()
    places = {old + step: new + step for old, new, size in blocks for step in range(size)}
    at = places.get(start)
    if at is None or any(places.get(line) != at + line - start for line in range(start, end)):
        return None
    above = max((line for line in places if line < start and then[line].strip()), default=-1)
    between = now[places.get(above, -1) + 1 : at]
    same_block = all(_indent(line) >= _indent(now[at]) for line in between if line.strip())
    return at if same_block or len(between) == start - above - 1 else None


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _lines(data: bytes) -> list[bytes]:
    return [line.removesuffix(b"\r") for line in data.removeprefix(codecs.BOM_UTF8).split(b"\n")]


def _read(root: Path, path: str) -> bytes | None:
    file = root / path
    inside = file.resolve() == file and ".git" not in path.lower().split("/")
    return file.read_bytes() if inside and file.is_relative_to(root) and file.is_file() else None


def _working_tree(run: Run, clone: str | None) -> Path:
    """The clone that was named, or else the one that we are in, or else the one reviewed."""
    if clone:
        # A fork's clone is another project, so one that the user names is taken on trust.
        if root := _clone_at(clone, None):
            return root
        raise UserError(f"{clone} is not a clone with a working tree.")
    here = _clone_at(None, run)
    is_local_change = run.pull is None and os.path.isabs(run.location)
    if here and is_local_change and str(here) != run.location:
        raise UserError(
            f"Run {run.id} reviewed a change in {run.location}, and this is {here}. "
            "Go there, or name the one to edit with --repo PATH."
        )
    if root := here or (_clone_at(run.location, run) if Path(run.location).is_dir() else None):
        return root
    raise UserError(
        f"This folder is not in a clone of {run.repo}. Go there, or name it with --repo PATH."
    )


def _clone_at(spec: str | None, run: Run | None) -> Path | None:
    """The root of its working tree. With `run`, only if it is of that run's project."""
    with suppress(UserError), Repository.open(spec) as repository:
        root = repository.clone
        fits = run is None or run.project in (repository.project, str(root))
        if root and fits and (root / ".git").exists():
            return root
    return None


def _unified(rewrite: Rewrite) -> Iterator[bytes]:
    old, new = (BytesIO(data).readlines() for data in (rewrite.before, rewrite.after))
    first, second = (_quoted(os.fsencode(f"{side}/{rewrite.path}")) for side in "ab")
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, first, second):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    """A path as git writes it in a patch."""
    if not re.search(rb'[\0-\x20"\\]', name):
        return name
    return b'"%s"' % re.sub(rb'[\0-\x1f"\\]', lambda found: b"\\%03o" % ord(found[0]), name)
