"""From a change to checked findings, coverage and a score. This layer knows no terminal.

Importing it tells the git layer about the forges, which costs a few small modules.
"""

from ..indexer.git.hosting import register_hosting
from .forge.registry import ForgeHosting

register_hosting(ForgeHosting())
