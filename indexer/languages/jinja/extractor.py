"""Jinja and Django templates, whose tags look alike and may both end in `.html`.

A macro is a function, and an imported template is a module. Any other tag that is no control flow
is a call: `{% url "home" page=2 %}` is `url("home", page=2)`.
"""

import re
from collections.abc import Callable

from ...facts import (
    GUARDED,
    IMPORT,
    MARKUP,
    MEMBER,
    NAME,
    OPTIONAL,
    REST,
    REST_KEYWORDS,
    TOP,
    UNKNOWN,
    Definition,
    Parameter,
)
from ..common import markup
from ..common.lines import LineCounter
from ..common.markup import STRING, Code, Piecewise, part_of
from ..python.expressions import element_of
from ..python.extractor import PythonExtractor
from .expressions import read

_TAG = re.compile(
    rb"\{#.*?#\}|\{%[-+]?\s*(?P<skipped>raw|verbatim|comment)\b.*?\{%[-+]?\s*end(?P=skipped)\b"
    rb"|\{\{[-+]?(?P<value>(?:(?!\{\{).)*?)[-+]?\}\}(?!\})"
    rb"|\{%[-+]?\s*(?P<word>\w+)(?P<rest>(?:(?!\{%).)*?)[-+]?%\}",
    re.DOTALL,
)
_ARGUMENT = re.compile(rb"(?:(\w+)\s*=(?!=)\s*)?((?:%b|\([^()]*\)|[^\s,])+)" % STRING)
_LOOP = re.compile(rb"(.*?)\sin\b(.*?)(?:\s(?:reversed|recursive)\s*)?(?:\sif\s(.*))?$", re.DOTALL)
_IMPORT = re.compile(rb"(.*?)\s(?:import|as)\s(.*?)(?:\swith(?:out)?\s+context)?\s*$", re.DOTALL)
_MODIFIERS = re.compile(rb"\s(?:ignore\s+missing|with(?:out)?\s+context|with\s|only\s*$)")
_KEYWORDS = (b"with", b"only", b"and", b"count", b"trimmed", b"silent", b"context", b"noop")
_WITHOUT_CODE = ("block", "else", "empty", "autoescape", "templatetag", "spaceless", "plural")
_ASSIGNING = ("with", "blocktrans", "blocktranslate")
_SCOPES = ("for", "call", *_ASSIGNING)
_IMPLICIT = ("loop", "forloop", "block", "super", "self", "caller", "varargs", "kwargs")


def _words(text: bytes) -> list[str]:
    return re.findall(r"\w+", text.decode("utf-8", "replace"))


class JinjaExtractor(Piecewise, PythonExtractor):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.scope = dict.fromkeys(_IMPLICIT, UNKNOWN)
        self.outer_scopes: list[dict[str, int]] = []

    def run(self) -> None:
        lines = LineCounter(self.source)
        for tag in _TAG.finditer(self.source):
            part = "rest" if tag["word"] else "value"
            if (start := tag.start(part)) >= 0:
                code = Code(start, lines.line_at(start), tag[part])
                self.read_tag((tag["word"] or b"print").decode(), code)
        own = {each.name for each in self.definitions} | {each.alias for each in self.imports}
        for name, term in zip(self.names, self.terms, strict=True):
            if term.op == NAME and term.line and name not in own:
                term.flags |= MARKUP

    def read_tag(self, word: str, code: Code) -> None:
        if word in _SCOPES or word == "macro":
            self.outer_scopes.append(self.scope)
            self.scope = self.scope.copy()
        if reader := _READERS.get(word):
            reader(self, word, code)
        elif word.startswith("end"):
            self.end(word.removeprefix("end"), code)
        elif word not in _WITHOUT_CODE:
            self.read_call(word, code)

    def end(self, word: str, code: Code) -> None:
        if (word in _SCOPES or word == "macro") and self.outer_scopes:
            self.scope = self.outer_scopes.pop()
        if word == "macro" and self.owner != TOP:
            macro = self.definitions[self.owner]
            macro.end, self.owner = code.line, macro.parent
            body = _words(b" ".join(self.source.split(b"\n")[macro.line - 1 : macro.end]))
            for name, flag in (("varargs", REST), ("kwargs", REST_KEYWORDS)):
                if name in body:
                    macro.parameters += (Parameter(name, flags=flag),)

    def read_value(self, word: str, code: Code) -> None:
        read(self, code)

    def read_arguments(self, code: Code) -> tuple[list[int], dict[str, int]]:
        """Django's, which spaces separate. `value as name` also gives a variable."""
        values: list[int] = []
        named: dict[str, int] = {}
        is_target = False
        for found in _ARGUMENT.finditer(code.text):
            if is_target:
                self.scope[found[2].decode("utf-8", "replace")] = values[-1] if values else UNKNOWN
            elif found[1]:
                named[found[1].decode()] = read(self, part_of(code, *found.span(2)))
            elif found[2] not in (b"as", *_KEYWORDS):
                values.append(read(self, part_of(code, *found.span(2))))
            is_target = found[0] == b"as"
        return values, named

    def call(self, word: str, line: int, values: list[int], named: dict[str, int]) -> int:
        term = self.terms[call := markup.use_tag(self, word, line, ())]
        term.arguments, term.keywords = (*values, *named.values()), tuple(named)
        return call

    def read_call(self, word: str, code: Code) -> None:
        arguments, *target = re.split(rb"\sas\s+(?=\w+(?:\s+silent)?\s*$)", code.text)
        call = self.call(word, code.line, *self.read_arguments(code._replace(text=arguments)))
        self.scope |= dict.fromkeys(_words(b"".join(target)), call)

    def read_with(self, word: str, code: Code) -> None:
        named = self.read_arguments(code)[1]
        self.scope |= named

    def read_set(self, word: str, code: Code) -> None:
        target = code.text.partition(b"=")[0]
        value = read(self, part_of(code, len(target) + 1))
        if b"." not in target:
            names = _words(target.partition(b"|")[0])
            self.scope |= dict.fromkeys(names, value if len(names) == 1 else UNKNOWN)

    def read_loop(self, word: str, code: Code) -> None:
        if not (parts := _LOOP.match(code.text)):
            return
        element = element_of(self, read(self, part_of(code, *parts.span(2))))
        names = _words(parts[1])
        for position, name in enumerate(names):
            self.scope[name] = element if len(names) == 1 else self.item(element, position)
        if parts[3]:
            read(self, part_of(code, *parts.span(3)))

    def read_macro(self, word: str, code: Code) -> None:
        """An argument that a call leaves out is undefined, and no error."""
        name, _, listed = code.text.partition(b"(")
        parameters = self.bind_parameters(code._replace(text=b"(" + listed))
        line = code.line
        macro = Definition("".join(_words(name)), "function", line, line, line, self.owner)
        macro.parameters = tuple([Parameter(each, flags=OPTIONAL) for each in parameters])
        self.definitions.append(macro)
        self.owner = len(self.definitions) - 1

    def bind_parameters(self, code: Code) -> list[str]:
        with markup.parsed(self, code, b"def f", b": pass") as root:
            function = self.first_part(root)
            items = self.parts(function and function.child_by_field_name("parameters"))
            names = [self.text(item.child_by_field_name("name") or item) for item in items]
        self.scope |= dict.fromkeys(names, UNKNOWN)
        return names

    def read_call_block(self, word: str, code: Code) -> None:
        """`{% call(row) table(rows) %}`"""
        start = len(code.text) - len(code.text.lstrip())
        end = markup.closing(code.text, start) if code.text.startswith(b"(", start) else 0
        read(self, part_of(code, end))
        self.bind_parameters(part_of(code, 0, end))

    def read_include(self, word: str, code: Code) -> None:
        modifier = _MODIFIERS.search(code.text)
        end = modifier.start() if modifier else len(code.text)
        template = read(self, part_of(code, 0, end))
        rest = part_of(code, end)
        # An included template sees the variables around the tag.
        named = {name: value for name, value in self.scope.items() if name not in _IMPLICIT}
        named |= self.read_arguments(rest)[1] if b"=" in rest.text else {}
        call = self.call(word, code.line, [template], named)
        if b"missing" in rest.text.split()[:2]:
            self.terms[call].flags |= GUARDED

    def read_import(self, word: str, code: Code) -> None:
        if not (parts := _IMPORT.match(code.text)):
            return
        template = read(self, part_of(code, *parts.span(1)))
        self.call(word, code.line, [template], {})
        module = markup.supplied(self, word, 0, IMPORT, template)
        owner, self.owner = self.owner, TOP
        for item in re.finditer(rb"(\w+)(?:\s+as\s+(\w+))?", parts[2]):
            line, value = part_of(code, parts.start(2) + item.start()).line, module
            if word == "from":
                value = self.site(MEMBER, item[1].decode(), line, IMPORT, module)
            self.add_import((item[2] or item[1]).decode(), value)
        self.owner = owner

    def read_load(self, word: str, code: Code) -> None:
        for library in code.text.rpartition(b" from ")[2].decode("utf-8", "replace").split():
            markup.use_tag(self, word, code.line, [library])

    def read_filter_block(self, word: str, code: Code) -> None:
        read(self, code._replace(text=b"''|" + code.text.lstrip(b" ")))


_READERS: dict[str, Callable[[JinjaExtractor, str, Code], None]] = {
    **dict.fromkeys(("print", "if", "elif", "do"), JinjaExtractor.read_value),
    **dict.fromkeys(_ASSIGNING, JinjaExtractor.read_with),
    **dict.fromkeys(("include", "extends"), JinjaExtractor.read_include),
    **dict.fromkeys(("import", "from"), JinjaExtractor.read_import),
    "set": JinjaExtractor.read_set,
    "for": JinjaExtractor.read_loop,
    "macro": JinjaExtractor.read_macro,
    "call": JinjaExtractor.read_call_block,
    "load": JinjaExtractor.read_load,
    "filter": JinjaExtractor.read_filter_block,
}

EXTRACTOR = JinjaExtractor
