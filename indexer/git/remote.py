"""Bring commits from a remote into the mirror, and no more of them than is needed.

Invariant: fetches only add objects, one at a time under the mirror's lock, and a name or tree is
noted only after its objects are in. So a kill at any moment loses work, never correctness.
Names are noted in files of our own, where `a` and `a/b` cannot collide as git refs would.
"""

import hashlib
import json
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from ..base.events import Event
from ..base.folders import remove
from .history import boundary
from .mirror import Mirror, is_oid, read_if_there, write_whole
from .process import path_bytes, path_text
from .transport import REMOTE, NotOffered, RemoteError, Transport

FRESH = 60  # seconds for which the remote's last answer stands
PACK_LIMIT = 50  # Each fetch adds a pack, and every read has to look through them all.
_PATIENCE = 10  # seconds to wait for the remote when there is an older answer to fall back on
_WHOLE_HISTORY = 2**31 - 1
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")

_TAGS = ("ls-remote", "--tags", "--refs")


class _Tip(NamedTuple):
    commit: str
    ref: str  # its full name; for HEAD, the branch that it points to
    asked: float


class Remote:
    def __init__(
        self,
        transport: Transport,
        mirror: Mirror,
        create: Callable[[str], None],
        turn: Callable[[], AbstractContextManager[None]],
        borrows: bool,
    ) -> None:
        self._transport = transport
        self._mirror = mirror
        self._create = create  # Only the remote can tell which hash the mirror must use.
        self._turn = turn
        self._borrows = borrows

    def commit(self, name: str, fetch: bool | None) -> str | None:
        """The commit that `name` means on the remote, now present in the mirror."""
        if is_oid(name.lower()):
            return self._by_oid(name.lower(), fetch)
        if tip := self._tip(name, fetch):
            return tip.commit
        if not re.fullmatch("[0-9a-f]{7,}", name):
            return None
        # A remote cannot expand a short id, so look for it in the default branch's history.
        found = self._mirror.git.commit_named(name)
        if not found and fetch is not False and (head := self._tip("HEAD", fetch)):
            self.deepen([head.commit], None)
            found = self._mirror.git.commit_named(name)
        return found and self._by_oid(found, fetch)

    def default_branch(self, fetch: bool | None) -> str:
        tip = self._tip("HEAD", fetch)
        return tip.ref.removeprefix("refs/heads/") if tip else "HEAD"

    def tags(self, as_stranger: bool) -> bytes:
        if as_stranger:
            return self._transport.run_as_stranger(*_TAGS, self._transport.address.url)
        return self._transport.run(*_TAGS, REMOTE)

    def deepen(self, commits: list[str], depth: int | None) -> None:
        """Fetch the commits and trees, but not the files, `depth` commits back."""
        option = f"--depth={depth or _WHOLE_HISTORY}"
        with self._turn():
            try:
                self._fetch(commits, option)
            except NotOffered:  # A commit was never pushed. The branch it grew from probably was.
                for source in [*commits, "HEAD"]:
                    with suppress(NotOffered):
                        self._fetch([source], option)

    def fetch_trees(self, trees: list[str]) -> None:
        """With their subtrees, but not their files."""
        with self._turn():
            self._fetch(trees, negotiate=False)

    def fill(self, tree: str, online: bool, remember: bool) -> None:
        """Fetch whatever `tree` lacks."""
        note = self._note("complete", tree)
        if remember and note.exists():
            return
        missing = self._mirror.missing(tree)
        while missing:
            if online:
                with self._turn():
                    self._fetch(missing, negotiate=False)
            before, missing = missing, self._mirror.missing(tree)
            if missing == before:
                raise RemoteError(
                    f"Some files of this commit have not been fetched from "
                    f"{self._transport.address.url}. Run `revgraph index` on it first."
                )
        write_whole(note, b"")

    def _by_oid(self, oid: str, fetch: bool | None) -> str | None:
        if not self._holds(oid):
            if fetch is False or (not self._mirror.exists and not self._ask("HEAD", None)):
                return None
            try:
                self._bring(oid, oid)
            except NotOffered:
                return None
        return self._mirror.git.commit_named(oid)

    def _tip(self, name: str, fetch: bool | None) -> _Tip | None:
        known = self._recall(name)
        if fetch is False or (known and not fetch and 0 <= time.time() - known.asked < FRESH):
            return known
        try:
            tip = self._ask(name, _PATIENCE if known and not fetch else None)
            if tip:
                try:
                    self._bring(tip.commit, tip.commit)
                except NotOffered:  # An old server hands out a tagged commit only by its name.
                    self._bring(tip.commit, tip.ref)
        except RemoteError as error:
            if fetch or not known:
                raise
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(known.asked))
            message = f"Using {name} as it was at {when}. {str(error).splitlines()[0]}"
            self._transport.listener(Event(self._transport.task, message, warning=True))
            return known
        if tip:
            for alias in {name, *([tip.ref.removeprefix("refs/heads/")] if name == "HEAD" else [])}:
                write_whole(self._note("names", alias), json.dumps(tip).encode())
        elif known:
            self._note("names", name).unlink(missing_ok=True)
        return tip

    def _recall(self, name: str) -> _Tip | None:
        if self._mirror.exists:
            with suppress(ValueError, TypeError):
                tip = _Tip(*json.loads(read_if_there(self._note("names", name))))
                return tip if self._holds(tip.commit) else None
        return None

    def _ask(self, name: str, patience: float | None) -> _Tip | None:
        """What the remote says that `name` is. A tag wins over a branch, as in git."""
        if name == "HEAD" or name.startswith("refs/"):
            refs = [name]
        elif re.fullmatch(r"pull/\d+/(head|merge)", name):
            refs = [f"refs/{name}"]
        else:
            refs = [f"refs/{name}"] if name.startswith(("heads/", "tags/")) else []
            refs += [f"refs/tags/{name}", f"refs/heads/{name}"]
            refs.append(f"refs/heads/{name.removeprefix('origin/')}")
        # These options spare the server from listing every pull request.
        narrow = ["--heads", "--tags"] if refs[0].startswith(("refs/heads", "refs/tags")) else []
        patterns = [pattern for ref in refs for pattern in (f"{ref}^{{}}", ref)]
        asking = ("ls-remote", "--symref", *narrow, REMOTE, *patterns)
        output = path_text(self._transport.run(*asking, silence=patience))
        listed = {ref: oid for oid, ref in re.findall(r"(?m)^(\w+)\t(.+)$", output)}
        if not (ref := next((ref for ref in patterns if ref in listed), None)):
            return None
        self._create("sha1" if len(listed[ref]) == 40 else "sha256")
        branch = re.search(r"(?m)^ref: (.+)\tHEAD$", output)
        return _Tip(listed[ref], branch[1] if branch else ref.removesuffix("^{}"), time.time())

    def _holds(self, commit: str) -> bool:
        """Whether it is here with all its history, or with a boundary where that ends."""
        if not self._mirror.exists:
            return False
        if (self._mirror.path / "refs/pins" / commit).exists():
            return True
        known = ("--not", "--glob=refs/pins", "--alternate-refs")
        with self._turn():
            walked = self._mirror.git.ask("rev-list", "--quiet", f"{commit}^{{commit}}", *known)
        return walked is not None

    def _bring(self, commit: str, source: str) -> None:
        with self._turn():
            if self._holds(commit):
                return
            if not self._borrows and not self._mirror.has_fetched:
                self._fetch([source], "--depth=1", "--no-filter")
            elif boundary(self._mirror) or self._mirror.has(commit) or not self._has_history():
                self._fetch([source], "--depth=1")
            else:  # The history is whole so far, and the few new commits keep it so.
                self._fetch([source])
            if not self._holds(commit):
                raise NotOffered(f"{source} moved while it was being fetched. Try again.")
            if not self._borrows:  # A pin would break once the clone's gc took an ancestor.
                self._pin(commit)

    def _has_history(self) -> bool:
        return self._borrows or any(self._mirror.path.glob("refs/pins/*"))

    def _pin(self, commit: str) -> None:
        """Pins tell the server what it need not send again."""
        pins = self._mirror.path / "refs/pins"
        pins.mkdir(exist_ok=True)
        write_whole(self._mirror.path / "pin", f"{commit}\n".encode())
        (self._mirror.path / "pin").replace(pins / commit)
        for old in sorted(pins.iterdir(), key=lambda pin: pin.stat().st_mtime_ns)[:-200]:
            old.unlink()

    def _fetch(self, sources: list[str], *options: str, negotiate: bool = True) -> None:
        self._tidy()
        transport, name = self._transport, self._transport.address.name
        if "--no-filter" not in options:
            options = (*options, "--filter=blob:none")
        wants = path_bytes("".join(f"{source}\n" for source in sources))
        transport.listener(Event(transport.task, f"Fetching {name}"))
        try:
            transport.run(*_FETCH, *options, "--stdin", REMOTE, stdin=wants, negotiate=negotiate)
        finally:
            transport.listener(Event(transport.task, f"Fetching {name}", finished=True))

    def _tidy(self) -> None:
        """Clear what a killed fetch left, and join the packs once there are many."""
        root, folder = self._mirror.path, self._mirror.path / "objects/pack"
        for left in (root / "shallow.lock", *folder.glob("tmp_*"), *folder.glob("*.keep")):
            remove(left)
        packs = [index.with_suffix(".pack") for index in folder.glob("pack-*.idx")]
        if len(packs) < PACK_LIMIT:
            return
        small = sorted(packs, key=lambda pack: pack.stat().st_size)[:-1]
        # Listed by id, because a walk from the commits would trip over what was never fetched.
        listings = (
            self._mirror.git.run("show-index", stdin=pack.with_suffix(".idx").read_bytes())
            for pack in small
        )
        oids = {line.split()[1] for listing in listings for line in listing.splitlines()}
        joined = self._mirror.git.run(
            "pack-objects", "--quiet", str(folder / "pack"), stdin=b"\n".join(oids) + b"\n"
        )
        kept = f"pack-{joined.decode().strip()}"
        (folder / f"{kept}.promisor").touch()
        for pack in small:
            if pack.stem != kept:
                for suffix in (".idx", ".pack", ".rev", ".promisor"):
                    with suppress(PermissionError):  # Windows keeps what a reader has open.
                        remove(pack.with_suffix(suffix))

    def _note(self, kind: str, key: str) -> Path:
        (self._mirror.path / kind).mkdir(exist_ok=True)
        digest = hashlib.sha256(path_bytes(key)).hexdigest()
        return self._mirror.path / kind / digest[:32]
