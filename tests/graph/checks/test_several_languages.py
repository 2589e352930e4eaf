"""Kinds of sound change that several languages have, each beside a like one that breaks."""

from support.changes import check_table


def test_what_a_new_package_or_a_stub_supplies():
    check_table(
        """
        //- Clock.cs
        namespace Far.Time;
        class Clock {}
        //- Use.cs
        using Far.Time;
        class Use { Clock clock; }
        //- shop.py
        size = 1
        """,
        ({"Clock.cs": None}, "removed Use.cs:2"),
        (
            {"Clock.cs": None, "a.csproj": '<PackageReference Include="Far.Time" />\n'},
            "[new-dependency] Use.cs:2",
        ),
        (
            {"shop.pyi": "class Sized: ...\n", "api.pyi": "from shop import Sized\n"},
            "[type-stub] api.pyi:1",
        ),
    )


def test_calls_that_only_look_like_those_of_a_known_function():
    check_table(
        """
        //- Pen.kt
        class Pen(val size: Int, val tip: Int) {
            companion object {
                operator fun invoke(size: Int) = Pen(size, 0)
            }
        }
        val pen = Pen(1, 2)
        //- Args.swift
        protocol Args: Decodable { init() }
        func make(type: Args.Type) { type.init() }
        //- stream.py
        class Stream:
            def send(self, data): pass
        def test():
            Alias: TypeAlias = Stream[int]
            def run(stream: Alias): pass
        //- src/lib.rs
        trait Timer { fn reset(&self, a: u8, b: u8); }
        fn run(far: outside::Far) { far.get().inner.reset(1, 2); }
        """,
        ("Pen(1, 2) => Pen(1)", "[invoke-operator] Pen.kt:6"),
        ("Pen(1, 2) => Pen(1)", "fun invoke => fun make", "signature Pen.kt:6"),
        ("type.init() => type.init(from: decoder)", "[outside-base] Args.swift:2"),
        ("Alias): pass => Alias): stream.send(1)", "[inferred-use] stream.py:5"),
        ("Alias): pass => Alias): Stream.send(1)", "signature stream.py:5"),
        ("reset(1, 2) => reset(1)", "[unknown-receiver] src/lib.rs:2"),
    )


def test_what_node_and_an_editor_supply():
    check_table(
        """
        //- serve.js
        const __dirname = "."
        serve(__dirname)
        //- Tax.php
        <?php
        class Tax { static function rate($region) {} }
        """,
        ('const __dirname = "." => ', "[built-in] serve.js:2"),
        (
            {".phpstorm.meta.php": "<?php\nexpectedArguments(Tax::rate(), 0, 'eu');\n"},
            "[not-built] .phpstorm.meta.php:2",
        ),
    )


def test_what_goes_may_have_stood_in_for_something_outside():
    check_table(
        """
        //- getopt.h
        int flags;
        //- util.h
        int twice(int n) { return n; }
        //- main.c
        #include <getopt.h>
        #include "util.h"
        int main(void) { return twice(1); }
        //- mod.ts
        export {}
        declare global { interface FetchEvent { id: string } }
        //- app.ts
        export function run(event: FetchEvent) {}
        //- Tests.cs
        class Tests {
            void Setup(int size) {}
            class Fake : Moq.Mock { Fake() { Setup(1); } }
            class Plain { Plain() { Setup(2); } }
        }
        """,
        ({"getopt.h": None}, "[system-header] main.c:1"),
        ("int twice => static int twice", ""),
        ("interface FetchEvent { id: string } => ", "[global-declaration] app.ts:1"),
        ("void Setup(int size) {} => ", "removed Tests.cs:4; [outside-base] Tests.cs:3"),
    )


def test_what_goes_from_a_namespace_of_the_platform_may_be_a_backport():
    check_table(
        """
        //- Results.cs
        namespace Microsoft.AspNetCore.Http;
        public static class Results { public static int Ok() { return 200; } }
        //- Cart.cs
        namespace Microsoft.Shop;
        public class Cart {}
        //- Use.cs
        using static Microsoft.AspNetCore.Http.Results;
        class Use { Microsoft.Shop.Cart cart; int Run() => Microsoft.AspNetCore.Http.Results.Ok(); }
        //- Nullable.java
        package javax.annotation;
        public @interface Nullable {}
        //- Order.java
        import javax.annotation.Nullable;
        class Order {}
        //- compat.hpp
        namespace std { int to_underlying(int value) { return value; } }
        //- main.cpp
        #include "compat.hpp"
        int main() { return std::to_underlying(0); }
        """,
        ({"Results.cs": None}, "[backport] Use.cs:1 Use.cs:2"),
        ("class Results => class Replies", "removed Use.cs:1 Use.cs:2"),
        ("public static int Ok() { return 200; } => ", "removed Use.cs:2"),
        ({"Cart.cs": None}, "removed Use.cs:2"),
        ({"Nullable.java": None}, "[backport] Order.java:1"),
        ({"compat.hpp": "namespace std {}\n"}, "[backport] main.cpp:2"),
    )


def test_names_that_come_a_long_way():
    check_table(
        """
        #- core.py
        def wait(): pass
        class Reply:
            async def next(self): pass
        #- testing.py
        from core import wait
        #- run.py
        from testing import *
        from core import Reply
        async def run(): wait(); await Reply().next()
        //- test/test.go
        package test
        func Run() {}
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        mod conn;
        //- src/conn.rs
        struct Reading;
        """,
        (
            "def wait(): pass => exec(source)",
            "[broken-import] run.py:3; [dynamic-names] testing.py:1",
        ),
        ("async def next(self): pass => def __init__(self): self.next = None", ""),
        (
            {"a.go": 'package a\nimport "far.io/far/away/test"\nvar a = test.Options\n'},
            "[no-go-mod] a.go:3",
        ),
        (
            "Reading; => Reading;\nmod tests {\nuse super::Reading;\nfn a() { let",
            "[lost-modules] src/conn.rs:3",
        ),
    )


def test_members_that_something_else_may_replace():
    check_table(
        """
        #- shop.py
        from abc import ABC, abstractmethod
        class Store(ABC):
            def close(self): pass
            def size(self): return 1
            # more
        class Disk(Store): pass
        class Socket:
            def close(self): pass
        def rate(a): pass
        #- run.py
        from shop import Store, rate
        def run(store: Store, other):
            other.close()
            store.size()
            rate(1)
            rate(1, 2, 3)
        //- Pen.kt
        import far.draw
        class Pen {
            fun draw(a: Int) {}
            fun run() { draw(1) }
        }
        """,
        ("    def close(self): pass\n    def size =>     def size", "[common-name] run.py:3"),
        (
            "def size(self): return 1 => ",
            "Store): pass => Store):\n    def size(self): pass",
            "[moved-member] run.py:4",
        ),
        ("# more => @abstractmethod\n    def load(self): ...", "[not-constructed] shop.py:7"),
        ("rate(a): => rate(a, b):", "[other-misfits] run.py:5"),
        ("draw(1) => draw(1, 2)", "[implicit-receiver] Pen.kt:4"),
    )
