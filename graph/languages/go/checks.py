"""What Go forbids, and what it lets pass."""

import re
from typing import TYPE_CHECKING

from ....indexer.manifests.go import GoModule
from ...paths import joined
from ...resolve import flow
from ...resolve.files import File, Node
from ...resolve.values import External, Module
from ...source import contains, declaration_of, syntax_of
from ..common.checks import LanguageChecks, SuspectUse, descendants
from ..common.exemptions import CODE_GENERATOR, NOT_BUILT, Exemption
from .packages import GoModuleRules

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

NO_MODULE_FILE = Exemption("no-go-mod", "without a go.mod, the package of an import is a guess")

_NEVER_SET = ("ignore", "never", "exclude", "none")  # build tags, by convention
_GENERATED_PACKAGE = re.compile(r"^v\d|mock|proto|pb$")
_ALIASES = {"byte": "uint8", "rune": "int32"}


class GoChecks(LanguageChecks):
    system_names = "copy|delete|close|recover|print(ln)?|min|max|clear|complex|real|imag"
    lists_names = True
    ecosystem = "go"
    cycles = True
    standard_bases = r"(RW)?Mutex|WaitGroup"
    standard_members = r"(Try)?R?(Unlock|Lock)(er)?|Add|Done|Wait|Go"
    super_words = ()
    implements = "used"

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        """All the variants of a package are in the graph, so other build tags exempt nothing."""
        tags = re.findall(r"!?\w+", use.file.facts.condition)
        is_ignored = any(tag.startswith(_NEVER_SET) for tag in tags)
        return NOT_BUILT if is_ignored or "testdata" in use.file.folder.split("/") else None

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        return True  # to hide a name is to rename it

    def runs_generator(self, file: File) -> bool:
        if not contains(file, "//go:generate"):
            return False
        tree = syntax_of(file)
        comments = [node for node in descendants(tree.root) if node.type == "comment"]
        return any(tree.text(comment).startswith("//go:generate") for comment in comments)

    def is_missing_module(self, file: File, index: int) -> bool:
        """A package below the file's own module, and not below one that it requires."""
        return type(flow.referent(file, index)) is External and _own_folder(file, index) is not None

    def exempt_module(self, file: File, index: int) -> Exemption | None:
        """A folder without Go files, or its name, tells that the package is not committed."""
        home, inner = _own_folder(file, index) or ("", "")
        if not inner:
            return None
        is_generated = file.rules.snapshot.under(joined(home, inner)) or _GENERATED_PACKAGE.search(
            inner
        )
        return CODE_GENERATOR if is_generated else None

    def module_path(self, file: File, index: int) -> str:
        _, inner = _own_folder(file, index) or ("", "")
        return inner

    def exempt_module_member(self, file: File, index: int, module: Module) -> Exemption | None:
        return None if _go_modules(file) else NO_MODULE_FILE

    def returns_literal(self, function: Node, type_name: str) -> bool:
        written = declaration_of(function, ("function_declaration", "method_declaration"))
        tree = syntax_of(function.file)
        holding: set[str] = set()  # the variables that were declared with such a literal

        def is_literal(values: "SyntaxNode | None") -> bool:
            value = values.named_children[0] if values and values.named_children else None
            value = value and (value.child_by_field_name("operand") or value)
            literal_type = tree.text(value and value.child_by_field_name("type"))
            return literal_type.rpartition(".")[2] == type_name or tree.text(value) in holding

        for node in descendants(written, stop_at=("func_literal",)):
            if node.type == "short_var_declaration":
                if is_literal(node.child_by_field_name("right")):
                    holding.add(tree.text(node.children[0].children[0]))
            elif node.type == "return_statement" and is_literal(node.children[-1]):
                return True
        return False

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        return _ALIASES.get(given, given) == _ALIASES.get(wanted, wanted)


def _go_modules(file: File) -> dict[str, GoModule]:
    assert isinstance(file.rules.modules, GoModuleRules)
    return file.rules.modules.go_modules


def _own_folder(file: File, index: int) -> tuple[str, str] | None:
    """The folder of the file's module and the imported package's path in it, if it lies there."""
    modules, specifier = _go_modules(file), file.names[index]
    homes = [folder for folder in modules if not folder or file.path.startswith(folder + "/")]
    if not homes:
        return None
    home = max(homes, key=len)
    module = modules[home]
    below = [m for m in (module.path, *module.requires) if f"{specifier}/".startswith(m + "/")]
    if max(below, key=len, default=None) != module.path:
        return None
    return home, specifier.removeprefix(module.path).lstrip("/")


CHECKS = GoChecks()
