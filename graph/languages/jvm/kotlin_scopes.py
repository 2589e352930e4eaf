"""How Kotlin finds a call or property: on each implicit receiver in turn, then at the top level.

The extractor gives a bare name the tuple of its receivers as `target`, the innermost first. A
member that can take the arguments beats an extension.
"""

from pathlib import Path

from ....indexer.facts import CALL, EXTENDS, READ, REFER, STATIC, TOP, TYPE_KINDS, WRITE
from ...resolve import flow, generics, members, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered
from ...resolve.rules import Rules
from ...resolve.values import (
    FOREIGN,
    ClassOf,
    External,
    Foreign,
    Instance,
    Named,
    Namespace,
    Tuple,
    Value,
    Variable,
    nodes_of,
)
from ..common.class_based import extending, takes

_STUBS = Path(__file__).with_name("stubs.kt.txt")
ROLES = (CALL, READ, WRITE, REFER)


def is_kotlin(path: str) -> bool:
    return path.endswith((".kt", ".kts", ".kt.txt"))


def library(rules: Rules) -> File:
    """Kotlin's own stubs. The family's `library` is Java's."""
    return rules.stub_file(_STUBS)


def after_dot(file: File, index: int, found: Value) -> Value:
    term = file.term(index)
    if takes(term, found):
        return found
    receiver = flow.value_of(flow.evaluate(file, term.target))
    if type(receiver) is ClassOf and term.role == REFER:
        receiver = receiver.instance
    if type(receiver) is Namespace and not generics.type_name(receiver)[:1].isupper():
        return found
    return _extension(file, index, receiver) or found


@remembered
def bare_name(file: File, index: int) -> Value:
    term, name = file.term(index), file.names[index]
    for receiver in _receivers(file, term.target):
        is_known = receiver is not None and type(receiver) is not Foreign
        if is_known and (found := _on_receiver(file, index, receiver)):
            return found
    for level in _top_level(file, (name, term.role)) or ():
        plain = Named(tuple([node for node in level if not node.flags & EXTENDS]))
        classes = tuple([node for node in plain.nodes if node.kind in TYPE_KINDS])
        # A factory may bear the name of its class, and call its constructor.
        factories = [
            n for n in plain.nodes if n not in classes and n is not file.node_or_none(term.owner)
        ]
        if classes and not takes(term, Named(tuple(factories))):
            return Named(classes)
        if takes(term, plain):
            return plain
    return None


def _on_receiver(file: File, index: int, receiver: Value) -> Value:
    term = file.term(index)
    own = members.member(receiver, file.names[index], term.role)
    if type(own) is Named:
        plain = tuple([node for node in own.nodes if not node.flags & EXTENDS])
        own = Named(plain, own.receiver) if plain else None
    elif not nodes_of(own):
        own = file.rules.members.missing(file, index, receiver)
    return own if takes(term, own) else _extension(file, index, receiver)


def unmatched_bare_name(file: File, index: int, found: Value) -> Value:
    """A name that `bare_name` did not find may belong to a receiver whose type is not known."""
    term, name = file.term(index), file.names[index]
    receivers = _receivers(file, term.target)
    if nodes := nodes_of(found):
        is_hidden = not takes(term, found) and any(map(_has_unseen_members, receivers))
        return FOREIGN if is_hidden or all(node.flags & EXTENDS for node in nodes) else found
    if type(found) is not External or name[:1].isupper() or (TOP, name) in file.imports:
        return found
    return FOREIGN if None in receivers or FOREIGN in receivers else found


def _has_unseen_members(receiver: Value) -> bool:
    known = generics.bound_of(receiver) if type(receiver) is Variable else receiver
    return type(known) is not Instance or bool(members.lineage(known.node).externals)


def _receivers(file: File, index: int) -> list[Value]:
    """A lambda that has no receiver stands in the tuple as `void`."""
    listed = flow.evaluate(file, index)
    items = listed.items if type(listed) is Tuple else ()
    return [item for item in items if generics.type_name(item) != "void"]


def _extension(file: File, index: int, receiver: Value) -> Value:
    """Those that the types around the use declare come before those at the top level."""
    term, name = file.term(index), file.names[index]
    around = nodes_of(names.lookup(file, term.owner, name, term.role))
    owner = file.node_or_none(term.owner)
    companions = map(_companion, owner.outwards()) if owner and file.defined(name) else ()
    levels = [
        [n for n in around if n.is_member],
        *[companion.children(name) for companion in companions if companion],
        *(_top_level(file, (name, term.role)) or ()),
    ]
    if receiver is None or type(receiver) is Foreign:  # only one that takes anything is sure
        levels = [[node for node in level if _extends_anything(node)] for level in levels]
    return next(filter(None, [extending(file, term, receiver, level) for level in levels]), None)


def _extends_anything(node: Node) -> bool:
    if not node.flags & EXTENDS:
        return False
    extended = flow.evaluate(node.file, node.definition.parameters[0].type)
    return type(extended) is Variable and not generics.bound_of(extended)


@remembered
def _top_level(file: File, question: tuple[str, int]) -> list[list[Node]]:
    """By priority: what is imported by name, the package, what `*` imports, and the library."""
    name, role = question
    rules = file.rules
    imported = [flow.evaluate(file, found.term) for found in file.imports.get((TOP, name), ())]
    stars = [flow.evaluate(file, found.term) for found in file.imports.get((TOP, "*"), ())]
    packages = [star.names[0] for star in stars if type(star) is Namespace]
    package = [
        *file.children(TOP, name),
        *rules.names.visible_in_namespace(file, file.facts.package, name, role),
    ]
    levels = [
        [node for value in imported for node in nodes_of(value)],
        rules.names.closest(file, list(dict.fromkeys(package))),
        [n for star in packages for n in rules.names.visible_in_namespace(file, star, name, role)],
        library(rules).children(TOP, name),
    ]
    if imported and not levels[0]:  # a library's, which hides all but the extensions
        levels = [[node for node in level if node.flags & EXTENDS] for level in levels]
    return [nodes_of(found) for level in levels if (found := names.admitted(level, role))]


def static_member(file: File, receiver: Value, name: str, role: int) -> Value:
    """What is reached through a class's name: its companion, or the functions of `FileKt`."""
    if type(receiver) in (External, Namespace):
        facade = generics.type_name(receiver)
        if not facade.endswith("Kt"):
            return None
        path = f"/{facade[:-2]}.kt"
        nodes = file.rules.codebase.defined(name, lambda found: f"/{found}".endswith(path))
        return names.admitted(
            file.rules.names.closest(file, [n for n in nodes if not n.parent]), role
        )
    instance = receiver.instance if type(receiver) is ClassOf else receiver
    if type(instance) is Variable:
        instance = generics.bound_of(instance)
    if type(instance) is not Instance:
        return None
    if name == "INSTANCE" and instance.node.kind == "object":
        return instance
    for holder in members.lineage(instance.node).types:
        if companion := _companion(holder):
            if name == "Companion":
                return Instance(companion)
            if nodes_of(found := members.member(Instance(companion), name, role)):
                return found
    return None


def _companion(node: Node) -> Node | None:
    children = node.all_children() if is_kotlin(node.file.path) else ()
    return next((c for c in children if c.kind == "object" and c.flags & STATIC), None)
