"""`WatchContext`, under the name that the first release documented."""

from .context import WatchContext as Desk

__all__ = ["Desk"]
