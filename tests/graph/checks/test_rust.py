"""What breaks in Rust, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/tax.rs
        pub fn rate(region: u8) { }
        pub trait Store { fn load(&self); }
        //- src/lib.rs
        mod tax;
        use crate::tax::Store;
        struct Disk;
        impl Store for Disk { fn load(&self) {} }
        fn run() { tax::rate(1); }
        //- src/left_behind.rs
        fn never_built() { crate::tax::rate(1); }
        """,
        ("fn rate => fn levy", "removed src/lib.rs:5; [not-built] src/left_behind.rs:1"),
        (
            "pub fn rate(region: u8) { } => make!(rate);",
            "[named-in-change] src/left_behind.rs:1 src/lib.rs:5",
        ),
        ("pub fn rate => fn rate", "private src/lib.rs:5; [not-built] src/left_behind.rs:1"),
        ("pub fn rate => pub(crate) fn rate", ""),
        (
            "region: u8 => region: u8, year: u8",
            "signature src/lib.rs:5; [not-built] src/left_behind.rs:1",
        ),
        (
            "pub fn rate(region: u8 => #[cfg(windows)]\npub fn rate(region: u8, year: u8",
            "[conditional-build] src/left_behind.rs:1 src/lib.rs:5",
        ),
        (
            "pub fn rate => pub async fn rate",
            "async src/lib.rs:5; [not-built] src/left_behind.rs:1",
        ),
        ("(&self); } => (&self); fn save(&self); }", "abstract src/lib.rs:3"),
        ("(&self); } => (&self); fn save(&self) {} }", ""),
        ("fn load(&self); => fn load(&self, key: u8);", "override src/lib.rs:4"),
        ("{ tax::rate( => { tax::rates(", "undefined src/lib.rs:5"),
    )


def test_a_module_that_an_outer_import_may_shadow():
    check_table(
        """
        #- Cargo.toml
        [package]
        name = "finder"
        #- src/main.rs
        mod fmt;
        mod link;
        #- src/fmt.rs
        pub fn pad() {}
        #- src/link.rs
        use std::fmt::{self, Write};
        // more
        """,
        ("// more => mod inner { use super::*; fn show() -> fmt::Result { todo!() } }", ""),
        ("// more => fn show() { crate::fmt::trim() }", "undefined src/link.rs:2"),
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
        (
            "cart::total() => cart::CartIter()",
            "Debug, => Debug,\n    EnumIter,\n",
            "[code-generator] src/lib.rs:2",
        ),
        ("pub struct CartBuilder; => ", "removed src/lib.rs:2"),
        (
            "pub struct CartBuilder; => ",
            "Debug, => Debug, Builder,",
            "[code-generator] src/lib.rs:2",
        ),
    )
