"""A Svelte file has scripts and markup, as a Vue file has."""

from ..vue.strings import STRINGS

__all__ = ["STRINGS"]
