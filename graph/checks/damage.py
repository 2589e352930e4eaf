"""When the facts of a name may be wrong: amid damage, under a decorator, or in some builds."""

import re

from ...indexer.facts import CONDITIONAL, PARTLY_PARSED, TEST, WRAPPED
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..source import COMMENT, line_of, source_lines, word

# Python's own decorators that keep a definition's signature, and make up no plain member.
_HARMLESS = re.compile(
    r"(functools\.)?(lru_cache|cache|total_ordering)|(dataclasses\.)?dataclass|(enum\.)?unique"
    r"|(\w+\.)?(staticmethod|classmethod|abstractmethod|final|override|runtime_checkable)"
)
_LINES_OF_A_HEADER = 20


def may_hide(file: File, name: str) -> bool:
    """Whether the damage could hide a definition of the name; of any name, if that is empty."""
    problem = file.facts.problem
    return bool(problem) and (not name or problem != PARTLY_PARSED or not _is_read(file, name))


@remembered
def _is_read(file: File, name: str) -> bool:
    """Whether a fact accounts for each line of code that has the word."""
    known = {file.term(at).line for at in file.sites(name)}
    known |= {node.definition.line for node in file.defined(name)}
    return all(
        line in known or COMMENT.match(text) or not word(name).search(text)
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
    header = line_of(node.file, node.definition.line)
    plain = r"\s*class \w+(\([^=]*(metaclass=(abc\.)?ABCMeta)?\))?:.*"
    return node.kind == "class" and not re.fullmatch(plain, header)


def is_conditional(node: Node) -> bool:
    """A module of tests is built under a condition too, but with all the rest."""
    around = list(node.outwards())
    in_tests = any(n.flags & TEST or n.name in ("test", "tests") for n in around)
    return any(outer.flags & CONDITIONAL for outer in around) and not in_tests


def is_as_written(node: Node) -> bool:
    """Whether its facts are all that there is to a definition, in every build."""
    file = node.file
    is_hidden = is_wrapped(node) or may_hide(file, node.name) or is_conditional(node)
    return not (is_hidden or has_branches(file, node.definition.line))


def has_branches(file: File, line: int) -> bool:
    """Whether `#if` stands inside the header or statement that starts on this line."""
    text = "\n".join(source_lines(file)[line - 1 : line + _LINES_OF_A_HEADER])
    return "\n#if" in re.split(r"[{;]", text)[0]
