"""Whether a base from outside the repository may have a member of some name.

The members of the standard bases are known. Of any other base, only the repository's own code can
tell that it lacks one.
"""

import re

from ...indexer.facts import ABSTRACT, OVERRIDE, PRIVATE, TYPE_KINDS
from ..languages import checks_for
from ..resolve import members
from ..resolve.files import Node
from ..source import syntax_of, words_of
from .comparison import Comparison
from .type_members import inherits_no_outside_code, is_fully_known, unread_part


def has_known_bases(node: Node, name: str) -> bool:
    """Whether all that the type inherits from outside is known, and holds no such member."""
    if unread_part(node, name):
        return False
    lineage, rules, language = members.lineage(node), node.file.rules, checks_for(node.file)
    standard = [t for t in lineage.types if t.file.in_library]
    if any(members.declared_in(ancestor, name) for ancestor in standard):
        return False
    if language.extends_all and rules.library.defined(name):
        return False
    is_concrete = node.kind != "interface" and not node.flags & ABSTRACT
    if is_fully_known(node, name) or (is_concrete and inherits_no_outside_code(node, name)):
        return True
    inherited = {above for t in standard for above in members.lineage(t).types[1:]}
    nearest = [t.name for t in standard if t not in inherited and t.kind != "interface"]
    bases = {*lineage.externals, *nearest} - {*language.marker_bases, rules.types.root_type}
    are_standard = all(re.fullmatch(language.standard_bases, base) for base in bases)
    return are_standard and not is_standard(node, name)


def is_standard(holder: Node, name: str) -> bool:
    """Whether one of the standard bases of its language has a member of that name."""
    return re.fullmatch(checks_for(holder.file).standard_members, name) is not None


def is_override(member: Node) -> bool:
    """Whether it says that a base has it too: by a mark, by calling that one, or in its doc."""
    if member.flags & OVERRIDE:
        return True
    if member.kind in TYPE_KINDS:
        return False
    code = " ".join(["", *words_of(member), ""])
    if any(f" {words} " in code for words in checks_for(member.file).super_words):
        return True
    return "@inheritdoc" in syntax_of(member.file).comment_above(member.definition.start).lower()


def overrode_nothing(change: Comparison, old: Node) -> bool:
    """Whether a member that went is shown to have stood for none of an unknown base's."""
    language = checks_for(old.file)
    if is_override(old):
        return False
    # A needless override is deleted, and its uses stay. It is not given another name.
    if change.is_renamed(old):
        return True
    if language.dynamic or old.file.rules.library.defined(old.name):
        return False
    is_private = bool(old.flags & PRIVATE) and not language.private_overrides
    if language.marks_overrides == "often":
        others_say_so = any(node.flags & OVERRIDE for node in old.file.nodes())
        return others_say_so or old.kind != "method" or is_private
    return language.marks_overrides == "always" or is_private
