"""The wire formats of the scripted model."""

import hashlib
import itertools
import json

MODEL = "scripted-1"
_numbers = itertools.count(1)


def for_path(path):
    endings = {
        "/chat/completions": OpenAI,
        "/api/chat": Ollama,
        "/messages": Anthropic,
        ":generateContent": Gemini,
        ":streamGenerateContent": Gemini,
        "/responses": Responses,
    }
    return next((wire for ending, wire in endings.items() if path.endswith(ending)), None)


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def _encoded(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]] if text else []


def _server_sent(events, ending=""):
    named = (f"event: {e['type']}\n" if "type" in e else "" for e in events)
    lines = [f"{name}data: {json.dumps(e)}\n\n" for name, e in zip(named, events, strict=True)]
    return "text/event-stream", "".join([*lines, ending]).encode()


class Invalid(Exception):
    """What the real service would refuse with a 400."""


def _signature(body, count):
    """Claude's thinking is bound to all that came before it, but for thinking and cache marks."""
    blocks = [block for message in body["messages"][:count] for block in message["content"]]
    before = [b | {"cache_control": None} for b in blocks if b["type"] != "thinking"]
    text = json.dumps([body["system"], body.get("tools"), before], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


class OpenAI:
    @staticmethod
    def read(body):
        messages = body["messages"]
        if body["model"].startswith("gpt-") and "tools" in body:
            raise Invalid("Function tools with reasoning_effort need /v1/responses.")
        return {
            "system": _text(messages[0]["content"]),
            "prompt": _text(messages[1]["content"]),
            "tools": [tool["function"]["name"] for tool in body.get("tools", [])],
            "results": [_text(m["content"]) for m in messages if m["role"] == "tool"],
        }

    @staticmethod
    def events(request, reply):
        message, finish = reply["choices"][0]["message"], reply["choices"][0]["finish_reason"]
        deltas = [{"role": "assistant"}, *({"content": h} for h in _halves(message["content"]))]
        for index, call in enumerate(message.get("tool_calls", ())):
            pieces = [call | {"function": call["function"] | {"arguments": ""}}]
            pieces += [
                {"function": {"arguments": h}} for h in _halves(call["function"]["arguments"])
            ]
            deltas += [{"tool_calls": [piece | {"index": index}]} for piece in pieces]
        choices = [{"index": 0, "delta": delta} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": finish})
        chunk = reply | {"object": "chat.completion.chunk", "choices": [], "usage": None}
        chunks = [chunk | {"choices": [choice]} for choice in choices]
        if request.body.get("stream_options", {}).get("include_usage"):
            chunks.append(chunk | {"usage": reply["usage"]})
        return chunks

    @staticmethod
    def framed(events):
        return _server_sent(events, "data: [DONE]\n\n")

    @staticmethod
    def write(request, text, calls, say):
        stop, (read, cached, written) = say.stop, say.tokens
        message = {"role": "assistant", "content": text or None}
        if calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{next(_numbers)}",
                    "type": "function",
                    "function": {"name": name, "arguments": _encoded(arguments)},
                }
                for name, arguments in calls
            ]
        finish = {"refusal": "content_filter", "": "tool_calls" if calls else "stop"}
        return {
            "id": "chat",
            "object": "chat.completion",
            "created": 0,
            "model": MODEL,
            "choices": [{"index": 0, "message": message, "finish_reason": finish.get(stop, stop)}],
            "usage": {
                "prompt_tokens": read,
                "prompt_tokens_details": {"cached_tokens": cached},
                "completion_tokens": written,
                "total_tokens": 110,
            },
        }


class Ollama(OpenAI):
    @staticmethod
    def events(request, reply):
        message, empty = reply["message"], {"role": "assistant", "content": ""}
        pieces = [{"content": half} for half in _halves(message["content"])]
        pieces += [{"tool_calls": [call]} for call in message.get("tool_calls", ())]
        return [
            *({"message": empty | p, "done": False} for p in pieces),
            reply | {"message": empty},
        ]

    @staticmethod
    def framed(events):
        return "application/x-ndjson", "".join(f"{json.dumps(e)}\n" for e in events).encode()

    @staticmethod
    def write(request, text, calls, say):
        stop, (read, cached, written) = say.stop, say.tokens
        message = {"role": "assistant", "content": text}
        if calls:
            message["tool_calls"] = [{"function": {"name": n, "arguments": a}} for n, a in calls]
        ending = {"done": True, "done_reason": stop or "stop"}
        return {
            "model": MODEL,
            "message": message,
            "prompt_eval_count": read,
            "prompt_eval_cached_count": cached,
            "eval_count": written,
        } | ending


class Anthropic:
    framed = staticmethod(_server_sent)

    @staticmethod
    def read(body):
        blocks = [
            b for m in body["messages"] if isinstance(m["content"], list) for b in m["content"]
        ]
        for number, message in enumerate(body["messages"]):
            match message["content"]:
                case [{"signature": signed}, *_] if signed != _signature(body, number):
                    raise Invalid("Invalid `signature` in `thinking` block.")
        offered = body.get("tools", []) if body.get("tool_choice") != {"type": "none"} else []
        return {
            "system": _text(body.get("system")),
            "prompt": _text(body["messages"][0]["content"]),
            "tools": [tool["name"] for tool in offered],
            "results": [_text(b["content"]) for b in blocks if b["type"] == "tool_result"],
        }

    @staticmethod
    def write(request, text, calls, say):
        stop, (read, cached, written) = say.stop, say.tokens
        content = [{"type": "text", "text": text}] if text else []
        content += [
            {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": name, "input": arguments}
            for name, arguments in calls
        ]
        reason = {"length": "max_tokens", "": "tool_use" if calls else "end_turn"}.get(stop, stop)
        usage = {
            "input_tokens": read - cached - 10,
            "cache_creation_input_tokens": 10,
            "cache_read_input_tokens": cached,
            "output_tokens": written,
        }
        message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant"}
        message |= {"model": MODEL, "usage": usage}
        thoughts = []
        if "metadata" not in request.body:  # Only Claude Code sends that, and it is not checked.
            signature = _signature(request.body, None)
            thoughts = [{"type": "thinking", "thinking": "Hm.", "signature": signature}]
        return message | {"content": [*thoughts, *content], "stop_reason": reason}

    @staticmethod
    def events(request, reply):
        usage = reply["usage"]
        start = reply | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
        events = [{"type": "message_start", "message": start}]
        for index, block in enumerate(reply["content"]):
            if block["type"] == "tool_use":
                empty, halves = {"input": {}}, _halves(_encoded(block["input"]))
                deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves]
            else:
                empty = {field: "" for field in ("text", "thinking", "signature") if field in block}
                deltas = [{"type": f"{field}_delta", field: block[field]} for field in empty]
            events += [
                {"type": "content_block_start", "index": index, "content_block": block | empty},
                *({"type": "content_block_delta", "index": index, "delta": d} for d in deltas),
                {"type": "content_block_stop", "index": index},
            ]
        ending = {"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}}
        ending["usage"] = {"output_tokens": usage["output_tokens"]}
        return [*events, ending, {"type": "message_stop"}]


class Gemini:
    framed = staticmethod(_server_sent)

    @staticmethod
    def events(request, reply):
        parts = []
        for part in reply["candidates"][0]["content"]["parts"]:
            parts += [{"text": h} for h in _halves(part["text"])] if "text" in part else [part]
        ending = reply["candidates"][0] | {"content": {"role": "model", "parts": [{"text": ""}]}}
        chunks = [{"candidates": [{"content": {"role": "model", "parts": [p]}}]} for p in parts]
        return [*chunks, reply | {"candidates": [ending]}]

    @staticmethod
    def read(body):
        parts = [part for content in body["contents"] for part in content["parts"]]
        responses = [p["functionResponse"]["response"] for p in parts if "functionResponse" in p]
        return {
            "system": _text(body["systemInstruction"]["parts"]),
            "prompt": parts[0]["text"],
            "tools": [f["name"] for t in body.get("tools", []) for f in t["functionDeclarations"]],
            "results": [response.get("output") or response["error"] for response in responses],
        }

    @staticmethod
    def write(request, text, calls, say):
        stop, (read, cached, written) = say.stop, say.tokens
        parts = [{"text": text}] if text else []
        parts += [
            {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": "c2lnbmVk"}
            for name, arguments in calls
        ]
        reason = {"length": "MAX_TOKENS", "refusal": "SAFETY", "": "STOP"}.get(stop, stop)
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}],
            "modelVersion": MODEL,
            "usageMetadata": {
                "promptTokenCount": read,
                "cachedContentTokenCount": cached,
                "candidatesTokenCount": written - 4,
                "thoughtsTokenCount": 4,
            },
        }


class Responses:
    """What OpenAI's own models need."""

    framed = staticmethod(_server_sent)

    @staticmethod
    def read(body):
        items = body["input"]
        tools = [tool for holder in (body, *items) for tool in holder.get("tools") or []]
        if body.get("tool_choice") == "none":
            tools = []
        said = {role: [] for role in ("user", "developer", "assistant", "system")}
        for item in items:
            if item.get("type", "message") == "message":
                said[item["role"]].append(_text(item["content"]))
        return {
            "system": "\n".join([body.get("instructions") or "", *said["developer"]]),
            "prompt": "\n".join(said["user"]),
            "tools": [
                f"{tool['name']}__{inner['name']}".removeprefix("functions__")
                if inner is not tool
                else tool.get("name", tool["type"])
                for tool in tools
                for inner in tool.get("tools", [tool])
            ],
            "results": [_text(i["output"]) for i in items if i.get("type", "").endswith("_output")],
        }

    @staticmethod
    def write(request, text, calls, say):
        stop, (read, cached, written) = say.stop, say.tokens
        said = {"type": "message", "id": "msg", "role": "assistant", "status": "completed"}
        said["content"] = [{"type": "output_text", "text": text, "annotations": []}]
        items = [{"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "c2VjcmV0"}]
        items[0]["content"] = [{"type": "reasoning_text", "text": "Hm."}]
        items += [said] if text else []
        for name, arguments in calls:
            namespace, _, name = name.rpartition("__")
            item = {"type": "function_call", "call_id": f"call_{next(_numbers)}", "name": name}
            item |= {"arguments": _encoded(arguments)}
            items.append(item | ({"namespace": namespace} if namespace else {}))
        response = {"id": f"resp_{next(_numbers)}", "object": "response", "created_at": 0}
        response |= {
            "model": MODEL,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }
        ended = response | {"status": "incomplete" if stop else "completed", "output": items}
        ended["usage"] = {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": cached, "cache_write_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 4},
            "total_tokens": 110,
        }
        if stop:
            reason = {"length": "max_output_tokens", "refusal": "content_filter"}[stop]
            ended["incomplete_details"] = {"reason": reason}
        return ended

    @staticmethod
    def events(request, reply):
        started = reply | {"status": "in_progress", "output": [], "usage": None}
        items = enumerate(reply["output"])
        events = [
            {"type": "response.created", "response": started},
            *(
                {"type": "response.output_item.done", "item": i, "output_index": n}
                for n, i in items
            ),
            {"type": f"response.{reply['status']}", "response": reply},
        ]
        return [event | {"sequence_number": number} for number, event in enumerate(events)]
