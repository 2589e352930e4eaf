"""The GraphQL that another language's source holds in its strings."""

import re

from ....indexer.facts import QUOTED, unpack_facts
from ....indexer.languages.common.literals import spans
from ....indexer.languages.common.masking import blank, line_ends
from ...resolve.files import Codebase, File
from ...resolve.memo import remembered_once

FAMILY = "graphql"

_ANY_MARK = re.compile(rb"(?i)gql|graphql|buildSchema")
_MARK_BEFORE = re.compile(rb"(?:\b(?:gql|graphql|buildSchema)\s*\(?|(?i:/\*\s*graphql\s*\*/))\s*\Z")
_QUOTES = re.compile(rb'"""|\'\'\'|["\'`]')
_MARK_INSIDE = re.compile(rb"\s*#\s?graphql\b")
_HOLE = re.compile(rb"\$\{[^{}]*\}|\\n")
_LONGEST_MARK = 60


def embedded_with(codebase: Codebase, word: str) -> list[File]:
    """The documents that may hold a word."""
    owns = codebase.rules(FAMILY).owns
    hosts = codebase.mentioning(QUOTED + word, lambda path: not owns(path))
    return [document for host in hosts if (document := embedded_in(host))]


@remembered_once
def embedded_in(host: File) -> File | None:
    """All of a file's marked strings as one document, with the file's path and lines."""
    codebase = host.rules.codebase
    data = codebase.snapshot.read(host.path) or b""
    if not _ANY_MARK.search(data):
        return None
    pieces, done = list[bytes](), 0
    for span in spans(host.language, data):
        quote = _QUOTES.match(data, span.start) if span.kind == "literal" else None
        before = data[max(span.start - _LONGEST_MARK, 0) : span.start]
        if quote and (_MARK_BEFORE.search(before) or _MARK_INSIDE.match(data, quote.end())):
            text = data[quote.end() : span.end - len(quote[0])]
            pieces += [line_ends(data[done : span.start]), b" "]
            pieces.append(_HOLE.sub(lambda hole: blank(hole[0]), text))
            done = span.end
    facts = codebase.snapshot.parsed(FAMILY, b"".join(pieces)).facts if pieces else b""
    return File(host.path, unpack_facts(facts), codebase.rules(FAMILY)) if facts else None
