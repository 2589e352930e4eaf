"""What breaks in C, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- tax.h
        int rate(int region);
        //- tax.c
        #include "tax.h"
        int rate(int region) { return 1; }
        //- main.c
        #include "tax.h"
        int main(void) {
            return rate(1);
        }
        """,
        ({"tax.h": "\n", "tax.c": "\n"}, "removed main.c:3"),
        ({"tax.h": "DECLARE(rate);\n", "tax.c": "\n"}, "[named-in-change] main.c:3"),
        ({"tax.h": "#include <rates.h>\n", "tax.c": "\n"}, "[new-import] main.c:3"),
        ({"tax.h": "#define rate(r) 1\n", "tax.c": "\n"}, ""),
        (
            "region); => region, int year);",
            "region) { => region, int year) {",
            "signature main.c:3",
        ),
        ("region); => region, ...);", "region) { => region, ...) {", ""),
    )


def test_a_c_macro_may_stand_for_several_arguments():
    check_table(
        """
        //- main.c
        #define TEXT(text) text, sizeof(text)
        #define SAME(text) text
        int put(char *text, int size) { return size; }
        int main(void) { return put("a", 1); }
        """,
        ('"a", 1 => TEXT("a")', "[macro-arguments] main.c:4"),
        ('"a", 1 => SAME("a")', "signature main.c:4"),
    )
