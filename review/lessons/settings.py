"""The `learning` settings. No repository can set them."""

from typing import Annotated

from msgspec import Meta, Struct


class Learning(Struct, frozen=True):
    bots: Annotated[
        tuple[str, ...], Meta(description="The logins of review bots whose threads can be misses.")
    ] = ()
    file: Annotated[
        str, Meta(description="Your lessons file, if not lessons.md in the config folder.")
    ] = ""
    skip: Annotated[
        tuple[str, ...], Meta(description="The ids of lessons that are not applied.")
    ] = ()
    replies: Annotated[
        bool, Meta(description="Have the watch answer questions in revgraph's threads.")
    ] = False
    max_replies: Annotated[int, Meta(description="The most answers in one thread.", ge=1)] = 3

    def lists(self, login: str) -> bool:
        """GitHub adds `[bot]` to an app's login in some answers, and not in others."""
        names = [each.strip().lower().removesuffix("[bot]").lstrip("@") for each in self.bots]
        return login.lower().removesuffix("[bot]") in names


class LearningSettings(Struct, frozen=True):
    learning: Learning = Learning()
