"""The HTTP providers keep the contract. tests/services holds the two programs to the same one."""

import pytest

from support.model_contract import Contract
from support.model_tasks import as_openai_itself, model_from


class TestContract(Contract):
    @pytest.fixture(params=["openai", "responses", "ollama", "anthropic", "gemini"])
    def connect(self, request, monkeypatch):
        if request.param == "responses":
            return lambda server: model_from(**as_openai_itself(monkeypatch, server))
        return lambda server: model_from(**server.settings(request.param))
