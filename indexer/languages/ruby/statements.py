"""Ruby: control flow and patterns."""

from tree_sitter import Node

from ...facts import CONDITIONAL, GUARDED, TYPE, UNKNOWN
from ..common.extractor import on
from .assignments import bind_target
from .extractor import CONSTANTS, RubyExtractor


@on("program", "body_statement", "block_body", "then", "else", "begin", "do", "in")
@on("parenthesized_statements")
def visit_statements(walk: RubyExtractor, node: Node) -> int:
    parts, guard, value = node.named_children, walk.guard, UNKNOWN
    may_rescue = node.type in ("body_statement", "block_body", "begin")
    if may_rescue and any(_catches_misuse(walk, part) for part in parts[-3:]):
        walk.guard = GUARDED
    previous = None
    for part in parts:
        kind = part.type
        if kind == "rescue":
            value = walk.union((value, walk.conditionally([part])))
        elif kind in ("ensure", "heredoc_body"):
            walk.descend(part)
        elif kind != "comment":
            if previous == "call" and value == len(walk.terms) - 1:
                walk.mark_call(value)
            value, previous = walk.handlers[part.kind_id](walk, part), kind
    walk.guard = guard
    return value


def _catches_misuse(walk: RubyExtractor, node: Node) -> bool:
    if node.type != "rescue":
        return False
    caught = node.child_by_field_name("exceptions")
    errors = ("NameError", "NoMethodError", "ArgumentError", "LoadError")
    return caught is not None and any(error in walk.text(caught) for error in errors)


@on("rescue")
def visit_rescue(walk: RubyExtractor, node: Node) -> int:
    listed = walk.parts(node.child_by_field_name("exceptions"))
    caught = walk.union([walk.visit_as(error, TYPE) for error in listed])
    for variable in walk.parts(node.child_by_field_name("variable")):
        bind_target(walk, variable, caught or walk.builtin("Exception"), node)
    return walk.visit(node.child_by_field_name("body"))


@on("if", "unless", "elsif", "conditional", "if_modifier", "unless_modifier")
def visit_branch(walk: RubyExtractor, node: Node) -> int:
    condition, field = node.child_by_field_name("condition"), node.child_by_field_name
    saved, text = (walk.conditional, walk.guard), walk.text(condition or node)
    walk.visit(condition)
    walk.conditional = CONDITIONAL
    if "defined?" in text or "respond_to?" in text or "VERSION" in text:
        walk.guard = GUARDED
    body = field("consequence") or field("body")
    subject, tested = _type_test(walk, condition) if "_a?" in text or "_of?" in text else ("", 0)
    before = walk.scope.copy()
    is_negated = node.type.startswith("unless")
    value = _visit_narrowed(walk, subject, UNKNOWN if is_negated else tested, body)
    taken, walk.scope = walk.scope, dict.fromkeys(walk.scope, UNKNOWN) | before
    other = walk.visit(field("alternative"))
    walk.merge(taken)
    if (
        is_negated
        and tested
        and body
        and walk.text(body).strip().startswith(("return", "retry", "raise"))
    ):
        walk.scope[subject] = tested
    walk.conditional, walk.guard = saved
    return walk.union((value, other))


def _type_test(walk: RubyExtractor, condition: Node | None) -> tuple[str, int]:
    """The local and the class of `x.is_a?(Foo)`."""
    parts = walk.parts(condition) if condition and condition.type == "call" else []
    if len(parts) != 3 or walk.text(parts[1]) not in ("is_a?", "kind_of?", "instance_of?"):
        return "", UNKNOWN
    if (subject := walk.text(parts[0])) not in walk.scope:
        return "", UNKNOWN
    classes = [part for part in walk.parts(parts[2]) if part.type in CONSTANTS]
    first = len(walk.terms)
    tested = walk.union([walk.visit_as(part, TYPE) for part in classes])
    walk.drop_sites(first)
    return subject, tested


def _visit_narrowed(walk: RubyExtractor, subject: str, tested: int, body: Node | None) -> int:
    if not tested or subject not in walk.scope:
        return walk.visit(body)
    before, walk.scope[subject] = walk.scope[subject], tested
    value = walk.visit(body)
    if walk.scope[subject] == tested:
        walk.scope[subject] = before
    return value


@on("case", "case_match")
def visit_case(walk: RubyExtractor, node: Node) -> int:
    subject, values = node.child_by_field_name("value"), []
    walk.visit(subject)
    arms = walk.parts(node)[1:] if subject else walk.parts(node)
    for arm in arms:
        before, body, tested = walk.scope.copy(), arm.child_by_field_name("body"), []
        for pattern in arm.children_by_field_name("pattern"):
            inner = walk.parts(pattern) if pattern.type == "pattern" else []
            if inner and inner[0].type in CONSTANTS and not walk.text(inner[0]).isupper():
                tested.append(walk.visit_as(inner[0], TYPE))
            elif inner:
                walk.visit(pattern)
            else:
                _bind_pattern(walk, pattern)
        walk.visit(arm.child_by_field_name("guard"))
        name = walk.text(subject) if subject else ""
        body = body if arm.type in ("when", "in_clause") else arm
        values.append(_visit_narrowed(walk, name, walk.union(tested), body))
        walk.merge(before)
    return walk.union(values)


@on("match_pattern", "test_pattern")
def visit_matching(walk: RubyExtractor, node: Node) -> int:
    walk.visit(node.child_by_field_name("value"))
    if pattern := node.child_by_field_name("pattern"):
        _bind_pattern(walk, pattern)
    return UNKNOWN


def _bind_pattern(walk: RubyExtractor, node: Node) -> None:
    kind, parts = node.type, walk.parts(node)
    if kind == "identifier" or (kind == "keyword_pattern" and len(parts) == 1):
        walk.scope[walk.text(node).rstrip(":")] = UNKNOWN
    elif kind == "as_pattern" and parts[0].type in CONSTANTS:
        walk.scope[walk.text(parts[-1])] = walk.visit_as(parts[0], TYPE)
    elif kind.endswith(("_pattern", "_parameter")) and "reference" not in kind:
        for part in parts:
            _bind_pattern(walk, part)
    else:
        walk.visit(node)


@on("for")
def visit_for(walk: RubyExtractor, node: Node) -> int:
    element = walk.item(walk.visit(node.child_by_field_name("value")), 0)
    if target := node.child_by_field_name("pattern"):
        bind_target(walk, target, element, node)
    walk.visit(node.child_by_field_name("body"))
    return UNKNOWN


@on("return")
def visit_return(walk: RubyExtractor, node: Node) -> int:
    values = [walk.visit(part) for listed in walk.parts(node) for part in walk.parts(listed)]
    walk.results += values if len(values) == 1 else []
    return UNKNOWN
