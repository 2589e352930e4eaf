"""Parameters and overloads that keep their number, and change their types or their order."""

from support.changes import check_table


def test_java():
    check_table(
        """
        //- Store.java
        class Store {
            int get(String key) { return 0; }
            int get(Integer id) { return 1; }
            void put(Order order) {}
            void size(int most) {}
        }
        class Order extends Item {}
        class Item {}
        class User {}
        interface Sink { void take(String text); }
        //- Use.java
        class Use implements Sink {
            int known(Store store, Integer id) { return store.get(id); }
            void own(Store store, Order made) { store.put(made); }
            void unknown(Store store) { store.put(Outside.make()); store.size(1); }
            @Override public void take(String given) {}
        }
        """,
        ("get(Integer id) => get(Long id)", "signature Use.java:2"),
        ("int get(Integer id) { return 1; } => ", "signature Use.java:2"),
        ("get(Integer id) => get(Object id)", ""),
        ("get(Integer id) => get(long id)", ""),
        ("get(Integer id) => get(Long id)", "store, Integer id => store, Long id", ""),
        ("Order order => User order", "signature Use.java:3; [parameter-retyped] Use.java:4"),
        ("Order order => Item order", ""),
        ("int most => long most", ""),
        ("int most => String most", "signature Use.java:4"),
        ("String text => int text", "override Use.java:5; abstract Use.java:1"),
    )


def test_other_typed_languages():
    check_table(
        """
        //- Store.kt
        fun find(key: String) {}
        fun find(a: Int) {}
        fun use(id: Int) { find(id) }
        fun literal() { find(1) }
        //- Store.cs
        class Store {
            void Get(string key) {}
            void Get(long b) {}
            void Use(long id) { Get(id); }
        }
        class Id { public static implicit operator Id(long id) { return null; } }
        //- Sources/Shop/Store.swift
        func load(_ key: String) {}
        func load(_ c: Int) {}
        func use(id: Int) { load(id) }
        //- store.cc
        struct Key {}; struct Row {}; struct Page { Page(Key key); };
        void Read(int id) {}
        void Read(Key d) {}
        void Use(Key key) { Read(key); }
        //- store.ts
        function read(e: string) {}
        read("a")
        //- go.mod
        module example.com/shop
        //- store.go
        package shop
        func get(f int) int { return 0 }
        func use(id int) { print(get(id)) }
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        fn get(g: u8) {}
        fn run(id: u8) { get(id); }
        """,
        ("a: Int => a: Long", "signature Store.kt:3"),
        ("long b => int b", "signature Store.cs:4"),
        ("long b => double b", ""),
        ("long b => Id b", "[parameter-retyped] Store.cs:4"),
        ("c: Int => c: Bool", "signature Sources/Shop/Store.swift:3"),
        ("Key d => Row d", "signature store.cc:4"),
        ("Key d => Page d", "[parameter-retyped] store.cc:4"),
        ("e: string => e: number", "signature store.ts:2"),
        ("e: string => e: string | number", ""),
        ("f int => f int64", "signature store.go:3"),
        ("int { return 0 } => (int, error) { return 0, nil }", "[result-retyped] store.go:3"),
        ("g: u8 => g: u32", "signature src/lib.rs:2"),
    )


def test_an_override_may_match_any_signature_of_its_base():
    check_table(
        """
        //- send.ts
        export class Base {
          send(to: string, how: object = {}): object { return {} }
        }
        export class Secure extends Base {
          override send(to: string, data: object): object { return {} }
        }
        """,
        (
            "  send(to: string, how =>   send(to: string, a: object, b: object): object;\n"
            "  send(to: string, how?: object): object;\n  send(to: string, b?: object, how",
            "  override send(to: string, data: =>"
            "   override send(to: string, a: object, b: object): object;\n"
            "  override send(to: string, how?: object): object;\n"
            "  override send(to: string, b?: object, data?:",
            "",
        ),
        ("to: string, how: object = {} => to: string", "override send.ts:5"),
    )


def test_calls_that_still_fit_by_number():
    check_table(
        """
        #- tax.py
        def rate(region, year=2020): return 1
        class Cart:
            def total_due(self, tip): return 1
            def size(self): return 0
        #- run.py
        from tax import Cart, rate
        rate("eu", 2021)
        rate(*pair)
        rate("eu", year=2021)
        def run(cart): return cart.total_due(1), Cart().size()
        """,
        ("region, year=2020 => region, kind=1, year=2020", "[parameter-moved] run.py:2"),
        ("region, year=2020 => area, year=2020", ""),
        ("region, year=2020 => region, year", "[spread-arguments] run.py:3"),
        ("self, tip => self, tip, tax", "[unknown-receiver] run.py:5"),
        ("def size => @property\n    def size", "[access-changed] run.py:5"),
    )
