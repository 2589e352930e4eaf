"""OpenAI, and the servers that speak like it: OpenRouter, Azure, vLLM, llama.cpp, LM Studio."""

import re
from typing import ClassVar

from ...loop.answer import Json
from ...loop.conversation import ModelConversation, ModelTurn
from ...model import (
    BadAnswer,
    BudgetTracker,
    ContextOverflow,
    ModelError,
    NotLoggedIn,
    UnknownModel,
    Unreachable,
    token_count,
)
from ..base import ModelTarget, dict_at
from . import completions, responses
from .base import HttpProvider

HOSTED_WINDOW = 272_000


class OpenAI(HttpProvider):
    hosted_url = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)
    optional: ClassVar = {
        "cache marks": r"cache_control",
        "stream usage": r"stream_options|include_usage",
        "max_tokens": r"max_completion_tokens",
        "schema": r"response_format|json_schema|text\.format",
        "include": r"(?i)encrypted.content is not supported",
    }

    def __init__(self, target: ModelTarget) -> None:
        super().__init__(target)
        self._api = self.endpoint.api or ("responses" if self.url == self.hosted_url else "")

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def models(self) -> list[str]:
        return [str(entry.get("id")) for entry in self.listing("/models", "data")]

    def find_window(self) -> int:
        if self.endpoint.context_window or self.url == self.hosted_url:
            return self.endpoint.context_window or HOSTED_WINDOW
        entry = self._listed("/models", "data", "id")
        if entry.get("supported_endpoints") in (["/responses"], ["/v1/responses"]):
            self._api = self._api or "responses"
        # These two cut a request that is too long, and answer as if they had seen it all.
        if entry.get("owned_by") == "library":
            raise ContextOverflow(
                "this is Ollama, which cuts long requests at this address. Use the provider "
                "ollama, or set `context_window` to the size that it runs with."
            )
        if entry.get("owned_by") == "organization_owner":
            return self._loaded_window()
        meta = dict_at(entry, "meta")
        # The fields of vLLM, OpenRouter and llama.cpp.
        sizes = entry.get("max_model_len"), entry.get("context_length"), meta.get("n_ctx")
        return next(filter(None, map(token_count, sizes)), self.default_window)

    def send(self, conversation: ModelConversation, tracker: BudgetTracker) -> ModelTurn:
        """If the first chat completion is refused, in whatever words, try the Responses API."""
        may_switch = not (self._api or conversation.exchanges)
        try:
            return super().send(conversation, tracker)
        except ModelError as refusal:
            if not may_switch or type(refusal) not in (ModelError, UnknownModel):
                raise
            try:
                turn = self.send_as(self._as_responses, conversation, tracker)
            except ModelError as error:
                no_better = (ModelError, UnknownModel, NotLoggedIn, Unreachable, BadAnswer)
                raise (refusal if type(error) in no_better else error) from None
        self._api = "responses"
        return turn

    def encode(self, conversation: ModelConversation) -> tuple[str, Json]:
        # Earlier turns are sent back as they came, so a conversation stays with its API.
        began_as_chat = any(isinstance(each.turn.raw, dict) for each in conversation.exchanges)
        if self._api == "responses" and not began_as_chat:
            return self._as_responses(conversation)
        return self._as_chat(conversation)

    def _as_responses(self, conversation: ModelConversation) -> tuple[str, Json]:
        effort, schema = self.endpoint.effort or None, self._schema(conversation)
        fields = {
            "include": None if "include" in self.refused else ["reasoning.encrypted_content"],
            "max_output_tokens": self._limit(),
            "reasoning": effort and {"effort": effort},
            "text": schema and {"format": {"type": "json_schema"} | schema},
        }
        return "/responses", self._body(responses.encode(conversation) | fields)

    def _as_chat(self, conversation: ModelConversation) -> tuple[str, Json]:
        schema = self._schema(conversation)
        limit_field = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        asks_usage = self.streams() and "stream usage" not in self.refused
        fields = {
            limit_field: self._limit(),
            "reasoning_effort": self.endpoint.effort or None,
            "response_format": schema and {"type": "json_schema", "json_schema": schema},
            "stream_options": {"include_usage": True} if asks_usage else None,
        }
        is_claude = re.search(r"(?i)claude|anthropic/", self.model) is not None
        body = completions.encode(conversation, is_claude and "cache marks" not in self.refused)
        return "/chat/completions", self._body(body | fields)

    def _body(self, fields: Json) -> Json:
        fields = {"model": self.model, "stream": self.streams() or None} | fields
        return {name: value for name, value in fields.items() if value is not None}

    def _limit(self) -> int | None:
        """Only a small context needs a limit. A large model's own may be lower than ours."""
        return self.output_limit() if self.endpoint.max_output or self.window() < 64_000 else None

    def _schema(self, conversation: ModelConversation) -> Json | None:
        if conversation.schema and "schema" not in self.refused:
            return {"name": "answer", "strict": True, "schema": conversation.schema}
        return None

    def assemble(self, events: list[Json]) -> Json | None:
        if any(str(event.get("type")).startswith("response.") for event in events):
            return responses.assemble(events)
        return completions.assemble(events)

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
