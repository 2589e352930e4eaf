"""Open a line of a file in the user's editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from ...indexer.base.errors import UserError

# How an editor is told the line, where that is not `+LINE FILE`.
_ARGUMENTS = {
    **dict.fromkeys(("code", "codium", "cursor"), ("--wait", "--goto", "{file}:{line}")),
    **dict.fromkeys(("subl", "zed"), ("--wait", "{file}:{line}")),
    **dict.fromkeys(("hx", "helix"), ("{file}:{line}",)),
}


def edit(file: Path, line: int) -> None:
    """Returns when the editor ends. Suspend the app around it."""
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    try:
        command = shlex.split(editor)
        forms = _ARGUMENTS.get(Path(command[0]).stem, ("+{line}", "{file}"))
        subprocess.run([*command, *[f.format(file=file.absolute(), line=line) for f in forms]])
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot run {editor}: {error}. Set $VISUAL or $EDITOR.") from None


def view(name: str, content: bytes, line: int) -> None:
    """The same on a read-only copy, for a file that no working tree holds."""
    with tempfile.TemporaryDirectory(prefix="revgraph-") as folder:
        copy = Path(folder, Path(name).name)
        copy.write_bytes(content)
        copy.chmod(0o400)
        edit(copy, line)
