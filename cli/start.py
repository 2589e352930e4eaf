"""The installed command. It imports little, so that git can work while Python loads the rest."""

import sys

# They answer once, about the working tree of the clone they are run in unless told otherwise.
_QUERIES = (
    *("callers", "dependencies", "find", "grep", "implementations"),
    *("outline", "path", "similar", "status", "tests"),
)


def start() -> None:
    command, *words = sys.argv[1:] or [""]
    if command in _QUERIES and not any(word.startswith(("--re", "--h", "-h")) for word in words):
        from ..indexer.git.repository import Repository

        Repository.open_early(None)
    from .main import main

    main()
