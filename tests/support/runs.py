"""Runs in the history, made by really reviewing the shop with a scripted model."""

from support.reviews import READ, claim, report, review_with, ruling, rulings

MENDED = {"old_lines": "    return percent", "new_lines": "    return percent / 100"}
UNKNOWN_COUNTRY = {
    "line": 9,
    "quote": "percent = table[country]",
    "title": "An unknown country raises KeyError",
    "why": "The table holds two countries.",
    "fix": "Fall back to 0.",
    "category": "error-handling",
    "severity": "P2",
    "old_lines": "    percent = table[country]",
    "new_lines": "    percent = table.get(country, 0)",
}


def two_findings():
    """A script that finds F1, a P1 at line 10, and F2, a P2 at line 9. Both have suggestions."""
    found = report(claim(**MENDED), claim(**UNKNOWN_COUNTRY))
    return [READ, found, READ, rulings(ruling(1, severity="P2"), ruling(2))]


def reviewed(revgraph, repo, *flags):
    """The run's id."""
    run, _ = review_with(revgraph, repo, two_findings(), *flags)
    assert [each["line"] for each in run.json["findings"] if each["suggestion"]] == [10, 9]
    return run.json["run"]
