"""The registry of frameworks. Importing this loads none of them.

A framework is a line in FRAMEWORKS, and a module of that name whose RULES are made of the classes
in `graph/bindings/rules.py`. docs/adding-a-framework.md has an example.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from ...indexer.facts import IMPORTED
from ..resolve.files import Codebase
from ..resolve.memo import remembered

if TYPE_CHECKING:
    from ..bindings.rules import Rule


class Needs(NamedTuple):
    """What shows that a repository may use a framework. With no such sign, any may."""

    families: str  # of languages, separated by spaces; "" for all
    imports: str = ""  # one of these words is in the name of an imported module
    words: str = ""  # or a source uses one of these names
    paths: str = ""  # or this pattern is found in a path
    handlers: str = ""  # the names of methods that it runs, though nothing marks them
    is_client: bool = False  # it only sends requests or folds values, so alone it binds nothing
    # If it makes up types: the calls that give one though their receiver is no model or query,
    # and the declared types that stand for one.
    typed_calls: str | None = None
    reopened: str = ""  # its base classes that an application may add to, and so seem to define


ENV_FILES = r"(^|/)(\.?env(\.[\w-]+)?\.(example|sample|template|dist)(\.\w+)?|example\.env)$"
OPENAPI_FILES = (
    r"(?i)(open-?api|swagger|api[-_.]?(docs?|spec)|(^|/)(api|spec)(?=\.)).*\.(ya?ml|json)$"
)
TRANSLATION_FILES = (
    r"(^|/)(locales?|i18n|l10n|translations?|langs?|messages)/(.*/)?[^/]*\.(json|ya?ml)$"
    r"|(^|/)lang/.*\.php$|(^|/)messages[^/]*\.properties$"
)
DJANGO_COMMANDS = r"(^|/)management/commands/[^_/][^/]*\.py$"
LARAVEL_ROUTES = r"(^|/)routes/(web|api)\.php$"
ASP_NET = "WebApplication MapGet MapPost MapGroup ControllerBase"  # A web project needs no `using`.

FRAMEWORKS = {
    "python_strings": Needs("python", is_client=True),
    "fastapi": Needs("python", imports="fastapi starlette"),
    "flask": Needs("python", imports="flask quart"),
    "django_urls": Needs("python", imports="django"),
    "rest_framework": Needs("python", imports="rest_framework"),
    "httpx": Needs("python", is_client=True),
    "requests": Needs("python", is_client=True),
    "express": Needs("typescript", imports="express"),
    "nestjs": Needs("typescript", imports="nestjs"),
    "fastify": Needs("typescript", imports="fastify"),
    "hono": Needs("typescript", imports="hono"),
    "nextjs": Needs(
        "typescript",
        imports="next",
        paths=r"(^|/)(next\.config\.\w+|app/(.*/)?(route|page)\.[jt]sx?)$|(^|/)pages/api/",
    ),
    "trpc": Needs("typescript", imports="trpc"),
    "net_http": Needs("go", words="HandleFunc NewServeMux ServeMux ListenAndServe"),
    "go_groups": Needs("go", imports="gin labstack"),
    "chi": Needs("go", imports="chi"),
    "gorilla": Needs("go", imports="gorilla"),
    "axum": Needs("rust", words="axum"),
    "openapi": Needs("", paths=OPENAPI_FILES),
    "go_strings": Needs("go", is_client=True),
    "go_clients": Needs("go", is_client=True),
    "rust_clients": Needs("rust", is_client=True),
    "angular_http": Needs("typescript", imports="angular", is_client=True),
    "generated_clients": Needs("python typescript", is_client=True),
    "axios": Needs("typescript", is_client=True),
    "supertest": Needs("typescript", is_client=True),
    "any_client": Needs("python typescript", is_client=True),
    "fetch": Needs("typescript", is_client=True),
    "rails_routes": Needs("ruby", paths=r"(^|/)config/routes\.rb$"),
    "spring_routes": Needs("jvm", imports="springframework"),
    "spring_clients": Needs("jvm", imports="springframework"),
    "laravel_routes": Needs("php", imports="Illuminate", paths=LARAVEL_ROUTES),
    "laravel_clients": Needs("php", imports="Illuminate", paths=LARAVEL_ROUTES),
    "ziggy": Needs("typescript", paths=LARAVEL_ROUTES, is_client=True),
    "aspnet_controllers": Needs("csharp", imports="AspNetCore Mvc", words=ASP_NET),
    "aspnet_endpoints": Needs("csharp", imports="AspNetCore Mvc", words=f"{ASP_NET} HttpClient"),
    "grpc": Needs("", paths=r"\.proto$"),
    "graphql": Needs(
        "", imports="graphql apollo ariadne graphene strawberry", paths=r"\.(graphqls?|gql)$"
    ),
    "celery": Needs("python", imports="celery"),
    "django_commands": Needs("python", paths=DJANGO_COMMANDS),
    "django_signals": Needs("python", imports="dispatch"),
    "ruby_jobs": Needs("ruby", paths=r"(^|/)(jobs|workers|sidekiq|mailers)/", handlers="perform"),
    "laravel_jobs": Needs("php", paths=r"(^|/)(Jobs|Listeners)/", handlers="handle"),
    "spring_events": Needs("jvm", imports="springframework"),
    "node_events": Needs(
        "typescript", imports="events eventemitter2 eventemitter3 emitter mitt bullmq"
    ),
    "brokers": Needs(
        "python typescript jvm go",
        imports="kafka aiokafka confluent_kafka kafkajs "
        "nats amqplib pika redis ioredis microservices",
    ),
    # Templates and components
    "jinja": Needs("python", paths=r"(^|/)(templates?|jinja2)/"),
    "action_view": Needs("ruby", paths=r"(^|/)app/views/"),
    "blade": Needs("php", paths=r"(^|/)resources/views/"),
    "thymeleaf": Needs("jvm", paths=r"(resources/templates|WEB-INF)/.*\.html$"),
    "razor": Needs("csharp", paths=r"\.(cshtml|razor)$"),
    "angular_templates": Needs("typescript", imports="angular"),
    "props": Needs("typescript", imports="react preact", paths=r"\.([jt]sx|vue)$"),
    "socket_io": Needs("typescript", imports="socket websockets"),
    # Data and settings
    "django_models": Needs(
        "python",
        imports="django",
        typed_calls="ForeignKey OneToOneField ManyToManyField get_object_or_404 "
        "aget_object_or_404 get_list_or_404 get_queryset filter exclude QuerySet get_user_model",
    ),
    "django_fields": Needs("python", imports="django"),
    "django_classes": Needs("python", imports="django"),
    "django_settings": Needs("python", imports="django"),
    "sqlalchemy": Needs(
        "python",
        imports="sqlalchemy flask_sqlalchemy",
        typed_calls="query select update delete insert execute scalars scalar get get_or_404",
    ),
    "python_fields": Needs("python", imports="dataclasses pydantic"),
    "dotted_paths": Needs(
        "python",
        imports="mock unittest pytest django uvicorn",
        paths=r"(^|/)(pyproject\.toml|setup\.(py|cfg))$",
    ),
    "pytest": Needs("python", imports="pytest pytest_asyncio"),
    "junit": Needs("jvm", words="MethodSource"),
    "prisma": Needs(
        "typescript",
        paths=r"\.prisma$",
        typed_calls="findUnique findUniqueOrThrow findFirst findFirstOrThrow findMany create "
        "update upsert delete createManyAndReturn updateManyAndReturn",
    ),
    "active_record": Needs(
        "ruby", paths=r"(^|/)app/models/", typed_calls="", reopened="ActiveRecord.Base"
    ),
    "rails_schema": Needs("ruby", paths=r"(^|/)db/(\w*schema\.rb|migrate/)"),
    "eloquent": Needs(
        "php",
        words="Eloquent Model Authenticatable",
        typed_calls="BelongsTo HasOne MorphOne HasMany BelongsToMany MorphMany MorphToMany "
        "HasManyThrough Builder Collection",
    ),
    "laravel_container": Needs(
        "php", words="app resolve App", is_client=True, typed_calls="app resolve make makeWith"
    ),
    "spring_data": Needs("jvm", imports="springframework", typed_calls=""),
    "sql": Needs(
        "",
        imports="sqlite3 psycopg psycopg2 pg django sqlalchemy",
        paths=r"\.sql$|/schema\.rb$|^database/migrations/",
    ),
    "sql_routines": Needs("", paths=r"\.sql$"),
    "environment": Needs("", paths=ENV_FILES),
    "t3_env": Needs("typescript", words="createEnv"),
    "translations": Needs("typescript ruby php jvm", paths=TRANSLATION_FILES),
    "app_settings": Needs(
        "jvm php", paths=r"(^|/)(application[\w-]*\.(properties|ya?ml)|[cC]onfig/app\.php)$"
    ),
}


@remembered
def frameworks_in(codebase: Codebase, family: str) -> list[str]:
    """Those that the codebase's files of one family may use. No file is parsed for this."""
    return [name for name, needs in FRAMEWORKS.items() if is_used(needs, codebase, family)]


def binds_keys(codebase: Codebase, family: str = "") -> bool:
    """Whether it may use more than clients: in one family, or in any."""
    families = [family] if family else codebase.families
    used = (name for each in families for name in frameworks_in(codebase, each) or ())
    return any(not FRAMEWORKS[name].is_client for name in used)


def is_handler_name(name: str) -> bool:
    return any(name in needs.handlers.split() for needs in FRAMEWORKS.values())


def is_used(needs: Needs, codebase: Codebase, family: str) -> bool:
    snapshot = codebase.snapshot
    if needs.families and family not in needs.families.split():
        return False
    if needs.paths and codebase.paths_matching(needs.paths):
        return True
    words = [*[IMPORTED + word for word in needs.imports.split()], *needs.words.split()]
    return any(map(snapshot.may_mention, words)) or not (words or needs.paths)


def rules_in(codebase: Codebase, family: str) -> "list[Rule]":
    modules = [
        import_module(f"{__name__}.{name}") for name in frameworks_in(codebase, family) or ()
    ]
    return [rule for module in modules for rule in module.RULES]
