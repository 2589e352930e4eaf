from support.frameworks import check_changes, check_keys, routes_of

SHOP = """
    #- app/main.py
    from fastapi import FastAPI
    from app import orders
    from app.settings import settings
    def create_app() -> FastAPI:
        app = FastAPI()
        for router in (orders.router,):
            app.include_router(router, prefix=settings.API)
        return app
    app = create_app()
    @app.api_route("/health", methods=["GET", "POST"])
    def health(): ...
    #- app/settings.py
    class Settings:
        API: str = "/api/v1"
    settings = Settings()
    #- app/orders.py
    from fastapi import APIRouter as Base
    class Router(Base): ...
    router = Router(prefix="/orders")
    @router.get("/{order_id}")
    def show(order_id: int): ...
    @router.get("/new")
    def blank(): ...
    def cancel(order_id): ...
    router.add_api_route("/{order_id:int}", cancel, methods=["DELETE"])
    cache = {}
    @cache.get("/decoy")
    def decoy(): ...
    #- web/api.ts
    const API = "/api/v1";
    export const load = (id: number) => fetch(`${API}/orders/${id}?full=1`); //=> app/orders.py:show
    fetch(API + "/orders/new");                              //=> app/orders.py:blank
    fetch(`${API}/orders/7`, { method: "DELETE" });          //=> app/orders.py:cancel
    fetch("https://example.com/api/v1/orders/7");            //=> nothing
    fetch(`${process.env.HOST}/orders/new`);                 //=> ~app/orders.py:blank
    #- tests/test_orders.py
    from fastapi.testclient import TestClient
    from app.main import app
    def test_show():
        with TestClient(app) as client:
            client.get("/api/v1/orders/%s" % 7)  #=> app/orders.py:show
            client.put("/health")                #=> nothing
"""


def test_routes_have_the_prefixes_of_their_routers_and_mounts():
    assert routes_of(SHOP) == [
        "GET /api/v1/orders/new blank",
        "DELETE /api/v1/orders/{order_id} cancel",
        "GET /api/v1/orders/{order_id} show",
        "GET /health health",
        "POST /health health",
    ]


def test_a_url_leads_to_its_handler():
    check_keys(SHOP)


def test_a_route_that_is_gone_breaks_the_requests_for_it():
    check_changes(
        SHOP,
        (
            'str = "/api/v1" => str = "/api/v2"',
            "removed tests/test_orders.py:5 web/api.ts:2; "
            "removed web/api.ts:3; removed web/api.ts:4",
        ),
        ('["DELETE"] => ["PATCH"]', "removed web/api.ts:4"),
        (
            'get("/new") => get("/blank")',
            "[computed-key] web/api.ts:6; [other-provider] web/api.ts:3",
        ),
        ('get("/{order_id}") => get("/{number}")', "[old-parameter] app/orders.py:5"),
        ("def show( => def read(", ""),
    )
