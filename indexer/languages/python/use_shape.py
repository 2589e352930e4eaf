"""Spare a scan for uses the many files that only define a name such as `__len__` or `handle`."""

USE_SHAPE = r"%s(?<!\w%s)(?<!def %s)"  # %s stands for the name
