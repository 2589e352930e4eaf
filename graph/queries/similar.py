"""Functions that resemble one: by structure, by what they call, and by their names."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from ...indexer.base.errors import UserError
from ...indexer.facts import CALLABLE_KINDS, DECLARATION, MEMBER, NAME, TOP, is_symbol
from ..resolve.files import Codebase, File, Node
from ..source import source_lines
from .nearby import nearest_mentioning

_TOKEN = re.compile(r'''"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S''')
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_CONTROL = (
    "and await break case catch continue defer do elif else end except finally for foreach go "
    "guard if in is loop match new not or raise range return switch throw try unless when while "
    "with yield"
)
_KEYWORDS = frozenset(_CONTROL.split())
_STRUCTURE_WEIGHT, _CALLEES_WEIGHT, _NAMES_WEIGHT = 0.5, 0.3, 0.2
_COMPARED = 60  # candidates whose text is read
_NEAR_NAMES, _NEAR_FILES = 3, 8
_COMMENT = re.compile(r"\s*(//|/\*|\*/|\* |\*$|# |#$)")
_FILES_BESIDE = 40
_RARE_NAME_POINTS = 1000  # shared among the files that have the name
_NAMESAKE_POINTS = 1 + _RARE_NAME_POINTS // 2
LEAST_SCORE = 55


class SimilarNode(NamedTuple):
    node: Node
    score: int  # 0 to 100, from the three below
    structure: int
    callees: int
    names: int


class Profile:
    """What is compared of a function."""

    def __init__(self, node: Node) -> None:
        self.node, found = node, node.definition
        lines = source_lines(node.file)[found.line - 1 : found.end]
        code = "\n".join([line for line in lines if not _COMMENT.match(line)])
        self.tokens = [token for token in _TOKEN.findall(code) if not token.startswith('"""')]

    @cached_property
    def shape(self) -> list[str]:
        """Its tokens, with every name alike and every literal alike."""
        return [_abstracted(token) for token in self.tokens]

    @cached_property
    def callees(self) -> set[str]:
        """The names that it takes from outside itself."""
        file, found = self.node.file, self.node.definition
        spelled = {token for token in self.tokens if token.isidentifier()} - {self.node.name}
        return {
            name
            for name in spelled - _KEYWORDS
            for term in map(file.term, file.sites(name))
            if found.line <= term.line <= found.end and term.op in (NAME, MEMBER)
        }

    @cached_property
    def words(self) -> set[str]:
        return {
            word.lower() for token in set(self.tokens) - _KEYWORDS for word in _WORD.findall(token)
        }


def _abstracted(token: str) -> str:
    if token in _KEYWORDS:
        return token
    if token[0] in "\"'0123456789":
        return "0"
    return "x" if token[0].isalnum() or token[0] == "_" else token


def is_function(node: Node) -> bool:
    return (
        node.kind in CALLABLE_KINDS and is_symbol(node.definition) and not node.flags & DECLARATION
    )


def main_function(node: Node) -> Node:
    """A function itself, or the longest method of a type."""
    methods = [] if is_function(node) else [*filter(is_function, node.all_children())]
    return max(methods, key=lambda each: each.definition.end - each.definition.line, default=node)


def similar(target: Node, codebases: list[Codebase], nearby: bool = False) -> list[SimilarNode]:
    """The best first. With `nearby`, only a few files are searched for each of a few names."""
    if not is_function(target):
        raise UserError(f"{target.qualified} is not a function with a body. Name one that is.")
    own = Profile(target)
    compared = [_compare(own, Profile(node)) for node in _candidates(own, codebases, nearby)]
    matches = [match for match in compared if match.score >= LEAST_SCORE]
    return sorted(matches, key=lambda m: (-m.score, m.node.file.path, m.node.definition.line))


def _compare(own: Profile, other: Profile) -> SimilarNode:
    from rapidfuzz.distance import Indel

    structure = Indel.normalized_similarity(own.shape, other.shape)
    callees = _overlap(own.callees, other.callees) if own.callees or other.callees else structure
    names = _overlap(own.words, other.words)
    score = _STRUCTURE_WEIGHT * structure + _CALLEES_WEIGHT * callees + _NAMES_WEIGHT * names
    return SimilarNode(
        other.node,
        score=round(100 * score),
        structure=round(100 * structure),
        callees=round(100 * callees),
        names=round(100 * names),
    )


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _candidates(own: Profile, codebases: list[Codebase], nearby: bool) -> list[Node]:
    """Functions of about its length that share the most of its rarer names, or stand beside it."""
    target = own.node
    points = _points_for_shared_names(own, codebases, nearby)
    namesakes = [] if nearby else target.file.rules.defined(target.name)
    neighbours = [node for file in _files_beside(own, nearby) for node in file.nodes()]
    for node in [*namesakes, *neighbours]:
        points[node] += _NAMESAKE_POINTS if node.name == target.name else 1
    fitting = [node for node in points if _is_comparable(node, target)]
    fitting.sort(key=lambda node: (-points[node], abs(_length(node) - _length(target))))
    return fitting[: _COMPARED // 4 if nearby else _COMPARED]


def _points_for_shared_names(
    own: Profile, codebases: list[Codebase], nearby: bool
) -> Counter[Node]:
    """A function gets points for each name that it uses too, and more for a rarer name."""
    home, rules = own.node.file, own.node.file.rules
    # A long name is likely to be a rare one, and a standard name is not.
    names = sorted(own.callees, key=lambda n: (bool(rules.library.defined(n)), -len(n), n))
    points = Counter[Node]()
    for codebase in codebases:
        if not nearby:
            codebase.snapshot.complete()
        for name in names[:_NEAR_NAMES] if nearby else names:
            if nearby:
                paths = nearest_mentioning(codebase, name, home.path, _NEAR_FILES, rules.owns)
            else:
                paths = codebase.snapshot.mentioning(name, rules.owns)
            for file in codebase.files(paths):
                users = dict.fromkeys([_function_at(file, at) for at in file.sites(name)])
                for node in filter(None, users):
                    points[node] += 1 + _RARE_NAME_POINTS // len(paths)
    return points


def _files_beside(own: Profile, nearby: bool) -> list[File]:
    home, rules = own.node.file, own.node.file.rules
    if nearby and own.callees:
        return [home]
    paths = [path for path in rules.snapshot.under(home.folder) if rules.owns(path)]
    return rules.codebase.files([home.path, *paths[: _NEAR_FILES if nearby else _FILES_BESIDE]])


def _is_comparable(node: Node, target: Node) -> bool:
    """A function within three times the target's length, and neither inside nor around it."""
    if not is_function(node) or target in node.outwards() or node in target.outwards():
        return False
    return _length(node) <= 3 * _length(target) and _length(target) <= 3 * _length(node)


def _function_at(file: File, site: int) -> Node | None:
    owner = file.term(site).owner
    return next(filter(is_function, file.node(owner).outwards()), None) if owner != TOP else None


def _length(node: Node) -> int:
    return node.definition.end - node.definition.line + 1
