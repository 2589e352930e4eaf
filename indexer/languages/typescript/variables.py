"""TypeScript and JavaScript: `const`, `let` and `var`."""

import re
from collections.abc import Callable
from typing import TypeVar

from tree_sitter import Node

from ...facts import EXPORTED, IMPORT, MEMBER, MODULE, UNKNOWN, Kind
from ..common import constants
from ..common.extractor import on
from .classes import initialize
from .expressions import open_value
from .extractor import TypeScriptExtractor
from .functions import FUNCTIONS
from .patterns import bind_pattern

_LOADED = re.compile(
    rb"""(?:require|\(?await import)\(\s*(?:"[^"]+"|'[^']+')\s*\)\)?(?:\.[\w$]+)*"""
)
# `lazy(() => import("./Page"))`, and the same with `.then((m) => ({ default: m.Page }))`.
_LAZY = re.compile(
    rb"(?:React\.)?(?:lazy|dynamic|loadable|defineAsyncComponent)\(\s*\(\)\s*=>\s*"
    rb"""import\((?:\s|/\*[^*]*\*/)*["'][^"']+["'],?\s*\)\s*"""
    rb"(?:[,)]|\.then\(\s*\(?(\w+)\)?\s*=>\s*(?:\(\{\s*default:\s*)?\1\.([\w$]+)[\s,]*[})])"
)
Walk = TypeVar("Walk", bound=TypeScriptExtractor)
_EMPTY = ("null", "undefined")


@on("lexical_declaration", "variable_declaration")
def visit_variables(walk: TypeScriptExtractor, node: Node) -> int:
    return read_declarators(walk, node, read_variable)


def read_declarators(
    walk: Walk, node: Node, read: Callable[[Walk, Node, Node, Node, Kind], None]
) -> int:
    """`read` takes the arguments of `read_variable`, for each variable that is declared."""
    kind = "constant" if walk.source.startswith(b"const", node.start_byte) else "variable"
    declarators = [part for part in node.named_children if part.type == "variable_declarator"]
    for declarator in declarators:
        if (name := declarator.child_by_field_name("name")) is not None:
            read(walk, name, declarator, node if len(declarators) == 1 else declarator, kind)
            if node.type == "variable_declaration" and (text := walk.text(name)) in walk.scope:
                walk.function_scope[text] = walk.scope[text]
    return UNKNOWN


def read_variable(
    walk: TypeScriptExtractor, name: Node, node: Node, whole: Node, kind: Kind
) -> None:
    value, written = node.child_by_field_name("value"), node.child_by_field_name("type")
    shape = value.type if value else "undefined"
    is_name = name.type == "identifier"
    is_import = value is not None and is_loaded(walk, value)
    if is_name and value and not written and (lazy := _LAZY.match(walk.source, value.start_byte)):
        _import_lazily(walk, name, value, (lazy[2] or b"default").decode(), whole)
        return
    if is_name and not is_import and (shape in FUNCTIONS or shape == "class" or not walk.local):
        index = walk.declare(name, kind, whole)
        definition = initialize(walk, index, whole, written, value, "function")
        if shape in _EMPTY and not definition.type:
            definition.value = walk.top_values[definition.name] = open_value(walk)
        return
    declared = walk.visit(written) or walk.documented_type(whole)
    held = walk.visit_as(value, IMPORT) if is_import else walk.visit_expecting(value, declared)
    held = open_value(walk) if shape in _EMPTY else held
    bind_pattern(
        walk, name, held if is_import else constants.holding(walk, declared, held), whole, kind
    )


def _import_lazily(
    walk: TypeScriptExtractor, name: Node, value: Node, exported: str, whole: Node
) -> None:
    """A component that is loaded on demand is imported all the same."""
    first = len(walk.terms)
    walk.visit(value)
    made = range(first, len(walk.terms))
    module = next((at for at in made if walk.terms[at].op == MODULE), UNKNOWN)
    for at in made:
        if module and walk.terms[at].target == module and walk.names[at] == "default":
            walk.terms[at].line = 0  # The import below takes its place.
    is_exported = whole.parent is not None and whole.parent.type == "export_statement"
    site = walk.site(MEMBER, exported, value.start_point[0] + 1, IMPORT, module)
    walk.add_import(walk.text(name), site, EXPORTED if is_exported else 0)


def is_loaded(walk: TypeScriptExtractor, value: Node) -> bool:
    """Whether it is `require("x")` or `await import("x")`, or a member of one."""
    return _LOADED.fullmatch(walk.source, value.start_byte, value.end_byte) is not None
