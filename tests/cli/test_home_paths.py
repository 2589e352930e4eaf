"""A path under a home folder that does not exist is a wrong path like any other."""

import pytest

from revgraph.indexer.base.folders import config_home
from support.reviews import configure, make_shop

TYPO = "~no-such-user/x"


@pytest.mark.parametrize(
    ("config", "words", "said"),
    [
        (f"learning: {{file: {TYPO}}}", ["review", "--provider=none"], TYPO),
        (f"workspace: [{TYPO}]", ["index"], "3 files"),
        ("", ["history", TYPO], "No run matches"),
    ],
)
def test_it_gives_no_traceback(revgraph, tmp_path, config, words, said):
    configure(config_home(), {"config.yml": config})
    run = revgraph(*words, cwd=make_shop(tmp_path / "shop").path)
    assert said in run.stdout + run.stderr
