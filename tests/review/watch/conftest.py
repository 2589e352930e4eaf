import pytest

from support.github_fake import FakeGitHub
from support.watching import rig  # noqa: F401


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        yield hub
