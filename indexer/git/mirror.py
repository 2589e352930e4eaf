"""The bare repository that revgraph owns, and the objects in it.

Invariant: reading it needs no network and no user config. It borrows a clone's objects, but
writes its own to `edits/`, which borrows nothing: git touches an object that it is asked to
write and finds borrowed, and the owner's `git gc` could later take that object away.
"""

import os
import re
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..base.errors import UserError
from ..base.folders import private_folder
from .blobs import ObjectReader
from .process import Git, GitError, path_bytes, path_text, records

FOLDER, FILE, SYMLINK, SUBMODULE = 0o040000, 0o100644, 0o120000, 0o160000
_LOCK_WAIT = 1800  # seconds; the holder may be fetching a very large repository
EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}

TreeItem = tuple[int, bytes]  # mode and oid
Edits = Mapping[bytes, TreeItem | None]  # by path; None deletes


class TreeEntry(NamedTuple):
    path: str
    oid: bytes
    mode: int  # 0 for a deleted path

    @property
    def is_file(self) -> bool:
        return is_file(self.mode)


def is_file(mode: int) -> bool:
    """A regular file: no folder, symlink or submodule."""
    return mode & 0o170000 == 0o100000


def is_oid(name: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name) is not None


class Mirror:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.edits = path / "edits"
        self.git = Git.isolated(str(path))
        self.objects = ObjectReader(self.git)
        self.children = lru_cache(maxsize=1024)(self._children)
        self._turn = threading.RLock()
        self._locked = False
        self.written: list[bytes] = []  # the objects added to `edits` since its last upkeep

    def create(self, object_format: str, borrowed: Path | None = None) -> None:
        """Make the mirror, or the parts of it that are missing. HEAD comes last."""
        if self.exists:
            return
        private_folder(self.path.parent)
        for part in ("refs", "edits", "objects/info", "objects/pack"):
            (self.path / part).mkdir(parents=True, exist_ok=True)
        lenders = [b"../edits", *([quoted_path(bytes(borrowed))] if borrowed else [])]
        write_whole(self.path / "objects/info/alternates", b"\n".join(lenders) + b"\n")
        config = "[core]\nrepositoryformatversion = 1\nbare = true\n"
        config += f"[extensions]\nobjectformat = {object_format}\n"
        write_whole(self.path / "config", config.encode())
        # It never gets a commit: some versions of git read attributes from a bare HEAD.
        write_whole(self.path / "HEAD", b"ref: refs/heads/none\n")

    @property
    def exists(self) -> bool:
        parts = ("HEAD", "config", "refs", "edits", "objects/info/alternates")
        return all((self.path / part).exists() for part in parts)

    @property
    def object_format(self) -> str:
        return "sha256" if b"sha256" in read_if_there(self.path / "config") else "sha1"

    @cached_property
    def _hash_name(self) -> str:
        """Only for writing, by when the mirror exists and its format is settled."""
        return self.object_format

    @property
    def empty_tree(self) -> str:
        return EMPTY_TREES[self.object_format]

    @property
    def has_fetched(self) -> bool:
        return any((self.path / "objects/pack").glob("*.pack"))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Shut out other threads and processes that fetch, or that walk a shallow history."""
        import filelock

        with self._turn:
            if self._locked:
                yield
                return
            try:
                with filelock.FileLock(self.path / "turn", timeout=_LOCK_WAIT):
                    self._locked = True
                    yield
            except filelock.Timeout:
                raise UserError(
                    f"Another revgraph has been fetching into {self.path} for "
                    f"{_LOCK_WAIT // 60} minutes. Let it finish, or stop it."
                ) from None
            finally:
                self._locked = False

    def tree_of(self, commit: str) -> str:
        return self.objects.read(bytes.fromhex(commit))[5 : 5 + len(commit)].decode()

    def has(self, oid: str) -> bool:
        return self.git.ask("cat-file", "-e", oid) is not None

    def missing(self, tree: str) -> list[str]:
        """The objects that `tree` needs and the mirror lacks, as far as they can be seen."""
        if not self.has(tree):
            return [tree]
        found = self.git.run("rev-list", "--objects", "--no-object-names", "--missing=print", tree)
        return [line[1:] for line in found.decode().split() if line[0] == "?"]

    def entries(self, tree: str) -> list[TreeEntry]:
        entries = []
        for record in records(self.git.run("ls-tree", "-r", "-z", "--end-of-options", tree)):
            fields, _, path = path_text(record).partition("\t")
            mode, _, oid = fields.split(" ")
            entries.append(TreeEntry(path, bytes.fromhex(oid), int(mode, 8)))
        return entries

    def changed_entries(self, old_tree: str, new_tree: str) -> list[TreeEntry] | None:
        try:
            output = self.git.run(
                "diff-tree", "-r", "-z", "--no-renames", "--end-of-options", old_tree, new_tree
            )
        except GitError:
            return None
        parts = records(output)
        return [
            TreeEntry(path_text(path), bytes.fromhex(fields[3]), int(fields[1], 8))
            for fields, path in zip(
                (part.decode().split() for part in parts[::2]), parts[1::2], strict=True
            )
        ]

    def read(self, tree: str, path: str) -> bytes | None:
        # Walking the trees ourselves leaves `..`, `:` and symlinks without any meaning.
        mode, oid = FOLDER, bytes.fromhex(tree)
        for name in path_bytes(path).split(b"/"):
            if mode != FOLDER or not (node := self.children(oid).get(name)):
                return None
            mode, oid = node
        return self.objects.read(oid) if is_file(mode) else None

    def write(self, kind: bytes, content: bytes) -> bytes:
        """Store a loose object and return its oid."""
        import hashlib

        data = b"%s %d\0%s" % (kind, len(content), content)
        oid = hashlib.new(self._hash_name, data).hexdigest()
        target = self.edits / f"{oid[:2]}/{oid[2:]}"
        try:
            os.utime(target)  # Edits that go unused are pruned.
        except FileNotFoundError:
            target.parent.mkdir(exist_ok=True)
            write_whole(target, zlib.compress(data, 1))
            self.written.append(bytes.fromhex(oid))
        return bytes.fromhex(oid)

    def edited(self, tree: str, edits: Edits) -> str:
        """The tree that results from `edits`. It costs the folders they touch, not the tree."""
        oid = self._edited(bytes.fromhex(tree), edits) if edits else bytes.fromhex(tree)
        return oid.hex() if oid else self.empty_tree

    def _edited(self, tree: bytes | None, edits: Edits) -> bytes | None:
        before = self.children(tree) if tree else {}
        nodes: dict[bytes, TreeItem | None] = dict(before)
        below: dict[bytes, dict[bytes, TreeItem | None]] = {}
        for path, node in edits.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                below.setdefault(name, {})[rest] = node
            else:
                nodes[name] = node
        for name, inner in below.items():
            old = before.get(name)
            if oid := self._edited(old[1] if old and old[0] == FOLDER else None, inner):
                nodes[name] = (FOLDER, oid)
            elif not edits.get(name):  # Otherwise a file has taken the folder's place.
                nodes[name] = None
        after = {name: node for name, node in nodes.items() if node}
        if after == before or not after:
            return tree if after else None
        order = sorted(after, key=lambda name: name + b"/" if after[name][0] == FOLDER else name)
        lines = (b"%o %s\0%s" % (after[name][0], name, after[name][1]) for name in order)
        return self.write(b"tree", b"".join(lines))

    def _children(self, tree: bytes) -> dict[bytes, TreeItem]:
        found = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % len(tree), self.objects.read(tree))
        return {name: (int(mode, 8), oid) for mode, name, oid in found}


def quoted_path(path: bytes) -> bytes:
    """A path as an entry of a list of alternates."""
    return b'"%s"' % path.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


def draft_beside(path: Path) -> Path:
    return path.with_name(f"tmp_{os.urandom(8).hex()}")


def write_whole(path: Path, content: bytes, modified_ns: int | None = None) -> None:
    """Write a file so that a reader, or the run after a kill, sees all of it or none."""
    draft = draft_beside(path)
    try:
        draft.write_bytes(content)
        if modified_ns is not None:
            os.utime(draft, ns=(modified_ns, modified_ns))
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UserError(
            f"Cannot write {path}: {error.strerror}. "
            "Make room, or point REVGRAPH_CACHE_HOME at another folder."
        ) from None


def read_if_there(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
