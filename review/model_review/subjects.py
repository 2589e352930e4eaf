"""What changed code is about, going by the words in its names. This chooses the lenses."""

import re

from ...indexer.git.diff import FileDiff

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COMMENT = re.compile(r"\s*(#\s|//|/\*|\*\s|--\s)")

# For each lens, a pattern over a line's words, which are in lower case and joined by spaces.
# "token" and "lock" count only in a phrase: a parser has tokens too, and a scroll bar a lock.
_SUBJECTS = {
    "security": (
        r"auth|authenticat\w+|authori[sz]\w+|oauth|jwt|bearer|passwords?|passwd|secrets?"
        r"|credentials?|permissions?|csrf|cors|hmac|(en|de)crypt\w*|saniti[sz]e\w*|api keys?"
        r"|(access|api|refresh|session|reset|client) tokens?|set cookie|inner html|mark safe"
        r"|shell true|popen|pickle loads?|insecure\w*"
    ),
    "concurrency": (
        r"mutex\w*|semaphore|atomic|synchronized|volatile|threading|thread pool|wait group"
        r"|go func|chan|condvar|create task|tokio spawn|lock (acquire|release|guard|unwrap|await)"
        r"|(r|rw|mu|mtx|asyncio|reentrant|unique|lock|defer \w+|with( \w+){0,2}) (un)?lock"
    ),
    "correctness": r"prices?|invoices?|refunds?|payments?|currency|cents|tax rate|discounts?",
}
SUBJECT_NAMES = {"security": "security", "concurrency": "concurrency", "correctness": "money"}
_PATTERNS = {lens: re.compile(rf"\b(?:{words})\b") for lens, words in _SUBJECTS.items()}


def lenses_for(diff: FileDiff) -> list[str]:
    """The lenses whose subject the added or removed code names."""
    lines = (row.text for row in diff.numbered() if row.mark != " ")
    code = (line for line in lines if not _COMMENT.match(line))
    words = "\n".join(" ".join(_WORD.findall(line)) for line in code).lower()
    return [lens for lens, pattern in _PATTERNS.items() if pattern.search(words)]
