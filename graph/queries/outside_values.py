"""Values from outside code that may be one of the repository's own objects, or stand for one.

`current_user.follow()` resolves as outside code, yet it runs `User.follow`. No list of libraries
decides this. A value is ruled out only if it is a module, a class of a library, or of a known type.
"""

import re
from collections.abc import Iterator

from ...indexer.facts import MEMBER, MODULE, NAME, TOP, UNKNOWN
from ..languages import checks_for, conventions_of
from ..resolve import members, sites
from ..resolve.files import Codebase, File, Node
from ..resolve.receivers import receiver_of, type_of
from ..resolve.values import ClassOf, External, Instance, options
from ..source import line_of
from .named_sites import paths_that_may_leave, remembered_sites
from .outside_uses import module_of

# The last step before the dot, with its arguments: `user`, `get(User, id)` or `cache["user"]`.
_RECEIVER = r"(\w+(?:[<\[][^\[\]]*[>\]])?(?:\([^()]*\))?)[)!?&]*(?:\.|->|::)%s(?!\w)"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_LONGEST_LINE = 400  # a longer one was written by a program


def on_outside_values(target: Node, codebase: Codebase) -> Iterator[tuple[File, dict[int, bool]]]:
    """The lines that may use a member so, each with whether more than the name speaks for it."""
    if not (holder := members.holder(target)):
        return
    owns = codebase.rules(target.file.rules.family).owns
    for file in codebase.files(paths_that_may_leave(codebase, target.name, owns)):
        named = remembered_sites(file, target.name)
        lines = {
            file.term(at).line: is_named_after(file, at, holder)
            for at in (named.external if named else ())
            if may_hold(file, at, holder) and sites.could_mean(file.rules, file.term(at), target)
        }
        if lines:
            yield file, lines


def may_hold(file: File, index: int, holder: Node) -> bool:
    """Whether the receiver of a member that the repository does not give it may be a `holder`."""
    if file.term(index).op != MEMBER:
        return False
    receiver = receiver_of(file, index)
    if own := type_of(receiver):  # An outside base may forward it, as those of facades do.
        return type(receiver) is ClassOf or _may_wrap(own, holder)
    if type(receiver) is Instance:
        return _may_be_query(receiver, file.names[index], holder)
    outside = [each for each in options(receiver) if type(each) is External]
    return any(_may_be(file, index, each, holder) for each in outside)


def _may_wrap(own: Node, holder: Node) -> bool:
    """As `UserDecorator` may wrap a `User`."""
    is_related = holder in members.lineage(own).types or own in members.lineage(holder).types
    return not is_related and _spells(own.name, holder)


def _may_be_query(collection: Instance, name: str, holder: Node) -> bool:
    """An ORM's query is typed as a list of records, but may be of a class that extends its own."""
    record = type_of(collection.arguments[-1]) if collection.arguments else None
    if not record or checks_for(holder.file).compiled or holder.file.rules.library.defined(name):
        return False
    return bool(members.lineage(record).externals and members.lineage(holder).externals)


def _may_be(file: File, index: int, value: External, holder: Node) -> bool:
    if value.instance and value.name:
        return value.name in members.lineage(holder).externals
    if value.instance:  # A compiler knows the type of this result. A generic one may be ours.
        return bool(file.sites(holder.name)) or is_named_after(file, index, holder)
    is_class = value.name[:1].isupper() and not value.name.isupper()
    return not (is_class or checks_for(file).compiled or is_on_module(file, index))


def is_on_module(file: File, index: int) -> bool:
    """As in `requests.get` and `console.log`, or anywhere below a standard module."""
    receiver = file.term(index).target
    specifier = file.names[module_of(file, receiver)]
    if specifier.partition(".")[0] in conventions_of(file.rules.family).standard_modules:
        return True
    if file.term(receiver).op == NAME:
        imports = file.imports.get((TOP, file.names[receiver]))
        is_global = not imports and not file.defined(file.names[receiver])
        receiver = imports[0].term if imports else UNKNOWN if is_global else receiver
    is_main_value = file.names[receiver] in file.rules.modules.default_exports
    return receiver == UNKNOWN or file.term(receiver).op == MODULE or is_main_value


def is_named_after(file: File, index: int, holder: Node) -> bool:
    """Whether the receiver spells the type's name, as `current_user` and `app(User::class)` do."""
    term = file.term(index)
    if term.op != MEMBER:
        return False
    if own := type_of(receiver_of(file, index)):  # A facade names the class that it stands for.
        is_facade = own.file is not holder.file and own.file.sites(holder.name)
        return bool(is_facade) or _may_wrap(own, holder)
    # The facts have what a local variable stands for, and only the text has its name.
    line = line_of(file, term.line)[:_LONGEST_LINE]
    written = re.findall(_RECEIVER % re.escape(file.names[index]), line)
    return any(_spells(text, holder) for text in (file.names[term.target], *written))


def _spells(text: str, holder: Node) -> bool:
    name = _words(holder.name)
    return bool(name.strip()) and name in _words(text)


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text))} ".lower()
