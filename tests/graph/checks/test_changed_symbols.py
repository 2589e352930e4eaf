"""Layout and documentation change no symbol. Strings and meaningful indentation do."""

from support.changes import changes


def check_changes(fixture, *rows):
    """Each row is an edit, then the symbols that it changes."""
    with changes(fixture) as impact:
        found = [
            (edit, " ".join(f"{s.change}:{s.symbol.symbol}" for s in impact(edit).symbols))
            for edit, _ in rows
        ]
    assert found == list(rows)


def test_python():
    check_changes(
        '''
        #- tax.py
        class Tax:
            """About tax."""
            def rate(self, year=2020):
                """The rate."""
                if year:
                    log("a b", year)
                    save()
                return """
                # total
                """
        ''',
        ("About tax. => About\n    tax.", ""),
        ('        """The rate."""\n => ', ""),
        ('"a b", year) => \n  "a b",\n  year,  # when\n)', ""),
        ("year=2020 => year = 2020", ""),
        ('"a b", year) =>  "a b",year)', ""),
        ('"a b", year) => "a b", year)  # when', ""),
        ('"a b", year) => "a b", -year)', "body:Tax.rate"),
        ("    save() => save()", "body:Tax.rate"),
        ("a b => a  b", "body:Tax.rate"),
        ("# total => # sum", "body:Tax.rate"),
        ("year=2020 => year=2021", "signature:Tax.rate"),
        ("year=2020 => year: int = 2020", "annotation:Tax.rate"),
    )


def test_go_realignment():
    check_changes(
        """
        //- tax.go
        package tax
        type Rate struct {
            ID   int    `json:"id"`
            Name string // shown
        }
        func Make() Rate { return Rate{ID: 1, Name: `a b`} }
        """,
        ("ID   int    ` => Percentage float64\n    ID         int     `", "added:Rate.Percentage"),
        ("Name string // shown => Name       string // printed", ""),
        ('json:"id" => json:"key"', "body:Rate.ID"),
        ("`a b` => `a  b`", "body:Make"),
    )


def test_typescript():
    check_changes(
        """
        //- page.tsx
        function page(a: number) {
          /** Old words. */
          if (a) return a
          return <p>
            Some text
          </p>
        }
        const template = `
          /** Generated. */
        `
        //- tax.js
        /** @param {string} region */
        function rate(region) { return region }
        """,
        ("Old words. => New\n words.", ""),
        ("    Some text =>         Some text", ""),
        ("Some text => Other text", "body:page"),
        ("return a\n => return\na\n", "body:page"),
        ("Generated. => Written.", "body:template"),
        (
            "{string} region */\nfunction rate(region) { =>"
            " {number} region */\nfunction rate(region)  {",
            "",
        ),
    )


SOURCES = {
    "a.c": 'int f() {\n  /* one\n  note */\n  return g(1, "a b");\n}\n',
    "a.cc": '#define F(x) \\\n  /* note */ g(1, "a b")\n',
    "A.cs": 'class A { int F() {\n  /* one\n  note */\n  return G(1, "a b");\n} }\n',
    "A.java": 'class A { int f() {\n  /* one\n  note */\n  return g(1, "a b");\n} }\n',
    "A.kt": 'fun f(): Int {\n  /* one\n  note */\n  return g(1, "a b")\n}\n',
    "a.php": '<?php\nfunction f() {\n  /* one\n  note */\n  return g(1, "a b");\n}\n',
    "a.rb": 'def f\n=begin\n  note\n=end\n  g(1, "a b")\nend\n',
    "a.rs": '#[doc = "note"]\nfn f() -> u8 {\n  /* one\n  note */\n  g(1, "a b")\n}\n',
    "a.swift": 'func f() -> Int {\n  /* one\n  note */\n  return g(1, "a b")\n}\n',
    "a.vue": '<script>\nfunction f() {\n  /* one\n  note */\n  g(1, "a b")\n}\n</script>\n',
}


def test_every_other_language():
    def everywhere(old, new):
        return {path: text.replace(old, new) for path, text in SOURCES.items()}

    with changes(SOURCES) as impact:
        for old, new in (("\n  ", "\n\t\t"), ("1, ", "1,   "), ("note", "remark")):
            assert not impact(everywhere(old, new)).symbols
        for old, new in (("a b", "a  b"), ("(1", "(2")):
            changed = [each.symbol.path for each in impact(everywhere(old, new)).symbols]
            assert sorted(changed) == sorted(SOURCES)


def test_blanks_in_jsx_count_unless_they_are_at_a_line_break():
    check_changes(
        "#- a.jsx\nfunction A() { return <p>Dear <b>x</b> <i>y</i>\n  and z</p> }\n",
        ("Dear <b> => Dear<b>", "body:A"),
        ("</b> <i> => </b>\n<i>", "body:A"),
        ("\n  and z => \n      and\n  z\n", ""),
    )
