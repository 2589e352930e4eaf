"""What C++ forbids, and what it lets pass, beyond what C does."""

from ...resolve import generics, members
from ...resolve.files import File, Node
from ...resolve.receivers import type_of
from ...resolve.values import Value
from ...source import words_of
from ..c.checks import CChecks


class CppChecks(CChecks):
    checks_types = True
    global_overloads = True
    system_namespaces = r"std(\..+)?"

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        """A friend can, if the class names the user's function or class as one."""
        if (holder := members.holder(node)) is None:
            return super().can_see_private(node, user, site)
        owner = user.node_or_none(user.term(site).owner)
        users = {outer.name for outer in owner.outwards()} if owner else set()
        friends: set[str] = set()
        is_friend = False
        for word in words_of(holder):
            if "FRIEND" in word:  # a macro, whose friends are not known
                return True
            is_friend = word == "friend" or (is_friend and word not in (";", "{"))
            if is_friend:
                friends.add(word)
        # A test's body is a class that a macro names.
        return bool(friends & users) or (bool(friends) and "" in users)

    def may_have_rivals(self, file: File, is_new: bool) -> bool:
        return True

    def has_conversions(self, given: Value, wanted: Value) -> bool:
        """A constructor or an operator makes one, and an enum is a number."""
        source, target = type_of(given), type_of(wanted)
        if any(node.kind == "enum" for node in (source, target) if node):
            return True
        # What is no class may be a null pointer, and a pointer is a truth value.
        if source is None or generics.type_name(wanted) == "bool":
            return True
        if target and any(made.definition.parameters for made in members.constructors(target)):
            return True
        return any("operator" in words_of(each) for each in members.lineage(source).types)


CHECKS = CppChecks()
