"""A manifest that decides an import, and cannot be read, is named and not taken for empty."""

from support.fixtures import places, project

SOURCES = {
    ".ts": ("export function f() {}", "import { f } from '@x/a'\nf()"),
    ".py": ("def f(): ...", "from x.a import f\nf()"),
}
BROKEN = {
    "base.json": ("{", "not valid JSON"),
    "deno.json": ("[]", "not valid JSON"),
    "lerna.json": ("{}".encode("utf-16-le"), "UTF-16 without"),
    "pnpm-workspace.yaml": ("packages:\n  - 'a\n", "not valid YAML"),
    "vite.config.js": ("export default { alias: aliases() }", "computes its aliases"),
    "webpack.config.js": ("module.exports = { alias: {", "syntax error"),
    "pyproject.toml": ("[tool.setuptools.package-dir\n", "not valid TOML"),
    "setup.cfg": ("package_dir = x", "not valid INI"),
    "setup.py": ("setup(package_dir={", "not valid Python"),
    "tox.ini": ("[pytest]\npythonpath = x\n" + "#" * 2**20, "larger than 1 MiB"),
}


def test_each_is_named_with_its_cause_in_the_answers_of_its_language():
    files = {name: text for name, (text, _) in BROKEN.items()}
    files |= {"tsconfig.json": '{"extends": "./base"}', "x/package.json": '{"name": "@x/a"}'}
    files["c.ts"] = "import { f } from 'other'\nf()"
    for ending, (definition, use) in SOURCES.items():
        files |= {f"code/a{ending}": definition, f"b{ending}": use}
    with project(files) as graph:
        in_python = {each.path for each in graph.callers("code/a.py:f").unread}
        answer = graph.callers("code/a.ts:f")
    assert in_python == {"pyproject.toml", "setup.cfg", "setup.py", "tox.ini"}
    reasons = {each.path: each.reason for each in answer.unread}
    for name, (_, cause) in BROKEN.items():
        assert cause in reasons.get(name, ""), name
    assert "c.ts" in [use.path for use in answer.possible]


def test_toml_1_1_is_read():
    files = {
        "a/Cargo.toml": 'package.name = "fee"',
        "a/src/lib.rs": "pub fn charge() {}",
        "b/Cargo.toml": 'package.name = "b"\n[dependencies]\nfee = {\n  path = "../\\x61",\n}',
        "b/src/lib.rs": "pub fn total() { fee::charge() }",
    }
    with project(files) as graph:
        answer = graph.callers("charge")
    assert (places(answer.callers), answer.unread) == (["b/src/lib.rs:1"], [])
