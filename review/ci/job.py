"""What a runner tells a job, and the files through which the job answers.

Invariant: nothing is read from the workspace. The config, which chooses the model, comes from the
default branch, which a pull request cannot change.
"""

import os
import posixpath
import tempfile
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path

from ...agent.model import NotInstalled, NotLoggedIn
from ...agent.providers.choose import connect, targets
from ...agent.settings import ModelSettings
from ...indexer.base.config import Config, ConfigError
from ...indexer.base.errors import UsageError, UserError
from ...indexer.base.events import Listener
from ...indexer.git.address import github_server, parse_url
from ...indexer.git.repository import Repository
from ..forge.registry import open_forge

_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary over 1 MiB whole


class Job:
    def __init__(self) -> None:
        self.page = f"{github_server()}/{_variable('GITHUB_REPOSITORY')}"
        if not (address := parse_url(f"{self.page}.git")):
            raise UsageError("GITHUB_SERVER_URL is not a URL. Correct it.")
        self.forge = open_forge(address)

    def event(self) -> tuple[str, bytes]:
        return _variable("GITHUB_EVENT_NAME"), Path(_variable("GITHUB_EVENT_PATH")).read_bytes()

    def config(self, path: str, sections_of: Config, listener: Listener) -> Config:
        path = posixpath.normpath(path.strip()).lstrip("/")
        with Repository.open(self.forge.url, listener) as repository:
            tree = repository.revision(repository.default_branch(), fetch=True).tree
            data = None if path.startswith("..") else repository.read(tree, path)
        if data is None:
            raise ConfigError(
                f"The default branch of {self.forge.repo} has no {path}. Check the path, or merge "
                "that file first: a pull request's own copy is never read."
            )
        # Under its own name, so that a message about one of its lines points at the right file.
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(data)
            return Config.load(Path(path), sections_of.sections)

    def summarise(self, markdown: str) -> None:
        data = markdown.encode(errors="backslashreplace")
        if len(data) > _SUMMARY_BYTES:
            data = data[:_SUMMARY_BYTES].rpartition(b"\n### ")[0]
            data += b"\n\n**The summary is cut here. The job's log has the whole review.**\n"
        _append("GITHUB_STEP_SUMMARY", data)

    def output(self, values: Mapping[str, object]) -> None:
        lines = (f"{name}={'' if value is None else value}\n" for name, value in values.items())
        _append("GITHUB_OUTPUT", "".join(lines).encode())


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


def _variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise UsageError(
            f"{name} is not set. `revgraph ci` is for GitHub and Gitea Actions; "
            "elsewhere, run `revgraph review PR --publish`."
        )
    return value


def _append(variable: str, data: bytes) -> None:
    if file := os.environ.get(variable):
        with open(file, "ab") as stream:
            stream.write(data)
