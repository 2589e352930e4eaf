"""Notebooks and files that are not UTF-8 are reviewed as their text and keep their encoding."""

import pytest

from support.model_server import call
from support.notebooks import code, line_with, markdown, notebook, plot
from support.repos import make_repo
from support.reviews import BROKEN_TAX, SHOP, TAX, claim, paths_in, report, review_with, ruling
from support.reviews import rulings as ruled


def branched(folder, before, after):
    repo = make_repo(folder, before)
    repo.git("switch", "-qc", "feature")
    repo.commit(after)
    return repo


def test_the_model_sees_each_change_as_text_and_no_outputs(revgraph, tmp_path):
    latin = "# coding: latin-1\nname = 'Müller'\n"
    study = notebook(markdown("Study"), code("a = 1\nb = 2", plot(10)), code("gone()"))
    edited = notebook(markdown("Study"), code("a = 1\nb = 3", plot(10), plot(900_000)), code("c"))
    before = {
        "latin.py": latin.encode("latin-1"),
        "undeclared.txt": "Müller\n".encode("latin-1"),
        "wide.cs": "// Müller\r\n".encode("utf-16"),
        "converted.txt": "same\n".encode("utf-16"),
        "mojibake.py": latin.encode("latin-1") + b"\n",
        "study.ipynb": study,
        "rerun.ipynb": notebook(code("show()", plot(10))),
    }
    after = {
        "latin.py": latin.replace("ü", "ö").encode("latin-1"),
        "undeclared.txt": "Möller\n".encode("latin-1"),
        "wide.cs": "// Möller\r\n".encode("utf-16"),
        "converted.txt": "same\n",
        "mojibake.py": latin + "\n",
        "study.ipynb": edited,
        "rerun.ipynb": notebook(code("show()", plot(900_000, "B"))),
        "new.ipynb": notebook(*[code(f"print({n})", plot(9)) for n in range(9)]),
    }
    reads = call("read_file", path="study.ipynb") + call("read_file", path="wide.cs")

    def script(request):
        return report(files=paths_in(request)) if request.results else reads

    run, requests = review_with(revgraph, branched(tmp_path / "r", before, after), script)
    prompt, read = requests[0].prompt, str(requests[1].results)
    assert run.json["outcome"] == "complete" and len(paths_in(requests[0])) == len(after)
    b = line_with(edited, "b = 3")
    for shown in (
        "-2| name = 'Müller'\n+2| name = 'Möller'",
        "-1| M\ufffd[fc]ller\n+1| M\ufffd[f6]ller",
        "-1| // Müller\n+1| // Möller",
        "(the encoding changes from utf-16-le to utf-8)",
        "+2| name = 'MÃ¼ller'",
        f" {b - 1}| a = 1\n-{line_with(study, 'b = 2')}| b = 2\n+{b}| b = 3",
        f"-{line_with(study, 'gone()')}| gone()\n+{line_with(edited, chr(34) + 'c' + chr(34))}| c",
        "no cell's source changes",
    ):
        assert shown in prompt
    assert f"{b}| b = 3" in read and "1| // Möller" in read and f"{b + 2}| " not in read
    assert "AAAA" not in prompt + read and "BBBB" not in prompt


@pytest.mark.parametrize(
    ("first_line", "encoding", "attributes", "is_fixed"),
    [
        ("# coding: latin-1 ü", "latin-1", "", True),
        ("\ufeff# ü", "utf-16-be", "", True),
        ("# ü", "cp1252", "tax.py working-tree-encoding=CP1252", True),
        ("\ufeff# ü", "utf-16-le", "tax.py working-tree-encoding=UTF-16", True),
        ("# coding: koi8-r", "koi8-r", "", False),  # It has no ö.
        ("# ü", "latin-1", "", False),  # Nothing says how to write one.
    ],
)
def test_fix_keeps_the_encoding(revgraph, tmp_path, first_line, encoding, attributes, is_fixed):
    def saved(text):
        return f"{first_line}\n{text}".encode(encoding)

    files = SHOP | {"shop/tax.py": saved(TAX), ".gitattributes": attributes}
    repo = branched(tmp_path / "r", files, {"shop/tax.py": saved(BROKEN_TAX)})
    mended = "    return percent / 100  # Möller"
    found = claim(line=11, old_lines="    return percent", new_lines=mended)
    reads = call("read_file", path="shop/tax.py") + call("read_file", path="shop/cart.py")
    run, _ = review_with(revgraph, repo, [reads, report(found), reads, ruled(ruling())])
    [finding] = run.json["findings"]
    assert bool(finding["suggestion"]) == is_fixed
    assert is_fixed or "encoding" in finding["suggestion_refused"]
    assert revgraph("fix", "--yes", cwd=repo.path).exit_code == 0
    expected = BROKEN_TAX.replace("    return percent", mended) if is_fixed else BROKEN_TAX
    assert (repo.path / "shop/tax.py").read_bytes() == saved(expected)
