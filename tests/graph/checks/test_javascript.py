"""What breaks in JavaScript, and which exemption applies to what does not."""

from pathlib import Path

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- tax.js
        function rate(region) { return 1 }
        module.exports = { rate }
        //- esm.mjs
        export function levy(region) {}
        //- app.js
        const tax = require("./tax")
        tax.rate("eu")
        //- app.mjs
        import { levy } from "./esm.mjs"
        levy("eu")
        """,
        ("{ rate } => {}", "removed app.js:2"),
        ("{ rate } => { ...require('outside') }", "[outside-member] app.js:2"),
        ("{ rate } => make()", "[receiver-changed] app.js:2"),
        ("{ rate } => {}\nmodule.exports.rate = rate", ""),
        ("{ rate } => { __proto__: outside }", "[outside-member] app.js:2"),
        ("function levy => function duty", "removed app.mjs:1 app.mjs:2"),
        ("rate(region) => rate(region, year)", "[any-arity] app.js:2"),
        ({"tax.js": None}, "removed app.js:1; [receiver-changed] app.js:2"),
    )


def test_declarations_do_not_bind_javascript():
    check_table(
        """
        //- lib/index.d.ts
        export declare function open(): Handle
        export declare class Handle { size: number }
        //- options.ts
        export interface Options { version: string }
        export declare function options(): Options
        //- plain.js
        import { open } from "./lib"
        import { options } from "./options"
        use(open().size, options().version)
        //- typed.ts
        import { open } from "./lib"
        import { options } from "./options"
        use(open().size, options().version)
        """,
        ("{ size: number } => {}", "removed typed.ts:3; [type-declaration] plain.js:3"),
        ("{ version: string } => {}", "removed typed.ts:3; [type-declaration] plain.js:3"),
        (
            "export declare function open(): Handle => ",
            "removed typed.ts:1 typed.ts:3; [type-declaration] plain.js:1 plain.js:3",
        ),
        ({"new.js": 'import { close } from "./lib"\n'}, "[type-declaration] new.js:1"),
        ({"new.ts": 'import { close } from "./lib"\n'}, "undefined new.ts:1"),
        (
            {"new.js": 'import("./options").then(run)\nimport("./options").catch(fail)\n'},
            "[dynamic-import] new.js:2",
        ),
    )


def test_a_symbolic_link_may_be_the_module():
    check_table(
        {
            "shared/tax.js": "export function rate() {}\n",
            "app/tax.js": "export function rate() {}\n",
            "app/main.js": 'import { rate } from "./tax.js"\n',
            "app/common": Path("../shared"),
        },
        ({"app/tax.js": None}, "removed app/main.js:1; [broken-import] app/main.js:1"),
        ({"app/tax.js": Path("../shared/tax.js")}, "[broken-import] app/main.js:1"),
        ({"app/main.js": 'import { rate } from "./missing/tax.js"\n'}, "undefined app/main.js:1"),
        (
            {"app/main.js": 'import { rate } from "./common/tax.js"\n'},
            "[symbolic-link] app/main.js:1",
        ),
    )


def test_a_page_may_declare_a_global_and_a_build_may_rewrite_a_minified_line():
    files = {
        "trip.js": "let timer;\nfunction stop() { clearInterval(timer); post({ stop }) }\n",
        "tax.js": "export function rate() {}\n",
        "public/app.js": 'import{rate}from"../tax.js";' + "rate()," * 80 + "0\n",
    }
    gone, script = "let timer; => ", "<script>\nlet timer;\n</script>\n"
    check_table(
        files,
        (gone, {"page.html": script}, "[named-in-change] trip.js:2"),
        (gone, {"page.blade.php": script}, "[named-in-change] trip.js:2"),
        (gone, {"page.html": "<b>timer</b>\n"}, "removed trip.js:2"),
        ("function rate => function fee", "[minified] public/app.js:1"),
    )
