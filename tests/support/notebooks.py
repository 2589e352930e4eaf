"""Notebooks as Jupyter saves them."""

import json


def code(source, *outputs):
    lines = source.splitlines(keepends=True)
    return {"cell_type": "code", "metadata": {}, "outputs": list(outputs), "source": lines}


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def plot(size, ink="A"):
    return {"output_type": "display_data", "data": {"image/png": ink * size}, "metadata": {}}


def notebook(*cells, language="python", indent=1):
    metadata = {"kernelspec": {"language": language}}
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=indent) + "\n"


def line_with(text, part):
    [number] = [at for at, line in enumerate(text.split("\n"), 1) if part in line]
    return number
