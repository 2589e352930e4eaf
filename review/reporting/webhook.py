"""Send each finished review to an address of the user's.

Invariant: only the user's config can name the address, and a failed delivery costs a warning.
"""

import os
from typing import TYPE_CHECKING, Annotated, NamedTuple

from msgspec import Meta, Struct

from ...indexer.base.config import Config
from ...indexer.base.events import Event, Listener

if TYPE_CHECKING:
    from ..report import Review

_SECONDS = 10
_ATTEMPTS = 3
_FIRST_WAIT = 1  # seconds; each further wait is four times as long


class Webhook(Struct, frozen=True):
    url: Annotated[str, Meta(description="An address that gets each finished review as JSON.")] = ""

    def __post_init__(self) -> None:
        if self.url and not self.url.lower().startswith(("http://", "https://")):
            raise ValueError("`webhook.url` must start with https:// or http://.")


class WebhookSettings(Struct, frozen=True):
    webhook: Webhook = Webhook()


def keep_address_secret(config: Config) -> None:
    """So that it is redacted if the reviewed code holds it too."""
    from ...agent.redact import keep_secret

    keep_secret(config.section(WebhookSettings).webhook.url)


def announce(
    review: "Review", run: int | None, published: str | None, config: Config, listener: Listener
) -> None:
    url = config.section(WebhookSettings).webhook.url
    if url and review.outcome != "skipped" and (fault := _post(url, _body(review, run, published))):
        # The address stays out of the message: its path is often the credential.
        message = f"The webhook did not get this review: {fault}. Check `webhook.url`."
        listener(Event("webhook", message, finished=True, warning=True))


def _body(review: "Review", run: int | None, published: str | None) -> bytes:
    import json

    import msgspec

    result = msgspec.to_builtins(msgspec.structs.replace(review, trail=None))
    head = {"schema_version": 1, "event": "review.finished", "run": run, "published": published}
    return json.dumps(head | {"review": result}).encode()


class _Delivery(NamedTuple):
    problem: str = ""
    is_transient: bool = False


def _post(url: str, body: bytes) -> str:
    """What went wrong, if anything did."""
    import hmac
    import uuid

    import tenacity

    headers = {"Content-Type": "application/json", "X-Revgraph-Delivery": str(uuid.uuid4())}
    if secret := os.environ.get("REVGRAPH_WEBHOOK_SECRET", "").strip():
        signature = hmac.new(os.fsencode(secret), body, "sha256").hexdigest()
        headers["X-Revgraph-Signature-256"] = f"sha256={signature}"
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_result(lambda delivery: delivery.is_transient),
        wait=tenacity.wait_exponential(multiplier=_FIRST_WAIT, exp_base=4),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    return retrying(_deliver, url, headers, body).problem


def _deliver(url: str, headers: dict[str, str], body: bytes) -> _Delivery:
    import httpx

    from ...agent.transport.http import client_for

    try:
        with (
            client_for(url, headers) as client,
            client.stream("POST", url, content=body, timeout=_SECONDS) as reply,
        ):
            if reply.is_success:
                return _Delivery()
            status = reply.status_code
            return _Delivery(f"it answered HTTP {status}", status >= 500 or status == 429)
    except (httpx.InvalidURL, UnicodeError):
        return _Delivery("that is not a URL")
    except httpx.HTTPError as error:
        return _Delivery(f"it cannot be reached ({type(error).__name__})", is_transient=True)
