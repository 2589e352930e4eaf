import pytest

from revgraph.indexer.extract import extract
from revgraph.indexer.facts import (
    ABSTRACT,
    ASYNC,
    CONDITIONAL,
    OVERRIDE,
    PRIVATE,
    TEST,
    WRAPPED,
    unpack_facts,
)
from revgraph.indexer.manifests.cargo import Dependency, parse_manifest
from support.fixtures import check, places, project
from support.repos import make_repo


def test_paths_follow_the_tree_of_modules():
    check("""
        //- src/lib.rs
        mod shop;
        #[path = "other/place.rs"]
        mod moved;
        fn rate() {}
        fn main() {
            shop::tax::rate();          //-> src/shop/tax.rs:rate
            moved::below::rate();       //-> src/other/below.rs:rate
            shop::inline::deep::rate(); //-> src/shop/inline/deep.rs:rate
        }
        //- src/shop.rs
        pub mod tax;
        pub mod inline { pub mod deep; pub fn rate() {} }
        fn rate() {}
        //- src/shop/tax.rs
        pub fn rate() {
            super::rate();          //-> src/shop.rs:rate
            super::super::rate();   //-> src/lib.rs:rate
            crate::rate();          //-> src/lib.rs:rate
            self::rate();           //-> src/shop/tax.rs:rate
        }
        mod tests {
            use super::*;
            fn run() {
                rate();                 //-> src/shop/tax.rs:rate
                super::super::rate();   //-> src/shop.rs:rate
            }
        }
        //- src/shop/inline/deep.rs
        pub fn rate() { super::rate() } //-> src/shop.rs:inline.rate
        //- src/other/place.rs
        pub mod below;
        fn up() { super::rate() }       //-> src/lib.rs:rate
        //- src/other/below.rs
        pub fn rate() {}
    """)


def test_use_trees_globs_and_reexports():
    check("""
        //- src/lib.rs
        mod a; mod b; mod user;
        pub use a::{Thing as Renamed, Kind::*};
        //- src/a.rs
        pub struct Thing;
        impl Thing { pub fn new() -> Self { Thing } }
        pub enum Kind { Big(u8) }
        pub fn run() {}
        //- src/b.rs
        fn run() {}
        pub fn walk() {}
        //- src/user.rs
        use crate::{a::{self, *}, b::*, Big, Renamed};
        use walk::{walk, Result};
        fn go(a: u8) -> Result<Thing> {
            run();          //-> src/a.rs:run
            a::run();       //-> src/a.rs:run
            Renamed::new(); //-> src/a.rs:Thing.new
            Big(1);         //-> src/a.rs:Kind.Big
            walk();         //-> external
            later();        //-> src/user.rs:go.later
            fn later() {}
        }
        fn later() {}
    """)


def test_workspace_dependencies_and_targets():
    check("""
        //- Cargo.toml
        [workspace.dependencies]
        shop-tax = { path = "libs/tax" }
        [patch.crates-io]
        forked = { path = "libs/forked" }
        //- libs/tax/Cargo.toml
        package.name = "shop-tax"
        lib = { name = "levy", path = "code/top.rs" }
        //- libs/tax/code/top.rs
        pub fn rate() {}
        //- libs/forked/Cargo.toml
        package.name = "forked"
        //- libs/forked/src/lib.rs
        pub fn rate() {}
        //- libs/serde/Cargo.toml
        package.name = "serde"
        //- libs/serde/src/lib.rs
        pub fn rate() {}
        //- app/Cargo.toml
        package.name = "my-app"
        [dependencies]
        shop-tax.workspace = true
        forked = "1"
        serde = "1"
        [target.'cfg(unix)'.dev-dependencies]
        other = { package = "serde", path = "../libs/serde" }
        //- app/src/lib.rs
        pub fn rate() {
            levy::rate();   //-> libs/tax/code/top.rs:rate
            forked::rate(); //-> libs/forked/src/lib.rs:rate
            other::rate();  //-> libs/serde/src/lib.rs:rate
            serde::rate();  //-> external
        }
        //- app/src/bin/tool.rs
        fn rate() {
            my_app::rate(); //-> app/src/lib.rs:rate
            crate::rate();  //-> app/src/bin/tool.rs:rate
        }
        //- app/tests/whole.rs
        mod common;
        fn rate() { common::setup() }       //-> app/tests/common/mod.rs:setup
        //- app/tests/common/mod.rs
        pub fn setup() { crate::rate() }    //-> app/tests/whole.rs:rate
    """)


@pytest.mark.parametrize(
    ("dependency", "crate"), [('shop-tax = "1"', "levy"), ('t.package = "shop-tax"', "t")]
)
def test_a_dependency_reaches_the_repository_that_publishes_it(
    tmp_path, revgraph, dependency, crate
):
    published = {
        "tax/Cargo.toml": 'package.name = "shop-tax"\nlib.name = "levy"',
        "tax/src/lib.rs": "pub struct Rate;\nimpl Rate { pub fn of(&self) {} }",
    }
    using = {
        "Cargo.toml": f'package.name = "shop"\n[dependencies]\n{dependency}',
        "src/main.rs": f"use {crate}::Rate;\nfn pay(rate: Rate) {{ rate.of() }}",
    }
    library, shop = make_repo(tmp_path / "tax", published), make_repo(tmp_path / "shop", using)
    assert revgraph("index", library.path, shop.path).exit_code == 0
    answer = revgraph("callers", "Rate.of", "--repo", library.path, "--format", "json").json
    assert [(use["repo"], use["line"], use["confidence"]) for use in answer["callers"]] == [
        ("shop", 2, "exact")
    ]


TRAITS = """
    //- src/lib.rs
    mod draw; mod stack;
    use draw::{Draw, Shout as _};
    use {stack::Stack, std::path};
    pub struct Dot { size: Size }
    pub struct Size;
    impl Size { fn grow(&self) {} }
    impl Dot { fn size(&self) -> u8 { self.size.grow() } fn draw(&self) {} }   //-> src/lib.rs:6
    fn paint<T>(stack: Stack<Dot>, any: &dyn Draw, some: T, path: path::PathBuf) where T: Draw {
        stack.draw();               //-> src/draw.rs:Stack.draw
        stack.twice();              //-> src/draw.rs:Draw.twice
        any.draw();                 //-> src/draw.rs:Draw.draw
        some.draw();                //-> src/draw.rs:Draw.draw
        stack.top().draw();         //-> src/lib.rs:Dot.draw
        stack.canvas().grow();      //-> src/lib.rs:Size.grow
        path.shout();               //-> src/draw.rs:PathBuf.shout
        "".shout();                 //-> src/draw.rs:str.shout
        path.grow();                //-> external
        stack.top().size;           //-> size=src/lib.rs:4
        [1].iter().map(Dot::size);  //-> size=src/lib.rs:7
    }
    //- src/stack.rs
    pub struct Stack<T>(Vec<T>);
    impl<T> Stack<T> { pub fn top(&self) -> &T { &self.0[0] } }
    fn unseen(text: &str) { text.shout() }  //-> external
    //- src/draw.rs
    use crate::stack::Stack;
    pub trait Draw { type Canvas; fn draw(&self); fn twice(&self) {} }
    impl<T> Draw for Stack<T> { type Canvas = crate::Size; fn draw(&self) {} }
    impl<T> Stack<T> { pub fn canvas(&self) -> Self::Canvas {} }
    pub trait Shout { fn shout(&self); }
    impl Shout for std::path::PathBuf { fn shout(&self) {} }
    impl<'a> Shout for &'a str { fn shout(&self) {} }
"""


def test_impls_in_other_files_belong_to_their_type():
    check(TRAITS)


def test_impls_link_to_their_trait():
    with project(TRAITS) as graph:

        def below(name):
            return sorted(places(graph.implementations(name).implementations))

        assert below("Draw") == ["src/stack.rs:1"]
        assert below("Draw.draw") == ["src/draw.rs:3"]
        assert below("Shout.shout") == ["src/draw.rs:6", "src/draw.rs:7"]
        callers = graph.callers("Stack.draw").callers
        assert {use.line: bool(use.via) for use in callers} == {9: False, 11: True, 12: True}


def test_types_flow_through_wrappers_patterns_and_closures():
    check("""
        //- src/lib.rs
        use std::{collections::HashMap, rc::Rc, cell::RefCell};
        struct A; impl A { fn go(&self) -> B {} }
        struct B; impl B { fn go(&self) {} }
        struct Wrap(A);
        impl std::ops::Deref for Wrap { type Target = A; fn deref(&self) -> &Self::Target {} }
        impl Iterator for B { type Item = A; fn next(&mut self) -> Option<A> {} }
        enum Either<T> { Left(u8, T), Right { b: B } }
        async fn load() -> anyhow::Result<Vec<A>> {}
        fn apply<R, F: Fn(A) -> R>(f: F) -> R {}
        async fn run(w: Wrap, e: Either<A>, m: HashMap<A, B>, r: Rc<RefCell<B>>) {
            w.go();                                     //-> src/lib.rs:A.go
            w.0.go();                                   //-> src/lib.rs:A.go
            r.borrow_mut().go();                        //-> src/lib.rs:B.go
            let all = load().await.context("")?;
            all.iter().map(|a| a.go())                  //-> go=src/lib.rs:A.go
                .collect::<Vec<_>>()[0].go();           //-> go=src/lib.rs:B.go
            for (_, b) in &m { b.go() }                 //-> src/lib.rs:B.go
            for a in B { a.go() }                       //-> src/lib.rs:A.go
            if let Some(b) = m.get(&A) { b.go() }       //-> go=src/lib.rs:B.go
            match e {
                Either::Left(_, a) => a.go(),           //-> src/lib.rs:A.go
                Either::Right { b } => b.go(),          //-> src/lib.rs:B.go
            }
            let mut later = Vec::new();
            { later.push(B); }
            later[0].go();                              //-> src/lib.rs:B.go
            apply(|a| a.go())
                .go();                                  //-> src/lib.rs:B.go
        }
    """)


def test_arguments_choose_an_impl_and_cfg_keeps_every_alternative():
    check("""
        //- src/lib.rs
        struct Aa; struct Bb; struct Id(u8);
        impl From<Aa> for Id { fn from(a: Aa) -> Id { Self(0) } }     //-> src/lib.rs:Id
        impl From<Bb> for Id { fn from(b: Bb) -> Id {} }
        #[cfg(unix)] fn open() {}
        #[cfg(windows)] fn open() {}
        cfg_if::cfg_if! { if #[cfg(unix)] { fn shut() {} } else { fn shut(a: u8) {} } }
        fn run() {
            Id::from(Bb);   //-> src/lib.rs:3
            open();         //-> src/lib.rs:4 | src/lib.rs:5
            shut();         //-> src/lib.rs:shut | src/lib.rs:shut
        }
    """)


def test_calls_in_macros_are_calls():
    check("""
        //- src/lib.rs
        #[macro_use] mod macros;
        struct A; impl A { fn go(&self) {} }
        enum Kind { Big(u8) }
        fn twice() -> A {}
        fn run() {
            twice!(1);                          //-> src/macros.rs:twice
            assert_eq!(
                1, // one
                format!("{}", twice().go()),    //-> twice=src/lib.rs:twice, go=src/lib.rs:A.go
            );
            vec![A][0].go();                    //-> go=src/lib.rs:A.go
            matches!(twice(), Kind::Big(..));   //-> twice=src/lib.rs:twice, Big=src/lib.rs:Kind.Big
            json!({"a": twice()});              //-> twice=src/lib.rs:twice
        }
        case!(name, |a: A| { a.go() });         //-> go=src/lib.rs:A.go
        macro_rules! make { ($name:ident) => { struct Made; fn $name() {} } }
        impl Made { fn go(&self) {} }
        fn made(made: Made) { made.go() }       //-> src/lib.rs:Made.go
        //- src/macros.rs
        macro_rules! twice {
            ($($x:expr),*) => { $( $crate::twice($x); )* };     //-> src/lib.rs:twice
        }
    """)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_references_have_kinds_however_the_files_are_saved(saved):
    files = {
        "Cargo.toml": '[package]\nname = "shop"\n',
        "src/lib.rs": "// é🙂\npub struct A { pub n: u8 }\npub fn f() {}\n",
        "src/main.rs": "use shop::*;\nfn g(a: A) {\n a.n = 1;\n run(f);\n dbg!(\n  f());\n}\n",
    }
    files["src/lib.rs"] += "macro_rules! m { () => {} }\nfn h() { m!(); }\n"
    with project({path: saved(text) for path, text in files.items()}) as graph:

        def uses(name):
            return [(use.line, use.kind) for use in graph.callers(name).callers]

        assert uses("f") == [(6, "call"), (4, "reference")]
        assert uses("A") == [(2, "type")]
        assert uses("A.n") == [(3, "write")]
        assert uses("m") == [(5, "call")]


def test_definitions_have_their_extent_and_flags():
    source = b"""pub trait T { fn required(&self); }
        impl T for S { fn required(&self) {} }
        #[cfg(unix)]
        #[route("/")]
        pub async fn handler() {
        }
        #[tokio::test] fn checks() {}
    """
    found = unpack_facts(extract("rust", source).facts).definitions
    shown = ABSTRACT | ASYNC | CONDITIONAL | OVERRIDE | PRIVATE | TEST | WRAPPED
    assert [(d.name, d.kind, d.start, d.end, d.flags & shown) for d in found] == [
        ("T", "trait", 1, 1, 0),
        ("required", "method", 1, 1, ABSTRACT),
        ("S", "extension", 2, 2, 0),
        ("required", "method", 2, 2, OVERRIDE),
        ("handler", "function", 3, 6, ASYNC | CONDITIONAL | WRAPPED),
        ("checks", "function", 7, 7, PRIVATE | TEST),
    ]


@pytest.mark.parametrize("data", [b"\xff[", b"package = 1\nbin = [1]\ntarget = {a = 2}\nlib = []"])
def test_a_garbled_manifest_is_empty(data):
    assert parse_manifest(data) == parse_manifest(b"")


def test_a_private_method_is_guessed_only_below_its_own_module():
    check("""
        //- src/lib.rs
        mod tax;
        mod taxes;
        //- src/tax.rs
        mod rates;
        pub struct Tax;
        impl Tax { fn apply_levy(&self) {} }
        //- src/tax/rates.rs
        fn run() { let each = |tax| tax.apply_levy(); } //-> ~src/tax.rs:Tax.apply_levy
        //- src/taxes.rs
        fn run() { let each = |tax| tax.apply_levy(); } //-> unknown
    """)


def test_a_manifest_gives_renamed_dependencies():
    manifest = parse_manifest(b'[dependencies]\nold-x = { package = "x", version = "1" }')
    assert manifest.dependencies == {"old_x": Dependency("x", version="1", renamed=True)}
