"""Ruby syntax that is newer than the grammar."""

from ..common.respelling import Respelling

RESPELLINGS = (
    # A line that starts with a logical operator continues the one before.
    Respelling(rb"(\n[ \t]*+(?:&&|\|\||and|or) )", lambda text: b" %s\n" % text.strip()),
    # The body of an endless method may be a call without parentheses. It becomes a sum.
    Respelling(rb"\bdef [\w.?!]++(?:\([^()\n]*+\))? = [a-z_]\w*+( )(?=[\"':@])", b"+"),
)
