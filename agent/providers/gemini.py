"""Google's Gemini API. It caches a request's unchanged beginning without being asked."""

from urllib.parse import quote

from ..answer import Json
from ..conversation import Call, Conversation, Exchange, Turn
from ..model import Refusal, Usage
from .http import HttpProvider

BLOCKED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE")
LEVELS = {"none": "minimal", "xhigh": "high", "max": "high"}
# Gemini 2 takes a number of tokens in place of a level.
THINKING_TOKENS = {"minimal": 512, "low": 2048, "medium": 8192, "high": 24_576}


class Gemini(HttpProvider):
    hosted_url = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    default_window = 400_000

    def address(self, url: str) -> str:
        return super().address(url).removesuffix("/v1beta")

    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.key} if self.key else {}

    def models(self) -> list[str]:
        entries = self.listing("/v1beta/models", "models")
        return [str(entry.get("name")).removeprefix("models/") for entry in entries]

    def encode(self, conversation: Conversation) -> tuple[str, Json]:
        contents = [{"role": "user", "parts": [{"text": conversation.prompt}]}]
        for exchange in conversation.exchanges:
            said = exchange.turn.raw or [{"text": exchange.turn.text}]
            contents.append({"role": "model", "parts": said})
            contents.append({"role": "user", "parts": _response(exchange)})
        model = self.model.removeprefix("models/")
        generation: Json = {}
        if self.endpoint.max_output:
            generation["maxOutputTokens"] = self.endpoint.max_output
        if effort := self.endpoint.effort:
            level = LEVELS.get(effort, effort)
            generation["thinkingConfig"] = (
                {"thinkingBudget": 0 if effort == "none" else THINKING_TOKENS[level]}
                if model.startswith("gemini-2")
                else {"thinkingLevel": level.upper()}
            )
        body: Json = {
            "systemInstruction": {"parts": [{"text": conversation.system}]},
            "contents": contents,
            "generationConfig": generation,
        }
        if conversation.schema:
            generation["responseMimeType"] = "application/json"
            generation["responseJsonSchema"] = conversation.schema
        else:
            functions = [
                {"name": name, "description": description, "parametersJsonSchema": parameters}
                for name, description, parameters in conversation.tools
            ]
            body["tools"] = [{"functionDeclarations": functions}]
        return f"/v1beta/models/{quote(model, safe='')}:generateContent", body

    def decode(self, reply: Json) -> Turn:
        if blocked := (reply.get("promptFeedback") or {}).get("blockReason"):
            raise Refusal(f"it blocked the prompt ({blocked}). Try another model.")
        candidate = reply["candidates"][0]
        if (reason := candidate.get("finishReason")) in BLOCKED:
            raise Refusal(f"it declined to answer ({reason}). Try another model.")
        parts = (candidate.get("content") or {}).get("parts") or []
        functions = [part["functionCall"] for part in parts if "functionCall" in part]
        counts = reply.get("usageMetadata") or {}
        prompt, cached, output, thoughts = (
            int(counts.get(f"{kind}TokenCount") or 0)
            for kind in ("prompt", "cachedContent", "candidates", "thoughts")
        )
        return Turn(
            "".join(part.get("text", "") for part in parts if not part.get("thought")),
            tuple(Call(call.get("id", ""), call["name"], call.get("args")) for call in functions),
            parts,
            reason == "MAX_TOKENS",
            Usage(prompt, cached, output + thoughts),
            reply.get("modelVersion") or "",
        )


def _response(exchange: Exchange) -> list[Json]:
    if isinstance(response := exchange.response(), str):
        return [{"text": response}]
    return [
        {
            "functionResponse": ({"id": result.call.id} if result.call.id else {})
            | {
                "name": result.call.name,
                "response": {"error" if result.is_error else "output": result.text},
            }
        }
        for result in response
    ]
