"""Vue and Svelte files: their scripts and their markup, each on its own lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...facts import IMPORT, MODULE, TOP, UNKNOWN, Definition
from ..common.markup import Code, parsed
from ..common.masking import line_ends
from ..typescript.patterns import bind_pattern
from .extractor import JavaScriptExtractor

_OPENING = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(script|style)(?![\w-])((?:"[^"]*+"|'[^']*+'|[^<>"']++){0,200}+)>""",
    re.DOTALL,
)
_NO_CODE = re.compile(rb"""\btype\s*=\s*["']?[\w/+-]*(?:json|template|html)""")


class _Element(NamedTuple):
    start: int
    end: int
    code: slice  # empty unless it is a script


def _blocks(source: bytes) -> Iterator[_Element]:
    """Scripts, styles and comments. A tag that is never closed is taken for markup."""
    end, unclosed = 0, set[bytes]()
    while found := _OPENING.search(source, end):
        (start, end), tag = found.span(), found[1]
        if not tag or found[2].endswith(b"/"):
            yield _Element(start, end, slice(end, end))
        elif tag not in unclosed and (close := re.compile(rb"</%b\s*>" % tag).search(source, end)):
            is_code = tag == b"script" and not _NO_CODE.search(found[2])
            yield _Element(start, close.end(), slice(end, close.start() if is_code else end))
            end = close.end()
        else:
            unclosed.add(tag)


class ComponentExtractor(JavaScriptExtractor):
    def __init__(self, source: bytes) -> None:
        scripts: list[bytes] = []
        markup: list[bytes] = []
        end = 0
        for block in _blocks(source):
            markup += [source[end : block.start], line_ends(source[block.start : block.end])]
            before, after = source[end : block.code.start], source[block.code.stop : block.end]
            scripts += [line_ends(before), source[block.code], line_ends(after)]
            end = block.end
        super().__init__(b" ".join(scripts))
        self.markup = b"".join([*markup, source[end:]])
        self.is_module = True
        self.declared: set[str] = set()

    def run(self) -> None:
        super().run()
        imported = {found.alias for found in self.imports if found.owner == TOP}
        if "default" not in imported and self.child(TOP, "default") is None:
            instance = self.site(MODULE, "", 0, IMPORT)  # it has what the file exports
            self.definitions.append(Definition("default", "function", 1, 1, 1, value=instance))
        self.declared = imported | {d.name for d in self.definitions if d.parent == TOP}


def bind_variables(walk: ComponentExtractor, code: Code, value: int = UNKNOWN) -> None:
    """The variables of markup are written like parameters, and the first gets the value."""
    with parsed(walk, code, b"function f(", b") {}") as root:
        function = walk.first_part(root)
        for item in walk.parts(function and function.child_by_field_name("parameters")):
            if pattern := item.child_by_field_name("pattern"):
                declared = walk.visit(item.child_by_field_name("type"))
                bind_pattern(walk, pattern, declared or value, item)
            value = UNKNOWN
