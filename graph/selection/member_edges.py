"""Which methods run only for code that spells their name, and where it is spelled.

Receivers are not asked for, since a test may pass any object. Every use of the name counts.
"""

import re
from collections.abc import Iterator
from functools import cache

from ...indexer.facts import (
    ASSIGNED,
    BOUND,
    IMPORT,
    KEYWORD,
    MEMBER,
    NAME,
    OVERRIDE,
    PROPERTY,
    QUOTED,
    READ,
    SELF,
    TYPE_KINDS,
)
from ..languages import checks_for, conventions_of
from ..queries.computed_names import computed_uses, own_lookups
from ..queries.implementations import implementations
from ..queries.outside_values import is_on_module
from ..queries.symbols import runs_implicitly
from ..queries.unseen_callers import registering_decorators
from ..queries.uses import Site
from ..resolve import flow, members, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.receivers import receiver_of
from ..resolve.values import ClassOf, Module
from ..source import lines_of
from . import roles
from .conventions import family_of
from .decoration import only_wraps, registries
from .registration import has_registering_base
from .texts import Texts

Place = tuple[str, int]


class MemberUses:
    def __init__(self, codebase: Codebase, texts: Texts) -> None:
        self._codebase, self._texts = codebase, texts
        self._relatives = cache(self._find_relatives)
        self._outside_calls = cache(self._find_outside_calls)

    def places(self, method: Node) -> tuple[list[Site], list[Place]] | None:
        """Its uses in code, and those in text. None if whoever uses its class may run it."""
        holder = method.parent
        assert holder
        if runs_implicitly(method) or _overrides_outside_code(method) or registries(method) != []:
            return None
        called_from_outside = self._outside_calls(holder)
        if called_from_outside is None or re.fullmatch(called_from_outside, method.name):
            return None
        if own_lookups(method):
            return None
        in_code, lines = list(self._sites(method)), list(self._in_templates(method))
        # If only tests spell it, the product hands the object to a library that calls it.
        if not lines and all(site.file.is_test for site in in_code):
            return None
        lines += [(path, line) for path, found in computed_uses(method).items() for line in found]
        return in_code, [*lines, *self._in_strings(method), *self._as_a_field(method)]

    def _find_relatives(self, holder: Node) -> set[Node]:
        """The types whose code may run on one of its instances."""
        below = [holder, *implementations(holder, [self._codebase])]
        return {above for each in below for above in members.lineage(each).types}

    def _find_outside_calls(self, holder: Node) -> str | None:
        """A pattern for the methods that outside code may call on it. None if they may be any."""
        conventions = conventions_of(holder.file.rules.family)
        patterns = {conventions.protocol_methods}
        for each in [holder, *implementations(holder, [self._codebase])]:
            lineage = members.lineage(each)
            standard = [t.name for t in lineage.types if t.file.in_library]
            bases = {*lineage.externals, *standard} - checks_for(each.file).marker_bases
            bases.discard(each.file.rules.types.root_type)
            if not lineage.complete or not bases <= conventions.base_methods.keys():
                return None
            if not all(only_wraps(each, name) for name in registering_decorators(each)):
                return None
            if not bases and (has_registering_base(each) or self._is_named_in_a_setting(each)):
                return None
            patterns.update(conventions.base_methods[base] for base in bases)
        return "|".join(sorted(patterns))

    def _is_named_in_a_setting(self, node: Node) -> bool:
        """A framework that is given a class by its dotted path calls methods of its own choice."""
        return any(
            node.name in each.words[1:] and roles.is_settings(each.path)
            for each in self._texts.holding(node.name)
        )

    def _sites(self, method: Node) -> Iterator[Site]:
        for file in self._codebase.mentioning(method.name, method.file.rules.owns):
            for index in file.sites(method.name):
                if self._may_mean(file, index, method):
                    yield Site(file, index, file.term(index).role, "possible")

    def _may_mean(self, file: File, index: int, method: Node) -> bool:
        """Only a receiver that no caller can replace rules it out, such as `self` or a class."""
        term = file.term(index)
        if term.role == IMPORT:
            return False
        if term.op != MEMBER:
            return file is method.file
        certainty, targets = sites.resolve(file, index, guess=False)
        owner = file.node_or_none(term.owner)
        if not owner or owner.kind in ("variable", "constant"):  # as in `Path(__file__).resolve()`
            return not _starts_outside(file, index) or _may_be_handed_back(file, index, method)
        application = conventions_of(file.rules.family).application
        if certainty != "exact" and application and re.search(application.migrations, file.path):
            return False
        if certainty != "exact" or not _has_fixed_receiver(file, index):
            return True
        assert method.parent
        return any(members.holder(each) in self._relatives(method.parent) for each in targets)

    def _in_templates(self, method: Node) -> Iterator[Place]:
        for each in self._texts.holding(method.name):
            if roles.is_template(each.path) and method.name in each.words[1:]:
                yield each.path, each.line

    def _in_strings(self, method: Node) -> Iterator[Place]:
        name, rules = method.name, method.file.rules
        with_word = self._codebase.snapshot.mentioning(QUOTED + name, rules.owns)
        for each in self._texts.holding(name):
            is_in_code = each.path in with_word and name in each.words
            is_in_data = not family_of(each.path) and name in each.words[1:]
            if (is_in_code or is_in_data) and "/" not in each.text:  # That is a URL or a file.
                yield each.path, each.line
        yield from self._texts.lines_matching(rf"\{{[^{{}}\n]*\.{re.escape(name)}\b", with_word)

    def _as_a_field(self, method: Node) -> Iterator[Place]:
        """A serializer reads the members that it has fields for, and a keyword may set one."""
        name, owns = method.name, method.file.rules.owns
        for node in self._codebase.defined(name, owns):
            if node.kind == "field" and not node.flags & ASSIGNED:
                yield node.file.path, node.definition.line
        if method.flags & PROPERTY:
            with_keyword = self._codebase.snapshot.mentioning(KEYWORD + name, owns)
            yield from self._texts.lines_matching(rf"\b{re.escape(name)}\b", with_keyword)


def _overrides_outside_code(method: Node) -> bool:
    overrides = method.flags & OVERRIDE or re.search(r"\bsuper\b", "\n".join(lines_of(method)))
    return bool(overrides) and not members.overridden(method)


def _has_fixed_receiver(file: File, index: int) -> bool:
    at = file.term(index).target
    while file.term(at).op == BOUND and file.term(at).role == READ and file.term(at).target:
        at = file.term(at).target
    receiver = file.term(at)
    if receiver.op in (NAME, MEMBER) and receiver.role in flow.CALLS:
        made_by = sites.resolve(file, at, guess=False).targets
        return bool(made_by) and all(each.kind in (*TYPE_KINDS, "constructor") for each in made_by)
    is_named = receiver.op == NAME and type(receiver_of(file, index)) in (ClassOf, Module)
    return is_named or receiver.op == SELF


def _may_be_handed_back(file: File, index: int, method: Node) -> bool:
    """As in `container.get(key).start()`. The standard library keeps its own names."""
    return not is_on_module(file, index) and not file.rules.library.defined(method.name)


def _starts_outside(file: File, index: int) -> bool:
    while file.term(index).op in (MEMBER, BOUND) and file.term(index).target:
        index = file.term(index).target
    if file.term(index).op != NAME:
        return False
    return sites.resolve(file, index, guess=False).certainty == "external"
