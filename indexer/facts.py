"""What one blob says: its definitions, its imports, and its expressions as a table of terms.

Invariant: facts depend only on the bytes, the language and the extractor. They hold no path, and
nothing about another file. Local variables are already replaced by the terms that they stand for,
so the resolver deals only with names that other files can affect.

Terms refer to each other, and definitions to terms, by index. Term 0 is UNKNOWN.
"""

from array import array
from collections.abc import Callable, Iterable
from itertools import accumulate, chain, pairwise, repeat, starmap, zip_longest
from typing import Literal, TypeVar

from msgspec import Struct, field, msgpack

UNKNOWN = 0
TOP = -1  # the parent or owner of what stands at the top of a file

# What a term is (Term.op). Plain integers, because enum access would dominate the hot loops.
NAME = 1  # its name, looked up outwards from the owner
MEMBER = 2  # its name, looked up on `target`
BOUND = 3  # `target` itself, under a local name or none
MODULE = 4  # the module that its name specifies, as written in an import
NAMESPACE = 5  # the namespace whose absolute, dotted name it has
DEFINITION = 6  # definitions[target]
SELF = 7  # the instance of the type around the owner
SUPER = 8  # the same, without that type's own members
CLASS_OF = 9  # the class whose instances are `target`
GENERIC = 10  # type parameter arguments[0] of definitions[target]
FUNCTION = 11  # a lambda or function type: `arguments` are its parameters, `target` its result
CALLBACK = 12  # parameter arguments[1] of the lambda passed as arguments[0] to the call `target`
TUPLE = 13  # of `arguments`
ITEM = 14  # element or type argument arguments[0] of `target`
UNION = 15  # any of `arguments`
AWAIT = 16  # what `target` yields when awaited
VARIABLE = 17  # a type variable that is known by its name alone, with the bound `target`
# These keep a value, for the keys that join an application. Their type is `target`. They have no
# name, so their line does not make them sites.
TEXT = 18  # the string, symbol or truth value keywords[0]
JOINED = 19  # the strings or lists in `arguments`, one after another
LIST = 20  # of `arguments`
MAPPING = 21  # from `keywords` to `arguments`; with SPREAD, it has other entries too
INDEXED = 22  # what arguments[0] holds under the key arguments[1]
PARAMETER = 23  # number arguments[1] of definitions[arguments[0]], by default arguments[2]
EITHER = 24  # one of `arguments`
BLOCK_END = 25  # follows the terms of a block that is no argument of its call, arguments[0]

NAME_OPS = frozenset({NAME, MEMBER, BOUND})
VALUE_OPS = frozenset({TEXT, JOINED, LIST, MAPPING, INDEXED, PARAMETER, EITHER, BLOCK_END})

# Special values in the `arguments` of a CALLBACK. As arguments[0], WHOLE says that `target` is the
# lambda's own type, and no call. As arguments[1], it asks for the type of the whole argument.
WHOLE = -1
# As arguments[1], this asks for the `A` of the function type `A.() -> B`. If the callee passes no
# such value, the term in arguments[2] is meant.
OWN_RECEIVER = -2
# In an ITEM, for `TypeRules.item`: `*x`, `x[i]`, and what a loop over x gets.
POINTEE, SUBSCRIPT, ELEMENT = 100, 101, 102

# What is done with a NAME, MEMBER, BOUND or MODULE (Term.role).
READ = 0
CALL = 1  # the term's value is the result
CONSTRUCT = 2  # `new X()`
DECORATE = 3  # a decorator or annotation that is applied without an argument list
TYPE = 4  # the term's value is an instance of it, with `arguments` as type arguments
INHERIT = 5  # the same, in a list of bases
WRITE = 6  # if a string or a name is assigned, that is arguments[0]
IMPORT = 7
REFER = 8  # `A::f`, where a function and a field may share a name

# In Term.keywords: a closure after the parentheses, which needs no label.
TRAILING = ""

# Term.flags
SPREAD = 1  # some arguments are unpacked, so their number is not known
AWAITED = 2
DISCARDED = 4  # the call is a statement of its own
GUARDED = 8  # failure is expected: inside `try`, or under a condition on version or platform
LAMBDA = 16  # a FUNCTION that is a value, not a type
NULLABLE = 32  # a type that is written with `?`
MARKUP = 64  # a name in a template or a tag, whose meaning a framework supplies
ASSUMED = 128  # its receiver is only the likely one, so what it names is at best inferred
CONST = 256  # a type that is written with `const`

# Definition.flags
STATIC = 1
ASYNC = 2
ABSTRACT = 4  # subtypes must implement it
PRIVATE = 8  # other modules, packages or classes may not use it
PROPERTY = 16  # a function that runs when it is read
LOCAL = 32  # reached through a local name or a value only; of an extension: not in the source
DECLARATION = 64  # a prototype or overload signature of a definition that stands elsewhere
WRAPPED = 128  # a decorator or macro may have changed its signature
RECEIVER = 256  # its first parameter takes the value before the dot
EXTENDS = 512  # a function that is called as a method of its first parameter's type
PARTIAL = 1024  # a type whose other parts may stand in other files
OVERRIDE = 2048  # it is declared to override something
TEST = 4096  # a test, by its annotation
CONDITIONAL = 8192  # it exists only under some condition: a platform, a version, a feature
VIRTUAL = 1 << 14  # subtypes can override it, in a language where that must be said
ASSIGNED = 1 << 15  # a field that only an assignment defines, unless that sets a property
DEFINES = 1 << 16  # a macro that declares the function that its argument names
CONST_METHOD = 1 << 17  # it leaves its receiver as it is

# Parameter.flags
OPTIONAL = 1
REST = 2  # takes all further positional arguments; its type is that of one of them
REST_KEYWORDS = 4
KEYWORD_ONLY = 8
POSITIONAL_ONLY = 16
BY_NAME = 32  # a REST that can also be passed whole, under its name

# Import.flags
EXPORTED = 1  # other modules see the name
HIDDEN = 2  # this file does not see the name through the import: a pure export, or a local one

Kind = Literal[
    "class",
    "interface",
    "struct",
    "enum",
    "trait",
    "newtype",  # a type of its own that is built on another
    "type",  # an alias of the term in Definition.type
    "object",  # the nameless type of a literal
    "extension",  # adds its children and bases to the type in Definition.type
    "namespace",  # merges with all others of its dotted name
    "module",  # a scope inside one file, or the module in Definition.value
    "function",
    "method",
    "constructor",
    "macro",
    "field",
    "variable",
    "constant",
    "variant",
    # No extractor makes these: they are the providers of keys.
    "route",
    "key",
]
TYPE_KINDS = frozenset(
    {"class", "interface", "struct", "enum", "trait", "newtype", "object", "extension"}
)
CALLABLE_KINDS = frozenset({"function", "method", "constructor", "macro"})


class Term(Struct, array_like=True, omit_defaults=True, gc=False):
    """One step of an expression or type. With a name and a line, it is a site: a use of a name."""

    op: int
    role: int = READ
    line: int = 0  # of the name token; 0 for a step that the source only implies
    owner: int = TOP  # the innermost definition around it
    target: int = UNKNOWN
    arguments: tuple[int, ...] = ()
    flags: int = 0
    keywords: tuple[str, ...] = ()  # the names of the last len(keywords) arguments
    type_arguments: tuple[int, ...] = ()  # those written on a call


class Parameter(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str
    type: int = UNKNOWN
    flags: int = 0


class Definition(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str
    kind: Kind
    line: int  # of the name token
    start: int  # decorators included
    end: int
    parent: int = TOP
    flags: int = 0
    type: int = UNKNOWN  # declared; for a function, of its result
    value: int = UNKNOWN  # assigned; for a function, returned
    parameters: tuple[Parameter, ...] = ()
    bases: tuple[int, ...] = ()
    generics: tuple[int, ...] = ()  # the bound of each type parameter


def is_symbol(definition: Definition) -> bool:
    """Whether users know it by its name. A call signature, named "()", has none."""
    name = definition.name
    return bool(name) and definition.kind != "extension" and name not in ("()", "new()", "[]()")


class Import(Struct, array_like=True, omit_defaults=True, gc=False):
    """A name that stands for something defined elsewhere. An export under a new name is one too."""

    alias: str  # "*" for all the members of the term
    term: int
    owner: int = TOP
    flags: int = 0


ROWS_PER_CHUNK = 8
Row = TypeVar("Row")


class Table(Struct, array_like=True, gc=False):
    """Named rows in chunks. A query needs few of a file's rows, and decodes only their chunks."""

    names: str = ""  # with NUL before and after each
    name_starts: bytes = b""  # uint32: where each chunk starts, and where the last one ends
    rows: bytes = b""  # a MessagePack list for each chunk
    row_starts: bytes = b""

    def all_rows(self, unpack: Callable[[bytes], list[Row]]) -> list[Row]:
        spans = starmap(slice, pairwise(array("I", self.row_starts)))
        return list(chain.from_iterable(map(unpack, map(self.rows.__getitem__, spans))))


def pack_table(names: list[str], rows: list[Term] | list[Definition]) -> Table:
    joined = "\0".join(["", *names, ""])
    if joined.count("\0") != len(names) + 1:
        return pack_table([name.replace("\0", "\ufffd") for name in names], rows)
    starts = range(0, len(rows), ROWS_PER_CHUNK)
    chunks = [_encode(rows[start : start + ROWS_PER_CHUNK]) for start in starts]
    # For each chunk: the sum of its names' lengths, and one NUL for each row.
    lengths = map(len, names)
    sizes = map(sum, zip_longest(*[lengths] * ROWS_PER_CHUNK, fillvalue=0), repeat(ROWS_PER_CHUNK))
    return Table(joined, _offsets(sizes), b"".join(chunks), _offsets(map(len, chunks)))


def _offsets(sizes: Iterable[int]) -> bytes:
    return array("I", accumulate(sizes, initial=0)).tobytes()


class Facts(Struct, array_like=True, omit_defaults=True, gc=False):
    definition_table: Table = field(default_factory=Table)
    term_table: Table = field(default_factory=Table)
    imports: list[Import] = []
    package: str = ""
    condition: str = ""  # under which the file is built, such as Go's build constraint
    problem: str = ""  # PARTLY_PARSED, or why the file was left out

    @property
    def definitions(self) -> list[Definition]:
        return self.definition_table.all_rows(unpack_definitions)


PARTLY_PARSED = "partly parsed"
LEFT_OUT = "left out"  # not a name in any language; the store finds such files under it
IMPORTED = "/@"  # before each word in the name of an imported module or namespace
KEYWORD = "/="  # before a keyword or a mapping's key, and before each part of an `a__b`
QUOTED = '"'  # before a word in a string literal, or anywhere in a partly parsed file

_encode = msgpack.Encoder().encode
unpack_facts = msgpack.Decoder(Facts).decode
unpack_terms = msgpack.Decoder(list[Term]).decode
unpack_definitions = msgpack.Decoder(list[Definition]).decode


class Packed(Struct, array_like=True):
    """Facts as bytes, with the names under which the store must find them."""

    facts: bytes
    defined: list[str]
    mentioned: list[str]
    symbols: int = 0
    problem: str = ""


def left_out(reason: str) -> Packed:
    return Packed(msgpack.encode(Facts(problem=reason)), [], [LEFT_OUT], problem=reason)
