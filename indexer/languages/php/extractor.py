"""PHP's grammar, and the state of a walk over one file."""

from ...facts import MEMBER, NAMESPACE, TOP, UNKNOWN
from ..common.branching import Branching
from ..common.respelling import Respelling


class PhpExtractor(Branching):
    respellings = (Respelling(rb"\s(\(void\))"), Respelling(rb"[(,]\s*+(final) (?=p\w+ )"))
    grammar = "php"
    handler_modules = ("names", "conditions", "expressions", "statements", "declarations")
    skipped = ("integer", "float", "boolean", "null", "nowdoc", "string_content", "text")
    skipped += ("primitive_type", "goto_statement", "named_label_statement", "declare_directive")
    wrappers = ("parenthesized_expression", "clone_expression", "error_suppression_expression")
    wrappers += ("by_ref", "argument")
    wrappers += ("match_conditional_expression", "match_default_expression")
    calls = ("function_call_expression", "member_call_expression", "scoped_call_expression")
    calls += ("nullsafe_member_call_expression",)
    lambdas = ("anonymous_function", "arrow_function")

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.namespace = ""
        # ("", "function" or "const"; alias) -> the import's term and the full, dotted name.
        self.used: dict[tuple[str, str], tuple[int, str]] = {}
        self.class_index = TOP
        self.parent_class = UNKNOWN
        self.conditional = 0
        # The variable and the type of a `@var` comment ahead of this statement.
        self.asserted: tuple[str, int] = ("", UNKNOWN)
        self.tested: dict[int, int] = {}  # the class of each `instanceof`, by its node's id
        self.trait_users: set[int] = set()
        self.fields: dict[tuple[int, str], int] = {}

    def inside(self, namespace: str, name: str, line: int, role: int) -> int:
        if not (holder := self._shared.get(key := (NAMESPACE, namespace))):
            holder = self._shared[key] = self.term(NAMESPACE)
            self.names[holder] = namespace
        return self.site(MEMBER, name, line, role, holder)

    def array_of(self, element: int) -> int:
        return self.type_of(element) and self.builtin("_Array", UNKNOWN, element)


EXTRACTOR = PhpExtractor
