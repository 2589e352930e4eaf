"""A repository, local or remote, as pinned trees that can be read offline.

Invariant: only the methods that return a Revision or tags, `default_branch` and `fetch_history`
may use the network. Once a Revision is returned, every blob of its tree can be read, unless
it is from a partial clone whose remote cannot be reached.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from ..base.errors import UsageError, UserError
from ..base.events import Event, Listener, ignore
from ..base.folders import expanded
from .address import Address, parse_remote, parse_url, without_login
from .cache_folders import RepositoryRecord, folder_for
from .clone import Clone
from .hosting import hosting
from .mirror import EMPTY_TREES, FILE, Edits, Mirror, TreeEntry, is_oid
from .process import SUSPECT, path_bytes, path_text
from .status import GitStatus
from .worktree import Work, overlooked_edits, staged_work, uncommitted_work

if TYPE_CHECKING:
    from .diff import FileDiff
    from .grep import GrepResult
    from .history import Log
    from .merging import MergedTrees
    from .remote import Remote
    from .watching import WorktreeWatch

_DEPTHS = (64, 1024, None)  # how far back to fetch, in turn, for a merge base


class Revision(NamedTuple):
    commit: str  # with uncommitted work, the commit under it; "" before the first commit
    tree: str
    uncommitted: bool = False
    left_out: tuple[tuple[str, str], ...] = ()  # uncommitted files not in the tree: path, reason
    unread: tuple[str, ...] = ()  # of those paths, the ones whose edits belong to the change


class UnknownRevision(UserError):
    """No commit answers to the name, or the remote no longer has it."""


class Repository:
    """Usable from several threads. Close it, or use it in a `with` block."""

    def __init__(
        self, source: Clone | Address, listener: Listener = ignore, offline: bool = False
    ) -> None:
        self._listener = listener
        self._offline = offline
        self._clone_commits: set[str] = set()
        self._status: GitStatus | None = None  # started by `look_ahead`
        self._clone = source if isinstance(source, Clone) else None
        if isinstance(source, Clone):
            self.address = _origin(source)
            named = self.address and self.address.scheme != "file" and self.address.name
            label = source.main_path.name.removesuffix(".git")
            self.name: str = named or label
            # Unlike the name, this tells two projects apart. Their clones and worktrees share it.
            self.project: str = self.address.identity if self.address else str(source.main_path)
            identity = f"{source.common_dir} {source.object_format}"
        else:
            self.address = source
            self.name = label = source.name
            self.project = identity = source.identity
        self.clone = self._clone and self._clone.path
        self.url = self.address and self.address.url
        self.folder = folder_for(label, identity)
        self._mirror = Mirror(self.folder / "mirror")
        self.git_dir = str(self._mirror.path)
        if (self._mirror.path / SUSPECT).exists():
            from .maintenance import repair

            if repair(self._mirror):
                message = f"The mirror of {self.name} was damaged, and is made again."
                listener(Event(f"mend {self.name}", message, finished=True, warning=True))
        if self._clone:
            self._create(self._clone.object_format)

    @classmethod
    def open(cls, spec: str | None, listener: Listener = ignore) -> Self:
        """`spec` is a path, owner/repo or a git URL; None is the clone that we are in."""
        if spec is None:
            return cls(Clone(None), listener)
        with suppress(OSError, ValueError, RuntimeError):
            if (path := expanded(spec)).exists():
                return cls(Clone(path if path.is_dir() else path.parent), listener)
        if (address := parse_remote(spec.strip())) and address.path:
            return cls(address, listener)
        raise UserError(
            f"{without_login(spec)!r} is not a folder, owner/repo or a git URL. "
            "Check the path, or give the URL that `git clone` takes."
        )

    def look_ahead(self) -> None:
        """Start git on the working tree, for the next `revision()`. Call it right after `open`."""
        if (clone := self._clone) and not clone.bare:
            self._status = self._status or GitStatus(clone, self._mirror)

    def watch(self) -> "WorktreeWatch | None":
        """None if more than a working tree decides what `revision()` gives. Close it."""
        from .watching import WorktreeWatch

        clone = self._clone
        if not clone or clone.bare or clone.partial:
            return None
        return WorktreeWatch(clone, self._mirror)

    @classmethod
    def at(cls, folder: Path) -> Self:
        """Reopen a folder of the cache. It will not use the network."""
        if not (record := RepositoryRecord.read(folder)):
            raise UserError(f"{folder} holds no repository. Index it again.")
        _, clone, url = record
        source = (Path(clone).is_dir() and Clone(Path(clone))) if clone else parse_url(url or "")
        if not source:
            raise UserError(f"{clone or url} is gone. Index it where it is now.")
        return cls(source, offline=True)

    def close(self) -> None:
        if self._status:
            self._status.close()
        self._mirror.objects.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def revision(self, ref: str | None = None, fetch: bool | None = None) -> Revision:
        """Pin `ref`. None is a clone's working tree, or a remote's default branch.

        A remote is asked what `ref` means always if `fetch` is True, never if it is False, and
        otherwise when the last answer is more than a minute old. A clone's refs are its own.
        """
        if ref is None and self._clone and not self._clone.bare:
            status, self._status = self._status, None
            if status is None:
                self._clone.reread_settings()
                status = GitStatus(self._clone, self._mirror)
            return self._with_work(uncommitted_work(status), fetch)
        return self._pin(self._commit("HEAD" if ref is None else ref, fetch), fetch)

    def staged(self) -> Revision:
        if not self._clone or self._clone.bare:
            raise UsageError(f"{self.name} has no working tree, so nothing is staged in it.")
        self._clone.reread_settings()
        return self._with_work(staged_work(self._clone, self._mirror), None)

    def overlooked_edits(self) -> list[str]:
        """Files that seem edited, and are marked `--assume-unchanged` or `--skip-worktree`."""
        return overlooked_edits(self._clone) if self._clone and not self._clone.bare else []

    def keep(self, revision: Revision) -> None:
        """For long work on uncommitted edits: other processes do not prune them meanwhile."""
        if revision.uncommitted:
            from .maintenance import keep

            keep(self._mirror, revision.tree)

    def default_branch(self) -> str:
        """A name that `revision` takes, such as `main`, or `origin/main` in a clone."""
        if not self._clone:
            return self._remote.default_branch(self._policy(None)) if self._remote else "HEAD"
        from .branches import default_branch

        return default_branch(self._clone, self._remote_head, self._remote_has)

    def _remote_head(self) -> str | None:
        with suppress(UserError):  # The clone's own branches may still tell.
            if self._remote and (name := self._remote.default_branch(self._policy(None))) != "HEAD":
                return name
        return None

    def _remote_has(self, branch: str) -> bool:
        with suppress(UserError):
            return bool(self._remote_commit(f"refs/heads/{branch}", None))
        return False

    def current_branch(self) -> str | None:
        return self._clone and self._clone.current_branch()

    def branches(self) -> list[str]:
        """A clone's own, the last one committed to first."""
        return self._clone.branches() if self._clone else []

    def remote_branch(self, name: str) -> Revision:
        """The tip of a branch as the remote has it now, even in a clone that is behind."""
        return self._pin(self._remote_commit(f"refs/heads/{_checked(name)}", True), True)

    def pull_head(self, number: int, sha: str | None = None) -> Revision:
        """The head of a pull request, from a fork too. With `sha`, that commit and no other."""
        if not sha:
            ref = hosting().pull_ref(self.url or "", number)
            return self._pin(self._remote_commit(ref, True), True)
        with suppress(UnknownRevision):
            return self.revision(sha)
        with suppress(UnknownRevision):  # Some servers hand out a commit only by its ref.
            self.pull_head(number)
            return self.revision(sha, fetch=False)
        raise UnknownRevision(
            f"{self.name} no longer has commit {sha[:12]} of pull request {number}. "
            "It was probably replaced by a force-push: ask for the new head."
        )

    def merge_base(self, a: Revision | str, b: Revision | str) -> Revision:
        """Uncommitted work in `b` descends from both sides of an unfinished merge."""
        from . import history

        one, other = (x.commit if isinstance(x, Revision) else self._commit(x) for x in (a, b))
        if not one or not other:
            return self._pin("")
        working = isinstance(b, Revision) and b.uncommitted
        commits = [one, other, *(self._clone.merging if self._clone and working else [])]
        with self._history():
            base, certain = history.merge_base(self._mirror, commits)
            for depth in _DEPTHS:
                if not certain and self._remote and not self._offline:
                    self._remote.deepen(commits, depth)
                    base, certain = history.merge_base(self._mirror, commits)
        if not certain:
            raise UserError(
                f"The history of {self.name} is too shallow to show where {one[:12]} and "
                f"{other[:12]} part. Run `git fetch --unshallow`, or name the base."
            )
        if not base:
            raise UserError(f"{one[:12]} and {other[:12]} share no history. Name another base.")
        return self._pin(base)

    def parent(self, revision: Revision) -> Revision:
        """The first parent of its commit; for a first commit, the empty tree."""
        if not revision.commit:
            return self._pin("")
        found = re.match(rb"tree \w+\nparent (\w+)", self.blob(bytes.fromhex(revision.commit)))
        return self.revision(found[1].decode()) if found else self._pin("")

    def fetch_history(self, commit: str, depth: int | None = None) -> None:
        """Let `log` see `depth` commits back from `commit`, or all. Fetches no file content."""
        from . import history

        if commit and self._remote and not self._offline:
            with self._history():
                if history.is_cut(self._mirror, commit, limit=depth):
                    self._remote.deepen([commit], depth and depth + 1)
                partial = self._clone and self._clone.partial
                if partial and (trees := history.absent_trees(self._mirror, commit, depth)):
                    self._remote.fetch_trees(trees)

    def tags(self) -> list[str]:
        """A clone's own, or the remote's. None are known of a remote that cannot be reached."""
        if self._clone:
            return self._clone.tags()
        return self._remote_tags(as_stranger=False) or []

    def public_tags(self) -> list[str] | None:
        """The tags that the remote shows to anybody; None if it shows itself only after a login."""
        return self._remote_tags(as_stranger=True)

    def _remote_tags(self, as_stranger: bool) -> list[str] | None:
        with suppress(UserError):
            if self._remote and not self._offline:
                listing = self._remote.tags(as_stranger).decode("utf-8", "replace")
                return re.findall(r"(?m)\trefs/tags/(.+)$", listing)
        return None

    def entries(self, tree: str) -> list[TreeEntry]:
        """Every path in the tree, symlinks and submodules included."""
        return self._mirror.entries(tree)

    def changed_entries(self, old_tree: str, new_tree: str) -> list[TreeEntry] | None:
        """The new entry of each path that differs; None if `old_tree` is gone."""
        return self._mirror.changed_entries(old_tree, new_tree)

    def blob(self, oid: bytes) -> bytes:
        return self._mirror.objects.read(oid)

    def read(self, tree: str, path: str) -> bytes | None:
        """The content of a regular file; None for any other path."""
        return self._mirror.read(tree, path)

    def with_files(self, revision: Revision, files: Mapping[str, bytes]) -> Revision:
        """A scratch tree, in the mirror alone, in which these files have this content."""
        oids = {data: self._mirror.write(b"blob", data) for data in set(files.values())}
        edits = {path_bytes(path): (FILE, oids[data]) for path, data in files.items()}
        return Revision(revision.commit, self._edited(revision.tree, edits), True)

    def merged(self, base: str, target: str, head: str) -> "MergedTrees | None":
        from .merging import merge_trees

        return merge_trees(self._mirror, base, target, head)

    def as_text(self, revision: Revision) -> Revision:
        """A scratch tree in which notebooks are their cells, and all text is UTF-8."""
        from .text_trees import text_tree

        return revision._replace(tree=text_tree(self._mirror, revision.tree))

    def working_tree_encoding(self, path: str) -> str | None:
        """What the git attribute of that name says of a file in the clone."""
        if not self._clone:
            return None
        query = ("check-attr", "-z", "--stdin", "working-tree-encoding")
        value = self._clone.git.run(*query, stdin=path_bytes(path) + b"\0").split(b"\0")[2]
        return None if value in (b"", b"set", b"unset", b"unspecified") else path_text(value)

    def diff(self, base: Revision, head: Revision, context: int = 3) -> "list[FileDiff]":
        from .diff import diff_trees

        return diff_trees(self._mirror, base.tree, head.tree, context)

    def grep(
        self,
        tree: str,
        pattern: str,
        *,
        fixed: bool = False,
        ignore_case: bool = False,
        globs: Sequence[str] = (),
        limit: int | None = 100,
        seconds: float = 20,
        converted: bool = False,
    ) -> "GrepResult":
        """The lines that match a Perl-style pattern, in path order, and how many there are.

        Files are searched as text. A `converted` tree has been through `as_text` already.
        """
        from .grep import grep
        from .text_trees import text_tree

        tree = tree if converted else text_tree(self._mirror, tree)
        return grep(self._mirror.git, tree, pattern, fixed, ignore_case, globs, limit, seconds)

    def log(
        self,
        commit: str,
        path: str | None = None,
        *,
        limit: int | None = 20,
        files: bool = False,
        since: str | None = None,
    ) -> "Log":
        """Commits back from `commit`, newest first, without those that commit `since` has."""
        from . import history

        if not commit:
            return history.Log([], False)
        with self._history():
            return history.log(self._mirror, commit, path, limit, files, since)

    @cached_property
    def _remote(self) -> "Remote | None":
        if not self.address:
            return None
        from .remote import Remote
        from .transport import Transport

        settings = self._clone.settings if self._clone else []
        transport = Transport(self.address, self._mirror.path, settings, self._listener)
        return Remote(transport, self._mirror, self._create, self._turn, bool(self._clone))

    def _create(self, object_format: str) -> None:
        clone = self._clone
        self._mirror.create(object_format, clone and clone.common_dir / "objects")
        RepositoryRecord(self.name, clone and str(clone.main_path), self.url).write(self.folder)

    @contextmanager
    def _history(self) -> Iterator[None]:
        """Hold the mirror still while its history is walked. A whole history cannot change."""
        from .history import boundary

        cut = boundary(self._mirror) or (self._clone and self._clone.shallow)
        with self._turn() if cut else nullcontext():
            yield

    @contextmanager
    def _turn(self) -> Iterator[None]:
        from .history import adopt_boundary

        with self._mirror.lock():
            if self._clone:
                adopt_boundary(self._mirror, self._clone.common_dir)
            yield

    def _policy(self, fetch: bool | None) -> bool | None:
        return False if self._offline else fetch

    def _commit(self, ref: str, fetch: bool | None = None) -> str:
        if ref in EMPTY_TREES.values():  # Git's own name for "before the first commit".
            return ""
        name, steps = re.split(r"(?=[~^]|$)", _checked(ref), maxsplit=1)
        if clone := self._clone:
            if found := clone.commit_named(ref):
                self._clone_commits.add(found)
                return found
            if ref in ("HEAD", clone.current_branch()):  # It has no commit yet.
                return ""
            lacks_branches = clone.shallow or clone.single_branch
            if not (is_oid(name) or lacks_branches or name.startswith(f"{clone.remote}/")):
                raise self._unknown(ref)
            commit = clone.commit_named(name)
            name = name.removeprefix(f"{clone.remote}/")
        else:
            commit = None
        commit = commit or self._remote_commit(name, fetch)
        if not steps:
            return commit
        if self._policy(fetch) is not False:
            self.fetch_history(commit, sum(int(n or 1) for n in re.findall(r"[~^](\d*)", steps)))
        with self._history():
            if found := self._mirror.git.commit_named(commit + steps):
                return found
        raise self._unknown(ref)

    def _remote_commit(self, name: str, fetch: bool | None) -> str:
        if self._remote and (commit := self._remote.commit(name, self._policy(fetch))):
            return commit
        raise self._unknown(name)

    def _unknown(self, ref: str) -> UnknownRevision:
        if ref == "HEAD":
            return UnknownRevision(f"{self.name} has no default branch yet. Name a branch.")
        remedy = "Check the name, or run `git fetch`." if self._clone else "Check the name."
        return UnknownRevision(f"{self.name} has no branch, tag or commit `{ref}`. {remedy}")

    def _pin(self, commit: str, fetch: bool | None = None) -> Revision:
        if not commit:
            return Revision("", self._mirror.empty_tree)
        tree = self._mirror.tree_of(commit)
        clone, own = self._clone, commit in self._clone_commits
        whole = clone and not clone.partial and (own or not self._mirror.has_fetched)
        if not whole and self._remote:
            from .transport import RemoteError

            try:
                # The clone's gc may take objects from under a commit that only the mirror has.
                self._remote.fill(tree, self._policy(fetch) is not False, remember=own or not clone)
            except RemoteError as error:
                # The files that it lacks may not matter. Reading one of them is still an error.
                if not own or self._mirror.git.ask("ls-tree", "-r", "-d", tree) is None:
                    raise
                message = f"This partial clone lacks some files. {str(error).splitlines()[0]}"
                self._listener(Event(f"fill {self.name}", message, finished=True, warning=True))
        return Revision(commit, tree)

    def _with_work(self, work: Work, fetch: bool | None) -> Revision:
        self._clone_commits.add(work.commit)
        head = self._pin(work.commit, fetch)
        tree = self._edited(head.tree, work.edits)
        for path in work.unread:
            message = f"{path} is left out: {work.left_out[path]}"
            self._listener(Event(f"edit {path}", message, warning=True))
        left_out = tuple(work.left_out.items())
        return Revision(head.commit, tree, tree != head.tree, left_out, tuple(work.unread))

    def _edited(self, tree: str, edits: Edits) -> str:
        tree = self._mirror.edited(tree, edits)
        if self._mirror.written:
            from .maintenance import limit_edits

            written, self._mirror.written = self._mirror.written, []
            # Git has stored the edited files, and does not say which of them were new.
            files = [node[1] for node in edits.values() if node]
            limit_edits(self._mirror, tree, [*written, *files])
        return tree


def _checked(ref: str) -> str:
    if not ref or ref[0] in "-^~" or re.search(r"[\0-\x1f]|\.\.", ref):
        raise UnknownRevision(f"{ref!r} is not the name of one branch, tag or commit.")
    return ref


def _origin(clone: Clone) -> Address | None:
    if not (url := clone.remote_url):
        return None
    if address := parse_url(url):
        return address
    return None if ":" in url[2:] else parse_url((clone.main_path / url).resolve().as_uri())
