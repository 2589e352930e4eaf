"""What a decorator or a base does with a definition when its file is loaded."""

import re
from collections.abc import Container

from ...indexer.facts import BOUND, CALLABLE_KINDS, DECORATE, MEMBER, NAME, TYPE_KINDS
from ..languages import conventions_of
from ..queries.unseen_callers import decorators, registering_decorators
from ..resolve import flow, sites
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of
from ..resolve.values import Instance
from ..source import source_lines
from .registration import has_registering_base


def depth_in(file: File, line: int, function: Node) -> int:
    """How many functions inside this one enclose the line, without those that it calls itself."""
    outer = function.definition
    around = [
        each
        for each in file.definitions
        if each.kind in CALLABLE_KINDS and outer.line < each.line <= line <= each.end <= outer.end
    ]
    uses = [[file.term(index) for index in file.sites(each.name)] for each in around]
    return sum(
        not any(term.role in flow.CALLS and outer.line <= term.line <= outer.end for term in terms)
        for terms in uses
    )


def steps_to_wrapper(role: int) -> int:
    """The depth at which code no longer runs on import: 1 in `@plain`, and 2 in `@factory()`."""
    return 1 if role == DECORATE else 2


def is_context_manager(function: Node) -> bool:
    """As a decorator, such a function runs only around each call of what it decorates."""
    return any(name.endswith("contextmanager") for name in decorators(function))


def registries(node: Node, routes: Container[str] = ()) -> list[tuple[Node, Node]] | None:
    """The variables that may hold it after an import, each with the decorator that fills it.

    None if it may be handed to code that the graph does not hold. The decorators in `routes` are
    accounted for.
    """
    if node.kind in TYPE_KINDS and has_registering_base(node, passive=True):
        return None
    found: list[tuple[Node, Node]] = []
    for name in registering_decorators(node):
        if name in routes:
            continue
        if own := _own_decorator(node, name):
            variables = _variables_filled(*own)
            if variables is None:
                return None
            found += [(variable, own[0]) for variable in variables]
        elif not only_wraps(node, name):
            return None
    return found


def decorator_text(node: Node) -> str:
    """The lines above that of its name."""
    return "\n".join(source_lines(node.file)[node.definition.start - 1 : node.definition.line - 1])


def only_wraps(node: Node, decorator: str) -> bool:
    """A task that is given a name of its own may be sent by that name."""
    pattern = conventions_of(node.file.rules.family).wrapping_decorators
    is_renamed = "task" in decorator and re.search(r"""\bname *=|\(["']""", decorator_text(node))
    return re.fullmatch(pattern, decorator) is not None and not is_renamed


def _own_decorator(node: Node, name: str) -> tuple[Node, int] | None:
    """The repository's plain function that is applied under that name, and the role of its use."""
    file, definition = node.file, node.definition
    for index in file.sites(name):
        if definition.start <= (term := file.term(index)).line <= definition.line:
            certainty, targets = sites.resolve(file, index, guess=False)
            if certainty == "exact" and len(targets) == 1:
                target = targets[0]
                is_plain = target.kind == "function" and not target.parent
                return (target, term.role) if is_plain and not target.file.in_library else None
    return None


def _variables_filled(decorator: Node, role: int) -> list[Node] | None:
    """Those that it uses while it is applied. None if it then calls or changes anything else."""
    if is_context_manager(decorator):
        return []
    file, span = decorator.file, range(decorator.definition.line, decorator.definition.end + 1)
    conventions = conventions_of(file.rules.family)
    harmless = f"{conventions.plain_decorators}|{conventions.wrapping_decorators}"
    found: list[Node] = []
    for index in file.sites():
        term, name = file.term(index), file.names[index]
        if term.line not in span or depth_in(file, term.line, decorator) >= steps_to_wrapper(role):
            continue
        if re.fullmatch(harmless, name):
            continue
        if term.role in flow.CALLS and term.op in (NAME, MEMBER) and not _is_built_in(file, index):
            return None
        if term.op != BOUND and not _is_in_a_heading(file, term.line):
            targets = sites.resolve(file, index, guess=False).targets
            found += [list(each.outwards())[-1] for each in targets if not each.file.in_library]
    return found


def _is_built_in(file: File, index: int) -> bool:
    """A call such as `set(methods)` or `names.append(name)`, which hands nothing to a framework."""
    name, (certainty, _) = file.names[index], sites.resolve(file, index, guess=False)
    if file.term(index).op == NAME:
        is_imported = any(each.alias in (name, "*") for each in file.facts.imports)
        return certainty == "external" and not is_imported
    receiver = receiver_of(file, index)
    return type(receiver) is Instance and receiver.node.file.in_library


def _is_in_a_heading(file: File, line: int) -> bool:
    return any(each.kind in CALLABLE_KINDS and each.line == line for each in file.definitions)
