"""Java syntax that the grammar lacks."""

from ..common.respelling import Respelling


def _joined(name: bytes) -> bytes:
    return name.replace(b".", b"_")


RESPELLINGS = (
    # The pattern of a nested record becomes one name.
    Respelling(rb"\b(?:instanceof|case) (\w++(?:\.\w++)++)\(", _joined),
    Respelling(rb"[(,]\s*+(\w++(?:\.\w++)++)\((?=\s*+(?:[\w.]++ \w++|_)\s*+[,)])", _joined),
    Respelling(rb"\bcase (final) "),
    Respelling(rb" (@\w++) ?\.\.\."),
)
