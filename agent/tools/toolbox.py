"""The tools as a model meets them."""

from typing import Any, NamedTuple, Protocol


class Tool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema


class ToolResult(NamedTuple):
    text: str
    is_error: bool = False


class Tools(Protocol):
    specs: list[Tool]

    def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        """Safe to call from several threads. Bad arguments give an error result, never raise."""
        ...
