"""What a change breaks, shown from the graphs of its base and its head.

Invariant: a finding rests on exact edges, and its fault is new in head. Where the facts cannot rule
out that a use still works, a named exemption applies, and the use is unconfirmed. Nothing here asks
which language a file is in: that is for `graph/languages`.
"""
