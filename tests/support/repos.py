"""Real git repositories for tests, made without the user's git config."""

import os
import re
import subprocess
import tempfile
from functools import cache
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

    def git(self, *args, check=True, stdin=b""):
        """Run git here and return what it printed, stripped."""
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        done = subprocess.run(
            # Upkeep costs a process after each commit, and can outlive the test.
            ["git", "-c", "maintenance.auto=false", *map(str, args)],
            cwd=self.path,
            env=env | _SETTINGS,
            input=stdin,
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
                target.write_bytes(_as_bytes(content))

    def commit(self, files=None, message="Change files"):
        """Write `files`, commit the whole working tree and return the commit."""
        self.write(files or {})
        self.git("add", "--all")
        summary = self.git("-c", "core.abbrev=no", "commit", "--allow-empty", "--message", message)
        return re.search(r" ([0-9a-f]{40,64})\]", summary)[1]

    def commit_at(self, ref, parent, files):
        """Point `ref` at a new commit of `files` on `parent`. The working tree is not touched."""
        stream = f"commit {ref}\nmark :1\ncommitter Test <test@example.com> now\n".encode()
        stream += _data(b"Change files\n") + f"from {parent}\n".encode()
        for name, content in files.items():
            path = _quoted(name)
            if content is None:
                stream += b"D %s\n" % path
            elif isinstance(content, Path):
                stream += b"M 120000 inline %s\n" % path + _data(bytes(content))
            else:
                stream += b"M 100644 inline %s\n" % path + _data(_as_bytes(content))
        stream += b"get-mark :1\n"
        return self.git("fast-import", "--quiet", "--force", "--date-format=now", stdin=stream)

    def clone(self, folder, *options):
        self.git("clone", "--quiet", *options, self.path.as_uri(), folder)
        return TestRepo(folder)


def make_repo(folder, files=None, object_format="sha1"):
    """A repository on branch `main` with `files` in one commit; None leaves it with no commit."""
    repo = TestRepo(folder)
    for name, content in _new_git_folder(object_format).items():
        if content is None:
            (repo.path / name).mkdir(parents=True, exist_ok=True)
        else:
            (repo.path / name).write_bytes(content)
    if files is not None:
        repo.commit(files, "Add the first files")
    return repo


@cache
def _new_git_folder(object_format):
    """What `git init` makes, as {path: bytes, or None for a folder}. Copying it is faster."""
    with tempfile.TemporaryDirectory() as folder:
        options = ("--quiet", "--template=", "-b", "main", f"--object-format={object_format}")
        TestRepo(folder).git("init", *options)
        return {
            path.relative_to(folder): None if path.is_dir() else path.read_bytes()
            for path in sorted(Path(folder).rglob("*"))
        }


def _as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def _quoted(name):
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(name))


def _data(content):
    """In the format of `git fast-import`."""
    return b"data %d\n%s\n" % (len(content), content)
