"""The branches that only Windows and macOS take, run here by hiding what those systems lack.

Our child processes are always new interpreters, so every test already uses the spawn method.
"""

import os
import subprocess
import sys

import pytest

from support.repos import make_repo
from support.shop import SHOP

# Python loads this file first in every process. Libraries choose their branches on import, so
# they are imported before the platform changes.
LIKE_WINDOWS = """
import asyncio, os, signal, subprocess, sys, sysconfig, tempfile
import click, filelock, lmdb, platformdirs
sysconfig.get_config_vars()
sys.platform = "win32"
sys.modules["fcntl"] = None
del os.killpg, os.sched_getaffinity, signal.setitimer, signal.pthread_sigmask, signal.SIGHUP
"""
LIKE_MACOS = """
import os, sys, sysconfig, urllib.request
sysconfig.get_config_vars()
sys.platform = "darwin"
del os.sched_getaffinity
"""
OTHERS = {"windows": LIKE_WINDOWS, "macos": LIKE_MACOS} if sys.platform == "linux" else {"own": ""}


@pytest.mark.parametrize("platform", OTHERS)
def test_index_query_and_review_on_a_legacy_console(platform, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(OTHERS[platform])
    variables = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONIOENCODING": "cp437"}
    shop = make_repo(tmp_path / "shop", SHOP | {"税.py": "from shop.tax import rate\n\nrate(1)\n"})

    def run(*arguments):
        command = [sys.executable, "-c", "from revgraph.cli.start import main; main()", *arguments]
        done = subprocess.run(
            command, cwd=shop.path, env=variables, capture_output=True, timeout=60
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode("cp437")

    assert "parsed" in run("index")
    assert "\\u7a0e.py:3" in run("callers", "shop\\tax.py:rate")
    shop.write({"shop/tax.py": "def tax_rate(country):\n    return 0.2\n"})
    assert "shop/cart.py" in run("review", "--provider=none")


def test_a_path_may_have_backslashes(revgraph, tmp_path):
    shop = make_repo(tmp_path / "shop", SHOP)
    for folder, path in (
        (".", ".\\shop\\tax.py"),
        ("shop", "..\\shop\\tax.py"),
        ("shop", "shop\\tax.py"),
    ):
        assert "rate" in revgraph("outline", path, cwd=shop.path / folder).stdout
