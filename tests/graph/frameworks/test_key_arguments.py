"""A key or a component stays, and takes something else than its uses pass."""

from support.frameworks import check_changes


def test_a_django_url_takes_other_values():
    check_changes(
        """
        #- shop/urls.py
        from django.urls import include, path
        inner = [path("orders/<int:pk>", print, name="order")]
        urlpatterns = [path("<slug:shop>/", include(inner))]
        #- shop/links.py
        from django.urls import reverse
        reverse("order", args=["a", 1])
        reverse("order", kwargs={"shop": "a", "pk": 1})
        reverse("order", args=["a", *rest])
        reverse("order", kwargs=values)
        #- shop/templates/a.html
        {% url "order" shop order.pk as link %}
        """,
        (
            "<int:pk> => <int:pk>/<tab>",
            "signature shop/links.py:2 shop/links.py:3 shop/templates/a.html:1",
        ),
        ("<int:pk> => <int:number>", "signature shop/links.py:3"),
        ("orders/<int:pk> => orders", "<slug:shop>/ => <slug:shop>/<int:pk>/", ""),
    )


def test_a_sidekiq_job_gets_keywords_as_one_hash():
    check_changes(
        """
        #- app/jobs/sync_job.rb
        class SyncJob
          def perform(params); end
        end
        #- app/run.rb
        SyncJob.perform_async("id" => 1)
        SyncJob.perform_async(*rest, "id" => 1)
        """,
        ("(params) => (params, locale)", "signature app/run.rb:1"),
        ("(params) => (params, locale = nil)", ""),
    )


def test_a_trpc_input_requires_another_key():
    check_changes(
        """
        //- schemas.ts
        import { z } from "zod";
        export const bySlug = z.object({ slug: z.string() });
        //- root.ts
        import { bySlug } from "./schemas";
        import { initTRPC } from "@trpc/server";
        import { z } from "zod";
        const t = initTRPC.create();
        export const root = t.router({
          show: t.procedure.input(bySlug).query(() => {}),
          close: t.procedure.input(z.object({ id: z.string() })).mutation(() => {}),
        });
        //- page.ts
        import { createTRPCReact } from "@trpc/react-query";
        const api = createTRPCReact<Root>();
        const close = api.close.useMutation({ retry: 1 });
        close.mutate({ id: "a" });
        close.mutate({ ...rest });
        api.show.useQuery({ slug: "a" });
        api.useUtils().show.invalidate({ slug: "a" });
        """,
        ("id: z.string() => id: z.string(), why: z.string().min(1)", "signature page.ts:4"),
        ("id: z.string() => id: z.string(), why: z.string().nullish(), how: own", ""),
        ("slug: z => name: z", "signature page.ts:6"),
    )


def test_prisma_requires_a_field_or_changes_an_enum():
    check_changes(
        """
        #- schema.prisma
        enum State {
          open
          closed
        }
        model Author {
          id Int
        }
        model Post {
          state    State
          authorId Int?
          author   Author? @relation(fields: [authorId], references: [id])
        }
        #- feed.ts
        import { db, State } from "./generated";
        db.post.create({ data: { state: "open", author: { connect: { id: 1 } } } });
        db.post.create({ data: { ...rest } });
        db.post.count({ where: { state: { in: ["closed"] } } });
        const counts: Record<State, number> = { open: 0, closed: 0 };
        """,
        ("authorId Int? => authorId Int?\n  title String", "signature feed.ts:2"),
        ("authorId Int? => authorId Int\n  a String?\n  b Int @default(0)\n  c Int[]", ""),
        ("  closed\n => ", "removed feed.ts:4"),
        ("  closed\n =>   closed\n  draft\n", "[inferred-use] feed.ts:5"),
    )


def test_a_component_requires_a_prop_or_loses_a_choice():
    check_changes(
        """
        //- parts.tsx
        import { cva } from "class-variance-authority";
        type Size = "sm" | "lg";
        export function Avatar({ url }: { url: string; size?: Size }) {}
        interface CardProps { title: string }
        export function Card(props: CardProps) {}
        const styles = cva("", { variants: { tone: { red: "", green: "" } } });
        export function Badge({ tone, ...rest }) { return styles({ tone }); }
        export function Other(props: any) {}
        //- page.tsx
        import { Avatar, Badge, Card, Other } from "./parts";
        const a = <Avatar url="/" size="lg" />;
        const b = <Avatar {...given} size="sm" />;
        const c = <Card title="a">text</Card>;
        const d = <Badge tone="green" />;
        const e = <Other tone="green" />;
        """,
        (
            "{ url }: { => { url, alt }: { alt: string;",
            "type page.tsx:2; [spread-fields] page.tsx:3",
        ),
        ("{ url }: { => { url, alt }: { alt?: string;", ""),
        ("title: string => title: string; id: number", "type page.tsx:4"),
        ("title: string => title: string; children: string", ""),
        ('"sm" | "lg" => "sm" | "md"', "type page.tsx:2"),
        ('"sm" | "lg" => "sm" | OtherSizes', ""),
        ('green: "" => blue: ""', "type page.tsx:5; [same-option-name] page.tsx:6"),
    )


def test_a_handler_still_asks_for_a_parameter_that_its_route_renamed():
    check_changes(
        """
        #- app.py
        from flask import Flask
        app = Flask(__name__)
        @app.get("/bills/<int:bill_id>")
        def bill(bill_id): ...
        #- package.json
        {"dependencies": {"express": "^5.0.0"}}
        #- server.js
        const app = require("express")();
        app.get("/orders/:id", (req, res) => {
          res.send(req.params.id);
        });
        #- go.mod
        module shop
        #- main.go
        package main
        import "net/http"
        func main() { http.HandleFunc("GET /tags/{tag}", show) }
        func show(w http.ResponseWriter, r *http.Request) {
            tag := r.PathValue("tag")
            println(tag)
        }
        """,
        ("int:bill_id => int:number", "[old-parameter] app.py:4"),
        ("int:bill_id => int:number", "(bill_id) => (number)", ""),
        ("orders/:id => orders/:key", "[old-parameter] server.js:3"),
        ("{tag} => {name}", "[old-parameter] main.go:5"),
        ("{tag} => {name}", '("tag") => ("name")', ""),
    )
