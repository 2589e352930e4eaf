"""What each language forbids. Languages that resolve alike can differ here, as TypeScript does."""

import builtins
from typing import Literal, NamedTuple

from ..resolve.files import File


class Dialect(NamedTuple):
    dynamic: bool = False  # any code can give an object a member, so a subclass may supply it
    compiled: bool = True  # a missing name fails the build, so no test can expect it
    arity: Literal["exact", "at least", "any"] = "exact"  # of the arguments that a call must pass
    # Who may use a PRIVATE definition that still resolves. "anyone" if it is only a convention.
    private_to: Literal["anyone", "file", "subtree"] = "file"
    catch_alls: tuple[str, ...] = ()  # definitions that answer for any missing name
    # Words that show a file to make up names as it runs: for its module, and for a type in it.
    name_makers: tuple[str, ...] = ()
    member_makers: tuple[str, ...] = ()
    ignores_case: bool = False
    macros: bool = False  # a name that is passed to a macro may be defined by it
    # Names that need no import: built-ins, and those that a project defines until the system does.
    system_names: str = ""
    lists_names: bool = False  # any other bare name is defined or imported by its module
    # Whether an override must say so, or only tends to in files where others do.
    marks_overrides: Literal["always", "often", "never"] = "never"
    shared_imports: bool = False  # what one file imports can give names to others
    extends_all: bool = False  # the standard library gives members to types that never ask
    extensible: bool = False  # a library can give methods to the repository's types
    copies: bool = False  # every class can be constructed from another of its kind
    hides_members: bool = False  # an import, or a lambda's own receiver, can take a bare name
    inherits_constructors: bool = False  # even when it has some of its own
    open_fields: bool = False  # writing to a field makes it, though methods are fixed
    hash_as_keywords: bool = False  # a last argument may stand for the keywords
    # When a call must be awaited: always, to run at all, only for its result, or by its caller.
    awaiting: Literal["always", "to run", "for the result", "implied"] = "for the result"
    awaits_anything: bool = False  # awaiting a plain value is no error
    # When a type must implement its abstract members: always, in one block for each contract,
    # once it is constructed, where it is used as the interface, or never.
    implements: Literal["always", "in blocks", "constructed", "used", "never"] = "always"
    cycles: bool = False  # a cycle of imports is worth a word


_PYTHON = "|".join(dir(builtins)) + (
    r"|exit|quit|help|_|N?_?n?gettext|unicode|long|unichr|xrange|basestring"
    r"|raw_input|reload|reduce|cmp|file|execfile|buffer|intern|reveal_type|display|get_ipython"
)
_GO = "copy|delete|close|recover|print(ln)?|min|max|clear|complex|real|imag"
_LIBC = r"(str|mem)[a-z]+|v?[sfa]?n?printf|\w+_t|bool|true|false|inline|__\w+"
_RUBY = (
    r"(ClosedQueue|Frozen|Key|Argument|Type|Range|Name|NoMethod|NotImplemented|Load|IO|EOF|Index"
    r"|Runtime|Standard|Thread|Encoding|Syntax|Security)Error|StopIteration|(Sized)?Queue|Mutex"
    r"|Monitor|Thread|Fiber|Set|Data|Time|File|Dir|IO|Process|Signal|Random|Encoding|Enumerator"
    r"|Method|BasicObject|Rational|Complex|Warning"
)
_WEB = (
    r"fetch|crypto|Buffer|Promise|Proxy|Symbol|(Weak)?(Map|Set)|URL\w*|Re(quest|sponse)\w*|Headers"
    r"|Blob|File|FormData|Event\w*|Text(En|De)coder|\w+Stream|Abort\w+|atob|btoa|performance"
    r"|structuredClone|Awaited|Omit|NoInfer|process|console|globalThis|describe|it|test|expect"
    r"|__dirname|__filename|require|global|window|self"
)

_TYPESCRIPT = Dialect(
    compiled=False,
    catch_alls=("[]()",),
    system_names=_WEB,
    awaits_anything=True,
    cycles=True,
)
_JAVASCRIPT = _TYPESCRIPT._replace(
    dynamic=True,
    arity="any",
    private_to="anyone",
    implements="never",
    member_makers=("defineProperty", "defineProperties", "assign", "Proxy"),
)
_C = Dialect(
    marks_overrides="often",
    macros=True,
    system_names=_LIBC,
    shared_imports=True,
    copies=True,
    implements="constructed",
)

_DIALECTS = {
    "python": Dialect(
        system_names=_PYTHON,
        lists_names=True,
        compiled=False,
        dynamic=True,
        private_to="anyone",
        catch_alls=("__getattr__", "__getattribute__", "__path__"),
        name_makers=("globals", "vars", "locals", "exec", "modules"),
        member_makers=("setattr", "__setattr__", "__dict__", "locals"),
        awaiting="to run",
        implements="constructed",
        cycles=True,
    ),
    "go": Dialect(
        system_names=_GO, lists_names=True, private_to="anyone", implements="used", cycles=True
    ),
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "javascript": _JAVASCRIPT,
    "java": Dialect(marks_overrides="often"),
    "kotlin": Dialect(
        extensible=True, hides_members=True, marks_overrides="always", awaiting="implied"
    ),
    "csharp": Dialect(extensible=True, marks_overrides="always", shared_imports=True),
    "rust": Dialect(
        extensible=True,
        implements="in blocks",
        private_to="subtree",
        macros=True,
        awaiting="to run",
        extends_all=True,
    ),
    "swift": Dialect(
        extends_all=True,
        extensible=True,
        inherits_constructors=True,
        shared_imports=True,
        system_names="Result",
        awaiting="always",
        awaits_anything=True,
    ),
    "c": _C,
    "cpp": _C,
    "ruby": Dialect(
        extends_all=True,
        system_names=_RUBY,
        hash_as_keywords=True,
        compiled=False,
        dynamic=True,
        catch_alls=("method_missing", "const_missing"),
        name_makers=("const_set",),
        member_makers=("define_method", "class_eval", "module_eval", "const_set", "instance_eval"),
        macros=True,
        shared_imports=True,
        implements="never",
    ),
    "php": Dialect(
        compiled=False,
        open_fields=True,
        arity="at least",
        catch_alls=("__call", "__callStatic", "__get", "__set"),
        name_makers=("class_alias", "eval"),
        ignores_case=True,
        system_names=r"(str|mb|array)_\w+",
    ),
}


def dialect_of(file: File) -> Dialect:
    """A language that is not listed, such as a script inside markup, is taken to be lenient."""
    return _DIALECTS.get(file.language, _JAVASCRIPT)
