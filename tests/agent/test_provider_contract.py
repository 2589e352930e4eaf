"""The HTTP providers keep the contract. tests/services holds the two programs to the same one."""

import pytest

from support.model_contract import Contract
from support.model_tasks import model_from


class TestContract(Contract):
    @pytest.fixture(params=["openai", "ollama", "anthropic", "gemini"])
    def connect(self, request):
        return lambda server: model_from(**server.settings(request.param))
