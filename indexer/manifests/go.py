"""go.mod and go.work."""

import re
from typing import NamedTuple

from .values import PackageInfo, Read, decoded

_BLOCK = re.compile(r"^[ \t]*(\w+)[ \t]*\(([^)]*)|^[ \t]*(\w+)[ \t]+(.+)$", re.MULTILINE)


class GoModule(NamedTuple):
    path: str  # "" in go.work
    requires: dict[str, str]  # module -> version
    replaces: dict[str, str]  # module -> a folder such as ./x or ../x, or another module


def parse_go_module(data: bytes) -> GoModule:
    path, requires, replaces = "", {}, {}
    for found in _BLOCK.finditer(re.sub(r"//.*|[\"`]", "", decoded(data))):
        verb = found[1] or found[3]
        for words in filter(None, map(str.split, (found[2] or found[4] or "").splitlines())):
            if verb == "module":
                path = words[0]
            elif verb == "require" and len(words) > 1:
                requires[words[0]] = words[1]
            elif verb == "replace" and "=>" in words[1:-1]:
                replaces[words[0]] = words[words.index("=>") + 1]
    return GoModule(path, requires, replaces)


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    module = parse_go_module(data)
    requires = {name: v for name, v in module.requires.items() if name not in module.replaces}
    return PackageInfo(module.path, "", requires)
