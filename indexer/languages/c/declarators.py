"""C and C++: take a declarator, such as `(*name)[3] = value`, apart."""

from typing import NamedTuple

from tree_sitter import Node

from ..common.children import first_child


class Declarator(NamedTuple):
    name: Node | None
    layers: list[Node]  # pointers, arrays and lists of parameters, from the type to the name
    value: Node | None = None

    @property
    def function(self) -> Node | None:
        """Its list of parameters, if it declares a function and not a pointer to one."""
        last = self.layers[-1] if self.layers else None
        return last if last and last.type == "function_declarator" else None


def declarator(node: Node | None) -> Declarator:
    layers: list[Node] = []
    value = None
    while node is not None:
        kind = node.type
        if kind == "operator_cast":
            return Declarator(node, layers)
        if not kind.endswith("_declarator") or kind == "structured_binding_declarator":
            break
        inner = node.child_by_field_name("declarator")
        if kind == "init_declarator":
            value = node.child_by_field_name("value")
        elif kind.endswith(("parenthesized_declarator", "reference_declarator")):
            inner = node.named_child(node.named_child_count - 1) if node.named_child_count else None
            if "reference" in kind:
                layers.append(node)
        elif kind in ("attributed_declarator", "variadic_declarator"):
            inner = first_child(node)
        else:
            layers.append(node)
        node = inner
    return Declarator(None if node is None or node.is_missing else node, layers, value)
