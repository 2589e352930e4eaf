"""The `review` settings. A repository may set those that cannot raise what a review costs much."""

from typing import Annotated

from msgspec import Meta, Struct

from ..indexer.base.config import repository_may_set


class Options(Struct, frozen=True):
    verify: Annotated[
        bool, repository_may_set("Have a second, sceptical pass confirm or reject each finding.")
    ] = True
    continuation: Annotated[
        bool, repository_may_set("Run one more pass when the first leaves work undone.")
    ] = True
    ignore: Annotated[
        tuple[str, ...],
        repository_may_set("Files that are listed but not sent, as gitignore patterns."),
    ] = ()
    slice_size: Annotated[
        int, Meta(description="The most characters of diff that one pass is given.", ge=1000)
    ] = 60_000
    max_slices: Annotated[
        int, Meta(description="The most slices of one change that are reviewed.", ge=1)
    ] = 24


class ReviewSettings(Struct, frozen=True):
    review: Options = Options()
