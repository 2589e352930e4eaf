"""The commands, jobs and packages through which a project is used."""

import re
from collections.abc import Iterator

from ...indexer.facts import CALLABLE_KINDS, EXPORTED, QUOTED, TOP
from ...indexer.manifests.commands import commands_in
from ...indexer.manifests.kinds import ecosystem_of
from ...indexer.manifests.packages import read_packages
from ..answers import EntryPoint, PublicPackage
from ..languages import conventions_of
from ..paths import is_example, is_test
from ..queries.bound import bindings_of
from ..queries.outside_uses import module_parts
from ..queries.public_api import PublicApi, is_private
from ..queries.symbols import is_listed
from ..queries.unseen_callers import decorators
from ..resolve.files import Codebase, File
from ..source import contains


def commands(codebase: Codebase, folder: str, product: set[str]) -> list[EntryPoint]:
    """Those that a manifest installs come first."""
    snapshot = codebase.snapshot
    found = [
        EntryPoint(name, path, 0)
        for path in snapshot.under(folder)
        if ecosystem_of(path) and not (is_test(path) or is_example(path))
        for name in commands_in(path, snapshot.read(path) or b"")
    ]
    in_code = [*_decorated(codebase, product), *_programs(codebase, product)]
    for file in codebase.files(sorted(product)):
        application = conventions_of(file.rules.family).application
        command = re.search(application.commands, file.path) if application else None
        if command and not command[1].startswith("_"):
            in_code.append(EntryPoint(command[1], file.path, 0))
    return found + sorted(dict.fromkeys(in_code), key=lambda each: each.path.count("/"))


def _decorated(codebase: Codebase, product: set[str]) -> Iterator[EntryPoint]:
    for file in codebase.mentioning("command", product.__contains__):
        for node in file.nodes():
            if node.kind in CALLABLE_KINDS and "command" in decorators(node):
                yield EntryPoint(node.name, file.path, node.definition.line)


def _programs(codebase: Codebase, product: set[str]) -> Iterator[EntryPoint]:
    for name in ("main", "Main"):
        for node in codebase.defined(name, product.__contains__):
            if node.kind in CALLABLE_KINDS and conventions_of(node.file.rules.family).is_compiled:
                yield EntryPoint(node.qualified, node.file.path, node.definition.line)
    for file in codebase.mentioning(QUOTED + "__main__", product.__contains__):
        if (guard := conventions_of(file.rules.family).main_guard) and contains(file, guard):
            yield EntryPoint(module_parts(file.path)[-1], file.path, 0)


def jobs(codebase: Codebase, product: set[str]) -> list[EntryPoint]:
    """Tasks, and the listeners of queues and events."""
    bindings = bindings_of(codebase)
    kinds = [kind for kind in bindings.provided_kinds if kind.name == "event"]
    found = {
        (each.target or each.label): EntryPoint(
            each.target.qualified if each.target else each.label, each.at.file.path, each.at.line
        )
        for kind in kinds
        for each in bindings.providers(kind)
        if each.at.file.path in product
    }
    return list(found.values())


def public_packages(codebase: Codebase, folder: str, product: set[str]) -> list[PublicPackage]:
    """The libraries, the largest first."""
    snapshot, api = codebase.snapshot, PublicApi(codebase)
    found: list[tuple[int, PublicPackage]] = []
    for package in read_packages(snapshot.under(folder), snapshot.read).published:
        files = codebase.files([path for path in snapshot.under(package.folder) if path in product])
        files = [file for file in files if file.rules.ecosystem == package.ecosystem]
        if offered := [file for file in files if api.offers(file)]:
            entries = [file for file in offered if _stands_for_its_folder(file)]
            entry = min(entries, key=lambda file: file.path.count("/"), default=None)
            path, names = (entry.path, _exports(entry)) if entry else (package.manifest, [])
            found.append((len(files), PublicPackage(package.name, path, names)))
    return [package for _, package in sorted(found, key=lambda pair: -pair[0])]


def _stands_for_its_folder(file: File) -> bool:
    stem = file.path.rpartition("/")[2].partition(".")[0]
    return stem in conventions_of(file.rules.family).folder_modules


def _exports(file: File) -> list[str]:
    """Its own definitions, and those of the repository that it passes on."""
    passed_on = [each.alias for each in file.facts.imports if each.flags & EXPORTED]
    tops = [file.node(index) for index in file.by_parent.get(TOP, ())]
    names = [name for name in passed_on if name != "*" and file.rules.defined(name)]
    names += [node.name for node in tops if is_listed(node) and not is_private(node)]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]
