"""Proxies and certificates, as users' shells really set them."""

import httpx
import pytest

from revgraph.agent.transport.http import client_for
from support.model_server import ModelServer

ELSEWHERE = "http://models.invalid/v1/models"  # only ever asked of a proxy


def set_variables(monkeypatch, **values):
    for name, value in values.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)


def test_only_the_proxy_that_applies_is_looked_at(monkeypatch):
    with ModelServer() as proxy:
        socks = proxy.root.replace("http", "socks")
        set_variables(
            monkeypatch, http_proxy=proxy.root, all_proxy=socks, no_proxy="[::1],fd00::/8"
        )
        with client_for(ELSEWHERE, {}) as client:
            assert client.get(ELSEWHERE).is_success
    assert proxy.headers[0]["host"] == "models.invalid"


def test_loopback_goes_through_no_proxy(monkeypatch):
    set_variables(monkeypatch, no_proxy="")
    with ModelServer() as server, client_for(server.url, {}) as client:
        assert client.get(f"{server.url}/models").is_success


def test_a_setting_that_cannot_be_used_is_named(monkeypatch, refusing_address):
    set_variables(monkeypatch, http_proxy=refusing_address.replace("http", "socks"))
    monkeypatch.setenv("SSL_CERT_FILE", "no-such-file.pem")
    secure = refusing_address.replace("http", "https")
    for url, words in ((ELSEWHERE, "its proxy"), (secure, "SSL_CERT_FILE")):
        with client_for(url, {}) as client, pytest.raises(httpx.ConnectError, match=words):
            client.get(url)
