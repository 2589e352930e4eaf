"""The chat completions API of OpenAI, which OpenRouter, vLLM, llama.cpp and others also speak."""

import json
from collections.abc import Iterator
from contextlib import suppress

from ..answer import Json, parse_json
from ..conversation import Call, Conversation, Turn
from ..model import ModelError, Refusal, Usage
from ..tools.interface import Tool
from .base import Target
from .http import HttpProvider


def function_spec(tool: Tool) -> Json:
    return {"type": "function", "function": tool._asdict()}


def chat_messages(conversation: Conversation) -> Iterator[tuple[Json, Call | None]]:
    """The messages, each tool result with its call: Ollama names that in another field."""
    yield {"role": "system", "content": conversation.system}, None
    yield {"role": "user", "content": conversation.prompt}, None
    for exchange in conversation.exchanges:
        yield exchange.turn.raw or {"role": "assistant", "content": exchange.turn.text}, None
        response = exchange.response()
        if isinstance(response, str):
            yield {"role": "user", "content": response}, None
        else:
            for result in response:
                yield {"role": "tool", "content": result.text}, result.call


def calls_in(message: Json) -> tuple[Call, ...]:
    return tuple(
        Call(call.get("id") or "", str(call["function"]["name"]), call["function"].get("arguments"))
        for call in message.get("tool_calls") or ()
    )


class OpenAI(HttpProvider):
    hosted_url = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._limit_field = "max_completion_tokens" if self.url == self.hosted_url else "max_tokens"
        self._enforces_schema = True

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def models(self) -> list[str]:
        return [str(entry.get("id")) for entry in self.listing("/models", "data")]

    def find_window(self) -> int:
        if not self.endpoint.context_window and self.url != self.hosted_url:
            with suppress(ModelError):  # The real request will say what is wrong.
                return self._listed_window() or self.default_window
        return super().find_window()

    def encode(self, conversation: Conversation) -> tuple[str, Json]:
        messages = [
            message | ({"tool_call_id": call.id} if call else {})
            for message, call in chat_messages(conversation)
        ]
        body: Json = {"model": self.model, "messages": messages}
        # Only a small context needs a limit; a large model's own may be lower than ours.
        if self.endpoint.max_output or self.window() < 64_000:
            body[self._limit_field] = self.output_limit()
        if self.endpoint.effort:
            body["reasoning_effort"] = self.endpoint.effort
        if not conversation.schema:
            body["tools"] = [function_spec(tool) for tool in conversation.tools]
        elif self._enforces_schema:
            schema = {"name": "answer", "strict": True, "schema": conversation.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return "/chat/completions", body

    def adapt(self, complaint: str) -> None:
        if "max_completion_tokens" in complaint:
            self._limit_field = "max_completion_tokens"
        if "response_format" in complaint or "json_schema" in complaint:
            self._enforces_schema = False

    def decode(self, reply: Json) -> Turn:
        choice = reply["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        if message.get("refusal") or finish == "content_filter":
            raise Refusal(f"it declined: {message.get('refusal') or 'content filter'}")
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        for number, call in enumerate(message.get("tool_calls") or ()):
            call["id"] = call.get("id") or f"call_{number}"
        calls = calls_in(message)
        for call in message.get("tool_calls") or ():
            # Servers parse the calls in the history again, and refuse the request over a bad one.
            arguments = call["function"].get("arguments")
            if not isinstance(parse_json(str(arguments)), dict):
                call["function"]["arguments"] = json.dumps(
                    arguments if isinstance(arguments, dict) else {}
                )
        counts = reply.get("usage") or {}
        usage = Usage(
            int(counts.get("prompt_tokens") or 0),
            int((counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
            int(counts.get("completion_tokens") or 0),
            float(counts["cost"]) if isinstance(counts.get("cost"), int | float) else None,
        )
        raw = {key: value for key, value in message.items() if value or key == "content"}
        cut_off = finish in ("length", "error")
        return Turn(
            text.strip(),
            calls,
            raw | {"role": "assistant"},
            cut_off,
            usage,
            reply.get("model") or "",
        )

    def _listed_window(self) -> int:
        """As vLLM, OpenRouter and llama.cpp list it."""
        entries = self.listing("/models", "data")
        for entry in entries:
            if entry.get("id") == self.model or len(entries) == 1:
                meta = entry.get("meta") or {}
                sizes = entry.get("max_model_len"), entry.get("context_length"), meta.get("n_ctx")
                return next((size for size in sizes if isinstance(size, int)), 0)
        return 0
