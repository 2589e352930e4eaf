"""Answer a collaborator's question in one of our threads.

Invariant: only people with write access get answers. What was answered, and how often, is read
from our markers on the forge, so no question is answered twice.
"""

import re
from collections.abc import Container
from typing import Literal, NamedTuple

from msgspec import Struct

from ...agent.model import ModelError
from ...indexer.base.config import Config
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import Listener, ignore
from ..change import ReviewRequest, open_repository
from ..forge.model import Comment, Forge, marked
from ..forge.pulls import PullRequest
from ..forge.registry import open_forge, parse_pull
from ..gathering.discussion import visible_text
from ..lessons.settings import Learning, LearningSettings
from ..pipeline import open_session, with_model_context
from ..publish.commands import commands_in
from ..publish.lock import pull_lock
from ..publish.record import PostingRecord, PublishedFinding
from ..report import ReviewUsage

ReplyStatus = Literal["posted", "dry run", "capped", "failed"]


class Replied(Struct, frozen=True):
    number: int  # the 3 of F3
    asker: str
    url: str  # of the question
    status: ReplyStatus
    text: str  # the answer, or why there is none
    conceded: bool = False


class Replies(Struct, frozen=True):
    replies: list[Replied]
    usage: ReviewUsage = ReviewUsage()


class ReplyResult(NamedTuple):
    report: Replies
    model_errors: tuple[ModelError, ...] = ()


class _OpenQuestion(NamedTuple):
    finding: PublishedFinding
    comments: list[Comment]  # of its thread, as far as they are trusted
    question: Comment

    def replied(self, status: ReplyStatus, text: str, conceded: bool = False) -> Replied:
        number, question = self.finding.number, self.question
        return Replied(number, question.author, question.url, status, text, conceded)


def reply(
    request: ReviewRequest,
    config: Config,
    listener: Listener = ignore,
    dry_run: bool = False,
    given_up: Container[str] = (),
) -> ReplyResult:
    """With no question waiting, nothing is fetched and no model is called.

    `given_up` has the addresses of questions to skip.
    """
    options = config.section(LearningSettings).learning
    with open_repository(request, ignore) as repository:
        if not repository.address:
            raise UsageError(f"{repository.name} has no remote. Write owner/repo#7.")
        forge = open_forge(repository.address)
    pull = forge.pull(parse_pull(request.pull or "").number)
    with pull_lock(forge, pull.number, listener):
        due, done = _open_questions(PostingRecord.read(forge, pull), pull, options, given_up)
        if not due:
            return ReplyResult(Replies(done))
        from .reply_writer import ReplyWriter  # loads pydantic

        with open_session(request, config, listener) as session:
            writer = ReplyWriter(with_model_context(session, listener), listener)
            for each in due:
                try:
                    body, conceded = writer.answer(each.finding, each.comments, each.question)
                    if not dry_run:
                        _post(forge, pull, each.finding, each.question, body, conceded)
                except UserError as error:
                    done.append(each.replied("failed", str(error)))
                else:
                    done.append(each.replied("dry run" if dry_run else "posted", body, conceded))
            return ReplyResult(Replies(done, writer.usage()), writer.model_errors)


def _open_questions(
    record: PostingRecord, pull: PullRequest, options: Learning, given_up: Container[str]
) -> tuple[list[_OpenQuestion], list[Replied]]:
    """The questions to answer, and a result for each that gets no answer."""
    due, refused = [], []
    for finding in record.findings:
        comments = _trusted_comments(finding, record, options)
        question = _unanswered(comments)
        if not question or question.url in given_up:
            continue
        waiting = _OpenQuestion(finding, comments, question)
        if sum(_answers(each) is not None for each in comments) < options.max_replies:
            due.append(waiting)
        else:
            why = "The thread has all the answers that `learning.max_replies` allows."
            refused.append(waiting.replied("capped", why))
    refused += [Replied(0, "", pull.url, "failed", each) for each in record.write_access.problems]
    return due, refused


def _trusted_comments(
    each: PublishedFinding, record: PostingRecord, options: Learning
) -> list[Comment]:
    """Our comments and the writers', in a thread that is not resolved."""
    return [
        comment
        for comment in (each.thread.comments if each.thread and not each.thread.resolved else ())
        if comment.marker
        or (
            not (comment.bot or options.lists(comment.author) or comment.author.endswith("[bot]"))
            and comment.author in record.write_access
        )
    ]


def _unanswered(comments: list[Comment]) -> Comment | None:
    answered = max((_answers(each) or 0 for each in comments), default=0)
    asked = [e for e in comments if not e.marker and e.id > answered and _is_question(e)]
    return asked[-1] if asked else None


def _is_question(comment: Comment) -> bool:
    """Whether it has a question mark outside quotes, code and URLs, or addresses us by name."""
    lines = (e for e in visible_text(comment.body).splitlines() if not e.lstrip().startswith(">"))
    words = re.sub(r"`[^`]*(?:`|\Z)", " ", "\n".join(lines)).lower().split()
    asks = (
        word.strip(",:") in ("@revgraph", "/revgraph")
        or ("://" not in word and any(mark in word for mark in "?\uff1f\u061f"))
        for word in words
    )
    return any(asks) and not commands_in(comment) and words[:2] != ["/revgraph", "review"]


def _answers(comment: Comment) -> int | None:
    """The id of the question, if this is an answer of ours."""
    match comment.marker.split():
        case ["answer" | "conceded", _, question] if question.isdecimal():
            return int(question)
    return None


def _post(
    forge: Forge,
    pull: PullRequest,
    each: PublishedFinding,
    question: Comment,
    body: str,
    conceded: bool,
) -> None:
    """A run on another machine may have answered while the model worked."""
    thread = next((e for e in forge.threads(pull) if each.thread and e.id == each.thread.id), None)
    if thread is None or any((_answers(e) or 0) >= question.id for e in thread.comments):
        raise UserError("Meanwhile the thread was deleted, or answered by another run.")
    marker = f"{'conceded' if conceded else 'answer'} {each.number} {question.id}"
    forge.reply(pull, thread, marked(marker, body))
