"""Keys in text that no rule reads, such as a link in a page or a table of URLs."""

import re
from collections.abc import Iterator

from ...indexer.base.text import decode
from ...indexer.facts import QUOTED, TEXT
from ...indexer.file_kinds import format_of, is_lock_file
from ..languages.common.exemptions import Exemption
from ..paths import is_copy
from ..resolve.files import File
from .expressions import HOLE, Expression
from .model import Consumer, KeyKind, Provider
from .routes import METHODS, ROUTE
from .table import Bindings

WRITTEN_KEY = Exemption("written-key", "this text spells it, but what is done with it is not known")
BUILT_URL = Exemption("built-url", "a function builds this URL, and only its last part is known")
_SENDS_ANY_METHOD = ("fetch", "request")
_LONGEST_LINE = 400  # a longer one is generated


def written(bindings: Bindings, kind: KeyKind, word: str) -> Iterator[Consumer]:
    """Each is only a possible consumer."""
    if not word or not kind.is_recognisable:
        return
    snapshot = bindings.codebase.snapshot
    texts = [p for p in snapshot.texts_holding(word) if format_of(p) not in ("document", "asset")]
    paths = [*snapshot.mentioning(QUOTED + word), *texts]
    for file in bindings.files([p for p in paths if not is_copy(p) and not is_lock_file(p)]):
        top, known = bindings.top(file), None
        for number, line in enumerate(decode(snapshot.read(file.path) or b"").split("\n"), 1):
            if word in line and len(line) < _LONGEST_LINE and (keys := kind.written_in(line)):
                known = known or _lines_of_keys(bindings, kind, file)
                at, method = top.on_line(number), kind.method_in(line)
                for key in keys if number not in known else ():
                    yield Consumer(kind, key, at, method, exact=False, exemption=WRITTEN_KEY)


def built_requests(bindings: Bindings, route: Provider) -> Iterator[Consumer]:
    """Such as `http.get(this.url(id, "notes"))`, which may mean any route that ends in `notes`."""
    url = re.sub(r"\{.*?\}", HOLE, route.key)
    last_part, word = url.rstrip("/").rpartition("/")[2], ROUTE.word(route.key)
    if not word or HOLE in last_part:
        return
    methods = [route.method.lower()] if route.method else METHODS.split(",")
    for file in bindings.codebase.mentioning(QUOTED + word):
        top = bindings.top(file)
        calls = [call for name in (*methods, *_SENDS_ANY_METHOD) for call in top.sites(name)]
        for call in calls:
            if not (call.is_call and _is_built_from(call.argument(0), last_part)):
                continue
            known = [each for each in bindings.consumers_in(file, ROUTE) if each.at == call]
            if not any(last_part in each.key for each in known):
                yield Consumer(ROUTE, url, call, route.method, exact=False, exemption=BUILT_URL)


def _is_built_from(url: Expression, part: str) -> bool:
    passed = [*url.arguments, *url.keywords.values()] if url and url.is_call else []
    return any(each.term.op == TEXT and (each.text or "").strip("/") == part for each in passed)


def _lines_of_keys(bindings: Bindings, kind: KeyKind, file: File) -> set[int]:
    """The lines of the calls that rules do read."""
    given = [*bindings.provided_in(file, kind), *bindings.consumers_in(file, kind)]
    sites = [each.at if isinstance(each, Provider | Consumer) else each.child for each in given]
    return {line for site in sites if site.file is file for line in site.lines}
