"""Add revgraph to a coding agent's config, or take it out again.

Invariant: only our own entries change, and no file is written unless every file could be read.
"""

import codecs
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tomlkit.exceptions import TOMLKitError

from ...indexer.base.errors import UserError
from ...indexer.base.writing import rewrite
from .clients import CLIENTS, Client, Json
from .documents import JsonDocument, Keys, TomlDocument

_NAME = "revgraph"
_OUR_HOOK = re.compile(r"revgraph.* impact --hook ")
_HOOK_SECONDS = 120


class Outcome(NamedTuple):
    what: str
    path: Path
    changed: bool


def install(
    name: str, clone: Path | None, server: Sequence[str], hook: Sequence[str] | None
) -> list[Outcome]:
    """`server` and `hook` are the arguments of revgraph that the client is to run."""
    client, program = CLIENTS[name], _program()
    servers = _ConfigFile(client, client.servers_file, clone)
    entry: Json = {"command": program, "args": list(server)}
    if servers.path.suffix == ".json":
        entry = {"type": "stdio"} | entry
    servers.merge({client.servers_key: {_NAME: entry}})
    files = {"server": servers}
    if hook is not None:
        files["hook"] = _ConfigFile(client, client.hooks_file, clone)
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        _add_hook(files["hook"], client, join([program, *hook]))
    return [Outcome(what, file.path, file.save()) for what, file in files.items()]


def uninstall(name: str, clone: Path | None) -> list[Outcome]:
    client = CLIENTS[name]
    servers = _ConfigFile(client, client.servers_file, clone)
    hooks = _ConfigFile(client, client.hooks_file, clone)
    servers.remove([client.servers_key, _NAME])
    while keys := next(_our_hooks(hooks, client), None):
        hooks.remove(keys)
        if hooks.at([]) == {"version": client.hooks_version}:
            hooks.remove(["version"])
    return [
        Outcome("server", servers.path, servers.save()),
        Outcome("hook", hooks.path, hooks.save()),
    ]


def _program() -> str:
    """A whole path, as an editor's PATH need not be that of this shell."""
    beside_python = shutil.which(_NAME, path=sysconfig.get_path("scripts"))
    return os.path.abspath(beside_python or shutil.which(_NAME) or sys.argv[0])


def _add_hook(file: "_ConfigFile", client: Client, command: str) -> None:
    if keys := next(_our_hooks(file, client), None):
        file.merge({"command": command}, keys)
        return
    entry: Json = {"type": "command", "command": command, "timeout": _HOOK_SECONDS}
    if client.groups_hooks:
        entry = {"hooks": [entry]}
    keys = ["hooks", client.stop_event]
    if isinstance(file.at(keys), list):
        file.document.add([*keys, 0], entry)
    elif file.at(keys) is None:
        file.merge({"hooks": {client.stop_event: [entry]}})
    else:
        raise file.unusable(f"`{'.'.join(keys)}` is not a list")
    if client.hooks_version and file.at(["version"]) is None:
        file.merge({"version": client.hooks_version})


def _our_hooks(file: "_ConfigFile", client: Client) -> Iterator[Keys]:
    def search(value: Any, keys: Keys) -> Iterator[Keys]:
        if isinstance(value, list):
            for at, item in enumerate(value):
                yield from search(item, [*keys, at])
        elif isinstance(value, dict):
            if _OUR_HOOK.search(str(value.get("command"))):
                yield keys
            yield from search(value.get("hooks"), [*keys, "hooks"])

    keys = ["hooks", client.stop_event]
    return search(file.at(keys), keys)


class _ConfigFile:
    def __init__(self, client: Client, file: str, clone: Path | None) -> None:
        self.path = client.path(file, clone)
        if clone and not self.path.resolve().is_relative_to(clone.resolve()):
            raise self.unusable("a link leads out of the clone")
        self._stored = self._read()
        kind = TomlDocument if self.path.suffix == ".toml" else JsonDocument
        line_ends = self._stored.count(b"\n")
        self._has_crlf = line_ends > 0 and self._stored.count(b"\r\n") == line_ends
        try:
            text = self._stored.decode("utf-8-sig")
            self.document = kind(text.replace("\r\n", "\n") if self._has_crlf else text)
        except UnicodeDecodeError:
            raise self.unusable("it is not UTF-8") from None
        except (ValueError, RecursionError, TOMLKitError) as error:
            raise self.unusable(str(error)) from None
        self._before = self.document.value

    def unusable(self, cause: str) -> UserError:
        return UserError(f"Nothing was changed. Correct {self.path} first: {cause}.")

    def at(self, keys: Keys) -> Any:
        found: Any = self.document.value
        try:
            for key in keys:
                found = found[key]
        except (LookupError, TypeError):
            return None
        return found

    def merge(self, values: Json, under: Keys = ()) -> None:
        """Other keys stay, such as an `env` that the user gave our server."""
        present = self.at(under)
        if not isinstance(present, dict):
            raise self.unusable(f"`{'.'.join(map(str, under))}` must hold names and their values")
        for key, value in values.items():
            if key not in present:
                self.document.add([*under, key], value)
            elif isinstance(value, dict) and present[key] is not None:
                self.merge(value, [*under, key])
            elif present[key] != value:
                self.document.replace([*under, key], value)

    def remove(self, keys: Keys) -> None:
        """Also what that leaves empty, unless a comment would go with it."""
        if self.at(keys) is None:
            return
        self.document.remove(keys)
        outer = keys[:-1]
        if outer and self.at(outer) in ({}, []) and not self.document.has_comment(outer):
            self.remove(outer)

    def save(self) -> bool:
        if self.document.value == self._before:
            return False
        text = self.document.text
        if not text.strip("{} \n") and not self.path.is_symlink():
            self.path.unlink()
            return True
        if self._has_crlf:
            text = text.replace("\n", "\r\n")
        encoding = "utf-8-sig" if self._stored.startswith(codecs.BOM_UTF8) else "utf-8"
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        rewrite(target, text.encode(encoding), self._check_unchanged)
        return True

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _check_unchanged(self) -> None:
        if self._read() != self._stored:
            raise UserError(f"{self.path} changed just now, so it is left as it is. Try again.")
