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
        "/responses": Responses,
    }
    return next((wire for ending, wire in endings.items() if path.endswith(ending)), None)


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def _encoded(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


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
            "system": messages[0]["content"],
            "prompt": messages[1]["content"],
            "tools": [tool["function"]["name"] for tool in body.get("tools", [])],
            "results": [message["content"] for message in messages if message["role"] == "tool"],
        }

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
        if not request.body.get("stream"):
            thought = {"type": "thinking", "thinking": ""}
            thought["signature"] = _signature(request.body, None)
            return message | {"content": [thought, *content], "stop_reason": reason}
        events = [{"type": "message_start", "message": message | {"content": []}}]
        for index, block in enumerate(content):
            if block["type"] == "text":
                empty, delta = {"text": ""}, {"type": "text_delta", "text": text}
            else:
                empty = {"input": {}}
                delta = {"type": "input_json_delta", "partial_json": _encoded(block["input"])}
            events += [
                {"type": "content_block_start", "index": index, "content_block": block | empty},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        ending = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        return [*events, ending, {"type": "message_stop"}]


class Gemini:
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
    """What OpenAI's own models need. Codex asks for it as a stream."""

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
        if not request.body.get("stream"):
            return ended
        return [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": f"response.{ended['status']}", "response": ended},
        ]
