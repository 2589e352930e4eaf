"""The user's folders. Those that we write to are private to the user."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_XDG_DEFAULTS = {"cache": "~/.cache", "config": "~/.config"}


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


def remove(path: Path) -> None:
    """A file or a folder, if it is there. On Windows a read-only file must be made writable."""
    with suppress(FileNotFoundError):
        if path.is_dir() and not path.is_symlink():
            for inner in path.iterdir():
                remove(inner)
            path.rmdir()
            return
        if os.name == "nt":
            path.chmod(0o600)
        path.unlink()


def _home(kind: str) -> Path:
    if chosen := os.environ.get(f"REVGRAPH_{kind.upper()}_HOME"):
        return expanded(chosen).absolute()
    if sys.platform == "linux" and kind in _XDG_DEFAULTS:
        # Every query needs these two, and loading platformdirs would take a tenth of its time.
        base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
        return expanded(base if base.startswith("/") else _XDG_DEFAULTS[kind]) / "revgraph"
    import platformdirs

    return getattr(platformdirs, f"user_{kind}_path")("revgraph", appauthor=False)
