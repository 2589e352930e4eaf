"""Anthropic's Messages API, with the growing conversation kept in its prompt cache."""

from ..answer import Json
from ..conversation import Call, Conversation, Exchange, Turn
from ..model import Refusal
from .base import Target, anthropic_usage
from .http import HttpProvider

CACHED = {"cache_control": {"type": "ephemeral"}}


class Anthropic(HttpProvider):
    hosted_url = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY",)
    default_window = 200_000

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._enforces_schema = True

    def address(self, url: str) -> str:
        return super().address(url).removesuffix("/v1")

    def headers(self) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": self.key} if self.key else {})

    def models(self) -> list[str]:
        return [str(entry.get("id")) for entry in self.listing("/v1/models", "data")]

    def encode(self, conversation: Conversation) -> tuple[str, Json]:
        messages = [{"role": "user", "content": [_text(conversation.prompt)]}]
        for exchange in conversation.exchanges:
            said = exchange.turn.raw or [_text(exchange.turn.text)]
            messages.append({"role": "assistant", "content": said})
            messages.append({"role": "user", "content": _response(exchange)})
        # The last mark writes the cache, and the one before it finds what the last request wrote,
        # however many blocks lie between. A lone request would only pay for the writing.
        for message in messages[::2][-2:] if conversation.tools else ():
            message["content"][-1] |= CACHED
        body: Json = {
            "model": self.model,
            "max_tokens": self.output_limit(),
            "system": [_text(conversation.system) | CACHED],
            "messages": messages,
        }
        if conversation.tools:
            body["tools"] = [
                {"name": name, "description": description, "input_schema": parameters}
                for name, description, parameters in conversation.tools
            ]
        output: Json = {}
        if (effort := self.endpoint.effort) == "none":
            body["thinking"] = {"type": "disabled"}
        elif effort:
            body["thinking"] = {"type": "adaptive"}
            output["effort"] = "low" if effort == "minimal" else effort
        if conversation.schema and conversation.tools:
            body["tool_choice"] = {"type": "none"}  # Earlier calls need their tools declared.
        if conversation.schema and self._enforces_schema:
            output["format"] = {"type": "json_schema", "schema": conversation.schema}
        return "/v1/messages", body | ({"output_config": output} if output else {})

    def adapt(self, complaint: str) -> None:
        if "format" in complaint:
            self._enforces_schema = False

    def decode(self, reply: Json) -> Turn:
        blocks, reason = reply["content"], reply.get("stop_reason")
        if reason == "refusal":
            raise Refusal("it declined to answer. Try another model.")
        # The service refuses an empty text block, even one of its own.
        blocks = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        return Turn(
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            tuple(Call(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"),
            blocks,
            reason in ("max_tokens", "model_context_window_exceeded"),
            anthropic_usage(reply.get("usage") or {}),
            reply.get("model") or "",
        )


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _response(exchange: Exchange) -> list[Json]:
    if isinstance(response := exchange.response(), str):
        return [_text(response)]
    return [
        {"type": "tool_result", "tool_use_id": r.call.id, "content": r.text, "is_error": r.is_error}
        for r in response
    ]
