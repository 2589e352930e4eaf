"""How code in Python is loaded, and how its tests are found."""

import sys

from ..common.conventions import Conventions, Fixtures
from .django import DJANGO, MODEL_METHODS, VIEW_METHODS

_INI_KEYS = ("pytest", "tool:pytest", "testenv/setenv", "options.entry_points")
_PYTEST_FIXTURES = Fixtures(
    decorator="fixture",
    shared_file="conftest.py",
    # pytest-flask's `client` asks for `app`, for one.
    used_by_plugins=r"app|loop|base_url|\w+_(config|options|args|settings|setup)"
    r"|(django|event_loop|anyio|celery|vcr|browser|docker|alembic|qapp|mock)\w*",
    special_options=r"\b(autouse|name) *=",
)

CONVENTIONS = Conventions(
    linked_by="import",
    test_name=r"(^|/)(test_[^/]*|[^/]*_(tests?|spec))\.py$",
    test_name_setting="python_files",
    ecosystems=("pypi",),
    set_up_files=(
        r"conftest\.py|manage\.py|runtests\.py|sitecustomize\.py|\.?pytest\.(ini|toml)"
        r"|tox\.ini|noxfile\.py|(uv|poetry|pdm)\.lock|Pipfile(\.lock)?|\.python-version"
    ),
    scanners=(
        *("import_module(", "__import__(", "iter_modules(", "walk_packages(", "find_modules("),
        *("spec_from_file_location(", "SourceFileLoader(", "run_path(", "run_module("),
        *("import_string(", "resolve_name(", "autodiscover", "config.scan("),
    ),
    applications=("INSTALLED_APPS =", "INSTALLED_APPS=", "INSTALLED_APPS +", "INSTALLED_APPS:"),
    route_walks=r"get_resolver|url_?patterns|\._registry|url_map|\.routes\b|schemathesis|\.click\("
    r"""|\.submit\(|\.(get|post|open)\([^()]*(\[|\.get\()["'](href|action|src)["']""",
    application=DJANGO,
    processes=(
        *("subprocess.", "from subprocess ", "subprocess as ", "create_subprocess_"),
        *("sys.executable", "os.system(", "os.popen(", "os.exec", "os.spawn", "pexpect."),
        *("runpytest", "script_runner", "xprocess", "plumbum", "runpy.", "from runpy "),
    ),
    reflection=("globals()", "locals()", "vars()", "modules[__name__]", "eval(", "exec("),
    package_file="__init__.py",
    main_guard="if __name__ ==",
    standard_modules=sys.stdlib_module_names,
    folder_modules=("__init__",),
    declaration_endings=(".pyi",),
    settings_keys={
        **dict.fromkeys(("pytest.toml", ".pytest.toml"), ("pytest",)),
        "pyproject.toml": (
            "tool/pytest",
            "tool/pytest_env",
            "project/entry-points",
            "tool/poetry/plugins",
        ),
        **dict.fromkeys(("setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini"), _INI_KEYS),
    },
    settings_from={"setup.py": "entry_points"},
    build_only_files=r"noxfile\.py",
    plain_decorators=r"dataclass(_transform)?|define|frozen|(lru_)?cache|\w*property"
    r"|\w*contextmanager"
    r"|wraps|final|total_ordering|overload|runtime_checkable|unique|no_type_check"
    r"|(static|class|abstract)method|[sgd]e(t|le)ter",
    plain_bases=r"ABC|Generic|Protocol|object|dict|list|tuple|set|str|int|float|bytes",
    wrapping_decorators=r"(login|permission|staff_member)_required|user_passes_test|csrf_\w+"
    r"|login_not_required|(ensure|requires)_csrf_\w+|require_(GET|POST|safe|http_methods)"
    r"|never_cache|cache_(control|page)|vary_on_\w+|xframe_options_\w+|sensitive_\w+|gzip_page"
    r"|method_decorator|atomic|non_atomic_requests|stringfilter|deconstructible|display"
    r"|api_view|action|\w+_classes|extend_schema(_view|_field|_serializer)?|swagger_auto_schema"
    r"|(shared_|db_)?task|retry|update_wrapper|patch|(override|modify)_settings",
    passive_bases=r"\w*(Form|FormSet|Serializer|View|ViewSet|Mixin|Field|Widget|Input|Validator)"
    r"|\w*(Paginator|Pagination|Permission|Authentication|Throttle|Renderer|Parser|Backend)"
    r"|\w*(Middleware|Storage|Formatter|Handler|Filter|FilterSet|Encoder|Decoder|TestCase)"
    r"|Feed|QuerySet|Manager|BaseModel|BaseSettings|TypedDict|Node|\w*IO(Base|Wrapper)?",
    base_methods={"Model": MODEL_METHODS, "View": VIEW_METHODS},
    protocol_methods=r"read\w*|write\w*|flush|close|open|seek\w*|tell|fileno|isatty|truncate|detach"
    r"|get|keys|items|values|update|copy|append|add|pop|send|throw|encode|decode|format|filter"
    r"|emit|handle|run|start|stop|join|acquire|release|render|match|search|sub|default|json"
    r"|(get|is|has)_(id|active|authenticated|anonymous|perms?)|(find|load|create|exec)_(spec|module)",
    subclass_hook=r"__init_subclass__|__subclasses__|metaclass=(?!(abc\.)?ABCMeta)",
    fixtures=_PYTEST_FIXTURES,
    lookups=r"getattr\(|(attrgetter|methodcaller)\(|(globals|locals|vars)\(.*\)|__dict__|eval\(",
    own_lookups=r"getattr\((self|cls|\w+\.modules\[__name__\]), *[a-z_][\w.]*[,)(\[]"
    r"|globals\(\)(\[|\.get\()[a-z_][\w.]*[\]),]",
)
