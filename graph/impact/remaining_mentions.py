"""Uses of a changed definition that no check looks at: mentions in text, and implicit calls."""

import re
from collections.abc import Iterator

from ...indexer.facts import (
    CALLABLE_KINDS,
    DECLARATION,
    OPTIONAL,
    PRIVATE,
    REST,
    REST_KEYWORDS,
    TYPE_KINDS,
)
from ..answers import Mention
from ..checks.comparison import Comparison
from ..checks.pairing import DefinitionChange
from ..checks.possible_uses import is_history
from ..languages import checks_for
from ..paths import is_test
from ..queries import mentions
from ..queries.outside_uses import THROUGH_IMPORT, module_parts
from ..queries.symbols import runs_implicitly
from ..queries.tests import is_test_case
from ..resolve import members
from ..resolve.files import Node
from .model import Impact, Unconfirmed

_ENOUGH_MENTIONS = 100  # of each symbol; the search stops at the end of that file
_NAMES_CODE = re.compile(r"(?i)class|handler|func|entry|main|task|job|worker|factory|hook")
_FEW_NAMESAKES = 2
_NOT_CALLING = (".css", ".scss", ".sass", ".less", ".sql", ".prisma")  # They have functions too.
# Where a mention may be a call with arguments.
_CALLING = (
    mentions.IN_TEMPLATE,
    mentions.IN_EXCLUDED,
    mentions.IN_OTHER_FILE,
    mentions.IN_EMBEDDED,
    mentions.IN_PICTURE,
    mentions.IN_COMPUTED_NAME,
    THROUGH_IMPORT,
)


def further_unconfirmed(change: Comparison, impact: Impact) -> list[Unconfirmed]:
    """The uses that no check looks at, on lines that the impact does not list yet."""
    uses = [*impact.unconfirmed, *[use for each in impact.breakages for use in each.uses]]
    listed = {(use.repo, use.path, use.line) for use in uses}
    found = [*_still_mentioned(change), *_implicit_uses(change)]
    return [each for each in found if (each.repo, each.path, each.line) not in listed]


def _still_mentioned(change: Comparison) -> list[Unconfirmed]:
    """Where unresolved text names a symbol that was removed, or that takes other arguments."""
    found: dict[tuple[str, str, int, str], tuple[bool, Unconfirmed]] = {}
    for pair in [p for p in change.pairs if can_break_a_use(p) or _is_removed_test_helper(p)]:
        for is_doubtful, each in _mentions_of(change, pair):
            found.setdefault((each.repo, each.path, each.line, pair.node.name), (is_doubtful, each))
    return [each for _, each in sorted(found.values(), key=lambda pair: pair[0])]


def _implicit_uses(change: Comparison) -> list[Unconfirmed]:
    """For an operator that its type has lost. No use can be listed, so the type stands for them."""
    found: list[Unconfirmed] = []
    for pair in filter(can_break_a_use, change.pairs):
        old = pair.node
        holder = change.new_node(old.parent) if old.parent and not pair.new else None
        is_destructor = old.name.startswith("~")  # The compiler writes one in its place.
        if holder and runs_implicitly(old) and not is_destructor and not holder.children(old.name):
            at = change.head.present.symbol(holder)
            reason = f"`{old.qualified}` was removed, and its implicit calls are not traced."
            place = (at.repo, at.path, at.line, at.text)
            found.append(Unconfirmed(*place, old.qualified, "removed", reason))
    return found


def can_break_a_use(pair: DefinitionChange) -> bool:
    old, new = pair.old, pair.new
    if old is None or old.file.is_test:
        return False
    if new is None:
        return True
    return pair.change == "signature" and (
        _is_hidden(old, new) or not _takes_old_arguments(old, new)
    )


def _is_removed_test_helper(pair: DefinitionChange) -> bool:
    """A fixture, a helper or a base class, which tests may name in a string."""
    old = pair.node
    if pair.new or not old.file.is_test or is_test_case(old):
        return False
    return old.kind in (*CALLABLE_KINDS, *TYPE_KINDS) and not any(
        map(is_test_case, old.all_children())
    )


def _is_hidden(old: Node, new: Node) -> bool:
    """Whether templates, and code in other languages, may no longer reach a member."""
    if not new.is_member or old.flags & PRIVATE:
        return False
    language = checks_for(new.file)
    before, after = language.visibility(old), language.visibility(new)
    return bool(new.flags & PRIVATE) or (before == "public" and after in ("protected", "package"))


def _takes_old_arguments(old: Node, new: Node) -> bool:
    before, after = old.definition.parameters, new.definition.parameters
    kept, added = after[: len(before)], after[len(before) :]
    return (
        [each.name for each in before] == [each.name for each in kept]
        and all(b.flags & OPTIONAL <= a.flags & OPTIONAL for b, a in zip(before, kept, strict=True))
        and all(each.flags & (OPTIONAL | REST | REST_KEYWORDS) for each in added)
    )


def _mentions_of(change: Comparison, pair: DefinitionChange) -> Iterator[tuple[bool, Unconfirmed]]:
    """Each with whether it may as well mean another definition."""
    old = pair.old
    assert old
    if old.kind == "constructor" and not pair.new:  # Its class may still be constructed.
        return
    # The checks have judged the uses on outside values.
    found = mentions.mentions(
        old, change.codebases, _ENOUGH_MENTIONS, documents=False, outside_values=False
    )
    if not found.likely:
        return
    subject = _Subject(change, old, pair.new)
    what = _what_happened(pair, subject.successor)
    for mention in filter(subject.can_be_broken_at, found.likely):
        is_qualified = subject.is_qualified_in(mention)
        if not is_qualified and not subject.may_be_meant_by(mention):
            continue
        reason = f"`{old.qualified}` {what}, and its name still stands {mention.reason}."
        if is_doubtful := bool(subject.namesakes) and not is_qualified:
            reason += " Another definition has the same name."
        if found.more:
            reason += " Further files hold the name."
        place = (mention.repo, mention.path, mention.line, mention.text)
        yield is_doubtful, Unconfirmed(*place, old.qualified, _check_of(pair), reason)


def _check_of(pair: DefinitionChange) -> str:
    if not (pair.old and pair.new):
        return "removed"
    return "private" if _is_hidden(pair.old, pair.new) else "signature"


def _what_happened(pair: DefinitionChange, successor: Node | None) -> str:
    if pair.new:
        return (
            "is less visible now" if _check_of(pair) == "private" else "takes other arguments now"
        )
    if successor is None:
        return "was removed"
    has_moved = successor.name == pair.node.name
    return f"was moved to {successor.file.path}" if has_moved else "was renamed"


class _Subject:
    """A changed definition, and the rules for which mentions of its name are about it."""

    def __init__(self, change: Comparison, old: Node, new: Node | None) -> None:
        self._old, self._new = old, new
        self._name = mentions.written_name(old)
        self._qualified = mentions.qualified_name(old)
        self._rules = change.head.codebase.rules(old.file.rules.family)
        defined = self._rules.defined(self._name)
        self.namesakes = [n for n in defined if n is not new and not n.flags & DECLARATION]
        self.successor = None if new else change.successor(old)
        added = [pair.node for pair in change.named(old.name, "added")]
        self._has_moved = not new and any(node.kind == old.kind for node in added)
        holder = members.holder(old)
        self._went_with_type = holder is not None and change.new_node(holder) is None

    def can_be_broken_at(self, mention: Mention) -> bool:
        old, new = self._old, self._new
        if (old.file.is_test and not is_test(mention.path)) or is_history(mention.path, old):
            return False
        if new is None:
            return True
        if mention.reason not in _CALLING:
            return False
        # A template may run inside the object, and then call its private methods by their name.
        return not _takes_old_arguments(old, new) or self._follows_a_dot(mention)

    def is_qualified_in(self, mention: Mention) -> bool:
        return mention.reason == THROUGH_IMPORT or bool(self._qualified.search(mention.text))

    def may_be_meant_by(self, mention: Mention) -> bool:
        """For a mention of the name alone. The commoner the name, the more must speak for it."""
        if self._has_moved:
            return False
        if mention.reason == mentions.IN_COMPUTED_NAME:
            return True
        if self._old.name in self._rules.modules.default_exports:
            return mention.reason == mentions.IN_TEMPLATE and mentions.is_distinctive(self._name)
        if not self._is_in_reach(mention):
            return False
        if self._is_in_quoted_template(mention):
            return True
        is_distinctive = mentions.is_distinctive(self._name)
        if self._went_with_type and (self.namesakes or not is_distinctive):
            return False  # The mentions of its type stand for it.
        if self.namesakes:
            return self._fits_despite_namesakes(mention, is_distinctive)
        return is_distinctive or self._fits_as_plain_word(mention)

    def _is_in_reach(self, mention: Mention) -> bool:
        """Only its own file and its view, as in `Page.xaml`, can name what is strictly private."""
        old, language = self._old, checks_for(self._old.file)
        around = list(old.outwards())
        if mention.reason == mentions.IN_OTHER_LANGUAGE and not language.compiled:
            return False  # A script offers no foreign function interface.
        if language.compiled:
            is_private = old.flags & PRIVATE and not any(map(language.is_wrapped, around))
        else:
            is_private = around[-1].flags & PRIVATE and self._rules.modules.hides_private
        return not is_private or module_parts(mention.path) == module_parts(old.file.path)

    def _is_in_quoted_template(self, mention: Mention) -> bool:
        """A member in a template that the code holds as a string, such as `{{ .Title }}`."""
        if mention.reason != mentions.IN_STRING or not self._old.is_member or self._went_with_type:
            return False
        used = rf"\{{\{{[^{{}}]*\.{re.escape(self._name)}\b"
        is_likely = not self.namesakes or mention.path == self._old.file.path
        return is_likely and bool(re.search(used, mention.text))

    def _fits_despite_namesakes(self, mention: Mention, is_distinctive: bool) -> bool:
        are_few = len(self.namesakes) <= _FEW_NAMESAKES
        if not are_few and not (is_distinctive and mention.reason == mentions.IN_TEMPLATE):
            return False
        if any(mentions.qualified_name(node).search(mention.text) for node in self.namesakes):
            return False
        if mention.reason == mentions.IN_TEMPLATE:
            return self._fits_as_plain_word(mention)
        return is_distinctive and self._is_looked_up(mention)

    def _fits_as_plain_word(self, mention: Mention) -> bool:
        if mention.reason == mentions.IN_STRING:
            needs_import = not self._old.is_member and self._rules.modules.hides_private
            is_static = needs_import or checks_for(self._old.file).compiled
            return not is_static and self._is_looked_up(mention)
        if mention.reason == mentions.IN_CONFIG:  # A setting may name a class, or a handler.
            return not self._old.is_member and self._ends_a_setting(mention)
        if mention.reason == mentions.IN_OTHER_FILE:
            is_used = self._old.kind in TYPE_KINDS or f"{self._name}(" in mention.text
            return is_used and not mention.path.endswith(_NOT_CALLING)
        if is_test(mention.path) and not self._old.file.is_test:  # such as a saved page
            return mention.reason != mentions.IN_TEMPLATE
        needs_receiver = self._old.is_member and not checks_for(self._old.file).dynamic
        return not needs_receiver or self._follows_a_dot(mention)

    def _is_looked_up(self, mention: Mention) -> bool:
        """Whether its own language has the name as a string or a symbol, and not as a key."""
        whole = rf"""["'`]{re.escape(self._name)}["'`](?! =>|:)|:{re.escape(self._name)}(?!\w)"""
        return self._rules.owns(mention.path) and bool(re.search(whole, mention.text))

    def _ends_a_setting(self, mention: Mention) -> bool:
        value = rf"""[:=>-] *["']?[\w.]*\b{re.escape(self._name)}["']?(?:,?$|<| *[/}}])"""
        return bool(re.search(value, mention.text) and _NAMES_CODE.search(mention.text))

    def _follows_a_dot(self, mention: Mention) -> bool:
        """Or stands in braces, as in `*{total}`. A template writes `total` for `getTotal`."""
        word = re.escape(re.sub(r"^(?:get|is)(?=[A-Z])", "", self._name))
        return bool(re.search(rf"(?i)(?:\.|->|\*\{{)(?:get|is)?{word}(?!\w)", mention.text))
