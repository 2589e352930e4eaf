"""A manifest that is saved oddly, mangled or huge never stops its reader."""

import pytest

from revgraph.indexer.base.errors import UserError
from revgraph.indexer.manifests import gradle, npm
from revgraph.indexer.manifests.kinds import ecosystem_of
from revgraph.indexer.manifests.packages import read_packages
from revgraph.indexer.sources import as_text
from support.fixtures import project
from support.fuzzing import as_saved, mangled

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
    "Package.swift": '// x\nPackage(name: "a", targets: [.target(name: "A", path: "a")])\n',
    "settings.gradle": "// x\nproject(':a').projectDir = file('b')\n",
}
OTHER_READERS = {
    "tsconfig.json": npm.compiler_settings,
    "pnpm-workspace.yaml": npm.pnpm_workspaces,
    "settings.gradle": gradle.project_folders,
}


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
