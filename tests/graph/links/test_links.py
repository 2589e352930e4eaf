import shutil
from contextlib import closing

import pytest

from revgraph.graph.graph import Graph
from revgraph.graph.links.versions import holds_back
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.errors import UserError
from revgraph.indexer.git.repository import Repository
from revgraph.indexer.manifests.packages import read_packages
from revgraph.indexer.sources import as_utf8
from support.git_server import GitServer
from support.repos import make_repo

LIBRARY = {
    "pyproject.toml": '[project]\nname = "Acme_Money"\nversion = "2.1"\n',
    "src/money/__init__.py": "from .coins import Coin, mint\n",
    "src/money/coins.py": "class Coin:\n    def flip(self): ...\ndef mint() -> Coin: ...\n",
}
SHOP = {
    "requirements.txt": "acme.money>=2\nrequests\n",
    "old/requirements.txt": "acme.money==1.0\n",
    "till.py": "from money import mint as make\ndef pay():\n    make().flip()\n",
}


@pytest.fixture
def indexed(tmp_path, revgraph):
    def index(**repos):
        made = [make_repo(tmp_path / name, files) for name, files in repos.items()]
        assert revgraph("index", *[repo.path for repo in made]).exit_code == 0
        return made

    return index


def callers(revgraph, symbol, repo):
    answer = revgraph("callers", symbol, "--repo", repo.path, "--format", "json").json
    return [f"{use['repo']}/{use['path']}:{use['line']}" for use in answer["callers"]], answer


def configure(home, text):
    (home / "config").mkdir(exist_ok=True)
    (home / "config/config.yml").write_text(text)


def test_callers_and_dependencies_cross_a_link_with_no_configuration(indexed, revgraph):
    stranger = {"till.py": SHOP["till.py"]}
    library, shop, _ = indexed(library=LIBRARY, shop=SHOP, stranger=stranger)
    found, answer = callers(revgraph, "Coin.flip", library)
    assert found == ["shop/till.py:3"]
    assert answer["linked"] == [{"repo": "shop", "commit": shop.git("rev-parse", "@"), "note": ""}]
    used = revgraph("dependencies", "pay", "--repo", shop.path, "--format", "json").json
    assert [(use["repo"], use["symbol"]) for use in used["dependencies"]] == [
        ("library", "mint"),
        ("library", "Coin.flip"),
    ]
    assert revgraph("export", "--format", "calls", "--repo", shop.path).stdout.count("\n") == 1


@pytest.mark.parametrize(
    ("library", "shop"),
    [
        (
            {
                "pubspec.yaml": "name: money\n",
                "lib/money.dart": "export 'src/coin.dart';\n",
                "lib/src/coin.dart": "class Coin { void flip() {} }\n",
            },
            {
                "pubspec.yaml": "name: shop\ndependencies:\n  money: ^2.0.0\n",
                "till.dart": "import 'package:money/money.dart';\npay() => Coin().flip();\n",
            },
        ),
        (
            {
                "composer.json": '{"name": "acme/money"}',
                "Coin.php": "<?php namespace Money; class Coin { function flip() {} }",
            },
            {
                "composer.json": '{"require": {"acme/money": "^2"}}',
                "till.php": "<?php use Money\\Coin;\n(new Coin)->flip();",
            },
        ),
        (
            {"money.gemspec": "", "coin.rb": "module Money; class Coin; def flip; end; end; end"},
            {"Gemfile": "gem 'money'", "till.rb": "require 'money'\nMoney::Coin.new.flip"},
        ),
    ],
)
def test_composer_packages_and_gems_are_linked(indexed, revgraph, library, shop):
    (till,) = [path for path in shop if path.startswith("till")]
    library, *_ = indexed(library=library, shop=shop, stranger={till: shop[till]})
    assert callers(revgraph, "Coin.flip", library)[0] == [f"shop/{till}:2"]


def test_a_consumer_resolves_into_the_librarys_uncommitted_edits(indexed, revgraph):
    library, _ = indexed(library=LIBRARY, shop=SHOP)
    library.write({"src/money/__init__.py": "def mint(): ...\n"})
    assert callers(revgraph, "__init__.py:mint", library)[0] == ["shop/till.py:3"]
    assert callers(revgraph, "coins.py:mint", library)[0] == []


def test_go_modules_link_and_a_tag_shows_an_older_pin(indexed, revgraph):
    library, _ = indexed(
        library={
            "go.mod": "module example.com/money\n",
            "coins/c.go": "package coins\ntype Flipper interface{ Flip() }\nfunc Mint() {}\n",
        },
        shop={
            "go.mod": "module example.com/shop\nrequire example.com/money v1.2.0\n",
            "main.go": 'package main\nimport "example.com/money/coins"\n'
            "type Cent int\nfunc (Cent) Flip() { coins.Mint() }\n",
        },
    )
    library.git("tag", "v1.10.0")
    found, answer = callers(revgraph, "Mint", library)
    assert found == ["shop/main.go:4"]
    assert answer["linked"][0]["note"] == "It pins example.com/money v1.2.0, and this is 1.10.0."
    for query, expected in ("Flipper", "Cent"), ("Flip", "Cent.Flip"):
        below = revgraph("implementations", query, "--repo", library.path, "--format", "json").json
        assert [symbol["symbol"] for symbol in below["implementations"]] == [expected]


def test_two_publishers_make_no_link_until_the_config_picks_one(indexed, revgraph, home):
    library, fork, shop = indexed(library=LIBRARY, fork=LIBRARY, shop=SHOP)
    assert callers(revgraph, "mint", library)[0] == []
    status = revgraph("status", "--repo", shop.path).stdout
    assert "fork and library each publish it" in status
    assert "pypi:requests" in status
    configure(home, 'links: {"pypi:Acme.Money": fork}\n')
    assert callers(revgraph, "mint", fork)[0] == ["shop/till.py:3"]
    assert callers(revgraph, "mint", library)[0] == []


def test_status_names_a_manifest_that_cannot_be_read(indexed, revgraph):
    files = {"pyproject.toml": "[project\n", "a/pyproject.toml": "[tool.x]", "b/package.json": "{"}
    [shop] = indexed(shop=files)
    assert (
        "over 1 MiB: pyproject.toml, b/package.json\n" in revgraph("status", cwd=shop.path).stdout
    )


def test_a_consumer_that_is_gone_is_named_in_the_answer(indexed, revgraph):
    library, shop = indexed(library=LIBRARY, shop=SHOP)
    shutil.rmtree(shop.path)
    found, answer = callers(revgraph, "mint", library)
    assert found == []
    assert "shop is left out of this answer" in answer["notes"][-1]


def seen_by_a_review(spec):
    with (
        Repository.open(spec) as repository,
        closing(Graph(repository, repository.revision(), Config.load())) as graph,
    ):
        users = [use.repo for use in graph.callers("mint").callers]
        if not users:
            with pytest.raises(UserError) as raised:
                graph.related("acme/shop")
            assert "These can be" not in str(raised.value)
        return users


@pytest.mark.parametrize(
    ("token", "workspace", "seen"),
    [
        (None, "[]", ["acme/shop"]),
        ("secret", "[]", []),
        ("secret", "[acme/shop]", []),
        ("secret", "other/*", []),
        ("secret", "acme/*", ["acme/shop"]),
        ("secret", "[Acme/Shop, acme/library]", ["acme/shop"]),
    ],
)
def test_a_review_sees_a_private_repository_only_if_the_user_pairs_them(
    token, workspace, seen, tmp_path, revgraph, monkeypatch, home
):
    with GitServer(tmp_path, token) as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        monkeypatch.setenv("GITHUB_TOKEN", "secret")
        (home / ".netrc").write_text("default login me password secret\n")
        server.add("acme/library", LIBRARY)
        server.add("acme/shop", SHOP)
        assert revgraph("index", "acme/shop").exit_code == 0
        configure(home, f"workspace: {workspace}\n")
        assert seen_by_a_review("acme/library") == seen


def test_a_clone_is_never_public(indexed):
    library, _ = indexed(library=LIBRARY, shop=SHOP)
    assert seen_by_a_review(str(library.path)) == []


@pytest.mark.parametrize(
    ("ecosystem", "requirement", "held"),
    [
        *[("pypi", spec, True) for spec in ("==2.0", "<2.1", ">=1,<2", "~=2.0.1", "==1.*", "^1.4")],
        *[("pypi", spec, False) for spec in ("", ">=1", "~=2.0", "==2.*", "==2.1", "!=2.0", "<3")],
        *[("npm", spec, True) for spec in ("2.0.0", "~2.0.0", "^0.2", "1.x", "1.0.0 - 2.0.5")],
        *[("npm", spec, False) for spec in ("^2.0.0", "^1 || ^2", "2", "*", "github:a/b#v1.0")],
        ("cargo", "2.0", False),
        ("cargo", "=2.0.0", True),
        ("composer", "~2.0", False),
        ("gem", "~> 1.4", True),
        ("maven", "2.0", True),
        ("maven", "[1.0,2.0)", True),
        ("maven", "[1.0,)", False),
        ("maven", "${money.version}", False),
    ],
)
def test_which_requirements_hold_a_user_back_from_version_2_1(ecosystem, requirement, held):
    assert holds_back(ecosystem, requirement, "2.1.0") is held


MANIFESTS = {
    "pyproject.toml": '[project]\nname = "My_Shop"\ndependencies = ["Acme.Money[x] ==1.0; a"]\n',
    "a/pyproject.toml": '[tool.poetry]\nname = "my-shop"\n'
    '[tool.poetry.dependencies]\npython = "3"\nacme-money = {version = "==1.0"}\n',
    "setup.cfg": "[metadata]\nname = my.shop\n[options]\ninstall_requires =\n  acme_money==1.0\n",
    "setup.py": 'NEEDS = ["acme-money==1.0"]\nraise SystemExit\n'
    'setup(name="my-shop", install_requires=NEEDS)\n',
}


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("path", MANIFESTS)
def test_each_python_manifest_gives_the_same_normalised_names(path, saved):
    found = read_packages([path], lambda _: MANIFESTS[path].replace("\n", "\r\n").encode(saved))
    assert [package.key for package in found.published] == ["pypi:my-shop"]
    assert [(package.key, package.version) for package in found.used] == [
        ("pypi:acme-money", "==1.0")
    ]


@pytest.mark.parametrize("saved", ["utf-8", "utf-16"])
def test_a_requirements_file_skips_options_and_comments(saved):
    text = (
        "# b\n-r c.txt\na==1 \\\n  --hash=sha256:0\n-e git+https://h/x#egg=d\ne @ file:///e\nf # g"
    )
    found = read_packages(["requirements/dev.txt"], lambda _: as_utf8(text.encode(saved)))
    assert {p.name: p.version for p in found.used} == {"a": "==1", "d": "", "e": "", "f": ""}


def test_a_framework_keeps_its_rules_when_its_own_repository_is_linked(indexed, revgraph):
    django = {
        "pyproject.toml": '[project]\nname = "Django"\n',
        "django/__init__.py": "",
        "django/urls/__init__.py": "from .conf import include, path\n",
        "django/urls/conf.py": "from functools import partial\n"
        "def include(arg): return (arg, None, None)\n"
        "def _path(route, view): pass\npath = partial(_path)\n",
    }
    shop = {
        "requirements.txt": "django\n",
        "urls.py": "from django.urls import include, path\ndef orders(request): pass\n"
        "urlpatterns = [path('api/', include([path('orders/', orders)]))]\n",
    }
    _, shop = indexed(django=django, shop=shop)
    routes = revgraph("routes", "--repo", shop.path, "--format", "json").json["routes"]
    assert [route["path"] for route in routes] == ["/api/orders/"]
