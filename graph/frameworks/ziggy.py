"""Ziggy, which gives JavaScript the `route()` of Laravel."""

from ..bindings.routes import ROUTE_NAME
from ..bindings.rules import Consumes, argument

RULES = (Consumes(ROUTE_NAME, "route window.route ziggy-js.route", key=argument(0)),)
