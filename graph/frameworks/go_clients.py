"""The requests that Go's net/http, httptest and Resty send."""

from ..bindings.routes import ROUTE
from ..bindings.rules import Alias, Computes, Consumes, argument, own_name

VERBS = "Get,Post,Put,Patch,Delete,Head,Options"

_SERVER = "net/http/httptest.Server"
_RESTY, _REQUEST = "resty.Client", "resty.Request"
_SETTERS = "Body,Result,Error,Header,Headers,Context,AuthToken,BasicAuth,FormData"

RULES = (
    Computes(
        f"net/http.Method{{{VERBS},Trace,Connect}}",
        lambda constant: [constant.name.removeprefix("Method").upper()],
        is_called=False,
    ),
    Alias("net/http/httptest.New{,TLS,Unstarted}Server", _SERVER),
    Computes(f"{_SERVER}.URL", lambda field: ["http://localhost"], is_called=False),
    Alias(f"net/http.DefaultClient {_SERVER}.Client", "net/http.Client"),
    Consumes(
        ROUTE,
        "net/http{,.Client}.{Get,Head,Post,PostForm}",
        key=argument(0),
        method=lambda call: [call.name.removesuffix("Form")],
    ),
    Consumes(ROUTE, "net/http{,/httptest}.NewRequest", key=argument(1), method=argument(0)),
    Consumes(
        ROUTE, "net/http{,/httptest}.NewRequestWithContext", key=argument(2), method=argument(1)
    ),
    Alias("github.com/go-resty/resty/v2 resty.dev/v3", "resty"),
    Alias("resty.New", _RESTY),
    Alias(f"{_RESTY}.R {_REQUEST}.Set{{{_SETTERS},{{Query,Path}}Param{{,s}}}}", _REQUEST),
    Consumes(ROUTE, f"{_REQUEST}.{{{VERBS}}}", key=argument(0), method=own_name),
)
