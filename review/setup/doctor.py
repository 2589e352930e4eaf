"""The checks of `revgraph doctor`. One that fails says how to fix it, and stops no other."""

import re
import shlex
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ...agent.mcp.client import McpClient
from ...agent.providers.discovery import provider_statuses
from ...agent.settings import McpServer, ModelSettings
from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.folders import cache_home, data_home
from ...indexer.base.text import decode, plural
from ...indexer.extract import extract
from ...indexer.git.process import LEAST_VERSION, Git
from ...indexer.languages import LANGUAGES
from ..preview import rulebook
from .account import accounts
from .repositories import clone_here


class Diagnostic(Struct, frozen=True):
    name: str
    state: Literal["ok", "unused", "problem"]  # unused: absent, and nothing depends on it
    detail: str


def checkup(load_config: Callable[[], Config]) -> Iterator[Diagnostic]:
    """The config is loaded here, since a broken one is among the things to report."""
    yield (git := _check("git", _git))
    yield _check("grammars", _grammars)
    yield _check("cache", partial(_folder, cache_home, "REVGRAPH_CACHE_HOME"))
    yield _check("data", partial(_folder, data_home, "REVGRAPH_DATA_HOME"))
    for account in accounts():
        yield Diagnostic(f"{account.forge} token", account.state, account.detail)
    try:
        config = load_config()
        settings = config.section(ModelSettings)
        statuses = provider_statuses(settings)
    except UserError as error:
        yield Diagnostic("config", "problem", str(error))
        return
    if used := [status.name for status in statuses if status.used]:
        yield Diagnostic("config", "ok", f"names {', '.join(used)}")
    else:
        how = "Pass --provider, or set `provider` in config.yml."
        yield Diagnostic("config", "unused", f"names no model, so reviews are graph-only. {how}")
    if git.state == "ok" and (clone := clone_here()) and (clone / ".revgraph").exists():
        yield _check(".revgraph", partial(_repository_files, config))
    for status in statuses:
        if status.works:
            yield Diagnostic(status.name, "ok", status.detail)
        else:
            yield Diagnostic(status.name, "problem" if status.used else "unused", status.detail)
    for name, own in settings.mcp_servers.items():
        yield _check(f"mcp {name}", partial(_mcp_server, name, own))


def _check(name: str, look: Callable[[], str]) -> Diagnostic:
    try:
        return Diagnostic(name, "ok", look())
    except UserError as error:
        return Diagnostic(name, "problem", str(error))


def _git() -> str:
    version = decode(Git.for_user().run("version")).strip()
    found, least = ([*map(int, re.findall(r"\d+", text)[:2])] for text in (version, LEAST_VERSION))
    if found < least:
        raise UserError(
            f"{version} is too old. Install {LEAST_VERSION} or newer, as with "
            "`brew install git` or `sudo apt install git`."
        )
    return version


def _grammars() -> str:
    for language in LANGUAGES:
        extract(language, b"")
    return ", ".join(LANGUAGES)


def _folder(home: Callable[[], Path], variable: str) -> str:
    try:
        with tempfile.TemporaryFile(dir=home()):
            return str(home())
    except OSError as error:
        folder = Path(error.filename or "")
        there = next(parent for parent in (folder, *folder.parents) if parent.is_dir())
        remedy = f"Run `chmod u+rwx {shlex.quote(str(there))}`, or choose"
        remedy = remedy if isinstance(error, PermissionError) else "Choose"
        raise UserError(
            f"{folder}: {error.strerror}. {remedy} another folder with `export {variable}=FOLDER`."
        ) from None


def _repository_files(config: Config) -> str:
    book = rulebook(None, None, [], config)
    if book.unread:
        raise UserError(" ".join(book.unread))
    return f"{plural(len(book.rules), 'rule')} in force; `revgraph rules` shows them"


def _mcp_server(name: str, server: McpServer) -> str:
    with closing(McpClient(name, server)) as client:
        client.connect()
        return ", ".join(tool.name for tool in client.specs)
