"""A silencer holds only where it could explain the missing name."""

from support.changes import check_table


def test_python_bases_decorators_and_damage():
    check_table(
        """
        #- lib.py
        import functools
        from dataclasses import dataclass
        from web import View
        class Bad(Exception):
            def explain(self): return 1
            def add_note(self, note): return 2
        class Page(View):
            def heading(self): return 3
            def dispatch(self): return super().dispatch()
        @dataclass
        class Point:
            x: int
            y: int = 0
        @functools.lru_cache
        def cached(n): return n
        #- run.py
        from lib import Bad, Page, Point, cached
        Bad().explain()
        Bad().add_note("")
        Page().heading()
        Page().dispatch()
        Point(1, y=2)
        if __name__ == "__main__":
            cached(1)
            if Bad:
                cached(2)
        """,
        ("def explain(self): return 1 => pass", "removed run.py:2"),
        ("def add_note(self, note): return 2 => pass", ""),
        ("def heading => def title", "removed run.py:4"),
        ("def heading(self): return 3 => pass", ""),
        ("def dispatch => def route", ""),
        ("y: int = 0 => z: int = 0", "signature run.py:6"),
        ("y: int = 0 => y: int = 0\n    z: int = 1", ""),
        ("x: int => x: int\n    w: int", "signature run.py:6"),
        ("x: int => x: int\n    w: ClassVar[int]", ""),
        ("cached(n): => cached(n, m):", "signature run.py:8"),
        ("@functools.lru_cache\ndef cached(n): => @inject\ndef cached(n, m):", ""),
        ("cached(n): return n => kept(n): return n\ndef broken(:", "removed run.py:1 run.py:8"),
    )


def test_typescript_errors_default_exports_and_catch():
    check_table(
        """
        #- lib.ts
        export class Failure extends Error { explain() { return 1; } }
        export default function make(a: number) { return a; }
        #- run.ts
        import make, { Failure } from "./lib";
        new Failure().explain();
        try { make(1); } catch {}
        """,
        ("explain() { return 1; } => ", "removed run.ts:2"),
        ("export default => export", "removed run.ts:1"),
        ("export default function => export { make as default };\nfunction", ""),
        ("a: number => a: number, b: number", "signature run.ts:3"),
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
        ("{ Get() } => { Get(); Lock() }", ""),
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
