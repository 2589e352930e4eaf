import asyncio
import os

import pytest
from textual.app import App

from revgraph.cli.settings import sections
from revgraph.cli.tui.widgets.config_dialog import ConfigDialog
from revgraph.indexer.base.config_edit import ChangedMeanwhile, plan_edit
from revgraph.indexer.base.config_nodes import ConfigError
from support.screens import shows, until

CODEX = {"provider": "codex"}
IGNORE = "review.ignore"
CASES = [
    ("", CODEX, "provider: codex\n"),
    ("# mine", CODEX, "# mine\nprovider: codex\n"),
    ("provider:   'claude'  # mine\n", CODEX, "provider:   codex  # mine\n"),
    ("provider: # mine\neffort: low", CODEX, "provider: codex # mine\neffort: low"),
    (
        "---\neffort: low # a\n\n# b\n...\n",
        CODEX,
        "---\neffort: low # a\nprovider: codex\n\n# b\n...\n",
    ),
    ("{effort: low}", CODEX, "{effort: low, provider: codex}"),
    ("{}", {"review.verify": False}, "{review: {verify: false}}"),
    ("model: a\n# b\neffort: low\n", {"model": None}, "# b\neffort: low\n"),
    ("{model: a, effort: low}", {"model": None}, "{effort: low}"),
    ("model: >\n  a\n\n# b\n", CODEX, "model: >\n  a\nprovider: codex\n\n# b\n"),
    ("# é😀\nmodel: a\n", {"model": "3.10"}, '# é😀\nmodel: "3.10"\n'),
    ("model: a\n", {"model": "x: #y\nz"}, 'model: "x: #y\\nz"\n'),
    (
        "review:\n    verify: no\n",
        {"review.language": "Spanish"},
        "review:\n    verify: no\n    language: Spanish\n",
    ),
    (
        "review: # a\nmodel: b\n",
        {IGNORE: ["*.js"]},
        'review: # a\n  ignore:\n    - "*.js"\nmodel: b\n',
    ),
    (
        "review:\n  ignore:\n  - a # one\n  # two\n  - b\n",
        {IGNORE: ["a", "c"]},
        "review:\n  ignore:\n  - a # one\n  # two\n  - c\n",
    ),
    (
        "review:\n  ignore: # a\n    - b\nmodel: c\n",
        {IGNORE: []},
        "review:\n  ignore: [] # a\nmodel: c\n",
    ),
    ("review: {ignore: [a]} # b\n", {IGNORE: ["a", "c"]}, "review: {ignore: [a, c]} # b\n"),
    ("review:\n  ignore: a\n", {IGNORE: ["a", "c"]}, "review:\n  ignore: [a, c]\n"),
    (
        "model: a\n",
        {"review.verify": False, **CODEX},
        "model: a\nreview:\n  verify: false\nprovider: codex\n",
    ),
    (
        "watch:\n  repos:\n  - a/b # c\n  - d/e # f\n",
        {"watch.repos": ["x/y", "a/b", {"repo": "d/e", "publish": True}]},
        "watch:\n  repos:\n  - x/y\n  - a/b # c\n  - {repo: d/e, publish: true} # f\n",
    ),
    (
        "watch:\n  repos:\n  - repo: a/b # c\n    mode: push\n",
        {"watch.repos": [{"repo": "a/b", "mode": "index", "publish": True}]},
        "watch:\n  repos:\n  - repo: a/b # c\n    mode: index\n    publish: true\n",
    ),
    (
        "watch:\n  repos:\n  - repo: a/b # c\n    publish: yes\n",
        {"watch.repos": [{"repo": "a/b", "publish": "yes"}, "d/e"]},
        "watch:\n  repos:\n  - repo: a/b # c\n    publish: yes\n  - d/e\n",
    ),
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config.yml"


@pytest.mark.parametrize(("before", "values", "after"), CASES)
def test_only_the_named_keys_change_however_the_file_was_saved(file, before, values, after):
    forms = [("", "\n", "utf-8"), ("\ufeff", "\r\n", "utf-8"), ("\ufeff", "\r\n", "utf-16-le")]
    for mark, newline, encoding in forms:
        newline = newline if "\n" in before else "\n"
        saved, wanted = (
            (mark + t.replace("\n", newline)).encode(encoding) for t in (before, after)
        )
        file.write_bytes(saved)
        edit = plan_edit(file, values, sections)
        assert file.read_bytes() == saved
        edit.write()
        assert file.read_bytes() == wanted
        assert not plan_edit(file, values, sections).changes


@pytest.mark.parametrize(
    ("text", "values", "cause"),
    [
        ("provider: [", CODEX, "not valid YAML"),
        ("provdier: claude", CODEX, "unknown key `provdier`"),
        ("effort: low", {"effort": "huge"}, "must be one of"),
        ("model: &m a\nworker: *m", {"model": "b"}, "Edit it yourself"),
        ("model: &m a\nworker: *m", {"worker": "b"}, "Edit it yourself"),
        ("pass_budget: &b {steps: 3}\nreview_budget: *b", {"pass_budget.steps": 4}, "yourself"),
        ("review:\n  ignore: [a, # why\n    b]", {IGNORE: ["b"]}, "Edit it yourself"),
    ],
)
def test_what_cannot_be_done_exactly_is_refused(file, text, values, cause):
    file.write_text(text)
    with pytest.raises(ConfigError, match=cause):
        plan_edit(file, values, sections)


def test_a_link_and_a_mode_are_kept_and_a_new_file_is_private(file, tmp_path):
    target = tmp_path / "dotfiles" / "revgraph.yml"
    file.symlink_to(target)
    plan_edit(file, CODEX, sections).write()
    assert target.stat().st_mode & 0o777 == 0o600
    target.chmod(0o664)
    plan_edit(file, {"provider": "none"}, sections).write()
    assert file.is_symlink() and target.read_text() == "provider: none\n"
    assert target.stat().st_mode & 0o777 == 0o664
    assert os.listdir(target.parent) == [target.name]


@pytest.mark.parametrize("existed", [True, False])
def test_a_file_that_changed_meanwhile_is_left_alone(file, existed):
    if existed:
        file.write_text("effort: low\n")
    edit = plan_edit(file, CODEX, sections)
    file.write_text("effort: max\n")
    with pytest.raises(ChangedMeanwhile):
        edit.write()
    assert file.read_text() == "effort: max\n" and os.listdir(file.parent) == [file.name]


def test_the_dialog_writes_only_what_it_has_shown(file):
    file.write_text("provider: claude # [b]mine\n")
    app, ends = App(), []

    async def drive():
        async with app.run_test() as pilot:
            await app.push_screen(ConfigDialog(file, CODEX), ends.append)
            await shows(pilot, "claude → codex", "+ provider: codex # [b]mine")
            await pilot.press("escape")
            assert ends == [None] and "claude" in file.read_text()
            await app.push_screen(ConfigDialog(file, CODEX), ends.append)
            await shows(pilot, "claude → codex")
            file.write_text("provider: none\n")
            await pilot.press("enter")
            await shows(pilot, "changed meanwhile", "none → codex")
            assert file.read_text() == "provider: none\n"
            await pilot.press("enter")
            await until(pilot, lambda: len(ends) == 2)
            assert ends[1].after == file.read_bytes() == b"provider: codex\n"

    asyncio.run(drive())
