"""Mangled input through the other readers that we wrote."""

from contextlib import suppress

from pydantic import BaseModel

from revgraph.agent.loop.answer import answer_in
from revgraph.agent.model import BadAnswer
from revgraph.graph.links.versions import holds_back
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git.address import parse_remote, without_login
from revgraph.indexer.git.repository import Repository
from revgraph.review.forge.registry import parse_pull
from support.fixtures import project
from support.fuzzing import ROUNDS, mangled
from support.repos import make_repo


def test_a_requirement_that_holds_back_from_a_version_does_so_from_all_later_ones():
    versions = ["0.1", "1", "1.2.3", "1.3", "2.0.0", "10"]
    for text in mangled("^1.2 || ~1.0", ">=1,<2", "[1.0,2.0)", "1.0 - 1.2.x", "~> 1.2", "==1.*"):
        for ecosystem in ("npm", "cargo", "pypi", "composer"):
            held = [holds_back(ecosystem, text, version) for version in versions]
            assert held == sorted(held), text


def test_names_of_repositories_and_pull_requests():
    urls = ("https://me:secret@host.test/a/b.git", "git@host.test:a/b.git", "a/b", "file:///a/b")
    for text in mangled(*urls, rounds=5 * ROUNDS):
        if address := parse_remote(text):
            assert not address.url.startswith("-")
            assert parse_remote(address.url).identity == address.identity, text
        assert "me:secret@" not in without_login(text), text
    for text in mangled("a/b#7", "https://host.test/a/b/pull/7/files", "#7"):
        with suppress(UserError):
            assert str(parse_pull(text).number) in text


def test_a_symbol_name_is_answered_or_refused():
    with project({"shop/a.py": "class A:\n    def f(self): ...\n"}) as graph:
        for text in mangled("shop/a.py:A.f", "a.py:2:f", "A::f", "`(*A).f()`", "A.*"):
            with suppress(UserError):
                assert graph.symbol(text).symbol in ("A", "A.f")


def test_a_models_answer_is_valid_or_refused():
    class Verdict(BaseModel):
        lines: list[int]

    whole = '{"lines": [1, 2]}'
    for text in mangled(whole, f"So:\n```json\n{whole}\n```", f"<think>x</think>{whole}"):
        with suppress(BadAnswer):
            assert answer_in(Verdict, text).lines is not None


def test_a_diff_turns_the_old_text_into_the_new(tmp_path):
    lines = "a\n@@ -1 +1 @@\ndiff --git a/x b/x\n\\ No newline\n--- a\n\nBinary files a\nb\r\n" * 2
    texts = [text.replace("\0", "") for text in mangled(lines, "a\n")]
    names = [f'{number} "é\t\n.txt' for number in range(len(texts) // 2)]
    old, new = dict(zip(names, texts, strict=False)), dict(zip(names, texts[::-1], strict=False))
    repo = make_repo(tmp_path / "r", old)
    repo.commit(new)
    with Repository.open(str(repo.path)) as repository:
        diffs = repository.diff(repository.revision("@~"), repository.revision("@"), context=99)
    assert {diff.path for diff in diffs} == {name for name in names if old[name] != new[name]}
    for diff in diffs:
        for side, text in ("old", old[diff.path]), ("new", new[diff.path]):
            expected = text.removesuffix("\n").split("\n") if text else []
            found = [(getattr(line, side), line.text) for line in diff.numbered()]
            assert [pair for pair in found if pair[0]] == [
                (number, line.removesuffix("\r")) for number, line in enumerate(expected, 1)
            ]
