"""The one resolver: from a term in a file to the definitions that it names.

Invariant: an answer depends on the snapshot alone, never on what was asked or extracted before.

Start at `sites`. `flow` gives a term its value. It asks `names` about bare names, `members` about
what follows a dot, and `calls` about results, with the help of `overloads` and `generics`. These
six call each other as expressions contain each other, so they import each other as modules.
Whatever differs between languages is asked of the file's `Rules`.
"""
