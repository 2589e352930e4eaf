"""What the checks of types ask of a language's syntax.

A language's package may have a `type_checks.py`. The answers here say "not known" to everything,
so a language without one has none of these checks.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ....indexer.facts import CALL, CONSTRUCT, TUPLE
from ...resolve.files import File, Node
from ...source import syntax_at, syntax_of
from .exemptions import Exemption

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

UNCHECKED_MATCH = Exemption(
    "unchecked-match", "this code handles every other case, but the compiler does not insist"
)

_ACCESS_SIGNS = (".", "::", "?.", "->")


class Cases(NamedTuple):
    """A match or switch that has no arm for "anything else"."""

    match: "SyntaxNode"
    names: frozenset[str]  # of the variants that its arms name
    exemption: Exemption | None = None  # if the language lets it leave some out
    subject: str = ""  # the name of the type that it is over, if that is written


class Omission(NamedTuple):
    """A value that is written without one of its type's fields."""

    site: int  # the use that gives the value its type
    exemption: Exemption | None = None


class Choices(NamedTuple):
    """A prop or an option that takes only some strings."""

    name: str
    line: int
    values: frozenset[str]


class Incompatibility(NamedTuple):
    """An edit to a schema after which old and new programs misread each other."""

    node: Node  # in head
    cause: str
    exemption: Exemption | None = None


class TypeChecks:
    # Kinds of syntax nodes.
    declarations: ClassVar[tuple[str, ...]] = ()  # their last part is a new variable's value
    returns: ClassVar[tuple[str, ...]] = ()  # their value is that of the function around them
    arguments: ClassVar[tuple[str, ...]] = ()  # their parts are the arguments of a call
    lambdas: ClassVar[tuple[str, ...]] = ()  # a `return` inside them is not the function's
    matches: ClassVar[tuple[str, ...]] = ()

    # All the members of a tuple, in a language where no compiler checks what a result has.
    tuple_members: ClassVar[tuple[str, ...]] = ()
    sealed_types: ClassVar[bool] = False  # the subtypes of a `sealed` type are its variants
    narrows: ClassVar[bool] = False  # a test before a match can rule one of its cases out

    # Results

    def result_count(self, function: Node) -> int | None:
        """How many values a function gives; None if that is not known."""
        written = function.definition.type
        term = function.file.term(written)
        return len(term.arguments) if written and term.op == TUPLE else None

    def values_taken(self, call: "SyntaxNode") -> int | None:
        """How many values the code around a call needs; None if any number may do."""
        return None

    def holder(self, value: "SyntaxNode") -> "SyntaxNode | None":
        """The node that does something with a value."""
        return value.parent

    def declared(self, declaration: "SyntaxNode") -> "tuple[SyntaxNode | None, SyntaxNode | None]":
        """The name of a new variable, and its type if that is written."""
        around = declaration.parent
        written = declaration.child_by_field_name("type")
        if written is None and around and "declaration" in around.type:
            written = around.child_by_field_name("type")
        return declaration.child_by_field_name("name"), written

    def is_returned(self, holder: "SyntaxNode") -> bool:
        return holder.type in self.returns

    # Fields

    def is_required(self, field: Node) -> bool:
        """Whether the checks should look for values of its type that leave it out."""
        return False

    def omissions(self, file: File, index: int, field: Node) -> Iterable[Omission]:
        """The values that lack the field, of those that this use of its type describes."""
        return ()

    def typed_parameter(self, file: File, index: int) -> int | None:
        """For a use of a type as that of a parameter, whose arguments it describes: its place."""
        return None

    def argument_omissions(
        self, file: File, call: int, position: int, field: Node
    ) -> Iterable[Omission]:
        return ()

    # Variants

    def variants(self, node: Node) -> list[str]:
        """Those of a type that lists them all."""
        return [child.name for child in node.all_children() if child.kind == "variant"]

    def exempt_variant(self, variant: Node) -> Exemption | None:
        """Why a match may not need an arm for it."""
        return None

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        """None if one of its arms may take anything."""
        return None

    def choices(self, file: File) -> dict[tuple[str, ...], Choices]:
        """By something that tells each from the others, and is the same in another commit."""
        return {}

    def lines_passing(self, file: File, index: int, name: str, value: str) -> list[int]:
        """Where a call or a tag passes a string under a name."""
        return []

    # Schemas

    def incompatibilities(self, old: File, new: File) -> Iterable[Incompatibility]:
        return ()


TYPE_CHECKS = TypeChecks()


def expression_at(file: File, index: int) -> "SyntaxNode | None":
    """The whole expression of a site: its name with what qualifies it, and its arguments."""
    node = syntax_at(file, index)
    while node and node.parent and _is_last_name(node):
        node = node.parent
    if node is None or file.term(index).role not in (CALL, CONSTRUCT):
        return node
    call = node.parent
    if call is None or not any(word in call.type for word in ("call", "invocation", "new")):
        return None
    return call if node in (call.children[0], call.child_by_field_name("name")) else None


def _is_last_name(node: "SyntaxNode") -> bool:
    before, parent = node.prev_sibling, node.parent
    if before is None or parent is None or parent.end_byte != node.end_byte:
        return False
    return before.type in _ACCESS_SIGNS or node.type == "navigation_suffix"


def parts(node: "SyntaxNode | None", *kinds: str) -> "list[SyntaxNode]":
    """A node's named children without comments: all of them, or those of some kinds."""
    children = node.named_children if node else []
    return [each for each in children if (each.type in kinds if kinds else not each.is_extra)]


def last_name(file: File, node: "SyntaxNode | None") -> str:
    """`C` for `a.b.C`, `a::C` and `C<T>`."""
    text = syntax_of(file).text(node).partition("<")[0]
    return text.replace("::", ".").rpartition(".")[2].strip().strip("`")


def around(node: "SyntaxNode | None", kinds: Iterable[str]) -> "Iterator[SyntaxNode]":
    """The nodes of some kinds that hold a node, the innermost first."""
    while node and (node := node.parent):
        if node.type in kinds:
            yield node
