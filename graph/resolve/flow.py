"""Light type flow: the value of a term, and of a definition."""

from ...indexer.facts import (
    AWAIT,
    BOUND,
    CALL,
    CALLABLE_KINDS,
    CALLBACK,
    CLASS_OF,
    CONSTRUCT,
    DECORATE,
    DEFINITION,
    FUNCTION,
    GENERIC,
    IMPORT,
    INHERIT,
    ITEM,
    MARKUP,
    MEMBER,
    MODULE,
    NAME,
    NAME_OPS,
    NAMESPACE,
    PROPERTY,
    SELF,
    SUPER,
    TOP,
    TUPLE,
    TYPE,
    TYPE_KINDS,
    UNION,
    VALUE_OPS,
    Term,
)
from . import calls, generics, members, names
from .files import File, Node
from .memo import remembered
from .values import (
    FOREIGN,
    OWN,
    ClassOf,
    External,
    Foreign,
    Function,
    Instance,
    Module,
    Named,
    Namespace,
    Super,
    Tuple,
    Union,
    Value,
    Variable,
    each,
    either,
)

CALLS = (CALL, CONSTRUCT, DECORATE)


def referent(file: File, index: int) -> Value:
    """What a term names, before it is read, called or taken as a type."""
    term = file.term(index)
    op = term.op
    if term.flags & MARKUP:
        return file.rules.codebase.frameworks.markup_value(file, index)
    if op == NAME:
        found = file.rules.names.before_lookup(file, index)
        found = found or names.lookup(file, term.owner, file.names[index], term.role)
        return file.rules.names.after_lookup(file, index, found)
    if op == MEMBER:
        receiver = evaluate(file, term.target)
        if type(receiver) is Named or type(receiver) is Union:  # as an import gives it
            receiver = value_of(receiver)
        found = members.member(receiver, file.names[index], term.role, file)
        if type(found) is not Named and not file.in_library:
            made_up = file.rules.codebase.frameworks.made_up_member(file, index)
            found = made_up or file.rules.members.missing(file, index, receiver) or found
        return file.rules.names.after_lookup(file, index, found)
    if op == BOUND:
        if file.names[index]:
            return names.narrowed(_alias(file, term.target), term.role)
        if term.role == TYPE and (generic := file.term(term.target)).role in (TYPE, INHERIT):
            # The arguments of an alias are for its own parameters, not for those of its type.
            return (evaluate if generic.arguments else referent)(file, term.target)
        return evaluate(file, term.target)
    return evaluate(file, index)


@remembered
def _alias(file: File, index: int) -> Value:
    term = file.term(index)
    return Named((file.node(term.target),)) if term.op == DEFINITION else referent(file, index)


def evaluate(file: File, index: int) -> Value:
    """A term's value: for a call its result, and for a type an instance of it."""
    return _evaluate(file, index) if index else None


@remembered
def _evaluate(file: File, index: int) -> Value:
    term = file.term(index)
    if term.op in VALUE_OPS:
        return evaluate(file, term.target)
    if term.op not in NAME_OPS:
        return _structure(file, index, term)
    role = term.role
    if role in CALLS:
        return calls.result(file, index)
    found = referent(file, index)
    if role in (TYPE, INHERIT):
        arguments = tuple([evaluate(file, argument) for argument in term.arguments])
        return each(found, lambda option: _as_type(option, arguments))
    if role == IMPORT:
        return found
    if term.op == MEMBER and type(found) is External:
        receiver = evaluate(file, term.target)
        is_data = type(receiver) is not External or receiver.instance
        if is_data and not file.rules.types.foreign_is_external:
            return FOREIGN
    return value_of(found)


def _own(file: File, term: Term) -> Value:
    """SELF or SUPER: of the innermost type around the term."""
    owner = file.node_or_none(term.owner)
    for node in owner.outwards() if owner else ():
        if node.kind in TYPE_KINDS:
            own = Variable(file, node.index, OWN)
            return Super(own) if term.op == SUPER else own
    return None


def _imported_module(file: File, specifier: str) -> Value:
    found = file.rules.modules.find(file, specifier)
    linked = file.rules.linked_module(specifier) if type(found) is External else None
    return linked or found


def _structure(file: File, index: int, term: Term) -> Value:
    """The value of a term that is no NAME, MEMBER or BOUND."""
    op = term.op
    if op in (SELF, SUPER):
        return _own(file, term)
    if op == MODULE:
        return _imported_module(file, file.names[index])
    if op == DEFINITION:
        return value_of(Named((file.node(term.target),)))
    if op == UNION:
        return either([evaluate(file, option) for option in term.arguments])
    if op == ITEM:
        return each(evaluate(file, term.target), lambda whole: _item(whole, term.arguments[0]))
    if op == GENERIC:
        return Variable(file, term.target, term.arguments[0])
    if op == FUNCTION:
        return Function(file, index)
    if op == CALLBACK:
        return calls.callback_parameter(file, term.target, *term.arguments)
    if op == TUPLE:
        return Tuple(tuple([evaluate(file, item) for item in term.arguments]))
    if op == CLASS_OF:
        return each(evaluate(file, term.target), lambda found: found and ClassOf(found))
    if op == AWAIT:
        return each(evaluate(file, term.target), _awaited)
    if op == NAMESPACE:
        return Namespace(file.rules, (file.names[index],))
    return Variable(file, TOP, index)


def _item(whole: Value, position: int) -> Value:
    if type(whole) is Variable:
        whole = generics.bound_of(whole)
    if type(whole) is Tuple:
        return whole.items[position] if position < len(whole.items) else None
    if type(whole) is Instance:
        return whole.node.file.rules.types.item(whole, position)
    if type(whole) is External:
        return whole if whole.instance and not whole.name else FOREIGN
    return whole if type(whole) is Foreign else None


def _awaited(value: Value) -> Value:
    if type(value) is Instance and value.node.name in value.node.file.rules.types.awaitables:
        return value.arguments[0] if value.arguments else None
    return value


def _as_type(found: Value, arguments: tuple[Value, ...]) -> Value:
    if type(found) is Named:
        node = next((n for n in found.nodes if n.kind in TYPE_KINDS or n.kind == "type"), None)
        if node is None:
            return each(value_of(found), lambda value: _held_type(value, arguments))
        if node.kind != "type":
            return Instance(node, arguments)
        bindings = generics.of_receiver(node, found.receiver)
        bindings.update(zip(node.file.rules.types.type_parameters(node), arguments, strict=False))
        return generics.substitute(declared(node), bindings)
    if type(found) is ClassOf:
        found = found.instance
    if type(found) is Instance and arguments:
        return Instance(found.node, arguments)
    return External(found.name, instance=True) if type(found) is External else found


def _held_type(value: Value, arguments: tuple[Value, ...]) -> Value:
    """A variable in the place of a type: a class that it holds, or what it constructs."""
    if type(value) in (Instance, Function):
        return calls.constructed(value)
    return None if type(value) is Named else _as_type(value, arguments)


def value_of(found: Value) -> Value:
    """What reading a name gives. A function stays Named, to be called later."""
    if type(found) is Union:
        return each(found, value_of)
    if type(found) is not Named:
        return found
    node = next((n for n in found.nodes if n.kind not in ("module", "type")), found.nodes[0])
    kind = node.kind
    if kind in CALLABLE_KINDS and not node.flags & PROPERTY:
        return calls.returned(found) if found.accessor else found
    if kind in TYPE_KINDS:
        return Instance(node) if kind == "object" else ClassOf(Instance(node))
    if kind == "type":
        return each(_as_type(found, ()), lambda aliased: aliased and ClassOf(aliased))
    if kind == "namespace":
        return names.value_of_namespace(node)
    if kind == "module":
        return either([_module(other) for other in found.nodes if other.kind == "module"])
    if kind == "variant" and (parent := node.parent):
        return found if node.definition.parameters else Instance(parent)
    return either([_held(other, found.receiver) for other in found.nodes])


def _module(node: Node) -> Value:
    if node.definition.value:
        return evaluate(node.file, node.definition.value)
    return Module(node.file.rules, (node.file,), scope=node.index)


def _held(node: Node, receiver: Value) -> Value:
    """The value of a variable or field. One that says nothing may be declared further up."""
    if node.kind in TYPE_KINDS or (node.kind in CALLABLE_KINDS and not node.flags & PROPERTY):
        return None
    value = declared(node)
    if value is None and receiver is not None:
        for above in members.overridden(node):
            if above.kind in ("field", "variable") and (value := declared(above)):
                node = above
                break
    if receiver is None:
        return value
    if generics.has_variables(value):
        value = generics.substitute(value, generics.of_receiver(node, receiver))
    return node.file.rules.members.field_value(node, value, receiver)


def declared(node: Node) -> Value:
    """The type of a variable, or of a function's result: as written, or else as assigned."""
    definition = node.definition
    value = evaluate(node.file, definition.type or definition.value)
    if definition.type and definition.value and type(value) in (External, Namespace):
        return node.file.rules.codebase.frameworks.made_up_type(node, value) or value
    return value
