"""The `publish` and `publishing` settings. No repository can turn publishing on."""

from typing import Annotated

from msgspec import Meta, Struct

from ...indexer.base.config import repository_may_set


class Publishing(Struct, frozen=True):
    progress: Annotated[
        bool, Meta(description="Show in the summary comment how far a review has come.")
    ] = False
    status: Annotated[
        bool, Meta(description="Set a commit status, which a branch rule can require.")
    ] = True
    recheck: Annotated[
        bool, repository_may_set("After a push, find the fixed findings and resolve their threads.")
    ] = True


class PublishSettings(Struct, frozen=True):
    publish: Annotated[
        bool, Meta(description="Post each review of a pull request, as with --publish.")
    ] = False
    publishing: Publishing = Publishing()
