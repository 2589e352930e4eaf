"""Send each finished review to an address of the user's.

Invariant: only the user's config can name the address, and a failed delivery costs a warning.
"""

import os
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from ...indexer.base.config import Config
from ...indexer.base.events import Event, Listener

if TYPE_CHECKING:
    from ..report import Review

_SECONDS = 10
_WAITS = (1, 4)  # before each further attempt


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


def _post(url: str, body: bytes) -> str:
    """What went wrong, if anything did."""
    import hmac
    import time
    import uuid

    import httpx

    from ...agent.transport.http import client_for

    headers = {"Content-Type": "application/json", "X-Revgraph-Delivery": str(uuid.uuid4())}
    if secret := os.environ.get("REVGRAPH_WEBHOOK_SECRET", "").strip():
        signature = hmac.new(os.fsencode(secret), body, "sha256").hexdigest()
        headers["X-Revgraph-Signature-256"] = f"sha256={signature}"
    fault = ""
    for wait in (0, *_WAITS):
        time.sleep(wait)
        try:
            with (
                client_for(url, headers) as client,
                client.stream("POST", url, content=body, timeout=_SECONDS) as reply,
            ):
                fault = "" if reply.is_success else f"it answered HTTP {reply.status_code}"
                if reply.status_code < 500 and reply.status_code != 429:
                    break
        except (httpx.InvalidURL, UnicodeError):
            return "that is not a URL"
        except httpx.HTTPError as error:
            fault = f"it cannot be reached ({type(error).__name__})"
    return fault
