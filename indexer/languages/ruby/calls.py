"""Ruby: calls and their blocks."""

from tree_sitter import Node

from ...facts import (
    ASSUMED,
    BLOCK_END,
    BOUND,
    CALL,
    CLASS_OF,
    CONSTRUCT,
    KEYWORD_ONLY,
    MEMBER,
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
from ..common.extractor import on
from .expressions import read_entry
from .extractor import CONSTANTS, RubyExtractor
from .names import construct_own_class, on_self, symbol_text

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
_EVALUATING = ("instance_eval", "instance_exec")  # their receiver is the block's `self`
_SENDING = ("send", "__send__", "public_send", "try", "try!")
_NAMING = ("method", "public_method", "respond_to?")


def read_call(
    walk: RubyExtractor, node: Node, receiver: Node | None, method: Node | None, name: str
) -> int:
    """An ordinary call, with its arguments and its block. Returns its result."""
    arguments = walk.parts(node.child_by_field_name("arguments"))
    call, holder = _read_callee(walk, node, receiver, method, name)
    _read_arguments(walk, call, arguments)
    given = holder if name in _PASSING_ITSELF else UNKNOWN  # to the block
    if name in _ITERATING and receiver:
        given = walk.item(holder, 0)
    result = UNKNOWN
    if arguments and arguments[-1].type == "block_argument":
        result = _symbol_block(walk, arguments[-1], given)
    if block := node.child_by_field_name("block"):
        own = walk.self_term
        walk.self_term = walk.union((holder, own)) if name in _EVALUATING else own
        result = _read_block(walk, block, given, _may_change_self(walk, name, receiver))
        walk.self_term = own
        if walk.method_index == TOP:  # where declarations nest, as routes and examples do
            walk.value(BLOCK_END, UNKNOWN, (call,))
    if arguments and (name in _SENDING or name in _NAMING):
        return by_symbol(walk, holder, arguments[0], name in _SENDING) or call
    if name in _PICKING and receiver and not arguments:
        return walk.union((given, call))
    return UNKNOWN if name == "raise" else _known_result(walk, name, holder, result) or call


def _read_callee(
    walk: RubyExtractor, node: Node, receiver: Node | None, method: Node | None, name: str
) -> tuple[int, int]:
    """The terms of the call and of its receiver."""
    word = method or node
    holder, line = walk.self_term, word.start_point[0] + 1
    if word.type == "super":
        call = visit_super(walk, word)
        walk.terms[call].flags &= ~SPREAD
    elif receiver is None:
        call = on_self(walk, name, word, CALL)
    elif name == "new" and receiver.type in CONSTANTS:
        call = walk.visit_as(receiver, CONSTRUCT)
        _own_new(walk, call, line)
    else:
        holder = walk.visit(receiver)
        call = walk.site(MEMBER, name, line if method else 0, CALL, holder)
        note_receiver(walk, call, receiver)
    if name == "new" and walk.terms[call].role == CALL:
        walk.terms[call].flags |= SPREAD
        call = construct_own_class(walk, holder, receiver, word)
    return call, holder


def note_receiver(walk: RubyExtractor, call: int, receiver: Node | None) -> None:
    """A local variable's name hints at its class. It is kept as the call's type argument."""
    term = walk.terms[call]
    term.flags |= assumed_flag(walk, term.target)
    if (
        receiver
        and receiver.type == "identifier"
        and (word := walk.text(receiver)) != walk.names[term.target]
    ):
        term.type_arguments = (walk.site(BOUND, word, 0, READ),)


def assumed_flag(walk: RubyExtractor, holder: int) -> int:
    """ASSUMED if a receiver is, or was got from, a `self` that may have been changed."""
    return walk.assumed if holder == walk.self_term else walk.terms[holder].flags & ASSUMED


def _known_result(walk: RubyExtractor, name: str, holder: int, from_block: int) -> int:
    if name == "class" and holder:
        return walk.term(CLASS_OF, holder)
    if name in ("tap", "dup", "clone", "freeze"):
        return holder
    if name in _MAPPING and from_block:
        return walk.builtin("Array", from_block)
    return UNKNOWN


def _own_new(walk: RubyExtractor, construction: int, line: int) -> None:
    """`Foo.new` is a use of Foo, and also a call of any `new` that Foo defines."""
    term = walk.terms[construction]
    named = walk.site(term.op, walk.names[construction], 0, READ, term.target)
    walk.terms[walk.site(MEMBER, "new", line, CALL, named)].flags |= SPREAD


@on("super")
def visit_super(walk: RubyExtractor, node: Node) -> int:
    """A call of the method's own name, further up."""
    if TOP in (walk.method_index, walk.class_index):
        return walk.with_role(UNKNOWN, CALL)
    above = walk.term(SUPER)
    above = walk.term(CLASS_OF, above) if walk.on_class else above
    name = walk.definitions[walk.method_index].name
    site = walk.site(MEMBER, name, node.start_point[0] + 1, CALL, above)
    walk.terms[site].flags |= SPREAD
    return site


def _read_arguments(walk: RubyExtractor, call: int, arguments: list[Node]) -> None:
    """Keywords may fill a plain parameter as one hash, so with them the count is not known."""
    values: list[Node] = []
    named: list[Node] = []
    keywords: list[str] = []
    others: list[tuple[str | None, int]] = []  # such as `"about" => "pages#about"`
    flags = 0
    for argument in arguments:
        kind = argument.type
        if kind == "pair" and (key := argument.named_children[0]).type == "hash_key_symbol":
            flags = SPREAD
            keywords.append(walk.text(key))
            named.append(argument)
        elif kind == "pair" or kind in _SPREADS:
            flags = SPREAD
            others.append(read_entry(walk, argument))
        elif kind != "block_argument":
            values.append(argument)
    if values or flags:
        walk.pass_arguments(call, values + named, tuple(keywords), flags)
    if known := {key: value for key, value in others if key is not None}:
        walk.terms[call].arguments += tuple(known.values())
        walk.terms[call].keywords += tuple(known)


def by_symbol(walk: RubyExtractor, holder: int, node: Node, is_call: bool) -> int:
    if node.type != "simple_symbol":
        return UNKNOWN
    line = node.start_point[0] + 1
    site = walk.site(MEMBER, symbol_text(walk, node), line, CALL if is_call else READ, holder)
    walk.terms[site].flags |= SPREAD | assumed_flag(walk, holder)
    return site if is_call else UNKNOWN


def _symbol_block(walk: RubyExtractor, node: Node, given: int) -> int:
    """`&:name` calls that method of what the block is given."""
    for part in walk.parts(node):
        if call := by_symbol(walk, given, part, is_call=True):
            return call
        walk.visit(part)
    return UNKNOWN


def _may_change_self(walk: RubyExtractor, name: str, receiver: Node | None) -> bool:
    if name in _ITERATING or name in _PASSING_ITSELF:
        return False
    if walk.method_index == TOP or name.endswith(("_eval", "_exec")) or "define" in name:
        return True
    return receiver is not None and (receiver.type in CONSTANTS or name == "new")


@on("lambda")
def visit_lambda(walk: RubyExtractor, node: Node) -> int:
    _read_block(walk, node, UNKNOWN, walk.method_index == TOP)
    return walk.builtin("Proc")


def _read_block(walk: RubyExtractor, node: Node, given: int, changes_self: bool) -> int:
    saved, before = (walk.self_term, walk.assumed, walk.local), walk.scope
    if changes_self:
        walk.assumed = ASSUMED
        if walk.in_class_body() and not walk.local:
            walk.self_term = walk.union((walk.term(SELF), walk.self_term))
        walk.local = True
    walk.scope = before.copy()
    listed = node.child_by_field_name("parameters")
    own = [parameter.name for parameter in read_parameters(walk, listed)]
    if listed is None:
        own = [name for name in ("_1", "it", "_2") if name not in before]
        walk.scope.update(dict.fromkeys(own, given))
    elif own:
        walk.scope[own[0]] = given
    value = walk.visit(node.child_by_field_name("body"))
    inner, walk.scope = walk.scope, before
    if inner != before:
        walk.merge({k: v for k, v in inner.items() if k in before and k not in own})
    walk.self_term, walk.assumed, walk.local = saved
    return value


def read_parameters(walk: RubyExtractor, node: Node | None) -> list[Parameter]:
    """Bind them in the scope."""
    found: list[Parameter] = []
    for item in walk.parts(node):
        kind = item.type
        name = item if kind == "identifier" else item.child_by_field_name("name")
        text, flags = walk.text(name) if name else "", _PARAMETER_FLAGS.get(kind)
        walk.scope[text] = walk.site(BOUND, text, 0, READ)  # Its name hints at its class.
        if kind == "destructured_parameter":
            read_parameters(walk, item)
        elif default := item.child_by_field_name("value"):
            flags = (flags or 0) | OPTIONAL
            value = walk.visit(default)
            if default.type == "call" and walk.terms[value].role == CONSTRUCT:
                walk.scope[text] = value
        if kind not in ("block_parameter", "hash_splat_nil"):
            found.append(Parameter(text, flags=flags or POSITIONAL_ONLY))
    return found
