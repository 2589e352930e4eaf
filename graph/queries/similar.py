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
_WEIGHTS = (0.5, 0.3, 0.2)  # structure, callees, names
_COMPARED = 60  # candidates whose text is read
_NEAR_NAMES, _NEAR_FILES = 3, 8
_COMMENT = re.compile(r"\s*(//|/\*|\*/|\* |\*$|# |#$)")
_FILES_BESIDE = 40
LEAST_SCORE = 55


class SimilarNode(NamedTuple):
    node: Node
    score: int
    parts: tuple[int, int, int]


class Profile:
    def __init__(self, node: Node) -> None:
        self.node, found = node, node.definition
        lines = source_lines(node.file)[found.line - 1 : found.end]
        code = "\n".join([line for line in lines if not _COMMENT.match(line)])
        self.tokens = [token for token in _TOKEN.findall(code) if not token.startswith('"""')]

    @cached_property
    def shape(self) -> list[str]:
        """Its tokens, with every name alike and every literal alike."""
        return [
            token if token in _KEYWORDS or not (token[0].isalnum() or token[0] in "_\"'")
            else "0" if token[0] in "\"'0123456789" else "x"
            for token in self.tokens
        ]  # fmt: skip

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


def is_function(node: Node) -> bool:
    return (
        node.kind in CALLABLE_KINDS and is_symbol(node.definition) and not node.flags & DECLARATION
    )


def similar(target: Node, codebases: list[Codebase], nearby: bool = False) -> list[SimilarNode]:
    """The best first. With `nearby`, only a few files are searched for each of a few names."""
    from rapidfuzz.distance import Indel

    if not is_function(target):
        raise UserError(f"{target.qualified} is not a function with a body. Name one that is.")
    own, matches = Profile(target), []
    for node in _candidates(own, codebases, nearby):
        other = Profile(node)
        structure = Indel.normalized_similarity(own.shape, other.shape)
        callees = (
            _overlap(own.callees, other.callees) if own.callees or other.callees else structure
        )
        parts = (structure, callees, _overlap(own.words, other.words))
        score = round(100 * sum(w * part for w, part in zip(_WEIGHTS, parts, strict=True)))
        if score >= LEAST_SCORE:
            a, b, c = (round(100 * part) for part in parts)
            matches.append(SimilarNode(node, score, (a, b, c)))
    return sorted(matches, key=lambda m: (-m.score, m.node.file.path, m.node.definition.line))


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _candidates(own: Profile, codebases: list[Codebase], nearby: bool) -> list[Node]:
    """Functions of about its length that share the most of its rarer names, or stand beside it."""
    target = own.node
    home, rules = target.file, target.file.rules
    # A long name is likely to be a rare one, and a standard name is not.
    names = sorted(own.callees, key=lambda n: (bool(rules.library.defined(n)), -len(n), n))
    shared = Counter[Node]()
    for codebase in codebases:
        snapshot = codebase.snapshot
        if not nearby:
            snapshot.complete()
        for name in names[:_NEAR_NAMES] if nearby else names:
            if nearby:
                paths = nearest_mentioning(codebase, name, home.path, _NEAR_FILES, rules.owns)
            else:
                paths = snapshot.mentioning(name, rules.owns)
            for file in codebase.files(paths):
                for node in dict.fromkeys([_function_at(file, at) for at in file.sites(name)]):
                    if node:
                        shared[node] += 1 + 1000 // len(paths)
    if nearby and names:
        beside = [home]
    else:
        paths = [path for path in rules.snapshot.under(home.folder) if rules.owns(path)]
        beside = rules.codebase.files(
            [home.path, *paths[: _NEAR_FILES if nearby else _FILES_BESIDE]]
        )
    namesakes = [] if nearby else rules.defined(target.name)
    for node in [*namesakes, *[node for file in beside for node in file.nodes()]]:
        shared[node] += 1 + 500 * (node.name == target.name)
    length = _length(target)
    fitting = [
        node
        for node in shared
        if is_function(node)
        and length <= 3 * _length(node) <= 9 * length
        and target not in node.outwards()
        and node not in target.outwards()
    ]
    fitting.sort(key=lambda node: (-shared[node], abs(_length(node) - length)))
    return fitting[: _COMPARED // 4 if nearby else _COMPARED]


def _function_at(file: File, site: int) -> Node | None:
    owner = file.term(site).owner
    return next(filter(is_function, file.node(owner).outwards()), None) if owner != TOP else None


def _length(node: Node) -> int:
    return node.definition.end - node.definition.line + 1
