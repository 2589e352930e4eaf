"""Find a pinned package where its package manager has installed or cached it.

Invariant: a clone's working tree may be a stranger's. A folder in it counts only if it is still in
the clone once its links are followed, and a copy counts only if it states the pinned version.
"""

import base64
import csv
import os
import posixpath
import re
import sysconfig
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...graph.paths import folders_upwards
from ...indexer.base.folders import expanded
from ...indexer.manifests.locks import Pin
from ...indexer.manifests.packages import normalised
from ...indexer.manifests.values import json_object
from .contents import LARGEST_ARCHIVE, Files, in_archive, in_folder

_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")


class WorkingTree(NamedTuple):
    root: Path | None  # None without a clone
    withholds: Callable[[str], bool]
    tracked: Container[str] = ()  # the paths of the reviewed tree

    def tracks(self, file: Path) -> bool:
        root = self.root.resolve() if self.root else None
        if not (root and file.is_relative_to(root)):
            return False
        path = file.relative_to(root)  # One of its folders may be a link that is tracked.
        return any(each.as_posix() in self.tracked for each in (path, *path.parents))

    def folders(self, pin: Pin, patterns: Iterable[str]) -> Iterator[Path]:
        """The real folders that match, beside the lock file or above it."""
        if not self.root:
            return
        root = self.root.resolve()
        for pattern in patterns:
            for folder in folders_upwards(posixpath.dirname(pin.lock)):
                real = (found.resolve() for found in (root / folder).glob(pattern))
                yield from (each for each in real if each.is_relative_to(root) and each.is_dir())

    def files(self, folder: Path, paths: Iterable[str] | None = None) -> Files:
        """Without those that `review.ignore` names, if the folder is in the clone."""
        found = in_folder(folder, paths)
        if not (self.root and folder.is_relative_to(root := self.root.resolve())):
            return found
        prefix = folder.relative_to(root).as_posix()
        return {
            path: data for path, data in found.items() if not self.withholds(f"{prefix}/{path}")
        }


def installed(pin: Pin, tree: WorkingTree) -> Files:
    """Empty if this machine has no copy."""
    copies = {"pypi": _python, "npm": _npm, "go": _go, "cargo": _cargo}[pin.ecosystem](pin, tree)
    return next(filter(None, copies), {})


def distribution_of(module: str, pins: Iterable[Pin], tree: WorkingTree) -> Pin | None:
    """The installed Python package that holds a module of another name, as PyYAML does `yaml`."""
    pins = [pin for pin in pins if pin.ecosystem == "pypi"]
    by_name: dict[str, list[Pin]] = {}
    for pin in pins:
        by_name.setdefault(pin.normal_name, []).append(pin)
    for one_of_lock in {pin.lock: pin for pin in pins}.values():
        for (name, version), info in _distributions(one_of_lock, tree):
            found = next((pin for pin in by_name.get(name, ()) if pin.allows(version)), None)
            paths = _record(info) if found else []
            tops = {path.partition("/")[0] for path in paths}
            if tops & {module, f"{module}.py"}:
                return found
    return None


def user_path(variable: str, default: str) -> Path:
    return expanded(os.environ.get(variable) or default)


def go_escaped(text: str) -> str:
    """As the module cache and proxies spell capitals."""
    return re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", text)


def _distributions(pin: Pin, tree: WorkingTree) -> Iterator[tuple[tuple[str, str], Path]]:
    """The name and version of each installed package, with its dist-info folder."""
    own = [f"{name}/{site}" for name in (".venv", "venv", "env") for site in _SITE_PACKAGES]
    active = [
        Path(env) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (env := os.environ.get(name))
    ]
    uv_cache = user_path("UV_CACHE_DIR", f"{user_path('XDG_CACHE_HOME', '~/.cache')}/uv")
    for site in (
        *(site for site in tree.folders(pin, own) if site.name == "site-packages"),
        *(site for env in active for pattern in _SITE_PACKAGES for site in env.glob(pattern)),
        Path(sysconfig.get_path("purelib")),
        *uv_cache.glob("archive-v*/*"),
    ):
        for info in site.resolve().glob("*.dist-info"):
            name, _, version = info.stem.rpartition("-")
            # A list of files that comes with the change could name those of another package.
            if not tree.tracks(info / "RECORD"):
                yield (normalised("pypi", name), version), info


def _record(info: Path) -> list[str]:
    lines = _small_file(info / "RECORD").decode(errors="replace").splitlines()
    try:
        return [row[0] for row in csv.reader(lines) if row]
    except csv.Error:
        return []


def _small_file(path: Path) -> bytes:
    is_plain = path.is_file() and not path.is_symlink()
    return path.read_bytes() if is_plain and path.stat().st_size <= LARGEST_ARCHIVE else b""


def _python(pin: Pin, tree: WorkingTree) -> Iterator[Files]:
    for (name, version), info in _distributions(pin, tree):
        if name == pin.normal_name and pin.allows(version):
            yield tree.files(info.parent, _record(info))


def _npm(pin: Pin, tree: WorkingTree) -> Iterator[Files]:
    inner = f"node_modules/{pin.name}"
    of_pnpm = f"node_modules/.pnpm/{pin.label.replace('/', '+')}*/{inner}"
    for folder in tree.folders(pin, (inner, of_pnpm, f"*/{inner}", f"*/*/{inner}")):
        # A link to anywhere else is a package of the workspace, or not a package at all.
        is_installed = folder.as_posix().endswith(f"/{inner}")
        if is_installed and _is_release(_small_file(folder / "package.json"), pin):
            yield tree.files(folder)
    cache = user_path("npm_config_cache", "~/.npm") / "_cacache/content-v2/sha512"
    for integrity in pin.hashes:
        digest = base64.b64decode(integrity.removeprefix("sha512-")).hex()
        if data := _small_file(cache / digest[:2] / digest[2:4] / digest[4:]):
            files = in_archive(data, pin)
            # The hash alone could name any package that this user has ever installed.
            yield files if _is_release(files.get("package.json", b""), pin) else {}


def _is_release(manifest: bytes, pin: Pin) -> bool:
    stated = json_object(manifest)
    return (stated.get("name"), stated.get("version")) == (pin.name, pin.version)


def _go(pin: Pin, tree: WorkingTree) -> Iterator[Files]:
    first_path = (os.environ.get("GOPATH") or "~/go").split(os.pathsep)[0]
    folder = user_path("GOMODCACHE", f"{first_path}/pkg/mod") / go_escaped(pin.label)
    yield in_folder(folder)


def _cargo(pin: Pin, tree: WorkingTree) -> Iterator[Files]:
    registry, name = user_path("CARGO_HOME", "~/.cargo") / "registry", f"{pin.name}-{pin.version}"
    yield from map(in_folder, registry.glob(f"src/*/{name}"))
    for crate in registry.glob(f"cache/*/{name}.crate"):
        yield in_archive(_small_file(crate), pin)
