"""A line in the registry is all that shared code knows of a language."""

import pytest

from revgraph.graph import languages
from revgraph.graph.languages.common.checks import LanguageChecks
from revgraph.graph.languages.common.conventions import Conventions
from revgraph.graph.resolve.rules import LanguageRules
from revgraph.indexer.languages import LANGUAGES, load_part
from revgraph.indexer.languages.common.extractor import Extractor


def test_every_language_has_the_parts_that_shared_code_loads():
    root = languages.__name__
    for name, language in LANGUAGES.items():
        assert issubclass(load_part(name, "extractor"), Extractor), name
        assert isinstance(load_part(name, "checks", root), LanguageChecks), name
        conventions = load_part(language.family, "conventions", root)
        assert language.partly_known or isinstance(conventions, Conventions), name
        rules = load_part(language.family, "rules", root)
        assert isinstance(rules, LanguageRules) and (language.is_basic or rules.stubs.is_file()), (
            name
        )


def test_a_part_that_fails_to_import_is_not_taken_for_absent(tmp_path, monkeypatch):
    (tmp_path / "toys/go").mkdir(parents=True)
    (tmp_path / "toys/go/rules.py").write_text("import not_installed\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert load_part("go", "checks", "toys") is None
    with pytest.raises(ModuleNotFoundError, match="not_installed"):
        load_part("go", "rules", "toys")
