"""The constructors that are written from a class's annotated fields.

Invariant: a class has one here only if all that decides its parameters was read.
"""

from typing import TYPE_CHECKING, NamedTuple

from ....indexer.facts import KEYWORD_ONLY, MODULE, OPTIONAL, REST_KEYWORDS, TOP, WRAPPED, Parameter
from ...resolve import flow, members
from ...resolve.files import File, Node
from ...resolve.memo import remembered_once
from ...resolve.values import nodes_of
from ...source import declaration_of, syntax_of
from ..common.checks import descendants
from .decorators import DEFINITIONS, decorators, keywords

if TYPE_CHECKING:
    from tree_sitter import Node as SyntaxNode

_MARKERS = {"object", "ABC", "Generic", "Protocol"}
_DEFAULTS = ("default", "default_factory", "**")
_ALIASES = ("validation_alias", "alias")
# With one of these in a model, other keywords than its fields' names may fill them.
_REWRITES_INPUT = {"alias_generator", "model_validator", "root_validator", "fields"}
_TAKES_NAMES_TOO = {"populate_by_name", "validate_by_name", "allow_population_by_field_name"}


class InitField(NamedTuple):
    node: Node
    parameter: Parameter  # under its alias, if it has one


class Constructor(NamedTuple):
    fields: list[InitField]
    ignores_others: bool = False  # an unknown keyword is no error
    keeps_others: bool = False  # and it even becomes an attribute

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        listed = [field.parameter for field in self.fields]
        listed.sort(key=lambda parameter: parameter.flags & KEYWORD_ONLY)
        return (*listed, Parameter("", flags=REST_KEYWORDS)) if self.ignores_others else (*listed,)


class _Annotated(NamedTuple):
    """`name: annotation = value` in a class's body."""

    node: Node
    annotation: "SyntaxNode"
    value: "SyntaxNode | None"

    @property
    def words(self) -> set[str]:
        return _words(self.node.file, self.annotation)


@remembered_once
def constructor_of(built: Node) -> Constructor | None:
    lineage = members.lineage(built)
    own = lineage.own_types[::-1]
    if built.kind != "class" or not lineage.complete:
        return None
    if any(members.declared_in(each, "__init__") for each in own):
        return None
    outside = {*lineage.externals, *[t.name for t in lineage.types if t not in own]} - _MARKERS
    if outside == {"BaseModel"} and any(_takes_from_pydantic(each.file) for each in own):
        return _of_model(own)
    if outside == {"NamedTuple"} and own:
        return _of_dataclass({own[0]: {}})
    if outside:
        return None
    options = {each: found for each in own if (found := _dataclass_options(each)) is not None}
    return _of_dataclass(options) if options else None


def _annotated(holder: Node) -> list[_Annotated]:
    written, found = declaration_of(holder, DEFINITIONS), list[_Annotated]()
    for statement in descendants(written.children[-1], stop_at=DEFINITIONS) if written else ():
        annotation = statement.child_by_field_name("type")
        if statement.type == "assignment" and annotation:
            named = holder.children(syntax_of(holder.file).text(statement.children[0]))
            value = statement.child_by_field_name("right")
            found += [_Annotated(node, annotation, value) for node in named[:1]]
    return [each for each in found if "ClassVar" not in each.words]


def _words(file: File, node: "SyntaxNode | None") -> set[str]:
    text = syntax_of(file).text
    return {text(each) for each in descendants(node, DEFINITIONS[:1]) if not each.child_count}


def _calls(file: File, node: "SyntaxNode | None", name: str) -> bool:
    callee = node.child_by_field_name("function") if node and node.type == "call" else None
    return syntax_of(file).text(callee).rpartition(".")[2] == name


# Dataclasses


def _dataclass_options(holder: Node) -> dict[str, str] | None:
    written = declaration_of(holder, DEFINITIONS) if holder.flags & WRAPPED else None
    applied = decorators(holder.file, written) if written else []
    return next((each.options for each in applied if each.name == "dataclass"), None)


def _of_dataclass(classes: dict[Node, dict[str, str]]) -> Constructor | None:
    """`classes` go from the furthest base down, each with its decorator's options."""
    fields: dict[str, InitField] = {}
    for holder, options in classes.items():
        if "init" in options or "**" in options:
            return None
        is_named = options.get("kw_only", "False") != "False"
        for each in _annotated(holder):
            name, file = each.node.name, holder.file
            given = keywords(file, each.value) if each.value else {}
            is_described = _calls(file, each.value, "field")
            if "KW_ONLY" in each.words:
                is_named = True
            elif is_described and given.get("init") == "False":
                fields.pop(name, None)
            else:
                has_default = _has_any(given, _DEFAULTS) if is_described else bool(each.value)
                flags = OPTIONAL if has_default or _inherits_value(each.node) else 0
                if given.get("kw_only", str(is_named)) != "False":
                    flags |= KEYWORD_ONLY
                fields[name] = InitField(each.node, Parameter(name, flags=flags))
    # pydantic's decorator of the same name drops unknown keywords, and knows aliases.
    if any(_takes_from_pydantic(holder.file, "dataclass") for holder in classes):
        return None
    return Constructor(list(fields.values()))


def _inherits_value(field: Node) -> bool:
    """A dataclass takes whatever a base has under a field's name for its default."""
    above = members.overridden(field)
    declared = [each for node in above if node.parent for each in _annotated(node.parent)]
    return not set(above) <= {each.node for each in declared if not each.value}


def _has_any(options: dict[str, str], names: tuple[str, ...]) -> bool:
    return not options.keys().isdisjoint(names)


# pydantic's models


def _takes_from_pydantic(file: File, name: str = "BaseModel") -> bool:
    for imported in file.imports.get((TOP, name)) or file.imports.get((TOP, "pydantic"), ()):
        at = imported.term
        at = at if file.term(at).op == MODULE else file.term(at).target
        if file.names[at].partition(".")[0] == "pydantic":
            return True
    return False


def _of_model(classes: list[Node]) -> Constructor | None:
    settings: set[str] = set()
    for holder in classes:
        if (words := _settings(holder)) is None:
            return None
        settings |= words
    if not settings.isdisjoint(_REWRITES_INPUT):
        return None
    fields: dict[str, list[InitField]] = {}
    for each in [each for holder in classes for each in _annotated(holder)]:
        if not each.node.name.startswith("_") and each.node.name != "model_config":
            found = _model_fields(each, not settings.isdisjoint(_TAKES_NAMES_TOO))
            if found is None:
                return None
            fields[each.node.name] = found
    listed = [field for found in fields.values() for field in found]
    forbids = settings & {"forbid", "allow", "ignore"} == {"forbid"}
    return Constructor(listed, not forbids, "allow" in settings)


def _settings(model: Node) -> set[str] | None:
    """The words of a model's configuration and its methods' decorators; None if it is computed."""
    file, written = model.file, declaration_of(model, DEFINITIONS)
    if written is None:
        return None
    words = _words(file, written.child_by_field_name("superclasses"))
    for member in model.all_children():
        if member.name == "Config":
            if member.definition.bases:
                return None
            words |= _words(file, declaration_of(member, DEFINITIONS))
        elif member.name == "model_config":
            inside = _words(file, declaration_of(member, ("assignment",)))
            if "**" in inside or inside.isdisjoint(("ConfigDict", "{")):
                return None
            words |= inside
        elif member.flags & WRAPPED and (method := declaration_of(member, DEFINITIONS)):
            applied = decorators(file, method)
            words |= {each.name for each in applied if "after" not in each.options.get("mode", "")}
    return words


def _model_fields(each: _Annotated, takes_name_too: bool) -> list[InitField] | None:
    """One for each keyword that fills the field."""
    file, name = each.node.file, each.node.name
    described = [n for n in (*descendants(each.annotation), each.value) if _calls(file, n, "Field")]
    options = {key: text for n in described if n for key, text in keywords(file, n).items()}
    alias = next((options[key] for key in _ALIASES if key in options), repr(name))
    if alias[0] not in "\"'" or "**" in options or _has_aliased_type(each.node):
        return None
    names = sorted({alias[1:-1], name} if takes_name_too else {alias[1:-1]})
    # In pydantic 1, a field that can be None needs no default.
    is_optional = len(names) > 1 or not each.words.isdisjoint(("Optional", "None", "Any"))
    is_optional |= _has_any(options, _DEFAULTS) and options.get("default") != "..."
    flags = KEYWORD_ONLY | (OPTIONAL if is_optional or _gives_value(file, each.value) else 0)
    return [InitField(each.node, Parameter(keyword, flags=flags)) for keyword in names]


def _gives_value(file: File, value: "SyntaxNode | None") -> bool:
    """Whether it is a default, or a `Field(...)` with one in first place."""
    if value and _calls(file, value, "Field"):
        listed = value.children[-1].named_children
        value = next((n for n in listed if n.type not in ("keyword_argument", "comment")), None)
    return value is not None and value.type != "ellipsis"


def _has_aliased_type(field: Node) -> bool:
    """An alias for `Annotated[str, Field(...)]` can give a field a default or another name."""
    meant = nodes_of(flow.referent(field.file, field.definition.type))
    return any(n.kind != "class" and n.file.sites("Field") for n in meant if not n.file.in_library)
