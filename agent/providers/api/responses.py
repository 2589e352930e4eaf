"""OpenAI's Responses format: only there can its models both reason and call tools.

Invariant: nothing is stored at the service, so each request carries the whole conversation.
"""

from ...loop.answer import Json
from ...loop.conversation import ModelConversation, ModelTurn, StopReason, ToolCall
from .completions import usage_in


def encode(conversation: ModelConversation) -> Json:
    items: list[Json] = [{"role": "user", "content": conversation.prompt}]
    for exchange in conversation.exchanges:
        items += exchange.turn.raw or [{"role": "assistant", "content": exchange.turn.text}]
        if isinstance(response := exchange.response(), str):
            items.append({"role": "user", "content": response})
        else:
            items += [
                {"type": "function_call_output", "call_id": result.call.id, "output": result.text}
                for result in response
            ]
    body: Json = {"instructions": conversation.system, "input": items, "store": False}
    if conversation.tools:
        # Left to itself it makes a tool strict, and so every parameter required.
        body["tools"] = [
            {"type": "function", "strict": False} | tool._asdict() for tool in conversation.tools
        ]
        body["tool_choice"] = "none" if conversation.schema else "auto"
    return body


def assemble(events: list[Json]) -> Json | None:
    endings = ("response.completed", "response.incomplete", "response.failed")
    reply = next((event["response"] for event in events if event.get("type") in endings), None)
    if reply and not reply.get("output"):  # Some gateways do not repeat it at the end.
        reply["output"] = [
            e["item"] for e in events if e.get("type") == "response.output_item.done"
        ]
    return reply


def decode(reply: Json) -> ModelTurn:
    items = reply["output"]
    messages = [item for item in items if item["type"] == "message"]
    final = [message for message in messages if message.get("phase") != "commentary"]
    parts = [part for message in final or messages for part in message["content"]]
    text = "".join(part.get("text", "") for part in parts)
    reason = (reply.get("incomplete_details") or {}).get("reason")
    stop_reason: StopReason = (
        "complete" if reply.get("status", "completed") == "completed" else "cut off"
    )
    refusal = next((part["refusal"] for part in parts if part["type"] == "refusal"), "")
    if refusal or reason == "content_filter":
        text, stop_reason = refusal or "content filter", "refused"
    calls = tuple(
        ToolCall(item["call_id"], item["name"], item["arguments"])
        for item in items
        if item["type"] == "function_call"
    )
    usage = usage_in(reply, "input", "output")
    return ModelTurn(text.strip(), calls, items, stop_reason, usage, reply.get("model") or "")
