"""An added import or call names something that the repository's own module does not have."""

import re
from collections.abc import Iterator

from ...indexer.facts import ASSUMED, CALL, IMPORT, MEMBER, MODULE, NAME, TOP, WRITE
from ..paths import joined, only_declares
from ..queries.uses import Site
from ..resolve import flow
from ..resolve.files import File
from ..resolve.receivers import receiver_of
from ..resolve.values import ClassOf, External, Module
from ..rules.go import GoRules
from . import absence
from .comparison import Comparison
from .dialects import dialect_of
from .faults import Fault
from .missing_members import lacking_type

_ASSET = re.compile(r"[?!#]|/\.\w|/\+|/\$|\.(?![cm]?[jt]sx?$)\w+$")
_OF_A_PROMISE = ("then", "catch", "finally")  # the facts take `import()` for the module itself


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
            site = Site(file, index, term.role, "exact")
            yield Fault("undefined", name, title, why, fix, None, site)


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
    is_asset = "/" in specifier and _ASSET.search(specifier)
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
    return files is not None and not absence.may_hold(files, name)


def _lacking(change: Comparison, file: File, index: int) -> str:
    """The module or type before the dot, if it is shown not to have the name."""
    term, name = file.term(index), file.names[index]
    # A receiver that is the result of a call is only as certain as the flow of types.
    if file.term(term.target).role in flow.CALLS or name.startswith("__") or term.flags & ASSUMED:
        return ""
    if type(receiver := receiver_of(file, index)) is Module:
        return _lacking_module(file, index, receiver)
    holder = lacking_type(change, file, index)
    return f"`{holder.qualified}`" if holder else ""


def _lacking_module(file: File, index: int, module: Module) -> str:
    name = file.names[index]
    if flow.referent(file, index) or _may_mean_another(file, file.term(index).target):
        return ""
    if file.rules.family == "typescript" and name in _OF_A_PROMISE:
        return ""
    if (file in module.files and module.scope == TOP) or name in file.rules.default_exports:
        return ""
    if not (files := absence.closed_files(module, name)) or absence.may_hold(files, name):
        return ""
    if dialect_of(file).dynamic and any(only_declares(each.path) for each in files):
        return ""
    may_be_module = file.term(index).role == IMPORT or not module.files
    if may_be_module and absence.may_be_built(file, f"{module.path}/{name}"):
        return ""
    return files[0].path if module.files else module.path or "."


def _may_mean_another(file: File, index: int) -> bool:
    """Whether the module before the dot may not be the one that the resolver found."""
    if isinstance(file.rules, GoRules) and not file.rules.modules:  # then imports are guessed
        return True
    if file.rules.family == "rust" and file.facts.problem:  # `super` counts the lost `mod` blocks
        return True
    # Another scope of the file may import something else under that name.
    imports = [i.term for i in file.facts.imports if i.alias == file.names[index]]
    meant, *others = [flow.value_of(flow.evaluate(file, at)) for at in (index, *imports)]
    return file.term(index).op == NAME and any(other != meant for other in others)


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
                is_qualified = type(receiver_of(other, at)) in (Module, ClassOf)
                is_missing = flow.referent(other, at) is None and is_qualified
            if is_missing:
                return True
    return False
