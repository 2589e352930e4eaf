"""Sound changes of kinds that real histories hold, each beside a like one that does break."""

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
        end
        Minitest::Test.include Skips
        class Minitest::Test; end
        #- test/base.rb
        class Base < Minitest::Test
          DARWIN = false
          HOST = 1
          def run; [DARWIN, HOST]; end
        end
        """,
        ({"lib/patch.rb": None}, ""),
        ({"lib/patch.rb": None}, "unless Queue.instance_methods => #", "removed lib/reactor.rb:1"),
        ("DARWIN = false => ", ""),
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
    )
