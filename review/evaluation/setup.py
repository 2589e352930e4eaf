"""What identifies one way of reviewing in the results: the tools, the model and a key.

Invariant: the key changes with whatever shapes a model's answer, and with nothing else. So an
evaluation resumes on another port or with more jobs, but not with another prompt.
"""

import json
from pathlib import Path

import msgspec
from msgspec import Struct

from ...agent.providers.choose import targets
from ...agent.settings import ModelSettings, Tuning
from ...indexer.base.config import Config
from ...indexer.base.folders import config_home
from ...indexer.base.text import decode
from ..findings import digest
from ..lessons.file import own_file
from ..lessons.settings import LearningSettings
from ..model_review.models import CHEAP, STRONG
from ..settings import ReviewSettings, ToolLevel

_TUNING = Tuning.__struct_fields__


class Setup(Struct, frozen=True):
    tools: ToolLevel
    model: str  # "" for the graph alone
    key: str

    @classmethod
    def of(cls, config: Config) -> "Setup":
        settings, models = config.section(ReviewSettings), config.section(ModelSettings)
        options = settings.review
        reviewers = options.models or (models.tier if models.tier in models.models else "",)
        tiers = [alias for alias in (STRONG, CHEAP) if alias in models.models]
        others = filter(None, (options.verifier, models.worker, *options.lens_models.values()))
        chains = [targets(models, name) for name in (*reviewers, *tiers, *others)]
        tuned = [
            [each.endpoint_name, each.model, *(getattr(each.endpoint, f) for f in _TUNING)]
            for chain in chains
            for each in chain
        ]
        shaping = [settings, tuned, models.pass_budget, models.review_budget]
        if (learning := config.section(LearningSettings).learning).file or learning.skip:
            file = own_file(config)
            shaping += [learning.skip, file.is_file() and decode(file.read_bytes())]
        firsts = (chain[0] for chain in chains[: len(reviewers)] if chain)
        return cls(
            options.tools,
            " + ".join(each.name for each in firsts),
            digest([json.dumps(msgspec.to_builtins(shaping), sort_keys=True), *_texts()]),
        )


def _texts() -> list[str]:
    """The packaged prompts and lenses, and the user's rules, lenses and repository settings."""
    own = config_home()
    files = [*Path(__file__).parents[1].glob("*/*.md"), *own.rglob("*.md")]
    files += own.glob("repositories/**/*.y*ml")
    return [decode(file.read_bytes()) for file in sorted(files) if file.is_file()]
