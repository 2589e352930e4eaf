"""What breaks in C#, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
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
        (
            "Load(); } => Load(); void Save(); }",
            "public void => [Sync(1)]\npublic void",
            "[partial-type] Rule.cs:2",
        ),
        ("Load(); } => Load(); void Save(); }", {"More.cs": None}, "[partial-type] Rule.cs:2"),
        ("public int Size { get; } => int size;", "removed More.cs:1"),
        ("public int Size { get; } => [ObservableProperty] int size;", "[partial-type] More.cs:1"),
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
        ("Color Color { get; } => ", "removed Pen.cs:6; [namesake-type] Pen.cs:5"),
        ("Color Color => Color Tint", "removed Pen.cs:6; [namesake-type] Pen.cs:5"),
        ("Brush? Brush { get; } => ", "[namesake-type] Pen.cs:5"),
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
