"""Requests from Slack over Socket Mode, and the answers in their threads.

Invariant: a request is stored before Slack is told that it arrived. An answer is one message, and
is sent only if its thread does not have it yet.
"""

import logging
import os
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

from ...indexer.base.errors import UsageError, UserError
from ...indexer.git.address import parse_url
from ..forge.registry import parse_pull, pull_url, server_of
from ..forge.retries import retry_after
from ..queue.records import Job, JobRequest
from .context import WatchContext
from .failures import ClassifiedError, Halt, JobFailure
from .slack_answer import answer_of

try:
    from slack_sdk import WebClient
    from slack_sdk.errors import SlackApiError, SlackClientError
    from slack_sdk.socket_mode import SocketModeClient
    from slack_sdk.socket_mode.request import SocketModeRequest
    from slack_sdk.socket_mode.response import SocketModeResponse
except ImportError:
    raise UserError("`slack.channels` needs slack-sdk: pip install 'revgraph[slack]'.") from None

_MAX_LINKS = 5  # of one message
_REJECTED = (
    *("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"),
    "not_allowed_token_type",
)
# A thread that this token may not read is answered all the same.
_UNREADABLE = (
    *("missing_scope", "no_permission", "access_denied", "not_allowed_token_type"),
    *("thread_not_found", "unknown_method"),
)
_REMEDIES = {
    "missing_scope": "Give the app the scope {needed}, and install it again.",
    "not_in_channel": "Invite the app to the channel.",
    "channel_not_found": "Check the id in `slack.channels`, and invite the app to the channel.",
    "invalid_name": "Check the emoji in `slack.reactions`.",
    "ratelimited": "It is tried again later.",
}
_BY_PEOPLE = (None, "thread_broadcast", "file_share")  # the subtypes that are not edits or notices
_quiet = logging.getLogger(__name__)  # The SDK's own log can hold the socket's secret address.
_quiet.disabled = True


class _Socket(SocketModeClient):
    def issue_new_wss_url(self) -> str:
        """The SDK's own waits out a rate limit, with no deadline."""
        return str(self.web_client.apps_connections_open(app_token=self.app_token)["url"])

    def disconnect(self) -> None:
        """The SDK would wait for its reader to time out."""
        if self.current_session and (connection := self.current_session.sock):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        super().disconnect()


class SlackRequests:
    def __init__(self, context: WatchContext, wake: Callable[[], None]) -> None:
        self._context, self._wake = context, wake
        self._channels = context.settings.slack.by_id()
        self._emoji = context.settings.slack.reactions
        bot, app = _token("SLACK_BOT_TOKEN", "xoxb-"), _token("SLACK_APP_TOKEN", "xapp-")
        url = (os.environ.get("SLACK_API_URL") or WebClient.BASE_URL).rstrip("/") + "/"
        self._web = WebClient(bot, base_url=url, timeout=20, logger=_quiet, retry_handlers=[])
        self._socket = _Socket(app, logger=_quiet, web_client=self._web, concurrency=2)
        if proxy_bypass(urlsplit(url).netloc):  # The SDK reads HTTPS_PROXY, but not NO_PROXY.
            self._web.proxy = self._socket.proxy = None
        self._socket.socket_mode_request_listeners.append(self._received)

    def close(self) -> None:
        self._socket.close()

    def listen(self, halt: Halt) -> None:
        """Connect if need be, and read what was written while we were not connected."""
        steps = {f"Slack channel {name}": partial(self._catch_up, name) for name in self._channels}
        for label, step in ({"Slack": self._connect} | steps).items():
            problem = None
            try:
                step()
            except ClassifiedError as error:
                if halt(error.failure, ""):
                    return
                problem = str(error)
            self._context.report_problem("slack", label, label, problem)

    def acknowledge(self, request: JobRequest) -> None:
        self._react("reactions.add", request, self._emoji.queued)

    def answer(self, request: JobRequest, job: Job | None) -> None:
        context, channel = self._context, self._channels.get(request.data["channel"])
        if not channel:
            return
        finished = job and job.state == "finished"
        review = context.history.stored_review(job.run or 0) if job and finished else None
        marker = f"revgraph-{request.data['ts']}-{request.id}"
        if not self._has_answer(request, marker):
            with _explained("SLACK_BOT_TOKEN"):
                self._web.chat_postMessage(
                    channel=channel.id,
                    thread_ts=request.data["thread"],
                    unfurl_links=False,
                    unfurl_media=False,
                    **answer_of(request, job, review, channel.reply, marker),
                )
        result = "failed" if job and job.state == "failed" else "skipped"
        if review:
            result = review.verdict
        try:
            if not any(
                e.data == request.data and e.id != request.id for e in context.queue.unanswered()
            ):
                self._react("reactions.remove", request, self._emoji.queued)
            self._react("reactions.add", request, getattr(self._emoji, result))
        except ClassifiedError as error:  # The answer is out, so the request is served.
            context.log(
                f"{request.url}: its answer in Slack has no reaction. {error}", warning=True
            )

    def _connect(self) -> None:
        with _explained("SLACK_APP_TOKEN"):
            self._socket.connect_to_new_endpoint()
        if not self._socket.is_connected():  # The SDK only logs that.
            cause = "Its WebSocket cannot be opened, so links in threads are not seen."
            raise ClassifiedError(
                JobFailure("transient", f"{cause} Check the proxy and the firewall.")
            )

    def _has_answer(self, request: JobRequest, marker: str) -> bool:
        """One may have landed just before a kill or a timeout."""
        channel, thread, asked = (request.data[key] for key in ("channel", "thread", "ts"))
        with _explained("SLACK_BOT_TOKEN", *_UNREADABLE):
            for page in self._web.conversations_replies(channel=channel, ts=thread, oldest=asked):
                ours = (each for each in page.get("messages", []) if each.get("bot_id"))
                if any(b.get("block_id") == marker for e in ours for b in e.get("blocks", [])):
                    return True
        return False

    def _received(self, client: Any, request: SocketModeRequest) -> None:
        event = request.payload.get("event") or {}
        if request.type == "events_api" and event.get("type") == "message":
            self._take(event.get("channel", ""), event)
        client.send_socket_mode_response(SocketModeResponse(request.envelope_id))

    def _catch_up(self, channel: str) -> None:
        state = self._context.state
        newest = oldest = state.note("slack", channel, str) or f"{self._context.clock():.6f}"
        state.keep("slack", channel, oldest)
        with _explained("SLACK_BOT_TOKEN"):
            for page in self._web.conversations_history(channel=channel, oldest=oldest, limit=200):
                for message in page.get("messages", []):
                    self._take(channel, message)
                    newest = max(newest, message["ts"], key=float)
        state.keep("slack", channel, newest)

    def _take(self, name: str, message: dict[str, Any]) -> None:
        channel = self._channels.get(name)
        if not channel or message.get("bot_id") or message.get("subtype") not in _BY_PEOPLE:
            return
        at = message["ts"]
        data = {"channel": name, "ts": at, "thread": message.get("thread_ts", at)}
        for url in list(dict.fromkeys(_pulls_in(message.get("text", ""))))[:_MAX_LINKS]:
            user = message.get("user", "")
            request = JobRequest(
                url=url, source="slack", user=user, publish=channel.publish, data=data
            )
            self._context.queue.receive(f"slack {name} {at} {url}", request)
            self._wake()

    def _react(self, method: str, request: JobRequest, emoji: str) -> None:
        if name := emoji.strip(": "):
            message = {"channel": request.data["channel"], "timestamp": request.data["ts"]}
            with _explained("SLACK_BOT_TOKEN", "already_reacted", "no_reaction"):
                self._web.api_call(method, json=message | {"name": name})


def _token(variable: str, start: str) -> str:
    if not re.fullmatch("[!-~]+", token := os.environ.get(variable, "").strip()):
        failure = "holds odd characters" if token else "is not set"
        raise UserError(
            f"`slack.channels` needs a token {start}... in {variable}, which {failure}."
        )
    return token


def _pulls_in(text: str) -> Iterator[str]:
    """Slack sends a link as <URL> or <URL|label>."""
    for link in re.findall(r"<(https?://[^<>|\s]+)", text):
        with suppress(UsageError):
            url, number = parse_pull(link)
            if url and (address := parse_url(url)) and server_of(address):
                yield pull_url(address, number)


@contextmanager
def _explained(variable: str, *harmless: str) -> Iterator[None]:
    """For calls with the token in `variable`. An error in `harmless` only ends the block."""
    try:
        yield
    except (SlackClientError, HTTPException, OSError, ValueError) as error:
        reply = error.response if isinstance(error, SlackApiError) else None
        data = getattr(reply, "data", None)
        if not (reply and isinstance(data, dict) and (code := data.get("error"))):
            cause = f"Slack cannot be reached ({type(error).__name__})."
            failure = JobFailure(
                "transient", f"{cause} Check the network, and SLACK_API_URL if it is set."
            )
        elif code in harmless:
            return
        elif code in _REJECTED:
            failure = JobFailure(
                "login", f"Slack refuses the token in {variable} ({code}). Replace it."
            )
        else:
            remedy = _REMEDIES.get(code, "").format(needed=data.get("needed", "that it lacks"))
            wait = str(reply.headers.get("Retry-After", ""))
            message = f"Slack answers `{code}`. {remedy}".strip()
            failure = JobFailure("transient", message, retry_after(wait))
        raise ClassifiedError(failure) from None
