"""Results, fields and variants whose new type plainly breaks a use."""

from support.changes import check_table

GO = """
    //- go.mod
    module example.com/shop
    //- shop.go
    package shop
    type Cart struct { Size int }
    type User struct { Name string }
    func port() int { return 0 }
    func pair() (a, b int) { return }
    func warm() {}
    func cart() Cart { panic(0) }
    func show(n int) {}
    //- use.go
    package shop
    func one() { p := port(); show(p) }
    func two() (int, int) { return pair() }
    func dropped() { port(); warm() }
    func typed() int { return port() }
    func shifted() { show(1 << port()) }
    func member() { c := cart(); print(c.Size) }
    var all = []Cart{{1}, {}}
    var keyed = Cart{Size: 1}
"""


def test_go():
    check_table(
        GO,
        ("port() int => port() (int, error)", "type use.go:2 use.go:5 use.go:6"),
        ("port() int => port()", "type use.go:2 use.go:5 use.go:6"),
        ("(a, b int) => (a, b, c int)", "type use.go:3"),
        ("func warm() => func warm() error", ""),
        ("port() int => port() string", "type use.go:2 use.go:5; [result-retyped] use.go:6"),
        ("port() int => port() []int", "type use.go:2 use.go:5; [result-retyped] use.go:6"),
        ("cart() Cart => cart() User", "type use.go:7"),
        ("{ Size int } => {\nSize int\nPrice int\n}", "type use.go:8"),
    )


def test_rust():
    check_table(
        """
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        mod uses;
        pub enum Signal {
            Stop,
            Go(u8),
        }
        pub enum Other { Stop, Go(u8) }
        pub struct Room {
            pub floor: u8,
        }
        pub fn size() -> u8 { todo!() }
        pub fn both() -> (u8, u8) { todo!() }
        //- src/uses.rs
        use crate::*;
        fn all(s: Signal) { match s { Signal::Stop | Signal::Go(_) => {} } }
        fn rest(s: Signal) { match s { Signal::Stop => {} Signal::Go(1) => {} other => {} } }
        fn other(s: Other) { match s { Other::Stop => {} Other::Go(_) => {} } }
        fn make() -> Room { Room { floor: 1 } }
        fn copy(r: Room) -> Room { Room { floor: 1, ..r } }
        fn take(r: Room) { let Room { floor } = r; }
        fn part(r: Room) { let Room { floor, .. } = r; }
        fn tail() -> u8 { size() }
        fn typed() { let n: u8 = size(); }
        fn split() { let (a, _) = both(); }
        """,
        ("    Stop, =>     Stop,\n    Wait,", "type src/uses.rs:2"),
        ("    Stop, =>     Stop,\n    #[cfg(x)]\n    Wait,", "[conditional-build] src/uses.rs:2"),
        (
            "floor: u8, => floor: u8,\n    pub seats: u8,",
            "signature src/uses.rs:5; type src/uses.rs:7",
        ),
        ("size() -> u8 => size() -> u32", "type src/uses.rs:9 src/uses.rs:10"),
        ("(u8, u8) => (u8, u8, u8)", "type src/uses.rs:11"),
    )


def test_java_and_kotlin():
    check_table(
        """
        //- Model.java
        enum Size { SMALL, LARGE }
        sealed interface Shape {}
        record Circle() implements Shape {}
        record Square() implements Shape {}
        class Store {
            int total;
            int count() { return 0; }
            void take(String name) {}
        }
        //- Use.java
        class Use {
            int a(Size s) { return switch (s) { case SMALL -> 1; case LARGE -> 2; }; }
            int b(Size s) { return switch (s) { case SMALL, LARGE -> 1; default -> 2; }; }
            void c(Size s) { switch (s) { case SMALL: case LARGE: break; } }
            void d(Shape s) { switch (s) { case Circle c -> {} case Square q -> {} } }
            void e(Store store) { int n = store.count(); }
            long f(Store store) { return store.count(); }
            int g(Store store) { return store.total; }
            void h(Store store, String name) { store.take(name); }
        }
        //- Door.kt
        enum class Door { OPEN, SHUT }
        sealed class Reply
        object Yes : Reply()
        class No : Reply()
        fun width(): Int = TODO()
        fun submit(points: Int) {}
        //- Room.kt
        fun a(d: Door) { when (d) { Door.OPEN -> {} ; Door.SHUT -> {} } }
        fun b(d: Door) = when (d) { Door.OPEN, Door.SHUT -> 1 ; else -> 2 }
        fun c(r: Reply) = when (r) { Yes -> 1 ; is No -> 2 }
        fun d() { val n: Int = width() }
        fun e(): Int = width()
        fun f(n: Int) { submit(n) }
        """,
        ("SMALL, LARGE } => SMALL, LARGE, HUGE }", "type Use.java:2; [unchecked-match] Use.java:4"),
        ("class Store => record Dot() implements Shape {}\nclass Store", "type Use.java:5"),
        ("int count => String count", "type Use.java:6 Use.java:7"),
        ("int count => long count", "type Use.java:6; [result-retyped] Use.java:7"),
        ("int count => short count", ""),
        ("int total => boolean total", "type Use.java:8"),
        ("take(String name) => take(java.util.List<String> name)", "signature Use.java:9"),
        ("take(String name) => take(String... name)", ""),
        ("OPEN, SHUT } => OPEN, SHUT, AJAR }", "type Room.kt:1"),
        ("class No => object Maybe : Reply()\nclass No", "type Room.kt:3"),
        ("points: Int => points: Long", "signature Room.kt:6"),
        ("width(): Int => width(): String", "type Room.kt:4 Room.kt:5"),
    )


def test_typescript():
    check_table(
        """
        //- types.ts
        export interface Room {
          floor: number;
          name?: string;
        }
        export interface Hall extends Room {}
        export type Desk = {
          legs: number;
        };
        export type Mode = "day" | "night";
        export enum Door { Open, Shut }
        export function book(when: string, room: Room) {}
        export async function load(): Promise<number> { throw 1 }
        //- use.ts
        import { Room, Hall, Desk, Mode, Door, book, load } from "./types";
        const a: Room = { floor: 1 };
        const b: Hall[] = [{ floor: 1, name: "b" }];
        const c = (room: Room): Room => ({ ...room, floor: 2 });
        const d = { floor: 1 } as Room;
        const e: Partial<Room> = {};
        book("now", { floor: 1 });
        const f: Room = { ...outside };
        async function g(): Promise<Desk> { return { legs: 4 } }
        function h(m: Mode) { switch (m) { case "day": case "night": default: assertNever(m) } }
        function i(m: Mode) { switch (m) { case "day": case "night": break; default: log(m) } }
        function j(d: Door) { switch (d) { case Door.Open: case Door.Shut: } }
        async function k() { const n: number = await load(); }
        const l: Record<Mode, number> = { day: 1, night: 2 };
        const m: Partial<Record<Mode, number>> = { day: 1, night: 2 };
        const n: Record<Door, number> = { [Door.Open]: 1, [Door.Shut]: 2 };
        //- shapes.ts
        interface Dot { kind: "dot" }
        type Shape = Dot | { kind: "box"; side: number };
        function area(s: Shape): number { switch (s.kind) { case "dot": case "box": return 1 } }
        //- plain.js
        import { book } from "./types";
        book("now", { floor: 1 });
        """,
        (
            "  name?: =>   seats: number;\n  name?:",
            "type use.ts:2 use.ts:3 use.ts:7; [spread-fields] use.ts:8",
        ),
        ("  name?: =>   seats?: number;\n  name?:", ""),
        ("name?: => name:", "type use.ts:2 use.ts:7; [spread-fields] use.ts:8"),
        ("legs: number; => legs: number;\n  top: string;", "type use.ts:9"),
        ('| "night"; => | "night" | "fog";', "type use.ts:10 use.ts:14"),
        ("side: number } => side: number } | { kind: 'ring' }", "type shapes.ts:3"),
        ("Open, Shut => Open, Shut, Ajar", "type use.ts:16; [unchecked-match] use.ts:12"),
        ("Promise<number> => Promise<string>", "type use.ts:13"),
    )


def test_csharp_swift_php_and_python():
    check_table(
        """
        //- Room.cs
        class Room {
            public int Floor { get; set; }
            public int Count() => 0;
        }
        enum Door { Open, Shut }
        //- Use.cs
        class Use {
            Room A() => new Room { Floor = 1 };
            void B() { Room room = new(); }
            int C(Room room) => room.Count();
            int D(Door door) => door switch { Door.Open => 1, Door.Shut => 2 };
        }
        //- Sources/Shop/Model.swift
        enum Light { case red, green(Int) }
        struct Seat {
            let row: Int
        }
        //- Sources/Shop/Use.swift
        func a(light: Light) { switch light { case .red: break; case let .green(n): break } }
        func b(light: Light) { switch light { case .red, .green: break; default: break } }
        func c() { print(Seat(row: 1)) }
        //- Suit.php
        <?php
        enum Suit { case Red; case Black; }
        function tone(Suit $s) { return match ($s) { Suit::Red => 1, Suit::Black => 2 }; }
        //- tax.py
        def split():
            return 1, 2
        net, tax = split()
        net, *more = split()
        """,
        ("public int Floor => public required int Floor", "type Use.cs:3"),
        ("int Count() => string Count()", "type Use.cs:4"),
        ("Open, Shut => Open, Shut, Ajar", "[unchecked-match] Use.cs:5"),
        ("red, green(Int) => red, amber, green(Int)", "type Sources/Shop/Use.swift:1"),
        ("let row: Int => let row: Int\n    let aisle: Bool", "signature Sources/Shop/Use.swift:3"),
        ("let row: Int => let row: Int\n    var aisle: Bool?", ""),
        ("case Black; => case Black; case Green;", "[unchecked-match] Suit.php:3"),
        ("return 1, 2 => return 1, 2, 3", "type tax.py:3"),
    )


def test_a_python_result_that_becomes_a_tuple_has_no_other_members():
    check_table(
        """
        #- loader.py
        def load():
            return Result(1, 0)
        #- views.py
        from loader import load
        def show():
            result = load()
            return result.failed
        def count():
            return load().count(0), load()[0]
        """,
        ("Result(1, 0) => 1, 0", "type views.py:3"),
        ("Result(1, 0) => object()", ""),
    )
