"""What a change adds that may define a name without the graph seeing it."""

import re

from ...indexer.facts import GUARDED, INHERIT, MEMBER
from ...indexer.file_kinds import format_of
from ..languages import checks_for
from ..languages.common.exemptions import CODE_GENERATOR, Exemption
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.memo import remembered
from ..source import lines_with, syntax_of
from .comparison import Comparison, FilePair
from .exemptions import NAMED_IN_CHANGE, OTHER_CASE
from .module_names import is_found
from .pairing import term_text

_PROSE_FILE = re.compile(r"\.(md|mdx|rst|txt|adoc|rdoc|html|po|api)$|(^|/)(docs?/|[A-Z]{4,}[^/]*$)")


def exempt_added_name(
    change: Comparison, name: str, user: File, old: Node | None = None
) -> Exemption | None:
    """Whether the change hands the name to a macro or a generator. `old` had that name before."""
    language = checks_for(user)
    if language.ignores_case:
        added = {pair.node.name for pair in change.pairs if pair.change == "added"} - {name}
        if name.lower() in map(str.lower, added):
            return OTHER_CASE
    if _is_declared_by_a_page(change, name, user):
        return NAMED_IN_CHANGE
    home = change.edit_of(old.file) if old else None
    if any(map(_adds_generator, [home] if home else change.edits.values())):
        return CODE_GENERATOR
    for edit, line in change.added_with(name):
        file = edit.new
        if _PROSE_FILE.search(edit.diff.path):
            continue
        if file is None:
            # A schema or a template can be the source of code, but not of a module that was read.
            if not old or language.compiled or user.facts.package or language.shared_imports:
                return CODE_GENERATOR
        elif file.rules is user.rules and _may_define(file, name, line, edit is home or not old):
            return NAMED_IN_CHANGE
    return None


def _is_declared_by_a_page(change: Comparison, name: str, user: File) -> bool:
    return any(
        not user.rules.owns(edit.diff.path)
        and format_of(edit.diff.path) != "document"
        and checks_for(user).may_get_from_page(user, name, edit.added[line])
        for edit, line in change.added_with(name)
    )


def _adds_generator(edit: FilePair) -> bool:
    before, after = (checks_for(f).generator_count(f) if f else 0 for f in (edit.old, edit.new))
    return after > before


def _may_define(file: File, name: str, line: int, is_home: bool) -> bool:
    """A string defines a name only in the file that had it, or in one that makes up names."""
    language = checks_for(file)
    if _is_explained(file, name, line) or line not in lines_with(file, name):
        return False
    if file.facts.problem:
        return True
    if line not in syntax_of(file).strings_with(name):
        is_code = any(token.text.strip(":") == name for token in syntax_of(file).tokens(line, line))
        return language.macros and is_code
    makers = (*language.name_makers, *language.member_makers)
    can_make = language.macros or not language.compiled
    return can_make and (is_home or any(map(file.sites, makers)))


def _is_explained(file: File, name: str, line: int) -> bool:
    terms = [term for term in map(file.term, file.sites(name)) if term.line == line]
    defined = any(node.definition.line == line for node in file.defined(name))
    if checks_for(file).macros:  # An argument of a macro is read as a plain use of its name.
        terms = [term for term in terms if term.role in (*flow.CALLS, INHERIT) or term.op == MEMBER]
    return defined or any(not term.flags & GUARDED for term in terms)


@remembered
def adds_import(change: Comparison, user: File) -> bool:
    """Whether the change brings in outside code, as when a library replaces a home-made one."""
    old = change.old_file(user)
    had = {term_text(old, at) for at in checks_for(old).shared_import_sites(old)} if old else set()
    return bool(set(_added_imports(change, user.rules.family) or ()) - had)


@remembered
def _added_imports(change: Comparison, family: str) -> list[str]:
    found: list[str] = []
    for edit in change.edits.values():
        if not (file := edit.new) or file.rules.family != family:
            continue
        imports = checks_for(file).shared_import_sites(file)
        imports = [at for at in imports if file.term(at).line in edit.added]
        ours = {file.term(at).line for at in imports if is_found(flow.referent(file, at))}
        found += [term_text(file, at) for at in imports if file.term(at).line not in ours]
    return found
