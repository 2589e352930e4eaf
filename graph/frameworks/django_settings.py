"""`django.conf.settings.NAME` reads a name of the project's settings module."""

from collections.abc import Iterator

from ...indexer.facts import QUOTED, READ, TOP, WRITE
from ..bindings.expressions import Expression
from ..bindings.model import Consumer
from ..bindings.names import HAS_DEFAULT, LIBRARY_DEFAULT, NameKind, Word, keys, strings
from ..bindings.rules import ConsumesWith
from ..bindings.tracing import Tracer
from ..languages import checks_for
from ..languages.common.checks import word_set
from ..languages.common.exemptions import DYNAMIC_NAMES, Exemption
from ..resolve import members
from ..resolve.files import Codebase, File, Node
from ..resolve.memo import remembered
from ..resolve.values import Module, nodes_of
from .dotted_paths import SETTINGS_FILE

_SETTINGS = "django.conf.settings"
_VARIABLE = "DJANGO_SETTINGS_MODULE"
# Those of `django.conf.global_settings`.
_DEFAULTS = word_set(
    """
    ABSOLUTE_URL_OVERRIDES ADMINS ALLOWED_HOSTS APPEND_SLASH AUTHENTICATION_BACKENDS
    AUTH_PASSWORD_VALIDATORS AUTH_USER_MODEL CACHES CACHE_MIDDLEWARE_ALIAS
    CACHE_MIDDLEWARE_KEY_PREFIX CACHE_MIDDLEWARE_SECONDS CSRF_COOKIE_AGE CSRF_COOKIE_DOMAIN
    CSRF_COOKIE_HTTPONLY CSRF_COOKIE_NAME CSRF_COOKIE_PATH CSRF_COOKIE_SAMESITE CSRF_COOKIE_SECURE
    CSRF_FAILURE_VIEW CSRF_HEADER_NAME CSRF_TRUSTED_ORIGINS CSRF_USE_SESSIONS DATABASES
    DATABASE_ROUTERS DATA_UPLOAD_MAX_MEMORY_SIZE DATA_UPLOAD_MAX_NUMBER_FIELDS
    DATA_UPLOAD_MAX_NUMBER_FILES DATETIME_FORMAT DATETIME_INPUT_FORMATS DATE_FORMAT
    DATE_INPUT_FORMATS DEBUG DEBUG_PROPAGATE_EXCEPTIONS DECIMAL_SEPARATOR DEFAULT_AUTO_FIELD
    DEFAULT_CHARSET DEFAULT_EXCEPTION_REPORTER DEFAULT_EXCEPTION_REPORTER_FILTER DEFAULT_FROM_EMAIL
    DEFAULT_INDEX_TABLESPACE DEFAULT_TABLESPACE DISALLOWED_USER_AGENTS EMAIL_BACKEND EMAIL_HOST
    EMAIL_HOST_PASSWORD EMAIL_HOST_USER EMAIL_PORT EMAIL_SSL_CERTFILE EMAIL_SSL_KEYFILE
    EMAIL_SUBJECT_PREFIX EMAIL_TIMEOUT EMAIL_USE_LOCALTIME EMAIL_USE_SSL EMAIL_USE_TLS
    FILE_UPLOAD_DIRECTORY_PERMISSIONS FILE_UPLOAD_HANDLERS FILE_UPLOAD_MAX_MEMORY_SIZE
    FILE_UPLOAD_PERMISSIONS FILE_UPLOAD_TEMP_DIR FIRST_DAY_OF_WEEK FIXTURE_DIRS FORCE_SCRIPT_NAME
    FORMAT_MODULE_PATH FORMS_URLFIELD_ASSUME_HTTPS FORM_RENDERER IGNORABLE_404_URLS INSTALLED_APPS
    INTERNAL_IPS LANGUAGES LANGUAGES_BIDI LANGUAGE_CODE LANGUAGE_COOKIE_AGE LANGUAGE_COOKIE_DOMAIN
    LANGUAGE_COOKIE_HTTPONLY LANGUAGE_COOKIE_NAME LANGUAGE_COOKIE_PATH LANGUAGE_COOKIE_SAMESITE
    LANGUAGE_COOKIE_SECURE LOCALE_PATHS LOGGING LOGGING_CONFIG LOGIN_REDIRECT_URL LOGIN_URL
    LOGOUT_REDIRECT_URL MANAGERS MEDIA_ROOT MEDIA_URL MESSAGE_STORAGE MIDDLEWARE MIGRATION_MODULES
    MONTH_DAY_FORMAT NUMBER_GROUPING PASSWORD_HASHERS PASSWORD_RESET_TIMEOUT PREPEND_WWW SECRET_KEY
    SECRET_KEY_FALLBACKS SECURE_CONTENT_TYPE_NOSNIFF SECURE_CROSS_ORIGIN_OPENER_POLICY
    SECURE_HSTS_INCLUDE_SUBDOMAINS SECURE_HSTS_PRELOAD SECURE_HSTS_SECONDS SECURE_PROXY_SSL_HEADER
    SECURE_REDIRECT_EXEMPT SECURE_REFERRER_POLICY SECURE_SSL_HOST SECURE_SSL_REDIRECT SERVER_EMAIL
    SESSION_CACHE_ALIAS SESSION_COOKIE_AGE SESSION_COOKIE_DOMAIN SESSION_COOKIE_HTTPONLY
    SESSION_COOKIE_NAME SESSION_COOKIE_PATH SESSION_COOKIE_SAMESITE SESSION_COOKIE_SECURE
    SESSION_ENGINE SESSION_EXPIRE_AT_BROWSER_CLOSE SESSION_FILE_PATH SESSION_SAVE_EVERY_REQUEST
    SESSION_SERIALIZER SHORT_DATETIME_FORMAT SHORT_DATE_FORMAT SIGNED_COOKIE_LEGACY_SALT_FALLBACK
    SIGNING_BACKEND SILENCED_SYSTEM_CHECKS STATICFILES_DIRS STATICFILES_FINDERS STATIC_ROOT
    STATIC_URL STORAGES TEMPLATES TEST_NON_SERIALIZED_APPS TEST_RUNNER THOUSAND_SEPARATOR
    TIME_FORMAT TIME_INPUT_FORMATS TIME_ZONE USE_I18N USE_THOUSAND_SEPARATOR USE_TZ
    USE_X_FORWARDED_HOST USE_X_FORWARDED_PORT WSGI_APPLICATION X_FRAME_OPTIONS YEAR_MONTH_FORMAT
    """
)


def _spellings(node: Node) -> list[str]:
    return [node.name] if node.name.isupper() and node.file.rules.family == "python" else []


SETTING = NameKind("config", "setting", _spellings)


@remembered
def _modules(codebase: Codebase, tracer: Tracer) -> list[File]:
    """Those that the environment variable is set to, and those that are named like one."""
    rules = codebase.rules("python")
    found = codebase.files(codebase.paths_matching(SETTINGS_FILE.pattern))
    # An application's own `settings.py` reads the project's, and is not one itself.
    found = [file for file in found if not _reads_settings(Expression(tracer, file))]
    for file in codebase.mentioning(QUOTED + _VARIABLE, rules.owns):
        for call in Expression(tracer, file).sites("setdefault"):
            name = call.argument(1).text if call.argument(0).text == _VARIABLE else None
            module = rules.modules.find(file, name) if name else None
            found += module.files if type(module) is Module else ()
    return list(dict.fromkeys(found))


def _reads_settings(top: Expression) -> bool:
    return any(
        top.part(i.term).is_a(_SETTINGS) for i in top.file.imports.get((TOP, "settings"), ())
    )


def _uses(word: Word, exemption: Exemption | None = None) -> Iterator[Consumer]:
    if not word.text.isupper():
        return
    files = _modules(word.at.file.rules.codebase, word.at.tracer) or []
    values = [members.member(Module(f.rules, (f,)), word.text, READ) for f in files]
    nodes = list(dict.fromkeys([node for value in values for node in nodes_of(value)]))
    if not word.at.file.is_test:
        nodes = [node for node in nodes if not node.file.is_test] or nodes
    if not nodes and not exemption:
        if word.text in _DEFAULTS:
            exemption = LIBRARY_DEFAULT
        elif any(values) or any(checks_for(file).module_makes_names(file) for file in files):
            exemption = DYNAMIC_NAMES
    yield from SETTING.uses(word, nodes, exemption)


def _attribute(site: Expression) -> Iterator[Consumer]:
    is_tested = any(call.argument(1).text == site.name for call in site.sites("hasattr"))
    is_set = any(each.term.role == WRITE for each in site.sites(site.name))
    return _uses(Word(site.name, site), HAS_DEFAULT if is_tested or is_set else None)


def _by_name(call: Expression) -> Iterator[Consumer]:
    words = [word for word in strings(call.argument(1)) if word.text.isupper()]
    if words and call.argument(0).is_a(_SETTINGS):
        is_needed = call.name == "getattr" and len(call.arguments) == 2
        for word in words:
            yield from _uses(word, None if is_needed else HAS_DEFAULT)


def _overridden(call: Expression) -> Iterator[Consumer]:
    for word, _ in keys(call):
        yield from _uses(word, HAS_DEFAULT)


RULES = (
    ConsumesWith(SETTING, f"{_SETTINGS}.*", _attribute),
    ConsumesWith(SETTING, "getattr hasattr", _by_name),
    ConsumesWith(SETTING, "django.test.{,utils.}override_settings", _overridden),
)
