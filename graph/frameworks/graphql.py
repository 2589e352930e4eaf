"""GraphQL: queries and resolvers use the fields of a schema, and queries reach resolvers.

A query file needs no rule to reach a schema file. These are for the strings that hold either.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...indexer.base.text import upper_first
from ...indexer.facts import CALL, CALLABLE_KINDS, KEYWORD, MAPPING, MEMBER, QUOTED, Parameter, Term
from ..bindings.expressions import Expression
from ..bindings.model import Consumer, KeyKind, Provider
from ..bindings.rules import ConsumesInSources, ProvidesInSources
from ..languages.common.exemptions import Exemption
from ..languages.graphql.embedded import FAMILY, embedded_in
from ..languages.graphql.rules import OPERATIONS, types_named
from ..resolve import members
from ..resolve.files import Codebase, File, Node
from ..resolve.receivers import operand_of, receiver_of, type_of

DEFAULT_RESOLVER = Exemption(
    "default-resolver", "the schema still has it, so other code may serve it"
)
LEFTOVER_RESOLVER = Exemption(
    "leftover-resolver", "this resolver remains, and no query can reach it"
)

_ROOTS = tuple(map(str.capitalize, OPERATIONS))
_MARKS = ("gql", "graphql", "buildSchema", QUOTED + "graphql")
# Decorators and annotations, each with the type whose field it resolves, or "" if that is written.
_RESOLVING = {
    **{
        f"{start}{root}{end}": root
        for root in _ROOTS
        for start, end in (("", ""), ("Dgs", ""), ("", "Mapping"))
    },
    **dict.fromkeys(
        ("SchemaMapping", "BatchMapping", "DgsData", "ResolveField", "FieldResolver"), ""
    ),
}
_DECORATOR_PACKAGES = re.compile("graphql")
_GO_RESOLVER = re.compile(r"(\w+)Resolver")


class _Fields(KeyKind):
    has_arguments = True

    def parameters(self, provider: Provider) -> tuple[Parameter, ...] | None:
        name = provider.key.split(".")[1]
        document = _document(provider.at.file)
        fields = (
            [n for n in document.defined(name) if n.qualified == provider.key] if document else []
        )
        return fields[0].definition.parameters if fields else None

    def passed(self, consumer: Consumer) -> Term | None:
        document, line = _document(consumer.at.file), consumer.at.line
        terms = map(document.term, document.sites(consumer.key.split(".")[1])) if document else ()
        calls = [term for term in terms if term.line == line and term.role == CALL]
        return calls[0] if len(calls) == 1 else None


FIELD = _Fields("field", "GraphQL field", shared=True, has_many=True)
OPERATION = KeyKind("rpc", "GraphQL resolver", shared=True)
RESOLVED = KeyKind("field", "GraphQL resolver", shared=True)


class _Resolver(NamedTuple):
    type: str
    field: str
    at: Expression
    function: Node | None


def _document(file: File) -> File | None:
    return file if file.rules.family == FAMILY else embedded_in(file)


def _place(top: Expression, line: int) -> Expression:
    """A line of a file, inside the definition around it."""
    around = [
        n for n in top.file.nodes() if n.name and n.definition.start <= line <= n.definition.end
    ]
    return (top.at(around[-1]) if around else top).on_line(line)


# Where to look


def _documents(codebase: Codebase) -> list[str]:
    snapshot, owns = codebase.snapshot, codebase.rules(FAMILY).owns
    hosts = [path for word in _MARKS for path in snapshot.mentioning(word)]
    return [*filter(owns, snapshot.sources()), *hosts]


def _servers(codebase: Codebase) -> list[str]:
    snapshot = codebase.snapshot
    words = [
        *_RESOLVING,
        *[KEYWORD + root for root in _ROOTS],
        "/ariadne",
        "/strawberry",
        "/graphene",
    ]
    found = [path for word in words for path in snapshot.mentioning(word)]
    found += [path for path in snapshot.sources() if "resolver" in path.lower()]
    return found + snapshot.defining("resolvers")


def _users(codebase: Codebase, name: str) -> list[str]:
    if not name:
        return _documents(codebase) + _servers(codebase)
    snapshot = codebase.snapshot
    return [*snapshot.mentioning(QUOTED + name), *snapshot.mentioning(name), *_servers(codebase)]


# Schemas and queries


def _type_name(holder: Node) -> str:
    """A root is known by its usual name, whatever `schema` calls it."""
    for root in OPERATIONS:
        aliases = [each for each in types_named(root, holder.file) if each.kind == "type"]
        if any(each.file.names[each.definition.type] == holder.name for each in aliases):
            return root.capitalize()
    return holder.name


def _fields(top: Expression) -> Iterator[Provider]:
    document = _document(top.file)
    for node in document.nodes() if document else ():
        if node.is_member and node.parent:
            key = f"{_type_name(node.parent)}.{node.name}"
            if document is top.file:
                yield Provider(FIELD, key, top.at(node), node)
            else:
                yield Provider(FIELD, key, top.on_line(node.definition.line))


def _selections(top: Expression) -> Iterator[tuple[str, str, Expression]]:
    """The type and the name of each field that a file's queries ask for."""
    document = _document(top.file)
    for index in document.sites() if document else ():
        if not document or (term := document.term(index)).op != MEMBER:
            continue
        holder, written = type_of(receiver_of(document, index)), document.names[term.target]
        if holder or (written in OPERATIONS and not document.term(term.target).line):
            at = top.part(index) if document is top.file else _place(top, term.line)
            yield _type_name(holder) if holder else written.capitalize(), document.names[index], at


def _uses(top: Expression) -> Iterator[Consumer]:
    for holder, name, at in _selections(top):
        yield Consumer(FIELD, f"{holder}.{name}", at)
    for each in _resolvers(top):
        yield Consumer(FIELD, f"{each.type}.{each.field}", each.at, exemption=LEFTOVER_RESOLVER)


def _key(holder: str, name: str) -> tuple[KeyKind, str, str]:
    """Only the fields of a root are entry points."""
    if holder in _ROOTS:
        return OPERATION, name, holder.upper()
    return RESOLVED, f"{holder}.{name}", ""


def _queries(top: Expression) -> Iterator[Consumer]:
    for holder, name, at in _selections(top):
        kind, key, method = _key(holder, name)
        is_declared = kind is RESOLVED or _declared(top, holder, name)
        yield Consumer(kind, key, at, method, exemption=DEFAULT_RESOLVER if is_declared else None)


def _declared(top: Expression, holder: str, name: str) -> bool:
    return any(each.children(name) for each in types_named(holder, top.file))


def _served(top: Expression) -> Iterator[Provider]:
    for each in _resolvers(top):
        kind, key, method = _key(each.type, each.field)
        yield Provider(kind, key, each.at, each.function, method)


# Resolvers


def _resolvers(top: Expression) -> list[_Resolver]:
    finders = _FINDERS.get(top.file.rules.family, ())
    return [found for finder in finders for found in finder(top)]


def _is_type(top: Expression, name: str) -> bool:
    return any(node.kind == "class" for node in types_named(name, top.file))


def _in_maps(top: Expression) -> Iterator[_Resolver]:
    """`{ Query: { album }, Album: { tracks } }`, as Apollo, Yoga and Mercurius take them."""
    for index, term in enumerate(top.file.terms()):
        if term.op != MAPPING or not any(key[:1].isupper() for key in term.keywords):
            continue
        mapping = top.part(index)
        named = mapping.owner.qualified if mapping.owner else ""
        if (
            set(_ROOTS).isdisjoint(term.keywords)
            and "resolver" not in f"{top.file.path} {named}".lower()
        ):
            continue
        for holder, fields in mapping.keywords.items():
            for name, value in fields.entries.items() if _is_type(top, holder) else ():
                function = next(iter((value.entry("subscribe") or value).definitions), None)
                if function or _declared(top, holder, name):  # a client's cache has such keys too
                    yield _Resolver(holder, name, _entry_place(fields, value), function)


def _entry_place(fields: Expression, value: Expression) -> Expression:
    """An inline function has no line of its own."""
    inline = value.definitions if not value.term.line else []
    return fields.at(inline[0]) if inline else value


def _decorated(top: Expression) -> Iterator[_Resolver]:
    """NestJS, TypeGraphQL, Spring for GraphQL and Netflix's DGS."""
    for call in [site for word in _RESOLVING for site in top.sites(word)]:
        method = call.decorated
        if method and any(map(_DECORATOR_PACKAGES.search, call.outside_names)):
            written = call.argument(0, "field", "name", "value").text
            name = written or call.argument(-1).entry("name").text or method.name
            if holder := _RESOLVING[call.name] or _parent_type(call, method):
                yield _Resolver(holder, name, call, method)


def _parent_type(call: Expression, method: Node) -> str:
    """As the decorator or that of the class names it, or else as the first parameter has it."""
    if written := call.argument(None, "typeName", "parentType").text:
        return written
    for each in call.at(method.parent).decorators if method.parent else ():
        named = each.argument(0, "typeName")
        if each.name in ("Resolver", "SchemaMapping") and named:
            return named.text or named.name or named.part(operand_of(named.term)).name
    parameters = method.definition.parameters
    return method.file.names[parameters[0].type] if parameters else ""


def _in_gqlgen(top: Expression) -> Iterator[_Resolver]:
    """`func (r *albumResolver) Tracks(...)`."""
    for method in [node for node in top.file.nodes() if node.kind == "method" and node.parent]:
        named = _GO_RESOLVER.fullmatch(method.parent.name) if method.parent else None
        holder = upper_first(named[1]) if named else ""
        for each in types_named(holder, top.file) if holder else ():
            fields = {_plain(field.name): field.name for field in each.all_children()}
            if name := fields.get(_plain(method.name)):
                yield _Resolver(holder, name, top.at(method), method)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _camel_case(name: str) -> str:
    return re.sub(r"(?<=[^\W_])_([^\W_])", lambda found: found[1].upper(), name)


def _in_ariadne(top: Expression) -> Iterator[_Resolver]:
    """`@query.field("album")`."""
    for call in top.sites("field"):
        if (function := call.decorated) and (name := call.argument(0, "name").text):
            for made in call.receiver.origins:
                if made.is_a("ariadne.{Query,Mutation,Subscription,Object}Type"):
                    holder = made.argument(0, "name").text or made.name.removesuffix("Type")
                    yield _Resolver(holder, name, call, function)


def _in_python_classes(top: Expression) -> Iterator[_Resolver]:
    """Strawberry's `@strawberry.field`, and Graphene's `resolve_album`."""
    for call in [
        site for word in ("field", "mutation", "subscription") for site in top.sites(word)
    ]:
        method = call.decorated
        if method and method.parent and call.is_a(f"strawberry.{call.name}"):
            name = call.argument(None, "name").text or _camel_case(method.name)
            yield _Resolver(_root_or_own(method.parent), name, call, method)
    for method in [node for node in top.file.nodes() if node.name.startswith("resolve_")]:
        holder = members.holder(method)
        if holder and method.kind in CALLABLE_KINDS and top.at(holder).is_a("graphene.ObjectType"):
            name = _camel_case(method.name.removeprefix("resolve_"))
            yield _Resolver(_root_or_own(holder), name, top.at(method), method)


def _root_or_own(holder: Node) -> str:
    """A root is often merged from classes such as `AlbumQuery`."""
    return next((root for root in _ROOTS if holder.name.endswith(root)), holder.name)


_FINDERS: dict[str, tuple[Callable[[Expression], Iterator[_Resolver]], ...]] = {
    "typescript": (_in_maps, _decorated),
    "jvm": (_decorated,),
    "go": (_in_gqlgen,),
    "python": (_in_ariadne, _in_python_classes),
}

RULES = (
    ProvidesInSources(FIELD, _documents, _fields),
    ConsumesInSources(FIELD, _users, _uses),
    *[ProvidesInSources(kind, _servers, _served) for kind in (OPERATION, RESOLVED)],
    *[ConsumesInSources(kind, _users, _queries) for kind in (OPERATION, RESOLVED)],
)
