"""What follows a dot: a type's parts, its bases in the order of search, and their members."""

from typing import NamedTuple

from msgspec import Struct

from ...indexer.facts import (
    ASSIGNED,
    BOUND,
    CALLABLE_KINDS,
    KEYWORD_ONLY,
    PROPERTY,
    STATIC,
    TOP,
    TYPE,
    TYPE_KINDS,
)
from . import calls, flow, generics, names
from .files import File, Node
from .memo import remembered, remembered_once
from .values import (
    FOREIGN,
    ClassOf,
    External,
    Foreign,
    Instance,
    Module,
    Named,
    Namespace,
    Super,
    Union,
    Value,
    Variable,
    either,
    options,
)

_MOST_FORWARDS = 4


class Base(NamedTuple):
    part: Node  # whose list of bases names it
    term: int
    found: Value  # an Instance without type arguments, an External, or something unknown


class Lineage(Struct, frozen=True):
    types: tuple[Node, ...]  # the type itself, then its ancestors
    externals: tuple[str, ...] = ()  # ancestors outside the repository and the stubs
    complete: bool = True  # every base was found to be one or the other

    @property
    def own_types(self) -> list[Node]:
        """Without those of the stubs."""
        return [each for each in self.types if not each.file.in_library]


def member(receiver: Value, name: str, role: int, asker: File | None = None) -> Value:
    """What `receiver.name` means. In a namespace, that can depend on the file that asks."""
    if type(receiver) is Instance or type(receiver) is Variable:
        return _of_instance(receiver, name, role, receiver, _MOST_FORWARDS)
    if type(receiver) is Module:
        return names.in_module(receiver, name, role)
    if type(receiver) is ClassOf:
        if type(above := receiver.instance) is Super:
            return _inherited(above, name, role, ClassOf(above.own))
        return _of_instance(receiver.instance, name, role, receiver, 0)
    if type(receiver) is External:
        return External(name)
    if type(receiver) is Union:
        return either([member(option, name, role, asker) for option in receiver.options])
    if type(receiver) is Namespace:
        return names.in_namespace(receiver, name, role, asker)
    if type(receiver) is Super:
        return _inherited(receiver, name, role, receiver.own)
    if type(receiver) is Named:  # a function, which a module of its name can give members
        scopes = [Named((node,)) for node in receiver.nodes if node.kind == "module"]
        return either([member(flow.value_of(scope), name, role) for scope in scopes]) or FOREIGN
    return None if receiver is None else FOREIGN


def _inherited(above: Super, name: str, role: int, receiver: Value) -> Value:
    own = generics.bound_of(above.own)
    return _found(own.node, name, role, receiver, True) if type(own) is Instance else FOREIGN


def _of_instance(instance: Value, name: str, role: int, receiver: Value, forwards: int) -> Value:
    if type(instance) is Variable:
        instance = generics.bound_of(instance)
    if type(instance) is Union:
        return either([_of_instance(o, name, role, receiver, forwards) for o in instance.options])
    if type(instance) is not Instance:
        return None if type(instance) is Variable else member(instance, name, role)
    found = _found(instance.node, name, role, receiver)
    forward = instance.node.file.rules.members.forwarding_method
    if forward not in ("", name) and forwards and type(found) is not Named:
        inner = calls.implied(instance, forward)
        if inner or type(_found(instance.node, forward, 0, None)) is Named:
            return _of_instance(inner, name, role, inner, forwards - 1)
    return found


def _found(node: Node, name: str, role: int, receiver: Value, inherited: bool = False) -> Value:
    if node.file.rules.members.separate_statics:
        return node.file.rules.members.find(node, name, receiver, inherited)
    found = _search(node, (name, role, inherited))
    if type(found) is not Named:
        return found
    if len(nodes := found.nodes) > 1:
        nodes = tuple(node.file.rules.members.preferred(nodes, receiver))
    return Named(nodes, receiver)


@remembered
def _search(node: Node, question: tuple[str, int, bool]) -> Value:
    """The nearest member of that name. Where methods overload, also those further up."""
    name, role, inherited = question
    rules = node.file.rules
    ancestry = lineage(node)
    nodes: list[Node] = []
    for holder in ancestry.types[1:] if inherited else ancestry.types:
        found = names.admitted(declared_in(holder, name), role)
        if not found:
            if not holder.name and (holder.index, name) in holder.file.imports:
                # A literal exports what it only names: `{ run }`.
                scope = Module(rules, (holder.file,), scope=holder.index)
                return names.in_module(scope, name, role)
            continue
        if found.nodes[0].flags & ASSIGNED:
            found = _property_among(ancestry, name, role) or found
        if not (rules.calls.overloads and found.nodes[0].kind in ("method", "function")):
            return Named(tuple(nodes)) if nodes else found
        nodes += [n for n in found.nodes if not any(overrides(lower, n) for lower in nodes)]
    return Named(tuple(nodes)) if nodes else _undeclared(ancestry, name, rules.types.root_type)


def _property_among(ancestry: Lineage, name: str, role: int) -> Named | None:
    """An assignment to a property runs its setter, and defines no field."""
    declared = [node for base in ancestry.types for node in declared_in(base, name)]
    return names.admitted([node for node in declared if node.flags & PROPERTY], role)


def _undeclared(ancestry: Lineage, name: str, root_type: str) -> Value:
    """A member that no known ancestor declares is external, if some ancestor is."""
    if not ancestry.complete:
        return None
    from_library = any(t.file.in_library and t.name != root_type for t in ancestry.types)
    return External(name) if ancestry.externals or from_library else None


def declared_in(node: Node, name: str) -> list[Node]:
    """The members of that name that the type has itself, in any of its parts."""
    return [child for part in parts(node) for child in part.children(name)]


def parts(node: Node) -> tuple[Node, ...]:
    """The definitions that make up a type, then its extensions."""
    return _parts(node) or (node,)


@remembered_once
def _parts(node: Node) -> tuple[Node, ...]:
    rules = node.file.rules
    # An extension may stand for an outside type, and then gathers the other extensions of it.
    if not node.name or (node.kind == "extension" and extended(node) is not node):
        return (node,)
    own = rules.types.parts(node)
    added = [found for found in rules.types.extensions(node) if extended(found) in own]
    return tuple(dict.fromkeys([*own, *added]))


def extended(extension: Node) -> Node | None:
    found = head(extension.file, extension.definition.type)
    return found.node if type(found) is Instance else None


def holder(node: Node) -> Node | None:
    """The type that a member belongs to."""
    parent = node.parent
    if parent is None or parent.kind not in TYPE_KINDS:
        return None
    return extended(parent) or parent if parent.kind == "extension" else parent


def same_type(one: Node, other: Node) -> bool:
    if one.file.in_library and other.file.in_library:  # each linked repository loads its own copy
        return one.index == other.index and one.file.path == other.file.path
    return one is other or (one.name == other.name and other in parts(one))


def head(file: File, index: int) -> Value:
    """A type without its arguments, which may well mention the type that is being declared."""
    while (term := file.term(index)).op == BOUND and term.role == TYPE and not file.names[index]:
        index = term.target
    found = flow.evaluate(file, index)
    return found.instance if type(found) is ClassOf else found


def bases(node: Node) -> list[Base]:
    return [
        Base(part, term, found)
        for part in parts(node)
        for term in part.definition.bases
        for found in options(head(part.file, term)) or (None,)
    ]


def lineage(node: Node) -> Lineage:
    return _lineage(node) or Lineage((node,), complete=False)


@remembered_once
def _lineage(node: Node) -> Lineage:
    direct = [base.found for base in bases(node)]
    above = [lineage(base.node) for base in direct if type(base) is Instance]
    externals = _external_names(direct) + [name for line in above for name in line.externals]
    are_known = all(type(base) in (Instance, External, Namespace, Foreign) for base in direct)
    return Lineage(
        types=(node, *[found for found in _search_order(node, above) if found is not node]),
        externals=tuple(dict.fromkeys(externals)),
        complete=are_known and all(line.complete for line in above),
    )


def _search_order(node: Node, above: list[Lineage]) -> list[Node]:
    """A type's ancestors, given the lineage of each of its bases."""
    rules = node.file.rules
    if not above and rules.types.root_type not in ("", node.name):
        return rules.library.children(TOP, rules.types.root_type)
    if rules.types.nearest_base_wins:
        ranked = [(depth, t) for line in above for depth, t in enumerate(line.types)]
        return list(dict.fromkeys([t for _, t in sorted(ranked, key=lambda pair: pair[0])]))
    # A shared ancestor comes after all its subtypes, so only its last place is kept.
    ancestors = [t for line in above for t in line.types]
    return list(dict.fromkeys(reversed(ancestors)))[::-1]


def _external_names(direct: list[Value]) -> list[str]:
    found = [base.name for base in direct if type(base) is External]
    found += [generics.type_name(base) for base in direct if type(base) is Namespace]
    return found + ["" for base in direct if type(base) is Foreign]


def overrides(lower: Node, upper: Node) -> bool:
    """Whether a member takes the place of one of its name further up."""
    if lower.file.rules.members.separate_statics and (lower.flags ^ upper.flags) & STATIC:
        return False
    if not lower.file.rules.calls.overloads or not {lower.kind, upper.kind} <= CALLABLE_KINDS:
        return True
    ours, theirs = lower.definition.parameters, upper.definition.parameters
    if len(ours) != len(theirs) or not lower.file.rules.calls.are_spelled_alike(lower, upper):
        return False
    for one, other in zip(ours, theirs, strict=True):
        if (one.flags | other.flags) & KEYWORD_ONLY and one.name != other.name:
            return False
        mine, above = head(lower.file, one.type), head(upper.file, other.type)
        if type(above) is Variable and (own := holder(lower)):
            subtype = generics.of_receiver(upper, generics.own_instance(own))
            above = subtype.get(above) or above
        if type(above) is Variable:  # as it is, or erased to its bound
            bound = generics.type_name(generics.bound_of(above)) or lower.file.rules.types.root_type
            if type(mine) is not Variable and generics.type_name(mine) not in ("", bound):
                return False
        elif generics.type_name(mine) != generics.type_name(above):
            return False
    return True


def overridden(node: Node) -> list[Node]:
    """The members of bases and interfaces, in any repository, that this one overrides."""
    own, declarations = holder(node), node.file.rules.modules.declarations_of(node)
    if own is None or node.kind == "constructor" or node.kind in TYPE_KINDS:
        return declarations
    above = [*lineage(own).types[1:], *own.file.rules.types.implicit_bases(own, node.name)]
    return declarations + [
        found
        for base in dict.fromkeys(above)
        for found in declared_in(base, node.name)
        if not found.file.in_library and found.file.rules.members.is_virtual(found)
        if found is not node and overrides(node, found)
    ]


def constructors(node: Node) -> list[Node]:
    """Its own constructors, or else those of the nearest ancestor that has any."""
    return _constructors(node) or []


@remembered_once
def _constructors(node: Node) -> list[Node]:
    for ancestor in lineage(node).types:
        children = [child for part in parts(ancestor) for child in part.all_children()]
        if found := [child for child in children if child.kind == "constructor"]:
            return found
    return []
