"""A signature no longer fits a call: too many arguments, an unknown keyword, or a missing one."""

import re
from collections.abc import Iterator
from itertools import chain

from ...indexer.facts import (
    ASYNC,
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    EXTENDS,
    IMPORT,
    KEYWORD_ONLY,
    NAME,
    OPTIONAL,
    OVERRIDE,
    PROPERTY,
    RECEIVER,
    REST,
    REST_KEYWORDS,
    SPREAD,
    STATIC,
    TYPE_KINDS,
    Parameter,
    Term,
)
from ..queries.implementations import implementations
from ..queries.uses import Site, uses
from ..resolve import calls, flow, members, overloads, sites
from ..resolve.files import File, Node
from ..resolve.memo import remembered_once
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import FOREIGN, ClassOf, Foreign, Named, nodes_of
from ..rules.kotlin_scopes import is_kotlin
from ..source import line_of, lines_of, text_of, word
from . import absence, outside
from .comparison import Comparison
from .damage import decorators, is_as_written, is_conditional, is_wrapped, may_hide
from .dialects import dialect_of
from .faults import Fault, Place, at
from .lambdas import lambdas_around
from .pairing import Pair

_REORDERS = re.compile(r"(?i)kw_only|\binit *=|InitVar")
_FUNCTIONS = ("function", "method")


def signatures(change: Comparison) -> Iterator[Fault]:
    suspects = dict.fromkeys(change.added_sites)
    narrowed = {pair: _narrowed(change, pair) for pair in change.pairs}
    for node in dict.fromkeys(chain(*narrowed.values())):
        found = uses(node, change.codebases, guess=False)
        if node.kind == "constructor" and (holder := members.holder(node)):
            found += change.exact_uses(holder)
        suspects |= dict.fromkeys([(s.file, s.term) for s in found if s.confidence != "possible"])
    for file, index in suspects:
        if file.term(index).role in (CALL, CONSTRUCT) and (misfit := _misfit(file, index)):
            yield from _if_new(change, file, index, *misfit)
    for old, new, _ in filter(narrowed.get, change.pairs):
        if old and new and _is_only_edit(change, old, new):
            yield from _all_left_behind(change, old, new)


def _is_only_edit(change: Comparison, old: Node, new: Node) -> bool:
    """Whether a function that may have rivals was edited, and no call of its name was."""
    rules, name = new.file.rules, new.name
    if dialect_of(new.file).dynamic or not (rules.overloads or is_conditional(new)):
        return False
    if new.kind not in _FUNCTIONS or new.flags != old.flags or new.flags & OVERRIDE:
        return False
    if is_wrapped(new) or may_hide(new.file, name) or rules.library.defined(name):
        return False
    if _names_a_type(new) or any(pair.change != "signature" for pair in change.named(name)):
        return False
    lines = [(edit.new, line) for edit, line in change.added_with(name) if edit.new]
    return not any(file.term(at).line == line for file, line in lines for at in file.sites(name))


def _all_left_behind(change: Comparison, old: Node, new: Node) -> list[Fault]:
    """An unknown overload, or another build's variant, could take a call that no longer fits.

    It cannot be meant to take them all: then nothing would call the definition that was edited.
    """
    broken, edited = list[Fault](), [pair.node for pair in change.named(new.name)]
    for before in uses(old, [change.base.codebase], guess=False):
        if before.role == IMPORT or before.via:
            continue
        site = change.new_site(before) if before.confidence == "exact" else None
        was = flow.referent(before.file, before.term)
        if not site or site.role != CALL or type(was) is not Named:
            return []
        meant = nodes_of(flow.referent(site.file, site.term))
        rivals = [new, *edited, *[node for node in meant if not is_conditional(node)]]
        forms = [calls.of_node(node, was.receiver).parameters for node in rivals]
        reasons = [_reason(site.file, site.file.term(site.term), form) for form in forms]
        is_sure = all(reasons) and all(node.kind in _FUNCTIONS for node in meant)
        if not is_sure or _fits_none(before.file, before.term):
            return []
        broken.append(_fault(site, new, reasons[0], at(new)))
    return broken


def _fault(site: Site, callee: Node, reason: str, edit: Place | None) -> Fault:
    shown = callee.qualified
    if edit:
        title = f"The new signature of `{shown}` no longer fits its callers"
        fix = "Update these calls, or keep the old way to call it, as with a default."
    else:
        title = f"This call does not fit the signature of `{shown}`"
        fix = f"Pass what {callee.file.path}:{callee.definition.line} takes."
    why = f"The call of `{site.file.names[site.term]}` at {site.file.path}:{site.line} {reason}."
    return Fault("signature", shown, title, why, fix, edit, site)


def _narrowed(change: Comparison, pair: Pair) -> list[Node]:
    """The definitions in head whose unchanged calls may no longer fit."""
    old, new = pair.old, pair.new
    if pair.node.kind == "field" and (holder := members.holder(pair.node)):
        holder = holder if new else change.new_node(holder)
        return [holder] if holder and _fields(holder) else []
    if pair.change == "body" or pair.node.kind not in CALLABLE_KINDS | TYPE_KINDS:
        return []
    if old and new:
        before, after = (node.file.rules.parameters(node) for node in (old, new))
        kept = [(p.name, p.flags) for p in before] == [
            (p.name, p.flags) for p in after[: len(before)]
        ]
        optional = all(p.flags & (OPTIONAL | REST | REST_KEYWORDS) for p in after[len(before) :])
        return [] if kept and optional and old.flags == new.flags else [new]
    if new:  # a first constructor takes the place of the implicit one
        holder = members.holder(new)
        return [new] if new.kind == "constructor" and holder and change.old_node(holder) else []
    others = pair.node.file.children(pair.node.definition.parent, pair.node.name)
    return [node for node in map(change.new_node, others) if node and node.kind in CALLABLE_KINDS]


def _fields(built: Node) -> tuple[Parameter, ...]:
    """What the constructor takes that Python writes for a dataclass without bases."""
    if built.kind != "class" or not any(d.endswith("dataclass") for d in decorators(built)):
        return ()
    if built.definition.bases or any(map(_REORDERS.search, lines_of(built))):
        return ()
    fields = [n for n in built.all_children() if n.kind not in CALLABLE_KINDS | TYPE_KINDS]
    texts = {n.name: text_of(n) for n in fields}
    return tuple(
        [
            Parameter(name, flags=OPTIONAL * ("=" in text or text.count("[") > text.count("]")))
            for name, text in texts.items()
            if re.match(rf"\s*{name} *:", text) and "ClassVar" not in text
        ]
    )


def _forms(file: File, index: int) -> list[calls.Signature]:
    callee = flow.referent(file, index)
    forms = calls.signatures(callee, file.term(index).role)
    if type(callee) is Named and len(forms) == 1 and (fields := _fields(callee.nodes[0])):
        is_written = forms[0].node and not forms[0].node.file.in_library
        return forms if is_written else [calls.Signature(callee.nodes[0].file, fields)]
    return forms


def _fits_none(file: File, index: int) -> bool:
    """By the facts alone, however uncertain they are."""
    term = file.term(index)
    forms = _forms(file, index)
    return bool(forms) and all(_reason(file, term, form.parameters) for form in forms)


def _misfit(file: File, index: int) -> tuple[Node, str] | None:
    """The callee and why the call fits none of its forms, if that is certain."""
    term, callee = file.term(index), flow.referent(file, index)
    if type(callee) is not Named or dialect_of(file).arity == "any":
        return None
    if _has_unsure_receiver(file, term, callee) or _may_expand(file, term):
        return None
    nodes = [node for node in callee.nodes if node.kind not in ("module", "interface")]
    if not nodes or any(n.kind not in (CALLABLE_KINDS | TYPE_KINDS) - {"macro"} for n in nodes):
        return None
    if sites.role_of(file, index, nodes[0]) != term.role or nodes[0].flags & PROPERTY:
        return None
    forms = _forms(file, index)
    reasons = [_reason(file, term, form.parameters) for form in forms]
    if not reasons or not all(reasons):
        return None
    if dialect_of(file).copies and _may_copy(nodes[0], term):
        return None
    written = [form.node or nodes[0] for form in forms]
    for node in {*nodes, *written}:
        if _extends_outside_type(node) or _has_hidden_parameter(node, file):
            return None
        if node.file.in_library or not is_as_written(node) or dialect_of(node.file).arity == "any":
            return None
    if any(not form.node and not form.parameters for form in forms):
        return None
    if nodes[0].kind in TYPE_KINDS and not _is_built_as_written(nodes[0], written[0]):
        return None
    return written[0], reasons[0]


def _has_unsure_receiver(file: File, term: Term, callee: Named) -> bool:
    """An outside value may have the method itself, and an alias for a class may mean its values."""
    node, holder = callee.nodes[0], type_of(callee.receiver)
    if holder and node.kind == "constructor" and dialect_of(file).inherits_constructors:
        return not absence.is_plain(holder)
    is_unbound = type(callee.receiver) is ClassOf and node.flags & (RECEIVER | STATIC) == RECEIVER
    if holder and is_unbound and dialect_of(file).dynamic and node.kind == "method":
        return not word(holder.name).search(line_of(file, term.line))
    return type(callee.receiver) is Foreign


def _may_expand(file: File, term: Term) -> bool:
    """Whether an argument is a C macro that may stand for several."""
    names = [file.names[at] for at in term.arguments] if file.rules.family == "c" else []
    macros = [n for name in names if name for n in file.rules.defined(name) if n.kind == "macro"]
    return any("," in re.sub(r"\([^()]*\)", "", text_of(macro)) for macro in macros)


def _extends_outside_type(node: Node) -> bool:
    """That type may well have a member of the name itself."""
    holder = members.holder(node)
    return holder is not None and (holder.kind == "extension" or holder.file.in_library)


def _has_hidden_parameter(node: Node, caller: File) -> bool:
    """Java passes a Kotlin function its receiver or its continuation as an argument."""
    return caller.path.endswith(".java") and bool(node.flags & (EXTENDS | ASYNC))


def _may_copy(callee: Node, term: Term) -> bool:
    return callee.kind in (*TYPE_KINDS, "constructor") and len(term.arguments) <= 1


def _reason(file: File, term: Term, parameters: tuple[Parameter, ...]) -> str:
    if term.flags & SPREAD:  # only the keywords are known
        known = len(term.keywords)
        term = Term(term.op, arguments=(0,) * known, flags=SPREAD, keywords=term.keywords)
    dialect = dialect_of(file)
    if dialect.compiled and any(p.flags & REST and p.name in term.keywords for p in parameters):
        return ""  # `params` and `vararg` can be passed whole, by name
    if dialect.arity == "at least":  # and a rest that is written takes unknown keywords too
        has_rest = any(p.flags & REST for p in parameters)
        parameters += (Parameter("", flags=REST | REST_KEYWORDS * has_rest),)
    takes_keywords = any(p.flags & (KEYWORD_ONLY | REST_KEYWORDS) for p in parameters)
    if dialect.hash_as_keywords and takes_keywords and term.arguments and not term.keywords:
        others = Term(term.op, arguments=term.arguments[:-1])
        positional = tuple([p for p in parameters if not p.flags & KEYWORD_ONLY])
        if not overloads.misfit(others, positional):
            return ""
    return overloads.misfit(term, parameters)


def _is_built_as_written(built: Node, constructor: Node) -> bool:
    """Whether nothing can come between a call of the class and that constructor."""
    ours = absence.own_types(built)
    if any(members.declared_in(t, "__new__") or not is_as_written(t) for t in ours):
        return False
    own = constructor is built or members.holder(constructor) is built
    return absence.is_plain(built) or (own and not dialect_of(built.file).inherits_constructors)


def _if_new(
    change: Comparison, file: File, index: int, callee: Node, reason: str
) -> Iterator[Fault]:
    term = file.term(index)
    before = change.old_sites(file, index)
    if any(_fits_none(*site) for site in before) or _may_run_another(change, file, index, callee):
        return
    was_exact = any(type(flow.referent(*site)) is Named for site in before)
    if not was_exact and not change.is_added(file, term.line):
        return
    old = change.old_node(callee)
    is_damaged = file.facts.problem or callee.file.facts.problem
    if is_damaged and not _is_sure(change, file, index, callee):
        return
    # Early versions of a language with labels wrote none on the first argument.
    is_proven = was_exact and old and not old.file.facts.problem
    if file.rules.labelled_calls and not is_proven and _fits_by_count(term, _forms(file, index)):
        return
    # Calls that did not fit in base either show that the signature is not the whole story.
    if old and _has_misfits(old):
        return
    yield _fault(Site(file, index, term.role, "exact"), callee, reason, _cause(change, callee))


def _cause(change: Comparison, callee: Node) -> Place | None:
    """The edit to what it takes: to itself, to an overload that went, or to a dataclass's field."""
    changed = [
        pair
        for pair in change.named(callee.name)
        if pair.change != "body" and pair.node.qualified == callee.qualified
        if pair.new in (callee, None)
    ]
    if _fields(callee):
        sides = (change.old_node(callee), callee)
        changed += [p for p in change.pairs if p.node.kind == "field" and p.node.parent in sides]
    return next((at(pair.node, "new" if pair.new else "old") for pair in changed), None)


@remembered_once
def _has_misfits(node: Node) -> bool:
    found = uses(node, [node.file.rules.codebase], guess=False)
    return any(s.role in (CALL, CONSTRUCT) and _fits_none(s.file, s.term) for s in found)


def _is_sure(change: Comparison, file: File, index: int, callee: Node) -> bool:
    """Amid damage, only an untouched call counts, of parameters that were read as written."""
    if change.is_added(file, file.term(index).line) or change.old_node(callee) is None:
        return False
    found = callee.definition
    text = text_of(callee).replace("\n", " ")
    written = re.search(rf"{re.escape(callee.name)} *\(([^()=]*)\)", text)
    return written is not None and written[1].count(",") + 1 == max(len(found.parameters), 1)


def _fits_by_count(term: Term, forms: list[calls.Signature]) -> bool:
    unlabelled = [
        tuple([Parameter("", flags=p.flags & (OPTIONAL | REST)) for p in form.parameters])
        for form in forms
    ]
    call = Term(term.op, arguments=term.arguments)
    return not all(overloads.misfit(call, parameters) for parameters in unlabelled)


def _may_run_another(change: Comparison, file: File, index: int, callee: Node) -> bool:
    """An override, an extension or an overload from outside may take these arguments."""
    rules, term, holder = file.rules, file.term(index), members.holder(callee)
    if callee.kind == "constructor" or callee.kind in TYPE_KINDS:
        # A function, or another type, may bear the class's name.
        namesakes = rules.defined(file.names[index]) if rules.overloads else []
        rivals = [node for node in namesakes if node.kind not in ("constructor", "extension")]
        # In Kotlin, so may the `invoke` of its companion.
        rivals += callee.file.defined("invoke") if is_kotlin(callee.file.path) else []
        return any(node not in (callee, holder) for node in rivals)
    if _names_a_type(callee):
        return True
    if dialect_of(file).dynamic:
        others = implementations(callee, change.codebases) if holder else []
    elif not rules.overloads or (_is_c(file) and not change.is_added(file, term.line)):
        others = []
    elif _may_be_overloaded_outside(change, file, index, callee):
        return True
    else:
        seen = (callee.namespace, file.facts.package)
        others = [
            node
            for node in rules.defined(callee.name)
            if node.flags & EXTENDS or (not node.is_member and node.namespace in seen)
        ]
    forms = [calls.of_node(other, FOREIGN).parameters for other in others]
    return any(not _reason(file, term, parameters) for parameters in forms)


def _is_c(file: File) -> bool:
    return file.path.endswith(".c")


def _names_a_type(function: Node) -> bool:
    """A factory may bear the name of its class, whose constructors a call can mean instead."""
    rules = function.file.rules
    namesakes = rules.defined(function.name) if rules.overloads and not function.is_member else []
    return any(node.kind in TYPE_KINDS for node in namesakes)


def _may_be_overloaded_outside(change: Comparison, file: File, index: int, callee: Node) -> bool:
    term, name, holder = file.term(index), callee.name, members.holder(callee)
    if callee.flags & OVERRIDE:  # its base may have defaults, and more overloads
        return True
    if holder and term.op == NAME and dialect_of(file).hides_members:
        imports = [i for i in file.facts.imports if i.alias in (name, "*")]
        if any(file.term(i.term).line for i in imports) or lambdas_around(file, index):
            return True
    is_standard = bool(file.rules.library.defined(name))
    receiver = type_of(receiver_of(file, index))
    types = [receiver] if receiver else absence.types_around(file, term.owner)
    if not callee.flags & EXTENDS and all(
        absence.is_plain(t, name) or outside.has_known_bases(t, name) for t in [*types, holder] if t
    ):
        # System headers fill C++'s global namespace with functions, which ours only overload.
        is_global = file.rules.family == "c" and callee.namespace == "" and not _is_c(file)
        return not holder and (is_standard or (is_global and change.is_added(file, term.line)))
    # An untouched call of an overload that is still there has not turned to an inherited one.
    dropped = bool(change.named(name, "removed"))
    return is_standard or dropped or change.is_added(file, term.line)
