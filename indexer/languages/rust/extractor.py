"""Rust: items and their attributes. Expressions are in rust_values, types in rust_paths.

An `impl` is an extension whose base is its trait. `mod name;` is a module whose value is the MODULE
term "./inline/modules/name", or "=inline/modules/file.rs" where `#[path]` names the file.
"""

import re

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    CONDITIONAL,
    EXPORTED,
    FUNCTION,
    GUARDED,
    IMPORT,
    INHERIT,
    KEYWORD_ONLY,
    MEMBER,
    MODULE,
    NAME,
    OPTIONAL,
    OVERRIDE,
    PRIVATE,
    RECEIVER,
    REST,
    SELF,
    STATIC,
    TEST,
    TOP,
    TYPE,
    UNKNOWN,
    WRAPPED,
    Kind,
    Parameter,
)
from ..common.extractor import on
from ..common.respelling import Respelling
from .expressions import RustValues

_ATTRIBUTE = re.compile(r"#\s*\[\s*(?:\w+::)*(\w*)")
_PATH = re.compile(r'\bpath\s*=\s*r?"([^"]*)"')
_REFERENCE = re.compile(r"^&\s*('\w+)?\s*(mut\b)?")
# Attributes that are known to leave a signature as it is written.
_INERT = re.compile(
    "allow|warn|deny|forbid|expect|inline|cold|must_use|doc|deprecated|derive|repr|non_exhaustive|"
    "track_caller|no_mangle|ignore|should_panic|macro_use|macro_export|path|serde|cfg_attr|skip|"
    "instrument|async_trait"
)
_TYPE_KINDS: dict[str, Kind] = {"enum_item": "enum", "trait_item": "trait"}


class Rust(RustValues):
    grammar = "rust"
    respellings = (
        Respelling(rb"\b(safe) (?:fn|static) "),
        Respelling(rb"\b(const) (?:(?:unsafe )?trait |[\w:]++(?:<[^\n{]{0,80}>)? for )"),
        Respelling(rb"[:+] (~const|\[const\]) "),
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.attributes: list[Node] = []  # of the item being visited
        self.body_start = 0  # the free names of the function being visited begin here
        self.crate_names: set[str] = set()

    def run(self) -> None:
        super().run()
        # After `use anyhow::anyhow`, the qualifier `anyhow` still means the crate.
        crates = self.crate_names - {d.name for d in self.definitions if d.kind == "module"}
        for index, name in enumerate(self.names if crates else ()):
            if name in crates and (term := self.terms[index]).op == NAME and term.role == TYPE:
                self.names[index], term.op, term.line = "::" + name, MODULE, 0

    @on("source_file", "declaration_list", "field_declaration_list", "enum_variant_list")
    def items(self, node: Node) -> int:
        value, attributes, handlers = UNKNOWN, list[Node](), self.handlers
        for child in node.named_children:
            if child.type == "attribute_item":
                attributes.append(child)
            elif child.is_extra and not child.is_error:
                continue
            elif attributes:
                saved = self.guard, self.inherited
                if any(self.attribute_name(attribute) == "cfg" for attribute in attributes):
                    self.inherited |= CONDITIONAL
                    if not any("(test)" in self.text(attribute) for attribute in attributes):
                        self.guard = GUARDED
                self.attributes, attributes = attributes, []
                value = handlers[child.kind_id](self, child)
                self.attributes = []
                self.guard, self.inherited = saved
            else:
                self.attributes = []
                value = handlers[child.kind_id](self, child)
        return value

    def is_documentation(self, node: Node) -> bool:
        """`#[doc = "..."]` is another way to write a doc comment."""
        return node.type == "attribute_item" and self.attribute_name(node) == "doc"

    def attribute_name(self, attribute: Node) -> str:
        found = _ATTRIBUTE.match(self.text(attribute))
        return found[1] if found else ""

    def item_definition(self, node: Node, kind: Kind, flags: int = 0) -> int:
        """Define an item, with what its attributes and its visibility say."""
        first, around = node.child(0), self.definitions[self.owner] if self.owner != TOP else None
        if around and around.kind == "extension" and around.bases:
            flags |= OVERRIDE
        elif not (around and around.kind in ("trait", "enum", "variant")):
            flags |= 0 if first and first.type == "visibility_modifier" else PRIVATE
        for name in map(self.attribute_name, self.attributes):
            if name in ("test", "bench", "rstest", "test_case"):
                flags |= TEST
            elif name == "macro_export":
                flags &= ~PRIVATE
            elif name != "cfg" and not _INERT.fullmatch(name):
                flags |= WRAPPED
        index = self.declare(node.child_by_field_name("name"), kind, node, flags | self.inherited)
        definition = self.definitions[index]
        if self.attributes:
            definition.start = self.attributes[0].start_point[0] + 1
        if definition.name.startswith("$"):  # each use of the macro names it
            definition.name = ""
        self.reach_back(definition.name)
        return index

    def reach_back(self, name: str) -> None:
        """An item in a function's body may be used before it is written."""
        if self.local and name in self.scope:
            scope, self.scope = self.scope, {name: self.scope[name]}
            self.hoist(self.body_start)
            self.scope = scope

    # Modules and imports

    @on("mod_item")
    def mod(self, node: Node) -> int:
        paths = [found for a in self.attributes for found in _PATH.findall(self.text(a))]
        is_optional = any(self.attribute_name(a) == "cfg_attr" for a in self.attributes)
        index = self.item_definition(node, "module")
        definition = self.definitions[index]
        if body := node.child_by_field_name("body"):
            outer = self.enter(index, local=False)
            self.scope = {}
            self.modules.append(index)
            self.visit(body)
            self.modules.pop()
            self.leave(outer)
        else:
            folder = "".join([self.definitions[inline].name + "/" for inline in self.modules])
            specifiers = [
                f"={'./' * bool(folder)}{folder}{path.removeprefix('./')}" for path in paths
            ]
            if is_optional or not paths:
                specifiers.append(f"./{folder}{definition.name.removeprefix('r#')}")
            definition.value = self.union([self.module(found, node) for found in specifiers])
        return UNKNOWN

    @on("extern_crate_declaration")
    def extern_crate(self, node: Node) -> int:
        if name := node.child_by_field_name("name"):
            text = self.text(name)
            crate = self.module("crate" if text == "self" else "::" + text, name)
            self.add_import(self.text(node.child_by_field_name("alias") or name), crate, EXPORTED)
        return UNKNOWN

    @on("use_declaration")
    def use(self, node: Node) -> int:
        """Even a private import is exported, since the modules below this one see it."""
        if tree := node.child_by_field_name("argument"):
            first = len(self.terms)
            self.use_tree(tree, UNKNOWN, first)
            for name, term in zip(self.names[first:], self.terms[first:], strict=True):
                if term.role == TYPE and name[:1].islower():
                    term.line = 0  # only a step on the way to what is imported
                elif term.role == TYPE:
                    term.role = IMPORT
        return UNKNOWN

    def use_tree(self, node: Node, prefix: int, first: int, alias: str = "") -> None:
        kind, path = node.type, node.child_by_field_name("path")
        if kind == "use_list":
            for part in self.parts(node):
                self.use_tree(part, prefix, first)
        elif kind == "scoped_use_list":
            if inner := node.child_by_field_name("list"):
                self.use_tree(inner, self.use_path(path, prefix, TYPE), first)
        elif kind == "use_as_clause":
            if path and (name := node.child_by_field_name("alias")):
                self.use_tree(path, prefix, first, self.text(name))
        elif kind == "use_wildcard":
            path = self.first_part(node)
            self.add_import("*", self.use_path(path, prefix, TYPE), EXPORTED)
        else:
            if not (term := self.use_path(node, prefix, IMPORT)):
                return
            alias = alias or self.names[term].removeprefix("::")
            if alias == self.names[first] and self.terms[first].op == NAME:
                if term == first:  # `use name;` can only repeat a crate or a macro
                    return
                self.crate_names.add(alias)
            # A trait that is imported as `_` has no name, but its methods are in scope.
            if alias == "_":
                alias += self.names[term]
            self.add_import(alias, term, EXPORTED)
            self.reach_back(alias)

    def use_path(self, node: Node | None, prefix: int, role: int) -> int:
        if node is None or (prefix and node.type == "self"):
            return prefix
        if (path := node.child_by_field_name("path")) and (
            name := node.child_by_field_name("name")
        ):
            return self.use_path(name, self.use_path(path, prefix, TYPE), role)
        if node.type == "super" and prefix:
            return self.above(prefix)
        if node.type != "identifier":
            return self.qualifier(node)
        return self.member(prefix, node, role) if prefix else self.item_name(node, role)

    # Types

    def generics(self, index: int, node: Node, is_function: bool = False) -> None:
        declared = self.parts(node.child_by_field_name("type_parameters"))
        clauses = [child for child in node.named_children[-3:] if child.type == "where_clause"]
        if not declared and not clauses:
            return
        named = [
            (self.text(name), parameter)
            for parameter in declared
            if parameter.type != "lifetime_parameter"
            and (name := parameter.child_by_field_name("name"))
        ]
        bounds: dict[str, list[int]] = {name: [] for name, _ in named}
        self.add_generics(index, bounds)
        for predicate in [part for clause in clauses for part in self.parts(clause)]:
            if left := predicate.child_by_field_name("left"):
                self.visit_as(left, TYPE)
                named.append((self.text(left), predicate))
        for name, written in named:
            self.visit_as(written.child_by_field_name("default_type"), TYPE)
            bound = self.visit(written.child_by_field_name("bounds"))
            if name in bounds:
                bounds[name].append(bound)
            elif name in self.scope:  # a method narrows a parameter of its impl
                self.scope[name] = self.all_of([self.scope[name], bound])
        merged = {name: self.all_of(found) for name, found in bounds.items()}
        self.definitions[index].generics = tuple(merged.values())
        if is_function:  # a closure then tells the type parameters in its result
            self.scope |= {n: b for n, b in merged.items() if self.terms[b].op == FUNCTION}

    @on("struct_item", "union_item", "enum_item", "trait_item")
    def type_item(self, node: Node) -> int:
        index = self.item_definition(node, _TYPE_KINDS.get(node.type, "struct"))
        outer = self.enter(index, local=False)
        self.generics(index, node)
        bases = self.derived()
        for bound in self.parts(node.child_by_field_name("bounds")):
            bases.append(self.visit_as(bound, INHERIT))
        self.definitions[index].bases = tuple(filter(None, bases))
        self.body(index, node.child_by_field_name("body"), node.type == "union_item")
        self.leave(outer)
        return UNKNOWN

    def derived(self) -> list[int]:
        """The traits in `#[derive(...)]`."""
        found: list[int] = []
        for attribute in self.attributes:
            if self.attribute_name(attribute) == "derive":
                text, row = self.text(attribute), attribute.start_point[0] + 1
                for path in re.finditer(r"(\w+::)*[A-Z]\w*", re.sub("//.*", "", text)):
                    line = row + path.string.count("\n", 0, path.start())
                    *outer, name = path[0].split("::")
                    prefix = UNKNOWN
                    for step in outer:
                        prefix = self.site(MEMBER if prefix else NAME, step, 0, TYPE, prefix)
                    found.append(self.site(MEMBER if prefix else NAME, name, line, INHERIT, prefix))
        return found

    def body(self, index: int, body: Node | None, is_union: bool = False) -> None:
        """The fields of a struct or variant are also the parameters of its constructor."""
        definition = self.definitions[index]
        if body and body.type == "ordered_field_declaration_list":
            types = [self.visit_as(part, TYPE) for part in body.children_by_field_name("type")]
            definition.parameters = tuple([Parameter("", found) for found in types])
        elif body:
            self.visit(body)
            fields = [
                d for d in self.definitions[index:] if d.parent == index and d.kind == "field"
            ]
            optional = CONDITIONAL & ~definition.flags
            definition.parameters = tuple(
                Parameter(
                    field.name,
                    field.type,
                    KEYWORD_ONLY | (OPTIONAL if is_union or field.flags & optional else 0),
                )
                for field in fields
            )

    @on("enum_variant")
    def variant(self, node: Node) -> int:
        index = self.item_definition(node, "variant")
        outer = self.enter(index, local=False)
        self.body(index, node.child_by_field_name("body"))
        self.visit(node.child_by_field_name("value"))
        self.leave(outer)
        return UNKNOWN

    @on("field_declaration", "const_item", "static_item")
    def variable(self, node: Node) -> int:
        kinds: dict[str, Kind] = {"const_item": "constant", "static_item": "variable"}
        kind, value = kinds.get(node.type, "field"), node.child_by_field_name("value")
        flags = (
            0 if kind == "field" else STATIC if value or kind == "variable" else STATIC | ABSTRACT
        )
        index = self.item_definition(node, kind, flags)
        outer = self.enter(index, local=True)
        self.definitions[index].type = self.visit_as(node.child_by_field_name("type"), TYPE)
        self.visit(value)
        self.leave(outer)
        return UNKNOWN

    @on("type_item", "associated_type")
    def alias(self, node: Node) -> int:
        """All that a trait knows of its associated type is the bounds."""
        aliased = node.child_by_field_name("type")
        index = self.item_definition(node, "type", 0 if aliased else ABSTRACT)
        outer = self.enter(index, local=False)
        self.generics(index, node)
        bounds = self.visit(node.child_by_field_name("bounds"))
        self.definitions[index].type = self.visit_as(aliased, TYPE) or bounds
        self.leave(outer)
        return UNKNOWN

    @on("impl_item")
    def impl(self, node: Node) -> int:
        index = self.define(None, "extension", node, self.inherited)
        definition = self.definitions[index]
        outer = self.enter(index, local=False)
        self.generics(index, node)
        written, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
        definition.type = named = self.visit_as(written, TYPE)
        while not self.names[named] and self.terms[named].role == TYPE:
            named = self.terms[named].target
        definition.name = self.names[named]
        if written and not self.terms[named].line:
            definition.name = " ".join(_REFERENCE.sub("", self.text(written)).split())
        is_negative = trait and self.source[trait.start_byte - 1] == ord("!")
        base = self.visit_as(trait, TYPE if is_negative else INHERIT)
        definition.bases = (base,) if base and not is_negative else ()
        saved, self.self_name = self.self_name, named
        self.visit(node.child_by_field_name("body"))
        self.self_name = saved
        if definition.bases and self.names[base]:  # the stubs take these as type arguments
            members = [d for d in self.definitions[index:] if d.parent == index]
            if types := [d.type for d in members if d.name in ("Item", "Output")]:
                definition.bases = (self.apply(base, types),)
        self.leave(outer)
        return UNKNOWN

    # Functions

    @on("function_item", "function_signature_item")
    def function(self, node: Node) -> int:
        around = self.definitions[self.owner].kind if self.owner != TOP else ""
        is_method, body = around in ("extension", "trait"), node.child_by_field_name("body")
        flags = ABSTRACT if around == "trait" and body is None else 0
        name = node.child_by_field_name("name") or node
        if b"async" in self.source[node.start_byte : name.start_byte].split():
            flags |= ASYNC
        index = self.item_definition(node, "method" if is_method else "function", flags)
        definition = self.definitions[index]
        outer = self.enter(index, local=True)
        self.generics(index, node, is_function=True)
        definition.parameters = self.parameters(node.child_by_field_name("parameters"))
        if is_method:
            has_self = definition.parameters[:1] and definition.parameters[0].name == "self"
            definition.flags |= RECEIVER if has_self else STATIC
        definition.type = self.visit_as(node.child_by_field_name("return_type"), TYPE)
        saved, self.body_start = self.body_start, self.free_count()
        if body:
            self.items(body)
        self.body_start = saved
        self.leave(outer)
        return UNKNOWN

    def parameters(self, node: Node | None) -> tuple[Parameter, ...]:
        found: list[Parameter] = []
        flags = 0
        for item in self.parts(node):
            kind, pattern = item.type, item.child_by_field_name("pattern")
            if kind == "attribute_item":
                flags = OPTIONAL if self.attribute_name(item) == "cfg" else flags
                continue
            declared = self.visit_as(item.child_by_field_name("type"), TYPE)
            if kind == "self_parameter" or (pattern and pattern.type == "self"):
                self.scope["self"] = self.term(SELF)
                found.append(Parameter("self", declared))
            else:
                self.bind(pattern, declared)
                name = self.text(pattern) if pattern and pattern.type == "identifier" else ""
                found.append(Parameter(name, declared, REST if kind[0] == "v" else flags))
            flags = 0
        return tuple(found)

    @on("macro_definition")
    def macro_rules(self, node: Node) -> int:
        outer = self.enter(self.item_definition(node, "macro", WRAPPED), local=False)
        saved = self.guard, self.inherited
        self.guard, self.inherited = GUARDED, WRAPPED | CONDITIONAL
        for rule in node.named_children:
            if expansion := rule.child_by_field_name("right"):
                self.template(expansion)
        self.guard, self.inherited = saved
        self.leave(outer)
        return UNKNOWN
