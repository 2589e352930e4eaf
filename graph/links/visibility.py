"""The one decision on which other repositories a run may see."""

import os
from fnmatch import fnmatchcase
from typing import Literal

from ...indexer.base.folders import expanded
from ...indexer.git.address import parse_remote, parse_url
from .catalogue import CatalogueEntry

# What a review reads may end up in a model's prompt and in a comment that others can read.
Audience = Literal["terminal", "review", "none"]
_ANY = "any-0-name"  # stands for `*` while a pattern is parsed as an address


def may_see(
    audience: Audience, own: CatalogueEntry, other: CatalogueEntry, workspace: list[str]
) -> bool:
    if audience != "review":
        return audience == "terminal"
    # What a company's own server shows without a login is public only to its other repositories.
    if other.public and _host(other.url) in ("github.com", "gitlab.com", _host(own.url)):
        return True
    return all(in_workspace(entry.url, entry.clone, workspace) for entry in (own, other))


def in_workspace(url: str, clone: str, workspace: list[str]) -> bool:
    return any(_matches(url, clone, member) for member in workspace)


def _matches(url: str, clone: str, member: str) -> bool:
    if member.startswith(("/", "~", ".")) or os.path.isabs(member):
        return bool(clone) and fnmatchcase(clone, str(expanded(member).resolve()))
    wanted, address = parse_remote(member.replace("*", _ANY)), parse_url(url)
    if not wanted or not address or _host(wanted.url) != _host(url):
        return False
    return fnmatchcase(address.path.lower(), wanted.path.lower().replace(_ANY, "*"))


def _host(url: str) -> str:
    """Without the port, which differs between HTTPS and SSH."""
    address = parse_url(url)
    return address.host.rsplit(":", 1)[0] if address else ""
