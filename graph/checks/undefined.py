"""An added import or call names something that the repository's own module does not have."""

import re
from collections.abc import Iterator

from ...indexer.base.spelling import nearest
from ...indexer.facts import (
    ASSUMED,
    CALL,
    IMPORT,
    MEMBER,
    MODULE,
    NAME,
    PRIVATE,
    READ,
    SELF,
    TOP,
    WRITE,
    Term,
)
from ...indexer.languages import language_of
from ..paths import joined
from ..queries.uses import Site
from ..resolve import flow, members
from ..resolve.files import File, Node
from ..resolve.values import ClassOf, External, Foreign, Instance, Module, nodes_of
from ..rules.go import GoRules
from . import absence, outside
from .comparison import Comparison
from .dialects import dialect_of
from .faults import Fault
from .gone import may_be_made
from .source import COMMENT, line_of, source_lines, word

_GENERATORS = re.compile(r"go:generate|\binclude!|^\w[\w:]*! *[({\[]")
_LEAST_LIKENESS = 85  # out of 100: a slip of one letter in seven


def undefined(change: Comparison) -> Iterator[Fault]:
    for file, index in change.added_sites:
        term, name = file.term(index), file.names[index]
        if term.op == MODULE and _module_is_absent(file, index):
            title = f"There is no module `{name}`"
        elif term.op == MEMBER and term.role != WRITE and (holder := _lacking(change, file, index)):
            title = f"{holder} has no `{name}`"
        elif term.op == NAME and term.role == CALL and _is_unbound(file, index):
            title = f"`{name}` is neither defined nor imported"
        else:
            continue
        if not _was_missing(change, file, index):
            why = "This line is new, and what it names is not in the repository."
            fix = "Check the name, or add what is missing to the change."
            yield Fault(
                "undefined", name, title, why, fix, None, Site(file, index, term.role, "exact")
            )


def _module_is_absent(file: File, index: int) -> bool:
    """Other languages find their modules through build settings that the graph may not know."""
    specifier, found = file.names[index], flow.referent(file, index)
    if file.rules.family == "go":
        return type(found) is External and _package_is_absent(file, specifier)
    if found is not None:
        return False
    if file.rules.family != "python" and not specifier.startswith(("./", "../")):
        return False
    rules = file.rules  # An import hook, or a longer `__path__`, can serve any name.
    if rules.codebase.mentioning("meta_path", rules.owns) or rules.defined("__path__"):
        return False
    is_asset = (
        re.search(r"[?!#]|/\.\w|/\+|/\$|\.(?![cm]?[jt]sx?$)\w+$", specifier) and "/" in specifier
    )
    return not is_asset and not absence.may_be_built(file, specifier)


def _package_is_absent(file: File, specifier: str) -> bool:
    """A Go package below the file's own module, and not below one that it requires."""
    rules = file.rules
    assert isinstance(rules, GoRules)
    homes = [folder for folder in rules.modules if not folder or file.path.startswith(folder + "/")]
    if not homes:
        return False
    module = rules.modules[home := max(homes, key=len)]
    below = [m for m in (module.path, *module.requires) if f"{specifier}/".startswith(m + "/")]
    if max(below, key=len, default=None) != module.path:
        return False
    inner = specifier.removeprefix(module.path).lstrip("/")
    # A folder without Go files, or a generator, tells that the package is not committed.
    if rules.snapshot.under(joined(home, inner)) or re.search(r"^v\d|mock|proto|pb$", inner):
        return False
    return not absence.may_be_built(file, inner)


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
    """The module or type before the dot, if it is shown not to have the name."""
    term, name = file.term(index), file.names[index]
    # A receiver that is the result of a call is only as certain as the flow of types.
    if file.term(term.target).role in flow.CALLS or name.startswith("__") or term.flags & ASSUMED:
        return ""
    receiver, found = absence.receiver_of(file, index), flow.referent(file, index)
    if type(receiver) is Module:
        return (
            "" if found or _has_rival(file, term.target) else _lacking_module(file, index, receiver)
        )
    holder = absence.type_of(receiver)
    if not holder or (absence.is_found(found) and type(found) is not Foreign):
        return ""
    # A class among the tests may be a stand-in for an outside one. Damage can make up a dot.
    is_written = term.role == IMPORT or re.search(
        rf"[.:>] *{re.escape(name)}", line_of(file, term.line)
    )
    if (holder.file.is_test and not file.is_test) or not is_written:
        return ""
    is_named = type(receiver) is ClassOf and type(receiver.instance) is Instance
    if is_named:
        is_used = term.role == CALL or (term.role == IMPORT and name[0].islower())
        # A macro can make a constant, and a Ruby module may only reopen an outside one.
        is_constant = name.isupper() and len(name) > 2 and not dialect_of(file).macros
        is_constant &= term.role in (READ, IMPORT)
        lacks = (is_used or is_constant) and (
            _type_lacks(change, holder, file, name) or _is_respelt(change, file, index)
        )
    else:
        lacks = term.role == CALL and _instance_lacks(change, holder, file, index)
    return f"`{holder.qualified}`" if lacks else ""


def _lacking_module(file: File, index: int, module: Module) -> str:
    name = file.names[index]
    if (file in module.files and module.scope == TOP) or name in file.rules.default_exports:
        return ""
    if not (files := absence.closed_files(module, name)) or _may_hold(files, name):
        return ""
    may_be_module = file.term(index).role == IMPORT or not module.files
    if may_be_module and absence.may_be_built(file, f"{module.path}/{name}"):
        return ""
    return files[0].path if module.files else module.path or "."


def _has_rival(file: File, index: int) -> bool:
    """Whether another scope of the file imports something else under that name."""
    imports = [i.term for i in file.facts.imports if i.alias == file.names[index]]
    meant, *others = [flow.value_of(flow.evaluate(file, at)) for at in (index, *imports)]
    return file.term(index).op == NAME and any(other != meant for other in others)


def _type_lacks(change: Comparison, holder: Node, user: File, name: str) -> bool:
    rules = user.rules
    if holder.kind == "object" or rules.library.defined(name) or rules.defined(name):
        return False
    if holder.kind == "enum" or not absence.inherits_no_outside_code(holder, name):
        is_enum = holder.kind == "enum" or any(
            base.endswith("Enum") for base in members.lineage(holder).externals
        )
        if not (is_enum and name.isupper() and outside.has_known_bases(holder, name)):
            return False
    parts = absence.own_parts(holder)
    # The facts of Java and Python tell which annotations may generate code.
    is_told = language_of(holder.file.path) in ("java", "python")
    if not is_told and any(map(absence.is_annotated, parts)):
        return False
    if _may_hold([part.file for part in parts], name) or not absence.type_lacks(holder, name):
        return False
    # Where libraries give members to every type, only a slip is sure not to be one of theirs.
    own = {child.name for part in parts for child in part.all_children()}
    if dialect_of(user).extends_all and not any(_is_like(name, other) for other in own):
        return False
    # Anything could add it, but would have to spell it somewhere.
    return not dialect_of(user).dynamic or not (user.is_test or _is_spelt(change, user, name))


def _instance_lacks(change: Comparison, holder: Node, file: File, index: int) -> bool:
    """Only `self` is sure to be of its type where no compiler says so."""
    name, dialect = file.names[index], dialect_of(file)
    is_self = file.term(file.term(index).target).op == SELF
    if (
        dialect.extensible
        or dialect.extends_all
        or holder.kind not in ("class", "struct", "interface")
    ):
        return False
    if not (dialect.compiled or is_self) or not absence.is_plain(holder, name):
        return False
    # A mixin calls what the classes of its users have.
    is_built = any(not made.file.in_library for made in members.constructors(holder))
    if dialect.dynamic and (not is_built or "Mixin" in holder.name):
        return False
    return (
        _type_lacks(change, holder, file, name)
        and not _is_spelt(change, file, name)
        and absence.heirs_lack(holder, name, change.codebases)
    )


def _is_spelt(change: Comparison, user: File, name: str) -> bool:
    """Whether base has the word anywhere, or the change adds it other than as a use."""
    base, stem = change.base, name.rstrip("?!")
    if may_be_made(change, stem, user):
        return True
    return base.repository.grep(base.revision.tree, stem, fixed=True, limit=1).total > 0


def _is_respelt(change: Comparison, file: File, index: int) -> bool:
    """Whether a line only swaps a member of ours for a like name that nothing else knows.

    An unknown base or a generator could have that name, but hardly one so like one of ours.
    """
    name, edit = file.names[index], change.edit_of(file)
    if not (edit and (old := edit.old)) or change.adds_dependency or file.is_test:
        return False
    text = line_of(file, file.term(index).line)
    for at in edit.removed_sites:
        was = old.names[at]
        if old.term(at).op != MEMBER or text.replace(name, was) != line_of(old, old.term(at).line):
            continue
        meant = nodes_of(flow.referent(old, at))
        is_kept = any(not node.file.in_library and change.new_node(node) for node in meant)
        if is_kept and _is_like(name, was):
            rules = file.rules
            return not (
                rules.library.defined(name) or rules.defined(name) or _is_spelt(change, file, name)
            )
    return False


def _is_like(name: str, known: str) -> bool:
    is_longer = len(known) > 2 and name.startswith(known)
    return is_longer or bool(nearest(name, [known], cutoff=_LEAST_LIKENESS))


def _may_hold(files: list[File], name: str) -> bool:
    """Whether their text has the word where no fact accounts for it, or has code generated."""
    holds = word(name).search
    for file in files:
        known = {file.term(at).line for at in file.sites(name) if _is_plain_use(file.term(at))}
        known |= {
            node.definition.line
            for node in file.defined(name)
            if file.rules.hides_private and node.flags & PRIVATE
        }
        for line, text in enumerate(source_lines(file), 1):
            if _GENERATORS.search(text):
                return True
            if name in text and line not in known and holds(text) and not COMMENT.match(text):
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
            elif op == MODULE:
                is_missing = not absence.is_found(flow.referent(other, at))
            else:
                is_qualified = type(absence.receiver_of(other, at)) in (Module, ClassOf)
                is_missing = flow.referent(other, at) is None and is_qualified
            if is_missing:
                return True
    return False
