"""Before, edits, and what must break, for each language but Python."""

from support.changes import check_table


def test_go():
    check_table(
        """
        //- go.mod
        module example.com/shop
        //- tax/tax.go
        package tax
        func Rate(region string) int { return round(1) }
        type Store interface { Load() int }
        func Use(s Store) {}
        //- tax/round.go
        package tax
        func round(n int) int { return n }
        //- main.go
        package main
        import "example.com/shop/tax"
        type disk struct{ size int }
        func (d *disk) Load() int { return d.size }
        type bystander struct{}
        func (b bystander) Load() int { return 0 }
        func main() {
            tax.Rate("eu")
            tax.Use(&disk{})
        }
        """,
        ("func Rate => func rate", "removed main.go:8"),
        ("func round => func floor", "removed tax/tax.go:2"),
        ({"tax/round.go": None, "tax/more.go": "package tax\n\n\nfunc round(m int) int {}\n"}, ""),
        ("{ size int } => {}", "removed main.go:4"),
        ("region string => region string, year int", "signature main.go:8"),
        ("region string => region string, more ...int", ""),
        ("{ Load() int } => { Load() int; Save() }", "abstract main.go:9"),
        ("tax.Rate( => tax.Rates(", "undefined main.go:8"),
        ("return round(1) => return floor(min(1, 2))", "undefined tax/tax.go:2"),
        ("tax.Rate( => tax.Rates(", {"tax/gen.go": "package tax\n//go:generate rates\n"}, ""),
    )


def test_typescript():
    check_table(
        """
        //- tax.ts
        export function rate(region: string) { return { percent: 1 } }
        export interface Store { load(key: string): void }
        export class Cart { total() { return 1 } }
        //- index.ts
        export * from "./tax"
        //- app.ts
        import { rate, Store, Cart } from "./index"
        rate("eu").percent
        class Disk implements Store { load(key: string) {} }
        new Cart().total()
        """,
        ("function rate => function levy", "removed app.ts:1 app.ts:2"),
        ("export function rate => function rate", "private app.ts:1 app.ts:2"),
        ("export function rate => export { levy as rate }\nfunction levy", ""),
        ({"index.ts": 'export { Store, Cart } from "./tax"\n'}, "removed app.ts:1 app.ts:2"),
        ({"index.ts": 'export * from "a-package"\n'}, ""),
        ({"index.ts": 'export { rate, Store, Cart } from "a-package"\n'}, ""),
        ({"index.ts": None}, "removed app.ts:1"),
        ("{ total() => { private total()", "private app.ts:4"),
        ("region: string => region: string, year: number", "signature app.ts:2"),
        ("region: string => region: string, year?: number", ""),
        ('rate("eu").percent => // @ts-expect-error\nrate()', ""),
        ("export function rate => export async function rate", "async app.ts:2"),
        ("string): void } => string): void; save(): void }", "abstract app.ts:3"),
        ("string): void } => string): void; save?(): void }", ""),
        ("load(key: string): void => load(): void", "override app.ts:3"),
        ({"new.ts": 'import { levy } from "./index"\n'}, "undefined new.ts:1"),
        ({"new.ts": 'import { levy } from "./duty"\n'}, "undefined new.ts:1"),
        ({"a.d.ts": "declare namespace Deno { function a(): void }", "new.ts": "Deno.b()"}, ""),
        ({"new.ts": 'import logo from "./logo.svg"\nimport "./dist/app"\n'}, ""),
    )


def test_javascript():
    check_table(
        """
        //- tax.js
        function rate(region) { return 1 }
        module.exports = { rate }
        //- esm.mjs
        export function levy(region) {}
        //- app.js
        const tax = require("./tax")
        tax.rate("eu")
        //- app.mjs
        import { levy } from "./esm.mjs"
        levy("eu")
        """,
        ("{ rate } => {}", "removed app.js:2"),
        ("{ rate } => { ...require('outside') }", ""),
        ("{ rate } => make()", ""),
        ("{ rate } => {}\nmodule.exports.rate = rate", ""),
        ("{ rate } => { __proto__: outside }", ""),
        ("function levy => function duty", "removed app.mjs:1 app.mjs:2"),
        ("rate(region) => rate(region, year)", ""),
        ({"tax.js": None}, "removed app.js:1"),
    )


def test_java():
    check_table(
        """
        //- src/shop/tax/Tax.java
        package shop.tax;
        public class Tax {
            public static int rate(String region) { return 1; }
            public String toString() { return ""; }
        }
        //- src/shop/tax/Store.java
        package shop.tax;
        public interface Store { void load(String key); }
        //- src/shop/Disk.java
        package shop;
        import shop.tax.Store;
        import shop.tax.Tax;
        class Disk implements Store {
            @Override public void load(String key) { Tax.rate("eu"); new Tax().toString(); }
        }
        abstract class Half implements Store {}
        """,
        ("int rate( => int levy(", "removed src/shop/Disk.java:5"),
        ("int rate( => int levy(", "class Tax { => class Tax extends outside.Base {", ""),
        ('public String toString() { return ""; } => ', ""),
        ({"src/shop/tax/Tax.java": None}, "removed src/shop/Disk.java:3 src/shop/Disk.java:5"),
        ("public static int => private static int", "private src/shop/Disk.java:5"),
        ("String region) => String region, int year)", "signature src/shop/Disk.java:5"),
        ("String region) => String region, int... years)", ""),
        ("public static int => public static void rate() {}\npublic static int", ""),
        ("key); } => key); void save(); }", "abstract src/shop/Disk.java:4"),
        ("key); } => key); abstract class Inner {} }", ""),
        ("key); } => key); default void save() {} }", ""),
        ("void load(String key); => ", "override src/shop/Disk.java:5"),
        ("Tax.rate( => Tax.rates(", "undefined src/shop/Disk.java:5"),
        ("key); } => key); void save(); }", "Disk implements => Disk extends Far implements", ""),
    )


def test_rust():
    check_table(
        """
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/tax.rs
        pub fn rate(region: u8) { }
        pub trait Store { fn load(&self); }
        //- src/lib.rs
        mod tax;
        use crate::tax::Store;
        struct Disk;
        impl Store for Disk { fn load(&self) {} }
        fn run() { tax::rate(1); }
        //- src/left_behind.rs
        fn never_built() { crate::tax::rate(1); }
        """,
        ("fn rate => fn levy", "removed src/lib.rs:5"),
        ("pub fn rate(region: u8) { } => make!(rate);", ""),
        ("pub fn rate => fn rate", "private src/lib.rs:5"),
        ("pub fn rate => pub(crate) fn rate", ""),
        ("region: u8 => region: u8, year: u8", "signature src/lib.rs:5"),
        ("pub fn rate(region: u8 => #[cfg(windows)]\npub fn rate(region: u8, year: u8", ""),
        ("pub fn rate => pub async fn rate", "async src/lib.rs:5"),
        ("(&self); } => (&self); fn save(&self); }", "abstract src/lib.rs:3"),
        ("(&self); } => (&self); fn save(&self) {} }", ""),
        ("fn load(&self); => fn load(&self, key: u8);", "override src/lib.rs:4"),
        ("{ tax::rate( => { tax::rates(", "undefined src/lib.rs:5"),
    )


def test_c():
    check_table(
        """
        //- tax.h
        int rate(int region);
        //- tax.c
        #include "tax.h"
        int rate(int region) { return 1; }
        //- main.c
        #include "tax.h"
        int main(void) {
            return rate(1);
        }
        """,
        ({"tax.h": "\n", "tax.c": "\n"}, "removed main.c:3"),
        ({"tax.h": "DECLARE(rate);\n", "tax.c": "\n"}, ""),
        ({"tax.h": "#include <rates.h>\n", "tax.c": "\n"}, ""),
        ({"tax.h": "#define rate(r) 1\n", "tax.c": "\n"}, ""),
        (
            "region); => region, int year);",
            "region) { => region, int year) {",
            "signature main.c:3",
        ),
        ("region); => region, ...);", "region) { => region, ...) {", ""),
    )


def test_cpp():
    check_table(
        """
        //- store.h
        class Store {
         public:
          virtual void Load(int key) = 0;
          int Size(int unit) { return 1; }
        };
        //- main.cc
        #include "store.h"
        class Disk : public Store {
         public:
          void Load(int key) override {}
        };
        int main() {
          Store* store = new Disk();
          return store->Size(1);
        }
        """,
        ("int Size( => int Count(", "removed main.cc:8"),
        ("  int Size( =>  private:\n  int Size(", "private main.cc:8"),
        ("int unit) => int unit, int base)", "signature main.cc:8"),
        ("int unit) => int unit, int base = 2)", ""),
        ("  int Size =>   Store(int a, int b) {}\n  int Size", "new Disk() => new Store(*old)", ""),
        ("= 0; => = 0; virtual void Save() = 0;", "abstract main.cc:7"),
        ("virtual void Load(int key) = 0; => ", "override main.cc:4"),
    )


def test_swift():
    check_table(
        """
        //- Sources/Shop/Tax.swift
        func rate(region: String) -> Int { return 1 }
        protocol Store { func load() }
        //- Sources/Shop/Disk.swift
        struct Disk: Store {
            func load() { rate(region: "eu") }
        }
        """,
        ("func rate => func levy", "removed Sources/Shop/Disk.swift:2"),
        ("func rate => private func rate", "private Sources/Shop/Disk.swift:2"),
        ("(region: String) => (zone: String)", "signature Sources/Shop/Disk.swift:2"),
        ("(region: String) => (region: String, year: Int = 1)", ""),
        ({"Sources/Shop/A.swift": "extension URL {\n  init(a: Int) { self.init(b: 1) }\n}\n"}, ""),
        ("String) -> => String) async ->", "async Sources/Shop/Disk.swift:2"),
        ("{ func load() } => {\nfunc load()\nfunc save()\n}", "abstract Sources/Shop/Disk.swift:1"),
        (
            "{ func load() } => {\nfunc load()\nfunc save()\n}\nextension Store { func save() {} }",
            "",
        ),
    )


def test_kotlin():
    check_table(
        """
        //- src/tax/Tax.kt
        package tax
        fun rate(region: String): Int = 1
        interface Store {
            fun load()
        }
        //- src/Disk.kt
        package shop
        import tax.Store
        import tax.rate
        class Disk : Store {
            override fun load() { rate(region = "eu") }
        }
        class Proxy(inner: Store) : Store by inner
        @JvmField val size = 1
        //- src/Platform.kt
        package shop
        typealias JvmField = kotlin.jvm.JvmField
        """,
        ("fun rate => fun levy", "removed src/Disk.kt:3 src/Disk.kt:5"),
        ("fun rate => private fun rate", "private src/Disk.kt:3 src/Disk.kt:5"),
        ("(region: String) => (zone: String)", "signature src/Disk.kt:5"),
        ("(region: String) => (region: String, year: Int = 1)", ""),
        ({"src/A.kt": "class A(val to: Int = LAST)\nval a = A(to = 1)\n"}, ""),
        ({"src/Platform.kt": "package shop\n"}, ""),
        ("fun rate => suspend fun rate", "async src/Disk.kt:5"),
        ("fun load()\n => fun load()\n    fun save()\n", "abstract src/Disk.kt:4"),
        ("fun load()\n => fun load()\n    fun save() {}\n", ""),
    )


def test_csharp():
    check_table(
        """
        //- Tax.cs
        namespace Shop;
        public class Tax {
            public static string Rate(string region) { return ""; }
        }
        public interface IStore { void Load(); }
        //- Disk.cs
        namespace Shop;
        class Disk : IStore {
            public void Load() { Tax.Rate("eu").Trim(); }
        }
        """,
        ("string Rate( => string Levy(", "removed Disk.cs:3"),
        ("public static => private static", "private Disk.cs:3"),
        ("string region) => string region, int year)", "signature Disk.cs:3"),
        ("string region) => string region, int year = 1)", ""),
        ("static string Rate => static async Task<string> Rate", "async Disk.cs:3"),
        ("Load(); } => Load(); void Save(); }", "abstract Disk.cs:2"),
        ("Tax.Rate( => Tax.Rates(", "undefined Disk.cs:3"),
    )


def test_ruby():
    check_table(
        """
        #- lib/tax.rb
        class Tax
          def rate(region)
            1
          end
        end
        #- lib/cart.rb
        class Cart
          def total
            Tax.new.rate("eu")
          end
        end
        """,
        ("def rate => def levy", "removed lib/cart.rb:3"),
        ("def rate => def method_missing", ""),
        ("def rate => delegate :rate, to: :inner\n  def levy", ""),
        ("class Tax => class Duty", "removed lib/cart.rb:3"),
        ("def rate => private\n  def rate", "private lib/cart.rb:3"),
        ("(region) => (region, year)", "signature lib/cart.rb:3"),
        ("(region) => (region, year: 1)", ""),
        ("(region) => (**options)", ""),
    )


def test_php():
    check_table(
        """
        //- src/Tax.php
        <?php
        namespace Shop;
        class Tax {
            public static function rate($region) { return 1; }
        }
        interface Store { public function load(); }
        //- src/Disk.php
        <?php
        namespace Shop;
        class Disk implements Store { public $size;
            public function load() { $this->size = 1; return Tax::rate($this->size); }
        }
        """,
        ("function rate => function levy", "removed src/Disk.php:4"),
        ("function rate => function __callStatic", ""),
        ("function rate => function RATE", ""),
        ("public static => private static", "private src/Disk.php:4"),
        ("($region) => ($region, $year)", "signature src/Disk.php:4"),
        ("($region) => ()", ""),
        ("public $size; => ", ""),
        ("load(); } => load(); public function save(); }", "abstract src/Disk.php:3"),
        ("Tax::rate( => Tax::rates(", "undefined src/Disk.php:4"),
    )
