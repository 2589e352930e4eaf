"""Where an unknown base, overload or lambda leaves doubt, and what in a change can lift it."""

from support.changes import check_table


def test_ruby_under_an_outside_base():
    check_table(
        """
        #- lib/user.rb
        class User < Outside::Record
          def self.active_since(day)
            1
          end
          def label
            @label = full_name unless defined?(@label)
            nickname if respond_to?(:nickname)
            badge
          end
          def full_name; 2; end
          def nickname; 3; end
          def badge; 4; end
        end
        class Admin < User
          def badge; 5; end
        end
        #- lib/report.rb
        User.active_since(1)
        #- lib/rack.rb
        module Rack
          ERRORS = 1
        end
        """,
        ("def full_name => def long_name", "removed lib/user.rb:6"),
        ("def full_name; 2; end => ", ""),
        ("def nickname => def pet_name", ""),
        ("def badge; 4 => def medal; 4", ""),
        ("User.active_since => User.active_snice", "undefined lib/report.rb:1"),
        ("User.active_since => User.active_since_day", "undefined lib/report.rb:1"),
        ("User.active_since => User.find_sole_by", ""),
        ("User.active_since(1) => User.active_snice(2)", ""),
        (
            "User.active_since => User.active_snice",
            "def label => scope :active_snice\ndef label",
            "",
        ),
        ({"lib/new.rb": "puts Rack::ERROR\nRack.release\n"}, ""),
    )


def test_kotlin_extensions_lambdas_and_interfaces():
    check_table(
        """
        //- src/Tax.kt
        import far.Node
        import far.Marker
        fun Node.onClick(times: Int) {}
        fun rate(): Int = 1
        fun later(block: () -> Unit) {}
        interface Store {
            fun load()
        }
        class Disk : Marker, Store {
            override fun load() {}
        }
        //- src/Use.kt
        import far.Node
        import far.launch
        fun one(node: Node) { node.onClick(1) }
        fun two(node: Node) { node.onClick(2) }
        fun three() {
            launch { rate() }
            if (true) { rate() }
            later { rate() }
        }
        """,
        ("times: Int => times: Int, fast: Boolean", "signature src/Use.kt:3 src/Use.kt:4"),
        ("times: Int => times: Int, fast: Boolean", "onClick(1) => onClick(1, true)", ""),
        ("Node.onClick => Node.onTap", "removed src/Use.kt:3 src/Use.kt:4"),
        ("fun Node.onClick(times: Int) {} => ", ""),
        ("fun rate => suspend fun rate", "async src/Use.kt:7 src/Use.kt:8"),
        ("fun load()\n => fun load()\n    fun save()\n", "abstract src/Tax.kt:10"),
        ("fun load()\n => fun load()\n    fun save()\n", "Marker, => Marker(),", ""),
        ({"src/A.kt": "class A(\n  val to: Store = make { 1 },\n) : Store by to\n"}, ""),
        ({"src/A.kt": "fun A(a: Int, b: Int) = A(a)\nclass A @Api constructor(val c: Int)\n"}, ""),
    )


def test_java_instances_constants_and_enums():
    check_table(
        """
        //- Tax.java
        class Tax {
            static final int RATE = 1;
            int total() { return 1; }
            int runThrowing() { return 2; }
        }
        interface Store { void load(); }
        enum Kind implements Store { DISK; public void load() {} }
        class Far extends outside.Base {}
        //- TaxTest.java
        class TaxTest {
            void run(Tax tax, Far far) {
                use(tax.total(), Tax.RATE, Kind.DISK);
                assertThrows(() -> tax.runThrowing());
            }
        }
        """,
        ("tax.total() => tax.tally()", "undefined TaxTest.java:3"),
        ("tax.total() => far.sum() + tax.hashCode() + Far.SIZE", ""),
        ("Tax.RATE => Tax.LEVY", "undefined TaxTest.java:3"),
        ("Kind.DISK => Kind.TAPE", "undefined TaxTest.java:3"),
        ("int RATE => int LEVY", "removed TaxTest.java:3"),
        ("int runThrowing() { return 2; } => ", "removed TaxTest.java:4"),
        ("void load(); => void load(); void save();", "abstract Tax.java:7"),
        ("void load(); => void load(); String name();", ""),
        ("void load(); => void load(); void save();", "DISK; => DISK { void save() {} };", ""),
    )


def test_python_self_enums_and_untyped_async():
    check_table(
        """
        #- lib.py
        import asyncio
        from enum import Enum
        class Cart:
            def __init__(self): self.tidy()
            def tidy(self): pass
        class Shown:
            def show(self): return 1
        class Kind(Enum):
            DISK = 1
            def label(self): return 2
        def setting(): return getattr(asyncio, "x")
        def pending(): return asyncio.sleep(1)
        def rows(): yield 1
        #- run.py
        from lib import Kind, pending, rows, setting
        print(setting(), pending(), Kind.DISK.label())
        for row in rows(): pass
        """,
        ("self.tidy() => self.sweep()", "undefined lib.py:4"),
        ("return 1 => return self.render()", ""),
        ("Kind.DISK => Kind.TAPE", "undefined run.py:2"),
        ("def setting => async def setting", "async run.py:2"),
        ("def pending(): return => async def pending(): return await", ""),
        ("def rows => async def rows", "async run.py:3"),
        ("def rows => async def rows", "for row => async for row", ""),
    )


def test_go_packages_and_build_variants():
    check_table(
        """
        //- go.mod
        module example.com/shop
        require example.com/shop/api v1.0.0
        //- tax/unix.go
        //go:build unix
        package tax
        func lock(n int) {}
        //- tax/other.go
        //go:build !unix
        package tax
        func lock(m int) {}
        //- tax/tax.go
        package tax
        func Rate() { lock(1) }
        //- tax/fast.go
        //go:build !tinygo
        package tax
        var fast = Rate
        //- tax/old.go
        //go:build ignore
        package tax
        var old = Rate
        //- main.go
        package main
        import _ "example.com/shop/tax"
        """,
        ("n int => n int, wait bool", "signature tax/tax.go:2"),
        ({"tax/unix.go": None}, ""),
        ({"tax/unix.go": None, "tax/other.go": None}, "removed tax/tax.go:2"),
        ({"tax/tax.go": None}, "removed tax/fast.go:3"),
        ("shop/tax => shop/levy", "undefined main.go:2"),
        ("shop/tax => shop/api/levy", ""),
        ("shop/tax => shopping/levy", ""),
        ("shop/tax => shop/levy", {".gitignore": "levy/\n"}, ""),
    )


def test_typescript_namespaces_bundles_and_comments():
    check_table(
        """
        //- tax.ts
        export namespace tax { export function rate() {} }
        export type Kind = string
        //- app.ts
        import { tax } from "./tax"
        tax.rate()
        """,
        ("tax.rate() => tax.levy()", "undefined app.ts:2"),
        ({"new.ts": 'import * as t from "./tax"\nlet a = {} as any as t.Kind\n'}, ""),
        ({"new.js": "/** @type {import('./types').Rule} */\nlet a\n"}, ""),
        ({"new.js": "f({1: function(require,module,exports){\nrequire('./part')\n}})\n"}, ""),
    )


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
        ({"Clock.cs": None, "a.csproj": '<PackageReference Include="Far.Time" />\n'}, ""),
        ({"shop.pyi": "class Sized: ...\n", "api.pyi": "from shop import Sized\n"}, ""),
    )
