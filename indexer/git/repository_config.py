"""The settings that apply to a repository at one revision."""

from ..base.config import Config
from .repository import Repository, Revision


def repository_config(repository: Repository, revision: Revision, config: Config) -> Config:
    """With the settings that the repository has at this revision."""
    return config.for_repository(repository.name, lambda path: repository.read(revision.tree, path))
