"""What the author of a local change says that it does."""

import re

from ...agent.redact import redact
from ...indexer.git.repository import Repository
from ..change import Change

_MOST_COMMITS = 20
_MERGE = re.compile(r"Merge (remote-tracking )?branch ")
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id|cc): .*\n?")


def commit_messages(repository: Repository, change: Change) -> str:
    """Those of the newest commits, oldest first, and without trailers such as `Signed-off-by`."""
    since = change.base.commit or None
    log = repository.log(change.head.commit, limit=_MOST_COMMITS, since=since)
    own = [each for each in reversed(log.commits) if not _MERGE.match(each.subject)]
    texts = (f"{each.subject}\n{_TRAILER.sub('', each.body)}" for each in own)
    return redact("\n\n".join(text.strip() for text in texts))
