"""A lesson: which findings it matches, and how it is written as Markdown."""

from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from ...indexer.base.patterns import matcher
from ..findings import Finding, titles_alike
from ..reporting.markdown import code, prose

Effect = Literal["drop", "rank down", "look", "link"]
HIDING = ("drop", "rank down")  # the stronger first

_ALIKE = 70  # of 100, between two titles
_matcher = lru_cache(1024)(matcher)


class Lesson(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    effect: Effect
    repository: str = ""  # may hold `*`; "" for any
    project: str = ""  # Repository.project, as two projects may have one name; "" for any
    paths: tuple[str, ...] = ()
    lens: str = ""
    category: str = ""
    rule: str = ""
    like: tuple[str, ...] = ()  # titles, one of which a finding's must resemble
    link: str = ""  # the other repository
    text: str = ""  # Markdown

    def holds_in(self, repo: str, project: str) -> bool:
        named = fnmatchcase(repo.lower(), self.repository.lower() or "*")
        return named and self.project in ("", project)

    def covers(self, path: str) -> bool:
        return not self.paths or _matcher(self.paths, "A lesson")(path)

    def matches(self, finding: "Finding | FindingKind") -> bool:
        return (
            self.lens.lower() in ("", (finding.lens or "").lower())
            and self.rule.lower() in ("", (finding.rule or "").lower())
            and self.category in ("", finding.category)
            and self.covers(finding.path)
            and (not self.like or self._resembles(finding.title))
        )

    def _resembles(self, title: str) -> bool:
        return any(titles_alike(each, title, _ALIKE) for each in self.like)

    def markdown(self) -> str:
        fields = [
            ("id", self.id),
            ("effect", self.effect),
            ("repository", self.repository),
            ("link", self.link),
            ("project", code(self.project) if self.project else ""),
            ("paths", ", ".join(map(code, self.paths))),
            ("lens", self.lens),
            ("category", self.category),
            ("rule", self.rule),
            *(("like", code(each)) for each in self.like),
        ]
        rows = "\n".join(f"- {key}: {' '.join(value.split())}" for key, value in fields if value)
        return "\n\n".join(filter(None, [f"## {prose(self.title)}", rows, self.text])) + "\n"


class FindingKind(NamedTuple):
    """What a lesson looks at in a finding."""

    lens: str | None
    category: str
    rule: str | None
    path: str
    title: str
