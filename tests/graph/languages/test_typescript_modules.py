import pytest

from revgraph.indexer.manifests import npm
from support.fixtures import check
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
