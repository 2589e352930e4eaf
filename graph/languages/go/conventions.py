"""How code in Go is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="folder",
    test_name=r"_test\.go$",
    ecosystems=("go",),
    set_up_files=r"go\.(sum|work)",
    processes=("exec.Command", "os.StartProcess", "testscript.", "gexec."),
    bindings=("//export ",),
    has_implicit_interfaces=True,
    has_backticks=True,
    is_compiled=True,
    test_case=r"[tT]est|(Benchmark|Example|Fuzz)([A-Z_]|$)",
    hooks=r"String|GoString|Error|Unwrap|Is|As|Format|(Unm|M)arshal[A-Z]\w*|Gob(En|De)code|Scan"
    r"|Value|LogValue|ServeHTTP|RoundTrip|Read|Write|Close|Seek|Len|Less|Swap|Push|Pop",
    lookups=r"(Method|Field)ByName\(",
)
