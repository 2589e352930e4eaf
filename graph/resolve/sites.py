"""Say what a site means, and how sure that is: exact, inferred, external or possible."""

from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from ...indexer.facts import (
    ASSUMED,
    CALL,
    CALLABLE_KINDS,
    CONDITIONAL,
    DECLARATION,
    DECORATE,
    EXTENDS,
    LOCAL,
    MARKUP,
    MEMBER,
    NAME,
    PRIVATE,
    PROPERTY,
    SPREAD,
    TOP,
    TYPE,
    TYPE_KINDS,
    UNKNOWN,
    Term,
)
from . import calls, flow, members, overloads
from .files import File, Node
from .memo import remembered
from .values import External, Foreign, Named, Namespace, Union, Value, nodes_of, options

if TYPE_CHECKING:
    from .rules import Rules


class Resolution(NamedTuple):
    certainty: Literal["exact", "inferred", "external", "possible"]
    targets: tuple[Node, ...] = ()  # none for a module or a value that has no definition


EXTERNAL = Resolution("external")
POSSIBLE = Resolution("possible")
NO_DEFINITION = Resolution("exact")


def resolve(file: File, index: int, guess: bool = True) -> Resolution:
    """With `guess`, a site that nothing else resolves may be inferred from its name alone.

    That reads every definition of the name. Without it, such a site stays possible.
    """
    found, certain = flow.referent(file, index), not file.term(index).flags & ASSUMED
    if type(found) is Named:
        nodes = found.nodes
        is_plain = len(nodes) == 1 and not nodes[0].flags & (DECLARATION | CONDITIONAL)
        if is_plain and not file.rules.calls.labelled_calls and certain:
            return EXTERNAL if nodes[0].file.in_library else Resolution("exact", nodes)
        return _among(file, index, found, certain)
    if type(found) is Union and nodes_of(found):
        return _among(file, index, found, certain)
    kinds = {type(option) for option in options(found)}
    if not kinds and file.term(index).flags & MARKUP:  # A template's words stay mentions.
        return EXTERNAL
    if not kinds or Foreign in kinds:
        likely = _on_likely_receiver(file, index) if guess else None
        return likely or (_guess(file, index) if guess and not kinds else POSSIBLE)
    return EXTERNAL if kinds <= {External, Namespace} else NO_DEFINITION


def _among(file: File, index: int, found: Value, certain: bool) -> Resolution:
    """Of a site whose name has several definitions, or one that may not be the one that runs."""
    nodes = nodes_of(found)
    if file.term(index).role in flow.CALLS:
        nodes, is_sure = _callees(file, index, nodes)
        certain = certain and is_sure
    elif file.rules.calls.overloads:  # Which overload is passed on depends on where it goes.
        functions = [n for n in nodes if n.kind in CALLABLE_KINDS and not n.flags & PROPERTY]
        certain = len(functions) < 2
    ours = [
        definition
        for node in nodes
        if not node.file.in_library
        for definition in node.file.rules.modules.linked_definitions(file, node)
    ]
    certainty = "exact" if certain else "inferred"
    return Resolution(certainty, tuple(dict.fromkeys(ours))) if ours else EXTERNAL


def _callees(file: File, index: int, nodes: list[Node]) -> tuple[list[Node], bool]:
    """Those of the definitions that a call can mean, and whether that choice is certain."""
    rules = file.rules.calls
    functions = [node for node in nodes if node.kind in CALLABLE_KINDS]
    overloaded = len(functions) > 1 and rules.are_overloads(functions)
    is_labelled = functions and rules.labelled_calls
    if (overloaded or is_labelled) and (choice := calls.chosen(file, index)):
        if is_labelled and not choice.signatures:
            return [], True
        chosen = [signature.node for signature in choice.signatures if signature.node]
        return chosen or nodes, choice.certain
    return functions or [node for node in nodes if node.kind != "module"] or nodes, True


def role_of(file: File, index: int, target: Node) -> int:
    role = file.term(index).role
    if role == DECORATE and target.kind == "macro":  # a role that keeps it apart from functions
        return CALL
    is_type = target.kind in TYPE_KINDS or target.kind == "type"
    return (
        TYPE
        if role in flow.CALLS and is_type and target.file.rules.calls.converts(target)
        else role
    )


def entity(node: Node) -> Node:
    """The one definition that stands for a prototype and its body, or for a type's parts."""
    if node.flags & DECLARATION:
        return node.file.rules.modules.implementation(node)
    return node


class Shape(Struct, frozen=True):
    """All that `could_mean` looks at in a site, so that sites which are alike share an answer."""

    op: int
    role: int
    arguments: int
    keywords: tuple[str, ...]
    flags: int

    def term(self) -> Term:
        arguments = (UNKNOWN,) * self.arguments
        return Term(self.op, self.role, 0, TOP, UNKNOWN, arguments, self.flags, self.keywords)


def shape_of(term: Term) -> Shape:
    return Shape(term.op, term.role, len(term.arguments), term.keywords, term.flags & SPREAD)


def _on_likely_receiver(file: File, index: int) -> Resolution | None:
    term, rules = file.term(index), file.rules
    if term.op != MEMBER or not (receiver := rules.members.likely_receiver(file, index)):
        return None
    found = nodes_of(members.member(receiver, file.names[index], term.role, file))
    fitting = [n for n in found if not n.file.in_library and could_mean(rules, term, n)]
    return Resolution("inferred", tuple(fitting)) if fitting else None


def _guess(file: File, index: int) -> Resolution:
    """The one definition that the name and the context fit."""
    term, name, rules = file.term(index), file.names[index], file.rules
    if term.op not in (NAME, MEMBER) or rules.library.defined(name):
        return POSSIBLE
    hides = rules.modules.hides_private and any(node.flags & PRIVATE for node in file.defined(name))
    node = _only_fit(rules, (name, shape_of(term), file.is_test, file if hides else None))
    return (
        Resolution("inferred", (node,)) if node and rules.names.may_guess(file, node) else POSSIBLE
    )


@remembered
def _only_fit(rules: "Rules", question: tuple[str, Shape, bool, File | None]) -> Node | None:
    name, shape, in_tests, private_to = question
    term = shape.term()
    namesakes = [
        entity(node)
        for node in rules.defined(name)
        if (node.is_member or bool(node.flags & EXTENDS)) == (shape.op == MEMBER)
        and node.kind != "extension"
        and not node.flags & LOCAL
        and (in_tests or not node.file.is_test)
        and not (
            node.flags & PRIVATE and rules.modules.hides_private and node.file is not private_to
        )
    ]
    fitting = [node for node in dict.fromkeys(namesakes) if could_mean(rules, term, node)]
    if len(fitting) > 1 and shape.role in flow.CALLS:
        rivals = set(fitting)  # An override is called through what it overrides.
        roots = (node for node in fitting if rivals.isdisjoint(members.overridden(node)))
        fitting = list(islice(roots, 2))  # A second one already rules out a guess.
    # Data has the same few names everywhere, in dictionaries and outside code too.
    if len(fitting) != 1 or (shape.op == MEMBER and fitting[0].kind not in CALLABLE_KINDS):
        return None
    return fitting[0]


def could_mean(rules: "Rules", term: Term, node: Node) -> bool:
    """False if anything about an unresolved site rules the definition out."""
    if node.flags & LOCAL or (term.op == NAME and node.is_member and not rules.names.implicit_self):
        return False
    if not rules.names.fits_role(node, term.role) and node.kind not in TYPE_KINDS:
        return False
    checkable = node.kind in CALLABLE_KINDS and not node.flags & PROPERTY
    if term.role not in flow.CALLS or not checkable or not rules.calls.strict_arity:
        return True
    parameters = node.definition.parameters
    if node.is_member or node.flags & EXTENDS:  # Its receiver may take the first one.
        parameters = calls.of_node(node, Foreign()).parameters
    return not overloads.misfit(term, parameters)
