"""Real git repositories for tests, made without the user's git config."""

import os
import subprocess
from pathlib import Path

_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


class TestRepo:
    __test__ = False

    def __init__(self, path):
        self.path = Path(path)

    def git(self, *args, check=True):
        """Run git here and return what it printed, stripped."""
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        done = subprocess.run(
            # Upkeep costs a process after each commit, and can outlive the test.
            ["git", "-c", "maintenance.auto=false", *map(str, args)],
            cwd=self.path,
            env=env | _SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )
        assert not (check and done.returncode), f"git {args}: {done.stderr.decode()}"
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Write {path: text or bytes} into the working tree; None deletes, a Path links."""
        for name, content in files.items():
            target = self.path / name
            if content is None or target.is_symlink():
                target.unlink()
            if isinstance(content, Path):
                target.unlink(missing_ok=True)
                target.symlink_to(content)
            elif content is not None:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change files"):
        """Write `files`, commit the whole working tree and return the commit."""
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, folder, *options):
        self.git("clone", "--quiet", *options, self.path.as_uri(), folder)
        return TestRepo(folder)


def make_repo(folder, files=None, object_format="sha1"):
    """A repository on branch `main` with `files` in one commit; None leaves it with no commit."""
    repo = TestRepo(folder)
    repo.path.mkdir(parents=True, exist_ok=True)
    repo.git("init", "-q", "--template=", "-b", "main", f"--object-format={object_format}")
    if files is not None:
        repo.commit(files, "Add the first files")
    return repo
