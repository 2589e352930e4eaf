"""What breaks in PHP, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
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
        ("function rate => function __callStatic", "[catch-all] src/Disk.php:4"),
        ("function rate => function RATE", "[other-case] src/Disk.php:4"),
        ("public static => private static", "private src/Disk.php:4"),
        ("($region) => ($region, $year)", "signature src/Disk.php:4"),
        ("($region) => ()", ""),
        ("public $size; => ", "[assigned-elsewhere] src/Disk.php:4"),
        ("load(); } => load(); public function save(); }", "abstract src/Disk.php:3"),
        ("Tax::rate( => Tax::rates(", "undefined src/Disk.php:4"),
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
