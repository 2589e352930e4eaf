"""An added import or call names something that the repository's own module does not have."""

import re
from collections.abc import Iterator

from ...indexer.facts import CALL, IMPORT, MEMBER, MODULE, WRITE
from ..queries.uses import Site
from ..resolve import flow, members
from ..resolve.files import File
from ..resolve.values import ClassOf, Instance, Module
from . import absence
from .comparison import COMMENT, Comparison, source_lines
from .dialects import dialect_of
from .faults import Fault

_GENERATORS = re.compile(r"go:generate|\binclude!|^\w[\w:]*! *[({\[]")


def undefined(change: Comparison) -> Iterator[Fault]:
    for file, index in change.added_sites():
        term, name = file.term(index), file.names[index]
        if term.op == MODULE and flow.referent(file, index) is None:
            title = f"There is no module `{name}`" if _module_is_absent(file, name) else ""
        elif term.op == MEMBER and term.role != WRITE and (holder := _lacking(change, file, index)):
            title = f"{holder} has no `{name}`"
        else:
            continue
        if title and not _was_missing(change, file, index):
            why = "This line is new, and what it names is not in the repository."
            fix = "Check the name, or add what is missing to the change."
            yield Fault(
                "undefined", name, title, why, fix, None, Site(file, index, term.role, "exact")
            )


def _module_is_absent(file: File, specifier: str) -> bool:
    """Other languages find their modules through build settings that the graph may not know."""
    if file.rules.family != "python" and not specifier.startswith(("./", "../")):
        return False
    is_asset = (
        re.search(r"[?!#]|/\.\w|/\+|/\$|\.(?![cm]?[jt]sx?$)\w+$", specifier) and "/" in specifier
    )
    return not is_asset and not absence.may_be_built(file, specifier)


def _lacking(change: Comparison, file: File, index: int) -> str:
    """The module or class before the dot, if it is shown not to have the name."""
    term, name = file.term(index), file.names[index]
    # A receiver that is the result of a call is only as certain as the flow of types.
    if file.term(term.target).role in flow.CALLS or name.startswith("__"):
        return ""
    receiver = absence.receiver_of(file, index)
    if type(receiver) not in (Module, ClassOf) or flow.referent(file, index):
        return ""
    if type(receiver) is Module:
        files = absence.closed_files(receiver)
        if (
            not files
            or file in receiver.files
            or name in file.rules.default_exports
            or _may_hold(files, name)
        ):
            return ""
        may_be_module = term.role == IMPORT or not receiver.files
        if may_be_module and absence.may_be_built(file, f"{receiver.path}/{name}"):
            return ""
        return files[0].path if receiver.files else receiver.path or "."
    holder = absence.type_of(receiver)
    is_class = type(receiver) is ClassOf and type(receiver.instance) is Instance
    if not (holder and is_class and holder.kind in ("class", "struct") and term.role == CALL):
        return ""
    ancestors = members.lineage(holder).types
    parts = [part for t in ancestors if not t.file.in_library for part in members.parts(t)]
    if dialect_of(file).dynamic or any(map(absence.is_annotated, parts)):
        return ""
    if file.rules.library.defined(name) or file.rules.defined(name):
        return ""
    if _may_hold([part.file for part in parts], name):
        return ""
    return f"`{holder.qualified}`" if absence.type_lacks(holder, name, change.codebases) else ""


def _may_hold(files: list[File], name: str) -> bool:
    """Whether their text has the word where no fact accounts for it, or has code generated."""
    word = re.compile(rf"\b{re.escape(name)}\b")
    for file in files:
        known = {file.term(at).line for at in file.sites(name) if file.term(at).op == MEMBER}
        known |= {node.definition.line for node in file.defined(name) if file.rules.hides_private}
        for line, text in enumerate(source_lines(file), 1):
            if _GENERATORS.search(text):
                return True
            if name in text and line not in known and word.search(text) and not COMMENT.match(text):
                return True
    return False


def _was_missing(change: Comparison, file: File, index: int) -> bool:
    """A name that was used and missing before comes from something that the graph cannot see."""
    name, op = file.names[index], file.term(index).op
    old = change.old_file(file)
    others = change.base.codebase.mentioning(name, file.rules.owns) if op == MEMBER else []
    return any(
        other.term(at).op == op
        and flow.referent(other, at) is None
        and (op == MODULE or type(absence.receiver_of(other, at)) in (Module, ClassOf))
        for other in [*filter(None, [old]), *others]
        for at in other.sites(name)
    )
