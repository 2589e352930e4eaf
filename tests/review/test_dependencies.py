"""A reviewer reads the pinned source of a dependency, and a change cannot turn that against us."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from revgraph.agent.packages.installed import WorkingTree, installed
from revgraph.agent.packages.library import PackageLibrary
from revgraph.agent.packages.registries import downloaded
from revgraph.graph.graph import Graph
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git.repository import Repository
from revgraph.indexer.manifests.locks import Pin, read_pins
from support.model_server import call
from support.reviews import BROKEN_TAX, READ, cite, claim, configure, report, ruling, rulings

SHA = "ab" * 32
INTEGRITY = "sha512-" + "A" * 86 + "=="
SITE = ".venv/lib/python3.12/site-packages"
VENV = {
    f"{SITE}/Py_Money-2.0.dist-info/RECORD": "money/core.py,,\n../../../../secret.py,,\n",
    f"{SITE}/money/core.py": "def to_cents(amount):\n    return int(amount) * 100\n",
    "secret.py": "OUTSIDE = 1\n",
}


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """No cache and no registry of the real machine."""
    for name in ("CARGO_HOME", "GOMODCACHE", "npm_config_cache", "UV_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    for name in ("PIP_CONFIG_FILE", "NPM_CONFIG_USERCONFIG", "GOENV"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    for name in ("GOPRIVATE", "GONOPROXY", "GOPROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Serves its dictionary, in which text is a redirect. All four ecosystems are set to it."""
    files, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            found = files.get(self.path)
            self.send_response_only({bytes: 200, str: 302}.get(type(found), 404))
            if isinstance(found, str):
                self.send_header("Location", found)
            self.end_headers()
            self.wfile.write(found if isinstance(found, bytes) else b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for name in ("PIP_INDEX_URL", "NPM_CONFIG_REGISTRY", "GOPROXY"):
            monkeypatch.setenv(name, url)
        cargo = f'[source]\ncrates-io.replace-with = "own"\nown.registry = "sparse+{url}/"\n'
        configure(tmp_path, {"CARGO_HOME/config.toml": cargo})
        files["/config.json"] = json.dumps({"dl": f"{url}/crates"}).encode()
        yield files, asked, url
        server.shutdown()


def packed(kind, files):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def encoded(digest):
    return base64.b64encode(digest.digest()).decode()


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "uv.lock",
            f'[[package]]\nname = "a"\nversion = "1.0"\nwheels = [{{hash = "sha256:{SHA}"}}]\n'
            '[[package]]\nname = "own"\nversion = "1.0"\nsource = {editable = "."}',
            ("a@1.0", SHA),
        ),
        (
            "requirements/dev.txt",
            f"-r b.txt\nb @ https://x.test/b.zip\na[x]==1.0 \\\n  --hash=sha256:{SHA}\n",
            ("a@1.0", SHA),
        ),
        (
            "Pipfile.lock",
            json.dumps({"default": {"a": {"version": "==1.0", "hashes": [f"sha256:{SHA}"]}}}),
            ("a@1.0", SHA),
        ),
        (
            "package-lock.json",
            json.dumps(
                {
                    "packages": {
                        "node_modules/@s/a": {"version": "1.0.0", "integrity": INTEGRITY},
                        "node_modules/../../etc": {"version": "1.0.0"},
                        "node_modules/b": {"version": "1/../../x"},
                    }
                }
            ),
            ("@s/a@1.0.0", INTEGRITY),
        ),
        (
            "pnpm-lock.yaml",
            f"packages:\n  '@s/a@1.0.0':\n    resolution: {{integrity: {INTEGRITY}}}\n",
            ("@s/a@1.0.0", INTEGRITY),
        ),
        (
            "yarn.lock",
            f'"@s/a@^1", "@s/a@~1":\n  version "1.0.0"\n  integrity {INTEGRITY}\n\n'
            '"own@workspace:.":\n  version: 1.0.0\n',
            ("@s/a@1.0.0", INTEGRITY),
        ),
        (
            "go.mod",
            "require (\n x.test/a v1.0.0\n x.test/b v1.0.0\n)\nreplace x.test/b => /etc\n",
            ("x.test/a@v1.0.0", "h1:x="),
        ),
        (
            "Cargo.lock",
            f'[[package]]\nname="a"\nversion="1.0.0"\nsource="registry+x"\nchecksum="{SHA}"',
            ("a@1.0.0", SHA),
        ),
    ],
)
def test_lock_files(path, text, expected):
    files = {path: text.encode(), "go.sum": b"x.test/a v1.0.0 h1:x=\nx.test/a v1.0.0/go.mod h1:y="}
    assert [(pin.label, *pin.hashes) for pin in read_pins([path], files.get)] == [expected]


def test_the_tools_follow_a_name_into_a_dependency_and_its_lines_are_evidence(review, shop, govern):
    govern({"requirements.txt": "py-money==2.0\nabsent==1.0\n", ".gitignore": ".venv\nsecret.py\n"})
    shop.commit({"shop/tax.py": BROKEN_TAX + "from money import to_cents as cents\n"})
    shop.write(VENV)
    asked = [
        (call("read_file", symbol="cents"), "2|     return int(amount) * 100"),
        (call("find_symbol", symbol="money.to_cents"), "repo=py-money@2.0"),
        (call("read_file", path="money/core.py"), "def to_cents"),
        (call("grep", pattern="amount|OUTSIDE", repo="py-money"), "2 matching lines"),
        (call("read_file", path="../../../../secret.py", repo="py-money"), "no file"),
        (call("grep", pattern="x", repo="absent"), "not installed"),
        (call("grep", pattern="x", repo="pytest"), "No lock file pins"),
    ]
    proof = cite("money/core.py", 2, "return int(amount) * 100") | {"repo": "py-money"}
    look = sum((each for each, _ in asked), READ)
    run, requests = review([look, report(claim(evidence=[proof])), rulings(ruling(evidence=[]))])
    for (_, expected), result in zip(asked, requests[1].results[2:], strict=True):
        assert expected in result
    assert [at["repo"] for at in run.json["findings"][0]["evidence"]] == ["py-money@2.0"]
    assert "def to_cents" in requests[2].prompt


def test_imported_names_of_go_rust_and_typescript_are_followed(review, shop, tmp_path):
    caches = {
        "GOMODCACHE/x.test/kit@v1.0.0/retry/a.go": "package retry\nfunc Do() {}\n"
        "type T struct{}\nfunc (T) Do() {}\n",
        "CARGO_HOME/registry/src/index/sem-ver-1.0.0/src/lib.rs": "pub struct Version;\n"
        "impl Version { pub fn parse() {} }\n",
        "shop/.git/info/exclude": "node_modules\n",
        "shop/node_modules/@s/ui/package.json": '{"name": "@s/ui", "version": "1.0.0"}',
        "shop/node_modules/@s/ui/dist/hooks.js": "export function useThing() {}\n",
    }
    configure(tmp_path, caches)
    shop.commit(
        {
            "go.mod": "module own\nrequire x.test/kit v1.0.0\n",
            "a.go": 'package own\nimport "x.test/kit/retry"\n',
            "Cargo.lock": '[[package]]\nname="sem-ver"\nversion="1.0.0"\nsource="registry+x"',
            "src/lib.rs": "use sem_ver::Version;\n",
            "package-lock.json": '{"packages": {"node_modules/@s/ui": {"version": "1.0.0"}}}',
            "a.ts": 'import {useThing} from "@s/ui/hooks";\n',
        }
    )
    expected = {"retry.Do": "2| func Do", "Version::parse": "2| impl", "useThing": "1| export"}
    _, requests = review([sum((call("read_file", symbol=name) for name in expected), READ)])
    for text, result in zip(expected.values(), requests[1].results[2:], strict=True):
        assert text in result


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_stranger_cannot_pin_another_package_of_this_machine(shop, is_trusted):
    shop.commit({"requirements.txt": "py-money==2.0\n"})
    shop.write(VENV)
    with Repository.open(str(shop.path)) as repository:
        head, base = (Graph(repository, repository.revision(r), Config()) for r in ("@", "@~"))
        assert bool(PackageLibrary(head, base, False, is_trusted).graph("py-money")) == is_trusted


@pytest.mark.parametrize(
    ("wanted", "is_read"), [("==2.*", True), (">= 1, <3  # why", True), ("", True), ("<2", False)]
)
def test_a_range_in_requirements_reads_the_installed_version_in_it(tmp_path, wanted, is_read):
    configure(tmp_path, VENV)
    [pin] = read_pins(["requirements.txt"], lambda _: f"Py-Money{wanted}\n".encode())
    assert bool(installed(pin, WorkingTree(tmp_path, lambda path: False))) == is_read


def test_a_change_cannot_list_the_files_of_another_package_as_its_own(shop):
    record = {f"{SITE}/known-1.0.dist-info/RECORD": "money/core.py,,\n"}
    shop.commit({"requirements.txt": "known==1.0\n"})
    shop.commit(record)
    shop.write(VENV)
    with Repository.open(str(shop.path)) as repository:
        head, base = (Graph(repository, repository.revision(r), Config()) for r in ("@", "@~"))
        with pytest.raises(UserError, match="not installed"):
            PackageLibrary(head, base, False, False).graph("known")


def test_only_the_user_can_allow_downloads(review, govern, registry, own):
    _, asked, _ = registry
    setting = "context: {packages: download}\n"
    govern({"requirements.txt": f"a==1 --hash=sha256:{SHA}\n"})
    script = [READ + call("grep", pattern="x", repo="a"), report()]
    review(script)
    assert asked == []
    own({"config.yml": setting})
    review(script)
    assert asked == ["/a/"]
    govern({".revgraph/config.yml": setting})
    assert "a repository cannot set" in review(script)[0].stderr


def test_installed_copies_are_read_without_following_links(tmp_path):
    clone, manifest = tmp_path / "clone", '{"name": "%s", "version": "1.0.0"}'
    files = {
        "GOMODCACHE/x.test/!big@v1.0.0/a.go": "",
        "CARGO_HOME/registry/src/index/a-1.0.0/src/lib.rs": "",
        "clone/node_modules/a/package.json": manifest % "a",
        "clone/node_modules/a/.env.js": "",
        "clone/own/package.json": manifest % "own",
        "elsewhere/node_modules/far/package.json": manifest % "far",
    }
    configure(tmp_path, files)
    (clone / "node_modules/own").symlink_to(clone / "own")
    (clone / "node_modules/far").symlink_to(tmp_path / "elsewhere/node_modules/far")
    (clone / "node_modules/a/link.js").symlink_to(clone / "own/package.json")
    (clone / "node_modules/a/up").symlink_to(tmp_path)
    expected = {
        ("go", "x.test/Big", "v1.0.0"): ["a.go"],
        ("cargo", "a", "1.0.0"): ["src/lib.rs"],
        ("npm", "a", "1.0.0"): ["package.json"],
        ("npm", "a", "2.0.0"): [],
        ("npm", "own", "1.0.0"): [],
        ("npm", "far", "1.0.0"): [],
    }
    tree = WorkingTree(clone, lambda path: False)
    assert {key: list(installed(Pin(*key, (), "lock"), tree)) for key in expected} == expected


@pytest.mark.parametrize(
    ("ecosystem", "name", "address", "kind", "member", "path"),
    [
        ("pypi", "A_b", "/files/a-any.whl", "zip", "a/b.py", "a/b.py"),
        ("npm", "@s/a", "/@s/a/-/a-1.0.tgz", "tar", "package/b.js", "b.js"),
        ("go", "x.test/A", "/x.test/!a/@v/1.0.zip", "zip", "x.test/A@1.0/b.go", "b.go"),
        ("cargo", "a", "/crates/a/1.0/download", "tar", "a-1.0/src/b.rs", "src/b.rs"),
    ],
)
def test_a_download_must_have_the_locked_hash(
    registry, ecosystem, name, address, kind, member, path
):
    files, asked, url = registry
    members = {member: "code", f"{member}/../../up.py": "code"}
    members |= {"a-1.0.dist-info/RECORD": ""} if ecosystem == "pypi" else {}
    data = files[address] = packed(kind, members)
    listing = "".join(f"{hashlib.sha256(b'code').hexdigest()}  {n}\n" for n in sorted(members))
    digest = {
        "npm": f"sha512-{encoded(hashlib.sha512(data))}",
        "go": f"h1:{encoded(hashlib.sha256(listing.encode()))}",
    }.get(ecosystem, hashlib.sha256(data).hexdigest())
    files["/a-b/"] = f'<a href="..{address}#sha256={digest}">'.encode()
    pin = Pin(ecosystem, name, "1.0", (digest,), "lock")
    assert downloaded(pin) == {path: b"code"}
    files[address] = packed(kind, {member: "other"})
    with pytest.raises(UserError, match="hash"):
        downloaded(pin)
    files[address] = url.replace("127.0.0.1", "localhost") + "/other"
    with pytest.raises(UserError, match="302"):
        downloaded(pin)
    assert "/other" not in asked


def test_go_never_asks_the_host_in_a_modules_path(monkeypatch):
    monkeypatch.setenv("GOPROXY", "direct")
    with pytest.raises(UserError, match="no registry is set"):
        downloaded(Pin("go", "localhost/a", "v1.0.0", ("h1:x=",), "go.mod"))
