"""When a file that was only partly parsed, or a decorator, could make the facts of a name wrong."""

import re

from ...indexer.facts import PARTLY_PARSED, WRAPPED
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from .comparison import COMMENT, source_lines

# Python's own decorators that keep a definition's signature, and make up no plain member.
_HARMLESS = re.compile(
    r"(functools\.)?(lru_cache|cache|total_ordering)|(dataclasses\.)?dataclass|(enum\.)?unique"
    r"|(\w+\.)?(staticmethod|classmethod|abstractmethod|final|override|runtime_checkable)"
)


def may_hide(file: File, name: str) -> bool:
    """Whether the damage could hide a definition of the name; of any name, if that is empty."""
    problem = file.facts.problem
    return bool(problem) and (not name or problem != PARTLY_PARSED or not _is_read(file, name))


@remembered
def _is_read(file: File, name: str) -> bool:
    """Whether a fact accounts for each line of code that has the word."""
    known = {file.term(at).line for at in file.sites(name)}
    known |= {node.definition.line for node in file.defined(name)}
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return all(
        line in known or COMMENT.match(text) or not word.search(text)
        for line, text in enumerate(source_lines(file), 1)
        if name in text
    )


def decorators(node: Node) -> list[str]:
    lines = source_lines(node.file)[node.definition.start - 1 : node.definition.line]
    return re.findall(r"(?m)^\s*@([\w.]*)", "\n".join(lines))


def is_wrapped(node: Node) -> bool:
    if not node.flags & WRAPPED or node.file.rules.family != "python":
        return bool(node.flags & WRAPPED)
    if not all(map(_HARMLESS.fullmatch, decorators(node))):
        return True
    header = source_lines(node.file)[node.definition.line - 1]
    plain = r"\s*class \w+(\([^=]*(metaclass=(abc\.)?ABCMeta)?\))?:.*"
    return node.kind == "class" and not re.fullmatch(plain, header)
