"""Check recorded requests and replies against the types of the vendor's own SDK.

Runs as a program, with the SDKs on its path: `sdk_types.py PROVIDER < exchanges.json`.
"""

import json
import sys
from collections.abc import Iterator


def conforms(kind, value):
    """pydantic drops keys that a type does not have, so what comes out must be what went in."""
    from pydantic import TypeAdapter

    adapter = TypeAdapter(kind)  # must outlive the lazy iterables that it returns
    checked = unrolled(adapter.validate_python(value))
    assert checked == value, f"{value}\nis known to the SDK only as\n{checked}"


def unrolled(value):
    if isinstance(value, dict):
        return {key: unrolled(item) for key, item in value.items()}
    return [unrolled(item) for item in value] if isinstance(value, list | Iterator) else value


def anthropic(request, reply):
    from anthropic import types

    conforms(types.message_create_params.MessageCreateParamsNonStreaming, request)
    types.Message.model_validate(reply)


def openai(request, reply):
    from openai.types import chat

    conforms(chat.completion_create_params.CompletionCreateParamsNonStreaming, request)
    chat.ChatCompletion.model_validate(reply)


def responses(request, reply):
    from openai.types import responses

    conforms(responses.response_create_params.ResponseCreateParamsNonStreaming, request)
    responses.Response.model_validate(reply)


def gemini(request, reply):
    """These types refuse unknown keys themselves, but only warn of an unknown enum value."""
    import warnings

    from google.genai import types

    assert request.keys() <= {"systemInstruction", "contents", "generationConfig", "tools"}
    with warnings.catch_warnings(action="error", category=UserWarning):
        for content in (request["systemInstruction"], *request["contents"]):
            types.Content.model_validate_json(json.dumps(content))
        for tool in request.get("tools", ()):
            types.Tool.model_validate(tool)
        types.GenerateContentConfig.model_validate(request["generationConfig"])
        types.GenerateContentResponse.model_validate_json(json.dumps(reply))


if __name__ == "__main__":
    for request, reply in json.load(sys.stdin):
        globals()[sys.argv[1]](request, reply)
        print("conforms", flush=True)
