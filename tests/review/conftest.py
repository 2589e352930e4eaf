from functools import partial

import pytest

from revgraph.indexer.base.folders import config_home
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
