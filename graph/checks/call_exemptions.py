"""Why a call may work, though it fits no form of what the graph takes it to call."""

from ...indexer.facts import (
    CALL,
    CONSTRUCT,
    EXTENDS,
    OPTIONAL,
    OVERRIDE,
    RECEIVER,
    REST,
    STATIC,
    TYPE_KINDS,
    Parameter,
    Term,
)
from ..languages import checks_for, type_checks_for
from ..languages.common.checks import SuspectUse
from ..languages.common.exemptions import EXPECTED_FAILURE, IGNORE_COMMENT, OUTSIDE_BASE, Exemption
from ..languages.common.type_checks import around
from ..queries.implementations import implementations
from ..queries.uses import uses
from ..resolve import calls, flow, members, overloads
from ..resolve.files import File, Node
from ..resolve.memo import remembered_once
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import FOREIGN, ClassOf, Foreign, Named
from ..source import outside_brackets, parameters_of, syntax_at
from . import exemptions
from .call_arity import arity_problem, fits_no_signature, signatures_of
from .comparison import Comparison
from .outside_bases import has_known_bases
from .parse_errors import exempt_definition
from .type_members import is_fully_known, types_around


def exempt_call(change: Comparison, file: File, index: int, callee: Node) -> Exemption | None:
    """`callee` is the function or the class whose form the call is reported not to fit."""
    named = flow.referent(file, index)
    assert type(named) is Named
    if "any" in (checks_for(file).arity, checks_for(callee.file).arity):
        return exemptions.ANY_ARITY
    return (
        _exempt_receiver(file, index, named)
        or _exempt_callee(file, index, named, callee)
        or checks_for(file).exempt_call(file, index, callee)
        or _exempt_by_rival(change, file, index, callee)
        or _exempt_by_base(change, file, index, callee)
    )


def _exempt_receiver(file: File, index: int, callee: Named) -> Exemption | None:
    """An outside value may have the method itself, and an alias for a class may mean its values."""
    node, holder, language = callee.nodes[0], type_of(callee.receiver), checks_for(file)
    if holder and node.kind == "constructor" and language.inherits_constructors:
        return None if is_fully_known(holder) else OUTSIDE_BASE
    is_unbound = type(callee.receiver) is ClassOf and node.flags & (RECEIVER | STATIC) == RECEIVER
    if holder and is_unbound and language.dynamic and node.kind == "method":
        is_named = file.names[file.term(index).target] == holder.name
        return None if is_named else exemptions.INFERRED_USE
    return exemptions.UNKNOWN_RECEIVER if type(callee.receiver) is Foreign else None


def _exempt_callee(file: File, index: int, named: Named, callee: Node) -> Exemption | None:
    nodes = [node for node in named.nodes if node.kind not in ("module", "interface")]
    forms = signatures_of(file, index)
    is_construction = nodes[0].kind in (*TYPE_KINDS, "constructor")
    if checks_for(file).copies and is_construction and len(file.term(index).arguments) <= 1:
        return exemptions.IMPLICIT_CONSTRUCTOR
    for node in dict.fromkeys([*nodes, *[form.node for form in forms if form.node]]):
        holder = members.holder(node)
        if node.file.in_library or (
            holder and (holder.kind == "extension" or holder.file.in_library)
        ):
            return exemptions.OUTSIDE_MEMBER
        if found := exempt_definition(node):
            return found
    if any(not form.node and not form.parameters for form in forms):
        return exemptions.IMPLICIT_CONSTRUCTOR
    return _exempt_construction(nodes[0], callee) if nodes[0].kind in TYPE_KINDS else None


def _exempt_construction(built: Node, constructor: Node) -> Exemption | None:
    """Something may come between a call of the class and that constructor."""
    for each in members.lineage(built).own_types:
        if members.declared_in(each, "__new__"):
            return exemptions.IMPLICIT_CONSTRUCTOR
        if found := exempt_definition(each):
            return found
    is_own = constructor is built or members.holder(constructor) is built
    if is_fully_known(built) or (is_own and not checks_for(built.file).inherits_constructors):
        return None
    return OUTSIDE_BASE


def _exempt_by_rival(change: Comparison, file: File, index: int, callee: Node) -> Exemption | None:
    """An override, an extension or an overload from outside may take these arguments."""
    rules, term, holder = file.rules, file.term(index), members.holder(callee)
    language = checks_for(file)
    if callee.kind == "constructor" or callee.kind in TYPE_KINDS:
        # A function, or another type, may bear the class's name.
        namesakes = rules.defined(file.names[index]) if rules.calls.overloads else []
        rivals = [node for node in namesakes if node.kind not in ("constructor", "extension")]
        return exemptions.OTHER_OVERLOAD if set(rivals) - {callee, holder} else None
    if names_a_type(callee):
        return exemptions.OTHER_OVERLOAD
    if language.dynamic:
        overrides = implementations(callee, change.codebases) if holder else []
        return exemptions.SUBCLASS if _any_fits(file, term, overrides) else None
    if not language.may_have_rivals(file, change.is_added(file, term.line)):
        return None
    seen, compared = (
        (callee.namespace, file.facts.package),
        [f.node for f in signatures_of(file, index)],
    )
    others = [
        node
        for node in rules.defined(callee.name)
        if node.flags & EXTENDS or (not node.is_member and node.namespace in seen)
        if node not in compared
    ]
    if _may_be_overloaded_outside(change, file, index, callee) or _any_fits(file, term, others):
        return exemptions.OTHER_OVERLOAD
    return None


def _any_fits(file: File, call: Term, functions: list[Node]) -> bool:
    return any(
        not arity_problem(file, call, calls.of_node(n, FOREIGN).parameters) for n in functions
    )


def names_a_type(function: Node) -> bool:
    """A factory may bear the name of its class, whose constructors a call can mean instead."""
    rules = function.file.rules
    namesakes = (
        rules.defined(function.name) if rules.calls.overloads and not function.is_member else []
    )
    return any(node.kind in TYPE_KINDS for node in namesakes)


def _may_be_overloaded_outside(change: Comparison, file: File, index: int, callee: Node) -> bool:
    term, name, holder = file.term(index), callee.name, members.holder(callee)
    if callee.flags & OVERRIDE:  # its base may have defaults, and more overloads
        return True
    is_standard, is_new = bool(file.rules.library.defined(name)), change.is_added(file, term.line)
    receiver = type_of(receiver_of(file, index))
    types = [receiver] if receiver else types_around(file, term.owner)
    are_known = all(
        is_fully_known(t, name) or has_known_bases(t, name) for t in [*types, holder] if t
    )
    if are_known and not callee.flags & EXTENDS:
        is_global = checks_for(file).global_overloads and callee.namespace == ""
        return not holder and (_sees_standard(file, index, name) or (is_global and is_new))
    # An untouched call of an overload that is still there has not turned to an inherited one.
    return is_standard or is_new or bool(change.named(name, "removed"))


def _sees_standard(file: File, index: int, name: str) -> bool:
    """A bare name means a standard type's method only in a lambda, which may have a receiver."""
    standard = file.rules.library.defined(name)
    if not all(node.is_member for node in standard):
        return True
    return bool(standard) and any(around(syntax_at(file, index), type_checks_for(file).lambdas))


def _exempt_by_base(change: Comparison, file: File, index: int, callee: Node) -> Exemption | None:
    """What base shows about how well the callee was read."""
    term, old = file.term(index), change.old_node(callee)
    has_errors = file.facts.problem or callee.file.facts.problem
    if has_errors and (
        change.is_added(file, term.line) or not old or not _has_all_parameters(callee)
    ):
        return exemptions.PARTLY_PARSED_FILE
    # Early versions of a language with labels wrote none on the first argument.
    was_exact = any(type(flow.referent(*site)) is Named for site in change.old_sites(file, index))
    is_proven = was_exact and old and not old.file.facts.problem
    if (
        file.rules.calls.labelled_calls
        and not is_proven
        and _fits_by_count(term, signatures_of(file, index))
    ):
        return exemptions.OTHER_OVERLOAD
    return exemptions.OTHER_MISFITS if old and _has_misfits(old) else None


def _has_all_parameters(callee: Node) -> bool:
    """Whether the facts have as many parameters as are written, none of them with a default."""
    written = parameters_of(callee)
    words = [token.text for token in outside_brackets(written)]
    count = words.count(",") + 1 if words else 0
    return "=" not in words and "(" not in words and count == len(callee.definition.parameters)


def _fits_by_count(term: Term, forms: list[calls.Signature]) -> bool:
    unlabelled = [
        tuple([Parameter("", flags=p.flags & (OPTIONAL | REST)) for p in form.parameters])
        for form in forms
    ]
    call = Term(term.op, arguments=term.arguments)
    return not all(overloads.misfit(call, parameters) for parameters in unlabelled)


@remembered_once
def _has_misfits(node: Node) -> bool:
    """A call that a test expects to fail shows nothing."""
    for site in uses(node, [node.file.rules.codebase], guess=False):
        if site.role in (CALL, CONSTRUCT) and fits_no_signature(site.file, site.term):
            use = SuspectUse(site.file, site.line, node.name, "signature", site.term, is_new=True)
            if checks_for(site.file).exempt_use(use) not in (EXPECTED_FAILURE, IGNORE_COMMENT):
                return True
    return False
