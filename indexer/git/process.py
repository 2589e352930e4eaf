"""Start git.

Invariant: git never prompts, runs no hook, and reaches the network only with the environment
that `remote` builds. Settings travel in the environment, so no value shows in a process list.
"""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ..base.errors import UserError
from ..base.text import decode

DEADLINE = 600  # seconds for a command that needs no network

LEAST_VERSION = "2.31"
LIST_SETTINGS = ("config", "--list", "-z")

Setting = tuple[str, str]

# Without this, Windows would start a git.exe that the current folder holds.
if os.name == "nt":
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"

# Inherited from a hook or a script, these would point git at another repository or change its
# output. GIT_TRACE* and GIT_CURL_VERBOSE could also log a token.
_DROPPED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_ATTR_"),
    *("GIT_LITERAL_", "GIT_GLOB_", "GIT_NOGLOB_", "GIT_ICASE_", "GIT_TRACE", "GIT_CURL_VERBOSE"),
    *("GIT_FLUSH", "GIT_REDIRECT_", "LANGUAGE"),
)
# How git is installed, which even an isolated one must know.
_INSTALLATION = ("GIT_EXEC_PATH", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH")
_ALWAYS = {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1"}
_QUIET = [("core.hooksPath", os.devnull), ("core.fsmonitor", ""), ("gc.auto", "0")]

OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}


MIRROR = "REVGRAPH_MIRROR"  # set for a git that works in a repository of ours
SUSPECT = "suspect"  # a file in a mirror, which asks the next run to check it
_DAMAGE = (
    rb"(?i)corrupt|inflate|packfile|index file|pack-\w+\.|alternate|shallow line|bad config"
    rb"|(bad|invalid|missing|not a) (\w+ )?object|bad ref|(unable to|could not) (read|parse) \S*\b"
    rb"(tree|commit|[0-9a-f]{40})|not a git repository"
)


class NoPerlPatterns(UserError):
    """This git was built without PCRE, so it can search only for fixed text."""


class GitError(UserError):
    """A git command failed. `detail` is what it said, and `output` what it had printed."""

    def __init__(self, command: str, detail: str, output: bytes = b"", status: int = -1) -> None:
        super().__init__(command, detail)
        self.command = command
        self.detail = detail
        self.output = output
        self.status = status

    def __str__(self) -> str:
        return f"git {self.command} failed: {self.detail}"


class GitProcess(subprocess.Popen[bytes]):
    """A running git. Leaving its `with` block ends it."""

    def __init__(self, args: list[str], **options: Any) -> None:
        self.command = args[0]
        self._mirror = options["env"].get(MIRROR)
        pipe = subprocess.PIPE
        try:
            super().__init__(
                ["git", *args], **{"stdin": pipe, "stdout": pipe, "stderr": pipe, **options}
            )
        except (FileNotFoundError, NotADirectoryError):
            if (folder := options["cwd"]) and not os.path.isdir(folder):
                raise GitError(self.command, f"{folder} is gone") from None
            raise UserError(f"git was not found. Install git {LEAST_VERSION} or newer.") from None

    def output(self, stdin: bytes | None = None) -> bytes:
        with self:
            try:
                output, errors = self.communicate(stdin, DEADLINE)
            except subprocess.TimeoutExpired:
                raise GitError(self.command, f"no answer in {DEADLINE} seconds") from None
        if self.returncode:
            detail = self.explain(errors) or f"exit status {self.returncode}"
            raise GitError(self.command, detail, output, self.returncode)
        return output

    def explain(self, errors: bytes) -> str:
        """Its complaint. One that points at a damaged mirror also has the mirror checked."""
        if not self._mirror or not re.search(_DAMAGE, errors):
            return complaint(errors)
        self.suspect()
        return f"{complaint(errors)}. If the cache is damaged, the next run repairs it."

    def suspect(self) -> None:
        if self._mirror:
            with suppress(OSError):
                open(os.path.join(self._mirror, SUSPECT), "wb").close()

    def wait(self, timeout: float | None = None) -> int:
        # Its pipes are closed or it was killed, so it is ending. A timeout would poll for that.
        return super().wait()

    def close(self) -> None:
        self.kill()
        with suppress(BrokenPipeError):
            super().__exit__(None, None, None)
        self.wait()

    def __exit__(self, *exception: Any) -> None:
        self.close()


class Git:
    """Runs git with one environment."""

    def __init__(self, env: Mapping[str, str], cwd: str | None = None) -> None:
        self.env = env
        self.cwd = cwd

    @classmethod
    def for_user(cls, cwd: str | None = None) -> "Git":
        """With the user's own config."""
        env = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED)}
        env.pop("GIT_CONFIG", None)  # Only `git config` obeys it, and then lists nothing else.
        inherited = []
        # A hook gets `git -c` options this way. Left there, they would override our settings.
        if options := env.pop("GIT_CONFIG_PARAMETERS", ""):
            import shlex

            words = shlex.split(re.sub(r"'=(?= |$)", "'", options))  # `-c key` leaves 'key'=
            inherited = [_setting(word, "=") for word in words]
        return cls(env | _ALWAYS, cwd).using([*inherited, *_QUIET])

    @classmethod
    def isolated(cls, git_dir: str) -> "Git":
        """Offline, with no config or attributes but those of the mirror `git_dir`."""
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name in _INSTALLATION
        }
        return cls(env | _ALWAYS | OFFLINE | {MIRROR: git_dir}).using(
            [("core.attributesFile", os.devnull)],
            GIT_DIR=git_dir,
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
            GIT_ATTR_NOSYSTEM="1",
            HOME=git_dir,
            XDG_CONFIG_HOME=git_dir,
        )

    def using(self, settings: Iterable[Setting] = (), /, **variables: str) -> "Git":
        env = {**self.env, **variables}
        for number, (key, value) in enumerate(settings, int(env.get("GIT_CONFIG_COUNT") or 0)):
            env[f"GIT_CONFIG_KEY_{number}"] = key
            env[f"GIT_CONFIG_VALUE_{number}"] = value
            env["GIT_CONFIG_COUNT"] = str(number + 1)
        return Git(env, self.cwd)

    def start(self, *args: str, **options: Any) -> GitProcess:
        return GitProcess(list(args), env=self.env, cwd=self.cwd, **options)

    def run(self, *args: str, stdin: bytes | None = None) -> bytes:
        return self.start(*args).output(stdin)

    def ask(self, *args: str) -> str | None:
        """The text printed by a command whose failure means "there is none"."""
        try:
            return os.fsdecode(self.run(*args)).strip()
        except GitError:
            return None

    def commit_named(self, ref: str) -> str | None:
        # A suffix would become part of the text in `:/text`, which always names a commit.
        peeled = ref if ref.startswith(":/") else f"{ref}^{{commit}}"
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", peeled)


def complaint(errors: bytes) -> str:
    """What git said, without its hints and prefixes."""
    lines = (line.strip() for line in decode(errors).splitlines())
    kept = [line for line in lines if line and not line.startswith(("hint:", "warning:"))]
    return " ".join(line.removeprefix("fatal: ").removeprefix("error: ") for line in kept[-6:])


def listed_settings(output: bytes) -> list[Setting]:
    """What LIST_SETTINGS printed, in order. A key may come several times."""
    return [_setting(os.fsdecode(record), "\n") for record in records(output)]


def _setting(text: str, separator: str) -> Setting:
    key, found, value = text.partition(separator)
    return key, value if found else "true"


def argument(text: str) -> str:
    """Text that must reach git as UTF-8, whatever the locale's encoding."""
    return os.fsdecode(path_bytes(text))


def path_text(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def path_bytes(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def records(output: bytes) -> list[bytes]:
    """The NUL-terminated records of a command run with -z."""
    return output.split(b"\0")[:-1]
