"""Gemspecs and Gemfiles. They are programs, so only what they spell out plainly is read."""

import re
from typing import NamedTuple

from .values import PackageInfo, Read, decoded

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_NAME = re.compile(r"""(?:\.name\s*=|Specification\.new[ (])\s*["']([\w.-]+)["']""")
_DEPENDENCY = re.compile(
    r"""(?:^[ \t]*gem|\.add_(?:\w+_)?dependency)[ (]\s*(?:["']|%q[<({])([\w.-]+)["'>)}]"""
    r"""(?:\.freeze)?(?:\s*,\s*\[?["']([^"'\n]*)["'])?""",
    re.MULTILINE,
)
_REQUIRE_PATHS = re.compile(r"\.require_paths?\s*=\s*(?:%w)?(.*)")


class Gem(NamedTuple):
    name: str  # "" in a Gemfile
    dependencies: dict[str, str]  # gem -> its first constraint
    require_paths: tuple[str, ...]


def parse_gem(path: str, data: bytes) -> Gem:
    text = _COMMENT.sub("", decoded(data))
    name, paths = _NAME.search(text), _REQUIRE_PATHS.search(text)
    folders = re.findall(r"[\w./-]+", paths[1].replace(".freeze", "")) if paths else []
    stem, _, ending = path.rpartition("/")[2].rpartition(".")
    own = ""
    if ending == "gemspec":
        own = name[1] if name else stem
    return Gem(own, dict(_DEPENDENCY.findall(text)), tuple(folders or ["lib"]))


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    gem = parse_gem(path, data)
    return PackageInfo(gem.name, "", gem.dependencies)
