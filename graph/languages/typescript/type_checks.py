"""TypeScript: an object literal has each required field, and `never` makes a switch exhaustive."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...resolve.files import File, Node
from ...source import contains, declaration_of, syntax_of
from ..common.checks import descendants
from ..common.exemptions import Exemption, Risk
from ..common.type_checks import (
    UNCHECKED_MATCH,
    Cases,
    Choices,
    Omission,
    TypeChecks,
    around,
    expression_at,
    last_name,
    parts,
)
from .checks import TAGS, TypeScriptChecks
from .choices import choices_in, lines_passing

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

SPREAD_FIELDS = Exemption("spread-fields", "a spread or a computed key may supply it", Risk.LOW)

_FUNCTIONS = TypeScriptChecks.function_kinds
_MAY_BE_NOTHING = re.compile(
    r"\b(undefined|void|any|unknown|Maybe|Optional|ReactNode|\w*Generator)\b"
)
_NEVER = re.compile(r"(?::|\bsatisfies) never\b|\b(?:assert|ensure)(?:Never|Unreachable)\(")


class TypeScriptTypeChecks(TypeChecks):
    declarations = ("variable_declarator",)
    returns = ("return_statement",)
    arguments = ("arguments",)
    lambdas = ("arrow_function", "function_expression")
    matches = ("switch_statement", "generic_type")
    narrows = True

    def is_required(self, field: Node) -> bool:
        names = syntax_of(field.file).names(field.name, field.definition.line)
        written = [name.parent for name in names if name.parent]
        declared = [each for each in written if each.type == "property_signature"]
        return bool(declared) and all(sign.type != "?" for d in declared for sign in d.children)

    def omissions(self, file: File, index: int, field: Node) -> Iterator[Omission]:
        written = expression_at(file, index)
        for value in _values_of(file, written) if written else ():
            yield from _omission(file, index, value, field)

    def typed_parameter(self, file: File, index: int) -> int | None:
        written = expression_at(file, index)
        annotation = written.parent if written else None
        parameter = annotation.parent if annotation else None
        if not parameter or not annotation or annotation.type != "type_annotation":
            return None
        declared = parts(parameter.parent, "required_parameter", "optional_parameter")
        listed = [each for each in declared if each.children[0].type != "this"]
        function = parameter.parent.parent if parameter.parent else None
        if not function or parameter not in listed:
            return None
        return listed.index(parameter) if function.type in _FUNCTIONS else None

    def argument_omissions(
        self, file: File, call: int, position: int, field: Node
    ) -> Iterator[Omission]:
        if position == 0 and (tag := _tag_at(file, call)):
            yield from _omitted_prop(file, call, tag, field)
        written = expression_at(file, call)
        passed = parts(written.child_by_field_name("arguments")) if written else []
        if position < len(passed) and all(a.type != "spread_element" for a in passed[:position]):
            yield from _omission(file, call, passed[position], field)

    def variants(self, node: Node) -> list[str]:
        """A union has its strings as variants, or those that tell its object types apart."""
        if node.kind != "type":
            return super().variants(node)
        written = declaration_of(node, ("type_alias_declaration",))
        waiting = [written and written.child_by_field_name("value")]
        for each in waiting:  # It grows with the unions inside.
            waiting += parts(each) if each and each.type == "union_type" else []
        tags = [_tags(node.file, each) for each in waiting if each and each.type != "union_type"]
        shared = [key for key in tags[0] if all(key in each for each in tags)] if tags else []
        return [each[shared[0]] for each in tags] if shared else []

    def choices(self, file: File) -> dict[tuple[str, ...], Choices]:
        return choices_in(file)

    def lines_passing(self, file: File, index: int, name: str, value: str) -> list[int]:
        if not contains(file, value):
            return []
        return lines_passing(file, _tag_at(file, index) or expression_at(file, index), name, value)

    def cases(self, file: File, match: "SyntaxNode") -> Cases | None:
        if match.type != "switch_statement":
            return _record_keys(file, match)
        body = match.child_by_field_name("body")
        tested = [each.child_by_field_name("value") for each in parts(body, "switch_case")]
        names = frozenset(_variant_name(file, each) for each in tested)
        if not (defaults := parts(body, "switch_default")):
            return Cases(match, names, None if _must_return(file, match) else UNCHECKED_MATCH)
        text = syntax_of(file).text(defaults[0])
        return Cases(match, names) if _NEVER.search(text) and "as never" not in text else None


def _variant_name(file: File, written: "SyntaxNode | None") -> str:
    if written and written.type == "computed_property_name":
        written = parts(written)[0]
    if written and written.type == "string":
        return syntax_of(file).text(written)[1:-1]
    return last_name(file, written)


def _tags(file: File, member: "SyntaxNode") -> dict[str, str]:
    """By field, the strings that a member of a union is known by. A string has itself under ""."""
    tree, body = syntax_of(file), member
    if member.type == "literal_type":
        strings = parts(member, "string")
        return {"": _variant_name(file, strings[0])} if strings else {}
    for node in file.defined(tree.text(member))[:1]:
        written = declaration_of(node, ("type_alias_declaration", "interface_declaration"))
        body = parts(written)[-1] if written else member
    return {
        tree.text(field.child_by_field_name("name")): _variant_name(file, string)
        for field in parts(body, "property_signature")
        for literal in parts(field.child_by_field_name("type"), "literal_type")
        for string in parts(literal, "string")
    }


def _must_return(file: File, switch: "SyntaxNode") -> bool:
    """Whether it ends a function whose written result leaves no room for `undefined`."""
    block = switch.parent
    function = block.parent if block and parts(block)[-1] == switch else None
    written = function.child_by_field_name("return_type") if function else None
    return written is not None and not _MAY_BE_NOTHING.search(syntax_of(file).text(written))


def _record_keys(file: File, written: "SyntaxNode") -> Cases | None:
    """`Record<Mode, string>` needs a key for each variant."""
    arguments = parts(written.child_by_field_name("type_arguments"))
    is_record = last_name(file, written) == "Record" and arguments
    values = _values_of(file, written) if is_record else []
    if len(values) != 1 or values[0].type != "object":
        return None
    names = frozenset(_variant_name(file, key) for key in _keys(values[0]))
    return Cases(values[0], names, subject=last_name(file, arguments[0]))


def _keys(literal: "SyntaxNode") -> "list[SyntaxNode]":
    entries = parts(literal)
    return [e.child_by_field_name("key") or e.child_by_field_name("name") or e for e in entries]


def _values_of(file: File, written: "SyntaxNode") -> "list[SyntaxNode]":
    """The expressions that a written type describes."""
    parent = written.parent
    if parent is None:
        return []
    if parent.type == "array_type":
        arrays = [each for each in _values_of(file, parent) if each.type == "array"]
        return [item for each in arrays for item in parts(each)]
    if parent.type == "generic_type":
        return _values_of(file, parent)
    if parent.type == "satisfies_expression":
        return parts(parent)[:1]
    if parent.type == "type_arguments" and parent.parent and len(parts(parent)) == 1:
        is_promised = last_name(file, parent.parent) == "Promise"
        return _values_of(file, parent.parent) if is_promised else []
    if parent.type != "type_annotation" or not (typed := parent.parent):
        return []
    if typed.type not in _FUNCTIONS:
        value = typed.child_by_field_name("value")
        return [value] if value else []
    return _returned_by(typed)


def _returned_by(function: "SyntaxNode") -> "list[SyntaxNode]":
    body = function.child_by_field_name("body")
    if body and body.type != "statement_block":
        return [body]
    returns = [n for n in descendants(body, stop_at=_FUNCTIONS) if n.type == "return_statement"]
    return [value for each in returns for value in parts(each)]


def _omission(file: File, index: int, value: "SyntaxNode", field: Node) -> Iterator[Omission]:
    tree = syntax_of(file)
    while value.type == "parenthesized_expression" and parts(value):
        value = parts(value)[0]
    if value.type != "object":
        return
    keys = _keys(value)
    if field.name in [tree.text(key).strip("\"'") for key in keys]:
        return
    unknown = [key for key in keys if key.type in ("spread_element", "computed_property_name")]
    if not any(_spreads_own_type(file, each, field) for each in unknown):
        yield Omission(index, SPREAD_FIELDS if unknown else None)


def _tag_at(file: File, index: int) -> "SyntaxNode | None":
    """The JSX tag whose name a site is. A closing tag is no site, but may stand on its line."""
    names = syntax_of(file).names(file.names[index], file.term(index).line)
    tags = [name.parent for name in names if name.parent and name.parent.type in TAGS]
    return tags[0] if len(tags) == 1 else None


def _omitted_prop(file: File, index: int, tag: "SyntaxNode", field: Node) -> Iterator[Omission]:
    given = [syntax_of(file).text(parts(each)[0]) for each in parts(tag, "jsx_attribute")]
    if tag.type == "jsx_opening_element":
        given.append("children")
    if field.name not in given:
        yield Omission(index, SPREAD_FIELDS if parts(tag, "jsx_expression") else None)


def _spreads_own_type(file: File, spread: "SyntaxNode", field: Node) -> bool:
    """Whether it spreads a parameter that has the field's type."""
    tree, holder = syntax_of(file), field.qualified.rpartition(".")[0]
    wanted = f"{tree.text(spread).removeprefix('...')}: {holder}"
    lists = [each.child_by_field_name("parameters") for each in around(spread, _FUNCTIONS)]
    return any(tree.text(each) == wanted for listed in lists for each in parts(listed))


TYPE_CHECKS = TypeScriptTypeChecks()
