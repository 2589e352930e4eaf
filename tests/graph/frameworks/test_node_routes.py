from support.fixtures import split
from support.frameworks import check_changes, check_keys, routes_of

NEST = """
    //- api/src/main.ts
    import { NestFactory, RouterModule } from "@nestjs/core";
    import { Module, VersioningType } from "@nestjs/common";
    import { Health, Stats } from "./cats";
    @Module({ controllers: [Stats] })
    class Admin {}
    RouterModule.register([{ path: "admin", module: Admin }]);
    const app = await NestFactory.create(Admin);
    app.setGlobalPrefix("api", { exclude: ["health"] });
    app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
    //- api/src/cats.ts
    import { Controller, Get, Post, Version, VERSION_NEUTRAL } from "@nestjs/common";
    @Controller("cats")
    export class Cats {
      @Get(":id")
      show() {}
      @Post()
      @Version("2")
      save() {}
    }
    @Controller({ path: "health", version: VERSION_NEUTRAL })
    export class Health {
      @Get()
      up() {}
    }
    @Controller()
    export class Stats {
      @Get("stats")
      all() {}
    }
    //- web/cats.ts
    import { inject } from "@angular/core";
    import { HttpClient } from "@angular/common/http";
    export class CatService {
      other = inject(HttpClient);
      constructor(private http: HttpClient) {}
      load(id) { this.http.get<Cat>(`/api/v1/cats/${id}`); }  //=> api/src/cats.ts:Cats.show
      save() { this.other.request("POST", "/v2/cats"); }      //=> ~api/src/cats.ts:Cats.save
    }
"""


def test_a_string_enum_gives_a_route_its_path():
    app = """
        //- paths.ts
        export enum Paths {
          Orders = "/orders",
        }
        //- server.ts
        import express from "express";
        import { Paths } from "./paths";
        function list() {}
        express().get(Paths.Orders, list);
        //- web.ts
        fetch("/orders");  //=> server.ts:list
    """
    check_keys(app)
    check_changes(app, ('Orders = "/orders" => Orders = "/sales"', "removed web.ts:1"))


def test_nest_adds_the_global_prefix_the_version_and_the_path_of_the_module():
    assert routes_of(NEST) == [
        "GET /api/v1/admin/stats Stats.all",
        "GET /api/v1/cats/{id} Cats.show",
        "POST /api/v2/cats Cats.save",
        "GET /health Health.up",
    ]
    check_keys(NEST)
    check_changes(
        NEST,
        ('@Get(":id") => @Get("by/:id")', "removed web/cats.ts:6"),
        (
            '@Controller("cats") => @Controller("pets")',
            "removed web/cats.ts:6; [computed-key] web/cats.ts:7",
        ),
        ('defaultVersion: "1" => defaultVersion: "3"', "removed web/cats.ts:6"),
    )


FASTIFY = """
    //- src/app.js
    import Fastify from "fastify";
    import autoload from "@fastify/autoload";
    import fp from "fastify-plugin";
    import { join } from "node:path";
    export const app = Fastify();
    function ping() {}
    app.register(async (api) => {
      api.route({ method: ["GET", "PUT"], url: "/ping", handler: ping });
      api.register(import("./users.js"), { prefix: "/users" });
    }, { prefix: "/v1" });
    app.register(fp(async (same) => same.get("/up", { handler: ping })), { prefix: "/ignored" });
    app.register(autoload, { dir: join(__dirname, "routes"), options: { prefix: "/auto" } });
    //- src/users.js
    export default async function (server, cache) {
      server.get("/:id", { schema: {} }, async () => {});
      cache.get("/decoy", () => {});
    }
    //- src/routes/tasks/index.js
    const plugin = async (server) => server.delete("/", () => {});
    export default plugin;
    //- test/app.test.js
    import { app } from "../src/app.js";
    app.inject({ method: "delete", url: "/auto/tasks" });  //=> DELETE /auto/tasks
    app.inject().put("/v1/ping");                          //=> src/app.js:ping
"""


def test_fastify_gives_each_plugin_its_prefix():
    assert routes_of(FASTIFY) == [
        "DELETE /auto/tasks plugin",
        "GET /up ping",
        "GET /v1/ping ping",
        "PUT /v1/ping ping",
        "GET /v1/users/{id} default",
    ]
    check_keys(FASTIFY)
    old, new = "src/routes/tasks/index.js", "src/routes/jobs/index.js"
    moved = {old: None, new: split(FASTIFY)[0][old]}
    check_changes(FASTIFY, (moved, "removed test/app.test.js:2"))


HONO = """
    //- server.ts
    import { Hono } from "hono";
    import { OpenAPIHono, createRoute } from "@hono/zod-openapi";
    function show() {}
    function save() {}
    const posts = new Hono().get("/:id{[0-9]+}", show).put(save).on(["POST"], "/", save);
    const route = createRoute({ method: "get", path: "/tags/{tag}" });
    export const app = new Hono().basePath("/api");
    app.route("/posts", posts).route("/", new OpenAPIHono().openapi(route, show));
    //- client.ts
    import { hc } from "hono/client";
    const client = hc("/");
    client.api.posts[":id"].$get();                   //=> server.ts:show
    const posts = client.api.posts;
    posts.$post();                                    //=> server.ts:save
    //- server.test.ts
    import { app } from "./server";
    app.request("/api/posts/7", { method: "PUT" });   //=> server.ts:save
"""


def test_hono_follows_chains_and_its_typed_client():
    assert routes_of(HONO) == [
        "POST /api/posts save",
        "GET /api/posts/{id} show",
        "PUT /api/posts/{id} save",
        "GET /api/tags/{tag} show",
    ]
    check_keys(HONO)


NEXT = """
    //- web/next.config.js
    module.exports = { basePath: "/shop" };
    //- web/src/app/(public)/items/[id]/page.tsx
    export default function Item() {}
    //- web/src/app/api/files/[[...rest]]/route.ts
    function send() {}
    export const PUT = guarded(async () => {});
    export { send as GET };
    //- web/src/app/_parts/page.tsx
    export default function Private() {}
    //- web/src/pages/api/old/index.ts
    export default function old() {}
    //- web/src/pages/_app.tsx
    export default function App() {}
    //- other/pages/about.tsx
    export default function Decoy() {}
    //- web/src/menu.ts
    import { useRouter } from "next/navigation";
    useRouter().push(`/items/${id}`);  //=> web/src/app/(public)/items/[id]/page.tsx:Item
    const { del } = useApi(); del("/old");  //=> ~web/src/pages/api/old/index.ts:old
    fetch("/shop/api/old");            //=> web/src/pages/api/old/index.ts:old
"""


def test_next_takes_routes_from_the_paths_of_files():
    assert routes_of(NEXT) == [
        "GET /shop/api/files send",
        "PUT /shop/api/files PUT",
        "GET /shop/api/files/{rest} send",
        "PUT /shop/api/files/{rest} PUT",
        "ANY /shop/api/old old",
        "GET /shop/items/{id} Item",
    ]
    check_keys(NEXT)
    check_changes(
        NEXT,
        (
            'basePath: "/shop" => basePath: "/store"',
            "removed web/src/menu.ts:4",
        ),
    )


TRPC = """
    //- server/trpc.ts
    import { initTRPC } from "@trpc/server";
    const t = initTRPC.context<Context>().create();
    export const createTRPCRouter = t.router;
    export const procedure = t.procedure;
    //- server/posts.ts
    import { createTRPCRouter, procedure } from "./trpc";
    const remove = procedure.mutation(() => {});
    export const posts = createTRPCRouter({
      byId: procedure.input(id).query(() => database.query(() => {})),
      admin: { remove },
    });
    //- server/root.ts
    import { createTRPCRouter } from "./trpc";
    import { posts } from "./posts";
    export const root = createTRPCRouter({ post: posts });
    root.createCaller({}).post.admin.remove();  //=> server/posts.ts:remove
    //- web/post.ts
    import { createTRPCReact } from "@trpc/react-query";
    const api = createTRPCReact<Root>();
    api.post.byId.useQuery(7);                  //=> server/posts.ts:posts.byId
    api.useUtils().post.byId.invalidate();      //=> server/posts.ts:posts.byId
    props.trpc.post.admin.remove.mutate();      //=> ~server/posts.ts:remove
    prisma.post.byId();                         //=> nothing
"""


def test_trpc_names_a_procedure_by_its_routers():
    assert routes_of(TRPC) == ["MUTATION post.admin.remove remove", "QUERY post.byId posts.byId"]
    check_keys(TRPC)
    expected = "removed web/post.ts:3 web/post.ts:4; [unknown-receiver] web/post.ts:6"
    check_changes(TRPC, ("byId: procedure => one: procedure", expected))
