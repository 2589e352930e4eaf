"""The text of each request to a model.

Invariant: the system text is the same for every change. All that comes from the change stands
in a block whose fence holds a hash of its content, so no content can close its own fence. The
diff is never cut here; any other block says so when it is.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..agent.ledger import Read
from ..agent.model import Overflow
from ..agent.tools.diff_text import LEGEND
from ..agent.tools.page import clean
from ..graph.impact.summary import summarise
from ..indexer.base.text import one_line
from .findings import LEDGER_SIDE, Evidence, Finding
from .gather import Dossier
from .pieces import Caller, Piece

_CUT = "\n[cut: there is no room for more]"
_FENCE = 90  # characters that a fence and its label take, at most
_FRAME = 600  # our own sentences between the blocks
_LEAST_DIFF = 400
_SMALL_ROOM = 12_000  # below it, the full instructions would crowd out the diff

# Each block's greatest share of the room, and its greatest size.
_SHARES = {
    "rules": (0.15, 12_000),
    "intent": (0.08, 6000),
    "other files": (0.03, 3000),
    "impact": (0.08, 4000),
    "callers to open": (0.05, 2000),
    "known findings": (0.05, 3000),
    "left to do": (0.12, 5000),
}


class Prompt(NamedTuple):
    system: str
    text: str
    shown: list[Read]  # the source lines in it


class Prompts:
    """The prompts for one change and lens, within the room of one model."""

    def __init__(self, dossier: Dossier, lens: str, room: int) -> None:
        self._dossier, self._room = dossier, room
        names = ("common", "review") if room >= _SMALL_ROOM else ("brief",)
        self._system = "\n".join([*map(_text, names), "## Your focus\n", lens])
        spare = room - len(self._system) - _FRAME
        self._limits = {
            label: min(int(spare * share), most) for label, (share, most) in _SHARES.items()
        }
        self.rules_cut = len(dossier.rules) > self._limits["rules"]
        rules = _within(dossier.rules, self._limits["rules"])
        change = dossier.change
        intent = f"{change.title}\n\n{change.pull.description if change.pull else ''}".strip()
        self._opening = _joined(
            rules and f"The project's own rules follow. A breach of one is a finding.\n\n{rules}",
            self._block("intent", intent),
        )
        most = {label: limit + _FENCE for label, limit in self._limits.items()}
        first = most["impact"] + most["other files"] + most["callers to open"]
        after_diff = most["known findings"] + max(first, most["left to do"])
        self.diff_room = spare - len(self._opening) - _FENCE - after_diff
        if self.diff_room < _LEAST_DIFF:
            raise Overflow("The model's context is too small for a review. Choose a larger one.")

    def fitting(self, callers: list[Caller]) -> list[Caller]:
        """A model answers only for the callers that it was told to open."""
        while len(_callers(callers)) > self._limits["callers to open"]:
            callers = callers[:-1]
        return callers

    def review(self, pieces: list[Piece], callers: list[Caller]) -> Prompt:
        here = {piece.diff.path for piece in pieces}
        whole = {piece.diff.path for piece in pieces if piece.diff in self._dossier.diffs}
        others = "\n".join(
            f"{one_line(file.path)} ({file.status}): "
            + (file.left_out or f"{'the rest is ' * (file.path in here)}for another pass")
            for file in self._dossier.files
            if file.path not in whole
        )
        paths = here | {piece.diff.old_path for piece in pieces}
        symbols = [each for each in self._dossier.impact.symbols if each.symbol.path in paths]
        impact = summarise(replace(self._dossier.impact, symbols=symbols), self._limits["impact"])
        impact = self._block("impact", impact)
        prompt = self._about(
            pieces,
            self._block("other files", others),
            impact,
            self._block("callers to open", _callers(callers)),
            self._known([]),
            "Review each file in the `diff` block.",
        )
        return prompt._replace(shown=[*prompt.shown, *self._uses_in(impact)])

    def continuation(self, pieces: list[Piece], found: list[Finding], left: list[str]) -> Prompt:
        """Up to the end of the diff it equals the first prompt, which a provider has cached."""
        todo = self._block("left to do", "\n".join(left))
        return self._about(pieces, self._known(found), todo, _text("continue"))

    def verification(self, claims: list[Finding], hunks: list[Piece]) -> Prompt:
        """The claims go without their ratings, so that the verifier's are its own."""
        system = "\n".join([_text("common"), _text("verify")])
        spare = self._room - len(system) - len(self._opening) - _FRAME
        each = spare * 2 // 3 // len(claims)
        texts = [_within(_claim(n, claim), each) for n, claim in enumerate(claims, 1)]
        spare -= sum(len(text) + 2 for text in texts)
        shown = [
            Read(e.repo, LEDGER_SIDE[e.side], e.path, e.line, e.line)
            for claim, text in zip(claims, texts, strict=True)
            for e in claim.evidence
            if _cited(e) in text
        ]
        diffs = []
        for hunk in hunks:
            if len(hunk.text) + 2 <= spare:
                spare -= len(hunk.text) + 2
                diffs.append(hunk.text)
                shown += hunk.shown
        text = _joined(
            self._opening,
            fenced("diff near the claims", "\n\n".join(diffs)),
            fenced("claims", "\n\n".join(texts)),
            "Rule on each claim. `get_diff` shows the rest of the change.",
        )
        return Prompt(system, text, shown)

    @property
    def claims_at_once(self) -> int:
        return min(max(self.diff_room // 3000, 1), 6)

    def _about(self, pieces: list[Piece], *after: str) -> Prompt:
        diff = fenced("diff", "\n\n".join(piece.text for piece in pieces))
        shown = [read for piece in pieces for read in piece.shown]
        return Prompt(self._system, _joined(self._opening, diff, *after), shown)

    def _known(self, found: list[Finding]) -> str:
        rows = (f"{f.path}:{f.line} {f.title}" for f in (*self._dossier.findings, *found))
        return self._block("known findings", "\n".join(map(one_line, rows)))

    def _block(self, label: str, text: str) -> str:
        return fenced(label, _within(clean(text), self._limits[label]))

    def _uses_in(self, text: str) -> Iterable[Read]:
        rows = text.split("\n")
        for use in (use for each in self._dossier.impact.symbols for use in each.callers):
            place, code = f"{use.path}:{use.line}", use.text.strip()
            if code and any(place in row and code in row for row in rows):
                yield Read(use.repo, "head", use.path, use.line, use.line)


def fenced(label: str, text: str) -> str:
    if not text:
        return ""
    key = hashlib.sha256(text.encode()).hexdigest()[:16]
    return f'<data-{key} holds="{label}">\n{text}\n</data-{key}>'


def packaged(folder: str, name: str) -> str:
    return (Path(__file__).parent / folder / f"{name}.md").read_text("utf-8")


def _text(name: str) -> str:
    return packaged("prompts", name).replace("{legend}", LEGEND)


def _joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _within(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - len(_CUT), 0)] + _CUT


def _callers(callers: list[Caller]) -> str:
    return "\n".join(
        one_line(f"{each.use.path}:{each.use.line} uses {each.callee}") for each in callers
    )


def _claim(number: int, claim: Finding) -> str:
    rows = [
        f"Claim {number}: {claim.title}",
        f"At {claim.path}:{claim.line} ({claim.side}): {claim.code}",
        claim.why,
    ]
    return "\n".join([*(clean(one_line(row)) for row in rows), *map(_cited, claim.evidence)])


def _cited(evidence: Evidence) -> str:
    place = f"{evidence.path}:{evidence.line} ({evidence.side}, in {evidence.repo})"
    return one_line(f"Evidence at {place}: {evidence.text}")
