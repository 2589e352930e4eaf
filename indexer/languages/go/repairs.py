"""Go syntax that is newer than the grammar."""

from ..common.respelling import Respelling

RESPELLINGS = (
    # `new(f(x))`, where the grammar expects a type.
    Respelling(
        rb"\b(new)\((?![\w.*\[\] ]{0,80}?\b(?:func|struct|interface|chan)\b)"
        rb"(?:\d|\w++\.\w++\.|[\w.*\[\], ]*+[^)])",
        b"New",
    ),
    Respelling(rb"\nfunc \([^()\n]*+\) \w++(\[[\w\s.,*~|\[\]{}]++)\("),  # a generic method
)
