from support.frameworks import check_changes, check_keys, routes_of

USERS = """
    //- Cargo.toml
    [package]
    name = "shop"
    //- src/main.rs
    use axum::{routing::{any, get}, Router};
    mod users;
    fn health(router: Router) -> Router { router.route("/up", any(|| async {})) }
    fn app(trie: Trie) -> Router {
        let mut api = Router::new().nest("/users", users::router().layer(guard()));
        api = api.merge(health(Router::new()));
        trie.route("/decoy", get(app));
        Router::new().nest("/api", api).with_state(1)
    }
    //- src/users.rs
    use axum::routing::{get, post};
    pub fn router() -> axum::Router {
        axum::Router::new().route("/", post(save)).route("/{id}", get(show).put(save))
    }
    async fn show() {}
    async fn save() {}
    //- tests/users.rs
    use axum::http::{Method, Request};
    fn requests(id: u32) {
        Request::builder().uri(format!("/api/users/{id}")).body(());    //=> src/users.rs:show
        Request::builder().method(Method::POST).uri("/api/users");      //=> src/users.rs:save
        Request::put(&format!("/api/{}/{}", "users", id + 1));          //=> src/users.rs:save
        axum_test::TestServer::new(1).unwrap().get("/api/up");          //=> ANY /api/up
    }
"""


def test_routers_are_nested_and_merged():
    assert routes_of(USERS) == [
        "ANY /api/up health",
        "POST /api/users save",
        "GET /api/users/{id} show",
        "PUT /api/users/{id} save",
    ]


def test_requests_reach_their_handlers():
    check_keys(USERS)


def test_a_dropped_method_breaks_its_request():
    check_changes(USERS, ("get(show).put(save) => get(show)", "removed tests/users.rs:5"))
