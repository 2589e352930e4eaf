"""Why a definition that no code names may be in use all the same."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ...indexer.facts import (
    ABSTRACT,
    CALLABLE_KINDS,
    DECLARATION,
    OVERRIDE,
    PROPERTY,
    READ,
    TYPE,
    TYPE_KINDS,
    WRAPPED,
)
from ..languages import conventions_of
from ..paths import is_test
from ..queries import keys, mentions, unseen_callers
from ..queries.bound import bindings_of
from ..queries.implementations import implementations
from ..queries.public_api import is_private
from ..queries.uses import uses
from ..resolve import members
from ..resolve.files import Codebase, File, Node
from ..resolve.flow import CALLS
from ..resolve.memo import remembered_once
from ..resolve.sites import resolve
from ..selection.registration import has_registering_base
from ..selection.roles import is_settings
from ..source import contains, is_generated
from .candidates import stands_alone


class UnseenUse(NamedTuple):
    reason: str = ""  # Without one, the use is too usual to be worth a word.
    in_tests: bool = False


def unseen_use(node: Node, codebases: Callable[[Node], list[Codebase]]) -> UnseenUse | None:
    """Whether it is part of a public API is a question of its own."""
    if is_generated(node.file) or not stands_alone(node) or _is_entry_point(node):
        return UnseenUse()
    if node.is_member and _fulfils_a_contract(node):
        return UnseenUse()
    if reason := _by_outside_code(node) or _by_reflection(node):
        return UnseenUse(reason)
    return _by_key_or_mention(node, codebases(node))


def _is_entry_point(node: Node) -> bool:
    """A program starts in it, or a decorator hands it or one of its members to a framework."""
    if node.name.lower() == "main" or unseen_callers.registering_decorators(node):
        return True
    if node.kind in TYPE_KINDS:
        inside = [each for each in node.all_children() if each.kind != "field"]
        return any(map(_is_entry_point, inside))
    return bool(node.flags & WRAPPED) and not unseen_callers.decorators(node)  # by a macro


def _fulfils_a_contract(node: Node) -> bool:
    """It overrides or is overridden, or libraries call such a member on what they are given."""
    conventions = conventions_of(node.file.rules.family)
    if re.fullmatch(conventions.protocol_methods, node.name):
        return True
    is_accessor = node.flags & PROPERTY or node.file.rules.names.other_names(node)
    if is_accessor and conventions.is_compiled and not is_private(node):
        return True  # Serializers and data binding find these.
    return any(
        each.flags & (OVERRIDE | ABSTRACT | DECLARATION)
        or (each.parent and each.parent.kind in ("interface", "trait"))
        or (each.kind in CALLABLE_KINDS and members.overridden(each))
        for each in node.file.rules.defined(node.name)
        if each.is_member
    )


def _by_outside_code(node: Node) -> str:
    if notes := unseen_callers.notes(node, has_uses=False):
        return notes[0]
    if _may_patch_a_library(node):
        return "It may reopen a library's type, as its file is named for something else."
    if node.kind in TYPE_KINDS and has_registering_base(node, passive=True):
        return "Its base may keep a list of its subclasses."
    if node.is_member and (holder := members.holder(node)):
        if not is_private(node) and _is_handed_over(holder):
            return f"`{holder.name}` is passed to other code, which may call it by its name."
        for subtype in implementations(holder, [node.file.rules.codebase]):
            if subtype.kind in TYPE_KINDS and unseen_callers.may_serve_outside_base(node, subtype):
                return f"`{subtype.name}` inherits it, and has a base outside the repository."
    return ""


def _may_patch_a_library(node: Node) -> bool:
    """Where types can be reopened, `class Mail::Field` need not be the project's own."""
    if not conventions_of(node.file.rules.family).reopens_types or is_private(node):
        return False
    types = [each for each in node.outwards() if each.kind not in (*CALLABLE_KINDS, "constant")]
    path = node.file.path.replace("_", "").lower()
    own_names = re.split(r"[/.]", path)
    is_own = any(each.definition.bases or each.name.lower() in own_names for each in types)
    return bool(types) and not is_own


@remembered_once
def _is_handed_over(holder: Node) -> bool:
    """Whether the class is a value somewhere, or a new instance is an argument of outside code."""
    if conventions_of(holder.file.rules.family).is_compiled:
        return False  # There, other code needs a base or an interface to call it through.
    for site in uses(holder, [holder.file.rules.codebase], guess=False):
        if site.file.is_test or site.role not in (READ, *CALLS):
            continue
        for index, term in enumerate(site.file.terms()):
            is_value = site.term in term.arguments and term.role != TYPE
            if is_value and (site.role == READ or _calls_outside_code(site.file, index)):
                return True
    return False


def _calls_outside_code(file: File, index: int) -> bool:
    return file.term(index).role in CALLS and not resolve(file, index).targets


def _by_reflection(node: Node) -> str:
    conventions = conventions_of(node.file.rules.family)
    if node.is_member:
        return ""
    if any(contains(node.file, marker) for marker in conventions.reflection):
        return "Its file reads its own names."
    if conventions.is_compiled or is_private(node):
        return ""
    if node.kind in ("variable", "constant") and is_settings(node.file.path):
        return "It may be a setting that a framework reads."
    return ""


def _by_key_or_mention(node: Node, codebases: list[Codebase]) -> UnseenUse | None:
    home, own_lines = codebases[0], range(node.definition.start, node.definition.end + 1)
    sites = keys.all_uses(node, codebases)
    places = [
        (site.file.path, site.line, "It may be used through a key, or by another repository")
        for site in sites
        if site.by_key or site.file.rules.codebase is not home
    ]
    places += [
        (each.path, each.line, f"It is mentioned {each.reason}")
        for each in mentions.mentions(node, codebases, limit=5, uses=sites).ranked
        if each.path != node.file.path or each.line not in own_lines
    ]
    if bindings_of(node.file.rules.codebase).served_by(node, [site.file for site in sites]):
        return UnseenUse()
    if not places:
        return None
    path, line, how = min(places, key=lambda place: is_test(place[0]))
    return UnseenUse(f"{how}, at {path}:{line}.", in_tests=is_test(path))
