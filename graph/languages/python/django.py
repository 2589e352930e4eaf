"""How Django gets to run an application's code, for test selection."""

from ..common.conventions import Application

MODEL_METHODS = (
    r"a?(save|delete|refresh_from_db)|save_base|(full_)?clean\w*|validate_\w+|natural_key|from_db"
    r"|get_(absolute_url|\w+_display|deferred_fields|constraints|(next|previous)_\w+)|check"
    r"|serializable_value|prepare_database_save|\w+_error_message|_(do|get|perform|save|check)_\w+"
)

VIEW_METHODS = r"get|post|put|patch|delete|head|options|trace|as_view|setup|dispatch\w*|http_\w+"

DJANGO = Application(
    requests=(
        *("request_?factory", "live_?server", "webtest", "django_app", "httprequest"),
        *("wsgi", "asgi", r"rf\b(?<!\wrf)", r"resolve\((?<!\wresolve\()"),
        r"client(?!\.(session|cookies|force_|log(in|out)|credentials))",
    ),
    no_request=r"\s*((from \S+ )?import (?!.*(Client|Factory) as )|class \w*Client\("
    r"|[\w.]*client\w* *[:=])",
    url_argument=r"(?:[cC]lient\w*(?:\(\))?\.(?:get|post|put|patch|delete|head|options|trace)\("
    r"|\bassertRedirects\([^,()]*,|\bresolve\((?=\w))\s*(?:path=|expected_url=)?",
    own_url=r"""(?:f?["'](?!\{|%s)|reverse(?:_lazy)?\()""",
    follows_links=r"follow\w*=(?!False)|(?i:webtest|django_app|live_?server)|\.generic\("
    r"|\b(?!\w*client)\w+ = \w*Client\(|getattr\([\w.]*client|= [\w.]*client\.(get|post)\n",
    request_settings=r"(?m)^(MIDDLEWARE|REST_FRAMEWORK|handler\d+)\b.*\n((?![a-zA-Z]).*\n)*"
    r"""|context_processors["']\s*:[^\]]*""",
    route_table="urlpatterns",
    not_routes=r"register_converter",
    commands=r"(?:^|/)management/commands/([a-zA-Z]\w*)\.py$",
    command_runners=r"(call_command|load_command_class|execute_from_command_line)\(\s*[^\s\"')]"
    r"|get_commands\(",
    runner_commands=("test", "migrate", "check", "flush", "loaddata", "createcachetable"),
    migrations=r"/migrations/\d\w+\.py$",
    template_helpers=r"filter|simple_tag|simple_block_tag|inclusion_tag|tag",
    template_helper_files=r"(^|/)templatetags/",
    template_helper_use=r"(?:\||\{%%-?\s*(?:filter\s+)?)\s*%s\b",
    admin_bases=r"\w*Admin(Mixin)?|\w*Inline|SimpleListFilter",
    admin_word="admin",
    admin_mount="admin.site.urls",
)
