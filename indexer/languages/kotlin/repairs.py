"""Respell the Kotlin that the grammar misreads. Every name stays on its line."""

import re

from ..common.masking import line_ends
from ..common.respelling import Respelling

NO_BASE = "_"

_GENERIC_CALL = re.compile(rb"(\b[a-z]\w*<[\w.?*, <>]{1,200}>)(?= ?\{)")
_BINARY = re.compile(rb"\b0b[01_]+")
_LATE_CONSTRUCTOR = re.compile(
    rb"(\bclass \w+(?:<(?:(?!class )[^\n])*>)?)[ \t]*"
    rb"(\n(?:\s|@[\w.:]+(?:\([^()]*\))?|//.*|/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/)*+)"
    rb"((?:private |internal |public |protected |actual )*constructor\()"
)
_ARGUMENTS = rb"\((?:[^()]++|\([^()]*+\)){0,200}+\)"
_DELEGATE = re.compile(
    rb"va[lr] [^\n:=]{0,200}(?::[^\n:=]{0,200})? by "  # a property's, which may take a lambda
    rb"|(?P<base> by (?<=[\w>] by )(?!lazy)(?:[\w.!<>]++|%s){1,20}+)(?= *\{)" % _ARGUMENTS
)
_ANNOTATED = re.compile(
    rb"^(?:@(?!file:)[\w.:]++(?:%s)?(?:\s|//.*+){1,200}+){1,20}+(?:[a-z]++ ){0,6}?"
    rb"(?:class|fun|interface|object|typealias|va[lr]) " % _ARGUMENTS,
    re.MULTILINE,
)
_GUARDED = rb"\n[ \t]*+(?:!?is [\w.<>*]++|else) "
RESPELLINGS = (
    Respelling(rb"\.\.(<)"),
    Respelling(rb"\b(actual) va[lr] "),
    Respelling(rb'(?<!\$)(\$\$++)"'),
    Respelling(rb"\n[ \t]*+(context\(\w+:[^\n\"]{0,300}\))(?=\n)"),
    Respelling(rb"\b(context\(\w++:[^\n\"()]{0,300}+\)) (?=[a-z])", b"final"),
    Respelling(rb"@(all):", b"get"),
    Respelling(rb"\bva[lr] \w++:[^\n=]{1,200}+(\n[ \t]++field =)", lambda text: b"=\n"),
    # The last member of a body that stands on one line.
    Respelling(
        rb"\b(?:class|object|interface)\b[^\n{}]{0,300}+\{[^\n]{1,300}[^;{\s]( )\}(?=[),]?\n)", b";"
    ),
    Respelling(rb"\w(<[\w*?, .]{1,200}+>)::"),
    Respelling(rb"(\n[ \t]*+(?:as\??|where) )", lambda text: b" %s\n" % text.strip()),
    # The conditions of `when`: a range, a closing comma, and a guard.
    Respelling(rb"\n[ \t]*+(!?in) (?=.{0,200}->)"),
    Respelling(rb"(,)(?=(?:\s|//.{0,200}+\n){1,200}+->)"),
    Respelling(_GUARDED + rb"(if) (?=.{1,200}->)", b"->"),
    Respelling(_GUARDED + rb"if .{1,200}?(->)", b"?:"),
    Respelling(rb"\n[ \t]*+(else)(?: if .{1,200}?)? ?->", b"true"),  # or an `if` before takes it
    # Names that it takes for keywords.
    Respelling(
        rb"\b((?:abstract|annotation|const|enum|external|final|infix|inline|internal|open|operator"
        rb"|override|private|protected|public|sealed)(?=[.(?]| =)|in(?=[\d_])|(?<=!)i[ns](?=\w))",
        bytes.capitalize,
    ),
)


def readable(source: bytes) -> bytes:
    """Without this, `f<T> {` is a comparison, `by x {` a call, and `@A open class B` an infix."""
    if b"> {" in source or b">{" in source:
        source = _GENERIC_CALL.sub(rb"\1()", source)
    if b"constructor(" in source:
        source = _LATE_CONSTRUCTOR.sub(
            lambda found: b"%s %s" % (found[1], found[3]) + line_ends(found[2]), source
        )
    if b" by " in source:
        source = _DELEGATE.sub(_with_further_base, source)
    if b"@" in source:  # No expression starts with a modifier.
        source = _ANNOTATED.sub(rb"final \g<0>", source)
    return _BINARY.sub(b"0", source) if b"0b" in source else source


def _with_further_base(found: re.Match[bytes]) -> bytes:
    """After one more base, the class's body cannot be taken for a lambda of the delegate."""
    return found[0] + f", {NO_BASE}".encode() if found["base"] else found[0]
