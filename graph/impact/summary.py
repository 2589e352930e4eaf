"""An impact as compact text for a model."""

from .model import Impact


def summarise(impact: Impact, budget: int = 4000) -> str:
    lines = []
    for each in impact.symbols:
        lines.append(f"{each.change}: {each.symbol.symbol} ({each.symbol.address})")
        lines += [f"  {use.path}:{use.line} {use.symbol}: {use.text}" for use in each.callers[:3]]
    text = "\n".join(lines)
    return text if len(text) <= budget else text[:budget].rpartition("\n")[0]
