"""The Markdown of lessons, as people write and save it."""

import os

import pytest
from msgspec.structs import replace

from revgraph.indexer.base.errors import UserError
from revgraph.review.learning import proposals
from revgraph.review.lessons.file import LessonsFile
from revgraph.review.lessons.lesson import Lesson
from revgraph.review.lessons.parsing import sections

FILE = """\
# Our lessons

Ask: before you add one.

## Percentages are meant

- id: pc
- effect: rank down
- paths: `shop/**`, `*_test.py`
- like: rate returns a percentage

We  like it *so*.

```
## Not a lesson
```

## Locks
- effect: look

Note: take them in order.
"""
FIRST = Lesson(
    id="pc",
    title="Percentages are meant",
    effect="rank down",
    paths=("shop/**", "*_test.py"),
    like=("rate returns a percentage",),
    text="We  like it *so*.\n\n```\n## Not a lesson\n```",
)


@pytest.fixture
def file(tmp_path):
    return LessonsFile(tmp_path / "lessons.md")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n"),
        ("# Our", "\ufeff# Our"),
        ("\n- ", "\n* "),
        ("\n- ", "\n\n-   "),
        ("\n- ", "\n"),
        ("\n- ", "\n\t- "),
        ("- effect: rank down", "- **Effect:** Rank-down"),
        ("- id: pc", "-\u00a0ID\u00a0:\u00a0`PC`"),
        ("`shop/**`, `*_test.py`", "shop/\\*\\*, \\*\\_test.py"),
        ("`shop/**`, `*_test.py`", '["shop/**", \u201c*_test.py\u201d]'),
        ("`shop/**`, `*_test.py`", "\n  - shop/**\n  - `*_test.py`"),
        ("returns a", "returns\n  a"),
        ("## Percentages are meant", "### Percentages are meant ###"),
        ("## Percentages are meant", "Percentages are meant\n---"),
        ("- id: pc", "- id: pc\n<!-- - lens: old -->"),
    ],
)
def test_it_reads_the_same_however_it_was_saved(file, old, new):
    file.path.write_bytes(FILE.replace(old, new).encode())
    first, second = (each.lesson for each in file.sections())
    assert first == FIRST
    assert (second.effect, second.text) == ("look", "Note: take them in order.")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("- paths:", "- pahts:", ":9: `pahts: "),
        ("- paths:", "- paths", ":9: `paths `"),
        ("- paths:", "- folder:", ":9: `folder: "),
        ("rank down", "hide", ":8: `hide` is no effect"),
        ("`shop/**`, `*_test.py`", "", ":9: `paths` is empty"),
        ("`shop/**`, `*_test.py`", "a/ b/", ":9: `a/ b/` is not one pattern"),
        ("- effect: rank down\n", "", ":5: this lesson has no `- effect:`"),
        ("## Locks\n", "", ":18: `effect` is given twice"),
        ("effect: look", "effect: drop", ":18: it would hide every finding"),
        ("effect: look", "id: pc", ":18: the lesson on line 5 has the same id"),
    ],
)
def test_a_mistake_is_named_by_its_line(old, new, problem):
    [found] = [each for each in sections(FILE.replace(old, new), "f") if not each.lesson]
    assert problem in found.problem


def test_what_is_written_is_read_back():
    odd = "# `a` *b*\\ <!-- c --> - effect: drop"
    lesson = replace(FIRST, paths=("/app/\\[id\\]/a b.py",), like=(odd, '"q"'), text="")
    [found] = sections(replace(lesson, title=odd).markdown(), "f")
    assert replace(found.lesson, title=FIRST.title) == lesson
    assert found.lesson.covers("app/[id]/a b.py")


@pytest.mark.parametrize("path", ["a/[id]/x?.py", "a/x *.py", "a/ b,c.py", "a\\b/c "])
def test_a_proposed_scope_is_read_back_whatever_the_path(path):
    [found] = sections(replace(FIRST, paths=proposals._scope([path])).markdown(), "f")
    assert found.lesson.covers(path)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_change_keeps_every_other_byte(file, tmp_path, end):
    real, before = tmp_path / "dotfiles.md", "\ufeff" + FILE.replace("\n", end)
    real.write_bytes(before.encode())
    real.chmod(0o640)
    file.path.symlink_to(real)
    file.raise_to_drop("pc")
    file.put("new", "## New\n- id: new\n- effect: look\n")
    added = "\n## New\n- id: new\n- effect: look\n".replace("\n", end)
    assert real.read_bytes().decode() == before.replace("rank down", "drop") + added
    file.put("pc", "## Short\n- id: pc\n- effect: look\n")
    assert f"effect: look{end}{end}## Locks".encode() in real.read_bytes()
    assert file.path.is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_a_write_that_fails_loses_nothing(file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    file.path.write_text(FILE)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space"):
        file.put("pc", "")
    assert file.path.read_text() == FILE and os.listdir(file.path.parent) == ["lessons.md"]
