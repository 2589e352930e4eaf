"""Ollama's own API: only there can we size the context, and have it refuse what does not fit."""

import os
import re
from collections.abc import Iterator
from typing import Any, ClassVar

import httpx
import msgspec

from ....indexer.base.events import Event
from ...loop.answer import Json, parse_json
from ...loop.conversation import ModelConversation, ModelTurn
from ...model import (
    BadAnswer,
    ModelError,
    NotLoggedIn,
    NoTools,
    UnknownModel,
    Unreachable,
    Usage,
    token_count,
)
from ..base import ModelTarget
from .base import HttpProvider
from .completions import calls_in, chat_messages, function_spec

LOCAL_WINDOW = 32_768  # A larger context takes memory that the user did not agree to.
PULL_SILENCE = 600  # seconds; it says nothing while it verifies a large file
# A local Ollama passes these on to ollama.com, and describes them as if they were its own.
_CLOUD = re.compile(r"(?i):(.*-)?cloud$")


class ModelDetails(msgspec.Struct):
    """What Ollama says of a model."""

    capabilities: list[str] | None = None  # An old server does not say.
    model_info: dict[str, Any] | None = None
    remote_host: str = ""

    def can(self, ability: str) -> bool:
        return ability in (self.capabilities or ())


class Ollama(HttpProvider):
    hosted_url = "https://ollama.com"
    url_variable = "OLLAMA_HOST"
    key_variables = ("OLLAMA_API_KEY",)
    concurrency = 1
    optional: ClassVar = {"levels": "think"}

    def __init__(self, target: ModelTarget) -> None:
        super().__init__(target)
        self._thinks = False

    def usual_url(self) -> str:
        return os.environ.get(self.url_variable) or "127.0.0.1"

    def takes_usual_key(self) -> bool:
        return self.url == self.hosted_url

    def address(self, url: str) -> str:
        """Read as Ollama reads OLLAMA_HOST: the scheme and the port may be left out."""
        url = url.strip().strip("\"'").rstrip("/").removesuffix("/v1").removesuffix("/api")
        if url == "ollama.com":
            return self.hosted_url
        if "://" not in url:
            place, slash, folder = url.partition("/")
            if place.count(":") > 1 and "[" not in place:
                place = f"[{place}]"
            port = "" if re.search(r":\d+$", place) else ":11434"
            if place.startswith(":"):
                place = f"127.0.0.1{place}"
            url = f"http://{place}{port}{slash}{folder}"
        # A server listens on these, but not every system can connect to them.
        url = url.replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]")
        return super().address(url)

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def models(self) -> list[str]:
        return [str(entry.get("name")) for entry in self.listing("/api/tags", "models")]

    def local_models_with_tools(self) -> list[str]:
        entries = self.listing("/api/tags", "models")
        names = [str(entry.get("name")) for entry in entries if not entry.get("remote_host")]
        local = [name for name in names if not _CLOUD.search(name)]
        return [name for name in local[:20] if self._show(name).can("tools")]

    def pull(self) -> Iterator[Event]:
        """Download the model, counting bytes. Closing the iterator stops Ollama's download."""
        done: dict[str, int] = {}  # bytes of each layer
        sizes: dict[str, int] = {}
        timeout = httpx.Timeout(PULL_SILENCE, connect=10)
        url, body = f"{self.url}/api/pull", {"model": self.model}
        with self.named_errors():
            try:
                with self._client.stream("POST", url, json=body, timeout=timeout) as response:
                    for line in filter(None, response.iter_lines()):
                        if not isinstance(step := parse_json(line), dict):
                            raise ModelError(self._unexpected_reply(line))
                        if problem := step.get("error"):
                            raise ModelError(f"{problem}. The names are at ollama.com/library.")
                        if step.get("status") == "success":
                            return
                        if digest := step.get("digest"):
                            done[digest] = _bytes(step.get("completed"))
                            sizes[digest] = _bytes(step.get("total"))
                        status = str(step.get("status"))
                        yield Event("pull", status, sum(done.values()), sum(sizes.values()))
            except httpx.HTTPError as error:
                raise Unreachable(
                    f"the pull broke off ({error}). {self.unreachable_remedy()}"
                ) from None
            raise Unreachable("the pull broke off. Pull it again to go on from there.")

    def find_window(self) -> int:
        facts = self._show(self.model)
        self._thinks = facts.can("thinking")
        info = facts.model_info or {}
        limit = next((token_count(info[key]) for key in info if key.endswith(".context_length")), 0)
        remote = self.url == self.hosted_url or facts.remote_host or _CLOUD.search(self.model)
        wanted = self.endpoint.context_window or (self.default_window if remote else LOCAL_WINDOW)
        return min(wanted, limit or wanted)

    def check(self) -> str:
        found = super().check()
        with self.named_errors():
            facts = self._show(self.model) if self.model else ModelDetails()
            if facts.capabilities is not None and not facts.can("tools"):
                raise NoTools("it cannot call tools. Choose a model that can.")
        return found

    def is_listed(self, names: list[str]) -> bool:
        """Ollama knows a model by several names, and `check` has found this one."""
        return True

    def unreachable_remedy(self) -> str:
        return "Start it with `ollama serve`, or set OLLAMA_HOST."

    def remedy(self, kind: type[ModelError]) -> str:
        if kind is UnknownModel:
            return f"Get it with `ollama pull {self.model or 'MODEL'}`."
        if kind is NotLoggedIn and not self.key_names and _CLOUD.search(self.model):
            return "Run: ollama signin"
        return super().remedy(kind)

    def encode(self, conversation: ModelConversation) -> tuple[str, Json]:
        body: Json = {
            "model": self.model,
            "messages": [
                message | ({"tool_name": call.name, "tool_call_id": call.id} if call else {})
                for message, call in chat_messages(conversation)
            ],
            "stream": self.streams(),
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": self.window(), "num_predict": self.output_limit()},
        }
        if self._thinks and (effort := self.endpoint.effort):
            levels = {"none": False, "minimal": "low", "xhigh": "high", "max": "high"}
            level = levels.get(effort, effort)
            body["think"] = bool(level) if "levels" in self.refused else level
        if conversation.schema:
            body["format"] = conversation.schema
        else:
            body["tools"] = [function_spec(tool) for tool in conversation.tools]
        return "/api/chat", body

    def assemble(self, events: list[Json]) -> Json | None:
        if not (events and events[-1].get("done")):
            return None
        pieces = [event["message"] for event in events]
        message: Json = {"role": "assistant", "content": ""}
        for field in ("content", "thinking"):
            if text := "".join(piece.get(field) or "" for piece in pieces):
                message[field] = text
        if calls := [call for piece in pieces for call in piece.get("tool_calls") or ()]:
            message["tool_calls"] = calls
        return events[-1] | {"message": message}

    def decode(self, reply: Json) -> ModelTurn:
        message = reply["message"]
        counts = ("prompt_eval_count", "prompt_eval_cached_count", "eval_count")
        usage = Usage.reported(*map(reply.get, counts))
        cut_off = reply.get("done_reason") == "length" or not reply.get("done")
        text = (message.get("content") or "").strip()
        stop_reason = "cut off" if cut_off else "complete"
        return ModelTurn(
            text, calls_in(message), message, stop_reason, usage, reply.get("model") or ""
        )

    def _show(self, model: str) -> ModelDetails:
        try:
            return msgspec.convert(self.request("/api/show", {"model": model}), ModelDetails)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise BadAnswer(self._unexpected_reply(str(error))) from None


def _bytes(reported: Any) -> int:
    return reported if isinstance(reported, int) and 0 <= reported < 2**63 else 0
