"""A review that is kept in the history and not posted: what `revgraph review` and the app do."""

from ..indexer.base.config import Config
from ..indexer.base.events import Listener
from .change import Request
from .history.recording import Recording
from .pipeline import run_review
from .report import Review
from .reporting.webhook import announce


def recorded_review(
    request: Request, config: Config, listener: Listener, source: str = "command"
) -> tuple[Review, int | None]:
    """Also gives its id in the history, unless it could not be saved."""
    with Recording(request, listener, source) as recording:
        review = recording.finish(run_review(request, config, listener, recording.earlier()))
        announce(review, recording.id, None, config, listener)
    return review, recording.id
