"""Find the definitions that nothing reaches.

Invariant: "not known" is never "unused". A definition is listed only if no reached code names it,
and nothing speaks for a use that the graph cannot see.
"""
