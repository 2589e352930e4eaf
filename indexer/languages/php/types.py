"""PHP: names, and types as they are written in code and in PHPDoc comments."""

import re
from typing import NamedTuple

from tree_sitter import Node

from ...facts import (
    BOUND,
    CALL,
    CLASS_OF,
    CONSTRUCT,
    DEFINITION,
    FUNCTION,
    MEMBER,
    NAME,
    NAMESPACE,
    READ,
    REFER,
    SELF,
    TOP,
    TUPLE,
    TYPE,
    UNKNOWN,
)
from ..common.branching import Branching
from ..common.extractor import on

_TAG = re.compile(
    r"@(?:phpstan-|psalm-)?(var|param|return|template|extends|implements|use)"
    r"(?:-covariant|-contravariant)?[ \t]+((?:[^@\n]|\n(?![ \t]*\*?[ \t]*[@/]))*)"
)
_TOKEN = re.compile(r"""\s*(?:\n\s*\*\s*)?(\$?\\?\w[\w\\-]*|'[^']*'|"[^"]*"|\[\]|\.\.\.|::|\S)""")
_MARGIN = re.compile(r"\n[ \t]*\*")
_CLOSERS = {"<": ">", "{": "}", "(": ")"}
_ARRAYS = ("array", "list", "iterable", "non-empty-array", "non-empty-list")
_SCALARS = frozenset(
    "string int integer float double bool boolean true false null void never mixed object "  # noqa: SIM905
    "resource callable scalar numeric".split()
)


class Tag(NamedTuple):
    word: str
    text: str
    line: int


class PhpTypes(Branching):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.namespace = ""
        # ("", "function" or "const"; alias) -> the import's term and the full, dotted name.
        self.used: dict[tuple[str, str], tuple[int, str]] = {}
        self.class_index = TOP
        self.parent_class = UNKNOWN

    # Names

    @on("name", "qualified_name", "relative_name", "relative_scope", role=True)
    def bare_name(self, node: Node, role: int = READ) -> int:
        space = "function" if role in (CALL, REFER) else "const" if role == READ else ""
        return self.written_name(self.text(node), node.start_point[0] + 1, role, space)

    def written_name(self, name: str, line: int, role: int, space: str = "") -> int:
        if "\\" in name:
            first, *middle, last = name.split("\\")
            if first == "namespace":
                first = self.namespace
            elif used := self.used.get(("", first)):
                first = used[1]
            elif first:
                middle, first = [first, *middle], self.namespace
            return self.inside(".".join(filter(None, [first, *middle])), last, line, role)
        if used := self.used.get((space, name)):
            return self.site(BOUND, name, line, role, used[0])
        if space:  # only functions and constants fall back on the global namespace
            return self.site(NAME, name, line, role)
        if name in ("self", "static", "parent", "$this"):
            return self.own_class(name, line, role)
        return self.scope.get(name) or self.inside(self.namespace, name, line, role)

    def inside(self, namespace: str, name: str, line: int, role: int) -> int:
        if not (holder := self._shared.get(key := (NAMESPACE, namespace))):
            holder = self._shared[key] = self.term(NAMESPACE)
            self.names[holder] = namespace
        return self.site(MEMBER, name, line, role, holder)

    def own_class(self, word: str, line: int, role: int) -> int:
        if self.class_index == TOP:
            return self.with_role(UNKNOWN, role)
        if word == "parent":
            return self.site(BOUND, word, line if role == CONSTRUCT else 0, role, self.parent_class)
        if role != CONSTRUCT:
            return self.term(SELF)
        return self.site(BOUND, word, line, role, self.term(DEFINITION, self.class_index))

    # Types in code

    @on("named_type", "optional_type", "union_type", "intersection_type", "type_list")
    @on("disjunctive_normal_form_type")
    def native_type(self, node: Node) -> int:
        return self.union([self.visit_as(part, TYPE) for part in node.named_children])

    def array_of(self, element: int) -> int:
        return element and self.builtin("_Array", UNKNOWN, element)

    # Types in comments

    def tags(self, comment: Node | None) -> list[Tag]:
        if comment is None or comment.type != "comment" or "@" not in (text := self.text(comment)):
            return []
        first = comment.start_point[0] + 1
        return [
            Tag(tag[1], _MARGIN.sub("\n", tag[2]), first + text.count("\n", 0, tag.start()))
            for tag in _TAG.finditer(text)
        ]

    def tag_type(self, tag: Tag) -> tuple[int, str]:
        """The type that a tag starts with, and the variable that follows it."""
        tokens = _TOKEN.findall(tag.text)[::-1]
        if tag.word != "return" and tokens and tokens[-1][0] == "$":  # `@var $name Type`
            name = tokens.pop()
            return self.doc_type(tokens, tag.line) if tag.word == "var" else UNKNOWN, name
        value = self.doc_type(tokens, tag.line)
        return value, next((token for token in tokens[:-4:-1] if token[0] == "$"), "")

    def doc_type(self, tokens: list[str], line: int) -> int:
        """The tokens are reversed, and consumed."""
        alternatives = [self.doc_atom(tokens, line)]
        while tokens[-1:] in (["|"], ["&"]) and tokens.pop():
            alternatives.append(self.doc_atom(tokens, line))
        return self.union(alternatives)

    def doc_atom(self, tokens: list[str], line: int) -> int:
        if tokens[-1:] == ["?"]:
            tokens.pop()
        if not tokens or (tokens[-1][0] == "$" and tokens[-1] != "$this"):
            return UNKNOWN
        word = "" if tokens[-1] == "(" else tokens.pop()
        is_callable = word.lstrip("\\") in ("callable", "Closure")
        opens = ("<", "{", "(") if is_callable or not word else ("<", "{")
        opener = tokens.pop() if tokens and tokens[-1] in opens else ""
        inner = self.doc_list(tokens, _CLOSERS[opener], line) if opener else []
        if is_callable:
            returns = tokens[-1:] == [":"] and tokens.pop()
            result = self.doc_atom(tokens, line) if returns else UNKNOWN
            value = self.term(FUNCTION, result, tuple(inner))
        elif opener == "{":
            value = self.term(TUPLE, arguments=tuple(inner))
        elif not word:
            value = self.union(inner)
        else:
            value = self.doc_name(word, inner, line)
        while tokens[-1:] == ["[]"] and tokens.pop():
            value = self.array_of(value)
        if tokens[-1:] == ["::"]:  # the values of constants
            del tokens[-2:]
            return UNKNOWN
        return value

    def doc_list(self, tokens: list[str], closer: str, line: int) -> list[int]:
        found: list[int] = []
        while tokens and tokens[-1] != closer:
            is_keyed = tokens[-2:-1] == [":"] or tokens[-3:-1] == [":", "?"]
            while is_keyed and tokens.pop() != ":":
                pass
            found.append(self.doc_type(tokens, line))
            while tokens and tokens[-1] != closer and tokens.pop() != ",":
                pass
        del tokens[-1:]
        return found

    def doc_name(self, word: str, arguments: list[int], line: int) -> int:
        if word in _ARRAYS:
            return self.array_of(arguments[-1]) if arguments else UNKNOWN
        if word == "class-string" and arguments:
            return self.term(CLASS_OF, arguments[0])
        if word in _SCALARS or "-" in word or not (word[0].isalpha() or word[0] in "\\_$"):
            return UNKNOWN
        value = self.written_name(word, line, TYPE)
        if len(arguments) == 1 and word.lstrip("\\") in ("Traversable", "Iterator", "Generator"):
            arguments = [UNKNOWN, *arguments]
        return self.apply(value, arguments) if arguments else value
