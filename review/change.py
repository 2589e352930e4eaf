"""From what the user asked for to two pinned trees, and the tree that the settings come from.

Invariant: the base is where the two histories part, so nobody else's commits are reviewed. The
settings and rules of a pull request's review never come from its own head.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from ..agent.redact import redact
from ..graph.impact.model import MergeTarget
from ..indexer.base.errors import UsageError
from ..indexer.base.events import Event, Listener
from ..indexer.base.text import one_line, some_of
from ..indexer.git.repository import Repository, Revision, UnknownRevision
from ..indexer.git.untracked import MAYBE_WORK, NOT_OURS
from .files import Author
from .forge.pulls import PullRequest
from .forge.registry import open_forge, parse_pull, pull_label
from .forge.replay import replayed

_NAMED = 40  # files in one note


class ReviewRequest(Struct, frozen=True, kw_only=True):
    """Which change to review, as the command line's arguments name it."""

    pull: str | None = None
    repo: str | None = None
    base: str | None = None
    head: str | None = None
    commit: str | None = None
    staged: bool = False
    title: str = ""
    sealed: bool = False  # for replays: nothing from after the head may reach the model

    def __post_init__(self) -> None:
        ends = {"PR": self.pull, "--commit": self.commit, "--head": self.head}
        given = [name for name, value in ends.items() if value is not None]
        if given == ["PR", "--head"]:  # a replay
            given.pop()
        if self.staged:
            given.append("--staged")
        if self.base is not None and given in (["PR"], ["--commit"]):
            given.append("--base")
        if len(given) > 1:
            raise UsageError(f"{given[0]} and {given[1]} each choose the change. Give only one.")


class TreeRef(Struct, frozen=True):
    commit: str  # with uncommitted work, the commit under it; "" for the empty tree
    tree: str


class Change(Struct, frozen=True):
    repo: str
    base: TreeRef
    head: TreeRef
    uncommitted: Literal["working tree", "staged"] | None = None
    title: str = ""
    pull: PullRequest | None = None
    base_name: str = ""  # the branch or revision that the head is compared with
    base_tip: str = ""  # the commit that it names now, which may be later than `base`
    messages: str = ""  # of a local change's commits; read only for a model

    @property
    def span(self) -> str:
        """As in "origin/main at 1a2b3c4d5e → working tree"."""
        base = self.base.commit[:10] or "nothing"
        if self.base_name and self.base.commit and not self.base.commit.startswith(self.base_name):
            has_moved = self.base_tip not in ("", self.base.commit)
            base = f"{'merge base with ' if has_moved else ''}{one_line(self.base_name)} at {base}"
        return f"{base} → {self.uncommitted or self.head.commit[:10]}"

    @property
    def name(self) -> str:
        """As in acme/shop, or acme/shop#7 for a pull request."""
        if self.pull is None:
            return self.repo
        return pull_label(self.repo, self.pull.number, self.pull.repository)

    @property
    def insider(self) -> bool:
        return self.pull is None or self.pull.insider

    @property
    def author(self) -> Author:
        if self.pull is None:
            return "user"
        return "insider" if self.pull.insider else "outsider"

    @property
    def is_replay(self) -> bool:
        return self.pull is not None and self.pull.as_of is not None

    @property
    def intent(self) -> str:
        text = self.pull.description if self.pull else self.messages
        has_title = self.title.strip() in map(str.strip, text.split("\n"))
        return (text if has_title else f"{self.title}\n\n{text}").strip()

    def revisions(self) -> tuple[Revision, Revision]:
        base, head = self.base, self.head
        after = Revision(head.commit, head.tree, bool(self.uncommitted))
        return Revision(base.commit, base.tree), after


class ResolvedChange(NamedTuple):
    change: Change
    config_revision: Revision  # holds the rules and the settings
    notes: list[str]
    problems: list[str]  # edits that belong to the change, and are not in its tree
    unreviewed: Sequence[str] = ()  # problems only for a model's review: work that it is not sent
    merge_target: MergeTarget | None = None
    left_out: Sequence[str] = ()  # uncommitted files that its tree lacks, and that tests would see
    sealed: bool = False


def open_repository(request: ReviewRequest, listener: Listener) -> Repository:
    url = parse_pull(request.pull).url if request.pull is not None else None
    if url and request.repo:
        raise UsageError("The pull request names its repository. Drop --repo, or give a number.")
    return Repository.open(url or request.repo, listener)


def resolve_change(
    repository: Repository, request: ReviewRequest, listener: Listener
) -> ResolvedChange:
    if request.pull is not None:
        return _pull_request(repository, parse_pull(request.pull).number, request, listener)
    ref = request.head if request.commit is None else request.commit
    head = repository.staged() if request.staged else repository.revision(ref, fetch=True)
    named, target, base = _base(repository, request, head)
    notes, problems = _left_out(head)
    if ref is None and not request.staged and (overlooked := repository.overlooked_edits()):
        notes.append(
            f"Edits to {some_of(overlooked, _NAMED)} are left out, as git is told to overlook "
            "them. `git update-index` undoes --assume-unchanged and --skip-worktree."
        )
    config_revision = target
    if repository.clone and not request.sealed:
        config_revision = head if ref is None and not request.staged else repository.revision(None)
        notes += ignored_settings(repository, config_revision)
    kind = ("staged" if request.staged else "working tree") if head.uncommitted else None
    change = Change(
        repository.name,
        _tree_ref(base),
        _tree_ref(head),
        kind,
        redact(request.title),
        base_name=named,
        base_tip=target.commit,
    )
    if base.tree == head.tree:
        notes.append(
            f"Nothing differs from {named or 'the base'}. "
            "To review the last commit, pass --commit HEAD."
            if request.commit is None
            else "That commit changes no file."
        )
    moved = None if request.sealed else _merge_target(change, target)
    left_out = [path for path, reason in head.left_out if reason != NOT_OURS]
    return ResolvedChange(
        change,
        config_revision,
        notes,
        problems,
        unreviewed=_unreviewed_work(head),
        merge_target=moved,
        left_out=left_out,
        sealed=request.sealed,
    )


def _base(
    repository: Repository, request: ReviewRequest, head: Revision
) -> tuple[str, Revision, Revision]:
    """What the head is compared with: its name, its tip, and where the two part."""
    if request.commit is not None or (request.base is None and not head.commit):
        parent = repository.parent(head)
        return "", parent, parent
    named = repository.default_branch() if request.base is None else request.base
    # If a clone lacks the branch and the remote cannot be reached, the last fetched tip is used.
    target = repository.revision(named, fetch=None if repository.clone else True)
    return named, target, repository.merge_base(target, head)


def _left_out(head: Revision) -> tuple[list[str], list[str]]:
    """Notes on untracked files that are left out, and a problem for each unreadable edit."""
    problems, by_reason = [], defaultdict[str, list[str]](list)
    for path, reason in head.left_out:
        if path in head.unread:
            problems.append(f"{path} is left out: {reason}.")
        else:
            by_reason[reason].append(one_line(path))
    notes = [
        f"Left out until you `git add` them ({reason}): {some_of(paths, _NAMED)}."
        for reason, paths in by_reason.items()
    ]
    return notes, problems


def _unreviewed_work(head: Revision) -> list[str]:
    paths = [one_line(path) for path, reason in head.left_out if reason == MAYBE_WORK]
    if not paths:
        return []
    return [
        f"Not reviewed, as they are untracked: {some_of(paths, _NAMED)}. Run `git add -N` on "
        "those that belong to the change, and list the others in .gitignore."
    ]


def ignored_settings(repository: Repository, working_tree: Revision) -> list[str]:
    """A warning for each file in `.revgraph/` that is on disk but not in git's working tree."""
    if not (clone := repository.clone):
        return []
    folder = clone / ".revgraph"
    on_disk = sorted([*folder.glob("config.y*ml"), *folder.glob("**/*.md")])
    unread = [path.relative_to(clone).as_posix() for path in on_disk]
    return [
        f"{path} is not read, as git ignores it or it lies behind a link. "
        "`revgraph init --user` starts private settings."
        for path in unread
        if repository.read(working_tree.tree, path) is None
        and not (path.endswith(".md") and (clone / path).is_symlink())  # Such links are followed.
    ]


def _pull_request(
    repository: Repository, number: int, request: ReviewRequest, listener: Listener
) -> ResolvedChange:
    if not repository.address:
        raise UsageError(f"{repository.name} has no remote. Write owner/repo#{number}.")
    reading = Event(
        "pull", f"Reading {pull_label(repository.name, number, repository.address.url)}"
    )
    listener(reading)
    forge = open_forge(repository.address)
    pull, replay_note = forge.pull(number), ""
    if request.head is not None:
        pull, replay_note = replayed(repository, forge, pull, request.head)
    listener(reading._replace(finished=True))
    try:
        target = repository.remote_branch(pull.target)
    except UnknownRevision:  # The branch was deleted after the merge.
        target = repository.revision(pull.target_commit)
    try:
        head = repository.pull_head(number, pull.head_commit)
    except UnknownRevision as error:
        base, head, notes = target, target, [str(error)]
    else:
        # Once merged, the head is part of the branch, and would be its own merge base.
        base = repository.merge_base(target if pull.open else pull.target_commit, head)
        notes = ["The pull request changes no file."] if base.tree == head.tree else []
    if replay_note:
        notes.append(replay_note)
    title = redact(request.title) or pull.title
    change = Change(
        repository.name,
        _tree_ref(base),
        _tree_ref(head),
        title=title,
        pull=pull,
        base_name=pull.target,
        base_tip=target.commit,
    )
    if change.is_replay:
        return ResolvedChange(change, base, notes, [])
    moved = _merge_target(change, target) if pull.open and not request.sealed else None
    return ResolvedChange(change, target, notes, [], merge_target=moved)


def _merge_target(change: Change, tip: Revision) -> MergeTarget | None:
    if tip.commit == change.base.commit:
        return None
    return MergeTarget(change.base_name, tip.commit, tip.tree, change.base.tree, change.head.tree)


def _tree_ref(revision: Revision) -> TreeRef:
    return TreeRef(revision.commit, revision.tree)
