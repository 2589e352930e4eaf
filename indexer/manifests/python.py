"""pyproject.toml, setup.cfg, setup.py (never run) and requirements files."""

import ast
import configparser
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .values import decoded, strings, table_at, text, text_at, toml_table

_REQUIREMENT = re.compile(
    r"\s*([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*\])?\s*+\(?([<>=!~][^;#)\\]*|(?=[;@#\\]|$))"
)
_EGG = re.compile(r"[#&]egg=([A-Za-z0-9][\w.-]*)")
_LISTS = ("install_requires", "extras_require", "tests_require")


class Distribution(NamedTuple):
    name: str
    version: str
    requires: dict[str, str]  # name -> the versions it takes


def parse_pyproject(data: bytes) -> Distribution:
    whole = toml_table(data)
    project, tool = table_at(whole, "project"), table_at(whole, "tool")
    poetry = table_at(tool, "poetry")
    listed = [project.get("dependencies"), project.get("optional-dependencies")]
    listed += [whole.get("dependency-groups"), table_at(tool, "uv").get("dev-dependencies")]
    groups = [table_at(table_at(poetry, "group"), name) for name in table_at(poetry, "group")]
    keyed = [table_at(holder, "dependencies") for holder in (*groups, poetry)]
    requires = {
        name: text(spec) or text_at(spec, "version")
        for table in (table_at(poetry, "dev-dependencies"), *keyed)
        for name, spec in table.items()
        if name != "python"
    }
    name, version = [text_at(project, key) or text_at(poetry, key) for key in ("name", "version")]
    return Distribution(name, version, requires | _requirements(strings(listed)))


def parse_setup_cfg(data: bytes) -> Distribution:
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(decoded(data))
    except configparser.Error:
        return Distribution("", "", {})
    extras = "options.extras_require"
    listed = [parser.get("options", key, fallback="") for key in _LISTS]
    listed += parser[extras].values() if extras in parser else ()
    name, version = [parser.get("metadata", key, fallback="") for key in ("name", "version")]
    return Distribution(name, version, _requirements("\n".join(listed).splitlines()))


def parse_setup_py(data: bytes) -> Distribution:
    """The literals in the call of `setup`, and in the variables that it names."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(decoded(data))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        nodes = []
    variables = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }

    def literals(root: ast.AST | None, follow: bool = True) -> Iterator[str]:
        waiting: list[ast.AST | None] = [root]
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value
            elif isinstance(node, ast.Name) and follow:
                yield from literals(variables.get(node.id), follow=False)
            elif isinstance(node, ast.Dict | ast.List | ast.Tuple | ast.BinOp):
                inner = node.values if isinstance(node, ast.Dict) else ast.iter_child_nodes(node)
                waiting += reversed(list(inner))

    given = {
        keyword.arg: list(literals(keyword.value))
        for node in nodes
        if isinstance(node, ast.Call)
        and "setup" in (getattr(node.func, "id", ""), getattr(node.func, "attr", ""))
        for keyword in node.keywords
    }
    name, version = ["".join(given.get(key, ())) for key in ("name", "version")]
    lines = [line for key in _LISTS for item in given.get(key, ()) for line in item.splitlines()]
    return Distribution(name, version, _requirements(lines))


def parse_requirements(data: bytes) -> Distribution:
    return Distribution("", "", _requirements(decoded(data).splitlines()))


def _requirements(lines: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for line in lines:
        if named := _REQUIREMENT.match(line):
            found.setdefault(named[1], named[2].partition(" --")[0].strip())
        elif (egg := _EGG.search(line)) and not line.lstrip().startswith("#"):
            found.setdefault(egg[1], "")
    return found
