"""Show a setting without the parts of it that may be a credential.

Invariant: a part is hidden for where it stands, not for how it looks. A webhook's path or a
command's argument can be a secret of any shape.
"""

import re
from typing import Any

HIDDEN = "[REDACTED]"

_URL = re.compile(
    r"(?P<scheme>[a-zA-Z][\w+.-]{0,20}://)(?:(?P<login>[^/\s]*)@)?(?P<host>[^/\s?#]*)"
    r"(?P<path>[^\s?#]*)(?P<query>\S*)"
)
_SECRET_NAME = re.compile(r"(?i)key|token|secret|pass|auth|sig|code|cookie")
# A gateway may take its key as a part of the path, so only the usual parts are shown.
_API_PART = re.compile(r"|v\d{1,2}((alpha|beta)\d?)?|api|openai|anthropic|inference|deployments")
_SHORTEST_KEY = 16
# The path of these addresses names a repository or a database.
_PLAIN_PATHS = ("broker", "repo", "repos", "workspace", "links")
_COMMANDS = ("command", "when", "hooks.started", "hooks.finished", "hooks.failed", "hooks.skipped")


def masked_urls(text: str, keep_paths: bool = False) -> str:
    """Each URL in the text without its login and query, and unless `keep_paths` its path."""

    def masked(url: re.Match[str]) -> str:
        login = f"{HIDDEN}@" if url["login"] and url["login"] != "git" else ""
        path = url["path"] if keep_paths or url["path"] in ("", "/") else f"/{HIDDEN}"
        query = f"?{HIDDEN}" if url["query"] else ""
        return url["scheme"] + login + url["host"] + path + query

    return _URL.sub(masked, text)


def masked_api_url(url: str) -> str:
    """The address of a model's API, with only the usual parts of its path."""
    found = _URL.fullmatch(url.strip())
    if not found:
        host, slash, _ = url.rpartition("@")[2].partition("/")
        return host + (f"/{HIDDEN}" if slash else "")
    parts = [part if _API_PART.fullmatch(part) else HIDDEN for part in found["path"].split("/")]
    start, end = found.span("path")
    return masked_urls(found.string[:start] + "/".join(parts) + found.string[end:], keep_paths=True)


def harmless_start(text: str) -> str:
    """Of a misplaced value that an error quotes: up to where a URL or a command would go on."""
    start = re.split(r"""[/@=?]|\s[-"']""", text, maxsplit=1)[0][:60]
    return start if start == text else f"{start}…"


def secrets_in(url: str, with_path: bool = False) -> list[str]:
    """The parts of a URL to look for in other text, as a server's error may quote them."""
    found = _URL.fullmatch(url.strip())
    if not found:
        return []
    pairs = (pair.partition("=") for pair in re.split(r"[?&#]", found["query"]))
    parts = [value for name, _, value in pairs if _SECRET_NAME.search(name)]
    parts.append((found["login"] or "").rpartition(":")[2])
    if with_path:
        parts.append(found["path"])
    else:
        parts += [part for part in found["path"].split("/") if len(part) >= _SHORTEST_KEY]
    return [part for part in parts if part]


def masked_setting(key: str, value: Any) -> Any:
    """`key` is dotted, and `value` is plain data."""
    name = key.rpartition(".")[2]
    if isinstance(value, dict):
        return {inner: masked_setting(f"{key}.{inner}", item) for inner, item in value.items()}
    if value and (name in _COMMANDS or key in _COMMANDS):
        return _masked_command(value)
    if isinstance(value, list | tuple):
        return [masked_setting(key, item) for item in value]
    if not isinstance(value, str):
        return value
    # `request` takes fields of any name, for any service.
    _, in_request, field = f".{key}".partition(".request.")
    if (in_request and _SECRET_NAME.search(field)) or ".headers." in key:
        return HIDDEN
    if name == "base_url":
        return masked_api_url(value)
    return masked_urls(value, keep_paths=name in _PLAIN_PATHS or key.startswith("links."))


def _masked_command(command: Any) -> Any:
    """Only the program."""
    if isinstance(command, str):
        return " ".join(_masked_command(command.split()))
    if not isinstance(command, list | tuple):
        return command
    words = [str(word) for word in command]
    if words and re.search(r"[=:]", words[0][2:]):  # as in `TOKEN=abc notify`
        return [HIDDEN]
    return [*words[:1], HIDDEN] if len(words) > 1 else words
