"""Load a tree-sitter grammar, and number its kinds of node."""

import os
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language

KIND_IDS = 1 << 16  # an ERROR node has the last one


def load_grammar(name: str) -> Language:
    """The pack's own import costs as much as parsing ten files, so its module is loaded alone."""
    pack = find_spec("tree_sitter_language_pack")
    folders = (
        [os.path.join(os.path.dirname(pack.origin), "bindings")] if pack and pack.origin else []
    )
    if binding := PathFinder.find_spec(name, folders):
        return Language(module_from_spec(binding).language())
    from tree_sitter_language_pack import get_language  # It has some from other packages.

    return get_language(name)  # pyright: ignore[reportArgumentType]


def kind_ids(grammar: Language) -> dict[str, list[int]]:
    """Of each named kind. Aliases give one kind several."""
    ids = {"ERROR": [KIND_IDS - 1]}
    for number in range(grammar.node_kind_count):
        if grammar.node_kind_is_named(number):
            ids.setdefault(grammar.node_kind_for_id(number) or "", []).append(number)
    return ids
