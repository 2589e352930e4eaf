import json
import re

import pytest

from revgraph.graph.drawing.diagram import Arrow, Box, Diagram, mermaid
from support.layers import LAYERS, ODD
from support.repos import make_repo


@pytest.fixture
def app(tmp_path):
    return make_repo(tmp_path / "layers", LAYERS)


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_dot_draws_the_main_folder_and_blames_the_lighter_side_of_a_cycle(revgraph, app):
    text = revgraph("export", "--format", "dot", cwd=app.path).stdout
    names = dict(re.findall(r'(n\d+) \[label="(.*)"\];\n', re.sub(r".*->.*", "", text)))
    arrows = re.findall(r'(n\d+) -> (n\d+) \[label="(\d+)"(, color)?', text)
    odd = r"<img src=x onerror=alert(1)> \"q\" \\ `#1;&amp;lt;/"
    assert {(names[a], names[b], int(n), bool(red)) for a, b, n, red in arrows} == {
        ("core/", "db/", 4, False),
        ("web/", "core/", 3, False),
        (odd, "db/", 3, False),
        ("db/", "core/", 1, True),
    }


def test_mermaid_labels_hold_no_syntax(revgraph, app):
    text = revgraph("export", "--format", "mermaid", "--under", "./app/", cwd=app.path).stdout
    labels = re.findall(r'n\d+\["(.*)"\]', text)
    assert not any(set('<>"`\\&') & set(label) for label in labels)
    assert ODD + "/" in [re.sub(r"#(\d+);", lambda c: chr(int(c[1])), each) for each in labels]


def test_mermaid_is_cut_to_what_it_can_draw_and_says_so():
    boxes = [Box(str(n), "x" * 100) for n in range(900)]
    text = mermaid(Diagram("", boxes, [Arrow(str(n), str(n + 1)) for n in range(899)]))
    assert len(text) < 50_000 and 100 < text.count("-->") < 500
    assert f"{899 - text.count('-->')} arrows are left out" in text


def test_a_folder_without_sources_is_an_error(revgraph, app):
    run = revgraph("export", "--format", "dot", "--under", "nope", cwd=app.path)
    assert (run.exit_code, run.stdout) == (1, "") and "nope/" in run.stderr
    assert revgraph("export", "--under", "app", cwd=app.path).exit_code == 2


def test_json_has_dependencies_and_ranked_symbols(revgraph, app):
    found = revgraph("export", "--format", "json", cwd=app.path).json
    assert {"path": "app/db/store.py", "uses": "app/core/cart.py", "count": 1} in found[
        "dependencies"
    ]
    ranked = [(each["symbol"], each["dependents"], each["tests"]) for each in found["symbols"]]
    assert ranked[:3] == [("load", 2, 0), ("total", 1, 0), ("page", 0, 1)]


def test_files_of_one_go_package_make_no_cycle(revgraph, tmp_path):
    files = {
        "go.mod": "module m\n",
        "a.go": "package m\nfunc A() { B() }\n",
        "b.go": "package m\nfunc B() { A() }\n",
    }
    text = revgraph("export", "--format", "dot", cwd=make_repo(tmp_path / "m", files).path).stdout
    assert text.count("->") == 2 and "color" not in text


def test_a_blank_import_in_go_is_a_dependency(revgraph, tmp_path):
    files = {
        "go.mod": "module m\n",
        "main.go": 'package main\nimport _ "m/driver"\n',
        "driver/a.go": "package driver\nfunc init() {}\n",
        "driver/b.go": "package driver\n",
    }
    found = revgraph("export", "--format", "json", cwd=make_repo(tmp_path / "m", files).path).json
    assert found["dependencies"] == [{"path": "main.go", "uses": "driver/a.go", "count": 1}]


def test_map_writes_one_page_whose_data_cannot_end_its_element(revgraph, app):
    assert "revgraph-map.html" in revgraph("map", cwd=app.path).stdout
    page = (app.path / "revgraph-map.html").read_text("utf-8")
    assert page.count("</script>") == 2 and "<img" not in page
    assert {path for path, _ in data_of(page)["files"]} == set(LAYERS)


def test_impact_draws_what_breaks(revgraph, app):
    app.write({"app/db/store.py": LAYERS["app/db/store.py"].replace("load()", "load(key)")})
    text = revgraph("impact", "--format", "mermaid", cwd=app.path).stdout
    user = re.search(r'(n\d+)\["total<br>app/core/cart.py"\]:::broken', text)[1]
    label = "load #40;signature#41;<br>app/db/store.py<br>2 uses, tested"
    used = re.search(rf'(n\d+)\["{label}"\]:::changed', text)[1]
    assert f'{user} -->|"breaks"| {used}' in text and "page<br>" in text
    page = revgraph("impact", "--format", "html", cwd=app.path).stdout
    assert data_of(page)["sections"][0][0] == "Breaks (1)"


def test_every_broken_user_is_drawn_as_broken(revgraph, tmp_path):
    users = {f"use_{n}.py": f"from lib import work\ndef user_{n}(): work()\n" for n in range(8)}
    repo = make_repo(tmp_path / "many", users | {"lib.py": "def work(): pass\n"})
    repo.write({"lib.py": "def work(key): pass\n"})
    text = revgraph("impact", "--format", "mermaid", cwd=repo.path).stdout
    assert text.count(":::broken") == text.count('|"breaks"|') == 8
