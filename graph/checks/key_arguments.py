"""A provider takes other arguments now, and a consumer of its key still passes the old ones."""

from collections.abc import Iterator

from ...indexer.facts import CALL, Parameter
from ..bindings.model import KeyKind, Provider
from ..bindings.table import Bindings
from ..queries.bound import consumers_near, matches, site_of
from ..resolve.files import File
from ..resolve.overloads import misfit
from .broken_uses import BrokenUse, EditPlace, Problem, place_of
from .comparison import Comparison, FilePair
from .exemptions import INFERRED_USE

_FIX = "Update these uses, or keep the old parameters working."


def changed_parameters(
    change: Comparison, edits: list[FilePair], kind: KeyKind, base: Bindings, head: Bindings
) -> Iterator[BrokenUse]:
    if not kind.has_arguments:
        return
    sides = [(edit.old, edit.new) for edit in edits]
    if kind.has_schemas:
        sides += [(change.old_file(file), file) for file in _users_of_variables(change)]
    for old, new in dict.fromkeys(sides):
        if not old or not new or _shapes(base, old, kind) == _shapes(head, new, kind):
            continue  # Working out the whole keys takes longer.
        earlier = {
            kind.identity(each): kind.parameters(each)
            for each in base.providers(kind)
            if each.at.file is old
        }
        for provider in [each for each in head.providers(kind) if each.at.file is new]:
            yield from _left_behind(head, provider, earlier.get(kind.identity(provider)))


def _users_of_variables(change: Comparison) -> list[File]:
    """The files that name a changed variable whose value is a call, as a schema's is."""
    outermost = {list(pair.new.outwards())[-1] for pair in change.pairs if pair.new}
    return [
        file
        for node in sorted(outermost, key=lambda node: node.name)
        if node.file.term(node.definition.value).role == CALL and change.old_node(node)
        for file in change.head.codebase.mentioning(node.name, node.file.rules.owns)
    ]


def _shapes(bindings: Bindings, file: File, kind: KeyKind) -> list[object]:
    provided = [each for each in bindings.provided_in(file, kind) if isinstance(each, Provider)]
    return [(each.key, _shape(kind.parameters(each) or ())) for each in provided]


def _left_behind(
    head: Bindings, provider: Provider, before: tuple[Parameter, ...] | None
) -> Iterator[BrokenUse]:
    kind = provider.kind
    after = kind.parameters(provider)
    if before is None or after is None or _shape(before) == _shape(after):
        return
    for consumer in consumers_near(head, provider):
        call = kind.passed(consumer) if kind.fit(provider, consumer) else None
        if call is None or misfit(call, before) or not (reason := misfit(call, after)):
            continue
        for match in matches(consumer):
            if match.provider.at == provider.at and match.confidence != "possible":
                site = site_of(consumer)
                cause = f"The {kind.noun} `{provider.label}` takes other arguments"
                why = f"Its use at {site.file.path}:{site.line} {reason}."
                place = _declaration(provider)
                title = f"{cause} than its uses pass"
                problem = Problem("signature", provider.label, title, why, _FIX, place, cause)
                yield BrokenUse(
                    problem, site, None if match.confidence == "exact" else INFERRED_USE
                )


def _declaration(provider: Provider) -> EditPlace:
    target, at = provider.target, provider.at
    return place_of(target) if target and target.file is at.file else EditPlace(at.file, at.line)


def _shape(parameters: tuple[Parameter, ...]) -> list[tuple[str, int]]:
    return [(each.name, each.flags) for each in parameters]
