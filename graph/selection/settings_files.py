"""The part of a manifest, or of a runner's settings, that names code which the tests will load.

The rest names code too, but only to pack, lint or measure it. Counting that would select every test
for every change.
"""

import posixpath
import re
from typing import Any

from ...indexer.manifests.kinds import ecosystem_of
from ...indexer.manifests.values import parse_ini, parse_json, parse_toml
from ..languages import all_conventions
from . import roles

_PARSERS = {".toml": parse_toml, ".json": parse_json}
_FAMILIES = all_conventions().values()
_KEYS = {name: keys for each in _FAMILIES for name, keys in each.settings_keys.items()}
_FIRST_WORDS = {name: word for each in _FAMILIES for name, word in each.settings_from.items()}
_ONLY_BUILDS = re.compile("|".join(each.build_only_files for each in _FAMILIES))
# A command runs only in another process, and the others are not loaded by being listed.
_LOADS_NOTHING = re.compile(
    r"""--cov[= ][^\s"]+|console_scripts["']?\s*[:=]\s*\[[^]]*\]"""
    r"""|^\W*(testpaths|filterwarnings|\w*[cC]overage\w*|console_scripts|entry|input)["']?\s*[:=].*""",
    re.MULTILINE,
)


def loading_part(path: str, text: str) -> str:
    """Any other file's text comes back whole. A source keeps its lines."""
    name = posixpath.basename(path)
    if not roles.is_set_up(path):
        return text
    if name in _KEYS:
        text = _values(name, text)
    elif name in _FIRST_WORDS:
        before, word, after = text.partition(_FIRST_WORDS[name])
        text = "\n" * before.count("\n") + word + after
    elif ecosystem_of(path) or _ONLY_BUILDS.fullmatch(name):
        return ""
    return _LOADS_NOTHING.sub(lambda found: "\n" * found[0].count("\n"), text)


def _values(name: str, text: str) -> str:
    """A line for each setting. A file that cannot be read counts whole."""
    try:
        document = _PARSERS.get(posixpath.splitext(name)[1], parse_ini)(text)
    except (ValueError, RecursionError):
        return text
    lines: list[str] = []
    for keys in _KEYS[name]:
        value = document
        for key in keys.split("/"):
            value = value.get(key) if isinstance(value, dict) else None
        lines += _lines(keys.rpartition("/")[2], value)
    return "\n".join(lines)


def _lines(key: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        return [line for inner, each in value.items() for line in _lines(inner, each)]
    return [f"{key}: {' '.join(str(value).split())}"] if value else []
