"""Ruby: definitions, and the calls that define or mix in. Expressions are in ruby_values.

A module is a "trait". What belongs to the class rather than to its instances is STATIC. Each mixin
is also an import, under the word that mixes it in. `class A::B` hangs under an extension named A.
"""

from tree_sitter import Node

from ...facts import (
    ASSUMED,
    BOUND,
    CALL,
    CLASS_OF,
    DECLARATION,
    DEFINITION,
    HIDDEN,
    INHERIT,
    KEYWORD_ONLY,
    LOCAL,
    MEMBER,
    NAMESPACE,
    PRIVATE,
    READ,
    REST,
    REST_KEYWORDS,
    SELF,
    SPREAD,
    STATIC,
    TOP,
    UNKNOWN,
    WRAPPED,
    Import,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .expressions import CONSTANTS
from .statements import RubyFlow

_ANYTHING = (Parameter("", flags=REST), Parameter("", flags=REST_KEYWORDS))
# The endings of the methods that each word defines for a name.
_ACCESSORS = {"attr": ("",), "class_attribute": ("", "=", "?")} | {
    f"{prefix}attr_{word}": endings
    for prefix in ("", "c", "m", "thread_m", "thread_c")
    for word, endings in (("reader", ("",)), ("writer", ("=",)), ("accessor", ("", "=")))
}
_CLASS_MAKERS = ("Class.new", "Struct.new", "Data.define", "Module.new")
_CALLBACKS = ("before_", "after_", "around_", "prepend_before_", "skip_before_", "skip_after_")
_METHOD_LISTS = ("validate", "helper_method")
_METHOD_OPTIONS = ("if", "unless", "with")
# The method that handles each word. It answers whether nothing of the call is left to visit.
_MACROS = {
    **dict.fromkeys(("include", "prepend", "extend"), "mix_in"),
    **dict.fromkeys(_ACCESSORS, "accessors"),
    **dict.fromkeys(("private", "public", "protected", "module_function"), "visibility"),
    "alias_method": "alias_method",
    "delegate": "delegate",
    "def_delegators": "delegate",
    "define_method": "define_method",
    "scope": "define_method",
    "class_methods": "class_methods",
    "included": "included",
}


class Ruby(RubyFlow):
    grammar = "ruby"

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.side = 0  # STATIC inside `class << self`
        self.section = ""  # the last bare `private`, `module_function` or the like
        self.fields: dict[tuple[int, str, bool], int] = {}

    # Classes and modules

    @on("class", "module")
    def class_(self, node: Node) -> int:
        if (path := node.child_by_field_name("name")) is None:
            return self.descend(node)
        base = self.parts(node.child_by_field_name("superclass"))
        index = self.define_constant(path, "class" if node.type == "class" else "trait", node)
        self.inherit(index, base[0] if base else None)
        self.body(index, node)
        return UNKNOWN

    def define_constant(self, path: Node, kind: Kind, whole: Node) -> int:
        owner, scope = self.owner, path.child_by_field_name("scope")
        if path.type == "scope_resolution":
            holder = self.visit(scope) if scope else self.term(NAMESPACE)
            for word in self.text(path).split("::")[:-1]:
                self.owner = self.define(None, "extension", whole, LOCAL)
                self.definitions[self.owner].name = word
            self.definitions[self.owner].value = holder
        elif self.method_index != TOP:
            self.owner = self.class_index
        index = self.define(path.child_by_field_name("name") or path, kind, whole, self.conditional)
        self.owner = owner
        return index

    def inherit(self, index: int, base: Node | None) -> None:
        """A superclass is named from outside its heir."""
        if base is None:
            return
        term = self.visit_as(base, INHERIT)
        if base.type in CONSTANTS:
            line, self.terms[term].line = self.terms[term].line, 0
            term = self.site(BOUND, self.names[term], line, INHERIT, term)
            self.terms[term].owner = index
        self.definitions[index].bases = (term or self.term(BOUND),)

    def body(self, index: int, node: Node) -> None:
        outer = self.enter(index, local=False)
        saved = self.context()
        self.scope = {}
        self.restore((index, TOP, self.term(CLASS_OF, self.term(SELF)), True, 0, 0, "", 0))
        self.visit(node.child_by_field_name("body"))
        self.restore(saved)
        self.leave(outer)

    def context(self) -> tuple[int, int, int, bool, int, int, str, int]:
        place = (self.class_index, self.method_index, self.self_term, self.on_class)
        return (*place, self.assumed, self.side, self.section, self.conditional)

    def restore(self, context: tuple[int, int, int, bool, int, int, str, int]) -> None:
        self.class_index, self.method_index, self.self_term, self.on_class = context[:4]
        self.assumed, self.side, self.section, self.conditional = context[4:]

    @on("singleton_class")
    def singleton_class(self, node: Node) -> int:
        saved, subject = self.context(), node.child_by_field_name("value")
        self.side, self.section = self.side_of(subject), ""
        self.visit(node.child_by_field_name("body"))
        self.restore(saved)
        return UNKNOWN

    def side_of(self, subject: Node | None) -> int:
        """STATIC for the class around the code; LOCAL for any other object."""
        own = self.definitions[self.class_index].name if self.class_index != TOP else ""
        is_own = own and subject and self.text(subject) in ("self", own)
        if is_own and self.on_class and not self.assumed:
            return STATIC
        self.visit(subject)
        return LOCAL

    # Methods

    @on("method", "singleton_method")
    def method(self, node: Node) -> int:
        name, subject = node.child_by_field_name("name"), node.child_by_field_name("object")
        flags = self.side_of(subject) if subject else self.side
        saved = self.context()
        # The method of one object, or of whatever runs the block, has a type with no name.
        if flags & LOCAL or (self.assumed and self.class_index != TOP):
            self.class_index, flags = self.define(None, "object", node), 0
        elif not subject and self.section == "module_function" and self.class_index != TOP:
            self.add_mixin("extend", self.term(DEFINITION, self.class_index))
        index = self.define_member(self.text(name) if name else "", name or node, node, flags)
        self.method_body(index, node)
        self.restore(saved)
        return UNKNOWN

    def define_member(self, name: str, at: Node, whole: Node, flags: int) -> int:
        kind = "function" if self.class_index == TOP else "method"
        if name == "initialize" and kind == "method" and not flags & (STATIC | LOCAL):
            kind = "constructor"
        elif self.section == "private" and whole.type != "singleton_method":
            flags |= PRIVATE
        index = self.define(at, kind, whole, flags | self.conditional)
        definition = self.definitions[index]
        definition.name = name
        if not flags & LOCAL:  # as an accessor in `class << other` is
            definition.parent = self.class_index
        return index

    def method_body(self, index: int, node: Node) -> None:
        definition, saved = self.definitions[index], self.context()
        outer = self.enter(index, local=True)
        if node.type.endswith("method"):
            self.scope = {}
        self.method_index, self.on_class = index, bool(definition.flags & STATIC)
        self.self_term, self.section, self.conditional = self.receiver_of(definition.flags), "", 0
        self.assumed = ASSUMED if definition.flags & LOCAL or node.type == "lambda" else 0
        parameters = self.parameters(node.child_by_field_name("parameters"))
        if parameters and not any(p.flags & (KEYWORD_ONLY | REST_KEYWORDS) for p in parameters):
            parameters.append(_ANYTHING[1])  # keywords would arrive as one hash
        definition.parameters = tuple(parameters)
        last = self.visit(node.child_by_field_name("body"))
        definition.value = self.union((last, *self.results))
        self.restore(saved)
        self.leave(outer)

    def receiver_of(self, flags: int) -> int:
        return self.term(CLASS_OF, self.term(SELF)) if flags & STATIC else self.term(SELF)

    @on("alias")
    def alias(self, node: Node) -> int:
        if self.class_index != TOP:
            self.alias_method("alias", self.parts(node), node)
        return UNKNOWN

    # Calls that define

    @on("call")
    def call(self, node: Node) -> int:
        receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
        name = self.text(method) if method else "call"
        if receiver is None and name in ("require", "require_relative"):
            self.require(name, self.parts(node.child_by_field_name("arguments")))
        elif receiver is None and self.method_index == TOP != self.class_index and not self.assumed:
            arguments = self.parts(node.child_by_field_name("arguments"))
            if name in _MACROS and getattr(self, _MACROS[name])(name, arguments, node):
                return UNKNOWN
            self.callbacks(name, arguments)
        return self.send(node, receiver, method, name)

    @on("identifier")
    def identifier(self, node: Node) -> int:
        if self.method_index == TOP and _MACROS.get(word := self.text(node)) == "visibility":
            self.section = word
            return UNKNOWN
        return super().identifier(node)

    def require(self, word: str, arguments: list[Node]) -> None:
        if arguments and arguments[0].type == "string" and (path := self.symbol(arguments[0])):
            specifier = "./" + path if word == "require_relative" else path
            self.imports.append(
                Import("require", self.module(specifier, arguments[0]), TOP, HIDDEN)
            )

    def mix_in(self, word: str, arguments: list[Node], node: Node) -> bool:
        """The later call wins, but within one call the earlier module does."""
        word = "extend" if self.side else word
        for argument in arguments[::-1]:
            term = self.visit_as(argument, INHERIT)
            self.add_mixin(word, term or self.term(BOUND))
            if word != "extend":
                owner = self.definitions[self.class_index]
                owner.bases = (self.imports[-1].term, *owner.bases)
        return True

    def add_mixin(self, word: str, term: int) -> None:
        self.imports.append(Import(word, term, self.class_index, HIDDEN))

    def named(self, arguments: list[Node]) -> list[tuple[str, Node]]:
        """The names that literal arguments spell."""
        nodes = [p for a in arguments for p in (self.parts(a) if "array" in a.type else [a])]
        literal = [node for node in nodes if "symbol" in node.type or node.type == "string"]
        return [(name, node) for node in literal if (name := self.symbol(node))]

    def options(self, arguments: list[Node]) -> dict[str, Node]:
        pairs = [self.parts(argument) for argument in arguments if argument.type == "pair"]
        return {self.text(pair[0]).strip(":"): pair[1] for pair in pairs if len(pair) == 2}

    def accessors(self, word: str, arguments: list[Node], node: Node) -> bool:
        """Those that instances get from the class's accessors are one symbol with them."""
        sides = (self.side,) if word.startswith("attr") else (STATIC, DECLARATION)
        for name, at in self.named(arguments):
            for side in sides:
                for ending in _ACCESSORS[word]:
                    method = self.definitions[self.define_member(name + ending, at, node, side)]
                    method.parameters = (Parameter(name), _ANYTHING[1]) if ending == "=" else ()
                    method.value = self.step(self.receiver_of(side), "@" + name, READ)
        return False

    def visibility(self, word: str, arguments: list[Node], node: Node) -> bool:
        section, self.section = self.section, word
        for argument in arguments:
            self.visit(argument)
        names = [name for name, _ in self.named(arguments)]
        if word == "module_function":
            self.add_mixin("extend", self.term(DEFINITION, self.class_index))
        for definition in self.definitions[self.class_index :] if word == "private" else ():
            if definition.name in names and definition.parent == self.class_index:
                definition.flags |= PRIVATE if definition.flags & STATIC == self.side else 0
        self.section = section if arguments else word
        return True

    def forwarder(self, name: str, at: Node, whole: Node, holder: int, original: str) -> None:
        """A method that does nothing but call another."""
        index = self.define_member(name, at, whole, self.side | WRAPPED)
        call = self.site(MEMBER, original, self.definitions[index].line, CALL, holder)
        self.terms[call].owner, self.terms[call].flags = index, SPREAD
        self.definitions[index].value, self.definitions[index].parameters = call, _ANYTHING

    def alias_method(self, word: str, arguments: list[Node], node: Node) -> bool:
        literal = word == "alias" or len(self.named(arguments)) == 2
        names = [self.symbol(argument) for argument in arguments]
        if is_plain := literal and len(names) == 2 and all(names):
            self.forwarder(names[0], arguments[0], node, self.receiver_of(self.side), names[1])
        return is_plain

    def delegate(self, word: str, arguments: list[Node], node: Node) -> bool:
        options = self.options(arguments)
        if word != "delegate" and arguments:
            options["to"], *arguments = arguments
        if (to := options.get("to")) is None:
            return False
        own, through = self.receiver_of(self.side), self.symbol(to)
        if to.type in CONSTANTS:
            holder = self.visit(to)
        elif through in ("class", "self.class"):
            holder = self.term(CLASS_OF, own)
        elif through:
            line, role = to.start_point[0] + 1, READ if through[0] == "@" else CALL
            holder = self.site(MEMBER, through, line, role, own)
        else:
            holder = self.visit(to)
        # A prefixed name is not spelled in the source, so no scan could find it.
        for name, at in self.named(arguments) if "prefix" not in options else ():
            self.forwarder(name, at, node, holder, name)
        return True

    def define_method(self, word: str, arguments: list[Node], node: Node) -> bool:
        names, block = self.named(arguments[:1]), node.child_by_field_name("block")
        if word == "scope":
            block = arguments[1] if len(arguments) == 2 and arguments[1].type == "lambda" else None
        if not names or block is None or (word == "scope" and node.child_by_field_name("block")):
            return False
        index = self.define_member(*names[0], node, STATIC if word == "scope" else self.side)
        self.method_body(index, block)
        if word == "scope":  # it gives a relation, which has the other scopes too
            self.definitions[index].value = self.self_term
        return True

    def class_methods(self, word: str, arguments: list[Node], node: Node) -> bool:
        if block := node.child_by_field_name("block"):
            self.body(self.define(node.child_by_field_name("method"), "trait", node), block)
        return block is not None

    def included(self, word: str, arguments: list[Node], node: Node) -> bool:
        """What a concern does to each class that includes it is taken as done to the concern."""
        if block := node.child_by_field_name("block"):
            self.visit(block.child_by_field_name("body"))
        return block is not None

    def callbacks(self, word: str, arguments: list[Node]) -> None:
        """`before_action :check, if: :ready?` names methods of the instances."""
        lists = word.startswith(_CALLBACKS) or word in _METHOD_LISTS
        if lists or word.startswith("validates") or word in ("rescue_from", "set_callback"):
            options = self.options(arguments)
            chosen = [options[key] for key in _METHOD_OPTIONS if key in options]
            for _, at in self.named([*(arguments if lists else ()), *chosen]):
                self.by_symbol(self.term(SELF), at, is_call=False)

    # Assignments

    @on("assignment", "operator_assignment")
    def assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return self.descend(node)
        if left.type in CONSTANTS:
            return self.constant_assignment(left, right, node)
        before = UNKNOWN
        if left.type == "identifier":
            before = self.scope.setdefault(self.text(left), UNKNOWN)
        value = self.visit(right)
        if node.type == "assignment":
            self.bind(left, value, node)
            return value
        is_default = (node.child_by_field_name("operator") or node).type in ("||=", "&&=")
        value = self.union((before, value)) if is_default else before
        written = self.terms[site := self.bind(left, value, node)]
        if site and written.role == CALL:  # `a.b += 1` reads before it writes
            self.site(MEMBER, self.names[site][:-1], written.line, CALL, written.target)
        return value

    def constant_assignment(self, left: Node, right: Node, whole: Node) -> int:
        maker = self.parts(right)[:2] if right.type == "call" else []
        made = ".".join([self.text(part).lstrip(":") for part in maker])
        if made not in _CLASS_MAKERS:
            index = self.define_constant(left, "constant", whole)
            first = len(self.terms)
            value = self.definitions[index].value = self.visit(right)
            for term in self.terms[first:] if self.definitions[index].parent == self.owner else ():
                if term.line and term.owner == self.owner:
                    term.owner = index
            return value
        index = self.define_constant(left, "trait" if made == "Module.new" else "class", whole)
        arguments = self.parts(right.child_by_field_name("arguments"))
        if made == "Class.new":
            self.inherit(index, arguments[0] if arguments else None)
        elif made != "Module.new":
            self.definitions[index].bases = (self.builtin("Struct"),)
            outer, saved = self.enter(index, local=False), self.context()
            self.class_index, self.side, self.section = index, 0, ""
            self.accessors("attr_accessor" if made[0] == "S" else "attr", arguments, whole)
            self.restore(saved)
            self.leave(outer)
        if block := right.child_by_field_name("block"):
            self.body(index, block)
        return UNKNOWN

    def bind(self, target: Node, value: int, whole: Node) -> int:
        """The first `@x = ...` defines the field; later ones add to what it may hold."""
        if target.type in CONSTANTS:  # one of several on the left
            self.definitions[self.define_constant(target, "constant", whole)].value = value
            return UNKNOWN
        site = super().bind(target, value, whole)
        if not site or not target.type.endswith("_variable"):
            return site
        # A block in a class's body, such as a callback or a test, is mostly run by an instance.
        is_callback = self.assumed and self.method_index == TOP
        on_class = self.on_class and target.type == "instance_variable" and not is_callback
        key = (self.class_index, self.names[site], on_class)
        if (index := self.fields.get(key)) is None:
            index = self.fields[key] = self.define(target, "field", whole, STATIC * on_class)
            self.definitions[index].parent = self.class_index
            self.terms[site].line = 0
        self.definitions[index].value = self.union((self.definitions[index].value, value))
        return site
