"""The functions of Python's library that make one string of others."""

import re
from collections.abc import Iterable
from itertools import product
from urllib.parse import urljoin

from ..bindings.expressions import HOLE, Expression
from ..bindings.rules import Computes
from ..bindings.tracing import joined_texts


def _format(call: Expression) -> list[str]:
    found: list[str] = []
    for template in call.receiver.texts:
        first, *rest = re.split(r"(?<!\{)\{(\w*)[^{}]*\}", template)
        parts: list[Iterable[str]] = [[first]]
        for position, (name, after) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
            given = call.argument(
                int(name) if name.isdecimal() else None if name else position, name
            )
            parts += [given.texts or [HOLE], [after]]
        found += joined_texts(parts)
    return found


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
