"""What the accepted lessons do to a review.

Invariant: a lesson hides findings in code and after the models have answered, so that all it hid
can be listed; it never touches a P0. It names another repository only if the run may see that one.
"""

from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from ...agent.redact import redact
from ...graph.graph import Graph
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.git.repository import Repository
from ..documents import MarkdownFile
from ..findings import Finding, ranked
from ..gathering.context import Passage, ProjectContext
from ..gathering.gather import ReviewInput
from ..model_review.thresholds import FindingLists
from ..report import HiddenFinding
from .file import IN_REPOSITORY, own_file, read_sections
from .lesson import HIDING, Lesson
from .settings import LearningSettings


def lessons_in_force(
    repository: Repository, tree: str, config: Config
) -> tuple[list[Lesson], list[str]]:
    """Those of the governing `tree` and the user's, and a note on each that cannot be read."""
    options, own = config.section(LearningSettings).learning, own_file(config)
    documents = [MarkdownFile.on_disk(own)] if options.file or own.exists() else []
    read = partial(repository.read, tree, IN_REPOSITORY)
    shared = MarkdownFile("lessons", IN_REPOSITORY, read)
    if read() is not None:
        documents.insert(0, shared)
    lessons: dict[str, Lesson] = {}
    notes = []
    for document in documents:
        try:
            found = read_sections(document)
        except UserError as error:
            notes.append(f"Its lessons are not applied: {error}")
            continue
        notes += [f"A lesson is not applied: {each.problem}" for each in found if each.problem]
        for lesson in filter(None, (each.lesson for each in found)):
            # The team's file is the project's own, by whichever address a teammate reaches it.
            project = lesson.project if document is shared else repository.project
            links_here = lesson.link.lower() == repository.name.lower()
            if lesson.holds_in(repository.name, project) or links_here:
                lessons[lesson.id] = lesson
    skipped = {each.strip().lower() for each in options.skip}
    return [each for each in lessons.values() if each.id not in skipped], notes


def with_lesson_hints(inputs: ReviewInput, head: Graph) -> ReviewInput:
    """With the lessons that tell a model where to look."""
    passages, lenses, linked, unseen = [], dict(inputs.lenses), [], []
    paths = [file.path for file in inputs.files if not file.left_out]
    on = any(each.source == "related" and each.on for each in inputs.context.reports)
    for each in (each for each in inputs.lessons if any(map(each.covers, paths))):
        text = redact(f"{each.title}\n\n{each.text}".strip())
        if each.effect == "link" and on:
            mine = each.link.lower() == head.repository.name.lower()
            try:
                other = head.related(each.repository if mine else each.link).repository.name
            except UserError:
                unseen.append(f"Lesson {each.id} links a repository that this review cannot see.")
                continue
            linked.append(other)
            text += f"\n\nTo check what this change does to {other}, pass repo={other} to a tool."
        elif each.effect != "look":
            continue
        elif each.category:
            text += f"\n\nThe category of such a finding is {each.category}."
        if not each.lens:
            passages.append(Passage("rules", f"lesson-{each.id}", text, "", each.paths))
        elif lens := lenses.get(each.lens.lower()):
            where = f"For {', '.join(each.paths)}: " * bool(each.paths)
            lenses[lens.name] = replace(lens, text=f"{lens.text}\n\n{where}{text}")
    added = {"rules": [each.name for each in passages], "related": linked}
    reports = [
        replace(
            each,
            read=list(dict.fromkeys([*each.read, *added.get(each.source, ())])),
            unread=each.unread + unseen * (each.source == "related"),
        )
        for each in inputs.context.reports
    ]
    context = ProjectContext([*inputs.context.passages, *passages], reports)
    return replace(inputs, context=context, lenses=lenses)


def hiding_lesson(lessons: Sequence[Lesson], finding: Finding) -> Lesson | None:
    """The strongest that matches."""
    fitting = (e for effect in HIDING for e in lessons if e.effect == effect and e.matches(finding))
    return None if finding.severity == "P0" else next(fitting, None)


def apply_lessons(
    lessons: Sequence[Lesson], kept: FindingLists, grave: Collection[str]
) -> tuple[FindingLists, list[HiddenFinding]]:
    """`grave` has the ids of those that were a P0 before a category was pinned lower."""
    result, hidden = FindingLists([], [], [], [], kept.dropped), []
    for listed, into in zip(kept[:4], result[:4], strict=True):
        for each in listed:
            lesson = None if each.id in grave else hiding_lesson(lessons, each)
            if lesson is None or (lesson.effect != "drop" and listed is not kept.findings):
                into.append(each)
                continue
            hidden.append(HiddenFinding(lesson.id, lesson.effect == "drop", each))
            if lesson.effect != "drop":
                lower = result.findings if each.severity == "P1" else result.worth_checking
                lower.append(replace(each, severity="P2"))
    return result._replace(findings=ranked(result.findings)), hidden
