"""TypeScript and JavaScript: imports, exports and namespaces."""

from tree_sitter import Node

from ...facts import EXPORTED, HIDDEN, IMPORT, MEMBER, NAME, PARTIAL, TOP, UNKNOWN, Import
from ...manifests import npm
from ..common.extractor import on
from .classes import initialize
from .extractor import TypeScriptExtractor
from .variables import is_loaded


def _source_of(walk: TypeScriptExtractor, node: Node) -> int:
    source = node.child_by_field_name("source")
    return walk.module(walk.text(source)[1:-1], source) if source else UNKNOWN


@on("import_statement")
def visit_import(walk: TypeScriptExtractor, node: Node) -> int:
    module = _source_of(walk, node)
    for clause in node.named_children:
        if clause.type == "import_require_clause":
            main = walk.step(_source_of(walk, clause), "exports", IMPORT)
            walk.add_import(walk.text(clause.named_children[0]), main)
        elif clause.type == "import_clause":
            for part in walk.parts(clause):
                _import_part(walk, part, module)
    return UNKNOWN


def _import_part(walk: TypeScriptExtractor, part: Node, module: int) -> None:
    if part.type == "identifier":
        default = walk.site(MEMBER, "default", part.start_point[0] + 1, IMPORT, module)
        walk.add_import(walk.text(part), default)
    elif part.type == "namespace_import" and part.named_child_count:
        walk.add_import(walk.text(part.named_children[-1]), module)
    else:
        for name, alias in _specifiers_of(walk, part):
            walk.add_import(alias, walk.member(module, name, IMPORT))


def _specifiers_of(walk: TypeScriptExtractor, clause: Node) -> list[tuple[Node, str]]:
    return [
        (name, walk.text(item.child_by_field_name("alias") or name).strip("\"'"))
        for item in clause.named_children
        if (name := item.child_by_field_name("name"))
    ]


@on("import_alias")
def visit_import_alias(walk: TypeScriptExtractor, node: Node) -> int:
    parts = node.named_children
    flags = EXPORTED if node.parent and node.parent.type == "export_statement" else 0
    walk.add_import(walk.text(parts[0]), walk.visit_as(parts[-1], IMPORT), flags)
    return UNKNOWN


@on("export_statement")
def visit_export(walk: TypeScriptExtractor, node: Node) -> int:
    walk.is_module |= walk.owner == TOP
    words = {part.type: part for part in node.children}
    main = words.get("default") or words.get("=")
    if declaration := node.child_by_field_name("declaration"):
        _export_declaration(walk, node, declaration, is_default=main is not None)
    elif main and (parts := walk.parts(node)):
        export_value(walk, "default" if "default" in words else "exports", node, parts[-1])
    elif clause := words.get("export_clause"):
        module = _source_of(walk, node)
        for name, alias in _specifiers_of(walk, clause):
            export_as(
                walk,
                alias,
                walk.member(module, name, IMPORT) if module else walk.name(name, IMPORT),
            )
    elif module := _source_of(walk, node):
        names = walk.parts(words.get("namespace_export"))
        export_as(walk, walk.text(names[0]) if names else "*", module)
    return UNKNOWN


def export_as(walk: TypeScriptExtractor, alias: str, term: int) -> None:
    walk.imports.append(Import(alias, term, walk.owner, EXPORTED | HIDDEN))
    if walk.terms[term].op == NAME and walk.names[term] == alias:
        walk.exported_names.add((walk.owner, alias))


def _export_declaration(
    walk: TypeScriptExtractor, node: Node, declaration: Node, is_default: bool
) -> None:
    first, owner = len(walk.definitions), walk.owner
    walk.visit_documented(declaration, node)
    made = [i for i in range(first, len(walk.definitions)) if walk.definitions[i].parent == owner]
    walk.exported.update(made)
    if not made:
        return
    definition = walk.definitions[made[0]]
    definition.start = node.start_point[0] + 1
    walk.owner = made[0]
    for decorator in node.children_by_field_name("decorator"):
        walk.visit(decorator)
    walk.owner = owner
    if is_default:
        export_as(walk, "default", walk.site(NAME, definition.name, 0, IMPORT))


def export_value(walk: TypeScriptExtractor, alias: str, whole: Node, value: Node) -> None:
    """Export a name as what it is; anything else becomes a definition."""
    inner = value
    while inner.type in ("as_expression", "satisfies_expression") and inner.named_child_count:
        inner = inner.named_children[0]
    if inner.type == "identifier":
        export_as(walk, alias, walk.name(inner, IMPORT))
    elif is_loaded(walk, value):
        export_as(walk, alias, term := walk.visit_as(value, IMPORT))
        if alias == walk.names[term] == "exports":
            export_as(walk, "*", walk.terms[term].target)
    else:
        name = value.child_by_field_name("name") if alias in ("default", "exports") else None
        index = walk.define(name, "variable", whole)
        walk.definitions[index].name = walk.definitions[index].name or alias
        walk.exported.add(index)
        if name:
            export_as(walk, alias, walk.site(NAME, walk.text(name), 0, IMPORT))
        initialize(walk, index, whole, None, value, "function")


@on("ambient_declaration")
def visit_ambient_declaration(walk: TypeScriptExtractor, node: Node) -> int:
    ambient, walk.ambient = walk.ambient, True
    for part in node.named_children:
        if part.type == "statement_block":
            walk.keys.add(npm.DECLARE_GLOBAL)
            first = len(walk.definitions) + 1
            _module_body(walk, index := walk.define_as("global", "module", node), part)
            for definition in walk.definitions[first:]:
                definition.flags |= PARTIAL if definition.parent == index else 0
        else:
            walk.visit(part)
    walk.ambient = ambient
    return UNKNOWN


@on("internal_module", "module")
def visit_namespace(walk: TypeScriptExtractor, node: Node) -> int:
    name, owner = node.child_by_field_name("name"), walk.owner
    if name is None:
        return UNKNOWN
    text = walk.text(name)
    index = TOP
    for word in [f'"{text[1:-1]}"'] if name.type == "string" else text.split("."):
        index = walk.define_as(word.strip(), "module", node)
        if walk.owner != owner:
            walk.exported.add(index)
        walk.owner = index
    walk.owner = owner
    _module_body(walk, index, node.child_by_field_name("body"))
    return UNKNOWN


def _module_body(walk: TypeScriptExtractor, index: int, body: Node | None) -> None:
    outer = walk.enter(index, local=False)
    if body is not None:
        walk.descend(body)
    walk.leave(outer)
    if walk.ambient:
        walk.exported.update(range(index + 1, len(walk.definitions)))
