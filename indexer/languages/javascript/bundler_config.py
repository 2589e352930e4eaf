"""Find the aliases in the syntax tree of a bundler's, a test runner's or Babel's config."""

import re
from collections.abc import Iterator

from msgspec import msgpack
from tree_sitter import Node, Parser

from ...facts import PARTLY_PARSED, Packed
from ...manifests.bundlers import HERE, PACKAGE, ImportAlias
from ..common.grammars import load_grammar
from .constants import COMPUTED, Constants, Pattern, Value, all_nodes, parts_of, text_of

_ALIASES = ("alias", "resolveAlias", "extraNodeModules", "_moduleAliases")
# Settings that list folders in which any import is looked for.
_FOLDERS = ("modules", "modulePaths", "moduleDirectories", "root")
_UNKNOWN = ImportAlias("", [None])  # any import may be one of the aliases that a config computes


def extract(data: bytes) -> Packed:
    """Its facts are a list of ImportAlias, the first to be tried first."""
    is_json = re.match(rb"(?:\s|//.*|/\*(?s:.*?)\*/)*+\{", data)
    source = b"(%s\n)" % data if is_json else data
    root = Parser(load_grammar("typescript")).parse(source).root_node
    aliases = _Config(root).aliases()
    problem = PARTLY_PARSED if root.has_error else ""
    return Packed(msgpack.encode(aliases), [], [], problem=problem)


class _Config:
    def __init__(self, root: Node) -> None:
        self._constants = Constants(root)
        self._settings = [pair for node in all_nodes(root) for pair in self._settings_in(node)]
        given = [value for name, value in self._settings if name == "rootDir"]
        self._jest_root = HERE
        if given and isinstance(given[0], str):
            self._jest_root = given[0] if given[0].startswith("<") else f"{HERE}/{given[0]}"

    def aliases(self) -> list[ImportAlias]:
        named: list[ImportAlias] = []
        folders: list[ImportAlias] = []
        for name, value in self._settings:
            if name in _ALIASES:
                named += self._aliases(value)
            elif name == "moduleNameMapper" and isinstance(value, dict):
                named += [_by_pattern(key, self._targets(to)) for key, to in value.items()]
            elif name in _FOLDERS and isinstance(value, list):
                for folder in filter(None, self._targets(value)):
                    start = "" if folder.startswith("<") else f"{PACKAGE}/"
                    folders.append(ImportAlias("^", [f"{start}{folder}/$'"]))
        return named + folders

    def _settings_in(self, node: Node) -> Iterator[tuple[str, Value]]:
        """The settings that concern us which this node gives a value, or adds to."""
        field, constants = node.child_by_field_name, self._constants
        wanted = (*_ALIASES, *_FOLDERS, "moduleNameMapper", "rootDir")
        if node.type == "pair" and (name := constants.key(field("key"))) in wanted:
            yield name, constants.value(field("value"))
        elif node.type == "shorthand_property_identifier" and text_of(node) in wanted:
            yield text_of(node), constants.value(node)
        elif node.type == "assignment_expression":
            holder, key = self._split(field("left"))
            if key in wanted:
                yield key, constants.value(field("right"))
            elif key and (name := self._split(holder)[1]) in _ALIASES:
                yield name, {key: constants.value(field("right"))}
        elif node.type == "call_expression":
            yield from self._settings_in_call(field("function"), parts_of(field("arguments")))

    def _settings_in_call(
        self, callee: Node | None, arguments: list[Node]
    ) -> Iterator[tuple[str, Value]]:
        holder, method = self._split(callee)
        if method == "assign" and arguments and self._split(arguments[0])[1] in _ALIASES:
            yield from (("alias", self._constants.value(more)) for more in arguments[1:])
        elif method == "set" and len(arguments) == 2 and re.search(r"\.alias\b", text_of(holder)):
            key, target = map(self._constants.value, arguments)  # webpack-chain
            yield "alias", [{"find": key, "replacement": target}]
        elif method in ("push", "unshift") and (name := self._split(holder)[1]):
            if name in (*_ALIASES, *_FOLDERS):
                yield name, [self._constants.value(item) for item in arguments]
        elif text_of(callee) in ("alias", "addWebpackAlias") and arguments:
            options = self._constants.value(arguments[0])  # Rollup's plugin takes `entries`.
            yield "alias", options.get("entries", options) if isinstance(options, dict) else options

    def _split(self, node: Node | None) -> tuple[Node | None, str | None]:
        """`a.b` and `a["b"]` as the node `a` and the name "b"."""
        if not node or node.type not in ("member_expression", "subscript_expression"):
            return None, None
        field = node.child_by_field_name
        return field("object"), self._constants.key(field("property") or field("index"))

    def _aliases(self, value: Value) -> Iterator[ImportAlias]:
        """From an object, or from a list as Vite and webpack have it."""
        if value is None:
            yield _UNKNOWN
        if isinstance(value, dict):
            yield from (_by_name(key, self._targets(target)) for key, target in value.items())
        for entry in value if isinstance(value, list) else ():
            if isinstance(entry, dict):
                key = entry.get("find", entry.get("name"))
                targets = self._targets(entry.get("replacement", entry.get("alias")))
                if isinstance(key, Pattern):
                    yield _by_pattern(key.source, [one and f"$`{one}$'" for one in targets])
                elif isinstance(key, str):
                    yield _by_name(key, targets)

    def _targets(self, value: Value) -> list[str | None]:
        targets: list[str | None] = []
        for target in value if isinstance(value, list) else [value]:
            if not isinstance(target, str):
                targets.append(None)
            elif target.startswith((".", "/")):
                targets.append(f"{PACKAGE}/{target}")
            else:
                targets.append(target.replace("<rootDir>", self._jest_root + "/"))
        return targets


def _by_name(key: str, targets: list[str | None]) -> ImportAlias:
    """A name stands for itself and all below it, unless it ends in `$` or has a `*`."""
    if key == COMPUTED:
        return _UNKNOWN
    if key.startswith("^"):  # Babel's module-resolver, whose groups are written \1
        return _by_pattern(key, [one and re.sub(r"\\(\d)", r"$\1", one) for one in targets])
    if "*" in key:
        pattern = re.escape(key).replace(r"\*", "(.*)", 1)
        return ImportAlias(f"^{pattern}$", [one and one.replace("*", "$1") for one in targets])
    if key.endswith("$") and len(key) > 1:
        return ImportAlias(f"^{re.escape(key[:-1])}$", targets, key[:-1])
    if key.endswith("/"):
        return ImportAlias(f"^{re.escape(key)}", [one and f"{one}/$'" for one in targets])
    return ImportAlias(f"^{re.escape(key)}(?=/|$)", [one and f"{one}$'" for one in targets], key)


def _by_pattern(source: str, targets: list[str | None]) -> ImportAlias:
    if source == COMPUTED:
        return _UNKNOWN
    plain = re.fullmatch(r"\^?((?:[\w@~#/-]|\\\W)+)\$?", source)
    return ImportAlias(source, targets, plain[1].replace("\\", "") if plain else "")
