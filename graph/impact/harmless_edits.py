"""Everyday edits to files without a graph that can break no use: new versions, texts and styles."""

import re
from collections import Counter
from collections.abc import Iterator

from ...indexer.base.text import decode
from ...indexer.file_kinds import file_type, format_of
from ...indexer.git.diff import FileDiff
from ...indexer.manifests.kinds import ecosystem_of, is_manifest

_STYLE_SHEETS = (".css", ".scss", ".sass", ".less")
_FALL_BACK_ON_THE_KEY = (".po", ".pot", ".mo")
_STYLE_NAME = re.compile(
    r"(?<![\w)/])[.#&][A-Za-z_-][\w-]*(?=[^;{}]*\{)|(?:--|[$@])[\w-]+(?=\s*:)"
    r"|@(?:mixin|function) [\w-]+"
)
_KEY = re.compile(
    r"""(?P<indent>\s*)(?:<.*?\b(?:id|name)="(?P<id>[^"]+)"|<key>(?P<key>[^<]+)"""
    r"""|(?P<name>"[^"]+"|'[^']+'|\w[\w.-]*)\s*[:=])"""
)
_PLACEHOLDER = re.compile(r"\{\{? *(\w+)|%[<(](\w+)")
# A version's first number that is not zero marks a breaking release: 2 in 2.4.1, and 0.3 in 0.3.1.
_VERSION = re.compile(r"(?<![\d.])(?P<series>(?:0\.)*+\d+)\.\d[\w.+-]*")
_BESIDE_A_VERSION = re.compile(r"--hash=\S+|(?<![\w.])[0-9a-f]{40}\b|\s*// indirect|,\s*$")
_DEPENDENCY = re.compile(r"\d\.\d")
_COMMENT = re.compile(r"\s*(#|//|$)")


def defines_keys(path: str) -> bool:
    """Whether code uses it only through the names that it defines, as with a translation."""
    if file_type(path) in _STYLE_SHEETS:
        return True
    return format_of(path) == "translation" and file_type(path) not in _FALL_BACK_ON_THE_KEY


def lost_keys(path: str, before: bytes, after: bytes) -> list[str]:
    """The selectors and variables of a style sheet, or the keys of a translation, that are gone."""
    if file_type(path) in _STYLE_SHEETS:
        old, new = (set(_STYLE_NAME.findall(decode(data))) for data in (before, after))
        return sorted(old - new)
    old, new = (dict(_translations(decode(data))) for data in (before, after))
    if not old and before.strip() and before != after:
        return ["its former text"]  # Its keys cannot be read, as when it is all on one line.
    # A text with a further placeholder needs an argument that its users do not pass.
    return [
        key if key not in new else f"the same placeholders in {key}"
        for key, placeholders in old.items()
        if key not in new or new[key] - placeholders
    ]


def _translations(text: str) -> Iterator[tuple[str, set[tuple[str, str]]]]:
    """Each dotted key with its placeholders. Indentation shows the nesting in every format."""
    around: list[tuple[int, str]] = []
    for line in text.splitlines():
        if found := _KEY.match(line):
            depth, name = len(found["indent"]), found["id"] or found["key"] or found["name"]
            around = [*[each for each in around if each[0] < depth], (depth, name.strip("\"'"))]
            key = ".".join([name for _, name in around])
            yield key, set(_PLACEHOLDER.findall(line, found.end()))


def only_updates_versions(diff: FileDiff) -> bool:
    """Whether a manifest only gains dependencies, or moves them to compatible versions."""
    if diff.status != "modified" or diff.binary:
        return False
    if not (is_manifest(diff.path) or ecosystem_of(diff.path)):
        return False
    rows = [row for row in diff.numbered() if row.mark != " " and not _COMMENT.match(row.text)]
    removed = Counter(_without_versions(row.text) for row in rows if not row.new)
    for row in [row for row in rows if row.new]:
        if removed[text := _without_versions(row.text)]:
            removed[text] -= 1
        elif not _DEPENDENCY.search(row.text):
            return False
    return not removed.total()


def _without_versions(line: str) -> str:
    return _BESIDE_A_VERSION.sub("", _VERSION.sub(r"\g<series>", line)).strip()
