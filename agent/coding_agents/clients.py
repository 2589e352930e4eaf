"""Where each coding agent keeps its MCP servers and hooks, and how a hook answers it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...indexer.base.folders import expanded

Json = dict[str, Any]


class Client(NamedTuple):
    title: str
    servers_file: str
    servers_key: str
    hooks_file: str
    continuation: Callable[[str], Json]  # the hook's output that hands a text to the agent
    # An editor is set up for one clone: only there does it say which folder is open.
    is_editor: bool = False
    home_variable: str = ""  # names a folder that holds both files, in place of the usual ones
    stop_event: str = "Stop"
    groups_hooks: bool = False  # an event lists groups of hooks, and not hooks
    hooks_version: int | None = None
    next_step: str = ""
    hook_step: str = ""

    def path(self, file: str, clone: Path | None) -> Path:
        if folder := os.environ.get(self.home_variable):
            return expanded(folder) / Path(file).name
        return (clone or Path.home()) / file


def _block(text: str) -> Json:
    return {"decision": "block", "reason": text}


CLIENTS = {
    "claude": Client(
        "Claude Code",
        servers_file=".claude.json",
        servers_key="mcpServers",
        hooks_file=".claude/settings.json",
        continuation=_block,
        home_variable="CLAUDE_CONFIG_DIR",
        groups_hooks=True,
        next_step="Start Claude Code again to use it.",
    ),
    "codex": Client(
        "Codex",
        servers_file=".codex/config.toml",
        servers_key="mcp_servers",
        hooks_file=".codex/hooks.json",
        continuation=_block,
        home_variable="CODEX_HOME",
        groups_hooks=True,
        next_step="Start Codex again to use it.",
        hook_step="Codex runs the hook once you have trusted it under /hooks.",
    ),
    "cursor": Client(
        "Cursor",
        servers_file=".cursor/mcp.json",
        servers_key="mcpServers",
        hooks_file=".cursor/hooks.json",
        continuation=lambda text: {"followup_message": text},
        is_editor=True,
        stop_event="stop",
        hooks_version=1,
        next_step="Switch the server on in Cursor's settings.",
    ),
    "vscode": Client(
        "VS Code",
        servers_file=".vscode/mcp.json",
        servers_key="servers",
        hooks_file=".github/hooks/revgraph.json",
        continuation=lambda text: {"hookSpecificOutput": {"hookEventName": "Stop"} | _block(text)},
        is_editor=True,
        next_step="VS Code asks you to trust the server when it first starts it.",
    ),
}
