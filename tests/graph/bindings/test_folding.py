import pytest

from revgraph.graph.bindings.expressions import HOLE
from revgraph.graph.queries.bound import bindings_of
from support.fixtures import project

# Each passes `send` the base, "/orders/" and something unknown.
SOURCES = {
    "a.py": 'BASE = "/api"\ndef f(n):\n    url = BASE + "/orders"\n'
    '    url += f"/{n!r}"\n    send(url)\n',
    "b.py": 'from a import BASE\nsend("{}/orders/{n}".format(BASE, n=g()))\n',
    "a.ts": 'const c = { base: "/api" } as const;\nsend(`${c.base}/orders/` + n);\n',
    "a.go": 'package a\nconst base = `/api`\nfunc f(n string) { send(base + "/orders/" + n) }\n',
    "A.java": 'class A { static final String B = "/api";\n'
    'void f(int n) { String u = B + "/orders/"; send(u + n); } }',
    "a.kt": 'const val BASE = "/api"\nfun f(n: Int) { send("$BASE/orders/${n}") }\n',
    "A.cs": 'class A { const string B = @"/api"; void f(int n) { send($"{B}/orders/{n:x}"); } }',
    "a.rb": 'BASE = "/api"\ndef f(n)\n  send("#{BASE}/orders/" + n)\nend\n',
    "a.php": "<?php const BASE = '/api';\nfunction f($n) { send(BASE . \"/orders/{$n}\"); }\n",
    "a.swift": 'let base = "/api"\nfunc f(n: Int) { send("\\(base)/orders/\\(n)") }\n',
}


@pytest.fixture(scope="module")
def passed():
    sources = SOURCES | {"a.rs": 'const URL: &str = r#"/api"#;\nfn f() { send(URL); }\n'}
    with project(sources) as graph:
        bindings = bindings_of(graph.codebase)
        yield lambda path: bindings.top(bindings.file(path)).sites("send")[0].argument(0).texts


@pytest.mark.parametrize("path", SOURCES)
def test_constants_and_templates_fold_into_one_text_with_holes(passed, path):
    assert passed(path) == (f"/api/orders/{HOLE}",)


def test_a_raw_string_loses_its_delimiters(passed):
    assert passed("a.rs") == ("/api",)


def test_urljoin_replaces_what_python_replaces():
    expected = {
        '"http://localhost/api/", "orders"': "http://localhost/api/orders",
        '"http://localhost/api/", "/orders"': "http://localhost/orders",
        '"https://example.com", "orders"': "https://example.com/orders",
        'base(), "orders"': f"{HOLE}orders",
        'base() + "/api/", "/orders"': f"{HOLE}/orders",
        'base() + "/api/", "orders"': f"{HOLE}/api/orders",
        '"http://[", "orders"': HOLE,
    }
    calls = "".join(f"urljoin({arguments})\n" for arguments in expected)
    with project({"a.py": "from urllib.parse import urljoin\n" + calls}) as graph:
        bindings = bindings_of(graph.codebase)
        sites = bindings.top(bindings.file("a.py")).sites("urljoin")
        assert [site.texts[0] for site in sites if site.is_call] == list(expected.values())
