import pytest

from revgraph.graph.parallel import call_edges
from revgraph.indexer.extract import extract
from revgraph.indexer.facts import CONDITIONAL, DECLARATION, PRIVATE, unpack_facts
from support.fixtures import check, places, project


def definitions(source, language="c"):
    facts = unpack_facts(extract(language, source.encode()).facts)
    assert not facts.problem
    return facts.definitions


def test_includes_lead_to_a_prototype_and_on_to_its_body():
    check("""
        //- lib/include/shop/tax.h
        #ifndef TAX_H
        #define TAX_H
        int rate(void);
        #endif
        //- lib/include/shop/all.h
        #include "tax.h"
        #include <shop/all.h>
        //- lib/src/tax.c
        #include "../include/shop/tax.h"
        int rate(void) { return 1; }
        //- app/tax.h
        int rate(void);
        //- app/tax.c
        #include "tax.h"
        int rate(void) { return 2; }
        //- app/cart.c
        #include <stdio.h>
        #include <shop/all.h>
        int total(void) {
            puts("rate()");  //-> external
            return rate();   //-> lib/src/tax.c:rate
        }
    """)


def test_static_stays_in_its_file_and_each_program_has_its_own():
    check("""
        //- common/log.h
        void fail(void);
        //- one/fail.c
        #include "log.h"
        static int helper(void);
        void fail(void) { helper(); }  //-> one/fail.c:4
        static int helper(void) { return 0; }
        int undeclared(void) { return 0; }
        //- two/fail.c
        #include "log.h"
        void fail(void) {}
        //- two/main.c
        #include "log.h"
        int main(void) {
            helper();      //-> external
            undeclared();  //-> ~one/fail.c:undeclared
            fail();        //-> two/fail.c:fail
        }
        //- common/check.c
        #include "log.h"
        void check(void) { fail(); }  //-> one/fail.c:fail | two/fail.c:fail
    """)


def test_every_branch_of_an_if_is_read():
    check("""
        //- a.c
        #ifdef _WIN32
        static int now(long t) { return 1; }
        #else
        static int now(int t) { return 2; }
        #endif
        #if 0
        #define ready() it's off
        #endif
        static int ready(void) { return 1; }
        int run(void) {
        #ifdef FAST
            if (now(1)) {   //-> a.c:2 | a.c:4
        #else
            if (ready()) {  //-> a.c:9
        #endif
            }
        }
        int after(void) { return run(); }  //-> a.c:run
    """)


def test_fields_are_found_through_typedefs_arrays_and_opaque_types():
    check("""
        //- db.h
        typedef struct db db_t;
        typedef struct { int (*open)(void); } other;
        //- db.c
        #include "db.h"
        typedef struct { int (*open)(db_t *); } ops;
        struct db { ops *ops; union { int size; }; struct { int depth; } inner[2]; };
        static int open_db(db_t *db) { return db->size; }  //-> size=db.c:db.size
        static ops table[] = {{ .open = open_db }};  //-> open=db.c:ops.open, open_db=db.c:open_db
        int use(db_t *db, void *raw, int (*open_db)(void)) {
            ((other *)raw)->open();     //-> db.h:other.open
            db->inner[1].depth = 1;     //-> depth=db.c:db.depth
            return db->ops->open(db);   //-> db.c:ops.open
        }
    """)


MACROS = """
    //- log.h
    void write_log(int level);
    int level(void);
    #define LOG(level) do { /* a comment \\
        */ write_log(level); } while (0)  //-> log.c:write_log
    //- log.c
    #include "log.h"
    void write_log(int l) {}
    int level(void) { return 1; }
    void run(void) {
        LOG(level());  //-> LOG=log.h:LOG, level=log.c:level
        FOR_EACH(item, items) {
            write_log(1);  //-> log.c:write_log
        }
    }
"""


def test_calls_in_a_macro_and_in_its_arguments_are_sites():
    check(MACROS)
    with project(MACROS) as graph:
        assert "LOG" not in {edge.name for edge in call_edges(graph)}
        by_prototype, by_body = graph.callers("log.h:1"), graph.callers("log.c:2")
        assert sorted(places(by_prototype.callers)) == ["log.c:7", "log.h:4"]
        assert by_prototype.callers == by_body.callers


@pytest.mark.parametrize(
    "source",
    [
        "LIB_API int run(int a);",
        "LIB_API thing *WINAPI run(int a) NOTHROW NONNULL(1);",
        "static av_cold int __init run(int a) { return a; }",
        "PyAPI_FUNC(int) run(int a);",
        "BEGIN_DECLS\nREGISTER(x)\nthing run(int a);\nEND_DECLS",
        "LUA_API int (run) (state *a);",
        "LUA_API lua_Number (run) (int a);",
        '#ifdef __cplusplus\nextern "C" {\n#endif\nint run(int a);\n#ifdef __cplusplus\n}\n#endif',
        'int run(int a) { f(QUOTE("a") " %" PRIu64 "x", va_arg(a, struct b *)); }',
        "\ufeff#include <a.h>\r\nint run(int a) \r\n{ return '\"'; }\r\n",
    ],
)
@pytest.mark.parametrize("language", ["c", "cpp"])
def test_macros_around_a_declaration_are_no_symbols(source, language):
    [found] = definitions(source, language)
    assert (found.name, found.kind, len(found.parameters)) == ("run", "function", 1)


def test_flags_and_lines_survive_a_bom_and_crlf():
    source = "#ifndef G\n#define G \\\n 1\nstatic int a();\n#if X\nint b;\n#endif\nint c;\n#endif\n"
    found = definitions(source)
    assert [(d.name, d.line, d.flags) for d in found] == [
        ("a", 4, PRIVATE | DECLARATION),
        ("b", 6, CONDITIONAL),
        ("c", 8, 0),
        ("G", 2, 0),
    ]
    assert definitions("\ufeff" + source.replace("\n", "\r\n")) == found
