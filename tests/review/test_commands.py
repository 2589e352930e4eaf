"""init, rules and prompt."""

import re

import pytest

from revgraph.indexer.base.folders import config_home
from support.model_server import ModelServer
from support.reviews import diligent


@pytest.mark.parametrize("user", [False, True])
def test_init_changes_nothing_even_with_every_setting_uncommented(revgraph, shop, user):
    def in_force():
        book = revgraph("rules", "--format=json", cwd=shop.path).json
        return {each["key"]: each["value"] for each in book["settings"]}, book["rules"]

    before, flags = in_force(), ["--user"] * user
    assert revgraph("init", *flags, cwd=shop.path / "shop").exit_code == 0
    assert in_force() == before
    file = (config_home() if user else shop.path / ".revgraph") / "config.yml"
    file.write_text(edited := re.sub(r"(?m)^# (?!yaml)", "", file.read_text()))
    assert ("\nprovider:" in edited, "\n  verify: true" in edited) == (user, True)
    assert in_force() == before
    assert "kept" in revgraph("init", *flags, cwd=shop.path).stdout
    assert file.read_text() == edited


def test_rules_names_the_source_of_each_setting_and_rule(revgraph, shop, own):
    own({"config.yml": "review:\n  verify: false\n  language: Polish\n"})
    shop.write({".revgraph/config.yml": "review:\n  language: Czech\n"})
    shop.write({".revgraph/rules/web.md": "---\npaths: web/\n---\nEscape output."})
    text = revgraph("rules", cwd=shop.path).stdout
    assert re.search(r'review.language +"Czech" +\.revgraph/config.yml:2', text)
    assert re.search(r"review.verify +false +/.*config.yml:2", text)
    assert "web for web/  .revgraph/rules/web.md\n    Escape output." in text
    assert "Escape" not in revgraph("rules", "shop/tax.py", cwd=shop.path).stdout


def test_doctor_checks_the_files_of_the_clone(revgraph, shop):
    shop.write({".revgraph/rules.md": "---\npath: web/\n---\nEscape output."})
    run = revgraph("doctor", cwd=shop.path)
    assert (run.exit_code, "rules.md:2: unknown key" in run.stdout) == (1, True)


def test_prompt_prints_what_a_review_sends_and_asks_nothing(revgraph, shop, review):
    with ModelServer() as server:
        run = revgraph("prompt", *server.flags(), cwd=shop.path)
    assert (run.exit_code, server.requests) == (0, [])
    assert review(diligent)[1][0].prompt in run.stdout
    assert re.search(r"[\d,]+ characters with \d+ tools, about [\d,]+ tokens", run.stdout)


def test_init_adds_no_schema_and_one_that_is_there_is_refreshed_and_not_reviewed(revgraph, shop):
    revgraph("init", cwd=shop.path)
    folder = shop.path / ".revgraph"
    assert sorted(path.name for path in folder.iterdir()) == ["config.yml", "rules.md"]
    assert "schema" not in (folder / "config.yml").read_text()
    shop.write({".revgraph/config.schema.json": "{}"})
    revgraph("init", cwd=shop.path)
    assert "properties" in (folder / "config.schema.json").read_text()
    files = revgraph("review", "--provider=none", "--format=json", cwd=shop.path).json["files"]
    left_out = {file["path"]: file["left_out"] for file in files if file["left_out"]}
    assert left_out == {".revgraph/config.schema.json": "generated"}
