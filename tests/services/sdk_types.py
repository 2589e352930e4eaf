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


def all_are(kind, events):
    from pydantic import TypeAdapter

    assert events, "the reply was not streamed"
    TypeAdapter(list[kind]).validate_python(events)


def anthropic(request, events):
    from anthropic import types

    conforms(types.message_create_params.MessageCreateParamsStreaming, request)
    all_are(types.RawMessageStreamEvent, events)


def openai(request, events):
    from openai.types import chat

    conforms(chat.completion_create_params.CompletionCreateParamsStreaming, request)
    all_are(chat.ChatCompletionChunk, events)


def responses(request, events):
    from openai.types import responses

    conforms(responses.response_create_params.ResponseCreateParamsStreaming, request)
    all_are(responses.ResponseStreamEvent, events)


def gemini(request, events):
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
        for event in events:
            types.GenerateContentResponse.model_validate_json(json.dumps(event))


if __name__ == "__main__":
    for request, events in json.load(sys.stdin):
        globals()[sys.argv[1]](request, events)
        print("conforms", flush=True)
