"""The state of one run's triage, for the full screen, the plain prompts and the agent alike.

Invariant: the state is the stored review with the stored decisions replayed, so each decision is
saved before it shows. The review itself is never altered.
"""

import threading
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...agent.redact import redact
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.text import plural
from ...indexer.git.diff import FileDiff
from ..findings import Evidence, Finding, Severity, ranked
from ..history.labels import labels
from ..history.records import Decision
from ..history.store import History, review_lists
from ..report import PassUsage, Review

State = Literal["open", "selected", "dismissed", "deferred"]

_STATES: dict[str, State] = {
    "select": "selected",
    "edit": "selected",
    "dismiss": "dismissed",
    "waive": "dismissed",
    "fixed": "dismissed",
    "defer": "deferred",
}


class FindingEdit(Struct, frozen=True):
    severity: Severity
    title: str
    why: str
    fix: str
    suggestion: bool = True  # whether the suggested lines stay


class AnsweredQuestion(Struct, frozen=True):
    question: str
    answer: str
    evidence: list[Evidence] = []
    findings: list[Finding] = []
    remarks: list[str] = []  # ours, such as on a finding whose citations did not hold
    usage: list[PassUsage] = []


class TriageItem(Struct, frozen=True):
    label: str
    kind: str  # the review's list that holds it, or "asked"
    finding: Finding  # as edited
    state: State = "open"
    reason: str = ""
    by_agent: bool = False
    edited: bool = False
    questions: tuple[AnsweredQuestion, ...] = ()

    @property
    def pending(self) -> bool:
        return self.state in ("open", "deferred")


def left_undecided(review: Review, count: int) -> Review:
    """The review as it stands when that many of its findings are left out without a decision."""
    problem = f"Triage left out {plural(count, 'finding')} without a decision."
    outcome = "partial" if review.outcome == "complete" else review.outcome
    return replace(review, outcome=outcome, problems=[*review.problems, problem])


class Triage:
    def __init__(self, history: History, run: int) -> None:
        self.history, self.run, self.review = history, history.run(run), history.review(run)
        self.items: list[TriageItem] = []
        self._lock = threading.Lock()  # An answer arrives while the person goes on deciding.
        self.reload()

    def reload(self) -> None:
        with self._lock:
            self.items = self._replayed()

    def _replayed(self) -> list[TriageItem]:
        lists = review_lists(self.review)
        items = {
            f.id: TriageItem("", kind, f) for kind, findings in lists.items() for f in findings
        }
        for decision in (*self._dismissed_before(), *self.history.decisions(self.run.id)):
            if item := items.get(decision.finding):
                items[decision.finding] = item = _after(item, decision)
                for found in item.questions[-1].findings if decision.action == "ask" else ():
                    items.setdefault(found.id, TriageItem("", "asked", found))
        named = labels(self.history, self.run.id, (each.finding for each in items.values()))
        return [replace(item, label=named[key]) for key, item in items.items()]

    @property
    def labels(self) -> dict[str, str]:
        return {item.finding.id: item.label for item in self.items}

    def item(self, name: str) -> TriageItem:
        """By its label, with or without the F, or by its id."""
        wanted = name.strip().lower()
        for item in self.items:
            if wanted in (item.label.lower(), item.label.removeprefix("F"), item.finding.id):
                return item
        known = ", ".join(each.label for each in self.items)
        raise UserError(f"Run {self.run.id} has no finding {name}. It has {known or 'none'}.")

    def select(self, item: TriageItem, reason: str = "", agent: str = "") -> None:
        self._decide(item, "select", reason, agent)

    def defer(self, item: TriageItem, reason: str = "", agent: str = "") -> None:
        self._decide(item, "defer", reason, agent)

    def dismiss(self, item: TriageItem, reason: str, agent: str = "") -> None:
        if not reason.strip():
            raise UsageError("A dismissal needs a reason.")
        # As in a `/revgraph` comment: neither of these says that the finding was wrong.
        word, _, rest = reason.strip().partition(":")
        if action := {"waived": "waive", "fixed": "fixed"}.get(word.strip().lower()):
            self._decide(item, action, rest, agent)
        else:
            self._decide(item, "dismiss", reason, agent)

    def edit(self, item: TriageItem, edit: FindingEdit, reason: str = "", agent: str = "") -> None:
        """It also selects the finding."""
        if not edit.title.strip():
            raise UsageError("A finding needs a title.")
        texts = {name: redact(getattr(edit, name)).strip() for name in ("title", "why", "fix")}
        self._decide(item, "edit", reason, agent, replace(edit, **texts))

    def answered(self, item: TriageItem, answered: AnsweredQuestion) -> None:
        self._decide(item, "ask", "", "", answered, answered.findings)

    def counts(self) -> Counter[State]:
        return Counter(item.state for item in self.items)

    def diff_of(self, finding: Finding) -> FileDiff | None:
        for diff in self.review.trail.diffs if self.review.trail else ():
            if finding.path == (diff.path if finding.side == "new" else diff.old_path):
                return diff
        return None

    def chosen(self) -> Review:
        """The review with the selected findings only. An undecided one makes it partial."""
        review, counts = self.review, self.counts()
        findings = ranked(item.finding for item in self.items if item.state == "selected")
        if waiting := sum(item.pending and item.kind == "findings" for item in self.items):
            review = left_undecided(review, waiting)
        notes = [*review.notes]
        if counts["dismissed"]:
            agent = any(item.by_agent and item.state == "dismissed" for item in self.items)
            dismissed = plural(counts["dismissed"], "finding")
            notes.append(f"{'Triage by a model' if agent else 'Triage'} dismissed {dismissed}.")
        return replace(
            review.with_findings(findings),
            notes=notes,
            worth_checking=[],
            debt=[],
            improvements=[],
        )

    def _decide(
        self,
        item: TriageItem,
        action: str,
        reason: str,
        agent: str,
        detail: Struct | None = None,
        found: Sequence[Finding] = (),
    ) -> None:
        decision = Decision(
            finding=item.finding.id,
            action=action,
            reason=redact(reason).strip(),
            source="agent" if agent else "triage",
            author=agent,
            detail=msgspec.to_builtins(detail) or {},
        )
        self.history.decide(self.run.id, decision, found)
        self.reload()

    def _dismissed_before(self) -> list[Decision]:
        """What a person dismissed in an earlier run of the pull request, and did not take back."""
        earlier = self.history.earlier_decisions(self.run)
        return [each for each in earlier if each.action in ("dismiss", "waive")]


def _after(item: TriageItem, decision: Decision) -> TriageItem:
    if decision.action == "ask":
        return replace(
            item, questions=(*item.questions, msgspec.convert(decision.detail, AnsweredQuestion))
        )
    if decision.action == "edit":
        edit, finding = msgspec.convert(decision.detail, FindingEdit), item.finding
        finding = replace(
            finding,
            severity=edit.severity,
            title=edit.title,
            why=edit.why,
            fix=edit.fix,
            suggestion=finding.suggestion if edit.suggestion else None,
        )
        item = replace(item, finding=finding, edited=True)
    if state := _STATES.get(decision.action):
        return replace(
            item, state=state, reason=decision.reason, by_agent=decision.source == "agent"
        )
    return item
