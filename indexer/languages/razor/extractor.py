"""Razor: the C# after each `@`, and the tags that name components, partials and properties.

A file is one nameless class, which has the members of its `@code` and inherits its code-behind.
`<partial name="x">` is the call `partial("x")`, and `<Card>` is a MARKUP name that is constructed.
A link is a call too: `asp-action(action, controller)`, `asp-page(page)` or `asp-route(name)`.
"""

import re

from ...facts import CONSTRUCT, INHERIT, TOP, TYPE, UNKNOWN, Definition
from ..common import markup
from ..common.markup import Code, Piecewise, Tag, part_of
from ..common.masking import blank
from ..csharp.expressions import element_of
from ..csharp.extractor import CSharpExtractor

_DIRECTIVE = re.compile(
    rb"(?m)^[ \t]*@(using(?!\s*\()|namespace|model|inherits|inject|page|layout|implements"
    rb"|attribute|typeparam|rendermode|addTagHelper)\b[ \t]*(.*?);?[ \t]*$"
)
# Inside a block's braces, a statement needs no `@`.
_TRANSITION = re.compile(
    rb"(?m)@@|(?:(?<!\w)@|^[ \t}]*(?:else\s+)?)(?P<word>if|foreach|for|while|switch|using)\s*(?=\()"
    rb"|(?<!\w)@(?P<members>code|functions)\s*(?=\{)|@(?=(?P<bracket>[({]))"
    rb"|^[ \t]*(?P<declaration>var\s+\w+\s*=.*;)"
    rb"|(?<!\w)@(?P<name>(?:await\s+)?[A-Za-z_]\w*+)(?![=:-])"
)
_MEMBER = re.compile(rb"[?!]?\.[A-Za-z_]\w*")
_MARKUP_LINE = re.compile(rb"(?m)^[ \t]*(?:<|@).*")
_NOT_RAZOR = re.compile(rb"(?is)<(script|style)\b.*?</\1")
_PROPERTY_PATHS = ("asp-for", "asp-validation-for")
_LINKS = ("asp-action", "asp-page", "asp-route")
_HANDLER = re.compile(r"@(?:on\w+|bind(?:-\w+)?|ref)")


class RazorExtractor(Piecewise, CSharpExtractor):
    def run(self) -> None:
        text = re.sub(rb"(?s)@\*.*?\*@", lambda found: blank(found[0]), self.unmasked)
        whole, end = Code(0, 1, text), text.count(b"\n")
        self.definitions.append(own := Definition("", "class", 1, 1, end, TOP))
        for found in _DIRECTIVE.finditer(text):
            self.read_directive(found[1].decode(), part_of(whole, *found.span(2)))
        own.bases = own.bases or (markup.supplied(self, "this", 0, INHERIT),)
        self.owner = 0
        masked = self.read_code(_DIRECTIVE.sub(lambda found: blank(found[0]), text))
        for tag in markup.tags(masked):
            self.read_tag(tag)

    def read_directive(self, word: str, code: Code) -> None:
        if word in ("using", "namespace"):
            markup.read_statements(self, code, b"using ", b";")
        elif word == "model":
            self.scope["Model"] = self.read_type(code)
        elif word == "inherits":
            self.definitions[0].bases = (self.read_type(code),)
        elif word == "inject":
            written, _, name = code.text.rpartition(b" ")
            self.scope[name.decode("utf-8", "replace")] = self.read_type(
                code._replace(text=written)
            )

    def read_type(self, code: Code) -> int:
        with markup.parsed(self, code, b"class C { ", b" f; }") as root:
            body = None if root.has_error else root.named_children[0].child_by_field_name("body")
            declaration = self.first_part(self.first_part(body))
            return self.visit_as(declaration and declaration.child_by_field_name("type"), TYPE)

    def read_code(self, text: bytes) -> bytes:
        """Returns the markup without it."""
        whole, masked, at = Code(0, 1, text), bytearray(text), 0
        scripts = [range(*found.span()) for found in _NOT_RAZOR.finditer(text)]
        while found := _TRANSITION.search(text, at):
            at = found.end()
            if not found.lastgroup or (b"@" not in found[0] and any(at in s for s in scripts)):
                continue
            start = found.start(found.lastgroup)
            if found["bracket"] == b"{":  # Its lines of markup are met later.
                block = part_of(whole, start, markup.closing(text, at))
                code = _MARKUP_LINE.sub(lambda line: blank(line[0]), block.text[1:-1])
                self.read_statements(block._replace(text=code))
                text = text[:at] + _only_markup(block.text) + text[at + len(block.text) :]
                continue
            if not found["declaration"]:
                at = _chain_end(text, at) if found["name"] else markup.closing(text, at) or at
            self.read_piece(found.lastgroup, part_of(whole, start, at))
            masked[found.start() : at] = re.sub(rb"[^\n]", b"@", text[found.start() : at])
        return bytes(masked)

    def read_piece(self, kind: str, code: Code) -> None:
        if kind == "members":
            members = part_of(code, code.text.index(b"{")) if b"{" in code.text else code
            with markup.parsed(self, members, b"class C ") as root:
                holder = self.first_part(root)
                local, self.local = self.local, False
                self.visit_parts(holder and holder.child_by_field_name("body"))
                self.local = local
        elif loop := re.match(rb"(?s)foreach\s*\(.*?(\w+)\s+in\s(.*)\)", code.text):
            items = self.read_value(part_of(code, *loop.span(2)))
            self.scope[loop[1].decode()] = element_of(self, items)
        elif kind in ("word", "declaration"):
            self.read_statements(code, b"{}")
        else:
            self.read_value(code)

    def read_statements(self, code: Code, after: bytes = b"") -> None:
        self.local = True
        markup.read_statements(self, code, after=after)

    def read_value(self, code: Code) -> int:
        with markup.parsed(self, code, b"return ", b"\n;") as root:
            if root.has_error:
                return self.descend(root)
            return self.visit(self.first_part(self.first_part(self.first_part(root))))

    def read_tag(self, tag: Tag) -> None:
        is_component = tag.name[:1].isupper() and not tag.name.isupper()
        call = markup.supplied(self, tag.name, tag.line, CONSTRUCT) if is_component else UNKNOWN
        for name, line, value in tag.attributes:
            if call and (prop := name.removeprefix("@bind-")).isidentifier():
                markup.pass_attribute(self, call, prop, line)
            if value.text.startswith(b"@"):  # It held code, which was read.
                continue
            if name in _PROPERTY_PATHS:
                self.read_value(value._replace(text=b"Model." + value.text))
            elif name == "asp-items" or _HANDLER.fullmatch(name):
                self.read_value(value)
            elif (tag.name, name) == ("partial", "name"):
                markup.use_tag(self, "partial", line, [value.text.decode("utf-8", "replace")])
            elif name in _LINKS:
                given = [each.value for each in tag.attributes if each.name == "asp-controller"]
                texts = [each.text.decode("utf-8", "replace") for each in (value, *given)]
                markup.use_tag(self, name, line, texts)


def _only_markup(block: bytes) -> bytes:
    lines = block.split(b"\n")
    return b"\n".join([line if _MARKUP_LINE.match(line) else blank(line) for line in lines])


def _chain_end(text: bytes, at: int) -> int:
    """An implicit expression goes on with members, calls and subscripts."""
    while True:
        if member := _MEMBER.match(text, at):
            at = member.end()
        elif text[at : at + 1] in (b"(", b"[") and (end := markup.closing(text, at)):
            at = end
        else:
            return at


EXTRACTOR = RazorExtractor
