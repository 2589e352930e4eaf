"""Where Ruby looks for a method: in prepended modules, the class, its mixins and its superclass."""

from ....indexer.facts import CONDITIONAL, LOCAL, STATIC, TOP
from ...resolve import members
from ...resolve.files import File, Node
from ...resolve.memo import remembered, remembered_once
from ...resolve.values import FOREIGN, External, Instance, Named, Value, Variable, options

_CLASS_METHODS = ("ClassMethods", "class_methods")
# A type and whether its singleton methods are meant; or an ancestor that is not ours.
Ancestor = tuple[Node | None, bool]


def _types_named_by(file: File, term: int) -> list[Node | None]:
    """What a base or mixin names; None for what is not ours."""
    found = members.head(file, term)
    if type(found) is Variable:  # `extend self`
        return [file.node(found.definition)]
    return [each.node if type(each) is Instance else None for each in options(found)] or [None]


def _mixins(node: Node, word: str) -> list[Node | None]:
    """The last to be mixed in comes first."""
    return [
        found
        for part in members.parts(node)
        for mixin in part.file.imports.get((part.index, word), ())
        for found in _types_named_by(part.file, mixin.term)
    ][::-1]


def _superclasses(node: Node) -> list[Node | None]:
    """Its superclass, if it has one."""
    for part in members.parts(node):
        words = ("include", "prepend")
        mixed = sum(len(part.file.imports.get((part.index, word), ())) for word in words)
        if len(bases := part.definition.bases) > mixed:
            return _types_named_by(part.file, bases[-1])[:1]
    if node.kind == "class" and node.name != "Object":
        return [node.file.rules.library.children(TOP, "Object")[0]]
    return []


def _chain(types: list[Node | None]) -> list[Ancestor]:
    return [above for found in types for above in (found and ancestors(found)) or [(None, False)]]


def _without_repeats(order: list[Ancestor]) -> list[Ancestor]:
    """A module that is already further up is not mixed in again."""
    return list(dict.fromkeys(order[::-1]))[::-1]


@remembered_once
def ancestors(node: Node) -> list[Ancestor]:
    """Where an instance's methods are looked for, in order."""
    above = _chain(_mixins(node, "include") + _superclasses(node))
    return _without_repeats([*_chain(_mixins(node, "prepend")), (node, False), *above])


@remembered_once
def _class_ancestors(node: Node) -> list[Ancestor]:
    """The same for the class itself. A concern gives it its class methods."""
    extended = _mixins(node, "extend")
    included = _chain(_mixins(node, "prepend") + _mixins(node, "include"))
    for module, _ in included:
        if module is None:
            extended.append(None)
            continue
        extended += [n for name in _CLASS_METHODS for n in members.declared_in(module, name)][:1]
    own = [n for name in _CLASS_METHODS for n in members.declared_in(node, name)][:1]
    order = [(node, True), *_chain([*extended, *own])]
    for superclass in _superclasses(node):
        order += (superclass and _class_ancestors(superclass)) or [(None, False)]
    # Last, since only what `included do` defines among a module's own methods is really there.
    return _without_repeats(order + [(module, True) for module, _ in included if module])


@remembered
def find_method(node: Node, question: tuple[str, bool, bool]) -> Value:
    name, on_class, inherited = question
    order = _lookup_order(node, on_class, inherited)
    for holder, is_static in order:
        if holder and (found := (_methods_of(holder) or {}).get((name, is_static))):
            # Whatever includes a module may have a `load` or `name` of its own.
            is_open = node.kind == "trait" and found[-1].file.in_library and not on_class
            if is_open and node.file.rules.defined(name):
                return FOREIGN
            return Named(last_definitions(found))
    holders = [holder for holder, _ in order]
    if None in holders and node.kind == "class":
        return FOREIGN
    standard = [holder.name for holder in holders if holder and holder.file.in_library]
    return External(name) if set(standard) - {"Object", "Module"} else None


def _lookup_order(node: Node, on_class: bool, inherited: bool) -> list[Ancestor]:
    order = list((_class_ancestors(node) if on_class else ancestors(node)) or ())
    if inherited and (node, on_class) in order:
        del order[: order.index((node, on_class)) + 1]
    if on_class or node.kind == "trait":
        root = "Module" if on_class or node.name in _CLASS_METHODS else "Object"
        order += _chain([*node.file.rules.library.children(TOP, root)])
    return order


@remembered_once
def _methods_of(node: Node) -> dict[tuple[str, bool], list[Node]]:
    """The main part's come last, as if it were loaded last."""
    found: dict[tuple[str, bool], list[Node]] = {}
    for part in members.parts(node)[::-1]:
        for child in part.all_children():
            if child.kind in ("method", "constructor", "field") and not child.flags & LOCAL:
                found.setdefault((child.name, bool(child.flags & STATIC)), []).append(child)
    return found


def last_definitions(namesakes: list[Node]) -> tuple[Node, ...]:
    """A definition replaces those before it, unless it is under a condition."""
    certain = [at for at, node in enumerate(namesakes) if not node.flags & CONDITIONAL]
    return tuple(namesakes[max(certain, default=0) :])
