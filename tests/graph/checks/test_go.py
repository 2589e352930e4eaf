"""What breaks in Go, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- go.mod
        module example.com/shop
        //- tax/tax.go
        package tax
        func Rate(region string) int { return round(1) }
        type Store interface { Load() int }
        func Use(s Store) {}
        //- tax/round.go
        package tax
        func round(n int) int { return n }
        //- main.go
        package main
        import "example.com/shop/tax"
        type disk struct{ size int }
        func (d *disk) Load() int { return d.size }
        type bystander struct{}
        func (b bystander) Load() int { return 0 }
        func main() {
            tax.Rate("eu")
            tax.Use(&disk{})
        }
        """,
        ("func Rate => func rate", "removed main.go:8"),
        ("func round => func floor", "removed tax/tax.go:2"),
        ({"tax/round.go": None, "tax/more.go": "package tax\n\n\nfunc round(m int) int {}\n"}, ""),
        ("{ size int } => {}", "removed main.go:4"),
        ("region string => region string, year int", "signature main.go:8"),
        ("region string => region string, more ...int", ""),
        (
            "{ Load() int } => { Load() int; Save() }",
            "abstract main.go:9; [not-used-as-interface] main.go:5",
        ),
        ("tax.Rate( => tax.Rates(", "undefined main.go:8"),
        ("return round(1) => return floor(min(1, 2))", "undefined tax/tax.go:2"),
        (
            "tax.Rate( => tax.Rates(",
            {"tax/gen.go": "package tax\n//go:generate rates\n"},
            "[code-generator] main.go:8",
        ),
    )


def test_a_go_method_that_leaves_its_interface():
    check_table(
        """
        #- go.mod
        module example.com/m
        #- main.go
        package main
        import "sync"
        type Getter interface { Get() }
        type Mem struct { sync.Mutex }
        func (m *Mem) Get() {}
        func use(g Getter) {}
        func main() { use(&Mem{}) }
        """,
        ("Mem) Get() => Mem) Fetch()", "abstract main.go:7"),
        ("Mem) Get() => Mem) Get(n int)", "abstract main.go:7"),
        ("{ Get() } => { Get(); Lock() }", "[outside-base] main.go:7"),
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
        ({"tax/tax.go": None}, "removed tax/fast.go:3; [not-built] tax/old.go:3"),
        ("shop/tax => shop/levy", "undefined main.go:2"),
        ("shop/tax => shop/api/levy", ""),
        ("shop/tax => shopping/levy", ""),
        ("shop/tax => shop/levy", {".gitignore": "levy/\n"}, "[built-module] main.go:2"),
    )
