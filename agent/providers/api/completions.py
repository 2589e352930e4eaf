"""The chat completions format, which most servers speak and Ollama's own resembles."""

import json
from collections.abc import Iterator

from ...loop.answer import Json, parse_json
from ...loop.conversation import ChatExchange, ModelConversation, ModelTurn, StopReason, ToolCall
from ...model import Usage
from ...tools.interface import Tool
from ..base import dict_at

STOP_REASONS: dict[str, StopReason] = {
    "length": "cut off",
    "model_length": "cut off",
    "abort": "malformed",
    "error": "malformed",
    "content_filter": "refused",
}


def function_spec(tool: Tool) -> Json:
    return {"type": "function", "function": tool._asdict()}


def chat_messages(conversation: ModelConversation) -> Iterator[tuple[Json, ToolCall | None]]:
    """The messages, each tool result with its call: Ollama names that in another field."""
    yield {"role": "system", "content": conversation.system}, None
    yield {"role": "user", "content": conversation.prompt}, None
    for exchange in conversation.exchanges:
        yield _said(exchange), None
        response = exchange.response()
        if isinstance(response, str):
            yield {"role": "user", "content": response}, None
        else:
            for result in response:
                yield {"role": "tool", "content": result.text}, result.call


def _said(exchange: ChatExchange) -> Json:
    message: Json = exchange.turn.raw or {"role": "assistant", "content": exchange.turn.text}
    # Claude's thinking, as LiteLLM and OpenRouter pass it on. Other models need theirs back.
    formats = [detail.get("format") for detail in message.get("reasoning_details") or ()]
    signed = "thinking_blocks" in message or "anthropic-claude-v1" in formats
    if exchange.outdated and signed:
        return {key: message[key] for key in ("role", "content", "tool_calls") if key in message}
    return message


def calls_in(message: Json) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(
            call.get("id") or "", str(call["function"]["name"]), call["function"].get("arguments")
        )
        for call in message.get("tool_calls") or ()
    )


def encode(conversation: ModelConversation) -> Json:
    messages = [
        message | ({"tool_call_id": call.id} if call else {})
        for message, call in chat_messages(conversation)
    ]
    tools = [function_spec(tool) for tool in conversation.tools]
    return {"messages": messages} | ({} if conversation.schema else {"tools": tools})


def decode(reply: Json) -> ModelTurn:
    choice = reply["choices"][0]
    message = choice["message"]
    text, stop_reason = (
        message.get("content") or "",
        STOP_REASONS.get(choice.get("finish_reason"), "complete"),
    )
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    if message.get("refusal") or stop_reason == "refused":
        text, stop_reason = message.get("refusal") or "content filter", "refused"
    for number, call in enumerate(message.get("tool_calls") or ()):
        call["id"] = call.get("id") or f"call_{number}"
    calls = calls_in(message)
    for call in message.get("tool_calls") or ():
        # Servers parse the calls in the history again, and refuse the request over a bad one.
        arguments = call["function"].get("arguments")
        if not (isinstance(arguments, str) and isinstance(parse_json(arguments), dict)):
            call["function"]["arguments"] = json.dumps(
                arguments if isinstance(arguments, dict) else {}
            )
    raw = {key: value for key, value in message.items() if value or key == "content"}
    usage = usage_in(reply, "prompt", "completion")
    raw["role"] = "assistant"
    return ModelTurn(text.strip(), calls, raw, stop_reason, usage, reply.get("model") or "")


def usage_in(reply: Json, sent: str, received: str) -> Usage:
    """OpenAI's two formats differ only in what they call the two directions."""
    counts = dict_at(reply, "usage")
    cached = dict_at(counts, f"{sent}_tokens_details").get("cached_tokens")
    return Usage.reported(
        counts.get(f"{sent}_tokens"),
        cached or counts.get("cache_read_input_tokens"),  # as gateways pass Claude's on
        counts.get(f"{received}_tokens"),
        counts.get("cost"),
    )
