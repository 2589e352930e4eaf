"""What Python forbids, and what it lets pass."""

import builtins
import enum

from ....indexer.facts import CALLABLE_KINDS, TYPE_KINDS, WRAPPED, Parameter
from ...resolve import flow, members
from ...resolve.files import File, Node
from ...resolve.values import Module
from ...source import declaration_of, syntax_of, tokens_of
from ..common.checks import (
    FieldKeywords,
    LanguageChecks,
    SuspectUse,
    by_kind,
    descendants,
    word_set,
)
from ..common.exemptions import Exemption, Risk
from .constructors import constructor_of
from .decorators import DEFINITIONS, decorators, keywords
from .guards import guard_around, ignore_comment

TYPE_STUB = Exemption("type-stub", "a stub need not match the code that runs", Risk.LOW)
IMPORT_HOOK = Exemption("import-hook", "an import hook or `__path__` may serve the module")

# The standard decorators that keep a definition's signature, and make up no plain member.
_HARMLESS_DECORATORS = word_set(
    """
    abstractmethod cache classmethod dataclass final lru_cache override runtime_checkable
    staticmethod total_ordering unique
    """
)
_STANDARD_MODULES = (
    "",
    "abc",
    "dataclasses",
    "enum",
    "functools",
    "t",
    "typing",
    "typing_extensions",
)
_ABSTRACT_CLASS = ({"metaclass": "ABCMeta"}, {"metaclass": "abc.ABCMeta"})
_TYPING_FOLDERS = ("typing_test", "typing_example", "tests/typing/", "test/typing/")
_BASES = (list, dict, set, str, int, OSError, enum.Enum)


class PythonChecks(LanguageChecks):
    missing_key_errors = (
        *("OperationalError", "ProgrammingError", "UndefinedTable", "UndefinedColumn"),
        *("TemplateDoesNotExist", "TemplateNotFound", "NoReverseMatch", "BuildError"),
    )
    dynamic = True
    compiled = False
    catch_alls = ("__getattr__", "__getattribute__", "__path__")
    name_makers = ("globals", "vars", "locals", "exec", "modules")
    member_makers = ("setattr", "__setattr__", "__dict__", "locals")
    system_names = "|".join(dir(builtins)) + (
        r"|exit|quit|help|_|N?_?n?gettext|unicode|long|unichr|xrange|basestring"
        r"|raw_input|reload|reduce|cmp|file|execfile|buffer|intern|reveal_type|display|get_ipython"
    )
    lists_names = True
    flags_generators = True
    ecosystem = "pypi"
    data_folders = (
        *LanguageChecks.data_folders,
        *("fixtures", "test_fixtures", "tests/data", "tests/cases", "tests/samples"),
        *("tests/resources", "tests/inputs", "test/data", "test/cases", "test/resources"),
    )
    runner_names = ("fixture",)
    cycles = True

    marker_bases = frozenset({"ABC", "Generic", "Protocol", "NamedTuple", "tuple"})
    standard_bases = (
        r"(Base|Runtime|Value|Type|Key|Lookup|IO|OS)?(Error|Exception)|(Int|Str)?Enum"
        r"|object|list|dict|set|str|int"
    )
    standard_members = "|".join(
        [*[name for base in _BASES for name in dir(base)], r"name|value|_\w+_"]
    )

    checks_types = False
    awaiting = "to run"
    awaitable_members = r"close|send|throw|cr_\w+|__await__"
    awaiting_functions = (
        r"gather|wait|wait_for|shield|as_completed|create_task|ensure_future|run\w*|spawn"
        r"|is(awaitable|coroutine)|maybe_\w+"
    )
    call_kinds = ("call",)
    function_kinds = ("function_definition", "lambda")
    value_uses = by_kind(
        awaited="await",
        dropped="block module expression_statement",
        returned="return_statement lambda yield",
        passed="argument_list",
        assigned="assignment named_expression",
        member="attribute",
        operand="""
            assert_statement augmented_assignment binary_operator boolean_operator call
            conditional_expression.if comparison_operator dictionary_splat elif_clause
            for_in_clause for_statement if_clause if_statement interpolation list_splat
            match_statement not_operator raise_statement subscript unary_operator
            while_statement with_item as_pattern
        """,
        forwarded="""
            boolean_operator.and boolean_operator.or conditional_expression keyword_argument
            parenthesized_expression
        """,
    )
    implements = "constructed"

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        path = use.file.path.replace("-", "_")
        if use.is_new and (path.endswith(".pyi") or any(f in path for f in _TYPING_FOLDERS)):
            return TYPE_STUB
        return ignore_comment(use) or guard_around(use)

    def can_see_private(self, node: Node, user: File, site: int) -> bool:
        return True  # an underscore is only a convention

    def is_wrapped(self, node: Node) -> bool:
        if not node.flags & WRAPPED:
            return False
        if (written := declaration_of(node, DEFINITIONS)) is None:
            return True
        for module, name, _ in decorators(node.file, written):
            if name not in _HARMLESS_DECORATORS or module not in _STANDARD_MODULES:
                return True
        options = keywords(node.file, written)
        return bool(options) and options not in _ABSTRACT_CLASS

    def without_annotations(self, node: Node) -> list[object]:
        """Nothing under a decorator, which may read them."""
        written = declaration_of(node, DEFINITIONS) if node.kind in CALLABLE_KINDS else None
        if written is None or node.flags & WRAPPED:
            return []
        tree = syntax_of(node.file)
        header = [
            tree.text(leaf)
            for part in written.children[:-1]
            for leaf in descendants(part, stop_at=("type",))
            if part.type != "type" and not leaf.child_count
            if leaf.type not in (":", ",", "->", "comment")
        ]
        body = written.children[-1]
        inside = [token for token in tokens_of(node) if token.parent.start_byte >= body.start_byte]
        statements = [(token.text, token.depth - inside[0].depth) for token in inside]
        return [*decorators(node.file, written), *header, *statements]

    def implicit_constructor(self, built: Node) -> tuple[Parameter, ...]:
        found = constructor_of(built)
        return found.parameters if found else ()

    def constructor_keywords(self, built: Node) -> FieldKeywords | None:
        if not (found := constructor_of(built)):
            return None
        named = {field.parameter.name: field.node for field in found.fields}
        return FieldKeywords(named, found.ignores_others and not found.keeps_others)

    def is_missing_module(self, file: File, index: int) -> bool:
        return flow.referent(file, index) is None

    def exempt_module(self, file: File, index: int) -> Exemption | None:
        rules = file.rules
        has_hook = rules.codebase.mentioning("meta_path", rules.owns) or rules.defined("__path__")
        return IMPORT_HOOK if has_hook else None

    def exempt_module_member(self, file: File, index: int, module: Module) -> Exemption | None:
        return TYPE_STUB if any(each.path.endswith(".pyi") for each in module.files) else None

    def exempt_lost_name(self, user: File, name: str, old: Node | None) -> Exemption | None:
        is_stub = old is not None and old.file.path.endswith(".pyi")
        return TYPE_STUB if is_stub else None

    def enforces_abstract(self, subtype: Node) -> bool:
        """Only under ABCMeta."""
        lineage = members.lineage(subtype)
        if {"ABC", "Protocol"} & {*lineage.externals, *[each.name for each in lineage.types]}:
            return True
        ours = [n for n in lineage.types if n.flags & WRAPPED and n.kind in TYPE_KINDS]
        return any(
            keywords(each.file, written).get("metaclass", "").endswith("ABCMeta")
            for each in ours
            if (written := declaration_of(each, DEFINITIONS))
        )


CHECKS = PythonChecks()
