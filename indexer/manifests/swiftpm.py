"""Package.swift: the packages and targets with literal names. It is read, never run."""

import re
from typing import NamedTuple

from .values import PackageInfo, Read, decoded

_TOKEN = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|\b(name|path)\s*:\s*"([^"\n]*)"|"[^"\n]*"'
    r"|\.(target|executableTarget|testTarget|macro|plugin)\s*\(|([()])"
)
_COMMENT_LINE = re.compile(r"^\s*//.*", re.MULTILINE)
_NAME = re.compile(r'\bPackage\(\s*name\s*:\s*"([^"]+)"')
_REQUIRED = re.compile(
    r'\.package\(\s*(?:name\s*:\s*"([^"]+)"\s*,\s*)?(?:url|path)\s*:\s*"([^"]+)"'
    r'(?:\s*,\s*\.?(from|exact|upToNextMajor|upToNextMinor)\b[^")]*"([^"]+)")?'
)
_OPERATORS = {"exact": "=", "upToNextMinor": "~"}
_FOLDERS = {"testTarget": ("Tests",), "plugin": ("Plugins",)}
_SOURCE_FOLDERS = ("Sources", "Source", "src", "srcs")


class Target(NamedTuple):
    module: str  # as it is imported
    folders: tuple[str, ...]  # where its sources may be, from the manifest's folder


def parse_targets(data: bytes) -> list[Target]:
    targets: list[Target] = []
    opened: list[tuple[str, dict[str, str]]] = []  # each open parenthesis, with its labels
    for label, text, kind, parenthesis in _TOKEN.findall(decoded(data)):
        if kind or parenthesis == "(":
            opened.append((kind, {}))
        elif label and opened:
            opened[-1][1][label] = text
        elif parenthesis and opened:
            kind, labels = opened.pop()
            # Inside another target, `.target(name:)` is a dependency.
            if kind and (name := labels.get("name")) and not any(outer for outer, _ in opened):
                usual = [f"{folder}/{name}" for folder in _FOLDERS.get(kind, _SOURCE_FOLDERS)]
                folders = [labels["path"]] if "path" in labels else usual
                targets.append(Target(re.sub(r"\W", "_", name), tuple(folders)))
    return targets


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    """A dependency is known by the last part of its address, unless it is given a name."""
    code = _COMMENT_LINE.sub("", decoded(data))
    requires = {
        name or address.rstrip("/").rpartition("/")[2]: _versions(rule, version)
        for name, address, rule, version in _REQUIRED.findall(code)
    }
    own = _NAME.search(code)
    return PackageInfo(own[1] if own else "", "", requires)


def _versions(rule: str, version: str) -> str:
    """`from: "0.3.0"` takes all below 1.0.0, unlike npm's `^`."""
    major = version.partition(".")[0]
    if rule in _OPERATORS or not major.isdecimal():
        return _OPERATORS.get(rule, "") + version
    return f">={version} <{int(major) + 1}"
