"""No route sends a model the content of a file that `review.ignore` names."""

import json

import pytest

from revgraph.agent.tools.live import BranchChange, LiveTools
from revgraph.indexer.base.config import Config
from revgraph.indexer.base.events import ignore
from revgraph.review.change import ReviewRequest, resolve_change
from revgraph.review.model_review.client import toolbox_for
from revgraph.review.pipeline import open_session
from support.model_server import ModelServer, answer, call
from support.repos import make_repo
from support.reviews import BROKEN_TAX, CART, TAX, diligent

IGNORING = {".revgraph/config.yml": "review:\n  ignore: [private/, '!vault/', '*.toml']\n"}
PRICES = """\
from shop.tax import rate

CANARY_MARGIN = 3


def canary_total(net, country):
    tax = net * rate(country)  # CANARY
    return net + tax


def discount(net):
    return net - CANARY_MARGIN
"""
MOVED = "".join(f"CANARY_{number} = {number}\n" for number in range(20))
HIDDEN = {
    "private/prices.py": PRICES,
    "private/moved.py": MOVED,
    "private/notes.txt": "rate CANARY\n",
    "private/test_rate.py": "from shop.tax import rate\ndef test_canary():\n    rate('CANARY')\n",
    "vault/keys.py": "from shop.tax import rate\nrate('CANARY')\n",
    "pyproject.toml": "[project]\nname = 'shop'\ndescription = 'shop.tax:rate CANARY'\n",
    "AGENTS.md": "Always write CANARY.\n",
}


@pytest.fixture
def hiding(shop, govern, own):
    """The change edits and moves ignored files, and newly uses one."""
    own({"config.yml": "review:\n  ignore: [vault/, AGENTS.md]\n"})
    govern(HIDDEN)
    shop.write(IGNORING | {"private/moved.py": None, "shop/moved.py": MOVED})
    shop.write({"private/prices.py": PRICES.replace("= 3", "= 4")})
    shop.commit({"shop/cart.py": CART + "\nfrom private.prices import discount\ndiscount(1)\n"})
    return shop


def change_of(repository):
    change = resolve_change(repository, ReviewRequest(), ignore).change
    return BranchChange(*change.revisions(), change.span)


def calls_of(specs):
    """Every tool, with every argument that could lead to a withheld file."""
    paths = [*HIDDEN, "shop/moved.py", "private", ""]
    values = {
        "path": paths,
        "symbol": ["rate", "total", "*", "discount", "anary_tota", "private/prices.py:7", *paths],
        "pattern": ["ANARY", "."],
    }
    for spec in specs:
        known = spec.parameters["properties"]
        sides = [{}, {"side": "base"}] if "side" in known else [{}]
        given = [{name: value} for name in values if name in known for value in values[name]]
        for arguments in [{}, *given]:
            yield from ((spec.name, arguments | side) for side in sides)


def test_no_tool_shows_a_withheld_file(hiding):
    tools = LiveTools(str(hiding.path), Config.load(), change_of)
    with open_session(ReviewRequest(repo=str(hiding.path)), Config.load()) as (inputs, source, *_):
        toolbox = toolbox_for(inputs, source, "graph")
        for name, arguments in calls_of(tools.specs):
            assert "canary" not in toolbox.call(name, arguments).text.lower(), (name, arguments)
    for name in ("read_file", "get_diff", "outline"):
        for path in ("private/prices.py", "shop/moved.py"):
            assert "is withheld" in tools.call(name, {"path": path}).text, (name, path)
    assert "CANARY" not in tools.call("grep", {"pattern": "ANARY", "side": "base"}).text
    callers = tools.call("callers", {"symbol": "rate"}).text
    assert "shop/cart.py:5" in callers and "review.ignore withholds" in callers
    assert "review.ignore names it" in tools.call("read_file", {"path": "vault/keys.py"}).text
    assert "Breaks" not in tools.call("impact", {}).text


def test_no_prompt_shows_one_and_the_report_still_knows_its_callers(review, hiding):
    script = [call("read_file", path="private/prices.py") + call("grep", pattern="ANARY")]
    run, requests = review(lambda request: script.pop() if script else diligent(request))
    assert not any("canary" in request.text.lower() for request in requests)
    assert "Not read: private/prices.py" in requests[0].prompt
    ignored = {file["path"] for file in run.json["files"] if file["left_out"] == "ignored"}
    assert ignored == {"private/prices.py", "shop/moved.py"}
    [rate] = [each for each in run.json["impact"] if each["symbol"]["name"] == "rate"]
    assert "vault/keys.py" in {use["path"] for use in rate["callers"]}
    assert (run.json["coverage"]["callers"], run.json["outcome"]) == ([], "complete")


def test_a_break_in_one_is_found_and_triaged_without_its_code(revgraph, shop, govern, own):
    govern(HIDDEN)
    shop.commit({"shop/tax.py": TAX.replace("def rate", "def tax_rate")})
    before = revgraph("review", "--provider=none", "--format=json", cwd=shop.path)
    assert "CANARY" in before.stdout
    own({"config.yml": "review:\n  ignore: [vault/, AGENTS.md]\n"})
    shop.write({".git/info/exclude": ".revgraph/\n"} | IGNORING)
    prompt = revgraph("prompt", cwd=shop.path).stdout
    assert "tax = net * rate(country)" in prompt and "canary" not in prompt.lower()
    with ModelServer(lambda _: answer(choices=[])) as server:
        revgraph("triage", "--agent", *server.flags(), cwd=shop.path)
    assert "private/prices.py:7" in server.requests[0].prompt
    assert not any("canary" in request.text.lower() for request in server.requests)
    after = revgraph("review", "--provider=none", "--format=json", cwd=shop.path).json
    assert "vault/keys.py" in {at["path"] for at in after["findings"][0]["evidence"]}
    assert "canary" not in json.dumps(after["findings"]).lower()


def test_no_graph_finding_names_what_only_a_withheld_file_has(revgraph, shop, govern):
    files = {
        "shop/base.py": "from abc import ABC, abstractmethod\n\n\nclass Base(ABC):\n    pass\n",
        "private/kinds.py": "from shop.base import Base\nclass Canary(Base):\n    pass\nCanary()\n",
        "private/fees.py": "def fee(net):\n    pass\n\n\ndef tip(net, canary_share):\n    pass\n",
        "shop/pay.py": "from private.fees import fee, tip\n\nfee(1)\n",
    }
    govern(IGNORING | files)
    abstract = "@abstractmethod\n    def price(self): ..."
    shop.commit(
        {
            "shop/base.py": files["shop/base.py"].replace("pass", abstract),
            "private/fees.py": files["private/fees.py"].replace("fee(net", "fee(net, canary"),
            "shop/pay.py": files["shop/pay.py"] + "tip(1)\n",
        }
    )
    findings = revgraph("review", "--provider=none", "--format=json", cwd=shop.path).json[
        "findings"
    ]
    assert len(findings) == 3 and "canary" not in json.dumps(findings).lower()
    assert any("tip" in each["title"] for each in findings)


def test_edits_that_move_out_of_sight_make_the_review_partial(review, shop):
    shop.commit(IGNORING | {"shop/cart.py": None, "private/cart.py": CART + "CANARY = 1\n"})
    run, requests = review(diligent)
    assert "CANARY" not in requests[0].text
    assert run.json["outcome"] == "partial"
    assert "shop/cart.py was edited and moved to private/cart.py" in run.json["problems"][0]


def test_a_linked_repository_withholds_its_own_files(revgraph, tmp_path):
    manifest = "[project]\nname = '{}'\ndependencies = [{}]\n".format
    library = make_repo(tmp_path / "shop", {"shop/tax.py": TAX})
    library.commit({"pyproject.toml": manifest("shop", "")})
    user = make_repo(tmp_path / "app", IGNORING | {"private/prices.py": PRICES, "cart.py": CART})
    user.commit({"pyproject.toml": manifest("app", "'shop'")})
    revgraph("index", cwd=user.path)
    library.write({"shop/tax.py": BROKEN_TAX})
    tools = LiveTools(str(library.path), Config.load(), change_of)
    callers = tools.call("callers", {"symbol": "rate"}).text
    found = tools.call("grep", {"pattern": "ANARY", "repo": "app"}).text
    assert "[app] cart.py:5" in callers and "canary" not in (callers + found).lower()


def test_a_withheld_manifest_still_guides_imports_and_untracked_files_are_named(tmp_path):
    files = {
        ".revgraph/config.yml": "review:\n  ignore: ['*.json']\n",
        "tsconfig.json": '{"CANARY": "rate", "compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}',
        "lib/tax.ts": "export function rate() {}\n",
        "other/tax.ts": "export function rate() {}\n",
        "cart.ts": "import { rate } from '@/tax';\nrate();\n",
    }
    repo = make_repo(tmp_path / "web", files)
    repo.write({"prod.yml": "CANARY"})
    tools = LiveTools(str(repo.path), Config.load(), change_of)
    callers = tools.call("callers", {"symbol": "lib/tax.ts:rate"}).text
    assert "1 use\ncart.ts:2: rate();" in callers and "CANARY" not in callers
    assert "`git add` them: prod.yml" in tools.call("grep", {"pattern": "ANARY"}).text
    assert "(untracked" in tools.call("read_file", {"path": "prod.yml"}).text


def test_the_lists_are_shown_added_up(revgraph, hiding):
    settings = revgraph("rules", "--format=json", cwd=hiding.path).json["settings"]
    [value] = [each["value"] for each in settings if each["key"] == "review.ignore"]
    assert value == ["vault/", "AGENTS.md", "private/", "!vault/", "*.toml"]
