"""Thymeleaf: the expressions in its `th:` attributes, which are read as Java.

`th:insert="~{layout :: menu}"` is a call of `th:insert` with "layout", and `#{key}` one of `#{}`.
A link `@{/a/{b}(b=1)}` is `@link("/a/{b}", "get")`, with `{}` for each part that is computed.
"""

import re
from operator import attrgetter

from ...facts import MARKUP, MEMBER, NAME, READ, UNKNOWN
from ..common import markup
from ..common.markup import Attribute, Code, MarkupScopes, Piecewise, Tag, part_of
from ..common.masking import blank
from ..java.extractor import JavaExtractor

_PREFIX = re.compile(r"(?:th:|data-th-|layout:)(.+)")
_EXPRESSION = re.compile(rb"([$*])\{((?:'[^']*'|[^{}']|\{[^{}]*\})*+)\}")
_MESSAGE = re.compile(rb"#\{([\w.-]+)[(}]")
_LINK = re.compile(rb"\s*@\{([^(]*)")
_FRAGMENT = re.compile(rb"\s*(?:~\{)?\s*([\w/.-]+)\s*(?:::|\}|\(|$)")
_INLINE = re.compile(rb"\[[\[(]([$*#]\{.*?\})[\])]\]")
_VARIABLE = re.compile(rb"(?:^|,)\s*(\w+)\s*=(?!=)")
_SYNTAX = re.compile(rb"'[^']*'|\?[.:]|[#@]|(?<![.\w])(?:and|or|not|eq|ne|[gl][te])\b")
_IN_JAVA = {b"?.": b".", b"?:": b"+", b"#": b"$", b"@": b"$", b"not": b"!"}
_INCLUDING = ("replace", "insert", "include", "decorate")
_FIRST = ("each", "object", "with", "fragment")  # in the order in which they take effect


def _as_java(found: re.Match[bytes]) -> bytes:
    if found[0].startswith(b"'"):
        return b'"%b"' % re.sub(rb'["\\\n]', b" ", found[0][1:-1])
    return _IN_JAVA.get(found[0], b"==")


def _link_in(value: bytes) -> str:
    found = _LINK.match(_EXPRESSION.sub(b"{}", value).strip().removesuffix(b"}"))
    path = re.sub(rb"__(?=\{)|(?<=\})__|['|+\s]", b"", found[1]) if found else b""
    return path.decode("utf-8", "replace")


def _method_of(tag: Tag, word: str) -> str:
    """Empty if it is computed, or if the attribute does not say how the link is used."""
    if word != "action":
        return "get" if word in ("href", "src") else ""
    given = [each.value.text for each in tag.attributes if re.search(r"\bmethod$", each.name)]
    if not given:
        return "get"
    return given[0].decode() if given[0].isalpha() else ""


class ThymeleafExtractor(Piecewise, JavaExtractor):
    def run(self) -> None:
        source = re.sub(rb"(?s)<!--(?!/\*/).*?-->", lambda found: blank(found[0]), self.source)
        whole, scopes = Code(0, 1, source), MarkupScopes(self)
        inline = [part_of(whole, *found.span(1)) for found in _INLINE.finditer(source)]
        for each in sorted([*markup.tags(source), *inline], key=attrgetter("start")):
            scopes.reach(each.start)
            if isinstance(each, Tag):
                self.read_tag(scopes, each)
            else:
                self.read(each)

    def read_tag(self, scopes: MarkupScopes, tag: Tag) -> None:
        ours = {found[1]: each for each in tag.attributes if (found := _PREFIX.match(each.name))}
        for word in _FIRST:
            if word in ours:
                scopes.open_until(tag.end)
                self.bind(word, ours.pop(word))
        for word, attribute in ours.items():
            self.read(attribute.value)
            if link := _link_in(attribute.value.text):
                markup.use_tag(self, "@link", attribute.line, [link, _method_of(tag, word)])
            if word in _INCLUDING and (name := _FRAGMENT.match(attribute.value.text)):
                markup.use_tag(self, attribute.name, attribute.line, [name[1].decode()])

    def bind(self, word: str, attribute: Attribute) -> None:
        text, value = attribute.value.text, self.read(attribute.value)
        if word == "object":
            self.scope["*"] = value
        elif word == "with":
            names = _VARIABLE.findall(text)
            self.scope |= {name.decode(): value if len(names) == 1 else UNKNOWN for name in names}
        else:
            listed = text.partition(b":")[0] if word == "each" else text.partition(b"(")[2]
            value = self.step(self.step(value, "iterator"), "next")
            for name in re.findall(rb"\w+", listed):
                self.scope[name.decode()], value = value, UNKNOWN

    def read(self, code: Code) -> int:
        """Returns the value of its only expression."""
        for key in _MESSAGE.finditer(code.text):
            markup.use_tag(self, "#{}", part_of(code, key.start()).line, [key[1].decode()])
        values = [
            self.read_expression(part_of(code, *found.span(2)), is_selection=found[1] == b"*")
            for found in _EXPRESSION.finditer(code.text)
        ]
        return values[0] if len(values) == 1 else UNKNOWN

    def read_expression(self, code: Code, is_selection: bool) -> int:
        """A property is read through its getter, and `*{name}` is one of the `th:object`."""
        first, java = len(self.terms), code._replace(text=_SYNTAX.sub(_as_java, code.text))
        value = markup.read_expression(self, java, after=b";")
        for name, term in zip(self.names[first:], self.terms[first:], strict=True):
            if term.op == NAME and term.line and is_selection and "*" in self.scope:
                term.op, term.target = MEMBER, self.scope["*"]
            if term.line and (term.op == NAME or (term.op == MEMBER and term.role == READ)):
                term.flags |= MARKUP
            if name.startswith("$"):  # a utility object or a bean
                term.line = 0
        return value


EXTRACTOR = ThymeleafExtractor
