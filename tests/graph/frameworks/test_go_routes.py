from support.fixtures import places, project
from support.frameworks import check_changes, check_keys, routes_of

SERVERS = """
    //- go.mod
    module shop
    //- std/server.go
    package std
    import "net/http"
    type Files struct{}
    func (f Files) ServeHTTP() {}
    func show() {}
    func list() http.HandlerFunc { return func() {} }
    func logged(next http.Handler) http.Handler { return http.HandlerFunc(func() {}) }
    func api() http.Handler {
        mux := http.NewServeMux()
        mux.HandleFunc("GET /orders/{id}", show)
        mux.Handle(http.MethodPost+" /orders/{$}", list())
        return logged(mux)
    }
    func main() {
        http.Handle("/v1/", http.StripPrefix("/v1", api()))
        http.Handle("example.com/files/", Files{})
    }
    //- std/server_test.go
    package std
    import ("fmt"; "net/http"; "net/http/httptest")
    func send(method, path string) { httptest.NewRequest(method, path, nil) }
    func TestOrders() {
        server := httptest.NewServer(nil)
        http.Get(fmt.Sprintf("%s/v1/orders/%d", server.URL, 7))  //=> std/server.go:show
        http.NewRequest(http.MethodPost, "/v1/orders/", nil)     //=> std/server.go:list
        send("GET", "/v1/orders/7")                              //=> std/server.go:show
        http.Get("https://example.org/v1/orders/7")              //=> nothing
        send("GET", "/gin/items/7")                              //=> gin/server.go:item
    }
    //- gin/server.go
    package gin
    import "github.com/gin-gonic/gin"
    type Server struct { engine *gin.Engine; admin *gin.RouterGroup; cache Cache }
    func New(engine *gin.Engine) *Server {
        items(engine.Group("/gin").Group("items"))
        return &Server{engine: engine, admin: engine.Group("/gin/admin")}
    }
    func items(group gin.IRouter) { group.Use(guard).GET("/:id", guard, item) }
    func (s *Server) routes() {
        s.admin.Handle("PURGE", "", s.purge)
        s.engine.Static("/gin/assets", "public")
        s.cache.GET("/decoy", item)
    }
    func (s *Server) purge() {}
    func item() {}
    func guard() {}
    //- echo/server.go
    package echo
    import "github.com/labstack/echo/v4"
    func main() { echo.New().Group("/echo").PUT("/:id", save, guard) }
    func save() {}
    func guard() {}
    //- chi/server.go
    package chi
    import "github.com/go-chi/chi/v5"
    func main() {
        r := chi.NewRouter()
        r.Route("/chi", func(r chi.Router) {
            r.Group(func(r chi.Router) { r.With(nil).Get("/", index) })
            r.Route("/{id:[0-9]+}", article)
            r.Mount("/admin", &Admin{Handler: admin()})
        })
    }
    type Admin struct { http.Handler }
    func article(r chi.Router) { r.Method("delete", "/", index) }
    func admin() chi.Router { r := chi.NewRouter(); r.Post("/reset", index); return r }
    func index() {}
    //- mux/server.go
    package mux
    import ("net/http"; "github.com/gorilla/mux")
    func main() {
        r := mux.NewRouter().PathPrefix("/mux").Subrouter()
        r.HandleFunc("/{sign:[+-]?}a", page).Name("a").Methods(http.MethodGet, "PUT")
        r.Methods("POST").Path("/b").HandlerFunc(web(page, level))
    }
    func page(r *http.Request) {}
    func level() {}
"""


def test_routes_have_the_prefixes_of_their_groups():
    assert routes_of(SERVERS) == [
        "GET /chi index",
        "POST /chi/admin/reset index",
        "DELETE /chi/{id} index",
        "PUT /echo/{id} save",
        "ANY /files/{path} Files.ServeHTTP",
        "PURGE /gin/admin Server.purge",
        "GET /gin/assets/{path} Server.routes",
        "GET /gin/items/{id} item",
        "GET /mux/a page",
        "PUT /mux/a page",
        "POST /mux/b page",
        "GET /mux/{sign}a page",
        "PUT /mux/{sign}a page",
        "POST /v1/orders/ list",
        "GET /v1/orders/{id} show",
    ]


def test_requests_reach_their_handlers():
    check_keys(SERVERS)


def test_another_method_breaks_the_requests():
    check_changes(
        SERVERS,
        ('"GET /orders => "PUT /orders', "removed std/server_test.go:6 std/server_test.go:8"),
        ('Group("items") => Group("goods")', "removed std/server_test.go:10"),
        ("/orders/{id} => /orders/{order}", ""),
    )


def test_a_group_that_a_test_passes_in_adds_no_route():
    assert routes_of("""
        //- go.mod
        module shop
        //- main.go
        package main
        import "github.com/gin-gonic/gin"
        func main() { register(gin.New().Group("/api/users")) }
        func register(group *gin.RouterGroup) { group.POST("/login", login) }
        func login() {}
        //- main_test.go
        package main
        import "github.com/gin-gonic/gin"
        func TestLogin() { register(gin.New().Group("/users")) }
    """) == ["POST /api/users/login login"]


def test_a_route_below_a_configurable_root_is_one_route():
    files = {
        "go.mod": "module shop\n",
        "main.go": """package main
import ("net/http"; "os")
var Root = "/"
func orders(w http.ResponseWriter, r *http.Request) {}
func main() {
    Root = os.Getenv("ROOT")
    if len(os.Args) > 1 { Root = os.Args[1] + "/" }
    http.HandleFunc("PUT "+Root+"api/orders", orders)
}
""",
        "web.js": 'fetch("/shop/api/orders", { method: "PUT" });\n',
    }
    with project(files) as graph:
        assert [each.label for each in graph.routes().routes] == ["PUT /api/orders"]
        assert places(graph.callers("PUT /api/orders").callers) == ["web.js:1"]
