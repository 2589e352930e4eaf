from contextlib import ExitStack

import pytest

from revgraph.indexer.git.repository import Repository
from support.git_server import GitServer


@pytest.fixture
def events():
    return []


@pytest.fixture
def opened(events):
    """Open a TestRepo or a spec, and close it after the test."""
    with ExitStack() as stack:
        yield lambda spec: stack.enter_context(
            Repository.open(spec and str(getattr(spec, "path", spec)), events.append)
        )


@pytest.fixture
def files():
    """{path: content} of the regular files of a revision."""
    return lambda repository, revision: {
        entry.path: repository.blob(entry.oid).decode()
        for entry in repository.entries(revision.tree)
        if entry.is_file
    }


@pytest.fixture
def fingerprint():
    """Everything below a folder, with the time of its last change."""
    return lambda folder: {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def server(tmp_path, monkeypatch):
    with GitServer(tmp_path / "served") as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        yield server
