"""A prop or an option no longer takes one of its strings, and a use still passes that one."""

from collections.abc import Iterator

from ...indexer.facts import IMPORT, TOP
from ..languages import type_checks_for
from ..languages.common.exemptions import Exemption, Risk
from ..languages.common.type_checks import Choices
from ..queries.uses import ByKey
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.values import nodes_of
from ..source import words_of
from .broken_uses import BrokenUse, EditPlace, Problem
from .comparison import Comparison

SAME_OPTION_NAME = Exemption(
    "same-option-name", "this passes it under that name, but perhaps to something else", Risk.HIGH
)


def lost_choices(change: Comparison) -> Iterator[BrokenUse]:
    for edit in change.edits.values():
        if not (edit.old and edit.new and edit.removed):
            continue
        language = type_checks_for(edit.new)
        before = language.choices(edit.old)
        for place, now in language.choices(edit.new).items() if before else ():
            for value in sorted(before.get(place, now).values - now.values):
                yield from _still_passed(change, edit.new, now, value)


def _still_passed(
    change: Comparison, home: File, choices: Choices, value: str
) -> Iterator[BrokenUse]:
    name = choices.name
    cause = f"`{name}` no longer takes `{value}`"
    why = f"{cause}, so the compiler rejects each use that passes it."
    fix = "Pass one of the remaining values, or keep this one."
    place = EditPlace(home, choices.line)
    problem = Problem("type", name, f"{cause}, which is still passed", why, fix, place, cause)
    for user in [node for node in home.nodes() if node.name and node.definition.parent == TOP]:
        for site in [each for each in change.exact_uses(user) if each.role != IMPORT]:
            file = site.file
            for line in type_checks_for(file).lines_passing(file, site.term, name, value):
                fields = _fields_named(file, name, line)
                if fields <= {(home, choices.line)}:
                    is_sure = fields or _passes_it_on(user, home, choices, value)
                    use = site._replace(by_key=ByKey(name, line, site.owner))
                    yield BrokenUse(problem, use, None if is_sure else SAME_OPTION_NAME)


def _fields_named(file: File, name: str, line: int) -> set[tuple[File, int]]:
    """Where the typed fields are declared that a name on some line resolves to."""
    named = [at for at in file.sites(name) if file.term(at).line == line]
    fields = [node for at in named for node in nodes_of(flow.referent(file, at))]
    return {(node.file, node.definition.line) for node in fields if node.definition.type}


def _passes_it_on(user: Node, home: File, choices: Choices, value: str) -> bool:
    """Whether it has the choices itself, or hands that option unchanged to what has them."""
    if user.definition.start <= choices.line <= user.definition.end:
        return user.kind != "class"  # Its other methods may have an option of that name.
    holders = [
        node.name
        for node in home.nodes()
        if node.definition.parent == TOP
        and node.definition.start <= choices.line <= node.definition.end
    ]
    words = words_of(user)
    is_handled = any(word.strip("\"'") == value for word in words)
    return choices.name in words and not is_handled and any(name in words for name in holders)
