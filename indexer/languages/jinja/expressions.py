"""An expression of Jinja or of Django's templates, respelled so that Python's grammar reads it.

A filter binds as tightly as an attribute does, so `a|f:b` is read as the method call `a.f(b)`.
It then becomes a MARKUP name that decorates.
"""

import re

from ...facts import CALL, DECORATE, MARKUP, MEMBER, NAME, SPREAD, UNKNOWN
from ..common import markup
from ..common.extractor import Extractor
from ..common.markup import STRING, Code

_FILTER = "_filter_"
_SYNTAX = re.compile(
    rb"%(string)s"
    rb"|\|(?P<gap>\s*)(?P<filter>\w+)(?::(?P<argument>_\((?:%(string)s)\)|%(string)s|[-\w.]+))?"
    rb"|(?P<test>\bis[ ]+(?:not[ ]+)?\w+(?:[ ]+(?=[\d'\"]))?)"
    rb"|(?<=[a-zA-Z_\])])\.(?P<index>\d+)|(?P<join>~)"
    rb"|\b(?P<constant>true|false|none)\b|(?P<condition>\bif\b)(?!.*\belse\b)"
    % {b"string": STRING},
    re.DOTALL,
)


def _as_python(found: re.Match[bytes]) -> bytes:
    if found["filter"]:
        call = b"(%b)" % _SYNTAX.sub(_as_python, found["argument"]) if found["argument"] else b""
        return b" .%b%b%b%b" % (found["gap"], _FILTER.encode(), found["filter"], call)
    if found["test"]:
        return b"is " if found["test"].endswith(b" ") else b"is (0)"
    if found["index"]:
        return b"[%b]" % found["index"]
    if found["constant"]:
        return found["constant"].title()
    if found["join"]:
        return b"+"
    return b"and" if found["condition"] else found[0]


def read(walk: Extractor, code: Code) -> int:
    first = len(walk.terms)
    value = markup.read_expression(walk, code._replace(text=_SYNTAX.sub(_as_python, code.text)))
    for index in range(first, len(walk.terms)):
        term, name = walk.terms[index], walk.names[index]
        if term.op == MEMBER and name.startswith(_FILTER):
            walk.names[index] = name.removeprefix(_FILTER)
            term.arguments = (term.target, *(term.arguments if term.role == CALL else ()))
            term.op, term.role, term.target = NAME, DECORATE, UNKNOWN
            term.flags |= MARKUP | SPREAD
    return value
