"""Python syntax that is newer than the grammar."""

import re

from ..common.respelling import Respelling


def _as_bounds(parameters: bytes) -> bytes:
    """The grammar knows no default of a type parameter."""
    return re.sub(rb"([\[,]\s*+\**+\w++\s*+)=", rb"\1:", parameters).replace(b"=", b"|")


RESPELLINGS = (
    Respelling(rb"\b(?:class|def|type) \w++(\[[^()]{1,400}?\])(?=\(|:\s| =)", _as_bounds),
    Respelling(rb"(?m)^(lazy (?:import|from)) ", lambda words: words.removeprefix(b"lazy ")),
)
