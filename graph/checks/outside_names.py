"""Uses of a changed definition's name that the resolver took to mean outside code, in base too.

A setting that it does not read, or a generator, may have tied them to that definition.
"""

import re
from collections.abc import Iterator

from ...indexer.facts import BOUND, CALL, MEMBER, MODULE, NAME, PRIVATE, TOP, WRITE
from ..languages import checks_for, only_declares
from ..queries.mentions import is_distinctive
from ..queries.uses import Site
from ..resolve import calls, flow, generics, members
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of
from ..resolve.values import FOREIGN, External, Foreign, Namespace, nodes_of
from .broken_uses import BrokenUse, Problem, place_of
from .call_arity import argument_counts, arity_problem
from .comparison import Comparison
from .exemptions import SEEMS_OUTSIDE

_LEADS_OUTSIDE = (External, Namespace, Foreign)


def outside_uses(change: Comparison, old: Node) -> Iterator[Site]:
    """The untouched sites of head for which more than the name speaks."""
    is_hidden = old.flags & PRIVATE and old.kind != "field" and not only_declares(old.file.path)
    if old.kind == "constructor" or is_hidden or old.name in old.file.rules.modules.default_exports:
        return
    holder = members.holder(old)
    if holder and not change.new_node(holder):  # The uses of its type stand for those of it.
        return
    for codebase in change.codebases:
        for file in codebase.mentioning(old.name, old.file.rules.owns):
            if old.file.is_test and not file.is_test:
                continue
            for index in file.sites(old.name):
                term = file.term(index)
                if term.op == MODULE or term.role == WRITE or change.is_added(file, term.line):
                    continue
                if _may_mean(file, index, old) and _was_unresolved(change, file, index):
                    yield Site(file, index, term.role, "possible")


def outside_calls(change: Comparison) -> Iterator[BrokenUse]:
    """Those of such uses that fitted a function's old parameters, and do not fit its new ones."""
    for old, new, how in change.pairs:
        if not (old and new) or how != "signature" or new.kind not in ("function", "method"):
            continue
        before, after = (
            calls.of_node(node, FOREIGN if node.is_member else None).parameters
            for node in (old, new)
        )
        if argument_counts(before) == argument_counts(after):
            continue
        cause = f"`{new.qualified}` has a new signature"
        problem = Problem("signature", new.qualified, cause, "", "", place_of(new), cause)
        for site in outside_uses(change, old):
            call = site.file.term(site.term)
            did_fit = site.role == CALL and not arity_problem(site.file, call, before)
            if did_fit and arity_problem(site.file, call, after):
                yield BrokenUse(problem, site, SEEMS_OUTSIDE)


def _was_unresolved(change: Comparison, file: File, index: int) -> bool:
    return not any(nodes_of(flow.referent(*site)) for site in change.old_sites(file, index))


def _may_mean(file: File, index: int, old: Node) -> bool:
    found = flow.referent(file, index)
    if found is not None and type(found) not in _LEADS_OUTSIDE:
        return False
    if holder := members.holder(old):
        return file.term(index).op == MEMBER and _may_be_member(file, index, old, holder)
    if _module_of(file, index):
        is_taken_directly = (
            sum(file.term(at).op == MEMBER for at in _through_import(file, index)) == 1
        )
        return is_taken_directly and _is_only(file, old) and _is_from_own_module(file, index, old)
    return file.term(index).op == NAME and _may_be_global(file, old)


def _may_be_member(file: File, index: int, old: Node, holder: Node) -> bool:
    if not holder.name:
        return False
    if old.kind == "field" and file.term(index).role == CALL and checks_for(file).compiled:
        return _may_be_builder(file, index, holder)
    names = [file.names[at] for at in _chain(file, index)[1:2]]
    receiver = receiver_of(file, index)
    if type(receiver) not in _LEADS_OUTSIDE:
        return False
    if holder.name not in (generics.type_name(receiver), *names):
        return False
    if _is_unbound(file, holder.name):
        return _may_be_global(file, holder)
    return any(_is_from_own_module(file, at, holder) for at in file.sites(holder.name))


def _is_from_own_module(file: File, index: int, old: Node) -> bool:
    """Whether a name is imported from a module that no dependency accounts for."""
    if not (specifier := _module_of(file, index)):
        return False
    if old.parent and old.parent.name.strip("\"'") == specifier:  # `declare module "shop"`
        return True
    is_outside = type(flow.referent(file, index)) in _LEADS_OUTSIDE
    return is_outside and checks_for(file).may_be_own_module(file, specifier)


def _may_be_builder(file: File, index: int, holder: Node) -> bool:
    """As in `User.builder().email(x)`, where an annotation writes a method for each field."""
    language = checks_for(holder.file)
    if not (language.is_wrapped(holder) or language.generator_count(holder.file)):
        return False
    names = [file.names[at] for at in _chain(file, index)]
    names += [generics.type_name(receiver_of(file, at)) for at in _chain(file, index)]
    return any(name.startswith(holder.name) for name in names)


def _may_be_global(file: File, old: Node) -> bool:
    """Whether a bare name that nothing binds may come from that definition."""
    language, name = checks_for(file), old.name
    if language.lists_names or not _is_unbound(file, name) or file.rules.library.defined(name):
        return False
    if language.system_names and re.fullmatch(language.system_names, name):
        return False
    is_telling = is_distinctive(name) or only_declares(old.file.path) or not language.dynamic
    return is_telling and _is_only(file, old)


def _is_only(file: File, old: Node) -> bool:
    """Whether no other file defines the name outside a type or a function."""
    others = [node for node in file.rules.defined(old.name) if node.file.path != old.file.path]
    return not any(node.kind != "extension" and node.namespace is not None for node in others)


def _is_unbound(file: File, name: str) -> bool:
    return not any(imported.alias == name for imported in file.facts.imports)


def _chain(file: File, index: int) -> list[int]:
    """The terms of an expression, from its last name back to its first."""
    chain = [index]
    while file.term(chain[-1]).op in (MEMBER, BOUND) and (target := file.term(chain[-1]).target):
        chain.append(target)
    return chain


def _through_import(file: File, index: int) -> list[int]:
    """The same, continued through the import that binds its first name."""
    chain = _chain(file, index)
    imports = file.imports.get((TOP, file.names[chain[-1]]))
    if imports and file.term(chain[-1]).op == NAME:
        chain += _chain(file, imports[0].term)
    return chain


def _module_of(file: File, index: int) -> str:
    """The specifier of the import that a name is taken from; "" if there is none."""
    start = _through_import(file, index)[-1]
    return file.names[start] if file.term(start).op == MODULE else ""
