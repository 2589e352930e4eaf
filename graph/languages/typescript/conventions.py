"""How code in TypeScript and JavaScript is loaded, and how its tests are found."""

from ..common.conventions import Conventions

DECLARATION_ENDINGS = (".d.ts", ".d.mts", ".d.cts")

CONVENTIONS = Conventions(
    linked_by="import",
    test_name=r"[._-](test|spec|cy|e2e)\.[cm]?[jt]sx?$",
    ecosystems=("npm",),
    set_up_files=(
        r"(jest|vitest|vite|babel|karma|webpack|playwright|cypress|ava|svelte|next)"
        r"[.-](\w+\.)*(conf|config|setup|workspace|preset)(\.\w+)+|setupTests\.\w+|[tj]sconfig.*\.json"
        r"|\.(mocharc|babelrc|swcrc|taprc|npmrc|nvmrc)(\.\w+)?|(package-lock|deno|angular)\.jsonc?"
        r"|(yarn|bun|deno)\.lockb?|pnpm-(lock|workspace)\.yaml|bunfig\.toml"
    ),
    scanners=("require(", "import(", "import.meta.glob", "require.context(", "autoload"),
    applications=("defineNuxtConfig", "AutoImport(", "new Ignitor(", "ember/application"),
    processes=("child_process", "execa", "cross-spawn", "Bun.spawn", "Deno.Command"),
    reflection=("exports[", "eval("),
    imports_are_values=True,
    has_backticks=True,
    folder_modules=("index",),
    declaration_endings=DECLARATION_ENDINGS,
    component_endings=(".vue", ".svelte"),
    output_endings=("js", "mjs", "cjs"),
    platform_suffixes=("ios", "android", "native", "web", "browser", "node"),
    settings_keys={
        "package.json": ("jest", "mocha", "ava", "tap", "vitest", "babel", "scripts/test")
    },
    build_only_files=r"[tj]sconfig.*|deno\.jsonc?",
    protocol_methods=r"next|return|throw|[gs]et|has|_?(read|write|transform|flush|final|destroy)|end"
    r"|close|pipe|on|once|emit|render|subscribe|error|complete|inspect|call|apply|component\w+",
    plain_bases=r"EventEmitter|(Pure)?Component",
    route_walks=r"\.(goto|visit|click)\(|\b_router\b|router\.stack|printRoutes|\.routes\b",
    hooks=r"toJSON|toString|valueOf|then|handleEvent",
    lookups=r"[\w)\]](\?\.)?\[\s*[^\]\d\s]|Reflect\.get\(",
    own_lookups=r"\bthis\[[A-Za-z_][\w.]*\](\?\.)?(\(|\.(call|apply|bind)\()",
)
