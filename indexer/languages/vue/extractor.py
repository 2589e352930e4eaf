"""A Vue file: its scripts, its markup, and the object that describes the component."""

from tree_sitter import Node

from ...facts import DEFINITION, HIDDEN, TOP, UNKNOWN, Import
from ...manifests.npm import PROPS
from ..javascript.components import ComponentExtractor
from .template import read_template

_READABLE_SECTIONS = ("methods", "computed")
_SECTIONS = (*_READABLE_SECTIONS, "watch")


class VueExtractor(ComponentExtractor):
    handler_modules = ("props",)

    options = 0  # the object that describes the component; the first definition is never that
    props = UNKNOWN  # their type
    props_literal: Node | None = None  # the argument of `defineProps`, once that call is met

    def own(self, index: int) -> int:
        """In `export default {...}`, `this` has the methods and computed values of the sections."""
        holder = self.definitions[index]
        if holder.kind != "object" or holder.parent == TOP:
            return super().own(index)
        field = self.definitions[holder.parent]
        if field.name == "default" and field.parent == TOP:
            self.options = index
        elif field.name in _SECTIONS and self.is_section(holder.parent):
            self.options = index = field.parent
        return super().own(index)

    def is_section(self, field: int) -> bool:
        """Whether it is an entry of `export default {...}`."""
        literal = self.definitions[field].parent
        around = self.definitions[literal].parent if literal != TOP else TOP
        return around != TOP and self.definitions[around].name == "default"

    def sections(self) -> list[int]:
        named = [self.child(self.options, name) for name in _READABLE_SECTIONS if self.options]
        values = [self.definitions[index].value for index in named if index is not None]
        return [value for value in map(self.type_of, values) if self.terms[value].op == DEFINITION]

    def run(self) -> None:
        super().run()
        sections = [*self.sections(), *filter(None, [self.props])]
        if self.options:
            self.definitions[self.options].bases += tuple(sections)
        if self.props:
            self.imports.append(Import(PROPS, self.props, TOP, HIDDEN))
        read_template(self, instance=self.union(sections))


EXTRACTOR = VueExtractor
