"""Ruby's constants and ancestors.

A constant is known by its full name wherever it is defined, since autoloading needs no `require`.
Projects of one repository share their constants only if one depends on the other.
"""

from pathlib import Path

from ....indexer.facts import CALL, CLASS_OF, INHERIT, OPTIONAL, SELF, SUPER, TOP, TYPE, Parameter
from ...paths import shared_depth
from ...resolve import flow, names
from ...resolve.files import File, Node
from ...resolve.memo import remembered_once
from ...resolve.rules import CallRules, LanguageRules, MemberRules, NameRules, TypeRules
from ...resolve.values import (
    FOREIGN,
    ClassOf,
    External,
    Instance,
    Module,
    Named,
    Namespace,
    Value,
)
from . import guessing
from .ancestors import find_method, last_definitions
from .constants import (
    TYPES,
    constant_of,
    constants_by_holder,
    enclosing_type,
    full_name,
    holder_name,
    lexical_constant,
)
from .gems import RubyModuleRules


class RubyNameRules(NameRules[RubyModuleRules]):
    type_keywords = ("new",)

    def in_namespace(self, namespace: str, name: str) -> list[Node]:
        if not name[:1].isupper():
            return []
        return (constants_by_holder(self.rules, name) or {}).get(namespace, [])

    def closest(self, file: File, nodes: list[Node]) -> list[Node]:
        """One part stands for a class, however often it is reopened."""
        if len(nodes) < 2:
            return nodes
        nodes = [node for node in nodes if self.modules.are_related(file, node.file)] or nodes
        if nodes[0].kind == "constant":
            return [
                max(nodes, key=lambda n: (n.file is file, shared_depth(file.path, n.file.path)))
            ]
        return nodes[:1]

    def fits_role(self, node: Node, role: int) -> bool:
        return True

    def before_lookup(self, file: File, index: int) -> Value:
        term, name = file.term(index), file.names[index]
        if term.role == CALL or not name[0].isupper():
            return _top_level_method(file, name) or names.library(file, name, term.role)
        if not term.line and term.owner == TOP and term.role == TYPE:  # a literal's class
            return names.library(file, name, TYPE)
        if file.in_library:
            return None
        return lexical_constant(
            file, (enclosing_type(file, term.owner), name, term.role == INHERIT)
        )

    def unbound(self, file: File, name: str, role: int) -> Value:
        return External(name) if self.rules.library.defined(name) else None

    def may_guess(self, file: File, node: Node) -> bool:
        """Setters have the names of data, which are the same few everywhere."""
        return not node.name.endswith("=") and self.modules.are_related(file, node.file)


class RubyTypeRules(TypeRules[RubyModuleRules]):
    root_type = "Object"

    def parts(self, node: Node) -> list[Node]:
        namesakes = self.rules.names.in_namespace(holder_name(node) or "", node.name)
        found = [
            n for n in namesakes if n.kind in TYPES and self.modules.are_related(node.file, n.file)
        ]
        return found if node in found else [node]

    def extensions(self, node: Node) -> list[Node]:
        return []


class RubyMemberRules(MemberRules[RubyModuleRules]):
    separate_statics = True

    def find(self, node: Node, name: str, receiver: Value, inherited: bool) -> Value:
        on_class = type(receiver) is ClassOf
        if on_class and name[0].isupper() and (found := constant_of(node, name)):
            return found
        found = find_method(node, (name, on_class, inherited))
        return Named(found.nodes, receiver) if type(found) is Named else found

    def missing(self, file: File, index: int, receiver: Value) -> Value:
        term, name = file.term(index), file.names[index]
        target = file.term(term.target)
        op = file.term(target.target).op if target.op == CLASS_OF else target.op
        if name[0].isupper() and term.role != CALL:
            if type(receiver) is ClassOf and type(receiver.instance) is Instance:
                return Namespace(self.rules, (f"{full_name(receiver.instance.node)}.{name}",))
            return None if type(receiver) is Namespace else FOREIGN
        if op == SELF and (found := _top_level_method(file, name)):
            return found
        # No guess makes a method that forwards to its namesake call itself.
        if op == SUPER or (term.owner != TOP and file.definition(term.owner).name == name):
            scope = file.node_or_none(enclosing_type(file, term.owner))
            is_outside = op == SUPER and scope and scope.kind == "class"
            if is_outside or type(receiver) in (External, Namespace):
                return External(name)
            return FOREIGN if type(receiver) is not Instance else None
        return None

    def likely_receiver(self, file: File, index: int) -> Value:
        return guessing.likely_receiver(file, index)


class RubyCallRules(CallRules[RubyModuleRules]):
    call_method = "call"

    def parameters(self, node: Node) -> tuple[Parameter, ...]:
        """The required ones take the arguments first, wherever they stand."""
        return tuple(sorted(node.definition.parameters, key=lambda p: p.flags & OPTIONAL))


def _top_level_method(file: File, name: str) -> Value:
    """A method at the top of this file, or of one that it requires."""
    if nodes := file.children(TOP, name):
        return Named(last_definitions(nodes))
    for required in _required(file) or ():
        if nodes := required.children(TOP, name):
            return Named(last_definitions(nodes))
    return None


@remembered_once
def _required(file: File) -> list[File]:
    found = [flow.evaluate(file, each.term) for each in file.imports.get((TOP, "require"), ())]
    return [module.files[0] for module in found if type(module) is Module]


RULES = LanguageRules(
    ecosystem="gem",
    stubs=Path(__file__).with_name("stubs.rb.txt"),
    modules=RubyModuleRules,
    names=RubyNameRules,
    types=RubyTypeRules,
    members=RubyMemberRules,
    calls=RubyCallRules,
)
