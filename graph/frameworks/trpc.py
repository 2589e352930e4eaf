"""tRPC's procedures, whose key is their path in the routers, such as `post.byId`."""

import re
from collections.abc import Iterator

from ...indexer.facts import FUNCTION, MAPPING, MEMBER, Parameter
from ..bindings.arguments import entries_passed, taking_entries
from ..bindings.expressions import HOLE, Expression, spelled
from ..bindings.model import Consumer, Fit, KeyKind, Mount, Provider
from ..bindings.routers import earlier_calls
from ..bindings.rules import (
    Alias,
    ConsumesInSources,
    Prefix,
    ProvidesInSources,
    ProvidesWith,
    target_of,
)
from ..languages.common.checks import word_set
from ..resolve.files import Codebase

_SERVER, _CLIENT = "@trpc/server.initTRPC", "@trpc/client.TRPCClient"
# What a client calls on a procedure, by the kind of procedure that has it.
_CALLS = {
    "QUERY": "query use{,Suspense,Prefetch}{,Infinite}Query {q,infiniteQ}uery{Options,Key,Filter} "
    "{f,pref}etch{,Infinite} {get,set}{,Infinite}Data ensureData invalidate refetch cancel reset",
    "MUTATION": "mutate useMutation mutation{Options,Key}",
    "SUBSCRIPTION": "subscribe useSubscription subscriptionOptions",
}
_METHODS = {name: method for method, names in _CALLS.items() for name in spelled(names)}
_ONLY_IN_TRPC = re.compile(r"use\w*(Query|Mutation|Subscription)|\w+Options|mutate")
_TAKES_INPUT = re.compile(
    r"query|mutate|subscribe|use\w*(Query|Subscription)|\w*ueryOptions|(pre)?fetch\w*|ensureData"
)
_MOST_LEVELS = 8
_ZOD_OBJECT = "zod{,/v3,/v4}{,.z}.{object,strictObject}"
_NEEDS_A_VALUE = word_set("string number boolean date enum literal array object email url uuid int")
_ALLOWS_NO_VALUE = word_set("optional nullish default prefault catch or")


class _Procedures(KeyKind):
    has_arguments = has_schemas = True

    def parameters(self, provider: Provider) -> tuple[Parameter, ...] | None:
        """The keys that the Zod objects of its `input` calls require."""
        schemas = [each.argument(0) for each in earlier_calls(provider.at) if each.name == "input"]
        objects = [each for schema in schemas for each in schema.values if each.is_a(_ZOD_OBJECT)]
        fields = [field for each in objects for field in each.argument(0).entries.items()]
        return taking_entries([name for name, schema in fields if _is_required(schema)])

    def join(self, prefix: str, key: str) -> str:
        return ".".join(filter(None, [prefix, key]))

    def spellings(self, provider: Provider) -> list[Provider]:
        """A call of `query` that no router holds is something else."""
        return [provider] if provider.key else []

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        if consumer.method not in ("", provider.method):
            return None
        if consumer.key.startswith(HOLE) and consumer.key.endswith("." + provider.key):
            return Fit("inferred", len(provider.key))
        return Fit("exact") if consumer.key == provider.key else None


PROCEDURE = _Procedures("rpc", "tRPC procedure", shared=True)


def _is_required(schema: Expression) -> bool:
    names = [each.name for each in earlier_calls(schema)]
    return bool(names) and names[-1] in _NEEDS_A_VALUE and _ALLOWS_NO_VALUE.isdisjoint(names)


def _procedure(call: Expression) -> Iterator[Provider]:
    handler = target_of(call.argument(0)) or call.assigned_to
    yield Provider(PROCEDURE, "", call, handler, call.name.upper(), call)


def _takes_function(call: Expression) -> bool:
    last = call.argument(0)
    is_function = last.term.op == FUNCTION or last.is_call or bool(last.named)
    return len(call.arguments) == 1 and is_function


def _entries(record: Expression, parent: Expression, levels: int) -> Iterator[Mount]:
    """A plain object in a router is a router too."""
    for name, value in record.entries.items() if levels else ():
        yield Mount(PROCEDURE, value, name, parent)
        for inner in value.values:
            if inner.term.op == MAPPING:
                yield from _entries(inner, inner, levels - 1)


def _names_a_router(name: str) -> bool:
    return "router" in name.lower()


def _routers(top: Expression) -> Iterator[Mount]:
    for call in [site for site in top.sites() if site.is_call and site.arguments]:
        if not _names_a_router(call.name):  # Working out every call's names would be slow.
            continue
        if call.is_a(f"{_SERVER}.router"):
            yield from _entries(call.argument(0), call, _MOST_LEVELS)
        elif call.is_a(f"{_SERVER}.mergeRouters"):
            yield from [Mount(PROCEDURE, each, "", call) for each in call.arguments]


def _with_routers(codebase: Codebase) -> list[str]:
    """A project exports `t.router` under a name of its own, such as `createTRPCRouter`."""
    files = codebase.mentioning("initTRPC")
    names = {node.name for file in files for node in file.nodes() if _names_a_router(node.name)}
    return [p for name in {"router", "mergeRouters", *names} for p in _mentioning(codebase, name)]


def _written_path(call: Expression) -> list[str]:
    names: list[str] = []
    while call.term.op == MEMBER and not (names and call.is_call):
        names.insert(0, call.name)
        call = call.receiver
    return names


def _uses(top: Expression) -> Iterator[Consumer]:
    """A client's outside name is the procedure's path, also through variables."""
    for call in top.sites():
        if not call.is_call or not call.receiver:
            continue
        paths = [n.split(".")[2:] for n in call.outside_names if n.startswith(f"{_CLIENT}.")]
        if not paths and _ONLY_IN_TRPC.fullmatch(call.name) and not call.named:
            paths = [[HOLE, *_written_path(call)]]
        for path in paths:
            # A caller on the server calls the procedure itself, whatever its name is.
            passed = entries_passed(call.argument(0))
            yield Consumer(PROCEDURE, ".".join(path), call, arguments=passed)
            if path[-2:] in (["useMutation", "mutate"], ["useMutation", "mutateAsync"]):
                yield Consumer(PROCEDURE, ".".join(path[:-2]), call, "MUTATION", arguments=passed)
            elif method := _METHODS.get(path[-1]):
                passed = passed if _TAKES_INPUT.fullmatch(path[-1]) else None
                key = ".".join(path[:-1])
                yield Consumer(PROCEDURE, key, call.receiver, method, arguments=passed)


def _mentioning(codebase: Codebase, word: str) -> list[str]:
    snapshot = codebase.snapshot
    return snapshot.mentioning(word, codebase.rules("typescript").owns) if word else []


_MAKERS = (
    "@trpc/client.createTRPC{,Proxy}Client @trpc/next.createTRPCNext "
    "@trpc/react-query.createTRPCReact @trpc/react-query/server.createServerSideHelpers "
    "@trpc/react-query/rsc.createHydrationHelpers.trpc "
    "@trpc/tanstack-react-query.{createTRPCOptionsProxy,createTRPCContext.useTRPC{,Client}} "
    f"{_SERVER}.{{createCallerFactory,router.createCaller}} "
    f"{_CLIENT}.{{useUtils,useContext,createClient,client}}"
)

RULES = (
    Alias(f"{_SERVER}.{{context,meta,create}}", _SERVER),
    Alias(_MAKERS, _CLIENT),
    Prefix(PROCEDURE, f"{_SERVER}.{{router,mergeRouters}}"),
    ProvidesInSources(PROCEDURE, _with_routers, _routers),
    ProvidesWith(PROCEDURE, "?.{query,mutation,subscription}", _procedure, when=_takes_function),
    ConsumesInSources(PROCEDURE, _mentioning, _uses),
)
