"""The packages that a repository publishes and uses, whatever its ecosystems."""

import posixpath
import re
from collections.abc import Iterable
from importlib import import_module

from msgspec import Struct

from .kinds import ECOSYSTEMS, LARGEST, ecosystem_of
from .problems import syntax_problem
from .values import PackageInfo, Read

_NOT_PUBLISHED = re.compile(r"(?:^|/)(?:tests?|examples?|samples?|docs?|templates?|benchmarks?)/")


class Package(Struct, frozen=True, array_like=True):
    ecosystem: str
    name: str  # normalised
    version: str  # of one that is used, the versions that are accepted
    manifest: str

    @property
    def key(self) -> str:
        return f"{self.ecosystem}:{self.name}"

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.manifest)


class Packages(Struct, array_like=True):
    published: list[Package]
    used: list[Package]
    unreadable: list[str] = []  # manifests


def normalised(ecosystem: str, name: str) -> str:
    if ecosystem == "pypi":
        return re.sub(r"[-_.]+", "-", name).lower()
    if ecosystem == "cargo":
        return name.replace("_", "-").lower()
    if ecosystem == "swiftpm":  # The package GRDB is at the address GRDB.swift.git.
        return name.lower().removesuffix(".git").removesuffix(".swift")
    return name.lower() if ecosystem in ("nuget", "composer") else name


def read_packages(paths: Iterable[str], read: Read) -> Packages:
    published: dict[str, Package] = {}
    used: list[Package] = []
    unreadable: list[str] = []
    manifests = [(path, ecosystem) for path in paths if (ecosystem := ecosystem_of(path))]
    for path, ecosystem in sorted(manifests, key=lambda pair: pair[0].count("/")):
        data = read(path) or b""
        fits = len(data) <= LARGEST
        name, version, requires = (
            _package_info(ecosystem, path, data, read) if fits else ("", "", {})
        )
        if not fits or (not (name or requires) and syntax_problem(path, data)):
            unreadable.append(path)
        if name and not _NOT_PUBLISHED.search(path):
            version = version if re.match(r"v?\d", version) else ""
            package = Package(ecosystem, normalised(ecosystem, name), version, path)
            published.setdefault(package.key, package)
        used += [Package(ecosystem, normalised(ecosystem, n), v, path) for n, v in requires.items()]
    used = [package for package in used if package.key not in published]
    return Packages(list(published.values()), used, unreadable)


def _package_info(ecosystem: str, path: str, data: bytes, read: Read) -> PackageInfo:
    """A reader is loaded only for a repository that has one of its manifests."""
    reader = import_module(f".{ECOSYSTEMS[ecosystem].reader}", __package__)
    return reader.read_package_info(path, data, read)
