"""What TypeScript forbids, and what it lets pass. JavaScript builds on this."""

import re
from typing import TYPE_CHECKING

from ....indexer.facts import TOP
from ...resolve.files import File, Node
from ...resolve.receivers import type_of
from ...resolve.values import Module, Value
from ...source import contains, names_in, source_lines, syntax_of, tokens_of
from ..common.checks import (
    LanguageChecks,
    SuspectUse,
    Visibility,
    by_kind,
    descendants,
    written_visibility,
)
from ..common.exemptions import CAUGHT_ERROR, EXPECTED_FAILURE, IGNORE_COMMENT, Exemption, Risk
from .conventions import DECLARATION_ENDINGS
from .rules import TypeScriptModuleRules

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

ASSET_IMPORT = Exemption("asset-import", "a bundler or a framework may supply this file")
DYNAMIC_IMPORT = Exemption("dynamic-import", "this is a method of the promise", Risk.NONE)
VUE_INSTANCE = Exemption("vue-instance", "Vue gives this to every component", Risk.NONE)
GLOBAL_DECLARATION = Exemption("global-declaration", "it only described what the runtime has")
TYPE_DECLARATION = Exemption("type-declaration", "untyped code gets what the object really has")

TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_ASSET_SPECIFIER = re.compile(r"[?!#]|/\.\w|/\+|/\$|\.(?![cm]?[jt]sx?$)\w+$")
_USE_CLIENT = re.compile(r"""^["']use client["']""", re.MULTILINE)
_LINES_OF_AN_IMPORT = 40
_ENTRIES = ("pair", "shorthand_property_identifier", "method_definition", "jsx_attribute")
_OF_ANY_ELEMENT = ("key", "ref")
_OF_A_PROMISE = ("then", "catch", "finally")
_FAILURE_ASSERTIONS = ("throws", "throwsAsync", "rejects", "assertThrows", "assertRejects")
_FAILURE_MATCHERS = ("toThrow", "throw", "rejects", "rejected", "toBeRejected")
_ERRORS = ("Error", "TypeError", "ReferenceError")


class TypeScriptChecks(LanguageChecks):
    compiled = False  # many projects strip the types and run what is left
    catch_alls = ("[]()",)
    system_names = (
        r"fetch|crypto|Buffer|Promise|Proxy|Symbol|(Weak)?(Map|Set)|URL\w*|Re(quest|sponse)\w*"
        r"|Headers|Blob|File|FormData|Event\w*|Text(En|De)coder|\w+Stream|Abort\w+|atob|btoa"
        r"|performance|structuredClone|Awaited|Omit|NoInfer|process|console|globalThis|describe|it"
        r"|test|expect|__dirname|__filename|require|global|window|self"
    )
    ecosystem = "npm"
    data_folders = (
        *LanguageChecks.data_folders,
        *("fixtures", "__fixtures__", "__testfixtures__", "test-fixtures", "__snapshots__"),
        *("tests/cases", "tests/samples", "tests/data", "test/cases", "test/samples", "test/data"),
        "node_modules",
    )
    cycles = True
    key_scopes = (
        *("call_expression", "new_expression", "jsx_opening_element", "jsx_self_closing_element"),
        *("variable_declarator", "as_expression", "satisfies_expression", "required_parameter"),
        *("optional_parameter", "function_declaration", "arrow_function", "method_definition"),
        *("public_field_definition", "assignment_expression"),
    )

    standard_bases = r"(Type|Range)?Error|Object|EventEmitter"
    standard_members = (
        r"name|message|cause|code|stack|on|once|off|emit|eventNames|\w*[lL]istener\w*"
    )
    root_members = ("toString",)

    awaits_anything = True
    awaitable_members = "|".join(_OF_A_PROMISE)
    awaiting_functions = r"all|allSettled|any|race|resolve|waitUntil|rejects|resolves|use"
    call_kinds = ("call_expression",)
    function_kinds = (
        *("function_declaration", "function_expression", "arrow_function", "method_definition"),
        *("generator_function", "generator_function_declaration"),
    )
    value_uses = by_kind(
        awaited="await_expression",
        dropped="expression_statement unary_expression.void",
        returned="return_statement arrow_function yield_expression",
        passed="arguments",
        assigned="variable_declarator assignment_expression",
        member="member_expression",
        operand="""
            augmented_assignment_expression binary_expression call_expression do_statement
            for_in_statement if_statement spread_element subscript_expression switch_statement
            template_substitution ternary_expression.condition unary_expression while_statement
        """,
        forwarded="""
            as_expression non_null_expression parenthesized_expression satisfies_expression
            ternary_expression binary_expression.&& binary_expression.|| binary_expression.??
        """,
    )
    incomplete_types = ("abstract", "declare")

    def exempt_use(self, use: SuspectUse) -> Exemption | None:
        if _is_ignored(use):
            return IGNORE_COMMENT
        if use.is_guarded and _loads_module(use):
            return CAUGHT_ERROR
        if use.file.is_test and ((use.is_guarded and use.is_new) or _must_throw(use)):
            return EXPECTED_FAILURE
        return None

    def visibility(self, node: Node) -> Visibility:
        return written_visibility(node, default="public")

    def is_awaited(self, use: SuspectUse) -> bool:
        """React awaits a server component that stands as a tag."""
        names = syntax_of(use.file).names(use.name, use.line)
        is_tag = any(name.parent and name.parent.type in TAGS for name in names)
        return is_tag and not _USE_CLIENT.search("\n".join(source_lines(use.file)))

    def key_for(self, member: Node) -> str:
        holder = member.parent
        is_shape = holder and any(n.kind in ("interface", "type") for n in holder.outwards())
        return member.name if is_shape else ""

    def keys_beside(self, file: File, name: "SyntaxNode") -> list[str] | None:
        """In an object literal, or among the attributes of a JSX element."""
        entry = name if name.type == "shorthand_property_identifier" else name.parent
        if not entry or not entry.parent or entry.type not in _ENTRIES or _key_of(entry) != name:
            return None
        tag = entry.parent.child_by_field_name("name") if entry.type == "jsx_attribute" else None
        is_html = tag and tag.type == "identifier" and syntax_of(file).text(tag).islower()
        if entry.parent.type == "class_body" or is_html:
            return None
        entries = [each for each in entry.parent.named_children if each.type in _ENTRIES]
        keys = [syntax_of(file).text(_key_of(each)).strip("\"'") for each in entries]
        return [key for key in keys if key not in _OF_ANY_ELEMENT or entry.type != "jsx_attribute"]

    def may_be_own_module(self, file: File, specifier: str) -> bool:
        modules = file.rules.modules
        assert isinstance(modules, TypeScriptModuleRules)
        return modules.finder.is_undeclared(file.folder, specifier)

    def module_makes_names(self, file: File) -> bool:
        """As in `Object.assign(exports, more)` and `exports[name] = value`."""
        for name in names_in(file, "exports"):
            whole = name.parent if name.type == "property_identifier" else name
            if (
                whole
                and whole.parent
                and whole.parent.type in ("arguments", "subscript_expression")
            ):
                return True
        return False

    def exempt_module(self, file: File, index: int) -> Exemption | None:
        return ASSET_IMPORT if _ASSET_SPECIFIER.search(file.names[index]) else None

    def exempt_module_member(self, file: File, index: int, module: Module) -> Exemption | None:
        if file.names[index] in _OF_A_PROMISE:  # the facts take `import()` for the module itself
            return DYNAMIC_IMPORT
        if file.names[index].startswith("$") and any(f.language == "vue" for f in module.files):
            return VUE_INSTANCE
        is_declared = any(each.path.endswith(DECLARATION_ENDINGS) for each in module.files)
        return TYPE_DECLARATION if self.dynamic and is_declared else None

    def exempt_lost_name(self, user: File, name: str, old: Node | None) -> Exemption | None:
        if old is None:
            return None
        if any(outer.name == "global" for outer in old.outwards()):
            return GLOBAL_DECLARATION
        is_shape = old.parent is not None and old.parent.kind in ("interface", "type")
        if self.dynamic and (is_shape or old.file.path.endswith(DECLARATION_ENDINGS)):
            return TYPE_DECLARATION
        return None

    def lost_default_export(self, old: File, new: File) -> int:
        """The resolver lets a module without a default export stand for it, as CommonJS does."""
        if (TOP, "default") not in old.imports or (TOP, "default") in new.imports:
            return 0
        if new.facts.problem or names_in(new, "exports") or _default_exports(new):
            return 0
        exports = [name.parent for name in names_in(new, "export")]
        if any(child.type == "=" for each in exports if each for child in each.children):
            return 0
        return next((name.start_point[0] + 1 for name in _default_exports(old)), 0)

    def is_type_only_import(self, file: File, line: int) -> bool:
        above = reversed(source_lines(file)[max(line - _LINES_OF_AN_IMPORT, 0) : line])
        start = next((text for text in above if text.startswith(("import", "export"))), "")
        return start.startswith(("import type", "export type"))

    def is_export_list(self, node: Node) -> bool:
        file, parent = node.file, node.parent
        if (
            node.kind != "object"
            or not parent
            or parent.name not in file.rules.modules.default_exports[1:]
        ):
            return False
        if len(file.defined(parent.name)) != 1 or self.module_makes_names(file):
            return False
        return not any(
            token.text == "__proto__"
            or token.parent.type in ("spread_element", "computed_property_name")
            for token in tokens_of(node)
        )

    def has_conversions(self, given: Value, wanted: Value) -> bool:
        """Types are compared by their members, and an enum is a number or a string."""
        ours = [node for node in (type_of(given), type_of(wanted)) if node]
        if len(ours) == 2 or ours[0].kind != "class":
            return True
        return type_of(wanted) is not None and not ours[0].all_children()


def _key_of(entry: "SyntaxNode") -> "SyntaxNode":
    return entry.named_children[0] if entry.named_child_count else entry


def _default_exports(file: File) -> "list[SyntaxNode]":
    return [
        name
        for name in names_in(file, "default")
        if name.parent and name.parent.type in ("export_statement", "export_specifier")
    ]


def _is_ignored(use: SuspectUse) -> bool:
    """`@ts-ignore` and `@ts-expect-error` are about the next line of code."""
    if not contains(use.file, "@ts-"):
        return False
    tree = syntax_of(use.file)
    above = tree.comment_above(use.line) or tree.comment_on(use.line - 1)
    if "@ts-ignore" in above or "@ts-expect-error" in above:
        return True
    for statement in tree.root.children:
        if not tree.is_prose(statement):
            break
        if "@ts-nocheck" in tree.text(statement):
            return True
    return False


def _loads_module(use: SuspectUse) -> bool:
    """Whether it is part of `require(...)` or `import(...)`, or is read from one."""
    name = next((node for node, _ in use.ancestors()), None)
    return use.is_import or not use.words(name).isdisjoint(("require", "import"))


def _must_throw(use: SuspectUse) -> bool:
    """As in `assert.throws(() => use)` and `expect(() => use).toThrow()`."""
    for call, child in use.ancestors():
        if call.type != "call_expression" or child.type != "arguments":
            continue
        callee = use.text(call.child_by_field_name("function")).rpartition(".")[2]
        if callee in _FAILURE_ASSERTIONS:
            return _names_no_other_error(use, child.named_children[1:2])
        if callee == "expect":
            chain, last = list[str](), call
            while last.parent and last.parent.type == "member_expression":
                last = last.parent
                chain.append(use.text(last.child_by_field_name("property")))
            throws = "not" not in chain and any(n.startswith(_FAILURE_MATCHERS) for n in chain)
            arguments = last.parent and last.parent.child_by_field_name("arguments")
            return throws and _names_no_other_error(
                use, arguments.named_children if arguments else []
            )
    return False


def _names_no_other_error(use: SuspectUse, expected: "list[SyntaxNode]") -> bool:
    """An old test that names a message or a class of its own does not expect this fault."""
    names = [use.text(node) for each in expected for node in descendants(each)]
    return use.is_new or not expected or any(name in _ERRORS for name in names)


CHECKS = TypeScriptChecks()
