"""Choose among signatures: by the number and names of the arguments, then by their known types."""

from typing import TYPE_CHECKING

from msgspec import Struct

from ...indexer.facts import (
    BY_NAME,
    DECLARATION,
    FUNCTION,
    KEYWORD_ONLY,
    LAMBDA,
    NAME,
    OPTIONAL,
    POSITIONAL_ONLY,
    REST,
    REST_KEYWORDS,
    SELF,
    SPREAD,
    STATIC,
    TOP,
    TRAILING,
    Parameter,
    Term,
)
from . import calls, flow, generics, members
from .files import File
from .values import External, Foreign, Function, Instance, Named, Union, Value, Variable

if TYPE_CHECKING:
    from .calls import Signature

# What it costs to pass a value as a parameter. A nearer ancestor costs its distance.
_UNSURE = 30
_ANYTHING = 40
_AS_REST = 1000  # a fixed list of parameters is preferred to any variable one


class Choice(Struct, frozen=True):
    signatures: "list[Signature]"
    certain: bool = True
    rivals: "tuple[Signature, ...]" = ()  # which may be meant instead


def is_lambda(file: File, index: int) -> bool:
    term = file.term(index)
    return term.op == FUNCTION and bool(term.flags & LAMBDA)


def taking(term: Term, parameters: tuple[Parameter, ...], keyword: str) -> list[Parameter]:
    """The parameter that takes the argument with this keyword, if there is one."""
    if keyword != TRAILING:
        unnamed = REST | REST_KEYWORDS | POSITIONAL_ONLY
        named = [p for p in parameters if p.name == keyword]
        return [p for p in named if p.flags & BY_NAME or not p.flags & unnamed][:1]
    slots = [p for p in parameters if not p.flags & (REST | REST_KEYWORDS | KEYWORD_ONLY)]
    free = slots[len(term.arguments) - len(term.keywords) :]
    free += [p for p in parameters if p.flags & KEYWORD_ONLY]
    free = [p for p in free if p.flags & POSITIONAL_ONLY or p.name not in term.keywords]
    return [p for p in free if not p.flags & OPTIONAL][:1] or free[-1:]


def _is_outside(term: Term, signature: "Signature") -> bool:
    """Whether the call must mean a function of the same name that outside code provides."""
    node = signature.node
    if node is None or not node.file.rules.calls.has_outside_namesakes(node):
        return False
    is_static_on_instance = node.flags & STATIC and type(signature.receiver) is Instance
    return bool(is_static_on_instance or misfit(term, signature.parameters))


def misfit(term: Term, parameters: tuple[Parameter, ...]) -> str:
    """Why the call's arguments cannot fill these parameters; "" if they can."""
    positional = len(term.arguments) - len(term.keywords)
    slots = [p for p in parameters if not p.flags & (REST | REST_KEYWORDS | KEYWORD_ONLY)]
    if positional > len(slots) and not any(p.flags & REST for p in parameters):
        return f"passes {positional} by position where at most {len(slots)} fit"
    filled = slots[:positional]
    for keyword in term.keywords:
        named = taking(term, parameters, keyword)
        if not named and not any(p.flags & REST_KEYWORDS for p in parameters):
            if keyword == TRAILING:
                return "passes a trailing closure that no parameter takes"
            return f"passes `{keyword}`, which is not a parameter"
        if named and any(named[0] is taken for taken in filled):
            return f"passes `{keyword}` twice"
        filled += named
    return "" if term.flags & SPREAD else _unfilled(parameters, filled)


def _unfilled(parameters: tuple[Parameter, ...], filled: list[Parameter]) -> str:
    for position, parameter in enumerate(parameters, 1):
        needed = not parameter.flags & (OPTIONAL | REST | REST_KEYWORDS)
        if needed and not any(parameter is taken for taken in filled):
            return f"passes nothing for `{parameter.name or position}`"
    return ""


def choose(file: File, term: Term, signatures: "list[Signature]") -> Choice:
    if file.rules.calls.labelled_calls:
        signatures = [found for found in signatures if not _is_outside(term, found)]
    if len(signatures) < 2:
        return Choice(signatures)
    fitting = [found for found in signatures if not misfit(term, found.parameters)]
    if len(fitting) < 2:
        return Choice(fitting or signatures[:1], bool(fitting))
    costed = [(costs, found) for found in fitting if (costs := _costs(file, term, found))]
    if not costed:
        return Choice(fitting[:1], certain=False)
    if not file.rules.calls.are_overloads([found.node for _, found in costed if found.node]):
        return Choice([costed[0][1]])  # written signatures are tried in their order
    choice = _cheapest(term, costed)
    if choice.certain:
        return choice
    ranked = sorted(
        [*choice.signatures, *choice.rivals],
        key=lambda each: (_would_never_end(file, term, each), -_names_in_common(file, term, each)),
    )
    return Choice(ranked[:1], False, tuple(ranked[1:]))


def _names_in_common(file: File, term: Term, signature: "Signature") -> int:
    """How many arguments are named like a subtype: a `FileReader` is likely a `Reader`."""
    count = 0
    for position, parameter in calls.matched(term, signature.parameters):
        wanted = flow.evaluate(signature.file, parameter.type)
        given = generics.type_name(argument_value(file, term.arguments[position], wanted))
        name = generics.type_name(wanted)
        count += bool(name) and given != name and given.endswith(name)
    return count


def _would_never_end(file: File, term: Term, signature: "Signature") -> bool:
    """A very short function that calls its own name hands on to another overload."""
    node = signature.node and signature.file.rules.modules.implementation(signature.node)
    if node is None or node.file is not file or node.index != term.owner:
        return False
    is_on_self = term.op == NAME or file.term(term.target).op == SELF
    return is_on_self and node.definition.end - node.definition.line <= 2


def _cheapest(term: Term, costed: "list[tuple[list[int], Signature]]") -> Choice:
    """The overload whose arguments cost least. It is uncertain if another may be as good."""
    least, best = min(costed, key=lambda pair: sum(pair[0]))
    for costs, other in costed:
        # An argument of unknown type is likelier to fit the wider parameter.
        is_blind = _UNSURE in costs and _is_in_doubt(term, least, best, other)
        pair = (best, other) if is_blind else (other, best)
        if sum(costs) == sum(least) and _is_narrower(term, *pair):
            least, best = costs, other
    rivals = [
        other
        for costs, other in costed
        if other is not best and not _same(other, best)
        if _is_in_doubt(term, least, best, other)
        or (costs == least and not _is_narrower(term, best, other))
    ]
    return Choice([best], not rivals, tuple(rivals))


def _same(one: "Signature", other: "Signature") -> bool:
    """Whether they are one function's prototype and body. Two bodies are always rivals."""
    if not one.node or not other.node or not (one.node.flags | other.node.flags) & DECLARATION:
        return False
    implementation = one.file.rules.modules.implementation
    return implementation(one.node) is implementation(other.node)


def _taken(term: Term, signature: "Signature") -> list[Value]:
    """The type of the parameter that takes each argument."""
    pairs = calls.matched(term, signature.parameters)
    return [flow.evaluate(signature.file, parameter.type) for _, parameter in pairs]


def _is_narrower(term: Term, one: "Signature", other: "Signature") -> bool:
    """Of two that take the arguments alike, the narrower leaves fewer parameters to defaults."""
    ours, theirs = _taken(term, one), _taken(term, other)

    def passes(first: list[Value], second: list[Value]) -> bool:
        pairs = zip(first, second, strict=False)
        return all(a == b or passing_cost(one.file, a, b) not in (None, _UNSURE) for a, b in pairs)

    is_shorter = len(one.parameters) < len(other.parameters)
    return one is not other and passes(ours, theirs) and (is_shorter or not passes(theirs, ours))


def _is_in_doubt(term: Term, costs: list[int], best: "Signature", other: "Signature") -> bool:
    """Whether they differ at an argument of which it is not known that it fits the best."""
    pairs = zip(costs[1:], _taken(term, best), _taken(term, other), strict=False)
    return any(cost == _UNSURE and (ours != theirs or not ours) for cost, ours, theirs in pairs)


def _costs(file: File, term: Term, signature: "Signature") -> list[int] | None:
    """The cost of packing a variable list of arguments, then that of each argument."""
    costs = [_AS_REST if any(p.flags & REST for p in signature.parameters) else 0]
    bindings = signature.bindings()
    for position, parameter in calls.matched(term, signature.parameters):
        wanted = flow.evaluate(signature.file, parameter.type)
        if type(wanted) is Variable and not signature.builds:
            wanted = bindings.get(wanted) or wanted
        given = argument_value(file, term.arguments[position], wanted)
        cost = passing_cost(file, given, wanted)
        is_alone = len(term.arguments) == len(signature.parameters)
        if parameter.flags & REST and (is_alone or parameter.name in term.keywords):
            whole = _array_cost(file, given, wanted)
            if whole is not None:  # an array is passed as it is, with no packing
                cost, costs[0] = whole, 0
        if cost is None:
            return None
        if cost != _UNSURE:
            argument = term.arguments[position]
            cost += file.rules.calls.spelling_cost(file, argument, signature.file, parameter)
        costs.append(cost)
    return costs


def argument_value(file: File, argument: int, wanted: Value) -> Value:
    """An argument's value while it is compared with a parameter of the wanted type."""
    if file.rules.calls.is_typed_by_parameter(file, argument):
        return file.rules.calls.passed_as(file, argument, wanted)
    return flow.evaluate(file, argument)


def _array_cost(file: File, given: Value, element: Value) -> int | None:
    """Of passing a value as an array of that element. Its elements cannot be converted."""
    array = file.rules.types.array_type
    if type(given) is not Instance or not array or not given.node.file.in_library:
        return None
    if given.node.name == array:
        cost = passing_cost(file, given.arguments[0] if given.arguments else None, element)
        return _UNSURE - 1 if cost == _ANYTHING else cost  # an array of anything is still nearer
    # An array of primitives is a stub of its own, named after them.
    return 0 if given.node.name == f"_{generics.type_name(element)}s" else None


def passing_cost(file: File, given: Value, wanted: Value) -> int | None:
    """What it costs to pass a value as a parameter of the wanted type; None if that is an error."""
    if given == wanted and given is not None:
        return 0
    if type(wanted) is Variable:
        wanted = generics.bound_of(wanted)
        if wanted is None or type(wanted) is Variable:
            return _cost_as_anything(file, given)
    if type(given) is Variable:
        given = _widest_value(file, given)
    if type(given) is External and not given.instance:  # named after itself, not after its type
        return _UNSURE
    if type(given) is Union or type(wanted) is Union:
        return _union_cost(file, given, wanted)
    if type(given) is Function:
        return _function_cost(given, wanted)
    if type(given) is Named and file.rules.calls.overloads and type(wanted) is Instance:
        # A function, passed by its name, can only become something callable.
        may_be_callable = calls.signatures(wanted) or members.lineage(wanted.node).externals
        return _UNSURE if may_be_callable else None
    if type(wanted) is Function:
        return None if type(given) is Instance and not calls.signatures(given) else _UNSURE
    return _named_type_cost(file, given, wanted)


def _cost_as_anything(file: File, given: Value) -> int:
    """Of passing a value as a type parameter that has no bound. It may have to be boxed."""
    if not given or type(given) is Foreign:
        return _UNSURE
    rules = file.rules
    if rules.calls.exact_generics and generics.type_name(given) != "_Null":
        return 1
    boxing = rules.calls.conversion_cost(generics.type_name(given), rules.types.root_type)
    return max(boxing or 0, _ANYTHING)


def _widest_value(file: File, given: Variable) -> Value:
    """A type parameter's bound, or else the root type. One of a stub's is simply not known."""
    rules = file.rules
    if bound := generics.bound_of(given):
        return bound
    if not rules.calls.overloads or given.file.in_library:
        return None
    roots = rules.library.children(TOP, rules.types.root_type)
    return Instance(roots[0]) if roots else None


def _union_cost(file: File, given: Value, wanted: Value) -> int | None:
    ours = given.options if type(given) is Union else (given,)
    theirs = wanted.options if type(wanted) is Union else (wanted,)
    costs = [passing_cost(file, one, other) for one in ours for other in theirs]
    return min([cost for cost in costs if cost is not None], default=None)


def _named_type_cost(file: File, given: Value, wanted: Value) -> int | None:
    rules = file.rules
    given_name, wanted_name = generics.type_name(given), generics.type_name(wanted)
    if not wanted_name or not (given_name or (rules.calls.overloads and type(given) is Instance)):
        return _UNSURE
    if wanted_name == rules.types.array_type == given_name and type(wanted) is Instance:
        return _array_cost(file, given, wanted.arguments[0] if wanted.arguments else None)
    if (distance := _inheritance_distance(file, given, wanted)) is not None:
        return distance
    if (converted := rules.calls.conversion_cost(given_name, wanted_name)) is not None:
        return converted if converted >= 0 else None
    if wanted_name == rules.types.root_type:
        return _ANYTHING
    return _UNSURE if _may_be_subtype(file, given, wanted) else None


def _inheritance_distance(file: File, given: Value, wanted: Value) -> int | None:
    """None unless the wanted type is the value's own, or an ancestor other than the root."""
    wanted_name = generics.type_name(wanted)
    if type(given) is not Instance:
        return 0 if generics.type_name(given) == wanted_name and not _is_ours(wanted) else None
    ancestry = members.lineage(given.node)
    if type(wanted) is not Instance:
        return len(ancestry.types) if wanted_name in ancestry.externals else None
    for distance, ancestor in enumerate(ancestry.types):
        if members.same_type(ancestor, wanted.node):
            is_root = distance and wanted_name == file.rules.types.root_type
            return None if is_root else min(distance, _UNSURE - 1)
    return None


def _may_be_subtype(file: File, given: Value, wanted: Value) -> bool:
    """Through an ancestor that is not known, or by its members alone."""
    if not file.rules.calls.overloads and type(wanted) is Instance and wanted.node.kind != "class":
        return True
    if type(given) is not Instance:
        return not _is_ours(wanted)
    ancestry = members.lineage(given.node)
    return not ancestry.complete or (bool(ancestry.externals) and not _is_ours(wanted))


def _is_ours(value: Value) -> bool:
    return type(value) is Instance and not value.node.file.in_library


def _function_cost(given: Function, wanted: Value) -> int | None:
    if type(wanted) not in (Function, Instance):
        return _UNSURE
    written = given.file.term(given.term)
    count = len(written.arguments)
    counts = [len(signature.parameters) for signature in calls.signatures(wanted)]
    if count in counts or (
        counts and (written.flags & SPREAD or not given.file.rules.calls.strict_arity)
    ):
        return 0
    is_open = type(wanted) is Instance and members.lineage(wanted.node).externals
    return _UNSURE if is_open else None
