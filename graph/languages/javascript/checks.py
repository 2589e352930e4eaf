"""What JavaScript lets pass, beyond what TypeScript does."""

from ...resolve.files import File, Node
from ...source import names_in, syntax_of
from ..common.checks import SuspectUse
from ..common.exemptions import DOC_COMMENT, Exemption, Risk
from ..typescript.checks import TypeScriptChecks

BUNDLE = Exemption("bundle", "this is a bundle, whose imports are of its own parts", Risk.LOW)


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
        return super().exempt_use(use)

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
