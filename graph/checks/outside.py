"""Whether a base from outside the repository may have a member of some name.

The members of the standard bases are known. Of any other base, only the repository's own code can
tell that it lacks one.
"""

import enum
import re
from itertools import takewhile

from ...indexer.facts import ABSTRACT, OVERRIDE, PRIVATE, TYPE_KINDS
from ..resolve import members
from ..resolve.files import Node
from ..source import COMMENT, source_lines
from . import absence
from .comparison import Comparison
from .dialects import dialect_of

_STANDARD_BASES = re.compile(
    r"(Base|Runtime|Value|Type|Key|Lookup|Range|IO|OS|Standard|Argument|Logic|Illegal\w+"
    r"|Invalid(Argument|Operation))?(Error|Exception)|Throwable|(Int|Str)?Enum|Record|[oO]bject"
    r"|list|dict|set|str|int|EventEmitter|(RW)?Mutex|WaitGroup"
)
# Theirs, besides those that the stubs have.
_STANDARD_MEMBERS = frozenset(
    [name for base in (list, dict, set, str, int, OSError, enum.Enum) for name in dir(base)]
)
_MORE_MEMBERS = re.compile(
    r"(?i)(get|set|add|full_|detailed_|fillIn|print)?(name|value|(Localized)?message|cause|code"
    r"|stack(Trace)?|backtrace\w*|trace\w*|file|line|previous|suppressed|data|source|exception"
    r"|(Inner|Base)Exception|HResult|HelpLink|ObjectData|DeclaringClass|inspect|to_s|add_note)"
    r"|on|once|off|emit|eventNames|\w*listener\w*|(Try)?R?(Un)?lock(er)?|Add|Done|Wait|Go|_\w+_"
    r"|ordinal|compareTo|describeConstable|values|valueOf|entries"
)
_DEFERS_TO_BASE = re.compile(r"\bsuper\b|\bparent::|\bbase\.|(?i:@inheritdoc)")


def has_known_bases(node: Node, name: str) -> bool:
    """Whether all that the type inherits from outside is known, and holds no such member."""
    if not absence.is_read_whole(node, name):
        return False
    lineage, rules = members.lineage(node), node.file.rules
    standard = [t for t in lineage.types if t.file.in_library]
    if any(members.declared_in(ancestor, name) for ancestor in standard):
        return False
    if dialect_of(node.file).extends_all and rules.library.defined(name):
        return False
    is_concrete = node.kind != "interface" and not node.flags & ABSTRACT
    if absence.is_plain(node, name) or (
        is_concrete and absence.inherits_no_outside_code(node, name)
    ):
        return True
    inherited = {above for t in standard for above in members.lineage(t).types[1:]}
    nearest = [t.name for t in standard if t not in inherited and t.kind != "interface"]
    bases = {*lineage.externals, *nearest}
    bases -= {*absence.MARKERS, rules.root_type}
    return not is_standard(name) and all(map(_STANDARD_BASES.fullmatch, bases))


def is_standard(name: str) -> bool:
    """Whether one of the standard bases has a member of that name."""
    return name in _STANDARD_MEMBERS or _MORE_MEMBERS.fullmatch(name) is not None


def overrode_nothing(change: Comparison, old: Node) -> bool:
    """Whether a member that went is shown to have stood for none of an unknown base's."""
    dialect, found = dialect_of(old.file), old.definition
    lines = source_lines(old.file)
    above = takewhile(COMMENT.match, reversed(lines[: found.start - 1]))
    text = "\n".join([*above, *lines[found.start - 1 : found.end]])
    if old.flags & OVERRIDE or (old.kind not in TYPE_KINDS and _DEFERS_TO_BASE.search(text)):
        return False
    # A needless override is deleted, and its uses stay. It is not given another name.
    if change.is_renamed(old):
        return True
    if dialect.dynamic or old.file.rules.library.defined(old.name):
        return False
    if dialect.marks_overrides == "often":
        others_say_so = any(node.flags & OVERRIDE for node in old.file.nodes())
        return others_say_so or old.kind != "method" or bool(old.flags & PRIVATE)
    return dialect.marks_overrides == "always" or bool(
        old.flags & PRIVATE and old.file.rules.family != "swift"
    )
