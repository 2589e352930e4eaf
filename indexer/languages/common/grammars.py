"""Load a tree-sitter grammar, and number its kinds of node."""

import os
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

from tree_sitter import Language

KIND_IDS = 1 << 16  # an ERROR node has the last one
# Their makers' wheels read newer syntax than the pack does. Each with the function that gives it.
_OWN_WHEELS = {"swift": "language", "php": "language_php"}


def load_grammar(name: str) -> Language:
    """A package's own import costs as much as parsing ten files, so its binding is loaded alone."""
    if name in _OWN_WHEELS and (binding := _alone(f"tree_sitter_{name}", "", "_binding")):
        return Language(getattr(binding, _OWN_WHEELS[name])())
    if binding := _alone("tree_sitter_language_pack", "bindings", name):
        return Language(binding.language())
    from tree_sitter_language_pack import get_language  # It has some from other packages.

    return get_language(name)  # pyright: ignore[reportArgumentType]


def _alone(package: str, folder: str, module: str) -> ModuleType | None:
    found = find_spec(package)
    if not (found and found.origin):
        return None
    # Loading registers this name. A bare `html` or `json` would hide the standard library's.
    name = ".".join(filter(None, [package, folder, module]))
    spec = PathFinder.find_spec(name, [os.path.join(os.path.dirname(found.origin), folder)])
    return spec and module_from_spec(spec)


def kind_ids(grammar: Language) -> dict[str, list[int]]:
    """Of each named kind. Aliases give one kind several."""
    ids = {"ERROR": [KIND_IDS - 1]}
    for number in range(grammar.node_kind_count):
        if grammar.node_kind_is_named(number):
            ids.setdefault(grammar.node_kind_for_id(number) or "", []).append(number)
    return ids
