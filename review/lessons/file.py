"""A file of lessons, which the user also edits.

Invariant: a change leaves every other byte as it was, and is made whole or not at all.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from pathlib import Path

from ...indexer.base.config import Config
from ...indexer.base.errors import UserError
from ...indexer.base.folders import config_home, data_home, expanded, private_folder
from ...indexer.base.text import decode
from ...indexer.base.writing import rewrite
from ..documents import MarkdownFile
from .parsing import Section, sections
from .settings import LearningSettings

IN_REPOSITORY = ".revgraph/lessons.md"
_OPENING = "# Lessons\n\nEach `##` heading starts one. `revgraph lessons` checks this file.\n"


def own_file(config: Config) -> Path:
    named = config.section(LearningSettings).learning.file
    return config_home() / expanded(named or "lessons.md")


def read_sections(document: MarkdownFile) -> list[Section]:
    return sections(document.text(), document.origin)


class LessonsFile:
    def __init__(self, path: Path, shared: bool = False) -> None:
        """A `shared` one lies in a clone."""
        self.path, self.shared = path, shared

    def text(self) -> str:
        return MarkdownFile.on_disk(self.path).text() if self.path.exists() else ""

    def sections(self) -> list[Section]:
        return sections(self.text(), str(self.path))

    def source(self, section: Section) -> str:
        return section.cut_from(self.text().split("\n"))

    def put(self, id: str, markdown: str) -> None:
        """Replace the lesson of that id, or add it at the end. Empty Markdown removes it."""

        def change(lines: list[str], section: Section | None, end: str) -> None:
            new = [f"{line}{end}" for line in markdown.rstrip("\n").split("\n") if markdown]
            if section:
                last = min(section.end, len(lines))
                while new and not lines[last - 1].strip():
                    last -= 1
                lines[section.start : last] = new
                return
            if not lines:
                lines += [f"{line}{end}" for line in _OPENING.splitlines()]
            if not lines[-1].endswith(("\r", "\n")):
                lines[-1] += end
            if lines[-1].strip():
                lines.append(end)
            lines += new

        self._change(id, change)

    def raise_to_drop(self, id: str) -> None:
        def change(lines: list[str], section: Section | None, end: str) -> None:
            for key, at in section.fields if section else ():
                if key == "effect":
                    lines[at] = re.sub(r"(?i)rank[\W_]*down", "drop", lines[at])

        self._change(id, change)

    def _change(self, id: str, change: Callable[[list[str], Section | None, str], None]) -> None:
        import filelock

        if self.shared and (self.path.is_symlink() or self.path.parent.is_symlink()):
            raise UserError(f"{self.path} is reached by a link, and a review reads none. Move it.")
        try:
            with filelock.FileLock(private_folder(data_home() / "locks") / "lessons.lock", 30):
                section = next((each for each in self.sections() if each.id == id), None)
                data = self.path.read_bytes() if self.path.exists() else b""
                lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text := decode(data))
                end = re.search(r"\r\n|\r|\n|$", text)
                change(lines, section, (end and end[0]) or "\n")
                bom = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
                self._write(bom + "".join(lines).encode())
        except OSError as error:
            cause = error.strerror or "another revgraph is changing it"
            raise UserError(f"{self.path} cannot be written: {cause}. It is as it was.") from None

    def _write(self, data: bytes) -> None:
        target = self.path.resolve()  # Dotfiles are often links.
        target.parent.mkdir(0o777 if self.shared else 0o700, parents=True, exist_ok=True)
        target.touch()
        rewrite(target, data)
