"""PHP: namespaces, classes, their members, and functions."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    CALLBACK,
    CONSTRUCT,
    DECORATE,
    DEFINITION,
    IMPORT,
    INHERIT,
    MEMBER,
    OPTIONAL,
    OVERRIDE,
    PRIVATE,
    REFER,
    REST,
    SELF,
    STATIC,
    SUPER,
    TEST,
    TOP,
    TYPE,
    UNKNOWN,
    WHOLE,
    WRAPPED,
    Import,
    Kind,
    Parameter,
)
from ..common.children import first_child
from ..common.extractor import on
from .expressions import with_arguments
from .extractor import PhpExtractor
from .phpdoc import PhpDocTag, tag_type, tags_of

_KINDS: dict[str, Kind] = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
}
_MODIFIERS = {"static": STATIC, "abstract": ABSTRACT, "private": PRIVATE}
_ATTRIBUTES = {"Override": OVERRIDE, "Test": TEST}
_SURPLUS = Parameter("", flags=REST)  # PHP lets a call pass more than a function declares


@on("program")
def visit_program(walk: PhpExtractor, node: Node) -> int:
    """A file's only namespace is its package. Several are definitions."""
    parts = node.named_children
    is_single = sum(part.type == "namespace_definition" for part in parts) == 1
    for part in parts:
        if part.type != "namespace_definition":
            walk.visit(part)
            if walk.owner != TOP:
                walk.definitions[walk.owner].end = part.end_point[0] + 1
            continue
        name = part.child_by_field_name("name")
        walk.owner, walk.used = TOP, {}
        walk.namespace = walk.text(name).replace("\\", ".") if name else ""
        if is_single:
            walk.package = walk.namespace
        elif name:
            walk.owner = walk.define(name, "namespace", part)
            walk.definitions[walk.owner].name = walk.namespace
        walk.visit(part.child_by_field_name("body"))
    return UNKNOWN


@on("namespace_use_declaration")
def visit_use(walk: PhpExtractor, node: Node) -> int:
    group = node.child_by_field_name("body")
    prefix = walk.text(walk.parts(node)[0]) + "\\" if group else ""
    clauses = [c for c in walk.parts(group or node) if c.type == "namespace_use_clause"]
    shared = node.child_by_field_name("type")
    if clauses and not group:
        shared = clauses[0].child_by_field_name("type")
    for clause in clauses:
        if not (parts := walk.parts(clause)):
            continue
        space = clause.child_by_field_name("type") or shared
        dotted = (prefix + walk.text(parts[0])).strip("\\").replace("\\", ".")
        namespace, _, name = dotted.rpartition(".")
        term = walk.inside(namespace, name, clause.start_point[0] + 1, IMPORT)
        alias = walk.text(parts[-1]) if len(parts) > 1 else name
        walk.used[space.type if space else "", alias] = (term, dotted)
        if alias != name:
            walk.imports.append(Import(alias, term, walk.owner))
    return UNKNOWN


@on(*_KINDS)
def visit_type_declaration(walk: PhpExtractor, node: Node) -> int:
    name = node.child_by_field_name("name")
    _read_class(walk, _define_global(walk, name, _KINDS[node.type], node), node)
    return UNKNOWN


@on("anonymous_class", role=True)
def visit_anonymous_class(walk: PhpExtractor, node: Node, role: int = CONSTRUCT) -> int:
    index = walk.define(None, "class", node)
    for part in node.named_children:
        if part.type == "arguments":
            walk.visit(part)
    _read_class(walk, index, node)
    return walk.with_role(walk.term(DEFINITION, index), role)


def _define_global(walk: PhpExtractor, name: Node | None, kind: Kind, node: Node) -> int:
    """Wherever a class or function is declared, it belongs to the namespace."""
    index = walk.define(name, kind, node, walk.conditional)
    definition = walk.definitions[index]
    while definition.parent != TOP and walk.definitions[definition.parent].kind != "namespace":
        definition.parent = walk.definitions[definition.parent].parent
    return index


def _read_class(walk: PhpExtractor, index: int, node: Node) -> None:
    definition, outer = walk.definitions[index], walk.enter(index, local=False)
    saved = walk.class_index, walk.parent_class, walk.conditional
    walk.class_index, walk.parent_class, walk.conditional, walk.scope = index, UNKNOWN, 0, {}
    tags = _read_header(walk, index, node)
    applied = {
        tag.text.partition("<")[0].strip().rpartition("\\")[2]: tag_type(walk, tag)[0]
        for tag in tags
        if tag.word in ("extends", "implements")
    }
    bases: list[int] = []
    for clause in node.named_children:
        if clause.type in ("base_clause", "class_interface_clause"):
            for base in walk.parts(clause):
                term = walk.visit_as(base, INHERIT)
                bases.append(applied.get(walk.names[term]) or term)
                if clause.type == "base_clause":
                    walk.parent_class = term
    if definition.kind == "enum":
        bases.append(walk.builtin("BackedEnum"))
    definition.bases = tuple(bases)
    for member in walk.parts(node.child_by_field_name("body")):
        walk.visit(member)
    walk.class_index, walk.parent_class, walk.conditional = saved
    walk.leave(outer)


def _read_header(walk: PhpExtractor, index: int, node: Node) -> list[PhpDocTag]:
    """Take in the owner's modifiers, attributes and templates; give its comment's tags."""
    definition = walk.definitions[index]
    for part in node.named_children:
        kind = part.type
        if kind == "attribute_list":
            definition.flags |= _read_attributes(walk, part)
        elif kind.endswith("_modifier"):
            definition.flags |= _MODIFIERS.get(walk.text(part), 0)
        else:
            break
    tags = tags_of(walk, node.prev_named_sibling)
    templates = [tag for tag in tags if tag.word == "template" and tag.text.split()]
    if templates:
        words = {tag.text.split()[0]: (tag, tag.text.split(maxsplit=2)) for tag in templates}
        walk.add_generics(index, words)
        definition.generics = tuple(
            tag_type(walk, tag._replace(text=rest[2]))[0]
            if len(rest) == 3 and rest[1] in ("of", "as")
            else UNKNOWN
            for tag, rest in words.values()
        )
    return tags


def _read_attributes(walk: PhpExtractor, node: Node) -> int:
    flags = 0
    for group in walk.parts(node):
        for attribute in walk.parts(group):
            if parts := walk.parts(attribute):
                term = walk.visit_as(parts[0], DECORATE)
                with_arguments(walk, term, attribute.child_by_field_name("parameters"))
                flags |= _ATTRIBUTES.get(walk.names[term], 0)
    return flags


@on("use_declaration")
def visit_use_traits(walk: PhpExtractor, node: Node) -> int:
    """A trait's members come ahead of the parent's, and `insteadof` orders the traits."""
    if walk.class_index == TOP:
        return UNKNOWN
    parts = walk.parts(node)
    rules = walk.parts(parts.pop()) if parts and parts[-1].type == "use_list" else []
    losers = [
        walk.text(loser)
        for rule in rules
        if rule.type == "use_instead_of_clause"
        for loser in walk.parts(rule)[1:]
    ]
    walk.trait_users.add(walk.class_index)
    parts.sort(key=lambda part: walk.text(part) in losers)
    owner = walk.definitions[walk.class_index]
    owner.bases = (*[walk.visit_as(part, INHERIT) for part in parts], *owner.bases)
    for rule in rules:
        words = walk.parts(rule)
        if rule.type == "use_as_clause" and len(words) > 1 and words[-1].type == "name":
            _define_trait_alias(walk, words[0], words[-1], rule)
    return UNKNOWN


def _define_trait_alias(walk: PhpExtractor, original: Node, alias: Node, whole: Node) -> None:
    index = walk.define(alias, "method", whole, WRAPPED)
    outer = walk.enter(index, local=True)
    *trait, name = walk.parts(original) or [original]
    holder = walk.visit_as(trait[0], TYPE) if trait else walk.term(SUPER)
    walk.site(MEMBER, walk.text(name), name.start_point[0] + 1, REFER, holder)
    walk.definitions[index].value = walk.step(holder, walk.text(name))
    walk.definitions[index].parameters = (_SURPLUS,)
    walk.leave(outer)


@on("property_declaration", "const_declaration", "enum_case")
def visit_property_or_constant(walk: PhpExtractor, node: Node) -> int:
    is_case = node.type == "enum_case"
    elements = [node] if is_case else [p for p in walk.parts(node) if "_element" in p.type]
    first = None
    for element in elements:
        parts = [p for p in walk.parts(element) if p.type != "attribute_list"]
        if not parts:
            continue
        is_field = parts[0].type == "variable_name"
        name = parts[0].named_children[0] if is_field else parts[0]
        kind = "field" if is_field else "variant" if is_case else "constant"
        index = walk.define(name, kind, node, walk.conditional)
        definition, outer = walk.definitions[index], walk.enter(index, local=True)
        if first is None:
            first, tags = definition, _read_header(walk, index, node)
            written = [tag_type(walk, tag)[0] for tag in tags if tag.word == "var"]
            native = walk.visit(node.child_by_field_name("type"))
            first.type = walk.union(written[-1:]) or native
        definition.type, definition.flags = first.type, first.flags
        definition.value = walk.visit(parts[-1]) if len(parts) > 1 else UNKNOWN
        if is_field:
            walk.fields[walk.class_index, definition.name] = index
            walk.scope["$this"] = walk.term(SELF)
            for hook in walk.parts(node.named_children[-1]):
                if hook.type == "property_hook":
                    _read_parameters(walk, hook, {})
                    walk.visit(hook.child_by_field_name("body"))
        walk.leave(outer)
    return UNKNOWN


@on("function_definition", "method_declaration")
def visit_function(walk: PhpExtractor, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    is_method = node.type == "method_declaration"
    if is_method:
        index = walk.define(name, "method", node, 0 if body else ABSTRACT)
    else:
        index = _define_global(walk, name, "function", node)
    definition, outer = walk.definitions[index], walk.enter(index, local=True)
    walk.scope = {"$this": walk.term(SELF), **walk.scope} if is_method else {}
    if is_method and definition.name == "__construct":
        definition.kind = "constructor"
    documented: dict[str, int] = {}
    for tag in _read_header(walk, index, node):
        if tag.word in ("param", "return"):
            value, variable = tag_type(walk, tag)
            key = variable if tag.word == "param" else "return"
            documented[key] = value or documented.get(key, UNKNOWN)
    # What a method leaves unsaid is as the one that it overrides says.
    has_bases = is_method and walk.class_index != TOP and walk.definitions[walk.class_index].bases
    may_override = has_bases and definition.kind == "method" and not definition.flags & PRIVATE
    above = walk.term(SUPER) if may_override else UNKNOWN
    definition.parameters = _read_parameters(
        walk, node, documented, walk.step(above, definition.name, REFER)
    )
    if not any(parameter.flags & REST for parameter in definition.parameters):
        definition.parameters += (_SURPLUS,)
    native = walk.visit(node.child_by_field_name("return_type"))
    definition.type = documented.get("return") or native
    walk.visit(body)
    inherited = UNKNOWN if definition.type else walk.step(above, definition.name)
    definition.value = walk.union((inherited, *walk.results))
    walk.leave(outer)
    return UNKNOWN


def _read_parameters(
    walk: PhpExtractor, function: Node, documented: dict[str, int], overridden: int = UNKNOWN
) -> tuple[Parameter, ...]:
    """Bind them in the scope. A promoted one is also a field."""
    found: list[Parameter] = []
    for item in walk.parts(function.child_by_field_name("parameters")):
        name = item.child_by_field_name("name")
        while name and name.type != "name":
            name = first_child(name)
        if name is None:
            continue
        if attributes := item.child_by_field_name("attributes"):
            _read_attributes(walk, attributes)
        text, native = walk.text(name), walk.visit(item.child_by_field_name("type"))
        declared = documented.get("$" + text) or native
        if overridden and not declared:
            declared = walk.term(CALLBACK, overridden, (WHOLE, len(found)))
        flags = REST if item.type == "variadic_parameter" else 0
        if default := item.child_by_field_name("default_value"):
            flags = OPTIONAL
            walk.visit(default)
        walk.scope["$" + text] = walk.array_of(declared) if flags == REST else declared
        found.append(Parameter(text, declared, flags))
        if visibility := item.child_by_field_name("visibility"):
            index = walk.define(name, "field", item, _MODIFIERS.get(walk.text(visibility), 0))
            field = walk.definitions[index]
            field.parent, field.type = walk.class_index, declared
    return tuple(found)


@on("anonymous_function", "arrow_function")
def visit_closure(walk: PhpExtractor, node: Node) -> int:
    """It sees the variables around it: code that used one without `use` would not work."""
    passed, outer = walk.callback_types(), walk.enter(walk.owner, local=True)
    parameters = _read_parameters(walk, node, {})
    for position, parameter in enumerate(parameters):
        if not parameter.type:
            walk.scope["$" + parameter.name] = passed(position)
    declared = walk.visit(node.child_by_field_name("return_type"))
    value = walk.visit(node.child_by_field_name("body")) or walk.union(walk.results)
    walk.leave(outer)
    return walk.lambda_value([UNKNOWN] * len(parameters), declared or value)
