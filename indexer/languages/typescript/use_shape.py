"""Spare a scan for uses the many files that only define a name such as `POST` or `config`."""

USE_SHAPE = r"%s(?<!\w%s)(?<!export const %s)(?<!export async function %s)"  # %s is the name
