"""The values that a JavaScript config spells out: strings, paths, lists and objects.

Invariant: nothing is run. What takes more than following names and joining paths is None.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from ...manifests.bundlers import HERE, PACKAGE

COMPUTED = "\0"  # the key that stands for those of an object that are not spelled out
_MOST_STEPS = 50_000  # Constants that are built from each other can double at each step.
_LONGEST = 1000  # characters of a string, and entries of a list
_FILE = f"{HERE}/config.js"
_KNOWN = {
    **dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), HERE),
    **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), _FILE),
    "process.cwd()": PACKAGE,
}
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_WRAPPERS += ("non_null_expression", "await_expression", "computed_property_name")
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
# These give the same place in another form.
_SAME_PLACE = ("fileURLToPath", "normalizePath", "normalize", "realpathSync", "slash", "freeze")


class Pattern(NamedTuple):
    """A regular expression's literal."""

    source: str


Value = str | Pattern | list["Value"] | dict[str, "Value"] | None
_Scope = dict[str, Value]  # the arguments of the function that is being followed


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _first_part(node: Node) -> Node | None:
    parts = parts_of(node)
    return parts[0] if parts else None


def all_nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


class Constants:
    def __init__(self, root: Node) -> None:
        self._steps = 0
        self._following: set[str] = set()
        self._named: dict[str, Node] = {}
        for node in all_nodes(root):
            name = text_of(node.child_by_field_name("name"))
            if node.type == "function_declaration":
                self._named.setdefault(name, node)
            elif node.type == "variable_declarator" and (held := node.child_by_field_name("value")):
                self._named.setdefault(name, held)

    def value(self, node: Node | None, scope: _Scope | None = None) -> Value:
        self._steps += 1
        if node is None or self._steps > _MOST_STEPS:
            return None
        scope = scope or {}
        if node.type in _WRAPPERS:
            return self.value(_first_part(node), scope)
        reader = _READERS.get(node.type)
        found = reader(self, node, scope) if reader else None
        return found if len(found or "") <= _LONGEST else None

    def key(self, node: Node | None, scope: _Scope | None = None) -> str | None:
        """Of a pair, or what follows a dot."""
        if node and node.type.endswith("property_identifier"):
            return text_of(node)
        found = self.value(node, scope)
        return found if isinstance(found, str) else None

    def _string(self, node: Node, scope: _Scope) -> Value:
        texts: list[Value] = []
        for part in node.named_children:
            if part.type == "template_substitution":
                texts.append(self.value(_first_part(part), scope))
            elif part.type == "escape_sequence":
                texts.append(text_of(part).removeprefix("\\"))
            else:
                texts.append(text_of(part))
        return _concatenated(texts)

    def _regex(self, node: Node, scope: _Scope) -> Value:
        return Pattern(text_of(node.child_by_field_name("pattern")))

    def _binary_expression(self, node: Node, scope: _Scope) -> Value:
        if text_of(node.child_by_field_name("operator")) != "+":
            return None
        return _concatenated([self.value(side, scope) for side in parts_of(node)])

    def _ternary_expression(self, node: Node, scope: _Scope) -> Value:
        """The condition is mostly a switch that is off, such as `process.env.MINIFY`."""
        field = node.child_by_field_name
        return self.value(field("alternative"), scope) or self.value(field("consequence"), scope)

    def _identifier(self, node: Node, scope: _Scope) -> Value:
        name = text_of(node)
        if name in scope:
            return scope[name]
        return _KNOWN.get(name) or self._follow(name, self._named.get(name), {})

    def _follow(self, name: str, node: Node | None, scope: _Scope) -> Value:
        if name in self._following:
            return None
        self._following.add(name)
        try:
            return self.value(node, scope)
        finally:
            self._following.discard(name)

    def _member_expression(self, node: Node, scope: _Scope) -> Value:
        if known := _KNOWN.get(text_of(node)):
            return known
        holder = self.value(node.child_by_field_name("object"), scope)
        name = text_of(node.child_by_field_name("property"))
        if isinstance(holder, dict):
            return holder.get(name)
        return holder if name in ("pathname", "href") else None

    def _array(self, node: Node, scope: _Scope) -> Value:
        items: list[Value] = []
        for part in parts_of(node):
            if part.type != "spread_element":
                items.append(self.value(part, scope))
            elif isinstance(more := self.value(parts_of(part)[0], scope), list):
                items += more
        return items

    def _object(self, node: Node, scope: _Scope) -> Value:
        entries: dict[str, Value] = {}
        for part in parts_of(node):
            if part.type == "spread_element":
                more = self.value(parts_of(part)[0], scope)
                if isinstance(more, dict):
                    entries |= more
                elif parts_of(part)[0].type in ("call_expression", "identifier"):
                    entries[COMPUTED] = None
            elif part.type == "shorthand_property_identifier":
                entries[text_of(part)] = self.value(part, scope)
            elif (key := self.key(part.child_by_field_name("key"), scope)) is not None:
                entries[key] = self.value(part.child_by_field_name("value"), scope)
            elif part.type == "pair":
                entries[COMPUTED] = None
        return entries

    def _new_expression(self, node: Node, scope: _Scope) -> Value:
        name = text_of(node.child_by_field_name("constructor")).rpartition(".")[2]
        match name, self._arguments(node, scope):
            case "URL", [str(relative), str(base)]:
                return posixpath.join(_folder_of(base), relative)
            case "RegExp", [str(source), *_]:
                return Pattern(source)
        return None

    def _call_expression(self, node: Node, scope: _Scope) -> Value:
        callee = text_of(node.child_by_field_name("function"))
        if known := _KNOWN.get(f"{callee}()"):
            return known
        arguments = self._arguments(node, scope)
        if (own := self._named.get(callee)) and own.type in _FUNCTIONS:
            return self._returned(callee, own, arguments)
        name, first = callee.rpartition(".")[2], arguments[0] if arguments else None
        if name in _SAME_PLACE:
            return first
        texts = [argument for argument in arguments if isinstance(argument, str)]
        if not texts or len(texts) < len(arguments):
            return None
        if callee in ("require.resolve", "import.meta.resolve"):
            return f"{HERE}/{first}" if texts[0].startswith(".") else first
        return _path_function(name, texts)

    def _arguments(self, call: Node, scope: _Scope) -> list[Value]:
        listed = call.child_by_field_name("arguments")
        found = self._array(listed, scope) if listed else None
        return found if isinstance(found, list) else []

    def _returned(self, name: str, function: Node, arguments: list[Value]) -> Value:
        """Of a helper such as `const from = (path) => resolve(__dirname, path)`."""
        lone = function.child_by_field_name("parameter")
        parameters = [lone] if lone else parts_of(function.child_by_field_name("parameters"))
        scope: _Scope = {}
        for at, parameter in enumerate(parameters):
            written = text_of(parameter.child_by_field_name("pattern") or parameter)
            if written.startswith("..."):
                scope[written.lstrip(".")] = arguments[at:]
            else:
                scope[written] = arguments[at] if at < len(arguments) else None
        body = function.child_by_field_name("body")
        if body and body.type == "statement_block":
            returns = [part for part in parts_of(body) if part.type == "return_statement"]
            body = _first_part(returns[0]) if returns else None
        return self._follow(name, body, scope)


_READERS: dict[str, Callable[[Constants, Node, _Scope], Value]] = {
    "string": Constants._string,
    "template_string": Constants._string,
    "regex": Constants._regex,
    "binary_expression": Constants._binary_expression,
    "ternary_expression": Constants._ternary_expression,
    "identifier": Constants._identifier,
    "shorthand_property_identifier": Constants._identifier,
    "member_expression": Constants._member_expression,
    "array": Constants._array,
    "object": Constants._object,
    "new_expression": Constants._new_expression,
    "call_expression": Constants._call_expression,
}


def _concatenated(values: list[Value]) -> Value:
    texts = [value for value in values if isinstance(value, str)]
    return "".join(texts) if len(texts) == len(values) else None


def _path_function(name: str, texts: list[str]) -> Value:
    """One of Node's module `path`."""
    if name == "join":
        return "/".join(texts)
    if name == "dirname":
        return _folder_of(texts[0])
    if name != "resolve":
        return None
    path = PACKAGE
    for text in texts:
        path = text if re.match(f"{HERE}|{PACKAGE}|/", text) else f"{path}/{text}"
    return path


def _folder_of(path: str) -> str:
    return HERE if path == _FILE else path.rstrip("/") + "/.."
