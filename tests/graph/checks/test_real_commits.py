"""Sound changes of kinds that real histories hold, each beside a like one that does break."""

from pathlib import Path

from support.changes import check_table


def test_a_generator_may_write_a_part_of_a_csharp_type():
    check_table(
        """
        //- Rule.cs
        interface IRule { void Load(); }
        partial class Rule : IRule {
            public void Load() {}
            public int Size { get; }
        }
        //- More.cs
        partial class Rule { int Twice(Rule other) { return other.Size; } }
        """,
        ("Load(); } => Load(); void Save(); }", "abstract Rule.cs:2"),
        ("Load(); } => Load(); void Save(); }", "public void => [Sync(1)]\npublic void", ""),
        ("Load(); } => Load(); void Save(); }", {"More.cs": None}, ""),
        ("public int Size { get; } => int size;", "removed More.cs:1"),
        ("public int Size { get; } => [ObservableProperty] int size;", ""),
    )


def test_a_csharp_property_that_is_named_as_its_type():
    check_table(
        """
        //- Pen.cs
        using System.Drawing;
        class Pen {
            Color Color { get; }
            Brush? Brush { get; }
            object[] Parts(Pen other) { return [Color.Red, Brush.Solid]; }
            object Other(Pen other) { return other.Color; }
        }
        """,
        ("Color Color { get; } => ", "removed Pen.cs:6"),
        ("Color Color => Color Tint", "removed Pen.cs:6"),
        ("Brush? Brush { get; } => ", ""),
    )


def test_ruby_fills_required_parameters_first():
    check_table(
        """
        #- lib/socket.rb
        class Sender
          def send_all(request = 1, count, delay: 0); end
          def run; send_all(1, 5); end
        end
        """,
        ("send_all(1, 5) => send_all(5)", ""),
        ("send_all(1, 5) => send_all(5, delay: 1)", ""),
        ("send_all(1, 5) => send_all()", "signature lib/socket.rb:3"),
    )


def test_declarations_do_not_bind_javascript():
    check_table(
        """
        //- lib/index.d.ts
        export declare function open(): Handle
        export declare class Handle { size: number }
        //- options.ts
        export interface Options { version: string }
        export declare function options(): Options
        //- plain.js
        import { open } from "./lib"
        import { options } from "./options"
        use(open().size, options().version)
        //- typed.ts
        import { open } from "./lib"
        import { options } from "./options"
        use(open().size, options().version)
        """,
        ("{ size: number } => {}", "removed typed.ts:3"),
        ("{ version: string } => {}", "removed typed.ts:3"),
        ("export declare function open(): Handle => ", "removed typed.ts:1 typed.ts:3"),
        ({"new.js": 'import { close } from "./lib"\n'}, ""),
        ({"new.ts": 'import { close } from "./lib"\n'}, "undefined new.ts:1"),
        ({"new.js": 'import("./options").then(run)\nimport("./options").catch(fail)\n'}, ""),
    )


def test_a_variable_list_of_arguments_may_be_passed_by_name():
    check_table(
        """
        //- Rule.cs
        class Rule {
            void Set(int size, params string[] sets) {}
            void Run() { Set(1); }
        }
        """,
        ("Set(1) => Set(1, sets: all)", ""),
        ("Set(1) => Set(1, rules: all)", "signature Rule.cs:3"),
    )


def test_ruby_constants_from_elsewhere_and_tests_of_features():
    check_table(
        """
        #- lib/patch.rb
        class ClosedQueueError < StandardError; end
        #- lib/reactor.rb
        require_relative "patch" unless Queue.instance_methods.include? :close
        raise ClosedQueueError
        #- test/helper.rb
        module Skips
          DARWIN = true
          def skip_if; end
        end
        Minitest::Test.include Skips
        class Minitest::Test; end
        #- test/base.rb
        class Base < Minitest::Test
          DARWIN = false
          HOST = 1
          def run; [DARWIN, HOST, skip_if]; end
          include Skips
        end
        """,
        ({"lib/patch.rb": None}, ""),
        ({"lib/patch.rb": None}, "unless Queue.instance_methods => #", "removed lib/reactor.rb:1"),
        ("DARWIN = false => ", "  include Skips => ", ""),
        ("  include Skips => ", "Minitest::Test.include Skips => ", "removed test/base.rb:4"),
        ("HOST = 1 => ", "removed test/base.rb:4"),
    )


def test_java_passes_a_kotlin_function_its_receiver():
    check_table(
        """
        //- Bytes.kt
        class Bytes {
            companion object {
                @JvmStatic fun encode(text: String) {}
            }
        }
        //- Use.java
        class Use { void run() { Bytes.encode("a"); } }
        """,
        ("encode(text: String) => String.encode()", ""),
        ("encode(text: String) => encode()", "signature Use.java:1"),
        ("Bytes.encode( => Bytes.getSize$shop(", ""),
    )


def test_a_rust_derive_may_make_items():
    check_table(
        """
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/cart.rs
        #[derive(Debug, serde::Serialize)]
        pub struct Cart;
        pub fn total() {}
        pub struct CartBuilder;
        //- src/lib.rs
        mod cart;
        fn run(made: cart::CartBuilder) { cart::total(); }
        """,
        ("cart::total() => cart::CartIter()", "undefined src/lib.rs:2"),
        ("cart::total() => cart::CartIter()", "Debug, => Debug,\n    EnumIter,\n", ""),
        ("pub struct CartBuilder; => ", "removed src/lib.rs:2"),
        ("pub struct CartBuilder; => ", "Debug, => Debug, Builder,", ""),
    )


def test_php_gathers_unknown_keywords():
    check_table(
        """
        //- a.php
        <?php
        function copy_with(mixed ...$fields) {}
        copy_with(1);
        """,
        ("with(1) => with(size: 1)", ""),
        ("with(1) => with(size: 1)", "mixed ... => mixed ", "signature a.php:3"),
    )


def test_cpp_base_initialisers_and_system_overloads():
    check_table(
        """
        //- store.h
        struct Root { int size; };
        struct Store : Root { Store(int size) {} };
        int ReadFile(int path);
        //- main.cc
        #include "store.h"
        struct Disk : Store {
          Disk() : Store(1) {}
          void Save() {}
        };
        int main() { return ReadFile(1); }
        """,
        ("int size; => virtual void Save() = 0;", ""),
        ("int size; => virtual void Save() = 0;", "return => new Store(2);", "abstract main.cc:6"),
        ("ReadFile(1) => ::ReadFile(handle, buffer, 1)", ""),
        ("int path => int path, int mode", "signature main.cc:6"),
    )


def test_a_symbolic_link_may_be_the_module():
    check_table(
        """
        //- shared/tax.js
        export function rate() {}
        //- app/tax.js
        export function rate() {}
        //- app/main.js
        import { rate } from "./tax.js"
        """,
        ({"app/tax.js": None}, "removed app/main.js:1"),
        ({"app/tax.js": Path("../shared/tax.js")}, ""),
        ("./tax.js => ./common/tax.js", "undefined app/main.js:1"),
        ("./tax.js => ./common/tax.js", {"app/common": Path("../shared")}, ""),
    )


def test_a_c_macro_may_stand_for_several_arguments():
    check_table(
        """
        //- main.c
        #define TEXT(text) text, sizeof(text)
        #define SAME(text) text
        int put(char *text, int size) { return size; }
        int main(void) { return put("a", 1); }
        """,
        ('"a", 1 => TEXT("a")', ""),
        ('"a", 1 => SAME("a")', "signature main.c:4"),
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
        ("Pen(1, 2) => Pen(1)", ""),
        ("Pen(1, 2) => Pen(1)", "fun invoke => fun make", "signature Pen.kt:6"),
        ("type.init() => type.init(from: decoder)", ""),
        ("Alias): pass => Alias): stream.send(1)", ""),
        ("Alias): pass => Alias): Stream.send(1)", "signature stream.py:5"),
        ("reset(1, 2) => reset(1)", ""),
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
        ('const __dirname = "." => ', ""),
        ({".phpstorm.meta.php": "<?php\nexpectedArguments(Tax::rate(), 0, 'eu');\n"}, ""),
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
        ({"getopt.h": None}, ""),
        ("int twice => static int twice", ""),
        ("interface FetchEvent { id: string } => ", ""),
        ("void Setup(int size) {} => ", "removed Tests.cs:4"),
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
        ("def wait(): pass => exec(source)", ""),
        ("async def next(self): pass => def __init__(self): self.next = None", ""),
        ({"a.go": 'package a\nimport "far.io/far/away/test"\nvar a = test.Options\n'}, ""),
        ("Reading; => Reading;\nmod tests {\nuse super::Reading;\nfn a() { let", ""),
    )


def test_a_csharp_extension_block():
    check_table(
        """
        //- Tree.cs
        class Tree { public void Show(bool all) {} }
        static class More {
            extension(Tree tree)
            {
                public void Open(bool all) {}
                public void Show() { tree.Show(true); }
                public void Run() { Open(true); }
            }
        }
        class Use { void Run(Tree tree) { tree.Show(false); } }
        """,
        ("Open(true) => Open(tree, true)", ""),
        ("Show(false) => Show()", ""),
        ("Show(false) => Show()", "void Show() { => void Hide() {", "signature Tree.cs:10"),
    )


def test_cpp_names_that_need_no_class():
    check_table(
        """
        //- kind.h
        namespace shop { struct Kind { enum value { Disk }; }; }
        class Tester {};
        //- store.h
        #include "kind.h"
        class Tester;
        class Store {
          friend class ::Tester;
        };
        namespace shop {
        #define SKIP(x) if (x != Kind::Disk) {}
        }
        //- main.cc
        #include "kind.h"
        Tester tester;
        """,
        ("struct Kind => namespace Kind", ""),
        ("class Tester {}; => ", "removed main.cc:2"),
    )


def test_a_swift_extension_of_an_outside_type_has_its_members():
    check_table(
        """
        //- Queue.swift
        protocol Queue {
            func addOperation()
        }
        extension OperationQueue: Queue {}
        struct Own: Queue {
            func addOperation() {}
        }
        """,
        ("protocol Queue { => protocol Queue {\n    func cancelAll()", "abstract Queue.swift:6"),
    )
