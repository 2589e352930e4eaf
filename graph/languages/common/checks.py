"""The questions that the checks ask of a language, with the answers that suit most.

Invariant: an answer comes from the facts, the syntax tree or a path, never from a pattern over
the source's lines.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, get_args

from ....indexer.facts import CONDITIONAL, GUARDED, IMPORT, TEST, WRAPPED, Parameter
from ...resolve import flow, generics, members
from ...resolve.files import File, Node
from ...resolve.values import Instance, Module, Value
from ...source import header_of, modifiers_of, syntax_at, syntax_of
from .exemptions import CONDITIONAL_BUILD, Exemption

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode


Check = Literal[
    "removed", "private", "signature", "async", "abstract", "override", "undefined", "type", "wire"
]
# A "module" is what is compiled as one: a crate, an assembly. "" if the source does not tell.
Visibility = Literal["public", "protected", "package", "module", ""]

# What an expression's parent does with its value. With "forwarded", the parent has that value too.
ValueUse = Literal[
    "awaited", "dropped", "returned", "passed", "assigned", "operand", "member", "forwarded"
]


class FieldKeywords(NamedTuple):
    named: dict[str, Node]  # the field that each keyword fills
    drops_others: bool  # any other keyword is ignored, and no error


class SuspectUse(NamedTuple):
    """A use that a check would call broken."""

    file: File
    line: int
    name: str
    check: Check
    site: int | None  # None if it is a definition, such as a type that lacks a member
    is_new: bool  # the use itself is at fault, not an edit to what it uses

    @property
    def is_import(self) -> bool:
        return self.site is not None and self.file.term(self.site).role == IMPORT

    @property
    def is_guarded(self) -> bool:
        return self.site is not None and bool(self.file.term(self.site).flags & GUARDED)

    def ancestors(self) -> "Iterator[tuple[SyntaxNode, SyntaxNode]]":
        """Each syntax node around it, the innermost first, with the child that holds the use."""
        child = syntax_at(self.file, self.site) if self.site is not None else None
        if child is None:  # the name of a module, for one, is no single node
            tokens = syntax_of(self.file).tokens(self.line, self.line)
            child = tokens[0].parent if tokens else None
        while child and (parent := child.parent):
            yield parent, child
            child = parent

    def text(self, node: "SyntaxNode | None") -> str:
        return syntax_of(self.file).text(node)

    def words(self, node: "SyntaxNode | None") -> set[str]:
        """The text of each leaf below a node of its file."""
        return {self.text(each) for each in descendants(node) if not each.child_count}


def descendants(node: "SyntaxNode | None", stop_at: Iterable[str] = ()) -> "Iterator[SyntaxNode]":
    """A node and all below it, in the order of the text, but nothing inside the given kinds."""
    waiting = [node] if node else []
    while waiting:
        found = waiting.pop()
        yield found
        if found is node or found.type not in stop_at:
            waiting += reversed(found.children)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_kind(**kinds: str) -> dict[str, str]:
    """Turns `awaited="kind other_kind"` into a table from each kind to its ValueUse."""
    assert kinds.keys() <= set(get_args(ValueUse))
    return {kind: use for use, listed in kinds.items() for kind in listed.split()}


def written_visibility(node: Node, default: Visibility) -> Visibility:
    words = modifiers_of(node)
    if "private" in words or {"protected", "internal"} <= set(words):
        return ""
    if "internal" in words:
        return "module"
    if "protected" in words:
        return "protected"
    return "public" if "public" in words else default


class LanguageChecks:
    # Names and members

    dynamic: ClassVar[bool] = False  # any code can give an object a member, so a subclass may
    compiled: ClassVar[bool] = True  # a missing name fails the build
    catch_alls: ClassVar[tuple[str, ...]] = ()  # definitions that answer for any missing name
    # Names that show a file to make up names as it runs: for its module, and for a type in it.
    name_makers: ClassVar[tuple[str, ...]] = ()
    member_makers: ClassVar[tuple[str, ...]] = ()
    member_holders: ClassVar[tuple[str, ...]] = ()  # inner types that make members for the outer
    # What its frameworks raise for a missing table, template or route, or the start of that name.
    missing_key_errors: ClassVar[tuple[str, ...]] = ()
    ignores_case: ClassVar[bool] = False
    macros: ClassVar[bool] = False  # a name that is passed to a macro may be defined by it
    # A pattern for the names that need no import: built-ins, and those that a project defines
    # until the system does.
    system_names: ClassVar[str] = ""
    # A pattern for the platform's namespaces, to which a project adds what a later version has.
    system_namespaces: ClassVar[str] = ""
    lists_names: ClassVar[bool] = False  # any other bare name is defined or imported by its module
    shared_imports: ClassVar[bool] = False  # what one file imports can give names to others
    extends_all: ClassVar[bool] = False  # the standard library gives members to any type
    extensible: ClassVar[bool] = False  # a library can give methods to the repository's types
    open_fields: ClassVar[bool] = False  # writing to a field makes it, though methods are fixed
    flags_generators: ClassVar[bool] = False  # each annotation that writes members sets WRAPPED
    ecosystem: ClassVar[str] = ""  # of its dependencies, as in indexer/manifests/kinds.py
    build_conditions: ClassVar[bool] = False  # CONDITIONAL code is left out of some builds
    # Folders whose sources are the input of tests, unless something uses them.
    data_folders: ClassVar[tuple[str, ...]] = ("testdata", "test_data", "test-data")
    runner_names: ClassVar[tuple[str, ...]] = ()  # they show that a test runner loads a file
    cycles: ClassVar[bool] = False  # a cycle of imports is worth a word

    # Kinds of syntax nodes within which a type, or a function that takes it, gets its keys.
    key_scopes: ClassVar[tuple[str, ...]] = ()

    # Bases from outside the repository

    marker_bases: ClassVar[frozenset[str]] = frozenset()  # they bring no member worth a thought
    standard_bases: ClassVar[str] = ""  # a pattern for those whose members are known
    standard_members: ClassVar[str] = ""  # a pattern for their members, besides the stubs'
    root_members: ClassVar[tuple[str, ...]] = ()  # those of every object
    super_words: ClassVar[tuple[str, ...]] = ("super",)  # tokens, with spaces between them
    # Whether an override must say so, or only tends to in files where others do.
    marks_overrides: ClassVar[Literal["always", "often", "never"]] = "never"
    private_overrides: ClassVar[bool] = False  # a private member may stand for one of a base

    # Calls

    arity: ClassVar[Literal["exact", "at least", "any"]] = "exact"
    checks_types: ClassVar[bool] = True  # an argument of the wrong type fails the build
    separates_built_ins: ClassVar[bool] = True  # numbers, strings and booleans never convert
    global_overloads: ClassVar[bool] = False  # the system's headers overload global functions
    copies: ClassVar[bool] = False  # every class can be constructed from another of its kind
    inherits_constructors: ClassVar[bool] = False  # even when it has some of its own
    hash_as_keywords: ClassVar[bool] = False  # a last argument may stand for the keywords

    # When a call must be awaited: always, to run at all, only for its result, or by its caller.
    awaiting: ClassVar[Literal["always", "to run", "for the result", "implied"]] = "for the result"
    awaits_anything: ClassVar[bool] = False  # awaiting a plain value is no error
    awaitable_members: ClassVar[str] = ""  # a pattern for the members of what is to be awaited
    awaiting_functions: ClassVar[str] = ""  # a pattern for the functions that take such a value
    # Kinds of syntax nodes. A key of `value_uses` is a kind. For one of its parts, it is followed
    # by a dot and the name of that field, or the token before the part.
    call_kinds: ClassVar[tuple[str, ...]] = ()
    function_kinds: ClassVar[tuple[str, ...]] = ()
    value_uses: ClassVar[dict[str, str]] = {}

    # When a type must implement its abstract members: always, in one block for each contract,
    # once it is constructed, where it is used as the interface, or never.
    implements: ClassVar[Literal["always", "in blocks", "constructed", "used", "never"]] = "always"
    incomplete_types: ClassVar[tuple[str, ...]] = ("abstract",)  # words in such a type's header
    checks_every_type: ClassVar[bool] = False  # enums and nameless classes must implement them too

    # Uses

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        """Why a use may never run as it stands, or is meant to fail."""
        return CONDITIONAL_BUILD if self.build_conditions and use.is_guarded else None

    def may_get_from_page(self, user: File, name: str, line: str) -> bool:
        """Whether a line of a page or a template declares a name that the file can see."""
        return False

    def is_conditional(self, node: Node) -> bool:
        """A module of tests is built under a condition too, but with all the rest."""
        around = list(node.outwards())
        in_tests = any(n.flags & TEST or n.name in ("test", "tests") for n in around)
        return any(outer.flags & CONDITIONAL for outer in around) and not in_tests

    # Definitions

    def is_wrapped(self, node: Node) -> bool:
        """Whether a decorator or macro may change its signature, or give it members."""
        return bool(node.flags & WRAPPED)

    def without_annotations(self, node: Node) -> list[object]:
        """What a function is at run time, if annotations are no part of that; otherwise nothing."""
        return []

    def implicit_constructor(self, built: Node) -> tuple[Parameter, ...]:
        """The parameters of a constructor that the language writes from a class's fields."""
        return ()

    def constructor_keywords(self, built: Node) -> FieldKeywords | None:
        """Of such a constructor."""
        return None

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        """Whether a use outside the files of a private definition's type is still allowed."""
        return False

    def visibility(self, node: Node) -> Visibility:
        """Of a definition that is not private."""
        return ""

    def shares_package(self, node: Node, user: File) -> bool:
        """Whether a file may use all that is not private in a definition's type."""
        return False

    def shares_module(self, node: Node, user: File) -> bool | None:
        """Whether a file may use a definition of "module" visibility; None if builds decide."""
        return True

    def declared_errors(self, function: Node) -> set[str]:
        """The errors that it declares and that its callers must handle."""
        return set()

    def handles_error(self, use: SuspectUse, error: str) -> bool:
        """Whether a call catches or passes on such an error, or need not."""
        return True

    def key_for(self, member: Node) -> str:
        """The key by which a literal or a call can set a member; "" if there is none."""
        return ""

    def keys_beside(self, file: File, name: "SyntaxNode") -> list[str] | None:
        """If the name is such a key: all the keys of its literal or call."""
        return None

    # Modules and names

    def may_be_own_module(self, file: File, specifier: str) -> bool:
        """Whether an import that seems to leave the repository names no known dependency."""
        return False

    def module_makes_names(self, file: File) -> bool:
        return any(map(file.sites, self.name_makers))

    def runs_generator(self, file: File) -> bool:
        """Whether the file has code generated that may define any name."""
        return False

    def generator_count(self, file: File) -> int:
        """How many annotations in the file have definitions generated beside the annotated one."""
        return 0

    def is_missing_module(self, file: File, index: int) -> bool:
        """Whether an import names a module that only the repository could have, and does not."""
        return flow.referent(file, index) is None and file.names[index].startswith(("./", "../"))

    def exempt_module(self, file: File, index: int) -> Exemption | None:
        """Why an import may work though the repository has no such module."""
        return None

    def module_path(self, file: File, index: int) -> str:
        """The part of an import that names folders and files of the repository."""
        return file.names[index]

    def exempt_lost_module(self, file: File, index: int) -> Exemption | None:
        """Why an import may work though the change deletes what it named."""
        return None

    def exempt_module_member(self, file: File, index: int, module: Module) -> Exemption | None:
        """Why a new use may work though the module before its dot lacks the name."""
        return None

    def exempt_lost_name(self, user: File, name: str, old: Node | None) -> Exemption | None:
        """Why something that the resolver does not follow may supply a name that went."""
        return None

    def shared_import_sites(self, file: File) -> list[int]:
        """With `shared_imports`: the imports that can give names to code that does not say so."""
        return [at for at in file.sites() if file.term(at).role == IMPORT]

    def lost_default_export(self, old: File, new: File) -> int:
        """The line of a default export that the new file is shown not to have, or 0."""
        return 0

    def is_type_only_import(self, file: File, line: int) -> bool:
        """Whether the import on a line is gone at run time, so that it closes no cycle."""
        return False

    def is_export_list(self, node: Node) -> bool:
        """Whether it is an object that holds all that a module exports, under written names."""
        return False

    # Types

    def unseen_part(self, part: Node) -> Exemption | None:
        """Why a type may have parts that the repository does not hold."""
        return None

    def changes_bases(self, file: File) -> bool:
        """Whether the file gives types their bases as it runs."""
        return False

    def shares_names_with(self, holder: Node) -> bool:
        """Whether this language knows that type's members by the names in its source."""
        return True

    def is_interface(self, base: members.Base) -> bool:
        """Whether a base from outside brings no code."""
        if type(base.found) is Instance:
            return base.found.node.kind == "interface"
        header = header_of(base.part)
        promised = header[header.index("implements") :] if "implements" in header else []
        return base.part.kind == "interface" or generics.type_name(base.found) in promised

    def enforces_abstract(self, subtype: Node) -> bool:
        """Whether the type must implement all that it inherits."""
        return set(header_of(subtype)).isdisjoint(self.incomplete_types)

    def block_is_complete(self, block: Node) -> bool:
        """With "in blocks": whether a block shows every member that it gives."""
        return True

    def returns_literal(self, function: Node, type_name: str) -> bool:
        """With "used": whether a function's first result is written as a value of that type."""
        return False

    # Calls

    def exempt_call(self, file: File, index: int, callee: Node) -> Exemption | None:
        """Why a call may work though it fits none of the callee's written forms."""
        return None

    def may_have_rivals(self, file: File, is_new: bool) -> bool:
        """Whether a function that the resolver did not choose may take a call in this file."""
        return file.rules.calls.overloads

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        """Whether a number of one built-in type may be passed as one of another."""
        return True

    def has_conversions(self, given: Value, wanted: Value) -> bool:
        """Whether a value may be passed as an unrelated type, where one is the repository's."""
        return False

    def may_suspend(self, file: File, index: int) -> bool | None:
        """With "implied": whether an async function can be called here; None if not known."""
        return None

    def is_awaited(self, use: SuspectUse) -> bool:
        """Whether syntax further out than the call's parent awaits it."""
        return False
