"""gRPC and Protobuf: clients reach handlers, and both use the definitions of the schema."""

from collections.abc import Iterator

from msgspec import structs

from ...indexer.facts import CONSTRUCT, KEYWORD, MODULE, OVERRIDE, TYPE_KINDS
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import ConsumesInSources, ProvidesInSources
from ..languages.common.exemptions import Exemption
from ..paths import nearness
from ..resolve import flow
from ..resolve.files import Codebase, Node
from ..resolve.memo import remembered_once
from ..resolve.receivers import type_of
from ..source import modifiers_of, names_in
from .grpc_names import (
    FAMILY,
    Generated,
    casings,
    copies_of,
    full_name,
    is_generated,
    member_of,
    plain,
    schema_paths,
    service_spellings,
    spellings,
)
from .grpc_values import handlers_in, holder_of, meaning, request_of

LEFTOVER_HANDLER = Exemption("leftover-handler", "this handler remains, and no client can reach it")

_METHOD = "GRPC"
_BUILDERS = ("create", "fromPartial", "fromObject")  # they take a message's fields as an object


class _SchemaNames(KeyKind):
    def may_name(self, node: Node) -> bool:
        return node.file.rules.family == FAMILY

    def is_name_of(self, key: str, node: Node) -> bool:
        """The key of a member starts with the type that it was looked for in."""
        holder, _, name = key.rpartition(".")
        if holder:
            is_there = node.parent is not None and node.parent.qualified == holder
        else:
            is_there = node.kind not in ("field", "method")
        return is_there and plain(name) in map(plain, _words_for(node))


RPC = KeyKind("rpc", "RPC", shared=True)
DEFINITION = _SchemaNames("field", "definition of a schema", direct=True)


def _address(rpc: Node) -> str:
    """The path that gRPC sends."""
    return f"/{full_name(rpc.parent or rpc)}/{rpc.name}"


# Where to look


def _words_for(node: Node) -> list[str]:
    if node.kind == "interface":
        return service_spellings(node.name)
    joined = node.qualified.replace(".", "_")  # as Go spells nested names
    if node.kind == "variant":
        *outer, enum, _ = node.qualified.split(".")
        short = plain(node.name).removeprefix(plain(enum))
        words = node.name.split("_")
        tails = ["".join(map(str.capitalize, words[at:])) for at in range(len(words))]
        found = [node.name, joined, "_".join([*outer, node.name])]
        return found + [tail for tail in tails if plain(tail) == short]
    return [node.name, joined] if node.kind in TYPE_KINDS else spellings(node.name)


def _users(codebase: Codebase, name: str) -> list[str]:
    """The files that may use the schema's definitions of a name; without a name, any RPC."""
    snapshot = codebase.snapshot
    nodes = codebase.rules(FAMILY).defined(name) if name else _all(codebase, "method")
    words = dict.fromkeys([word for node in nodes for word in _words_for(node)])
    found = [path for word in words for path in _naming(codebase, word)]
    handled = [word for node in nodes if node.kind == "method" for word in casings(node.name)]
    return found + [path for word in dict.fromkeys(handled) for path in snapshot.defining(word)]


def _naming(codebase: Codebase, word: str) -> list[str]:
    return [*codebase.snapshot.mentioning(word), *codebase.snapshot.mentioning(KEYWORD + word)]


def _all(codebase: Codebase, kind: str) -> list[Node]:
    codebase.snapshot.prepare(paths := schema_paths(codebase))
    return [node for file in codebase.files(paths) for node in file.nodes() if node.kind == kind]


def _servers(codebase: Codebase) -> list[str]:
    names = dict.fromkeys([w for rpc in _all(codebase, "method") for w in casings(rpc.name)])
    snapshot = codebase.snapshot
    found = [path for name in names for path in snapshot.defining(name)]
    return found + [p for word in ("addService", "GrpcMethod") for p in snapshot.mentioning(word)]


# Handlers and clients


def _handlers(top: Expression) -> Iterator[Provider]:
    for handler in handlers_in(top):
        if rpc := handler.rpc:
            yield Provider(RPC, _address(rpc), handler.at, handler.function, _METHOD)


def _sites(top: Expression) -> list[Expression]:
    if top.file.rules.family == FAMILY or is_generated(top.file):
        return []
    return [site for site in top.sites() if site.term.op != MODULE]


@remembered_once
def _rpc_names(codebase: Codebase) -> set[str]:
    """As `plain` spells them."""
    names = [plain(rpc.name) for rpc in _all(codebase, "method")]
    return {name + ending for name in names for ending in ("", "async")}


def _calls(top: Expression) -> Iterator[Consumer]:
    names = _rpc_names(top.file.rules.codebase) or ()
    for site in _sites(top):
        client = holder_of(site) if plain(site.name) in names else None
        if client and client.role == "client" and (rpc := member_of(client.node, site.name)):
            yield Consumer(RPC, _address(rpc), site, _METHOD, exact=client.exact)


# Uses of the schema


def _uses(top: Expression) -> Iterator[Consumer]:
    """Also of the names that the schema lacks, which the checks compare with what it had."""
    for site in _sites(top):
        holder = holder_of(site)
        if holder and holder.role in ("message", "client"):
            yield from _member_use(site, site.name, holder)
        elif site.name[0].isupper() and all(is_generated(node.file) for node in site.named):
            found = meaning(site)
            yield from _use(site, site.name, found and found.node, not found or found.exact)
        if site.is_call:
            yield from _written_fields(site, holder)
    for handler in handlers_in(top):
        is_forced = handler.function and _must_override(handler.function)
        for use in _member_use(handler.at, handler.name, handler.service):
            yield use if is_forced else structs.replace(use, exemption=LEFTOVER_HANDLER)


def _must_override(method: Node) -> bool:
    holder = method.parent
    return bool(
        method.flags & OVERRIDE
        or (holder and holder.definition.bases and holder.kind == "extension")
    )


def _member_use(at: Expression, name: str, holder: Generated) -> Iterator[Consumer]:
    return _use(at, f"{holder.node.qualified}.{name}", member_of(holder.node, name), holder.exact)


def _use(at: Expression, key: str, node: Node | None, exact: bool) -> Iterator[Consumer]:
    """It uses the nearest copy of a schema, and the topmost, from which the others are made."""
    topmost = node and max([node, *copies_of(node)], key=lambda each: nearness("", each.file.path))
    for target in dict.fromkeys([node, topmost]):
        yield Consumer(DEFINITION, key, at, exact=exact, target=target)


def _written_fields(call: Expression, holder: Generated | None) -> Iterator[Consumer]:
    """The keywords of a message's constructor, and the keys of an object that stands for one."""
    if holder and holder.role == "client":
        rpc = member_of(holder.node, call.name)
        request = rpc and request_of(rpc)
        yield from _entries(call, call.argument(0).entries, request, holder)
    elif (made := meaning(call)) and made.role == "message":
        builds = call.term.role == CONSTRUCT or call.name in (*_BUILDERS, made.node.name)
        entries = call.keywords or call.argument(0).entries
        yield from _entries(call, entries if builds else {}, made.node, made)


def _entries(
    call: Expression,
    entries: dict[str, Expression],
    message: Node | None,
    through: Generated,
    depth: int = 4,
) -> Iterator[Consumer]:
    if message is None or not depth:
        return
    for name, value in entries.items():
        field = member_of(message, name)
        yield from _member_use(_key_in(call, name), name, through._replace(node=message))
        if field and "map" not in modifiers_of(field):
            inner = type_of(flow.declared(field))
            for each in value.one_or_many:
                yield from _entries(
                    each if each.term.line else call, each.entries, inner, through, depth - 1
                )


def _key_in(call: Expression, name: str) -> Expression:
    """The facts have no line for a key."""
    lines = [each.start_point[0] + 1 for each in names_in(call.file, name)]
    return call.on_line(min([line for line in lines if line >= call.line], default=call.line))


RULES = (
    ProvidesInSources(RPC, _servers, _handlers),
    ConsumesInSources(RPC, _users, _calls),
    ConsumesInSources(DEFINITION, _users, _uses),
)
