"""Swift syntax that the grammar misreads."""

from ..common.respelling import Respelling

RESPELLINGS = (
    # An initializer's constraints on further lines would take its body with them.
    Respelling(
        rb"\binit[<(?](?:(?!func |init\b|where\s)[^{}])*+where\s++[\w .,:<>=&]{1,200}?"
        rb"(,\n[\w\s.,:<>=&]{1,1000}+)\{"
    ),
    # `()` as a value or a type, and not as a list of parameters or arguments.
    Respelling(
        rb"(?:[\n(\[{,:=]|\? |\b(?:return|in) )[ \t]*+(\(\))"
        rb"(?!\s*+(?:->|(?:async|throws|in)\b))",
        b"_0",
    ),
    Respelling(rb"\bcase \.\w++(\(\)):"),
    Respelling(rb"\bcase \w++\((_:) "),
    Respelling(rb"\w(\$)(?=\w)", b"_"),  # `_$id`
    Respelling(rb"[(\[,:=] ?(/)[A-Z][\w.]*+[,)\]\s]"),  # a case path
    Respelling(rb"\btypealias [^\n/]{1,200}?\s(where [\w .,:<>=&]++)"),
    Respelling(rb"(@_(?:specialize|lifetime)\([\w .,:<>=&]*+\))"),
    Respelling(rb"\b(nonisolated(?:\((?:unsafe|nonsending)\)|(?= [A-Z])))"),
    Respelling(rb"[:>] (sending) [\w(\[@]"),
    Respelling(rb"\bin (try) "),  # before the body of a `for`
    Respelling(rb"(@Sendable) func "),  # after a statement
    Respelling(rb"\b(borrowing|consuming) get\b"),
    Respelling(rb"\n[ \t]++(prefix|postfix|infix)(?= [+-]?= |\.)", bytes.upper),  # a variable
)
