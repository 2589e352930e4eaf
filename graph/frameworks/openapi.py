"""OpenAPI and Swagger files, in YAML or JSON.

A file that describes routes which the repository's code provides is a use of those. Any other
stands for a server that is not seen, and provides its routes itself.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node, Parser

from ...indexer.base.text import decode
from ...indexer.languages.common.grammars import load_grammar
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, Provider
from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import ConsumesInFiles, ProvidesInFiles
from ..languages.common.exemptions import Exemption
from ..paths import is_copy
from . import OPENAPI_FILES

DESCRIBED = Exemption("described-route", "this API description still lists it")

_VERSION = re.compile(rb"""(^|[{,\s])["']?(openapi|swagger)["']?\s*:\s*["']?\d""")
_PAIRS = ("pair", "block_mapping_pair", "flow_pair")
_NO_CONTENT = ("anchor", "tag", "yaml_directive", "tag_directive")
_OPERATIONS = (*METHODS.split(","), "trace")


@cache
def _parser(grammar: str) -> Parser:
    return Parser(load_grammar(grammar))


def _text(node: Node | None) -> str:
    return decode(node.text or b"").strip("\"'").replace("\\/", "/") if node else ""


def _pairs(node: Node | None) -> dict[str, Node]:
    """Those of a mapping, or of the first mapping in a list, by their keys."""
    while node and node.named_children:
        children = [each for each in node.named_children if not each.is_extra]
        if pairs := [each for each in children if each.type in _PAIRS]:
            return {_text(pair.child_by_field_name("key")): pair for pair in pairs}
        node = next((each for each in children if each.type not in _NO_CONTENT), None)
    return {}


def _value(pairs: dict[str, Node], key: str) -> Node | None:
    return pairs[key].child_by_field_name("value") if key in pairs else None


def _base(pairs: dict[str, Node]) -> str:
    """The path of the first server, with its variables at their defaults."""
    server = _pairs(_value(pairs, "servers"))
    url = _text(_value(server, "url") or _value(pairs, "basePath"))
    variables = _pairs(_value(server, "variables"))
    for name in variables:
        url = url.replace(f"{{{name}}}", _text(_value(_pairs(_value(variables, name)), "default")))
    return re.sub(r"^(\w*:)?//[^/]*", "", url)


def _operations(top: Expression) -> Iterator[Provider]:
    path = top.file.path
    source = top.bindings.codebase.snapshot.read(path) or b""
    source = source.removeprefix(BOM_UTF8)
    if is_copy(path) or not _VERSION.search(source):
        return
    root = _parser("json" if path.endswith(".json") else "yaml").parse(source).root_node
    if root.has_error:  # It may list anything.
        yield Provider(ROUTE, "*", top, exact=False, is_described=True)
    document = _pairs(root)
    paths, base = _pairs(_value(document, "paths")), _base(document)
    for key in [key for key in paths if key.startswith("/")]:
        is_alias = _text(_value(paths, key)).startswith("*")
        item = {"$ref": paths[key]} if is_alias else _pairs(_value(paths, key))
        named = re.sub(r"\{[^{}]*\}", lambda found: re.sub(r"[^\w{}]", "_", found[0]), key)
        whole = ROUTE.join(_base(item) or base, named)
        for name, pair in item.items():
            if name in (*_OPERATIONS, "$ref"):
                at, method = top.on_line(pair.start_point[0] + 1), name.removeprefix("$ref")
                yield Provider(ROUTE, whole, at, method=method.upper(), is_described=True)


def _descriptions(top: Expression) -> Iterator[Consumer]:
    if all(each.at.file is not top.file for each in top.bindings.providers(ROUTE)):
        for each in top.bindings.provided_in(top.file, ROUTE):
            if isinstance(each, Provider) and each.exact:
                yield Consumer(ROUTE, each.key, each.at, each.method, exemption=DESCRIBED)


RULES = (
    ProvidesInFiles(ROUTE, OPENAPI_FILES, _operations),
    ConsumesInFiles(ROUTE, OPENAPI_FILES, _descriptions),
)
