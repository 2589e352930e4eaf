from revgraph.agent.tools.ledger import Ledger, Read


def test_ranges_join_only_where_no_line_is_missing():
    ledger = Ledger()
    for start, end in [(10, 12), (1, 4), (5, 8), (7, 6)]:
        ledger.record("shop", "head", "a.py", start, end)
    assert ledger.covers("shop", "head", "a.py", 3, 8)
    assert not ledger.covers("shop", "head", "a.py", 8, 10)
    assert not ledger.covers("shop", "base", "a.py", 1, 1)
    assert not ledger.covers("other", "head", "a.py", 1, 1)
    ledger.record("shop", "head", "a.py", 9, 9)
    assert ledger.reads == [Read("shop", "head", "a.py", 1, 12)]
