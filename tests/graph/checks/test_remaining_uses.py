"""Uses that no resolved name shows: each is listed, and its lookalike is not."""

import pytest

from support.changes import changes

RUST = """
    #- Cargo.toml
    [workspace]
    members = ["a", "b"]
    #- a/Cargo.toml
    [package]
    name = "a"
    #- a/src/lib.rs
    pub mod m;
    pub fn rate() -> i32 { 1 }
    pub fn inner() {}
    fn far() { m::n::deep(); }
    #- a/src/m.rs
    pub mod n;
    fn near() { crate::rate(); crate::inner(); n::deep(); }
    #- a/src/m/n.rs
    pub(crate) fn deep() {}
    #- a/tests/t.rs
    fn t() { a::rate(); }
    #- b/Cargo.toml
    [package]
    name = "b"
    [dependencies]
    a = { path = "../a" }
    #- b/src/main.rs
    fn main() { a::rate(); }
"""
MODULES = {
    "A/A.csproj": '<Project><InternalsVisibleTo Include="Friend"/></Project>',
    "A/T.cs": "public class T {\n public static int Rate() => 1;\n}\n",
    "A/U.cs": "class U { int F() => T.Rate(); }\n",
    "B/B.csproj": "<Project/>",
    "B/V.cs": "class V { int F() => T.Rate(); }\n",
    "Friend/Friend.csproj": "<Project/>",
    "Friend/W.cs": "class W { int F() => T.Rate(); }\n",
    "a/build.gradle.kts": "",
    "a/T.kt": "package s\nfun rate() = 1\n",
    "a/U.kt": "package s\nfun u() = rate()\n",
    "b/build.gradle.kts": "",
    "b/V.kt": "package s\nfun v() = rate()\n",
    "Package.swift": 'let p = Package(targets: [.target(name: "A"), .target(name: "B")])\n',
    "Sources/A/T.swift": "public func fee() -> Int { 1 }\n",
    "Sources/A/U.swift": "func u() -> Int { try! fee() }\n",
    "Sources/B/V.swift": "import A\nfunc v() -> Int { fee() }\n",
    "t.c": "int total(void) { return 1; }\nint own(void) { return total(); }\n",
    "m.c": "extern int total(void);\nint main() { return total(); }\n",
    "user.rb": "class User\n  def full_name\n    1\n  end\nend\n",
    "a.html.erb": "<%= person.full_name %>\n<%= full_name %>\n",
}
THROWS = """
    //- T.java
    class T {
        static int rate() { return 1; }
    }
    class Mine extends java.io.IOException {}
    class Loose extends RuntimeException {}
    //- A.java
    class A {
        int plain() { return T.rate(); }
        int declares() throws Exception { return T.rate(); }
        void catches() { try { T.rate(); } catch (java.io.IOException e) {} }
        void other() { try { T.rate(); } catch (IllegalStateException e) {} }
    }
"""
VALUES = {
    "t.py": "def key(a): return a\ndef run(f): return f\n",
    "u.py": "from t import key, run\nsorted([], key=key)\nrun(key)\nprint(key.__name__)\n",
    "a.go": "package a\ntype Hook func(a int)\nfunc log(a int) {}\nvar hook Hook = log\n",
    "t.js": "function save(a) {}\nmodule.exports = { save }\n",
    "u.js": "const { save } = require('./t')\nitems.forEach(save)\n",
}
OUTSIDE = {
    "types/shop.d.ts": 'declare module "shop" {\n  export function price(): number;\n}\n',
    "types/g.d.ts": 'declare module "x" {\n import {E} from "y";\n}\n'
    "declare function track(): void;\n",
    "package.json": '{"dependencies": {"lodash": "1"}}',
    "src/tax.ts": "export function rate() {}\nexport class Cart { total() {} }\n",
    "src/a.ts": "import { price } from 'shop'\ntrack()\n",
    "src/b.ts": "import { rate, Cart } from 'core'\nrate()\nnew Cart().total()\n",
    "src/c.ts": "import { rate } from 'lodash'\n",
    "Directory.Build.props": '<Project><ItemGroup><Using Include="Shop"/></ItemGroup></Project>',
    "Core/Tax.cs": "namespace Shop;\npublic class Tax {}\n",
    "Web/Web.csproj": "<Project/>",
    "Web/A.cs": "class A { Tax tax; }\n",
    "User.java": "@lombok.Builder\nclass User {\n  private String email;\n}\n",
    "A.java": 'class A { void f() {\n User.builder().email("a");\n Mail.to().email("a");\n} }\n',
}
KEYS = {
    "t.ts": "export interface Opts {\n  timeout: number\n  size?: number\n}\n"
    "export function run(o: Opts) {}\nexport function Box(o: Opts) {}\n",
    "u.tsx": "import { run, Box } from './t'\nrun({ timeout: 1 })\nfar({ timeout: 1 })\n"
    "run(far({ timeout: 1, other: 2 }))\nconst box = <Box timeout={1} />\n",
    "v.ts": "import { Opts } from './t'\nconst timeout = 1\nconst o: Opts = { timeout }\n",
    "user.rb": "class User\n  include ActiveModel::Model\n  attr_accessor :email\nend\n",
    "a.rb": "User.new(email: 1)\nMail.new(email: 1)\n",
}
FILES = {
    "Procfile": "web: gunicorn server:app\nworker: bin/worker\njobs: python -m shop.jobs\n",
    "server.py": "print(1)\n",
    "shop/jobs.py": "print(2)\n",
    "bin/worker": "#!/bin/sh\n",
    "package.json": '{"scripts": {"build": "node scripts/build.js"}}',
    "Dockerfile": "RUN node /app/scripts/build.js\n",
    "scripts/build.js": "console.log(1)\n",
    "src/a.js": "import logo from './logo.png'\n// logo.png\nget('https://x.org/logo.png')\n",
    "src/logo.png": "1",
    "web/b.js": "import logo from './logo.png'\n",
    "web/logo.png": "2",
    "g/a.go": 'package g\nimport _ "embed"\n//go:embed help.txt\nvar h string\n//go:embed static\n',
    "g/help.txt": "hi",
    "g/static/one.txt": "one",
    "src/lib.rs": 'const A: &str = include_str!("../NOTES.md");\n',
    "NOTES.md": "Run scripts/build.js.\n",
}
WORDS = {
    "shop.py": "def search(): pass\nclass Order:\n    def order_id(self): pass\n",
    "other.py": "class Line:\n    def order_id(self): pass\n",
    "uses.py": "handler = lookup('search')\ntitle = 'search: all'\n",
    "app.js": "on('search')\n",
    "site.css": 'input[type="search"] {}\n',
    "schema.sql": "select order_id from lines;\n",
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef db_session(): pass\n",
    "tests/test_a.py": "from pytest import mark\n"
    "@mark.usefixtures('db_session')\ndef test_a(): pass\n",
    "main.go": 'package main\nfunc parseInt() {}\nfunc Denied() {}\nvar text = "Denied"\n',
    "page.js": "parseInt(text)\n",
    "Job.java": "interface Job { void start(); }\n",
}

CASES = {
    "rust visibility": (
        RUST,
        ("pub fn rate => pub(crate) fn rate", "!b/src/main.rs:1 a/tests/t.rs:1"),
        ("pub fn inner => pub(crate) fn inner", ""),
        ("pub(crate) fn deep => pub(super) fn deep", "a/src/lib.rs:4"),
        ("pub(crate) fn deep => pub fn deep", ""),
    ),
    "other visibility": (
        MODULES,
        ("public static => internal static", "B/V.cs:1"),
        ("public class T => class T", "B/V.cs:1"),
        ("fun rate => internal fun rate", "b/V.kt:2"),
        ("public func fee => func fee", "Sources/B/V.swift:2"),
        ("fee() -> Int => fee() throws -> Int", "Sources/B/V.swift:2"),
        ("int total(void) { => static int total(void) {", "m.c:2"),
        ("  def full_name =>   private\n  def full_name", "a.html.erb:1"),
    ),
    "new exceptions": (
        THROWS,
        ("int rate() { => int rate()\n throws Mine {", "A.java:2 A.java:5"),
        ("int rate() { => int rate() throws Loose, IllegalArgumentException {", ""),
    ),
    "functions as values": (
        VALUES,
        ("key(a) => key(a, b)", "u.py:2 u.py:3"),
        ("def key => async def key", "u.py:2 u.py:3"),
        ("key(a) => key(a, b=1)", ""),
        ("key(a): return a\ndef run(f) => key(a, b): return a\ndef run(f, b=1)", "u.py:2"),
        ("function save => async function save", "u.js:2"),
        ("save(a) => save(item)", ""),
        ("log(a int) => log(a string)", "a.go:4"),
        ("func(a int)\nfunc log(a int) => func(a string)\nfunc log(a string)", ""),
    ),
    "names that seem to come from outside": (
        OUTSIDE,
        ("function price => function cost", "src/a.ts:1"),
        ("function track => function log", "!src/a.ts:2"),
        ("function rate => function fee", "src/b.ts:1 src/b.ts:2"),
        ("function rate() => function rate(a)", "src/b.ts:2"),
        ("total() {} => sum() {}", "src/b.ts:3"),
        ("class Tax => class Duty", "!Web/A.cs:1"),
        ("String email => String mail", "A.java:2"),
    ),
    "keys": (
        KEYS,
        ("timeout: number => wait: number", "!u.tsx:5 u.tsx:2 v.ts:3"),
        ("size?: => count?:", ""),
        (":email => :mail", "a.rb:1"),
    ),
    "paths": (
        FILES,
        ({"server.py": None, "web/server.py": "print(1)\n"}, "Procfile:1"),
        ({"bin/worker": None, "shop/jobs.py": None}, "Procfile:2 Procfile:3"),
        ({"scripts/build.js": None}, "Dockerfile:1 package.json:1"),
        ({"src/logo.png": None}, "src/a.js:1"),
        ({"g/help.txt": None, "g/static/one.txt": None}, "g/a.go:3 g/a.go:5"),
        ({"NOTES.md": None}, "src/lib.rs:1"),
    ),
    "mentions": (
        WORDS,
        ("def search => def find", "uses.py:1"),
        ("Order:\n    def order_id => Order:\n    def number", ""),
        ("func parseInt() {}\nfunc Denied() {} => ", ""),
        ("def db_session => def session", "!tests/test_a.py:2"),
        ({"Mine.java": "class Mine extends far.Task implements Job {}\n"}, ""),
    ),
}


def places(impact):
    """The broken uses, each after "!", and then the unconfirmed ones."""
    broken = [f"!{use.path}:{use.line}" for each in impact.breakages for use in each.uses]
    return " ".join([*broken, *sorted(f"{use.path}:{use.line}" for use in impact.unconfirmed)])


@pytest.mark.parametrize("case", CASES)
def test_what_remains_is_listed(case):
    files, *rows = CASES[case]
    with changes(files) as impact:
        assert [(edit, places(impact(edit))) for edit, _ in rows] == rows


def test_a_narrower_visibility_is_a_new_signature():
    with changes(RUST) as impact:
        [changed] = impact("pub fn inner => pub(crate) fn inner").symbols
    assert changed.change == "signature"
