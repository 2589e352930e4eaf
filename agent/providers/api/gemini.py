"""Google's Gemini API. It caches a request's unchanged beginning without being asked."""

from typing import ClassVar
from urllib.parse import quote

from ...loop.answer import Json
from ...loop.conversation import (
    CallResult,
    ChatExchange,
    ModelConversation,
    ModelTurn,
    StopReason,
    ToolCall,
)
from ...model import Usage, token_count
from ..base import dict_at
from .base import HttpProvider

BLOCKED = (
    "SAFETY",
    "RECITATION",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "LANGUAGE",
    "ESCALATION",
    "PUP_LIMITED_DISABLED",
    "MODEL_ARMOR",
)
STOP_REASONS: dict[str, StopReason] = {
    "STOP": "complete",
    "MAX_TOKENS": "cut off",
    "CONTINUATION": "cut off",
}
STOP_REASONS |= dict.fromkeys(BLOCKED, "refused")
# Gemini 2 takes a number of tokens in place of a level.
THINKING_TOKENS = {"none": 0, "minimal": 512, "low": 2048, "medium": 8192}
MOST_THINKING_TOKENS = 24_576


class Gemini(HttpProvider):
    hosted_url = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    default_window = 400_000
    optional: ClassVar = {
        "schema": r"(?i)response.?(mime|json)",
        "every level": r"(?i)thinking.?(level|budget|mode)",
    }

    def address(self, url: str) -> str:
        return super().address(url).removesuffix("/v1beta")

    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.key} if self.key else {}

    def models(self) -> list[str]:
        entries = self.listing("/v1beta/models?pageSize=1000", "models")
        return [str(entry.get("name")).removeprefix("models/") for entry in entries]

    def encode(self, conversation: ModelConversation) -> tuple[str, Json]:
        contents = [{"role": "user", "parts": [{"text": conversation.prompt}]}]
        for exchange in conversation.exchanges:
            said = exchange.turn.raw or [{"text": exchange.turn.text}]
            contents.append({"role": "model", "parts": said})
            contents.append({"role": "user", "parts": _response(exchange)})
        model = self.model.removeprefix("models/")
        generation: Json = {}
        if self.endpoint.max_output:
            generation["maxOutputTokens"] = self.endpoint.max_output
        if self.endpoint.effort:
            generation["thinkingConfig"] = self._thinking(model, self.endpoint.effort)
        body: Json = {
            "systemInstruction": {"parts": [{"text": conversation.system}]},
            "contents": contents,
            "generationConfig": generation,
        }
        if not conversation.schema:
            functions = [
                {"name": name, "description": description, "parametersJsonSchema": parameters}
                for name, description, parameters in conversation.tools
            ]
            body["tools"] = [{"functionDeclarations": functions}]
        elif "schema" not in self.refused:
            generation["responseMimeType"] = "application/json"
            generation["responseJsonSchema"] = conversation.schema
        method = "streamGenerateContent?alt=sse" if self.streams() else "generateContent"
        return f"/v1beta/models/{quote(model, safe='')}:{method}", body

    def assemble(self, events: list[Json]) -> Json | None:
        reply: Json = {}
        candidate: Json = {}
        parts: list[Json] = []
        for event in events:
            reply |= event
            for each in event.get("candidates") or ():
                candidate |= each
                for part in dict_at(each, "content").get("parts") or ():
                    # A part with a signature must go back as it came, so only plain text is joined.
                    if parts and parts[-1].keys() == part.keys() == {"text"}:
                        parts[-1]["text"] += part["text"]
                    elif part != {"text": ""}:
                        parts.append(part)
        is_blocked = dict_at(reply, "promptFeedback").get("blockReason")
        if not (candidate.get("finishReason") or is_blocked):
            return None
        return reply | {"candidates": [candidate | {"content": {"parts": parts}}]}

    def decode(self, reply: Json) -> ModelTurn:
        blocked = (reply.get("promptFeedback") or {}).get("blockReason")
        candidate = {} if blocked else reply["candidates"][0]
        reason = blocked or candidate.get("finishReason") or "STOP"
        stop_reason = "refused" if blocked else STOP_REASONS.get(reason, "malformed")
        parts = (candidate.get("content") or {}).get("parts") or []
        functions = [part["functionCall"] for part in parts if "functionCall" in part]
        counts = dict_at(reply, "usageMetadata")
        prompt, cached, output, thoughts = (
            token_count(counts.get(f"{kind}TokenCount"))
            for kind in ("prompt", "cachedContent", "candidates", "thoughts")
        )
        text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
        return ModelTurn(
            reason if stop_reason == "refused" else text,
            tuple(
                ToolCall(call.get("id", ""), call["name"], call.get("args")) for call in functions
            ),
            parts,
            stop_reason,
            Usage.reported(prompt, cached, output + thoughts),
            reply.get("modelVersion") or "",
        )

    def _thinking(self, model: str, effort: str) -> Json:
        if "every level" in self.refused:  # Every model that thinks has these two.
            effort = "low" if effort in ("none", "minimal", "low") else "high"
        if model.startswith("gemini-2"):
            return {"thinkingBudget": THINKING_TOKENS.get(effort, MOST_THINKING_TOKENS)}
        return {"thinkingLevel": {"none": "minimal", "max": "xhigh"}.get(effort, effort).upper()}


def _response(exchange: ChatExchange) -> list[Json]:
    if isinstance(response := exchange.response(), str):
        return [{"text": response}]
    return [{"functionResponse": _function_response(result)} for result in response]


def _function_response(result: CallResult) -> Json:
    fields: Json = {"id": result.call.id} if result.call.id else {}
    outcome = {"error" if result.is_error else "output": result.text}
    return fields | {"name": result.call.name, "response": outcome}
