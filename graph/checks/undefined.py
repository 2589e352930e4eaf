"""An added import or call names something that the repository's own module does not have."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...indexer.facts import ASSUMED, CALL, IMPORT, MEMBER, MODULE, NAME, TOP, WRITE
from ..languages import checks_for
from ..languages.common.exemptions import Exemption
from ..resolve import flow
from ..resolve.files import File
from ..resolve.receivers import receiver_of
from ..resolve.values import ClassOf, External, Module
from .broken_uses import BrokenUse, Problem, site_at
from .comparison import Comparison
from .exemptions import BUILT_MODULE
from .missing_members import lacking_type
from .module_names import closed_files, exempt_new_name, is_found, may_be_built

_WHY = "This line is new, and what it names is not in the repository."
_FIX = "Check the name, or add what is missing to the change."


class _Missing(NamedTuple):
    title: str
    exemption: Exemption | None = None


def undefined(change: Comparison) -> Iterator[BrokenUse]:
    for file, index in change.added_sites:
        term, missing = file.term(index), None
        if term.op == MODULE:
            missing = _missing_module(file, index)
        elif term.op == MEMBER and term.role != WRITE:
            missing = _missing_member(change, file, index)
        elif term.op == NAME and term.role == CALL:
            missing = _unbound_name(file, index)
        if missing and (missing.exemption or not _was_missing(change, file, index)):
            problem = Problem("undefined", file.names[index], missing.title, _WHY, _FIX, None)
            yield BrokenUse(problem, site_at(file, index), missing.exemption)


def _missing_module(file: File, index: int) -> _Missing | None:
    language, specifier = checks_for(file), file.names[index]
    if not language.is_missing_module(file, index):
        return None
    exemption = language.exempt_module(file, index)
    if not exemption and may_be_built(file, language.module_path(file, index)):
        exemption = BUILT_MODULE
    return _Missing(f"There is no module `{specifier}`", exemption)


def _unbound_name(file: File, index: int) -> _Missing | None:
    name, language = file.names[index], checks_for(file)
    if not language.lists_names or re.fullmatch(language.system_names, name):
        return None
    if any(imported.alias in (name, "*") for imported in file.facts.imports):
        return None
    if type(flow.referent(file, index)) is not External:
        return None
    own = () if file.facts.package else (file,)
    files = closed_files(Module(file.rules, own, file.folder))
    exemption = files if isinstance(files, Exemption) else exempt_new_name(files, name)
    return _Missing(f"`{name}` is neither defined nor imported", exemption)


def _missing_member(change: Comparison, file: File, index: int) -> _Missing | None:
    term, name = file.term(index), file.names[index]
    # A receiver that is the result of a call is only as certain as the flow of types.
    if file.term(term.target).role in flow.CALLS or name.startswith("__") or term.flags & ASSUMED:
        return None
    if type(receiver := receiver_of(file, index)) is Module:
        return _missing_from_module(file, index, receiver)
    holder = lacking_type(change, file, index)
    return _Missing(f"`{holder.qualified}` has no `{name}`") if holder else None


def _missing_from_module(file: File, index: int, module: Module) -> _Missing | None:
    name = file.names[index]
    if flow.referent(file, index) or _may_mean_another(file, file.term(index).target):
        return None
    if (file in module.files and module.scope == TOP) or name in file.rules.modules.default_exports:
        return None
    title = f"{module.files[0].path if module.files else module.path or '.'} has no `{name}`"
    if exemption := checks_for(file).exempt_module_member(file, index, module):
        return _Missing(title, exemption)
    files = closed_files(module, name)
    if exemption := files if isinstance(files, Exemption) else exempt_new_name(files, name):
        return _Missing(title, exemption)
    may_be_module = file.term(index).role == IMPORT or not module.files
    is_built = may_be_module and may_be_built(file, f"{module.path}/{name}")
    return _Missing(title, BUILT_MODULE if is_built else None)


def _may_mean_another(file: File, index: int) -> bool:
    """Another scope of the file may import something else under the name before the dot."""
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
                missing = _unbound_name(other, at)
                is_missing = missing and not missing.exemption
            elif op == MODULE:
                is_missing = not is_found(flow.referent(other, at))
            else:
                is_qualified = type(receiver_of(other, at)) in (Module, ClassOf)
                is_missing = flow.referent(other, at) is None and is_qualified
            if is_missing:
                return True
    return False
