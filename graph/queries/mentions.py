"""Where a name stands as a word in text that the graph does not resolve.

Invariant: an empty result means that no searched text holds the name. The search for a common name
stops after a count of files and bytes, the likeliest files first, and then says so.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ...indexer.base.text import decode, lower_first
from ...indexer.base.words import is_binary
from ...indexer.facts import DECLARATION, IMPORT, LOCAL, MODULE, PARTLY_PARSED, QUOTED
from ...indexer.file_kinds import format_of
from ...indexer.languages import (
    NOTEBOOK,
    format_reader,
    is_basic,
    is_partly_known,
    template_language,
)
from ...indexer.languages.common.literals import has_markup, is_interpolated, spans, words_in
from ...indexer.sources import is_notebook
from ..answers import Mention
from ..paths import is_copy, is_generated_stub, is_test
from ..resolve import flow, members
from ..resolve.files import Among, Codebase, File, Node
from ..resolve.values import nodes_of
from .outside_uses import THROUGH_IMPORT, module_parts, through_imports
from .outside_values import on_outside_values
from .presenter import shown_line
from .uses import Site

IN_TEMPLATE = "in a template"
IN_CONFIG = "in configuration"
IN_DOCUMENT = "in a document"
IN_OTHER_FILE = "in a file that has no graph"
IN_BASIC = "in a file that has only a basic graph"
IN_EXCLUDED = "in a file that index.exclude leaves out"
IN_LEFT_OUT = "in a file that could not be parsed"
IN_PARTLY_PARSED = "in a partly parsed file"
IN_STRING = "in a string"
IN_OTHER_LANGUAGE = "in another language"
IN_EMBEDDED = "in a directive or in embedded code"
IN_PICTURE = "in a picture"
IN_COMPUTED_NAME = "in part, in a computed name"
ON_OUTSIDE_VALUE = "on a value from outside code"

_BY_FORMAT = {"template": IN_TEMPLATE, "config": IN_CONFIG, "other": IN_OTHER_FILE}
_DEFINE_NOTHING = (IN_DOCUMENT, IN_CONFIG, IN_PICTURE)
_BY_SPAN = {"markup": IN_TEMPLATE, "embedded": IN_EMBEDDED}
# Files are read, and listed, in this order.
_TEXT, _SOURCE, _TEST, _DOCUMENT, _COPY = range(5)
# Mentions in the first three are listed together, by how the name is written.
_QUALIFIED, _CALLED_OR_MEMBER, _BARE, _IN_PROSE = range(4)
# Once it has enough mentions to list, a search reads at most this much of the files that have one.
_MOST_FILES, _MOST_BYTES = 100, 2**17
_FEW_FILES = 10  # so few are read in any order
_NEARBY = 80  # bytes on each side of a name that show how it is meant

_DISTINCTIVE = re.compile(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_GETTER = re.compile(r"(?:get|is)([A-Z])(\w+)")
_CALLED = r"\w(?:\.|::|->)%(name)s(?!\w)|(?<!\w)%(name)s\("
_COMMENT = re.compile(rb"\s*(?:# |// |-- |<%#|\{#)")
_IN_TAG = re.compile(rb"(?:\{\{|\{%|\{!!|<%|[$#*@]\{|@\w+ ?\()(?:(?!\}|%>).)*$")
_IN_BOUND_ATTRIBUTE = rb"""(?:\sv-|\s[:@\[(*]|\son)[\w.:\[\]()-]*="[^"']*$"""
_SCRIPTED_PICTURE = rb"<script|\son\w+=|\{[{%]|<%"
_WORD_BEFORE, _WORD_AFTER = re.compile(rb"[A-Za-z,] $"), re.compile(rb"[,.]? [A-Za-z{-]")

Line = tuple[str, str, int]  # repository, path and line


class Mentions(NamedTuple):
    ranked: list[Mention]
    more: bool = False  # further files hold the name

    @property
    def likely(self) -> list[Mention]:
        return [each for each in self.ranked if each.likely]


class _Candidate(NamedTuple):
    """A file that may hold the name."""

    rank: int
    path: str
    name: str
    codebase: Codebase
    reason: str
    lines: dict[int, bool] | None = None  # if the facts give them, each with whether it is likely
    has_owner: bool = False  # it also holds the name of the definition's type or module

    @property
    def turn(self) -> tuple[object, ...]:
        """Files are read in this order."""
        return max(self.rank, _TEST), not self.has_owner, self.rank, self.path


def is_distinctive(name: str) -> bool:
    """Whether it is made of several words, as `link_to` is, and so is no word of a sentence."""
    return _DISTINCTIVE.search(name) is not None


def is_in_tag(start_of_line: str) -> bool:
    """Whether a template has code at the end of this text, as after `{{ order.`."""
    before = start_of_line.encode(errors="replace")
    return bool(_IN_TAG.search(before) or re.search(_IN_BOUND_ATTRIBUTE, before))


def written_name(target: Node) -> str:
    """The name by which text refers to it."""
    holder = members.holder(target) if target.kind == "constructor" else None
    if holder:
        return holder.name
    if target.name in target.file.rules.modules.default_exports:
        return module_parts(target.file.path)[-1]
    return target.name


def qualified_name(target: Node) -> re.Pattern[str]:
    """Matches as in `cart.total`, `shop.tax.rate`, `shop.tax:rate` and `orders#show`."""
    owners, name = "|".join(map(re.escape, _owner_words(target))), re.escape(written_name(target))
    return re.compile(rf"(?i:{owners})(?:\.|::?|#|@|->|\\+){name}(?!\w)")


def _owner_words(target: Node) -> list[str]:
    """How text may spell its type or module: `LineItemsController` is also `line_items`."""
    owner = (target.parent and target.parent.name) or module_parts(target.file.path)[-1]
    short = owner.removesuffix("Controller") or owner
    snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", short).lower()
    return list(dict.fromkeys([owner, short, snake_case, lower_first(short)]))


def _naming_owner(target: Node, candidates: list[_Candidate]) -> set[str]:
    """The paths that may hold the qualified name. They are read before the search runs out."""
    found: set[str] = set()
    for codebase in {each.codebase for each in candidates}:
        snapshot, own = codebase.snapshot, [c for c in candidates if c.codebase is codebase]
        sources = [each.path for each in own if each.reason == IN_STRING]
        for word in _owner_words(target):
            found.update(snapshot.those_mentioning(QUOTED + word, sources))
            found.update(snapshot.texts_holding(word) if len(sources) < len(own) else ())
    return found


def mentions(
    target: Node,
    codebases: list[Codebase],
    limit: int | None,
    uses: Sequence[Site] = (),
    documents: bool = True,
    outside_values: bool = True,
) -> Mentions:
    """At least `limit` of them, if there are that many. The lines of known `uses` are left out."""
    if (target.flags & LOCAL and target.parent) or target.kind == "route":
        return Mentions([])
    name, family = written_name(target), target.file.rules.family
    candidates = [each for codebase in codebases for each in _candidates(codebase, name, family)]
    for codebase in codebases:
        candidates += _after_imports(codebase, target, has_uses=bool(uses))
        candidates += _on_outside_values(codebase, target) if outside_values else ()
        candidates += _as_property(codebase, name)
    if not any(site.confidence != "possible" and site.role != IMPORT for site in uses):
        candidates += _computed(target)
    if not documents:
        candidates = [each for each in candidates if each.reason != IN_DOCUMENT]
    if limit is not None and len(candidates) > _FEW_FILES:
        with_owner = _naming_owner(target, candidates)
        candidates = [each._replace(has_owner=each.path in with_owner) for each in candidates]
    listed = _lines_of(uses, candidates).union(_lines_with_facts(name, family, codebases))
    if target.is_key:  # Its file has no facts that would account for its own line.
        listed.add((target.file.rules.codebase.repo, target.file.path, target.definition.line))
    qualified, called = qualified_name(target), re.compile(_CALLED % {"name": re.escape(name)})

    def strength(each: Mention) -> int:
        if qualified.search(each.text):
            return _QUALIFIED
        if not each.likely:
            return _IN_PROSE
        return _CALLED_OR_MEMBER if called.search(each.text) else _BARE

    return _search(candidates, limit, listed, strength)


def _as_property(codebase: Codebase, name: str) -> Iterator[_Candidate]:
    """A template writes `order.total` for `getTotal`."""
    if getter := _GETTER.fullmatch(name):
        short = getter[1].lower() + getter[2]
        yield from [each for each in _texts(codebase, short) if each.reason == IN_TEMPLATE]
        yield from _sources(codebase, short, among=_is_template)


def _lines_of(uses: Sequence[Site], candidates: list[_Candidate]) -> set[Line]:
    paths = {each.path for each in candidates}
    return {(s.file.rules.codebase.repo, s.file.path, s.line) for s in uses if s.file.path in paths}


def _lines_with_facts(name: str, family: str, codebases: list[Codebase]) -> Iterator[Line]:
    """Where a basic graph has a definition or a use of the name. Its files are searched as text."""
    for codebase in codebases if is_basic(family) else ():
        rules = codebase.rules(family)
        yield from ((codebase.repo, n.file.path, n.definition.line) for n in rules.defined(name))
        for file in codebase.mentioning(name, rules.owns):
            yield from ((codebase.repo, file.path, file.term(at).line) for at in file.sites(name))


def in_code_without_graph(name: str, codebases: list[Codebase]) -> list[Mention]:
    """The mentions in files that could hold a definition which the graph lacks."""
    if "*" in name or not _word_of(name):
        return []
    candidates: list[_Candidate] = []
    for codebase in codebases:
        texts = _texts(codebase, name)
        candidates += [each for each in texts if each.reason not in _DEFINE_NOTHING]
        candidates += [*_sources(codebase, name, PARTLY_PARSED), *_left_out(codebase, name)]
    return [each for each in _search(candidates, 1).ranked if each.reason != IN_STRING]


def in_strings(name: str, codebase: Codebase, among: Among) -> list[Mention]:
    """All mentions in the string literals of some sources."""
    return _search(list(_sources(codebase, name, among=among)), None).ranked


def may_be_looked_up(name: str, codebase: Codebase) -> bool:
    """Whether a string, a template or a setting may lead a framework to a definition by name."""
    if not _word_of(name):
        return False
    texts = [each for each in _texts(codebase, name) if each.reason != IN_DOCUMENT]
    if _search(texts, 1).ranked:
        return True
    strings = _search(list(_sources(codebase, name)), 1)
    return strings.more or bool(strings.likely)


def _likely_first(mention: Mention) -> int:
    return _BARE if mention.likely else _IN_PROSE


def _search(
    candidates: list[_Candidate],
    limit: int | None,
    listed: Container[Line] = (),
    strength: Callable[[Mention], int] = _likely_first,
) -> Mentions:
    """Read the candidates in order. The lines in `listed` are known uses, and are left out."""
    found: dict[Line, tuple[tuple[object, ...], Mention]] = {}
    files = size = 0
    more = False
    for candidate in sorted(candidates, key=lambda each: each.turn):
        data = candidate.codebase.snapshot.read(candidate.path) or b""
        read = _in_file(candidate, data)
        fresh = [each for each in read if _line_of(each) not in listed]
        if not fresh:
            continue
        is_spent = files >= _MOST_FILES or size >= _MOST_BYTES
        if is_spent and limit is not None and len(found) >= limit:
            more = True
            break
        files, size = files + 1, size + len(data)
        fresh.sort(key=strength)
        for nth, each in enumerate(fresh):  # One line of each file comes before a second of any.
            order = (max(candidate.rank, _TEST), strength(each), candidate.rank, nth)
            found.setdefault(_line_of(each), (order, each))
    return Mentions([each for _, each in sorted(found.values(), key=lambda pair: pair[0])], more)


def _word_of(name: str) -> str:
    """The longest in it: `valid` of `valid?`."""
    return max(sorted(words_in(name.encode(errors="replace"))), key=len, default="")


def _line_of(mention: Mention) -> Line:
    return mention.repo, mention.path, mention.line


def _candidates(codebase: Codebase, name: str, family: str) -> Iterator[_Candidate]:
    if not _word_of(name):  # an operator
        return
    owns = codebase.rules(family).owns
    for each in _sources(codebase, name):
        is_foreign = is_partly_known(codebase.snapshot.language(each.path)) and not owns(each.path)
        yield each._replace(reason=_format_reason(each.path)) if is_foreign else each
    yield from _texts(codebase, name)
    yield from [c for c in _left_out(codebase, name) if owns(c.path) or _is_template(c.path)]
    if is_distinctive(name) or (is_partly_known(family) and not is_basic(family)):
        yield from _other_languages(codebase, name, family)


def _is_template(path: str) -> bool:
    return template_language(path) is not None


def _format_reason(path: str) -> str:
    return IN_TEMPLATE if _is_template(path) else _BY_FORMAT.get(format_of(path), IN_OTHER_FILE)


def _texts(codebase: Codebase, name: str) -> Iterator[_Candidate]:
    for path in codebase.snapshot.texts_holding(name):
        language = codebase.snapshot.language(path)
        if is_basic(language):
            reason = IN_TEMPLATE if format_of(path) == "template" else IN_BASIC
            yield _Candidate(_rank(path, _TEXT), path, name, codebase, reason)
        elif language:
            yield _Candidate(_rank(path, _TEXT), path, name, codebase, IN_EXCLUDED)
        elif reason := _BY_FORMAT.get(kind := format_of(path)):
            yield _Candidate(_rank(path, _TEXT), path, name, codebase, reason)
        elif kind == "document":
            yield _Candidate(_rank(path, _DOCUMENT), path, name, codebase, IN_DOCUMENT)
        elif kind == "asset":
            yield _Candidate(_rank(path, _DOCUMENT), path, name, codebase, IN_PICTURE)


def _computed(target: Node) -> Iterator[_Candidate]:
    from .computed_names import computed_uses  # Most definitions have a use, and do not get here.

    codebase = target.file.rules.codebase
    for path, lines in computed_uses(target).items():
        yield _Candidate(_rank(path, _SOURCE), path, target.name, codebase, IN_COMPUTED_NAME, lines)


def _sources(
    codebase: Codebase, name: str, problem: str | None = None, among: Among = None
) -> Iterator[_Candidate]:
    """The sources with the name in a string. With a `problem`, only the files that have it."""
    for path in codebase.snapshot.mentioning(QUOTED + _word_of(name), among):
        if problem is None or ((file := codebase.file(path)) and file.facts.problem == problem):
            yield _Candidate(_rank(path, _SOURCE), path, name, codebase, IN_STRING)


def _left_out(codebase: Codebase, name: str) -> Iterator[_Candidate]:
    for path in codebase.snapshot.left_out():
        rank = _COPY if ".min." in path else _rank(path, _SOURCE)
        yield _Candidate(rank, path, name, codebase, IN_LEFT_OUT)


def _other_languages(codebase: Codebase, name: str, family: str) -> Iterator[_Candidate]:
    """Uses in languages that do not define the name, as through a foreign function interface."""
    owns = codebase.rules(family).owns
    for file in codebase.mentioning(name, lambda path: not owns(path)):
        if is_basic(file.language):  # It was searched as text.
            continue
        if all(node.flags & DECLARATION for node in file.rules.defined(name)):
            lines = {file.term(index).line: True for index in file.sites(name)}
            rank = _rank(file.path, _SOURCE)
            yield _Candidate(rank, file.path, name, codebase, IN_OTHER_LANGUAGE, lines)


def _after_imports(codebase: Codebase, target: Node, has_uses: bool) -> Iterator[_Candidate]:
    """A plain word, such as `filter`, counts only if the definition would else seem unused."""
    is_rare = is_distinctive(target.name)
    for file, lines, is_likely in through_imports(target, codebase):
        if is_rare or is_likely or not has_uses:
            likely = dict.fromkeys(lines, is_rare or is_likely)
            rank = _rank(file.path, _TEXT)
            yield _Candidate(rank, file.path, target.name, codebase, THROUGH_IMPORT, likely)


def _on_outside_values(codebase: Codebase, target: Node) -> Iterator[_Candidate]:
    for file, lines in on_outside_values(target, codebase):
        likely = dict.fromkeys(lines, True) if is_distinctive(target.name) else lines
        rank = _rank(file.path, _TEXT if any(likely.values()) else _DOCUMENT)
        yield _Candidate(rank, file.path, target.name, codebase, ON_OUTSIDE_VALUE, likely)


def _rank(path: str, otherwise: int) -> int:
    if is_copy(path) or is_generated_stub(path):
        return _COPY
    return max(otherwise, _TEST) if is_test(path) else otherwise


def _in_file(candidate: _Candidate, data: bytes) -> list[Mention]:
    """One for each line."""
    name, codebase = candidate.name, candidate.codebase
    if candidate.lines is not None:
        texts, repo, path = data.split(b"\n"), codebase.repo, candidate.path
        return [
            Mention(repo, path, line, shown_line(texts[line - 1]), candidate.reason, likely)
            for line, likely in sorted(candidate.lines.items())
            if line <= len(texts)
        ]
    spelled = name.encode(errors="replace")
    pattern = rb"%s(?<!\w%s)(?!\w)" % (re.escape(spelled), re.escape(spelled))
    offsets = [found.start() for found in re.finditer(pattern, data)]
    if not offsets or is_binary(data):
        return []
    lines = _line_numbers(data, offsets)
    reasons = dict.fromkeys(offsets, candidate.reason)
    if candidate.reason == IN_STRING and (file := codebase.file(candidate.path)):
        reasons = _in_source(file, name, data, lines)
    found: dict[int, Mention] = {}
    for at, reason in reasons.items():
        if (line := lines[at]) not in found:
            text = _text(data, at)
            found[line] = Mention(codebase.repo, candidate.path, line, text, reason, likely=False)
        if candidate.rank != _COPY and _is_likely(name, reason, data, at, at + len(spelled)):
            found[line].likely = True
    return list(found.values())


def _line_numbers(data: bytes, offsets: list[int]) -> dict[int, int]:
    lines, line, counted = {}, 1, 0
    for at in offsets:
        line += data.count(b"\n", counted, at)
        lines[at], counted = line, at
    return lines


def _text(data: bytes, at: int) -> str:
    end = data.find(b"\n", at)
    return shown_line(data[data.rfind(b"\n", 0, at) + 1 : end if end >= 0 else None])


def _in_source(file: File, name: str, data: bytes, lines: dict[int, int]) -> dict[int, str]:
    """The offsets of the name that the file's facts do not account for, each with its reason.

    `lines` has the line of every offset at which the name stands.
    """
    open_lines = _unexplained_lines(file, name, Counter(lines.values()))
    language = file.rules.snapshot.language(file.path) or ""
    last = max([at for at, line in lines.items() if line in open_lines], default=-1)
    marked = list(takewhile(lambda span: span.start <= last, spans(language, data)))
    reasons: dict[int, str] = {}
    magics = _magics(file) if open_lines else ()
    for at in [at for at, line in lines.items() if line in open_lines]:
        span = marked[bisect_right(marked, at, key=lambda span: span.start) - 1]
        if lines[at] in magics:
            reasons[at] = IN_EMBEDDED
        elif at >= span.end:
            if file.facts.problem == PARTLY_PARSED:
                reasons[at] = IN_PARTLY_PARSED
            elif is_partly_known(language):
                reasons[at] = _format_reason(file.path)
        elif span.kind in _BY_SPAN:
            reasons[at] = _BY_SPAN[span.kind]
        elif span.kind == "literal":
            literal = data[span.start : span.end]
            if not is_interpolated(language, data, span, at) and not _is_import(file, literal):
                reasons[at] = IN_STRING
    return reasons


def _unexplained_lines(file: File, name: str, written: Counter[int]) -> set[int]:
    """Those that hold the name more often than they have sites and definitions of it."""
    sites = file.sites(name)
    if has_markup(file.language):  # There, only a use that is resolved says more than a mention.
        sites = [index for index in sites if nodes_of(flow.referent(file, index))]
    known = Counter(file.term(index).line for index in sites)
    known.update(node.definition.line for node in file.defined(name))
    return {line for line in written if written[line] > known[line]}


def _magics(file: File) -> Container[int]:
    """The lines of a notebook's code that are not Python."""
    if not is_notebook(file.path):
        return ()
    return format_reader(NOTEBOOK).magics_in(file.rules.snapshot.read_as_saved(file.path) or b"")


def _is_import(file: File, literal: bytes) -> bool:
    """Whether the literal names a module, as in `from "./Button"`."""
    return any(file.term(index).op == MODULE for index in file.sites(decode(literal[1:-1])))


def _is_likely(name: str, reason: str, data: bytes, start: int, end: int) -> bool:
    """Whether the name at `data[start:end]` is written like a use, and not like a word of prose."""
    before = data[max(start - _NEARBY, 0) : start].rpartition(b"\n")[2]
    after = data[end : end + _NEARBY]
    if _is_prose(reason, data, before):
        return False
    if is_distinctive(name):
        return not before.endswith(b"/") and not after.startswith(b"/")
    if before.endswith((b"-", b"/", b"<")) or after.startswith((b"-", b"/")):
        return False  # part of a path, of a hyphenated name or of a tag
    if after.startswith(b"(") or before.endswith((b".", b":", b"->")):
        return True
    stands_alone = not _WORD_BEFORE.search(before) and not _WORD_AFTER.match(after)
    if tag := _IN_TAG.search(before):
        is_quoted = tag[0].count(b'"') % 2 or tag[0].count(b"'") % 2
        return stands_alone or not is_quoted
    if reason == IN_TEMPLATE:
        return re.search(_IN_BOUND_ATTRIBUTE, before) is not None
    return stands_alone and reason != IN_PARTLY_PARSED


def _is_prose(reason: str, data: bytes, start_of_line: bytes) -> bool:
    if reason == IN_PICTURE:
        return not re.search(_SCRIPTED_PICTURE, data)
    if reason in (IN_STRING, IN_EMBEDDED):
        return False
    return reason == IN_DOCUMENT or _COMMENT.match(start_of_line) is not None
