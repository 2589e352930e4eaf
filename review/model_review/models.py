"""The models of one review.

Invariant: a model's name reaches a provider only from the user's settings. A repository can only
ask for a tier, which counts only if the user has an alias of that name.
"""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple
from weakref import WeakSet

from ...agent.model import Model
from ...agent.providers.base import LONGEST_PROMPT
from ...agent.providers.choose import choose_model
from ...agent.settings import ModelSettings
from ...indexer.base.config import Config
from ..settings import ReviewSettings

STRONG, CHEAP = "strong", "cheap"


class ModelRef(NamedTuple):
    """A model by its name or its tier. With neither, it is the default model."""

    name: str | None = None
    tier: str | None = None


class ReviewModels:
    def __init__(self, config: Config, own_servers: bool) -> None:
        self._config, self._own_servers = config, own_servers
        self._aliases = config.section(ModelSettings).models
        self._made: dict[ModelRef, Model | None] = {}
        self.asked = False  # whether any model was handed out, to be asked
        if owner := _owner.get():
            owner.add(self)
        options = config.section(ReviewSettings).review
        # --provider and --model clear the tier: they mean this model and no other.
        self._pinned = config.flags.get("tier") == ""
        named = () if self._pinned and "review.models" not in config.flags else options.models
        self.reviewers = [ModelRef(name) for name in dict.fromkeys(named)] or [ModelRef()]
        self.verifier = ModelRef(options.verifier) if options.verifier else None
        for choice in filter(None, (*self.reviewers, self.verifier)):
            self._model(choice)  # A mistake in a name shows before any token is spent.

    @property
    def empty(self) -> bool:
        return self._model(self.reviewers[0]) is None

    def tier(self, alias: str) -> ModelRef | None:
        return ModelRef(tier=alias) if alias in self._aliases and not self._pinned else None

    def model(self, choice: ModelRef) -> Model:
        model = self._model(choice)
        assert model, "callers check `empty` first"
        self.asked = True
        return model

    def label(self, choice: ModelRef) -> str:
        return model.name if (model := self._model(choice)) else "no model"

    def room(self, choice: ModelRef) -> int:
        return model.prompt_room() if (model := self._model(choice)) else LONGEST_PROMPT

    def close(self) -> None:
        for model in filter(None, list(self._made.values())):
            model.close()

    def _model(self, choice: ModelRef) -> Model | None:
        if choice not in self._made:
            self._made[choice] = choose_model(self._config, *choice, own_servers=self._own_servers)
        return self._made[choice]


class ModelTracker:
    """The models that some work has opened, so that another thread can stop just those."""

    def __init__(self) -> None:
        self._tracked, self._lock = WeakSet[ReviewModels](), threading.Lock()

    def run(self, work: Callable[[], object]) -> None:
        before = _owner.set(self)
        try:
            work()
        finally:
            _owner.reset(before)

    def add(self, models: ReviewModels) -> None:
        with self._lock:
            self._tracked.add(models)

    def close(self) -> None:
        with self._lock:
            tracked = list(self._tracked)
        for models in tracked:
            models.close()


_owner = ContextVar[ModelTracker | None]("owner", default=None)
