"""A function became async, or stopped being so, and a caller was not updated."""

import re
from collections.abc import Iterator

from ...indexer.facts import (
    ASYNC,
    AWAITED,
    CALL,
    CALLABLE_KINDS,
    DISCARDED,
    MEMBER,
    PROPERTY,
    TYPE_KINDS,
)
from ..queries.uses import Site, uses
from ..resolve import flow
from ..resolve.files import File, Node
from ..resolve.values import Function, Instance, Tuple, options
from ..source import line_of, lines_of, source_lines, text_of
from .comparison import Comparison
from .damage import is_as_written
from .dialects import dialect_of
from .faults import Fault, at
from .lambdas import lambdas_around, may_suspend
from .pairing import spelled

_AWAITABLE = re.compile(r"Promise|Future|Task|Await|Coroutine|Deferred|Thenable|Async")
_ASYNCHRONY = re.compile(
    r"(?i)async|fetch|await|promise|future|\bTask\b|\.then\b|executor|\.submit\("
)
_OPEN_TYPE = re.compile(
    r"|[A-Z]|T[A-Z_]\w*|_T\w*|[aA]ny|unknown|[oO]bject|dynamic|ReturnType|Pin|Box"
)
_BUILT = re.compile(r"new (?![\w.]*(Promise|Task|Deferred))")
_YIELDED = re.compile(r"Iter|Generator|Enumerable")
_OF_A_PROMISE = re.compile(
    r"then|catch|finally|Result|Wait|GetAwaiter|ConfigureAwait|ContinueWith|AsTask|Is[A-Z]\w+"
    r"|close|send|boxed\w*|fuse|map\w*|and_then|instrument|now_or_never|into_\w+|__await__"
)
_FOR_AWAITABLES = re.compile(r"\b(async|Promise|Task|void|resolves|rejects)\b|await")


def awaiting(change: Comparison) -> Iterator[Fault]:
    for old, new, _ in change.pairs:
        if not (old and new and (old.flags ^ new.flags) & ASYNC) or new.flags & PROPERTY:
            continue
        if not {old.kind, new.kind} <= CALLABLE_KINDS:  # a variable may hold any function
            continue
        became = bool(new.flags & ASYNC)
        if not (is_as_written(old) and is_as_written(new)):
            continue
        if became and _is_generator(old) != _is_generator(new):
            continue
        is_plain = became and (_is_generator(old) or _returns_the_same(old, new))
        if not (is_plain or _gives_plain(old if became else new)):
            continue
        if became and any(_is_awaited(s) for s in _calls(old, change, in_base=True)):
            continue
        name = new.qualified
        for site in _calls(new, change):
            if became and _needs_await(change, site, new):
                title = f"`{name}` is now async, and is still called as if it were not"
                why = "These calls get something to await in place of the result."
                yield Fault("async", name, title, why, "Await these calls.", at(new), site)
            elif not became and _still_awaits(site):
                title = f"`{name}` is no longer async, and is still awaited"
                why = "It now gives its result directly, and that cannot be awaited."
                yield Fault("async", name, title, why, "Use the result as it is.", at(new), site)


def _calls(node: Node, change: Comparison, in_base: bool = False) -> list[Site]:
    found = uses(node, [change.base.codebase] if in_base else change.codebases, guess=False)
    return [s for s in found if s.role == CALL and s.confidence == "exact" and s.via is None]


def _is_generator(node: Node) -> bool:
    written = spelled(node.file, node.definition.type)
    if dialect_of(node.file).awaiting == "implied":  # there `yield` is a function
        return False
    may_yield = not written or _YIELDED.search(written)
    return bool(may_yield and re.search(r"\byield\b", text_of(node)))


def _results(node: Node) -> list[str]:
    return re.findall(r"\breturn +([^\s;}].*)", text_of(node))


def _returns_the_same(old: Node, new: Node) -> bool:
    """Had its result been one to await, it would now have to be awaited twice."""
    flattens = dialect_of(new.file).awaiting != "to run"
    results = _results(old)
    return not flattens and results == _results(new) and any("(" in each for each in results)


def _gives_plain(node: Node) -> bool:
    """A function that is not async can still return something to await."""
    file, definition, lines = node.file, node.definition, source_lines(node.file)
    after = line_of(file, definition.line).rpartition(")")[2]
    if _AWAITABLE.search(spelled(file, definition.type) + after):
        return False
    if _is_generator(node):
        return False
    body = text_of(node)
    if not (definition.type or definition.value or re.search(r"(\breturn\b|=> *[^\s{]).*\(", body)):
        return True
    if (results := _results(node)) and all(map(_BUILT.match, results)):
        return True
    values = options(flow.declared(node))
    kinds = [
        v.node.name if type(v) is Instance else "" if type(v) in (Tuple, Function) else None
        for v in values
    ]
    if values and None not in kinds:
        return not any(_AWAITABLE.search(kind or "") for kind in kinds)
    # What it gives is not known, so it must be written, or stand where nothing is asynchronous.
    return _names_plain_type(node) or not any(map(_ASYNCHRONY.search, lines))


def _names_plain_type(node: Node) -> bool:
    name = node.file.names[node.definition.type]
    if not node.definition.type or _OPEN_TYPE.fullmatch(name):
        return False
    aliases = [found for found in node.file.rules.defined(name) if found.kind not in TYPE_KINDS]
    return not any(_AWAITABLE.search("".join(lines_of(alias))) for alias in aliases)


def _members_read(file: File, call: int) -> list[str]:
    """The names after a dot on the call's result, directly or through a local."""
    return [
        file.names[index]
        for index in file.sites()
        if (term := file.term(index)).op == MEMBER and term.target == call
    ]


def _is_awaited(site: Site) -> bool:
    flags = site.file.term(site.term).flags
    return bool(flags & AWAITED) or "then" in _members_read(site.file, site.term)


def _needs_await(change: Comparison, site: Site, callee: Node) -> bool:
    file, term = site.file, site.file.term(site.term)
    rule, owner = dialect_of(file).awaiting, file.node_or_none(site.owner)
    text = line_of(file, site.line)
    if term.flags & AWAITED or re.search(r"\bawait\b", text):
        return False
    if rule == "implied":
        if lambdas := lambdas_around(file, site.term):
            return not may_suspend(file, lambdas[-1])
        return owner is not None and not owner.flags & ASYNC
    if _is_generator(callee):  # it is iterated, not awaited
        loop = rf"(?<!async )\b(for\b.*\b(in|of)|yield from) [\w.]*\b{re.escape(callee.name)}\("
        return re.search(loop, text) is not None
    read = _members_read(file, site.term)
    if read and rule != "always":
        return not any(map(_OF_A_PROMISE.fullmatch, read))
    if term.flags & DISCARDED:  # To start work and not wait for it is often meant.
        return rule != "for the result"
    # Code that nobody touched cannot have learnt to deal with the new result.
    if _is_touched(change, site, callee):
        return False
    if rule == "always":
        return True
    if _FOR_AWAITABLES.search(text) or (rule == "for the result" and _gives_nothing(callee)):
        return False
    if any(site.term in file.term(at).arguments for at in file.sites()):
        return True
    if re.search(r"\b(lambda|yield)\b|=>", text.partition(callee.name)[0]):
        return False
    if not owner or not re.search(r"\breturn\b", text):
        return True
    if owner.flags & ASYNC:
        return rule == "to run"
    further = _calls(owner, change)
    is_plain = bool(owner.definition.type) and _gives_plain(owner)
    return is_plain or (
        bool(further) and not any(_is_awaited(s) or _is_touched(change, s, callee) for s in further)
    )


def _is_touched(change: Comparison, site: Site, callee: Node) -> bool:
    owner = site.file.node_or_none(site.owner)
    first, last = (owner.definition.start, owner.definition.end) if owner else (1, site.line + 20)
    found = callee.definition
    own = range(found.start, found.end + 1) if callee.file is site.file else ()
    return any(change.is_added(site.file, n) for n in range(first, last + 1) if n not in own)


def _gives_nothing(node: Node) -> bool:
    return not _results(node) and not re.search(r"=> *[^\s{]", text_of(node))


def _still_awaits(site: Site) -> bool:
    file = site.file
    if dialect_of(file).awaits_anything:
        return not file.term(site.term).flags & AWAITED and "then" in _members_read(file, site.term)
    return bool(file.term(site.term).flags & AWAITED)
