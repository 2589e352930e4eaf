"""The files of one revision, their facts, and which of them define or mention a name.

Invariant: every answer is the one that a fully indexed store would give. Blobs that could change
it are extracted first, and a damaged store is replaced and the question asked again.
"""

import threading
import weakref
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import compress
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.events import Event, Listener, ignore
from ...indexer.facts import LEFT_OUT, PARTLY_PARSED, Facts, unpack_facts
from ...indexer.git.blobs import stream_heads
from ...indexer.git.mirror import TreeEntry
from ...indexer.git.repository import Repository, Revision
from ...indexer.languages import graph_language, language_of_script, may_be_script
from ...indexer.manifests.kinds import LARGEST
from ...indexer.sources import HEAD_BYTES, as_text
from ..paths import is_among, span_under
from . import codec
from .environment import Damaged, retire
from .eviction import evict_beyond
from .listing import NO_BLOB, Positions, TreeListing, extracted_as
from .parsed import Parsed, parsed
from .settings import StoreSettings
from .store import MAX_LISTINGS, Store, graph_folder
from .texts import TextFiles

if TYPE_CHECKING:
    from .scan import Scanner

P = ParamSpec("P")
T = TypeVar("T")
Among = Callable[[str], bool] | None
_Unscanned = tuple[str, bytes, int]  # its path, its blob and its position in the listing

# Fewer files than this are not worth a progress bar.
_MANY_FILES = 32
# Extracting a file costs about this many scans of it.
_SCANS_PER_EXTRACTION = 800


def _repairing(
    method: Callable[Concatenate["Snapshot", P], T],
) -> Callable[Concatenate["Snapshot", P], T]:
    @wraps(method)
    def repairing(self: "Snapshot", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._lock:
            try:
                return method(self, *args, **kwargs)
            except Damaged:
                retire(self._store.environment.folder)
                self._attach()
                return method(self, *args, **kwargs)

    return repairing


class Snapshot:
    def __init__(
        self,
        repository: Repository,
        revision: Revision,
        config: Config,
        listener: Listener = ignore,
    ) -> None:
        self._repository, self._tree, self._listener = repository, revision.tree, listener
        self._settings = settings = config.section(StoreSettings)
        self._size_cap = settings.index.max_file_bytes
        self._key_prefix = codec.short_key(codec.LISTING, settings.index.fingerprint())
        self._key = self._key_prefix + revision.tree.encode()
        self._lock = threading.RLock()
        self._positions: Positions | None = None
        self._folders: dict[str, list[int]] = {}
        self._finalizer: weakref.finalize | None = None
        self._texts: TextFiles | None = None
        # Each with a problem that its syntax does not show, or else with "".
        self.manifests_read: dict[str, str] = {}
        self.stand_ins: dict[str, bytes] = {}  # path -> the blob that is read in its place
        self.extracted = 0  # how many blobs this snapshot has had to extract
        try:
            self._attach()
        except Damaged:
            retire(self._store.environment.folder)
            self._attach()
        self.paths, self.submodules = self._listing.paths, self._listing.submodules

    def __contains__(self, path: str) -> bool:
        return self._listing.position(path) is not None

    @property
    def is_complete(self) -> bool:
        return not self._listing.missing

    @_repairing
    def unparsed(self) -> int:
        return len(self._store.unextracted(self._listing.missing))

    def under(self, folder: str) -> list[str]:
        """The paths at any depth below a folder; "" is the root."""
        return self.paths[span_under(self.paths, folder.strip("/"))]

    def sources(self) -> list[str]:
        """The paths that have a language and are not excluded."""
        return list(compress(self.paths, self._listing.numbers))

    def blob(self, path: str) -> int | None:
        """Equal numbers mean equal facts, across snapshots too, even if the store is replaced."""
        listing = self._listing
        at = listing.position(path)
        if at is None or listing.numbers[at] == NO_BLOB:
            return None
        return int.from_bytes(self._identity(extracted_as(path, listing.scripts), listing.oid(at)))

    def oids(self) -> dict[str, bytes]:
        return {path: self._listing.oid(at) for at, path in enumerate(self.paths)}

    def language(self, path: str) -> str | None:
        """By the file's path, or else by its `#!` line."""
        return graph_language(path) or self._listing.scripts.get(path)

    def read(self, path: str) -> bytes | None:
        """In UTF-8, however it was saved, and of a notebook only the cells. Lines stay put."""
        data = self.read_as_saved(path)
        return data and as_text(path, data)

    def read_manifest(self, path: str) -> bytes:
        """Of any file that decides what imports mean, so that answers can name it if it is broken.

        It is empty if there is no such file, or it is too large.
        """
        if data := self.read(path):
            self.manifests_read.setdefault(path, "")
        return data if data and len(data) <= LARGEST else b""

    def read_as_saved(self, path: str) -> bytes | None:
        if oid := self.stand_ins.get(path):
            return self._repository.blob(oid)
        at = self._listing.position(path)
        return None if at is None else self._repository.blob(self._listing.oid(at))

    def has_facts(self, path: str) -> bool:
        at = self._listing.position(path)
        return at is not None and self._listing.numbers[at] != NO_BLOB

    @_repairing
    def facts(self, path: str) -> Facts | None:
        at = self._listing.position(path)
        if at is None or (number := self._listing.numbers[at]) == NO_BLOB:
            return None
        if number in self._listing.missing:
            self._extract([at])
        if (data := self._store.facts(number)) is None:
            raise Damaged(f"the facts of {path} are gone")
        return unpack_facts(data)

    def prepare(self, paths: Iterable[str]) -> None:
        """Extract these in one batch."""
        if self._listing.missing:
            self._prepare([at for at in map(self._listing.position, paths) if at is not None])

    def defining(self, name: str, among: Among = None, shape: str = "") -> list[str]:
        """`shape` is a pattern that every wanted definition matches, with %s for the name.

        Files that only use the name are then not extracted, so other definitions may be missed.
        """
        return self._holding(codec.DEFINED, name, among, shape)

    @_repairing
    def defining_in(self, folder: str, name: str) -> list[str]:
        """Of the files directly in a folder. Costs that folder, however large the tree is."""
        listing, skipped = self._listing, len(folder) + bool(folder)
        if (inside := self._folders.get(folder)) is None:
            below = range(len(self.paths))[span_under(self.paths, folder)]
            inside = self._folders[folder] = [
                at for at in below if "/" not in self.paths[at][skipped:]
            ]
        missing = [at for at in inside if listing.numbers[at] in listing.missing]
        if missing and name not in self._scanned:
            self._extract_holders(name, [(self.paths[at], listing.oid(at), at) for at in missing])
        posted = self._store.postings(codec.DEFINED, name)
        return [self.paths[at] for at in inside if listing.numbers[at] in posted]

    def mentioning(self, name: str, among: Among = None, shape: str = "") -> list[str]:
        return self._holding(codec.MENTIONED, name, among, shape)

    @_repairing
    def left_out(self, among: Among = None) -> list[str]:
        """Of the files looked at so far, those that have a language but no facts."""
        return self._posted(codec.MENTIONED, LEFT_OUT, among)

    @_repairing
    def texts(self) -> TextFiles:
        """The files that have no graph, or only a basic one."""
        if self._texts is None:
            self._texts = TextFiles(
                self._repository.git_dir, self._listing, self._store.get(codec.WORDS)
            )
        return self._texts

    def texts_holding(self, name: str) -> list[str]:
        return self.texts().holding(name)

    @_repairing
    def stored(self, key: bytes) -> bytes | None:
        return self._store.get(key)

    @_repairing
    def keep(self, key: bytes, data: bytes) -> None:
        self._store.put(key, data)

    @_repairing
    def those_mentioning(self, name: str, paths: list[str]) -> list[str]:
        """Costs these few paths, however many others mention the name."""
        self.prepare(paths)
        posted = self._all_posted(codec.MENTIONED, name)
        return [path for path in paths if is_among(posted, path)]

    @_repairing
    def expect_many_names(self) -> None:
        """Changes no answer, but makes a long run of searches cheaper."""
        if self._listing.missing:
            scanner = self._scanner or self._start_scanning()
            scanner.expect_many_names({oid for _, oid, _ in self._unscanned})

    @_repairing
    def may_mention(self, name: str) -> list[str]:
        """The paths that mention a name, and those not yet extracted that might."""
        found: set[str] = set()
        if self._listing.missing and name not in self._scanned:
            scanner = self._scanner or self._start_scanning()
            if not self._is_worth_scanning(files := self._still_missing()):
                self._extract([at for _, _, at in files])
                files = []
            held = scanner.matching(name, {oid for _, oid, _ in files})
            files = [file for file in files if file[1] in held]
            by_language: dict[str, dict[str, bytes]] = {}
            for path, oid, _ in files:
                by_language.setdefault(self.language(path) or "", {})[path] = oid
            for language, blobs in by_language.items():
                using = scanner.may_use(name, language, set(blobs.values()))
                found.update([path for path, oid in blobs.items() if oid in using])
        posted = self._posted(codec.MENTIONED, name, None)
        return sorted(found.union(posted)) if found else posted

    @_repairing
    def complete(self) -> None:
        """Extract everything that is missing."""
        if self._listing.missing:
            self._extract(self._missing_positions())
        self._scanner = None
        self._store.flush()
        if self._recorded_missing:
            self._record()
        self._evict()

    @_repairing
    def defined_names(self) -> list[str]:
        """Of the blobs extracted so far, those of other snapshots included."""
        names = self._all_names or self._store.defined_names()
        self._all_names = names if self.is_complete else []
        return names

    @_repairing
    def summaries(self) -> dict[str, tuple[int, str]]:
        """The symbol count and the problem of each source that is extracted."""
        numbers = self._listing.numbers
        found = self._store.summaries(set(numbers))
        return {path: found[n] for path, n in zip(self.paths, numbers, strict=True) if n in found}

    def library(self, language: str, source: bytes) -> Facts:
        """The facts of a built-in text. No name leads to them."""
        facts, problem = self.parsed(language, source)
        if problem not in ("", PARTLY_PARSED):
            raise UserError(
                f"Cannot read the built-in {language} library: {problem}. "
                "If this happens again, reinstall revgraph."
            )
        return unpack_facts(facts)

    @_repairing
    def parsed(self, language: str, source: bytes) -> Parsed:
        return parsed(self._store, language, source)

    def close(self) -> None:
        """Write the last few blobs now. This also happens when the snapshot is dropped."""
        with self._lock:
            self._store.flush_if_possible()

    def _attach(self) -> None:
        self._open()
        self._evict()

    def _open(self) -> None:
        self._store = store = Store(graph_folder(self._repository.folder))
        if self._finalizer:
            self._finalizer.detach()
        self._finalizer = weakref.finalize(self, store.flush_if_possible)
        self._positions = None
        self._long_postings: dict[tuple[bytes, str], list[str]] = {}
        self._all_names: list[str] = []
        self._scanned: set[str] = set()
        self._scanner: Scanner | None = None
        self._lacks_blobs = False  # so that the listing may lack scripts, and must not be stored
        recent = store.recent_listings()
        if data := store.get(self._key):
            self._listing = TreeListing.unpack(data)
            self._recorded_missing = bool(self._listing.missing)
            if self._key not in recent[: MAX_LISTINGS // 2]:  # Most reads need not write.
                store.remember_listing(self._key, data)
        else:
            self._listing = self._derive(recent)
            self._record()

    def _evict(self) -> None:
        cap = self._settings.cache.max_bytes
        if self._store.environment.size() > cap:
            if self._store.recent_listings()[:1] != [self._key]:
                self._record()
            if evict_beyond(self._store, cap):
                self._open()

    def _record(self) -> None:
        self._store.flush()  # A listing must not call a blob extracted before it is stored.
        if not self._lacks_blobs:
            self._store.remember_listing(self._key, self._listing.pack())
        self._recorded_missing = bool(self._listing.missing)

    def _derive(self, recent: list[bytes]) -> TreeListing:
        key = next((key for key in recent if key.startswith(self._key_prefix)), None)
        if key and (data := self._store.get(key)):
            old_tree = key.removeprefix(self._key_prefix).decode()
            changes = self._repository.changed_entries(old_tree, self._tree)
            if changes is not None:
                return self._updated(TreeListing.unpack(data), changes)
        return self._updated(TreeListing.empty(), self._repository.entries(self._tree))

    def _updated(self, listing: TreeListing, changes: list[TreeEntry]) -> TreeListing:
        files = [entry for entry in changes if entry.is_file]
        scripts = self._scripts_among(files)
        excluded = self._settings.index.excluder()
        kinds = [extracted_as(file.path, scripts) for file in files]
        identities = {
            file.path: self._identity(kind, file.oid)
            for file, kind in zip(files, kinds, strict=True)
            if kind and not excluded(file.path)
        }
        numbers = dict(zip(identities, self._store.number([*identities.values()]), strict=True))
        numbered = [(file, numbers.get(file.path, NO_BLOB)) for file in files]
        return listing.updated(changes, numbered, scripts)

    def _scripts_among(self, files: list[TreeEntry]) -> dict[str, str]:
        files = [file for file in files if may_be_script(file.path)]
        heads = stream_heads(self._repository.git_dir, [file.oid for file in files], HEAD_BYTES)
        scripts: dict[str, str] = {}
        for file, head in zip(files, heads, strict=True):
            if head is None:
                self._lacks_blobs = True
            elif language := language_of_script(head):
                scripts[file.path] = language
        return scripts

    def _identity(self, kind: str, oid: bytes) -> bytes:
        """All that a blob's facts depend on, besides the extractor."""
        return f"{kind}:{self._size_cap:x}:".encode() + oid

    def _missing_positions(self) -> list[int]:
        numbers, missing = self._listing.numbers, self._listing.missing
        return list(compress(range(len(numbers)), map(missing.__contains__, numbers)))

    @_repairing
    def _holding(self, table: bytes, name: str, among: Among, shape: str = "") -> list[str]:
        if self._listing.missing and name not in self._scanned:
            self._extract_matching(name, among, shape)
        return self._posted(table, name, among)

    def _posted(self, table: bytes, name: str, among: Among) -> list[str]:
        return list(filter(among, self._all_posted(table, name)))

    def _all_posted(self, table: bytes, name: str) -> list[str]:
        key = (table, name)
        if (paths := self._long_postings.get(key)) is None:
            self._positions = self._positions or Positions(self._listing)
            paths = [self.paths[at] for at in self._positions.of(self._store.postings(table, name))]
            if len(paths) > _MANY_FILES and self.is_complete:
                self._long_postings[key] = paths
        return paths

    def _extract_matching(self, name: str, among: Among, shape: str) -> None:
        if not self._scanner:
            self._start_scanning()
        files = self._still_missing()
        self._extract_holders(name, [f for f in files if among(f[0])] if among else files, shape)
        if among is None and not shape:
            self._scanned.add(name)

    def _still_missing(self) -> list[_Unscanned]:
        numbers, missing = self._listing.numbers, self._listing.missing
        if self._missing_when_scanned != len(missing):
            self._unscanned = [file for file in self._unscanned if numbers[file[2]] in missing]
            self._missing_when_scanned = len(missing)
        return self._unscanned

    def _is_worth_scanning(self, files: list[_Unscanned]) -> bool:
        """Until the scans so far have cost as much as extracting would."""
        self._scans += len(files)
        return self._scans <= _SCANS_PER_EXTRACTION * len(self._unscanned)

    def _extract_holders(self, name: str, files: list[_Unscanned], shape: str = "") -> None:
        scanner = self._scanner or self._start_scanning()
        found = {oid for _, oid, _ in files}
        if self._is_worth_scanning(files):
            found = scanner.matching(name, found)
            found = scanner.shaped(name, shape, found) if shape else found
        if found:
            self._extract([at for _, oid, at in files if oid in found])

    def _start_scanning(self) -> "Scanner":
        from .scan import scanner_for

        listing = self._listing
        # Other runs may have extracted some since the listing was recorded.
        listing.missing.intersection_update(self._store.unextracted(listing.missing))
        if not listing.missing:
            self._record()
        elif len(listing.missing) >= _MANY_FILES:
            from ...indexer.pool import warm_up

            warm_up()
        self._unscanned = [
            (self.paths[at], listing.oid(at), at) for at in self._missing_positions()
        ]
        self._scans, self._missing_when_scanned = 0, len(listing.missing)
        self._scanner = scanner_for(self._repository.git_dir, self._size_cap)
        return self._scanner

    @_repairing
    def _prepare(self, positions: list[int]) -> None:
        self._extract(positions)

    def _extract(self, positions: list[int]) -> None:
        listing = self._listing
        wanted = {
            listing.numbers[at]: at for at in positions if listing.numbers[at] in listing.missing
        }
        unextracted = self._store.unextracted(wanted)
        listing.missing.difference_update(wanted.keys() - unextracted)
        if todo := [at for number, at in wanted.items() if number in unextracted]:
            self._run_workers(todo)

    def _run_workers(self, todo: list[int]) -> None:
        from ...indexer.pool import ParseJob, extract_all

        listing, name = self._listing, self._repository.name
        texts = {at: self._scanner.text(listing.oid(at)) for at in todo} if self._scanner else {}
        # The largest first, so that no worker ends long after the others.
        todo.sort(key=lambda at: -len(texts.get(at) or b""))
        jobs = [
            ParseJob(extracted_as(self.paths[at], listing.scripts), listing.oid(at), texts.get(at))
            for at in todo
        ]
        many = len(todo) >= _MANY_FILES
        progress = Event(f"index {name}", f"Indexing {name}", total=len(todo))
        unlucky = []
        try:
            results = extract_all(self._repository.git_dir, jobs, self._size_cap)
            for done, result in enumerate(results):
                if many and done % _MANY_FILES == 0:
                    self._listener(progress._replace(done=done))
                at = todo[result.job]
                if result.failed:
                    why = f"{self.paths[at]}: {result.packed.problem}"
                    if not result.permanent:
                        unlucky.append(why)
                        continue
                    self._listener(Event(why, f"Left out {why}", finished=True, warning=True))
                self._store.add(listing.numbers[at], result.packed)
                listing.missing.discard(listing.numbers[at])
                self.extracted += 1
        finally:
            if many:
                self._listener(progress._replace(done=len(todo), finished=True))
        if unlucky:
            raise UserError(
                f"Could not parse {'; '.join(unlucky[:5])}.\n"
                "Try again, or add the file to index.exclude."
            )
