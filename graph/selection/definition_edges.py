"""Who may run a definition, in the languages where a file is loaded only by an import.

The unit is a definition at the top of a file. A method runs only for someone who uses its class,
so no receiver has to be known, and a call by reflection or from a library is covered too. Where
no such call is possible, it also runs only for someone who spells its name (`member_edges.py`).
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ...indexer.facts import (
    CALL,
    CALLABLE_KINDS,
    IMPORT,
    MEMBER,
    MODULE,
    NAME,
    READ,
    RECEIVER,
    STATIC,
    TOP,
    TYPE_KINDS,
)
from .. import source
from ..languages import conventions_of
from ..paths import is_test
from ..queries.unseen_callers import decorators, decorators_on, registering_decorators
from ..queries.uses import Site, uses
from ..resolve import flow, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered_once
from ..resolve.receivers import operand_of
from ..resolve.values import Module, options
from ..source import source_lines
from . import roles
from .application_edges import Applications
from .conventions import family_of, links_by_import
from .decoration import decorator_text, depth_in, is_context_manager, registries, steps_to_wrapper
from .dynamic_loading import DynamicLoaders
from .imports import Imports
from .member_edges import MemberUses
from .naming import stands_for_its_folder, words_of
from .steps import Edge, Exported, Inner, Loaded, Requested, Routed, Step
from .texts import StringLiteral, Texts

if TYPE_CHECKING:
    from .route_edges import RouteRequests

_QUOTED_PATH = re.compile(r"""\(["'`]/""")
_LOADS_INTO = re.compile(r"""(\w+) = [\w.]+\(["'][^"']+["']\)\s*$""")


class DefinitionEdges:
    def __init__(
        self, codebase: Codebase, texts: Texts, imports: Imports, loaders: DynamicLoaders
    ) -> None:
        self._codebase, self._texts, self._imports = codebase, texts, imports
        self.applications = Applications(codebase, texts, loaders, self.edge_to)
        self._members = MemberUses(codebase, texts)
        self.place = cache(self._place)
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
        spans = enumerate(file.definitions)
        around = [file.node(index) for index, each in spans if each.start <= line <= each.end]
        if not around or path.endswith(conventions_of(file.rules.family).component_endings):
            return Loaded(path)
        unit = unit_of(around[0])
        if not unit.name or unit.kind in ("module", "namespace", "extension"):
            return Loaded(path)
        if unit.kind in TYPE_KINDS:
            methods = [n for n in around if n.parent is unit and n.kind == "method"]
            return methods[0] if methods and methods[0].definition.line <= line else unit
        if unit.kind in CALLABLE_KINDS:
            depth = depth_in(file, line, unit)
            return Inner(unit, depth) if depth else unit
        # A call in a variable's value may keep the functions that it is passed.
        return Loaded(path) if self._is_computed_on_load(unit) else unit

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

    def member_users(self, method: Node) -> Iterator[Edge]:
        places = self._members.places(method)
        if places is None or self._imports.stand_ins(method.file.path):
            yield Edge(whole_class(method))
            return
        sites, lines = places
        yield from (Edge(self._from_site(site, 0)) for site in sites)
        yield from (self.edge_to(path, line, f"{path} names {method.name}") for path, line in lines)

    def users(self, node: Node, depth: int = 0, needs_instance: bool = False) -> Iterator[Edge]:
        """The other arguments say where in it the change is met, as in `Inner`."""
        path = node.file.path
        if self._is_plain_fixture(node):
            yield from self._fixture_users(node)
            return
        by_convention, holders = self._invokers(node)
        if holders is None or self._runs_unasked(node):
            yield Edge(Loaded(path))
            return
        found = self._uses(node)
        depth = steps_to_wrapper(CALL) if is_context_manager(node) else depth
        modules = _modules_holding(node, found)
        used = self._running_sites(found, modules)
        running = [site for site in used if not (needs_instance and _makes_no_instance(site))]
        edges = [Edge(self._from_site(site, depth)) for site in running]
        edges += self._dotted_paths(node, modules)
        if by_convention is None and not (used or edges or holders) and self._may_be_a_hook(node):
            yield Edge(Loaded(path))
        yield from [*edges, *(by_convention or ())]
        for variable, decorator in holders:
            yield from self._readers(variable, decorator)
        using = {site.file.path for site in used} - {path}
        yield from _exports(modules, using if by_convention is None else using | {path})

    def _running_sites(self, named: list[Site], modules: list[str]) -> list[Site]:
        """A member of an unknown value counts only in a file that imports one of the modules.

        Any other file was passed the module, and `whole_users` finds the code that passes it.
        """
        importers = {each.path for module in modules for each in self._imports.of(module)}
        found: list[Site] = []
        for site in named:
            if site.role == IMPORT:
                found += _uses_of_alias(site)
            elif not _is_guessed_member(site) or site.file.path in importers:
                found.append(site)
        return found

    def _invokers(self, node: Node) -> tuple[list[Edge] | None, list[tuple[Node, Node]] | None]:
        """Those for whom a framework is known to run it, if any, and its `registries`."""
        if (edges := self.applications.callers(node)) is not None:
            return edges, []
        if (holders := registries(node)) is not None:
            return None, holders
        path, lines = node.file.path, source_lines(node.file)
        header = range(node.definition.start, node.definition.line)
        routed = [n for n in header if lines[n - 1].lstrip().startswith("@")]
        routed = [n for n in routed if self.routes.is_known(path, n)]
        names = [name for n in routed for name in decorators_on(lines[n - 1])]
        others = Counter(decorators(node)) - Counter(names)
        return [Edge(Routed(path, n)) for n in routed], registries(node, set(names) - set(others))

    @cached_property
    def routes(self) -> "RouteRequests":
        from .route_edges import RouteRequests  # which loads the frameworks

        return RouteRequests(self._codebase, self._texts, self._edge_from_url)

    def _edge_from_url(self, string: StringLiteral, reason: str) -> Edge:
        """A URL in the settings, such as that of the login, is one that any request may lead to."""
        if self.applications.is_settings(string.path):
            return Edge(Requested(family_of(string.path)))
        return self.edge_to(string.path, string.line, reason)

    def any_request(self, step: Routed) -> Step:
        """Stands for the route where its URL is not looked at."""
        is_served = self.applications.of(step.path) is not None
        return Requested(family_of(step.path)) if is_served else Loaded(step.path)

    def _uses(self, node: Node) -> list[Site]:
        twins = node.file.children(TOP, node.name) or [node]
        return [site for twin in twins for site in uses(twin, [self._codebase], guess=False)]

    def _runs_unasked(self, node: Node) -> bool:
        path = node.file.path
        return (
            node.name.startswith("__") or roles.is_mock(path) or bool(self._imports.stand_ins(path))
        )

    def _may_be_a_hook(self, node: Node) -> bool:
        """For one that nothing uses: the test runner or a framework may look for its name."""
        path = node.file.path
        if is_test(path) or self.applications.of(path):
            return True
        return bool(registering_decorators(node)) or self._is_computed_on_load(node)

    def _is_computed_on_load(self, node: Node) -> bool:
        if node.kind in CALLABLE_KINDS | TYPE_KINDS:
            return False
        span = range(node.definition.start, node.definition.end + 1)
        return not self._run_on_load(node.file).isdisjoint(span)

    def _from_site(self, site: Site, depth: int) -> Step:
        """Code that is called while a file is loaded counts as that file."""
        file = site.file
        step = self.place(file.path, site.line)
        is_call = site.role in flow.CALLS and site.line in self._run_on_load(file)
        if isinstance(step, Loaded) and (depth or not is_call) and self._may_declare_route(site):
            return Routed(file.path, site.line)
        if is_call and not isinstance(step, Exported) and not _runs_later(site, step, depth):
            return Loaded(file.path)
        return step

    def _may_declare_route(self, site: Site) -> bool:
        """In a route table or an application's router, or where a handler is beside a path."""
        path = site.file.path
        if self.applications.is_route_table(path, site.line):
            return True
        if self.applications.of(path) and self.routes.is_known(path, site.line):
            return True
        is_named = site.role == READ and conventions_of(family_of(path)).route_walks
        return bool(is_named and _QUOTED_PATH.search(source.line_of(site.file, site.line)))

    def _readers(self, variable: Node, decorator: Node) -> Iterator[Edge]:
        """Those who may take a definition out of the variable in which its decorator put it."""
        for site in self._uses(variable):
            if site.role != IMPORT and (step := self._from_site(site, 0)) is not decorator:
                yield Edge(step)

    def edge_to(self, path: str, line: int, reason: str = "") -> Edge:
        return Edge(self.place(path, line), reason)

    def edge_from(self, string: StringLiteral, reason: str) -> Edge:
        if self.applications.is_request_setting(string):
            return Edge(Requested(family_of(string.path)))
        step = self._loaded_into(string) or self.place(string.path, string.line)
        if isinstance(step, Loaded) and self.applications.is_route_table(string.path, string.line):
            step = Routed(string.path, string.line)
        return Edge(step, reason)

    def _loaded_into(self, string: StringLiteral) -> Node | None:
        """The variable in a line such as `PAGE = load("page.html")`."""
        file = self._codebase.file(string.path) if self._texts.is_parsed(string.path) else None
        if not file or not links_by_import(file.path):
            return None
        found = _LOADS_INTO.match(source_lines(file)[string.line - 1])
        return next(iter(file.children(TOP, found[1])), None) if found else None

    def _dotted_paths(self, node: Node, modules: list[str]) -> Iterator[Edge]:
        """Strings such as "shop.tax.rate", for a definition of one of these modules."""
        name, qualifiers = node.name, {word for module in modules for word in words_of(module)}
        for string in self._texts.holding(name):
            if f"/{name}" in string.text or _is_a_link(string):  # a URL, a file or a route's name
                continue
            pairs = zip(string.words, string.words[1:], strict=False)
            if any(word == name and before.lower() in qualifiers for before, word in pairs):
                yield self.edge_from(string, f"{string.path} names {name}")

    def _is_plain_fixture(self, node: Node) -> bool:
        """Such a fixture runs only for those who ask for it by its name."""
        fixtures = conventions_of(node.file.rules.family).fixtures
        if not fixtures or decorators(node) != [fixtures.decorator] or not is_test(node.file.path):
            return False
        if re.fullmatch(fixtures.used_by_plugins, node.name):
            return False
        return not re.search(fixtures.special_options, decorator_text(node))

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


def _modules_holding(node: Node, found: list[Site]) -> list[str]:
    importers = [site.file.path for site in found if site.role == IMPORT]
    return list(dict.fromkeys([node.file.path, *importers]))


def _exports(modules: list[str], using: set[str]) -> Iterator[Edge]:
    """A module that holds a name without using it offers it to others."""
    for module in modules:
        yield Edge(Exported(module, module not in using or stands_for_its_folder(module)))


def unit_of(node: Node) -> Node:
    """The definition at the top of the file that holds it."""
    return list(node.outwards())[-1]


def whole_class(method: Node) -> Inner:
    return Inner(unit_of(method), 1, needs_instance=not method.flags & STATIC)


def _runs_later(call: Site, around: Step, depth: int) -> bool:
    """Whether a call on import only makes what holds the change: a wrapper, or a class's field."""
    owner = call.file.node_or_none(call.owner)
    if owner and call.line < owner.definition.line:
        return depth >= steps_to_wrapper(call.role)
    return depth > 0 and isinstance(around, Node) and around.kind in TYPE_KINDS


def _makes_no_instance(use: Site) -> bool:
    """Whether a class is named only to call a static method that does not use its class."""
    file = use.file
    taken = [
        at for at in (_members(file) or {}).get(use.term, ()) if file.term(at).line == use.line
    ]
    called = [node for at in taken for node in sites.resolve(file, at, guess=False).targets]
    return bool(called) and all(
        node.kind == "method" and node.flags & STATIC and not _uses_its_class(node)
        for node in called
    )


@remembered_once
def _members(file: File) -> dict[int, list[int]]:
    """For each term, those that take a member of it."""
    found: dict[int, list[int]] = {}
    for index, term in enumerate(file.terms()):
        if term.op == MEMBER:
            found.setdefault(term.target, []).append(index)
    return found


def _uses_its_class(method: Node) -> bool:
    assert method.parent
    words = source.words_of(method)
    parameters = [each.name for each in method.definition.parameters]
    own = parameters[0] if method.flags & RECEIVER and parameters else "this"
    return words.count(own) > parameters.count(own) or method.parent.name in words


def _is_a_link(string: StringLiteral) -> bool:
    return roles.is_template(string.path) and string.path.endswith((".html", ".txt"))


def _is_guessed_member(site: Site) -> bool:
    return site.confidence == "possible" and site.file.term(site.term).op == MEMBER


def _uses_of_alias(imported: Site) -> list[Site]:
    """A file may bind a name twice, as a fallback does, and the resolver follows only one."""
    file = imported.file
    aliases = [each.alias for each in file.facts.imports if each.term == imported.term]
    terms = [(index, file.term(index)) for alias in aliases for index in file.sites(alias)]
    return [
        Site(file, index, term.role, "possible")
        for index, term in terms
        if term.op == NAME and term.role != IMPORT
    ]


def _run_on_load(file: File) -> set[int]:
    """The lines with a call or a decorator that is in no function's body."""
    lines: set[int] = set()
    functions = cache(lambda owner: _first_function_line(file.node_or_none(owner)))
    for index, term in enumerate(file.terms()):
        if term.role in flow.CALLS and 0 < term.line < functions(term.owner) and file.names[index]:
            lines.add(term.line)
    return lines


def _first_function_line(owner: Node | None) -> float:
    around = owner.outwards() if owner else ()
    return min([n.definition.line for n in around if n.kind in CALLABLE_KINDS], default=math.inf)


def _modules_as_values(file: File) -> dict[str, list[int]]:
    """By path, the lines that use a module other than to name a member. 0 is a `*` import."""
    sites = file.sites()
    named = {term.target for term in map(file.term, sites) if term.op == MEMBER}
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
    while file.term(index).op != MODULE and (inner := operand_of(file.term(index))):
        index = inner
    return index
