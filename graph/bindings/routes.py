"""HTTP routes as keys: the ways to write a path, and which URL reaches which route."""

import re
from collections.abc import Hashable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from ...indexer.base.text import upper_first
from ...indexer.facts import Parameter
from ..answers import Confidence
from ..resolve.files import File
from ..resolve.memo import remembered
from .expressions import HOLE, Expression
from .model import Consumer, Fit, KeyKind, Provider, may_be

if TYPE_CHECKING:
    from .table import Bindings

METHODS = "get,post,put,patch,delete,head,options"  # for the braces of a rule's names

# In a provided key, a parameter is `{name}`. One that takes several segments is `{*name}`.
_PARAMETER = re.compile(
    r"<(?:(?P<converter>\w+)(?:\([^)]*\))?:)?(?P<angled>\w+)>"
    r"|\{(?P<stars>\**)(?P<braced>\w*)(?P<rule>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|(?<![\w:]):(?P<colon>[^\W\d]\w*)(?:\((?:[^()]|\([^()]*\))*\))?(?P<repeat>[?*+]?)"
    r"|\*+(?P<wildcard>\w*)"
)
_OPTIONAL = re.compile(r"/\{\*?\w*\?\}(?=/|\Z)|\{\*?\w*\?\}")
_NAMED = re.compile(r"\{\*?(\w*)\}")
_EXTENSION = re.compile(rf"(?<=[^/.])\.[\w{HOLE}]+(?=[?#]|\Z)")
_ORIGIN = re.compile(rf"(?:[a-z{HOLE}]*:)?//([^/]*)")
_INTERPOLATED = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|[$#]?\{[^{}\s]+\}|%[sd]")
# From a closing quote to the next opening one, as in `"/orders/" + id + "/notes"`.
_CONCATENATED = re.compile(r"""["'`]\s*([+.~])\s*[^"'`,;]+?\1\s*["'`](?=/)""")
_CALLED_METHOD = re.compile(rf"""[^"'`]*\.({METHODS.replace(",", "|")})\(""", re.IGNORECASE)
_QUOTED_PATH = re.compile(rf"""["'`]((?:{HOLE}|https?:)?/[^\s"'`<>]*)["'`](\s*\+)?""")
_OWN_HOST = re.compile(r"([\w-]+|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|.*\.(local|localhost|svc))(:.*)?")


def path_parameter(name: str, takes_rest: bool = False, is_optional: bool = False) -> str:
    """As a key spells it: `{id}`, `{*rest}` or `{page?}`."""
    return "{" + ("*" if takes_rest else "") + name + ("?" if is_optional else "") + "}"


def parameter_names(key: str) -> list[str]:
    return _NAMED.findall(key)


# How closely a segment of a URL fits one of a route.
_FILLED_PARAMETER, _BOTH_PARAMETERS, _PART_OF_WORD, _SAME_WORD = 1, 2, 4, 8
_LONGEST_PREFIX = 2  # in segments, as `/api/shop` is


def _usual_parameter(found: re.Match[str]) -> str:
    rule, repeat = found["rule"] or "", found["repeat"] or ""
    name = found["angled"] or found["braced"] or found["colon"] or found["wildcard"] or ""
    if rule == "$":  # It marks the end of the path.
        return ""
    takes_rest = (
        found["converter"] == "path"
        or bool(found["stars"])
        or found["wildcard"] is not None
        or rule.strip(": ") in ("path", "...", ".*", ".+", "*")
        or repeat in ("*", "+")
    )
    is_optional = repeat == "?" or rule.endswith("?")
    return path_parameter(name or "path", takes_rest, is_optional)


def path_of_regex(pattern: str) -> str:
    """`^a/(?P<id>\\d+)/$` is `a/{id}/`. What cannot be said so is a parameter."""
    pattern, path, at = pattern.removeprefix("^").removesuffix("$").removesuffix("\\Z"), "", 0
    token = re.compile(
        r"(?:\((?:\?P?<(\w+)>)?((?:\\.|\[[^\]]*\]|[^()]|\((?:\\.|[^()]|\([^()]*\))*\))*)\)"
        r"|\[[^\]]*\]|\\?.)([?*+]|\{[\d,]*\})?\??"
    )
    while found := token.match(pattern, at):
        at, whole = found.end(), found[0]
        if re.fullmatch(r"(\\\W|[^\\\[(])\??", whole):
            path += whole.removeprefix("\\")[0]
        else:
            takes_rest = re.fullmatch(r"\.[*+]\??", found[2] or whole) is not None
            path += path_parameter(found[1] or "value", takes_rest)
    return path


class _Path(NamedTuple):
    segments: tuple[str, ...]  # a parameter or an unknown part is a HOLE
    is_open: bool = False  # more may stand before it
    takes_rest: bool = False  # its last segment stands for any number of them
    ends_in_slash: bool = False


def _split(path: str, is_open: bool = False, takes_rest: bool = False) -> _Path:
    segments = tuple(filter(None, path.split("/")))
    return _Path(segments, is_open, takes_rest, path.endswith("/"))


@lru_cache(maxsize=8192)
def _provided(key: str) -> _Path:
    before, rest, _ = key.partition("{*")
    path = _NAMED.sub(HOLE, before + HOLE if rest else before)
    return _split(path, takes_rest=bool(rest))


@lru_cache(maxsize=8192)
def _requested(url: str) -> _Path | None:
    """None for the URL of another site."""
    url = re.split(r"[?#]", url)[0]
    if origin := _ORIGIN.match(url):
        host, url = origin[1], url[origin.end() :]
        if not _OWN_HOST.fullmatch(host) and not host.startswith(HOLE):
            return None
        url = HOLE + url if host.startswith(HOLE) else url or "/"
    url = re.sub(r"\{\w*\}|(?<=/):[^\W\d]\w*", HOLE, url)
    return _split(re.sub(rf"^(\.*/)*{HOLE}[/{HOLE}]*|^(\.+/)+", "", url), not url.startswith("/"))


def _compared(provider: Provider, url: str) -> tuple[_Path, _Path | None]:
    """A route and a URL, without what does not matter to that route."""
    key = provider.key
    if provider.ignores_case:
        key, url = key.lower(), url.lower()
    if provider.takes_extension and "." not in key.rpartition("/")[2]:
        url = _EXTENSION.sub("", url)
    return _provided(key), _requested(url)


def _segment_fit(provided: str, wanted: str) -> Fit | None:
    if provided == HOLE:
        return Fit("exact", _BOTH_PARAMETERS if wanted == HOLE else _FILLED_PARAMETER)
    if provided == wanted:
        return Fit("exact", _SAME_WORD)
    if may_be(provided, wanted):
        return Fit("exact", _PART_OF_WORD)
    if wanted == provided + HOLE:  # most likely a query
        return Fit("inferred", _SAME_WORD)
    return Fit("possible") if may_be(wanted, provided) else None


def _aligned(provided: _Path, wanted: _Path) -> list[tuple[str, str]] | None:
    """The pairs of segments that must fit; None if their numbers rule that out."""
    ours, theirs = provided.segments, wanted.segments
    if provided.takes_rest:
        ours = ours[:-1]
        return list(zip(ours, theirs, strict=False)) if len(theirs) >= len(ours) else None
    may_differ = wanted.is_open if len(theirs) < len(ours) else provided.is_open
    if len(ours) != len(theirs) and not may_differ:
        return None
    return list(zip(ours[::-1], theirs[::-1], strict=False))


class _Routes(KeyKind):
    is_recognisable = True
    may_have_unseen_prefix = True

    def written_in(self, line: str) -> list[str]:
        """A quoted path. One that ends in a slash may go on after its quote."""
        paths = _QUOTED_PATH.findall(_CONCATENATED.sub(HOLE, _INTERPOLATED.sub(HOLE, line)))
        return [path + HOLE if plus and path.endswith("/") else path for path, plus in paths]

    def method_in(self, line: str) -> str:
        """That of a call before the first string, as in `api.put(resolve("/orders"))`."""
        called = _CALLED_METHOD.match(line)
        return called[1].upper() if called else ""

    def is_common(self, key: str) -> bool:
        return key == "/"

    def join(self, prefix: str, key: str) -> str:
        if not prefix or not key or _ORIGIN.match(key):
            return key or prefix
        return f"{prefix.removesuffix('/')}/{key.removeprefix('/')}"

    def spellings(self, provider: Provider) -> list[Provider]:
        key, unknown = re.subn(rf"^[/{HOLE}]*{HOLE}(?=/.)", "", provider.key)
        paths = ["/" + _PARAMETER.sub(_usual_parameter, key).lstrip("/")]
        while any(map(_OPTIONAL.search, paths)):
            present = [_OPTIONAL.sub(lambda m: m[0].replace("?", ""), p, count=1) for p in paths]
            cut = [_OPTIONAL.sub("", path) or "/" for path in paths]
            paths = list(dict.fromkeys(present + cut))
        exact = provider.exact and not unknown
        return [structs.replace(provider, key=path, exact=exact) for path in paths]

    def in_effect(self, providers: list[Provider]) -> list[Provider]:
        """Without the documents that describe the code's own routes, whatever their prefix."""
        if not (described := [each for each in providers if each.is_described]):
            return providers
        coded = [each for each in providers if not (each.is_described or each.at.file.is_test)]
        words = {self.word(each.key) for each in coded} - {""}
        copies = {each.at.file for each in described if self.word(each.key) in words}
        # One that could not be read most likely does so too.
        copies |= {each.at.file for each in described if coded and not each.exact}
        return [each for each in providers if each.at.file not in copies]

    def identity(self, provider: Provider) -> Hashable:
        return provider.method, _compared(provider, "")[0]._replace(ends_in_slash=False)

    def label(self, provider: Provider) -> str:
        path = _NAMED.sub(r"{\1}", provider.key).replace(HOLE, "{?}")
        return f"{provider.method or 'ANY'} {path}"

    def word(self, key: str) -> str:
        return super().word(_NAMED.sub("", key))

    def words(self, provider: Provider) -> list[str]:
        word = self.word(provider.key)
        return [word, word.lower(), upper_first(word)] if provider.ignores_case else [word]

    def bucket(self, key: str) -> str:
        """The last segment without an extension, if it is written out."""
        last = re.split(r"[?#]", key)[0].rstrip("/").rpartition("/")[2]
        is_open = "{*" in key or re.search(f"[{{:{HOLE}]", last)
        return "" if is_open else last.partition(".")[0].lower()

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        found = self._fit(provider, consumer.method, consumer.key)
        if consumer.may_have_base and not found and consumer.key.startswith("/"):
            return self._fit(provider, consumer.method, HOLE + consumer.key)
        return found

    def fits_with_prefix(self, provider: Provider, consumer: Consumer) -> bool:
        provided, wanted = _compared(provider, consumer.key)
        methods = {provider.method, consumer.method} - {""}
        if wanted is None or provided.takes_rest or len(methods) > 1:
            return False
        if abs(len(provided.segments) - len(wanted.segments)) > _LONGEST_PREFIX:
            return False
        pairs = list(zip(provided.segments[::-1], wanted.segments[::-1], strict=False))
        has_word = any(ours == theirs != HOLE for ours, theirs in pairs)
        return has_word and all(may_be(ours, theirs) for ours, theirs in pairs)

    def _fit(self, provider: Provider, method: str, url: str) -> Fit | None:
        is_head = (provider.method, method) == ("GET", "HEAD")
        if method and provider.method not in ("", method) and not is_head:
            return None
        if url == "/" and provider.key == f"/{HOLE}/":  # a root whose prefix may be empty
            return Fit("inferred")
        provided, wanted = _compared(provider, url)
        if wanted is None:
            return None
        if not provider.exact:
            provided = provided._replace(is_open=True)
        if (pairs := _aligned(provided, wanted)) is None:
            return None
        fits = list(filter(None, [_segment_fit(ours, theirs) for ours, theirs in pairs]))
        if len(fits) < len(pairs):
            return None
        is_whole = not (provided.is_open or wanted.is_open or provided.takes_rest)
        has_word = any(fit.closeness >= _PART_OF_WORD for fit in fits)
        if not has_word and not is_whole and not provided.takes_rest:
            return None
        confidence = _weakest(fits, is_known=is_whole and HOLE not in provider.key)
        if not has_word and not is_whole:
            confidence = "possible"
        return Fit(confidence, _closeness(fits, provided, wanted, provider.method == method))


def _closeness(fits: list[Fit], provided: _Path, wanted: _Path, same_method: bool) -> int:
    """The segments decide. The method, and then a closing slash, break a tie."""
    closeness = 4 * sum([fit.closeness for fit in fits])
    closeness -= 4 * abs(len(provided.segments) - len(wanted.segments))
    if same_method:
        closeness += 2
    if provided.ends_in_slash == wanted.ends_in_slash:
        closeness += 1
    return closeness


def _weakest(fits: list[Fit], is_known: bool) -> Confidence:
    levels = {fit.confidence for fit in fits}
    if "possible" in levels:
        return "possible"
    return "exact" if is_known and "inferred" not in levels else "inferred"


class _RouteNames(KeyKind):
    has_arguments = True

    def fit(self, provider: Provider, consumer: Consumer) -> Fit | None:
        """A relative name likely means each route that has it after some prefix."""
        found = super().fit(provider, consumer)
        return Fit("inferred") if found and consumer.may_have_base else found

    def parameters(self, provider: Provider) -> tuple[Parameter, ...] | None:
        """Those of the one path that its declaration has."""
        at = provider.at
        paths = (_paths_by_place(at.file, at.bindings) or {}).get(at, set())
        if len(paths) != 1 or HOLE in (path := min(paths)):
            return None
        return tuple(map(Parameter, parameter_names(path)))


@remembered
def _paths_by_place(file: File, bindings: "Bindings") -> dict[Expression, set[str]]:
    found: dict[Expression, set[str]] = {}
    for route in bindings.providers(ROUTE):
        if route.at.file is file:
            found.setdefault(route.at, set()).add(route.key if route.exact else HOLE)
    return found


ROUTE = _Routes("route", "route", shared=True, pattern=r"\A[^\s<>]*/[^\s<>?]*(\?|\Z)")
ROUTE_NAME = _RouteNames("name", "route name", has_many=True)
