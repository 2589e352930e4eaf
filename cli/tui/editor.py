"""Open a line of a file in the user's editor."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from ...indexer.base.errors import UserError

# How an editor is told the line, where that is not `+LINE FILE`.
_ARGUMENTS = {
    **dict.fromkeys(("code", "codium", "cursor"), ("--wait", "--goto", "{file}:{line}")),
    **dict.fromkeys(("subl", "zed"), ("--wait", "{file}:{line}")),
    **dict.fromkeys(("hx", "helix"), ("{file}:{line}",)),
    "notepad": ("{file}",),
}
_USUAL = "notepad" if os.name == "nt" else "vi"


def edit(file: Path, line: int) -> None:
    """Returns when the editor ends. Suspend the app around it."""
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or _USUAL
    try:
        name, *options = shlex.split(editor.replace("\\", "\\\\") if os.name == "nt" else editor)
        program, file = shutil.which(name) or name, file.absolute()
        if program.lower().endswith((".cmd", ".bat")) and re.search("[&^%!]", str(file)):
            raise UserError(f"{name} is a batch file, and would run part of the path {file}.")
        forms = _ARGUMENTS.get(Path(name).stem.lower(), ("+{line}", "{file}"))
        subprocess.run([program, *options, *[each.format(file=file, line=line) for each in forms]])
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot run {editor}: {error}. Set $VISUAL or $EDITOR.") from None


def view(name: str, content: bytes, line: int) -> None:
    """The same on a read-only copy, for a file that no working tree holds."""
    with tempfile.TemporaryDirectory(prefix="revgraph-") as folder:
        copy = Path(folder, Path(name).name)
        copy.write_bytes(content)
        copy.chmod(0o400)
        edit(copy, line)
