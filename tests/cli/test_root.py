import os
import signal
import subprocess
import sys
from collections import Counter

import pytest

from revgraph.cli.main import COMMANDS
from revgraph.cli.progress import progress
from revgraph.cli.settings import sections
from revgraph.indexer.base.config_values import fields_of, leaves, variable_for
from revgraph.indexer.base.events import Event
from support.repos import make_repo
from support.shop import SHOP
from support.watching import eventually

HEAVY = {"rich", "textual", "httpx", "pydantic", "networkx", "git", "tree_sitter", "filelock"}
HEAVY |= {"tree_sitter_language_pack", "tenacity", "rapidfuzz", "pathspec", "ruamel"}
MAIN = "from revgraph.cli.start import main; main()"


@pytest.fixture
def shop(tmp_path):
    return make_repo(tmp_path / "shop", SHOP)


def test_help_starts_with_the_everyday_commands(revgraph):
    text = revgraph("--help").stdout
    first_group = text.partition("Start here:\n")[2].partition("\n\n")[0]
    assert "  callers" in first_group and len(first_group.splitlines()) <= 8
    assert revgraph("--version").stdout.startswith("revgraph 0.")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_in_the_table_loads(revgraph, name):
    assert revgraph(name, "--help").stdout.startswith(f"Usage: revgraph {name} ")


def test_a_mistyped_command_is_a_usage_error(revgraph):
    run = revgraph("calers")
    assert run.exit_code == 2
    assert "Did you mean 'callers'?" in run.stderr


def test_any_command_reports_a_mistake_in_any_section(revgraph, shop, home):
    (home / "mine.yml").write_text("provider: ollama\nreview:\n  verfy: false\n")
    run = revgraph("--config", home / "mine.yml", "find", "rate", cwd=shop.path)
    assert (run.exit_code, run.stdout) == (1, "")
    assert "mine.yml:3: unknown key `review.verfy`. The nearest is `review.verify`." in run.stderr


def test_a_sections_own_check_names_the_line_too(revgraph, shop, home):
    (home / "mine.yml").write_text("index:\n  exclude: a\ncache:\n  max_size: big\n")
    run = revgraph("--config", home / "mine.yml", "find", "rate", cwd=shop.path)
    assert run.stderr.startswith(f"Error: {home}/mine.yml:4: cache.max_size is 'big'")


def test_a_repositorys_file_applies_but_cannot_choose_an_endpoint(revgraph, shop):
    shop.write({".revgraph/config.yml": "index:\n  exclude: tests/\n"})
    assert revgraph("callers", "rate", "--format", "json", cwd=shop.path).json["total"] == 1
    shop.write({".revgraph/config.yml": "base_url: http://127.0.0.1:1\n"})
    assert "cannot set `base_url`" in revgraph("callers", "rate", cwd=shop.path).stderr


def test_no_two_settings_share_a_key_or_a_variable():
    names = Counter(name for section in sections() for name in fields_of(section))
    names.update(variable_for(key) for section in sections() for key, _ in leaves(section))
    names.update(f"REVGRAPH_{kind}_HOME" for kind in ("CACHE", "DATA", "CONFIG"))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_command_quietly(home, number):
    os.mkfifo(home / "waits.yml")
    command = [sys.executable, "-c", MAIN, "--config", home / "waits.yml", "find", "rate"]
    with subprocess.Popen(command, cwd=home, stderr=subprocess.PIPE) as child:
        with (home / "waits.yml").open("w"):  # returns once the command reads its config
            child.send_signal(number)
        assert child.communicate(timeout=60)[1] == b"\nInterrupted.\n"
    assert child.returncode == 130


def test_a_closed_pipe_is_quiet(shop):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [sys.executable, "-c", MAIN, "grep", "rate"]
        done = subprocess.run(command, cwd=shop.path, stdout=pipe, stderr=-1, timeout=60)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("config", "allowed"),
    [("", set()), ("provider: ollama", set()), ("index: {exclude: x}", {"ruamel"})],
)
def test_callers_loads_no_heavy_library(revgraph, shop, home, config, allowed):
    if config:
        (home / "config").mkdir()
        (home / "config/config.yml").write_text(config)
    assert revgraph("export", cwd=shop.path).exit_code == 0  # extracts every file
    report = "import sys; m = sys.modules; print(*filter(m.get, m))"
    command = [sys.executable, "-c", f"try: {MAIN}\nfinally: {report}", "callers", "rate"]
    output = subprocess.check_output(command, cwd=shop.path, text=True, timeout=60)
    assert "shop/cart.py:8" in output
    modules = output.splitlines()[-1].split()
    assert {name.partition(".")[0] for name in modules} & HEAVY == allowed
    assert [name for name in modules if ".commands." in name] == ["revgraph.cli.commands.callers"]


def test_a_log_names_a_step_once_however_often_it_runs(capsys):
    with progress(delay=0) as listener:
        listener(Event("first", "Starting"))
        eventually(lambda: capsys.readouterr().err)
        for _ in range(3):
            listener(Event("index", "Indexing shop", 1, 2))
            listener(Event("index", "Indexing shop", 2, 2, finished=True))
        listener(Event("first", "Done", finished=True))
    assert capsys.readouterr().err == "Indexing shop\nDone\n"


def test_quick_work_shows_only_its_warnings(capsys):
    with progress(delay=60) as listener:
        listener(Event("parse", "Parsing", 1, 2))
        listener(Event("skip", "a.py is left out", warning=True))
    assert capsys.readouterr() == ("", "Warning: a.py is left out\n")
