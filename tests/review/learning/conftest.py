import pytest

from support.github_fake import FakeGitHub
from support.learning import Loop


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        yield hub


@pytest.fixture
def loop(hub, revgraph):
    return Loop(hub, revgraph)
