"""Which message, client or server of a schema an expression is, with or without generated code."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from ...indexer.facts import (
    AWAIT,
    BOUND,
    CALLABLE_KINDS,
    CALLBACK,
    CLASS_OF,
    DEFINITION,
    EITHER,
    INDEXED,
    ITEM,
    LIST,
    MAPPING,
    MEMBER,
    NAME_OPS,
    PARAMETER,
    RECEIVER,
    TYPE,
    TYPE_KINDS,
    UNION,
)
from ..bindings.expressions import Expression
from ..bindings.routers import unbound
from ..resolve import flow, members
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..resolve.receivers import type_of
from ..source import modifiers_of
from .grpc_names import (
    FAMILY,
    Generated,
    generated_as,
    is_generated,
    member_of,
    service_named,
)

if TYPE_CHECKING:
    from ..bindings.tracing import Tracer

# Members that give what they are called on, or what that wraps.
_SAME_VALUE = re.compile(
    r"(new|to)Builder|build|Builder|Types|[cC]lone|new|default|create|fromPartial|parseFrom|Parser"
    r"|ParseFrom|FromString|decode|into_inner|get_ref|as_ref|unwrap|expect|Msg|ResponseAsync"
    r"|with[A-Z]\w*|connect|with_\w+"
)
_MODIFIER = re.compile(r"(set|add|put|clear)[A-Z]\w*")
_ONE_OF_MANY = re.compile(r"get|Recv|next|first|First|last|Current|ResponseStream")
_NEW_CLIENT = re.compile(r"new\w*Stub|NewStub|\w*Stub|\w+Client")
_SERVER = re.compile(r"[sS]ervice|AsyncService|\w+Base")
_HOLDS_ONE = re.compile(r"Request|Response|Option(al)?|Result|Arc|Box|Task|Promise|\w*Future")
_CLIENT_FACTORIES = ("createClient", "createPromiseClient")


class RpcHandler(NamedTuple):
    """Code that a server offers under a name. The service may have no RPC of that name."""

    service: Generated
    name: str
    at: Expression
    function: Node | None

    @property
    def rpc(self) -> Node | None:
        return member_of(self.service.node, self.name)


def meaning(expression: Expression) -> Generated | None:
    is_there = expression.node or expression.index > 0
    return _meaning(expression.tracer, expression) if is_there else None


def holder_of(site: Expression) -> Generated | None:
    """What stands before a name's dot. In committed stubs, the resolver may know better."""
    if site.term.op != MEMBER:
        return None
    if found := meaning(site.receiver):
        return found
    for node in [each for each in site.named[:1] if each.is_member and is_generated(each.file)]:
        if types := [each for each in node.outwards() if each.name and each.parent is None]:
            return generated_as(site.at(types[0]), types[0].name)
    return None


def _first(expressions: Iterable[Expression]) -> Generated | None:
    return next(filter(None, map(meaning, expressions)), None)


@remembered
def _meaning(tracer: "Tracer", expression: Expression) -> Generated | None:
    if node := expression.node:
        if node.kind in TYPE_KINDS:
            return None
        return meaning(expression.part(node.definition.type or node.definition.value))
    term = expression.term
    if term.op in NAME_OPS:
        return _of_name(expression) or _of_generic(expression)
    if term.op in (AWAIT, CLASS_OF, LIST, MAPPING):
        return meaning(expression.part(term.target))
    if term.op in (EITHER, UNION):
        return _first(map(expression.part, (term.target, *term.arguments)))
    if term.op == DEFINITION:
        return meaning(expression.at(expression.file.node(term.target)))
    if term.op == INDEXED:
        return _one_of(meaning(expression.receiver))
    if term.op == ITEM:  # Go's second result is an error
        is_error = term.arguments[0] == 1 and not expression.part(term.target).is_implied
        return None if is_error else _first_result(expression.part(term.target))
    if term.op == CALLBACK:  # as in `client.add(request, (error, reply) => ...)`
        call = expression.part(term.target)
        is_reply = term.arguments[1] == 1 and _has_role(call.receiver, "client")
        return meaning(call) if is_reply else None
    return _of_parameter(expression) if term.op == PARAMETER else None


def _has_role(expression: Expression, role: str) -> bool:
    return (found := meaning(expression)) is not None and found.role == role


def _first_result(call: Expression) -> Generated | None:
    results = [call.at(node).part(node.definition.type) for node in call.named]
    firsts = [each.part(each.term.arguments[0]) for each in results if each.term.arguments]
    return meaning(call) or _first([each for each in firsts if not is_generated(each.file)])


def _one_of(many: Generated | None) -> Generated | None:
    return many._replace(role="message") if many and many.role == "list" else None


def _of_generic(written: Expression) -> Generated | None:
    """A type such as `Request<Order>` or `List<Order>`."""
    term = written.term
    inner = (
        meaning(written.part(term.arguments[-1])) if term.role == TYPE and term.arguments else None
    )
    if inner is None or inner.role != "message":
        return inner
    is_one = _HOLDS_ONE.fullmatch(written.name or written.part(term.target).name)
    return inner if is_one else inner._replace(role="list")


def _of_name(site: Expression) -> Generated | None:
    term, name = site.term, site.name
    if holder := holder_of(site):
        if site.is_implied:  # a step of a loop, a subscript or Rust's `?`
            return _one_of(holder) or holder
        found = _of_member(holder, name)
        return (_one_of(found) if site.arguments else None) or found  # as in `getItems(0)`
    if name == "getService" and site.is_call:  # NestJS
        return _client_named(site.argument(0).text or "", site)
    if name in _CLIENT_FACTORIES and (service := meaning(site.argument(0))):  # Connect
        return service._replace(role="client")
    if own := [node for node in site.named if not is_generated(node.file)]:
        return _first(map(site.at, own))
    if term.op == BOUND and (found := meaning(site.part(term.target))):
        return found
    found = generated_as(site, name)
    is_made = found is not None and found.role == "service" and site.is_call  # in Node
    return found._replace(role="client") if found and is_made else found


def _client_named(name: str, site: Expression) -> Generated | None:
    service = service_named(name, site.file)
    return service and Generated(service, "client")


def _of_member(holder: Generated, name: str) -> Generated | None:
    if holder.role == "service":
        role = "client" if _NEW_CLIENT.fullmatch(name) else "server"
        return holder._replace(role=role) if role == "client" or _SERVER.fullmatch(name) else None
    if holder.role == "call":
        return holder._replace(role="message") if name == "request" else None
    if holder.role == "list":
        return _one_of(holder) if _ONE_OF_MANY.fullmatch(name) else None
    member = member_of(holder.node, name) if holder.role != "server" else None
    if member is None:
        return holder if _SAME_VALUE.fullmatch(name) or _MODIFIER.fullmatch(name) else None
    if member.kind in TYPE_KINDS:
        return holder._replace(node=member)
    if member.kind == "field" and _MODIFIER.fullmatch(name):
        return holder
    return value_of(member, holder)


def value_of(member: Node, holder: Generated) -> Generated | None:
    """What reading a field or calling an RPC gives."""
    if (message := type_of(flow.declared(member))) is None:
        return None
    is_many = member.kind == "field" and not {"repeated", "map"}.isdisjoint(modifiers_of(member))
    return holder._replace(node=message, role="list" if is_many else "message")


def request_of(rpc: Node) -> Node | None:
    parameters = rpc.definition.parameters
    return type_of(flow.evaluate(rpc.file, parameters[0].type)) if parameters else None


def _of_parameter(parameter: Expression) -> Generated | None:
    """By its type, or as the request of a handler."""
    if declared := meaning(parameter.part(parameter.term.target)):
        return declared
    index, position = parameter.term.arguments[:2]
    function = parameter.file.node(index)
    if position != (1 if function.flags & RECEIVER else 0):
        return None
    for handler in handlers_in(parameter.top_of(parameter.file)):
        if handler.function is function and handler.rpc and (request := request_of(handler.rpc)):
            is_node = function.file.rules.family == "typescript" and handler.at.name != "GrpcMethod"
            return handler.service._replace(node=request, role="call" if is_node else "message")
    return None


# Handlers


def handlers_in(top: Expression) -> list[RpcHandler]:
    return _handlers_in(top.tracer, top.file) or []


@remembered
def _handlers_in(tracer: "Tracer", file: File) -> list[RpcHandler]:
    top = Expression(tracer, file)
    if file.rules.family == FAMILY or is_generated(file):
        return []
    found = [*_registered(top), *_decorated(top)]
    for holder in [node for node in file.nodes() if node.kind in TYPE_KINDS and node.name]:
        methods = [node for node in holder.all_children() if node.kind in CALLABLE_KINDS]
        for service in _served_by(top, holder) if methods else ():
            found += [RpcHandler(service, each.name, top.at(each), each) for each in methods]
    return found


def _served_by(top: Expression, part: Node) -> list[Generated]:
    """The services whose generated base a type has, or that it is registered for."""
    holder = (members.extended(part) if part.kind == "extension" else part) or part
    if holder.kind == "interface":
        return []
    own = members.lineage(holder).own_types
    bases = [b for t in own if not is_generated(t.file) for b in members.bases(t)]
    if part.definition.bases and part.kind == "extension":  # one block for each trait
        bases = [base for base in bases if base.part is part]
    found = [meaning(top.top_of(base.part.file).part(base.term)) for base in bases]
    servers = [each for each in found if each and each.role in ("server", "service")]
    return list({each.node: each for each in servers + _registered_for(top, part, holder)}.values())


def _registered_for(top: Expression, part: Node, holder: Node) -> list[Generated]:
    """Without a base: by `RegisterCartServer(server, handlers)`, or by satisfying `CartServer`."""
    codebase = top.file.rules.codebase
    names = [node.name for node in part.all_children() if node.kind == "method"]
    rpcs = [n for name in names for n in codebase.rules(FAMILY).defined(name) if n.kind == "method"]
    found: list[Generated] = []
    for service, name in {rpc.parent.name: rpc.name for rpc in rpcs if rpc.parent}.items():
        satisfied = holder.file.rules.types.implicit_bases(holder, name)
        for base in [each for each in satisfied if each.name == f"{service}Server"]:
            found += filter(None, [generated_as(top.at(base), base.name)])
        for word in (f"Register{service}Server", f"add_{service}Servicer_to_server"):
            files = codebase.mentioning(word, top.file.rules.owns)
            calls = [call for file in files for call in top.top_of(file).sites(word)]
            passing = [c for c in calls if any(holder in a.definitions for a in c.arguments)]
            found += filter(None, [generated_as(c, f"{service}Server") for c in passing[:1]])
    return found


def _registered(top: Expression) -> Iterable[RpcHandler]:
    """Node's `server.addService(Cart.service, { addItem })`."""
    for call in top.sites("addService"):
        if (service := meaning(call.argument(0))) and service.role in ("server", "service"):
            for name, entry in call.argument(1).entries.items():
                function = unbound(entry)
                yield RpcHandler(service, name, function, next(iter(function.definitions), None))


def _decorated(top: Expression) -> Iterable[RpcHandler]:
    """NestJS's `@GrpcMethod("Cart", "AddItem")`, whose names default to the class's and its own."""
    for call in [*top.sites("GrpcMethod"), *top.sites("GrpcStreamMethod")]:
        if not (method := call.decorated) or not method.parent:
            continue
        if service := service_named(call.argument(0).text or method.parent.name, top.file):
            name = call.argument(1).text or method.name
            yield RpcHandler(Generated(service, "server"), name, call, method)
