"""The props of React and Vue components, and Vue's events, which their tags' attributes name."""

import re
from collections.abc import Iterator

from ...indexer.facts import LOCAL, READ, TOP, is_symbol
from ...indexer.manifests.npm import PROPS
from ..bindings.expressions import Expression
from ..bindings.names import strings
from ..bindings.rules import Supplied, Supplies
from ..bindings.templates import camel_case
from ..languages.common.exemptions import Exemption, Risk
from ..resolve import calls, flow, generics, members
from ..resolve.values import Instance, Value, either, nodes_of, options
from ..source import declaration_of, syntax_of

UNCHECKED_PROP = Exemption(
    "unchecked-prop", "no compiler rejects a prop that the component does not take", Risk.HIGH
)
OPEN_PROPS = Exemption("open-props", "the component takes props that the graph cannot list")
NOT_EMITTED = Exemption("not-emitted", "listening to an event that is never sent is no error")

_TYPED = ("typescript", "tsx")
_MOST_PARTS = 7  # the resolver keeps only one more


def _props_of(tag: Expression) -> Value:
    """The type of a component's props."""
    component = flow.referent(tag.file, tag.index)
    for node in nodes_of(component):
        if node.file.language == "vue" and node.name == "default":
            declared = node.file.imports.get((TOP, PROPS), ())
            return either([flow.evaluate(node.file, each.term) for each in declared])
        if node.kind == "class":
            return flow.value_of(members.member(Instance(node), "props", READ))
    return either(
        generics.substitute(flow.evaluate(each.file, each.parameters[0].type), each.bindings())
        for each in calls.signatures(component)
        if each.parameters
    )


def _sources(attribute: Expression) -> list[Expression]:
    if attribute.term.role == READ:  # a listener
        return []
    props = _props_of(attribute.receiver)
    for name in dict.fromkeys([attribute.name, camel_case(attribute.name)]):
        found = nodes_of(members.member(props, name, READ))
        if ours := [attribute.at(node) for node in found if not node.file.in_library]:
            return ours
    return []


def _possible_props(top: Expression) -> Iterator[Supplied]:
    """The members of all types. Inside a function, only its first parameter's type counts."""
    for holder in top.file.nodes():
        around = holder.parent
        if holder.flags & LOCAL and around:
            written = [each.type for each in around.definition.parameters[:1]]
            if holder not in [
                part for at in written for part in _parts(flow.evaluate(top.file, at))
            ]:
                continue
        if holder.kind in ("interface", "object"):
            named = [node for node in holder.all_children() if is_symbol(node.definition)]
            yield from [Supplied(node.name, top.at(node)) for node in named]


def _parts(props: Value) -> list[object]:
    return [each.node if type(each) is Instance else each for each in options(props)]


def _exemption(attribute: Expression, lost: Expression) -> Exemption | None:
    if attribute.file.language not in _TYPED or lost.file.language not in _TYPED:
        return UNCHECKED_PROP
    parts = options(_props_of(attribute.receiver))
    return None if 0 < len(parts) <= _MOST_PARTS and all(map(_is_closed, parts)) else OPEN_PROPS


def _is_closed(part: Value) -> bool:
    if type(part) is not Instance or nodes_of(members.member(part, "[]()", READ)):
        return False
    lineage = members.lineage(part.node)
    return lineage.complete and not lineage.externals


def _is_required_in_vue(prop: Expression) -> bool:
    """The checks of types cover React's props."""
    node = prop.node
    if node is None or prop.file.language != "vue":
        return False
    declared = [
        flow.evaluate(node.file, each.term) for each in node.file.imports.get((TOP, PROPS), ())
    ]
    if node.parent not in [part for each in declared for part in _parts(each)]:
        return False
    written = syntax_of(node.file).text(declaration_of(node, ("pair", "property_signature")))
    if not node.definition.type:
        return re.search(r"\brequired:\s*true", written) is not None
    return written.startswith(f"{node.name}:") and not prop.sites("withDefaults")


def _emitted(top: Expression) -> list[Supplied]:
    """The events of a Vue component."""
    if top.file.language != "vue":
        return []
    calls = [call for name in ("emit", "emits", "$emit") for call in top.sites(name)]
    events = strings(*[call.argument(0) for call in calls])
    return [Supplied(camel_case(event.text), top.on_line(event.at.line)) for event in events]


def _emitters(listener: Expression) -> list[Expression]:
    if listener.term.role != READ or not listener.receiver:
        return []
    components = nodes_of(flow.referent(listener.file, listener.receiver.index))
    events = [each for node in components for each in _emitted(listener.top_of(node.file))]
    return [source for name, source in events if name == camel_case(listener.name)]


RULES = (
    Supplies(
        languages="vue",
        sources=_emitters,
        supplied_by=_emitted,
        exemption=lambda listener, lost: NOT_EMITTED,
    ),
    Supplies(
        languages="tsx javascript vue",
        sources=_sources,
        supplied_by=_possible_props,
        exemption=_exemption,
        is_required=_is_required_in_vue,
    ),
)
