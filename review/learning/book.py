"""The lessons, proposed and accepted, and all that a user does with them.

Invariant: a proposal has no effect until `accept` has written it into a lessons file.
"""

from pathlib import Path
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.spelling import nearest
from ...indexer.base.text import printable
from ...indexer.git.repository import Repository
from ..history.feedback import proposal_states, set_proposal_state
from ..history.store import History
from ..lessons.file import IN_REPOSITORY, LessonsFile, own_file
from ..lessons.lesson import Effect, Lesson
from ..lessons.parsing import Section, sections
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
        try:
            self._add_team_file(clone)
        except UserError:
            if clone:  # Outside a clone there are simply no team lessons.
                raise

    def _add_team_file(self, clone: str | None) -> None:
        with Repository.open(clone) as repository:
            if not repository.clone:
                raise UsageError("The team's lessons are in a clone. Give --repo the path of one.")
            self._repo, self._project = repository.name, repository.project
            self._files.append(LessonsFile(repository.clone / IN_REPOSITORY, shared=True))

    def listing(self) -> LessonListing:
        accepted, problems = self._accepted()
        scoped = [self._scoped(each) for each in accepted]
        dismissed = dismissals(self.history)
        proposals = [
            *from_dismissals(self.history, dismissed, scoped),
            *from_misses(self.history),
            *from_findings(self.history, {each.identity for each in dismissed}),
        ]
        states = proposal_states(self.history)
        decided = {(each.id, each.effect) for each in states if each.state != "edited"}
        drafts = {each.id: each.text for each in states if each.state == "edited"}
        kept = {each.lesson.id: each for each in accepted}
        proposed = []
        for proposal in proposals:
            lesson = proposal.lesson
            existing = kept.get(lesson.id)
            if (lesson.id, lesson.effect) not in decided and _is_new(lesson, existing, scoped):
                proposed.append(_entry(proposal, existing, drafts.get(lesson.id)))
        proposed.sort(key=lambda entry: -len(entry.evidence))
        return LessonListing(proposed, accepted, problems)

    def entry(self, id: str) -> LessonEntry:
        """An accepted lesson with a proposal to raise it gives the proposal."""
        listing = self.listing()
        known = {each.lesson.id: each for each in (*listing.accepted, *listing.proposed)}
        if found := known.get(id := id.strip().lower()):
            return found
        if place := self._place(id):
            raise UserError(f"{place.section.problem} `revgraph lessons edit {id}` opens it.")
        hint = "".join(f" Did you mean `{near}`?" for near in nearest(id, known, 1))
        raise UsageError(f"There is no lesson `{id}`.{hint} `revgraph lessons` lists them.")

    def accept(self, id: str, to_repo: bool = False) -> Path:
        """Returns the file that now holds it. `to_repo` also shares a private lesson."""
        entry = self.entry(id)
        lesson, place = entry.lesson, self._place(entry.lesson.id)
        target = place.file if place else self.own
        if to_repo:
            target = self._team_file(lesson)
        if place and entry.state == "proposed":
            place.file.raise_to_drop(lesson.id)
        if not place or place.file is not target:
            target.put(lesson.id, self.source(lesson.id) if place else entry.markdown)
            if place:
                place.file.put(lesson.id, "")
        self._remember(entry, "accepted")
        return target.path

    def source(self, id: str) -> str:
        """The Markdown to edit, even of a lesson that cannot be read."""
        place = self._place(id)
        return place.file.source(place.section) if place else self.entry(id).markdown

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
            place.file.put(id, text)
        elif before:
            self._remember(before, "edited", printable(text) + "\n")
        return lesson

    def discard(self, id: str) -> str:
        """Gives the Markdown that it took out of a file, or "" if only a proposal went."""
        place = self._place(id)
        if place and not place.section.lesson:
            entry = None
        else:
            entry = self.entry(id)
            self._remember(entry, "discarded")
        if not place or (entry and entry.state == "proposed"):
            return ""
        markdown = place.file.source(place.section)
        place.file.put(place.section.id, "")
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

    def _place(self, id: str) -> "_Placed | None":
        for file in self._files:
            for section in file.sections():
                if section.id == id.strip().lower():
                    return _Placed(file, section)
        return None

    def _team_file(self, lesson: Lesson) -> LessonsFile:
        if not (self._repo and lesson.holds_in(self._repo, self._project)):
            wanted = lesson.project or lesson.repository or "the repository"
            raise UsageError(
                f"--to-repo writes into a clone of {wanted}. Run it inside one, or add --repo PATH."
            )
        return self._files[1]

    def _remember(self, entry: LessonEntry, state: str, text: str = "") -> None:
        """More evidence may still propose `drop` after a `rank down`, but never the reverse."""
        lesson = entry.lesson
        may_rise = lesson.effect == "rank down" and len(entry.evidence) < DROP
        effects = [each for each in get_args(Effect) if not (may_rise and each == "drop")]
        set_proposal_state(self.history, lesson.id, effects, state, text)


def _is_new(proposed: Lesson, same_id: LessonEntry | None, accepted: list[Lesson]) -> bool:
    """Whether it adds to the accepted lessons, if only by raising one to `drop`."""
    ends = {proposed.repository.lower(), proposed.link.lower()}
    if any(each.link and {each.repository.lower(), each.link.lower()} == ends for each in accepted):
        return False
    return same_id is None or (same_id.lesson.effect, proposed.effect) == ("rank down", "drop")


class _Placed(NamedTuple):
    file: LessonsFile
    section: Section


def _entry(proposal: Proposal, kept: LessonEntry | None, draft: str | None) -> LessonEntry:
    lesson = proposal.lesson
    if draft and not kept:
        lesson = sections(draft, "")[0].lesson or lesson
    markdown = draft if draft and not kept else lesson.markdown()
    file = kept.file if kept else ""
    return LessonEntry("proposed", lesson, markdown, proposal.evidence, proposal.against, file)
