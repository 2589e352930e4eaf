import pytest

from support.github_fake import FakeGitHub
from support.publishing import shop  # noqa: F401

pytest.register_assert_rewrite("support.forge_contract", "support.gitlab_contract")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github", monkeypatch) as hub:
        yield hub
