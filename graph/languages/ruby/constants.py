"""Where Ruby looks for a constant: in the bodies around the code, then in their ancestors."""

from ....indexer.facts import READ, TOP
from ...resolve.files import File, Node
from ...resolve.memo import remembered, remembered_once
from ...resolve.rules import Rules
from ...resolve.values import Named, Namespace, Value
from .ancestors import ancestors
from .gems import RubyModuleRules

TYPES = ("class", "trait")
_CONSTANTS = (*TYPES, "constant")
# After `class` or `module`, or before `=`. The name comes first, so that the search can skip to it.
_DEFINES_CONSTANT = (
    r"%s(?:(?:(?<=[es\s]\s%s)|(?<=::%s))(?![.(:,)\]])"
    r"|\s*(?:[,)][\s\w:,*()@$]{0,300})?[|&]*=(?![=>~]))"
)


def enclosing_type(file: File, owner: int) -> int:
    """The class or module in whose body a definition stands, or that it is."""
    while owner != TOP and (found := file.definition(owner)).kind not in TYPES:
        owner = found.parent
    return owner


def full_name(node: Node) -> str:
    return f"{holder_name(node) or ''}.{node.name}".lstrip(".")


@remembered_once
def holder_name(node: Node) -> str:
    """The full name of what holds a constant. The A of `class A::B` may be any enclosing one's."""
    file, written, parent = node.file, [], node.parent
    while parent and parent.kind == "extension":
        written.insert(0, parent.name)
        parent = parent.parent
    around = _nesting(file, enclosing_type(file, parent.index) if parent else TOP)
    if not written:
        return around[0] if around else ""
    if written[0]:
        homes = {holder_name(n) for n in _constants_named(file.rules, written[0])} if around else ()
        written.insert(0, next((outer for outer in around if outer in homes), ""))
    return ".".join(filter(None, written))


def _nesting(file: File, scope: int) -> list[str]:
    """The full names of the bodies around the code, the innermost first."""
    around = file.node(scope).outwards() if scope != TOP else ()
    return [full_name(node) for node in around if node.kind in TYPES]


def _constants_named(rules: Rules, name: str) -> list[Node]:
    """The constants of a name. Without an index, files that only use it are not parsed."""
    return [node for node in rules.defined(name, _DEFINES_CONSTANT) if node.kind in _CONSTANTS]


@remembered
def constants_by_holder(rules: Rules, name: str) -> dict[str, list[Node]]:
    """By holder. First comes the part that users think of as the definition."""

    def rank(node: Node) -> tuple[bool, bool, bool, int, str]:
        path = node.file.path
        is_home = _is_named(path, name)
        return (node.file.in_library, node.file.is_test, not is_home, path.count("/"), path)

    found: dict[str, list[Node]] = {}
    namesakes = [*_constants_named(rules, name), *rules.library.children(TOP, name)]
    for node in sorted(namesakes, key=rank):
        found.setdefault(holder_name(node) or "", []).append(node)
    return found


def _constant_in(file: File, holders: list[str], name: str) -> Value:
    """The constant of the first of these classes or modules that has one of that name."""
    rules = file.rules.names
    for holder in holders:
        if nodes := rules.visible_in_namespace(file, holder, name, READ):
            return Named(tuple(rules.closest(file, nodes)))
    return None


@remembered
def lexical_constant(file: File, question: tuple[int, str, bool]) -> Value:
    """The bodies around the code, then the ancestors of the innermost, then the top level."""
    scope, name, is_base = question
    rules, around = file.rules, _nesting(file, scope)
    if around[-1:] == [name] and (found := _own_root(rules, file, around)):
        return found
    if found := _constant_in(file, [*around, ""] if is_base else around, name):
        return found
    is_nested = any(constants_by_holder(rules, name) or ())
    found = constant_of(file.node(scope), name) if scope != TOP and is_nested else None
    # A folder is a module to an autoloader, though no file defines it.
    implied = Namespace(rules, (*[f"{outer}.{name}" for outer in around], name))
    return found or _constant_in(file, [""], name) or implied


def _own_root(rules: Rules, file: File, around: list[str]) -> Value:
    """Every file of a gem opens its top module, so only the likely homes of a namesake are read."""
    name = around[-1]
    homes = rules.codebase.defined(name, lambda path: _is_named(path, name))
    nodes = [node for node in (*homes, *file.defined(name)) if node.kind in _CONSTANTS]
    assert isinstance(rules.modules, RubyModuleRules)
    nodes = [node for node in nodes if rules.modules.are_related(file, node.file)]
    found = [node for outer in (*around, "") for node in nodes if holder_name(node) == outer]
    return Named((found[0],)) if found else None


def _is_named(path: str, name: str) -> bool:
    return path.rpartition("/")[2].replace("_", "") == name.lower() + ".rb"


@remembered
def constant_of(node: Node, name: str) -> Value:
    rules = node.file.rules
    if found := _constant_in(node.file, [full_name(node)], name):
        return found
    if not any(constants_by_holder(rules, name) or ()):
        return None
    above = [full_name(found) for found, _ in ancestors(node) or () if found]
    return _constant_in(node.file, above, name)
