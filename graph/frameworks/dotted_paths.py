"""Python's strings that name a definition by its module: patches, entry points and settings."""

import builtins
import re
from collections.abc import Iterator

from ...indexer.facts import QUOTED, READ, TEXT, TOP
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import NameKind, Word, no_further_paths, stand_in, strings
from ..bindings.rules import ConsumesInFiles, ConsumesInSources, ConsumesWith
from ..languages import checks_for
from ..languages.common.exemptions import DYNAMIC_NAMES, OUTSIDE_BASE, Exemption, Risk
from ..resolve import flow, members
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..resolve.values import Module, Value, nodes_of
from ..source import source_lines

MAY_CREATE = Exemption("may-create", "this patch creates the name if it is missing", Risk.LOW)

SETTINGS_FILE = re.compile(r"(^|/)(\w*settings\w*\.py|settings/.*\.py)$")
_DOTTED = re.compile(r"[^\W\d]\w*([.:][^\W\d]\w*)+")
_ENTRY_POINT = re.compile(r"""\s*["']?[\w.-]+["']?\s*=\s*["']?([\w.]+:[\w.]+)""")
_PATCH = "{unittest.mock,mock}.patch"
_LOADERS = """
    django.utils.module_loading.import_string werkzeug.utils.import_string pkgutil.resolve_name
    uvicorn.{run,Config}
"""


def _spellings(node: Node) -> list[str]:
    return [node.name] if node.file.rules.family == "python" else []


PATH = NameKind("config", "name", _spellings, marks=(QUOTED,))


def _follow(path: Word, exemption: Exemption | None = None) -> Iterator[Consumer]:
    """A use for each name after the first, which is a module of the repository."""
    file, (first, *rest) = path.at.file, re.split(r"[.:]", path.text)
    value = file.rules.codebase.rules("python").modules.find(file, first)
    for name in rest:
        if not _is_ours(value):
            break
        yield from _member(Word(name, path.at), value, exemption)
        value = flow.value_of(members.member(value, name, READ))


def _is_ours(value: Value) -> bool:
    if type(value) is Module:
        return not any(file.in_library for file in value.files)
    return type_of(value) is not None


def _member(word: Word, holder: Value, exemption: Exemption | None) -> Iterator[Consumer]:
    found = members.member(holder, word.text, READ)
    nodes = [node for node in nodes_of(found) if not node.file.in_library]
    files = holder.files if type(holder) is Module else ()
    if not nodes:
        imports = [(f, each) for f in files for each in f.imports.get((TOP, word.text), ())]
        places = [word.at.top_of(file).part(each.term) for file, each in imports]
        if not places and type(found) is Module:
            places = [word.at.top_of(file) for file in found.files]
        nodes = [stand_in(word.text, place) for place in places[:1]]
    if nodes:
        yield from PATH.uses(word, nodes)
    elif type(found) is not Module:
        yield from PATH.uses(word, [], exemption or _exemption(word.text, holder, found))


def _exemption(name: str, holder: Value, found: Value) -> Exemption | None:
    if type(holder) is not Module:
        return OUTSIDE_BASE if found else None
    if found or any(map(_makes_names, holder.files)):
        return DYNAMIC_NAMES
    return MAY_CREATE if name in vars(builtins) else None


def _makes_names(file: File) -> bool:
    language = checks_for(file)
    has_hook = any(file.children(TOP, name) for name in language.catch_alls)
    return has_hook or language.module_makes_names(file) or bool(file.facts.problem)


def _tolerance(call: Expression) -> Exemption | None:
    creates = (
        call.argument(None, "create").is_true or call.argument(None, "raising").text == "false"
    )
    return MAY_CREATE if creates else None


def _by_path(call: Expression) -> Iterator[Consumer]:
    for word in strings(call.argument(0, "target", "app")):
        if _DOTTED.fullmatch(word.text):
            yield from _follow(word, _tolerance(call))


def _by_name(call: Expression) -> Iterator[Consumer]:
    """`patch.object(module, "name")`"""
    first = call.argument(0, "target")
    holder = flow.value_of(flow.evaluate(first.file, first.index)) if first.index > 0 else None
    if _is_ours(holder):
        for word in strings(call.argument(1, "attribute", "name")):
            yield from _member(word, holder, _tolerance(call))


def _by_fixture(call: Expression) -> Iterator[Consumer]:
    """pytest's `monkeypatch` and `mocker` are parameters, so only the method's name is known."""
    if call.file.is_test and call.receiver and not call.is_a(f"{_PATCH} {_PATCH}.object"):
        yield from _by_path(call)
        if call.name != "patch":
            yield from _by_name(call)


def _in_settings(top: Expression) -> Iterator[Consumer]:
    """Any whole path there is loaded, such as those of MIDDLEWARE. A logger's name is a key."""
    is_setup = top.file.path.rpartition("/")[2] == "setup.py"
    if is_setup or SETTINGS_FILE.search(top.file.path):
        for at, term in enumerate(top.file.terms()):
            text = term.keywords[0] if term.op == TEXT else ""
            if is_setup:
                text = found[1] if (found := _ENTRY_POINT.match(text)) else ""
            if _DOTTED.fullmatch(text):
                yield from _follow(Word(text, top.part(at)))


def _entry_points(top: Expression) -> Iterator[Consumer]:
    for line, text in enumerate(source_lines(top.file), 1):
        if found := _ENTRY_POINT.match(text):
            yield from _follow(Word(found[1], top.on_line(line)))


RULES = (
    ConsumesWith(PATH, f"{_PATCH} {_LOADERS}", _by_path),
    ConsumesWith(PATH, f"{_PATCH}.object", _by_name),
    ConsumesWith(PATH, "?.{patch,object,setattr,delattr,spy}", _by_fixture),
    ConsumesInSources(PATH, no_further_paths, _in_settings),
    ConsumesInFiles(PATH, r"(^|/)(pyproject\.toml|setup\.cfg)$", _entry_points),
)
