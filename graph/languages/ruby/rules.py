"""Ruby's constants and ancestors.

A constant is known by its full name wherever it is defined, since autoloading needs no `require`.
Projects of one repository share their constants only if one depends on the other.
"""

import posixpath
from functools import cached_property
from pathlib import Path

from ....indexer.facts import (
    CALL,
    CLASS_OF,
    CONDITIONAL,
    INHERIT,
    LOCAL,
    OPTIONAL,
    READ,
    SELF,
    STATIC,
    SUPER,
    TOP,
    TYPE,
    Parameter,
)
from ....indexer.manifests.rubygems import Gem, parse_gem
from ...paths import joined, shared_depth
from ...resolve import flow, members, names
from ...resolve.files import Codebase, File, Node
from ...resolve.memo import remembered, remembered_once
from ...resolve.rules import Rules
from ...resolve.values import (
    FOREIGN,
    ClassOf,
    External,
    Instance,
    Module,
    Named,
    Namespace,
    Value,
    Variable,
    nodes_of,
    options,
)

_TYPES = ("class", "trait")
_CONSTANTS = (*_TYPES, "constant")
# After `class` or `module`, or before `=`. The name comes first, so that the search can skip to it.
_DEFINES_CONSTANT = (
    r"%s(?:(?:(?<=[es\s]\s%s)|(?<=::%s))(?![.(:,)\]])"
    r"|\s*(?:[,)][\s\w:,*()@$]{0,300})?[|&]*=(?![=>~]))"
)
_CLASS_METHODS = ("ClassMethods", "class_methods")
# A type and whether its singleton methods are meant; or an ancestor that is not ours.
Ancestor = tuple[Node | None, bool]


class RubyRules(Rules):
    ecosystem = "gem"
    stubs = Path(__file__).with_name("stubs.rb.txt")
    root_type = "Object"
    call_method = "call"
    separate_statics = True
    stand_ins = ("new",)

    def __init__(self, codebase: Codebase, family: str) -> None:
        super().__init__(codebase, family)
        self._projects: dict[str, str] = {}

    # Projects and files

    @cached_property
    def _gems(self) -> dict[str, list[Gem]]:
        """The manifests of each folder that has any."""
        found: dict[str, list[Gem]] = {}
        for path in self.snapshot.paths:
            folder, _, name = path.rpartition("/")
            if name in ("Gemfile", "gems.rb") or name.endswith(".gemspec"):
                gem = parse_gem(path, self.snapshot.read_manifest(path))
                found.setdefault(folder, []).append(gem)
        return found

    def _project(self, file: File) -> str:
        if (folder := self._projects.get(file.folder)) is None:
            folder = file.folder
            while folder and folder not in self._gems:
                folder = posixpath.dirname(folder)
            self._projects[file.folder] = folder
        return folder

    @cached_property
    def _needs(self) -> dict[str, list[str]]:
        """The projects that each one loads, itself first."""
        homes = {gem.name: folder for folder, gems in self._gems.items() for gem in gems}
        needs = {folder: [folder] for folder in ("", *self._gems)}
        for needed in needs.values():
            for folder in needed:  # grows with the dependencies
                listed = {name for gem in self._gems.get(folder, ()) for name in gem.dependencies}
                needed += sorted({homes[name] for name in listed & homes.keys()} - {*needed})
        return needs

    def are_related(self, one: File, other: File) -> bool:
        if one.in_library or other.in_library or one.rules is not other.rules:
            return True
        ours, theirs = self._project(one), self._project(other)
        return theirs in self._needs[ours] or ours in self._needs[theirs]

    def find_module(self, file: File, specifier: str) -> Value:
        relative = specifier.removesuffix(".rb") + ".rb"
        if specifier.startswith("."):
            roots = [file.folder]
        else:
            projects = dict.fromkeys([*self._needs[self._project(file)], *self._gems])
            roots = [
                posixpath.join(project, folder)
                for project in projects
                for folder in (
                    *[path for gem in self._gems.get(project, ()) for path in gem.require_paths],
                    *("lib", "test", "spec"),
                )
            ]
        for root in roots:
            if found := self.codebase.file(joined(root, relative)):
                return Module(self, (found,))
        return None if specifier.startswith(".") else External(specifier)

    # Constants

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        if not name[:1].isupper():
            return []
        return (_constants(self, name) or {}).get(namespace, [])

    def closest(self, file: File, nodes: list[Node]) -> list[Node]:
        """One part stands for a class, however often it is reopened."""
        if len(nodes) < 2:
            return nodes
        nodes = [node for node in nodes if self.are_related(file, node.file)] or nodes
        if nodes[0].kind == "constant":
            return [
                max(nodes, key=lambda n: (n.file is file, shared_depth(file.path, n.file.path)))
            ]
        return nodes[:1]

    def parts(self, node: Node) -> list[Node]:
        namesakes = self.in_namespace(_holder(node) or "", node.name)
        found = [n for n in namesakes if n.kind in _TYPES and self.are_related(node.file, n.file)]
        return found if node in found else [node]

    def extensions(self, node: Node) -> list[Node]:
        return []

    def admits(self, node: Node, role: int) -> bool:
        return True

    def constant(self, file: File, holders: list[str], name: str) -> Value:
        for holder in holders:
            if nodes := self.seen_in_namespace(file, holder, name, READ):
                return Named(tuple(self.closest(file, nodes)))
        return None

    def scoped(self, file: File, index: int) -> Value:
        term, name = file.term(index), file.names[index]
        if term.role == CALL or not name[0].isupper():
            return self._function(file, name) or names.library(file, name, term.role)
        if not term.line and term.owner == TOP and term.role == TYPE:  # a literal's class
            return names.library(file, name, TYPE)
        if file.in_library:
            return None
        return _lexical(file, (_scope(file, term.owner), name, term.role == INHERIT))

    def _function(self, file: File, name: str) -> Value:
        """A method at the top of this file, or of one that it requires."""
        if nodes := file.children(TOP, name):
            return Named(_standing(nodes))
        for required in _required(file) or ():
            if nodes := required.children(TOP, name):
                return Named(_standing(nodes))
        return None

    def unbound(self, file: File, name: str, role: int) -> Value:
        return External(name) if self.library.defined(name) else None

    # Methods

    def find_member(self, node: Node, name: str, receiver: Value, inherited: bool) -> Value:
        on_class = type(receiver) is ClassOf
        if on_class and name[0].isupper() and (found := _inner(node, name)):
            return found
        found = _method(node, (name, on_class, inherited))
        return Named(found.nodes, receiver) if type(found) is Named else found

    def missing_member(self, file: File, index: int, receiver: Value) -> Value:
        term, name = file.term(index), file.names[index]
        target = file.term(term.target)
        op = file.term(target.target).op if target.op == CLASS_OF else target.op
        if name[0].isupper() and term.role != CALL:
            if type(receiver) is ClassOf and type(receiver.instance) is Instance:
                return Namespace(self, (f"{_full_name(receiver.instance.node)}.{name}",))
            return None if type(receiver) is Namespace else FOREIGN
        if op == SELF and (found := self._function(file, name)):
            return found
        # No guess makes a method that forwards to its namesake call itself.
        if op == SUPER or (term.owner != TOP and file.definition(term.owner).name == name):
            scope = file.node_or_none(_scope(file, term.owner))
            is_outside = op == SUPER and scope and scope.kind == "class"
            if is_outside or type(receiver) in (External, Namespace):
                return External(name)
            return FOREIGN if type(receiver) is not Instance else None
        return None

    def parameters(self, node: Node) -> tuple[Parameter, ...]:
        """The required ones take the arguments first, wherever they stand."""
        return tuple(sorted(node.definition.parameters, key=lambda p: p.flags & OPTIONAL))

    def likely_receiver(self, file: File, index: int) -> Value:
        """By convention, `parse_context` and `@parse_context` hold a ParseContext."""
        term = file.term(index)
        words = file.names[term.target].lstrip("@").split("_")
        if not words[0].islower():
            return None
        name = "".join(map(str.capitalize, words))
        classes = [
            nodes[0]
            for nodes in (_constants(self, name) or {}).values()
            if nodes[0].kind == "class"
            and self.are_related(file, nodes[0].file)
            and (file.is_test or not nodes[0].file.is_test)
        ]
        if len(classes) > 1:
            seen = nodes_of(_lexical(file, (_scope(file, term.owner), name, False)))
            classes = [node for node in classes if node in seen]
        return Instance(classes[0]) if classes else None

    def may_guess(self, file: File, node: Node) -> bool:
        """Setters have the names of data, which are the same few everywhere."""
        return not node.name.endswith("=") and self.are_related(file, node.file)


@remembered_once
def _required(file: File) -> list[File]:
    found = [flow.evaluate(file, each.term) for each in file.imports.get((TOP, "require"), ())]
    return [module.files[0] for module in found if type(module) is Module]


def _scope(file: File, owner: int) -> int:
    """The class or module in whose body a definition stands, or that it is."""
    while owner != TOP and (found := file.definition(owner)).kind not in _TYPES:
        owner = found.parent
    return owner


def _full_name(node: Node) -> str:
    return f"{_holder(node) or ''}.{node.name}".lstrip(".")


@remembered_once
def _holder(node: Node) -> str:
    """The full name of what holds a constant. The A of `class A::B` may be any enclosing one's."""
    file, written, parent = node.file, [], node.parent
    while parent and parent.kind == "extension":
        written.insert(0, parent.name)
        parent = parent.parent
    around = _nesting(file, _scope(file, parent.index) if parent else TOP)
    if not written:
        return around[0] if around else ""
    if written[0]:
        homes = {_holder(n) for n in _named(file.rules, written[0])} if around else ()
        written.insert(0, next((outer for outer in around if outer in homes), ""))
    return ".".join(filter(None, written))


def _nesting(file: File, scope: int) -> list[str]:
    """The full names of the bodies around the code, the innermost first."""
    around = file.node(scope).outwards() if scope != TOP else ()
    return [_full_name(node) for node in around if node.kind in _TYPES]


def _named(rules: Rules, name: str) -> list[Node]:
    """The constants of a name. Without an index, files that only use it are not parsed."""
    return [node for node in rules.defined(name, _DEFINES_CONSTANT) if node.kind in _CONSTANTS]


@remembered
def _constants(rules: RubyRules, name: str) -> dict[str, list[Node]]:
    """By holder. First comes the part that users think of as the definition."""

    def rank(node: Node) -> tuple[bool, bool, bool, int, str]:
        path = node.file.path
        is_home = _is_named(path, name)
        return (node.file.in_library, node.file.is_test, not is_home, path.count("/"), path)

    found: dict[str, list[Node]] = {}
    namesakes = [*_named(rules, name), *rules.library.children(TOP, name)]
    for node in sorted(namesakes, key=rank):
        found.setdefault(_holder(node) or "", []).append(node)
    return found


@remembered
def _lexical(file: File, question: tuple[int, str, bool]) -> Value:
    """The bodies around the code, then the ancestors of the innermost, then the top level."""
    scope, name, is_base = question
    rules, around = file.rules, _nesting(file, scope)
    assert isinstance(rules, RubyRules)
    if around[-1:] == [name] and (found := _own_root(rules, file, around)):
        return found
    if found := rules.constant(file, [*around, ""] if is_base else around, name):
        return found
    is_nested = any(_constants(rules, name) or ())
    found = _inner(file.node(scope), name) if scope != TOP and is_nested else None
    # A folder is a module to an autoloader, though no file defines it.
    implied = Namespace(rules, (*[f"{outer}.{name}" for outer in around], name))
    return found or rules.constant(file, [""], name) or implied


def _own_root(rules: RubyRules, file: File, around: list[str]) -> Value:
    """Every file of a gem opens its top module, so only the likely homes of a namesake are read."""
    name = around[-1]
    homes = rules.codebase.defined(name, lambda path: _is_named(path, name))
    nodes = [node for node in (*homes, *file.defined(name)) if node.kind in _CONSTANTS]
    nodes = [node for node in nodes if rules.are_related(file, node.file)]
    found = [node for outer in (*around, "") for node in nodes if _holder(node) == outer]
    return Named((found[0],)) if found else None


def _is_named(path: str, name: str) -> bool:
    return path.rpartition("/")[2].replace("_", "") == name.lower() + ".rb"


@remembered
def _inner(node: Node, name: str) -> Value:
    rules = node.file.rules
    assert isinstance(rules, RubyRules)
    if found := rules.constant(node.file, [_full_name(node)], name):
        return found
    if not any(_constants(rules, name) or ()):
        return None
    above = [_full_name(found) for found, _ in _ancestors(node) or () if found]
    return rules.constant(node.file, above, name)


def _types(file: File, term: int) -> list[Node | None]:
    """What a base or mixin names; None for what is not ours."""
    found = members.head(file, term)
    if type(found) is Variable:  # `extend self`
        return [file.node(found.definition)]
    return [each.node if type(each) is Instance else None for each in options(found)] or [None]


def _mixins(node: Node, word: str) -> list[Node | None]:
    """The last to be mixed in comes first."""
    return [
        found
        for part in members.parts(node)
        for mixin in part.file.imports.get((part.index, word), ())
        for found in _types(part.file, mixin.term)
    ][::-1]


def _superclasses(node: Node) -> list[Node | None]:
    """Its superclass, if it has one."""
    for part in members.parts(node):
        words = ("include", "prepend")
        mixed = sum(len(part.file.imports.get((part.index, word), ())) for word in words)
        if len(bases := part.definition.bases) > mixed:
            return _types(part.file, bases[-1])[:1]
    if node.kind == "class" and node.name != "Object":
        return [node.file.rules.library.children(TOP, "Object")[0]]
    return []


def _chain(types: list[Node | None]) -> list[Ancestor]:
    return [above for found in types for above in (found and _ancestors(found)) or [(None, False)]]


def _without_repeats(order: list[Ancestor]) -> list[Ancestor]:
    """A module that is already further up is not mixed in again."""
    return list(dict.fromkeys(order[::-1]))[::-1]


@remembered_once
def _ancestors(node: Node) -> list[Ancestor]:
    """Where an instance's methods are looked for, in order."""
    above = _chain(_mixins(node, "include") + _superclasses(node))
    return _without_repeats([*_chain(_mixins(node, "prepend")), (node, False), *above])


@remembered_once
def _class_ancestors(node: Node) -> list[Ancestor]:
    """The same for the class itself. A concern gives it its class methods."""
    extended = _mixins(node, "extend")
    included = _chain(_mixins(node, "prepend") + _mixins(node, "include"))
    for module, _ in included:
        if module is None:
            extended.append(None)
            continue
        extended += [n for name in _CLASS_METHODS for n in members.declared_in(module, name)][:1]
    own = [n for name in _CLASS_METHODS for n in members.declared_in(node, name)][:1]
    order = [(node, True), *_chain([*extended, *own])]
    for superclass in _superclasses(node):
        order += (superclass and _class_ancestors(superclass)) or [(None, False)]
    # Last, since only what `included do` defines among a module's own methods is really there.
    return _without_repeats(order + [(module, True) for module, _ in included if module])


@remembered
def _method(node: Node, question: tuple[str, bool, bool]) -> Value:
    name, on_class, inherited = question
    library = node.file.rules.library
    order = list((_class_ancestors if on_class else _ancestors)(node) or ())
    if inherited and (node, on_class) in order:
        del order[: order.index((node, on_class)) + 1]
    if on_class or node.kind == "trait":
        is_class_side = on_class or node.name in _CLASS_METHODS
        order += _chain([*library.children(TOP, "Module" if is_class_side else "Object")])
    for holder, is_static in order:
        if holder and (found := (_methods_of(holder) or {}).get((name, is_static))):
            # Whatever includes a module may have a `load` or `name` of its own.
            is_open = node.kind == "trait" and found[-1].file.in_library and not on_class
            return FOREIGN if is_open and node.file.rules.defined(name) else Named(_standing(found))
    if any(holder is None for holder, _ in order) and node.kind == "class":
        return FOREIGN
    is_standard = any(
        h and h.file.in_library and h.name not in ("Object", "Module") for h, _ in order
    )
    return External(name) if is_standard else None


@remembered_once
def _methods_of(node: Node) -> dict[tuple[str, bool], list[Node]]:
    """The main part's come last, as if it were loaded last."""
    found: dict[tuple[str, bool], list[Node]] = {}
    for part in members.parts(node)[::-1]:
        for child in part.all_children():
            if child.kind in ("method", "constructor", "field") and not child.flags & LOCAL:
                found.setdefault((child.name, bool(child.flags & STATIC)), []).append(child)
    return found


def _standing(namesakes: list[Node]) -> tuple[Node, ...]:
    """A definition replaces those before it, unless it is under a condition."""
    certain = [at for at, node in enumerate(namesakes) if not node.flags & CONDITIONAL]
    return tuple(namesakes[max(certain, default=0) :])


RULES = RubyRules
