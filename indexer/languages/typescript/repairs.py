"""Rewrite the TypeScript that the grammar misreads. Every name stays on its line."""

import re

from ..common.masking import DOC_COMMENT, line_ends
from ..common.respelling import Respelling

_DOC_COMMENT = re.compile(rb"\n[ \t]*+" + DOC_COMMENT)
# The grammar knows no variance: `interface Box<in out T>`.
_VARIANCE = re.compile(rb"([<,]\s*)(?:in out|in|out) (?=\w+\s*(?:[,>=]|extends\b))")
# It takes a generic call signature on a new line for the type arguments of the line before,
# and a member such as `in_use` for the operator.
_SIGNATURE = re.compile(rb"\n[ \t]+(?=<\s*\w|in[_\d]\w*\??:)")
_TYPE_END = re.compile(rb"""[\w\])}"'`](?<!extends)|(?<!=)>""")
# Nor does it know escapes in a template literal type.
_ESCAPED_BACKTICK = re.compile(rb"\\(?<!\\\\)`")
# Or a module as a call's type argument.
_MODULE_TYPE = re.compile(rb"<\s*+typeof import\([^()\n]*\)\s*+>(?=\()")
_MOST_COMMENT_LINES = 1000


def _without_comment(found: re.Match[bytes]) -> bytes:
    return line_ends(found[0]) if found["closed"] else found[0]


def _separated(indent: re.Match[bytes]) -> bytes:
    """Put a semicolon before such a line, if the code above it ends in a type."""
    source, end = indent.string, indent.start()
    for _ in range(_MOST_COMMENT_LINES):
        start = source.rfind(b"\n", 0, max(end, 0)) + 1
        if code := source[start:end].partition(b"//")[0].rstrip():
            return b"\n;" if _TYPE_END.match(code, len(code) - 1) else indent[0]
        end = start - 1
    return indent[0]


def readable(source: bytes) -> bytes:
    """Columns move, lines stay. Doc comments go because they are slow to parse."""
    source = _DOC_COMMENT.sub(_without_comment, source)
    if b"out " in source or b"<in " in source or b", in " in source:
        source = _VARIANCE.sub(rb"\1", source)
    source = source.replace(b"export type *", b"export *")
    source = _MODULE_TYPE.sub(lambda found: line_ends(found[0]), source)
    if b"\\`" in source:
        source = _ESCAPED_BACKTICK.sub(b"", source)
    return _SIGNATURE.sub(_separated, source)


RESPELLINGS = (
    Respelling(rb"\b(?:static|override) (accessor) [\w#]"),
    Respelling(rb"\bfor (?:await )?\((using) \w++ of ", b"const"),
    Respelling(rb"\bimport (defer(?= \*)|source(?= [\w$]++ from))"),
    Respelling(rb"""\bfrom ["'][^"'\n]++["'] ((?:with|assert) ?\{[^{}]*+\})"""),
    # A type of a module, where the grammar takes only a plain name.
    Respelling(rb"""(?:<|\b(?:keyof|typeof) )(import\(["'][^"'\n]++["']\))\.""", b"_"),
    Respelling(rb"""[:=|&,] (import\(["'][^"'\n]++["']\))\.[A-Z]\w*+[<\[]""", b"_"),
    Respelling(rb"\b((?:using|override)(?=[.\[]| =))", bytes.upper),  # a variable's name
    Respelling(rb"(?<=[\w=%])(&)(?=\w++=)", b"_"),  # in the URL of a JSX attribute
    Respelling(
        rb">[^<>{}();=&]{0,300}+((?:&(?![\w#]++;)[^<>{}();=&]{0,300}+){1,9}+)</"
    ),  # in JSX text
    Respelling(rb"\n[ \t]++(in|instanceof|abstract)\??: ", bytes.upper),  # a member's name
)
