"""How code in C# is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="name",
    test_name=r"Tests?/.*[a-z0-9]Tests?\.cs$",
    ecosystems=("nuget",),
    set_up_files=r"Directory\.\w+\.(props|targets)|global\.json|.*\.(slnx?|runsettings)",
    scanners=("Type.GetType(", "Assembly.Load", "Activator.CreateInstance("),
    containers=(
        *("WebApplicationFactory", "TestServer", "DistributedApplicationTesting", "AlbaHost"),
        *("GetTypes(", "GetExportedTypes(", "DefinedTypes", "FromAssembl", "AssemblyTypes("),
        *("AddControllers", "AddMvc", "AddRazorPages"),
        *("AddMediatR", "AddAutoMapper", "Reqnroll"),
    ),
    processes=("Process.Start", "ProcessStartInfo"),
    is_compiled=True,
    build_only_files=r".*\.slnx?",
    plain_decorators="Obsolete",
    hooks=r"Deconstruct|Get(Async)?Enumerator|GetAwaiter|Dispose(Async)?|ShouldSerialize\w+",
    lookups=r"Get(Method|Property|Field|Type)\(|InvokeMember\(",
)
