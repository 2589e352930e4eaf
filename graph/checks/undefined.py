"""An added import or call names something that the repository's own module does not have."""

import re
from collections.abc import Iterator

from ...indexer.facts import CALL, IMPORT, MEMBER, MODULE, NAME, TOP, WRITE, Term
from ...indexer.languages import language_of
from ..queries.uses import Site
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.values import ClassOf, External, Instance, Module
from . import absence
from .comparison import Comparison
from .dialects import dialect_of
from .faults import Fault
from .source import COMMENT, source_lines

_GENERATORS = re.compile(r"go:generate|\binclude!|^\w[\w:]*! *[({\[]")


def undefined(change: Comparison) -> Iterator[Fault]:
    for file, index in change.added_sites:
        term, name = file.term(index), file.names[index]
        if term.op == MODULE and flow.referent(file, index) is None:
            title = f"There is no module `{name}`" if _module_is_absent(file, name) else ""
        elif term.op == MEMBER and term.role != WRITE and (holder := _lacking(change, file, index)):
            title = f"{holder} has no `{name}`"
        elif term.op == NAME and term.role == CALL and _is_unbound(file, index):
            title = f"`{name}` is neither defined nor imported"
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
    rules = file.rules  # An import hook, or a longer `__path__`, can serve any name.
    if rules.codebase.mentioning("meta_path", rules.owns) or rules.defined("__path__"):
        return False
    is_asset = (
        re.search(r"[?!#]|/\.\w|/\+|/\$|\.(?![cm]?[jt]sx?$)\w+$", specifier) and "/" in specifier
    )
    return not is_asset and not absence.may_be_built(file, specifier)


def _is_unbound(file: File, index: int) -> bool:
    name, dialect = file.names[index], dialect_of(file)
    if not dialect.lists_names or re.fullmatch(dialect.system_names, name):
        return False
    if any(imported.alias in (name, "*") for imported in file.facts.imports):
        return False
    if type(flow.referent(file, index)) is not External:
        return False
    own = () if file.facts.package else (file,)
    files = absence.closed_files(Module(file.rules, own, file.folder))
    return files is not None and not _may_hold(files, name)


def _lacking(change: Comparison, file: File, index: int) -> str:
    """The module or class before the dot, if it is shown not to have the name."""
    term, name = file.term(index), file.names[index]
    # A receiver that is the result of a call is only as certain as the flow of types.
    if file.term(term.target).role in flow.CALLS or name.startswith("__"):
        return ""
    receiver = absence.receiver_of(file, index)
    found = flow.referent(file, index)
    if type(receiver) not in (Module, ClassOf) or absence.is_found(found):
        return ""
    if type(receiver) is Module and (found or _has_rival(file, term.target)):
        return ""
    if type(receiver) is Module:
        files = absence.closed_files(receiver, name)
        if (
            not files
            or (file in receiver.files and receiver.scope == TOP)
            or name in file.rules.default_exports
            or _may_hold(files, name)
        ):
            return ""
        may_be_module = term.role == IMPORT or not receiver.files
        if may_be_module and absence.may_be_built(file, f"{receiver.path}/{name}"):
            return ""
        return files[0].path if receiver.files else receiver.path or "."
    holder = absence.type_of(receiver)
    is_named = type(receiver) is ClassOf and type(receiver.instance) is Instance
    is_called = term.role == CALL or (term.role == IMPORT and name[0].islower())
    if holder and is_named and is_called and _class_lacks(change, holder, file, name):
        return f"`{holder.qualified}`"
    return ""


def _has_rival(file: File, index: int) -> bool:
    """Whether another scope of the file imports something else under that name."""
    imports = [i for i in file.facts.imports if i.alias == file.names[index]]
    meant = flow.evaluate(file, index)
    return file.term(index).op == NAME and any(
        flow.evaluate(file, i.term) != meant for i in imports
    )


def _class_lacks(change: Comparison, holder: Node, user: File, name: str) -> bool:
    rules = user.rules
    if holder.kind in ("enum", "object") or not absence.inherits_no_outside_code(holder, name):
        return False
    parts = absence.own_parts(holder)
    # The facts of Java and Python tell which annotations may generate code.
    if language_of(holder.file.path) not in ("java", "python") and any(
        map(absence.is_annotated, parts)
    ):
        return False
    if rules.library.defined(name) or rules.defined(name):
        return False
    if dialect_of(user).dynamic:  # Anything could add it, but would have to spell it somewhere.
        base = change.base
        spelt = base.repository.grep(base.revision.tree, name, fixed=True, limit=1).total
        if spelt or user.is_test:
            return False
    files = [part.file for part in parts]
    return not _may_hold(files, name) and absence.type_lacks(holder, name, change.codebases)


def _may_hold(files: list[File], name: str) -> bool:
    """Whether their text has the word where no fact accounts for it, or has code generated."""
    word = re.compile(rf"\b{re.escape(name)}\b")
    for file in files:
        known = {file.term(at).line for at in file.sites(name) if _is_plain_use(file.term(at))}
        known |= {node.definition.line for node in file.defined(name) if file.rules.hides_private}
        for line, text in enumerate(source_lines(file), 1):
            if _GENERATORS.search(text):
                return True
            if name in text and line not in known and word.search(text) and not COMMENT.match(text):
                return True
    return False


def _is_plain_use(term: Term) -> bool:
    return term.op == MEMBER or (term.op == NAME and term.role == CALL)


def _was_missing(change: Comparison, file: File, index: int) -> bool:
    """A name that was used and missing before comes from something that the graph cannot see."""
    name, op = file.names[index], file.term(index).op
    old = change.old_file(file)
    others = change.base.codebase.mentioning(name, file.rules.owns) if op != MODULE else []
    for other in [*filter(None, [old]), *others]:
        for at in other.sites(name):
            if other.term(at).op != op:
                continue
            if op == NAME:
                is_missing = _is_unbound(other, at)
            else:
                is_qualified = type(absence.receiver_of(other, at)) in (Module, ClassOf)
                is_missing = flow.referent(other, at) is None and (op == MODULE or is_qualified)
            if is_missing:
                return True
    return False
