"""Spare a scan for a module's importers the many files that only have a word such as `index`."""

# %s stands for the module's key.
IMPORT_SHAPE = r"""%s(?<=["'`/.]%s)(?:\.[^/\s"'`]*)?/*(?:\?[^"'`]*)?["'`]"""
