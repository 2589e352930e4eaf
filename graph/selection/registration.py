"""Whether a framework may run a definition that no code is seen to call."""

import re

from ...indexer.facts import CALLABLE_KINDS, PRIVATE, TYPE_KINDS, WRAPPED
from ..queries.nearby import nearest_mentioning
from ..resolve import members
from ..resolve.files import File, Node
from ..source import source_lines
from .conventions import CONVENTIONS

_DECORATOR = re.compile(r"(?:^|\s)(?:@|#\[|\[(?=[A-Z]))[\\]?(?:\w+[.\\:]+)*(\w+)")
# These only wrap or describe a definition. Any other may hand it to a framework.
_PLAIN_DECORATORS = re.compile(
    r"dataclass(_transform)?|define|frozen|(lru_)?cache|\w*property|\w*contextmanager|wraps|final"
    r"|total_ordering|overload|[oO]verride|runtime_checkable|unique|[dD]eprecated|no_type_check"
    r"|(static|class|abstract)method|[sgd]e(t|le)ter|SuppressWarnings|Nullable|FunctionalInterface"
    r"|inline|must_use|derive|allow|cfg|Obsolete|Jvm\w+|discardableResult"
)
# Outside bases that keep no list of their subclasses.
_PLAIN_BASES = re.compile(
    r"\w*(Error|Exception|Warning|Enum|Flag|Mapping|Sequence|Set|Dict|Iterator|Iterable|Tuple)"
    r"|ABC|Generic|Protocol|object|dict|list|tuple|set|str|int|float|bytes|Thread|EventEmitter"
    r"|(Pure)?Component"
)
_SUBCLASS_HOOK = re.compile(r"__init_subclass__|__subclasses__|metaclass=(?!(abc\.)?ABCMeta)")


def decorators(node: Node) -> list[str]:
    """The last word of each decorator, annotation or attribute."""
    lines = source_lines(node.file)[node.definition.start - 1 : node.definition.line]
    return [name for line in lines for name in _DECORATOR.findall(line)]


def is_registered(node: Node) -> bool:
    """Whether loading its file may hand it to a framework, which then runs it unasked."""
    if not all(map(_PLAIN_DECORATORS.fullmatch, decorators(node))):
        return True
    if node.kind not in TYPE_KINDS:
        return bool(node.flags & WRAPPED) and not node.name  # a body that a macro opens
    lineage = members.lineage(node)
    outside = [name.rpartition(".")[2] for name in lineage.externals]
    if not lineage.complete or not all(map(_PLAIN_BASES.fullmatch, outside)):
        return True
    files = {each.file for each in lineage.types if not each.file.in_library}
    return any(_SUBCLASS_HOOK.search(line) for file in files for line in source_lines(file))


def is_open_to_frameworks(node: Node) -> bool:
    """The same for a definition that nothing uses, at any depth and without reading other files."""
    if any(map(is_registered, node.outwards())):
        return True
    conventions = CONVENTIONS[node.file.rules.family]
    if node.kind not in CALLABLE_KINDS | TYPE_KINDS or node.name in ("main", "init"):
        return True  # a table or a setting that is read by its name, or a program's start
    if conventions.has_implicit_interfaces and node.is_member:
        return not node.flags & PRIVATE
    return conventions.linked_by == "import" and not _is_imported(node.file)


def _is_imported(file: File) -> bool:
    keys = [key for stem in file.rules.modules.import_keys(file) for key in (stem, "/" + stem)]
    codebase, owns = file.rules.codebase, file.rules.owns
    found = (nearest_mentioning(codebase, key, file.path, 2, owns) for key in keys)
    return any(path != file.path for paths in found for path in paths)
