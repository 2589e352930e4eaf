"""How names resolve in Dart."""

import pytest

from revgraph.indexer.extract import extract
from support.fixtures import check


def test_libraries_packages_and_parts():
    check("""
        //- pkgs/tax/pubspec.yaml
        name: tax
        //- pkgs/tax/lib/tax.dart
        library tax;
        export 'src/rates.dart' show rate, round;
        import 'src/rates.dart';
        part 'src/old.dart';
        part 'src/new.dart';
        void _secret() {}
        //- pkgs/tax/lib/src/old.dart
        part of tax;
        void fee() => _fresh(); //-> pkgs/tax/lib/src/new.dart:_fresh
        //- pkgs/tax/lib/src/new.dart
        part of '../tax.dart';
        void _fresh() {
          _secret(); //-> pkgs/tax/lib/tax.dart:_secret
          internal(); //-> pkgs/tax/lib/src/rates.dart:internal
        }
        //- pkgs/tax/lib/src/rates.dart
        void rate() {}
        void round() {}
        void internal() {}
        //- app/other.dart
        void rate() {}
        void round() {}
        //- app/main.dart
        import 'package:tax/tax.dart';
        import 'other.dart' hide rate, round;
        import 'package:http/http.dart' as p;
        import 'other.dart' as p;
        void main() {
          rate(); //-> pkgs/tax/lib/src/rates.dart:rate
          fee(); //-> pkgs/tax/lib/src/old.dart:fee
          p.round(); //-> app/other.dart:round
          internal(); //-> external
          _secret(); //-> external
        }
    """)


def test_classes_mixins_and_constructors():
    check("""
        //- a.dart
        void log() {}
        Cart parse() => Cart(1);
        class Base { Base.named(); void save() {} void log() {} int get size => 1; set size(v) {} }
        mixin First { void save() {} }
        mixin Last { void save() {} }
        class Cart extends Base with First, Last {
          final Item item;
          Cart(this.item) : super.named(); //-> a.dart:Base.named
          Cart.empty() : this(Item()); //-> this=a.dart:Cart
          factory Cart.parse() => parse(); //-> a.dart:parse
          void run() {
            save(); //-> a.dart:Last.save
            log(); //-> a.dart:log
            size = 2; //-> size=a.dart:3
            item.save(); //-> a.dart:Item.save
          }
        }
        class Item { void save() {} Cart operator +(Item other) => Cart.empty(); }
        void main() {
          const Cart.empty().run(); //-> a.dart:Cart.run, empty=a.dart:Cart.empty
          (Item() + Item()).save(); //-> a.dart:Last.save
          Cart(Item())..run()..item.save(); //-> run=a.dart:Cart.run, save=a.dart:Item.save
        }
    """)


def test_an_extension_counts_where_it_is_imported_and_fits():
    check("""
        //- seen.dart
        class Item { void sell() {} }
        extension Any<T> on Iterable<T> { T pick() => first; void total() {} }
        extension Items on List<Item> { void total() => pick().sell(); } //-> seen.dart:Item.sell
        extension Padded on Widget { void pad() {} }
        //- unseen.dart
        extension Other on List<int> { void total() {} void sell() {} }
        //- main.dart
        import 'seen.dart';
        void main(List<Item> items, List<int> numbers, Widget widget, Text text) {
          items.total(); //-> seen.dart:Items.total
          numbers.total(); //-> seen.dart:Any.total
          widget.pad(); //-> seen.dart:Padded.pad
          text.pad(); //-> ~seen.dart:Padded.pad
        }
    """)


def test_types_flow_through_generics_futures_patterns_and_tests():
    check("""
        //- a.dart
        class A { void go() {} B get b => B(); }
        class B { void go() {} }
        T make<T>(x) => x;
        Future<List<A>> load() async => [];
        void main(Object o, (A, B) pair) async {
          make<B>(1).go(); //-> a.dart:B.go
          (await load()).map((a) => a.b).first.go(); //-> go=a.dart:B.go
          for (final a in await load()) a.go(); //-> go=a.dart:A.go
          final (_, second) = pair;
          second.go(); //-> a.dart:B.go
          if (o case A(:final b)) b.go(); //-> a.dart:B.go
          switch (o) { case B(): o.go(); } //-> a.dart:B.go
          if (o is B) o.go(); //-> a.dart:B.go
          if (o is! A) return;
          '${o.go()}'; //-> a.dart:A.go
        }
    """)


@pytest.mark.parametrize(
    "code",
    [
        "library;",
        "abstract class A {\n  abstract int a;\n}",
        "final a = [?b, 1_000];",
        "final a = f(color: .red);",
        "f() {\n  outer:\n  while (a) { if (b case A()) break outer; }\n}",
    ],
)
def test_current_syntax_parses(code):
    assert extract("dart", code.encode()).problem == ""
