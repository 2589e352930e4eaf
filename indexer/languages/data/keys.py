"""The nested keys of a YAML or JSON file."""

from msgspec import msgpack
from tree_sitter import Node, Parser

from ...base.text import decode
from ...data_facts import ANY, Key
from ...facts import Packed
from ..common.grammars import load_grammar

_PAIRS = ("pair", "block_mapping_pair", "flow_pair", "property")
_MERGE = "<<"


def extract(data: bytes) -> Packed:
    return extract_keys("json" if data.lstrip().startswith(b"{") else "yaml", data)


def extract_keys(grammar: str, data: bytes) -> Packed:
    """Its facts are a list of Key."""
    root = Parser(load_grammar(grammar)).parse(data + b"\n").root_node
    keys = [Key(ANY, 1)] if root.has_error else []
    waiting = [(root, "")]
    while waiting:
        node, prefix = waiting.pop()
        children, line = node.named_children, node.start_point[0] + 1
        if node.type == "alias":
            keys.append(Key(prefix + ANY, line))
        elif node.type in _PAIRS and children:
            key, *children = children
            if (name := _name(key)) != _MERGE:
                keys.append(Key(prefix + name, line))
                prefix += name + "."
        waiting += [(child, prefix) for child in reversed(children)]
    return Packed(msgpack.encode(keys), [], [])


def _name(key: Node) -> str:
    text = decode(key.text or b"")
    return text[1:-1] if text.startswith(('"', "'")) else text
