"""The lessons, proposed and accepted, and all that a user does with them.

Invariant: a proposal has no effect until `accept` has written it into a lessons file.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.spelling import nearest
from ...indexer.base.text import printable
from ...indexer.git.repository import Repository
from ..history.store import History
from ..lessons.file import IN_REPOSITORY, LessonsFile, own_file
from ..lessons.lesson import Effect, Lesson, Section, sections
from .link_proposals import from_findings
from .proposals import DROP, LessonEvidence, Proposal, dismissals, from_dismissals, from_misses


class LessonEntry(Struct, frozen=True):
    state: Literal["proposed", "accepted"]
    lesson: Lesson
    markdown: str  # as it stands in its file, or as it would be written
    evidence: list[LessonEvidence] = []
    against: list[LessonEvidence] = []  # fixed findings that it would have hidden
    file: str = ""  # for a proposal, that of the lesson which it would raise to `drop`


class LessonListing(Struct, frozen=True):
    proposed: list[LessonEntry]
    accepted: list[LessonEntry]
    problems: list[str]  # lessons that cannot be read, and so are not applied


class Book:
    def __init__(self, history: History, config: Config, clone: str | None = None) -> None:
        """It also holds the team's lessons of `clone`, or of the clone that we are in."""
        self.history, self.config = history, config
        self.own = LessonsFile(own_file(config))
        self._files, self._repo, self._project = [self.own], "", ""
        with suppress(*() if clone else [UserError]), Repository.open(clone) as repository:
            if not repository.clone:
                raise UsageError("The team's lessons are in a clone. Give --repo the path of one.")
            self._repo, self._project = repository.name, repository.project
            self._files.append(LessonsFile(repository.clone / IN_REPOSITORY, shared=True))

    def listing(self) -> LessonListing:
        accepted, problems = self._accepted()
        scoped = [self._scoped(each) for each in accepted]
        dismissed = dismissals(self.history)
        found = [
            *from_dismissals(self.history, dismissed, scoped),
            *from_misses(self.history),
            *from_findings(self.history, {each.identity for each in dismissed}),
        ]
        rows = self.history.database.rows("SELECT id, effect, state, text FROM proposals")
        settled = {(id, effect) for id, effect, state, _ in rows if state != "edited"}
        drafts = {id: text for id, _, state, text in rows if state == "edited"}
        kept = {each.lesson.id: each for each in accepted}
        linked = [{e.repository.lower(), e.link.lower()} for e in scoped if e.link]
        proposed = [
            _entry(each, kept.get(lesson.id), drafts.get(lesson.id))
            for each in found
            for lesson in [each.lesson]
            if (lesson.id, lesson.effect) not in settled
            and {lesson.repository.lower(), lesson.link.lower()} not in linked
            and (
                lesson.id not in kept
                or (kept[lesson.id].lesson.effect, lesson.effect) == ("rank down", "drop")
            )
        ]
        return LessonListing(sorted(proposed, key=lambda e: -len(e.evidence)), accepted, problems)

    def entry(self, id: str) -> LessonEntry:
        """An accepted lesson with a proposal to raise it gives the proposal."""
        listing = self.listing()
        known = {each.lesson.id: each for each in (*listing.accepted, *listing.proposed)}
        if found := known.get(id := id.strip().lower()):
            return found
        if place := self._place(id):
            raise UserError(f"{place[1].problem} `revgraph lessons edit {id}` opens it.")
        hint = "".join(f" Did you mean `{near}`?" for near in nearest(id, known, 1))
        raise UsageError(f"There is no lesson `{id}`.{hint} `revgraph lessons` lists them.")

    def accept(self, id: str, to_repo: bool = False) -> Path:
        """Gives the file that now holds it. `to_repo` also moves one of the user's to the team."""
        entry = self.entry(id)
        lesson, place = entry.lesson, self._place(entry.lesson.id)
        target = self._team_file(lesson) if to_repo else place[0] if place else self.own
        if place and entry.state == "proposed":
            place[0].raise_to_drop(lesson.id)
        if not place or place[0] is not target:
            target.put(lesson.id, self.source(lesson.id) if place else entry.markdown)
            if place:
                place[0].put(lesson.id, "")
        self._settle(entry, "accepted")
        return target.path

    def source(self, id: str) -> str:
        """The Markdown to edit, even of a lesson that cannot be read."""
        place = self._place(id)
        return place[0].source(place[1]) if place else self.entry(id).markdown

    def edit(self, id: str, markdown: str) -> Lesson:
        """Its words are kept as they are. An edited proposal is still only a proposal."""
        id, text = id.strip().lower(), "\n".join(markdown.removeprefix("\ufeff").splitlines())
        place = self._place(id)
        before = None if place else self.entry(id)
        match sections(text, "the edited lesson"):
            case [Section(lesson=None, problem=problem)]:
                raise UserError(f"{problem} Nothing is changed.")
            case [Section(lesson=Lesson() as lesson)] if place or lesson.id == id:
                if lesson.id != id and self._place(lesson.id):
                    raise UserError(f"Another lesson has the id `{lesson.id}`. Nothing is changed.")
            case _:
                raise UserError(f"Write one lesson, and keep `- id: {id}`. Nothing is changed.")
        if place:
            place[0].put(id, text)
        elif before:
            self._settle(before, "edited", printable(text) + "\n")
        return lesson

    def discard(self, id: str) -> str:
        """Gives the Markdown that it took out of a file, or "" if only a proposal went."""
        place = self._place(id)
        if place and not place[1].lesson:
            entry = None
        else:
            entry = self.entry(id)
            self._settle(entry, "discarded")
        if not place or (entry and entry.state == "proposed"):
            return ""
        markdown = place[0].source(place[1])
        place[0].put(place[1].id, "")
        return markdown

    def _accepted(self) -> tuple[list[LessonEntry], list[str]]:
        entries, problems = [], []
        for file in self._files:
            try:
                found, lines = file.sections(), file.text().split("\n")
            except UserError as error:
                problems.append(str(error))
                continue
            problems += [each.problem for each in found if each.problem]
            entries += [
                LessonEntry("accepted", each.lesson, each.cut_from(lines), file=str(file.path))
                for each in found
                if each.lesson
            ]
        return entries, problems

    def _scoped(self, entry: LessonEntry) -> Lesson:
        """A team's lesson holds in its own repository alone."""
        if entry.file == str(self.own.path):
            return entry.lesson
        return replace(entry.lesson, repository=self._repo, project=self._project)

    def _place(self, id: str) -> tuple[LessonsFile, Section] | None:
        found = ((file, each) for file in self._files for each in file.sections())
        return next((pair for pair in found if pair[1].id == id.strip().lower()), None)

    def _team_file(self, lesson: Lesson) -> LessonsFile:
        if not (self._repo and lesson.holds_in(self._repo, self._project)):
            wanted = lesson.project or lesson.repository or "the repository"
            raise UsageError(
                f"--to-repo writes into a clone of {wanted}. Run it inside one, or add --repo PATH."
            )
        return self._files[1]

    def _settle(self, entry: LessonEntry, state: str, text: str = "") -> None:
        """More evidence may still propose `drop` after a `rank down`, but never the reverse."""
        lesson = entry.lesson
        may_rise = lesson.effect == "rank down" and len(entry.evidence) < DROP
        effects = [each for each in get_args(Effect) if not (may_rise and each == "drop")]
        with self.history.database.writing() as connection:
            connection.execute(
                "DELETE FROM proposals WHERE id = ? AND state = 'edited'", [lesson.id]
            )
            connection.executemany(
                "INSERT OR REPLACE INTO proposals VALUES (?, ?, ?, ?)",
                [(lesson.id, effect, state, text) for effect in effects],
            )


def _entry(proposal: Proposal, kept: LessonEntry | None, draft: str | None) -> LessonEntry:
    lesson = proposal.lesson
    if draft and not kept:
        lesson = sections(draft, "")[0].lesson or lesson
    markdown = draft if draft and not kept else lesson.markdown()
    file = kept.file if kept else ""
    return LessonEntry("proposed", lesson, markdown, proposal.evidence, proposal.against, file)
