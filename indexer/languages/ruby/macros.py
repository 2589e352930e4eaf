"""Ruby: the calls that define methods or mix modules in, such as `attr_reader` and `include`.

Each mixin is also recorded as an import, under the word that mixes it in.
"""

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CLASS_OF,
    DECLARATION,
    DEFINITION,
    HIDDEN,
    INHERIT,
    MEMBER,
    PRIVATE,
    READ,
    SELF,
    SPREAD,
    STATIC,
    TOP,
    UNKNOWN,
    WRAPPED,
    Import,
    Parameter,
)
from ..common.extractor import on
from .calls import by_symbol, read_call
from .definitions import (
    ANYTHING,
    add_mixin,
    define_member,
    read_class_body,
    read_method_body,
    receiver_of,
)
from .extractor import CONSTANTS, RubyExtractor
from .names import symbol_text, variable_or_call

# The endings of the methods that each word defines for a name.
_ACCESSORS = {"attr": ("",), "class_attribute": ("", "=", "?")} | {
    f"{prefix}attr_{word}": endings
    for prefix in ("", "c", "m", "thread_m", "thread_c")
    for word, endings in (("reader", ("",)), ("writer", ("=",)), ("accessor", ("", "=")))
}
_CALLBACKS = ("before_", "after_", "around_", "prepend_before_", "skip_before_", "skip_after_")
_ASSOCIATIONS = ("belongs_to", "has_one", "has_many", "has_and_belongs_to_many")
_METHOD_LISTS = ("validate", "helper_method")
_METHOD_OPTIONS = ("if", "unless", "with")
_VISIBILITIES = ("private", "public", "protected", "module_function")


@on("alias")
def visit_alias(walk: RubyExtractor, node: Node) -> int:
    if walk.class_index != TOP:
        _alias_method(walk, "alias", walk.parts(node), node)
    return UNKNOWN


@on("call")
def visit_call(walk: RubyExtractor, node: Node) -> int:
    receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
    name = walk.text(method) if method else "call"
    if receiver is None and name in ("require", "require_relative"):
        _require(walk, name, walk.parts(node.child_by_field_name("arguments")))
    elif receiver is None and walk.in_class_body() and not walk.assumed:
        arguments = walk.parts(node.child_by_field_name("arguments"))
        if name in _MACROS and _MACROS[name](walk, name, arguments, node):
            return UNKNOWN
        _read_callbacks(walk, name, arguments)
    return read_call(walk, node, receiver, method, name)


@on("identifier")
def visit_bare_word(walk: RubyExtractor, node: Node) -> int:
    if walk.method_index == TOP and (word := walk.text(node)) in _VISIBILITIES:
        walk.section = word
        return UNKNOWN
    return variable_or_call(walk, node)


def _require(walk: RubyExtractor, word: str, arguments: list[Node]) -> None:
    if arguments and arguments[0].type == "string" and (path := symbol_text(walk, arguments[0])):
        specifier = "./" + path if word == "require_relative" else path
        walk.imports.append(Import("require", walk.module(specifier, arguments[0]), TOP, HIDDEN))


def _mix_in(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    """The later call wins, but within one call the earlier module does."""
    word = "extend" if walk.member_flags else word
    for argument in arguments[::-1]:
        term = walk.visit_as(argument, INHERIT)
        add_mixin(walk, word, term or walk.term(BOUND))
        if word != "extend":
            owner = walk.definitions[walk.class_index]
            owner.bases = (walk.imports[-1].term, *owner.bases)
    return True


def _literal_names(walk: RubyExtractor, arguments: list[Node]) -> list[tuple[str, Node]]:
    """The names that literal arguments spell."""
    nodes = [p for a in arguments for p in (walk.parts(a) if "array" in a.type else [a])]
    literal = [node for node in nodes if "symbol" in node.type or node.type == "string"]
    return [(name, node) for node in literal if (name := symbol_text(walk, node))]


def _keyword_options(walk: RubyExtractor, arguments: list[Node]) -> dict[str, Node]:
    pairs = [walk.parts(argument) for argument in arguments if argument.type == "pair"]
    return {walk.text(pair[0]).strip(":"): pair[1] for pair in pairs if len(pair) == 2}


def define_accessors(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    """Those that instances get from the class's accessors are one symbol with them."""
    flag_sets = (walk.member_flags,) if word.startswith("attr") else (STATIC, DECLARATION)
    for name, at in _literal_names(walk, arguments):
        for flags in flag_sets:
            for ending in _ACCESSORS[word]:
                method = walk.definitions[define_member(walk, name + ending, at, node, flags)]
                method.parameters = (Parameter(name), ANYTHING[1]) if ending == "=" else ()
                method.value = walk.step(receiver_of(walk, flags), "@" + name, READ)
    return False


def _set_visibility(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    section, walk.section = walk.section, word
    for argument in arguments:
        walk.visit(argument)
    names = [name for name, _ in _literal_names(walk, arguments)]
    if word == "module_function":
        add_mixin(walk, "extend", walk.term(DEFINITION, walk.class_index))
    elif word == "private":
        for definition in walk.definitions[walk.class_index :]:
            is_named = definition.name in names and definition.parent == walk.class_index
            if is_named and definition.flags & STATIC == walk.member_flags:
                definition.flags |= PRIVATE
    walk.section = section if arguments else word
    return True


def _define_forwarder(
    walk: RubyExtractor, name: str, at: Node, whole: Node, holder: int, original: str
) -> None:
    """A method that does nothing but call another."""
    index = define_member(walk, name, at, whole, walk.member_flags | WRAPPED)
    call = walk.site(MEMBER, original, walk.definitions[index].line, CALL, holder)
    walk.terms[call].owner, walk.terms[call].flags = index, SPREAD
    walk.definitions[index].value, walk.definitions[index].parameters = call, ANYTHING


def _alias_method(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    literal = word == "alias" or len(_literal_names(walk, arguments)) == 2
    names = [symbol_text(walk, argument) for argument in arguments]
    if is_plain := literal and len(names) == 2 and all(names):
        _define_forwarder(
            walk, names[0], arguments[0], node, receiver_of(walk, walk.member_flags), names[1]
        )
    return is_plain


def _delegate(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    options = _keyword_options(walk, arguments)
    if word != "delegate" and arguments:
        options["to"], *arguments = arguments
    if (to := options.get("to")) is None:
        return False
    own, through = receiver_of(walk, walk.member_flags), symbol_text(walk, to)
    if to.type in CONSTANTS:
        holder = walk.visit(to)
    elif through in ("class", "self.class"):
        holder = walk.term(CLASS_OF, own)
    elif through:
        line, role = to.start_point[0] + 1, READ if through[0] == "@" else CALL
        holder = walk.site(MEMBER, through, line, role, own)
    else:
        holder = walk.visit(to)
    # A prefixed name is not spelled in the source, so no scan could find it.
    if "prefix" not in options:
        for name, at in _literal_names(walk, arguments):
            _define_forwarder(walk, name, at, node, holder, name)
    return True


def _define_method(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    names, block = _literal_names(walk, arguments[:1]), node.child_by_field_name("block")
    if word == "scope":
        block = _function_body(walk, arguments[1]) if len(arguments) == 2 else None
    if not names or block is None or (word == "scope" and node.child_by_field_name("block")):
        return False
    index = define_member(walk, *names[0], node, STATIC if word == "scope" else walk.member_flags)
    read_method_body(walk, index, block)
    if word == "scope":  # it gives a relation, which has the other scopes too
        walk.definitions[index].value = walk.self_term
    return True


def _function_body(walk: RubyExtractor, node: Node) -> Node | None:
    """Of `-> {}`, `lambda {}`, `proc {}` or `Proc.new {}`."""
    if node.type == "parenthesized_statements" and (inside := walk.parts(node)):
        return _function_body(walk, inside[-1])
    return node if node.type == "lambda" else node.child_by_field_name("block")


def _define_association(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    """Its reader gives whatever the declaration is found to give."""
    call = read_call(walk, node, None, node.child_by_field_name("method"), word)
    for name, at in _literal_names(walk, arguments[:1]):
        for ending in ("", "="):
            index = define_member(walk, name + ending, at, node, walk.member_flags)
            method = walk.definitions[index]
            method.parameters, method.value = ANYTHING, UNKNOWN if ending else call
    return True


def _class_methods(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    if block := node.child_by_field_name("block"):
        read_class_body(walk, walk.define(node.child_by_field_name("method"), "trait", node), block)
    return block is not None


def _included(walk: RubyExtractor, word: str, arguments: list[Node], node: Node) -> bool:
    """What a concern does to each class that includes it is taken as done to the concern."""
    if block := node.child_by_field_name("block"):
        walk.visit(block.child_by_field_name("body"))
    return block is not None


def _read_callbacks(walk: RubyExtractor, word: str, arguments: list[Node]) -> None:
    """`before_action :check, if: :ready?` names methods of the instances."""
    lists = word.startswith(_CALLBACKS) or word in _METHOD_LISTS
    if lists or word.startswith("validates") or word in ("rescue_from", "set_callback"):
        options = _keyword_options(walk, arguments)
        chosen = [options[key] for key in _METHOD_OPTIONS if key in options]
        for _, at in _literal_names(walk, [*(arguments if lists else ()), *chosen]):
            by_symbol(walk, walk.term(SELF), at, is_call=False)


# The function that reads each call. It returns whether nothing of the call is left to visit.
_MACROS = {
    **dict.fromkeys(("include", "prepend", "extend"), _mix_in),
    **dict.fromkeys(_ACCESSORS, define_accessors),
    **dict.fromkeys(_VISIBILITIES, _set_visibility),
    **dict.fromkeys(_ASSOCIATIONS, _define_association),
    "alias_method": _alias_method,
    "delegate": _delegate,
    "def_delegators": _delegate,
    "define_method": _define_method,
    "scope": _define_method,
    "class_methods": _class_methods,
    "included": _included,
}
