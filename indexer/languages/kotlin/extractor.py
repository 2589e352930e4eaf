"""Kotlin: imports and declarations. An extension's receiver is its first parameter, `this`."""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    DECLARATION,
    DECORATE,
    DEFINITION,
    EXTENDS,
    INHERIT,
    KEYWORD_ONLY,
    OPTIONAL,
    OVERRIDE,
    PRIVATE,
    PROPERTY,
    REST,
    SELF,
    STATIC,
    TEST,
    TOP,
    UNKNOWN,
    Definition,
    Kind,
    Parameter,
)
from ..common.extractor import on
from ..java.extractor import TEST_ANNOTATIONS
from .expressions import KotlinValues
from .repairs import NO_BASE, RESPELLINGS, readable

_MODIFIERS = {
    "abstract": ABSTRACT,
    "private": PRIVATE,
    "override": OVERRIDE,
    "expect": DECLARATION,
    "suspend": ASYNC,
}
_KINDS: tuple[Kind, ...] = ("enum", "interface", "object")


class Kotlin(KotlinValues):
    grammar = "kotlin"
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(readable(source))
        self.last_property = TOP
        self.initial: dict[str, int] = {}  # the primary constructor's parameters that are no fields

    @on("package_header")
    def package_(self, node: Node) -> int:
        words = self.parts(self.by_kind(node).get("identifier"))
        self.package = ".".join([self.text(word) for word in words])
        return UNKNOWN

    @on("import_header")
    def import_(self, node: Node) -> int:
        parts = self.by_kind(node)
        if words := self.parts(parts.get("identifier")):
            is_single = "wildcard_import" not in parts
            alias = parts["import_alias"].children[-1] if "import_alias" in parts else words[-1]
            term = self.import_path(words, is_single)
            self.add_import(self.text(alias) if is_single else "*", term)
        return UNKNOWN

    @on("annotation")
    def annotation(self, node: Node) -> int:
        term = UNKNOWN
        for part in self.parts(node):
            if part.type == "constructor_invocation":
                term = self.visit_as(part.children[0], DECORATE)
                self.with_arguments(term, part.named_children[1:])
            elif part.type == "user_type":
                term = self.visit_as(part, DECORATE)
        return term

    def modifiers(self, parts: dict[str, Node]) -> int:
        """Visit a declaration's annotations, for the flags that they and its modifiers give."""
        flags = 0
        for modifier in self.parts(parts.get("modifiers")):
            if modifier.type != "annotation":
                flags |= _MODIFIERS.get(self.text(modifier), 0)
            elif self.names[self.annotation(modifier)] in TEST_ANNOTATIONS:
                flags |= TEST
        parent = self.definitions[self.owner].parent
        return flags | (self.definitions[parent].flags & DECLARATION if parent != TOP else 0)

    def generics(self, index: int, parts: dict[str, Node]) -> None:
        declared = self.parts(parts.get("type_parameters"))
        if not declared:
            return
        names = [self.text(self.by_kind(item).get("type_identifier", item)) for item in declared]
        self.add_generics(index, names)
        bounds = dict(zip(names, [self.type_in(item) for item in declared], strict=True))
        for constraint in self.parts(parts.get("type_constraints")):
            name = self.text(self.by_kind(constraint).get("type_identifier", constraint))
            bounds[name] = self.union((bounds.get(name, UNKNOWN), self.type_in(constraint)))
        self.definitions[index].generics = tuple([bounds[name] for name in names])

    # Types

    @on("class_declaration", "object_declaration", "companion_object", "object_literal")
    def type_(self, node: Node) -> int:
        parts = self.by_kind(node)
        kinds: list[Kind] = [word for word in _KINDS if word in parts]
        kind = kinds[0] if kinds else "class"
        name = parts.get("type_identifier")
        index = self.declare(name, kind, node, STATIC if node.type == "companion_object" else 0)
        definition, outer = self.definitions[index], self.enter(index, local=False)
        definition.flags |= self.modifiers(parts)
        self.generics(index, parts)
        initial, self.initial = self.initial, {}
        if primary := parts.get("primary_constructor"):
            self.primary(name, primary)
        scope, self.scope = self.scope, self.scope | self.initial
        bases = [self.apply(self.builtin("Enum"), [self.own_type(index)])] if kind == "enum" else []
        for part in node.named_children:
            if part.type == "delegation_specifier" and self.text(part) != NO_BASE:
                base, is_class = self.base(part.children[0])
                bases.insert(0 if is_class else len(bases), base)
        definition.bases, self.scope = tuple(bases), scope
        self.type_body(parts.get("class_body") or parts.get("enum_class_body"))
        if "fun" in parts:
            self.allow_lambda(index)
        elif kind == "class" and definition.bases and not self.constructors_of(index):
            self.primary_constructor(None, name or node, ())  # its base's is not inherited
        self.initial = initial
        self.leave(outer)
        return self.term(DEFINITION, index)

    def base(self, node: Node) -> tuple[int, bool]:
        """A base, and whether its constructor is called, which makes it the superclass."""
        if node.type not in ("constructor_invocation", "explicit_delegation"):
            return self.visit_as(node, INHERIT), False
        base = self.visit_as(node.children[0], INHERIT)
        if node.type == "explicit_delegation":
            self.visit(node.children[-1])
            return base, False
        self.with_arguments(self.base_construction(base), node.named_children[1:])
        return base, True

    def type_body(self, body: Node | None) -> None:
        saved = self.receivers, self.tower
        self.push_receiver(self.term(SELF), self.definitions[self.owner].name)
        if body is not None:
            self.descend(body)
        self.receivers, self.tower = saved

    def primary(self, name: Node | None, node: Node) -> None:
        flags = self.modifiers(self.by_kind(node))
        parameters: list[Parameter] = []
        scope, self.scope = self.scope, self.scope.copy()
        for item in self.parts(node):
            parts = self.by_kind(item)
            if item.type != "class_parameter" or not (word := parts.get("simple_identifier")):
                continue
            declared, own_flags = self.type_in(item), self.modifiers(parts)
            parameter = Parameter(self.text(word), declared)
            if "=" in parts:
                parameter.flags = OPTIONAL
                self.visit_expecting(item.children[-1], declared)
            if "modifiers" in parts and "vararg" in self.text(parts["modifiers"]).split():
                parameter.flags, declared = REST, self.builtin("_Array", declared)
            parameters.append(parameter)
            self.scope[parameter.name] = declared
            if "binding_pattern_kind" in parts:
                field = self.define(word, "field", item, own_flags)
                self.definitions[field].type = declared
                scope.pop(parameter.name, None)
            self.initial[parameter.name] = declared
        self.scope = scope
        self.primary_constructor(name, node, parameters, flags)

    @on("enum_entry")
    def enum_entry(self, node: Node) -> int:
        parts, enum = self.by_kind(node), self.owner
        if enum == TOP:
            return UNKNOWN
        variant = self.define(parts.get("simple_identifier"), "variant", node, STATIC)
        outer = self.enter(variant, local=False)
        self.modifiers(parts)
        self.with_arguments(self.construction_of(enum), node.named_children)
        if body := parts.get("class_body"):
            self.owner = self.define(None, "object", node)
            self.definitions[self.owner].bases = (self.own_type(enum),)
            self.type_body(body)
        self.leave(outer)
        return UNKNOWN

    @on("type_alias")
    def type_alias(self, node: Node) -> int:
        parts = self.by_kind(node)
        index = self.declare(parts.get("type_identifier"), "type", node)
        definition, outer = self.definitions[index], self.enter(index, local=False)
        definition.flags |= self.modifiers(parts)
        self.generics(index, parts)
        definition.type = self.type_in(node)
        self.leave(outer)
        return UNKNOWN

    @on("anonymous_initializer")
    def initializer(self, node: Node) -> int:
        outer = self.enter(self.owner, local=True)
        self.scope.update(self.initial)
        self.descend(node)
        self.leave(outer)
        return UNKNOWN

    # Functions and properties

    def is_in_type(self) -> bool:
        return self.owner != TOP and not self.local

    def is_in_interface(self) -> bool:
        return self.is_in_type() and self.definitions[self.owner].kind == "interface"

    @on("function_declaration", "secondary_constructor")
    def function(self, node: Node) -> int:
        parts, saved = self.by_kind(node), (self.receivers, self.tower)
        body = parts.get("function_body") or parts.get("statements")
        kind = "method" if self.is_in_type() else "function"
        flags = ABSTRACT if self.is_in_interface() and not body else 0
        index = self.declare(parts.get("simple_identifier"), kind, node, flags)
        definition = self.definitions[index]
        if "constructor" in parts and self.owner != TOP:
            definition.kind, definition.name = "constructor", self.definitions[self.owner].name
            definition.line = parts["constructor"].start_point[0] + 1
        outer = self.enter(index, local=True)
        definition.flags |= self.modifiers(parts)
        self.generics(index, parts)
        self.extend(definition, parts)
        definition.parameters += self.parameters(parts.get("function_value_parameters"))
        modifiers = self.text(parts["modifiers"]).split() if "modifiers" in parts else ()
        if "override" in modifiers or "actual" in modifiers:  # defaults are declared elsewhere
            for parameter in definition.parameters:
                parameter.flags |= OPTIONAL
        definition.type = self.type_in(node)
        if call := parts.get("constructor_delegation_call"):
            word = call.children[0]
            self.with_arguments(self.delegation(word, word.type == "super"), call.named_children)
        definition.value = self.code(definition, body)
        self.leave(outer)
        self.receivers, self.tower = saved
        return UNKNOWN

    def extend(self, definition: Definition, parts: dict[str, Node]) -> None:
        if receiver := parts.get("receiver_type"):
            definition.flags |= EXTENDS
            definition.parameters = (Parameter("this", self.visit(receiver)),)
            self.push_receiver(definition.parameters[0].type, definition.name)

    def code(self, definition: Definition, body: Node | None) -> int:
        """Visit a body, for its value if it is `= value`."""
        value = self.function_body(definition, *self.parts(body))
        return value if body and body.child_count and body.children[0].type == "=" else UNKNOWN

    def parameters(self, node: Node | None) -> tuple[Parameter, ...]:
        """Bind them too. A parameter's modifiers and default stand beside it."""
        found: list[Parameter] = []
        flags = 0
        for item in self.parts(node):
            if item.type == "parameter_modifiers":
                flags = REST if "vararg" in self.text(item).split() else 0
                self.descend(item)
            elif item.type == "parameter":
                name, declared = self.text(item.children[0]), self.type_in(item)
                is_late = any(before.flags & REST for before in found)
                found.append(Parameter(name, declared, KEYWORD_ONLY if is_late else flags))
                self.scope[name] = self.builtin("_Array", declared) if flags else declared
                flags = 0
            elif found:
                found[-1].flags |= OPTIONAL
                self.visit_expecting(item, found[-1].type)
        return tuple(found)

    @on("anonymous_function")
    def anonymous_function(self, node: Node) -> int:
        parts, scope, self.scope = self.by_kind(node), self.scope, self.scope.copy()
        types = [found.type for found in self.parameters(parts.get("function_value_parameters"))]
        declared, result = self.type_in(node), self.lambda_body([], parts.get("function_body"))
        self.scope = scope
        return self.lambda_value(types, declared or result)

    @on("property_declaration")
    def property_(self, node: Node) -> int:
        parts = self.by_kind(node)
        target = parts.get("variable_declaration") or parts.get("multi_variable_declaration")
        if target is None:
            return self.descend(node)
        if self.local:
            declared = self.type_in(target)
            value = self.initial_value(parts, declared)
            if declared:
                self.scope[self.text(target.children[0])] = declared
            else:
                self.bind(target, value)
            return UNKNOWN
        kind: Kind = "field" if self.is_in_type() else "variable"
        name = self.by_kind(target).get("simple_identifier")
        flags = ABSTRACT if self.is_in_interface() and "getter" not in parts else 0
        self.last_property = index = self.define(name, kind, node, flags)
        definition, saved = self.definitions[index], (self.receivers, self.tower)
        self.scope.pop(definition.name, None)
        outer = self.enter(index, local=True)
        definition.flags |= self.modifiers(parts)
        self.generics(index, parts)
        self.extend(definition, parts)
        if definition.parameters:
            definition.kind = "method" if kind == "field" else "function"
            definition.flags |= PROPERTY
        definition.type, scope, self.scope = (
            self.type_in(target),
            self.scope,
            self.scope | self.initial,
        )
        definition.value, self.scope = self.initial_value(parts, definition.type), scope
        for accessor in (parts.get("getter"), parts.get("setter")):
            self.accessor_of(definition, accessor)
        self.leave(outer)
        self.receivers, self.tower = saved
        return UNKNOWN

    def initial_value(self, parts: dict[str, Node], declared: int) -> int:
        if delegate := parts.get("property_delegate"):
            return self.step(self.last_value(delegate), "getValue")
        value = parts["="].next_named_sibling if "=" in parts else None
        while value is not None and value.is_extra:
            value = value.next_named_sibling
        return self.visit_expecting(value, declared)

    def accessor_of(self, definition: Definition, node: Node | None) -> None:
        if node is None:
            return
        parts, held = self.by_kind(node), definition.type or definition.value
        self.scope["field"] = held
        if parameter := parts.get("parameter_with_optional_type"):
            self.bind(parameter, held)
        value = self.code(definition, parts.get("function_body"))
        if node.type == "getter":
            definition.type, definition.value = definition.type or self.type_in(node), held or value
            definition.flags &= ~ABSTRACT

    @on("getter", "setter")
    def accessor(self, node: Node) -> int:
        """One on a line of its own follows its property as a sibling."""
        if self.last_property == TOP:
            return self.descend(node)
        definition, saved = self.definitions[self.last_property], (self.receivers, self.tower)
        definition.end = max(definition.end, node.end_point[0] + 1)
        outer = self.enter(self.last_property, local=True)
        if definition.parameters:
            self.push_receiver(definition.parameters[0].type, definition.name)
        self.accessor_of(definition, node)
        self.leave(outer)
        self.receivers, self.tower = saved
        return UNKNOWN
