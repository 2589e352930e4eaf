"""The packages that a repository publishes and uses, whatever its ecosystems."""

import posixpath
import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from .kinds import LARGEST, ecosystem_of
from .problems import syntax_problem

Read = Callable[[str], bytes | None]
Statement = tuple[str, str, dict[str, str]]  # a manifest's own name and version, and what it uses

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
    return name.lower() if ecosystem in ("nuget", "composer") else name


def read_packages(paths: Iterable[str], read: Read) -> Packages:
    published: dict[str, Package] = {}
    used: list[Package] = []
    unreadable: list[str] = []
    manifests = [(path, ecosystem) for path in paths if (ecosystem := ecosystem_of(path))]
    for path, ecosystem in sorted(manifests, key=lambda pair: pair[0].count("/")):
        data = read(path) or b""
        fits = len(data) <= LARGEST
        name, version, requires = _READERS[ecosystem](path, data, read) if fits else ("", "", {})
        if not fits or (not (name or requires) and syntax_problem(path, data)):
            unreadable.append(path)
        if name and not _NOT_PUBLISHED.search(path):
            version = version if re.match(r"v?\d", version) else ""
            package = Package(ecosystem, normalised(ecosystem, name), version, path)
            published.setdefault(package.key, package)
        used += [Package(ecosystem, normalised(ecosystem, n), v, path) for n, v in requires.items()]
    used = [package for package in used if package.key not in published]
    return Packages(list(published.values()), used, unreadable)


def _pypi(path: str, data: bytes, read: Read) -> Statement:
    from . import python

    parsers = {
        "pyproject.toml": python.parse_pyproject,
        "setup.cfg": python.parse_setup_cfg,
        "setup.py": python.parse_setup_py,
    }
    return parsers.get(posixpath.basename(path), python.parse_requirements)(data)


def _npm(path: str, data: bytes, read: Read) -> Statement:
    from .npm import package

    found = package(data)
    return found.name, found.version, found.dependencies


def _go(path: str, data: bytes, read: Read) -> Statement:
    from .go import parse_go_module

    module = parse_go_module(data)
    required = module.requires.items()
    return module.path, "", {name: v for name, v in required if name not in module.replaces}


def _cargo(path: str, data: bytes, read: Read) -> Statement:
    from .cargo import parse_manifest

    manifest = parse_manifest(data)
    listed = [*manifest.dependencies.values(), *manifest.shared.values()]
    requires = {found.package: found.version for found in listed if not found.inherited}
    return manifest.package, manifest.version, requires


def _maven(path: str, data: bytes, read: Read) -> Statement:
    from . import gradle, maven

    if path.endswith(".xml"):
        pom = maven.parse_pom(data)
        group, name, version = pom.artifact
        libraries = pom.dependencies
    elif path.endswith(".toml"):
        group, name, version, libraries = "", "", "", gradle.parse_catalog(data)
    else:
        group, name, version = gradle.coordinates(path, read)
        libraries = gradle.parse_build(data).libraries
    requires = {f"{library[0]}:{library[1]}": library[2] for library in libraries}
    return f"{group}:{name}" if group and name else "", version, requires


def _nuget(path: str, data: bytes, read: Read) -> Statement:
    from .nuget import parse_project

    project = parse_project(data)
    name = project.name or posixpath.basename(path).removesuffix(".csproj")
    return name, project.version, project.packages


def _composer(path: str, data: bytes, read: Read) -> Statement:
    from .composer import parse_composer

    found = parse_composer(data)
    # A name without a vendor is PHP itself, or an extension of it.
    return found.name, found.version, {n: v for n, v in found.requires.items() if "/" in n}


def _gem(path: str, data: bytes, read: Read) -> Statement:
    from .rubygems import parse_gem

    gem = parse_gem(path, data)
    return gem.name, "", gem.dependencies


_READERS: dict[str, Callable[[str, bytes, Read], Statement]] = {
    "pypi": _pypi,
    "npm": _npm,
    "go": _go,
    "cargo": _cargo,
    "maven": _maven,
    "nuget": _nuget,
    "composer": _composer,
    "gem": _gem,
}
