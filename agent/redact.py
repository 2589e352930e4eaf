"""Take credentials out of text before it reaches a model, a log or a comment.

Invariant: line numbers stay as they were, and code that only names or handles a secret is left
alone. Only a value that is known by its shape, or that we hold ourselves, is replaced.
"""

import os
import re
from collections.abc import Callable
from functools import partial

from ..indexer.base.text import shortened
from ..indexer.git.hosting import hosting

MARK = "[REDACTED]"

OWN_VARIABLES = (
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OLLAMA_API_KEY",
    "CODEX_API_KEY",
    "REVGRAPH_API_KEY",
    "SLACK_BOT_TOKEN",
    "SLACK_APP_TOKEN",
    "REVGRAPH_WEBHOOK_URL",
    "REVGRAPH_WEBHOOK_SECRET",
)
# A local server takes any key, and people give it a word such as "ollama".
_SHORTEST_OWN = 12
_held: set[str] = set()

_TOKEN = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:
        gh[pousr]_[A-Za-z0-9]{30,} | ghs_\d+_[\w.-]{30,} | xai-[A-Za-z0-9]{60,}
      | github_pat_\w{40,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35} | ya29\.[\w-]{30,} | GOCSPX-[\w-]{28}
      | xox[abeprs]-\d[A-Za-z0-9-]{15,} | xapp-\d-[A-Za-z0-9-]{15,}
      | sk-(?=[\w-]{0,200}?[A-Z])(?=[\w-]{0,200}?\d)[\w-]{32,} | sk-(?:or-v1-)?[0-9a-f]{32,}
      | [sr]k_(?:live|test)_[A-Za-z0-9]{20,} | whsec_[A-Za-z0-9]{32,}
      | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{50,} | hf_[A-Za-z0-9]{34}\b | gsk_[A-Za-z0-9]{48,}
      | SG\.[\w-]{22}\.[\w-]{43} | do[por]_v1_[0-9a-f]{64} | shp(?:at|ca|pa|ss)_[0-9a-f]{32}
      | dckr_pat_[\w-]{27,} | hvs\.[\w-]{24,} | AGE-SECRET-KEY-1[A-Z0-9]{58}
      # A private key in base64, as Kubernetes keeps it:
      | LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVE)[\w+/=]{40,}
      | (?<![-_])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}
    )""",
    re.VERBOSE | re.ASCII,
)
# Secrets that are known by what stands before them, which is kept.
_LABELLED = re.compile(
    r"""( hooks\.slack\.com/services/(?=T\w+/B)
        | (?:aws_?)?secret_?access_?key["']?[ \t]*[:=][ \t]*["']?(?=[A-Za-z0-9/+]{40}(?![\w(]))
        | AccountKey=(?=[A-Za-z0-9/+]{86}==)
        | Authorization["']?[ \t]*[:=,][ \t]*["']?(?:Bearer|Basic|token)[ ](?=[\w/+.-]{0,80}?\d)
        )[\w/+.=-]{20,}""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_LONG_WORD = re.compile(r"[\w/+.=-]{20}", re.ASCII)  # Each of the above holds one.
_URL_PASSWORD = re.compile(r"""(://[^\s/:'"`<>?#]{0,200}:)([^\s/'"`<>]{1,200})(?=@[\w\[${%])""")
_NO_PASSWORD = re.compile(
    r"^\d+[?#]|^\$[A-Za-z_(]|^%[sv(]|[{}]|^%\w+%$|^\*+$|^\[|^\(|\\"
    r"|(?i:^(?:my|your)?_?(?:p|pwd|pass|passwd|password)$)"
)
_KEY_START = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(r"(?<!\\)(?:[A-Za-z0-9+/]{40,}|[A-Za-z0-9+/]{16,}(?=[=\\\"'\r]|$))={0,2}")
_KEY_TAIL = re.compile(r"(?<!\\)[A-Za-z0-9+/]{2,39}={0,2}(?=(?:\\[rn]|[\s\"'+,\\]){0,200}+$)")
_KEY_PREAMBLE = re.compile(r"^[\W\d]*(?:$|(?:Proc-Type|DEK-Info|Version|Comment):)")


def keep_secret(value: str) -> None:
    """Also redact this from now on: a key that we hold under a name of the user's choosing."""
    _held.add(value)


def redact(text: str) -> str:
    """Pass whole files where you can, because a private key is recognised by its first line."""
    return redactor()(text)


def redactor() -> Callable[[str], str]:
    """`redact` for many short texts: looking up our own secrets takes longer than a line does."""
    return partial(_redacted, _own())


def secret_pattern() -> str:
    """A pattern for `git grep` that matches a line in every file that `redact` would change."""
    token, labelled = (re.sub(r"#.*|\n", "", each.pattern) for each in (_TOKEN, _LABELLED))
    ends = (re.escape(value[-4:]) for value in _own())  # Git's errors may quote a pattern.
    return "|".join(
        [f"(?x:{token})", f"(?xi:{labelled})", "://[^/:]*+:[^/@]*+@|PRIVATE KEY", *ends]
    )


def _own() -> list[str]:
    variables = (*OWN_VARIABLES, *hosting().token_variables())
    values = {*(os.environ.get(name, "").strip() for name in variables), *_held}
    own = [value for value in values if len(value) >= _SHORTEST_OWN and "\n" not in value]
    return sorted(own, key=len, reverse=True)  # One may begin with another.


def _redacted(own: list[str], text: str) -> str:
    for value in own:
        text = text.replace(value, MARK)
    text = without_private_keys(text)
    if _LONG_WORD.search(text):
        text = _LABELLED.sub(rf"\1{MARK}", _TOKEN.sub(MARK, text))
    return _URL_PASSWORD.sub(_without_password, text) if "://" in text else text


def quoted(text: str, limit: int = 400) -> str:
    """Another program's message on one line. It is redacted first, as a cut key would be missed."""
    return shortened(" ".join(redact(text[:100_000]).split()), limit)


def _without_password(found: re.Match[str]) -> str:
    return found[0] if _NO_PASSWORD.search(found[2]) else found[1] + MARK


def without_private_keys(text: str) -> str:
    """Code that only looks for the header has no base64 after it, and so stays as it is."""
    if "PRIVATE KEY" not in text:
        return text
    lines = text.split("\n")
    inside = begun = False
    for number, line in enumerate(lines):
        start = _KEY_START.search(line)
        if not (start or inside):
            continue
        kept = start.end() if start else 0
        body, end, rest = line[kept:].partition("-----END")
        hidden = _KEY_BODY.sub(MARK, body)
        begun = hidden != body or (begun and not start)
        if begun and (end or "-----END" in "".join(lines[number + 1 : number + 2])):
            hidden = _KEY_TAIL.sub(MARK, hidden)  # the last line of a key can be short
        inside = not end and bool(start or hidden != body or _KEY_PREAMBLE.match(body))
        if _KEY_START.search(rest):
            rest = _KEY_BODY.sub(MARK, rest)
        lines[number] = line[:kept] + hidden + end + rest
    return "\n".join(lines)
