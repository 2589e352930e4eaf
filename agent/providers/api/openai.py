"""OpenAI, and the servers that speak like it: OpenRouter, Azure, vLLM, llama.cpp, LM Studio."""

from typing import ClassVar

from ...loop.answer import Json
from ...loop.conversation import ModelConversation, ModelTurn
from ...model import ContextOverflow, ModelError, token_count
from ..base import dict_at
from . import completions, responses
from .base import HttpProvider

HOSTED_WINDOW = 272_000


class OpenAI(HttpProvider):
    hosted_url = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)
    optional: ClassVar = {
        "chat": r"v1/responses",
        "max_tokens": r"max_completion_tokens",
        "schema": r"response_format|json_schema|text\.format",
        "include": r"(?i)encrypted.content is not supported",
    }

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def models(self) -> list[str]:
        return [str(entry.get("id")) for entry in self.listing("/models", "data")]

    def find_window(self) -> int:
        if self.endpoint.context_window or self.url == self.hosted_url:
            return self.endpoint.context_window or HOSTED_WINDOW
        entry = self._listed("/models", "data", "id")
        # These two cut a request that is too long, and answer as if they had seen it all.
        if entry.get("owned_by") == "library":
            raise ContextOverflow(
                "this is Ollama, which cuts long requests at this address. Use the provider "
                "ollama, or set `context_window` to the size that it runs with."
            )
        if entry.get("owned_by") == "organization_owner":
            return self._loaded_window()
        meta = dict_at(entry, "meta")  # As vLLM, OpenRouter and llama.cpp list it:
        sizes = entry.get("max_model_len"), entry.get("context_length"), meta.get("n_ctx")
        return next(filter(None, map(token_count, sizes)), self.default_window)

    def encode(self, conversation: ModelConversation) -> tuple[str, Json]:
        # Only a small context needs a limit; a large model's own may be lower than ours.
        limit = self.output_limit() if self.endpoint.max_output or self.window() < 64_000 else None
        effort, schema = self.endpoint.effort or None, None
        if conversation.schema and "schema" not in self.refused:
            schema = {"name": "answer", "strict": True, "schema": conversation.schema}
        if self.url == self.hosted_url or "chat" in self.refused:
            path = "/responses"
            body = responses.encode(conversation) | {
                "include": None if "include" in self.refused else ["reasoning.encrypted_content"],
                "max_output_tokens": limit,
                "reasoning": effort and {"effort": effort},
                "text": schema and {"format": {"type": "json_schema"} | schema},
            }
        else:
            path = "/chat/completions"
            body = completions.encode(conversation) | {
                "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens": limit,
                "reasoning_effort": effort,
                "response_format": schema and {"type": "json_schema", "json_schema": schema},
            }
        return path, {"model": self.model} | {k: v for k, v in body.items() if v is not None}

    def decode(self, reply: Json) -> ModelTurn:
        return responses.decode(reply) if "output" in reply else completions.decode(reply)

    def _listed(self, path: str, key: str, name: str) -> Json:
        try:
            entries = self.listing(path, key)
        except ModelError:  # The real request will say what is wrong.
            return {}
        names = (self.model, f"{self.model}:latest")
        return next((e for e in entries if e.get(name) in names or len(entries) == 1), {})

    def _loaded_window(self) -> int:
        match self._listed("/../api/v1/models", "models", "key"):
            case {"loaded_instances": [{"config": {"context_length": size}}, *_]}:
                if window := token_count(size):
                    return window
        raise ContextOverflow(
            "LM Studio cuts long requests, and does not say how long. Load the model there "
            "first, or set `context_window` to the size that it loads with."
        )
