import pytest

from revgraph.indexer.manifests import npm
from support.fixtures import check, places, project
from support.repos import make_repo


def test_paths_come_from_the_nearest_config_and_what_it_extends():
    check("""
        //- config/base.json
        { /* shared */ "compilerOptions": { "paths": {
            "@lib/*": ["../missing/*", "../lib/*"], "@lib/deep/*": ["../deep/*"],
            "main": ["../lib/run.ts"], "@here/*": ["${configDir}/src/*"], } } }
        //- lib/run.ts
        export default function run() {}
        //- lib/deep/run.ts
        export default function run() {}
        //- deep/run.mts
        export default function run() {}
        //- web/tsconfig.json
        { "files": [], "references": [{ "path": "./tsconfig.app.json" }] }
        //- web/tsconfig.app.json
        { "extends": "../config/base" } // why not
        //- web/src/own.ts
        export function run() {}
        //- web/src/app.ts
        import a from "@lib/run"
        import b from "@lib/deep/run.mjs"
        import c from "main"
        import { run } from "@here/own"
        a() //-> lib/run.ts:run
        b() //-> deep/run.mts:run
        c() //-> lib/run.ts:run
        run() //-> web/src/own.ts:run
        //- api/jsconfig.json
        { "extends": "./jsconfig.json", "compilerOptions": { "baseUrl": "src" } }
        //- api/src/tools/index.js
        export function run() {}
        //- api/src/app.js
        import { run } from "tools"
        import a from "@lib/run"
        run() //-> api/src/tools/index.js:run
        a() //-> external
    """)


@pytest.mark.parametrize(
    "root",
    [
        'package.json\n        { "workspaces": ["packages/*"] }',
        "pnpm-workspace.yaml\n        packages:\n          - 'packages/*' # ours",
    ],
)
def test_workspace_packages_lead_to_their_sources(root):
    check(
        """
        //- ROOT
        //- packages/core/package.json
        { "name": "@acme/core", "imports": { "#own/*": "./dist/inner/*.js" }, "exports": {
            ".": { "types": "./dist/types/main.d.ts", "import": "./dist/esm/main.mjs" },
            "./tools/*": { "@acme/source": "./code/*.ts", "default": "./dist/*.js" } } }
        //- packages/core/src/main.ts
        export default function start() {}
        //- packages/core/src/inner/log.ts
        export function log() {}
        //- packages/core/code/cut.ts
        import begin from "@acme/core"
        import { log } from "#own/log"
        export function cut() {
            begin() //-> packages/core/src/main.ts:start
            log() //-> packages/core/src/inner/log.ts:log
        }
        //- packages/ui/package.json
        { "name": "ui", "main": "target/index.js" }
        //- packages/ui/tsconfig.json
        { "compilerOptions": { "outDir": "target", "rootDir": "parts" } }
        //- packages/ui/parts/index.tsx
        export function draw() {}
        //- examples/react/package.json
        { "name": "react" }
        //- examples/react/index.js
        export function render() {}
        //- packages/app/app.ts
        import go from "@acme/core"
        import { cut } from "@acme/core/tools/cut"
        import { draw } from "ui"
        import { render } from "react"
        go() //-> packages/core/src/main.ts:start
        cut() //-> packages/core/code/cut.ts:cut
        draw() //-> packages/ui/parts/index.tsx:draw
        render() //-> external
        """.replace("ROOT", root)
    )


def test_callers_cross_to_a_repository_that_uses_the_package(tmp_path, revgraph):
    library = {
        "package.json": '{"name": "@acme/money", "version": "1.0.0", "exports": '
        '{".": "./dist/main.js", "./tax": {"import": "./dist/rates.js"}}}',
        "dist/main.js": "export default function mint() {}",
        "src/main.ts": "export default function mint() {}",
        "src/rates.ts": "export default function rate() {}",
    }
    shop = {
        "package.json": '{"dependencies": {"@acme/money": "^1"}}',
        "till.js": 'import a from "@acme/money"\nimport b from "@acme/money/tax"\n'
        'import c from "money"\na()\nb()\nc()\n',
    }
    repos = [make_repo(tmp_path / "library", library), make_repo(tmp_path / "shop", shop)]
    assert revgraph("index", *[repo.path for repo in repos]).exit_code == 0
    for symbol, line in (("src/main.ts:mint", 4), ("rate", 5)):
        answer = revgraph("callers", symbol, "--repo", repos[0].path, "--format", "json").json
        calls = [(use["repo"], use["line"]) for use in answer["callers"] if use["kind"] == "call"]
        assert calls == [("shop", line)]


@pytest.mark.parametrize(
    "data", [b"", b"[1]", b"{", b"\xff\xfe", b'{"name": 1, "exports": 2, "workspaces": 3}']
)
def test_a_broken_manifest_names_nothing(data):
    assert npm.package(data).name == ""
    assert npm.compiler_settings(data) == npm.CompilerSettings()
    assert npm.pnpm_workspaces(data) == ()


def packages_in(*folders):
    return "".join(
        f"""
        //- {folder}/package.json
        {{ "name": "{folder.rpartition("/")[2]}" }}
        //- {folder}/index.js
        export function run() {{}}"""
        for folder in folders
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"workspaces": ["!libs/old", "./libs/**/*", "{apps,tools}/*/"]}'),
        ("pnpm-workspace.yaml", "packages: [libs/**, '{apps,tools}/*', '!**/old/**']"),
        ("lerna.json", '{"packages": ["libs/**", "tools/*", "!libs/old"]}'),
    ],
)
def test_workspace_globs_decide_which_packages_are_linked(name, text):
    check(f"""
        //- {name}
        {text}{packages_in("libs/a", "libs/x/b", "tools/c", "libs/old", "tools/c/inner")}
        //- apps/web/app.js
        require("a").run() //-> libs/a/index.js:run
        require("b").run() //-> libs/x/b/index.js:run
        require("c").run() //-> tools/c/index.js:run
        require("old").run() //-> external
        require("inner").run() //-> external
    """)


def test_root_dirs_module_suffixes_and_references_are_followed():
    check("""
        //- tsconfig.json
        { "files": [], "references": [{ "path": "config/app.json" }, { "path": "core" }] }
        //- config/app.json
        { "include": ["../app/**/*"], "compilerOptions": { "paths": { "$/*": ["../app/*"] },
          "rootDirs": ["../app", "../generated"], "moduleSuffixes": [".ios", ""] } }
        //- core/tsconfig.json
        { "compilerOptions": { "rootDir": "code", "outDir": "../out/core" } }
        //- core/code/index.ts
        export function run() {}
        //- generated/views/made.ts
        export function run() {}
        //- app/button.ts
        export function run() {}
        //- app/button.ios.ts
        export function run() {}
        //- app/map.android.js
        export function run() {}
        //- app/views/main.ts
        import { run as a } from "./made"
        import { run as b } from "$/button"
        import { run as c } from "../../out/core"
        import { run as d } from "../map"
        a() //-> generated/views/made.ts:run
        b() //-> app/button.ios.ts:run
        c() //-> core/code/index.ts:run
        d() //-> app/map.android.js:run
    """)


def test_deno_workspaces_and_import_maps_are_followed():
    check("""
        //- deno.jsonc
        { "workspace": ["./libs/*", "app"], "importMap": "maps/all.json", } // the root's
        //- maps/all.json
        { "imports": { "u/": "../utils/", "fee": "jsr:@acme/fee@^1", "main": "../utils/a.ts" },
          "scopes": { "../app/old/": { "u/": "../libs/fee/" } } }
        //- utils/a.ts
        export default function run() {}
        //- libs/fee/deno.json
        { "name": "@acme/fee", "exports": { ".": "./mod.ts", "./vat": "./a.ts" } }
        //- libs/fee/mod.ts
        export default function run() {}
        //- libs/fee/a.ts
        export default function run() {}
        //- app/deno.json
        { "imports": { "own": "./own.ts", "far": "npm:far@2" } }
        //- app/own.ts
        export default function run() {}
        //- app/old/app.ts
        import a from "u/a.ts"
        a() //-> libs/fee/a.ts:run
        //- app/app.ts
        import a from "@acme/fee"
        import b from "fee/vat"
        import c from "main"
        import d from "own"
        import e from "far"
        import f from "jsr:@acme/fee@1/vat"
        a() //-> libs/fee/mod.ts:run
        b() //-> libs/fee/a.ts:run
        c() //-> utils/a.ts:run
        d() //-> app/own.ts:run
        e() //-> external
        f() //-> libs/fee/a.ts:run
    """)


ALIASES = [
    ("vite.config.ts", "alias: { $: fileURLToPath(new URL('./code', import.meta.url)) }"),
    ("vite.config.mjs", "alias: [{ find: /^\\$\\/(.*)/, replacement: `${__dirname}/code/$1` }]"),
    ("vitest.config.js", "alias: { ...more, '$/': '/code/' }"),
    ("build/webpack.base.conf.js", "alias: { $: up('code') }"),
    ("webpack.config.js", "alias: { '$/fee$': path.resolve(MIN ? 'x' : 'code', 'fee.js') }"),
    ("next.config.js", "webpack(c) { c.resolve.alias['$'] = path.join(process.cwd(), 'code') }"),
    ("vue.config.js", "chain: (c) => c.resolve.alias.set('a', 'b').set('$', up('x/../w/code'))"),
    ("rollup.config.js", "plugins: [alias({ entries: [{ find: '$', replacement: './code' }] })]"),
    ("jest.config.js", "rootDir: 'code', moduleNameMapper: { '^\\\\$/(.*)$': '<rootDir>/$1' }"),
    (".babelrc", "plugins: [['module-resolver', { alias: { '^\\\\$/(.+)': './code/\\\\1' } }]]"),
    ("package.json", '"_moduleAliases": { "$": "code" }'),
    ("svelte.config.js", "kit: { alias: { '$/*': 'code/*' } }"),
]


def test_aliases_are_read_from_each_tools_config():
    files = {}
    for at, (name, settings) in enumerate(ALIASES):
        helper = "function up(to) { return path.join(__dirname, '..', to) }\nexport default "
        config = f"{'' if name[0] in '.p' else helper}{{ {settings} }}"
        files |= {f"{at}/w/package.json": "{}", f"{at}/w/{name}": config}
        files[f"{at}/w/code/fee.js"] = "export default function charge() {}"
        files[f"{at}/w/app/a.js"] = "import pay from '$/fee'\npay()"
    with project(files) as graph:
        for at, row in enumerate(ALIASES):
            answer = graph.callers(f"{at}/w/code/fee.js:charge")
            assert (places(answer.callers), answer.notes) == ([f"{at}/w/app/a.js:2"], []), row


def test_module_folders_whole_names_and_stand_ins():
    check("""
        //- webpack.config.js
        const alias = { api: require.resolve("./code/client.js"), lodash: "lodash-es" }
        module.exports = { resolve: { alias, modules: ["code", "node_modules"] } }
        //- jest.config.json
        { "moduleNameMapper": { "^axios$": "<rootDir>/__mocks__/axios.js", "(a+)+b": "x" } }
        //- package.json
        { "dependencies": { "axios": "1", "lodash": "1" } }
        //- __mocks__/axios.js
        export default function run() {}
        //- code/client.js
        export default function run() {}
        //- code/tools/index.js
        export default function run() {}
        //- app.js
        import a from "api"
        import b from "tools"
        import c from "axios"
        import d from "lodash"
        a() //-> code/client.js:run
        b() //-> code/tools/index.js:run
        c() //-> external
        d() //-> external
    """)


def test_export_star_passes_on_the_names_of_every_kind_of_module():
    check("""
        //- index.ts
        export * from './a'
        export * from './common'
        export * from './typed'
        export * from './assigned'
        export * from './merged'
        export * from './other'
        //- a.ts
        export * from './b'
        export function inA() {}
        //- b.ts
        export * from './a'
        export * as space from './c'
        export { inC as renamed } from './c'
        export function inB() {}
        //- c.ts
        export function inC() {}
        //- common.js
        function listed() {}
        module.exports = { listed }
        //- assigned.js
        exports.assigned = function () {}
        //- typed.d.ts
        export declare function declared(): void
        //- merged.d.ts
        declare namespace Lib { function inside(): void }
        export = Lib
        //- other.ts
        export function unrelated() {}
        //- use.ts
        import { inA, inB, space, renamed, listed, assigned, declared, inside } from './index'
        inA()  //-> a.ts:inA
        inB()  //-> b.ts:inB
        space.inC()  //-> c.ts:inC
        renamed()  //-> c.ts:inC
        listed()  //-> common.js:listed
        assigned()  //-> assigned.js:assigned
        declared()  //-> typed.d.ts:declared
        inside()  //-> merged.d.ts:Lib.inside
    """)
