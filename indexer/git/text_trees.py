"""Scratch trees in which notebooks, and files that are not UTF-8, hold their text.

Git searches bytes, so it is given such a tree. Finding those files means reading every blob. The
mirror therefore remembers them for the last tree, and only what differs from it is read again.
"""

import os
from contextlib import suppress

from msgspec import DecodeError, Struct, msgpack

from ..file_kinds import may_declare_encoding
from ..sources import HEAD_BYTES, as_text, needs_conversion
from .blobs import stream_heads
from .mirror import FILE, Mirror, TreeEntry, read_if_there, write_whole
from .process import path_bytes

_RECORD = "texts-2"  # the number changes with what `as_text` makes of a file


class _Texts(Struct, array_like=True):
    tree: str
    blobs: dict[bytes, bytes]  # a file's path -> the oid of its text


def text_tree(mirror: Mirror, tree: str) -> str:
    """`tree` itself if all its files are their own text."""
    last = _last_texts(mirror)
    if last and last.tree == tree:
        blobs = last.blobs
    else:
        changes = mirror.changed_entries(last.tree, tree) if last else None
        blobs = last.blobs if last and changes is not None else {}
        if _convert(mirror, mirror.entries(tree) if changes is None else changes, blobs):
            write_whole(mirror.path / _RECORD, msgpack.encode(_Texts(tree, blobs)))
    return mirror.edited(tree, {path: (FILE, oid) for path, oid in blobs.items()})


def _last_texts(mirror: Mirror) -> _Texts | None:
    with suppress(DecodeError, OSError):
        texts = msgpack.decode(read_if_there(mirror.path / _RECORD), type=_Texts)
        for oid in map(bytes.hex, texts.blobs.values()):
            os.utime(mirror.edits / oid[:2] / oid[2:])  # Unused edits are pruned.
        return texts
    return None


def _convert(mirror: Mirror, entries: list[TreeEntry], blobs: dict[bytes, bytes]) -> bool:
    """Bring `blobs` up to date with these entries. Returns whether all could be read."""
    for entry in entries if blobs else ():
        blobs.pop(path_bytes(entry.path), None)
    files = [entry for entry in entries if entry.is_file and may_declare_encoding(entry.path)]
    heads = stream_heads(str(mirror.path), [file.oid for file in files], HEAD_BYTES)
    is_whole = True
    for file, head in zip(files, heads, strict=True):
        if head is None:
            is_whole = False
        elif needs_conversion(file.path, head):
            data = mirror.objects.read(file.oid)
            if (text := as_text(file.path, data)) != data:
                blobs[path_bytes(file.path)] = mirror.write(b"blob", text)
    return is_whole
