"""Calls: what can be called on a value, what the call returns, and what its lambdas are passed."""

from msgspec import Struct, structs

from ...indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    CONSTRUCT,
    DECLARATION,
    EXTENDS,
    OWN_RECEIVER,
    PROPERTY,
    RECEIVER,
    REST,
    REST_KEYWORDS,
    STATIC,
    WHOLE,
    Parameter,
    Term,
)
from . import flow, generics, members, overloads
from .files import File, Node
from .memo import remembered
from .values import (
    FOREIGN,
    Bindings,
    ClassOf,
    External,
    Foreign,
    Function,
    Instance,
    Named,
    Namespace,
    Value,
    Variable,
    either,
    options,
)

_DEEPEST = 4  # a callable whose call is another callable, and so on


class Signature(Struct, frozen=True):
    """One way to call something. Its parameters are those that the call's arguments must fill."""

    file: File
    parameters: tuple[Parameter, ...]
    node: Node | None = None  # None for a lambda, a function type or an implicit constructor
    receiver: Value = None
    function: Function | None = None
    builds: Value = None

    def bindings(self) -> Bindings:
        if self.function:
            return dict(self.function.captured or {})
        if self.node is None:
            return {}
        bindings = generics.of_receiver(self.node, self.builds or self.receiver)
        parameters = self.node.definition.parameters
        if len(parameters) > len(self.parameters):
            generics.unify(flow.evaluate(self.file, parameters[0].type), self.receiver, bindings)
        return {key: value for key, value in bindings.items() if key != value}

    def result(self) -> Value:
        if self.builds:
            return self.builds
        if self.function:
            return flow.evaluate(self.file, self.file.term(self.function.term).target)
        return flow.declared(self.node) if self.node else None


def signatures(callee: Value, role: int = CALL, depth: int = _DEEPEST) -> list[Signature]:
    if type(callee) is Named:
        nodes = [n for n in callee.nodes if n.kind in CALLABLE_KINDS and not n.flags & PROPERTY]
        if nodes:
            return [of_node(node, callee.receiver) for node in _callable_forms(nodes)]
        if (node := callee.nodes[0]).kind == "variant" and node.parent:
            built = generics.own_instance(node.parent)
            return [Signature(node.file, node.definition.parameters, node, builds=built)]
        callee = flow.value_of(callee)
    found: list[Signature] = []
    for value in options(generics.bound_of(callee) if type(callee) is Variable else callee):
        if type(value) is Function:
            types = value.file.term(value.term).arguments
            parameters = tuple([Parameter("", written) for written in types])
            found.append(Signature(value.file, parameters, function=value))
        elif type(value) is ClassOf:
            found += _constructions(value.instance)
        elif type(value) is Instance and depth:
            rules = value.node.file.rules
            name = (
                rules.calls.construct_method
                if role == CONSTRUCT
                else rules.calls.callable_member(value)
            )
            found += signatures(members.member(value, name, CALL), CALL, depth - 1)
        elif type(value) is Named and depth:
            found += signatures(value, role, depth - 1)
    return found


def _callable_forms(nodes: list[Node]) -> list[Node]:
    """Where a function cannot be overloaded, signatures that are written out hide its body's."""
    if len(nodes) == 1 or nodes[0].file.rules.calls.overloads:
        return nodes
    return [node for node in nodes if node.flags & DECLARATION] or nodes


def of_node(node: Node, receiver: Value) -> Signature:
    parameters, flags = node.file.rules.calls.parameters(node), node.flags
    if receiver is not None and parameters and not parameters[0].flags & REST:
        through_class = type(receiver) is ClassOf and not flags & STATIC
        if flags & (RECEIVER | EXTENDS) and not through_class:
            parameters = parameters[1:]
    builds = None
    if node.kind == "constructor" and (holder := members.holder(node)):
        builds = receiver.instance if type(receiver) is ClassOf else generics.own_instance(holder)
    return Signature(node.file, parameters, node, receiver, builds=builds)


def _constructions(built: Value) -> list[Signature]:
    instance = generics.bound_of(built) if type(built) is Variable else built
    if type(instance) is not Instance:
        return []
    node = instance.node
    if built is instance and not instance.arguments:
        built = generics.own_instance(node)
    found = [of_node(made, built) for made in _callable_forms(members.constructors(node) or [node])]
    if found[0].node is node:  # a record or tuple struct is its own constructor
        return [Signature(node.file, node.definition.parameters, builds=built)]
    return [structs.replace(signature, builds=built) for signature in found]


@remembered
def chosen(file: File, index: int) -> "overloads.Choice":
    """The signatures that the call at this term can mean."""
    term = file.term(index)
    choices = [
        overloads.choose(file, term, signatures(callee, term.role))
        for callee in options(flow.referent(file, index))
    ]
    picked = [signature for choice in choices for signature in choice.signatures]
    rivals = tuple([signature for choice in choices for signature in choice.rivals])
    return overloads.Choice(picked, all(choice.certain for choice in choices), rivals)


def result(file: File, index: int) -> Value:
    term = file.term(index)
    if made_up := file.rules.codebase.frameworks.made_up_result(file, index):
        return made_up
    choice = chosen(file, index)
    if choice and choice.signatures:
        return either([_result(file, term, signature) for signature in choice.signatures])
    callee = flow.value_of(named := flow.referent(file, index))
    if type(named) is Named and named.accessor:
        return callee
    if type(callee) is ClassOf and file.rules.calls.labelled_calls:  # by a constructor from outside
        return callee.instance
    if type(callee) is Variable and file.rules.calls.calls_convert:  # to a type parameter
        return callee
    outside = next((o for o in options(callee) if type(o) in (External, Foreign, Namespace)), None)
    if outside is None:
        return None
    if file.rules.calls.constructs(file, index) and type(outside) is not Foreign:
        return External(generics.type_name(outside), instance=True)
    return External(instance=True) if file.rules.types.foreign_is_external else FOREIGN


def _result(file: File, term: Term, signature: Signature) -> Value:
    value = signature.result()
    if value is None:
        return FOREIGN if signature.file.in_library else None
    if not generics.has_variables(value):
        return value
    bindings = _inferred(file, term, signature, len(term.arguments))
    if signature.builds:
        bindings.pop(None, None)
    return generics.substitute(value, bindings)


def _inferred(file: File, term: Term, signature: Signature, lambdas_before: int) -> Bindings:
    """Bindings from the receiver, written type arguments, plain arguments and then lambdas."""
    bindings = signature.bindings()
    built = signature.builds
    generic = built.node if type(built) is Instance else signature.node
    variables = generic.file.rules.types.type_parameters(generic) if generic else []
    for variable, written in zip(variables, term.type_arguments, strict=False):
        if value := flow.evaluate(file, written):
            bindings[variable] = value
    passed = [
        (overloads.is_lambda(file, term.arguments[position]), position, parameter)
        for position, parameter in matched(term, signature.parameters)
        if parameter.type and term.arguments[position]
    ]
    for is_lambda, position, parameter in sorted(passed, key=lambda item: item[:2]):
        wanted = flow.evaluate(signature.file, parameter.type)
        if (position < lambdas_before or not is_lambda) and generics.has_variables(wanted):
            generics.unify(wanted, flow.evaluate(file, term.arguments[position]), bindings)
    return bindings


def matched(term: Term, parameters: tuple[Parameter, ...]) -> list[tuple[int, Parameter]]:
    """The position of each argument that has a parameter, with that parameter."""
    positional = len(term.arguments) - len(term.keywords)
    pairs: list[tuple[int, Parameter]] = []
    for position, parameter in enumerate(parameters):
        if parameter.flags & REST:
            pairs += [(later, parameter) for later in range(position, positional)]
            break
        if position < positional and not parameter.flags & REST_KEYWORDS:
            pairs.append((position, parameter))
    for position, keyword in enumerate(term.keywords, positional):
        pairs += [(position, found) for found in overloads.taking(term, parameters, keyword)]
    return pairs


def callback_parameter(
    file: File, place: int, argument: int, position: int, otherwise: int = 0
) -> Value:
    """What a CALLBACK term stands for: the type of one parameter of a lambda.

    The lambda is argument number `argument` of the call at the term `place`. If `argument` is
    WHOLE, `place` is the lambda's own type. `otherwise` is the term to fall back on.
    """
    if argument == WHOLE:
        return _parameter_of(flow.evaluate(file, place), position) or flow.evaluate(file, otherwise)
    term, choice = file.term(place), chosen(file, place)
    if not choice or not choice.signatures:
        return FOREIGN if type(flow.referent(file, place)) in (External, Foreign) else None
    signature = choice.signatures[0]
    parameter = dict(matched(term, signature.parameters)).get(argument)
    wanted = parameter and flow.evaluate(signature.file, parameter.type)
    if type(wanted) is Variable:
        # An argument cannot learn its type from itself, only from the bound.
        given = generics.substitute(wanted, _inferred(file, term, signature, 0))
        is_own = given in (wanted, flow.evaluate(file, term.arguments[argument]))
        wanted = generics.bound_of(wanted) if is_own else given
    value = wanted if position == WHOLE else _parameter_of(wanted, position)
    if value is None and wanted:
        return flow.evaluate(file, otherwise)
    if not generics.has_variables(value):
        return value
    return generics.substitute(value, _inferred(file, term, signature, argument))


def _parameter_of(wanted: Value, position: int) -> Value:
    if type(wanted) in (External, Foreign):
        return FOREIGN
    for callback in signatures(wanted) if wanted else ():
        if position == OWN_RECEIVER:
            function = callback.function
            written = function.file.term(function.term).type_arguments if function else ()
        else:
            written = [parameter.type for parameter in callback.parameters[position:]]
        if written:
            value = flow.evaluate(callback.file, written[0])
            return generics.substitute(value, callback.bindings())
    return None


def returned(callee: Value, role: int = CALL) -> Value:
    """The result of calling a value with arguments that are not known."""
    found = signatures(callee, role)
    return generics.substitute(found[0].result(), found[0].bindings()) if found else None


def constructed(callee: Value) -> Value:
    return returned(callee, CONSTRUCT)


def implied(receiver: Value, method: str) -> Value:
    """The result of a method that the language calls by itself."""
    return returned(members.member(receiver, method, CALL))
