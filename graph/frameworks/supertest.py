"""The requests that supertest sends."""

from ..bindings.routes import METHODS, ROUTE
from ..bindings.rules import Alias, Consumes, always, argument, own_name

RULES = (
    Alias("supertest.{agent,Agent,SuperTest,SuperAgentTest}", "supertest"),
    Consumes(ROUTE, f"supertest.{{{METHODS}}}", key=argument(0), method=own_name),
    Consumes(ROUTE, "supertest.del", key=argument(0), method=always("DELETE")),
)
