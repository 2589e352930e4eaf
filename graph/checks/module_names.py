"""When a module is shown to lack a name.

The resolver's silence proves nothing by itself. A module lacks a name only if all of it was read,
and nothing in it can make up names.
"""

import posixpath
import re
from fnmatch import fnmatchcase

from ...indexer.base.text import decode
from ...indexer.facts import CALL, MEMBER, NAME, PARTIAL, PRIVATE, TOP, Term
from ..languages import checks_for
from ..languages.common.exemptions import CODE_GENERATOR, DYNAMIC_NAMES, Exemption
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.receivers import type_of
from ..resolve.values import External, Module, Namespace, Value, options
from ..source import lines_with
from .exemptions import CATCH_ALL, NAMED_IN_CHANGE, PARTLY_PARSED_FILE, WILDCARD_IMPORT
from .parse_errors import may_hide
from .type_members import is_fully_known

_BUILD_OUTPUT = re.compile(
    r"(^|[/._-])(_?version|generated|gen|dist|build|out|target|pb2?)($|[/._-])"
)


def is_found(value: Value) -> bool:
    return any(type(option) not in (External, Namespace) for option in options(value))


def files_of(module: Module) -> list[File]:
    """A package that names no files is made of those in its folder."""
    if module.files:
        return list(module.files)
    codebase = module.rules.codebase
    paths = [p for p in codebase.snapshot.under(module.path) if posixpath.dirname(p) == module.path]
    codebase.snapshot.prepare(paths)
    files = codebase.files(paths)
    return [file for file in files if file.rules is module.rules and file.facts.package]


def exempt_file(file: File, name: str) -> Exemption | None:
    """Why a file may have a name that its facts lack."""
    if file.in_library or may_hide(file, name):
        return PARTLY_PARSED_FILE
    return DYNAMIC_NAMES if checks_for(file).module_makes_names(file) else None


def closed_files(
    module: Value, wanted: str = "", seen: frozenset[File] = frozenset()
) -> list[File] | Exemption:
    """The files that give a module all its names, or why it may have others or the wanted one."""
    if type(module) is not Module or not (files := files_of(module)):
        return WILDCARD_IMPORT
    found = [file for file in files if file not in seen]
    for file in list(found):
        if exemption := _exempt_scope(file, module.scope) or exempt_file(file, wanted):
            return exemption
        for imported in file.imports.get((module.scope, "*"), ()):
            source = flow.value_of(flow.evaluate(file, imported.term))
            if type_of(source) is None:
                more = closed_files(source, wanted, seen.union(found))
                if isinstance(more, Exemption):
                    return more
                found += more
    return found


def exempt_module(module: Value, wanted: str = "") -> Exemption | None:
    files = closed_files(module, wanted)
    return files if isinstance(files, Exemption) else None


def _exempt_scope(file: File, scope: int) -> Exemption | None:
    if any(_defines(file, scope, name) for name in checks_for(file).catch_alls):
        return CATCH_ALL
    # A module with a main value of its own has that value's members too.
    if any(_defines(file, scope, name) for name in file.rules.modules.default_exports[1:]):
        return DYNAMIC_NAMES
    is_global_namespace = scope != TOP and file.node(scope).flags & PARTIAL
    return DYNAMIC_NAMES if is_global_namespace else None


def _defines(file: File, scope: int, name: str) -> bool:
    """Other than as a written list of exports."""
    held = [node for node in file.children(scope, name) if node.kind != "module"]
    values = [type_of(flow.declared(node)) for node in held]
    return (scope, name) in file.imports or not all(v and is_export_list(v) for v in values)


def is_export_list(node: Node) -> bool:
    return checks_for(node.file).is_export_list(node) and is_fully_known(node)


def may_be_built(file: File, specifier: str) -> bool:
    """Whether a build may write a module that was never committed."""
    words = [word for word in re.split(r"[/.:\\]+", specifier) if word]
    if not words or _BUILD_OUTPUT.search(specifier) or words[-1].startswith("_"):
        return True
    stem = posixpath.basename(specifier).partition(".")[0] if "/" in specifier else words[-1]
    ending = posixpath.splitext(file.path)[1]
    spellings = [*words, *[word + ending for word in (*words, posixpath.basename(specifier))]]
    return _has_other_source(file, stem) or _is_ignored(file, spellings)


def may_be_rebuilt(user: File, deleted: str) -> bool:
    """Whether a build may write a file that the change deleted."""
    stem = posixpath.basename(deleted).partition(".")[0]
    folder = posixpath.dirname(deleted)
    return _has_other_source(user, stem, folder) or _is_ignored(user, deleted.split("/"), deleted)


def _has_other_source(user: File, stem: str, folder: str | None = None) -> bool:
    """Whether a file of that name is there in a language that has no graph, as Cython is."""
    for path in user.rules.snapshot.paths:
        if stem in path and not user.rules.owns(path):
            home, _, name = path.rpartition("/")
            if name.partition(".")[0] == stem and folder in (None, home):
                return True
    return False


def _is_ignored(user: File, names: list[str], path: str | None = None) -> bool:
    """Whether one of the names is ignored or a submodule; by a list above `path`, if given."""
    snapshot = user.rules.snapshot
    lists = [each for each in snapshot.paths if each.endswith((".gitignore", ".gitmodules"))]
    lists = [each for each in lists if path is None or path.startswith(posixpath.dirname(each))]
    lines = [line for each in lists for line in decode(snapshot.read(each) or b"").split("\n")]
    patterns = {line.split("=")[-1].strip().rstrip("/*").rpartition("/")[2] for line in lines}
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def exempt_new_name(files: list[File], name: str) -> Exemption | None:
    """Why they may have a name that never resolved: no fact accounts for a line that has it."""
    for file in files:
        language = checks_for(file)
        if language.runs_generator(file) or language.generator_count(file):
            return CODE_GENERATOR
        known = {file.term(at).line for at in file.sites(name) if _is_plain_use(file.term(at))}
        hidden = file.defined(name) if file.rules.modules.hides_private else []
        known |= {node.definition.line for node in hidden if node.flags & PRIVATE}
        if not lines_with(file, name) <= known:
            return NAMED_IN_CHANGE
    return None


def _is_plain_use(term: Term) -> bool:
    return term.op == MEMBER or (term.op == NAME and term.role == CALL)
