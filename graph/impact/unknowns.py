"""What the checks cannot judge: changed files without a graph, and code that was not read.

Invariant: a file is listed only if its edit can break a use in the repository's code, so that the
list informs and is no disclaimer.
"""

import re
import stat

from ...indexer.base.text import one_line, some_of
from ...indexer.facts import PARTLY_PARSED
from ...indexer.file_kinds import INERT, format_of, is_lock_file, is_tool_setting
from ...indexer.git.diff import FileDiff
from ...indexer.git.mirror import SUBMODULE
from ...indexer.languages import NOTEBOOK, format_reader, is_basic, is_partly_known, is_template
from ...indexer.languages.common.literals import foreign_parts
from ...indexer.sources import is_notebook
from ..answers import Unread
from ..checks.comparison import Comparison
from ..queries import gaps
from ..store.snapshot import Snapshot
from . import harmless_edits
from .load_time import lost_arguments
from .model import Unanalysed
from .remaining_mentions import can_break_a_use

_NAMED = 3
_NO_TEMPLATE = rb"(?s)<style\b.*?</style>|</script>|\?>|\A#![^\n]*"
_BY_FORMAT = {"template": "a template", "config": "configuration", "data": "data"}
_FOREIGN_PARTS = {"markup": "its template", "embedded": "a directive or embedded code in it"}


def unanalysed(change: Comparison) -> list[Unanalysed]:
    """Sources first, since a reader takes it for granted that they were checked."""
    found = [Unanalysed(d.path, why) for d in change.diffs if (why := _not_understood(change, d))]

    def is_source(path: str) -> bool:
        language = change.head.snapshot.language(path)
        return language is not None and not is_partly_known(language)

    return sorted(found, key=lambda each: not is_source(each.path))


def _not_understood(change: Comparison, diff: FileDiff) -> str:
    if SUBMODULE in (diff.old_mode, diff.new_mode):
        return gaps.SUBMODULE
    if stat.S_ISLNK(diff.old_mode) or stat.S_ISLNK(diff.new_mode):
        return "" if _is_inert(diff) else "a symbolic link"
    base, head = change.base.snapshot, change.head.snapshot
    languages = (base.language(diff.old_path), head.language(diff.path))
    if any(map(is_template, languages)):
        return "" if _is_inert(diff) else _BY_FORMAT["template"]
    if any(map(is_basic, languages)):
        return (
            "" if _is_inert(diff) else "its language has only a basic graph, which no check reads"
        )
    if not any(languages):
        return _without_language(change, diff)
    return _in_source(change, diff) or _shortened_list(change, diff)


def _in_source(change: Comparison, diff: FileDiff) -> str:
    base, head = change.base.snapshot, change.head.snapshot
    before = gaps.missing_graph(base, diff.old_path) if diff.old_mode else ""
    after = gaps.missing_graph(head, diff.path) if diff.new_mode else ""
    if after == PARTLY_PARSED and before != PARTLY_PARSED:
        return "it has a syntax error now, or syntax that is newer than the grammar"
    reasons = [reason for reason in (after, before) if reason not in ("", PARTLY_PARSED)]
    if not reasons and is_partly_known(base.language(diff.old_path)) and diff.removed_lines():
        return "code may use what it defines in ways that no check follows"
    return reasons[0] if reasons else _changed_foreign_part(change, diff)


def _shortened_list(change: Comparison, diff: FileDiff) -> str:
    """Of a call that stays. The checks follow an item whose definition went with it."""
    edit = change.edits[diff.path]
    if not edit.new or edit.new.is_test or is_tool_setting(diff.path):
        return ""
    for each in lost_arguments(edit):
        is_left_out = each.is_in_list and not change.named(each.value, "removed")
        if is_left_out and edit.new.sites(each.callee):
            where = f"`{each.key}` of `{each.callee}`" if each.key else f"`{each.callee}`"
            return one_line(f"`{each.value}` left a list in {where}, which outside code reads")
    return ""


def _is_inert(diff: FileDiff) -> bool:
    return all(
        format_of(path) in INERT or is_tool_setting(path) or is_lock_file(path)
        for path in (diff.path, diff.old_path)
    )


def _without_language(change: Comparison, diff: FileDiff) -> str:
    if harmless_edits.defines_keys(diff.old_path):
        before = change.base.snapshot.read(diff.old_path) or b""
        after = change.head.snapshot.read(diff.path) or b""
        if lost := harmless_edits.lost_keys(diff.old_path, before, after):
            return f"it no longer has {one_line(some_of(lost, _NAMED))}"
        if diff.status in ("added", "modified"):
            return ""
    if _is_inert(diff) or harmless_edits.only_updates_versions(diff):
        return ""
    if gaps.is_sql(diff.path):
        return "only the names of its tables, columns and routines are checked"
    return _BY_FORMAT.get(format_of(diff.path), "no check reads this type of file")


def _changed_foreign_part(change: Comparison, diff: FileDiff) -> str:
    if not diff.new_mode:
        return ""
    for kind, part in _FOREIGN_PARTS.items():
        before = _foreign_words(change.base.snapshot, diff.old_path, kind)
        if _foreign_words(change.head.snapshot, diff.path, kind) != before:
            return f"{part} changed, which no check reads in full"
    return ""


def _foreign_words(snapshot: Snapshot, path: str, kind: str) -> list[bytes]:
    """Without styles, and without the tags that only end a piece of code."""
    if is_notebook(path) and kind == "embedded":
        magics = format_reader(NOTEBOOK).magics_in(snapshot.read_as_saved(path) or b"")
        return " ".join(magics.values()).encode().split()
    parts = foreign_parts(snapshot.language(path) or "", snapshot.read(path) or b"", kind)
    return re.sub(_NO_TEMPLATE, b" ", b" ".join(parts)).split()


def unread(change: Comparison) -> list[Unread]:
    """A submodule matters only if the change can break a use in it."""
    base, head = change.base, change.head
    found = gaps.unread_manifests(head.snapshot)
    found += [each for each in gaps.unread_manifests(base.snapshot) if each not in found]
    if any(can_break_a_use(pair) for pair in change.pairs):
        found += gaps.unread_code(head.snapshot, head.revision)
    return found
