"""Who may run a definition, in the languages where a file is loaded only by an import.

The unit is a definition at the top of a file. A method runs only for someone who uses its class,
so no receiver has to be known, and a call by reflection or from a library is covered too.
"""

import re
from collections.abc import Iterator
from functools import cache

from ...indexer.facts import CALLABLE_KINDS, IMPORT, MEMBER, MODULE, NAME, TOP, TYPE_KINDS
from ..languages import conventions_of
from ..paths import is_test
from ..queries.unseen_callers import decorators
from ..queries.uses import Site, uses
from ..resolve import flow
from ..resolve.files import Codebase, File, Node
from ..resolve.values import Module, options
from ..source import source_lines
from .conventions import family_of, links_by_import
from .imports import Imports
from .naming import words_of
from .registration import is_registered
from .steps import Edge, Exported, Loaded, Step
from .texts import Texts


class Running:
    def __init__(self, codebase: Codebase, texts: Texts, imports: Imports) -> None:
        self._codebase, self._texts, self._imports = codebase, texts, imports
        self.place = cache(self._place)
        self._spans = cache(_spans)
        self._run_on_load = cache(_run_on_load)
        self._program_lines = cache(self._find_program_lines)
        self._modules_as_values = cache(_modules_as_values)

    def _place(self, path: str, line: int) -> Step:
        """What holds a line of code: a definition, or else the file."""
        file = self._codebase.file(path)
        if not file or not self._texts.is_parsed(path) or not links_by_import(path):
            return Loaded(path)
        if line in self._program_lines(file):
            return Exported(path)  # It runs only for those who name the file as a program.
        around = [node for first, last, node in self._spans(file) if first <= line <= last]
        if not around or path.endswith(conventions_of(file.rules.family).component_endings):
            return Loaded(path)
        unit = list(around[0].outwards())[-1]
        in_function = any(n.kind in CALLABLE_KINDS and n.definition.line <= line for n in around)
        if unit.kind in CALLABLE_KINDS or unit.kind in TYPE_KINDS:
            is_load_time = not in_function and line in self._run_on_load(file)
        else:  # A call in a variable's value may keep the functions that it is passed.
            span = range(unit.definition.start, unit.definition.end + 1)
            is_load_time = not self._run_on_load(file).isdisjoint(span)
        is_nameless = not unit.name or unit.kind in ("module", "namespace", "extension")
        return Loaded(path) if is_load_time or is_nameless else unit

    def is_program(self, path: str) -> bool:
        file = self._codebase.file(path)
        return file is not None and bool(self._program_lines(file) or file.defined("main"))

    def _find_program_lines(self, file: File) -> range:
        """Up to the next definition that is not indented: a string in the block need not be."""
        guard, text = conventions_of(file.rules.family).main_guard, self._texts.text(file.path)
        if not guard or (at := text.find("\n" + guard)) < 0:
            return range(0)
        lines, first = self._texts.lines(file.path), text.count("\n", 0, at) + 2
        later = [each.start for each in file.definitions if each.start > first]
        ends = [line for line in later if not lines[line - 1][:1].isspace()]
        return range(first, min(ends, default=len(lines) + 1))

    def users(self, node: Node) -> Iterator[Edge]:
        path = node.file.path
        if self._is_plain_fixture(node):
            yield from self._fixture_users(node)
            return
        if is_registered(node) or node.name.startswith("__") or self._imports.stand_ins(path):
            yield Edge(Loaded(path))
            return
        twins = node.file.children(TOP, node.name) or [node]
        sites = [site for twin in twins for site in uses(twin, [self._codebase], guess=False)]
        used = [site for site in sites if site.role != IMPORT]
        if not used and is_test(path):  # a hook of the test runner
            yield Edge(Loaded(path))
        for site in sites:
            lines = _lines_with_alias(site) if site.role == IMPORT else [site.line]
            for line in lines:
                yield self.edge_to(site.file.path, line)
        modules = dict.fromkeys([path, *(site.file.path for site in sites if site.role == IMPORT)])
        yield from (Edge(Exported(module)) for module in modules)
        yield from self._dotted_paths(node.name, list(modules))

    def edge_to(self, path: str, line: int, reason: str = "") -> Edge:
        return Edge(self.place(path, line), reason)

    def _dotted_paths(self, name: str, modules: list[str]) -> Iterator[Edge]:
        """Strings such as "shop.tax.rate", for a definition of one of these modules."""
        qualifiers = {word for module in modules for word in words_of(module)}
        for string in self._texts.holding(name):
            pairs = zip(string.words, string.words[1:], strict=False)
            if any(word == name and before.lower() in qualifiers for before, word in pairs):
                yield self.edge_to(string.path, string.line, f"{string.path} names {name}")

    def _is_plain_fixture(self, node: Node) -> bool:
        """Such a fixture runs only for those who ask for it by its name."""
        fixtures = conventions_of(node.file.rules.family).fixtures
        if not fixtures or decorators(node) != [fixtures.decorator] or not is_test(node.file.path):
            return False
        if re.fullmatch(fixtures.used_by_plugins, node.name):
            return False
        header = source_lines(node.file)[node.definition.start - 1 : node.definition.line - 1]
        return not re.search(fixtures.special_options, "\n".join(header))

    def _fixture_users(self, node: Node) -> Iterator[Edge]:
        reason = f"it may use the fixture {node.name}"
        edges = [
            self.edge_to(path, line, reason)
            for path, line in self._texts.test_lines_with(node.name)
            if family_of(path) in ("", node.file.rules.family)
        ]
        # If nobody here asks for it, a plug-in does.
        yield from [edge for edge in edges if edge.to is not node] or [Edge(Loaded(node.file.path))]

    def whole_users(self, path: str) -> Iterator[Edge]:
        """Those who pass a module on, look into it by reflection, or give all its names out."""
        reflection = conventions_of(family_of(path)).reflection
        for mark in self._texts.marked([path], reflection):
            yield self.edge_to(path, mark.line)
        for importer in dict.fromkeys(each.path for each in self._imports.of(path)):
            file = self._codebase.file(importer)
            if not file or not self._texts.is_parsed(importer):
                yield Edge(Loaded(importer))
                continue
            for line in self._modules_as_values(file).get(path, ()):
                yield self.edge_to(importer, line) if line else Edge(Exported(importer))


def _lines_with_alias(imported: Site) -> list[int]:
    """A file may bind a name twice, as a fallback does, and the resolver follows only one."""
    file = imported.file
    aliases = [each.alias for each in file.facts.imports if each.term == imported.term]
    terms = [file.term(index) for alias in aliases for index in file.sites(alias)]
    return [term.line for term in terms if term.op == NAME and term.role != IMPORT]


def _spans(file: File) -> list[tuple[int, int, Node]]:
    return [(node.definition.start, node.definition.end, node) for node in file.nodes()]


def _run_on_load(file: File) -> set[int]:
    """The lines with a call or a decorator that is in no function's body."""
    lines: set[int] = set()
    for index in file.sites():
        term = file.term(index)
        if term.role in flow.CALLS:
            owner = file.node_or_none(term.owner)
            around = owner.outwards() if owner else ()
            if not any(n.kind in CALLABLE_KINDS and n.definition.line <= term.line for n in around):
                lines.add(term.line)
    return lines


def _modules_as_values(file: File) -> dict[str, list[int]]:
    """By path, the lines that use a module other than to name a member. 0 is a `*` import."""
    sites = file.sites()
    named = {file.term(index).target for index in sites if file.term(index).op == MEMBER}
    named |= {_root(file, each.term) for each in file.facts.imports}
    aliases = {each.alias for each in file.facts.imports}
    are_values = conventions_of(file.rules.family).imports_are_values
    places = [(each.term, 0) for each in file.facts.imports if each.alias == "*"]
    for index in sites:
        term = file.term(index)
        if term.op == MODULE:
            is_candidate = are_values
        else:
            is_candidate = term.role != IMPORT and file.names[index] in aliases
        if is_candidate and index not in named:
            places.append((index, term.line))
    found: dict[str, list[int]] = {}
    for index, line in places:
        for value in options(flow.referent(file, index)):
            for module in value.files if type(value) is Module else ():
                found.setdefault(module.path, []).append(line)
    return found


def _root(file: File, index: int) -> int:
    """The module that an import takes its name from."""
    while file.term(index).op != MODULE and file.term(index).target:
        index = file.term(index).target
    return index
