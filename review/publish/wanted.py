"""Whether the user's config asks for a review to be posted. It loads no forge."""

from ...indexer.base.config import Config
from ..change import ReviewRequest
from ..history.recording import subject_of
from .settings import PublishSettings


def publishes(request: ReviewRequest, config: Config) -> bool:
    if request.pull is None or request.head is not None:
        return False
    # The user's file for that repository counts. The repository's own is not even read.
    own = config.for_repository(subject_of(request).repo, lambda _: None)
    return own.section(PublishSettings).publish
