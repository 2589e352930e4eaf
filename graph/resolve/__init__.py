"""The one resolver: from a term in a file to the definitions that it names.

Invariant: an answer depends on the snapshot alone, never on what was asked or extracted before.

`sites` is the way in. `flow` gives a term its value, asking `names` for bare names, `members` for
what follows a dot, and `calls` for results. They call each other, so they import each other as
modules. Whatever differs between languages is asked of the file's `Rules`.
"""
