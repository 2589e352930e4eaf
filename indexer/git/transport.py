"""Run the git commands that reach a remote: logins, progress, deadlines and failures.

Invariant: nothing prompts, and a token exists only in the environment of git. It is handed
over by a credential helper bound to one server; a header would follow a redirect elsewhere.
"""

import atexit
import os
import queue
import re
import tempfile
import threading
from functools import cached_property
from pathlib import Path

from ..base.errors import UserError
from ..base.events import Event, Listener
from ..base.processes import kill_group
from .address import Address, Login, without_login
from .hosting import hosting
from .process import LIST_SETTINGS, MIRROR, Git, GitProcess, Setting, listed_settings

REMOTE = "revgraph"  # Defined for one command at a time, so no other command can fetch lazily.
SILENCE = 120  # seconds without a sign of progress
_STRANGERS_PATIENCE = 10
_NETWORK = ("credential.", "http.", "url.", "ssh.", "core.sshcommand")

_HELPER = (
    '!f() { if test "$1" = get; then printf "username=%s\\npassword=%s\\n"'
    ' "$REVGRAPH_GIT_USER" "$REVGRAPH_GIT_PASSWORD"; fi; }; f'
)
_NO_PROMPT = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "http:https:ssh:git:file",
}
_PROGRESS = re.compile(rb"(?:remote: )?([A-Z][a-z]+ [a-z]+): +(?:\d+% \((\d+)/(\d+)\)|\d)")
_DENIED = re.compile(
    r"(?i)authentication failed|could not read (username|password)|permission denied \("
    r"|error: 40[13]|repository .*not found|not appear to be a git repo|host key verification"
)
_NOT_OFFERED = re.compile(
    r"not our ref|unadvertised object|couldn't find remote ref|no such remote ref|Cannot obtain"
)


class RemoteError(UserError):
    """The remote could not be reached, or a transfer broke off."""


class AccessDenied(RemoteError):
    """The remote refused our login, or says that there is no such repository."""


class NotOffered(RemoteError):
    """The remote will not send an object that was asked for."""


_running: set[GitProcess] = set()


@atexit.register
def stop_fetches() -> None:
    """Those of every thread. Ctrl-C reaches neither other threads nor git's own session."""
    for child in _running.copy():
        _stop(child)


def _stop(child: GitProcess) -> None:
    if child.returncode is None:
        kill_group(child)


class Transport:
    def __init__(
        self, address: Address, git_dir: Path, clone_settings: list[Setting], listener: Listener
    ) -> None:
        self.address = address
        self.listener = listener
        self.task = f"fetch {address.name}"
        self._git_dir = str(git_dir)
        self._clone_settings = clone_settings
        self._login_refused = False

    @cached_property
    def _git(self) -> Git:
        git = Git.for_user().using(GIT_DIR=self._git_dir, **_NO_PROMPT | {MIRROR: self._git_dir})
        # What the clone adds to the user's way of reaching a remote: in its own config, as a CI
        # job's token, or through an `includeIf` that our mirror does not match.
        added = [setting for setting in self._clone_settings if setting[0].startswith(_NETWORK)]
        for setting in listed_settings(git.run(*LIST_SETTINGS)) if added else ():
            if setting in added:
                added.remove(setting)
        return git.using(
            [
                *added,
                (f"remote.{REMOTE}.url", self.address.url),
                (f"remote.{REMOTE}.promisor", "true"),
                (f"remote.{REMOTE}.partialclonefilter", "blob:none"),
                ("protocol.version", "2"),
                # Unpacking would touch the objects that we borrow from a clone.
                ("fetch.unpackLimit", "1"),
                ("fetch.writeCommitGraph", "false"),
                ("maintenance.auto", "false"),
            ]
        )

    def run(
        self, *args: str, stdin: bytes = b"", negotiate: bool = True, silence: float | None = None
    ) -> bytes:
        """Offer our own login first, and then whatever the user's git would."""
        git = self._git.using([] if negotiate else [("fetch.negotiationAlgorithm", "noop")])
        if self._login and not self._login_refused:
            # The empty value keeps the user's helpers from storing our token.
            helpers = [("credential.helper", "")]
            helpers.append((f"credential.{self.address.server}.helper", _HELPER))
            user, password = self._login
            ours = git.using(helpers, REVGRAPH_GIT_USER=user, REVGRAPH_GIT_PASSWORD=password)
            try:
                return self._run(ours, args, stdin, silence or SILENCE)
            except AccessDenied:
                output = self._run(git, args, stdin, silence or SILENCE)
                self._login_refused = True
                return output
        return self._run(git, args, stdin, silence or SILENCE)

    def run_as_stranger(self, *args: str) -> bytes:
        """With no token, config, helper or .netrc, so it succeeds only where anybody's would."""
        git = Git.isolated(self._git_dir).using(GIT_ALLOW_PROTOCOL="http:https")
        return self._run(git, args, b"", _STRANGERS_PATIENCE)

    @cached_property
    def _login(self) -> Login | None:
        typed = self.address.login
        if typed and typed.password:
            return typed
        credentials = hosting().credentials(self.address.url)
        return Login(*credentials) if credentials else typed

    def _run(self, git: Git, args: tuple[str, ...], stdin: bytes, silence: float) -> bytes:
        with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as output:
            request.write(stdin)
            request.seek(0)
            # In a session of its own, ssh has no terminal to ask on.
            with git.start(
                *args, stdin=request, stdout=output, bufsize=0, start_new_session=True
            ) as child:
                try:
                    _running.add(child)
                    errors = self._follow(child, silence)
                finally:
                    _running.discard(child)
                    _stop(child)
            if child.returncode:
                raise self._failure(child.explain(errors) or "git was stopped")
            output.seek(0)
            return output.read()

    def _follow(self, child: GitProcess, silence: float) -> bytes:
        """Report progress until git ends, and return the rest of what it said."""
        assert child.stderr
        chunks: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        pipe = os.dup(child.stderr.fileno())

        def listen() -> None:
            with open(pipe, "rb", buffering=0) as errors:
                while chunk := errors.read(4096):
                    chunks.put(chunk)
            chunks.put(None)

        threading.Thread(target=listen, daemon=True).start()
        said, rest, quiet, tick = [], b"", 0.0, min(silence, 0.5)
        while True:
            try:
                chunk, quiet = chunks.get(timeout=tick), 0.0
            except queue.Empty:
                quiet += tick
                # A shared ssh connection or a credential cache may keep the pipe open.
                if child.poll() is None:
                    if quiet >= silence:
                        raise self._failure(f"no answer for {silence:g} seconds") from None
                    continue
                chunk = None
            if chunk is None:
                child.wait()
                return b"\n".join([*said, rest])
            *lines, rest = re.split(rb"[\r\n]", rest + chunk)
            for line in lines:
                if step := _PROGRESS.match(line):
                    message = f"{self.address.name}: {step[1].decode().lower()}"
                    self.listener(Event(self.task, message, int(step[2] or 0), int(step[3] or 0)))
                else:
                    said.append(line)

    def _failure(self, detail: str) -> RemoteError:
        url = self.address.url
        kind = AccessDenied if _DENIED.search(detail) else RemoteError
        detail = without_login(detail)
        if self._login:
            detail = detail.replace(self._login.password or self._login.user, "***")
        if _NOT_OFFERED.search(detail):
            return NotOffered(f"{url} did not send what was asked for: {detail}")
        if kind is RemoteError:
            unwritten = re.search(r"No space left|quota|index-pack|write error", detail)
            check = "that the cache's disk has room," if unwritten else "the address"
            return kind(f"Cannot fetch from {url}: {detail}\nCheck {check} and try again.")
        if self.address.scheme == "ssh":
            remedy = f"Check the name, and that `git ls-remote {url}` works without asking you."
        elif self.address.scheme not in ("http", "https"):
            remedy = "Check the path."
        elif self._login:
            remedy = "Check the name, and that your token is valid and may read this repository."
        else:
            sign_in = hosting().sign_in_hint()
            remedy = f"Check the name. For a private repository, {sign_in}, or use its SSH URL."
        return kind(f"{url} does not exist, or you may not read it: {detail}\n{remedy}")
