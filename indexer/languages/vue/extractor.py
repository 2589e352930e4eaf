"""The expressions and tags in a Vue file's markup, and the object that describes a component."""

import re

from ...facts import DEFINITION, IMPORT, MEMBER, MODULE, READ, TOP
from ...manifests.npm import COMPONENTS
from ..javascript.components import ComponentExtractor

_READABLE_SECTIONS = ("methods", "computed")
_SECTIONS = (*_READABLE_SECTIONS, "watch")


class VueExtractor(ComponentExtractor):
    expressions = re.compile(
        r'\{\{((?:(?!\{\{).)*?)\}\}|\s(?:v-|[:@])[\w.:\[\]-]*="([^"]*)"', re.DOTALL
    )
    bindings = re.compile(r'\s(?:v-for|#|v-slot)[\w:.-]*="([^"]*?)(?:\s(?:in|of)\s|")')

    options = 0  # the object that describes the component; the first definition is never that

    def use_tag(self, tag: str, line: int) -> None:
        """`<my-list>` is MyList. One that no script imports is registered for the whole app."""
        name = "".join([word[:1].upper() + word[1:] for word in tag.split("-")])
        if "." in tag:
            super().use_tag(tag, line)
            return
        if name not in self.declared:
            self.declared.add(name)
            module = self.site(MODULE, COMPONENTS + tag, line, IMPORT)
            self.add_import(name, self.step(module, "default", IMPORT))
        super().use_tag(name, line)

    def own(self, index: int) -> int:
        """In `export default {...}`, `this` has the methods and computed values of the sections."""
        holder = self.definitions[index]
        if holder.kind != "object" or holder.parent == TOP:
            return super().own(index)
        field = self.definitions[holder.parent]
        if field.name == "default" and field.parent == TOP:
            self.options = index
        elif field.name in _SECTIONS and field.parent != TOP:
            around = self.definitions[field.parent].parent
            if around != TOP and self.definitions[around].name == "default":
                self.options = index = field.parent
        return super().own(index)

    def sections(self) -> list[int]:
        named = [self.child(self.options, name) for name in _READABLE_SECTIONS if self.options]
        values = [self.definitions[index].value for index in named if index is not None]
        return [value for value in map(self.type_of, values) if self.terms[value].op == DEFINITION]

    def run(self) -> None:
        super().run()
        if self.options:
            self.definitions[self.options].bases += tuple(self.sections())

    def first_word(self, word: str, line: int) -> int:
        for section in self.sections():
            if self.child(self.terms[section].target, word) is not None:
                return self.site(MEMBER, word, line, READ, section)
        return super().first_word(word, line)


EXTRACTOR = VueExtractor
