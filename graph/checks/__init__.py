"""What a change breaks, shown from the graphs of its base and its head.

Invariant: a finding rests on exact edges, and its fault is new in head. Whatever the facts cannot
rule out silences a check.
"""
