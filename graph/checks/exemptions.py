"""The exemptions that the shared checks apply, whatever the language."""

from ..languages.common.exemptions import Exemption, Risk

# The facts are incomplete.

PARTLY_PARSED_FILE = Exemption(
    "partly-parsed", "a file was only partly parsed, so the graph may be wrong here", Risk.HIGH
)
UNKNOWN_RECEIVER = Exemption(
    "unknown-receiver", "this use has its name, but the type before the dot is not known"
)
COMMON_NAME = Exemption(
    "common-name", "this use has its name, which other code may have too", Risk.LOW
)
NAME_ONLY = Exemption(
    "name-only", "this use has its name, and nothing shows what stands before the dot", Risk.LOW
)
INFERRED_USE = Exemption("inferred-use", "this use is only likely to mean it", Risk.HIGH)
SEEMS_OUTSIDE = Exemption(
    "seems-outside", "this use seems to mean outside code, but a setting or generator may lead here"
)
SYMBOLIC_LINK = Exemption("symbolic-link", "a symbolic link or a submodule may supply it")

# The code may not run.

COPIED_CODE = Exemption(
    "copied-code", "both ends are built, or taken from another project", Risk.LOW
)
TEST_DATA = Exemption("test-data", "this file looks like the input of a test", Risk.LOW)
GENERATED_FILE = Exemption("generated-file", "this file is generated", Risk.LOW)

# Something else may supply the name.

INHERITED = Exemption("inherited", "it overrode a member of a base, which runs now", Risk.LOW)
SUBCLASS = Exemption("subclass", "a subclass may have one that fits")
CATCH_ALL = Exemption("catch-all", "a catch-all such as `__getattr__` may answer for it", Risk.HIGH)
ASSIGNED_ELSEWHERE = Exemption("assigned-elsewhere", "other code assigns to that name")
MOVED_MEMBER = Exemption("moved-member", "the change adds a member of that name elsewhere")
RECEIVER_CHANGED = Exemption(
    "receiver-changed", "the value before the dot has another type now", Risk.LOW
)
OUTSIDE_MEMBER = Exemption("outside-member", "the outside type may have such a member itself")
OUTSIDE_IMPORT = Exemption("outside-import", "the name now comes from outside code", Risk.LOW)
WILDCARD_IMPORT = Exemption("wildcard-import", "a wildcard import from outside may supply it")
NEW_IMPORT = Exemption("new-import", "outside code that the change imports may supply it")
NEW_DEPENDENCY = Exemption("new-dependency", "a dependency that the change adds may supply it")
BUILT_IN = Exemption("built-in", "the language or the system has one of that name")
BACKPORT = Exemption("backport", "it stood in a namespace of the platform, which may have it now")
NAMESAKE_TYPE = Exemption("namesake-type", "the name now means the type that it had", Risk.LOW)
OTHER_CASE = Exemption("other-case", "names ignore case here", Risk.NONE)
BROKEN_IMPORT = Exemption(
    "broken-import", "it comes through an import that does not resolve", Risk.LOW
)
NAMED_IN_CHANGE = Exemption(
    "named-in-change", "the change hands its name to something that may define it"
)
BUILT_MODULE = Exemption("built-module", "a build may write that module")

OTHER_MODULE = Exemption(
    "other-module", "this use stands outside that module, unless the build joins them", Risk.HIGH
)
LINKED_ELSEWHERE = Exemption("linked-elsewhere", "a library may have one of that name", Risk.HIGH)

# The call may still work.

PASSED_AS_VALUE = Exemption("passed-as-value", "this passes it on, so its calls are not checked")
UNHANDLED_ERROR = Exemption("unhandled-error", "this call is not seen to handle that", Risk.HIGH)
SPREAD_ARGUMENTS = Exemption(
    "spread-arguments", "this call unpacks its arguments, so their number is not known"
)
ANY_ARITY = Exemption("any-arity", "this call passes too little, which the language allows")
PARAMETER_MOVED = Exemption(
    "parameter-moved", "an argument of this call now fills another parameter", Risk.HIGH
)
PARAMETER_RETYPED = Exemption(
    "parameter-retyped", "an argument of this call is not shown to have its parameter's new type"
)
RESULT_RETYPED = Exemption("result-retyped", "this use gets a result of another type", Risk.LOW)
ACCESS_CHANGED = Exemption(
    "access-changed", "it became or ceased to be static or a property", Risk.HIGH
)
OTHER_OVERLOAD = Exemption("other-overload", "an overload or a namesake may take this call")
IMPLICIT_CONSTRUCTOR = Exemption(
    "implicit-constructor", "a constructor that the source does not show may take this call"
)
OTHER_MISFITS = Exemption(
    "other-misfits", "other calls did not fit before either, so the signature may be misread"
)

# The result may still be awaited.

ALREADY_AWAITABLE = Exemption("already-awaitable", "its result was awaitable before", Risk.NONE)
UNKNOWN_RESULT = Exemption("unknown-result", "the plain form may return something to await too")
RESULT_DROPPED = Exemption("result-dropped", "this call no longer waits for it to end", Risk.LOW)
RESULT_PASSED_ON = Exemption("result-passed-on", "this call hands on what it should await")
EDITED_CALLER = Exemption("edited-caller", "this edited code is not seen to await the result")
SUSPENDING_LAMBDA = Exemption("suspending-lambda", "the lambda around this call may allow that")

# The type may still be complete.

NOT_CONSTRUCTED = Exemption("not-constructed", "no code is seen to construct this type")
NOT_USED_AS = Exemption(
    "not-used-as-interface", "no code is seen to use this type as the interface"
)
