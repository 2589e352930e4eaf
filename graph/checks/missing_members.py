"""When a type is shown to lack a member that a new line names, and that it never had."""

import re
from itertools import pairwise

from ...indexer.base.spelling import nearest
from ...indexer.facts import BOUND, CALL, DECORATE, IMPORT, MEMBER, READ, SELF
from ..languages import checks_for
from ..resolve import flow, members
from ..resolve.files import File, Node
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import ClassOf, Foreign, Instance, nodes_of
from ..source import line_of, syntax_of
from . import module_names, type_members
from .added_names import exempt_added_name
from .comparison import Comparison

_CONSTANT = re.compile(r"[A-Z][A-Z\d_]{2,}")
_ENUMS = {"Enum", "IntEnum", "StrEnum"}
_LEAST_LIKENESS = 85  # out of 100: a slip of one letter in seven


def lacking_type(change: Comparison, file: File, index: int) -> Node | None:
    """The type before the dot, if it lacks the name."""
    term, name = file.term(index), file.names[index]
    receiver, found = receiver_of(file, index), flow.referent(file, index)
    holder = type_of(receiver)
    if not holder or (module_names.is_found(found) and type(found) is not Foreign):
        return None
    if holder.file.is_test and not file.is_test:  # it may be a stand-in for an outside type
        return None
    if not checks_for(file).shares_names_with(holder):
        return None
    if file.rules.library.defined(name) or file.rules.defined(name):
        return None
    is_named = type(receiver) is ClassOf and type(receiver.instance) is Instance
    lacks = _class_lacks if is_named else _instance_lacks
    if not lacks(change, holder, file, index):
        return None
    return holder if term.role == IMPORT or _follows_dot(file, name, term.line) else None


def _follows_dot(file: File, name: str, line: int) -> bool:
    """Otherwise the line was misread."""
    words = [token.text for token in syntax_of(file).tokens(line, line)]
    return any(sign.endswith((".", ":", ">")) and word == name for sign, word in pairwise(words))


def _class_lacks(change: Comparison, holder: Node, file: File, index: int) -> bool:
    role, name = file.term(index).role, file.names[index]
    if role == CALL or (role == IMPORT and name[0].islower()):
        is_closed = holder.kind != "enum" and type_members.inherits_no_outside_code(holder, name)
    # A macro can make a constant, and a Ruby module may only reopen an outside one.
    elif role in (READ, IMPORT) and _CONSTANT.fullmatch(name) and not checks_for(file).macros:
        bases = set(members.lineage(holder).externals)  # an interface has constants too
        is_enum = holder.kind == "enum" or bool(bases)
        is_closed = type_members.is_fully_known(holder, name) or (is_enum and bases <= _ENUMS)
    else:
        return False
    is_absent = is_closed and _is_absent(change, holder, file, name)
    return is_absent or _is_respelt(change, file, index)


def _instance_lacks(change: Comparison, holder: Node, file: File, index: int) -> bool:
    term, name, language = file.term(index), file.names[index], checks_for(file)
    if term.role != CALL or language.extensible or language.extends_all or holder.kind == "enum":
        return False
    # Only `self` is sure to be of its type where no compiler says so.
    if not (language.compiled or file.term(term.target).op == SELF):
        return False
    # A mixin calls what the classes of its users have.
    is_built = any(not made.file.in_library for made in members.constructors(holder))
    if holder.kind == "trait" or (language.dynamic and (not is_built or "Mixin" in holder.name)):
        return False
    return (
        type_members.is_fully_known(holder, name)
        and _is_absent(change, holder, file, name)
        and not _is_spelt(change, file, name)
        and type_members.no_subtype_has(holder, name, change.codebases)
    )


def _is_absent(change: Comparison, holder: Node, user: File, name: str) -> bool:
    """From all that the repository has of the type."""
    parts, language = type_members.own_parts(holder), checks_for(user)
    is_told = checks_for(holder.file).flags_generators
    if holder.kind == "object" or (not is_told and any(map(_is_annotated, parts))):
        return False
    if module_names.exempt_new_name([part.file for part in parts], name):
        return False
    if type_members.exempt_member(holder, name):
        return False
    # Where libraries give members to every type, only a slip is sure not to be one of theirs.
    own = {child.name for part in parts for child in part.all_children()}
    if language.extends_all and not any(_is_like(name, other) for other in own):
        return False
    # Anything could add it, but would have to spell it somewhere.
    return not language.dynamic or not (user.is_test or _is_spelt(change, user, name))


def _is_annotated(node: Node) -> bool:
    """An annotation on a type or its fields can have members generated."""
    owners = {node.index, *[n.index for n in node.all_children() if n.kind == "field"]}
    terms = map(node.file.term, node.file.sites())
    return any(t.role == DECORATE and t.owner in owners and t.op != BOUND for t in terms)


def _is_respelt(change: Comparison, file: File, index: int) -> bool:
    """Whether a line only swaps a member of ours for a like name that nothing else knows.

    An unknown base or a generator could have that name, but hardly one so like one of ours.
    """
    name, edit = file.names[index], change.edit_of(file)
    if not (edit and (old := edit.old)) or change.adds_dependency(file) or file.is_test:
        return False
    text = line_of(file, file.term(index).line)
    for at in edit.removed_sites:
        was = old.names[at]
        if old.term(at).op != MEMBER or text.replace(name, was) != line_of(old, old.term(at).line):
            continue
        meant = nodes_of(flow.referent(old, at))
        is_kept = any(not node.file.in_library and change.new_node(node) for node in meant)
        if is_kept and _is_like(name, was):
            return not _is_spelt(change, file, name)
    return False


def _is_like(name: str, known: str) -> bool:
    is_longer = len(known) > 2 and name.startswith(known)
    return is_longer or bool(nearest(name, [known], cutoff=_LEAST_LIKENESS))


def _is_spelt(change: Comparison, user: File, name: str) -> bool:
    """Whether base has the word anywhere, or the change adds it other than as a use."""
    base, stem = change.base, name.rstrip("?!")
    if exempt_added_name(change, stem, user):
        return True
    found = base.repository.grep(base.revision.tree, stem, fixed=True, limit=1)
    return bool(found.total or found.unsearched)
