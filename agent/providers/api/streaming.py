"""Receive a reply as it comes, so that a silent server can be told from a slow one."""

import time
from typing import Any

import httpx
from httpx_sse import EventSource

from ...loop.answer import parse_json
from ...model import BadAnswer, Unreachable

LARGEST_REPLY = 64 << 20  # bytes; a stream spends some hundreds on each token
_EVENTS = "text/event-stream"


class BrokenStream(Unreachable):
    """It ended before the reply did."""


class Download:
    """One thread reads the body, while another watches `silence` and may set `abandoned`."""

    def __init__(self) -> None:
        self.received = bytearray()
        self.abandoned = False
        self._last_heard = time.monotonic()

    def silence(self) -> float:
        """Seconds since the request was sent, or since the last bytes arrived."""
        return time.monotonic() - self._last_heard

    def read(self, response: httpx.Response) -> httpx.Response:
        for chunk in response.iter_bytes():
            if self.abandoned:  # Closing the connection stops the model, and its cost.
                break
            self.received += chunk
            self._last_heard = time.monotonic()
            if len(self.received) > LARGEST_REPLY:
                raise BadAnswer(
                    f"it sent more than {LARGEST_REPLY >> 20} MiB in one reply. Check the address, "
                    "or set `max_output`."
                )
        response.headers.pop("content-encoding", None)  # The bytes are decoded already.
        content = bytes(self.received)
        return httpx.Response(response.status_code, headers=response.headers, content=content)


def events_in(response: httpx.Response) -> list[Any] | None:
    """The JSON events of a streamed reply. None if the server sent its reply in one piece."""
    media_type = response.headers.get("content-type", "")
    if _EVENTS in media_type or response.content.lstrip().startswith((b"data:", b"event:", b":")):
        # Gateways mislabel a stream, or leave out the blank line that ends its last event.
        content = response.content + b"\n\n"
        source = EventSource(
            httpx.Response(200, headers={"content-type": _EVENTS}, content=content)
        )
        texts = [event.data for event in source.iter_sse()]
    elif "ndjson" in media_type:
        texts = response.text.split("\n")
    else:
        return None
    return [parse_json(text) for text in texts if text.strip() not in ("", "[DONE]")]
