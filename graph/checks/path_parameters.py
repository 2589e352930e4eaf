"""A route's parameter has another name now, and its handler still asks for the old one."""

import re
from collections.abc import Iterator

from ..bindings.model import Consumer, Provider
from ..bindings.routes import ROUTE, parameter_names
from ..bindings.table import Bindings
from ..languages.common.exemptions import Exemption, Risk
from ..queries.bound import site_of
from ..source import line_of
from .broken_uses import BrokenUse, EditPlace, Problem

OLD_PARAMETER = Exemption(
    "old-parameter", "its handler has only the old name, which it may get elsewhere", Risk.HIGH
)

# As in `PathValue("id")`, `params[:id]`, `req.params.id` and `const { id } = req.params`.
_READ = r"""["']{0}["']|\[:{0}\]|params\??\.{0}\b|\{{[^{{}}]*\b{0}\b[^{{}}]*\}}\s*=.*params"""


def renamed_parameters(base: Bindings, head: Bindings) -> Iterator[BrokenUse]:
    earlier = {_identity(each): parameter_names(each.key) for each in base.providers(ROUTE)}
    for route in head.providers(ROUTE):
        before, after = earlier.get(_identity(route), []), parameter_names(route.key)
        for old, new in zip(before, after, strict=False):
            if old in after or _reads(route, new):
                continue
            cause = f"The parameter `{old}` of the route `{route.label}` became `{new}`"
            place = EditPlace(route.at.file, route.at.line)
            problem = Problem("signature", route.label, cause, "", "", place, cause)
            for read in _reads(route, old):
                yield BrokenUse(problem, site_of(read), OLD_PARAMETER)


def _identity(route: Provider) -> tuple[object, ...]:
    """Unrelated programs of one repository may have the same route."""
    return ROUTE.identity(route), route.at.file.path, route.target and route.target.qualified


def _reads(route: Provider, name: str) -> list[Consumer]:
    """The lines on which the handler asks for a value by its name, or has such a parameter."""
    handler, top = route.target, route.at.top_of(route.at.file)
    lines, found = route.at.lines, list[int]()
    if handler:
        definition, top = handler.definition, top.top_of(handler.file)
        lines = range(definition.start, definition.end + 1)
        found += [definition.line for each in definition.parameters if each.name == name]
    read = re.compile(_READ.format(re.escape(name)))
    found = [line for line in lines if read.search(line_of(top.file, line))] or found
    return [Consumer(ROUTE, route.key, top.on_line(line)) for line in found]
