"""The definitions whose last use a change removes.

Invariant: it reads only the few files that hold a name from a removed line, so it needs no index.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from ...indexer.facts import IMPORT
from ..answers import MaybeUnused
from ..checks.comparison import Comparison, FilePair
from ..queries.nearby import nearest_mentioning
from ..queries.public_api import PUBLIC, PublicApi
from ..queries.tests import is_in_test
from ..queries.uses import Site, uses
from ..resolve import sites
from ..resolve.files import File, Node
from ..unused.candidates import is_candidate, is_own_source

_MOST_DEFINITIONS = 40
_MOST_FILES = 8  # A name that stands in more is taken to be in use.
_ONLY_TESTS = "Tests still use it."


def left_unused(change: Comparison) -> list[MaybeUnused]:
    """A reason says what may still need the definition."""
    lost = dict.fromkeys(node for edit in change.edits.values() for node in _lost(change, edit))
    api, found = cache(lambda: PublicApi(change.head.codebase)), list[MaybeUnused]()
    for node in islice(filter(_is_rare, lost), _MOST_DEFINITIONS):
        left = [site for site in uses(node, change.codebases) if _counts(change, site, node)]
        if not all(map(is_in_test, left)):
            continue
        from ..unused.unseen_uses import unseen_use  # It loads the frameworks.

        if (unseen := unseen_use(node, change.head.codebases)) and not unseen.in_tests:
            continue
        reason = PUBLIC if api().holds(node) else _ONLY_TESTS if left or unseen else ""
        found.append(MaybeUnused(change.head.present.symbol(node), reason))
    return found


def _lost(change: Comparison, edit: FilePair) -> Iterator[Node]:
    """What the removed lines used, and the file now names nowhere but in an import."""
    if (old := edit.old) is None or old.is_test:
        return
    by_name = {old.names[at]: at for at in edit.removed_sites if old.term(at).role != IMPORT}
    for name, index in by_name.items():
        if edit.new and _names(edit.new, name):
            continue
        for target in sites.resolve(old, index, guess=False).targets:
            node = change.new_node(target)
            is_ours = node is not None and node.file.rules.codebase is change.head.codebase
            if node and is_ours and is_own_source(node.file) and is_candidate(node):
                yield node


def _names(file: File, name: str) -> bool:
    """A function that calls itself does not count."""
    inside = {node.index for node in file.defined(name)}
    terms = map(file.term, file.sites(name))
    return any(term.role != IMPORT and term.owner not in inside for term in terms)


def _is_rare(node: Node) -> bool:
    rules = node.file.rules
    paths = nearest_mentioning(rules.codebase, node.name, node.file.path, _MOST_FILES, rules.owns)
    return len(paths) < _MOST_FILES


def _counts(change: Comparison, site: Site, node: Node) -> bool:
    """An import that an edited file has kept does not. One in another file may be an export."""
    if site.role == IMPORT:
        return change.edit_of(site.file) is None
    return (
        site.file is not node.file or not node.definition.start <= site.line <= node.definition.end
    )
