"""What a caller does with the result of a function that became async."""

from support.changes import check_table


def test_react_awaits_a_server_component():
    check_table(
        """
        //- list.tsx
        export function List() { return <ul /> }
        //- page.tsx
        import { List } from "./list";
        export function Page() { return <List></List> }
        //- menu.tsx
        "use client";
        import { List } from "./list";
        export function Menu() { return <div><List /></div> }
        """,
        ("export function List => export async function List", "async menu.tsx:3"),
    )


def test_python():
    check_table(
        """
        #- tax.py
        def rate(a): return a
        #- cart.py
        from tax import rate
        def added(): return rate(1) + 1
        def compared(): return [n for n in range(3) if n > rate(2)]
        def shown(): return f"{rate(3)}"
        async def sent(): await send(rate(4))
        def unpacked():
            low, high = rate(5)
        def later(): return lambda: rate(6)
        def passed_on(): return rate(7)
        def edited():
            value = rate(8)
            return value
        """,
        (
            "def rate => async def rate",
            "async cart.py:2 cart.py:3 cart.py:4 cart.py:5 cart.py:7; [result-passed-on] "
            "cart.py:8 cart.py:9 cart.py:11",
        ),
        (
            "def rate => async def rate",
            "return value => return value * 2",
            "async cart.py:2 cart.py:3 cart.py:4 cart.py:5 cart.py:7 cart.py:11; "
            "[result-passed-on] cart.py:8 cart.py:9",
        ),
        (
            "def rate => async def rate",
            "return value => return asyncio.run(value)",
            "async cart.py:2 cart.py:3 cart.py:4 cart.py:5 cart.py:7; [result-passed-on] "
            "cart.py:8 cart.py:9",
        ),
    )


def test_typescript_and_javascript():
    check_table(
        """
        //- tax.ts
        export function rate(a) { return lookUp(a, fetch) }
        //- cart.js
        import { rate } from "./tax"
        export const added = () => rate(1) + 1
        export async function tested() { if (!rate(2)) await stop() }
        export async function awaited() { return await rate(3) }
        export async function returned() { return rate(4) }
        export function all() { return Promise.all([rate(5)]) }
        export function dropped() { rate(6) }
        export function shown() { return `${rate(7)}` }
        export function stored() { keep(rate(8)) }
        """,
        (
            "function rate => async function rate",
            "async cart.js:2 cart.js:3 cart.js:8; [result-dropped] cart.js:7; [unknown-result] "
            "cart.js:9",
        ),
    )


def test_csharp_rust_swift_and_kotlin():
    check_table(
        """
        //- Tax.cs
        class Tax {
            static int Rate(int a) { return a; }
            int Added() { return Rate(1) + 1; }
            async Task Sent() { await Send(Rate(2) > 1); }
        }
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        fn levy(a: u8) -> u8 { a }
        fn added() -> u8 { return levy(1) + 1; }
        async fn sent() { send(levy(2) > 1).await; }
        //- Sources/Shop/Duty.swift
        func duty(a: Int) -> Int { return a }
        func added() -> Int { return duty(a: 1) + 1 } // no await here
        func sent() async { await send(duty(a: 2)) }
        func started() async { async let value = duty(a: 3) }
        //- Toll.kt
        fun toll(a: Int): Int = a
        fun added(): Int = toll(1) + "{".length
        suspend fun fine(): Int = toll(2) + 1
        """,
        ("static int Rate => static async Task<int> Rate", "async Tax.cs:3 Tax.cs:4"),
        ("fn levy => async fn levy", "async src/lib.rs:2 src/lib.rs:3"),
        ("(a: Int) -> Int { => (a: Int) async -> Int {", "async Sources/Shop/Duty.swift:2"),
        ("fun toll => suspend fun toll", "async Toll.kt:2"),
    )
