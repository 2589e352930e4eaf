"""Scripts, notebooks and files that are not UTF-8 are indexed and searched as their text."""

import subprocess

import pytest

from revgraph.indexer.extract import extract
from revgraph.indexer.languages import language_of_script
from revgraph.indexer.languages.python.ipython import plain_python
from revgraph.indexer.sources import as_text
from support.changes import changes
from support.fixtures import places, project
from support.notebooks import code, line_with, markdown, notebook, plot
from support.repos import make_repo
from support.snapshots import Project, answers

USE = "from prep import tidy\ntidy('Müller')\n"
STUDY = notebook(
    markdown("Call tidy() first."),
    code("%matplotlib inline\n!pip install prep\nfrom prep import tidy"),
    code("%%bash\ntidy() { :; }"),
    code("%time tidy('Müller')", {"source": ["tidy(1)"], "text": ["tidy(2)"]}, plot(5 << 20)),
)
FILES = {
    "prep.py": "def tidy(name):\n    pass\n",
    "bin/nightly": "#!/usr/bin/env python3\n" + USE,
    "bin/shell": "#!/bin/awk\ntidy\n",
    "wide.py": USE.encode("utf-16"),
    "big_endian.py": ("\ufeff" + USE).encode("utf-16-be"),
    "latin.py": ("# -*- coding: latin-1 -*-\n" + USE).encode("latin-1"),
    "study.ipynb": STUDY,
    "flat.ipynb": notebook(code("") | {"source": "import prep\nprep.tidy('Müller')"}, indent=None),
}
USES = ["big_endian.py:2", "bin/nightly:3", "flat.ipynb:1", "latin.py:3"]
USES += [f"study.ipynb:{line_with(STUDY, '%time')}", "wide.py:2"]


def test_their_uses_and_text_are_found_with_and_without_an_index():
    with project(FILES) as graph:
        before = graph.callers("tidy")
        assert sorted(places(before.callers)) == USES
        assert all("tidy('Müller')" in use.text for use in before.callers)
        graph.snapshot.complete()
        assert graph.snapshot.mentioning("tidy") == [use.partition(":")[0] for use in USES]
        assert not any(problem for _, problem in graph.snapshot.summaries().values())
        assert graph.outline("bin/nightly").language == "python"
        assert places(graph.repository.grep(graph.revision.tree, "Müller").matches) == USES
        assert graph.repository.grep(graph.revision.tree, r"tidy\(2|AAAA").total == 0


def test_a_removed_function_breaks_them_all():
    with changes(FILES) as impact:
        broken = impact({"prep.py": "def clean(name):\n    pass\n"}).breakages
    found = {use.path for each in broken for use in each.uses}
    assert found == {use.partition(":")[0] for use in USES}


def test_what_is_derived_from_the_last_tree_equals_what_is_made_afresh(tmp_path):
    with Project(tmp_path / "r", FILES | {"study.ipynb": notebook(code(USE))}) as made:
        made.repository.grep(made.repository.revision().tree, "x")
        made.snapshot().complete()
        swapped = {"bin/nightly": FILES["bin/shell"], "bin/shell": FILES["bin/nightly"]}
        made.git.commit(swapped | {"wide.py": "x\n", "latin.py": None, "new.py": FILES["wide.py"]})
        derived = answers(made.snapshot(), ["tidy"])
        made.delete_store()
        assert derived == answers(made.snapshot(), ["tidy"])
        found = made.repository.grep(made.repository.revision().tree, "Müller").matches
        paths = ["big_endian.py", "bin/shell", "flat.ipynb", "new.py", "study.ipynb"]
        assert [match.path for match in found] == derived[0][0][2] == paths


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("#!/usr/bin/python3.12 -u\r\n", "python"),
        ("#!/usr/bin/env -S uv run --script", "python"),
        ("#! /usr/bin/env node", "javascript"),
        ("#!/usr/bin/env -S deno run -A", "typescript"),
        ("#!/usr/bin/env bundle exec ruby", "ruby"),
        ("#!/usr/bin/env php", "php"),
        ("#!/bin/awk\n# python", None),
        ("python", None),
    ],
)
def test_a_first_line_names_the_language_and_does_not_break_the_parse(line, language):
    assert language_of_script(line.encode()) == language
    assert not language or extract(language, line.encode() + b"\n").problem == ""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("#!/usr/bin/python\n# vim: set fileencoding=cp1251 :\nЖ", "cp1251"),
        ("# -*- coding: iso-8859-15-unix -*-\r\n€", "iso-8859-15"),
        ("# Encoding: Windows-31J\n表", "cp932"),
        ("<?xml version='1.0' encoding='windows-1252'?>\n€", "cp1252"),
        ('<!DOCTYPE html>\n<meta charset="ISO-8859-1">\nü€', "cp1252"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">Ж', "koi8-r"),
        ('<%@ page pageEncoding="Shift_JIS" %>\n表', "shift_jis"),
        ("<?php\ndeclare(encoding='ISO-8859-2');\n// ł", "iso-8859-2"),
        ('@charset "iso-8859-15";\n€', "iso-8859-15"),
        ("/* -*- coding: latin-1 -*- */\nü", "latin-1"),
        ('<meta charset="iso-8859-1">\nü', "utf-8"),  # It was converted, and the tag stayed.
        ("x = 1\n# coding: latin-1\nü", "utf-8"),  # Only a comment may come before it.
        ("# encoding: binary\nü", "utf-8"),
        *[(f"# coding: {name}\n+AAo-ü", "utf-8") for name in ("utf-7", "utf-16", "cp500", "hex")],
    ],
)
def test_a_declared_encoding_is_honoured_unless_it_would_disguise_ascii(text, encoding):
    assert as_text("a", text.encode(encoding)) == text.encode()


@pytest.mark.parametrize(
    ("cell", "plain"),
    [
        ("if x:\n    !ls \\\n  -l\n    y = %who\nf?", "if x:\n    ...\n\n    y = ...\n..."),
        ("%%time\n%timeit -n 3 f(\n1)", "...\nf(\n1)"),
        ("%run ./lib/setup.py\npip install x\nls = 1", "from setup import *\n...\nls = 1"),
        ("  a = 1\n  b = 2", "a = 1\nb = 2"),
        *[(same, same) for same in ("x = (a\n%b\n!= c)", "'''\n!not a command\n'''", "a != b")],
    ],
)
def test_magics_become_python_line_for_line(cell, plain):
    assert plain_python(cell.split("\n")) == plain.split("\n")


def test_a_notebook_that_has_no_graph_says_why_and_stays_readable():
    conflict = STUDY.replace(' "nbformat"', '<<<<<<< HEAD\n "nbformat"').replace("A" * 100, "")
    with project({"r.ipynb": notebook(code("x <- 1"), language="R"), "c.ipynb": conflict}) as graph:
        assert "a notebook in r" in graph.outline("r.ipynb").notes[0]
        assert "not a notebook" in graph.outline("c.ipynb").notes[0]
        assert graph.snapshot.read("c.ipynb") == conflict.encode()
        assert graph.snapshot.read("r.ipynb").split() == b"# %% x <- 1".split()


@pytest.mark.parametrize("remote", ["unreachable", "removed"])
def test_grep_names_what_a_partial_clone_lacks_and_searches_the_rest(tmp_path, revgraph, remote):
    files = {"a.py": "needle\n", "data/big.txt": "needle\n" * 5000, "data/BIG": "x" * 20_000}
    origin = make_repo(tmp_path / "origin", files)
    origin.git("config", "uploadpack.allowFilter", "true")
    clone = origin.clone(tmp_path / "clone", "--filter=blob:limit=10k", "--sparse")
    origin.path.rename(tmp_path / "gone")
    if remote == "removed":
        clone.git("remote", "remove", "origin")
    run = revgraph("grep", "needle", cwd=clone.path)
    assert (run.exit_code, run.stdout) == (0, "a.py:1: needle\n")
    assert "Not searched" in run.stderr and "data/BIG, data/big.txt" in run.stderr
    found = revgraph("grep", "needle", "data", "--format=json", cwd=clone.path).json
    assert (found["total"], found["unsearched"]) == (0, ["data/BIG", "data/big.txt"])
    assert revgraph("outline", "a.py", cwd=clone.path).exit_code == 0


def test_no_part_of_a_secret_reaches_a_command_line(monkeypatch):
    from revgraph.agent.tools.view import View

    secret = "our-own-key-ends-in-Zq7x"
    monkeypatch.setenv("OPENAI_API_KEY", secret)
    commands, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen,
        "__init__",
        lambda self, args, **options: commands.append(args) or start(self, args, **options),
    )
    with project({"wide.txt": f"key {secret}\n".encode("utf-16")}) as graph:
        tree = View(graph).tree_to_search("key", [])
        [match] = graph.repository.grep(tree, "key", converted=True).matches
    assert match.text.endswith("key [REDACTED]")
    assert any("grep" in command for command in commands) and "Zq7x" not in str(commands)
