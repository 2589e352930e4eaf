"""Vue: the tags, directives and expressions of a component's markup."""

import re
from operator import attrgetter

from ...facts import CALL, IMPORT, MEMBER, MODULE, NAME, READ, SPREAD, TOP, UNKNOWN
from ...manifests.npm import COMPONENTS
from ..common import markup
from ..common.markup import (
    Attribute,
    MarkupScopes,
    Tag,
    part_of,
    read_expression,
    read_statements,
)
from ..javascript.components import ComponentExtractor, bind_variables
from ..typescript.types import element_of

_COMPONENT = re.compile(r"[A-Z][\w.]*|[a-z]\w*(?:[-.]\w+)+")
_LOOP = re.compile(rb"\s*\(?(.*?)\)?\s+(?:in|of)\s(.*)", re.DOTALL)
_PROP = re.compile(r"(?::|v-bind:|v-model:|(?!v-))([a-zA-Z][\w-]*)(?:\.[\w.]+)?")
_LISTENER = re.compile(r"(?:@|v-on:)([a-zA-Z][\w-]*)(?:\.[\w.]+)?")
_NO_PROPS = ("key", "ref", "class", "style", "is", "slot", "slot-scope")
_REFS = ("ref", "shallowRef", "computed")


def read_template(walk: ComponentExtractor, instance: int) -> None:
    """`instance` has the names that no script declares, such as props."""
    masked, codes = markup.interpolations(walk.markup)
    scopes, first = MarkupScopes(walk), len(walk.terms)
    walk.local = True
    for each in sorted([*markup.tags(masked), *codes], key=attrgetter("start")):
        scopes.reach(each.start)
        if isinstance(each, Tag):
            _read_tag(walk, scopes, each)
        else:
            read_expression(walk, each)
    _bind_names(walk, first, instance)


def _read_tag(walk: ComponentExtractor, scopes: MarkupScopes, tag: Tag) -> None:
    for loop in [each.value for each in tag.attributes if each.name == "v-for"]:
        if parts := _LOOP.match(loop.text):
            item = element_of(walk, read_expression(walk, part_of(loop, *parts.span(2))))
            scopes.open_until(tag.end)
            bind_variables(walk, part_of(loop, *parts.span(1)), item)
    call = _use_component(walk, tag) if _COMPONENT.fullmatch(tag.name) else UNKNOWN
    slots = [each for each in tag.attributes if each.name.startswith(("#", "v-slot", "slot-scope"))]
    for attribute in tag.attributes:
        if attribute not in slots and attribute.name != "v-for":
            _read_attribute(walk, call, attribute)
    for slot in slots:
        scopes.open_until(tag.end)
        bind_variables(walk, slot.value)


def _read_attribute(walk: ComponentExtractor, call: int, attribute: Attribute) -> None:
    name = attribute.name
    if call and (prop := _PROP.fullmatch(name)) and prop[1] not in _NO_PROPS:
        markup.pass_attribute(walk, call, prop[1], attribute.line)
    if call and (event := _LISTENER.fullmatch(name)):
        listener = markup.pass_attribute(walk, call, event[1], attribute.line)
        walk.terms[listener].role = READ  # which tells it from a prop of that name
    if name.startswith(("@", "v-on:")):
        read_statements(walk, attribute.value)
    elif name.startswith((":", "v-")):
        read_expression(walk, attribute.value)


def _use_component(walk: ComponentExtractor, tag: Tag) -> int:
    """`<my-list>` is MyList. One that no script imports is registered for the whole app."""
    name, *members = tag.name.split(".")
    if not members:
        name = "".join([word[:1].upper() + word[1:] for word in name.split("-")])
        if name not in walk.declared and name not in walk.scope:
            walk.declared.add(name)
            module = walk.site(MODULE, COMPONENTS + tag.name, tag.line, IMPORT)
            walk.local = False
            walk.add_import(name, walk.step(module, "default", IMPORT))
            walk.local = True
    value = walk.name_at(name, tag.line, READ if members else CALL)
    for member in members:
        value = walk.site(MEMBER, member, tag.line, READ, value)
    walk.terms[value].role = CALL
    walk.terms[value].flags |= SPREAD
    return value


def _bind_names(walk: ComponentExtractor, first: int, instance: int) -> None:
    """Markup sees the instance's members by their bare names, and the value of each ref."""
    values: dict[int, int] = {}
    last = len(walk.terms)
    for index in range(first, last):
        term, name = walk.terms[index], walk.names[index]
        if term.op != NAME or not term.line:
            continue
        if name not in walk.declared:
            term.target = instance
        elif term.role == READ and _is_ref(walk, name):
            values[index] = walk.step(index, "value", READ)
    for term in walk.terms[first:last]:
        if term.op == MEMBER:
            term.target = values.get(term.target, term.target)


def _is_ref(walk: ComponentExtractor, name: str) -> bool:
    index = walk.child(TOP, name)
    return index is not None and walk.names[walk.definitions[index].value] in _REFS
