"""When a name that does not resolve is truly not there.

The resolver's silence proves nothing by itself. A module or type lacks a name only if all of it was
read, and nothing in it can make up names.
"""

import posixpath
import re
from fnmatch import fnmatchcase

from ...indexer.base.text import decode
from ...indexer.facts import (
    CALL,
    MEMBER,
    NAME,
    PARTIAL,
    PRIVATE,
    READ,
    TOP,
    TYPE_KINDS,
    WRITE,
    Term,
)
from ..queries.implementations import subtypes
from ..resolve import flow, generics, members
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered_once
from ..resolve.receivers import type_of
from ..resolve.values import (
    External,
    Instance,
    Module,
    Namespace,
    Value,
    nodes_of,
    options,
)
from ..rules.kotlin_scopes import is_kotlin
from ..source import COMMENT, header_of, lines_of, source_lines, text_of, word
from .damage import is_wrapped, may_hide
from .dialects import dialect_of

# Outside bases that bring no member a repository would also define.
MARKERS = frozenset(
    {"ABC", "Generic", "Protocol", "NamedTuple", "tuple", "Serializable", "Cloneable", "Comparable"}
    | {"Sendable", "Equatable", "Hashable"}
    | {"Copy", "Clone", "Debug", "Eq", "PartialEq", "Send", "Sync", "Sized"}
)
_EXPORTS_AS_VALUE = re.compile(r"\bexports\s*[,)\[]")
_REPARENTS = re.compile(r"__proto__|setPrototypeOf|\binherits\(|Object\.create\(")
_SUPER = re.compile(r": *super *\(")
_GENERATORS = re.compile(r"go:generate|\binclude!|^\w[\w:]*! *[({\[]")
_DERIVE = re.compile(r"\bderive\(([^()]*)\)")
_ONLY_IMPLEMENTS = re.compile(
    r"Clone|Copy|Debug|Default|Display|Error|Hash|(Partial)?(Eq|Ord)|Serialize|Deserialize"
)
_BUILT = re.compile(r"(^|[/._-])(_?version|generated|gen|dist|build|out|target|pb2?)($|[/._-])")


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


def is_whole(file: File, name: str = "") -> bool:
    makers = dialect_of(file).name_makers
    return not (file.in_library or may_hide(file, name) or any(map(file.sites, makers)))


def _makes_members(part: Node) -> bool:
    """What a type inside it makes is that type's own."""
    file = part.file
    makers = [at for name in dialect_of(file).member_makers for at in file.sites(name)]
    around = [_around(file, file.term(at).owner) for at in makers]
    homes = [next((node for node in types if node.kind != "object"), None) for types in around]
    return is_wrapped(part) or any(
        home is part or (home and home.name == "ClassMethods" and home.parent is part)
        for home in homes
    )


def closed_files(
    module: Value, wanted: str = "", seen: frozenset[File] = frozenset()
) -> list[File] | None:
    """The files that give a module all its names; None if it may have others, or the wanted one."""
    if type(module) is not Module or not (files := files_of(module)):
        return None
    found = [file for file in files if file not in seen]
    for file in list(found):
        # A module with a main value of its own has that value's members too.
        opening = (*dialect_of(file).catch_alls, *file.rules.default_exports[1:])
        for name in opening:
            held = [n for n in file.children(module.scope, name) if n.kind != "module"]
            if any(not _is_literal(n) for n in held) or (module.scope, name) in file.imports:
                return None
        if not is_whole(file, wanted) or _hands_out_exports(file):
            return None
        if module.scope != TOP and file.node(module.scope).flags & PARTIAL:  # a global namespace
            return None
        for imported in file.imports.get((module.scope, "*"), ()):
            source = flow.value_of(flow.evaluate(file, imported.term))
            if type(source) is Module:
                if (more := closed_files(source, wanted, seen.union(found))) is None:
                    return None
                found += more
            elif type_of(source) is None:
                return None
    return found


def _hands_out_exports(file: File) -> bool:
    """As in `Object.assign(exports, more)` and `exports[name] = value`."""
    return file.rules.family == "typescript" and any(
        map(_EXPORTS_AS_VALUE.search, source_lines(file))
    )


def is_exported_literal(node: Node) -> bool:
    """Whether it is an object that holds all that a module exports, each under a written name."""
    file, parent = node.file, node.parent
    if node.kind != "object" or not parent or parent.name not in file.rules.default_exports[1:]:
        return False
    text = "".join(lines_of(node))
    is_written = not re.search(r"\.\.\.|\]\s*:|__proto__", text) and not _hands_out_exports(file)
    return is_written and len(file.defined(parent.name)) == 1 and is_plain(node)


def _is_literal(node: Node) -> bool:
    value = type_of(flow.declared(node))
    return value is not None and is_exported_literal(value)


def own_types(node: Node) -> list[Node]:
    """A type and its ancestors, without those of the standard library."""
    return [each for each in members.lineage(node).types if not each.file.in_library]


def declarations(node: Node, name: str) -> list[Node]:
    """The members of that name in a type and in all its ancestors, hidden or not."""
    return [n for each in members.lineage(node).types for n in members.declared_in(each, name)]


def own_parts(node: Node) -> list[Node]:
    """All that the repository defines of a type and its ancestors."""
    return [part for each in own_types(node) for part in members.parts(each)]


def is_read_whole(node: Node, name: str = "") -> bool:
    return members.lineage(node).complete and not any(
        may_hide(part.file, name) or _has_generated_part(part) for part in own_parts(node)
    )


def _has_generated_part(part: Node) -> bool:
    """A C# type is partial for a generator's sake if it has an attribute, or no second part."""
    if part.file.rules.family != "csharp" or not part.flags & PARTIAL:
        return False
    has_attribute = any(text.lstrip().startswith("[") for text in lines_of(part))
    return has_attribute or len(members.parts(part)) == 1


def is_plain(node: Node, name: str = "") -> bool:
    """Whether every ancestor of a type is in the repository, and was read whole."""
    lineage = members.lineage(node)
    outside = {*lineage.externals, *[t.name for t in lineage.types if t.file.in_library]}
    return outside <= MARKERS | {node.file.rules.root_type} and is_read_whole(node, name)


def inherits_no_outside_code(node: Node, name: str = "") -> bool:
    """The same, but it may promise to implement interfaces from outside."""
    if is_plain(node, name):
        return True
    if not is_read_whole(node, name) or dialect_of(node.file).dynamic:
        return False
    bases = [base for each in own_types(node) for base in members.bases(each)]
    return all(type_of(base.found) or _is_interface(base) for base in bases)


def _is_interface(base: members.Base) -> bool:
    part, name = base.part, generics.type_name(base.found)
    if part.file.rules.family == "swift":  # a protocol brings the code of its extensions
        return False
    header = header_of(part)
    if (
        name
        and is_kotlin(part.file.path)
        and word(name).search(header)
        and not _SUPER.search(text_of(part))
    ):
        is_constructed = re.search(rf"\b{re.escape(name)}(<[^()]*>)? *\(", header)
        return part.kind == "interface" or not (
            is_constructed or re.search(r"\b(expect|external)\b", header)
        )
    if type(base.found) is Instance:
        return base.found.node.kind == "interface"
    promised = header.partition(" implements ")[2]
    is_promised = bool(name and name in promised)
    return part.kind == "interface" or is_promised or bool(re.match("I[A-Z][a-z]", name))


def type_lacks(node: Node, name: str) -> bool:
    """Whether nothing in the repository gives a type the member that the resolver missed."""
    if not is_read_whole(node, name) or node.kind == "extension" or name.startswith("__"):
        return False
    if declarations(node, name):
        return False
    if has_catch_all(node) or any(map(_makes_members, own_parts(node))) or is_set(node, name):
        return False
    return not dialect_of(node.file).dynamic or not (
        node.kind == "object" or any(map(_REPARENTS.search, source_lines(node.file)))
    )


def has_catch_all(node: Node) -> bool:
    hooks = dialect_of(node.file).catch_alls
    return any(part.children(hook) for part in own_parts(node) for hook in hooks)


def is_set(node: Node, name: str) -> bool:
    """Whether any code writes to that name, where writing makes a member."""
    rules, dialect = node.file.rules, dialect_of(node.file)
    may_be_set = dialect.dynamic or dialect.open_fields
    writers = rules.codebase.mentioning(name, rules.owns) if may_be_set else []
    return any(file.term(at).role == WRITE for file in writers for at in file.sites(name))


def has_member(node: Node, name: str) -> bool:
    return bool(nodes_of(members.member(Instance(node), name, READ)))


def heirs_lack(node: Node, name: str, codebases: list[Codebase]) -> bool:
    """Where no compiler checks a call against its receiver's type, an heir may supply it."""
    heirs = subtypes(node, codebases) if dialect_of(node.file).dynamic else []
    return all(is_plain(heir, name) and not has_member(heir, name) for heir in heirs)


def _around(file: File, owner: int) -> list[Node]:
    around = file.node(owner).outwards() if owner != TOP else ()
    return [node for node in around if node.kind in TYPE_KINDS]


def types_around(file: File, owner: int) -> list[Node]:
    """The innermost first. An extension stands for the type that it extends."""
    return [members.extended(n) or n if n.kind == "extension" else n for n in _around(file, owner)]


def may_be_built(file: File, specifier: str) -> bool:
    """Whether a build may write that module, or it is there in a language that has no graph."""
    snapshot = file.rules.snapshot
    words = [word for word in re.split(r"[/.:\\]+", specifier) if word]
    if not words or _BUILT.search(specifier) or words[-1].startswith("_"):
        return True
    stem = posixpath.basename(specifier).partition(".")[0] if "/" in specifier else words[-1]
    names = [path.rpartition("/")[2] for path in snapshot.paths if stem in path]
    if any(name.partition(".")[0] == stem and not file.rules.owns(name) for name in names):
        return True
    lists = [path for path in snapshot.paths if path.endswith((".gitignore", ".gitmodules"))]
    text = "\n".join([decode(snapshot.read(path) or b"") for path in lists])
    patterns = {
        line.split("=")[-1].strip().rstrip("/*").rpartition("/")[2] for line in text.split("\n")
    }
    spellings = [*words, *[word + posixpath.splitext(file.path)[1] for word in words]]
    spellings.append(posixpath.basename(specifier) + posixpath.splitext(file.path)[1])
    return any(fnmatchcase(word, pattern) for word in spellings for pattern in patterns)


def may_hold(files: list[File], name: str) -> bool:
    """Whether their text has the word where no fact accounts for it, or has code generated."""
    holds = word(name).search
    for file in files:
        if unknown_derives(file):
            return True
        known = {file.term(at).line for at in file.sites(name) if _is_plain_use(file.term(at))}
        hidden = file.defined(name) if file.rules.hides_private else []
        known |= {node.definition.line for node in hidden if node.flags & PRIVATE}
        for line, text in enumerate(source_lines(file), 1):
            if _GENERATORS.search(text):
                return True
            if name in text and line not in known and holds(text) and not COMMENT.match(text):
                return True
    return False


@remembered_once
def unknown_derives(file: File) -> int:
    """How often a Rust file derives what may make items or methods, as `Builder` does."""
    lists = _DERIVE.findall("\n".join(source_lines(file))) if file.rules.family == "rust" else []
    names = re.findall(r"(\w+)\s*(?:,|$)", ",".join(lists))
    return sum(not _ONLY_IMPLEMENTS.fullmatch(name) for name in names)


def _is_plain_use(term: Term) -> bool:
    return term.op == MEMBER or (term.op == NAME and term.role == CALL)
