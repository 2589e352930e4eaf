"""The user's folders. Those that we write to are private to the user."""

import os
from pathlib import Path


def cache_home() -> Path:
    """Mirrors and graphs. May be deleted at any time."""
    return private_folder(_home("cache"))


def data_home() -> Path:
    """The history. Never lost."""
    return private_folder(_home("data"))


def config_home() -> Path:
    """Holds config.yml. Looking for the file does not create the folder."""
    return _home("config")


def expanded(path: str) -> Path:
    """`Path.expanduser` raises on `~typo/x`. This leaves it, as a shell does."""
    return Path(path if "\0" in path else os.path.expanduser(path))


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def _home(kind: str) -> Path:
    if chosen := os.environ.get(f"REVGRAPH_{kind.upper()}_HOME"):
        return expanded(chosen).absolute()
    import platformdirs

    return getattr(platformdirs, f"user_{kind}_path")("revgraph", appauthor=False)
