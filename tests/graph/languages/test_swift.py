import pytest

from revgraph.indexer.extract import extract
from revgraph.indexer.facts import (
    ABSTRACT,
    ASYNC,
    CONDITIONAL,
    OVERRIDE,
    PRIVATE,
    STATIC,
    TEST,
    unpack_facts,
)
from support.fixtures import check, places, project


def test_each_target_is_a_module():
    check("""
        //- Package.swift
        let package = Package(name: "Shop", targets: [
            // .target(name: "Tax", path: "Sources/Post"),
            .target(name: "Shop", dependencies: [.target(name: "All"), .product(name: "X")]),
            .target(name: "All"), .target(name: "Post"),
            .target(name: "Tax", path: "./Libs/Levy/"),
            .testTarget(name: "ShopTests"),
        ])
        //- Libs/Levy/Rate.swift
        public func rate() {}
        public struct Item {}
        //- Sources/Post/Rate.swift
        public func rate() {}
        //- Sources/All/All.swift
        @_exported import Tax
        //- Sources/Shop/Deep/Item.swift
        struct Item {}
        private func rate() {}
        //- Sources/Shop/Cart.swift
        import All
        func total() {
            rate()      //-> Libs/Levy/Rate.swift:rate
            Item()      //-> Sources/Shop/Deep/Item.swift:Item
            Tax.Item()  //-> Libs/Levy/Rate.swift:Item
        }
        //- Tests/ShopTests/CartTests.swift
        @testable import Shop
        func checks() {
            total()     //-> Sources/Shop/Cart.swift:total
            rate()      //-> external
        }
    """)


def test_without_a_package_the_nearest_name_wins():
    check("""
        //- Phone/View.swift
        class View { func show() {} }
        //- Watch/View.swift
        class View { func show() {} }
        //- Watch/App.swift
        func run(view: View) { view.show() }    //-> Watch/View.swift:View.show
    """)


def test_labels_types_and_trailing_closures_choose_an_overload():
    check("""
        //- Mail.swift
        struct Note { func read() {} }
        enum Speed { case fast }
        class Mail {
            func send(_ note: Note) {}
            func send(to name: String, _ note: Note) {}
            func send(from name: String, _ note: Note) {}
            func send(_ speed: Speed) {}
            func send(after: Int = 0, then: (Note) -> Void, failed: (() -> Void)? = nil) {}
            func read() {}
            func run(note: Note, send: Int) {
                self.send(note)             //-> Mail.swift:4
                send(to: "", note)          //-> Mail.swift:5
                send(from: "", note)        //-> Mail.swift:6
                self.send(.fast)            //-> Mail.swift:7, fast=Mail.swift:Speed.fast
                self.send { $0.read() }     //-> send=Mail.swift:8, read=Mail.swift:Note.read
                send(after: 1) { n in
                    n.read()                //-> Mail.swift:Note.read
                } failed: { read() }        //-> Mail.swift:Mail.read
            }
        }
    """)


EXTENSIONS = """
    //- Shape.swift
    protocol Shape {
        func area()
    }
    extension Shape { func area() {} }
    class Box<Content> { var content: Content }
    struct Dot { func draw() {} }
    extension Shape { func twice() { area() } }     //-> Shape.swift:2
    //- More.swift
    extension Box: Shape {
        func area() {}
        func area(of side: Int) {}
        func open() -> Content { content }
    }
    extension URL { func draw() {}; func appending(dot: Dot) {} }
    extension Array where Element == Dot { func draw() {} }
    //- Use.swift
    extension URL { func redraw() { draw() } }  //-> More.swift:URL.draw
    func run<T: Shape>(box: Box<Dot>, any: any Shape, some: T, url: URL, dots: [Dot]) {
        box.area()              //-> More.swift:2
        any.area()              //-> Shape.swift:2
        some.twice()            //-> Shape.swift:Shape.twice
        box.twice()             //-> Shape.swift:Shape.twice
        box.open().draw()       //-> Shape.swift:Dot.draw
        url.draw()              //-> More.swift:URL.draw
        url.appending(dot: d)   //-> More.swift:URL.appending
        url.appending(path: p)  //-> external
        dots.draw()             //-> More.swift:Array.draw
    }
"""


def test_extensions_add_to_our_types_to_protocols_and_to_outside_types():
    check(EXTENSIONS)


def test_an_extension_counts_only_where_it_is_seen_and_fits():
    check("""
        //- Package.swift
        let package = Package(targets: [.target(name: "A"), .testTarget(name: "ATests")])
        //- Tests/ATests/Help.swift
        extension URL { func check() {} }
        //- Sources/A/One.swift
        private extension URL { func tidy() {} }
        extension URL { static func make() {} }
        //- Sources/A/Two.swift
        private extension URL { func tidy() {} }
        func put(_ first: Data) {}
        func put(_ second: Date) {}
        func run(url: URL) {
            url.check()     //-> external
            url.tidy()      //-> ~Sources/A/Two.swift:URL.tidy
            url.make()      //-> external
            URL.make()      //-> Sources/A/One.swift:URL.make
            put(outside())  //-> ~Sources/A/Two.swift:2
        }
    """)


def test_conformances_and_defaults_implement_a_protocol():
    with project(EXTENSIONS) as graph:
        assert places(graph.implementations("Shape").implementations) == ["Shape.swift:5"]
        below = graph.implementations("Shape.swift:2").implementations
        assert sorted(places(below)) == ["More.swift:2", "Shape.swift:4"]
        callers = graph.callers("More.swift:2").callers
        assert {f"{use.path}:{use.line}": bool(use.via) for use in callers} == {
            "Use.swift:3": False,
            "Use.swift:4": True,
            "Shape.swift:7": True,
        }


def test_initialisers_are_called_by_their_labels():
    fixture = """
        //- Size.swift
        class Base {
            init(a: Int) {}
            convenience init(b: Int) { self.init(a: b) }
        }
        class Heir: Base { init() { super.init(a: 1) } }
        struct Size { var width: Int }
        extension Size { init(side: Int) { self.init(width: side) } }
        func run(base: Base = .init(b: 1)) {
            Base(a: 1)
            Base(b: 1)
            Size(width: 1)
            Size(side: 1)
        }
    """
    with project(fixture) as graph:
        lines = {
            at: [u.line for u in graph.callers(f"Size.swift:{at}").callers] for at in (2, 3, 7)
        }
    assert lines == {2: [3, 5, 9], 3: [8, 10], 7: [12]}


def test_types_flow_through_optionals_collections_and_patterns():
    check("""
        //- Flow.swift
        struct A { func go() -> B? {} }
        struct B { func go() -> Bool {} }
        enum Either<T> { case left(Int, T), right(b: B) }
        func run(a: A?, all: [String: A], e: Either<A>, r: Result<B, any Error>) async {
            a?.go()!.go()                               //-> Flow.swift:B.go
            guard let b = try? await a?.go(), let a else { return }
            b.go()                                      //-> Flow.swift:B.go
            let ok = a == a && !b.go()                  //-> Flow.swift:B.go
            let sum = a + b.go()                        //-> Flow.swift:B.go
            a.map { $0.go() }                           //-> go=Flow.swift:A.go
            all["x"]?.go()                              //-> Flow.swift:A.go
            for (_, one) in all { one.go() }            //-> Flow.swift:A.go
            all.values.compactMap { $0.go() }
                .first?.go()                            //-> Flow.swift:B.go
            if case .success(let got) = r { got.go() }  //-> Flow.swift:B.go
            if let cast = r as? A { cast.go() }         //-> Flow.swift:A.go
            switch e {
            case let .left(_, x): x.go()                //-> Flow.swift:A.go
            case .right(b: let x): x.go()               //-> Flow.swift:B.go
            }
            print("\\(b.go())")                          //-> go=Flow.swift:B.go
            later()                                     //-> Flow.swift:run.later
            func later() {}
        }
        func later() {}
    """)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_references_have_kinds_however_the_files_are_saved(saved):
    files = {
        "A.swift": "// é🙂\nclass A {\n#if os(iOS)\n var n = 1\n#endif\n}\nfunc f() {}\n",
        "B.swift": "func g(a: A) {\n a.n = 1\n run(f)\n f()\n}\n",
    }
    with project({path: saved(text) for path, text in files.items()}) as graph:

        def uses(name):
            return [(use.line, use.kind) for use in graph.callers(name).callers]

        assert uses("f") == [(4, "call"), (3, "reference")]
        assert uses("A") == [(1, "type")]
        assert uses("A.n") == [(2, "write")]


def test_definitions_have_their_extent_and_flags():
    source = b"""protocol P { func required() }
        class C: B {
            #if DEBUG
            @objc
            override class func load() async {
            }
            #endif
            private(set) var seen = 0
            private let hidden = 0
            @Test func checks() {}
        }
    """
    facts = unpack_facts(extract("swift", source).facts)
    shown = ABSTRACT | ASYNC | CONDITIONAL | OVERRIDE | PRIVATE | STATIC | TEST
    assert not facts.problem
    assert [(d.name, d.kind, d.start, d.end, d.flags & shown) for d in facts.definitions] == [
        ("P", "interface", 1, 1, 0),
        ("required", "method", 1, 1, ABSTRACT),
        ("C", "class", 2, 11, 0),
        ("load", "method", 4, 6, ASYNC | CONDITIONAL | OVERRIDE | STATIC),
        ("seen", "field", 8, 8, 0),
        ("hidden", "field", 9, 9, PRIVATE),
        ("checks", "method", 10, 10, TEST),
    ]


def test_a_trailing_closure_belongs_to_the_call_behind_try_and_await():
    check("""
        //- A.swift
        struct A { func go() {} }
        struct B { func go() {} }
        func open(_ path: Int) -> B {}
        func open(_ path: Int, body: (A) -> Void) async throws -> A {}
        func run() async throws {
            let a = try await open(1) { $0.go() }  //-> open=A.swift:4, go=A.swift:A.go
            let b = unsafe open(1)
            a.go()                                 //-> A.swift:A.go
            b.go()                                 //-> A.swift:B.go
        }
    """)
