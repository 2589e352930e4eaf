"""Zstandard, from any thread."""

import threading

import zstandard


class _Zstandard(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstandard = _Zstandard()


def compress(data: bytes) -> bytes:
    return _zstandard.compress(data)


def decompress(data: bytes) -> bytes:
    return _zstandard.decompress(data)
