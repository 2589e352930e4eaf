"""What someone may have meant by a name that does not exist."""

from collections.abc import Iterable


def nearest(word: str, choices: Iterable[str], limit: int = 3, cutoff: int = 60) -> list[str]:
    """The most similar choices first. `cutoff` is the least similarity, out of 100."""
    from rapidfuzz import fuzz, process

    found = process.extract(
        word,
        sorted(choices),
        scorer=fuzz.ratio,
        processor=str.lower,
        limit=limit,
        score_cutoff=cutoff,
    )
    return [choice for choice, _, _ in found]
