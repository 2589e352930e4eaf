"""TypeScript and JavaScript: the members that assignments add to what is already defined."""

from tree_sitter import Node

from ...facts import CLASS_OF, DEFINITION, LOCAL, STATIC, TOP, TYPE_KINDS, UNKNOWN
from ..common.extractor import on
from .classes import Classes


class Assignments(Classes):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.known: dict[tuple[int, str], int] = {}
        self.listed = 0

    def child(self, parent: int, name: str) -> int | None:
        """The definition of that name so far."""
        for index in range(self.listed, len(self.definitions)):
            definition = self.definitions[index]
            if not definition.flags & LOCAL:
                self.known.setdefault((definition.parent, definition.name), index)
        self.listed = len(self.definitions)
        return self.known.get((parent, name))

    def definition_of(self, name: str) -> int | None:
        if (bound := self.scope.get(name)) is None:
            return self.child(TOP, name)
        term = self.terms[abs(bound)]
        return term.target if term.op == DEFINITION else None

    @on("assignment_expression")
    def plain_assignment(self, node: Node) -> int:
        """TypeScript lets only a function gain members so: `Menu.Item = Item`."""
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and right and left.type == "member_expression":
            receiver, *_, key = left.named_children
            holder = self.definition_of(self.text(receiver))
            if holder is not None and self.definitions[holder].kind == "function":
                return self.add_member(holder, key, node, right, on_prototype=False)
        return self.assignment(node)

    def add_member(
        self, holder: int, key: Node, whole: Node, value: Node, on_prototype: bool
    ) -> int:
        """`Type.prototype.x = ...`, `Type.x = ...` or `object.x = ...`."""
        definition, owner = self.definitions[holder], self.owner
        if definition.kind in ("variable", "constant"):
            held = self.terms[definition.value]
            if held.op == DEFINITION:
                holder = held.target
            else:
                self.owner = holder
                holder = self.nameless(whole)
                self.definitions[holder].bases = (definition.value,)
                definition.value, self.owner = self.term(DEFINITION, holder), owner
        if self.child(holder, self.text(key)) is not None:
            return self.assignment(whole)
        kind = self.definitions[holder].kind
        this = self.own(holder) if kind in TYPE_KINDS else self.term(DEFINITION, holder)
        is_static = kind == "class" and not on_prototype
        self.owner = holder
        is_alias = value.type == "identifier" and self.text(value) not in self.scope
        if is_alias and kind in ("object", "function"):
            self.literal_alias(key, value, holder)
            self.owner = owner
            return UNKNOWN
        index = self.define(key, "field", whole, STATIC * is_static)
        self.hold(
            index, whole, None, value, "method", self.term(CLASS_OF, this) if is_static else this
        )
        self.owner = owner
        return self.term(DEFINITION, index)
