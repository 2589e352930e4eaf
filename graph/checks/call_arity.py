"""Whether a call fits what it calls, by the number and the names of its arguments."""

from ...indexer.facts import KEYWORD_ONLY, OPTIONAL, REST, REST_KEYWORDS, SPREAD, Parameter, Term
from ..languages import checks_for
from ..resolve import calls, flow, overloads
from ..resolve.files import File, Node
from ..resolve.values import Named


def fields_of(built: Node) -> tuple[Parameter, ...]:
    """What a class takes, if the language writes its constructor from its fields."""
    return checks_for(built.file).implicit_constructor(built)


def signatures_of(file: File, index: int) -> list[calls.Signature]:
    """Each way in which the callee can be called."""
    callee = flow.referent(file, index)
    forms = calls.signatures(callee, file.term(index).role)
    if type(callee) is not Named or len(forms) != 1:
        return forms
    is_written = forms[0].node and not forms[0].node.file.in_library
    if not is_written and (fields := fields_of(callee.nodes[0])):
        return [calls.Signature(callee.nodes[0].file, fields)]
    return forms


def fits_no_signature(file: File, index: int) -> bool:
    """By the facts alone, however uncertain they are."""
    term, forms = file.term(index), signatures_of(file, index)
    return bool(forms) and all(arity_problem(file, term, form.parameters) for form in forms)


def arity_problem(file: File, term: Term, parameters: tuple[Parameter, ...]) -> str:
    """Why the call cannot fill these parameters; "" if it can."""
    if term.flags & SPREAD:  # only the keywords are known
        known = len(term.keywords)
        term = Term(term.op, arguments=(0,) * known, flags=SPREAD, keywords=term.keywords)
    language = checks_for(file)
    if language.compiled and any(p.flags & REST and p.name in term.keywords for p in parameters):
        return ""  # `params` and `vararg` can be passed whole, by name
    if language.arity != "exact":  # and a rest that is written takes unknown keywords too
        has_rest = any(p.flags & REST for p in parameters)
        parameters += (Parameter("", flags=REST | (REST_KEYWORDS if has_rest else 0)),)
    takes_keywords = any(p.flags & (KEYWORD_ONLY | REST_KEYWORDS) for p in parameters)
    if language.hash_as_keywords and takes_keywords and term.arguments and not term.keywords:
        others = Term(term.op, arguments=term.arguments[:-1])
        positional = tuple([p for p in parameters if not p.flags & KEYWORD_ONLY])
        if not overloads.misfit(others, positional):
            return ""
    return overloads.misfit(term, parameters)


def argument_counts(parameters: tuple[Parameter, ...]) -> tuple[int, float]:
    """The fewest and the most arguments that they take."""
    named = [p for p in parameters if not p.flags & (REST | REST_KEYWORDS)]
    needed = sum(not p.flags & (OPTIONAL | KEYWORD_ONLY) for p in named)
    return needed, len(named) if len(named) == len(parameters) else float("inf")
