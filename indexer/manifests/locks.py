"""The exact versions that lock files pin, for Python, npm, Go and Cargo.

Invariant: a pin holds a name, a version and hashes, and never an address or a path from the lock
file. Its name and version match strict patterns, so both are safe to put into a path or a URL. A
Python requirement may have a range for a version. It then has no hashes, and is never downloaded.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatch
from typing import Any, NamedTuple

from .go import parse_go_module
from .packages import normalised
from .values import Read, decoded, json_object, strings, table, table_at, text_at, toml_table

_PART = r"[A-Za-z0-9_][\w.~-]*"
_NAMES = {
    "pypi": _PART,
    "npm": rf"(@{_PART}/)?{_PART}",
    "go": rf"{_PART}(/{_PART})*",
    "cargo": _PART,
}
_VERSION = r"v?\d[\w.+!-]*"
_RANGE = r"\*|[<>=!~][\w.+!*<>=~,-]*"
_SHA256 = re.compile(r"\b[0-9a-f]{64}\b")
_INTEGRITY = re.compile(r"sha512-[A-Za-z0-9+/]{86}==")

_Entry = tuple[str, str, Iterable[str]]  # a name, a version and its hashes


class Pin(NamedTuple):
    ecosystem: str
    name: str
    version: str
    hashes: tuple[str, ...]  # SHA-256 in hex, npm's `sha512-...`, or Go's `h1:...`
    lock: str  # the path of the lock file

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def is_range(self) -> bool:
        return self.ecosystem == "pypi" and bool(re.fullmatch(_RANGE, self.version, re.ASCII))

    def allows(self, version: str) -> bool:
        if not self.is_range or self.version == "*":
            return self.version in (version, "*")
        from packaging.specifiers import SpecifierSet

        try:
            return SpecifierSet(self.version).contains(version)
        except ValueError:
            return False

    @property
    def key(self) -> tuple[str, str]:
        return self.ecosystem, self.normal_name

    @property
    def normal_name(self) -> str:
        return normalised(self.ecosystem, self.name)


def read_pins(paths: Iterable[str], read: Read) -> list[Pin]:
    """Of several versions in one npm lock file, the one at the top of `node_modules` is first."""
    pins = []
    for path in paths:
        if "node_modules/" in path or not (kind := _kind_of(path)):
            continue
        ecosystem, reader = kind
        for name, version, hashes in reader(read(path) or b"", path, read):
            is_named = re.fullmatch(_NAMES[ecosystem], name, re.ASCII)
            pin = Pin(ecosystem, name, version, (), path)
            if is_named and pin.is_range:
                pins.append(pin)
            elif is_named and re.fullmatch(_VERSION, version, re.ASCII):
                pins.append(pin._replace(hashes=tuple(hashes)))
    return pins


def _tables(value: Any) -> list[dict[str, Any]]:
    return [table(each) for each in value] if isinstance(value, list) else []


def _sha256s(value: Any) -> list[str]:
    """An address may hold such digits too, which does no harm: no file will have that hash."""
    return [found for text in strings(value) for found in _SHA256.findall(text)]


def _python_lock(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    """Those of uv, Poetry and PDM, and pylock.toml."""
    whole = toml_table(data)
    for each in _tables(whole.get("package") or whole.get("packages")):
        source = table_at(each, "source")
        is_local = {"git", "path", "editable", "virtual", "directory", "vcs"} & {*each, *source}
        if not is_local and source.get("type", "legacy") == "legacy":
            yield text_at(each, "name"), text_at(each, "version"), _sha256s(each)


def _pipfile_lock(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    whole = json_object(data)
    for name, each in (table_at(whole, "develop") | table_at(whole, "default")).items():
        yield name, text_at(each, "version").removeprefix("=="), _sha256s(each)


def _requirements(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    for line in re.sub(r"\\\r?\n", " ", decoded(data)).splitlines():
        requirement = "".join(re.split(r"[;#]|\s--", line)[0].split())
        if found := re.fullmatch(r"([\w.-]+)(?:\[[^]]*\])?([<>=!~].*)?", requirement):
            exact = re.match(r"===?([^*,]+)(,|$)", found[2] or "")
            yield found[1], exact[1] if exact else found[2] or "*", _SHA256.findall(line)


def _npm_lock(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    whole = json_object(data)
    old_style = {f"node_modules/{n}": e for n, e in table_at(whole, "dependencies").items()}
    entries = table_at(whole, "packages") or old_style
    for place in sorted(entries, key=lambda place: place.count("node_modules/")):
        each = entries[place]
        if "node_modules/" in place and not text_at(each, "resolved").startswith(("git", "file:")):
            name = text_at(each, "name") or place.rpartition("node_modules/")[2]
            yield name, text_at(each, "version"), _INTEGRITY.findall(text_at(each, "integrity"))


def _pnpm_lock(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    """A YAML parser would take seconds on these files."""
    entry = r"(?m)^  '?/?(@?[^@\s']+)@([^\s:(']+).*:\r?\n    resolution: (.*)"
    for name, version, resolution in re.findall(entry, decoded(data)):
        yield name, version, _INTEGRITY.findall(resolution)


def _yarn_lock(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    entry = r'(?m)^"?(@?[^@\s"]+)@(.*):\r?\n  version:? "?([^\s"]+).*((?:\n  .*)*)'
    for name, wanted, version, rest in re.findall(entry, decoded(data)):
        if not re.match(r"(workspace|file|link|portal|patch|git\S*|https?):|npm:[^,]*@", wanted):
            yield name, version, _INTEGRITY.findall(rest)


def _go_module(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    module = parse_go_module(data)
    rows = map(str.split, decoded(read(path.removesuffix("mod") + "sum") or b"").splitlines())
    sums = {(row[0], row[1]): row[2:] for row in rows if len(row) == 3}
    for name, version in module.requires.items():
        if name not in module.replaces:
            yield name, version, sums.get((name, version), ())


def _cargo_lock(data: bytes, path: str, read: Read) -> Iterator[_Entry]:
    for each in _tables(toml_table(data).get("package")):
        if text_at(each, "source").startswith(("registry+", "sparse+")):
            yield text_at(each, "name"), text_at(each, "version"), _sha256s(each.get("checksum"))


_Reader = Callable[[bytes, str, Read], Iterator[_Entry]]
_FILES: dict[str, tuple[str, _Reader]] = {
    "uv.lock": ("pypi", _python_lock),
    "poetry.lock": ("pypi", _python_lock),
    "pdm.lock": ("pypi", _python_lock),
    "pylock.toml": ("pypi", _python_lock),
    "Pipfile.lock": ("pypi", _pipfile_lock),
    "package-lock.json": ("npm", _npm_lock),
    "npm-shrinkwrap.json": ("npm", _npm_lock),
    "pnpm-lock.yaml": ("npm", _pnpm_lock),
    "yarn.lock": ("npm", _yarn_lock),
    "go.mod": ("go", _go_module),
    "Cargo.lock": ("cargo", _cargo_lock),
}


def _kind_of(path: str) -> tuple[str, _Reader] | None:
    if fnmatch(path, "*requirements*.txt"):
        return "pypi", _requirements
    return _FILES.get(posixpath.basename(path))
