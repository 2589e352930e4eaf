"""The first stage: all that can be known about a change without a model.

Invariant: the dossier is plain data, and its rules come from the governing tree alone.
"""

from functools import cached_property, partial

from msgspec import Struct, field
from msgspec.structs import replace

from ...agent.redact import redact
from ...graph.impact import analyse
from ...graph.impact.model import Breakage, Impact
from ...indexer.base.events import Event, Listener
from ...indexer.base.text import one_line
from ...indexer.git.diff import FileDiff
from ..change import Change, Selection
from ..files import ChangedFile, list_files
from ..findings import Finding, Side, identity
from ..learning.lesson import Lesson
from ..report import SourceReport
from ..settings import Options, ReviewSettings
from ..source import Source
from .context import Context, project_context
from .documents import Shelves
from .lens import Lens, load_lenses

_CITED_USES = 10
_UNTRACED = "As `review.tools` is not `graph`, there is no impact and no graph check."


class Dossier(Struct, frozen=True, dict=True):
    change: Change
    notes: list[str]
    problems: list[str]
    diffs: list[FileDiff] = []
    files: list[ChangedFile] = []
    impact: Impact = field(default_factory=Impact)
    findings: list[Finding] = []  # what the graphs show
    context: Context = Context()
    lenses: dict[str, Lens] = {}
    earlier: list[Finding] = []  # of the last review, to be looked at again
    brief: str = ""
    lessons: list[Lesson] = []

    @property
    def sent(self) -> list[ChangedFile]:
        return [file for file in self.files if not file.left_out]

    @property
    def quiet_lenses(self) -> list[str]:
        """Those whose findings never block."""
        return [name for name, lens in self.lenses.items() if not lens.head.blocking]

    def in_diff(self, side: Side, path: str, line: int) -> bool:
        diff = self._diffs_on[side].get(path)
        rows = diff.numbered() if diff else ()
        return any(line == (row.new if side == "new" else row.old) for row in rows)

    def is_whole(self, part: FileDiff) -> bool:
        return self._diffs_on["new"].get(part.path) == part

    def path_on(self, side: Side, name: str) -> str:
        """The path on that side of a changed file, from any name that a prompt gave it."""
        diff = self._diffs_on[side].get(name) or self._diffs_named.get(name)
        return name if diff is None else diff.path if side == "new" else diff.old_path

    @cached_property
    def _diffs_on(self) -> dict[Side, dict[str, FileDiff]]:
        return {
            "new": {diff.path: diff for diff in self.diffs},
            "old": {diff.old_path: diff for diff in self.diffs},
        }

    @cached_property
    def _diffs_named(self) -> dict[str, FileDiff]:
        paths = (*self._diffs_on["old"].items(), *self._diffs_on["new"].items())
        return {name: diff for path, diff in paths for name in (one_line(path), path)}


def gather(selection: Selection, source: Source, options: Options) -> Dossier:
    """The diff and its files, for which nothing is parsed."""
    repository = source.head.repository
    base, head = selection.change.revisions()
    read_base, read_head, read_governing = (
        partial(repository.read, revision.tree) for revision in (base, head, selection.governing)
    )
    diffs = repository.diff(base, head)
    insider = selection.change.insider
    files = list_files(diffs, read_base, read_head, read_governing, options.ignore, insider)
    return Dossier(selection.change, selection.notes, selection.problems, diffs, files)


def traced(dossier: Dossier, source: Source, listener: Listener) -> Dossier:
    """With the impact, and the findings that the graphs show."""
    tracing = Event("impact", "Tracing the change through the graph")
    listener(tracing)
    impact = analyse(source.base, source.head, dossier.diffs)
    findings = [_finding(each, dossier, source) for each in impact.breakages]
    listener(tracing._replace(finished=True))
    return replace(dossier, notes=[*dossier.notes, *impact.notes], impact=impact, findings=findings)


def untraced(dossier: Dossier) -> Dossier:
    return replace(dossier, notes=[*dossier.notes, _UNTRACED], impact=Impact(notes=[_UNTRACED]))


def with_context(
    dossier: Dossier,
    selection: Selection,
    source: Source,
    settings: ReviewSettings,
    listener: Listener,
) -> Dossier:
    """With what only a model needs."""
    shelves = Shelves(source.head.repository, selection.governing.tree)
    lenses = load_lenses(shelves, settings.review)
    sent = [file.path for file in dossier.sent]
    context = project_context(shelves, settings.context, sent)
    if (pull := dossier.change.pull) and sent:
        from ..forge.connect import forge_of
        from .discussion import pull_context

        reading = Event("context", "Reading the conversation, issues and checks")
        listener(reading)
        context += pull_context(forge_of(pull), pull, settings.context)
        listener(reading._replace(finished=True))
    context += Context([], [_related(source, settings)])
    unread = [line for each in context.reports if each.source == "rules" for line in each.unread]
    problems = [*dossier.problems, *(f"A rule was not checked. {line}" for line in unread)]
    return replace(dossier, context=context, lenses=lenses, problems=problems)


def _related(source: Source, settings: ReviewSettings) -> SourceReport:
    """The model reaches these through the impact and its tools; nothing of them is sent ahead."""
    if not settings.context.related or settings.review.tools != "graph":
        return SourceReport("related", on=False)
    links = source.head.links()
    every = [*links.used_by, *links.uses]
    names = [name for link in every if link.provider for name in (link.user, link.provider)]
    unread = [f"{link.package}: {link.problem}" for link in every if not link.provider]
    return SourceReport(
        "related",
        read=[name for name in dict.fromkeys(names) if name != source.repo],
        unread=[*unread, *source.head.network.failures.values()],
    )


def _finding(breakage: Breakage, dossier: Dossier, source: Source) -> Finding:
    path, line, side = breakage.path, breakage.line, breakage.side
    code = source.evidence(source.repo, side, path, line).text
    symbol = source.symbol_at(side, path, line)
    uses = breakage.uses[:_CITED_USES]
    more = len(breakage.uses) - len(uses)
    return Finding(
        # One line can break in several ways, as when it exported two names.
        id=identity(path, symbol, f"{breakage.check} {breakage.symbol}", code),
        path=path,
        line=line,
        side=side,
        in_diff=dossier.in_diff(side, path, line),
        symbol=symbol,
        code=code,
        severity="P1",
        confidence=100,
        title=redact(breakage.title),
        why=redact(breakage.why) + (f" Of the uses, {more:,} more are not listed." if more else ""),
        fix=redact(breakage.fix),
        category="compatibility",
        origin="graph",
        evidence=[source.evidence(use.repo, "new", use.path, use.line) for use in uses],
        rule=breakage.check,
    )
