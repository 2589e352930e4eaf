"""The `workspace` and `links` settings. Only the user can set them: they widen what is seen."""

from typing import Annotated

from msgspec import Meta, Struct


class LinkSettings(Struct, frozen=True):
    workspace: Annotated[
        str | tuple[str, ...],
        Meta(description="Repositories (acme/*, or a list) to index together and see in reviews."),
    ] = ()
    links: Annotated[
        dict[str, str],
        Meta(description="The repository to link for a package that several publish."),
    ] = {}

    @property
    def members(self) -> list[str]:
        listed = (self.workspace,) if isinstance(self.workspace, str) else self.workspace
        return [member.strip() for member in listed if member.strip()]
