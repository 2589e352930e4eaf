"""Which declarations and bodies are one function, and which body a caller is linked with."""

from collections.abc import Callable, Sequence

from ....indexer.facts import (
    BOUND,
    CALLABLE_KINDS,
    CONDITIONAL,
    CONST_METHOD,
    DECLARATION,
    LOCAL,
    PRIVATE,
)
from ...paths import shared_depth
from ...resolve.files import File, Node
from .includes import Includes


def is_c(node: Node) -> bool:
    return node.file.path.endswith(".c")


def is_internal(node: Node) -> bool:
    """`static`, or in a nameless namespace: other files have it only by including this one."""
    return any(outer.flags & PRIVATE and not outer.is_member for outer in node.outwards())


def is_stand_in(node: Node) -> bool:
    """A header's `static inline` version of a function, for builds that lack the real one."""
    return bool(node.flags & CONDITIONAL) and is_internal(node)


def shape(node: Node) -> tuple[str, ...]:
    """The last word of each parameter's type, however it is qualified, and a method's `const`."""
    file, words = node.file, []
    for parameter in node.definition.parameters:
        index = parameter.type
        while index and (term := file.term(index)).op == BOUND:
            index = term.target
        words.append(file.names[index])
    return (*words, "const" if node.flags & CONST_METHOD else "")


def same_entity(declared: Node, body: Node) -> bool:
    """By name alone. After `using namespace`, `Type::member` need not repeat its namespace."""
    if body.flags & LOCAL or "macro" in (declared.kind, body.kind) or body.kind == "extension":
        return False
    if (body.kind in CALLABLE_KINDS) != (declared.kind in CALLABLE_KINDS):
        return False
    if body.kind not in CALLABLE_KINDS and body.kind not in ("variable", "constant", "field"):
        return False
    ours, theirs = declared.qualified, body.qualified
    is_qualified = body.parent is not None and body.parent.kind == "extension"
    return ours == theirs or (is_qualified and ours.endswith("." + theirs))


def forms(nodes: Sequence[Node]) -> list[Node]:
    """One node for each overload. A declaration is preferred: only it has default arguments."""
    functions = [node for node in nodes if node.kind in CALLABLE_KINDS]
    if len(functions) < 2:
        return list(nodes)
    kept: dict[tuple[str, ...], list[Node]] = {}
    for node in sorted(functions, key=lambda node: not node.flags & DECLARATION):
        alike = kept.setdefault(() if any(map(is_c, functions)) else shape(node), [])
        if not alike or (node.kind != "macro" and node in _same_shape(alike[0])):
            alike.append(node)
    return [node for alike in kept.values() for node in alike]


def _beside(node: Node) -> list[Node]:
    """The declarations, or else the bodies, of its name in its file."""
    return [
        other
        for other in node.file.defined(node.name)
        if other.kind == node.kind
        and not (other.flags ^ node.flags) & (DECLARATION | LOCAL)
        and other.qualified == node.qualified
    ]


def _same_shape(node: Node) -> list[Node]:
    """Overloads that differ only in `const`, `*` or `&`. They are paired by their order."""
    if node.flags & CONDITIONAL or is_c(node):
        return [node]
    return [other for other in _beside(node) if shape(other) == shape(node)]


def variants(node: Node) -> list[Node]:
    """The same definition in each branch of an `#if`."""
    if not node.flags & CONDITIONAL:
        return [node]
    return [
        other
        for other in _beside(node)
        if other.flags & CONDITIONAL and (is_c(node) or shape(other) == shape(node))
    ]


def bodies(declared: Node, namesakes: list[Node]) -> list[Node]:
    """Every definition that a declaration can stand for, in whichever program."""
    found = [n for n in namesakes if not n.flags & DECLARATION and same_entity(declared, n)]
    if declared.kind not in CALLABLE_KINDS:
        return found
    wanted, taken = shape(declared), set(map(shape, _beside(declared)))
    matching = []
    for body in found:
        theirs = shape(body)
        if is_c(body) or is_c(declared):
            matching.append(body)
        elif theirs == wanted:
            ours, rivals = _same_shape(declared), _same_shape(body)
            if len(ours) != len(rivals) or ours.index(declared) == rivals.index(body):
                matching.append(body)
    # An alias can spell a type in another way.
    alike = [b for b in found if len(shape(b)) == len(wanted) and shape(b)[-1] == wanted[-1]]
    respelled = [body for body in alike if shape(body) not in taken]
    return matching or respelled


def nearest(includes: Includes, file: File, nodes: list[Node], header: File) -> list[Node]:
    """Of several programs' definitions, those that `file` is built with, as far as paths tell."""
    seen = includes.seen_by(file)
    nodes = [node for node in nodes if node.file.path in seen or not is_internal(node)]
    tests: tuple[Callable[[Node], int], ...] = (
        lambda node: node.file is file,
        lambda node: node.file.path in seen,
        lambda node: file.is_test or not node.file.is_test,
        lambda node: header is file or header.path in includes.seen_by(node.file),
        lambda node: not any(main.kind == "function" for main in node.file.defined("main")),
        lambda node: shared_depth(node.file.path, file.path),
        lambda node: shared_depth(node.file.path, header.path),
    )
    for test in tests:
        if len(nodes) < 2:
            break
        best = max(map(test, nodes))
        nodes = [node for node in nodes if test(node) == best]
    return nodes
