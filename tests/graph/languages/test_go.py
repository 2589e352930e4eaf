import pytest

from revgraph.graph.parallel import call_edges
from revgraph.indexer.manifests.go import parse_go_module
from support.fixtures import check, places, project


def test_methods_are_found_across_files_fields_and_packages_of_one_type_name():
    check("""
        //- go.mod
        module example.com/shop
        //- web/server.go
        package web
        type Server struct{}
        //- web/start.go
        package web
        func (s *Server) Start() {}
        //- rpc/server.go
        package rpc
        type Server struct{}
        func (s Server) Start() {}
        //- main.go
        package main
        import (
            "example.com/shop/web"
            calls "example.com/shop/rpc"
        )
        type App struct {
            front *web.Server
            calls.Server
            all map[string][]*web.Server
            ready chan calls.Server
        }
        func open() (*App, error) { return nil, nil }
        func main() {
            app, _ := open()
            app.front.Start()                             //-> web/start.go:Server.Start
            app.Start()                                   //-> rpc/server.go:Server.Start
            app.Server.Start()                            //-> rpc/server.go:Server.Start
            for _, s := range app.all["a"] { s.Start() }  //-> web/start.go:Server.Start
            (<-app.ready).Start()                         //-> rpc/server.go:Server.Start
            switch s := any(app).(type) {
            case *web.Server:
                s.Start()                                 //-> web/start.go:Server.Start
            }
            _ = App{front: nil}                           //-> front=main.go:App.front
        }
    """)


def test_a_library_method_stays_external_beside_a_local_one_of_its_name():
    check("""
        //- go.mod
        module example.com/shop
        //- store.go
        package shop
        import "database/sql"
        type Runner interface{ Exec(query string) }
        type Store struct{ db *sql.DB }
        func (s *Store) Save() {
            s.db.Exec("x")  //-> external
            tx, _ := s.db.Begin()
            tx.Exec("x")    //-> external
        }
    """)


def test_workspaces_replacements_vendoring_and_package_names():
    check("""
        //- go.work
        use (
            ./api
            ./lib
        )
        //- lib/go.mod
        module example.com/lib/v2
        //- lib/go-money/money.go
        package cash
        func Round() {}
        //- forks/yaml/go.mod
        module example.com/our-yaml
        //- forks/yaml/yaml.go
        package yaml
        func Round() {}
        //- api/vendor/other.org/math/math.go
        package math
        func Round() {}
        //- api/go.mod
        module example.com/api
        replace gopkg.in/yaml.v3 v3.0.0 => ../forks/yaml // patched
        //- api/main.go
        package main
        import (
            "example.com/lib/v2/go-money"
            "gopkg.in/yaml.v3"
            . "other.org/math"
        )
        func main() {
            cash.Round()  //-> lib/go-money/money.go:Round
            yaml.Round()  //-> forks/yaml/yaml.go:Round
            Round()       //-> api/vendor/other.org/math/math.go:Round
        }
    """)


def test_each_platform_calls_its_own_version():
    check("""
        //- open_linux.go
        package fs
        func open() {}
        //- open_windows.go
        package fs
        func open() {}
        //- open_test.go
        package fs_test
        func open() {}
        //- read_linux.go
        package fs
        func read() { open() }  //-> open_linux.go:open
        //- any.go
        package fs
        func all() { open() }   //-> open_linux.go:open | open_windows.go:open
    """)


def test_type_arguments_flow_through_functions_and_receivers():
    check("""
        //- list.go
        package list
        type Job struct{}
        func (Job) Run() {}
        type Decoy struct{}
        func (Decoy) Run() {}
        type List[T any] struct{ items []T }
        func (l *List[E]) First() E { return l.items[0] }
        func Last[T any](items []T) T { return items[0] }
        func Zero[T any](n int) T { panic(n) }
        func use(jobs *List[Job]) {
            jobs.First().Run()      //-> list.go:Job.Run
            Last(jobs.items).Run()  //-> list.go:Job.Run
            Zero[Decoy](1).Run()    //-> list.go:Decoy.Run
        }
    """)


SHAPES = """
    //- shapes.go
    package shapes
    type Shape interface {
        Area() float64
        Scale(by int)
    }
    type Square struct{}
    func (Square) Area() float64 { return 1 }
    func (Square) Scale(by int) {}
    type Tile struct{ Square }
    type Field struct{}
    func (Field) Area() float64 { return 1 }
    type Picture struct{}
    func (Picture) Area() float64 { return 1 }
    func (Picture) Scale(by string) {}
    func total(s Shape) { s.Area(); _ = Field(struct{}{}) }
"""


def test_an_interface_reaches_the_types_that_satisfy_it_unsaid():
    with project(SHAPES) as graph:
        assert [s.symbol for s in graph.implementations("Shape").implementations] == [
            "Square",
            "Tile",
        ]
        [area] = graph.implementations("Shape.Area").implementations
        assert area.symbol == "Square.Area"
        assert [use.via for use in graph.callers("Square.Area").callers] == ["Shape.Area"]
        assert places(graph.callers("Field.Area").callers) == []


def test_a_conversion_is_not_a_call():
    with project(SHAPES) as graph:
        assert [use.kind for use in graph.callers("Field").callers] == ["type"]
        assert [edge.name for edge in call_edges(graph)] == ["Area"]


def test_methods_stand_at_the_top_of_an_outline():
    with project(SHAPES) as graph:
        found = [(s.symbol, s.depth) for s in graph.outline("shapes.go").symbols[:5]]
    assert found == [
        ("Shape", 0),
        ("Shape.Area", 1),
        ("Shape.Scale", 1),
        ("Square", 0),
        ("Square.Area", 0),
    ]


@pytest.mark.parametrize(
    "encode", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_go_mod_reads_the_same_however_it_was_saved(encode):
    text = 'module "a.org/x" // ours\nrequire (\n\tb.org/y v1.2.0 // indirect\n)\n'
    text += "replace b.org/y => ./y\n"
    assert parse_go_module(encode(text)) == ("a.org/x", {"b.org/y": "v1.2.0"}, {"b.org/y": "./y"})


def test_a_constraint_gives_methods_to_a_receivers_parameter_and_to_a_conversion():
    check("""
        //- list.go
        package shop
        type Keyed interface{ Key() string }
        type Other interface{ Key() string }
        type List[T Keyed] struct{ first T }
        func Convert[T any, P Keyed](item *T) {
            P(item).Key() //-> list.go:Keyed.Key
        }
        //- use.go
        package shop
        func (l *List[E]) Add(item E) {
            item.Key() //-> list.go:Keyed.Key
            l.first.Key() //-> list.go:Keyed.Key
        }
    """)


def test_new_of_a_value_and_generic_methods():
    check("""
        //- a.go
        package a
        type A struct{}
        type B struct{}
        func (a A) Map[T any](x T) {}
        func (b B) Map() {}
        func build() A { return A{} }
        func run() {
            new(build()).Map(1)  //-> Map=a.go:A.Map, build=a.go:build
            new(B).Map()         //-> a.go:B.Map
        }
    """)


def test_an_unexported_method_has_no_possible_use_in_another_package():
    on_unknown_value = "func use(v func()) { v().run() }\n"
    methods = "type A struct{}\nfunc (A) run() {}\ntype B struct{}\nfunc (B) run() {}\n"
    files = {
        "go.mod": "module shop\n",
        "a/a.go": "package a\n" + methods + on_unknown_value,
        "b/b.go": "package b\n" + on_unknown_value,
    }
    with project(files) as graph:
        assert [use.path for use in graph.callers("A.run").possible] == ["a/a.go"]
