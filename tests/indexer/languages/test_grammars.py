import html
import sys

from revgraph.indexer.languages.common.grammars import load_grammar


def test_a_grammar_hides_no_module_of_its_name():
    assert load_grammar("html").node_kind_count
    assert sys.modules["html"] is html
