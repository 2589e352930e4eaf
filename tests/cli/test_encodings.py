"""Output for other programs is UTF-8, whatever the terminal's encoding."""

from click.testing import CliRunner

from revgraph.cli.main import root
from support.repos import make_repo


def test_each_format_is_utf8_on_a_cp1252_stream(revgraph, tmp_path, monkeypatch):
    files = {
        "税é/税é.py": "def 税é(x):\n    return x\n",
        "test_税é.py": "from 税é.税é import 税é\n\n\ndef test_it():\n    税é(1)\n",
    }
    repo = make_repo(tmp_path / "shop", files)
    (repo.path / "税é/税é.py").write_text("def 税é(x, y):\n    return x\n", "utf-8")
    monkeypatch.chdir(repo.path)
    for command in (
        "review --provider=none --format=markdown",
        "history show 1 --format=markdown",
        "triage 1 --plain --end=report",
        "impact --format=tests",
        "impact --format=mermaid",
        "export --format=calls",
    ):
        done = CliRunner("cp1252").invoke(root, command.split(), "s\n", catch_exceptions=False)
        assert "税é".encode() in done.stdout_bytes, command
