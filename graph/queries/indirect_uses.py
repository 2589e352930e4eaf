"""Calls that run a function without naming it: through a field, a table or a callable object.

They are for people and for impact. No check uses them, since a field may hold another function.
"""

from collections.abc import Iterator, Sequence

from ...indexer.facts import BOUND, CALL, CALLABLE_KINDS, CONSTRUCT, INDEXED, MEMBER, READ, WRITE
from ..resolve import calls, flow, members, receivers, sites
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..resolve.values import nodes_of
from .uses import SearchScope, Site, direct_uses

_DATA = ("field", "variable", "constant")
_LOOKUPS = ("get", "fetch")


def indirect_uses(target: Node, named: list[Site], codebases: Sequence[SearchScope]) -> list[Site]:
    """`named` are the uses of the function's name, some of which may store it."""
    if target.kind not in CALLABLE_KINDS:
        return []
    stored = [site for site in named if site.role == READ and site.confidence == "exact"]
    holders = [field for site in stored for field in _fields_given(site)]
    holders += filter(None, map(_table_around, stored))
    scopes = tuple(codebases)
    found = [site for each in dict.fromkeys(holders) for site in _calls_of(each, scopes) or ()]
    if target.name == target.file.rules.calls.call_method:
        found += _calls_of_instances(target, codebases)
    if not found:
        return []
    known = {(site.file, site.term) for site in named if site.confidence != "possible"}
    places = {(site.file, site.term): site for site in found}
    return [site for place, site in places.items() if place not in known]


def _uses_of(node: Node, codebases: Sequence[SearchScope]) -> list[Site]:
    found = direct_uses({sites.entity(node): None}, codebases, guess=False)
    return [site for site in found if site.confidence != "possible"]


def _fields_given(site: Site) -> Iterator[Node]:
    """The fields and variables to which this use of a function is assigned."""
    file = site.file
    for index, term in enumerate(file.terms()):
        if term.role == CONSTRUCT and site.term in term.arguments:  # `Ops { run: start }`
            given = dict(zip(term.arguments[::-1], term.keywords[::-1], strict=False))
            built = flow.evaluate(file, index)
            yield from nodes_of(members.member(built, given.get(site.term, ""), READ))
        if term.role != WRITE or term.arguments != (site.term,):
            continue
        if not (name := file.names[index]).isdecimal():
            yield from [node for node in nodes_of(flow.referent(file, index)) if node.kind in _DATA]
        elif holder := receivers.type_of(receivers.receiver_of(file, index)):
            fields = [child for child in holder.all_children() if child.kind == "field"]
            yield from fields[int(name) : int(name) + 1]
    for entry in file.facts.imports:  # `{ run: start }`, where the literal has a declared type
        literal = file.node_or_none(entry.owner) if entry.term == site.term else None
        if literal and literal.kind == "object":
            for declared in members.lineage(literal).types[1:]:
                yield from members.declared_in(declared, entry.alias)


def _table_around(site: Site) -> Node | None:
    """The variable whose initial value has the function as an element, and not as an argument."""
    owner = site.file.node_or_none(site.owner)
    if owner is None or owner.kind not in _DATA:
        return None
    is_passed = any(t.role in flow.CALLS and site.term in t.arguments for t in site.file.terms())
    return None if is_passed else owner


@remembered
def _calls_of(holder: Node, codebases: tuple[SearchScope, ...]) -> list[Site]:
    """One field may hold hundreds of functions, and a walk asks for each."""
    return list(_calls_through(holder, codebases))


def _calls_through(holder: Node, codebases: Sequence[SearchScope]) -> Iterator[Site]:
    """Such as `ops.read()` and `handlers[key]()`, also with a local variable in between."""
    found = [] if holder.file.in_library else _uses_of(holder, codebases)
    if holder.kind == "field":
        yield from [s._replace(confidence="inferred", via=holder) for s in found if s.role == CALL]
    found = [site for site in found if site.role == READ]
    for file in dict.fromkeys(site.file for site in found):
        own = {site.term for site in found if site.file is file}
        for index, term in enumerate(file.terms()):
            is_call_of_value = term.op == BOUND and term.role == CALL and not file.names[index]
            if is_call_of_value and (whole := _looked_up_in(file, term.target)) in own:
                yield Site(file, index if term.line else whole, CALL, "inferred", holder)


def _looked_up_in(file: File, index: int) -> int:
    """The name that is left of an expression without its subscripts and lookups."""
    while index:
        term, name = file.term(index), file.names[index]
        if name and term.line and not (term.op == MEMBER and name in _LOOKUPS):
            break
        index = term.arguments[0] if term.op == INDEXED else receivers.operand_of(term)
    return index


def _files_with_instances(method: Node, codebases: Sequence[SearchScope]) -> list[File]:
    """Those that use the method's type, or a variable of that type."""
    holders = dict.fromkeys(map(members.holder, [method, *members.overridden(method)]))
    typed = [site for holder in holders if holder for site in _uses_of(holder, codebases)]
    places = {(site.file, site.line) for site in typed}
    files = dict.fromkeys(site.file for site in typed)
    variables = [
        n
        for file in files
        for n in file.nodes()
        if n.kind in _DATA and (file, n.definition.line) in places
    ]
    held = [site for variable in variables for site in _uses_of(variable, codebases)]
    return list(dict.fromkeys([method.file, *[site.file for site in typed + held]]))


def _calls_of_instances(method: Node, codebases: Sequence[SearchScope]) -> Iterator[Site]:
    """Such as `load(1)` for `invoke`."""
    wanted = {method: None} | {base: base for base in members.overridden(method)}
    for file in _files_with_instances(method, codebases):
        for index, term in enumerate(file.terms()):
            choice = calls.chosen(file, index) if term.role == CALL and term.line else None
            for signature in choice.signatures if choice else ():
                if signature.node and (run := sites.entity(signature.node)) in wanted:
                    confidence = "exact" if choice and choice.certain else "inferred"
                    yield Site(file, index, CALL, confidence, wanted[run])
