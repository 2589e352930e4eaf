"""A YAML file as nodes that know their lines. Nothing here knows which keys exist."""

import warnings
from itertools import count
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from .config_nodes import ConfigError, ConfigNode

MAX_BYTES = 256 * 1024
MAX_VALUES = 20_000  # aliases can make a small file stand for billions
_TYPED_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("null", "bool", "int", "float")}


def parse(data: bytes, name: str) -> dict[str, ConfigNode]:
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{name} is larger than {MAX_BYTES // 1024} KB, the limit for settings.")
    yaml = YAML(typ="safe", pure=True)
    values = count()

    def convert(node: Any, line: int) -> ConfigNode:
        source = f"{name}:{line + 1}"
        if next(values) > MAX_VALUES:
            raise ConfigError(f"{name} holds more than {MAX_VALUES:,} values, aliases counted.")
        if isinstance(node, SequenceNode):
            return ConfigNode([convert(item, item.start_mark.line) for item in node.value], source)
        if isinstance(node, MappingNode):
            _check_keys(node, name)
            yaml.constructor.flatten_mapping(node)
            return ConfigNode(
                {k.value: convert(v, k.start_mark.line) for k, v in node.value}, source
            )
        if node.tag in _TYPED_TAGS:
            return ConfigNode(yaml.constructor.construct_object(node), source, node.value)
        if str(node.tag).startswith("!"):
            raise ConfigError(f"{source}: a value that starts with ! needs quotes around it.")
        return ConfigNode(node.value, source, node.value)

    try:
        with warnings.catch_warnings(action="ignore"):
            documents = [convert(node, node.start_mark.line) for node in yaml.compose_all(data)]
    except ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise ConfigError(f"{name}:{line}: this is not UTF-8 text. Save it as UTF-8.") from None
    except MarkedYAMLError as error:
        raise ConfigError(_syntax_message(error, name, data)) from None
    except RecursionError:
        raise ConfigError(f"{name} nests too deeply, or an alias refers to itself.") from None
    except (YAMLError, ValueError, LookupError, AssertionError) as error:
        raise ConfigError(f"{name} is not valid YAML: {error}") from None
    documents = [node for node in documents if node.value is not None]
    first, *others = documents or [ConfigNode({}, name)]
    if others:
        raise ConfigError(f"{others[0].source}: a second document starts here. Remove the `---`.")
    if not isinstance(first.value, dict):
        raise ConfigError(f"{first.source}: expected `key: value`, with a space after the colon.")
    return first.value


def _check_keys(mapping: MappingNode, name: str) -> None:
    if mapping.merge:  # reached again through an alias, with the merged keys now among its own
        return
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        line = key.start_mark.line + 1
        if not isinstance(key, ScalarNode):
            raise ConfigError(f"{name}:{line}: a key must be plain text. Put quotes around it.")
        if key.value in lines:
            raise ConfigError(
                f"{name}:{line}: `{key.value}` is already set on line {lines[key.value]}. Keep one."
            )
        lines[key.value] = line


def _syntax_message(error: MarkedYAMLError, name: str, data: bytes) -> str:
    problem = str(error.problem)
    mark = error.problem_mark
    if "could not find expected ':'" in problem or "end of stream" in problem:
        mark = error.context_mark or mark
    hint = ""
    if "'\\t'" in problem:
        hint = " Indent with spaces, not tabs."
    elif "\N{NO-BREAK SPACE}".encode() in data:
        hint = " The file holds a no-break space, which YAML does not take for a space."
    elif "'`'" in problem:
        hint = " Remove the Markdown fence or backticks."
    elif "alias" in f"{error.context} {problem}":
        hint = ' A pattern that starts with * needs quotes: "*.js".'
    elif "escape" in problem:
        hint = " Use single quotes around text with backslashes."
    return f"{name}:{mark.line + 1 if mark else 1}: this is not valid YAML: {problem}.{hint}"
