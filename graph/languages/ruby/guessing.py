"""What a receiver of unknown type probably is. A call that is found this way is only inferred."""

from ....indexer.facts import CALL, CLASS_OF, LOCAL, MEMBER, SELF, STATIC, SUPER, TOP, UNION, Term
from ...resolve import flow, members, receivers, sites
from ...resolve.files import File, Node
from ...resolve.memo import remembered, remembered_once
from ...resolve.values import ClassOf, External, Instance, Namespace, Value, nodes_of
from .constants import TYPES, constants_by_holder, enclosing_type, lexical_constant
from .gems import RubyModuleRules

_PICKING = ("[]", "first", "last", "find", "detect", "fetch", "pop", "shift")


def likely_receiver(file: File, index: int) -> Value:
    term, name = file.term(index), file.names[index]
    receiver = file.term(term.target)
    op = file.term(receiver.target).op if receiver.op == CLASS_OF else receiver.op
    known = receivers.receiver_of(file, index)
    if op == SUPER or term.role != CALL or type(known) in (External, Namespace):
        return None
    if op == SELF or receivers.type_of(known):
        found = (op == SELF and _class_around(file, index)) or _only_holder(file, index, "trait")
        return Instance(found) if found else None
    word = _word_for(file, term)
    named, made = _named_class(file, term.owner, word), _factory(file, term.target)
    for found in (named, _result_of_guess(file, term.target), made):
        if found and _has(found, name):
            return Instance(found)
    found = _by_calls(file, (word, name)) or _only_holder(file, index, *TYPES)
    return Instance(found) if found else None


def _word_for(file: File, call: Term) -> str:
    """The variable or method before the dot, or `item` for `items[0]` and `items.first`."""
    if call.type_arguments:  # The extractor notes a local variable there.
        return file.names[call.type_arguments[0]]
    receiver = file.term(call.target)
    options = receiver.arguments if receiver.op == UNION else (call.target,)
    for option in options:
        if file.names[option] in _PICKING:
            plural = _word_for(file, file.term(option))
            return plural[:-1] if plural.endswith("s") else ""
    return file.names[call.target].lstrip("@")


def _has(holder: Node, name: str) -> bool:
    found = nodes_of(members.member(Instance(holder), name, CALL))
    return any(not node.file.in_library for node in found)


def _is_usable(file: File, node: Node) -> bool:
    is_seen = file.is_test or not node.file.is_test
    modules = file.rules.modules
    assert isinstance(modules, RubyModuleRules)
    return is_seen and modules.are_related(file, node.file)


def _class_around(file: File, index: int) -> Node | None:
    """A `def` inside a block, as in a group of tests, mostly makes a method of a subclass."""
    around = file.node_or_none(enclosing_type(file, file.term(index).owner))
    return around if around and _has(around, file.names[index]) else None


def _named_class(file: File, owner: int, word: str) -> Node | None:
    """By convention, `parse_context` holds a ParseContext, or else a Context."""
    words = word.split("_") if word[:1].islower() else []
    for start in range(len(words)):
        name = "".join(map(str.capitalize, words[start:]))
        homes = (constants_by_holder(file.rules, name) or {}).values()
        classes = [
            nodes[0] for nodes in homes if nodes[0].kind in TYPES and _is_usable(file, nodes[0])
        ]
        if len(classes) > 1:
            seen = nodes_of(lexical_constant(file, (enclosing_type(file, owner), name, False)))
            classes = [node for node in classes if node in seen]
        if classes:
            return classes[0]
    return None


@remembered
def _result_of_guess(file: File, index: int) -> Node | None:
    """The class that an inferred call returns."""
    if file.term(index).op != MEMBER:
        return None
    targets = sites.resolve(file, index).targets
    return receivers.type_of(flow.declared(targets[0])) if targets else None


def _factory(file: File, index: int) -> Node | None:
    """A class's own methods, as in `Task[name]` and `Task.load`, mostly give its instances."""
    if file.term(index).op == UNION:  # `a[1]` is a call of `[]`, or else an element
        index = file.term(index).arguments[0]
    receiver = receivers.receiver_of(file, index) if file.term(index).role == CALL else None
    return receivers.type_of(receiver) if type(receiver) is ClassOf else None


def _holders(file: File, name: str) -> list[Node]:
    """The classes and modules whose instances have a method of their own with this name."""
    methods = [n for n in file.rules.defined(name) if n.kind == "method" and _is_usable(file, n)]
    holders = [node.parent for node in methods if not node.flags & (STATIC | LOCAL)]
    return list({members.parts(each)[0]: None for each in holders if each and each.kind in TYPES})


def _only_holder(file: File, index: int, *kinds: str) -> Node | None:
    """A name of several words is seldom a library's too."""
    name, owner = file.names[index], file.term(index).owner
    is_own_name = owner != TOP and file.definition(owner).name == name
    if "_" not in name or is_own_name or file.rules.library.defined(name):
        return None
    holders = _holders(file, name)
    return holders[0] if len(holders) == 1 and holders[0].kind in kinds else None


@remembered_once
def _called_on(file: File) -> dict[str, set[str]]:
    """The methods that a file calls on each word, but for those that Ruby's own classes have."""
    found: dict[str, set[str]] = {}
    for index, term in enumerate(file.terms()):
        name = file.names[index] if term.op == MEMBER and term.role == CALL else ""
        if name and not file.rules.library.defined(name):
            found.setdefault(_word_for(file, term), set()).add(name)
    return found


@remembered
def _by_calls(file: File, question: tuple[str, str]) -> Node | None:
    """The one class that has most of the methods that this file calls on that word."""
    word, name = question
    others = (_called_on(file) or {}).get(word, set()) - {name}
    if not word[:1].isalpha() or not others:
        return None
    candidates = {each for called in (name, *others) for each in _holders(file, called)}
    scores = {c: sum(_has(c, other) for other in others) for c in candidates if _has(c, name)}
    most = max(scores.values(), default=0)
    best = [each for each, score in scores.items() if score == most and 2 * score > len(others)]
    bases = [each for each in best if all(each in members.lineage(other).types for other in best)]
    return bases[0] if len(bases) == 1 else None
