"""TypeScript: modules, and what must be hidden from the grammar. Its other parts lead here."""

import re

from tree_sitter import Node

from ...facts import (
    EXPORTED,
    HIDDEN,
    IMPORT,
    MEMBER,
    NAME,
    PARTIAL,
    PRIVATE,
    TOP,
    UNKNOWN,
    Import,
)
from ...manifests import npm
from ..common.extractor import on
from ..common.masking import DOC_COMMENT, line_ends
from ..common.respelling import Respelling
from .assignments import Assignments

_JSX = {"jsx_opening_element", "jsx_self_closing_element", "jsx_closing_element"}
_DOC_COMMENT = re.compile(rb"\n[ \t]*+" + DOC_COMMENT)
# The grammar knows no variance: `interface Box<in out T>`.
_VARIANCE = re.compile(rb"([<,]\s*)(?:in out|in|out) (?=\w+\s*(?:[,>=]|extends\b))")
# It takes a generic call signature on a new line for the type arguments of the line before,
# and a member such as `in_use` for the operator.
_SIGNATURE = re.compile(rb"\n[ \t]+(?=<\s*\w|in[_\d]\w*\??:)")
_TYPE_END = re.compile(rb"""[\w\])}"'`](?<!extends)|(?<!=)>""")
# Nor does it know escapes in a template literal type.
_ESCAPED_BACKTICK = re.compile(rb"\\(?<!\\\\)`")
# Or a module as a call's type argument.
_MODULE_TYPE = re.compile(rb"<typeof import\([^()\n]*\)>\(")
_MOST_COMMENT_LINES = 1000


class TypeScript(Assignments):
    grammar = "typescript"
    reflowed = ("jsx_text",)
    respellings = (
        Respelling(rb"\b(?:static|override) (accessor) [\w#]"),
        Respelling(rb"\bfor (?:await )?\((using) \w++ of ", b"const"),
        Respelling(rb"\bimport (defer) \*"),
        Respelling(rb"\n[ \t]++(in|instanceof|abstract)\??: ", bytes.upper),  # a member's name
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.is_module = False
        self.exported: set[int] = set()  # definitions
        self.exported_names: set[tuple[int, str]] = set()
        self.ambient = False  # inside `declare`, where everything is exported

    @classmethod
    def foreign_kinds(cls) -> set[str]:
        return {*_JSX, "type_assertion"}

    @staticmethod
    def module_key(specifier: str) -> str:
        return npm.module_key(specifier)

    def parse(self) -> Node:
        """Columns move, lines stay. Doc comments go because they are slow to parse."""
        source = _DOC_COMMENT.sub(_without_comment, self.source)
        if b"out " in source or b"<in " in source or b", in " in source:
            source = _VARIANCE.sub(rb"\1", source)
        source = source.replace(b"export type *", b"export *")
        source = _MODULE_TYPE.sub(b"(", source)
        if b"\\`" in source:
            source = _ESCAPED_BACKTICK.sub(b"", source)
        self.source = _SIGNATURE.sub(_separated, source)
        return super().parse()

    def run(self) -> None:
        super().run()
        # A script's names are global, and a module's are its own unless it exports them.
        for index, definition in enumerate(self.definitions):
            parent = definition.parent
            if parent == TOP and not self.is_module:
                definition.flags |= PARTIAL
            elif parent == TOP or self.definitions[parent].kind == "module":
                is_named = (parent, definition.name) in self.exported_names
                if index not in self.exported and not is_named:
                    definition.flags |= PRIVATE

    def module(self, specifier: str, node: Node) -> int:
        self.is_module |= self.owner == TOP or not self.local
        return super().module(specifier, node)

    def source_of(self, node: Node) -> int:
        source = node.child_by_field_name("source")
        return self.module(self.text(source)[1:-1], source) if source else UNKNOWN

    @on("import_statement")
    def import_(self, node: Node) -> int:
        module = self.source_of(node)
        for clause in node.named_children:
            if clause.type == "import_require_clause":
                main = self.step(self.source_of(clause), "exports", IMPORT)
                self.add_import(self.text(clause.named_children[0]), main)
            elif clause.type == "import_clause":
                for part in self.parts(clause):
                    self.import_part(part, module)
        return UNKNOWN

    def import_part(self, part: Node, module: int) -> None:
        if part.type == "identifier":
            default = self.site(MEMBER, "default", part.start_point[0] + 1, IMPORT, module)
            self.add_import(self.text(part), default)
        elif part.type == "namespace_import" and part.named_child_count:
            self.add_import(self.text(part.named_children[-1]), module)
        else:
            for name, alias in self.specifiers(part):
                self.add_import(alias, self.member(module, name, IMPORT))

    def specifiers(self, clause: Node) -> list[tuple[Node, str]]:
        return [
            (name, self.text(item.child_by_field_name("alias") or name).strip("\"'"))
            for item in clause.named_children
            if (name := item.child_by_field_name("name"))
        ]

    @on("import_alias")
    def import_alias(self, node: Node) -> int:
        parts = node.named_children
        flags = EXPORTED if node.parent and node.parent.type == "export_statement" else 0
        self.add_import(self.text(parts[0]), self.visit_as(parts[-1], IMPORT), flags)
        return UNKNOWN

    @on("export_statement")
    def export(self, node: Node) -> int:
        self.is_module |= self.owner == TOP
        words = {part.type: part for part in node.children}
        main = words.get("default") or words.get("=")
        if declaration := node.child_by_field_name("declaration"):
            self.export_declaration(node, declaration, is_default=main is not None)
        elif main and (parts := self.parts(node)):
            self.export_value("default" if "default" in words else "exports", node, parts[-1])
        elif clause := words.get("export_clause"):
            module = self.source_of(node)
            for name, alias in self.specifiers(clause):
                self.export_as(
                    alias, self.member(module, name, IMPORT) if module else self.name(name, IMPORT)
                )
        elif module := self.source_of(node):
            names = self.parts(words.get("namespace_export"))
            self.export_as(self.text(names[0]) if names else "*", module)
        return UNKNOWN

    def export_as(self, alias: str, term: int) -> None:
        self.imports.append(Import(alias, term, self.owner, EXPORTED | HIDDEN))
        if self.terms[term].op == NAME and self.names[term] == alias:
            self.exported_names.add((self.owner, alias))

    def export_declaration(self, node: Node, declaration: Node, is_default: bool) -> None:
        first, owner = len(self.definitions), self.owner
        self.visit_documented(declaration, node)
        made = [
            i for i in range(first, len(self.definitions)) if self.definitions[i].parent == owner
        ]
        self.exported.update(made)
        if not made:
            return
        definition = self.definitions[made[0]]
        definition.start = node.start_point[0] + 1
        self.owner = made[0]
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        self.owner = owner
        if is_default:
            self.export_as("default", self.site(NAME, definition.name, 0, IMPORT))

    def visit_documented(self, node: Node, whole: Node) -> None:
        """Visit a declaration whose comment stands before `whole`."""
        self.visit(node)

    def export_value(self, alias: str, whole: Node, value: Node) -> None:
        """Export a name as what it is; anything else becomes a definition."""
        inner = value
        while inner.type in ("as_expression", "satisfies_expression") and inner.named_child_count:
            inner = inner.named_children[0]
        if inner.type == "identifier":
            self.export_as(alias, self.name(inner, IMPORT))
        elif self.is_loaded(value):
            self.export_as(alias, term := self.visit_as(value, IMPORT))
            if alias == self.names[term] == "exports":
                self.export_as("*", self.terms[term].target)
        else:
            name = value.child_by_field_name("name") if alias in ("default", "exports") else None
            index = self.define(name, "variable", whole)
            self.definitions[index].name = self.definitions[index].name or alias
            self.exported.add(index)
            if name:
                self.export_as(alias, self.site(NAME, self.text(name), 0, IMPORT))
            self.hold(index, whole, None, value, "function")

    @on("ambient_declaration")
    def ambient_declaration(self, node: Node) -> int:
        ambient, self.ambient = self.ambient, True
        for part in node.named_children:
            if part.type == "statement_block":
                self.keys.add(npm.DECLARE_GLOBAL)
                first = len(self.definitions) + 1
                self.module_body(index := self.define_as("global", "module", node), part)
                for definition in self.definitions[first:]:
                    definition.flags |= PARTIAL if definition.parent == index else 0
            else:
                self.visit(part)
        self.ambient = ambient
        return UNKNOWN

    @on("internal_module", "module")
    def namespace(self, node: Node) -> int:
        name, owner = node.child_by_field_name("name"), self.owner
        if name is None:
            return UNKNOWN
        text = self.text(name)
        index = TOP
        for word in [f'"{text[1:-1]}"'] if name.type == "string" else text.split("."):
            index = self.define_as(word.strip(), "module", node)
            if self.owner != owner:
                self.exported.add(index)
            self.owner = index
        self.owner = owner
        self.module_body(index, node.child_by_field_name("body"))
        return UNKNOWN

    def module_body(self, index: int, body: Node | None) -> None:
        outer = self.enter(index, local=False)
        if body is not None:
            self.descend(body)
        self.leave(outer)
        if self.ambient:
            self.exported.update(range(index + 1, len(self.definitions)))


def _without_comment(found: re.Match[bytes]) -> bytes:
    return line_ends(found[0]) if found["closed"] else found[0]


def _separated(indent: re.Match[bytes]) -> bytes:
    """Put a semicolon before such a line, if the code above it ends in a type."""
    source, end = indent.string, indent.start()
    for _ in range(_MOST_COMMENT_LINES):
        start = source.rfind(b"\n", 0, max(end, 0)) + 1
        if code := source[start:end].partition(b"//")[0].rstrip():
            return b"\n;" if _TYPE_END.match(code, len(code) - 1) else indent[0]
        end = start - 1
    return indent[0]


class Tsx(TypeScript):
    grammar = "tsx"
