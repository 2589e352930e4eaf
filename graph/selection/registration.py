"""Whether a framework may run a definition that no code is seen to call."""

import re

from ...indexer.facts import CALLABLE_KINDS, PRIVATE, TYPE_KINDS, WRAPPED
from ..languages import conventions_of
from ..queries.nearby import likely_importers
from ..queries.unseen_callers import registering_decorators
from ..resolve import members
from ..resolve.files import File, Node
from ..source import source_lines

# Besides a language's own: the outside bases that keep no list of their subclasses.
_PLAIN_BASES = (
    r"\w*(Error|Exception|Warning|Enum|Flag|Mapping|Sequence|Set|Dict|Iterator|Iterable|Tuple)"
    r"|Thread"
)


def is_registered(node: Node) -> bool:
    """Whether loading its file may hand it to a framework, which then runs it unasked."""
    if registering_decorators(node):
        return True
    if node.kind not in TYPE_KINDS:
        return bool(node.flags & WRAPPED) and not node.name  # a body that a macro opens
    return has_registering_base(node)


def has_registering_base(node: Node, passive: bool = False) -> bool:
    """With `passive`, a base is none if it runs the type's code only for the type's users."""
    conventions, lineage = conventions_of(node.file.rules.family), members.lineage(node)
    harmless = [_PLAIN_BASES, conventions.plain_bases, conventions.passive_bases if passive else ""]
    outside = [name.rpartition(".")[2] for name in lineage.externals]
    if not lineage.complete or not _all_match(outside, *harmless):
        return True
    files = {each.file for each in lineage.own_types}
    hook = conventions.subclass_hook
    return bool(hook) and any(
        re.search(hook, line) for file in files for line in source_lines(file)
    )


def _all_match(names: list[str], *patterns: str) -> bool:
    pattern = re.compile("|".join(filter(None, patterns)))
    return all(map(pattern.fullmatch, names))


def is_open_to_frameworks(node: Node) -> bool:
    """The same for a definition that nothing uses, at any depth and without reading other files."""
    if any(map(is_registered, node.outwards())):
        return True
    conventions = conventions_of(node.file.rules.family)
    if node.kind not in CALLABLE_KINDS | TYPE_KINDS or node.name in ("main", "init"):
        return True  # a table or a setting that is read by its name, or a program's start
    if conventions.has_implicit_interfaces and node.is_member:
        return not node.flags & PRIVATE
    return conventions.linked_by == "import" and not _is_imported(node.file)


def _is_imported(file: File) -> bool:
    return any(path != file.path for path in likely_importers(file, 2))
