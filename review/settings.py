"""The `review` and `context` settings. A repository can name no model and no file on this disk."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from ..indexer.base.config import ADDS_UP, repository_may_set
from .findings import Category

ToolLevel = Literal["none", "files", "graph"]


class RiskCategory(Struct, frozen=True, forbid_unknown_fields=True):
    paths: Annotated[tuple[str, ...], Meta(description="Gitignore patterns.")] = ()
    lens: Annotated[str, Meta(description="The lens that a change there adds.")] = ""
    strong: Annotated[bool, Meta(description="Whether it calls for the `strong` model.")] = False


class ReviewOptions(Struct, frozen=True):
    lenses: Annotated[
        tuple[str, ...], repository_may_set("The lenses that each get a pass.", min_length=1)
    ] = ("general",)
    adapt: Annotated[
        bool, repository_may_set("Let size, risk and fan-in add lenses and raise the model tier.")
    ] = True
    risks: Annotated[
        dict[str, RiskCategory], repository_may_set("Risk categories, over the built-in ones.")
    ] = {}
    skills: Annotated[
        tuple[str, ...], repository_may_set("SKILL.md files of the repository, to run as lenses.")
    ] = ()
    own_skills: Annotated[
        tuple[str, ...], Meta(description="SKILL.md files on your disk, to run as lenses.")
    ] = ()
    choose_lenses: Annotated[
        bool, repository_may_set("Have the `cheap` model add the lenses that suit the change.")
    ] = False
    brief: Annotated[
        bool, repository_may_set("Have the `cheap` model write a brief for the reviewers first.")
    ] = False
    models: Annotated[
        tuple[str, ...], Meta(description="Review with each of these, and merge the findings.")
    ] = ()
    lens_models: Annotated[dict[str, str], Meta(description="A model for each named lens.")] = {}
    verifier: Annotated[str, Meta(description="The model that verifies, of any provider.")] = ""
    tools: Annotated[
        ToolLevel, Meta(description="What the model may use: none, files, or the graph too.")
    ] = "graph"
    verify: Annotated[
        bool, repository_may_set("Have a second, sceptical pass confirm or reject each finding.")
    ] = True
    continuation: Annotated[
        bool, repository_may_set("Run one more pass when the first leaves work undone.")
    ] = True
    incremental: Annotated[
        bool, repository_may_set("After a push, review only what changed and what depends on it.")
    ] = True
    min_confidence: Annotated[
        int, repository_may_set("Findings below this confidence do not count.", ge=0, le=100)
    ] = 60
    categories: Annotated[
        dict[str, Literal["P0", "P1", "P2", "off"]],
        repository_may_set("Categories that are pinned to a severity, or off."),
    ] = {}
    debt: Annotated[
        Literal["list", "count", "off"],
        repository_may_set("Faults that were there before: list them, count them too, or off."),
    ] = "list"
    suggestions: Annotated[
        bool, repository_may_set("Offer checked replacements for the lines of a finding.")
    ] = True
    language: Annotated[
        str, repository_may_set("The language that the model writes in.", max_length=40)
    ] = ""
    ignore: Annotated[
        tuple[str, ...],
        repository_may_set("Files that no model sees, as gitignore patterns. All lists add up."),
        ADDS_UP,
    ] = ()
    slice_size: Annotated[
        int, Meta(description="The most characters of diff that one pass is given.", ge=1000)
    ] = 60_000
    surroundings: Annotated[
        int,
        Meta(
            description="The characters of nearby and related code that a pass gets unasked. "
            "Lines that it must read may take twice as many.",
            ge=0,
        ),
    ] = 8000
    max_slices: Annotated[
        int, Meta(description="The most slices of one change that are reviewed.", ge=1)
    ] = 24
    huge: Annotated[
        int, Meta(description="The changed lines from which one lens and one model review.", ge=1)
    ] = 8000

    def __post_init__(self) -> None:
        known = get_args(Category)
        for name in self.categories.keys() - set(known):
            from ..indexer.base.spelling import nearest

            near = (nearest(name, known, 1, cutoff=0) or known)[0]
            raise ValueError(f"`review.categories` has no `{name}`. The nearest is `{near}`.")


class ContextOptions(Struct, frozen=True):
    rules: Annotated[bool, repository_may_set("Send the rules for the changed paths.")] = True
    guides: Annotated[
        bool, repository_may_set("Send AGENTS.md, CONTRIBUTING.md and the like, and `docs`.")
    ] = True
    docs: Annotated[
        tuple[str, ...], repository_may_set("More guides to send, as gitignore patterns.")
    ] = ()
    conversation: Annotated[
        bool, repository_may_set("Send a pull request's comments, or commit messages.")
    ] = True
    issues: Annotated[bool, repository_may_set("Send the issues that it links.")] = True
    checks: Annotated[bool, repository_may_set("Send its CI checks and failing logs.")] = True
    related: Annotated[bool, Meta(description="Show the model related repositories.")] = True
    packages: Annotated[
        Literal["off", "installed", "download"],
        Meta(description="Let the model read dependencies that are installed, or download them."),
    ] = "installed"
    max_size: Annotated[
        int, Meta(description="The most characters that one source sends.", ge=500)
    ] = 12_000


class ReviewSettings(Struct, frozen=True):
    review: ReviewOptions = ReviewOptions()
    context: ContextOptions = ContextOptions()
