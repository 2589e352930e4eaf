"""Pass the lessons that say where to look on to the model, as rules or as part of a lens.

Invariant: a lesson names another repository to the model only if the review may see that one.
"""

from msgspec.structs import replace

from ...agent.redact import redact
from ...graph.graph import Graph
from ...indexer.base.errors import UserError
from ..lessons.lesson import Lesson
from ..report import SourceReport
from .context import Passage, ProjectContext
from .gather import ReviewInput


def with_lesson_hints(inputs: ReviewInput, head: Graph) -> ReviewInput:
    passages, lenses = [], dict(inputs.lenses)
    linked, unseen = [], []
    paths = [file.path for file in inputs.sent]
    uses_related = any(each.source == "related" and each.on for each in inputs.context.reports)
    for lesson in inputs.lessons:
        if not any(map(lesson.covers, paths)):
            continue
        text = redact(f"{lesson.title}\n\n{lesson.text}".strip())
        if lesson.effect == "link" and uses_related:
            if not (other := _linked_repository(lesson, head)):
                unseen.append(f"Lesson {lesson.id} links a repository that this review cannot see.")
                continue
            linked.append(other)
            text += f"\n\nTo check what this change does to {other}, pass repo={other} to a tool."
        elif lesson.effect != "look":
            continue
        elif lesson.category:
            text += f"\n\nThe category of such a finding is {lesson.category}."

        if not lesson.lens:
            passages.append(Passage("rules", f"lesson-{lesson.id}", text, paths=lesson.paths))
        elif lens := lenses.get(lesson.lens.lower()):
            where = f"For {', '.join(lesson.paths)}: " if lesson.paths else ""
            lenses[lens.name] = replace(lens, text=f"{lens.text}\n\n{where}{text}")

    added = [
        SourceReport("rules", read=[each.name for each in passages]),
        SourceReport("related", read=linked, unread=unseen),
    ]
    reports = [_extended(report, added) for report in inputs.context.reports]
    context = ProjectContext([*inputs.context.passages, *passages], reports)
    return replace(inputs, context=context, lenses=lenses)


def _linked_repository(lesson: Lesson, head: Graph) -> str | None:
    """The name of the link's other end, if the review may see it. A link holds both ways."""
    points_here = lesson.link.lower() == head.repository.name.lower()
    try:
        return head.related(lesson.repository if points_here else lesson.link).repository.name
    except UserError:
        return None


def _extended(report: SourceReport, added: list[SourceReport]) -> SourceReport:
    for more in added:
        if more.source == report.source:
            read = list(dict.fromkeys([*report.read, *more.read]))
            return replace(report, read=read, unread=report.unread + more.unread)
    return report
