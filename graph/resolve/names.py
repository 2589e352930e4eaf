"""Bare names and the members of modules and namespaces: scopes, imports and re-exports."""

from ...indexer.facts import EXPORTED, HIDDEN, IMPORT, INHERIT, PRIVATE, TOP, TYPE_KINDS, Import
from . import flow, members
from .files import File, Node
from .memo import remembered
from .values import (
    OWN,
    External,
    Foreign,
    Module,
    Named,
    Namespace,
    Value,
    Variable,
    each,
    nodes_of,
    options,
)

_VARIABLES = ("variable", "constant")


def lookup(file: File, owner: int, name: str, role: int) -> Value:
    """What a bare name means inside the definition `owner`."""
    if role == INHERIT and owner != TOP:
        # A type's bases are named from outside it, and `class Form(Form)` means the imported one.
        subtype = file.definition(owner)
        owner = subtype.parent
        if subtype.name == name and (found := _imported(file, owner, name, role, outside=False)):
            return found
    return _outwards(file, (_scope_around(file, owner), name, role))


def _scope_around(file: File, owner: int) -> int:
    if not file.rules.names.inner_scopes:
        return TOP
    implicit_self = file.rules.names.implicit_self
    while owner != TOP:
        kind = file.definition(owner).kind
        if kind in ("namespace", "module") or (implicit_self and kind in TYPE_KINDS):
            break
        if (owner, "*") in file.imports:
            break
        owner = file.definition(owner).parent
    return owner


@remembered
def _outwards(file: File, question: tuple[int, str, int]) -> Value:
    scope, name, role = question
    rules = file.rules
    if scope != TOP:
        node = file.node(scope)
        if found := _in_definition(node, name, role) or _wildcards(file, scope, name, role, False):
            return found
        if node.kind != "module" or rules.names.modules_see_outside:
            outer = _scope_around(file, node.definition.parent)
            return _outwards(file, (outer, name, role))
    elif found := (
        (not rules.names.shares_top and _declared(file, TOP, name, role, outside=False))
        or (not file.in_library and rules.names.without_import(file, name, role))
        or _wildcards(file, TOP, name, role, outside=False)
    ):
        return found
    if found := library(file, name, role):
        return found
    return External(name) if file.in_library else rules.names.unbound(file, name, role)


def _in_definition(node: Node, name: str, role: int) -> Value:
    file = node.file
    if node.kind in TYPE_KINDS and file.rules.names.implicit_self:
        found = members.member(Variable(file, node.index, OWN), name, role)
        return found if nodes_of(found) else _imported(file, node.index, name, role, outside=False)
    if node.kind == "namespace":
        merged = _namespace_nodes(file, value_of_namespace(node), name, role)
        return merged or _imported(file, node.index, name, role, outside=False)
    return _declared(file, node.index, name, role, outside=False)


def library(file: File, name: str, role: int) -> Value:
    return admitted(file.rules.library.children(TOP, name), role)


def admitted(nodes: list[Node], role: int, receiver: Value = None) -> Named | None:
    """Those of the definitions that a name in this role can mean; None if there are none."""
    if nodes and role != IMPORT:
        nodes = [node for node in nodes if node.file.rules.names.fits_role(node, role)]
    return Named(tuple(nodes), receiver) if nodes else None


def narrowed(found: Value, role: int) -> Value:
    """An import brings all definitions of a name; a use takes those that suit its role."""
    return each(
        found, lambda v: admitted(list(v.nodes), role, v.receiver) if type(v) is Named else v
    )


def _declared(file: File, scope: int, name: str, role: int, outside: bool) -> Value:
    """What a scope defines or imports. With `outside`, only what other files can see of that."""
    nodes = file.children(scope, name)
    if nodes and outside and file.rules.modules.hides_private:
        nodes = [node for node in nodes if not node.flags & PRIVATE]
    defined = admitted(nodes, role)
    if defined and (scope, name) not in file.imports:
        return defined
    if defined and any(node.kind not in _VARIABLES for node in defined.nodes):
        return defined
    # A variable beside an import of its name is a fallback or a wrapper: `except: json = None`.
    imported = _imported(file, scope, name, role, outside)
    return imported if not defined or type(imported) in (Named, Module) else defined


def _visible(file: File, scope: int, alias: str, outside: bool) -> list[Import]:
    imports = file.imports.get((scope, alias), ())
    if not outside:
        return [found for found in imports if not found.flags & HIDDEN]
    return [found for found in imports if found.flags & EXPORTED]


def _imported(file: File, scope: int, name: str, role: int, outside: bool) -> Value:
    external: Value = None
    ours: list[Node] = []
    for imported in _visible(file, scope, name, outside):
        found = narrowed(flow.referent(file, imported.term), role)
        if type(found) is Named and file.rules.calls.overloads:
            ours += found.nodes
        elif type(found) in (External, Foreign):
            external = found
        elif found:
            return found
        else:
            external = external or _broken(file, imported, role)
    return Named(tuple(dict.fromkeys(ours))) if ours else external


def _broken(file: File, imported: Import, role: int) -> Value:
    """An unresolved import hides the outer names. One that only suits another role does not."""
    return None if flow.referent(file, imported.term) else Foreign()


def _wildcards(file: File, scope: int, name: str, role: int, outside: bool) -> Value:
    external: Value = None
    for imported in _visible(file, scope, "*", outside)[::-1]:
        if name in file.term(imported.term).keywords:  # the names that the import hides
            continue
        module = flow.evaluate(file, imported.term)
        if not file.rules.modules.exports_to_wildcard(module, name):
            continue
        if type(module) is Namespace:
            found = _namespace_nodes(file, module, name, role)
        else:
            found = members.member(flow.value_of(module), name, role)
        if any(type(option) not in (External, Foreign) for option in options(found)):
            return found
        external = external or found
    # A use inside the file may still mean a stub, or what the language's rules find.
    return external if outside else None


def in_module(module: Module, name: str, role: int) -> Value:
    found: list[Value] = [
        value
        for file in module.rules.modules.files_with(module, name)
        if (value := _exported(file, (module.scope, name, role)))
    ]
    if len(found) > 1 and all(type(value) is Named for value in found):
        return Named(tuple(dict.fromkeys([node for value in found for node in nodes_of(value)])))
    if found and type(found[0]) not in (External, Foreign):
        return found[0]
    return module.rules.modules.submodule(module, name) or (found[0] if found else None)


@remembered
def _exported(file: File, question: tuple[int, str, int]) -> Value:
    return _declared(file, *question, outside=True) or _wildcards(file, *question, outside=True)


def value_of_namespace(node: Node) -> Namespace:
    return Namespace(node.file.rules, (".".join(filter(None, (node.namespace, node.name))),))


def in_namespace(namespace: Namespace, name: str, role: int, asker: File | None = None) -> Value:
    """A definition in the namespace; failing that, the name is taken for a namespace within it."""
    inner = tuple([f"{outer}.{name}" if outer else name for outer in namespace.names])
    return _namespace_nodes(asker, namespace, name, role) or Namespace(namespace.rules, inner)


def _namespace_nodes(asker: File | None, namespace: Namespace, name: str, role: int) -> Value:
    rules = namespace.rules
    for dotted in namespace.names:
        if found := admitted(rules.names.visible_in_namespace(asker, dotted, name, role), role):
            return found
    return None
