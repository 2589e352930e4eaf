"""What defines and uses a name in each language with a basic graph, as a tree-sitter query.

| Capture                              | It marks                                                |
| `@name`, and a kind as `@function`   | a definition's name, and all of the definition          |
| `@call`, `@read`, `@mention`, `@base` | a name that is called, read, used as a type or inherited |
| `@qualifier`                         | what is written before such a name                      |
| `@import`, `@alias`                  | a module's name or path, and the name that it is given  |
| `@local`                             | a name that hides others in the definition around it    |
| `@ignore`                            | a name that later patterns must not take                |
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..common.literals import DOUBLE, SINGLE, SLASHES, TRIPLE, TRIPLE_SINGLE
from ..common.masking import blank

_GROOVY_TEXTS = ("(?s)" + "|".join([*SLASHES, TRIPLE, TRIPLE_SINGLE, DOUBLE, SINGLE])).encode()


class LanguageTable(NamedTuple):
    query: str  # If several patterns capture one name, the first counts.
    grammar: str = ""  # if it is not named after the language
    separator: str = ""  # inside a name that the grammar does not split, such as `A::f`
    # Neighbours of one name are one function, and what is defined inside a function is local.
    has_clauses: bool = False
    prefixes: Mapping[str, str] = {}  # how uses spell the qualifier of a definition
    # The first line of a function, with its `indent` and `name`, for files that fail to parse.
    heading: str = ""
    code: Callable[[bytes], bytes] = bytes  # the part to parse, at the same offsets


def _astro_scripts(source: bytes) -> bytes:
    """The front matter and the scripts. The markup around them is blanked."""
    kept = bytearray(blank(source))
    scripts = rb"(?s)\A\s*---(.*?)\n---|<script\b(?![^>]*(?:json|/>))[^>]*>(.*?)</script>"
    for found in re.finditer(scripts, source):
        start, end = found.span(found.lastindex or 0)
        kept[start:end] = source[start:end]
    return bytes(kept)


def _groovy_skeleton(source: bytes) -> bytes:
    """Only words, dots and brackets. The grammar fails on much else, and then loses its place."""
    code = re.sub(_GROOVY_TEXTS, lambda found: blank(found[0]), source)
    return re.sub(rb"[^\w\s\x80-\xff.(){}]|(?<![\w)])\.|\.(?![A-Za-z_])", b" ", code)


def _unless_matlab(source: bytes) -> bytes:
    """MATLAB's files end in `.m` too."""
    is_objc = re.search(
        rb"(?m)^\s*(#\s*(import|include)|@(import|interface|implementation))", source
    )
    return source if is_objc else b""


_C = """
(function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (_ (function_declarator declarator: (identifier) @name))]) @function
(struct_specifier name: (type_identifier) @name body: (_)) @struct
(enum_specifier name: (type_identifier) @name body: (_)) @enum
(enumerator name: (identifier) @name) @variant
(type_definition declarator: (type_identifier) @name) @type
(preproc_function_def name: (identifier) @name) @macro
(preproc_def name: (identifier) @name) @constant
(preproc_include path: (string_literal) @import)
(call_expression function: (identifier) @call)
"""

_ASTRO = """
(function_declaration name: (identifier) @name) @function
(variable_declarator name: (identifier) @name value: (arrow_function)) @function
(variable_declarator name: (identifier) @name) @variable
(class_declaration name: (type_identifier) @name) @class
(method_definition name: (property_identifier) @name) @function
(interface_declaration name: (type_identifier) @name) @interface
(type_alias_declaration name: (type_identifier) @name) @type
(import_statement source: (string) @import)
(call_expression function: (identifier) @call)
(call_expression function: (member_expression object: (_) @qualifier property: (_) @call))
(type_identifier) @mention
"""

_BASH = """
(function_definition name: (word) @name) @function
(command name: (command_name) @_c . argument: (_) @import (#any-of? @_c "source" "."))
(command_name (word) @call)
"""

_CLOJURE = """
(list_lit . (sym_lit) @_d . (sym_lit name: (_) @name) (#any-of? @_d "defn" "defn-" "defmulti"))
  @function
(list_lit . (sym_lit) @_d . (sym_lit name: (_) @name) (#eq? @_d "defmacro")) @macro
(list_lit . (sym_lit) @_d . (sym_lit name: (_) @name) (#any-of? @_d "def" "defonce")) @variable
(list_lit . (sym_lit) @_d . (sym_lit name: (_) @name) (#any-of? @_d "defrecord" "deftype")) @class
(list_lit . (sym_lit) @_d . (sym_lit name: (_) @name) (#eq? @_d "defprotocol")) @interface
(list_lit . (sym_lit) @_d . (sym_lit name: (_) @name) (#eq? @_d "deftest")) @function
(list_lit . (sym_lit) @_d (list_lit . (sym_lit name: (_) @name)) @function
  (#eq? @_d "defprotocol"))
(list_lit . (kwd_lit) @_r (vec_lit . (sym_lit) @import . (kwd_lit) @_a . (sym_lit) @alias)
  (#eq? @_r ":require") (#eq? @_a ":as"))
(list_lit . (kwd_lit) @_r (vec_lit . (sym_lit) @import) (#eq? @_r ":require"))
(list_lit . (sym_lit namespace: (_)? @qualifier name: (_) @call))
(sym_lit namespace: (_) @qualifier name: (_) @read)
"""

_CUDA = """
(function_definition declarator: (function_declarator declarator: [
  (field_identifier) @name (qualified_identifier scope: (_) @qualifier name: (identifier) @name)]))
  @function
(class_specifier name: (type_identifier) @name body: (_)) @class
(alias_declaration name: (type_identifier) @name) @type
(call_expression function: [
  (template_function name: (identifier) @call)
  (qualified_identifier scope: (_) @qualifier name: (identifier) @call)
  (field_expression argument: (_) @qualifier field: (field_identifier) @call)])
(type_identifier) @mention
"""

_ELIXIR = """
(call target: (identifier) @_d (arguments . (alias) @name)
  (#any-of? @_d "defmodule" "defprotocol")) @module
(call target: (identifier) @_d (arguments . [
    (identifier) @name (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)]
      operator: "when")])
  (#any-of? @_d "def" "defp" "defdelegate" "defmacro" "defmacrop" "defguard" "defguardp")) @function
(call target: (identifier) @_i (arguments . (alias) @import)
  (#any-of? @_i "import" "use" "require"))
(unary_operator operator: "@" operand: (call target: (identifier) @ignore))
(unary_operator operator: "@" operand: (call (arguments (binary_operator
  left: (call target: (identifier) @ignore) operator: "::"))))
(call target: (identifier) @call)
(call target: (dot left: (_) @qualifier right: (identifier) @call))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @read operator: "/"))
(alias) @mention
"""

_ERLANG = """
(module_attribute name: (atom) @name) @module
(function_clause name: (atom) @name) @function
(record_decl name: (atom) @name) @struct
(pp_define lhs: (macro_lhs name: (_) @name)) @macro
(type_alias name: (type_name name: (atom) @name)) @type
(opaque name: (type_name name: (atom) @name)) @type
(pp_include file: (string) @import)
(call expr: (atom) @call)
(remote module: (remote_module module: (_) @qualifier) fun: (atom) @call)
(internal_fun fun: (atom) @read)
(external_fun module: (module name: (_) @qualifier) fun: (atom) @read)
(macro_call_expr name: (_) @call)
(record_name name: (atom) @mention)
"""

# This grammar knows only words and brackets. A function is a word, then a call with a block.
_GROOVY = """
(_ (unit) @_k . (unit . (identifier) @name) (#any-of? @_k "class" "trait" "interface" "enum"))
  @class
(_ (unit) @_k . (block . (unit . (identifier) @name))
  (#any-of? @_k "class" "trait" "interface" "enum")) @class
(_ (unit) @_k . (block . (unit . (func . (identifier) @name))) @function
  (#not-match? @_k "^(new|return|else|assert)$")
  (#not-match? @name "^(if|for|while|switch|catch|synchronized)$"))
(unit (_) @qualifier . (func . (identifier) @call))
(func . (identifier) @call)
"""

_HASKELL = """
(data_type name: (name) @name) @struct
(newtype name: (name) @name) @struct
(type_synomym name: (name) @name) @type
(class name: (name) @name) @trait
(data_constructor constructor: (_ name: (constructor) @name)) @variant
(newtype_constructor name: (constructor) @name) @variant
(field name: (field_name (variable) @name)) @field
(instance_declarations (_ name: (variable) @ignore))
(signature name: (variable) @name) @function
(function name: (variable) @name) @function
(bind name: (variable) @name) @function
(import module: (module) @import alias: (module)? @alias)
(export (variable) @ignore)
(import_name (_) @ignore)
(pattern/variable) @local
(qualified module: (module) @qualifier id: (_) @read)
(apply function: (variable) @call)
(expression/variable) @read
(constructor) @read
(name) @mention
"""

_JULIA_CALL = """(call_expression . [
  (identifier) @name (parametrized_type_expression . (identifier) @name)
  (field_expression value: (_) @qualifier (identifier) @name .)])"""
_JULIA_HEAD = f"""[{_JULIA_CALL} (typed_expression . {_JULIA_CALL})
  (where_expression . [{_JULIA_CALL} (typed_expression . {_JULIA_CALL})])]"""
_JULIA_TYPE = "[(identifier) @name (parametrized_type_expression . (identifier) @name)]"
_JULIA = f"""
(module_definition name: (identifier) @name) @module
(struct_definition (type_head [{_JULIA_TYPE} (binary_expression . {_JULIA_TYPE})])) @struct
(abstract_definition (type_head [{_JULIA_TYPE} (binary_expression . {_JULIA_TYPE})])) @interface
(function_definition (signature [(identifier) @name {_JULIA_HEAD}])) @function
(assignment . {_JULIA_HEAD}) @function
(macro_definition (signature {_JULIA_CALL})) @macro
(const_statement (assignment . {_JULIA_TYPE})) @constant
(call_expression . (identifier) @_i (argument_list . (string_literal) @import) (#eq? @_i "include"))
(call_expression . (identifier) @call)
(call_expression . (field_expression value: (_) @qualifier (identifier) @call .))
(broadcast_call_expression . (identifier) @call)
(macro_identifier (identifier) @call)
(parametrized_type_expression . (identifier) @mention)
(typed_expression (identifier) @mention .)
"""

_LUA_NAME = """[(identifier) @name (dot_index_expression table: (_) @qualifier field: (_) @name)
  (method_index_expression table: (_) @qualifier method: (_) @name)]"""
_LUA_REQUIRE = """(function_call name: (identifier) @_r arguments: (arguments . (string
  content: (_) @import)) (#eq? @_r "require"))"""
_LUA = f"""
(function_declaration name: {_LUA_NAME}) @function
(assignment_statement (variable_list . name: {_LUA_NAME})
  (expression_list . value: (function_definition))) @function
(field name: (identifier) @name value: (function_definition)) @function
(assignment_statement (variable_list . name: (identifier) @alias)
  (expression_list . {_LUA_REQUIRE}))
{_LUA_REQUIRE}
(parameters name: (identifier) @local)
(function_call name: {_LUA_NAME.replace("@name", "@call")})
"""

# A method is known by the first part of its selector.
_OBJECTIVE_C = """
(class_implementation "@implementation" . (identifier) @name) @class
(class_interface "@interface" . (identifier) @name) @class
(protocol_declaration "@protocol" . (identifier) @name) @interface
(method_definition (method_type) . (identifier) @name) @function
(protocol_declaration (method_declaration (method_type) . (identifier) @name) @function)
(property_declaration (struct_declaration (struct_declarator
  [(identifier) @name (pointer_declarator declarator: (identifier) @name)]))) @field
(class_interface superclass: (identifier) @base)
(message_expression receiver: (_) @qualifier . method: (identifier) @call)
(type_identifier) @mention
"""

_OCAML = """
(module_binding (module_name) @name) @module
(module_type_definition (module_type_name) @name) @interface
(let_expression (value_definition (let_binding pattern: (value_name) @local)))
(let_binding pattern: (value_name) @name . (parameter)) @function
(let_binding pattern: (value_name) @name body: [(fun_expression) (function_expression)]) @function
(let_binding pattern: [(value_name) (parenthesized_operator)] @name) @variable
(external (value_name) @name) @function
(type_binding name: (type_constructor) @name) @struct
(constructor_declaration (constructor_name) @name) @variant
(field_declaration (field_name) @name) @field
(class_binding (class_name) @name) @class
(method_definition (method_name) @name) @function
(open_module module: (module_path) @import)
(value_pattern) @local
(application_expression function: (value_path (module_path)? @qualifier (value_name) @call))
(value_path (module_path)? @qualifier (value_name) @read)
(constructor_path (module_path)? @qualifier (constructor_name) @read)
(type_constructor_path (extended_module_path)? @qualifier (type_constructor) @mention)
"""

_PERL = """
(package_statement name: (package) @name) @module
(subroutine_declaration_statement name: (bareword) @name) @function
(method_declaration_statement name: (bareword) @name) @function
(use_statement module: (package) @import)
(function (varname) @call)
((function) @call (#not-match? @call "^&"))
(method_call_expression invocant: (_) @qualifier method: (method) @call)
"""

_POWERSHELL = """
(function_statement (function_name) @name) @function
(class_statement . (simple_name) @name) @class
(class_method_definition (simple_name) @name) @function
(enum_statement (simple_name) @name) @enum
(enum_member (simple_name) @name) @variant
(class_statement (simple_name) @base)
(command (command_invokation_operator) @_o (command_name_expr) @import (#eq? @_o "."))
(command command_name: (command_name) @call)
(invokation_expression . (_) @qualifier (member_name (simple_name) @call))
(type_identifier) @mention
"""

_R = """
(binary_operator lhs: [(identifier) @name (string content: (_) @name)] operator: ["<-" "=" "<<-"]
  rhs: (function_definition)) @function
(program (binary_operator lhs: (identifier) @name operator: ["<-" "="]) @variable)
(call function: (identifier) @_l (arguments (argument name: (identifier) @name
  value: (function_definition)) @function) (#eq? @_l "list"))
(call function: (identifier) @_s (arguments . (argument (string) @import)) (#eq? @_s "source"))
(parameter name: (identifier) @local)
(call function: (identifier) @call)
(call function: [(namespace_operator lhs: (_) @qualifier rhs: (identifier) @call)
  (extract_operator lhs: (_) @qualifier rhs: (identifier) @call)])
"""

_SCALA_CALLEE = "[(identifier) @call (field_expression value: (_) @qualifier field: (_) @call)]"
_SCALA = f"""
(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(trait_definition name: (_) @name) @trait
(enum_definition name: (_) @name) @enum
(simple_enum_case name: (_) @name) @variant
(full_enum_case name: (_) @name) @variant
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(type_definition name: (_) @name) @type
(given_definition name: (_) @name) @variable
(block [(val_definition pattern: (identifier) @local)
  (var_definition pattern: (identifier) @local)])
(val_definition pattern: (identifier) @name) @variable
(var_definition pattern: (identifier) @name) @variable
(parameter name: (identifier) @local)
(extends_clause type: [(type_identifier) @base (generic_type type: (type_identifier) @base)])
(call_expression function: {_SCALA_CALLEE})
(generic_function function: {_SCALA_CALLEE})
(field_expression value: (_) @qualifier field: (identifier) @read)
(field_expression value: (identifier) @read)
(type_identifier) @mention
"""

_SOLIDITY = """
(contract_declaration name: (identifier) @name) @class
(library_declaration name: (identifier) @name) @class
(interface_declaration name: (identifier) @name) @interface
(struct_declaration name: (identifier) @name) @struct
(enum_declaration name: (identifier) @name) @enum
(function_definition name: (identifier) @name) @function
(modifier_definition name: (identifier) @name) @function
(event_definition name: (identifier) @name) @function
(error_declaration name: (identifier) @name) @function
(state_variable_declaration name: (identifier) @name) @field
(import_directive source: (string) @import)
(inheritance_specifier ancestor: (user_defined_type (identifier) @base .))
(call_expression function: (expression [
  (identifier) @call (member_expression object: (_) @qualifier property: (identifier) @call)]))
(modifier_invocation (identifier) @call)
(emit_statement name: (expression (identifier) @call))
(revert_statement error: (expression (identifier) @call))
(user_defined_type (identifier) @mention .)
"""

_TERRAFORM = """
(block . (identifier) @_b . (string_lit (template_literal) @qualifier)
  . (string_lit (template_literal) @name) (#any-of? @_b "resource" "data")) @variable
(block . (identifier) @qualifier . (string_lit (template_literal) @name)
  (#any-of? @qualifier "variable" "output" "module")) @variable
(block . (identifier) @qualifier (body (attribute . (identifier) @name) @variable)
  (#eq? @qualifier "locals"))
(attribute . (identifier) @_s (expression (literal_value (string_lit) @import))
  (#eq? @_s "source") (#match? @import "^.[.]"))
((variable_expr) @_d . (get_attr (identifier) @qualifier) . (get_attr (identifier) @read)
  (#any-of? @_d "data" "module"))
((variable_expr) @qualifier . (get_attr (identifier) @read) (#not-eq? @qualifier "data"))
"""

_ZIG = """
(Decl (FnProto function: (IDENTIFIER) @name)) @function
(VarDecl (IDENTIFIER) @alias (ErrorUnionExpr (SuffixExpr (BUILTINIDENTIFIER) @_i
  (FnCallArguments (ErrorUnionExpr) @import) .)) (#eq? @_i "@import"))
(VarDecl (IDENTIFIER) @name (ErrorUnionExpr (SuffixExpr (ContainerDecl)))) @struct
(VarDecl (IDENTIFIER) @ignore (ErrorUnionExpr (SuffixExpr . (BUILTINIDENTIFIER) @_i))
  (#eq? @_i "@import"))
(Decl (VarDecl (IDENTIFIER) @name)) @constant
(VarDecl (IDENTIFIER) @local)
(ParamDecl parameter: (IDENTIFIER) @local)
(ContainerField field_member: (IDENTIFIER) @name) @field
(SuffixExpr (_) @qualifier . (FieldOrFnCall function_call: (IDENTIFIER) @call))
(SuffixExpr . (IDENTIFIER) @call . (FnCallArguments))
(SuffixExpr . (IDENTIFIER) @read)
"""

TABLES = {
    "astro": LanguageTable(_ASTRO, grammar="typescript", code=_astro_scripts),
    "bash": LanguageTable(_BASH, heading=r"(?P<indent> *)(function +)?(?P<name>[\w:-]+) *\(\) *\{"),
    "clojure": LanguageTable(_CLOJURE),
    "cuda": LanguageTable(_C + _CUDA),
    "elixir": LanguageTable(_ELIXIR, separator=".", has_clauses=True),
    "erlang": LanguageTable(_ERLANG, has_clauses=True),
    "groovy": LanguageTable(_GROOVY, code=_groovy_skeleton),
    "haskell": LanguageTable(_HASKELL, has_clauses=True),
    "julia": LanguageTable(_JULIA),
    "lua": LanguageTable(_LUA),
    "objective-c": LanguageTable(
        _C + _OBJECTIVE_C,
        grammar="objc",
        code=_unless_matlab,
        heading=r"(?P<indent>)[-+] *\([^)\n]*\) *(?P<name>\w+)[^;\n]*$",
    ),
    "ocaml": LanguageTable(_OCAML),
    "perl": LanguageTable(_PERL, separator="::", heading=r"(?P<indent>)sub +(?P<name>\w+)"),
    "powershell": LanguageTable(
        _POWERSHELL,
        separator=":",
        heading=r"(?P<indent>[ \t]*)(?i:function) +(\w+:)?(?P<name>[\w-]+)",
    ),
    "r": LanguageTable(_R),
    "scala": LanguageTable(_SCALA),
    "solidity": LanguageTable(_SOLIDITY),
    "terraform": LanguageTable(_TERRAFORM, prefixes={"variable": "var", "locals": "local"}),
    "zig": LanguageTable(_ZIG),
}
