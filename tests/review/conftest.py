import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from revgraph.indexer.base.folders import config_home
from revgraph.review.reporting import webhook
from support.reviews import configure, make_shop, review_with


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


@pytest.fixture
def review(revgraph, shop):
    return partial(review_with, revgraph, shop)


@pytest.fixture
def own():
    """Writes files into the user's config folder."""
    return lambda files: configure(config_home(), files)


@pytest.fixture
def govern(shop):
    """Commits files to the default branch and merges them, which keeps them out of the diff."""

    def commit(files):
        shop.git("switch", "-q", "main")
        shop.commit(files)
        shop.git("switch", "-q", "feature")
        shop.git("merge", "-q", "--no-edit", "main")

    return commit


@pytest.fixture
def bare_diff(monkeypatch):
    """The model is given no code beyond the diff, so it has to read the rest itself."""
    monkeypatch.setenv("REVGRAPH_REVIEW_SURROUNDINGS", "0")


@pytest.fixture
def receiver(monkeypatch):
    """Answers with the statuses in its list, and then with 200."""
    got, statuses = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            got.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response_only(statuses.pop(0) if statuses else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("REVGRAPH_WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/hush")
        monkeypatch.setattr(webhook, "_FIRST_WAIT", 0)
        yield got, statuses
        server.shutdown()
