import os
import subprocess
import sys

from support.repos import make_repo
from support.shop import SHOP

TAB = """
eval "$(revgraph completion bash)"
for line in "$@"; do
  COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMPREPLY=()
  _revgraph_completion revgraph; echo "${COMPREPLY[*]}"
done
"""


def test_bash_completes_commands_options_and_symbols(tmp_path):
    expected = {
        "revgraph exp": "explore export",
        "revgraph callers --po": "--possible",
        "revgraph callers sp": "spare",
        "revgraph path rate Cart.": "Cart.dump Cart.total",
        f"revgraph callers --repo {tmp_path} sp": "",
    }
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["bash", "-c", TAB, "bash", *expected],
        cwd=make_repo(tmp_path / "shop", SHOP).path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.stdout.splitlines(), done.stderr) == (list(expected.values()), "")
