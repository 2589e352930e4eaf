"""The functions of Python's library that make one string of others."""

import re
from itertools import count, product
from urllib.parse import urljoin

from ..bindings.expressions import HOLE, Expression
from ..bindings.rules import Computes
from ..bindings.tracing import filled_in


def _format(call: Expression) -> list[str]:
    found: list[str] = []
    for template in call.receiver.texts:
        parts = re.split(r"(?<!\{)\{(\w*)[^{}]*\}", template)
        found += filled_in(parts[::2], _arguments_for(call, fields=parts[1::2]))
    return found


def _arguments_for(call: Expression, fields: list[str]) -> list[Expression]:
    """A field is a keyword, a position, or empty for the next position."""
    positions = count()
    numbered = [field or str(next(positions)) for field in fields]
    return [call.argument(int(field) if field.isdecimal() else None, field) for field in numbered]


def _stripped(call: Expression) -> list[str]:
    part = call.argument(0).text or (" " if not call.arguments else "")
    return [getattr(text, call.name)(part) for text in call.receiver.texts]


def _url_join(call: Expression) -> list[str]:
    pairs = product(call.argument(0).texts, call.argument(1).texts)
    return [_resolved(base, url) for base, url in pairs]


def _resolved(base: str, url: str) -> str:
    """A base that is not known may hold the host as well as a path."""
    if base.startswith(HOLE) and url.startswith("/"):
        return HOLE + url
    if base.endswith(HOLE) and not url.startswith("/"):
        return base + url
    try:
        return urljoin(base, url)
    except ValueError:
        return HOLE


RULES = (
    Computes("?.format", _format),
    Computes("?.{strip,lstrip,rstrip,removeprefix,removesuffix}", _stripped),
    Computes("urllib.parse.urljoin", _url_join),
)
