"""What PHP forbids, and what it lets pass."""

from ...resolve.files import Node
from ...source import contains, syntax_of
from ..common.checks import LanguageChecks, SuspectUse, Visibility, word_set, written_visibility
from ..common.exemptions import (
    DOC_COMMENT,
    EXPECTED_FAILURE,
    FEATURE_TEST,
    IGNORE_COMMENT,
    NOT_BUILT,
    Exemption,
)

_TESTS_FOR_A_NAME = word_set(
    """
    class_exists defined enum_exists function_exists interface_exists is_callable method_exists
    property_exists trait_exists
    """
)
_ENVIRONMENT = ("PHP_VERSION", "PHP_VERSION_ID", "VERSION", "VERSION_ID", "MAJOR_VERSION")
_ERRORS = ("Error", "TypeError", "ArgumentCountError", "Throwable")


class PhpChecks(LanguageChecks):
    missing_key_errors = ("RouteNotFound",)
    compiled = False
    catch_alls = ("__call", "__callStatic", "__get", "__set")
    name_makers = ("class_alias", "eval")
    ignores_case = True
    system_names = r"(str|mb|array)_\w+"
    open_fields = True
    ecosystem = "composer"
    data_folders = (
        *LanguageChecks.data_folders,
        *("fixtures", "fixture", "tests/data", "tests/resources", "tests/samples"),
    )
    standard_bases = r"(Runtime|Value|Type|Range|Logic|InvalidArgument)?(Error|Exception)|Throwable"
    standard_members = r"(?i)(get)?(message|code|file|line|trace\w*|previous)"
    super_words = ("parent ::",)
    arity = "at least"
    checks_types = False

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        if ".phpstorm.meta.php" in use.file.path:
            return NOT_BUILT
        if use.is_new and not syntax_of(use.file).tokens(use.line, use.line):
            return DOC_COMMENT
        if _is_ignored(use):
            return IGNORE_COMMENT
        if _is_tested_for(use):
            return FEATURE_TEST
        return EXPECTED_FAILURE if use.file.is_test and _is_expected_to_fail(use) else None

    def visibility(self, node: Node) -> Visibility:
        return written_visibility(node, default="public")


def _is_ignored(use: SuspectUse) -> bool:
    """PHPStan's comment is about its own line if that has code, and otherwise about the next."""
    if not contains(use.file, "@phpstan-ignore"):
        return False
    tree = syntax_of(use.file)
    own, above = tree.comment_on(use.line), tree.comment_above(use.line)
    if "@phpstan-ignore" in own.replace("@phpstan-ignore-next-line", ""):
        return True
    if "@phpstan-ignore-next-line" in tree.comment_on(use.line - 1):
        return True
    return "@phpstan-ignore" in above.replace("@phpstan-ignore-line", "")


def _is_tested_for(use: SuspectUse) -> bool:
    for node, _ in use.ancestors():
        if node.type not in ("if_statement", "else_if_clause", "conditional_expression"):
            continue
        words = use.words(node.child_by_field_name("condition"))
        is_asked = not words.isdisjoint(_TESTS_FOR_A_NAME)
        if is_asked and any(word.endswith(use.name) for word in words):
            return True
        if (use.is_new and is_asked) or not words.isdisjoint(_ENVIRONMENT):
            return True
    return False


def _is_expected_to_fail(use: SuspectUse) -> bool:
    """Whether an earlier statement of its block is `expectException` of one of PHP's own errors."""
    for node, child in use.ancestors():
        if node.type == "compound_statement":
            earlier = [use.words(n) for n in node.named_children if n.end_byte <= child.start_byte]
            if any("expectException" in each and not each.isdisjoint(_ERRORS) for each in earlier):
                return True
    return False


CHECKS = PhpChecks()
