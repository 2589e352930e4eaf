"""The lint rule on the complexity of functions."""

import textwrap

import pytest

from lint.complexity import problems, too_complex


def function(complexity, comment=""):
    return f"def f(x):\n    {comment}\n" + "    if x: x()\n" * (complexity - 1)


def inside(header, source):
    return f"{header}\n{textwrap.indent(source, '    ')}"


@pytest.mark.parametrize(
    ("source", "count"),
    [
        (function(20), 0),
        (function(21), 1),
        (inside("class A:", function(21)), 1),
        (inside("def outer():", function(21)), 1),
        (inside("class A:", inside("class B:", function(21))), 1),
        (function(21, "# Hot loop: 8% slower when split."), 0),
        ("# Hot loop: 8% slower\n# when split.\n@cache\n" + function(21), 0),
        (function(21, "# Hot loop: 8% slower when split.") + function(21), 1),
    ],
)
def test_only_unmarked_functions_of_grade_d_are_reported(source, count):
    assert len(too_complex(source)) == count


def test_a_problem_names_the_place_and_the_grade(tmp_path):
    (tmp_path / "a.py").write_text(function(31))
    assert list(problems([tmp_path, tmp_path / "gone"])) == [
        f"{tmp_path}/a.py:1: f has grade E (31). Split it into steps.",
        f"{tmp_path}/gone is not a folder.",
    ]
