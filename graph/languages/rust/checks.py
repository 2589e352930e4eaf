"""What Rust forbids, and what it lets pass."""

import posixpath

from ...resolve.files import File, Node
from ...resolve.values import Module
from ...source import modifiers_of, names_in, syntax_of, tokens_of
from ..common.checks import LanguageChecks, SuspectUse, Visibility, by_kind, word_set
from ..common.exemptions import CONDITIONAL_BUILD, Exemption, Risk
from .crates import RustModuleRules

MACRO_ARGUMENT = Exemption("macro-argument", "a macro may not use these tokens as code", Risk.HIGH)
LOST_MODULES = Exemption("lost-modules", "a syntax error may hide the `mod` that `super` means")

# The derives that only implement their trait.
_PLAIN_DERIVES = word_set(
    """
    Clone Copy Debug Default Deserialize Display Eq Error Hash Ord PartialEq PartialOrd
    Serialize
    """
)


class RustChecks(LanguageChecks):
    macros = True
    extends_all = True
    extensible = True
    ecosystem = "cargo"
    build_conditions = True
    data_folders = (
        *LanguageChecks.data_folders,
        *("fixtures", "compile-fail", "compile_fail", "tests/ui", "tests/cases", "tests/data"),
    )
    marker_bases = frozenset({"Copy", "Clone", "Debug", "Eq", "PartialEq", "Send", "Sync", "Sized"})
    standard_bases = "Error"
    standard_members = "source|cause|description"
    super_words = ()

    awaiting = "to run"
    awaitable_members = r"boxed\w*|fuse|map\w*|then|and_then|instrument|now_or_never|into_\w+"
    awaiting_functions = r"block_on|spawn\w*|pin|join\w*|select\w*|timeout\w*"
    call_kinds = ("call_expression",)
    function_kinds = ("function_item", "closure_expression")
    value_uses = by_kind(
        awaited="await_expression",
        dropped="expression_statement",
        returned="return_expression closure_expression block",
        passed="arguments",
        assigned="let_declaration assignment_expression",
        member="field_expression",
        operand="""
            binary_expression compound_assignment_expr for_expression if_expression
            index_expression let_condition match_expression range_expression try_expression
            type_cast_expression unary_expression while_expression
        """,
        forwarded="parenthesized_expression reference_expression",
    )
    implements = "in blocks"

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        if not use.is_guarded:
            return None
        in_macro = any(node.type.startswith("macro_") for node, _ in use.ancestors())
        return MACRO_ARGUMENT if in_macro else CONDITIONAL_BUILD

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        """A module's descendants see what is private to it."""
        return _is_below(user, node.file)

    def visibility(self, node: Node) -> Visibility:
        if "pub" not in modifiers_of(node):
            return ""
        return "module" if _restriction(node) else "public"

    def shares_module(self, node: Node, user: File) -> bool | None:
        """A package's tests, examples and binaries are crates of their own."""
        modules, home = node.file.rules.modules, node.file
        assert isinstance(modules, RustModuleRules)
        if user.rules is not home.rules:
            return False
        if modules.package(user.folder) is not modules.package(home.folder):
            return False if modules.reaches(user, home) else None
        if modules.root(user) != modules.root(home):
            return None if user.sites(modules.package(home.folder).manifest.library) else True
        if _restriction(node) == ["crate"] or user is home:
            return True
        above = modules.parent(home)
        is_near = above and _restriction(node) == ["super"] and _is_below(user, above.files[0])
        return True if is_near else None

    def runs_generator(self, file: File) -> bool:
        """`include!`, or any macro that stands where an item could."""
        if any(
            name.parent and name.parent.type == "macro_invocation"
            for name in names_in(file, "include")
        ):
            return True
        items = syntax_of(file).root.named_children
        items += [n for item in items if item.type == "expression_statement" for n in item.children]
        return any(item.type == "macro_invocation" for item in items)

    def generator_count(self, file: File) -> int:
        """The derives that may make items or methods, as `Builder` does."""
        tree, count = syntax_of(file), 0
        for name in names_in(file, "derive"):
            listed = name.next_sibling
            if listed and listed.type == "token_tree":
                paths = tree.text(listed)[1:-1].split(",")
                derives = [path.rpartition("::")[2].strip() for path in paths]
                count += sum(bool(each) and each not in _PLAIN_DERIVES for each in derives)
        return count

    def exempt_module_member(self, file: File, index: int, module: Module) -> Exemption | None:
        return LOST_MODULES if file.facts.problem else None

    def block_is_complete(self, block: Node) -> bool:
        """A macro among its items may write more of them."""
        for token in tokens_of(block):
            around = token.parent.parent if token.parent.type == "macro_invocation" else None
            if around and around.type == "declaration_list":
                return False
        return True

    def converts_number(self, file: File, given: str, wanted: str, is_literal: bool) -> bool:
        return given == wanted


def _is_below(user: File, home: File) -> bool:
    """Whether a file is the module `home`, or one of its descendants."""
    module = posixpath.splitext(home.path)[0]
    if posixpath.basename(module) in ("mod", "lib", "main"):
        module = home.folder
    return user is home or not module or user.path.startswith(module + "/")


def _restriction(node: Node) -> list[str]:
    """The tokens in the parentheses of `pub(crate)` and the like."""
    names = syntax_of(node.file).names(node.name, node.definition.line)
    item = names[0].parent if names else None
    written = [n for n in item.children if n.type == "visibility_modifier"] if item else []
    return [syntax_of(node.file).text(n) for n in written[0].children[2:-1]] if written else []


CHECKS = RustChecks()
