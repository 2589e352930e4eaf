"""What breaks in Dart, and which tests an edit selects."""

from support import selection
from support.changes import check_table

SHOP = """
    //- pubspec.yaml
    name: shop
    //- lib/tax.dart
    int rate(String region, {int year = 1}) => 1;
    abstract class Store { void load(); }
    class Cart { Cart(int size); Cart.empty(); int total = 0; }
    extension Twice on Cart { int twice() => 2; }
    //- lib/disk.dart
    import 'package:shop/tax.dart';
    class Disk implements Store {
      @override
      void load() {
        print(rate('eu', year: 2) + 1);
        Cart(1).twice();
        Cart.empty().total;
      }
    }
    //- lib/other.dart
    void other() {}
    //- test/disk_test.dart
    import 'package:shop/disk.dart';
    void main() { test('loads', () { Disk().load(); }); }
    //- test/other_test.dart
    import 'package:shop/other.dart';
    void main() { test('runs', other); }
    """


def test_each_check():
    check_table(
        SHOP,
        ("int rate => int levy", "removed lib/disk.dart:5"),
        ("int rate => int _rate", "removed lib/disk.dart:5"),
        ("int year = 1 => int since = 1", "signature lib/disk.dart:5"),
        ("int year = 1 => int year = 1, required int day", "signature lib/disk.dart:5"),
        ("int year = 1 => int year = 1, int? day", ""),
        ("String region => int region", "signature lib/disk.dart:5"),
        ("Cart(int size) => Cart(int size, int more)", "signature lib/disk.dart:6"),
        ("Cart.empty(); => Cart.none();", "removed lib/disk.dart:7"),
        ("int twice => int double", "removed lib/disk.dart:6"),
        ("int total = 0; => int sum = 0;", "removed lib/disk.dart:7"),
        ("{ void load(); } => {\nvoid load();\nvoid save();\n}", "abstract lib/disk.dart:2"),
        ("{ void load(); } => { void load(int a); }", "override lib/disk.dart:4"),
        ({"lib/new.dart": "import 'package:shop/gone.dart';\n"}, "undefined lib/new.dart:1"),
        ({"lib/new.dart": "part 'new.g.dart';\nfinal a = _$made();\n"}, ""),
    )


def test_an_edit_selects_the_tests_that_import_it():
    selection.check(
        SHOP,
        ("int total = 0 => int total = 1", "disk_test"),
        ("void other() {} => void other() { print(1); }", "other_test"),
        ("name: shop => name: shop\nversion: 1.0.0", "all"),
    )


def test_code_that_runs_without_being_named_selects_its_tests():
    selection.check(
        """
        //- lib/a.dart
        import 'web.dart' if (dart.library.io) 'io.dart';
        part 'b.dart';
        int start() => open();
        //- lib/b.dart
        part of 'a.dart';
        class Money {
          Money operator +(Money other) { return this; }
          int get cents { return 10; }
          Money.zero() { print(20); }
        }
        extension Sum on Money { int operator -(Money other) { return 60; } }
        //- lib/web.dart
        int open() { return 40; }
        //- lib/io.dart
        int open() { return 50; }
        //- test/a_test.dart
        import '../lib/a.dart';
        void main() { start(); (Money.zero() + Money.zero()).cents; }
        //- test/b_test.dart
        import '../lib/a.dart';
        void main() { start(); final a = Money.zero(); (a + a).cents; a - a; }
        //- test/c_test.dart
        void main() {}
        """,
        ("return this => return other", "a_test b_test"),
        ("return 10 => return 11", "a_test b_test"),
        ("print(20) => print(21)", "a_test b_test"),
        ("return 50 => return 51", "a_test b_test"),
        ("return 60 => return 61", "a_test b_test"),
    )
