"""Turn one file's bytes into packed facts.

Invariant: the result depends only on the bytes, the language and the extractor's version. Broken
syntax is no error: we keep what parsed and mark the file. This runs in worker processes, because a
grammar can spin or crash.
"""

from .facts import Packed
from .languages import OTHER_FORMATS, format_reader
from .languages.common.source_files import extract_source
from .sources import as_utf8


def extract(language: str, data: bytes) -> Packed:
    """`language` is a key of LANGUAGES or of OTHER_FORMATS."""
    data = as_utf8(data)
    if language in OTHER_FORMATS:
        return format_reader(language).extract(data)
    return extract_source(language, data)
