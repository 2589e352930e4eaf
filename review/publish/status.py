"""The commit status, on which a branch rule can gate a merge.

Invariant: it passes only if the last review of this diff was whole and no blocking finding is open.
A status that cannot be set costs one warning, never the review.
"""

from ...indexer.base.config import Config
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.base.text import plural
from ..findings import Finding
from ..forge.errors import ForgeError
from ..forge.model import STATUS_NAME, Check, CheckState, Forge
from ..forge.pulls import PullRequest
from ..forge.retries import with_retries
from ..report import Review, verdict
from .record import PostingRecord
from .settings import PublishSettings

_MODEL_FAILED = Check(STATUS_NAME, "failed", "The model's review did not finish")


class CommitStatus:
    """Of the head of `pull`."""

    def __init__(self, forge: Forge, pull: PullRequest, config: Config, listener: Listener) -> None:
        self._forge, self._pull, self._listener = forge, pull, listener
        own = config.for_repository(forge.repo, lambda _: None)
        self._is_on = own.section(PublishSettings).publishing.status

    def show_running(self) -> None:
        self._set("running", "The review is under way")

    def show_failure(self, with_model: bool) -> None:
        self._set("failed", _MODEL_FAILED.summary if with_model else "The review did not finish")

    def show_result(self, review: Review, record: PostingRecord) -> None:
        """The status follows the posted rounds, so a skipped run repeats the last round's."""
        rounds = record.rounds_on_diff(review.fingerprint)
        if not rounds and review.outcome != "skipped":
            return  # It was forced onto an older commit.
        # The graph checks alone do not make up for a partial review.
        by_model = [each for each in rounds if each.outcome != "graph-only"]
        fell_short = any(e.fell_short or e.outcome == "partial" for e in rounds[:1] + by_model[:1])
        if review.outcome == "skipped":
            fell_short |= review.fell_short

        still_open = [each.finding for each in record.findings if each.is_open]
        parts = [_counted(still_open)]
        if fell_short:
            parts.insert(0, "Partial review")
        elif not by_model:
            parts.insert(0, "Graph-only review" if rounds else "Nothing to review")
        blocks = fell_short or verdict("complete", still_open) == "blocking"
        url = record.summaries[0].url if record.summaries else ""
        # Nor do they make up for a failed review, of which the status is the only record.
        unless = _MODEL_FAILED if rounds and not by_model else None
        self._set("failed" if blocks else "passed", ": ".join(parts), url, unless)

    def _set(
        self, state: CheckState, text: str, url: str = "", unless: Check | None = None
    ) -> None:
        """`unless` is a status that is not to be replaced."""
        if not self._is_on:
            return
        status = Check(STATUS_NAME, state, text[0].upper() + text[1:], url or self._pull.url)
        try:
            if not (unless and self._forge.has_status(self._pull, unless)):
                with_retries(lambda: self._forge.show_status(self._pull, status))
        except ForgeError as error:
            self._is_on = False
            message = (
                f"The commit status is not set. {error} "
                "To do without it, set `publishing.status: false`."
            )
            self._listener(Event("commit status", message, finished=True, warning=True))


def refresh_status(forge: Forge, pull: PullRequest, review: Review, config: Config) -> None:
    """Follow what people have decided since `review`, if it is still the pull request's last word.

    The run that published it has warned of a token that cannot set a status.
    """
    then = review.change.pull
    is_current = then and (then.head_commit, then.target) == (pull.head_commit, pull.target)
    if is_current and pull.open and review.outcome != "failed":
        record = PostingRecord.read(forge, pull)
        if record.latest and record.latest.fingerprint == review.fingerprint:
            CommitStatus(forge, pull, config, ignore).show_result(review, record)


def _counted(findings: list[Finding]) -> str:
    if not findings:
        return "no open findings"
    blocking = sum(verdict("complete", [each]) == "blocking" for each in findings)
    return f"{plural(len(findings), 'open finding')}, {blocking or 'none'} blocking"
