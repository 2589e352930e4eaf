"""Download the projects of corpora.toml, each as a git repository at its pinned commit.

Invariant: a downloaded corpus is never edited. The parts work on a `copy` of it.
"""

import os
import re
import shutil
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from .measuring import BenchmarkError, execute, git

MANIFEST = Path(__file__).with_name("corpora.toml")
APT_SETTINGS = Path("/etc/apt")


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    language: str
    kind: str
    package: str
    commit: str
    version: str = ""
    subdir: str = "."
    drop: tuple[str, ...] = ()


class Corpus(NamedTuple):
    name: str
    language: str
    path: Path

    def copy(self, folder: Path) -> Path:
        """A clone in `folder` that borrows this one's objects, and has no remote."""
        clone = folder / self.name
        git(folder, "clone", "--quiet", "--shared", self.path, clone)
        git(clone, "remote", "remove", "origin")
        return clone

    def packed_copy(self, folder: Path) -> Path:
        """For timing: its objects are in a pack of its own, as in a clone from a server."""
        clone = self.copy(folder)
        git(clone, "repack", "-a", "-d", "--quiet")
        (clone / ".git/objects/info/alternates").unlink()
        return clone


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries = msgspec.convert(tomllib.loads(MANIFEST.read_text()), dict[str, Entry])

    def get(self, name: str) -> Corpus:
        """An entry of corpora.toml, or else the path of a clone, which is taken at its HEAD."""
        if name not in self.entries:
            clone = Path(name).resolve()
            return Corpus(clone.name, "", clone)
        entry, path = self.entries[name], self.folder / name
        if not path.exists():
            print(f"Downloading {name}", file=sys.stderr)
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=f".{name}.", dir=self.folder) as work:
                download = _clone if entry.kind == "github" else _commit_release
                download(entry, Path(work)).rename(path)
        head = git(path, "rev-parse", "HEAD").strip()
        if head != entry.commit:
            raise BenchmarkError(
                f"{path} is at commit {head}, and corpora.toml names {entry.commit}. "
                "Delete the folder to download it again."
            )
        return Corpus(name, entry.language, path)


def _clone(entry: Entry, work: Path) -> Path:
    # This one runs with the user's git settings, which may name a proxy.
    url = f"https://github.com/{entry.package}.git"
    execute(["git", "clone", "--quiet", "--no-checkout", url, "clone"], work)
    git(work / "clone", "checkout", "--quiet", "-B", "pinned", entry.commit)
    return work / "clone"


def _commit_release(entry: Entry, work: Path) -> Path:
    root = _unpack(_DOWNLOADERS[entry.kind](entry, work), work / "tree") / entry.subdir
    for pattern in ("**/.git", *entry.drop):
        for path in list(root.glob(pattern)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all", "--force")
    git(root, "commit", "--quiet", "--message=corpus")
    return root


def _from_pip(entry: Entry, work: Path) -> Path:
    form = "--no-binary" if entry.kind == "sdist" else "--only-binary"
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--ignore-requires-python"]
    execute([*pip, form, entry.package, f"{entry.package}=={entry.version}"], work)
    return _only(work, "*.tar.gz" if entry.kind == "sdist" else "*.whl")


def _from_npm(entry: Entry, work: Path) -> Path:
    execute(["npm", "pack", "--ignore-scripts", f"{entry.package}@{entry.version}"], work)
    return _only(work, "*.tgz")


def _from_deb(entry: Entry, work: Path) -> Path:
    execute([*_private_apt(work, "deb"), "download", f"{entry.package}={entry.version}"], work)
    return _only(work, "*.deb")


def _from_debsrc(entry: Entry, work: Path) -> Path:
    source = ["source", "--download-only", "--only-source", f"{entry.package}={entry.version}"]
    execute([*_private_apt(work, "deb-src"), *source], work)
    return _only(work, "*.orig.tar.*")


_DOWNLOADERS: dict[str, Callable[[Entry, Path], Path]] = {
    "wheel": _from_pip,
    "sdist": _from_pip,
    "npm": _from_npm,
    "deb": _from_deb,
    "debsrc": _from_debsrc,
}


def _private_apt(work: Path, kind: str) -> list[str]:
    """An apt-get command with fresh lists of its own. The system's lists stay as they are."""
    parts, lists = work / "sources.list.d", work / "lists"
    parts.mkdir()
    (lists / "partial").mkdir(parents=True)
    for file in [*APT_SETTINGS.glob("sources.list"), *APT_SETTINGS.glob("sources.list.d/*")]:
        text = re.sub(r"(?m)^deb-src\s.*$", "", file.read_text())
        if "debian" in text:
            text = re.sub(r"(?m)^deb(?=\s)", kind, text)
            (parts / file.name).write_text(re.sub(r"(?m)^Types:.*$", f"Types: {kind}", text))
    command = [
        "apt-get",
        "-q",
        f"-oDir::Etc::SourceList={os.devnull}",
        f"-oDir::Etc::SourceParts={parts}",
        f"-oDir::State::Lists={lists}",
        "-oDir::Cache::pkgcache=",
        "-oDir::Cache::srcpkgcache=",
    ]
    execute([*command, "update"], work)
    return command


def _only(folder: Path, pattern: str) -> Path:
    found = [path for path in folder.glob(pattern) if path.suffix != ".asc"]
    if len(found) != 1:
        raise BenchmarkError(f"The download gave {len(found)} files like {pattern}, not one.")
    return found[0]


def _unpack(archive: Path, folder: Path) -> Path:
    """Return the root of its files, which for a tarball is its single top folder."""
    folder.mkdir()
    if archive.suffix == ".deb":
        execute(["dpkg-deb", "-x", archive, folder], folder)
        return folder
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder)
        return folder
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter=_safe_member)
    top = list(folder.iterdir())
    return top[0] if len(top) == 1 and top[0].is_dir() else folder


def _safe_member(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo | None:
    """Leave out what would lead outside the folder, such as a link to an absolute path."""
    try:
        return tarfile.data_filter(member, folder)
    except tarfile.FilterError:
        return None
