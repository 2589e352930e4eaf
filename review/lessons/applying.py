"""Which lessons apply to a review, and the findings that they hide.

Invariant: findings are hidden by code, after the models have answered, so that each can be listed.
A P0 is never hidden.
"""

from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.git.repository import Repository
from ..documents import MarkdownFile
from ..findings import Finding, ranked
from ..report import HiddenFinding
from ..thresholds import FindingLists
from .file import IN_REPOSITORY, own_file, read_sections
from .lesson import HIDING, Lesson
from .settings import LearningSettings


def lessons_in_force(
    repository: Repository, tree: str, config: Config
) -> tuple[list[Lesson], list[str]]:
    """The team's lessons in `tree` and the user's own, and a note on each that cannot be read."""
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


def hiding_lesson(lessons: Sequence[Lesson], finding: Finding) -> Lesson | None:
    """The strongest lesson that hides the finding."""
    if finding.severity == "P0":
        return None
    for effect in HIDING:
        for lesson in lessons:
            if lesson.effect == effect and lesson.matches(finding):
                return lesson
    return None


def ranked_down(finding: Finding) -> Finding | None:
    """A P1 becomes a P2. None for a lesser finding, which is then only worth checking."""
    return replace(finding, severity="P2") if finding.severity == "P1" else None


def apply_lessons(
    lessons: Sequence[Lesson], lists: FindingLists, protected: Collection[str]
) -> tuple[FindingLists, list[HiddenFinding]]:
    """`protected` has the ids of findings that were a P0 until a category was pinned lower."""
    hidden = []

    def lesson_for(finding: Finding) -> Lesson | None:
        return None if finding.id in protected else hiding_lesson(lessons, finding)

    def without_dropped(side_list: list[Finding]) -> list[Finding]:
        """A finding that does not count cannot be ranked down further."""
        kept = []
        for finding in side_list:
            if (lesson := lesson_for(finding)) and lesson.effect == "drop":
                hidden.append(HiddenFinding(lesson.id, True, finding))
            else:
                kept.append(finding)
        return kept

    findings, demoted = [], []
    for finding in lists.findings:
        if not (lesson := lesson_for(finding)):
            findings.append(finding)
            continue
        hidden.append(HiddenFinding(lesson.id, lesson.effect == "drop", finding))
        if lesson.effect == "drop":
            continue
        if lowered := ranked_down(finding):
            findings.append(lowered)
        else:
            demoted.append(finding)
    result = FindingLists(
        findings=ranked(findings),
        worth_checking=demoted + without_dropped(lists.worth_checking),
        debt=without_dropped(lists.debt),
        improvements=without_dropped(lists.improvements),
        dropped=lists.dropped,
    )
    return result, hidden
