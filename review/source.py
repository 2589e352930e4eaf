"""The lines of the reviewed trees as models and reports show them.

They are redacted, and a file that `review.ignore` names has none.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from msgspec.structs import replace

from ..agent.packages.library import PackageLibrary
from ..agent.tools.page import clean
from ..agent.tools.toolbox import related_graph
from ..agent.tools.view import View
from ..agent.tools.withholding import (
    following_renames,
    with_list_of,
    with_list_on_disk,
    withheld_by,
)
from ..graph.graph import Graph
from ..graph.source import source_lines, syntax_of
from ..indexer.base.config import Config
from ..indexer.base.errors import UserError
from ..indexer.base.events import Listener
from ..indexer.base.text import shortened
from ..indexer.git.diff import FileDiff, Hunk
from ..indexer.git.repository import Repository, Revision
from ..indexer.git.repository_config import repository_config
from .change import Change
from .findings import Evidence, Finding, Side
from .settings import ReviewSettings


class SourceReader:
    def __init__(
        self,
        base: Graph,
        head: Graph,
        config: Config | None = None,
        packages: PackageLibrary | None = None,
    ) -> None:
        """`config` is the graphs', before it was extended to follow renames."""
        self.base, self.head, self.packages = base, head, packages
        self.repo: str = head.repository.name
        self.views: dict[Side, View] = {"new": View(head), "old": View(base, "base")}
        self.is_ignored = withheld_by(config or head.config)
        self._redacted: dict[str, tuple[FileDiff, FileDiff]] = {}  # before and after, by path

    def symbol_at(self, side: Side, path: str, line: int) -> str:
        around = self.views[side].graph.enclosing(path, line)
        return around.symbol if around else ""

    def lines(
        self, repo: str, side: Side, path: str, start: int = 1, end: int | None = None
    ) -> list[str]:
        """Empty for a file that is not there, or in a repository that this run may not see."""
        raw = self._raw(repo, side, path)[start - 1 : end]
        return clean("\n".join(raw)).split("\n") if raw else []

    def holds_code(self, side: Side, path: str, line: int) -> bool:
        """False only if the syntax shows that the line is blank, a comment or documentation."""
        graph = self.views[side].graph
        with graph.lock:
            file = graph.codebase.file(path)
            if not file:
                return True
            is_blank = not "".join(source_lines(file)[line - 1 : line]).strip()
            return not (is_blank or syntax_of(file).is_comment_line(line))

    def has(self, repo: str, side: Side, path: str) -> bool:
        return bool(self._raw(repo, side, path))

    def evidence(self, repo: str, side: Side, path: str, line: int) -> Evidence:
        text = "".join(self.lines(repo, side, path, line, line)).strip()
        return Evidence(repo, path, line, side, shortened(text, 300))

    def withholds(self, path: str) -> bool:
        return self.views["new"].withholds(path)

    def without_withheld_code(self, finding: Finding) -> Finding:
        """The finding may be older than the `review.ignore` entry that names its files."""
        evidence = [
            replace(at, text="") if self.withholds(at.path) else at for at in finding.evidence
        ]
        if self.withholds(finding.path):
            finding = replace(finding, code="", suggestion=None)
        return replace(finding, evidence=evidence)

    def redacted(self, diff: FileDiff) -> FileDiff:
        """The diff with its lines taken from the redacted files.

        Only the whole file shows that a hunk lies within a private key.
        """
        if (known := self._redacted.get(diff.path)) and known[0] is diff:
            return known[1]
        new = self._raw(self.repo, "new", diff.path)
        old = self._raw(self.repo, "old", diff.old_path)

        def lines(hunk: Hunk) -> list[str]:
            texts = []
            for row in hunk.numbered():
                whole, at = (new, row.new) if row.new else (old, row.old or 0)
                texts.append(whole[at - 1] if at <= len(whole) else row.text)
            shown = clean("\n".join(texts)).split("\n")
            return [line[0] + text for line, text in zip(hunk.lines, shown, strict=True)]

        found = diff._replace(hunks=[hunk._replace(lines=lines(hunk)) for hunk in diff.hunks])
        self._redacted[diff.path] = diff, diff if found == diff else found
        return self._redacted[diff.path][1]

    def _raw(self, repo: str, side: Side, path: str) -> list[str]:
        try:
            view = self.views[side]
            if repo != self.repo:
                view = View(related_graph(self.head, self.packages, repo))
        except UserError:
            return []
        return view.lines(path) or []


@contextmanager
def open_source(
    repository: Repository,
    revisions: tuple[Revision, Revision],
    config: Config,
    listener: Listener,
    sealed: bool,
    is_trusted: bool = False,
) -> Iterator[SourceReader]:
    """With `sealed`, no other repository is visible, as those stand at today's commits.

    A change that `is_trusted` may add dependencies whose source a model can read.
    """
    repository.keep(revisions[1])
    extended = following_renames(config, repository, *revisions)
    options = config.section(ReviewSettings).context
    related = options.related and not sealed
    base, head = (
        Graph(repository, each, extended, listener, "review" if related else "none")
        for each in revisions
    )
    packages = PackageLibrary(head, base, options.packages == "download", is_trusted)
    with closing(base), closing(head), closing(packages):
        yield SourceReader(base, head, config, None if options.packages == "off" else packages)


def with_current_ignore_list(config: Config, repository: Repository, change: Change) -> Config:
    """For later work on a stored run: the config with the `review.ignore` that holds today."""
    if change.pull is None:
        return with_list_on_disk(config, repository)
    try:
        target = repository.remote_branch(change.pull.target)
    except UserError:  # The branch is gone, or the remote is away.
        target = repository.revision(change.pull.target_commit)
    return with_list_of(repository_config(repository, target, config), config)
