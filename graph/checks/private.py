"""A definition was made private, and is still used from where it cannot be seen."""

import re
from collections.abc import Iterator

from ...indexer.facts import MEMBER, PRIVATE
from ..queries.uses import Site
from ..resolve import members
from ..resolve.files import Node
from ..resolve.receivers import receiver_of
from ..resolve.values import Variable
from ..source import source_lines
from .comparison import Comparison
from .damage import is_conditional
from .dialects import dialect_of
from .faults import Fault, at

_HEADER = re.compile(r"\.(h|hh|hpp|hxx|inc|inl)$")
_FIX = "Keep it visible, or move these uses to something that is."


def made_private(change: Comparison) -> Iterator[Fault]:
    """Where a private name still resolves, so that it is not simply missing."""
    for old, new, _ in change.pairs:
        if not (old and new) or is_conditional(new):
            continue
        if _left_public(old, new):
            yield from _used_from_other_packages(change, new)
        if not new.flags & ~old.flags & PRIVATE:
            continue
        if new.file.rules.hides_private and not new.is_member:  # it resolves through an export
            continue
        if _HEADER.search(new.file.path) and not new.is_member:  # each includer gets a copy
            continue
        reach = dialect_of(new.file).private_to
        holder = members.holder(new)
        homes = {new.file, *[part.file for part in (members.parts(holder) if holder else ())]}
        if reach == "anyone" or any("friend " in line for line in source_lines(new.file)):
            continue
        # A module's descendants see what is private to it.
        stem = re.sub(r"(/(mod|lib|main))?\.\w+$", "/", "/" + new.file.path)
        for site in change.exact_uses(new):
            inside = reach == "subtree" and ("/" + site.file.path).startswith(stem)
            if site.file in homes or inside:
                continue
            if dialect_of(site.file).dynamic and _is_own(site):
                continue
            title = f"`{new.qualified}` was made private and is still used"
            why = "These uses stand where a private definition cannot be seen."
            yield Fault("private", new.qualified, title, why, _FIX, at(new), site)


def _modifiers(node: Node) -> set[str]:
    header = " ".join(source_lines(node.file)[node.definition.start - 1 : node.definition.line])
    before = re.split(rf"\b{re.escape(node.name)}\b(?!.*@)", header)[0]
    return set(re.findall(r"\b(public|protected|private)\b", before))


def _left_public(old: Node, new: Node) -> bool:
    """Java's default is the package, except in an interface or an enum."""
    if not new.file.path.endswith(".java") or (new.parent and new.parent.kind != "class"):
        return False
    # A field's modifiers may stand before another field, on an earlier line.
    is_read = new.kind != "field" and not new.file.facts.problem
    return is_read and "public" in _modifiers(old) and not _modifiers(new)


def _used_from_other_packages(change: Comparison, new: Node) -> Iterator[Fault]:
    title = f"`{new.qualified}` is no longer public and is still used"
    why = "These uses stand in other packages, which cannot see it now."
    for site in change.exact_uses(new):
        if site.file.facts.package != new.file.facts.package:
            yield Fault("private", new.qualified, title, why, _FIX, at(new), site)


def _is_own(site: Site) -> bool:
    """A call on the object itself, which may be private even in a subclass."""
    term = site.file.term(site.term)
    return term.op != MEMBER or type(receiver_of(site.file, site.term)) is Variable
