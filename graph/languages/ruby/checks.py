"""What Ruby forbids, and what it lets pass."""

import re
from typing import TYPE_CHECKING

from ....indexer.facts import MEMBER
from ...resolve.files import File, Node
from ...resolve.receivers import receiver_of
from ...resolve.values import Variable
from ...source import syntax_at, syntax_of
from ..common.checks import LanguageChecks, SuspectUse
from ..common.exemptions import CAUGHT_ERROR, EXPECTED_FAILURE, FEATURE_TEST, Exemption, Risk

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

MIXED_IN = Exemption("mixed-in", "a module has that name, and code adds the module to classes")
FOLDER_MODULE = Exemption(
    "folder-module", "Rails makes a module of a folder with that name", Risk.LOW
)

_CONDITIONALS = ("if", "unless", "elsif", "conditional", "if_modifier", "unless_modifier")
_TESTS_FOR_A_NAME = ("defined?", "respond_to?", "const_defined?", "method_defined?")
_ENVIRONMENT = ("RUBY_ENGINE", "RUBY_PLATFORM", "RUBY_VERSION", "VERSION")
_LISTINGS = ("methods", "instance_methods", "constants")
_MIXES_IN = ("include", "prepend", "extend")
_BROAD_ERRORS = ("StandardError", "Exception")


class RubyChecks(LanguageChecks):
    missing_key_errors = (
        *("StatementInvalid", "UndefinedTable", "UndefinedColumn"),
        *("MissingTemplate", "UrlGenerationError"),
    )
    dynamic = True
    compiled = False
    catch_alls = ("method_missing", "const_missing")
    name_makers = ("const_set",)
    member_makers = ("define_method", "class_eval", "module_eval", "const_set", "instance_eval")
    member_holders = ("ClassMethods",)
    macros = True
    system_names = (
        r"(ClosedQueue|Frozen|Key|Argument|Type|Range|Name|NoMethod|NotImplemented|Load|IO|EOF"
        r"|Index|Runtime|Standard|Thread|Encoding|Syntax|Security)Error|StopIteration"
        r"|(Sized)?Queue|Mutex|Monitor|Thread|Fiber|Set|Data|Time|File|Dir|IO|Process|Signal"
        r"|Random|Encoding|Enumerator|Method|BasicObject|Rational|Complex|Warning"
    )
    shared_imports = True
    extends_all = True
    ecosystem = "gem"
    data_folders = (*LanguageChecks.data_folders, "fixtures", "test/data", "spec/data")
    marker_bases = frozenset({"Comparable"})
    standard_bases = r"(Runtime|Type|Key|Range|IO|Standard|Argument)?(Error|Exception)|Object"
    standard_members = r"(full_|detailed_)?message|cause|(set_)?backtrace\w*|exception|inspect|to_s"
    key_scopes = ("call",)
    checks_types = False
    hash_as_keywords = True
    implements = "never"

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        for node, child in use.ancestors():
            if _tests_for(use, node, child):
                return FEATURE_TEST
            if _rescues(use, node, child):
                return CAUGHT_ERROR
            if node.type == "call" and child.type in ("block", "do_block") and _expects(use, node):
                return EXPECTED_FAILURE
        return None

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        """A call on the object itself may be private, even in a subclass."""
        return user.term(site).op != MEMBER or type(receiver_of(user, site)) is Variable

    def key_for(self, member: Node) -> str:
        """`User.new(email: ...)` calls `email=`."""
        return member.name[:-1] if re.fullmatch(r"\w+=", member.name) else ""

    def keys_beside(self, file: File, name: "SyntaxNode") -> list[str] | None:
        """Other keys say nothing, since a class can get them from its table or its gems."""
        return [] if name.type == "hash_key_symbol" else None

    def exempt_lost_name(self, user: File, name: str, old: Node | None) -> Exemption | None:
        rules = user.rules
        folder = "_?".join(map(re.escape, name.lower()))
        is_module = old is not None and old.kind == "trait"
        if is_module and rules.codebase.paths_matching(rf"(^|/)app/.+/{folder}/.*\.rb$"):
            return FOLDER_MODULE
        modules = [n.parent for n in rules.defined(name) if n.parent and n.parent.kind == "trait"]
        for module in modules:
            for file in rules.codebase.mentioning(module.name, rules.owns):
                if any(_is_mixed_in_from_outside(file, at) for at in file.sites(module.name)):
                    return MIXED_IN
        return None


def _tests_for(use: SuspectUse, node: "SyntaxNode", child: "SyntaxNode") -> bool:
    """Whether a node asks for the name, or runs the use only after such a question."""
    if node.type == "unary":
        return node.children[0].type == "defined?"
    if node.type == "call" and child.type == "argument_list":
        return use.text(node.child_by_field_name("method")) in _TESTS_FOR_A_NAME
    if node.type not in (*_CONDITIONALS, "binary"):
        return False
    condition = node.child_by_field_name("condition") or node.child_by_field_name("left")
    words = {word.lstrip(":") for word in use.words(condition)}
    is_asked = not words.isdisjoint(_TESTS_FOR_A_NAME)
    if (is_asked and use.name in words) or not words.isdisjoint(_ENVIRONMENT):
        return True
    # A file is loaded, or new code is run, only where the platform lacks or has something.
    is_feature_test = is_asked or not words.isdisjoint(_LISTINGS)
    return is_feature_test and (use.is_import or use.is_new)


def _errors(use: SuspectUse) -> tuple[str, ...]:
    """What the use would raise."""
    if use.is_import:
        return ("LoadError",)
    return ("ArgumentError",) if use.check == "signature" else ("NameError", "NoMethodError")


def _rescues(use: SuspectUse, node: "SyntaxNode", child: "SyntaxNode") -> bool:
    if node.type not in ("body_statement", "begin") or child.type in ("rescue", "ensure"):
        return False
    clauses = [clause for clause in node.named_children if clause.type == "rescue"]
    caught = [use.words(clause.child_by_field_name("exceptions")) for clause in clauses]
    return any(not words.isdisjoint(_errors(use)) for words in caught)


def _expects(use: SuspectUse, call: "SyntaxNode") -> bool:
    """As in `assert_raises(NameError) { use }` and `expect { use }.to raise_error`."""
    method = use.text(call.child_by_field_name("method"))
    outer = use.text(call.parent.child_by_field_name("method")) if call.parent else ""
    if method.startswith("assert_raise"):
        words = use.words(call.child_by_field_name("arguments"))
    elif call.parent and outer in ("to", "must_raise"):
        words = use.words(call.parent.child_by_field_name("arguments"))
        if outer == "to" and words.isdisjoint(("raise_error", "raise_exception")):
            return False
    else:
        return False
    named = {word for word in words if word[:1].isupper()}
    return not named or not named.isdisjoint((*_errors(use), *_BROAD_ERRORS))


def _is_mixed_in_from_outside(file: File, index: int) -> bool:
    """As in `Base.include(Module)` and `Base.send(:include, Module)`."""
    node, tree = syntax_at(file, index), syntax_of(file)
    while node and node.type != "argument_list":
        node = node.parent
    call = node.parent if node else None
    if not (node and call):
        return False
    method = tree.text(call.child_by_field_name("method"))
    if method.endswith("send"):
        return tree.text(node.named_children[0]).lstrip(":") in _MIXES_IN
    return method in _MIXES_IN and call.child_by_field_name("receiver") is not None


CHECKS = RubyChecks()
