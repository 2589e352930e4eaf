"""Tell from a server's token count that it gave the model only a part of a request.

Invariant: the estimate is below what any tokenizer makes of the text, so a whole request passes.
Only a count that is exactly the size of a context is held against a closer one.
"""

import re

from ..model import Truncated, Usage

# No context is this small. A lower count is a placeholder, or the server reports none.
_SMALLEST_CONTEXT = 256
_SMALLEST_USUAL_CONTEXT = 2048
# Tokenizers first split text about like this, and then split rare pieces further.
_PIECE = re.compile(r"[^\w\n]?[^\W\d]+|\d+| ?[^\w\s]+")
# Some gateways have no tokenizer, and report a quarter of the characters.
_MOST_CHARACTERS_PER_TOKEN = 5
_USUAL_CHARACTERS_PER_TOKEN = 4  # Code has fewer.


def fewest_tokens(text: str) -> int:
    return min(len(_PIECE.findall(text)) * 9 // 10, len(text) // _MOST_CHARACTERS_PER_TOKEN)


def _fills_a_context(tokens: int) -> bool:
    """Contexts come in powers of two, which hardly any whole request meets by chance."""
    return tokens >= _SMALLEST_USUAL_CONTEXT and 1 in (tokens.bit_count(), (tokens + 1).bit_count())


def check_not_truncated(sent: str, usage: Usage) -> None:
    """`sent` is text that the request held, and `usage` is what the server reported for it."""
    if usage.input < _SMALLEST_CONTEXT:
        return
    fewest = fewest_tokens(sent)
    if _fills_a_context(usage.input):
        fewest = max(fewest, len(sent) // _USUAL_CHARACTERS_PER_TOKEN)
    if usage.input < fewest:
        raise Truncated(
            f"the server read only {usage.input:,} tokens of a request that has over {fewest:,}, "
            "so its answer is not used. Start it with a larger context, and set `context_window` "
            "to that size."
        )
