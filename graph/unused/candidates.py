"""Which definitions can be judged by the uses of their names, and be deleted on their own."""

import re

from ...indexer.facts import DECLARATION, LOCAL
from ...indexer.languages import LANGUAGES, is_partly_known, is_template
from ..languages import conventions_of, only_declares
from ..paths import is_copy, is_example, is_generated_stub
from ..queries.symbols import is_listed, runs_implicitly
from ..queries.tests import is_test_code
from ..resolve import flow
from ..resolve.files import File, Node
from ..source import line_of

_CODE = ("function", "method", "class", "interface", "struct", "enum", "trait", "newtype", "type")
_DATA = ("variable", "constant")
# The members of anything else, such as an interface or an object literal, are its shape.
_HOLDERS = ("namespace", "module", "class", "struct", "enum", "extension")


def is_own_source(file: File) -> bool:
    """Product code that people wrote, and that was parsed whole."""
    path = file.path
    if file.is_test or is_example(path) or is_copy(path) or is_generated_stub(path):
        return False
    if file.facts.problem or ".min." in path or only_declares(path) or _is_built(file):
        return False
    return not (is_partly_known(file.language) or is_template(file.language))


def _is_built(file: File) -> bool:
    """Compiled from a source of the same name beside it."""
    stem, _, ending = file.path.rpartition(".")
    if ending not in conventions_of(file.rules.family).output_endings:
        return False
    endings = LANGUAGES[file.rules.family].endings.split()
    return any(stem + each in file.rules.snapshot for each in endings if each != "." + ending)


def is_candidate(node: Node) -> bool:
    """By its facts alone, which is cheap. `stands_alone` reads its source."""
    if not is_listed(node) or node.flags & (LOCAL | DECLARATION) or node.name == "_":
        return False
    if node.kind not in _CODE and (node.kind not in _DATA or node.is_member):
        return False
    around = node.parent.outwards() if node.parent else ()
    if not all(each.kind in _HOLDERS and each.name for each in around):
        return False
    return not (runs_implicitly(node) or re.fullmatch(r"_\w+_", node.name) or is_test_code(node))


def stands_alone(node: Node) -> bool:
    """False if its statement does more than to define it, so that it cannot just be deleted."""
    file, own = node.file, node.definition
    if sum((each.parent, each.line) == (own.parent, own.line) for each in file.definitions) > 1:
        return False
    if any(each.flags & DECLARATION for each in file.children(own.parent, node.name)):
        return False  # Its prototype, or its overloads' signatures, would be left behind.
    if node.kind not in _DATA:
        return True
    text = line_of(file, own.line)
    if "=" not in text or "iota" in text:  # Its place gives the next constants their values.
        return False
    if text[:1].isspace() and not conventions_of(file.rules.family).is_compiled:
        return False  # It stands in a branch, or a loop.
    return not any(
        term.role in flow.CALLS and own.start <= term.line <= own.end for term in file.terms()
    )
