"""When a use may never run as it stands, whichever check finds it broken."""

import posixpath
import re

from ...indexer.facts import TOP
from ..languages import checks_for
from ..languages.common.checks import SuspectUse
from ..languages.common.exemptions import CAUGHT_ERROR, CONDITIONAL_BUILD, NOT_BUILT, Exemption
from ..paths import is_copy, is_test
from ..queries.uses import Site
from ..resolve.files import File
from ..resolve.memo import remembered
from ..source import is_generated
from .broken_uses import BrokenUse
from .caught_keys import is_caught
from .comparison import Comparison
from .exemptions import COPIED_CODE, GENERATED_FILE, PARTLY_PARSED_FILE, SYMBOLIC_LINK, TEST_DATA
from .parse_errors import has_branches, may_hide


def exempt_use(change: Comparison, fault: BrokenUse) -> Exemption | None:
    file, is_new = fault.use.file, fault.problem.place is None
    if not file.language:  # A key may be used in a file that has no graph.
        return None
    site = (fault.use.term or None) if isinstance(fault.use, Site) else None  # a key may have none
    use = SuspectUse(file, fault.line, fault.name, fault.problem.check, site, is_new)
    if may_hide(file, use.name):
        return PARTLY_PARSED_FILE
    if found := checks_for(file).exempt_use(use) or _not_built(fault):
        return found
    if isinstance(fault.use, Site) and fault.use.by_key and is_caught(use):
        return CAUGHT_ERROR
    if _is_test_data(change, fault):
        return TEST_DATA
    if fault.problem.place and is_copy(fault.problem.place.file.path) and is_copy(file.path):
        return COPIED_CODE
    if _is_behind_link(change, fault):
        return SYMBOLIC_LINK
    # New generated code may name more of its kind that is not committed.
    if is_new and is_generated(file):
        return GENERATED_FILE
    return CONDITIONAL_BUILD if has_branches(file, use.name, use.line) else None


def _not_built(fault: BrokenUse) -> Exemption | None:
    use, place = fault.use, fault.problem.place
    file, language = use.file, checks_for(use.file)
    if place and place.file.path == file.path:  # then it is broken in every build
        return None
    owner = file.node_or_none(use.owner) if isinstance(use, Site) else use
    if language.build_conditions and owner and language.is_conditional(owner):
        return CONDITIONAL_BUILD
    return None if file.facts.condition or file.rules.modules.is_built(file) else NOT_BUILT


def _data_folder(file: File) -> str:
    """The outermost folder around a file whose name says that it holds data, or ""."""
    path = f"/{file.folder}/".lower()
    names = [f"/{name}/" for name in checks_for(file).data_folders]
    ends = [path.index(name) + len(name) - 1 for name in names if name in path]
    return file.path[: min(ends)] if ends else ""


def _is_test_data(change: Comparison, fault: BrokenUse) -> bool:
    """A folder's name is not enough: tests, and the code that they use, live in such folders."""
    file, place = fault.use.file, fault.problem.place
    if not (folder := _data_folder(file)):
        return False
    if place and not place.file.path.startswith(folder):
        is_product_code = folder.endswith("/fixtures/") and not file.is_test
        is_run = is_test(posixpath.basename(file.path)) or any(
            map(file.sites, checks_for(file).runner_names)
        )
        if is_product_code or is_run:
            return False
    return not _is_used_outside(change, (file, folder))


@remembered
def _is_used_outside(change: Comparison, subject: tuple[File, str]) -> bool:
    file, folder = subject
    offered = [node for node in file.nodes() if node.name and node.kind != "namespace"]
    return any(
        not site.file.path.startswith(folder)
        for node in offered
        if node.definition.parent == TOP or node.namespace is not None
        for site in change.exact_uses(node)
    )


def _is_behind_link(change: Comparison, fault: BrokenUse) -> bool:
    """The graph does not follow symbolic links, so what one leads to looks missing."""
    place = fault.problem.place
    if place and place.side == "old":
        return any(f"{place.file.path}/".startswith(link + "/") for link in change.links)
    if fault.problem.check != "undefined":
        return False
    stems = {posixpath.basename(link).partition(".")[0] for link in change.links} - {""}
    return not stems.isdisjoint(re.split(r"[/.]", fault.name))
