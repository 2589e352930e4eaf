"""The functions of Go's library that make one string of others."""

import re

from ..bindings.expressions import Expression
from ..bindings.rules import Computes
from ..bindings.tracing import filled_in, joined_texts


def _formatted(call: Expression) -> list[str]:
    templates = [re.split(r"%[-+# 0-9.]*[a-zA-Z]", text) for text in call.argument(0).texts]
    return [text for pieces in templates for text in filled_in(pieces, call.arguments[1:])]


def _joined_path(call: Expression) -> list[str]:
    first, *rest = [each.texts for each in call.arguments] or [()]
    later = [["/" + text.strip("/") for text in texts] for texts in rest]
    return joined_texts([[text.removesuffix("/") for text in first], *later])


RULES = (Computes("fmt.Sprintf", _formatted), Computes("path.Join net/url.JoinPath", _joined_path))
