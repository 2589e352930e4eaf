"""Lenses: what a pass looks for. A later layer's lens replaces an earlier one of its name."""

import posixpath
from functools import cache
from pathlib import Path

from msgspec import Struct, field

from ...agent.redact import redact
from ...indexer.base.config_nodes import ConfigError
from ...indexer.base.folders import expanded
from ...indexer.base.spelling import nearest
from ..documents import DocumentStore, MarkdownFile, check_patterns, is_skill
from ..findings import Category
from ..settings import ReviewOptions

GENERAL = "general"


class LensFrontMatter(Struct, frozen=True):
    description: str = ""
    category: Category | None = None  # in a shared pass, findings of it are put down to this lens
    blocking: bool = True
    paths: tuple[str, ...] = ()
    tier: str = ""


class Lens(Struct, frozen=True):
    name: str
    origin: str
    text: str
    front_matter: LensFrontMatter = field(default=LensFrontMatter(), name="head")  # its JSON name
    skill: bool = False  # named in the settings, and so always run


def load_lenses(store: DocumentStore, options: ReviewOptions) -> dict[str, Lens]:
    lenses = list(_built_in_lenses())
    lenses += [_lens(document) for _, layer in store.layers("lenses") for document in layer]
    for path in options.skills:
        path = posixpath.normpath(path.replace("\\", "/"))
        lenses.append(_skill(store.in_tree(_skill_file(path)), named=True))
    for path in options.own_skills:
        lenses.append(_skill(MarkdownFile.on_disk(expanded(_skill_file(path))), named=True))
    found = {lens.name: lens for lens in lenses}
    asked = {
        "review.lenses": options.lenses,
        "review.lens_models": options.lens_models,
        "review.risks": [risk.lens for risk in options.risks.values() if risk.lens],
    }
    for key, names in asked.items():
        for name in names:
            if name not in found:
                near = (nearest(name, found, 1, cutoff=0) or [GENERAL])[0]
                raise ConfigError(
                    f"`{key}`: there is no lens `{name}`. The nearest is `{near}`; "
                    "`revgraph rules` lists them all."
                )
    return found


@cache
def _built_in_lenses() -> tuple[Lens, ...]:
    packaged = sorted((Path(__file__).parents[1] / "lenses").glob("*.md"))
    return tuple(_lens(MarkdownFile.on_disk(path, "built in")) for path in packaged)


def _lens(document: MarkdownFile) -> Lens:
    if is_skill(document.origin):
        return _skill(document, named=False)
    front_matter, text = document.parsed(LensFrontMatter)
    if not text:
        raise ConfigError(f"{document.origin} is an empty lens. Write what to look for.")
    check_patterns(front_matter.paths, document.origin)
    return Lens(document.name, document.origin, redact(text), front_matter)


def _skill(document: MarkdownFile, named: bool) -> Lens:
    """Its front matter is for another program, and nothing that it refers to is loaded."""
    return Lens(document.name, document.origin, redact(document.parts()[1]), skill=named)


def _skill_file(path: str) -> str:
    return path if path.lower().endswith(".md") else f"{path.rstrip('/')}/SKILL.md"
