import ast
import re
from pathlib import Path
from string import Formatter

import polib
import pytest

from revgraph.cli import i18n
from revgraph.review.publish.triage_ending import ENDINGS

CLI = Path(i18n.__file__).parent
TRANSLATED = [code for code in i18n.LANGUAGES if code != "en"]


def calls():
    for file in sorted(set(CLI.rglob("*.py")) - {CLI / "i18n.py"}):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                yield file, node.func.id, node


def messages():
    """Each message of the source, with its plural or ""."""
    found = dict.fromkeys(ENDINGS.values(), "")
    for _, name, call in calls():
        texts = [each.value for each in call.args[:2] if isinstance(each, ast.Constant)]
        if name in ("_", "N_", "counted") and texts and texts[0]:
            found[texts[0]] = texts[1] if name == "counted" else ""
    return found


def placeholders(text):
    """And what stands in backticks, which the user types."""
    names = [name for _, name, _, _ in Formatter().parse(text) if name is not None]
    return sorted(names), sorted(re.findall("`[^`]+`", text))


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_is_translated_with_the_same_placeholders(code):
    entries = polib.pofile(CLI / "locales" / f"{code}.po", check_for_duplicates=True)
    assert {e.msgid: e.msgid_plural for e in entries if e.translated()} == messages()
    for entry in entries:
        for text in entry.msgstr_plural.values() or [entry.msgstr]:
            assert placeholders(text) == placeholders(entry.msgid), text


def test_no_message_is_built_before_it_is_looked_up_or_left_unmarked():
    for file, name, call in calls():
        if name in ("_", "N_", "counted"):
            assert not isinstance(call.args[0], ast.JoinedStr | ast.BinOp), (file, call.lineno)
        if name == "Binding":
            words = [
                *call.args[2:],
                *(each.value for each in call.keywords if each.arg == "tooltip"),
            ]
            assert not any(isinstance(each, ast.Constant) for each in words), (file, call.lineno)


@pytest.mark.parametrize(
    ("setting", "locale", "code"),
    [
        ("Brazilian Portuguese", "es_ES.UTF-8", "pt"),
        ("es-MX", "", "es"),
        ("Estonian", "pt_BR.UTF-8", "en"),
        ("", "pt_BR.UTF-8", "pt"),
        ("", "C", "en"),
    ],
)
def test_the_setting_chooses_the_language_and_else_the_locale(monkeypatch, setting, locale, code):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, locale)
    assert i18n.language_of(setting) == code
