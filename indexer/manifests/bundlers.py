"""The aliases that a bundler, a test runner or Babel is configured with: what they are."""

import re
from typing import NamedTuple

# In a target, these stand for the config's own folder and for that of its package.json.
HERE, PACKAGE = "<here>", "<package>"

_TOOLS = (
    "vite|vitest|webpack|rspack|rsbuild|rollup|rolldown|esbuild|tsup|tsdown|jest|babel|metro"
    "|next|nuxt|astro|svelte|craco|vue|quasar|wxt|farm|karma"
)
_CONFIG = re.compile(
    rf"(?:^|/)(?:(?:[\w.-]+\.)?(?:{_TOOLS})(?:[.-][\w.-]*)?\.conf(?:ig)?(?:\.[\w.-]+)?"
    r"|webpack(?:\.[\w.-]+)?|webpack/[\w.-]+|config-overrides|gatsby-node|\.storybook/main"
    r"|vitest\.workspace)\.(?:[cm]?[jt]s|json)$|(?:^|/)\.babelrc(?:\.(?:[cm]?js|json))?$"
)
_SIGNS = (b"alias", b"Alias", b"moduleNameMapper", b"modulePaths", b"moduleDirectories")
_SIGNS += (b"extraNodeModules", b"modules", b"module-resolver")
_SIGNS_IN_PACKAGE = re.compile(
    rb'"(?:alias|_moduleAliases|moduleNameMapper|modulePaths|moduleDirectories|root)"\s*:\s*[{\[]'
)


class ImportAlias(NamedTuple):
    pattern: str  # a regular expression, which is searched for in an import's specifier
    # What the specifier then means, with $1 for a group, $` for what precedes the match and $'
    # for what follows it. None where the config computes it.
    targets: list[str | None]
    name: str = ""  # a specifier that it matches whole, if one can be named


def is_config(path: str) -> bool:
    """Also see `may_have_aliases`: a package.json can hold the same settings."""
    is_likely = "conf" in path or "webpack" in path or ".babelrc" in path or "storybook" in path
    return (is_likely or "gatsby-" in path or "vitest." in path) and bool(_CONFIG.search(path))


def may_have_aliases(path: str, data: bytes) -> bool:
    """Spares most configs the parser."""
    if path.endswith("package.json"):
        return bool(_SIGNS_IN_PACKAGE.search(data))
    return any(sign in data for sign in _SIGNS)
