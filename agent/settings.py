"""The settings that choose and limit models. A repository may set `tier` and nothing else."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ..indexer.base.config import repository_may_set
from .model import Budget

Kind = Literal["claude", "codex", "ollama", "openai", "anthropic", "gemini"]
Effort = Literal["", "none", "minimal", "low", "medium", "high", "xhigh", "max"]


class Tuning(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Set at the top level, for an endpoint or for one model; the most particular wins."""

    effort: Annotated[Effort, Meta(description="How hard the model thinks.")] = ""
    context_window: Annotated[
        int, Meta(ge=0, description="The model's context in tokens; 0 asks the provider.")
    ] = 0
    max_output: Annotated[
        int, Meta(ge=0, description="The most tokens in one reply; 0 picks a limit that fits.")
    ] = 0
    request: Annotated[
        dict[str, Any], Meta(description="Fields to add to each HTTP request; null removes one.")
    ] = {}


class Endpoint(Tuning, frozen=True, kw_only=True):
    provider: Kind
    base_url: str = ""
    api_key_env: Annotated[str, Meta(description="The variable that holds its key.")] = ""
    headers: Annotated[
        dict[str, str], Meta(description="HTTP headers to add. $NAME stands for a variable.")
    ] = {}
    api: Annotated[
        Literal["", "chat", "responses"], Meta(description="Which of OpenAI's APIs it speaks.")
    ] = ""
    command: Annotated[list[str], Meta(description="What starts `claude` or `codex`.")] = []
    env: Annotated[list[str], Meta(description="Variables to pass on to that command.")] = []
    concurrency: Annotated[int, Meta(ge=0, description="Passes at once; 0 is the default.")] = 0


class ModelChoice(Tuning, frozen=True, kw_only=True):
    model: str


class McpServer(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tools: Annotated[list[str], Meta(min_length=1, description="The tools that may be called.")]
    command: list[str] = []
    env: Annotated[list[str], Meta(description="Variables to pass on to the command.")] = []
    url: str = ""
    token_env: Annotated[str, Meta(description="The variable that holds its bearer token.")] = ""

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")


class ReviewBudget(Budget, frozen=True):
    steps: Annotated[int, Meta(ge=1, description="Rounds of tool calls.")] = 400
    tokens: Annotated[int, Meta(ge=1, description="Output plus uncached input.")] = 6_000_000
    seconds: Annotated[float, Meta(gt=0, le=1e6, description="Time on the clock.")] = 3600


class ModelSettings(Tuning, frozen=True, kw_only=True):
    provider: Annotated[
        str,
        Meta(description="claude, codex, ollama, openai, anthropic, gemini, an endpoint, or none."),
    ] = ""
    model: Annotated[str, Meta(description="A model, an alias, or ENDPOINT/MODEL.")] = ""
    base_url: Annotated[str, Meta(description="The address of the provider's API.")] = ""
    endpoints: Annotated[dict[str, Endpoint], Meta(description="Named servers and programs.")] = {}
    models: Annotated[
        dict[str, str | ModelChoice | list[str | ModelChoice]],
        Meta(description="Aliases. A list is tried in order until one model answers."),
    ] = {}
    tier: Annotated[str, repository_may_set("The alias to review with, if the user has it.")] = ""
    worker: Annotated[str, Meta(description="A cheap model that legwork is delegated to.")] = ""
    mcp_servers: Annotated[
        dict[str, McpServer], Meta(description="Your own MCP servers, for the reviewer to use.")
    ] = {}
    pass_budget: Annotated[Budget, Meta(description="The most that one pass spends.")] = Budget()
    review_budget: Annotated[
        ReviewBudget, Meta(description="The most that all passes of a review spend.")
    ] = ReviewBudget()
