"""Java syntax that the grammar lacks."""

from ..common.respelling import Respelling


def _joined(name: bytes) -> bytes:
    return name.replace(b".", b"_")


RESPELLINGS = (
    # The pattern of a nested record becomes one name.
    Respelling(rb"\b(?:instanceof|case) (\w++(?:\.\w++)++)\(", _joined),
    Respelling(rb"[(,]\s*+(\w++(?:\.\w++)++)\((?=\s*+(?:[\w.]++ \w++|_)\s*+[,)])", _joined),
    Respelling(rb"\bcase (final) "),
    Respelling(rb"\bcase [\w.]++ _((?:,\s*+[\w.]++ _)++)"),  # several patterns
    Respelling(rb"(?m)^(import module [\w.]++;)"),
    Respelling(rb"[;}](?:\s|//.*+){0,400}+(super|this)\(", bytes.upper),  # after other statements
    Respelling(rb" (@\w++) ?\.\.\."),
)
