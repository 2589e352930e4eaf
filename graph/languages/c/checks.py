"""What C forbids, and what it lets pass. C++ builds on this."""

from ...resolve.files import File, Node
from ...source import outside_brackets, tokens_of
from ..common.checks import LanguageChecks, SuspectUse
from ..common.exemptions import Exemption, Risk

FORWARD_DECLARATION = Exemption("forward-declaration", "this needs no definition", Risk.NONE)
SYSTEM_HEADER = Exemption("system-header", "the system may have a header of that name")
NAMESPACE = Exemption("namespace", "a namespace has that name now", Risk.LOW)
MACRO_ARGUMENTS = Exemption("macro-arguments", "a macro here may stand for several arguments")

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl")
_SPECIFIERS = ("class_specifier", "struct_specifier")


class CChecks(LanguageChecks):
    macros = True
    system_names = r"(str|mem)[a-z]+|v?[sfa]?n?printf|\w+_t|bool|true|false|inline|__\w+"
    shared_imports = True
    ecosystem = "conan"
    build_conditions = True
    data_folders = (*LanguageChecks.data_folders, "fixtures", "tests/inputs", "tests/data")
    super_words = ()
    marks_overrides = "often"
    checks_types = False  # the facts do not tell a pointer from what it points at
    separates_built_ins = False
    copies = True
    implements = "constructed"

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        """`class A;` and `friend class A;` only introduce a name."""
        for node, _ in use.ancestors():
            is_bare = node.type in _SPECIFIERS and not node.child_by_field_name("body")
            if is_bare and node.next_sibling and node.next_sibling.type == ";":
                return FORWARD_DECLARATION
            if node.type == "friend_declaration" and "(" not in use.words(node):
                return FORWARD_DECLARATION
        return None

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        """Each file that includes a header gets its own copy of what is static there."""
        return not node.is_member and node.file.path.endswith(_HEADERS)

    def exempt_lost_module(self, file: File, index: int) -> Exemption | None:
        specifier = file.names[index]
        is_system = specifier.startswith("<") and "/" not in specifier.removeprefix("<sys/")
        return SYSTEM_HEADER if is_system else None

    def exempt_lost_name(self, user: File, name: str, old: Node | None) -> Exemption | None:
        is_namespace = any(node.kind == "namespace" for node in user.rules.defined(name))
        return NAMESPACE if is_namespace and not (old and old.is_member) else None

    def exempt_call(self, file: File, index: int, callee: Node) -> Exemption | None:
        names = [file.names[at] for at in file.term(index).arguments]
        macros = [
            n for name in names if name for n in file.rules.defined(name) if n.kind == "macro"
        ]
        words = [token.text for macro in macros for token in outside_brackets(tokens_of(macro))]
        return MACRO_ARGUMENTS if "," in words else None

    def may_have_rivals(self, file: File, is_new: bool) -> bool:
        return is_new  # C has no overloads, but a new call may mean another program's function


CHECKS = CChecks()
