"""Type parameters: infer them from a receiver or from arguments, and substitute them."""

from ...indexer.facts import READ, TOP
from . import calls, flow, members
from .files import Node
from .memo import remembered_once
from .values import (
    OWN,
    Bindings,
    ClassOf,
    External,
    Function,
    Instance,
    Named,
    Namespace,
    Tuple,
    Union,
    Value,
    Variable,
    either,
    options,
)

_DEEPEST = 6  # types that refer to themselves would be followed for ever
_CALLABLE = (Function, Named, ClassOf)


def bound_of(variable: Variable) -> Value:
    """The most that is known about a type parameter, or about `self`."""
    value: Value = variable
    for _ in range(_DEEPEST):
        if type(value) is not Variable:
            break
        file, position = value.file, value.position
        if value.definition == TOP:
            value = flow.evaluate(file, file.term(position).target)
        elif position == OWN:
            value = own_instance(file.node(value.definition))
        else:
            node = file.rules.types.bounds_declared_by(file.node(value.definition), position)
            value = flow.evaluate(node.file, node.definition.generics[position])
    return value


@remembered_once
def own_instance(node: Node) -> Value:
    """A type as it is seen from inside."""
    if node.kind == "extension":
        extended = flow.evaluate(node.file, node.definition.type)
        # Even when its type is not ours, an extension has its own members.
        return extended if type(extended) in (Instance, Variable) else Instance(node)
    return Instance(node, tuple(node.file.rules.types.type_parameters(node)))


def type_name(value: Value) -> str:
    if type(value) is Instance:
        return value.node.name
    if type(value) is Namespace:
        return value.names[0].rpartition(".")[2]
    return value.name if type(value) is External else ""


def has_variables(value: Value) -> bool:
    if type(value) is Instance:
        return not value.node.name or any(map(has_variables, value.arguments))
    if type(value) is Tuple:
        return any(map(has_variables, value.items))
    if type(value) is Union:
        return any(map(has_variables, value.options))
    if type(value) is ClassOf:
        return has_variables(value.instance)
    return type(value) in (Variable, Function, Named)


def substitute(value: Value, bindings: Bindings, depth: int = _DEEPEST) -> Value:
    if not bindings or value is None:
        return value
    if type(value) is Variable:
        return bindings.get(None if value.position == OWN else value, value)
    if not depth:
        return None
    depth -= 1
    if type(value) is Instance:
        if not value.node.name:
            return Instance(value.node, (), _composed(value.captured, bindings, depth))
        return Instance(
            value.node, tuple([substitute(a, bindings, depth) for a in value.arguments])
        )
    if type(value) is Function:
        return Function(value.file, value.term, _composed(value.captured, bindings, depth))
    if type(value) is Union:
        return either([substitute(option, bindings, depth) for option in value.options])
    if type(value) is Tuple:
        return Tuple(tuple([substitute(item, bindings, depth) for item in value.items]))
    if type(value) is ClassOf:
        return ClassOf(substitute(value.instance, bindings, depth))
    if type(value) is Named:
        return Named(value.nodes, substitute(value.receiver, bindings, depth))
    return value


def _composed(first: "Bindings | None", then: Bindings, depth: int) -> Bindings:
    return then | {key: substitute(value, then, depth) for key, value in (first or {}).items()}


def as_ancestor(value: Value, ancestor: Node, depth: int = 2 * _DEEPEST) -> Instance | None:
    """The value as an instance of an ancestor, with the type arguments that it has there."""
    for option in options(bound_of(value) if type(value) is Variable else value):
        if type(option) is not Instance or not depth:
            continue
        if members.same_type(option.node, ancestor):
            return option
        for part, term, found in members.bases(option.node):
            if type(found) is Instance and any(
                members.same_type(above, ancestor) for above in members.lineage(found.node).types
            ):
                base = substitute(flow.evaluate(part.file, term), _of_part(part, option))
                return as_ancestor(base, ancestor, depth - 1)
    return None


def _of_part(part: Node, instance: Instance) -> Bindings:
    bindings: Bindings = dict(instance.captured or {})
    if part.kind == "extension":
        extended = flow.evaluate(part.file, part.definition.type)
        if type(extended) is Instance and not extended.arguments:  # it uses the type's parameters
            extended = own_instance(extended.node)
        unify(extended, instance, bindings)
    elif instance.arguments:
        parameters = part.file.rules.types.type_parameters(part)
        pairs = zip(parameters, instance.arguments, strict=False)
        bindings.update([(parameter, value) for parameter, value in pairs if value])
    return bindings


def of_receiver(member: Node, receiver: Value) -> Bindings:
    """What the receiver tells about `self` and the type parameters of the member's type."""
    if type(receiver) is ClassOf:
        receiver = receiver.instance
    parent, holder = member.parent, members.holder(member)
    if receiver is None or parent is None or holder is None:
        return {}
    seen = as_ancestor(receiver, holder)
    bindings = _of_part(parent, seen) if seen else {}
    if holder.name or None not in bindings:
        bindings[None] = receiver
    return bindings


def unify(wanted: Value, given: Value, bindings: Bindings, depth: int = _DEEPEST) -> None:
    """Bind the variables in `wanted` that are still free, so that it describes `given`."""
    if given is None or not depth:
        return
    if type(wanted) is Variable:
        if wanted.position != OWN:
            bindings.setdefault(wanted, given)
    elif type(wanted) is Union:
        # In `T | Box<T>`, a box must bind T to its content.
        for option in sorted(wanted.options, key=lambda option: type(option) is Variable):
            unify(option, given, bindings, depth - 1)
    elif type(wanted) is ClassOf and type(given) is ClassOf:
        unify(wanted.instance, given.instance, bindings, depth - 1)
    elif type(wanted) is Tuple and type(given) is Tuple:
        for pair in zip(wanted.items, given.items, strict=False):
            unify(*pair, bindings, depth - 1)
    elif type(wanted) is Instance and (seen := as_ancestor(given, wanted.node)):
        for pair in zip(wanted.arguments, seen.arguments, strict=False):
            unify(*pair, bindings, depth - 1)
    elif type(wanted) is Function or (type(wanted) is Instance and type(given) in _CALLABLE):
        unify(calls.returned(wanted), calls.returned(given), bindings, depth - 1)
    if type(wanted) is Instance:
        _unify_by_members(wanted, given, bindings, depth - 1)


def _unify_by_members(wanted: Instance, given: Value, bindings: Bindings, depth: int) -> None:
    """A value may fit a structural type without inheriting from it."""
    if any(type(each) is Variable and each not in bindings for each in wanted.arguments):
        for method in wanted.node.file.rules.types.structural_methods(wanted.node):
            unify(calls.implied(wanted, method), calls.implied(given, method), bindings, depth)
    for field in wanted.node.file.rules.types.structural_fields(wanted.node):
        held = flow.value_of(members.member(given, field.name, READ))
        unify(flow.declared(field), held, bindings, depth)
