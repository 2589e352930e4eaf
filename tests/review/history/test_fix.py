import shutil
import subprocess

import pytest

from support.reviews import BROKEN_TAX, TAX
from support.runs import reviewed

BOTH = TAX.replace("table[country]", "table.get(country, 0)")


@pytest.fixture
def fix(revgraph, shop):
    run = reviewed(revgraph, shop)
    return lambda *flags, **options: revgraph("fix", run, *flags, **{"cwd": shop.path} | options)


@pytest.fixture
def tax(shop):
    return shop.path / "shop/tax.py"


def test_it_is_applied_on_confirmation_and_once(fix, tax):
    tax.chmod(0o755)
    for answer in ("n\n", ""):
        declined = fix(input=answer)
        assert "+    return percent / 100\n" in declined.stdout and declined.exit_code == 1
        assert tax.read_text() == BROKEN_TAX
    assert fix("f1", input="y\n").exit_code == 0 and tax.read_text() == TAX
    rest = fix("--yes")
    assert rest.exit_code == 0 and "F1 is applied already" in rest.stderr
    assert tax.read_text() == BOTH and tax.stat().st_mode & 0o777 == 0o755
    assert [each.name for each in tax.parent.iterdir() if each.suffix != ".py"] == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "import os\n\n\n" + text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.removesuffix("\n"),
        lambda text: "# caf\udce9\ndef decoy(percent):\n    return percent\n\n\n" + text,
    ],
)
def test_moved_lines_are_found_and_other_bytes_stay(fix, shop, tax, saved):
    before, after = (saved(text).encode(errors="surrogateescape") for text in (BROKEN_TAX, BOTH))
    tax.write_bytes(before)
    assert fix("--yes").exit_code == 0 and tax.read_bytes() == after


def test_the_printed_patch_suits_git_apply(fix, shop, tax):
    tax.write_text(BROKEN_TAX.removesuffix("\n"))
    patch = fix("--dry-run").stdout
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=shop.path, check=True)
    assert tax.read_text() == BOTH.removesuffix("\n")


@pytest.mark.parametrize("after", ["", "\n\ndef decoy(percent):\n    return percent\n"])
def test_changed_lines_are_refused_and_the_others_applied(fix, tax, after):
    edited = BROKEN_TAX.replace("return percent", "return percent * 0.01") + after
    tax.write_text(edited)
    run = fix("--yes")
    assert run.exit_code == 1 and "F1 is refused: its lines have changed" in run.stderr
    assert tax.read_text() == edited.replace("table[country]", "table.get(country, 0)")


def test_neighbours_can_be_applied_one_after_the_other(fix, tax):
    assert [fix(name, "--yes").exit_code for name in ("F2", "F1")] == [0, 0]
    assert tax.read_text() == BOTH


def test_a_link_is_not_followed(fix, tax, tmp_path):
    outside = tax.rename(tmp_path / "outside.py")
    tax.symlink_to(outside)
    assert "is now a link" in fix("--yes").stderr and outside.read_text() == BROKEN_TAX


def test_what_triage_dismissed_is_left_out_unless_named(revgraph, fix, tax, home):
    revgraph("triage", 1, input="s\nd\nthe callers check it\nnothing\n")
    shutil.rmtree(home / "cache")
    assert fix("--yes", cwd=home).exit_code == 0 and tax.read_text() == TAX
    assert fix("F2", "--yes").exit_code == 0 and tax.read_text() == BOTH
    assert "has no finding F9. It has F1, F2" in fix("F9").stderr


def test_uncommitted_edits_that_moved_on(revgraph, shop, tax, home):
    tax.write_text(BROKEN_TAX + "# reviewed\n")
    reviewed(revgraph, shop)
    tax.write_text(BROKEN_TAX + "# since\n")
    assert revgraph("fix", "F1", "--yes", cwd=shop.path).exit_code == 0
    assert tax.read_text() == TAX + "# since\n"
    shutil.rmtree(home / "cache")
    assert "no longer in the cache" in revgraph("fix", "F2", "--yes", cwd=shop.path).stderr
