"""How each family of languages loads code and names its tests.

A marker is a piece of text, and not a resolved name, so it also counts where the resolver is lost.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from ...indexer.languages import LANGUAGES, language_of


class Conventions(NamedTuple):
    # Besides an import, what makes one file load another: nothing, the mention of a name that it
    # defines, or being in its folder or project.
    linked_by: Literal["import", "name", "folder", "project"]
    test_name: str  # a pattern for the paths that a runner takes for tests
    ecosystems: tuple[str, ...] = ()  # of its manifests

    # Markers of code that loads modules whose names it works out, such as plug-ins.
    scanners: tuple[str, ...] = ()
    # Markers of a framework that loads any file of the project, once this code starts it.
    containers: tuple[str, ...] = ()
    # Markers of the same, where the framework starts before every test.
    applications: tuple[str, ...] = ()
    # Markers of a test that starts another process.
    processes: tuple[str, ...] = ()
    # Markers of code that another language calls.
    bindings: tuple[str, ...] = ()
    # Markers of a module that reads its own names, or gives them out, by reflection.
    reflection: tuple[str, ...] = ()

    package_file: str = ""  # it is loaded before any file below it
    main_guard: str = ""  # opens a block that runs only in a program, and not on import
    imports_are_values: bool = False  # an import can be passed on without being given a name
    has_backticks: bool = False  # around strings
    names_need_package: bool = False  # a file in another package has to spell the package
    reopens_types: bool = False  # a file may open a type only to define another inside it
    has_implicit_interfaces: bool = False  # a library may call any public method
    is_compiled: bool = False  # nothing loads a source by listing its folder
    is_native: bool = False  # tests in other languages often stand for its own


# Markers of a test that talks to a running program, which may be in any language and project.
BROWSERS = ("playwright", "selenium", "puppeteer", "webdriver", "cy.visit(", "testcafe", "capybara")
LOCAL_SERVERS = ("//localhost", "//127.0.0.1", "//0.0.0.0")

_CLASS_TEST = r"[a-z0-9](Tests?|TestCase|Spec|IT)\.\w+$"

CONVENTIONS = {
    "python": Conventions(
        "import",
        r"(^|/)(test_[^/]*|[^/]*_(tests?|spec))\.py$",
        ("pypi",),
        scanners=(
            *("import_module(", "__import__(", "iter_modules(", "walk_packages(", "find_modules("),
            *("spec_from_file_location(", "SourceFileLoader(", "run_path(", "run_module("),
            *("import_string(", "resolve_name(", "autodiscover", "config.scan("),
        ),
        applications=("INSTALLED_APPS =", "INSTALLED_APPS=", "INSTALLED_APPS +", "INSTALLED_APPS:"),
        processes=(
            *("subprocess.", "from subprocess ", "subprocess as ", "create_subprocess_"),
            *("sys.executable", "os.system(", "os.popen(", "os.exec", "os.spawn", "pexpect."),
            *("runpytest", "script_runner", "xprocess", "plumbum", "runpy.", "from runpy "),
        ),
        reflection=("globals()", "locals()", "vars()", "modules[__name__]", "eval(", "exec("),
        package_file="__init__.py",
        main_guard="if __name__ ==",
    ),
    "typescript": Conventions(
        "import",
        r"[._-](test|spec|cy|e2e)\.[cm]?[jt]sx?$",
        ("npm",),
        scanners=("require(", "import(", "import.meta.glob", "require.context(", "autoload"),
        applications=("defineNuxtConfig", "AutoImport(", "new Ignitor(", "ember/application"),
        processes=("child_process", "execa", "cross-spawn", "Bun.spawn", "Deno.Command"),
        reflection=("exports[", "eval("),
        imports_are_values=True,
        has_backticks=True,
    ),
    "go": Conventions(
        "folder",
        r"_test\.go$",
        ("go",),
        processes=("exec.Command", "os.StartProcess", "testscript.", "gexec."),
        bindings=("//export ",),
        has_implicit_interfaces=True,
        has_backticks=True,
        is_compiled=True,
    ),
    "rust": Conventions(
        "project",
        r"(^|/)tests/([^/]+|[^/]+/main)\.rs$",
        ("cargo",),
        processes=("Command::new", "cargo_bin", "CARGO_BIN_EXE"),
        bindings=("pyo3", "napi", "wasm_bindgen", "no_mangle", "uniffi", "magnus", "neon::"),
        is_native=True,
        is_compiled=True,
    ),
    "jvm": Conventions(
        "name",
        rf"(^|/)\w*[tT]est\w*/.*{_CLASS_TEST}",
        ("maven",),
        scanners=("Class.forName(", "loadClass(", "ServiceLoader.load", "Reflections("),
        containers=(
            *("springframework.boot.test", "springframework.test.context", "SpringApplication"),
            *("@SpringBootTest", "@WebMvcTest", "@DataJpaTest", "@ContextConfiguration"),
            *("runApplication", "ComponentScan", "ApplicationContext(", "quarkus.test"),
            *("micronaut.test", "arquillian", "dropwizard.testing", "jersey.test", "robolectric"),
            *("HiltAndroidTest", "cucumber", "archunit", "ClassGraph", "EntityManagerFactory("),
        ),
        processes=("ProcessBuilder", "getRuntime().exec", "GradleRunner"),
        names_need_package=True,
        is_compiled=True,
    ),
    "csharp": Conventions(
        "name",
        r"Tests?/.*[a-z0-9]Tests?\.cs$",
        ("nuget",),
        scanners=("Type.GetType(", "Assembly.Load", "Activator.CreateInstance("),
        containers=(
            *("WebApplicationFactory", "TestServer", "DistributedApplicationTesting", "AlbaHost"),
            *("GetTypes(", "GetExportedTypes(", "DefinedTypes", "FromAssembl", "AssemblyTypes("),
            *(
                "AddControllers",
                "AddMvc",
                "AddRazorPages",
                "AddMediatR",
                "AddAutoMapper",
                "Reqnroll",
            ),
        ),
        processes=("Process.Start", "ProcessStartInfo"),
        is_compiled=True,
    ),
    "php": Conventions(
        "name",
        r"(Test|Cest)\.php$",
        ("composer",),
        scanners=("new $", "ReflectionClass(", "require $", "require_once $", "include $"),
        containers=("KernelTestCase", "WebTestCase", "ApiTestCase", "Orchestra\\Testbench"),
        applications=("Application::configure", "new Illuminate\\Foundation\\Application"),
        processes=("proc_open(", "shell_exec(", " exec(", "passthru(", "new Process("),
    ),
    "ruby": Conventions(
        "name",
        r"(_(test|spec)|(^|/)test/(.*/)?test_[^/]*)\.rb$",
        ("gem",),
        scanners=("const_get", "constantize", "Dir[", "Dir.glob", "Zeitwerk", "eager_load"),
        applications=("Rails::Application", "Rails::Engine", "Hanami::App"),
        processes=("Open3", "system(", "spawn(", "IO.popen", "%x", "aruba"),
        reopens_types=True,
    ),
    "swift": Conventions(
        "name",
        rf"Tests/.*{_CLASS_TEST}",
        scanners=("NSClassFromString(",),
        containers=("XCUIApplication",),
        processes=("Process()",),
        is_compiled=True,
    ),
    "c": Conventions(
        "name",
        r"([_-](unit)?tests?|(^|/)test[_-][^/]*)\.(c|cc|cpp|cxx)$",
        scanners=("dlopen(", "LoadLibrary"),
        processes=("popen(", "system(", "execv", "execl", "posix_spawn"),
        bindings=("Python.h", "pybind11", "nanobind", "napi", "node.h", "jni.h", "ruby.h"),
        is_native=True,
        is_compiled=True,
    ),
}


@lru_cache(2**16)
def family_of(path: str) -> str:
    """Empty for a file that is no source."""
    language = language_of(path)
    return LANGUAGES[language].family if language else ""


def links_by_import(path: str) -> bool:
    family = family_of(path)
    return bool(family) and CONVENTIONS[family].linked_by == "import"
