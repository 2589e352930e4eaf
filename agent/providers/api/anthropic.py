"""Anthropic's Messages API, with the growing conversation kept in its prompt cache."""

import os
from collections import defaultdict
from typing import ClassVar

from ...loop.answer import Json, parse_json
from ...loop.conversation import ChatExchange, ModelConversation, ModelTurn, StopReason, ToolCall
from ..base import anthropic_usage, dict_at
from .base import HttpProvider
from .completions import CACHED

STOP_REASONS: dict[str, StopReason] = {
    "max_tokens": "cut off",
    "model_context_window_exceeded": "cut off",
    "schema_enforcement_failed": "malformed",
    "refusal": "refused",
}


class Anthropic(HttpProvider):
    hosted_url = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY",)
    default_window = 200_000
    optional: ClassVar = {
        "schema": r"\bformat\b|output_format|output_config(?!\.effort)",
        "thinking": r"thinking\.type|adaptive",
    }

    def address(self, url: str) -> str:
        return super().address(url).removesuffix("/v1")

    def headers(self) -> dict[str, str]:
        headers = {"anthropic-version": "2023-06-01"}
        if self.key:
            headers["x-api-key"] = self.key
        workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()
        if workspace and self.takes_usual_key():
            headers["anthropic-workspace-id"] = workspace
        return headers

    def output_limit(self) -> int:
        if self.url == self.hosted_url:  # Thinking counts too, and its newer models always think.
            return self.endpoint.max_output or min(32_000, self.window() // 4)
        return super().output_limit()

    def models(self) -> list[str]:
        return [str(entry.get("id")) for entry in self.listing("/v1/models?limit=1000", "data")]

    def encode(self, conversation: ModelConversation) -> tuple[str, Json]:
        body: Json = {
            "model": self.model,
            "max_tokens": self.output_limit(),
            "system": [_text(conversation.system) | CACHED],
            "messages": _messages(conversation),
        }
        if self.streams():
            body["stream"] = True
        if conversation.tools:
            body["tools"] = [
                {"name": name, "description": description, "input_schema": parameters}
                for name, description, parameters in conversation.tools
            ]
        output: Json = {}
        effort, switchable = self.endpoint.effort, "thinking" not in self.refused
        if effort and switchable:
            body["thinking"] = {"type": "disabled" if effort == "none" else "adaptive"}
        if effort and not (effort == "none" and switchable):  # Some models always think.
            output["effort"] = "low" if effort in ("none", "minimal") else effort
        if conversation.schema and conversation.tools:
            body["tool_choice"] = {"type": "none"}  # Earlier calls need their tools declared.
        if conversation.schema and "schema" not in self.refused:
            output["format"] = {"type": "json_schema", "schema": conversation.schema}
        return "/v1/messages", body | ({"output_config": output} if output else {})

    def assemble(self, events: list[Json]) -> Json | None:
        message: Json = {}
        blocks: dict[int, Json] = {}
        arguments: dict[int, str] = defaultdict(str)
        for event in events:
            match event:
                case {"type": "message_start"}:
                    message = event["message"]
                case {"type": "content_block_start", "index": index}:
                    blocks[index] = event["content_block"]
                case {"index": index, "delta": {"partial_json": text}}:
                    arguments[index] += text
                case {"type": "content_block_delta", "index": index, "delta": delta}:
                    for field in delta.keys() & {"text", "thinking", "signature"}:
                        blocks[index][field] = blocks[index].get(field, "") + delta[field]
                case {"type": "message_delta"}:
                    # These counts are totals, and leave out what has not changed.
                    totals = {kind: n for kind, n in dict_at(event, "usage").items() if n}
                    message |= event["delta"] | {"usage": dict_at(message, "usage") | totals}
        if not message.get("stop_reason"):
            return None
        for index, text in arguments.items():
            parsed = parse_json(text or "{}")
            blocks[index]["input"] = parsed if isinstance(parsed, dict) else text
        return message | {"content": list(blocks.values())}

    def decode(self, reply: Json) -> ModelTurn:
        stop_reason = STOP_REASONS.get(reply.get("stop_reason") or "", "complete")
        details = reply.get("stop_details") or {}
        objection = details.get("explanation") or details.get("category")
        # The service refuses an empty text block and broken arguments, even if they were its own.
        blocks = [b for b in reply["content"] if b["type"] != "text" or b["text"].strip()]
        calls = []
        for block in blocks:
            if block["type"] == "tool_use":
                calls.append(ToolCall(block["id"], block["name"], block["input"]))
                if not isinstance(block["input"], dict):
                    block["input"] = {}
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        usage, model = anthropic_usage(reply), reply.get("model") or ""
        return ModelTurn(objection or text, tuple(calls), blocks, stop_reason, usage, model)


def _messages(conversation: ModelConversation) -> list[Json]:
    prompt: Json = {"role": "user", "content": [_text(conversation.prompt)]}
    messages = [prompt]
    for exchange in conversation.exchanges:
        said = exchange.turn.raw or [_text(exchange.turn.text)]
        if exchange.outdated:
            said = [block for block in said if not block["type"].endswith("thinking")]
        messages.append({"role": "assistant", "content": said})
        messages.append({"role": "user", "content": _response(exchange)})
    # Without tools there is only one request, which would pay for a cache that nothing reads.
    if conversation.tools:
        # The last mark writes the cache. The one before it finds what the last request wrote.
        ours = [message for message in messages if message["role"] == "user"]
        for message in ours[-2:]:
            message["content"][-1] |= CACHED
    return messages


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _response(exchange: ChatExchange) -> list[Json]:
    if isinstance(response := exchange.response(), str):
        return [_text(response)]
    return [
        {"type": "tool_result", "tool_use_id": r.call.id, "content": r.text, "is_error": r.is_error}
        for r in response
    ]
