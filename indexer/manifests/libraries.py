"""Whether a project is a library, whose public names code outside the repository may use.

Invariant: a project counts as a library unless its files show that it is none.
"""

import re
from typing import NamedTuple

from . import npm
from .values import decoded


class Library(NamedTuple):
    modules: frozenset[str] | None = None  # the stems of the files that others may import, or all

    def offers(self, path: str) -> bool:
        return self.modules is None or npm.module_key(path) in self.modules


# By ecosystem, text in a manifest that shows an application, or a package that is not published.
_NO_LIBRARY = {
    "pypi": r"Private :: |^package(-mode)? *= *false",
    "npm": r'"private" *: *true',
    "cargo": r"^publish *= *false",
    "maven": r"spring-boot-maven-plugin|android\.application|<packaging>war<",
    "nuget": r"<OutputType>(Win)?Exe<|Microsoft\.NET\.Sdk\.Web|<IsPackable>false<",
    "composer": r'"type" *: *"project"',
}
_PYTHON_BUILD = r"^\[(build-system|tool\.poetry|metadata)\]|\bsetup\("
_PYTHON_COMMANDS = r"^\[(project|tool\.poetry)\.scripts\]|^scripts\.|console_scripts"


def library_of(ecosystem: str, manifests: dict[str, bytes], paths: list[str]) -> Library | None:
    """`manifests` are those of one folder, by name. `paths` are all below it, from that folder."""
    text = "\n".join(map(decoded, manifests.values()))
    if ecosystem in _NO_LIBRARY and re.search(_NO_LIBRARY[ecosystem], text, re.MULTILINE):
        return None
    match ecosystem:
        case "npm":
            return _npm_library(npm.package(manifests["package.json"]))
        case "pypi":
            is_library = _is_python_library(text, paths)
        case "cargo":
            is_library = "src/lib.rs" in paths or "[lib]" in text
        case "gem":
            is_library = any(name.endswith(".gemspec") for name in manifests)
        case _:
            is_library = True
    return Library() if is_library else None


def _npm_library(package: npm.PackageJson) -> Library:
    exported = [target for targets in package.subpaths.values() for target in targets]
    stems = {npm.module_key(target) for target in (*package.entries, *exported)}
    return Library(None if any("*" in each for each in exported) else frozenset({"index", *stems}))


def _is_python_library(text: str, paths: list[str]) -> bool:
    """A package that installs a command is a library too if it ships its types."""
    if "manage.py" in paths or not re.search(_PYTHON_BUILD, text, re.MULTILINE):
        return False
    has_commands = re.search(_PYTHON_COMMANDS, text, re.MULTILINE)
    return not has_commands or any(path.endswith("/py.typed") for path in paths)
