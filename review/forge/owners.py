"""The repositories that a pattern such as `acme/*` stands for."""

import re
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
    wanted = address.name.partition("/")[2].replace(_ANY, "*").lower()
    names = [
        name
        for each in open_forge(address).repositories()
        if fnmatchcase((name := each.full_name.partition("/")[2]).lower(), wanted)
        and not (each.archived or each.fork or each.empty)
    ]
    if not names:
        raise UserError(
            f"No repository matches {without_login(pattern)}, apart from forks and archived ones. "
            "For private ones, check that the token may read them."
        )
    owner = re.sub(r"[^/]*\Z", "", address.url)
    return [f"{owner}{name}.git" for name in sorted(names)]
