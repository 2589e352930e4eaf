"""Rust: `mod`, `use` and `extern crate`.

`mod name;` is a module whose value is the MODULE term "./inline/modules/name", or
"=inline/modules/file.rs" where `#[path]` names the file.
"""

import re

from tree_sitter import Node

from ...facts import EXPORTED, IMPORT, NAME, TYPE, UNKNOWN
from ...manifests.cargo import USE
from ..common.extractor import on
from .declarations import bind_earlier_uses, define_item
from .extractor import RustExtractor
from .paths import item_name, parent_module, read_qualifier

_PATH = re.compile(r'\bpath\s*=\s*r?"([^"]*)"')


@on("mod_item")
def visit_mod(walk: RustExtractor, node: Node) -> int:
    paths = [found for a in walk.attributes for found in _PATH.findall(walk.text(a))]
    is_optional = any(walk.attribute_name(a) == "cfg_attr" for a in walk.attributes)
    index = define_item(walk, node, "module")
    definition = walk.definitions[index]
    if body := node.child_by_field_name("body"):
        outer = walk.enter(index, local=False)
        walk.scope = {}
        walk.modules.append(index)
        walk.visit(body)
        walk.modules.pop()
        walk.leave(outer)
    else:
        folder = "".join([walk.definitions[inline].name + "/" for inline in walk.modules])
        start = f"./{folder}" if folder else ""
        specifiers = [f"={start}{path.removeprefix('./')}" for path in paths]
        if is_optional or not paths:
            specifiers.append(f"./{folder}{definition.name.removeprefix('r#')}")
        definition.value = walk.union([walk.module(found, node) for found in specifiers])
    return UNKNOWN


@on("extern_crate_declaration")
def visit_extern_crate(walk: RustExtractor, node: Node) -> int:
    if name := node.child_by_field_name("name"):
        text = walk.text(name)
        crate = walk.module("crate" if text == "self" else "::" + text, name)
        walk.add_import(walk.text(node.child_by_field_name("alias") or name), crate, EXPORTED)
    return UNKNOWN


@on("use_declaration")
def visit_use(walk: RustExtractor, node: Node) -> int:
    """Even a private import is exported, since the modules below this one see it."""
    if tree := node.child_by_field_name("argument"):
        first = len(walk.terms)
        _use_tree(walk, tree, UNKNOWN, first)
        for name, term in zip(walk.names[first:], walk.terms[first:], strict=True):
            if term.role == TYPE and name[:1].islower():
                term.line = 0  # only a step on the way to what is imported
            elif term.role == TYPE:
                term.role = IMPORT
    return UNKNOWN


def _use_tree(walk: RustExtractor, node: Node, prefix: int, first: int, alias: str = "") -> None:
    kind, path = node.type, node.child_by_field_name("path")
    if kind == "use_list":
        for part in walk.parts(node):
            _use_tree(walk, part, prefix, first)
    elif kind == "scoped_use_list":
        if inner := node.child_by_field_name("list"):
            _use_tree(walk, inner, _use_path(walk, path, prefix, TYPE), first)
    elif kind == "use_as_clause":
        if path and (name := node.child_by_field_name("alias")):
            _use_tree(walk, path, prefix, first, walk.text(name))
    elif kind == "use_wildcard":
        path = walk.first_part(node)
        walk.add_import("*", _use_path(walk, path, prefix, TYPE), EXPORTED)
    else:
        if not (term := _use_path(walk, node, prefix, IMPORT)):
            return
        alias = alias or walk.names[term].removeprefix("::")
        if alias == walk.names[first] and walk.terms[first].op == NAME:
            if term == first:  # `use name;` can only repeat a crate or a macro
                return
            walk.crate_names.add(alias)
        # A trait that is imported as `_` has no name, but its methods are in scope.
        if alias == "_":
            alias += walk.names[term]
        walk.add_import(alias, term, EXPORTED)
        bind_earlier_uses(walk, alias)


def _use_path(walk: RustExtractor, node: Node | None, prefix: int, role: int) -> int:
    if node is None or (prefix and node.type == "self"):
        return prefix
    if (path := node.child_by_field_name("path")) and (name := node.child_by_field_name("name")):
        return _use_path(walk, name, _use_path(walk, path, prefix, TYPE), role)
    if node.type == "super" and prefix:
        return parent_module(walk, prefix)
    if node.type != "identifier":
        return read_qualifier(walk, node)
    if prefix:
        return walk.member(prefix, node, role)
    start = item_name(walk, node, role)
    if walk.terms[start].op == NAME:  # Edition 2015 looks for it in the crate's root.
        walk.terms[start].keywords = (USE,)
    return start
