from functools import partial

import pytest

from support.reviews import make_shop, review_with


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


@pytest.fixture
def review(revgraph, shop):
    return partial(review_with, revgraph, shop)
