"""The repositories that a pattern such as `acme/*` stands for."""

from fnmatch import fnmatchcase

from ...indexer.base.errors import UsageError, UserError
from ...indexer.git.address import parse_remote, without_login
from .registry import open_forge

_ANY = "any-0-name"  # stands for `*` while a pattern is parsed as an address


def matching(pattern: str) -> list[str]:
    """Their git URLs, in the pattern's own form. Archived, forked and empty ones are left out."""
    address = parse_remote(pattern.strip().replace("*", _ANY))
    if not address or "/" not in address.name or _ANY in address.url.rpartition("/")[0]:
        raise UsageError(
            f"{without_login(pattern)!r} names no owner. Write acme/*, or a URL that ends so."
        )
    wanted = address.name.rpartition("/")[2].replace(_ANY, "*").lower()
    names = []
    for each in open_forge(address).repositories():
        name = each.full_name.rpartition("/")[2]
        if fnmatchcase(name.lower(), wanted) and not (each.archived or each.fork or each.empty):
            names.append(name)
    if not names:
        raise UserError(
            f"No repository matches {without_login(pattern)}, apart from forks and archived ones. "
            "For private ones, check that the token may read them."
        )
    owner_url = address.url.rpartition("/")[0]
    return [f"{owner_url}/{name}.git" for name in sorted(names)]
