"""pyproject.toml, setup.cfg, setup.py (never run) and requirements files."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterable

from .values import (
    PackageInfo,
    Read,
    decoded,
    ini_sections,
    strings,
    table_at,
    text,
    text_at,
    toml_table,
)

_REQUIREMENT = re.compile(
    r"\s*([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*\])?\s*+\(?([<>=!~][^;#)\\]*|(?=[;@#\\]|$))"
)
_EGG = re.compile(r"[#&]egg=([A-Za-z0-9][\w.-]*)")
_LISTS = ("install_requires", "extras_require", "tests_require")


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    parsers = {
        "pyproject.toml": parse_pyproject,
        "setup.cfg": parse_setup_cfg,
        "setup.py": parse_setup_py,
    }
    return parsers.get(posixpath.basename(path), parse_requirements)(data)


def parse_pyproject(data: bytes) -> PackageInfo:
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
    return PackageInfo(name, version, requires | _requirements(strings(listed)))


def parse_setup_cfg(data: bytes) -> PackageInfo:
    sections = ini_sections(data)
    options, metadata = sections.get("options", {}), sections.get("metadata", {})
    listed = [options.get(key, "") for key in _LISTS]
    listed += sections.get("options.extras_require", {}).values()
    requires = _requirements("\n".join(listed).splitlines())
    return PackageInfo(metadata.get("name", ""), metadata.get("version", ""), requires)


class SetupScript:
    """The literals in a setup.py's call of `setup`, and in the variables that it names."""

    def __init__(self, data: bytes) -> None:
        try:
            self._nodes = list(ast.walk(parse_script(decoded(data))))
        except ValueError:
            self._nodes = []
        self._variables = {
            target.id: node.value
            for node in self._nodes
            if isinstance(node, ast.Assign)
            for target in node.targets
            if isinstance(target, ast.Name)
        }
        calls = self.calls("setup")
        self.keywords = {keyword.arg: keyword.value for call in calls for keyword in call.keywords}

    def calls(self, *names: str) -> list[ast.Call]:
        return [
            node
            for node in self._nodes
            if isinstance(node, ast.Call)
            and (getattr(node.func, "id", "") or getattr(node.func, "attr", "")) in names
        ]

    def value(self, node: ast.AST | None) -> ast.AST | None:
        return self._variables.get(node.id) if isinstance(node, ast.Name) else node

    def literals(self, root: ast.AST | None, follow: bool = True) -> list[str]:
        found: list[str] = []
        waiting = [root]
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.append(node.value)
            elif isinstance(node, ast.Name) and follow:
                found += self.literals(self.value(node), follow=False)
            elif isinstance(node, ast.Dict | ast.List | ast.Tuple | ast.BinOp):
                inner = node.values if isinstance(node, ast.Dict) else ast.iter_child_nodes(node)
                waiting += reversed(list(inner))
        return found


def parse_script(source: str) -> ast.Module:
    """Raises ValueError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError from error


def parse_setup_py(data: bytes) -> PackageInfo:
    script = SetupScript(data)
    given = {key: script.literals(value) for key, value in script.keywords.items()}
    name, version = ["".join(given.get(key, ())) for key in ("name", "version")]
    lines = [line for key in _LISTS for item in given.get(key, ()) for line in item.splitlines()]
    return PackageInfo(name, version, _requirements(lines))


def parse_requirements(data: bytes) -> PackageInfo:
    return PackageInfo("", "", _requirements(decoded(data).splitlines()))


def _requirements(lines: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for line in lines:
        if named := _REQUIREMENT.match(line):
            found.setdefault(named[1], named[2].partition(" --")[0].strip())
        elif (egg := _EGG.search(line)) and not line.lstrip().startswith("#"):
            found.setdefault(egg[1], "")
    return found
