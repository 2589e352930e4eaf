"""A server's token count shows that it cut the request."""

import pytest

from revgraph.agent.loop.truncation import check_not_truncated
from revgraph.agent.model import Truncated, Usage


def test_a_count_that_is_the_size_of_a_context_shows_a_smaller_cut():
    sent = "total = price(item) * count\n" * 650  # about 5,000 tokens
    for whole in (4090, 4100, 8192):
        check_not_truncated(sent, Usage(input=whole))
    for cut in (4095, 4096):
        with pytest.raises(Truncated):
            check_not_truncated(sent, Usage(input=cut))
