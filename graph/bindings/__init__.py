"""The keys that join an application: one place provides a URL or a name, and others consume it.

Invariant: nothing here names a framework. `graph/frameworks/` says which outside names provide,
consume or mount a key, in the terms of `rules.py`.

Start at `table`. It applies the rules to `expressions`, whose values come from `tracing`.
"""
