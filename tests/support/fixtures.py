"""A whole project in one string, with the expected answers as comments beside the code.

`#- path` or `//- path` starts a file. `#->` or `//->` states what the last call on its line
means; `name=...` picks another use by its name, and commas separate several:

    shop/tax.py:rate      exactly that definition, by qualified name or by line (shop/tax.py:3)
    ~shop/tax.py:rate     the same, inferred
    a.py:f | b.py:f       both
    unknown               no definition, but possible for some
    external              no definition, and possible for none
"""

import re
import tempfile
import textwrap
from contextlib import contextmanager

from revgraph.graph.opening import open_graph
from revgraph.graph.resolve import flow, sites
from revgraph.indexer.base.config import Config
from support.repos import make_repo

HEADER = re.compile(r"^(?:#|//)- (\S+)\n", re.MULTILINE)
MARKER = re.compile(r"\s*(?:#|//)->(.*)")


def split(fixture):
    """The fixture's files, without their markers, and the markers as (path, line, text)."""
    before, *pieces = HEADER.split(textwrap.dedent(fixture))
    assert not before.strip(), "a fixture starts with a file's header"
    files, markers = {}, []
    for path, text in zip(pieces[::2], pieces[1::2], strict=True):
        for number, line in enumerate(text.split("\n"), 1):
            if marker := MARKER.search(line):
                markers += [(path, number, part.strip()) for part in marker[1].split(",")]
        files[path] = MARKER.sub("", text)
    return files, markers


@contextmanager
def project(fixture):
    """The graph of a fixture, or of {path: text}, on a repository that was never indexed."""
    with tempfile.TemporaryDirectory() as folder:
        repo = make_repo(folder, split(fixture)[0] if isinstance(fixture, str) else fixture)
        with open_graph(str(repo.path), "HEAD", Config.load()) as graph:
            yield graph


def check(fixture):
    """Each marked site resolves as stated, and `callers` of its target leads back to it."""
    markers = split(fixture)[1]
    assert markers, "the fixture asserts nothing"
    with project(fixture) as graph:
        wrong = [problem for marker in markers if (problem := _problem(graph, *marker))]
    assert not wrong, "\n" + "\n".join(wrong)


def places(uses):
    return [f"{use.path}:{use.line}" for use in uses]


def _marked_site(file, line, name):
    """The last use of `name` on the line, or without a name its outermost call."""
    here = [index for index in file.sites(name or None) if file.term(index).line == line]
    here = [index for index in here if name or file.term(index).role in flow.CALLS]
    if not here:
        return None
    # Arguments come after their call in the table, so the outermost call is the one not passed on.
    passed = {argument for index in here for argument in file.term(index).arguments}
    return ([index for index in here if index not in passed] or here)[-1]


def _problem(graph, path, line, marker):
    name, _, expected = marker.rpartition("=")
    file = graph.codebase.file(path)
    index = _marked_site(file, line, name)
    if index is None:
        return f"{path}:{line} has no {'use of ' + name if name else 'call'}"
    certainty, targets = sites.resolve(file, index)
    by_line = re.search(r":\d+$", expected)
    found = " | ".join(
        f"{node.file.path}:{node.definition.line if by_line else node.qualified}"
        for node in targets
    )
    found = {"exact": found, "inferred": "~" + found, "possible": "unknown"}.get(
        certainty, certainty
    )
    if found != expected:
        return f"{path}:{line} {file.names[index]} is {found or 'no definition'}, not {expected}"
    for node in targets:
        answer = graph.callers(graph.present.symbol(node), limit=None)
        if file.term(index).role in flow.CALLS and f"{path}:{line}" not in places(answer.callers):
            return f"callers of {node} lack {path}:{line}"
    return None
