"""The names that Protobuf's code generators give to a schema's definitions, in any language.

Invariant: a name means a definition of a schema only if it is defined by a generated file, or is
imported from a module that is named like generated code or like the schema's package.
"""

import posixpath
import re
from typing import Literal, NamedTuple

from ...indexer.base.text import lower_first, upper_first
from ...indexer.facts import MODULE, TOP, TYPE_KINDS
from ..bindings.expressions import Expression
from ..paths import is_generated_stub, nearness
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered, remembered_once
from ..resolve.receivers import operand_of
from ..source import source_lines

FAMILY = "protobuf"

# A "list" also stands for a map and a stream, and a "call" for what holds a request in Node.
Role = Literal["message", "list", "call", "service", "client", "server"]

_SERVICE_NAMES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("client", re.compile(r"(?:New)?(\w+?)(?:Promise|Async|NIO)?Client(?:Impl)?")),
    ("client", re.compile(r"(\w+?)(?:Blocking(?:V2)?|Future|Coroutine)?Stub")),
    ("server", re.compile(r"(?:Unimplemented|Unsafe)?(\w+?)(?:Servicer|Server|Handler)")),
    ("server", re.compile(r"(\w+?)(?:(?:Coroutine)?Impl)?Base")),
    ("service", re.compile(r"(\w+?)(?:Grpc(?:Kt)?|Service)")),
    ("service", re.compile(r"(\w+)")),
)
_ACCESSOR = re.compile(
    r"(?:get|set|has|clear|addall|add|putall|put|mutable)?(.+?)"
    r"(?:list|count|map|builder|orbuilder|bytes|value)?"
)
_GENERATED_MODULE = re.compile(r"pb2?(grpc)?$|protos?$|^gen$|^generated$|.connect$")
_PACKAGE_OPTION = re.compile(r'option\s+\w+_(?:package|namespace)\s*=\s*"([^"]+)"')
_VERSION = re.compile(r"v\d\w*")
_NOTICE = re.compile(r"(?i)generated (by|with) (the )?(protoc|grpc|protocol buffer|prost|protobuf)")
_LINES_OF_A_NOTICE = 30


class Generated(NamedTuple):
    """What a piece of generated code is."""

    node: Node  # a message, an enum or a service
    role: Role
    exact: bool = True  # False if several packages define its name


def plain(name: str) -> str:
    """What all the spellings of a name share."""
    return name.replace("_", "").lower()


def casings(name: str) -> list[str]:
    """As it is, then in the styles `GetCart`, `getCart` and `get_cart`."""
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*|\d+", name) or [name]
    pascal = "".join(map(upper_first, words))
    return [name, pascal, lower_first(pascal), "_".join(words).lower()]


def spellings(name: str) -> list[str]:
    """The words with which code may use a field or an RPC of that name."""
    _, pascal, _, snake = casings(name)
    verbs = ("get", "Get", "set", "has", "clear", "add", "addAll", "put", "putAll")
    found = [*casings(name), pascal + "Async"]
    found += [verb + pascal for verb in verbs] + [f"{verb}_{snake}" for verb in ("set", "add")]
    return list(dict.fromkeys([*found, *[f"get{pascal}{end}" for end in ("List", "Count", "Map")]]))


def service_spellings(name: str) -> list[str]:
    endings = ("", "Client", "Stub", "Grpc", "Servicer", "Server", "ImplBase", "Base", "Service")
    found = [name + ending for ending in (*endings, "CoroutineImplBase", "CoroutineStub")]
    return [*found, f"New{name}Client", f"Unimplemented{name}Server", f"Register{name}Server"]


def member_of(holder: Node, name: str) -> Node | None:
    """The field, RPC, value or nested type that generated code spells so."""
    if exact := holder.children(name):
        return exact[0]
    wanted, children = plain(name), {plain(each.name): each for each in holder.all_children()[::-1]}
    if holder.kind == "interface":
        return children.get(wanted) or children.get(wanted.removesuffix("async"))
    if holder.kind == "enum":  # some generators drop the enum's name from the start of its values
        return children.get(wanted) or children.get(plain(holder.name) + wanted)
    accessed = _ACCESSOR.fullmatch(wanted)
    stems = [
        wanted,
        re.sub("^(get|set|has|clear|add)", "", wanted),
        accessed[1] if accessed else "",
    ]
    return next((children[stem] for stem in stems if stem in children), None)


def schema_paths(codebase: Codebase) -> list[str]:
    return codebase.paths_matching(r"\.proto$")


@remembered
def _types_named(codebase: Codebase, name: str) -> list[Node]:
    nodes = codebase.rules(FAMILY).defined(name)
    return [node for node in nodes if node.kind in TYPE_KINDS and node.definition.parent == TOP]


def copies_of(node: Node) -> list[Node]:
    """The same definition in the other copies of its schema."""
    namesakes = node.file.rules.defined(node.name)
    return [each for each in namesakes if each is not node and full_name(each) == full_name(node)]


def full_name(node: Node) -> str:
    return ".".join(filter(None, [node.file.facts.package, node.qualified]))


def service_named(name: str, user: File) -> Node | None:
    """For a name that is known to be a service's."""
    nodes = _types_named(user.rules.codebase, name.rpartition(".")[2]) or []
    services = [node for node in nodes if node.kind == "interface"]
    return max(services, key=lambda node: nearness(user.path, node.file.path), default=None)


def generated_as(site: Expression, name: str) -> Generated | None:
    """What a name means at a site, if it is one that a generator gave."""
    if not name[:1].isupper() or not all(map(is_generated, [n.file for n in site.named])):
        return None
    outer, *inner = name.rstrip("_").split("_")  # as Go joins nested names
    if found := _chosen(site, outer, "message"):
        return _nested(found, inner)
    for role, pattern in _SERVICE_NAMES:
        if (spelt := pattern.fullmatch(name)) and (found := _chosen(site, spelt[1], role)):
            return found
    return None


def _nested(outer: Generated, inner: list[str]) -> Generated | None:
    node = outer.node
    for count in range(len(inner)):
        if value := node.children("_".join(inner[count:])):
            return outer._replace(node=value[0])
        if not (types := node.children(inner[count])):
            # Go wraps a field of a `oneof` in a type that has just that field.
            return outer._replace(node=node) if member_of(node, inner[count]) else None
        node = types[0]
    return outer._replace(node=node)


def _chosen(site: Expression, name: str, role: Role) -> Generated | None:
    """Of the types of a name: that of the package which the site names, in its nearest copy."""
    nodes = _types_named(site.file.rules.codebase, name) or []
    if not (nodes := [each for each in nodes if (each.kind == "interface") == (role != "message")]):
        return None
    if not (best := _in_named_package(site, nodes)):
        return None
    nearest = max(best, key=lambda node: nearness(site.file.path, node.file.path))
    if _has_nearer_copy(nearest.file, site.file):  # which lacks the name
        return None
    return Generated(nearest, role, exact=len(set(map(full_name, best))) == 1)


def _in_named_package(site: Expression, nodes: list[Node]) -> list[Node]:
    """Those whose package shares the most words with what stands before the name."""
    qualifiers, around = _qualifiers(site), _surroundings(site.file) or set()
    is_marked = bool(site.named) or any(map(_GENERATED_MODULE.search, qualifiers))
    if "google" in qualifiers and not site.named:  # its well-known types are in no repository
        nodes = [each for each in nodes if "google" in (_package_words(each.file) or ())]
    shared = {n: (_package_words(n.file) or set()) & (qualifiers or around) for n in nodes}
    nodes = [n for n in nodes if is_marked or not all(map(_VERSION.fullmatch, shared[n]))]
    most = max([len(shared[node]) for node in nodes], default=0)
    return [node for node in nodes if len(shared[node]) == most]


def _has_nearer_copy(schema: File, user: File) -> bool:
    codebase, name = schema.rules.codebase, posixpath.basename(schema.path)
    nearer = [
        path
        for path in schema_paths(codebase)
        if posixpath.basename(path) == name
        if nearness(user.path, path) > nearness(user.path, schema.path)
    ]
    return any(each.facts.package == schema.facts.package for each in codebase.files(nearer))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z\d]+", text.lower().replace("_pb", ".pb").replace("_", "")))


def _qualifiers(site: Expression) -> set[str]:
    """The words of what stands before a name, and of the imports that this comes from."""
    file, found, seen = site.file, set[str](), set[int]()
    waiting = [site.index]
    for index in waiting:  # It grows with each qualifier and import.
        name, term = file.names[index], file.term(index)
        if index in seen or not index:
            continue
        seen.add(index)
        found |= _words(name) if name != site.name else set()
        if term.op != MODULE:
            waiting += [operand_of(term), *[i.term for i in file.facts.imports if i.alias == name]]
    return found.union(*[_words(node.file.folder) for node in site.named])


@remembered_once
def _surroundings(file: File) -> set[str]:
    """The words of the packages whose names a file sees without a qualifier."""
    found = _words(file.facts.package)
    waiting = [each.term for each in file.facts.imports if each.alias == "*"]
    for index in waiting:  # It grows with the qualifiers of each.
        found |= _words(file.names[index])
        waiting += filter(None, [operand_of(file.term(index))])
    return found.union(*[_words(d.name) for d in file.definitions if d.kind == "namespace"])


@remembered_once
def _package_words(schema: File) -> set[str]:
    """The last words of its package in each language, up to one that is no version."""
    found: set[str] = set()
    options = _PACKAGE_OPTION.findall("\n".join(source_lines(schema)))
    for package in (schema.facts.package, *options):
        for word in re.findall(r"[a-z\d]+", plain(package))[::-1]:
            found.add(word)
            if not _VERSION.fullmatch(word):
                break
    return found | ({"google"} if schema.facts.package.startswith("google.") else set())


@remembered_once
def _is_generated(file: File) -> bool:
    notice = " ".join(source_lines(file)[:_LINES_OF_A_NOTICE])
    return is_generated_stub(file.path) or _NOTICE.search(notice) is not None


def is_generated(file: File) -> bool:
    return bool(_is_generated(file))
