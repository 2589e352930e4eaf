"""pytest's fixtures: a parameter of a test or of another fixture asks for one by its name."""

import posixpath
from collections.abc import Iterator

from ...indexer.facts import (
    CALLABLE_KINDS,
    KEYWORD,
    OPTIONAL,
    QUOTED,
    READ,
    REST,
    REST_KEYWORDS,
    WRAPPED,
)
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import NameKind, Word, no_further_paths, placed, strings
from ..bindings.records import all_members
from ..bindings.rules import ConsumesInSources, ConsumesWith
from ..languages.common.checks import word_set
from ..languages.common.exemptions import Exemption, Risk
from ..paths import folders_upwards
from ..resolve import members
from ..resolve.files import File, Node
from ..resolve.memo import remembered_once
from ..resolve.values import Module, nodes_of

PLUGIN = Exemption("plugin", "pytest or a plugin may have a fixture of that name", Risk.HIGH)

# The fixtures of pytest and of well-known plugins, which a project often overrides.
_OUTSIDE = word_set(
    """
    request cache capsys capfd caplog monkeypatch recwarn tmp_path tmpdir pytestconfig mocker
    event_loop event_loop_policy anyio_backend client admin_client admin_user db rf settings
    live_server mailoutbox django_db_setup faker page browser context base_url celery_config
    browser_context_args browser_type_launch_args vcr_config benchmark snapshot freezer config
    """
)


def _fixture_name(node: Node) -> str:
    """Empty if the function is no fixture."""
    file = node.file
    for at in file.sites("fixture") if node.flags & WRAPPED and node.kind in CALLABLE_KINDS else ():
        if (term := file.term(at)).owner == node.index and term.line < node.definition.line:
            given = dict(zip(term.keywords, term.arguments[-len(term.keywords) :], strict=False))
            return "".join(file.term(given["name"]).keywords) if "name" in given else node.name
    return ""


def _spellings(node: Node) -> list[str]:
    """A name that a test file imports may be that of a fixture."""
    name = node.name if node.is_key and node.file.is_test else _fixture_name(node)
    return [name] if name else []


FIXTURE = NameKind("config", "fixture", _spellings, marks=(KEYWORD, QUOTED))


@remembered_once
def _defined_in(file: File) -> dict[str, Node]:
    named = [(_fixture_name(node), node) for node in file.nodes() if not node.parent]
    return {name: node for name, node in named if name}


def _in_module(file: File, name: str) -> list[Node]:
    """Defined there, or imported."""
    if found := (_defined_in(file) or {}).get(name):
        return [found]
    imported = nodes_of(members.member(Module(file.rules, (file,)), name, READ))
    return [node for node in imported if _fixture_name(node) == name]


@remembered_once
def _conftests(file: File) -> list[File]:
    """The nearest first."""
    folders = folders_upwards(file.folder)
    return file.rules.codebase.files([posixpath.join(each, "conftest.py") for each in folders])


def _plugins(place: Expression, files: list[File]) -> list[File]:
    names = [w.text for file in files for w in strings(place.top_of(file).member("pytest_plugins"))]
    modules = [place.file.rules.modules.find(place.file, name) for name in names]
    return [file for module in modules if type(module) is Module for file in module.files]


def fixtures_for(word: Word) -> list[Node]:
    """One that overrides another can ask for it under the same name."""
    at, name = word.at, word.text
    holder, files = at.enclosing_type, [at.file, *(_conftests(at.file) or [])]
    found = [node for node in all_members(holder) if _fixture_name(node) == name] if holder else []
    for file in [*files, *_plugins(at, files)]:
        found += _in_module(file, name)
    return [node for node in found if node is not at.owner][:1]


def _uses(word: Word) -> Iterator[Consumer]:
    found = fixtures_for(word)
    others = () if found else word.at.file.rules.defined(word.text, r"def\s+%s")
    is_elsewhere = any(_fixture_name(node) and _may_be_plugin(node) for node in others)
    return FIXTURE.uses(word, found, PLUGIN if word.text in _OUTSIDE or is_elsewhere else None)


def _may_be_plugin(fixture: Node) -> bool:
    """A subclass may supply it too."""
    name = posixpath.basename(fixture.file.path)
    return fixture.is_member or not name.startswith(("test_", "conftest."))


def _parametrized(function: Expression) -> set[str]:
    assert function.node
    marks = [call for node in function.node.outwards() for call in function.at(node).decorators]
    given = [mark.argument(0, "argnames") for mark in marks if mark.name == "parametrize"]
    return {name.strip() for word in strings(*given) for name in word.text.split(",")}


def _parameters(top: Expression) -> Iterator[Consumer]:
    for node in top.file.nodes() if top.file.is_test or top.sites("fixture") else ():
        is_test = node.name.startswith("test") and node.kind in CALLABLE_KINDS and top.file.is_test
        if not (is_test or _fixture_name(node)):
            continue
        asked = node.definition.parameters[node.is_member :]
        asked = [each for each in asked if not each.flags & (OPTIONAL | REST | REST_KEYWORDS)]
        given = _parametrized(top.at(node)) if asked and top.sites("parametrize") else ()
        for name in [each.name for each in asked if each.name not in given]:
            yield from _uses(Word(name, placed(top.at(node), name, r"(?!\()")))


def _by_name(call: Expression) -> Iterator[Consumer]:
    return (each for word in strings(*call.arguments) for each in _uses(word))


RULES = (
    ConsumesInSources(FIXTURE, no_further_paths, _parameters),
    ConsumesWith(FIXTURE, "pytest.mark.usefixtures ?.getfixturevalue", _by_name),
)
