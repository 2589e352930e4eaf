from collections.abc import Sequence

from ...indexer.facts import IMPORT
from ...indexer.git.diff import FileDiff
from ..checks.comparison import Comparison
from ..checks.missing import removed
from ..graph import Graph
from ..present import ranked
from ..queries import uses
from .model import Breakage, ChangedSymbol, Impact


def analyse(base: Graph, head: Graph, diffs: Sequence[FileDiff]) -> Impact:
    with base.lock, head.lock:
        change = Comparison(base, head, diffs)
        symbols = []
        for pair in change.pairs:
            found = uses.uses(pair.new, change.codebases) if pair.old and pair.new else []
            found = [s for s in found if s.role != IMPORT and s.confidence != "possible"]
            found = ranked([s for s in found if not change.is_added(s.file, s.line)])
            shown = [head.present.use(site) for site in found[:10]]
            symbol = head.present.symbol(pair.node)
            symbols.append(ChangedSymbol(symbol, pair.change, shown, len(found)))
        broken: dict[object, Breakage] = {}
        for f in removed(change):
            assert f.place and isinstance(f.use, uses.Site)
            where = (f.place.file.path, f.place.line, f.place.side)
            new = Breakage(f.check, f.title, f.why, f.fix, *where, f.symbol, [])
            broken.setdefault(f[:-1], new).uses.append(head.present.use(f.use))
        return Impact(symbols, list(broken.values()))
