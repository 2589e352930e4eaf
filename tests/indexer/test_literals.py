"""Each source has `yes` in every literal and `no` everywhere else."""

import re

import pytest

from revgraph.indexer.languages.literals import literal_words, spans

SOURCES = {
    "python": '''#!/bin/no\n"""no"""\ndef no():  # no "no"\n    """no's"""\n'''
    """    no('yes', "it's yes # \\" yes", no, {"yes": '''yes\nyes'''})\n""",
    "typescript": "// no 'no'\nno('yes', \"http://yes\", no, `yes\nyes`) /* \"no\" */ no's no",
    "go": 'no(\'"\', no, "yes", `yes\\`, no) // no',
    "rust": "fn no<'a>(no: &'a no) { no(\"yes\nyes\", '\"', no) }",
    "csharp": 'no(@"yes\\", no, @"yes""\nyes", no)',
    "java": 'no("""\nyes "yes"\n""", no, "yes")',
    "php": "# no\n#[no('yes')]\nno(<<<'SQL'\n yes\nSQL, $no);",
    "ruby": "no :yes, No::no, %i[yes yes] # :no\nno <<~SQL\n  yes\nSQL\n=begin\n'no'\n=end\nno",
}


@pytest.mark.parametrize("language", SOURCES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_literals_are_told_from_code_and_comments(language, line_end):
    data = SOURCES[language].replace("\n", line_end).encode()
    literals = b" ".join(data[s.start : s.end] for s in spans(language, data) if s.is_literal)
    assert re.findall(rb"yes|no", literals) == [b"yes"] * data.count(b"yes")
    assert literal_words(language, data, ()) & {"yes", "no"} == {"yes"}
