"""Who may send a request to a route: the code that holds a piece of its URL, or its name.

Invariant: no call of a client has to be recognised. A URL is made from some string, wherever it is
put together and however it is passed on, and that string leads to the tests.
"""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from ..bindings import expressions
from ..bindings.model import KeyKind, KeyNode, Provider
from ..bindings.routes import ROUTE, ROUTE_NAME
from ..languages import conventions_of
from ..paths import is_test
from ..queries.bound import bindings_of
from ..resolve.files import Codebase
from . import roles
from .conventions import family_of
from .steps import Edge, Routed
from .texts import HOLE, StringLiteral, Texts

_PARAMETER = re.compile(rf"\{{[^{{}}]*\}}|{expressions.HOLE}")
_FILLED_IN = re.compile(r"\{[^{}]*\}|%(\(\w+\))?[sdi]")
_GOES_ON = re.compile(r"""["']\s*(\+|\n\s*f?["'])""")
_ORIGIN = re.compile(r"^[\w*]*://[^/]*")
_REVERSES = r"(?i)reverse|redirect|url_(path_)?for|(url|view|route)_?name|_url\b"
_MOUNTS = r"\binclude(_router)?\(|\b(url_)?prefix=|\.mount\("
_JOINS_URLS = r"""(?i)url\w*\}/?\{|url\w* \+ [a-z]|urljoin\("""
_SHORTEST_NAME = 3  # letters of a computed name that tell routes apart

Segments = tuple[str, ...]  # of a path; a HOLE stands for a parameter, or for what is filled in


class RouteRequests:
    def __init__(
        self, codebase: Codebase, texts: Texts, edge_from: Callable[[StringLiteral, str], Edge]
    ) -> None:
        self._codebase, self._texts, self._edge_from = codebase, texts, edge_from
        self._declared = cache(self._by_line)
        self._pieces = cache(self._find_pieces)
        self._walkers = cache(self._find_walkers)

    def _by_line(self, kind: KeyKind) -> dict[tuple[str, int], list[Provider]]:
        found: dict[tuple[str, int], list[Provider]] = {}
        for provider in bindings_of(self._codebase).providers(kind):
            call = KeyNode(provider).definition
            for line in range(call.start, call.end + 1):
                found.setdefault((provider.at.file.path, line), []).append(provider)
        return found

    def is_known(self, path: str, line: int) -> bool:
        """Whether the line declares routes, and each has a word by which to find its URLs."""
        providers = self._declared(ROUTE).get((path, line), ())
        names = self._declared(ROUTE_NAME).get((path, line), ())
        if any(expressions.HOLE in each.key for each in names):
            return False
        return bool(providers) and all(_is_recognisable(each.key) for each in providers)

    def requesters(self, step: Routed) -> Iterator[Edge]:
        place, family = (step.path, step.line), family_of(step.path)
        found: dict[StringLiteral, str] = {}
        for provider in self._declared(ROUTE)[place]:
            found |= dict.fromkeys(self._urls(provider.key), provider.label)
            if provider.target:  # By default, a route has its handler's name.
                found |= dict.fromkeys(self._names(provider.target.name), provider.label)
        for provider in self._declared(ROUTE_NAME).get(place, ()):
            found |= dict.fromkeys(self._names(provider.key), provider.key)
        for string, route in found.items():
            if family_of(string.path) == family or _is_test_data(string.path):
                yield from self._from_string(string, route)
        yield from self._walkers(family)

    def _find_walkers(self, family: str) -> list[Edge]:
        tests = [path for path in self._codebase.snapshot.sources() if family_of(path) == family]
        pattern = conventions_of(family).route_walks
        return [
            self._edge_from(StringLiteral(path, line, "", ()), f"{path} may request any route")
            for path, line in self._texts.lines_matching(pattern, filter(is_test, tests))
        ]

    def _from_string(self, string: StringLiteral, route: str) -> Iterator[Edge]:
        """A string that declares a route or a prefix requests nothing, unless it redirects."""
        place = (string.path, string.line)
        line = self._texts.lines(string.path)[string.line - 1]
        declares = place in self._declared(ROUTE) or re.search(_MOUNTS, line)
        is_link = not is_test(string.path)
        if not declares or not is_link:
            edge = self._edge_from(string, f"{string.path} may request {route}")
            yield edge._replace(is_link=is_link)
        elif re.search(r"(?i)redirect|url=|pattern_name", line):
            yield Edge(Routed(*place), is_link=True)

    def _urls(self, key: str) -> Iterator[StringLiteral]:
        route = _segments(_PARAMETER.sub(HOLE, key))
        words = {segment for segment in route if re.search(r"\w", segment)}
        for string in dict.fromkeys(s for word in sorted(words) for s in self._texts.holding(word)):
            if any(_fits(route, piece, "{*" in key) for piece in self._pieces(string)):
                yield string

    def _may_be_reversed(self, string: StringLiteral) -> bool:
        """Whether its file does anything with the names of routes, or may be a test's table."""
        return is_test(string.path) or self._texts.matches(string.path, _REVERSES)

    def _find_pieces(self, string: StringLiteral) -> list[Segments]:
        """The path in a string, and any that stands in its query, as after `?next=`."""
        lines = "\n".join(self._texts.lines(string.path)[string.line - 1 : string.line + 1])
        text = _FILLED_IN.sub(HOLE, string.text)
        if any(map(_GOES_ON.match, lines.split(string.text)[1:])):
            text += HOLE
        parts = [_ORIGIN.sub("", part) for part in re.split(r"[?&=#]", text)]
        # One word alone may be appended to a URL, or be handed to a helper that does so.
        joins = is_test(string.path) or self._texts.matches(string.path, _JOINS_URLS)
        return [_segments(part) for part in parts if "/" in part or joins]

    def _names(self, key: str) -> Iterator[StringLiteral]:
        """With any namespace, since the application may be included under another."""
        name = re.split(r"[:.]", key)[-1]
        for word in re.findall(r"\w+", name):
            for string in self._texts.holding(word):
                written = re.split(r"[:.]", _FILLED_IN.sub(HOLE, string.text))[-1]
                is_telling = len(written.replace(HOLE, "")) >= min(_SHORTEST_NAME, len(name))
                pattern = written + HOLE if written.endswith(("-", "_")) else written
                if is_telling and fnmatchcase(name, pattern) and self._may_be_reversed(string):
                    yield string


def _is_test_data(path: str) -> bool:
    return is_test(path) and not family_of(path) and not roles.is_template(path)


def _segments(path: str) -> Segments:
    return tuple(filter(None, path.split("/")))


def _is_recognisable(key: str) -> bool:
    """Not `/` or `/{slug}`, and not a path whose end is computed."""
    has_word = re.search(r"\w", _PARAMETER.sub("", key)) is not None
    return has_word and expressions.HOLE not in key.lstrip("/").lstrip(expressions.HOLE)


def _fits(route: Segments, piece: Segments, takes_rest: bool) -> bool:
    """Whether the piece can lie on the route so that it covers the route's last fixed segment.

    It may start before the route, as it does with a language or a script's name.
    """
    last = max(at for at, segment in enumerate(route) if segment != HOLE)
    piece = piece[1:] if piece[:1] == (HOLE,) else piece
    for start in range(last - len(piece) + 1, last + 1):
        beyond = piece[len(route) - start :]
        if beyond and not takes_rest and set(beyond) != {HOLE}:
            continue
        pairs = list(zip(route[max(start, 0) :], piece[max(-start, 0) :], strict=False))
        has_word = any(ours != HOLE and theirs != HOLE for ours, theirs in pairs)
        if has_word and all(_may_be_equal(*pair) for pair in pairs):
            return True
    return False


def _may_be_equal(ours: str, theirs: str) -> bool:
    if HOLE in ours and HOLE in theirs:
        return True
    return fnmatchcase(ours, theirs) or fnmatchcase(theirs, ours)
