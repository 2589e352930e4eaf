"""What JavaScript lets pass, beyond what TypeScript does."""

import re

from ....indexer.facts import TOP
from ...resolve.files import File, Node
from ...source import line_of, names_in, syntax_of
from ..common.checks import SuspectUse
from ..common.exemptions import DOC_COMMENT, Exemption, Risk
from ..typescript.checks import TypeScriptChecks

BUNDLE = Exemption("bundle", "this is a bundle, whose imports are of its own parts", Risk.LOW)
MINIFIED = Exemption("minified", "this line is minified, so a build may write it anew", Risk.LOW)

_MINIFIED_LENGTH, _MINIFIED_CALLS = 400, 10  # of one line; a long string alone proves nothing


class JavaScriptChecks(TypeScriptChecks):
    dynamic = True
    member_makers = ("defineProperty", "defineProperties", "assign", "Proxy")
    arity = "any"
    checks_types = False
    implements = "never"

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        if use.is_new and self.is_in_comment(use):
            return DOC_COMMENT
        if use.is_new and _is_in_bundle(use):
            return BUNDLE
        line = line_of(use.file, use.line)
        if len(line) > _MINIFIED_LENGTH and line.count("(") >= _MINIFIED_CALLS:
            return MINIFIED
        return super().exempt_use(use)

    def may_get_from_page(self, user: File, name: str, line: str) -> bool:
        """A script without imports shares its globals with the inline scripts of its page."""
        declaration = rf"\b(?:(?:let|var|const|function|class)\s+|window\.){re.escape(name)}\b"
        is_module = any(each.owner == TOP for each in user.facts.imports)
        return not is_module and bool(re.search(declaration, line))

    def is_in_comment(self, use: SuspectUse) -> bool:
        return not syntax_of(use.file).tokens(use.line, use.line)

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        return True  # what is truly private has another name

    def changes_bases(self, file: File) -> bool:
        if any(names_in(file, name) for name in ("__proto__", "setPrototypeOf", "inherits")):
            return True
        return any(file.names[file.term(at).target] == "Object" for at in file.sites("create"))


class ComponentChecks(JavaScriptChecks):
    """The script and the markup of a Vue or Svelte file."""

    def is_in_comment(self, use: SuspectUse) -> bool:
        return False  # the tree has no tokens for the markup either


def _is_in_bundle(use: SuspectUse) -> bool:
    """Each part of a bundle is a function that is passed its own `require`."""
    parameters = [node.child_by_field_name("parameters") for node, _ in use.ancestors()]
    return any({"require", "module"} <= use.words(each) for each in parameters)


CHECKS = JavaScriptChecks()
