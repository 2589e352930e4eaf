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
CACHED = {"cache_control": {"type": "ephemeral"}}
# In a stream, these arrive in pieces. Any other field arrives whole, and some servers repeat it.
_GROWING = (
    *("content", "refusal", "arguments"),
    *("reasoning", "reasoning_content", "thinking", "text", "summary"),
)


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


def encode(conversation: ModelConversation, mark_cache: bool = False) -> Json:
    if conversation.schema:  # Some servers take no tools with a schema, others no calls without.
        conversation = conversation.without_tools()
    messages = [
        message | ({"tool_call_id": call.id} if call else {})
        for message, call in chat_messages(conversation)
    ]
    if not conversation.tools:
        return {"messages": messages}
    if mark_cache:
        _mark_cache(messages)
    return {"messages": messages, "tools": [function_spec(tool) for tool in conversation.tools]}


def _mark_cache(messages: list[Json]) -> None:
    """Claude caches up to a mark: the system text, and the ends of this request and the last."""
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    for index in {0, len(messages) - 1, *(reply - 1 for reply in replies[-1:])}:
        messages[index]["content"] = [{"type": "text", "text": messages[index]["content"]} | CACHED]


def assemble(chunks: list[Json]) -> Json | None:
    reply: Json = {}
    message: Json = {"content": None}
    finish_reason = None
    for chunk in chunks:
        reply |= {field: chunk[field] for field in ("model", "usage") if chunk.get(field)}
        for choice in chunk.get("choices") or ():
            delta = dict_at(choice, "delta")
            _extend(message, delta | {"content": _text_of(delta) or None})
            finish_reason = choice.get("finish_reason") or finish_reason
    if not finish_reason:
        return None
    for call in message.get("tool_calls") or ():
        call.pop("index", None)
    return reply | {"choices": [{"message": message, "finish_reason": finish_reason}]}


def _extend(whole: Json, delta: Json) -> None:
    for field, piece in delta.items():
        if isinstance(piece, dict):
            whole[field] = dict_at(whole, field)
            _extend(whole[field], piece)
        elif isinstance(piece, list) and all(isinstance(item, dict) for item in piece):
            for item in piece:
                _extend(_continued(whole.setdefault(field, []), item), item)
        elif field in _GROWING and isinstance(piece, str):
            whole[field] = (whole.get(field) or "") + piece
        elif piece not in (None, ""):
            whole[field] = piece


def _continued(items: list[Json], piece: Json) -> Json:
    """The item that a piece belongs to, which may be a new one. Some servers give no `index`."""
    same_index = (item for item in reversed(items) if item.get("index") == piece.get("index"))
    item = next(same_index, None)
    if item is not None and not _ends_before(item, piece):
        known = [field for field in ("id", "type") if item.get(field) and piece.get(field)]
        if all(item[field] == piece[field] for field in known):
            return item
    items.append({})
    return items[-1]


def _ends_before(item: Json, piece: Json) -> bool:
    """Gemini's parallel calls can have one index and no id, so only their content parts them."""
    call, following = dict_at(item, "function"), dict_at(piece, "function")
    if following.get("name") and following.get("arguments"):
        arguments = call.get("arguments")
        return isinstance(arguments, str) and isinstance(parse_json(arguments), dict)
    return bool(item.get("signature") or item.get("data"))


def _text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content


def decode(reply: Json) -> ModelTurn:
    choice = reply["choices"][0]
    message = choice["message"]
    text = _text_of(message)
    stop_reason = STOP_REASONS.get(choice.get("finish_reason"), "complete")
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
