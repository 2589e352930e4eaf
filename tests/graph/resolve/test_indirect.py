"""Uses that reach a definition through a value, a generated member or another name."""

import pytest

from support.fixtures import check, places, project

PROJECT = """
    //- ops.c
    struct ops { const char *name; int (*read)(void); int (*write)(void); };
    int disk_read(void) { return 0; }
    int net_write(void) { return 0; }
    int late_read(void) { return 0; }
    int first_step(void) { return 0; }
    struct ops disk = { .read = disk_read };
    struct ops all[] = { { "net", 0, &net_write } };
    int (*steps[])(void) = { first_step };
    void set(struct ops *o) { o->read = late_read; }
    int get(struct ops *o) { return o->read(); }
    int put(int i) { return all[i].write(); }
    int step(int i) { return steps[i](); }
    //- go.mod
    module m
    //- a.go
    package m
    import "os"
    type Node interface { os.FileInfo; Path() string }
    type File struct{ os.FileInfo }
    func (f *File) Path() string { return "" }
    func (f *File) Sys() any { return nil }
    type Other struct{ os.FileInfo }
    func (o Other) Sys() any { return nil }
    func Use(n Node) any { return n.Sys() }
    type Job struct{ Run func() }
    func sweep() {}
    func tidy() {}
    var job = Job{Run: sweep}
    var jobs = map[string]func(){"tidy": tidy}
    func Work(j Job) { j.Run() }
    func Named(k string) { jobs[k]() }
    //- Pipe.java
    interface Channel extends java.io.Closeable {}
    class Pipe implements Channel { public void close() {} }
    class Door { public void close() {} void shut(Channel c) { c.close(); } }
    //- Load.kt
    class LoadUser { operator fun invoke(id: Int) = id }
    class Vm(val load: LoadUser) { fun a() = load(1) }
    fun b(load: LoadUser) = load(2)
    //- Far.kt
    fun c(vm: Vm) = vm.load(3)
    //- hooks.py
    class Retry:
        def __call__(self): ...
    def on_open(): ...
    def wrapped(): ...
    HOOKS = {"open": on_open}
    LATER = [print(wrapped)]
    def fire(kind, retry: Retry):
        hook = HOOKS.get(kind)
        hook()
        HOOKS["open"]()
        LATER[0]()
        retry()
    //- keys.ts
    interface Plugin { start: () => void }
    function boot() {}
    const plugin: Plugin = { start: boot }
    function load(p: Plugin) { p.start() }
    //- lib.rs
    struct Table { open: fn() }
    fn open_disk() {}
    const DISK: Table = Table { open: open_disk };
    fn mount(t: &Table) { (t.open)() }
"""
CALLS = {
    "disk_read": ["ops.c:10"],
    "late_read": ["ops.c:10"],
    "net_write": ["ops.c:11"],
    "first_step": ["ops.c:12"],
    "File.Sys": ["a.go:9"],
    "Other.Sys": [],
    "sweep": ["a.go:15"],
    "tidy": ["a.go:16"],
    "Pipe.close": ["Pipe.java:3"],
    "Door.close": [],
    "LoadUser.invoke": ["Far.kt:1", "Load.kt:2", "Load.kt:3"],
    "on_open": ["hooks.py:10", "hooks.py:9"],
    "wrapped": [],
    "Retry.__call__": ["hooks.py:12"],
    "boot": ["keys.ts:4"],
    "open_disk": ["lib.rs:4"],
}


def test_calls_that_do_not_name_their_function():
    with project(PROJECT) as graph:
        answers = {name: graph.callers(name).callers for name in CALLS}
    calls = {name: [use for use in uses if use.kind == "call"] for name, uses in answers.items()}
    assert {name: sorted(places(uses)) for name, uses in calls.items()} == CALLS
    assert [(use.confidence, use.via) for use in calls["disk_read"]] == [("inferred", "ops.read")]


CASES = {
    "type aliases": """
        #- a.py
        from typing import Annotated
        class User:
            def save(self): ...
        class Decoy:
            def save(self): ...
        Current = Annotated[User, "Decoy"]
        Users = list[User]
        Maybe = User | None
        def run(user: Current, users: Users, maybe: Maybe):
            user.save()  #-> a.py:User.save
            users[0].save()  #-> a.py:User.save
            maybe.save()  #-> a.py:User.save
    """,
    "lazy imports": """
        //- Orders.tsx
        export default function Orders() {}
        export function Row() {}
        //- pages.tsx
        export const Page = lazy(() => import("./Orders"))
        const Line = dynamic(() => import("./Orders").then((m) => m.Row), { ssr: false })
        const a = <Line />  //-> Orders.tsx:Row
        const routes = [{ component: () => import("./Orders") }]  //-> default=~Orders.tsx:Orders
        import("./Orders").then(({ Row }) => {
          Row()  //-> Orders.tsx:Row
        })
        //- App.tsx
        import { Page } from "./pages"
        const b = <Page />  //-> Orders.tsx:Orders
    """,
    "stores": """
        //- stores.ts
        import { create } from "zustand"
        import { persist } from "zustand/middleware"
        import { defineStore } from "pinia"
        interface Bag { drop(): void }
        export const useCart = create(persist((set) => ({ empty: () => set({}) })))
        export const useBag = create<Bag>()((set) => ({ drop() {} }))
        export const useUser = defineStore("user", { state: () => ({}), actions: { leave() {} } })
        export const useTheme = defineStore("theme", () => { function flip() {} return { flip } })
        //- use.ts
        import { useCart, useBag, useUser, useTheme } from "./stores"
        useCart((s) => s.empty)  //-> empty=stores.ts:5
        useCart.getState().empty()  //-> stores.ts:5
        useBag().drop()  //-> stores.ts:Bag.drop
        useUser().leave()  //-> stores.ts:7
        useTheme().flip()  //-> stores.ts:8
    """,
    "Svelte's blocks": """
        //- line.ts
        export class Line { label() {} }
        export class Decoy { label() {} }
        //- L.svelte
        <script lang="ts">
          import { writable } from "svelte/store"
          import { Line, Decoy } from "./line"
          let lines: Line[] = [], line: Decoy, later: Promise<Line>
          const chosen = writable<Line[]>([])
        </script>
        {#each lines as line, at (at)}
          {@const same = line}
          {same.label()}  //-> line.ts:Line.label
        {/each}
        {line.label()}  //-> line.ts:Decoy.label
        {#each $chosen as one}{one.label()}{/each}  //-> label=line.ts:Line.label, chosen=L.svelte:5
        {#await later}{:then got}{got.label()}{/await}  //-> label=line.ts:Line.label
        {#snippet row(of: Line)}{of.label()}{/snippet}  //-> label=line.ts:Line.label
    """,
    "functions that a macro defines": """
        //- m.h
        #define COMMAND(n) int n(void)
        #define PREFIXED(n) int cmd_##n(void)
        //- a.c
        #include "m.h"
        COMMAND(reboot) { return 0; }
        PREFIXED(strlen) { return 0; }
        int main(void) {
          reboot();  //-> a.c:reboot
          strlen("");  //-> external
        }
    """,
    "Rust's attributes, and `use` in edition 2015": """
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        mod conf;
        mod util { pub fn port() {} pub fn serialize() {} }
        //- src/conf.rs
        mod util { pub fn port() {} }
        use util::port;
        fn parse() {}
        struct Conf {
            #[serde(default = "port", rename = "parse")]  //-> port=src/lib.rs:util.port
            #[serde(with = "crate::util")]  //-> serialize=src/lib.rs:util.serialize
            #[arg(value_parser = parse)]  //-> parse=src/conf.rs:parse
            number: u16,
        }
    """,
    "builders, delegates and named varargs": """
        //- Address.java
        @lombok.Builder class Address { String city; List<String> tags; void print() {} }
        class Decoy {
          void print() {
            Address.builder().city("x")  //-> city=Address.java:Address.city
              .tag("y")  //-> tag=Address.java:Address.tags
              .build().print();  //-> print=Address.java:Address.print
          }
        }
        //- U.kt
        fun pay(vararg coins: Int) {}
        fun pay(note: String) {}
        class U {
            val home by inject<Address>()
            fun a() = home.print()  //-> Address.java:Address.print
            fun b(all: IntArray) = pay(coins = all)  //-> U.kt:1
        }
    """,
    "a property with the name of its type": """
        //- Pen.cs
        class Color { public static Color Red; public void Fade() {} }
        class Pen {
          Color Color { get; set; }
          void Sum(string text) {}
          void Sum(params int[] parts) {}
          void Use(int[] all) {
            var red = Color.Red;  //-> Color=Pen.cs:1
            Color.Fade();  //-> Color=Pen.cs:3
            Sum(parts: all);  //-> Pen.cs:5
          }
        }
    """,
    "key paths": """
        //- a.swift
        struct User { var name: String }
        struct Decoy { var name: String }
        func sort(by key: KeyPath<User, String>) {}
        func run(users: [User]) {
            users.map(\\.name)  //-> name=a.swift:User.name
            sort(by: \\.name)  //-> name=a.swift:User.name
            let path = \\Decoy.name  //-> name=a.swift:Decoy.name
        }
    """,
    "package aliases": """
        //- package.json
        { "workspaces": ["money"], "dependencies": { "cash": "npm:@acme/money@^1" } }
        //- money/package.json
        { "name": "@acme/money" }
        //- money/index.js
        export function pay() {}
        //- a.js
        import { pay } from "cash"
        pay()  //-> money/index.js:pay
    """,
    "Go without go.mod": """
        //- yaml.go
        package yaml
        func Load() {}
        //- util/util.go
        package util
        func Trim() {}
        //- cmd/main.go
        package main
        import ("gopkg.in/yaml.v2"; "gopkg.in/yaml.v2/util"; other "github.com/some/one/util")
        func main() {
            yaml.Load()  //-> yaml.go:Load
            util.Trim()  //-> util/util.go:Trim
            other.Trim()  //-> external
        }
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_a_use_is_followed_through(name):
    check(CASES[name])
