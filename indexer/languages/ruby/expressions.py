"""Ruby: expressions. Whatever is neither a local variable nor a constant is a call."""

from tree_sitter import Node

from ...facts import (
    ASSUMED,
    BOUND,
    CALL,
    CLASS_OF,
    CONSTRUCT,
    DEFINITION,
    GUARDED,
    KEYWORD_ONLY,
    MEMBER,
    NAME,
    NAMESPACE,
    OPTIONAL,
    POSITIONAL_ONLY,
    READ,
    REST,
    REST_KEYWORDS,
    SELF,
    SPREAD,
    SUPER,
    TOP,
    UNKNOWN,
    Parameter,
)
from ..common.branching import Branching
from ..common.extractor import on

CONSTANTS = ("constant", "scope_resolution")
_PARAMETER_FLAGS = {
    "optional_parameter": POSITIONAL_ONLY | OPTIONAL,
    "splat_parameter": REST,
    "forward_parameter": REST,
    "hash_splat_parameter": REST_KEYWORDS,
    "keyword_parameter": KEYWORD_ONLY,
}
_SPREADS = ("splat_argument", "hash_splat_argument", "forward_argument")
_MAPPING = ("map", "collect", "filter_map")
_FILTERING = ("select", "filter", "reject", "sort_by", "sort", "uniq", "compact", "reverse", "to_a")
_PICKING = ("first", "last", "find", "detect", "pop", "shift", "min_by", "max_by", "sample")
_ITERATING = frozenset(
    (*_MAPPING, *_FILTERING, *_PICKING, "each", "each_with_index", "each_with_object", "flat_map")
) | {"reverse_each", "any?", "all?", "none?", "sum", "count", "group_by", "partition", "each_pair"}
_PASSING_ITSELF = ("tap", "then", "yield_self")
_SENDING = ("send", "__send__", "public_send", "try", "try!")
_NAMING = ("method", "public_method", "respond_to?")


class RubyValues(Branching):
    skipped = ("comment", "nil", "true", "false", "global_variable", "heredoc_content", "undef")
    skipped += ("string_content", "hash_key_symbol", "uninterpreted")
    tuples = ("right_assignment_list",)
    literals = {  # noqa: RUF012
        "integer": "Integer",
        "float": "Numeric",
        "simple_symbol": "Symbol",
        "heredoc_beginning": "String",
        "string_array": "Array",
        "symbol_array": "Array",
    }

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.class_index = TOP
        self.method_index = TOP
        self.self_term = UNKNOWN
        self.on_class = False  # `self` is the class, not one of its instances
        self.assumed = 0  # ASSUMED inside a block that may be run with another `self`
        self.conditional = 0

    # Names

    @on("identifier")
    def identifier(self, node: Node) -> int:
        name = self.text(node)
        bound = self.scope.get(name)
        if bound is not None:
            return bound
        call = self.on_self(name, node, CALL)
        return self.construction(self.self_term, None, node) if name == "new" else call

    def on_self(self, name: str, node: Node, role: int) -> int:
        op = MEMBER if self.class_index != TOP else NAME
        site = self.site(op, name, node.start_point[0] + 1, role, self.self_term)
        self.terms[site].flags |= self.assumed
        return site

    @on("self")
    def self_(self, node: Node) -> int:
        return self.self_term

    @on("instance_variable", "class_variable", role=True)
    def instance_variable(self, node: Node, role: int = READ) -> int:
        if self.class_index == TOP:
            return UNKNOWN
        site = self.on_self(self.text(node), node, role)
        if node.type == "class_variable":
            self.terms[site].target = self.term(SELF)
        return site

    @on("constant", role=True)
    def constant(self, node: Node, role: int = READ) -> int:
        return self.unscoped(node, role)

    @on("scope_resolution", role=True)
    def scoped_constant(self, node: Node, role: int = READ) -> int:
        *scope, name = self.parts(node)
        return self.member(self.visit(scope[0]) if scope else self.term(NAMESPACE), name, role)

    def symbol(self, node: Node) -> str:
        """The name that a plain symbol or string spells, or ""."""
        if node.type in ("simple_symbol", "identifier", "operator", "setter", "constant"):
            return self.text(node).removeprefix(":")
        if node.type in ("string", "delimited_symbol", "bare_symbol"):
            parts = node.named_children
            if len(parts) == 1 and parts[0].type == "string_content":
                return self.text(parts[0])
        return ""

    # Calls

    def send(self, node: Node, receiver: Node | None, method: Node | None, name: str) -> int:
        arguments = self.parts(node.child_by_field_name("arguments"))
        block = node.child_by_field_name("block")
        holder, line = self.self_term, (method or node).start_point[0] + 1
        if method and method.type == "super":
            call = self.super_(method)
            self.terms[call].flags &= ~SPREAD
        elif receiver is None:
            call = self.on_self(name, method or node, CALL)
        elif name == "new" and receiver.type in CONSTANTS:
            call = self.visit_as(receiver, CONSTRUCT)
            self.own_new(call, line)
        else:
            holder = self.visit(receiver)
            call = self.site(MEMBER, name, line if method else 0, CALL, holder)
            self.terms[call].flags |= self.doubt(holder)
        if name == "new" and self.terms[call].role == CALL:
            self.terms[call].flags |= SPREAD
            call = self.construction(holder, receiver, method or node)
        self.pass_on(call, arguments)
        given = holder if name in _PASSING_ITSELF else UNKNOWN
        if name in _ITERATING and receiver:
            given = self.item(holder, 0)
        result = UNKNOWN
        if arguments and arguments[-1].type == "block_argument":
            result = self.symbol_block(arguments[-1], given)
        if block:
            result = self.given_block(block, given, self.may_change_self(name, receiver))
        if arguments and (name in _SENDING or name in _NAMING):
            return self.by_symbol(holder, arguments[0], name in _SENDING) or call
        if name in _PICKING and receiver and not arguments:
            return self.union((given, call))
        return UNKNOWN if name == "raise" else self.known_result(name, holder, result) or call

    def doubt(self, holder: int) -> int:
        """ASSUMED if a receiver is, or was got from, a `self` that may have been changed."""
        return self.assumed if holder == self.self_term else self.terms[holder].flags & ASSUMED

    def known_result(self, name: str, holder: int, from_block: int) -> int:
        if name == "class" and holder:
            return self.term(CLASS_OF, holder)
        if name in ("tap", "dup", "clone", "freeze"):
            return holder
        if name in _MAPPING and from_block:
            return self.builtin("Array", from_block)
        return UNKNOWN

    def own_new(self, construction: int, line: int) -> None:
        """`Foo.new` is a use of Foo, and also a call of any `new` that Foo defines."""
        term = self.terms[construction]
        named = self.site(term.op, self.names[construction], 0, READ, term.target)
        self.terms[self.site(MEMBER, "new", line, CALL, named)].flags |= SPREAD

    def construction(self, holder: int, receiver: Node | None, word: Node) -> int:
        """`new` on the class that the code stands in is a site of that class."""
        own = self.on_class if receiver is None else self.text(receiver) == "self.class"
        if not own or self.class_index == TOP or self.definitions[self.class_index].kind != "class":
            return self.term(BOUND, holder, role=CONSTRUCT)
        target = self.term(DEFINITION, self.class_index)
        site = self.site(BOUND, "new", word.start_point[0] + 1, CONSTRUCT, target)
        self.terms[site].flags |= self.assumed
        return site

    @on("super")
    def super_(self, node: Node) -> int:
        """A call of the method's own name, further up."""
        if TOP in (self.method_index, self.class_index):
            return self.with_role(UNKNOWN, CALL)
        above = self.term(SUPER)
        above = self.term(CLASS_OF, above) if self.on_class else above
        name = self.definitions[self.method_index].name
        site = self.site(MEMBER, name, node.start_point[0] + 1, CALL, above)
        self.terms[site].flags |= SPREAD
        return site

    def pass_on(self, call: int, arguments: list[Node]) -> None:
        """Keywords may fill a plain parameter as one hash, so with them the count is not known."""
        values: list[Node] = []
        named: list[Node] = []
        keywords: list[str] = []
        flags = 0
        for argument in arguments:
            kind = argument.type
            if kind == "pair" and (key := argument.named_children[0]).type == "hash_key_symbol":
                flags = SPREAD
                keywords.append(self.text(key))
                named.append(argument)
            elif kind == "pair" or kind in _SPREADS:
                flags = SPREAD
                self.visit(argument)
            elif kind != "block_argument":
                values.append(argument)
        if values or flags:
            self.pass_arguments(call, values + named, tuple(keywords), flags)

    def by_symbol(self, holder: int, node: Node, is_call: bool) -> int:
        if node.type != "simple_symbol":
            return UNKNOWN
        line = node.start_point[0] + 1
        site = self.site(MEMBER, self.symbol(node), line, CALL if is_call else READ, holder)
        self.terms[site].flags |= SPREAD | self.doubt(holder)
        return site if is_call else UNKNOWN

    def symbol_block(self, node: Node, given: int) -> int:
        """`&:name` calls that method of what the block is given."""
        for part in self.parts(node):
            if call := self.by_symbol(given, part, is_call=True):
                return call
            self.visit(part)
        return UNKNOWN

    # Blocks

    def may_change_self(self, name: str, receiver: Node | None) -> bool:
        if name in _ITERATING or name in _PASSING_ITSELF:
            return False
        if self.method_index == TOP or name.endswith(("_eval", "_exec")) or "define" in name:
            return True
        return receiver is not None and (receiver.type in CONSTANTS or name == "new")

    @on("lambda")
    def lambda_(self, node: Node) -> int:
        self.given_block(node, UNKNOWN, self.method_index == TOP)
        return self.builtin("Proc")

    def given_block(self, node: Node, given: int, changes_self: bool) -> int:
        saved, before = (self.self_term, self.assumed, self.local), self.scope
        if changes_self:
            self.assumed = ASSUMED
            if self.method_index == TOP != self.class_index and not self.local:
                self.self_term = self.union((self.term(SELF), self.self_term))
            self.local = True
        self.scope = before.copy()
        listed = node.child_by_field_name("parameters")
        own = [parameter.name for parameter in self.parameters(listed)]
        if listed is None:
            own = [name for name in ("_1", "it", "_2") if name not in before]
            self.scope.update(dict.fromkeys(own, given))
        elif own:
            self.scope[own[0]] = given
        value = self.visit(node.child_by_field_name("body"))
        inner, self.scope = self.scope, before
        if inner != before:
            self.merge({k: v for k, v in inner.items() if k in before and k not in own})
        self.self_term, self.assumed, self.local = saved
        return value

    def parameters(self, node: Node | None) -> list[Parameter]:
        """Bind them in the scope."""
        found: list[Parameter] = []
        for item in self.parts(node):
            kind = item.type
            name = item if kind == "identifier" else item.child_by_field_name("name")
            text, flags = self.text(name) if name else "", _PARAMETER_FLAGS.get(kind)
            self.scope[text] = self.site(BOUND, text, 0, READ)  # Its name hints at its class.
            if kind == "destructured_parameter":
                self.parameters(item)
            elif default := item.child_by_field_name("value"):
                flags = (flags or 0) | OPTIONAL
                value = self.visit(default)
                if default.type == "call" and self.terms[value].role == CONSTRUCT:
                    self.scope[text] = value
            if kind not in ("block_parameter", "hash_splat_nil"):
                found.append(Parameter(text, flags=flags or POSITIONAL_ONLY))
        return found

    # Literals and operators

    @on("string", "delimited_symbol", "regex", "hash", "range")
    def composite(self, node: Node) -> int:
        self.descend(node)
        kind = node.type
        return self.builtin(
            {"delimited_symbol": "Symbol", "regex": "Regexp"}.get(kind, kind.title())
        )

    @on("array")
    def array(self, node: Node) -> int:
        return self.builtin("Array", self.union([self.visit(item) for item in node.named_children]))

    @on("pair")
    def pair(self, node: Node) -> int:
        key, *value = self.parts(node)
        if not value:  # `f(name:)` stands for `f(name: name)`
            return self.identifier(key)
        self.visit(key)
        return self.visit(value[0])

    @on("element_reference")
    def element(self, node: Node) -> int:
        whole, *keys = [self.visit(part) for part in node.named_children]
        call = self.site(MEMBER, "[]", node.start_point[0] + 1, CALL, whole) if whole else UNKNOWN
        if call:
            self.terms[call].flags |= SPREAD
        return (
            self.union((call, self.item(whole, 0))) if keys == [self.builtin("Integer")] else call
        )

    @on("binary")
    def binary(self, node: Node) -> int:
        first = self.visit(node.child_by_field_name("left"))
        second = self.visit(node.child_by_field_name("right"))
        operator = (node.child_by_field_name("operator") or node).type
        if operator in ("||", "or"):
            return self.union((first, second))
        return second if operator in ("&&", "and") else UNKNOWN

    @on("unary")
    def unary(self, node: Node) -> int:
        guard = self.guard
        if self.source.startswith(b"defined?", node.start_byte):
            self.guard = GUARDED
        self.descend(node)
        self.guard = guard
        return UNKNOWN
