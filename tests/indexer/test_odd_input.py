"""Seeded runs of mangled input through the readers that we wrote. FUZZ_ROUNDS makes them longer."""

import os
import random
from contextlib import suppress

import pytest
from pydantic import BaseModel

from revgraph.agent.loop.answer import answer_in
from revgraph.agent.model import BadAnswer
from revgraph.graph.links.versions import holds_back
from revgraph.indexer import worker
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.extract import extract
from revgraph.indexer.git.address import parse_remote, without_login
from revgraph.indexer.git.repository import Repository
from revgraph.indexer.languages import LANGUAGES
from revgraph.indexer.languages.c.preprocessor import Preprocessed
from revgraph.indexer.languages.c.repairs import mask_declarations
from revgraph.indexer.manifests import gradle, npm, swiftpm
from revgraph.indexer.manifests.kinds import ecosystem_of
from revgraph.indexer.manifests.packages import read_packages
from revgraph.indexer.sources import as_text
from revgraph.review.forge.registry import parse_pull
from support.fixtures import project
from support.repos import make_repo

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 80))
ODD = [*"\"'`\\/*#<>[]{}()=:;,.@%$^~|-\n\r\t \0\x0cé²", "\ufeff", "9" * 5000, "\n ", "null"]

MANIFESTS = {
    "pyproject.toml": '[project]\nname = "a"\nversion = "1"\ndependencies = [\n "b>=1",\n]\n',
    "setup.cfg": "[metadata]\nname = a\n[options]\ninstall_requires =\n  b>=1\n  c\n",
    "setup.py": 'R = ["b>=1"]\nsetup(name="a", install_requires=R + ["c"])\n',
    "requirements.txt": "b[x] >=1 ; os_name == 'nt'\n-e git+x#egg=c\nd\n",
    "package.json": '{"name": "a",\n "exports": {".": ["x"]},\n "dependencies": {"b": "^1"}}\n',
    "go.mod": "module a // x\nrequire (\n\tb v1\n\tc v2\n)\nreplace c => ./c\n",
    "Cargo.toml": '[package]\nname = "a"\n[dependencies]\nb = { version = "1" }\n',
    "pom.xml": '<?xml version="1.0"?>\n<project><groupId>g</groupId><artifactId>a</artifactId>\n'
    "<dependencies><d><groupId>g</groupId><artifactId>b</artifactId></d></dependencies></project>",
    "build.gradle": "// x\ngroup = 'g'\nartifactId = 'a'\ndependencies { api 'g:b:1' }\n",
    "libs.versions.toml": '[versions]\nv = "1"\n[libraries]\nb = {module="g:b", version.ref="v"}\n',
    "a.csproj": '<Project>\n<PackageReference Include="b" Version="1"/>\n</Project>\n',
    "composer.json": '{"name": "v/a",\n"require": {"v/b": "1"}, "autoload": {"files": ["x"]}}\n',
    "a.gemspec": "# x\ns.name = 'a'\ns.add_dependency 'b', '~> 1'\n",
    "Gemfile": "# x\ngem 'b', '1'\ngem 'c'\n",
    "tsconfig.json": '{ // x\n"compilerOptions": {"paths": {"@/*": ["s/*"],},},\n}\n',
    "pnpm-workspace.yaml": "packages:\n  - 'a/*' # x\n\n  - b\nother: 1\n",
    "Package.swift": '// x\nPackage(targets: [.target(name: "A", path: "a")])\n',
    "settings.gradle": "// x\nproject(':a').projectDir = file('b')\n",
}
OTHER_READERS = {
    "tsconfig.json": npm.compiler_settings,
    "pnpm-workspace.yaml": npm.pnpm_workspaces,
    "Package.swift": swiftpm.parse_targets,
    "settings.gradle": gradle.project_folders,
}

BRACES = '// café\n{0} f(){1} {{\n  g("é");\n}}\n'
SCRIPT = BRACES.format("function", "")
SOURCES = {
    **dict.fromkeys(("typescript", "tsx", "javascript"), SCRIPT),
    **dict.fromkeys(("vue", "svelte"), f"<script>\n{SCRIPT}</script>\n"),
    **dict.fromkeys(("c", "cpp"), "#define M(x) \\\n  h(x)\n" + BRACES.format("void", "")),
    **dict.fromkeys(("java", "csharp"), f"class A {{\n{BRACES.format('void', '')}}}\n"),
    "python": '# café\ndef f():\n    g("é") + \\\n  h()\n',
    "ruby": '# café\ndef f\n  g("é")\nend\n',
    "go": "//go:build linux\n\npackage a\n" + BRACES.format("func", "") + "type T int\n",
    "php": "<?php\n" + SCRIPT,
    "rust": BRACES.format("fn", ""),
    "swift": BRACES.format("func", ""),
    "kotlin": BRACES.format("fun", ""),
}


def mangled(*samples, rounds=ROUNDS):
    pick = random.Random(samples[0])
    for _ in range(rounds):
        text = pick.choice(samples)
        for _ in range(pick.randint(1, 4)):
            at, other = pick.randint(0, len(text)), pick.randint(0, len(text))
            piece = pick.choice(["", pick.choice(ODD), text[other : other + 12]])
            text = text[:at] + piece + text[at + pick.choice([0, 0, 1, 5]) :]
        yield text


def as_saved(text):
    """With a BOM, with CRLF, and without a final newline."""
    return [form.encode() for form in ("\ufeff" + text, text.replace("\n", "\r\n"), text.strip())]


def read_manifest(name, data):
    data = as_text(name, data)
    if not ecosystem_of(name):
        return OTHER_READERS[name](data)
    return read_packages([name], {name: data}.get)


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_manifest_reads_the_same_however_it_was_saved_and_never_raises(name):
    text = MANIFESTS[name]
    clean = read_manifest(name, text.encode())
    assert clean != read_manifest(name, b"")
    wide = [] if name == "setup.py" else [text.encode("utf-16")]  # Python itself refuses that.
    for data in (*as_saved(text), text.replace("\n", "\r").encode(), *wide):
        assert read_manifest(name, data) == clean
    for odd in mangled(text):
        read_manifest(name, odd.encode())


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        *[(name, "", "\n") for name in ("go.mod", "Gemfile", "build.gradle")],
        ("requirements.txt", "a", " "),
        ("build.gradle", '"a:', "-"),
        ("tsconfig.json", '// "', '\\"'),
    ],
)
def test_a_long_run_in_a_manifest_changes_nothing(name, start, unit):
    """A pattern that is quadratic in it would take minutes."""
    text = f"{start}{unit * 300_000}?\n{MANIFESTS[name]}"
    assert read_manifest(name, text.encode()) == read_manifest(name, MANIFESTS[name].encode())


@pytest.mark.parametrize("name", MANIFESTS)
def test_deep_nesting_in_a_manifest_is_no_error(name):
    for depth in (400, 900, 5000):
        nest = "[" * depth + "]" * depth
        for text in (f'{{"exports": {nest}}}', f"a = {nest}", f"setup(name={'1+' * depth}1)"):
            read_manifest(name, text.encode())


def test_a_huge_manifest_is_not_read():
    assert read_manifest("requirements.txt", b"b\n" * 2**20).used == []


def test_a_glob_that_stands_for_millions_is_refused():
    with project({"a.py": "x"}) as graph, pytest.raises(UserError, match="1,000 choices"):
        graph.repository.grep(graph.revision.tree, "x", globs=["{a,b}" * 24])


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_source_reads_the_same_however_it_was_saved_or_is_left_out_with_the_cause(language):
    def read(data):
        return worker._extract(extract, language, data)

    text = SOURCES[language]
    clean = read(text.encode())
    assert ("f" in clean.defined, "g" in clean.mentioned, clean.problem) == (True, True, "")
    for data in (*as_saved(text), text.encode("latin-1"), text.encode("utf-16")):
        assert read(data).facts == clean.facts
    assert "lone CR" in read(text.replace("\n", "\r").encode()).problem
    for odd in mangled(text, rounds=ROUNDS // 5):
        extract(language, odd.encode())


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "def broken((): ...\ndef other((), x): ...\n"),
        ("rust", "use $x;\n"),
        ("typescript", "\n/**/ "),
        ("javascript", "\n/**/ "),
        ("svelte", "<p>{'<style>'}</p>\n"),
    ],
)
def test_odd_code_does_not_hide_what_follows_it(language, code):
    assert "f" in extract(language, f"{code}{SOURCES[language]}/* */".encode()).defined


@pytest.mark.parametrize(
    ("language", "template", "unit"),
    [
        ("typescript", "x = `%s`", "\n/**"),
        ("javascript", "x = `%s`", "\n/**"),
        ("typescript", "x = `%s`", "<typeof import("),
        ("kotlin", "// constructor( %s", "class a<>>"),
        *[("kotlin", "/* %s */", unit) for unit in (" by x(", "\n@A(", "val ")],
        ("vue", "%s", "<style>"),
        ("vue", "%s", "<style "),
    ],
)
def test_a_long_run_in_a_source_changes_nothing(language, template, unit):
    """A pattern that is quadratic in it would take minutes."""
    text = f"{SOURCES[language]}{template % (unit * 100_000)}\n"
    assert "f" in extract(language, text.encode()).defined


@pytest.mark.parametrize("unit", [b"class a ", b"):"])
def test_a_long_head_in_c_is_masked_in_linear_time(unit):
    source = Preprocessed(unit * 50_000 + b"? {}\nAPI int f();\n")
    mask_declarations(source)
    assert source.code.split()[-3:] == [b"{}", b"int", b"f();"]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("typescript", "rows[\n index()\n];\n"),
        ("rust", "fn f() { matches!(\n x,\n Shape::Dot(_),\n); }\n"),
        ("csharp", "class A : B { A() :\n base(1) {} }\n"),
    ],
)
def test_comments_at_the_ends_of_lines_change_nothing(language, code):
    commented = code.replace("\n", " // why\n")
    assert extract(language, commented.encode()).facts == extract(language, code.encode()).facts


def test_a_file_name_may_end_in_capitals():
    files = {"A.CS": "class A { public static void F() {} }", "b.cs": "class B { int x = A.F(); }"}
    files |= {"m.PY": "def one(): ...\ndef two(): one()\n", "M.C": "class M { void go(); };"}
    with project(files) as graph:
        assert [graph.symbol(name).path for name in ("F", "one", "go")] == ["A.CS", "m.PY", "M.C"]
        assert [len(graph.callers(name).callers) for name in ("F", "one")] == [1, 1]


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
