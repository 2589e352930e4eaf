from support.fixtures import check, places, project, split


def test_imports_and_packages_decide_between_classes_of_one_name():
    check("""
        //- src/main/java/shop/tax/Rates.java
        package shop.tax;
        public class Rates {
            public static int of() { return 1; }
            public static int flat() { return 1; }
            public static class Table { public void load() {} }
        }
        //- src/main/java/shop/post/Rates.java
        package shop.post;
        public class Rates { public static int of() { return 2; } }
        class Stamp { static void lick() {} }
        //- src/main/java/shop/post/Parcel.java
        package shop.post;
        import shop.tax.*;
        class Parcel {
            void send() {
                Rates.of();  //-> src/main/java/shop/post/Rates.java:Rates.of
                shop.tax.Rates.of();  //-> src/main/java/shop/tax/Rates.java:Rates.of
                Stamp.lick();  //-> src/main/java/shop/post/Rates.java:Stamp.lick
            }
        }
        //- src/test/java/shop/post/Till.java
        package shop.post;
        import shop.tax.Rates;
        import shop.tax.Rates.Table;
        import static shop.tax.Rates.of;
        import static shop.tax.Rates.*;
        import org.other.Stamp;
        class Till {
            void pay(Table table, int of) {
                Rates.of();  //-> src/main/java/shop/tax/Rates.java:Rates.of
                of();  //-> src/main/java/shop/tax/Rates.java:Rates.of
                flat();  //-> src/main/java/shop/tax/Rates.java:Rates.flat
                table.load();  //-> src/main/java/shop/tax/Rates.java:Rates.Table.load
                Stamp.lick();  //-> external
            }
        }
    """)


def test_overloads_are_chosen_as_javac_does():
    check("""
        //- Log.java
        class Log {
            void put(int a) {}
            void put(long a) {}
            void put(Object a) {}
            void put(String a) {}
            void put(int[] a) {}
            void put(String[] a) {}
            void put(Object a, Object b) {}
            void put(Object... all) {}
            void box(Integer a) {}
            void box(double a) {}
            void use(byte b, Integer boxed, long big, org.other.Thing thing) {
                put(b);  //-> Log.java:2
                put(1 + big);  //-> Log.java:3
                put(boxed);  //-> Log.java:4
                put(1.5);  //-> Log.java:4
                put(thing);  //-> Log.java:4
                put(1 + "a");  //-> Log.java:5
                put(new int[1]);  //-> Log.java:6
                put("a".split(","));  //-> Log.java:7
                put(1, null);  //-> Log.java:8
                put(1, 2, 3);  //-> Log.java:9
                put(new Log[1]);  //-> Log.java:9
                box(1);  //-> Log.java:11
                box(null);  //-> Log.java:10
            }
        }
    """)


def test_an_argument_of_unknown_type_leaves_the_other_overload_possible():
    fixture = """
        //- Log.java
        class Log {
            void put(String a) {}
            void put(Object a) {}
            void use(org.other.Thing thing) {
                put(thing.read());  //-> ~Log.java:3
            }
        }
    """
    check(fixture)
    with project(fixture) as graph:
        answer = graph.callers("Log.java:2")
        assert (answer.callers, places(answer.possible)) == ([], ["Log.java:5"])


def test_types_flow_through_generics_lambdas_and_patterns():
    check("""
        //- Other.java
        class Other { void ship() {} }
        //- Order.java
        record Order(Item first, java.util.List<Item> items) {}
        class Item { void ship() {} Order order() { return null; } }
        interface Visitor<T> { void visit(T t); default void done() {} }
        //- Shop.java
        import java.util.*;
        class Shop<T extends Item> {
            static <V> V same(V v) { return v; }
            void each(Visitor<Item> visitor) {}
            void each(Runnable action) {}
            Visitor<Item> run(T own, Map<String, Order> orders, Item[] all, Object any) {
                own.ship();  //-> Order.java:Item.ship
                same(all[0]).ship();  //-> Order.java:Item.ship
                for (var entry : orders.entrySet())
                    entry.getValue().first().ship();  //-> Order.java:Item.ship
                orders.values().stream().map(Order::first)  //-> first=Order.java:Order.first
                    .forEach(item -> item.ship());  //-> ship=Order.java:Item.ship
                each(item -> item.ship());  //-> each=Shop.java:4, ship=Order.java:Item.ship
                each(() -> {});  //-> Shop.java:5
                if (any instanceof Item found) found.ship();  //-> Order.java:Item.ship
                try (var made = new Item()) { made.ship(); }  //-> Order.java:Item.ship
                return item -> item.ship();  //-> Order.java:Item.ship
            }
        }
    """)


def test_a_wrapper_calls_its_delegate_and_inner_classes_see_outwards():
    check("""
        //- Store.java
        class Store { void save() {} void flush() {} }
        //- Cache.java
        class Cache extends Store {
            private final Store inner = new Store();
            void save() {
                inner.save();  //-> Store.java:Store.save
                super.save();  //-> Store.java:Store.save
                class Local { void go() {} }
                new Local().go();  //-> Cache.java:Cache.save.Local.go
                new Runnable() {
                    void flush() {}
                    public void run() {
                        save();  //-> Cache.java:Cache.save
                        flush();  //-> Cache.java:Cache.save.flush
                        Cache.this.flush();  //-> Store.java:Store.flush
                    }
                };
            }
        }
    """)


def test_enum_constants_and_lombok_accessors():
    check("""
        //- Size.java
        enum Size { BIG { void fit() {} }, SMALL; void fit() {} }
        //- User.java
        @lombok.Data class User { private Size size; }
        //- Use.java
        class Use {
            static final int BIG = 1;
            void run(User user) {
                user.getSize()  //-> User.java:User.size
                    .fit();  //-> Size.java:Size.fit
                Size.valueOf("BIG").fit();  //-> Size.java:Size.fit
                switch (user.getSize()) { case BIG -> {} }  //-> BIG=Size.java:Size.BIG
            }
        }
    """)


def pom(name, *dependencies):
    listed = "".join(
        f"<dependency><groupId>${{project.groupId}}</groupId><artifactId>{other}</artifactId>"
        "</dependency>"
        for other in dependencies
    )
    return (
        '<project xmlns="http://maven.apache.org/POM/4.0.0"><groupId>acme</groupId>'
        f"<artifactId>{name}</artifactId><dependencies>{listed}</dependencies></project>"
    )


def test_of_two_modules_that_define_a_name_the_one_depended_on_wins():
    check(f"""
        //- a/pom.xml
        {pom("old")}
        //- a/src/util/Text.java
        package util; public class Text {{ public static void trim() {{}} }}
        //- z/pom.xml
        {pom("new")}
        //- z/src/util/Text.java
        package util; public class Text {{ public static void trim() {{}} }}
        //- middle/pom.xml
        {pom("middle", "new")}
        //- app/pom.xml
        {pom("app", "middle")}
        //- app/src/App.java
        class App {{ void run() {{ util.Text.trim(); }} }}  //-> z/src/util/Text.java:Text.trim
        //- settings.gradle
        project(':text').projectDir = file('z')
        //- tool/build.gradle.kts
        // implementation(project(":a"))
        dependencies {{ implementation(projects.text) }}
        //- tool/src/Tool.java
        class Tool {{ void run() {{ util.Text.trim(); }} }}  //-> z/src/util/Text.java:Text.trim
    """)


SHAPES = """
    //- Shape.java
    interface Shape { double area(); double area(int scale); }
    //- Square.java
    class Square implements Shape {
        int side;
        Square() { this(1); }
        Square(int side) { this.side = side; }
        public double area() { return side; }
        public double area(int scale) { return 0; }
    }
    //- Use.java
    class Use extends Square {
        Use() { super(2); }
        void run(Shape shape) {
            shape.area();
            shape.area(2);
            new Square();
            new Square(3) { public double area() { return 1; } };
        }
    }
"""


def test_implementations_via_and_constructors():
    with project(SHAPES) as graph:
        assert places(graph.implementations("Shape.java:1:area").implementations) == [
            "Square.java:5",
            "Use.java:7",
        ]
        assert [(u.line, u.via) for u in graph.callers("Square.java:6").callers] == [
            (5, "Shape.area")
        ]
        assert sorted(places(graph.callers("Square.java:4").callers)) == [
            "Square.java:3",
            "Use.java:2",
            "Use.java:7",
        ]
        kinds = [(use.line, use.kind) for use in graph.callers("Square.side").callers]
        assert sorted(kinds) == [(4, "write"), (5, "reference")]


def test_a_bom_and_crlf_change_no_outline():
    clean = split(SHAPES)[0]["Square.java"]
    files = {"a/Square.java": clean, "b/Square.java": "\ufeff" + clean.replace("\n", "\r\n")}
    with project(files) as graph:
        one, other = [[(s.symbol, s.kind, s.line) for s in graph.outline(p).symbols] for p in files]
    assert one == other
    assert one[:3] == [
        ("Square", "class", 1),
        ("Square.side", "field", 2),
        ("Square.Square", "constructor", 3),
    ]


def test_the_pattern_of_a_nested_record_names_it_and_binds_its_parts():
    check("""
        //- A.java
        class A { record Box(A a) {} void go() {} }
        class B { record Box(B b) {} void go() {} }
        class Use {
            void run(Object o) {
                if (o instanceof B.Box(B b))  //-> Box=A.java:B.Box
                    b.go();                   //-> A.java:B.go
            }
        }
    """)


def test_super_may_follow_other_statements():
    check("""
        //- A.java
        class Base { Base(int size) {} }
        class A extends Base {
          A(int size) {
            if (size < 0) throw new Error();
            super(size);  //-> A.java:1
          }
        }
    """)
