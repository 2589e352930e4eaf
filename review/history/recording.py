"""Keep one run in the history, however it ends.

Invariant: a history that cannot be used costs a warning, never the review.
"""

from collections.abc import Callable
from typing import Self, TypeVar

from ...agent.model import Cancelled
from ...agent.redact import redact
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.git.address import without_login
from ..change import ReviewRequest, open_repository
from ..forge.registry import parse_pull
from ..report import Review
from .records import RunSubject
from .store import History
from .titles import title_for

Result = TypeVar("Result")


class Recording:
    """Review inside its `with` block, and pass the result to `finish`."""

    def __init__(
        self, request: ReviewRequest, listener: Listener = ignore, source: str = "command"
    ) -> None:
        self._listener, self._ended = listener, False
        self._request, self._subject = request, subject_of(request)
        self.id = self._attempt(lambda history: history.begin(self._subject, source))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if (run := self.id) and not self._ended:
            outcome, reason = "interrupted", ""
            if isinstance(error, Exception) and not isinstance(error, Cancelled):
                outcome = "failed"
                reason = redact(str(error) if isinstance(error, UserError) else repr(error))
            self._attempt(lambda history: history.abort(run, outcome, reason))

    def earlier(self) -> Review | None:
        """The last review by a model of this pull request. A replay must not see a later one."""
        if not self.id or not self._subject.pull or self._subject.replay:
            return None

        def read(history: History) -> Review | None:
            run = history.latest(self._subject, ("complete", "partial"))
            return history.review(run) if run else None

        return self._attempt(read, "The earlier review is not used.")

    def finish(self, review: Review) -> None:
        """Afterwards `id` is None unless the review is stored."""

        def write(history: History) -> int | None:
            history.finish(self.id or 0, review, title_for(self._request, review.change))
            return self.id

        if self.id:
            self.id = self._attempt(write)
        self._ended = True

    def required_id(self) -> int:
        if not self.id:
            raise UserError("Its review could not be stored.")
        return self.id

    def _attempt(
        self, action: Callable[[History], Result], loss: str = "This run is not saved."
    ) -> Result | None:
        return with_history(action, self._listener, loss)


def with_history(
    action: Callable[[History], Result], listener: Listener, loss: str
) -> Result | None:
    """None, and a warning that starts with `loss`, if the history cannot be used."""
    try:
        with History() as history:
            return action(history)
    except (UserError, OSError) as error:
        listener(Event("history", f"{loss} {error}", finished=True, warning=True))
        return None


def subject_of(request: ReviewRequest) -> RunSubject:
    """Found without the network. A repository that cannot be opened is named as it was typed."""
    pull = None if request.pull is None else parse_pull(request.pull).number
    replay = bool(pull and request.head)
    try:
        with open_repository(request, ignore) as repository:
            remote = repository.address.identity if repository.address else ""
            location = str(repository.clone or repository.url)
            return RunSubject(repository.name, remote, location, pull, replay, repository.project)
    except UserError:
        return RunSubject(redact(without_login(request.repo or "")), pull=pull, replay=replay)
