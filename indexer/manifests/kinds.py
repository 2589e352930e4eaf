"""Which files are manifests: they say what a project publishes, needs, or means by an import."""

import re
from typing import NamedTuple

LARGEST = 2**20  # bytes; the syntax tree of a setup.py takes hundreds of times its size


class Ecosystem(NamedTuple):
    reader: str  # the module of this package that has its `read_package_info`
    manifests: str  # a pattern for the names of the files that name its packages


ECOSYSTEMS = {
    "pypi": Ecosystem(
        "python", r"pyproject\.toml | setup\.(cfg|py) | requirements([.-][\w-]+)?\.(txt|in)"
    ),
    "npm": Ecosystem("npm", r"package\.json"),
    "go": Ecosystem("go", r"go\.mod"),
    "cargo": Ecosystem("cargo", r"Cargo\.toml"),
    "maven": Ecosystem("jvm", r"pom\.xml | build\.gradle(\.kts)? | [^/]+\.versions\.toml"),
    "nuget": Ecosystem("nuget", r"[^/]+\.csproj"),
    "composer": Ecosystem("composer", r"composer\.json"),
    "gem": Ecosystem("rubygems", r"Gemfile | [^/]+\.gemspec"),
    "pub": Ecosystem("pub", r"pubspec\.yaml"),
    "swiftpm": Ecosystem("swiftpm", r"Package\.swift"),
}
# Manifests that name dependencies too, but whose packages we do not read.
_UNREAD = {
    "pypi": r"Pipfile",
    "npm": r"deno\.jsonc?",
    "maven": r"[^/]+\.gradle(\.kts)?",
    "nuget": r"[^/]+\.props | packages\.config",
    "gem": r"gems\.rb",
    "swiftpm": r"Package@[^/]+\.swift | Podfile | Cartfile",
    "conan": r"conanfile\.(py|txt) | vcpkg\.json",
    "buf": r"buf\.yaml",
}
# Manifests that name no packages.
_OTHERS = r"""
    (jsr|lerna|jsconfig|tsconfig([.-][\w.-]+)?)\.jsonc? | pnpm-workspace\.yaml
  | hatch\.toml | \.?pytest\.(ini|toml) | tox\.ini | go\.work
  | [^/]+\.(fsproj|vbproj|slnx?) | Directory\.(Build|Packages)\.targets
"""
# Projects name these freely. Such a file may be prose, which then names no packages.
_MAY_LIST_REQUIREMENTS = r"(?:^|/)(?:[^/]*requirements[^/]*|requirements/[^/]+)\.(?:txt|in)$"
_NOT_OURS = r"(?:^|/)(?:node_modules|_?vendor|third[_-]party|testdata|_*fixtures?_*)/"
# A quick test that every manifest of packages passes.
_ENDINGS = (".toml", ".cfg", "setup.py", ".txt", ".in", "package.json", "composer.json", ".mod")
_ENDINGS += ("pom.xml", ".gradle", ".kts", ".csproj", ".gemspec", "Gemfile", "pubspec.yaml")
_ENDINGS += ("Package.swift",)


def is_manifest(path: str) -> bool:
    patterns = [*[each.manifests for each in ECOSYSTEMS.values()], *_UNREAD.values(), _OTHERS]
    return _is_named(path, "|".join(patterns))


def lists_dependencies(path: str, ecosystem: str) -> bool:
    is_unread = ecosystem in _UNREAD and _is_named(path, _UNREAD[ecosystem])
    return is_unread or ecosystem_of(path) == ecosystem


def ecosystem_of(path: str) -> str | None:
    """The ecosystem of a manifest that names this repository's packages; None for other files."""
    if not path.endswith(_ENDINGS):
        return None
    if path.endswith((".txt", ".in")):
        found = "pypi" if re.search(_MAY_LIST_REQUIREMENTS, path) else None
    else:
        named = (name for name, each in ECOSYSTEMS.items() if _is_named(path, each.manifests))
        found = next(named, None)
    return found if found and not re.search(_NOT_OURS, path) else None


def _is_named(path: str, pattern: str) -> bool:
    return re.fullmatch(pattern, path.rpartition("/")[2], re.VERBOSE) is not None
