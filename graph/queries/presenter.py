"""Nodes and sites as answers: ranked, with the source line of each one that is shown."""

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
_LONGEST_LINE = 240
_FILES_KEPT = 64


def kind_of(site: Site) -> UseKind:
    return _KINDS[site.role]


def ranked(sites: list[Site], home: str = "") -> list[Site]:
    """Calls before other uses, certain before uncertain, product code before tests; one a line."""
    places = {
        file: (file.is_test, (repo := file.rules.codebase.repo) != home, repo, file.path)
        for file in {site.file for site in sites}
    }
    keyed = [
        (
            (_ORDER.index(kind_of(site)), site.confidence != "exact", site.via is not None),
            (places[site.file], site.line),
            site,
        )
        for site in sites
    ]
    keyed.sort(key=lambda item: item[:2])
    first: dict[object, Site] = {}
    for (kind, _, _), place, site in keyed:
        first.setdefault((kind, place), site)
    return list(first.values())


def shown_line(line: bytes) -> str:
    return shortened(decode(line).strip(), _LONGEST_LINE)


class Presenter:
    def __init__(self) -> None:
        self._lines: dict[File, list[bytes]] = {}

    def text(self, file: File, line: int) -> str:
        if (lines := self._lines.get(file)) is None:
            if len(self._lines) == _FILES_KEPT:
                self._lines.clear()
            lines = self._lines[file] = (file.rules.snapshot.read(file.path) or b"").split(b"\n")
        return shown_line(lines[line - 1]) if line <= len(lines) else ""

    def symbol(self, node: Node) -> Symbol:
        file, found = node.file, node.definition
        depth = len(outline_parents(node)) - 1
        return Symbol(
            file.rules.codebase.repo,
            file.path,
            found.line,
            node.name,
            node.qualified,
            node.kind,
            found.start,
            found.end,
            max(depth, 0),
            self.text(file, found.line),
        )

    def use(self, site: Site) -> Use:
        """The place of a use."""
        file, owner = site.file, named_owner(site.file, site.owner)
        return Use(
            file.rules.codebase.repo,
            file.path,
            site.line,
            owner.qualified if owner else "",
            kind_of(site),
            site.confidence,
            site.via.qualified if site.via else None,
            self.text(file, site.line),
        )

    def dependency(self, site: Site, node: Node) -> Use:
        """The place of what a site uses."""
        found = self.symbol(node)
        place = (found.repo, found.path, found.line, found.symbol)
        return Use(*place, kind_of(site), site.confidence, text=found.text, at=site.line)
