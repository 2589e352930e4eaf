"""No test sees the user's folders, tokens or git settings, or any address beyond loopback."""

import contextlib
import gc
import json
import os
import shutil
import signal
import socket
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from revgraph.cli.main import root
from revgraph.indexer.base.processes import cores

PRIVATE_PREFIXES = (
    *("REVGRAPH_", "GIT_", "GH_", "GITHUB_", "GITEA_", "SLACK_", "XDG_", "SSH_", "OLLAMA_"),
    *("OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "CLAUDE", "CODEX_"),
    *("GITLAB_", "GLAB_", "GL_", "CI_"),
)
ADDRESSES = (
    *("GITHUB_API_URL", "GITHUB_SERVER_URL", "GITEA_SERVER_URL", "OLLAMA_HOST"),
    *("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "SLACK_API_URL"),
)
# git and the HTTP clients then fail on loopback, should a test name any other host.
PROXIES = ("http_proxy", "https_proxy", "all_proxy")
SIGNED_IN_CLIENTS = ("claude", "codex", "gh", "glab")
IN_MEMORY = "/dev/shm"


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    """The tests write and sync a hundred thousand small files, which is far cheaper in memory."""
    if "TMPDIR" not in os.environ and is_fit_for_temporary_files(IN_MEMORY):
        os.environ["TMPDIR"] = tempfile.tempdir = IN_MEMORY


def is_fit_for_temporary_files(folder):
    """A container's is often small, and forbids running the scripts that tests write."""
    if not os.access(folder, os.W_OK):
        return False
    return shutil.disk_usage(folder).free > 4 * 2**30 and not (
        os.statvfs(folder).f_flag & os.ST_NOEXEC
    )


def pytest_sessionstart():
    # A run in the background inherits an ignored Ctrl-C, and would pass that on to revgraph.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(100_000, 20, 20)  # as the installed command has it


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Tests often wait for a process or a server, so one more worker keeps the cores busy."""
    return cores() + 1


def pytest_runtest_setup():
    """The watch collects garbage after each job, and need not visit what earlier tests left."""
    gc.collect(1)
    gc.freeze()


@pytest.fixture(scope="session")
def refusing_address():
    """A loopback port that is ours for the whole run, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session")
def path_without_clients(tmp_path_factory):
    """PATH, with links to the other programs in place of any folder that holds a client."""
    folders = []
    for folder in filter(os.path.isdir, os.get_exec_path()):
        if any(os.path.exists(os.path.join(folder, name)) for name in SIGNED_IN_CLIENTS):
            links = tmp_path_factory.mktemp("bin")
            for name in set(os.listdir(folder)) - set(SIGNED_IN_CLIENTS):
                (links / name).symlink_to(os.path.abspath(os.path.join(folder, name)))
            folder = str(links)
        folders.append(folder)
    return os.pathsep.join(folders)


@pytest.fixture(scope="session", autouse=True)
def private_session(tmp_path_factory, refusing_address, path_without_clients):
    """Also covers fixtures that outlive one test. Gives the environment as it was before."""
    outside = dict(os.environ)
    with pytest.MonkeyPatch.context() as patch:
        for name in outside:
            if name.startswith(PRIVATE_PREFIXES) or name in ("NO_COLOR", "FORCE_COLOR", "CI"):
                patch.delenv(name)
        for name in (*ADDRESSES, *PROXIES, *map(str.upper, PROXIES)):
            patch.setenv(name, refusing_address)
        # Under another name, since one address has only one forge.
        patch.setenv("GITLAB_SERVER_URL", refusing_address.replace("127.0.0.1", "localhost"))
        patch.setenv("PATH", path_without_clients)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        use_home(patch, tmp_path_factory.mktemp("home"))
        yield outside


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A new HOME for each test. It holds revgraph's folders: cache, data and config."""
    # `mktemp` would list every folder made so far, to number this one.
    folder = tempfile.mkdtemp(prefix="home-", dir=tmp_path_factory.getbasetemp())
    return use_home(monkeypatch, Path(folder))


def use_home(patch, folder):
    patch.setenv("HOME", str(folder))
    for kind in ("cache", "data", "config"):
        patch.setenv(f"REVGRAPH_{kind.upper()}_HOME", str(folder / kind))
    return folder


class Run(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


@pytest.fixture
def revgraph(home):
    """Runs the command line in this process. What would be a traceback fails the test."""

    def run(*args, cwd=None, input=None):
        with contextlib.chdir(cwd or home):
            result = CliRunner().invoke(
                root, [str(arg) for arg in args], input=input, catch_exceptions=False
            )
        return Run(result.exit_code, result.stdout, result.stderr)

    return run
