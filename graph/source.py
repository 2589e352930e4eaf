"""The text and the syntax of files and definitions, for what the stored facts do not hold.

A file is parsed again only when one of these functions needs its tree.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from ..indexer.base.text import decode
from ..indexer.facts import PARTLY_PARSED
from ..indexer.sources import is_notebook
from .resolve.files import Codebase, File, Node
from .resolve.memo import remembered_once

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

    from ..indexer.syntax import SyntaxTree, Token

_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_LINES_OF_A_CALL = 20
_TREES_KEPT, _SOURCES_KEPT = 16, 200
_GENERATED_NOTICE = r"(?i)do not edit|@generated|auto-?generated"
_LINES_OF_A_NOTICE = 10


class _Source(NamedTuple):
    text: str
    lines: list[str]


def _read(file: File) -> _Source:
    text = decode(file.rules.snapshot.read(file.path) or b"")
    return _Source(text, text.split("\n"))


@remembered_once
def _reader(codebase: Codebase) -> Callable[[File], _Source]:
    """Lines take several times the memory of their file, so only the latest are kept."""
    return lru_cache(_SOURCES_KEPT)(_read)


def _source(file: File) -> _Source:
    return (_reader(file.rules.codebase) or _read)(file)


def source_lines(file: File) -> list[str]:
    return _source(file).lines


def line_of(file: File, line: int) -> str:
    return source_lines(file)[line - 1]


def lines_of(node: Node) -> list[str]:
    """All of a definition, with its decorators."""
    return source_lines(node.file)[node.definition.start - 1 : node.definition.end]


def contains(file: File, text: str) -> bool:
    """A cheap test that spares most files the parse."""
    return text in _source(file).text


def syntax_of(file: File) -> "SyntaxTree":
    """Empty for a file that was left out of the graph, whose parse may crash or never end."""
    if file.facts.problem not in ("", PARTLY_PARSED):
        return _parsed(file.language, "")
    text = _notebook_code(file) if is_notebook(file.path) else _source(file).text
    return _parsed(file.language, text or "")


@remembered_once
def _notebook_code(file: File) -> str:
    from ..indexer.syntax import notebook_code

    return notebook_code(file.rules.snapshot.read_as_saved(file.path) or b"")


@lru_cache(_TREES_KEPT)
def _parsed(language: str, text: str) -> "SyntaxTree":
    from ..indexer.syntax import SyntaxTree  # which loads tree-sitter

    return SyntaxTree(language, text.split("\n"))


def lines_with(file: File, word: str) -> set[int]:
    """The lines that have a word outside comments and documentation."""
    return syntax_of(file).lines_with(word) if contains(file, word) else set()


def is_generated(file: File) -> bool:
    """Whether a comment near its top says so. Only a file with such words there is parsed."""
    head = enumerate(source_lines(file)[:_LINES_OF_A_NOTICE], 1)
    lines = [number for number, text in head if re.search(_GENERATED_NOTICE, text)]
    return any(re.search(_GENERATED_NOTICE, syntax_of(file).comment_on(line)) for line in lines)


def names_in(file: File, name: str) -> "list[SyntaxNode]":
    """Each node of the file that is that name or keyword."""
    return syntax_of(file).names(name) if contains(file, name) else []


def syntax_at(file: File, index: int) -> "SyntaxNode | None":
    """The name of a site. None if the tree lacks it, as in a macro's body or a doc comment."""
    name, line = file.names[index], file.term(index).line
    written = syntax_of(file).names(name, line)
    # Sites have no column, but those of one line come in the order of its text.
    alike = [at for at in file.sites(name) if file.term(at).line == line]
    if len(written) == len(alike) and index in alike:
        return written[alike.index(index)]
    return written[-1] if written else None


def declaration_of(node: Node, kinds: tuple[str, ...]) -> "SyntaxNode | None":
    """The nearest node of one of these kinds around a definition's name."""
    written = syntax_of(node.file).names(node.name, node.definition.line) if node.name else []
    found = written[0] if written else None
    while found and found.type not in kinds:
        found = found.parent
    return found


def tokens_of(node: Node) -> "list[Token]":
    """All of a definition, with its decorators."""
    return syntax_of(node.file).tokens(node.definition.start, node.definition.end)


def words_of(node: Node) -> list[str]:
    return [token.text for token in tokens_of(node)]


def structure_of(tokens: "list[Token]") -> list[tuple[str, int, int]]:
    """Equal for two pieces of code that differ only in layout.

    Each token has its place in the tree, since indentation and line breaks can decide that.
    """
    found: list[tuple[str, int, int]] = []
    for token, following in zip_longest(tokens, tokens[1:]):
        ends_list = not following or (following.text in _CLOSING and following.line > token.line)
        if token.text != "," or not ends_list:
            found.append((token.text, token.parent.kind_id, token.depth - tokens[0].depth))
    return found


def modifiers_of(node: Node) -> list[str]:
    """The tokens before a definition's name, outside brackets."""
    found = node.definition
    tokens = syntax_of(node.file).tokens(found.start, found.line)
    words: list[str] = []
    for token in outside_brackets(tokens):
        if token.text == node.name and token.line == found.line:
            break
        words = [] if token.text in (";", "}") else [*words, token.text]
    return words


def header_of(node: Node) -> list[str]:
    """A type's tokens up to its body, without what stands in parentheses."""
    words = [token.text for token in outside_brackets(tokens_of(node), ("(",), (")",))]
    named = words.index(node.name) if node.name in words else 0
    return words[: words.index("{", named)] if "{" in words[named:] else words


def outside_brackets(
    tokens: "Iterable[Token]",
    opening: tuple[str, ...] = ("(", "["),
    closing: tuple[str, ...] = (")", "]"),
) -> "list[Token]":
    """The outermost brackets themselves are kept."""
    kept: list[Token] = []
    depth = 0
    for token in tokens:
        if token.text in closing:
            depth = max(depth - 1, 0)
        if not depth:
            kept.append(token)
        if token.text in opening:
            depth += 1
    return kept


def parenthesised(tokens: "list[Token]", name: str, line: int) -> "list[Token]":
    """The parameters or arguments that follow a name on some line, without their parentheses."""
    on_line = [at for at, token in enumerate(tokens) if token.line == line]
    named = [at for at in on_line if tokens[at].text == name]
    opened = [at for at in on_line if named and at > named[0] and tokens[at].text == "("]
    if not opened:
        return []
    depth = 0
    for at in range(opened[0], len(tokens)):
        depth += (tokens[at].text in _OPENING) - (tokens[at].text in _CLOSING)
        if not depth:
            return tokens[opened[0] + 1 : at]
    return []


def parameters_of(node: Node) -> "list[Token]":
    """As written, with the defaults that the facts do not hold."""
    return parenthesised(tokens_of(node), node.name, node.definition.line)


def arguments_of(file: File, call: int) -> "list[Token]":
    line = file.term(call).line
    tokens = syntax_of(file).tokens(line, line + _LINES_OF_A_CALL)
    return parenthesised(tokens, file.names[call], line)
