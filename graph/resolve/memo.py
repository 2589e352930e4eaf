"""Remember answers to questions that may depend on themselves, or on very long chains of others.

Invariant: an answer does not depend on the order of the questions. A question met again while it is
open answers None. What was worked out from that is kept only until its cycle closes; the answer at
the cycle's entry is reused only by askers that stand outside the cycle.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

Question = tuple[Callable[[Any, Any], Any], Any, Any]
_NO_CYCLE = sys.maxsize
_DEEPEST = 48  # open questions; each takes several of Python's 1,000 frames
_UNASKED: Any = object()


class _TooDeep(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class Memo:
    def __init__(self) -> None:
        self.settled: defaultdict[Any, dict[Question, Any]] = defaultdict(dict)  # by subject
        self.open: dict[Question, int] = {}  # in the order of asking, as in Tarjan's algorithm
        self._provisional: dict[Question, tuple[Any, int]] = {}
        self._entries: dict[Question, tuple[Any, frozenset[Question]]] = {}
        self._asked = 0
        self._earliest = _NO_CYCLE  # the first open question that the current one has met

    def forget(self, subject: object) -> None:
        """Drop the answers about it. They are worked out again if they are asked for."""
        self.settled.pop(subject, None)

    def answer_outermost(self, question: Question) -> Any:
        try:
            return self.answer(question)
        except _TooDeep as deep:
            return self._answer_from_the_bottom(question, deep.question)
        finally:
            self._provisional.clear()

    def _answer_from_the_bottom(self, question: Question, deepest: Question) -> Any:
        """Settle the far end of a long chain first, and work back to its start."""
        waiting = [question, deepest]
        tried = set(waiting)
        while True:
            self._provisional.clear()
            try:
                answer = self.answer(waiting[-1])
            except _TooDeep as deep:
                if deep.question in tried:  # a cycle longer than the stack allows
                    self.settled[deep.question[1]][deep.question] = None
                else:
                    waiting.append(deep.question)
                    tried.add(deep.question)
            else:
                waiting.pop()
                if not waiting:
                    return answer

    def answer(self, question: Question) -> Any:
        """One that is not settled."""
        opened, provisional = self.open, self._provisional
        if question in opened:
            self._earliest = min(self._earliest, opened[question])
            return None
        if provisional and question in provisional:
            answer, earliest = provisional[question]
            self._earliest = min(self._earliest, earliest)
            return answer
        if (entry := self._entries.get(question)) and entry[1].isdisjoint(opened):
            return entry[0]
        if len(opened) == _DEEPEST:
            raise _TooDeep(question)
        outer, self._earliest, mark = self._earliest, _NO_CYCLE, len(provisional)
        opened[question] = number = self._asked = self._asked + 1
        work, subject, detail = question
        try:
            answer = work(subject, detail)
            earliest = self._earliest
        finally:
            del opened[question]
            self._earliest = outer
        if earliest == _NO_CYCLE:
            self.settled[subject][question] = answer
        elif earliest < number:
            provisional[question] = (answer, earliest)
            self._earliest = min(outer, earliest)
        else:
            cycle = frozenset([provisional.popitem()[0] for _ in range(len(provisional) - mark)])
            self._entries[question] = (answer, cycle)
        return answer


class HasMemo(Protocol):
    memo: Memo


Subject = TypeVar("Subject", bound=HasMemo)
Detail = TypeVar("Detail")
Result = TypeVar("Result")


def remembered(
    work: Callable[[Subject, Detail], Result],
) -> Callable[[Subject, Detail], Result | None]:
    """Cache a function's answers in its subject's memo. Inside a cycle, it may return None."""

    def ask(subject: Subject, detail: Detail) -> Result | None:
        memo, question = subject.memo, (work, subject, detail)
        answer = memo.settled[subject].get(question, _UNASKED)
        if answer is not _UNASKED:
            return answer
        return memo.answer(question) if memo.open else memo.answer_outermost(question)

    return ask


def remembered_once(work: Callable[[Subject], Result]) -> Callable[[Subject], Result | None]:
    """The same for a question that has only a subject."""

    def without_detail(subject: Subject, _: None) -> Result:
        return work(subject)

    ask = remembered(without_detail)
    return lambda subject: ask(subject, None)
