"""Requests from Slack over Socket Mode, and the answers in their threads.

Invariant: a request is stored before Slack is told that it arrived. What a model or a pull request
says is escaped, so it mentions nobody and links nowhere.
"""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.text import plural, printable
from ...indexer.git.address import parse_url
from ..forge.connect import is_served
from ..forge.pulls import parse_pull
from ..report import Review
from .desk import Desk
from .faults import Fault
from .records import Ask, Job

try:
    from slack_sdk import WebClient
    from slack_sdk.errors import SlackApiError, SlackClientError
    from slack_sdk.socket_mode import SocketModeClient
    from slack_sdk.socket_mode.request import SocketModeRequest
    from slack_sdk.socket_mode.response import SocketModeResponse
except ImportError:
    raise UserError("`slack.channels` needs slack-sdk: pip install 'revgraph[slack]'.") from None

_MOST_LINKS = 5  # of one message
_LONGEST = 3500  # characters; Slack splits a message of over 4,000
_MOST_MESSAGES = 8  # of one answer
_REJECTED = (
    *("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"),
    "not_allowed_token_type",
)
_BY_PEOPLE = (None, "thread_broadcast", "file_share")  # the subtypes that are not edits or notices
_quiet = logging.getLogger(__name__)  # The SDK's own log can hold the socket's secret address.
_quiet.disabled = True


class SlackDoor:
    def __init__(self, desk: Desk, wake: Callable[[], None]) -> None:
        self._desk, self._wake = desk, wake
        self._channels, self._emoji = desk.settings.slack.by_id(), desk.settings.slack.reactions
        bot, app = (os.environ.get(f"SLACK_{each}_TOKEN", "").strip() for each in ("BOT", "APP"))
        if not (bot and app):
            raise UserError(
                "`slack.channels` needs SLACK_BOT_TOKEN (xoxb-...) and SLACK_APP_TOKEN (xapp-...) "
                "in the environment."
            )
        url = (os.environ.get("SLACK_API_URL") or WebClient.BASE_URL).rstrip("/") + "/"
        self._web = WebClient(bot, base_url=url, timeout=20, logger=_quiet, retry_handlers=[])
        self._socket = SocketModeClient(app, logger=_quiet, web_client=self._web, concurrency=2)
        if proxy_bypass(urlsplit(url).netloc):  # The SDK reads HTTPS_PROXY, but not NO_PROXY.
            self._web.proxy = self._socket.proxy = None
        self._socket.socket_mode_request_listeners.append(self._received)

    def close(self) -> None:
        self._socket.close()

    def listen(self, halt: Callable[[Fault, str], bool]) -> None:
        """Connect if need be, and read what was written while we were not connected."""

        def connect() -> None:
            if not self._socket.is_connected():
                self._socket.connect_to_new_endpoint()

        steps = {
            f"Slack channel {name}": lambda n=name: self._catch_up(n) for name in self._channels
        }
        for label, step in ({"Slack": connect} | steps).items():
            problem = None
            try:
                step()
            except (SlackClientError, OSError) as error:
                problem = _explained(error)
                if _code(error) in _REJECTED:
                    halt(Fault("login", problem), "")
                    return
            self._desk.complain("slack", label, label, problem)

    def acknowledge(self, ask: Ask) -> None:
        self._react("reactions.add", ask, self._emoji.queued)

    def answer(self, ask: Ask, job: Job | None) -> None:
        desk, channel = self._desk, self._channels.get(ask.data["channel"])
        if not channel:
            return
        finished = job and job.state == "finished"
        review = desk.history.stored_review(job.run or 0) if job and finished else None
        # A review in the history alone has no link that says more than the verdict.
        depth = (
            "summary" if channel.reply == "link" and job and not job.published else channel.reply
        )
        for text in _messages(list(_lines(ask, job, review, depth))):
            place = {"channel": channel.id, "thread_ts": ask.data["thread"]}
            plain = {"unfurl_links": False, "unfurl_media": False, "parse": "none"}
            self._call("chat.postMessage", {"text": text} | place | plain)
        result = review.verdict if review else "failed" if job and job.state == "failed" else None
        with suppress(UserError):  # The answer is out, and must not be sent again.
            self._react("reactions.add", ask, getattr(self._emoji, result or "skipped"))
            if not any(e.data == ask.data and e.id != ask.id for e in desk.queue.unanswered()):
                self._react("reactions.remove", ask, self._emoji.queued)

    def _received(self, client: Any, request: SocketModeRequest) -> None:
        event = request.payload.get("event") or {}
        if request.type == "events_api" and event.get("type") == "message":
            self._take(event.get("channel", ""), event)
        client.send_socket_mode_response(SocketModeResponse(request.envelope_id))

    def _catch_up(self, channel: str) -> None:
        memory = self._desk.memory
        newest = oldest = memory.note("slack", channel, str) or f"{self._desk.clock():.6f}"
        memory.keep("slack", channel, oldest)
        for page in self._web.conversations_history(channel=channel, oldest=oldest, limit=200):
            for message in page.get("messages", []):
                self._take(channel, message)
                newest = max(newest, message["ts"], key=float)
        memory.keep("slack", channel, newest)

    def _take(self, name: str, message: dict[str, Any]) -> None:
        channel = self._channels.get(name)
        if not channel or message.get("bot_id") or message.get("subtype") not in _BY_PEOPLE:
            return
        at = message["ts"]
        data = {"channel": name, "ts": at, "thread": message.get("thread_ts", at)}
        for url in list(dict.fromkeys(_pulls_in(message.get("text", ""))))[:_MOST_LINKS]:
            user = message.get("user", "")
            ask = Ask(url=url, source="slack", user=user, publish=channel.publish, data=data)
            self._desk.queue.receive(f"slack {name} {at} {url}", ask)
            self._wake()

    def _react(self, method: str, ask: Ask, emoji: str) -> None:
        if name := emoji.strip(": "):
            self._call(
                method, {"channel": ask.data["channel"], "timestamp": ask.data["ts"], "name": name}
            )

    def _call(self, method: str, body: dict[str, Any]) -> None:
        try:
            self._web.api_call(method, json=body)
        except (SlackClientError, OSError) as error:
            if _code(error) not in ("already_reacted", "no_reaction"):
                raise UserError(_explained(error)) from None


def _pulls_in(text: str) -> Iterator[str]:
    """Slack sends a link as <URL> or <URL|label>."""
    for link in re.findall(r"<(https?://[^<>|\s]+)", text):
        with suppress(UsageError):
            url, number = parse_pull(link)
            if url and (address := parse_url(url)) and is_served(address):
                yield f"{url.removesuffix('.git')}/pull/{number}"


def _lines(ask: Ask, job: Job | None, review: Review | None, depth: str) -> Iterator[str]:
    if not job:
        yield f"<{ask.url}> is not reviewed. {_text(ask.reason)}"
        return
    name = f"<{job.url}|{_text(job.name)}> at `{job.head[:10]}`"
    if not review:
        yield f"{name}: {job.state}. {_text(job.reason)}"
        return
    depth_note = "" if review.outcome == "complete" else f" ({review.outcome})"
    where = f"<{job.published}|Read the review>" if job.published else f"Not posted; run {job.run}"
    findings = plural(len(review.findings), "finding")
    yield f"{name}: *{review.verdict}*{depth_note}, {findings}. {where}."
    if depth == "link":
        return
    score = "" if review.score is None else f"Score {review.score}/5. "
    yield score + _text(review.summary)
    yield from map(_text, review.problems)
    for each in review.findings:
        yield f"• *{each.severity}* {_text(each.title)} ({_text(each.path)}:{each.line})"
        if depth == "full":
            yield _text(f"{each.why} {each.fix}")


def _messages(lines: list[str]) -> list[str]:
    messages = [""]
    for line in filter(None, lines):
        if len(messages[-1]) + len(line) > _LONGEST and messages[-1]:
            messages.append("")
        messages[-1] += line[:_LONGEST] + "\n"
    if len(messages) > _MOST_MESSAGES:
        messages[_MOST_MESSAGES:] = ["The rest is cut. `revgraph history` has the whole review."]
    return [message.strip() for message in messages]


def _text(text: str) -> str:
    escaped = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"(?<=@)(?=\w)|(?<=:)(?=//)", "\u200b", escaped)


def _code(error: Exception) -> str:
    reply = error.response if isinstance(error, SlackApiError) else None
    data = getattr(reply, "data", None)
    return str(data.get("error", "")) if isinstance(data, dict) else ""


def _explained(error: Exception) -> str:
    if (code := _code(error)) in _REJECTED:
        return f"Slack refuses a token ({code}). Check SLACK_BOT_TOKEN and SLACK_APP_TOKEN."
    if code:
        return f"Slack answers `{code}`. Check the app's scopes, and that it is in the channel."
    return f"Slack cannot be reached ({type(error).__name__}). Check the network."
