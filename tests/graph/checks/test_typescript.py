"""What breaks in TypeScript, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- tax.ts
        export function rate(region: string) { return { percent: 1 } }
        export interface Store { load(key: string): void }
        export class Cart { total() { return 1 } }
        //- index.ts
        export * from "./tax"
        //- app.ts
        import { rate, Store, Cart } from "./index"
        rate("eu").percent
        class Disk implements Store { load(key: string) {} }
        new Cart().total()
        """,
        ("function rate => function levy", "removed app.ts:1 app.ts:2"),
        ("export function rate => function rate", "private app.ts:1 app.ts:2"),
        ("export function rate => export { levy as rate }\nfunction levy", ""),
        ({"index.ts": 'export { Store, Cart } from "./tax"\n'}, "removed app.ts:1 app.ts:2"),
        (
            {"index.ts": 'export * from "a-package"\n'},
            "[wildcard-import] app.ts:1 app.ts:2 app.ts:3 app.ts:4",
        ),
        (
            {"index.ts": 'export { rate, Store, Cart } from "a-package"\n'},
            "[outside-import] app.ts:1 app.ts:2 app.ts:3 app.ts:4",
        ),
        (
            {"index.ts": None},
            "removed app.ts:1; [broken-import] app.ts:1 app.ts:2 app.ts:3 app.ts:4",
        ),
        ("{ total() => { private total()", "private app.ts:4"),
        ("region: string => region: string, year: number", "signature app.ts:2"),
        ("region: string => region: string, year?: number", ""),
        ('rate("eu").percent => // @ts-expect-error\nrate()', "[ignore-comment] app.ts:3"),
        ("export function rate => export async function rate", "async app.ts:2"),
        ("string): void } => string): void; save(): void }", "abstract app.ts:3"),
        ("string): void } => string): void; save?(): void }", ""),
        ("load(key: string): void => load(): void", "override app.ts:3"),
        ({"new.ts": 'import { levy } from "./index"\n'}, "undefined new.ts:1"),
        ({"new.ts": 'import { levy } from "./duty"\n'}, "undefined new.ts:1"),
        (
            {"a.d.ts": "declare namespace Deno { function a(): void }", "new.ts": "Deno.b()"},
            "[dynamic-names] new.ts:1",
        ),
        (
            {"new.ts": 'import logo from "./logo.svg"\nimport "./dist/app"\n'},
            "[asset-import] new.ts:1; [built-module] new.ts:2",
        ),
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


def test_typescript_namespaces_bundles_and_comments():
    check_table(
        """
        //- tax.ts
        export namespace tax { export function rate() {} }
        export type Kind = string
        //- app.ts
        import { tax } from "./tax"
        tax.rate()
        """,
        ("tax.rate() => tax.levy()", "undefined app.ts:2"),
        ({"new.ts": 'import * as t from "./tax"\nlet a = {} as any as t.Kind\n'}, ""),
        ({"new.js": "/** @type {import('./types').Rule} */\nlet a\n"}, "[doc-comment] new.js:1"),
        (
            {"new.js": "f({1: function(require,module,exports){\nrequire('./part')\n}})\n"},
            "[bundle] new.js:2",
        ),
    )
