"""Dart: functions, accessors, operators, constructors and lambdas.

A named constructor is a static method that returns its class, since that is how it is called.
"""

from tree_sitter import Node

from ...facts import (
    ABSTRACT,
    ASYNC,
    CALL,
    CLASS_OF,
    CONSTRUCT,
    FUNCTION,
    GENERIC,
    KEYWORD_ONLY,
    OPTIONAL,
    POSITIONAL_ONLY,
    PRIVATE,
    PROPERTY,
    READ,
    SELF,
    SPREAD,
    STATIC,
    SUPER,
    TOP,
    UNKNOWN,
    WRITE,
    Kind,
    Parameter,
)
from ..common.extractor import on
from .chains import (
    call,
    chains,
    construction,
    first_type,
    is_type,
    last_value,
    named_chains,
    visit_chain,
)
from .extractor import DartExtractor
from .types import read_generics

CONSTRUCTORS = ("constructor_signature", "constant_constructor_signature")
CONSTRUCTORS += ("factory_constructor_signature", "redirecting_factory_constructor_signature")
SIGNATURES = ("function_signature", "getter_signature", "setter_signature", "operator_signature")
SIGNATURES += CONSTRUCTORS


def privacy(name: str) -> int:
    return PRIVATE if name.startswith("_") else 0


def child_of(node: Node, *kinds: str) -> Node | None:
    return next((child for child in node.children if child.type in kinds), None)


def define_function(walk: DartExtractor, signature: Node, whole: Node) -> int:
    """Only its name and kind. `read_function` reads the rest."""
    children = signature.children
    listed = child_of(signature, "formal_parameter_list")
    before = children[: children.index(listed)] if listed else children
    names = [node for node in before if node.type == "identifier" and walk.text(node) != "new"]
    kind: Kind = "function" if walk.local or walk.owner == TOP else "method"
    flags = PROPERTY if signature.type in ("getter_signature", "setter_signature") else 0
    if signature.type in CONSTRUCTORS:
        kind, flags = ("method", STATIC) if len(names) > 1 else ("constructor", 0)
    index = walk.declare(names[-1] if names else None, kind, whole, flags)
    definition = walk.definitions[index]
    if signature.type == "operator_signature" and before:
        definition.name = "operator" + walk.text(before[-1])
    definition.flags |= privacy(definition.name) if kind != "constructor" else 0
    return index


def read_function(walk: DartExtractor, index: int, signature: Node, body: Node | None) -> None:
    """Call it inside the definition. The signature's parent has a constructor's initializers."""
    definition = walk.definitions[index]
    read_generics(walk, index, signature)
    listed = child_of(signature, "formal_parameter_list")
    parts = chains(signature.children)
    if signature.type in CONSTRUCTORS:
        definition.type = _own_instance(walk) if definition.kind == "method" else UNKNOWN
    else:
        definition.type = first_type(walk, parts)
        if any(is_type(chain) and walk.text(chain[0]) == "Future" for chain in parts):
            definition.flags |= ASYNC
    definition.parameters = read_parameters(walk, listed)
    if signature.type == "setter_signature" and definition.parameters:
        definition.type = definition.parameters[0].type
    if signature.type == "redirecting_factory_constructor_signature":
        after = [chain for chain in parts if listed and chain[0].start_byte >= listed.end_byte]
        walk.terms[construction(walk, after, CONSTRUCT)].flags |= SPREAD
    elif signature.type in CONSTRUCTORS:
        _read_initializers(walk, signature)
    elif body is None and not (signature.parent and child_of(signature.parent, "external")):
        definition.flags |= ABSTRACT if definition.kind == "method" else 0
    result = _read_body(walk, body, definition.type)
    if definition.kind == "function" and walk.definitions[index].parent != TOP:
        definition.value = result  # Only a local function's result is inferred.


def _own_instance(walk: DartExtractor) -> int:
    if (holder := walk.enclosing_type()) == TOP:
        return UNKNOWN
    count = len(walk.definitions[holder].generics)
    return walk.apply(
        walk.own_type(holder), [walk.term(GENERIC, holder, (n,)) for n in range(count)]
    )


def _read_body(walk: DartExtractor, body: Node | None, declared: int) -> int:
    returns, walk.returns = walk.returns, declared
    result = last_value(walk, body, declared) or walk.union(walk.results)
    walk.returns = returns
    marker = body.children[0].type if body and body.child_count else ""
    if marker == "async":
        return walk.builtin("Future", result)
    return UNKNOWN if marker in ("async*", "sync*") else result


def _read_initializers(walk: DartExtractor, signature: Node) -> None:
    following = signature.parent and child_of(signature.parent, "initializers", "redirection")
    if following is None:
        return
    # Parameters such as `super.key` are passed on without being written.
    flags = SPREAD if b"super." in (signature.text or b"") else 0
    for entry in walk.parts(following) if following.type == "initializers" else [following]:
        word, name = child_of(entry, "this", "super"), child_of(entry, "identifier")
        if word is None:
            walk.visit(entry)
            continue
        made = walk.superclass if word.type == "super" else _own_instance(walk)
        if name and walk.text(name) != "new":
            callee = walk.member(walk.term(CLASS_OF, made), name, CALL)
        else:
            callee = walk.delegation(word, to_base=False)
            # The first of the bases may be a mixin.
            if word.type == "super" and walk.terms[made].op != GENERIC:
                walk.terms[callee].target = walk.unapplied(made)
        call(walk, callee, entry, flags)


@on("field_initializer")
def visit_field_initializer(walk: DartExtractor, node: Node) -> int:
    field = UNKNOWN
    for chain in named_chains(node):
        if field:
            visit_chain(walk, chain, expected=field)
        elif chain[0].type == "identifier":
            field = walk.member(walk.term(SELF), chain[0], WRITE)
    return UNKNOWN


def read_parameters(walk: DartExtractor, listed: Node | None) -> tuple[Parameter, ...]:
    """They are bound in the scope too."""
    found: list[Parameter] = []
    for part in walk.parts(listed):
        if part.type == "formal_parameter":
            found.append(_read_parameter(walk, part, POSITIONAL_ONLY))
        elif part.type == "optional_formal_parameters":
            found += _read_optional(walk, part)
    walk.scope.update([(parameter.name, parameter.type) for parameter in found])
    return tuple(found)


def _read_optional(walk: DartExtractor, group: Node) -> list[Parameter]:
    found: list[Parameter] = []
    passing = KEYWORD_ONLY if walk.source[group.start_byte] == ord("{") else POSITIONAL_ONLY
    is_required = False
    for chain in chains(group.children):
        head = chain[0]
        if head.type == "formal_parameter":
            is_required = is_required or child_of(head, "required") is not None
            found.append(_read_parameter(walk, head, passing | (0 if is_required else OPTIONAL)))
            is_required = False
        elif head.type == "required":
            is_required = True
        elif head.is_named:
            visit_chain(walk, chain)
    return found


def _read_parameter(walk: DartExtractor, node: Node, flags: int) -> Parameter:
    for annotation in node.named_children:
        if annotation.type == "annotation":
            walk.visit(annotation)
    node = child_of(node, "constructor_param", "super_formal_parameter") or node
    name, declared = child_of(node, "identifier"), first_type(walk, named_chains(node))
    if name is None:
        return Parameter("", declared, flags)
    text = walk.text(name)
    if node.type == "constructor_param":
        field = walk.member(walk.term(SELF), name, WRITE)
        # Callers name a private field's parameter without its underscore.
        text, declared = text.removeprefix("_") if flags & KEYWORD_ONLY else text, declared or field
    elif node.type == "super_formal_parameter":
        declared = declared or walk.step(walk.term(SUPER), text, READ)
    elif listed := child_of(node, "formal_parameter_list"):
        declared = function_type(walk, declared, listed)
    return Parameter(text, declared, flags)


def function_type(walk: DartExtractor, result: int, listed: Node) -> int:
    """In the older form, `int compare(A a, A b)`."""
    scope, walk.scope = walk.scope, walk.scope.copy()
    parameters = read_parameters(walk, listed)
    walk.scope = scope
    return walk.term(FUNCTION, result, tuple([parameter.type for parameter in parameters]))


@on("function_expression")
def visit_lambda(walk: DartExtractor, node: Node) -> int:
    passed = walk.callback_types()
    outer = walk.enter(walk.owner, local=True)
    parameters = read_parameters(walk, child_of(node, "formal_parameter_list"))
    types = [parameter.type or passed(at) for at, parameter in enumerate(parameters)]
    walk.scope.update(zip([parameter.name for parameter in parameters], types, strict=True))
    result = _read_body(walk, node.child_by_field_name("body"), UNKNOWN)
    walk.leave(outer)
    return walk.lambda_value(types, result)


@on("lambda_expression")
def visit_local_function(walk: DartExtractor, node: Node) -> int:
    if signature := child_of(node, "function_signature"):
        index = define_function(walk, signature, node)
        outer = walk.enter(index, local=True)
        read_function(walk, index, signature, node.child_by_field_name("body"))
        walk.leave(outer)
    return UNKNOWN
