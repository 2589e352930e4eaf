"""TypeScript's grammar, and the state of a walk over one file. JavaScript builds on this."""

from typing import ClassVar

from tree_sitter import Node

from ...facts import (
    DEFINITION,
    IMPORT,
    LOCAL,
    MODULE,
    PARTIAL,
    PRIVATE,
    SELF,
    TOP,
    TYPE,
    UNKNOWN,
    WHOLE,
    Kind,
    Parameter,
)
from ...manifests import npm
from ..common.extractor import Extractor
from .repairs import RESPELLINGS, readable


class TypeScriptExtractor(Extractor):
    grammar = "typescript"
    handler_modules = (
        "types",
        "expressions",
        "statements",
        "patterns",
        "functions",
        "classes",
        "objects",
        "variables",
        "assignments",
        "modules",
        "jsx",
    )
    identifiers = ("identifier", "shorthand_property_identifier")
    skipped = ("comment", "null", "undefined", "literal_type", "jsx_text")
    skipped += ("property_identifier", "jsx_closing_element", "import_attribute")
    literals: ClassVar[dict[str, str]] = {"number": "Number", "regex": "RegExp"}
    accesses = ("member_expression", "nested_identifier")
    calls = ("call_expression",)
    lambdas = ("arrow_function", "function_expression", "object")
    reflowed = ("jsx_text",)
    optional_kinds = (
        "jsx_opening_element",
        "jsx_self_closing_element",
        "jsx_closing_element",
        "type_assertion",
    )
    respellings = RESPELLINGS

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.this = UNKNOWN  # what `this` means here
        self.library = self.site(MODULE, npm.LIBRARY, 0, IMPORT)
        self.builtins: dict[str, int] = {}
        self.base = UNKNOWN  # what `super(...)` calls
        self.returns = UNKNOWN  # the declared result of the function being visited
        self.open_values: set[int] = set()  # unions that assignments to a `let` add to
        self.function_scope = self.scope  # where `var` lands
        self.top_values: dict[str, int] = {}  # the open values of variables outside functions
        self.class_index = TOP
        self.known: dict[tuple[int, str], int] = {}  # definitions by parent and name, for `child`
        self.listed = 0  # how many definitions `known` has seen
        self.is_module = False
        self.exported: set[int] = set()  # definitions
        self.exported_names: set[tuple[int, str]] = set()
        self.ambient = False  # inside `declare`, where everything is exported

    @staticmethod
    def module_key(specifier: str) -> str:
        return npm.module_key(specifier)

    def parse(self) -> Node:
        self.source = readable(self.source)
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
        """Neither `import("x")` nor an import inside `declare module` makes a script a module."""
        callee = node.parent and node.parent.type == "arguments" and node.parent.prev_sibling
        if not self.ambient and not (callee and callee.type == "import"):
            self.is_module |= self.owner == TOP or not self.local
        return super().module(specifier, node)

    def builtin(self, name: str, *arguments: int) -> int:
        """Found in the stubs alone, since modules do import things named `Array` or `String`."""
        if not (found := self.builtins.get(name)):
            found = self.builtins[name] = self.step(self.library, name, TYPE)
        arguments = arguments and tuple(map(self.type_of, arguments))
        return self.apply(found, arguments) if any(arguments) else found

    def visit_expecting(self, node: Node | None, expected: int) -> int:
        """Visit a value whose place has a type, which gives functions their parameters' types."""
        if node is None:
            return UNKNOWN
        if expected and node.kind_id in self.lambda_ids:
            self.passed_to = (expected, WHOLE)
        return self.handlers[node.kind_id](self, node)

    def own(self, index: int) -> int:
        """The `this` of a type's members."""
        this = self.term(SELF)
        self.terms[this].owner = index
        return this

    def define_as(self, name: str, kind: Kind, whole: Node) -> int:
        """Define what has no name token."""
        index = self.define(None, kind, whole)
        self.definitions[index].name = name
        return index

    def child(self, parent: int, name: str) -> int | None:
        """The definition of that name so far."""
        for index in range(self.listed, len(self.definitions)):
            definition = self.definitions[index]
            if not definition.flags & LOCAL:
                self.known.setdefault((definition.parent, definition.name), index)
        self.listed = len(self.definitions)
        return self.known.get((parent, name))

    def definition_of(self, name: str) -> int | None:
        if (bound := self.scope.get(name)) is None:
            return self.child(TOP, name)
        term = self.terms[self.type_of(abs(bound))]
        return term.target if term.op == DEFINITION else None

    # Where JavaScript differs: its comments give types, and a function may be a class

    def documented_type(self, whole: Node) -> int:
        """The type that a comment gives to a declaration."""
        return UNKNOWN

    def documented_signature(self, whole: Node, index: int | None) -> dict[str, Parameter]:
        """The parameters by name or position, and the result under "return"."""
        return {}

    def visit_documented(self, node: Node, whole: Node) -> None:
        """Visit a declaration whose comment stands before `whole`."""
        self.visit(node)

    def begin_class(self, index: int, node: Node) -> None:
        """Called before a class's bases and members are visited."""

    def begin_function(self, index: int, whole: Node, this: int) -> tuple[int, int]:
        """The definition that gets a function's signature and body, and the `this` inside it."""
        return index, this


EXTRACTOR = TypeScriptExtractor
