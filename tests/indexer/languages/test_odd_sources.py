"""Source that is saved oddly, mangled or huge never stops its extractor."""

import pytest

from revgraph.indexer import worker
from revgraph.indexer.extract import extract
from revgraph.indexer.languages import LANGUAGES, is_basic, is_template
from revgraph.indexer.languages.c.preprocessor import Preprocessed
from revgraph.indexer.languages.c.repairs import mask_declarations
from support.fixtures import project
from support.fuzzing import ROUNDS, as_saved, mangled

BRACES = '// café\n{0} f(){1} {{\n  g("é");\n}}\n'
SCRIPT = BRACES.format("function", "")
SOURCES = {
    **dict.fromkeys(("typescript", "tsx", "javascript"), SCRIPT),
    **dict.fromkeys(("vue", "svelte"), f"<script>\n{SCRIPT}</script>\n"),
    **dict.fromkeys(("c", "cpp"), "#define M(x) \\\n  h(x)\n" + BRACES.format("void", "")),
    **dict.fromkeys(("java", "csharp"), f"class A {{\n{BRACES.format('void', '')}}}\n"),
    "dart": BRACES.format("void", "")
    + "class A<T> extends B with M {\n  A.n(this.a) : super(h<T>(1));\n}\n",
    "python": '# café\ndef f():\n    g("é") + \\\n  h()\n',
    "ruby": '# café\ndef f\n  g("é")\nend\n',
    "go": "//go:build linux\n\npackage a\n" + BRACES.format("func", "") + "type T int\n",
    "php": "<?php\n" + SCRIPT,
    "protobuf": '// café\nmessage f {\n  g a = 1 [json_name = "é"];\n}\n',
    "prisma": '// café\nmodel f {\n  a g @map("é")\n}\n',
    "graphql": '# café\nquery f {\n  g(a: "é")\n}\n',
    "rust": BRACES.format("fn", ""),
    "swift": BRACES.format("func", ""),
    "kotlin": BRACES.format("fun", ""),
}
TEMPLATES = {
    "erb": '<% a.each do |b| %>\n<%= g("é") %><% end %>\n',
    "blade": "@foreach ($a as $b)\n<x-c :d=\"g('é')\" /> @include('e', [1]) {{ $b }}\n",
    "razor": '@model A\n@inject B c\n@{ var d = 1; }<E F="@g("é")" />@code { int H; }\n',
    "thymeleaf": '<p th:each="a : ${b}" th:with="c=1" th:text="${a.g(\'é\')}">[[#{d}]]</p>\n',
    "jinja": '{% from "a" import b %}{% macro c(d=1) %}\n{% for e in g("é")|f:2 %}{% endmacro %}\n',
    "angular": '@let a = 1; @for (b of c; track b) {\n<d-e [f]="g(\'é\') | h:1" *i="j as k" /> }\n',
}


@pytest.mark.parametrize(
    "language", [n for n in LANGUAGES if not is_template(n) and not is_basic(n)]
)
def test_a_source_reads_the_same_however_it_was_saved_or_is_left_out_with_the_cause(language):
    def read(data):
        return worker._extract(extract, language, data)

    text = SOURCES[language]
    clean = read(text.encode())
    assert ("f" in clean.defined, "g" in clean.mentioned, clean.problem) == (True, True, "")
    for data in (*as_saved(text), text.encode("latin-1"), text.encode("utf-16")):
        assert read(data).facts == clean.facts
    assert "lone CR" in read(text.replace("\n", "\r").encode()).problem
    for odd in mangled(text, rounds=ROUNDS // 5):
        extract(language, odd.encode())


@pytest.mark.parametrize("language", [name for name in LANGUAGES if is_template(name)])
def test_a_template_reads_the_same_however_it_was_saved(language):
    text = TEMPLATES[language]
    clean = extract(language, text.encode())
    assert ("g" in clean.mentioned, clean.problem) == (True, "")
    for data in as_saved(text):
        assert extract(language, data).facts == clean.facts
    for odd in mangled(text, rounds=ROUNDS // 5):
        extract(language, odd.encode())


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "def broken((): ...\ndef other((), x): ...\n"),
        ("rust", "use $x;\n"),
        ("typescript", "\n/**/ "),
        ("javascript", "\n/**/ "),
        ("svelte", "<p>{'<style>'}</p>\n"),
    ],
)
def test_odd_code_does_not_hide_what_follows_it(language, code):
    assert "f" in extract(language, f"{code}{SOURCES[language]}/* */".encode()).defined


@pytest.mark.parametrize(
    ("language", "template", "unit"),
    [
        ("typescript", "x = `%s`", "\n/**"),
        ("javascript", "x = `%s`", "\n/**"),
        ("typescript", "x = `%s`", "<typeof import("),
        ("kotlin", "// constructor( %s", "class a<>>"),
        *[("kotlin", "/* %s */", unit) for unit in (" by x(", "\n@A(", "val ")],
        ("go", "var a = `%s`", "// {\n"),
        ("vue", "%s", "<style>"),
        ("vue", "%s", "<style "),
    ],
)
def test_a_long_run_in_a_source_changes_nothing(language, template, unit):
    """A pattern that is quadratic in it would take minutes."""
    text = f"{SOURCES[language]}{template % (unit * 100_000)}\n"
    assert "f" in extract(language, text.encode()).defined


NUMBERS = "\t0x1f, 2.5, {3, -4}, // a row\n" * 20


@pytest.mark.parametrize(
    "code",
    [
        f"var a = []T{{\n{NUMBERS}}}\nvar b = g()",
        f"var a = []T{{\n{NUMBERS}\tg(),\n}}",
        f"var a = `{{\n{NUMBERS}// `\nvar b = []T{{g()}}",
        f"func f() {{\nif g(`{{\n{NUMBERS}// `) {{\n}}\n}}",
        f"func f() {{\ng() /* {{\n{NUMBERS}// */\n}}",
    ],
    ids=range(5),
)
def test_a_table_of_numbers_in_go_hides_no_code(code):
    packed = extract("go", f"package a\n{code}\n".encode())
    assert ("g" in packed.mentioned, packed.problem) == (True, "")


@pytest.mark.parametrize("unit", [b"class a ", b"):"])
def test_a_long_head_in_c_is_masked_in_linear_time(unit):
    source = Preprocessed(unit * 50_000 + b"? {}\nAPI int f();\n")
    mask_declarations(source)
    assert source.code.split()[-3:] == [b"{}", b"int", b"f();"]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("typescript", "rows[\n index()\n];\n"),
        ("rust", "fn f() { matches!(\n x,\n Shape::Dot(_),\n); }\n"),
        ("csharp", "class A : B { A() :\n base(1) {} }\n"),
        ("go", 'package a\nconst b = "/orders" +\n "/new"\n'),
    ],
)
def test_comments_at_the_ends_of_lines_change_nothing(language, code):
    commented = code.replace("\n", " // why\n")
    assert extract(language, commented.encode()).facts == extract(language, code.encode()).facts


def test_a_file_name_may_end_in_capitals():
    files = {"A.CS": "class A { public static void F() {} }", "b.cs": "class B { int x = A.F(); }"}
    files |= {"m.PY": "def one(): ...\ndef two(): one()\n", "M.C": "class M { void go(); };"}
    with project(files) as graph:
        assert [graph.symbol(name).path for name in ("F", "one", "go")] == ["A.CS", "m.PY", "M.C"]
        assert [len(graph.callers(name).callers) for name in ("F", "one")] == [1, 1]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "x[%d].f()"),
        ("typescript", "x[%d].f()"),
        ("rust", "fn f() { x.%d.g() }"),
        ("swift", "x.%d.f()"),
        ("dart", "f() => x.$%d.g();"),
    ],
)
def test_a_position_beyond_64_bits_leaves_a_file_its_facts(language, source):
    assert "x" in extract(language, (source % 10**30).encode()).mentioned
