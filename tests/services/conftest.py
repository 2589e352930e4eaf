import pytest

from support.services import loopback_only


@pytest.fixture(scope="module", autouse=True)
def offline():
    with loopback_only():
        yield
