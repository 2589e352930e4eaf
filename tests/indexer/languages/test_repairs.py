"""Syntax that is newer than a grammar, or that it misreads. Each form holds one call of `g`."""

import pytest

from revgraph.indexer.extract import extract
from revgraph.indexer.facts import CALL
from revgraph.indexer.languages.common.respelling import Respelling, parse_leniently
from revgraph.indexer.languages.common.source_files import extractor_of

FORMS = {
    "swift": [
        "func f() throws(E) { unsafe g() }",
        "func f(at: Place = #_sourceLocation) { if let a = try? await g() {} }",
        "func f() { switch a {\ncase .b:\n ()\ncase .c():\n g(()) }\n done?() }",
        "func f() { switch a {\ncase self.g():\n return () } }",
        "let a = b.fold { (_: (), c: C) -> D<E> in g() }",
        "enum A { case b(_: B) }\nlet a = g()",
        "func _$f() { g(a._$id) }",
        "let a = g(/A.b, c: /A.d)",
        "typealias A<B> = C<B> where B: D\nlet a = g()",
        "@_specialize(where A == B<C>)\nfunc f() { g() }",
        "func f() { nonisolated(unsafe) var a = g() }",
        "extension A: nonisolated B { func f() { g() } }",
        "func f(a: () throws -> sending A) { g() }",
        "struct A { var a: B {\n borrowing get { g() } } }",
        "func f() {\n prefix = g()\n}",
        "func f() {\nfor try await a in try b.c {\n h()\n}\ng()\n}",
        "func f() { switch a {\ncase .b:\n let c = g(1)\n @Sendable func h() {}\ncase .d: h() } }",
        "extension A {\n init(a: B)\n where\n  A == B,\n  C == D<E>\n {\n g()\n }\n}",
        "let a = f(.b.g())",
        "let a = try b + c.g(1)",
    ],
    "python": [
        "class A[T = int, U: B = C](D):\n    a = g()",
        "def f[*Ts = *tuple[int], **P = [int]](a): g()",
        "type A[T = int] = list[T]\ng()",
    ],
    "go": [
        'package a\nvar a, b, c, d = new(g()), new("b"), new(e.f.h), new([]func(int))',
        "package a\nfunc (a *A) M[T any, U ~[]T](b T) { g() }",
    ],
    "java": [
        "class A { void f() { if (a instanceof B.C(D.E(var b), int c)) g(); } }",
        "class A { void f() { switch (a) { case B.C(_) -> g(); case final D d -> {} } } }",
        "class A { void f(String @B ... a) { g(); } }",
        "import module java.base;\nclass A { A() { g(); super(1); } }",
        "class A { void f() { switch (a) { case B _, C _ -> g(); } } }",
    ],
    "php": [
        "<?php class A { function __construct(private(set) B $b, readonly C $c) { g(); } }",
        "<?php class A { const string DEFAULT = 'a'; } g(new: 1);",
        "<?php $a = clone($b, ['c' => g()]);",
    ],
    "rust": [
        'unsafe extern "C" { pub safe fn a(); safe static B: u8; } fn f() { g() }',
        "const trait A {} impl<T: [const] C> const A for B<T> { fn f() { g() } }",
        "fn f(\n #[a::b]\n #[c]\n raw: D) { try!(a); g(&raw) }",
    ],
    "typescript": [
        "interface A {\n  a: string\n  in?: string\n  abstract: boolean\n}\ng()",
        "class A { static accessor a = g() }",
        "for (using a of b) g()",
        "import defer * as a from 'a'; g()",
        "export { a } from 'a' with { type: 'json' }\ng()",
        "const a = await f<\n typeof import('a')\n>(), b = h<import('a').B>()\ng()",
        "const using = [...(override['a'] as B)]; g()",
    ],
    "javascript": ['<a href="/?b=1&c=2">R&D & more</a>; g()', "for (using a of b) g()"],
    "csharp": [
        "class A { int F()\n#if B\n => g();\n#else\n => 2;\n#endif\n}",
        "class A { int a =\n#if B\n g();\n#else\n h();\n#endif\n}",
    ],
    "kotlin": [
        "class A { fun f() = g() }",
        "context(a: A) fun f() = g()",
        "class A {\n @all:B val c: D\n  field = g()\n}",
    ],
    "ruby": ["if a\n  && g()\nend", 'def f = puts "a"\ng()'],
    "cpp": [
        'auto a = R"#(\n"{ \n)#"; void f() { g(); }',
        "void f() { if UNLIKELY (!g()) return; }",
        "void f(A a = {g(), 1}, B b = {}) {}",
    ],
    "c": [
        'char *a = COLOR"%s(";\nvoid f() { g(); }',
        "int f(int a) { switch (a) {\n CASES(X)\n default: return g(); } }",
        "int a[] =\n#if B\n {1};\n#else\n {2};\n#endif\nvoid f() { g(); }",
    ],
}


@pytest.mark.parametrize(
    ("language", "code"), [(language, code) for language in FORMS for code in FORMS[language]]
)
def test_it_is_read_whole_and_on_its_own_lines(language, code):
    found = extractor_of(language)(f"{code}\n".encode())
    found.run()
    sites = zip(found.names, found.terms, strict=True)
    calls = [term.line for name, term in sites if name == "g" and term.role == CALL]
    assert (found.partly_parsed, calls) == (False, [code[: code.index("g(")].count("\n") + 1])


def test_names_keep_their_spelling():
    found = extract("swift", b"func _$f(a: ()) { b._$id(()) }")
    assert (found.defined, sorted(found.mentioned)) == (["_$f"], ["_$id", "b"])


def test_a_respelling_that_reads_worse_is_dropped():
    parser = extractor_of("go").dispatch().parser
    root = parse_leniently(parser, b"package a\nfunc f() { ? }\n", [Respelling(rb"(func)", b")")])
    assert root.named_children[1].type == "function_declaration"


@pytest.mark.parametrize(
    ("language", "unit"),
    [
        *[("swift", unit) for unit in ("typealias a ", ", ", " ", "(/A", "init(", "() ")],
        *[("go", unit) for unit in ("new(", "new(a.", "func (")],
        *[("java", unit) for unit in (",a.b", "case a.b", " ")],
        *[("kotlin", unit) for unit in (", ", ",//", "a<", "$")],
        *[("typescript", unit) for unit in (">&", "<typeof import(")],
        ("python", "def a["),
        ("rust", "const a<"),
    ],
)
def test_a_long_run_in_a_broken_file_takes_linear_time(language, unit):
    """A pattern that is quadratic in it would take minutes."""
    comment = "#" if language == "python" else "//"
    assert extract(language, f"{comment} {unit * 100_000}\n)".encode()).problem
