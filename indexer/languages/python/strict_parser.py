"""The grammar forgives wrong indentation and more, so edits are tried with Python's compiler."""

from functools import partial

STRICT_PARSER = partial(compile, filename="<edit>", mode="exec", dont_inherit=True)
