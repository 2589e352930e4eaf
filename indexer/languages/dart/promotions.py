"""Dart: a local that passed an `is` test has the tested type."""

from .chains import Chain, named_chains
from .extractor import DartExtractor


def promote(walk: DartExtractor, condition: Chain, is_true: bool) -> None:
    """Change the scope to what holds once a visited condition had this outcome."""
    if len(condition) != 1:
        return
    node = condition[0]
    if node.type == "type_test_expression":
        subject, test = named_chains(node)[0], node.children[-1]
        name = walk.text(subject[0])
        is_negated = walk.source.startswith(b"is!", test.start_byte)
        if len(subject) == 1 and is_negated != is_true and walk.scope.get(name, -1) >= 0:
            walk.scope[name] = walk.tested.get(node.id) or walk.scope[name]
        return
    is_negation = node.type == "unary_expression" and walk.source[node.start_byte] == ord("!")
    all_agree = "logical_and_expression" if is_true else "logical_or_expression"
    if is_negation or node.type in (all_agree, "parenthesized_expression"):
        for part in named_chains(node):
            promote(walk, part, is_true != is_negation)
