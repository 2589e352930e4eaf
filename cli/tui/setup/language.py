"""The step that sets the language of reviews and of the app."""

from functools import partial

from ....review.settings import ReviewSettings
from ...i18n import LANGUAGES, N_, _, language_of, set_language
from .step import SetupStep, StepOption


class LanguageStep(SetupStep):
    TITLE = N_("Language")

    def begin(self) -> None:
        self.say(_("Which language should reviews and this app use?"))
        self.work("", lambda: self.config().section(ReviewSettings).review.language, self._show)

    def _show(self, now: str) -> None:
        rows = [
            StepOption(name, partial(self._choose, code, now)) for code, name in LANGUAGES.items()
        ]
        question = _("Which language should reviews be in?")
        other = StepOption(_("Another, for reviews only…"), partial(self.ask, question, self._save))
        if now:
            rows.insert(0, StepOption(_("Keep {name}").format(name=now), partial(self.finish, now)))
        at = 0 if now else list(LANGUAGES).index(language_of(""))
        self.offer([*rows, other, self.skipping()], at)
        self.note(_("The app's Portuguese and Spanish were translated by a model."), "dim")

    def _choose(self, code: str, now: str) -> None:
        if not now and code == language_of("") == "en":  # the default, so nothing to write
            self.finish(LANGUAGES[code])
        else:
            self._save(LANGUAGES[code])

    def _save(self, name: str) -> None:
        def saved() -> str:
            set_language(language_of(name))
            return name

        self.save({"review.language": name}, saved)
