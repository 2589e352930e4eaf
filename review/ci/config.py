"""The config of a CI job.

Invariant: nothing is read from the workspace. The config, which chooses the model, comes from the
default branch, which a pull request cannot change.
"""

import posixpath
import tempfile
from contextlib import chdir
from pathlib import Path

from ...agent.model import NotInstalled, NotLoggedIn
from ...agent.providers.choose import connect, targets
from ...agent.settings import ModelSettings
from ...indexer.base.config import Config
from ...indexer.base.config_nodes import ConfigError
from ...indexer.base.errors import UserError
from ...indexer.base.events import Listener
from ...indexer.git.repository import Repository
from ..forge.model import Forge


def default_branch_config(forge: Forge, path: str, base: Config, listener: Listener) -> Config:
    """Load the file at `path` as the user's config. `base` supplies the settings' declarations."""
    path = posixpath.normpath(path.strip()).lstrip("/")
    with Repository.open(forge.url, listener) as repository:
        tree = repository.revision(repository.default_branch(), fetch=True).tree
        data = None if path.startswith("..") else repository.read(tree, path)
    if data is None:
        raise ConfigError(
            f"The default branch of {forge.repo} has no {path}. Check the path, or merge "
            "that file first: a pull request's own copy is never read."
        )
    # Under its own name, so that a message about one of its lines points at the right file.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(data)
        return Config.load(Path(path), base.sections)


def lacks_key(config: Config) -> bool:
    """Whether a model is configured, and none can be asked for want of a key or a login."""
    found = targets(config.section(ModelSettings))
    for target in found:
        try:
            connect(target).check()
        except (NotLoggedIn, NotInstalled):
            continue
        except UserError:  # Any other fault fails the review, and says so there.
            pass
        return False
    return bool(found)
