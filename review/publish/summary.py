"""The summary comment: the verdict, what the change does, its findings and what it reaches.

Invariant: whatever makes the review less than whole stands in the open. The rest is folded, and is
the first to be cut. A fold's title is HTML, so it holds only our own words.
"""

import re
from collections.abc import Sequence

from ...graph.queries.gaps import unread_notes
from ...indexer.base.text import some_of
from ..findings import Evidence, Finding
from ..report import Review
from ..reporting import markdown, wording
from ..reporting.markdown import code, prose
from .text import FindingGroups, NumberedFinding, Permalinks, explained, fitted, headline

_LISTED_ROUTES, _LISTED_PLACES, _LISTED_SYMBOLS = 6, 3, 3
_DRAWN_SYMBOLS, _DRAWN_USERS = 4, 3
_FOLD_BYTES = 200  # for the tags and the title


def summary(review: Review, groups: FindingGroups, links: Permalinks, room: int) -> str:
    """`room` is in bytes."""
    footer = _footer(review, links)
    room -= len(footer.encode()) + 2
    shown = [
        f"## {prose(headline(review, groups))}",
        *(f"> {prose(_without_addresses(problem))}" for problem in review.problems),
        *(f"> {prose(note)}" for note in unread_notes(review.unread)),
        prose(review.summary),
        *_listed("Findings", [*groups.inline, *groups.summary_only], links),
        *_listed("Still open", groups.earlier, links),
        *markdown.section("What it reaches", _reached(review, links)),
    ]
    text = fitted(shown, room)
    for title, blocks in _folds(review, groups, links):
        left = room - len(text.encode()) - _FOLD_BYTES
        if any(blocks) and left > _FOLD_BYTES:
            text += (
                f"\n\n<details><summary>{title}</summary>\n\n{fitted(blocks, left)}\n\n</details>"
            )
    return f"{text}\n\n{footer}"


def _footer(review: Review, links: Permalinks) -> str:
    read = wording.what_was_read(review)
    return (
        f"<sub>Automated review of {links.commit()} by revgraph "
        f"({prose(wording.files_and_lines(review))}). {read} It can be wrong.</sub>"
    )


def _folds(review: Review, groups: FindingGroups, links: Permalinks) -> list[tuple[str, list[str]]]:
    in_full = []
    for each in sorted(groups.summary_only, key=_by_severity):
        in_full.append(f"#### F{each.number} · {prose(each.finding.title)}")
        in_full += explained(each, groups, links, one_click=False)
    unthreaded = some_of([f"F{e.number}" for e in sorted(groups.summary_only, key=_by_severity)], 8)
    settled = {"Fixed": groups.fixed, "Resolved by a person": groups.dismissed}
    counts = [f"{len(found)} {title.lower()}" for title, found in settled.items() if found]
    lists = [block for title, found in settled.items() for block in _listed(title, found, links)]
    doubts = markdown.doubts(review, links.place)
    return [
        (f"Details of {unthreaded}", in_full),
        (f"Earlier findings: {', '.join(counts)}", lists),
        (_contents(doubts), doubts),
        ("Files, impact and coverage", _background(review, links)),
    ]


def _contents(blocks: list[str]) -> str:
    """The headings among these blocks, as one title."""
    titles = [each.removeprefix("### ") for each in blocks if each.startswith("### ")]
    return ", ".join(titles).capitalize()


def _background(review: Review, links: Permalinks) -> list[str]:
    gaps = [f"{code(at)} {prose(_without_addresses(why))}" for at, why in wording.gaps(review)]
    return [
        *markdown.file_table(review),
        *markdown.claims(review, links.place),
        *markdown.impact(review),
        _diagram(review),
        *markdown.section("Not read", gaps),
        *markdown.section("Dropped", [wording.dropped(review)]),
    ]


def _listed(title: str, findings: list[NumberedFinding], links: Permalinks) -> list[str]:
    rows = []
    for each in sorted(findings, key=_by_severity):
        finding = each.finding
        places = _some(links.of(each), [finding, *finding.also_at])
        rows.append(f"**F{each.number}** · {finding.severity} · {prose(finding.title)} · {places}")
    return markdown.section(title, rows)


def _reached(review: Review, links: Permalinks) -> list[str]:
    reach, home = review.reach, review.change.repo
    routes = [
        links.link(each.label, each.handler.path, each.handler.line)
        for each in reach.routes[:_LISTED_ROUTES]
    ]
    by_repo: dict[str, list[Evidence]] = {}
    for each in reach.users:
        by_repo.setdefault(each.repo, []).append(each)
    rows = []
    if routes:
        title = "Routes" if reach.complete else "Routes, among others"
        rows.append(f"**{title}:** {_joined(routes, len(reach.routes))}")
    if clients := by_repo.pop(home, []):
        rows.append(f"**Callers of those routes:** {_some(links, clients)}")
    if others := [place for places in by_repo.values() for place in places[:1]]:
        shown = [links.place(each) for each in others[:_LISTED_ROUTES]]
        total = sum(map(len, by_repo.values()))
        rows.append(f"**Other repositories:** {_joined(shown, total)}")
    return [*rows, *_callers(review, links)]


def _callers(review: Review, links: Permalinks) -> list[str]:
    """Of the most used symbols, without the places that the rows above have."""
    listed = {(each.repo, each.path, each.line) for each in review.reach.users}
    rows = []
    for changed in wording.listed_symbols(review)[0]:
        uses = [use for use in changed.callers if (use.repo, use.path, use.line) not in listed]
        places = [Evidence(use.repo, use.path, use.line, "new", "") for use in uses]
        if shown := [links.place(each) for each in places[:_LISTED_PLACES]]:
            total = changed.total_callers - (len(changed.callers) - len(uses))
            rows.append(f"**Uses of** {code(changed.symbol.symbol)}: {_joined(shown, total)}")
    return rows[:_LISTED_SYMBOLS]


def _some(links: Permalinks, places: Sequence[Finding | Evidence]) -> str:
    return _joined([links.place(each) for each in places[:_LISTED_PLACES]], len(places))


def _joined(shown: list[str], total: int) -> str:
    more = f" and {total - len(shown):,} more" if total > len(shown) else ""
    return ", ".join(shown) + more


def _by_severity(each: NumberedFinding) -> tuple[str, int]:
    return each.finding.severity, each.number


def _without_addresses(text: str) -> str:
    """A provider's error names the user's own servers."""
    return re.sub(r"\w+://\S*[^\s.,:;)]", "its address", text)


def _diagram(review: Review) -> str:
    """Files that use the changed symbols. One arrow says no more than the list does."""
    names: dict[str, str] = {}

    def node(label: str) -> str:
        name = names.setdefault(label, f"n{len(names)}")
        return f'{name}["{re.sub(r"[^A-Za-z0-9_./ -]", "_", label)[-60:]}"]'

    arrows = []
    used = [each for each in wording.listed_symbols(review)[0] if each.callers]
    for changed in used[:_DRAWN_SYMBOLS]:
        users = (u.path if u.repo == review.change.repo else u.repo for u in changed.callers)
        for user in list(dict.fromkeys(users))[:_DRAWN_USERS]:
            arrows.append(f"  {node(user)} --> {node(changed.symbol.symbol)}")
    return "\n".join(["```mermaid", "flowchart LR", *arrows, "```"]) if len(arrows) > 1 else ""
