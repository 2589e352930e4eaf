"""What the forge knows about a pull request: its conversation, its issues and its checks.

Invariant: each source is bounded before it is sent, with the part that matters most first.
"""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ...agent.redact import redact
from ...indexer.base.errors import UserError
from ...indexer.base.text import shortened
from ..forge.model import Comment, Forge, Thread
from ..forge.pulls import PullRequest
from ..settings import ContextOptions
from .context import Passage, ProjectContext, read_source

_COMMENTS = 30
_COMMENT_SIZE = 1200
_LOGS = 3
_LOG_SIZE = 3000
_LOG_WIDTH = 300
_BEFORE, _AFTER = 3, 5  # lines around one that tells of a failure

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"\s*(#{1,6}\s|\*\*[^*]+\*\*:?\s*$)")
_CRITERIA = re.compile(
    r"(?i)\W*(acceptance( criteria| tests?)?|definition of done|done when|requirements"
    r"|expected (behaviou?r|results?))\W*$"
)
_CHECKBOX = re.compile(r"\s*[-*+] \[[ xX]\] ")
_LOG_NOISE = re.compile(
    r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[0-9;?]*[A-Za-z]"
    r"|section_(?:start|end):\d+:\S+\r"
)
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,300}+")
_PATH_WITH_LINE = re.compile(_PATH.pattern + r'(?=[:(]\d|", line )')
_FAILURE = re.compile(
    r"(?i:\b(?<!\b0 )(errors?|fail(ed|ures?)?|fatal|panic(ked)?)\b(?![-=])(?!: 0\b))"
    r"|\w(Error|Exception)\b|^Traceback|^E {2,}|^not ok\b|[✕✗✖]"
)


def pull_context(
    forge: Forge, pull: PullRequest, sources: ContextOptions, withholds: Callable[[str], bool]
) -> ProjectContext:
    conversation = partial(_conversation, forge, pull, withholds)
    with ThreadPoolExecutor() as pool:
        submit = partial(pool.submit, read_source)
        parts = [
            submit("conversation", sources.conversation, conversation),
            submit("issues", sources.issues, lambda: _issues(forge, pull)),
            submit("checks", sources.checks, lambda: _checks(forge, pull, withholds)),
        ]
        return sum((part.result() for part in parts), ProjectContext())


def _conversation(
    forge: Forge, pull: PullRequest, withholds: Callable[[str], bool]
) -> Iterator[Passage | str]:
    """People's comments, the newest first. A bot's remarks would come back as findings."""
    said: list[tuple[Comment, str]] = [(each, "") for each in forge.conversation(pull)]
    try:
        said += [
            (each, _place_of(thread))
            for thread in forge.threads(pull)
            if not withholds(thread.path)  # Comments on code tend to quote it.
            for each in thread.comments
        ]
    except UserError as error:
        yield str(error)
    said.sort(key=lambda pair: (pair[0].created, pair[0].id), reverse=True)
    passages = [
        Passage("conversation", f"{each.author}{place}", shortened(body, _COMMENT_SIZE))
        for each, place in said
        if not (each.marker or each.bot) and (body := visible_text(each.body))
    ]
    yield from passages[:_COMMENTS]
    if len(passages) > _COMMENTS:
        yield f"Only the newest {_COMMENTS} of {len(passages):,} comments are sent."


def _place_of(thread: Thread) -> str:
    place = f" on {thread.path}:{thread.line}"
    return f"{place} (resolved)" if thread.resolved else place


def _issues(forge: Forge, pull: PullRequest) -> Iterator[Passage]:
    for issue in forge.linked_issues(pull):
        criteria, rest = acceptance_criteria(visible_text(issue.body))
        title = issue.title if issue.open else f"{issue.title} (closed)"
        parts = (title, criteria and f"Acceptance criteria:\n{criteria}", rest)
        yield Passage("issues", f"#{issue.number}", "\n\n".join(filter(None, parts)))


def acceptance_criteria(body: str) -> tuple[str, str]:
    """The section that holds them, or else the checkboxes; and the rest of the text."""
    criteria, rest, inside = [], [], False
    for line in body.splitlines():
        if _CRITERIA.match(line):
            inside = True
            continue
        inside = inside and not _HEADING.match(line)
        (criteria if inside else rest).append(line)
    if not criteria:
        criteria = [line for line in rest if _CHECKBOX.match(line)]
        rest = [line for line in rest if not _CHECKBOX.match(line)]
    return "\n".join(criteria).strip("\n"), "\n".join(rest).strip()


def _checks(
    forge: Forge, pull: PullRequest, withholds: Callable[[str], bool]
) -> Iterator[Passage | str]:
    checks = forge.checks(pull)
    failed = [check for check in checks if check.state == "failed"]
    for number, check in enumerate(failed):
        log = ""
        try:
            log = forge.log(check) if number < _LOGS else ""
        except UserError as error:
            yield str(error)
        parts = [shortened(check.summary, _COMMENT_SIZE), failing_part(log)]
        if any(map(withholds, _quoted_paths(log, "\n".join(parts)))):
            yield f"The log of {check.name} is not sent, as it may quote a file in review.ignore."
            parts = []
        yield Passage("checks", check.name, "\n".join(filter(None, ["It failed.", *parts])))
    if len(failed) > _LOGS:
        yield f"Only the logs of {_LOGS} of the {len(failed):,} failed checks are read."
    for state in ("running", "passed"):
        if names := [check.name for check in checks if check.state == state]:
            yield Passage("checks", f"{len(names)} {state}", shortened(", ".join(names), 300))


def _quoted_paths(log: str, sent: str) -> set[str]:
    """What the sent part names, or the log names with a line. Any folder may be the root."""
    written = {*_PATH.findall(sent), *_PATH_WITH_LINE.findall(_LOG_NOISE.sub("", log))}
    paths = [path.replace("\\", "/").rstrip(".").split("/") for path in written]
    return {"/".join(parts[start:]) for parts in paths for start in range(len(parts))}


def failing_part(log: str) -> str:
    """The lines around the last reports of a failure, or else the end of the log."""
    lines = redact(_LOG_NOISE.sub("", log)).splitlines()
    lines = [shortened(line.rstrip(), _LOG_WIDTH) for line in lines if line.strip()]
    hits = [at for at, line in enumerate(lines) if _FAILURE.search(line)]
    near = {at + step for at in hits for step in range(-_BEFORE, _AFTER + 1)}
    kept, room, later = [], _LOG_SIZE, len(lines)
    for at in reversed([at for at in range(len(lines)) if at in near or not hits]):
        text = f"{lines[at]}\n…" if later > at + 1 else lines[at]
        if (room := room - len(text) - 1) < 0:
            break
        kept.append(text)
        later = at
    return "\n".join(reversed(kept))


def visible_text(body: str) -> str:
    """What a reader of the page sees: the text without HTML comments."""
    return _HIDDEN.sub("", body).strip()
