"""What the first request adds to the diff, and what it leaves out."""

import re

import pytest

from support.repos import make_repo
from support.reviews import claim, report

TOKEN = "ghp_" + "a1B2" * 9
PADDING = "".join(f"filler_{n} = {n}\n" for n in range(12))


@pytest.fixture
def prompt(revgraph, tmp_path):
    """The first request for a commit that makes those edits, each as (path, old, new)."""

    def first_request(files, *edits, message="Edit"):
        repo = make_repo(tmp_path / "repo", files)
        after = dict(files)
        for path, old, new in edits:
            assert old in after.setdefault(path, "")
            after[path] = after[path].replace(old, new)
        repo.write(after)
        repo.git("add", ".")
        repo.git("commit", "-qm", message)
        title = f"--title={message.splitlines()[0]}"
        run = revgraph("prompt", "--commit=HEAD", title, "--format=json", cwd=repo.path)
        return run.json["passes"][0]["prompt"]

    return first_request


def block(text, label):
    found = re.search(rf'(?s)holds="{label}">\n(.*?)\n</data-', text)
    return found[1] if found else ""


def reasons(text):
    """By path, the reasons for which its lines are sent."""
    files = re.split(r"(?m)^--- ", block(text, "related code"))[1:]
    return {each.split("\n")[0]: re.findall(r"(?m)^@@ (.+)", each) for each in files}


APP = {
    "base.py": "class Store:\n    def flush(self, order): ...\n",
    "disk.py": (
        "from base import Store\nfrom money import to_cents\n\n\nclass Disk(Store):\n"
        "    def flush(self, order):\n"
        '        limit = order.options.get("max_retry_count")\n'
        "        return limit\n"
    ),
    "cloud.py": "from base import Store\n\nclass Cloud(Store):\n    def flush(self, x): ...\n",
    "money.py": "def to_cents(amount):\n    return round(amount * 100)\n",
    "jobs.py": "from disk import Disk\n\ndef nightly(job):\n    return Disk().flush(job)\n",
    "cron.py": "from jobs import nightly\n\ndef tick():\n    print(nightly(1))\n",
    "deploy.yml": f"max_retry_count: 3  # {TOKEN}\npassword: hunter2\n",
    ".env": "max_retry_count=3\n",
    "secrets/prod.yml": "max_retry_count: 3\n",
    "client_secret.json": '{"max_retry_count": 3}\n',
    "docs/usage.md": "Set `max_retry_count` to try again.\n",
    "CHANGELOG.md": "Added `max_retry_count`.\n",
    "private/client.py": "SECRET_PLAN = {'max_retry_count': 9}\n",
    "unrelated.py": "def other():\n    return 1\n",
    ".revgraph/config.yml": "review:\n  ignore: [private/]\n",
}


def test_the_places_that_a_change_bears_on_come_with_their_reasons(prompt):
    text = prompt(
        APP,
        ("disk.py", "max_retry_count", "retry_limit"),
        ("disk.py", "return limit", "return to_cents(limit)"),
        message="Rename the option\n\nIt is a limit.\n\nSigned-off-by: A <a@example.com>",
    )
    assert reasons(text) == {
        "jobs.py": ["uses `Disk.flush`"],
        "cron.py": ["calls `nightly`, which uses `Disk.flush`"],
        "money.py": ["a new line uses `to_cents`"],
        "base.py": ["another implementation of `Disk.flush`"],
        "cloud.py": ["another implementation of `Disk.flush`"],
        "deploy.yml": ["the change removes a use of `max_retry_count`"],
        "docs/usage.md": ["the change removes a use of `max_retry_count`"],
    }
    assert "2|     return round(amount * 100)" in text
    assert not any(word in text for word in (TOKEN, "hunter2", "SECRET_PLAN", "callers to open"))
    assert block(text, "intent") == "Rename the option\nIt is a limit."


def test_a_use_on_an_outside_value_that_is_named_after_the_type_is_shown(prompt):
    files = {
        "models.py": "class Order:\n    def close(self):\n        return self\n",
        "web.py": "from flask import g\ndef view():\n    return g.order.close().total\n",
        "db.py": "from flask import g\ndef end():\n    g.connection.close()\n",
    }
    text = prompt(files, ("models.py", "return self", "return None"))
    assert reasons(text) == {"web.py": ["may use `Order.close`"]}


def test_new_code_gets_what_it_calls_and_no_lines_that_only_share_its_words(prompt):
    steps = "".join(f"    amount += {n}\n" for n in range(15))
    line = "audit_log.write(order_id, 'paid in full')\n"
    files = {
        "money.py": f"def to_cents(amount):\n{steps}    return amount * 100\n",
        "old.py": line,
        "a.md": "The URL holds digits.\n",
        "b.md": "The URL holds digits.\n",
    }
    new = f"from money import to_cents\nto_cents(1)\n{line}"
    text = prompt(files, ("new.py", "", new), ("a.md", "The URL holds", "It has"))
    assert reasons(text) == {"money.py": ["a new line uses `to_cents`"]}
    assert "17|     return amount * 100" in text


def test_related_lines_count_as_read_and_as_evidence(review):
    run, requests = review([report(claim())], "--no-verify")
    assert len(requests) == 1
    assert (run.json["coverage"]["level"], run.json["coverage"]["callers_read"]) == ("full", 1)
    assert [each["path"] for each in run.json["findings"][0]["evidence"]] == ["shop/cart.py"]


@pytest.mark.parametrize(
    ("edit", "first"),
    [
        (("def load", "async def load"), "c.py"),
        (("return 1", "return None"), "b.py"),
    ],
)
def test_the_callers_to_open_go_by_what_changed(prompt, bare_diff, edit, first):
    uses = {"a": "HOOKS = [load]", "b": "x = await load()", "c": "load()", "d": "load()"}
    if first == "b.py":
        uses = {"a": "load()", "b": "x = load()", "c": "load()", "d": "HOOKS = [load]"}
    files = {
        f"{n}.py": f"from lib import load\nasync def go():\n    {u}\n" for n, u in uses.items()
    }
    files["lib.py"] = "def load():\n    return 1\n"
    text = prompt(files, ("lib.py", *edit))
    listed = re.findall(r"(?m)^  (\w\.py):3 go", block(text, "impact"))
    assert listed[0] == first
    if first == "b.py":  # Neither a second equal call nor a registration is required.
        assert re.findall(r"(?m)^\w\.py", block(text, "callers to open")) == ["b.py", "a.py"]


STEPS = "".join(f"    total = total + weight_of(item, {n}) * FACTOR\n" for n in range(4))
DEEPER = STEPS.replace("    total =", "        total =")
CODE = {
    "lib.py": f"def old_name():\n    return 1\n\n\ndef add(item, total):\n{STEPS}",
    "user.py": f"import lib\n{PADDING}a = lib.old_name()\n{PADDING}b = {{'old_name': 1}}\n",
    "layout.py": f"x = max(1,2)\n{PADDING}if x:\n    y = 1\n    z = 2\n{PADDING}s = 'a b'\n",
}


def test_only_what_is_proved_harmless_is_left_out(prompt):
    diff = block(
        prompt(
            CODE,
            ("lib.py", "old_name", "new_name"),
            ("lib.py", STEPS, f"    if item:\n{DEEPER}"),
            ("user.py", "old_name", "new_name"),
            ("layout.py", "max(1,2)", "max(\n    1, 2\n)"),
            ("layout.py", "    z = 2", "z = 2"),
            ("layout.py", "'a b'", "'ab'"),
        ),
        "diff",
    )
    assert re.findall(r"(?m)^\(.*", diff) == [
        "(not shown, at 1-3: only layout changes)",
        "(-6-9 not shown: now lines 7-10 of head, with the same text, indented by 4 more)",
        "(not shown, at 14: `old_name` is renamed to `new_name`, and every use follows)",
    ]
    changed = [line.partition("| ")[2] for line in diff.split("\n") if line.startswith("+")]
    assert changed == [
        *("z = 2", "s = 'ab'", "def new_name():", "    if item:"),
        *DEEPER.splitlines(),
        "b = {'new_name': 1}",
    ]
    assert "@@ in new_name, add" in diff.replace(
        "old_name, which this file no longer defines, ", ""
    )


def test_a_rename_that_misses_a_use_is_shown_whole(prompt):
    files = CODE | {"late.py": "import lib\nlib.old_name()\n"}
    text = prompt(files, ("lib.py", "old_name", "new_name"), ("user.py", ".old_name", ".new_name"))
    assert "not shown" not in text and "+14| a = lib.new_name()" in text


def test_a_guide_sends_only_rules_for_the_changed_language(prompt):
    guide = (
        "# Shop\n\n## Maintainers\n\n" + "- Ann Example, who looks after the site\n" * 12
        + "\n## Python\n\nNever catch bare exceptions.\n\n## Go\n\nNever ignore errors.\n"
        + "\n## Other\n\nFor the mobile app, we use expo.\n"
    )  # fmt: skip
    files = {"AGENTS.md": guide, "CONTRIBUTING.md": "Ask on the forum.", "a.py": "x = 1\n"}
    guides = block(
        prompt(files | {".editorconfig": "root = true"}, ("a.py", "1", "2")), "project guides"
    )
    assert guides.startswith(
        "### AGENTS.md\n\n#### Python\n\nNever catch bare exceptions.\n\nThe file"
    )
    assert not any(word in guides for word in ("Ann", "ignore errors", "forum", "root", "expo"))
