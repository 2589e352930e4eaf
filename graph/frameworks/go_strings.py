"""The functions of Go's library that make one string of others."""

import re
from collections.abc import Iterable

from ..bindings.expressions import HOLE, Expression
from ..bindings.rules import Computes
from ..bindings.tracing import joined_texts


def _formatted(call: Expression) -> list[str]:
    found: list[str] = []
    for template in call.argument(0).texts:
        first, *rest = re.split(r"%[-+# 0-9.]*[a-zA-Z]", template)
        parts: list[Iterable[str]] = [[first]]
        for position, after in enumerate(rest, 1):
            parts += [call.argument(position).texts or [HOLE], [after]]
        found += joined_texts(parts)
    return found


def _joined_path(call: Expression) -> list[str]:
    first, *rest = [each.texts for each in call.arguments] or [()]
    later = [["/" + text.strip("/") for text in texts] for texts in rest]
    return joined_texts([[text.removesuffix("/") for text in first], *later])


RULES = (Computes("fmt.Sprintf", _formatted), Computes("path.Join net/url.JoinPath", _joined_path))
