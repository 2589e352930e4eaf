"""`JobRequest`, under the name that the first release documented."""

from ..queue.records import JobRequest as Ask

__all__ = ["Ask"]
