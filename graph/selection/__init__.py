"""Which tests may load or run some code.

Invariant: a test is left out only if nothing leads to it. Where the way from a file to its tests
cannot be followed, it leads to every test of the project, with the reason.

Start at `selector.py`. It asks `file_edges.py` who loads a file, and `definition_edges.py` who runs
a definition.
"""
