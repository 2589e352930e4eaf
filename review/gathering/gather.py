"""The first stage of a review: all that can be known about a change without a model.

Invariant: `ReviewInput` is plain data, and its rules come only from the `config_revision`.
"""

from functools import cached_property, partial

from msgspec import Struct, field
from msgspec.structs import replace

from ...agent.tools.diff_text import is_withheld
from ...agent.tools.withholding import SETTING
from ...graph.answers import Unread
from ...graph.checks.comparison import Comparison
from ...graph.impact import analyse
from ...graph.impact.equivalent_lines import Equivalence, equivalences
from ...graph.impact.model import Impact
from ...graph.impact.trial_merge import trial_merge
from ...graph.related.model import Place
from ...indexer.base.events import Event, Listener
from ...indexer.base.text import one_line
from ...indexer.file_kinds import is_code
from ...indexer.git.diff import FileDiff
from ..change import Change, ResolvedChange
from ..documents import DocumentStore
from ..files import ChangedFile, TreeReaders, list_files
from ..findings import Finding, Side
from ..forge.registry import forge_of
from ..lessons.lesson import Lesson
from ..report import SourceReport
from ..settings import ReviewSettings
from ..source import SourceReader
from .commit_messages import commit_messages
from .context import ProjectContext, project_context
from .discussion import pull_context
from .graph_findings import finding_of, moved_to_change
from .lens import Lens, load_lenses

_UNTRACED = "As `review.tools` is not `graph`, there is no impact and no graph check."


class ReviewInput(Struct, frozen=True, dict=True):
    """The diff, its impact, the graph's findings, and the rules and conversation around it."""

    change: Change
    notes: list[str]
    problems: list[str]
    diffs: list[FileDiff] = []
    files: list[ChangedFile] = []
    impact: Impact = field(default_factory=Impact)
    is_traced: bool = False  # whether `impact` and `findings` were worked out
    findings: list[Finding] = []  # what the graphs show
    context: ProjectContext = ProjectContext()
    lenses: dict[str, Lens] = {}
    earlier: list[Finding] = []  # of the last review, to be looked at again
    brief: str = ""
    lessons: list[Lesson] = []
    whole_impact: Impact | None = None  # for the report, where `impact` leaves out withheld files
    related: list[Place] = []  # unchanged code that the change bears on, the likeliest first
    equivalences: list[Equivalence] = []  # changed lines that need not be shown

    @property
    def sent(self) -> list[ChangedFile]:
        return [file for file in self.files if not file.left_out]

    @property
    def quiet_lenses(self) -> list[str]:
        """Those whose findings never block."""
        return [name for name, lens in self.lenses.items() if not lens.front_matter.blocking]

    def in_diff(self, side: Side, path: str, line: int) -> bool:
        diff = self._diffs_on[side].get(path)
        rows = diff.numbered() if diff else ()
        return any(line == (row.new if side == "new" else row.old) for row in rows)

    def is_whole(self, part: FileDiff) -> bool:
        return self._diffs_on["new"].get(part.path) == part

    def path_on(self, side: Side, name: str) -> str:
        """The path on that side of a changed file, from any name that a prompt gave it."""
        diff = self._diffs_on[side].get(name) or self._diffs_named.get(name)
        if diff is None:
            return name
        return diff.path if side == "new" else diff.old_path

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


def gather(resolved: ResolvedChange, source: SourceReader) -> ReviewInput:
    """The diff and its files, for which nothing is parsed."""
    repository, change = source.head.repository, resolved.change
    base, head = change.revisions()
    readers = (
        partial(repository.read, each.tree) for each in (base, head, resolved.config_revision)
    )
    diffs = repository.diff(base, head)
    files = list_files(diffs, TreeReaders(*readers), source.withholds, change.author)
    return ReviewInput(change, resolved.notes, resolved.problems, diffs, files)


def with_impact(
    inputs: ReviewInput, resolved: ResolvedChange, source: SourceReader, listener: Listener
) -> ReviewInput:
    """Add the impact, and the findings that the graph checks make."""
    tracing = Event("impact", "Tracing the change through the graph")
    listener(tracing)
    impact = analyse(source.base, source.head, inputs.diffs)
    findings = [finding_of(each, inputs.in_diff, source) for each in impact.breakages]
    with trial_merge(resolved.merge_target, source.head, impact) as merge:
        impact = merge.added_to(impact)
        if merge.graphs and merge.breakages:
            merged = SourceReader(*merge.graphs)
            found = [finding_of(each, inputs.in_diff, merged) for each in merge.breakages]
            findings += [moved_to_change(each, inputs.in_diff, source) for each in found]
    for graph in (source.base, source.head):
        with graph.lock:
            graph.codebase.release_terms()
    listener(tracing._replace(finished=True))
    notes = [*inputs.notes, *impact.notes]
    return replace(inputs, notes=notes, impact=impact, is_traced=True, findings=findings)


def without_impact(inputs: ReviewInput) -> ReviewInput:
    return replace(inputs, notes=[*inputs.notes, _UNTRACED], impact=Impact(notes=[_UNTRACED]))


def with_context(
    inputs: ReviewInput,
    resolved: ResolvedChange,
    source: SourceReader,
    settings: ReviewSettings,
    listener: Listener,
) -> ReviewInput:
    """Add what only a model needs: lenses, rules, guides and the pull request's discussion."""
    store = DocumentStore(source.head.repository, resolved.config_revision.tree, source.withholds)
    lenses = load_lenses(store, settings.review)
    sent = [file.path for file in inputs.sent]
    context = project_context(store, settings.context, sent)
    if (pull := inputs.change.pull) and sent:
        reading = Event("context", "Reading the conversation, issues and checks")
        listener(reading)
        context += pull_context(forge_of(pull), pull, settings.context, source.withholds)
        listener(reading._replace(finished=True))
    context += ProjectContext([], [_related(source, settings)])
    unread = [line for each in context.reports if each.source == "rules" for line in each.unread]
    problems = [*inputs.problems, *(f"A rule was not checked. {line}" for line in unread)]
    problems += [*_hidden_by_name(inputs, source), *resolved.unreviewed]
    inputs = replace(inputs, context=context, lenses=lenses, problems=problems)
    if settings.context.conversation and not (pull or resolved.sealed):
        messages = commit_messages(source.head.repository, inputs.change)
        inputs = replace(inputs, change=replace(inputs.change, messages=messages))
    inputs = _with_impact_for_models(inputs, source)
    return _with_related_code(inputs, source, settings)


def _with_related_code(
    inputs: ReviewInput, source: SourceReader, settings: ReviewSettings
) -> ReviewInput:
    """Work out what the first request adds to the diff, and what it leaves out."""
    if settings.review.tools != "graph":
        return inputs
    from ...graph.related.ranking import related_places

    sent = {file.path for file in inputs.sent}
    base, head = source.views["old"].graph, source.views["new"].graph
    with base.lock, head.lock:
        change = Comparison(base, head, [diff for diff in inputs.diffs if diff.path in sent])
        inputs = replace(inputs, equivalences=equivalences(change, inputs.impact))
        if not settings.review.surroundings:
            return inputs
        quotable = [source.redacted(diff) for diff in change.diffs]
        return replace(inputs, related=related_places(change, inputs.impact, quotable))


def _hidden_by_name(inputs: ReviewInput, source: SourceReader) -> list[str]:
    """A problem for each file that the change itself puts under `review.ignore`."""
    is_named, by_outsider = source.is_ignored, inputs.change.author == "outsider"
    problems = []
    for diff in inputs.diffs:
        path, old_path = one_line(diff.path), one_line(diff.old_path)
        if diff.hunks and is_named(diff.path) != is_named(diff.old_path):
            problems.append(
                f"{old_path} was edited and moved to {path}. No model read the edits, as "
                "review.ignore names one of the two paths."
            )
        elif by_outsider and is_named(diff.path) and is_code(diff.path) and _adds_content(diff):
            problems.append(f"No model read the new code in {path}, as review.ignore names it.")
    return problems


def _adds_content(diff: FileDiff) -> bool:
    return diff.status != "deleted" and (diff.binary or bool(diff.hunks))


def _with_impact_for_models(inputs: ReviewInput, source: SourceReader) -> ReviewInput:
    """Compute the impact again without the files that `review.ignore` withholds, if any."""
    whole, head = inputs.impact, source.views["new"]
    graphs = [source.head, *(source.head.related(each.repo) for each in whole.linked)]
    if not inputs.is_traced or not any(graph.config.lists(SETTING) for graph in graphs):
        return inputs
    diffs = [diff for diff in inputs.diffs if not is_withheld(diff, head)]
    impact = analyse(source.views["old"].graph, head.graph, diffs)
    users = {
        use.path
        for each in whole.symbols
        for use in each.callers
        if use.repo == source.repo and source.withholds(use.path)
    }
    reason = "review.ignore withholds these users of the changed code"
    impact.unread += [Unread(path, reason) for path in sorted(users)]
    return replace(inputs, impact=impact, whole_impact=whole)


def _related(source: SourceReader, settings: ReviewSettings) -> SourceReport:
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
        unread=[*unread, *source.head.linked_repos.failures.values()],
    )
