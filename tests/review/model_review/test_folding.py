"""An edit that can change behaviour is never replaced by a note that calls it harmless."""

import pytest

from revgraph.graph.checks.comparison import Comparison
from revgraph.graph.graph import Graph
from revgraph.graph.impact import analyse
from revgraph.graph.impact.equivalent_lines import equivalences
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.repository import Repository
from support.repos import make_repo
from support.reviews import diligent

# By file: its text before and after, and the lines of head that may be left out.
EDITS = {
    "layout.py": ("x = max(1,2)  # why\ny = 1\n", "x = max(1, 2) # why\ny = 1\n", {1}),
    "captures_next.py": (
        "def f(a):\n    if a:\n        a.x()\n    a.y()\n",
        "def f(a):\n  if a:\n    a.x()\n    a.y()\n",
        set(),
    ),
    "directive.go": (
        "package p\n\n//go:embed a.txt\nvar a  string\n",
        "package p\n\n// go:embed a.txt\nvar a string\n",
        set(),
    ),
    "nested.yml": ("a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n", set()),
    "block.py": ('s = """\n  a\n"""\n', 's = """\n    a\n"""\n', set()),
    "template.js": ("const s = `\n  a ${b}\n`;\n", "const s = `\n    a ${b}\n`;\n", set()),
    "heredoc.rb": ("s = <<~A\n  a\n  b\nA\n", "s = <<~A\n  a\n    b\nA\n", set()),
    "returns.js": ("function f() {\n  return 1;\n}\n", "function f() {\n  return\n 1;\n}\n", set()),
    "macro.c": ("#define F(x) x\n", "#define F (x) x\n", set()),
    "shorthand.js": (
        "function sumOf() { return [1, 2, 3]; }\n\nsend({ sumOf });\n\nsumOf();\n",
        "function totalOf() { return [1, 2, 3]; }\n\nsend({ totalOf });\n\ntotalOf();\n",
        {5},
    ),
    "collides.py": (
        "from os import getcwd\n\ndef folder_of():\n    return [4, 5]\n\nfolder_of()\n\ngetcwd()\n",
        "from os import getcwd\n\ndef getcwd():\n    return [4, 5]\n\ngetcwd()\n\ngetcwd()\n",
        set(),
    ),
}


def test_only_edits_without_effect_are_harmless(tmp_path):
    repo = make_repo(tmp_path / "repo", {path: edit[0] for path, edit in EDITS.items()})
    repo.commit({path: edit[1] for path, edit in EDITS.items()})
    repository = Repository.open(str(repo.path))
    base, head = (Graph(repository, repository.revision(at), Config()) for at in ("HEAD~", "HEAD"))
    diffs = repository.diff(base.revision, head.revision)
    found = {path: set() for path in EDITS}
    for each in equivalences(Comparison(base, head, diffs), analyse(base, head, diffs)):
        found[each.path] |= each.added
    assert found == {path: edit[2] for path, edit in EDITS.items()}


@pytest.mark.parametrize(("size", "is_folded"), [(50_000, True), (1000, False)])
def test_moved_code_is_left_out_only_beside_its_copy(review, shop, monkeypatch, size, is_folded):
    monkeypatch.setenv("REVGRAPH_REVIEW_SLICE_SIZE", str(size))
    guard = "".join(f"require_permission(user, 'permission_{n}')\n" for n in range(4))
    rest = "".join(f"value_{n} = 'long enough to fill a slice'\n" for n in range(13))
    shop.commit({"a.py": f"start = 1\n{guard}", "z/b.py": "other = 1\n"})
    shop.commit({"a.py": f"start = 1\n{rest.upper()}", "z/b.py": f"other = 1\n{guard}{rest}"})
    _, requests = review(diligent, "--commit=HEAD")
    prompt = next(each.prompt for each in requests if "=== a.py" in each.prompt)
    assert ("-2| require_permission" not in prompt) == is_folded
    assert "| require_permission" in prompt
