"""The repositories that `revgraph index` is to index: its arguments, or the user's workspace.

Invariant: a forge is asked only to expand a pattern of remote repositories, such as `acme/*`.
"""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress

from ..graph.indexing import Failure
from ..graph.links.settings import LinkSettings
from ..graph.links.visibility import in_workspace
from ..indexer.base.config import Config
from ..indexer.base.errors import UserError
from ..indexer.git.address import parse_remote, without_login
from ..indexer.git.repository import Repository
from .forge.owners import matching


def to_index(
    specs: Sequence[str], ref: str | None, config: Config
) -> tuple[list[str | None], list[Failure]]:
    """None is the clone that we are in."""
    members = config.section(LinkSettings).members
    if specs or not members:
        found, failed = _spelled_out(specs)
        return [*found] if specs else [None], failed
    with suppress(UserError), Repository.open(None) as here:
        url, clone = here.url or "", str(here.clone)
        if ref or not in_workspace(url, clone, members):  # A ref is this clone's own.
            return [None], []
        found, failed = _spelled_out(members)
        # Of two copies of a repository the last one counts, and the user is working in this one.
        return [None, *(each for each in found if not in_workspace(url, clone, [each]))], failed
    found, failed = _spelled_out(members)
    return [*found], failed


def _spelled_out(specs: Sequence[str]) -> tuple[list[str], list[Failure]]:
    found, failed = [], []
    for spec in specs:
        try:
            found += _matching(spec) if "*" in spec and not os.path.exists(spec) else [spec]
        except UserError as error:
            failed.append(Failure(without_login(spec), str(error)))
    return list({_identity(each): each for each in found}.values()), failed


def _matching(pattern: str) -> list[str]:
    if not (pattern.startswith(("~", ".")) or os.path.isabs(pattern)):
        return matching(pattern)
    paths = sorted(glob.glob(os.path.expanduser(pattern)))
    if clones := [path for path in paths if os.path.exists(os.path.join(path, ".git"))]:
        return clones
    raise UserError(f"No clone matches {pattern}. Check the path.")


def _identity(spec: str) -> str:
    address = None if os.path.exists(spec) else parse_remote(spec)
    return address.identity if address else spec
