"""What a change touches, who depends on that, and what it breaks."""

from .analysis import analyse

__all__ = ["analyse"]
