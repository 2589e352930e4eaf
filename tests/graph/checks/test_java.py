"""What breaks in Java, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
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
        (
            "int rate( => int levy(",
            "class Tax { => class Tax extends outside.Base {",
            "[outside-base] src/shop/Disk.java:5",
        ),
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
        (
            "key); } => key); void save(); }",
            "Disk implements => Disk extends Far implements",
            "[outside-base] src/shop/Disk.java:4",
        ),
    )


def test_java_package_access_and_standard_interfaces():
    check_table(
        """
        #- a/Mem.java
        package a;
        public class Mem implements java.io.Closeable {
          public void close() {}
          public int count(int a) { return 1; }
        }
        #- b/Main.java
        package b;
        class Main { int run(a.Mem m) { return m.count(1); } }
        """,
        ("public int count => int count", "private b/Main.java:2"),
        ("public class Mem => class Mem", "private b/Main.java:2"),
        ("public int count => public\n  int count", ""),
        ("count(int a) => count(int a, int b)", "signature b/Main.java:2"),
        ("public int count(int a) { return 1; } => ", "removed b/Main.java:2"),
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


def test_the_accessors_of_a_record_stay_public_however_it_is_laid_out():
    check_table(
        """
        //- a/Feed.java
        package a;
        public record Feed(String title, String link) {
            public int size() { return 1; }
        }
        //- b/Use.java
        package b;
        class Use { String f(a.Feed feed) { return feed.link() + feed.size(); } }
        """,
        (", String link => ,\n String link", ""),
        ("public int size => int size", "private b/Use.java:2"),
    )
