"""What a function gives, and what a call does with it, as far as awaiting goes."""

import re
from typing import TYPE_CHECKING, Literal

from ...indexer.facts import ASYNC, AWAITED, CALL, TYPE_KINDS
from ..languages import checks_for
from ..languages.common.checks import LanguageChecks, descendants
from ..resolve import flow, generics
from ..resolve.files import File, Node
from ..resolve.values import Function, Instance, Tuple, options
from ..source import declaration_of, syntax_at, syntax_of, words_of
from .pairing import term_text

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

# "value" is any use that needs the result itself. "stored" is any that is not known.
ResultUse = Literal["awaited", "dropped", "returned", "returned by lambda", "value", "stored"]

# Patterns for names, mostly those of types.
_AWAITABLE = re.compile(r"Promise|Future|Task|Await|Coroutine|Deferred|Thenable|Async")
_ASYNCHRONY = re.compile(r"(?i)async|fetch|await|promise|future|^task$|^then$|executor|^submit$")
_OPEN_TYPE = re.compile(
    r"|[A-Z]|T[A-Z_]\w*|_T\w*|[aA]ny|unknown|[oO]bject|dynamic|ReturnType|Pin|Box"
)
_YIELDED = re.compile(r"Iter|Generator|Enumerable")
_COLLECTIONS = ("list", "array", "tuple", "set", "comprehension", "generator")  # in names of kinds


# What a function gives


def _body(node: Node) -> "list[SyntaxNode]":
    """The syntax of a function, without that of the functions inside it."""
    kinds = checks_for(node.file).function_kinds
    written = declaration_of(
        node, (*kinds, "variable_declarator", "pair", "public_field_definition")
    )
    written = next((each for each in descendants(written) if each.type in kinds), None)
    return list(descendants(written, stop_at=kinds))


def results_of(node: Node) -> "list[SyntaxNode]":
    """The expressions that a function returns."""
    uses = checks_for(node.file).value_uses
    found: list[SyntaxNode] = []
    for position, part in enumerate(_body(node)):
        is_inner = position and part.type in checks_for(node.file).function_kinds
        if uses.get(part.type) == "returned" and part.named_children and not is_inner:
            last = part.named_children[-1]
            if "statement" not in last.type and "block" not in last.type:
                found.append(last)
    return found


def is_generator(node: Node) -> bool:
    written = term_text(node.file, node.definition.type)
    may_yield = not written or _YIELDED.search(written)
    return bool(may_yield) and any(part.type == "yield" for part in _body(node))


def returns_the_same(old: Node, new: Node) -> bool:
    """Had its result been one to await, it would now have to be awaited twice."""
    before, after = ([syntax_of(n.file).text(each) for each in results_of(n)] for n in (old, new))
    flattens = checks_for(new.file).awaiting != "to run"
    return not flattens and before == after and _returns_a_call(old)


def _returns_a_call(node: Node) -> bool:
    kinds = checks_for(node.file).call_kinds
    return any(each.type in kinds for result in results_of(node) for each in descendants(result))


def declares_awaitable(node: Node) -> bool:
    """The facts may hold only what the written type gives once it is awaited."""
    function = _body(node)[:1]
    written = function[0].child_by_field_name("return_type") if function else None
    texts = (term_text(node.file, node.definition.type), syntax_of(node.file).text(written))
    return any(map(_AWAITABLE.search, texts))


def returns_plain_value(node: Node) -> bool:
    """A function that is not async can still return something to await."""
    definition = node.definition
    if declares_awaitable(node) or is_generator(node):
        return False
    if not (definition.type or definition.value or _returns_a_call(node)):
        return True
    values = options(flow.declared(node))
    if values and all(type(value) in (Instance, Tuple, Function) for value in values):
        return not any(type(v) is Instance and _AWAITABLE.search(v.node.name) for v in values)
    if (results := results_of(node)) and all(_builds_plain(node.file, each) for each in results):
        return True
    # What it gives is not known, so it must be written, or stand where nothing is asynchronous.
    return _names_plain_type(node) or not _has_asynchrony(node.file)


def _builds_plain(file: File, result: "SyntaxNode") -> bool:
    is_built = result.child_count > 1 and result.children[0].type == "new"
    return is_built and not _AWAITABLE.search(syntax_of(file).text(result.children[1]))


def _names_plain_type(node: Node) -> bool:
    written = node.definition.type
    name = node.file.names[written] or generics.type_name(flow.evaluate(node.file, written))
    if not node.definition.type or _OPEN_TYPE.fullmatch(name):
        return False
    aliases = [found for found in node.file.rules.defined(name) if found.kind not in TYPE_KINDS]
    return not any(_AWAITABLE.search(word) for alias in aliases for word in words_of(alias))


def _has_asynchrony(file: File) -> bool:
    if any(definition.flags & ASYNC for definition in file.definitions):
        return True
    return any(
        file.term(at).flags & AWAITED or _ASYNCHRONY.search(file.names[at]) for at in file.sites()
    )


# What a call does with it


def call_at(file: File, index: int) -> "SyntaxNode | None":
    kinds = checks_for(file).call_kinds
    node = syntax_at(file, index) if file.term(index).role == CALL else None
    for _ in range(4):  # the name, a path or member, its type arguments, and the call
        if node is None or node.type in kinds:
            return node
        node = node.parent
    return None


def result_use(file: File, index: int) -> ResultUse:
    call = call_at(file, index)
    return _use_of(file, call, follow=True) if call else "stored"


def _use_of(file: File, value: "SyntaxNode", follow: bool) -> ResultUse:
    """With `follow`, a value that is put in a variable has the uses of that variable."""
    language, tree = checks_for(file), syntax_of(file)
    if (parent := value.parent) is None:
        return "stored"
    use = _parent_use(language, parent, value)
    if use == "forwarded":
        return _use_of(file, parent, follow)
    if use == "member":
        name = tree.text(parent.named_children[-1])
        return "awaited" if re.fullmatch(language.awaitable_members, name) else "value"
    if use == "assigned":
        return _use_of_variable(file, parent) if follow else "stored"
    if use == "returned":
        return "returned by lambda" if _is_in_lambda(file, parent) else "returned"
    if use in ("awaited", "dropped"):
        return use
    if use == "operand":
        return "value"
    return "awaited" if _is_passed_to_be_awaited(file, parent) else "stored"


def _parent_use(language: LanguageChecks, parent: "SyntaxNode", child: "SyntaxNode") -> str | None:
    field = parent.field_name_for_child(parent.children.index(child))
    before = child.prev_sibling.type if child.prev_sibling else ""
    keys = (f"{parent.type}.{field}", f"{parent.type}.{before}", parent.type)
    return next((language.value_uses[key] for key in keys if key in language.value_uses), None)


def _use_of_variable(file: File, assignment: "SyntaxNode") -> ResultUse:
    language, tree = checks_for(file), syntax_of(file)
    target = next(each for each in assignment.named_children if each.type != "mutable_specifier")
    if "pattern" in target.type:  # it is taken apart
        return "value"
    if target.type != "identifier":
        return "stored"
    scope = assignment
    while scope.parent and scope.type not in language.function_kinds:
        scope = scope.parent
    later = [
        node
        for node in tree.names(tree.text(target))
        if assignment.end_byte <= node.start_byte < scope.end_byte and node.type == "identifier"
    ]
    uses = {_use_of(file, node, follow=False) for node in later if not _is_member_name(node)}
    telling: tuple[ResultUse, ...] = ("awaited", "value", "returned")
    for use in telling:
        if use in uses:
            return use
    return "stored"


def _is_member_name(node: "SyntaxNode") -> bool:
    return node.prev_sibling is not None and node.prev_sibling.type == "."


def _is_in_lambda(file: File, node: "SyntaxNode | None") -> bool:
    """Whether the nearest function around is one that the facts do not hold as a definition."""
    while node and node.type not in checks_for(file).function_kinds:
        node = node.parent
    if node is None or node.child_by_field_name("name"):
        return False
    return node.parent is None or node.parent.type != "variable_declarator"


def _is_passed_to_be_awaited(file: File, holder: "SyntaxNode | None") -> bool:
    """As an argument of `Promise.all` or the like, alone or in a collection."""
    language = checks_for(file)
    while holder and language.value_uses.get(holder.type) != "passed":
        if not any(word in holder.type for word in (*_COLLECTIONS, "splat", "spread", "argument")):
            return False
        holder = holder.parent
    call = holder.parent if holder else None
    if call is None:
        return False
    names = [each for each in descendants(call.children[0]) if not each.child_count][-1:]
    if call.parent and language.value_uses.get(call.parent.type) == "member":
        names.append(call.parent.named_children[-1])  # as in `expect(call).resolves`
    return any(re.fullmatch(language.awaiting_functions, syntax_of(file).text(n)) for n in names)


def is_iterated_plainly(file: File, index: int) -> bool | None:
    """For a call of a generator: False in an asynchronous loop, None if it is in no loop."""
    call = call_at(file, index)
    if call is None or (parent := call.parent) is None:
        return None
    signs = {child.type for child in parent.children}
    if not signs.isdisjoint(("async", "await")):
        return False
    is_operand = _parent_use(checks_for(file), parent, call) == "operand"
    return True if is_operand or {"yield", "from"} <= signs else None
