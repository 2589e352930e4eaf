"""PHP: namespaces and definitions. Expressions are in php_values, names and types in phpdoc."""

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
from ..common.extractor import on
from .expressions import PhpValues
from .types import Tag

_KINDS: dict[str, Kind] = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
}
_MODIFIERS = {"static": STATIC, "abstract": ABSTRACT, "private": PRIVATE}
_ATTRIBUTES = {"Override": OVERRIDE, "Test": TEST}
_SURPLUS = Parameter("", flags=REST)  # PHP lets a call pass more than a function declares


class Php(PhpValues):
    grammar = "php"

    # Namespaces

    @on("program")
    def program(self, node: Node) -> int:
        """A file's only namespace is its package. Several are definitions."""
        parts = node.named_children
        is_single = sum(part.type == "namespace_definition" for part in parts) == 1
        for part in parts:
            if part.type != "namespace_definition":
                self.visit(part)
                if self.owner != TOP:
                    self.definitions[self.owner].end = part.end_point[0] + 1
                continue
            name = part.child_by_field_name("name")
            self.owner, self.used = TOP, {}
            self.namespace = self.text(name).replace("\\", ".") if name else ""
            if is_single:
                self.package = self.namespace
            elif name:
                self.owner = self.define(name, "namespace", part)
                self.definitions[self.owner].name = self.namespace
            self.visit(part.child_by_field_name("body"))
        return UNKNOWN

    @on("namespace_use_declaration")
    def use(self, node: Node) -> int:
        group = node.child_by_field_name("body")
        prefix = self.text(self.parts(node)[0]) + "\\" if group else ""
        clauses = [c for c in self.parts(group or node) if c.type == "namespace_use_clause"]
        shared = node.child_by_field_name("type")
        if clauses and not group:
            shared = clauses[0].child_by_field_name("type")
        for clause in clauses:
            if not (parts := self.parts(clause)):
                continue
            space = clause.child_by_field_name("type") or shared
            dotted = (prefix + self.text(parts[0])).strip("\\").replace("\\", ".")
            namespace, _, name = dotted.rpartition(".")
            term = self.inside(namespace, name, clause.start_point[0] + 1, IMPORT)
            alias = self.text(parts[-1]) if len(parts) > 1 else name
            self.used[space.type if space else "", alias] = (term, dotted)
            if alias != name:
                self.imports.append(Import(alias, term, self.owner))
        return UNKNOWN

    # Types

    @on(*_KINDS)
    def type_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        self.class_(self.define_global(name, _KINDS[node.type], node), node)
        return UNKNOWN

    @on("anonymous_class", role=True)
    def anonymous_class(self, node: Node, role: int = CONSTRUCT) -> int:
        index = self.define(None, "class", node)
        for part in node.named_children:
            if part.type == "arguments":
                self.visit(part)
        self.class_(index, node)
        return self.with_role(self.term(DEFINITION, index), role)

    def define_global(self, name: Node | None, kind: Kind, node: Node) -> int:
        """Wherever a class or function is declared, it belongs to the namespace."""
        index = self.define(name, kind, node, self.conditional)
        definition = self.definitions[index]
        while definition.parent != TOP and self.definitions[definition.parent].kind != "namespace":
            definition.parent = self.definitions[definition.parent].parent
        return index

    def class_(self, index: int, node: Node) -> None:
        definition, outer = self.definitions[index], self.enter(index, local=False)
        saved = self.class_index, self.parent_class, self.conditional
        self.class_index, self.parent_class, self.conditional, self.scope = index, UNKNOWN, 0, {}
        tags = self.header(index, node)
        applied = {
            tag.text.partition("<")[0].strip().rpartition("\\")[2]: self.tag_type(tag)[0]
            for tag in tags
            if tag.word in ("extends", "implements")
        }
        bases: list[int] = []
        for clause in node.named_children:
            if clause.type in ("base_clause", "class_interface_clause"):
                for base in self.parts(clause):
                    term = self.visit_as(base, INHERIT)
                    bases.append(applied.get(self.names[term]) or term)
                    if clause.type == "base_clause":
                        self.parent_class = term
        if definition.kind == "enum":
            bases.append(self.builtin("BackedEnum"))
        definition.bases = tuple(bases)
        for member in self.parts(node.child_by_field_name("body")):
            self.visit(member)
        self.class_index, self.parent_class, self.conditional = saved
        self.leave(outer)

    def header(self, index: int, node: Node) -> list[Tag]:
        """Take in the owner's modifiers, attributes and templates; give its comment's tags."""
        definition = self.definitions[index]
        for part in node.named_children:
            kind = part.type
            if kind == "attribute_list":
                definition.flags |= self.attributes(part)
            elif kind.endswith("_modifier"):
                definition.flags |= _MODIFIERS.get(self.text(part), 0)
            else:
                break
        tags = self.tags(node.prev_named_sibling)
        templates = [tag for tag in tags if tag.word == "template" and tag.text.split()]
        if templates:
            words = {tag.text.split()[0]: (tag, tag.text.split(maxsplit=2)) for tag in templates}
            self.add_generics(index, words)
            definition.generics = tuple(
                self.tag_type(tag._replace(text=rest[2]))[0]
                if len(rest) == 3 and rest[1] in ("of", "as")
                else UNKNOWN
                for tag, rest in words.values()
            )
        return tags

    def attributes(self, node: Node) -> int:
        flags = 0
        for group in self.parts(node):
            for attribute in self.parts(group):
                if parts := self.parts(attribute):
                    term = self.visit_as(parts[0], DECORATE)
                    self.call(term, attribute.child_by_field_name("parameters"))
                    flags |= _ATTRIBUTES.get(self.names[term], 0)
        return flags

    @on("use_declaration")
    def use_traits(self, node: Node) -> int:
        """A trait's members come ahead of the parent's, and `insteadof` orders the traits."""
        if self.class_index == TOP:
            return UNKNOWN
        parts = self.parts(node)
        rules = self.parts(parts.pop()) if parts and parts[-1].type == "use_list" else []
        losers = [
            self.text(loser)
            for rule in rules
            if rule.type == "use_instead_of_clause"
            for loser in self.parts(rule)[1:]
        ]
        self.trait_users.add(self.class_index)
        parts.sort(key=lambda part: self.text(part) in losers)
        owner = self.definitions[self.class_index]
        owner.bases = (*[self.visit_as(part, INHERIT) for part in parts], *owner.bases)
        for rule in rules:
            words = self.parts(rule)
            if rule.type == "use_as_clause" and len(words) > 1 and words[-1].type == "name":
                self.trait_alias(words[0], words[-1], rule)
        return UNKNOWN

    def trait_alias(self, original: Node, alias: Node, whole: Node) -> None:
        index = self.define(alias, "method", whole, WRAPPED)
        outer = self.enter(index, local=True)
        *trait, name = self.parts(original) or [original]
        holder = self.visit_as(trait[0], TYPE) if trait else self.term(SUPER)
        self.site(MEMBER, self.text(name), name.start_point[0] + 1, REFER, holder)
        self.definitions[index].value = self.step(holder, self.text(name))
        self.definitions[index].parameters = (_SURPLUS,)
        self.leave(outer)

    # Members

    @on("property_declaration", "const_declaration", "enum_case")
    def data(self, node: Node) -> int:
        is_case = node.type == "enum_case"
        elements = [node] if is_case else [p for p in self.parts(node) if "_element" in p.type]
        first = None
        for element in elements:
            parts = [p for p in self.parts(element) if p.type != "attribute_list"]
            if not parts:
                continue
            is_field = parts[0].type == "variable_name"
            name = parts[0].named_children[0] if is_field else parts[0]
            kind = "field" if is_field else "variant" if is_case else "constant"
            index = self.define(name, kind, node, self.conditional)
            definition, outer = self.definitions[index], self.enter(index, local=True)
            if first is None:
                first, tags = definition, self.header(index, node)
                written = [self.tag_type(tag)[0] for tag in tags if tag.word == "var"]
                native = self.visit(node.child_by_field_name("type"))
                first.type = self.union(written[-1:]) or native
            definition.type, definition.flags = first.type, first.flags
            definition.value = self.visit(parts[-1]) if len(parts) > 1 else UNKNOWN
            if is_field:
                self.fields[self.class_index, definition.name] = index
                self.scope["$this"] = self.term(SELF)
                for hook in self.parts(node.named_children[-1]):
                    if hook.type == "property_hook":
                        self.parameters(hook, {})
                        self.visit(hook.child_by_field_name("body"))
            self.leave(outer)
        return UNKNOWN

    @on("function_definition", "method_declaration")
    def function(self, node: Node) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_method = node.type == "method_declaration"
        if is_method:
            index = self.define(name, "method", node, 0 if body else ABSTRACT)
        else:
            index = self.define_global(name, "function", node)
        definition, outer = self.definitions[index], self.enter(index, local=True)
        self.scope = {"$this": self.term(SELF), **self.scope} if is_method else {}
        if is_method and definition.name == "__construct":
            definition.kind = "constructor"
        documented: dict[str, int] = {}
        for tag in self.header(index, node):
            if tag.word in ("param", "return"):
                value, variable = self.tag_type(tag)
                key = variable if tag.word == "param" else "return"
                documented[key] = value or documented.get(key, UNKNOWN)
        # What a method leaves unsaid is as the one that it overrides says.
        is_heir = is_method and self.class_index != TOP and self.definitions[self.class_index].bases
        may_override = is_heir and definition.kind == "method" and not definition.flags & PRIVATE
        above = self.term(SUPER) if may_override else UNKNOWN
        definition.parameters = self.parameters(
            node, documented, self.step(above, definition.name, REFER)
        )
        if not any(parameter.flags & REST for parameter in definition.parameters):
            definition.parameters += (_SURPLUS,)
        native = self.visit(node.child_by_field_name("return_type"))
        definition.type = documented.get("return") or native
        self.visit(body)
        if not definition.type:
            definition.value = self.union((self.step(above, definition.name), *self.results))
        self.leave(outer)
        return UNKNOWN

    def parameters(
        self, function: Node, documented: dict[str, int], overridden: int = UNKNOWN
    ) -> tuple[Parameter, ...]:
        """Bind them in the scope. A promoted one is also a field."""
        found: list[Parameter] = []
        for item in self.parts(function.child_by_field_name("parameters")):
            name = item.child_by_field_name("name")
            while name and name.type != "name":
                name = next(iter(name.named_children), None)
            if name is None:
                continue
            if attributes := item.child_by_field_name("attributes"):
                self.attributes(attributes)
            text, native = self.text(name), self.visit(item.child_by_field_name("type"))
            declared = documented.get("$" + text) or native
            if overridden and not declared:
                declared = self.term(CALLBACK, overridden, (WHOLE, len(found)))
            flags = REST if item.type == "variadic_parameter" else 0
            if default := item.child_by_field_name("default_value"):
                flags = OPTIONAL
                self.visit(default)
            self.scope["$" + text] = self.array_of(declared) if flags == REST else declared
            found.append(Parameter(text, declared, flags))
            if visibility := item.child_by_field_name("visibility"):
                index = self.define(name, "field", item, _MODIFIERS.get(self.text(visibility), 0))
                field = self.definitions[index]
                field.parent, field.type = self.class_index, declared
        return tuple(found)

    @on("anonymous_function", "arrow_function")
    def closure(self, node: Node) -> int:
        """It sees the variables around it: code that used one without `use` would not work."""
        passed, outer = self.callback_types(), self.enter(self.owner, local=True)
        parameters = self.parameters(node, {})
        for position, parameter in enumerate(parameters):
            if not parameter.type:
                self.scope["$" + parameter.name] = passed(position)
        declared = self.visit(node.child_by_field_name("return_type"))
        value = self.visit(node.child_by_field_name("body")) or self.union(self.results)
        self.leave(outer)
        return self.lambda_value([UNKNOWN] * len(parameters), declared or value)
