"""Rust syntax that is newer than the grammar."""

from ..common.respelling import Respelling

RESPELLINGS = (
    Respelling(rb"\b(safe) (?:fn|static) "),
    Respelling(rb"\b(const) (?:(?:unsafe )?trait |[\w:]++(?:<[^\n{]{0,80}>)? for )"),
    Respelling(rb"[:+] (~const|\[const\]) "),
    Respelling(rb"[(, ](~)[$A-Z]", b"!"),  # among a macro's tokens
    Respelling(
        rb"\n[ \t]++(#\[[\w:]++\])(?=\s*+#\[[^\n]*+\s*+(?:mut )?\w++: )"
    ),  # a parameter's second attribute
    Respelling(rb"\b(try)!", bytes.upper),
    Respelling(rb"&(raw)\b(?! (?:const|mut) )", bytes.upper),
)
