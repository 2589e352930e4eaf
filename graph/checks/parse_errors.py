"""When the facts of a name may be wrong: near a parse error, under a decorator or under `#if`."""

from itertools import pairwise

from ...indexer.facts import PARTLY_PARSED
from ..languages import checks_for
from ..languages.common.exemptions import CONDITIONAL_BUILD, DECORATED, Exemption
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..source import contains, lines_with, parenthesised, syntax_of
from .exemptions import PARTLY_PARSED_FILE

_LINES_OF_A_HEADER = 20


def may_hide(file: File, name: str) -> bool:
    """Whether a parse error could hide a definition of the name; of any name, if that is empty."""
    problem = file.facts.problem
    return bool(problem) and (not name or problem != PARTLY_PARSED or not _is_read(file, name))


@remembered
def _is_read(file: File, name: str) -> bool:
    """Whether a fact accounts for each line of code that has the word."""
    known = {file.term(at).line for at in file.sites(name)}
    known |= {node.definition.line for node in file.defined(name)}
    return lines_with(file, name) <= known


def exempt_definition(node: Node) -> Exemption | None:
    """Why its facts may not be all that there is to a definition, in every build."""
    language = checks_for(node.file)
    if language.is_wrapped(node):
        return DECORATED
    if may_hide(node.file, node.name):
        return PARTLY_PARSED_FILE
    if language.is_conditional(node) or has_branches(node.file, node.name, node.definition.line):
        return CONDITIONAL_BUILD
    return None


def has_branches(file: File, name: str, line: int) -> bool:
    """Whether `#if` stands among the parameters, arguments or bases that follow a name."""
    if not checks_for(file).build_conditions or not contains(file, "#"):
        return False
    tokens = syntax_of(file).tokens(line, line + _LINES_OF_A_HEADER)
    words = [token.text for token in parenthesised(tokens, name, line)]
    if not any(token.text == "(" and token.line == line for token in tokens):
        words = [token.text for token in tokens]
        ends = [at for at, word in enumerate(words) if word in ("{", "}", ";")]
        words = words[: min(ends, default=0)]
    return any(sign == "#" and word.startswith("if") for sign, word in pairwise(words))
