"""Where a Python project says that its importable code is, for each build backend and pytest."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .values import ini_sections, strings, table, table_at, text_at, toml_table

FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "hatch.toml"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"),
)
# Every setting that is read below has one of these words, so most manifests need no parser.
_SIGNS = (b"package-dir", b"package_dir", b"where", b"find_", b"pythonpath", b"poetry")
_SIGNS += (b"hatch.build", b"[build]", b"[build.", b"python-source", b"module-root", b"scikit-b")


class Root(NamedTuple):
    folder: str  # as written, from the manifest's folder
    package: str = ""  # the package that the folder is, as "shop/fees"; "" if it holds packages


def may_have_roots(data: bytes) -> bool:
    return any(sign in data for sign in _SIGNS)


def parse_roots(name: str, data: bytes) -> list[Root]:
    """`name` is one of FILES."""
    if name == "setup.py":
        found = _setup_py(data)
    elif name.endswith(".toml"):
        whole = toml_table(data)
        tools = {"pyproject.toml": table_at(whole, "tool"), "hatch.toml": {"hatch": whole}}
        found = _tools(tools.get(name, whole))
    else:
        found = _ini(data)
    return [
        Root(folder.strip().replace("\\", "/"), package.strip(" /").replace(".", "/"))
        for folder, package in found
    ]


def _at(holder: Any, keys: str) -> Any:
    for key in keys.split("."):
        holder = table(holder).get(key)
    return holder


def _tools(tool: dict[str, Any]) -> Iterator[Root]:
    for package, folder in table(_at(tool, "setuptools.package-dir")).items():
        yield Root(str(folder), package)
    for keys in (
        "setuptools.packages.find.where",
        "pdm.build.package-dir",
        "pdm.package-dir",
        "maturin.python-source",
        "uv.build-backend.module-root",
    ):
        yield from map(Root, strings(_at(tool, keys)))
    for keys in ("pytest.pythonpath", "pytest.ini_options.pythonpath"):
        value = _at(tool, keys)
        yield from map(Root, _words(value) if isinstance(value, str) else strings(value))
    included = _at(tool, "poetry.packages")
    for entry in included if isinstance(included, list) else ():
        yield Root(text_at(entry, "from"), text_at(entry, "to"))
    for build in (_at(tool, "hatch.build.targets.wheel"), _at(tool, "hatch.build")):
        yield from _hatch(table(build))
    yield from _packages(_at(tool, "scikit-build.wheel.packages"))


def _hatch(build: dict[str, Any]) -> Iterator[Root]:
    sources = build.get("sources")
    if isinstance(sources, list):
        sources = dict.fromkeys(strings(sources), "")
    for folder, package in (table(sources) | table_at(build, "force-include")).items():
        if "." not in str(package):  # With a dot, it is one file.
            yield Root(folder, str(package))
    yield from _packages(build.get("packages"))
    yield from map(Root, strings(build.get("dev-mode-dirs")))


def _packages(listed: Any) -> Iterator[Root]:
    """Folders that are installed under their last name, or a table of names and folders."""
    if isinstance(listed, dict):
        return (Root(str(folder), package) for package, folder in listed.items())
    return (Root(posixpath.dirname(folder.rstrip("/"))) for folder in strings(listed))


def _ini(data: bytes) -> Iterator[Root]:
    sections = ini_sections(data)
    for entry in re.split(r"[\n,]", sections.get("options", {}).get("package_dir", "")):
        package, equals, folder = entry.partition("=")
        if equals:
            yield Root(folder, package)
    yield from map(Root, _words(sections.get("options.packages.find", {}).get("where", "")))
    for name in ("pytest", "tool:pytest"):
        yield from map(Root, _words(sections.get(name, {}).get("pythonpath", "")))


def _words(value: str) -> list[str]:
    return [word.strip("\"'") for word in re.findall(r""""[^"]*"|'[^']*'|\S+""", value)]


def _setup_py(data: bytes) -> Iterator[Root]:
    import ast

    from .python import SetupScript

    script = SetupScript(data)
    mapping = script.value(script.keywords.get("package_dir"))
    if isinstance(mapping, ast.Dict):
        for package, folder in zip(mapping.keys, mapping.values, strict=True):
            parts = folder.args if isinstance(folder, ast.Call) else [folder]  # os.path.join
            if folders := [text for part in parts for text in script.literals(part)]:
                yield Root("/".join(folders), "".join(script.literals(package)))
    for call in script.calls("find_packages", "find_namespace_packages"):
        where = [keyword.value for keyword in call.keywords if keyword.arg == "where"]
        for folder in [*call.args[:1], *where]:
            yield from map(Root, script.literals(folder))
