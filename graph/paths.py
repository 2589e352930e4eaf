"""What a path says about its file."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

_TEST_FOLDER = re.compile(
    r"(^|/)(tests?|__tests__|specs?|testing|testdata|e2e|[\w.]+\.Tests?|\w+Tests?)/"
    r"|(^|/)([\w.]+[_-]tests?|test[_-](utils|helpers))/"
)
_TEST_NAME = re.compile(
    r"(test_.*|tests?|conftest|.*([._-](test|spec|unittest)|[a-z0-9](Tests?|Spec|IT)))\.\w+$",
    re.DOTALL,
)
_STUB = r"(\.pb(\.gw|grpc)?|_pb2?(_grpc)?|\.connect|\.grpc)(\.d)?\.\w+$|Grpc(Kt)?\.(java|kt|cs)$"
_EXAMPLE = r"(?i)(^|/)(examples?|samples?|demos?|playground|docs?|benchmarks?|benches|fixtures)/"
_GENERATED = r"(^|/)(_*generated_*|gen)/|[._](gen|generated|g|designer)\.\w+$"
_COPY = re.compile(r"(^|/)(dist|vendors?|vendored|third_party|node_modules|bower_components)/")
MIGRATIONS = re.compile(r"(?i)^(.*/)?(\w*migrat\w*|changelog|evolutions|alembic)/")


def is_test(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return _is_test_folder(folder) or _TEST_NAME.match(name) is not None


@lru_cache(maxsize=4096)
def _is_test_folder(folder: str) -> bool:
    return _TEST_FOLDER.search(folder + "/") is not None


def is_copy(path: str) -> bool:
    """Built from the sources, or taken from another project."""
    return _COPY.search(path) is not None


def is_example(path: str) -> bool:
    """It shows, documents or measures the product. A package of Java may be named `example`."""
    return re.search(_EXAMPLE, re.split(r"(?:^|/)src/", path)[0] + "/") is not None


def is_migration(path: str) -> bool:
    """Such a file speaks of the database as it was when the file was written."""
    return MIGRATIONS.match(path) is not None


def is_generated_stub(path: str) -> bool:
    """Named like the code that is generated from a Protobuf schema."""
    return re.search(_STUB, path) is not None


def is_generated(path: str) -> bool:
    """Named like the output of a code generator."""
    return is_generated_stub(path) or re.search(_GENERATED, path, re.IGNORECASE) is not None


def nearness(path: str, copy: str) -> tuple[int, int]:
    """Ranks the copies of a schema for a file: the one in its own project, or else the topmost."""
    depth = shared_depth(path, copy)
    return depth - copy.count("/"), depth


def joined(folder: str, relative: str) -> str:
    """With `.` and `..` worked out. The root is "", as it is in a listing."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def shared_depth(one: str, other: str) -> int:
    """How many leading folders two paths have in common."""
    depth = 0
    for ours, theirs in zip(one.split("/")[:-1], other.split("/")[:-1], strict=False):
        if ours != theirs:
            break
        depth += 1
    return depth


def nearest_to(path: str, items: Sequence[T], path_of: Callable[[T], str]) -> list[T]:
    """Those that have the most leading folders in common with `path`."""
    depths = [shared_depth(path, path_of(each)) for each in items]
    most = max(depths, default=0)
    return [each for each, depth in zip(items, depths, strict=True) if depth == most]


def span_under(paths: list[str], folder: str) -> slice:
    """Where the paths below a folder stand among sorted ones; "" is the root."""
    if not folder:
        return slice(0, len(paths))
    # "0" is the character that follows "/".
    return slice(bisect_left(paths, folder + "/"), bisect_left(paths, folder + "0"))


def is_among(paths: list[str], path: str) -> bool:
    """`path in paths`, for sorted ones."""
    at = bisect_left(paths, path)
    return at < len(paths) and paths[at] == path


class PathSearch:
    """Finds the paths that fit a pattern. It searches one text of them all, several times faster.

    There each path follows a slash, so `(^|/)name` becomes `/name`, which a search can skip to.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._text = "/" + "\n/".join(paths)
        self._has_line_breaks = self._text.count("\n") != len(paths) - 1
        self._found: dict[str, list[str]] = {}

    def matching(self, pattern: str) -> list[str]:
        if pattern not in self._found:
            likely = self._likely(pattern)  # Mostly none, and then nothing more is compiled.
            self._found[pattern] = likely and list(filter(re.compile(pattern).search, likely))
        return self._found[pattern]

    def _likely(self, pattern: str) -> list[str]:
        if self._has_line_breaks:
            return list(self._paths)
        text, loose = self._text, re.sub(r"\(\^\|/\)|(?<!\[)\^", "/", pattern)
        if loose.startswith("(?i)") and loose.islower():  # It cannot skip while it ignores case.
            text, loose = text.lower(), loose.removeprefix("(?i)")
        parts = [loose] if loose.startswith("(?") else _parts_to_search(loose)
        lines = {line for part in parts for line in _lines_with(part, text)}
        return [self._paths[line] for line in sorted(lines)]


def _parts_to_search(pattern: str) -> list[str]:
    """Each outermost alternative, from its last `.*` if it is anchored at the end.

    A match of the pattern holds a match of one of them, and they mostly start with a literal.
    """
    parts: list[str] = []
    depth = start = tail = 0
    for token in re.finditer(r"\\.|\[(?:\\.|[^\]])+\]|\.\*\??|[()|]|\Z", pattern):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth and token[0].startswith(".*"):
            tail = token.end()
        elif not depth and token[0] in ("|", ""):
            is_anchored = pattern.endswith("$", 0, token.start())
            parts.append(pattern[tail if is_anchored else start : token.start()])
            start = tail = token.end()
    return parts


def _lines_with(pattern: str, text: str) -> Iterator[int]:
    search, line, start = re.compile(pattern, re.MULTILINE).search, 0, 0
    while found := search(text, start):
        line += text.count("\n", start, found.start())
        yield line
        line, start = line + 1, text.find("\n", found.start()) + 1
        if not start:
            return


@lru_cache(maxsize=2)
def path_search(paths: tuple[str, ...]) -> PathSearch:
    """Trees that differ only in their contents share one."""
    return PathSearch(paths)


def folders_upwards(folder: str) -> list[str]:
    """The folder, then each one above it, up to the root, which is ""."""
    folders = [folder]
    while folders[-1]:
        folders.append(folders[-1].rpartition("/")[0])
    return folders
