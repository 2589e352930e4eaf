"""Each source has `yes` in every literal and `no` everywhere else."""

import re

import pytest

from revgraph.indexer.languages.common.literals import is_interpolated, literal_words, spans

SOURCES = {
    "python": '''#!/bin/no\n"""no"""\ndef no():  # no "no"\n    """no's"""\n'''
    """    no('yes', "it's yes # \\" yes", no, {"yes": '''yes\nyes'''})\n""",
    "typescript": "// no 'no'\nno('yes', \"http://yes\", no, `yes\nyes`) /* \"no\" */ no's no",
    "go": 'no(\'"\', no, "yes", `yes\\`, no) // no\n//go:embed yes\n/* no */\n'
    '/* yes */\nimport "C"\n// no\n\n// yes\n// yes\nimport "C"',
    "rust": "fn no<'a>(no: &'a no) { no(\"yes\nyes\", '\"', no) }",
    "csharp": 'no(@"yes\\", no, @"yes""\nyes", no)',
    "java": 'no("""\nyes "yes"\n""", no, "yes")',
    "php": "yes's <?php # no\n#[no('yes')]\nno(<<<'SQL'\n yes\nSQL, $no); // no ?> yes <?= no ?>",
    "vue": "<p>yes's</p><script>no('yes') // no\n</script>yes",
    "c": '#define no(x) no\n#define yes(x) \\\n yes##x\nno("yes") // no',
    "ruby": "no :yes, No::no, %i[yes yes] # :no\nno <<~SQL\n  yes\nSQL\n=begin\n'no'\n=end\nno",
}


@pytest.mark.parametrize("language", SOURCES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_literals_are_told_from_code_and_comments(language, line_end):
    data = SOURCES[language].replace("\n", line_end).encode()
    literals = b" ".join(
        data[s.start : s.end] for s in spans(language, data) if s.kind != "comment"
    )
    assert re.findall(rb"yes|no", literals) == [b"yes"] * data.count(b"yes")
    assert literal_words(language, data, ()) & {"yes", "no"} == {"yes"}


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", 'x = f"{no} yes {{yes}}" + rf"{a.no}" + "{yes}" + f"{get(\'yes\')}"'),
        ("tsx", 'x = `${a.no} yes` + "${yes}"'),
        ("kotlin", 'x = "$no ${a.no} yes"'),
        ("java", 'x = "${yes}"'),
        ("csharp", 'x = $"{no} yes" + "{yes}"'),
        ("ruby", 'x = "#{no} yes"'),
        ("php", '<?php $x = "$no yes"'),
        ("swift", 'x = "\\(no) yes"'),
    ],
)
def test_interpolated_code_is_not_text(language, source):
    data = source.encode()
    literals = [span for span in spans(language, data) if span.kind == "literal"]
    for word in re.finditer(rb"yes|no", data):
        [literal] = [span for span in literals if span.start < word.start() < span.end]
        assert is_interpolated(language, data, literal, word.start()) == (word[0] == b"no"), word
