"""What a set of tools looks like to the loop and to the MCP server. Imports nothing heavy."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from ...graph.graph import Graph


class Tool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema


class ToolResult(NamedTuple):
    text: str
    is_error: bool = False


class DependencySource(Protocol):
    """The source of the project's dependencies. `packages/library.py` describes the methods."""

    def graph(self, name: str) -> "Graph | None": ...

    def holding_path(self, path: str) -> tuple[str, str] | None: ...

    def holding_symbol(self, symbol: str) -> tuple[str, str] | None: ...


class Tools(Protocol):
    specs: list[Tool]

    def call(self, name: str, arguments: dict[str, Any], cap: int | None = None) -> ToolResult:
        """Thread-safe; bad arguments give an error result. `cap` lowers the size in characters."""
        ...

    def fresh(self) -> "Tools":
        """The same tools for a new conversation, which has read nothing yet."""
        ...
