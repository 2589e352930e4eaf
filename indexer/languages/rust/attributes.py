"""Rust: the functions and types that an attribute names, as in `#[serde(default = "port")]`."""

import re

from tree_sitter import Node

from ...facts import CALL, CLASS_OF, GUARDED, MEMBER, NAME, READ, SELF, SPREAD, TYPE
from .extractor import RustExtractor
from .paths import module_of_keyword

_PATH = r"[A-Za-z_]\w*(?:::\w+)*"
_SETTING = re.compile(rf'(\w+)\s*=\s*(?:"({_PATH})"|({_PATH})(?![\w"!#])(\()?)|"(?:[^"\\]|\\.)*"')
# The keys whose string is code. Any other string is text.
_FUNCTIONS = ("default", "getter", "function", "custom", "skip_serializing_if")
_TYPES = ("from", "try_from", "into")
_WITHOUT_CODE = ("cfg", "doc", "path", "deprecated", "instrument", "allow", "expect")


def read_attribute(walk: RustExtractor, attribute: Node) -> None:
    text, row = walk.text(attribute), attribute.start_point[0] + 1
    if "=" not in text or walk.attribute_name(attribute) in _WITHOUT_CODE:
        return
    for found in _SETTING.finditer(text):
        key, quoted, bare, is_called = found.groups("")
        line = row + text.count("\n", 0, found.end())
        if bare and bare not in ("true", "false"):  # The macro may give a word its own meaning.
            site = _use(walk, bare, line, CALL if is_called else READ)
            walk.terms[site].flags |= GUARDED | SPREAD
        elif quoted and key == "with":  # a module with these two functions
            for function in ("serialize", "deserialize"):
                walk.terms[_use(walk, f"{quoted}::{function}", line, READ)].flags |= GUARDED
        elif quoted and (key in _FUNCTIONS or key.endswith("_with")):
            _use(walk, quoted, line, READ)
        elif quoted and key in _TYPES:
            _use(walk, quoted, line, TYPE)


def _use(walk: RustExtractor, path: str, line: int, role: int) -> int:
    *qualifiers, name = path.split("::")
    outer = 0
    for word in qualifiers:
        if word == "Self":
            outer = walk.term(SELF)
        elif not outer and word in ("crate", "self", "super"):
            outer = module_of_keyword(walk, word)
        else:
            outer = walk.site(MEMBER if outer else NAME, word, line, TYPE, outer)
    if qualifiers and qualifiers[-1][0].isupper():
        outer = walk.term(CLASS_OF, outer)
    return walk.site(MEMBER if outer else NAME, name, line, role, outer)
