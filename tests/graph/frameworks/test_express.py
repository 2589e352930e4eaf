from support.frameworks import check_changes, check_keys, routes_of

USERS = """
    //- server/app.js
    const express = require("express");
    const admin = require("./admin");
    const app = express().use(express.json());
    app.use("/api/users", logged, require("./users"));
    require("./health")(app);
    admin.prefix = "/admin";
    admin.register({ app });
    app.get("port");
    app.get(/^\\/old/, () => {});
    new Map().get("/decoy", () => {});
    function logged() {}
    module.exports = app;
    //- server/users.js
    const { Router } = require("express");
    const router = Router();
    function update() {}
    function list() {}
    router.route("/").get(list).post(() => {});
    router.put("/:id", guard(), safely(update));
    router.get("/:id/repos/:page?", () => {});
    module.exports = router;
    //- server/health.js
    module.exports = (app) => app.all(["/up", "/ready"], () => {});
    //- server/admin.js
    exports.prefix = "";
    exports.register = (env) => {
      env.app.delete(`${exports.prefix}/cache`, () => {});
    };
    //- client/http.js
    import axios from "axios";
    export default axios.create({ baseURL: "/api" });
    export const forge = axios.create({ baseURL: "https://forge.example.com/api" });
    export function api(path, method = "GET") {
      return fetch("/api" + path, { method });
    }
    //- client/profile.js
    import http, { api, forge } from "./http.js";
    http.put("/users/" + user.id);                    //=> server/users.js:update
    http({ url: "/users", method: "post" });          //=> POST /api/users
    forge.put("/users/7");                            //=> nothing
    api("/users");                                    //=> server/users.js:list
    api("/users/7", "PUT");                           //=> server/users.js:update
    //- test/users.test.js
    const request = require("supertest");
    request(require("../server/app")).get("/api/users/7/repos"); //=> GET /api/users/{id}/repos
"""


def test_routers_are_followed_through_modules_chains_and_parameters():
    assert routes_of(USERS) == [
        "DELETE /admin/cache register",
        "GET /api/users list",
        "POST /api/users 5",
        "PUT /api/users/{id} update",
        "GET /api/users/{id}/repos 7",
        "GET /api/users/{id}/repos/{page} 7",
        "ANY /ready exports",
        "ANY /up exports",
    ]


def test_a_request_has_the_base_of_its_client_or_wrapper():
    check_keys(USERS)


def test_another_method_breaks_the_requests():
    check_changes(
        USERS,
        ("router.put( => router.patch(", "removed client/profile.js:2 client/profile.js:6"),
        ('"/:id", guard => "/:user", guard', ""),
        ('api("/users"); => api("/people");', "[unknown-provider] client/profile.js:5"),
        (
            'baseURL: "/api" => baseURL: "/v2"',
            "[unknown-provider] client/profile.js:2 client/profile.js:3",
        ),
    )
