"""Turn nodes and sites into the values of an answer, each with its source line."""

from ...indexer.base.text import decode, shortened
from ...indexer.facts import CALL, CONSTRUCT, DECORATE, IMPORT, INHERIT, READ, REFER, TYPE, WRITE
from ..answers import Symbol, Use, UseKind
from ..resolve.files import File, Node
from .symbols import named_owner, outline_parents
from .uses import Site

_KINDS: dict[int, UseKind] = {
    CALL: "call",
    CONSTRUCT: "call",
    DECORATE: "decorator",
    INHERIT: "inherit",
    WRITE: "write",
    READ: "reference",
    REFER: "reference",
    TYPE: "type",
    IMPORT: "import",
}
_ORDER = list(dict.fromkeys(_KINDS.values()))
_KIND_RANKS = {role: _ORDER.index(kind) for role, kind in _KINDS.items()}
_LONGEST_LINE = 240
_FILES_KEPT = 64


def kind_of(site: Site) -> UseKind:
    return _KINDS[site.role]


def ranked(sites: list[Site], home: str = "") -> list[Site]:
    """Calls first, then exact uses, then product code of the repository `home`.

    A line keeps one use of each kind.
    """
    first: dict[tuple[UseKind, File, int], Site] = {}
    for site in _by_rank(sites, home):
        first.setdefault((_KINDS[site.role], site.file, site.line), site)
    return list(first.values())


def _by_rank(sites: list[Site], home: str) -> list[Site]:
    file_ranks = {file: _file_rank(file, home) for file in {site.file for site in sites}}

    def rank(site: Site) -> tuple[object, ...]:
        kind, is_inferred = _KIND_RANKS[site.role], site.confidence != "exact"
        return kind, is_inferred, site.via is not None, file_ranks[site.file], site.line

    return sorted(sites, key=rank)


def _file_rank(file: File, home: str) -> tuple[bool, bool, str, str]:
    repo = file.rules.codebase.repo
    return file.is_test, repo != home, repo, file.path


def shown_line(line: bytes) -> str:
    return shortened(decode(line).strip(), _LONGEST_LINE)


class Presenter:
    def __init__(self) -> None:
        self._lines: dict[File, list[bytes]] = {}

    def text(self, file: File, line: int) -> str:
        lines = self._lines_of(file)
        return shown_line(lines[line - 1]) if line <= len(lines) else ""

    def source(self, node: Node) -> str:
        lines = self._lines_of(node.file)[node.definition.start - 1 : node.definition.end]
        return "\n".join([decode(line).rstrip() for line in lines])

    def _lines_of(self, file: File) -> list[bytes]:
        if (lines := self._lines.get(file)) is None:
            if len(self._lines) == _FILES_KEPT:
                self._lines.clear()
            lines = self._lines[file] = (file.rules.snapshot.read(file.path) or b"").split(b"\n")
        return lines

    def symbol(self, node: Node) -> Symbol:
        file, definition = node.file, node.definition
        return Symbol(
            repo=file.rules.codebase.repo,
            path=file.path,
            line=definition.line,
            name=node.name,
            symbol=node.qualified,
            kind=node.kind,
            start=definition.start,
            end=definition.end,
            depth=max(len(outline_parents(node)) - 1, 0),
            text=self.text(file, definition.line),
        )

    def use(self, site: Site) -> Use:
        """The place of a use."""
        file, owner = site.file, named_owner(site.file, site.owner)
        return Use(
            repo=file.rules.codebase.repo,
            path=file.path,
            line=site.line,
            symbol=owner.qualified if owner else "",
            kind=kind_of(site),
            confidence=site.confidence,
            via=site.via.qualified if site.via else None,
            text=self.text(file, site.line),
        )

    def dependency(self, site: Site, node: Node) -> Use:
        """The place of what a site uses."""
        used = self.symbol(node)
        return Use(
            repo=used.repo,
            path=used.path,
            line=used.line,
            symbol=used.symbol,
            kind=kind_of(site),
            confidence=site.confidence,
            text=used.text,
            at=site.line,
        )
