"""What finding and selecting tests needs to know about a family of languages.

A marker is a piece of text, and not a resolved name, so it also counts where the resolver is lost.
A pattern is a regular expression. An empty one matches nothing.
"""

from collections.abc import Container, Mapping
from typing import Literal, NamedTuple

CLASS_TEST = r"[a-z0-9](Tests?|TestCase|Spec|IT)\.\w+$"  # a file that is named after its test class


class Fixtures(NamedTuple):
    """Functions that the test runner calls for the tests that name them."""

    decorator: str
    shared_file: str  # what it defines is handed to all the tests below it
    used_by_plugins: str  # a pattern for the names that plug-ins ask for
    special_options: str  # a pattern for the options that make one run under another name, or none


class Application(NamedTuple):
    """How a framework that loads all of a project decides which of its code to run."""

    requests: tuple[str, ...]  # patterns, in lower case, for test code that may send a request
    no_request: str  # for such a line that only prepares a client, under a name that says so
    # Its test client requests only the URL that it is given. These are patterns too.
    url_argument: str  # for a call that requests a URL, up to that argument
    own_url: str  # for the start of an expression that spells a URL or a route's name
    follows_links: str  # for test code that makes it follow redirects, or that hides the client
    request_settings: str  # for the lines of a setting that names code which only requests run
    route_table: str  # the variable that makes a file a table of routes
    not_routes: str  # a pattern for the lines of such a file that register something else
    commands: str  # for the path of a command; its group is the command's name
    command_runners: str  # for code that runs a command by a computed name
    runner_commands: tuple[str, ...]  # the test runner runs these
    migrations: str  # a pattern for the paths of code that gets models without their methods
    template_helpers: str  # a pattern for the decorators that make a function one
    template_helper_files: str
    template_helper_use: str  # with %s for its name
    admin_bases: str  # a pattern for the bases of the classes that only the admin site runs
    admin_word: str  # the usual first part of its URLs, and their namespace
    admin_mount: str


class Conventions(NamedTuple):
    # Besides an import, what makes one file load another: nothing, the mention of a name that it
    # defines, or being in its folder or project.
    linked_by: Literal["import", "name", "folder", "project"]

    # Tests

    test_name: str  # a pattern for the paths that a runner takes for tests
    test_case: str = "[tT]est"  # a pattern for the start of a test function's name
    test_calls: tuple[str, ...] = ("it", "test", "describe")  # functions that declare a test
    test_name_setting: str = ""  # the runner's setting that lists patterns for further test files
    fixtures: Fixtures | None = None

    # Projects and their settings

    ecosystems: tuple[str, ...] = ()  # of its manifests
    project_file: str = ""  # a manifest that is of no ecosystem
    set_up_files: str = ""  # a pattern for the names of files that are read before any test
    build_only_files: str = ""  # a pattern for those of them that name code without loading it
    # By a file's name, the settings that name code which the tests load. Each is the keys on the
    # way to a value, joined by slashes. For a script, it is the word from which its text counts.
    settings_keys: Mapping[str, tuple[str, ...]] = {}
    settings_from: Mapping[str, str] = {}

    # Files and modules

    package_file: str = ""  # it is loaded before any file below it
    folder_modules: tuple[str, ...] = ()  # stems of the files that an import of a folder means
    standard_modules: Container[str] = ()
    module_separator: str = "."  # between a module and a name in it
    declaration_endings: tuple[str, ...] = ()  # of files that only declare what others define
    component_endings: tuple[str, ...] = ()  # of files that are one component, used by its name
    output_endings: tuple[str, ...] = ()  # of the files that are built from sources, without a dot
    platform_suffixes: tuple[str, ...] = ()  # such as the `ios` of `a.ios.ts`
    main_guard: str = ""  # opens a block that runs only in a program, and not on import

    # Markers of code that loads or runs other code without naming it

    scanners: tuple[str, ...] = ()  # it loads modules whose names it works out, such as plug-ins
    containers: tuple[str, ...] = ()  # it starts a framework that loads any file of the project
    applications: tuple[str, ...] = ()  # the same, where the framework starts before every test
    application: Application | None = None  # what is known about that framework
    route_walks: str = ""  # a pattern for a test that goes through all routes, or follows links
    processes: tuple[str, ...] = ()  # a test that starts another process
    bindings: tuple[str, ...] = ()  # code that another language calls
    reflection: tuple[str, ...] = ()  # a module that reads its own names, or gives them out

    # Patterns for calls that do not spell a definition's name

    hooks: str = ""  # the methods that the language or its standard library calls by their name
    lookups: str = ""  # code that finds a definition by a name that it is given
    own_lookups: str = ""  # the same, among its own members and with no fixed text in the name

    # Patterns that tell whether a definition may be handed to a framework

    plain_decorators: str = ""  # they only wrap or describe a definition
    plain_bases: str = ""  # outside bases that keep no list of their subclasses
    # Outside decorators and bases whose code may run it, but only for those who use it.
    wrapping_decorators: str = ""
    passive_bases: str = ""
    # By an outside base's name, the methods that outside code calls. Of other bases it may be any.
    base_methods: Mapping[str, str] = {}
    protocol_methods: str = ""  # what libraries call on any object that they are given
    subclass_hook: str = ""  # code with which a class learns of its subclasses

    # Traits

    imports_are_values: bool = False  # an import can be passed on without being given a name
    has_backticks: bool = False  # around strings
    names_need_package: bool = False  # a file in another package has to spell the package
    reopens_types: bool = False  # a file may open a type only to define another inside it
    has_implicit_interfaces: bool = False  # a library may call any public method
    has_impl_blocks: bool = False  # an interface's methods stand in a block of their own
    pastes_tokens: bool = False  # a macro can join its arguments into a name
    is_compiled: bool = False  # nothing loads a source by listing its folder
    is_native: bool = False  # tests in other languages often stand for its own
