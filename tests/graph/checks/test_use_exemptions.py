"""An exemption holds for the use that it is about, and not for code that only resembles that."""

from support.changes import check_table


def test_python_tests_comments_and_folders():
    check_table(
        """
        #- tax.py
        def rate(a): return a
        #- templates/render.py
        from tax import rate
        rate(1)
        #- notes.py
        from tax import rate
        limit: int = None  # type: ignore
        rate(1)
        #if needed, add more here
        rate("# type: ignore")
        rate(1)  # type: ignore[assignment]
        rate(1)  # type: ignore[call-arg]
        #- tests/test_tax.py
        from tax import rate
        def test_discount_raises_total():
            assert rate(1)
            with pytest.raises(ValueError):
                rate(-1)
            with pytest.raises(TypeError):
                rate(None)
            rate(2)
            self.assertRaises(TypeError, lambda: rate(3))
            self.assertRaises(TypeError, lambda: rate())
        #- tests/fixtures/sample.py
        from tax import rate
        rate(1)
        #- tests/fixtures/orders.py
        from tax import rate
        def order(): return rate(1)
        #- tests/cases/test_cart.py
        from tax import rate
        from tests.fixtures.orders import order
        def test_cart(): rate(order())
        """,
        (
            "rate(a): => rate(a, b):",
            "signature notes.py:3 notes.py:5 notes.py:6 templates/render.py:2 "
            "tests/cases/test_cart.py:3 tests/fixtures/orders.py:2 tests/test_tax.py:3 "
            "tests/test_tax.py:5 tests/test_tax.py:8; [expected-failure] tests/test_tax.py:7 "
            "tests/test_tax.py:9; [ignore-comment] notes.py:7; [test-data] "
            "tests/fixtures/sample.py:2",
        ),
    )


def test_python_guards():
    check_table(
        """
        #- tax.py
        def rate(a): return a
        #- run.py
        import sys, tax
        if DEBUG:
            tax.rate(1)
        def run(self):
            if self.version > 1:
                tax.rate(2)
            try:
                tax.rate(3)
            except Exception:
                tax.rate(4)
            try:
                tax.rate(5)
            except AttributeError:
                pass
            if hasattr(tax, "rate"):
                tax.rate(6)
            if hasattr(tax, "other"):
                tax.rate(7)
            if sys.version_info < (3, 9):
                tax.rate(8)
        """,
        (
            "def rate(a): return a => ",
            "removed run.py:3 run.py:6 run.py:8 run.py:10 run.py:18; [caught-error] run.py:12; "
            "[feature-test] run.py:16 run.py:20",
        ),
        (
            {"new.py": "if TYPE_CHECKING:\n    from tax import Rate\n"},
            "[type-checking-only] new.py:2",
        ),
        (
            {"new.py": "# Generated. DO NOT EDIT.\nfrom tax import levy\n"},
            "[generated-file] new.py:2",
        ),
        ({"new.py": 'NOTICE = "DO NOT EDIT"\nfrom tax import levy\n'}, "undefined new.py:2"),
    )


def test_what_a_change_adds_elsewhere_does_not_define_a_python_name():
    check_table(
        """
        #- shop/_tax.py
        def rate(a): return a
        #- shop/cart.py
        from shop._tax import rate
        """,
        (
            "def rate => def levy",
            {"shop/log.py": 'print("rate")\n', "a.yml": "rate: 1\n"},
            "removed shop/cart.py:1",
        ),
        ({"shop/_tax.py": None}, "removed shop/cart.py:1; [broken-import] shop/cart.py:1"),
    )


def test_typescript():
    check_table(
        """
        //- tax.ts
        export function rate(a: number) { return a }
        //- app.ts
        import { rate } from "./tax"
        // @ts-ignore
        other()
        rate(1)
        const hint = "@ts-nocheck or @ts-ignore"
        rate(2)
        // @ts-expect-error
        rate("3")
        rate(4) // @ts-ignore
        //- tax.test.ts
        import { rate } from "./tax"
        it("never throws", () => {
          rate(1)
          expect(() => rate(2)).not.toThrow()
          expect(() => rate(3)).toThrow(RangeProblem)
          expect(() => rate(4)).toThrow()
          assert.throws(() => rate(5), TypeError)
          try { rate(6) } catch {}
        })
        //- old.ts
        // @ts-nocheck
        import { rate } from "./tax"
        rate(1)
        """,
        (
            "a: number => a: number, b: number",
            "signature app.ts:4 app.ts:6 app.ts:9 tax.test.ts:3 tax.test.ts:4 tax.test.ts:5 "
            "tax.test.ts:8; [expected-failure] tax.test.ts:6 tax.test.ts:7; [ignore-comment] "
            "app.ts:8 old.ts:3",
        ),
    )


def test_javascript():
    check_table(
        """
        //- tax.js
        // Use Object.assign(exports, more) to add some.
        exports.rate = function (a) { return a }
        exports.levy = function (a) { return a }
        //- app.js
        const tax = require("./tax")
        try { tax.rate(1) } catch { require("./log") }
        try { require("./tax").rate(2) } catch {}
        """,
        (
            "exports.rate = function (a) { return a } => ",
            "removed app.js:2; [caught-error] app.js:3",
        ),
        (
            "exports.rate = function (a) { return a } => Object.assign(exports, other)",
            "[dynamic-names] app.js:2 app.js:3",
        ),
        ({"new.js": "// function (require, module)\nrequire('./part')\n"}, "undefined new.js:2"),
    )


def test_ruby():
    check_table(
        """
        #- lib/tax.rb
        class Tax
          def self.rate(a); end
        end
        #- lib/cart.rb
        class Cart
          def total
            puts VERSION if defined?(Rails)
            Tax.rate(1) if defined?(Rails)
            Tax.rate(2) if Tax.respond_to?(:rate)
          end
          def safe
            Tax.rate(3)
          rescue NoMethodError
            Tax.rate(4)
          end
        end
        #- spec/tax_spec.rb
        it "raises nothing" do
          Tax.rate(1)
          expect { Tax.rate(2) }.not_to raise_error
          expect { Tax.rate(3) }.to raise_error(Overdrawn)
          expect { Tax.rate(4) }.to raise_error(NoMethodError)
          assert_raises(NameError) { Tax.rate(5) }
        end
        """,
        (
            "def self.rate(a); end => ",
            "removed lib/cart.rb:4 lib/cart.rb:10 spec/tax_spec.rb:2 spec/tax_spec.rb:3 "
            "spec/tax_spec.rb:4; [caught-error] lib/cart.rb:8; [expected-failure] "
            "spec/tax_spec.rb:5 spec/tax_spec.rb:6; [feature-test] lib/cart.rb:5",
        ),
    )


def test_php():
    check_table(
        """
        //- Tax.php
        <?php
        class Tax { static function rate($a) {} }
        //- templates/page.php
        <?php
        if (file_exists($path)) { Tax::rate(1); }
        if (method_exists(Tax::class, 'rate')) { Tax::rate(2); }
        other(); // @phpstan-ignore-line
        Tax::rate(3);
        // @phpstan-ignore-next-line
        Tax::rate(4);
        //- tests/TaxTest.php
        <?php
        function testThrows() {
            $this->expectException(Overdrawn::class);
            Tax::rate(1);
        }
        function testMissing() {
            $this->expectException(Error::class);
            Tax::rate(2);
        }
        """,
        (
            "static function rate($a) {} => ",
            "removed templates/page.php:2 templates/page.php:5 tests/TaxTest.php:4; "
            "[expected-failure] tests/TaxTest.php:8; [feature-test] templates/page.php:3; "
            "[ignore-comment] templates/page.php:7",
        ),
    )


def test_folders_and_comments_in_compiled_languages():
    check_table(
        """
        //- go.mod
        module example.com/shop
        //- tax/tax.go
        package tax
        func Rate(a int) {}
        //- fixtures/load.go
        package fixtures
        import "example.com/shop/tax"
        func Load() { tax.Rate(1) } // type: ignore
        //- tax/testdata/old.go
        package old
        import "example.com/shop/tax"
        func Load() { tax.Rate(1) }
        //- tax/fast.go
        //go:build !ignore_fast
        package tax
        func fast() { Rate(1) }
        //- src/Tax.java
        class Tax { static void rate(int c) {} }
        //- src/test/java/fixtures/Orders.java
        class Orders { void make() { Tax.rate(1); } } // @ts-ignore
        //- src/test/resources/Sample.java
        class Sample { void make() { Tax.rate(1); } }
        //- src/Levy.kt
        fun levy(d: Int) {}
        //- src/templates/Page.kt
        fun page() { levy(1) }
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        mod templates;
        pub fn duty(e: u8) {}
        //- src/templates/mod.rs
        fn page() { crate::duty(1); }
        #[cfg(windows)]
        fn other() { crate::duty(2); }
        fn traced() { trace!(crate::duty(3)); }
        """,
        (
            "a int => a int, b int",
            "signature fixtures/load.go:3 tax/fast.go:3; [not-built] tax/testdata/old.go:3",
        ),
        (
            "int c => int c, int b",
            "signature src/test/java/fixtures/Orders.java:1; [test-data] "
            "src/test/resources/Sample.java:1",
        ),
        ("d: Int => d: Int, b: Int", "signature src/templates/Page.kt:1"),
        (
            "e: u8 => e: u8, b: u8",
            "signature src/templates/mod.rs:1; [conditional-build] src/templates/mod.rs:3; "
            "[macro-argument] src/templates/mod.rs:4",
        ),
    )


def test_only_a_real_directive_makes_code_conditional():
    check_table(
        """
        //- tax.h
        int rate(int a, int b);
        //- main.c
        #include "tax.h"
        int one(void) { return rate(1, /*
        #if this were so
        */ 2); }
        int two(void) { return rate(1,
        #ifdef FAST
          2
        #endif
        ); }
        #ifdef DEBUG
        int three(void) { return rate(1, 2); }
        #endif
        //- Tax.cs
        class Tax { public static void Rate(int c) {} }
        //- Use.cs
        class Use { void Run() {
            Tax.Rate(1);
        #if DEBUG
            Tax.Rate(2);
        #endif
        } }
        //- Sources/Shop/Tax.swift
        func levy(d: Int) {}
        //- Sources/Shop/Use.swift
        func run() {
            levy(d: 1)
        #if DEBUG
            levy(d: 2)
        #endif
        }
        """,
        ("int b) => int b, int c)", "signature main.c:2; [conditional-build] main.c:5 main.c:11"),
        ("Rate(int c) => Rate(int c, int d)", "signature Use.cs:2; [conditional-build] Use.cs:4"),
        (
            "d: Int => d: Int, e: Int",
            "signature Sources/Shop/Use.swift:2; [conditional-build] Sources/Shop/Use.swift:4",
        ),
    )


def test_only_a_real_friend_sees_what_is_private():
    check_table(
        """
        //- store.h
        class Store {
          friend class Tester;
         public:
          int Size() { return 1; }
        };
        //- main.cc
        #include "store.h"
        class Tester { int Run(Store s) { return s.Size(); } };
        int main() { Store s; return s.Size(); }
        """,
        ("public: => private:", "private main.cc:3"),
    )


def test_a_protected_member_is_for_subtypes():
    check_table(
        """
        //- tax.ts
        export class Tax { rate() {} }
        //- app.ts
        import { Tax } from "./tax"
        class Local extends Tax { run() { this.rate() } }
        new Tax().rate()
        //- Levy.php
        <?php
        class Levy { public function total() {} }
        //- page.php
        <?php
        (new Levy())->total();
        """,
        ("{ rate() => { protected rate()", "private app.ts:3"),
        ("public function => protected function", "private page.php:2"),
    )


def test_a_new_dependency_explains_only_the_import_that_names_it():
    check_table(
        """
        #- requirements.txt
        flask
        #- six.py
        PY3 = True
        #- run.py
        import six
        """,
        ({"six.py": None, "requirements.txt": "flask\nsix\n"}, "[new-dependency] run.py:1"),
        ({"six.py": None, "requirements.txt": "flask>=3\n"}, "removed run.py:1"),
    )


def test_copied_code_and_the_standard_library_are_not_the_changes_fault():
    check_table(
        """
        #- vendors/core.js
        var query = 1;
        #- vendors/ui.js
        query;
        #- a.py
        from collections.abc import Callable  # first
        #- b.py
        from collections.abc import Callable
        """,
        ("var query = 1; => ", "[copied-code] vendors/ui.js:1"),
        ("from collections.abc import Callable  # first => ", ""),
    )
