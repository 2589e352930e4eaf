"""Find and read the Markdown files that users write, such as rules and lenses.

Invariant: a path that a repository names is looked up in its git tree, never on the disk.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from posixpath import dirname
from typing import NamedTuple, TypeVar

from msgspec import Struct

from ..graph.paths import joined
from ..indexer.base.config import user_file_for
from ..indexer.base.config_nodes import ConfigError, ConfigInputs, Layer
from ..indexer.base.folders import config_home
from ..indexer.base.patterns import matcher
from ..indexer.base.text import decode
from ..indexer.git.mirror import SUBMODULE, SYMLINK, TreeEntry
from ..indexer.git.repository import Repository

FrontMatter = TypeVar("FrontMatter", bound=Struct)

_MAX_LINKS = 8  # in a row
MAX_BYTES = 1024 * 1024
_NOTES = re.compile(r"(?s)(\s*<!--.*?-->)*")  # those that open a file are for its writers
_OPENING = re.compile(r"\s*---[ \t]*\n(?=\s*(?:[\w\"'-]+[ \t]*:|(?:#.*\n\s*)+\w+:|---))")
_NOT_A_PATTERN = re.compile(r",|^[\u2018\u201c\u201e]|\\[\w*]|[*/] +\S|\S +\*")
_CLOSING = re.compile(r"(?m)^[ \t]*---[ \t]*$")


class MarkdownFile(NamedTuple):
    name: str  # the file's, without its ending; for a SKILL.md, its folder's
    origin: str
    read: Callable[[], bytes | None]

    @classmethod
    def on_disk(cls, path: Path, origin: str = "") -> "MarkdownFile":
        return cls(_name(PurePosixPath(path.as_posix())), origin or str(path), path.read_bytes)

    def text(self) -> str:
        try:
            data = self.read()
        except OSError as error:
            raise ConfigError(f"{self.origin} cannot be read: {error.strerror}.") from None
        if data is None:
            raise ConfigError(
                f"{self.origin} is not a file of the repository. Check the path. A link is "
                "followed only to a file within the repository."
            )
        if len(data) > MAX_BYTES:
            raise ConfigError(f"{self.origin} is larger than 1 MB. Shorten it.")
        if "\0" in (text := decode(data)) or text.count("\ufffd") > data.count("\ufffd".encode()):
            raise ConfigError(f"{self.origin} is not UTF-8 text. Save it as UTF-8.")
        return re.sub("\r\n?", "\n", text)

    def parts(self) -> tuple[str, str]:
        """The front matter, on the lines where it stands in the file, and the text after it."""
        text = self.text()
        if not (opening := _OPENING.match(text, _past_notes(text, 0))):
            return "", text[_past_notes(text, 0) :].strip()
        if not (closing := _CLOSING.search(text, opening.end())):
            raise ConfigError(f"{self.origin}: the front matter has no closing `---` line.")
        front = "\n" * text.count("\n", 0, opening.end()) + text[opening.end() : closing.start()]
        return front, text[_past_notes(text, closing.end()) :].strip()

    def parsed(self, shape: type[FrontMatter]) -> tuple[FrontMatter, str]:
        front, body = self.parts()
        if not front.strip():
            return shape(), body
        from ..indexer.base.config_values import build, check
        from ..indexer.base.config_yaml import parse

        inputs = ConfigInputs([Layer(parse(front.encode(), self.origin))])
        check([shape], inputs)
        return build(shape, inputs), body


class DocumentStore:
    """Three layers: the user's config folder, `.revgraph/`, and the user's folder for the repo."""

    def __init__(self, repository: Repository, tree: str, withholds: Callable[[str], bool]) -> None:
        self._repository, self._tree = repository, tree
        self.withholds = withholds

    @cached_property
    def _entries(self) -> dict[str, TreeEntry]:
        return {entry.path: entry for entry in self._repository.entries(self._tree)}

    @cached_property
    def paths(self) -> list[str]:
        """The paths of the tree's files and links."""
        return [path for path, entry in self._entries.items() if entry.mode != SUBMODULE]

    def target(self, path: str) -> str:
        """Where a link leads within the tree. Any other path is its own target."""
        for _ in range(_MAX_LINKS):
            entry = self._entries.get(path)
            if entry is None or entry.mode != SYMLINK:
                break
            path = joined(dirname(path), decode(self._repository.blob(entry.oid)))
        return path

    def in_tree(self, path: str) -> MarkdownFile:
        return MarkdownFile(_name(PurePosixPath(path)), path, partial(self._read, path))

    def _read(self, path: str) -> bytes | None:
        """Rules and lenses are written for models, but a link must not bring in another file."""
        target = self.target(path)
        if target != path and self.withholds(target):
            raise ConfigError(f"{path} is not sent: it leads to a file that review.ignore names.")
        return self._repository.read(self._tree, target)

    def layers(self, kind: str) -> Iterator[tuple[str, list[MarkdownFile]]]:
        """For each layer, the id that its KIND.md gets, and that file with all under KIND/.

        A later layer overrides an earlier one.
        """
        prefix = ".revgraph/"
        ours = {
            path.removeprefix(prefix): self.in_tree(path)
            for path in self._entries
            if path.startswith(prefix)
        }
        here = user_file_for(self._repository.name).with_suffix("")
        yield f"own-{kind}", _of_kind(kind, _on_disk(config_home(), kind))
        yield kind, _of_kind(kind, ours)
        yield f"own-{kind}-here", _of_kind(kind, _on_disk(here, kind))


def _on_disk(folder: Path, kind: str) -> dict[str, MarkdownFile]:
    paths = sorted([*folder.glob("*.*"), *folder.glob(f"{kind}/**/*")])
    return {path.relative_to(folder).as_posix(): MarkdownFile.on_disk(path) for path in paths}


def _of_kind(kind: str, documents: dict[str, MarkdownFile]) -> list[MarkdownFile]:
    """Files of one name in different subfolders are named by path, so that none hides another."""
    wanted = re.compile(rf"(?i){kind}((/.+)?\.(md|markdown))?")
    found = {
        path: document
        for path, document in documents.items()
        if wanted.fullmatch(path) and "/." not in path  # not an editor's lock file
    }
    count = Counter(document.name for document in found.values())
    return [
        each._replace(name=path.lower().removeprefix(f"{kind}/").rpartition(".")[0])
        if count[each.name] > 1
        else each
        for path, each in found.items()
    ]


def check_patterns(patterns: tuple[str, ...], origin: str) -> None:
    """Refuse spellings that other tools accept, and that would silently match nothing here."""
    matcher(patterns, origin)
    for pattern in patterns:
        if _NOT_A_PATTERN.search(pattern.strip()):
            raise ConfigError(
                f"{origin}: `{pattern}` in `paths` is not one gitignore pattern. Write a list, "
                'with straight quotes, forward slashes and no braces: ["src/*.ts", "src/*.tsx"].'
            )
    if patterns and all(pattern.strip().startswith("!") for pattern in patterns):
        raise ConfigError(
            f'{origin}: `paths` only excludes, so no file is left. Put "**" first in the list.'
        )


def _past_notes(text: str, start: int) -> int:
    return found.end() if (found := _NOTES.match(text, start)) else start


def is_skill(path: str) -> bool:
    return PurePosixPath(path.replace("\\", "/")).name.lower() == "skill.md"


def _name(path: PurePosixPath) -> str:
    if is_skill(path.name) and path.parent.name:
        return path.parent.name.lower()
    return path.stem.lower()
