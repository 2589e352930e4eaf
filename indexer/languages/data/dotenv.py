"""The variables that a file such as `.env.example` lists."""

from io import StringIO

from dotenv.parser import parse_stream
from msgspec import msgpack

from ...base.text import decode
from ...data_facts import Key
from ...facts import Packed


def extract(data: bytes) -> Packed:
    """Its facts are a list of Key."""
    keys: list[Key] = []
    for binding in parse_stream(StringIO(decode(data))):
        written = binding.original.string
        blank = written[: len(written) - len(written.lstrip())]
        if name := binding.key or _commented_out(written):
            keys.append(Key(name, binding.original.line + blank.count("\n")))
    return Packed(msgpack.encode(keys), [], [])


def _commented_out(comment: str) -> str:
    """`# DEBUG=1` is how such files list a variable that is optional."""
    name, sign, _ = comment.strip().lstrip("# ").removeprefix("export ").partition("=")
    return name if sign and name.isidentifier() and name.isupper() else ""
