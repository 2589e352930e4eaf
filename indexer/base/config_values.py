"""Check what was written against a section's types, and merge the layers.

A nested Struct and a mapping merge key by key. A later list replaces an earlier one, unless it
is marked with `ADDS_UP`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from .config_nodes import (
    ADDS_UP_MARK,
    REPOSITORY_MARK,
    ConfigError,
    ConfigInputs,
    ConfigNode,
    Setting,
)
from .errors import UserError
from .masking import harmless_start
from .spelling import nearest

Section = TypeVar("Section", bound=Struct)

_SEQUENCES = (list, tuple, set, frozenset)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Field(NamedTuple):
    attribute: str
    annotation: Any
    type: Any  # without Annotated and `| None`
    metas: tuple[Meta, ...]

    @property
    def nested(self) -> bool:
        return _is_struct(self.type)

    @property
    def description(self) -> str:
        return next((meta.description for meta in self.metas if meta.description), "")

    @property
    def open_to_repositories(self) -> bool:
        return self.is_marked(REPOSITORY_MARK)

    def is_marked(self, mark: str) -> bool:
        return any(meta.extra and mark in meta.extra for meta in self.metas)


@cache
def fields_of(struct: type[Struct]) -> dict[str, Field]:
    return {
        field.encode_name: Field(field.name, field.type, *_unwrap(field.type))
        for field in msgspec.structs.fields(struct)
    }


def leaves(struct: type[Struct], prefix: str = "") -> Iterator[tuple[str, Field]]:
    """The fields that hold values, by dotted key."""
    for name, field in fields_of(struct).items():
        if field.nested:
            yield from leaves(field.type, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def variable_for(key: str) -> str:
    return "REVGRAPH_" + key.replace(".", "_").upper()


def check(sections: Sequence[type[Struct]], inputs: ConfigInputs) -> None:
    known = {name for section in sections for name in fields_of(section)}
    for layer in inputs.layers:
        for name, node in layer.keys.items():
            if name not in known:
                keys = [key for section in sections for key, _ in leaves(section)]
                raise _unknown(name, node, [*known, *keys])
    for section in sections:
        build(section, inputs)


def build(section: type[Section], inputs: ConfigInputs) -> Section:
    given = _merged(section, inputs)
    try:
        return _replaced(section(), {key: setting.value for key, setting in given.items()})
    except (ValueError, TypeError, UserError) as error:  # from the section's own __post_init__
        blamed = [setting for key, setting in given.items() if key in str(error)] or given.values()
        sources = ", ".join(dict.fromkeys(setting.source for setting in blamed))
        raise ConfigError(f"{sources}: {error}") from None


def settings_of(section: type[Struct], inputs: ConfigInputs) -> Iterator[Setting]:
    given = _merged(section, inputs)
    built = msgspec.to_builtins(build(section, inputs), enc_hook=str)
    for key, _ in leaves(section):
        value = built
        for name in key.split("."):
            value = value and value.get(name)
        yield Setting(key, value, given[key].source if key in given else "default")


def lists_of(key: str, inputs: ConfigInputs) -> list[tuple[str, ...]]:
    field = Field(key, tuple[str, ...], tuple[str, ...], ())
    nodes = []
    for layer in inputs.layers:
        node = ConfigNode(layer.keys, "")
        for name in key.split("."):
            children = node.value if isinstance(node.value, dict) else {}
            node = children.get(name, ConfigNode(None, ""))
        nodes.append(node)
    nodes += _overrides(key, field, inputs)
    lists = (_convert(node, field.annotation, key) for node in nodes if node.value is not None)
    return [each for each in lists if each]


def _replaced(struct: Section, values: dict[str, Any], prefix: str = "") -> Section:
    current = msgspec.structs.asdict(struct)
    for name, field in fields_of(type(struct)).items():
        key = prefix + name
        if field.nested and any(given.startswith(key + ".") for given in values):
            inner = current[field.attribute] or field.type()
            current[field.attribute] = _replaced(inner, values, key + ".")
        elif key in values:
            current[field.attribute] = _over(current[field.attribute], values[key])
    return type(struct)(**current)


def _over(earlier: Any, later: Any) -> Any:
    return earlier | later if isinstance(earlier, dict) and isinstance(later, dict) else later


def _merged(section: type[Struct], inputs: ConfigInputs) -> dict[str, Setting]:
    given: dict[str, Setting] = {}
    for key, field, node in _assignments(section, inputs):
        value = _convert(node, field.annotation, key)
        earlier = given[key].value if key in given else None
        if earlier and field.is_marked(ADDS_UP_MARK):
            given[key] = Setting(key, earlier + value, f"{given[key].source}, {node.source}")
        else:
            given[key] = Setting(key, _over(earlier, value), node.source)
    return given


def _assignments(
    section: type[Struct], inputs: ConfigInputs
) -> Iterator[tuple[str, Field, ConfigNode]]:
    for layer in inputs.layers:
        own = {name: node for name, node in layer.keys.items() if name in fields_of(section)}
        for key, field, node in _written(section, ConfigNode(own, ""), ""):
            if not (layer.trusted or field.open_to_repositories):
                raise ConfigError(
                    f"{node.source}: a repository cannot set `{key}`. Move it to your own config."
                )
            yield key, field, node
    for key, field in leaves(section):
        for node in _overrides(key, field, inputs):
            yield key, field, node


def _overrides(key: str, field: Field, inputs: ConfigInputs) -> Iterator[ConfigNode]:
    """What the environment and the command line say."""
    if (text := inputs.environment.get(variable_for(key))) is not None:
        yield _from_variable(variable_for(key), text.strip(), field)
    if key in inputs.flags:
        yield _node(inputs.flags[key], "the command line")


def _written(
    struct: type[Struct], node: ConfigNode, prefix: str
) -> Iterator[tuple[str, Field, ConfigNode]]:
    fields = fields_of(struct)
    for name, child in _mapping(node, prefix[:-1]).items():
        if name not in fields:
            raise _unknown(prefix + name, child, [prefix + known for known in fields])
        if child.value is None:  # a key with nothing after it sets nothing
            continue
        if fields[name].nested:
            yield from _written(fields[name].type, child, f"{prefix}{name}.")
        else:
            yield prefix + name, fields[name], child


def _from_variable(name: str, text: str, field: Field) -> ConfigNode:
    origin = get_origin(field.type)
    if origin is dict or (origin in _SEQUENCES and text.startswith("[")):
        try:
            return _node(msgspec.json.decode(text), name)
        except msgspec.DecodeError as error:
            raise ConfigError(f"{name}: {error}.") from None
    if origin in _SEQUENCES:
        return _node([item.strip() for item in text.split(",") if item.strip()], name)
    return _node(text, name)


def _node(value: Any, source: str) -> ConfigNode:
    if isinstance(value, dict):
        return ConfigNode({key: _node(item, source) for key, item in value.items()}, source)
    if isinstance(value, _SEQUENCES):
        return ConfigNode([_node(item, source) for item in value], source)
    return ConfigNode(value, source, str(value))


def _convert(node: ConfigNode, annotation: Any, key: str) -> Any:
    """The value as its type. Parts are checked first, so that an error names the part's line."""
    kind = _fitting(_unwrap(annotation)[0], node)
    origin, parts = get_origin(kind), get_args(kind)
    if _is_struct(kind):
        fields, value = fields_of(kind), {}
        for name, child in _mapping(node, key).items():
            if name not in fields:
                raise _unknown(f"{key}.{name}", child, [f"{key}.{known}" for known in fields])
            if child.value is not None:
                value[name] = _convert(child, fields[name].annotation, f"{key}.{name}")
        readings = [value]
    elif origin is dict:
        items = _mapping(node, key).items()
        readings = [{name: _convert(child, parts[1], f"{key}.{name}") for name, child in items}]
    elif origin in _SEQUENCES:
        children = node.value if isinstance(node.value, list) else [node]
        readings = [[_convert(item, parts[0], key) for item in children if item.value is not None]]
    elif isinstance(node.value, list | dict) or node.value is None:
        readings = [_plain(node)]
    else:
        # `model: 3.10` is text, and `verify: no` is false: the field's type settles it.
        readings = [node.value, node.text, node.text.lower()]
        if node.text.lower() in _TRUTH:
            readings.append(_TRUTH[node.text.lower()])
    problems = []
    for reading in readings:
        try:
            return msgspec.convert(reading, annotation, strict=False)
        except msgspec.ValidationError as error:
            problems.append(str(error))
    raise ConfigError(f"{node.source}: {_wrong_value(node, annotation, key, problems[0])}")


def _fitting(kind: Any, node: ConfigNode) -> Any:
    """Of a union, the member that has the node's shape."""
    if get_origin(kind) in (Union, UnionType):
        for member, _ in map(_unwrap, get_args(kind)):
            if isinstance(node.value, list) and get_origin(member) in _SEQUENCES:
                return member
            if isinstance(node.value, dict) and (_is_struct(member) or get_origin(member) is dict):
                return member
    return kind


def _plain(node: ConfigNode) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain(child) for key, child in node.value.items()}
    return [_plain(child) for child in node.value] if isinstance(node.value, list) else node.value


def _mapping(node: ConfigNode, key: str) -> dict[str, ConfigNode]:
    if not isinstance(node.value, dict):
        raise ConfigError(
            f"{node.source}: `{key}` takes indented `key: value` lines, not {_written_as(node)}."
        )
    return node.value


def _wrong_value(node: ConfigNode, annotation: Any, key: str, problem: str) -> str:
    kind, metas = _unwrap(annotation)
    if get_origin(kind) is Literal:
        choices = [str(choice) for choice in get_args(kind)]
        hint = "".join(f" Did you mean `{near}`?" for near in nearest(node.text, choices, 1))
        return f"`{key}` must be one of {', '.join(choices)}, not {_written_as(node)}.{hint}"
    if kind not in _KINDS or any(meta.pattern or meta.min_length for meta in metas):
        return f"`{key}` cannot be {_written_as(node)}: {problem}."
    bounds = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
    limits = "".join(
        f", {words} {limit:,}"
        for meta in metas
        for name, words in bounds.items()
        if (limit := getattr(meta, name)) is not None
    )
    return f"`{key}` must be {_KINDS[kind]}{limits}, not {_written_as(node)}."


def _written_as(node: ConfigNode) -> str:
    if isinstance(node.value, list | dict):
        return "a list" if isinstance(node.value, list) else "a mapping"
    return f"`{harmless_start(node.text)}`" if node.text else "nothing"


def _unknown(key: str, node: ConfigNode, valid: list[str]) -> ConfigError:
    misplaced = [known for known in valid if known == key or known.endswith("." + key)]
    near = (misplaced or nearest(key, valid, 1, cutoff=0))[0]
    outer, _, inner = near.rpartition(".")
    place = f", written as `{inner}:` indented under `{outer}:`" if misplaced else ""
    shown = harmless_start(key)
    return ConfigError(f"{node.source}: unknown key `{shown}`. The nearest is `{near}`{place}.")


def _unwrap(annotation: Any) -> tuple[Any, tuple[Meta, ...]]:
    if get_origin(annotation) is Annotated:
        inner, *extras = get_args(annotation)
        kind, metas = _unwrap(inner)
        return kind, (*metas, *(extra for extra in extras if isinstance(extra, Meta)))
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for kind in get_args(annotation) if kind is not NoneType]
        if len(kinds) == 1:
            return _unwrap(kinds[0])
    return annotation, ()


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)
