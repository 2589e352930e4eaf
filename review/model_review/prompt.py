"""The text of each request to a model.

Invariant: the system text is the same for every change and lens, and the rest runs from what
changes least to what changes most, so that providers can cache it. All that comes from the change
is fenced. The diff is never cut here.
"""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ...agent.model import ContextOverflow
from ...agent.tools.ledger import Ledger, Read
from ...agent.tools.page import Fitted, clean
from ...graph.impact.summary import summarise
from ...indexer.base.text import one_line
from ...indexer.languages import language_of
from ..findings import LEDGER_SIDE, Evidence, Finding
from ..gathering.context import Passage
from ..gathering.gather import ReviewInput
from ..gathering.lens import GENERAL, Lens
from ..report import SourceName
from ..reporting.wording import place
from ..settings import ReviewSettings
from .diff_chunks import CallerToOpen, DiffChunk, changed_in, head_lines
from .excerpts import Excerpt
from .guide_excerpts import excerpt
from .prompt_blocks import (
    CUT,
    FENCE,
    Room,
    fenced,
    in_language,
    instructions,
    join_blocks,
    share_room,
    truncated,
)
from .sizing import changed_lines

_FRAME = 700  # our own sentences between the blocks
_LEAST_DIFF = 400
_LEAST_GUIDES, _GUIDES_PER_LINE = 2000, 10  # characters, and more for each changed line
_SMALL_ROOM = 14_000  # below it, the full instructions would crowd out the diff
_ABOUT_RELATED = (
    "`related code` has unchanged lines of head that a program picked, without their indentation "
    "and brackets. Most are fine: check whether the change breaks them, or should have edited them."
)

# Each block's greatest share of the room, and its greatest size.
_SHARES = {
    "intent": (0.06, 6000),
    "related repositories": (0.02, 600),
    "brief": (0.04, 3000),
    "other files": (0.03, 3000),
    "impact": (0.08, 4000),
    "callers to open": (0.05, 2000),
    "known findings": (0.05, 3000),
    "earlier findings": (0.04, 3000),
    "left to do": (0.12, 20_000),
    "focus": (0.2, 24_000),
}
_SOURCES: dict[SourceName, float] = {
    "rules": 0.12,
    "guides": 0.05,
    "issues": 0.05,
    "conversation": 0.03,
    "checks": 0.03,
}


class Prompt(NamedTuple):
    system: str
    text: str
    shown: list[Read]  # the source lines in it

    @property
    def size(self) -> int:
        return len(self.system) + len(self.text)


class Prompts:
    """The prompts for one change, within the room of one model."""

    def __init__(
        self, inputs: ReviewInput, settings: ReviewSettings, room: int, lenses: Sequence[Lens] = ()
    ) -> None:
        self._inputs, self._settings, self._room, self._lenses = inputs, settings, room, lenses
        self._tools, self._language = settings.review.tools, in_language(settings.review.language)
        names = ("common", "review") if room >= _SMALL_ROOM else ("short",)
        self._system = self._instructions(*names)
        spare = max(room - len(self._system) - _FRAME, 0)
        shares = _SHARES | {n: (part, settings.context.max_size) for n, part in _SOURCES.items()}
        self._limits = {
            label: min(int(spare * part), most) for label, (part, most) in shares.items()
        }
        if not (settings.context.docs or "conventions" in settings.review.lenses):
            fair = _LEAST_GUIDES + _GUIDES_PER_LINE * changed_lines(inputs.sent)
            self._limits["guides"] = min(self._limits["guides"], fair)
        most = {label: limit + FENCE for label, limit in self._limits.items()}
        first = most["impact"] + most["other files"] + most["callers to open"]
        if inputs.earlier:
            first += most["earlier findings"]
        after_diff = most["known findings"] + max(first, most["left to do"])
        opening = self._opening([diff.path for diff in inputs.diffs], _SOURCES)
        self.diff_room = spare - len(opening) - FENCE - after_diff - len(self._focus(lenses))
        if self.diff_room < _LEAST_DIFF:
            raise ContextOverflow(
                "The model's context is too small for a review. Choose a larger one."
            )

    def with_room(self, room: int) -> "Prompts":
        return Prompts(self._inputs, self._settings, room, self._lenses)

    def cut_passages(self, paths: list[str]) -> list[Passage]:
        """The rules, guides and comments that a pass over these files does not get whole."""
        return [
            passage
            for source in _SOURCES
            for passage, text in self._passages(source, paths)
            if text != _titled(passage, paths)
        ]

    def cuts_focus(self, lenses: Sequence[Lens]) -> bool:
        return sum(len(_lens(lens)) + 2 for lens in lenses) > self._limits["focus"]

    def fitting(self, callers: list[CallerToOpen]) -> list[CallerToOpen]:
        """The callers that fit the prompt. A model need open only those that it is told of."""
        while len(self._callers(callers)) > self._limits["callers to open"]:
            callers = callers[:-1]
        return callers

    def review(
        self,
        chunks: list[DiffChunk],
        callers: list[CallerToOpen],
        related: Fitted,
        lenses: list[Lens],
    ) -> Prompt:
        paths = {path for chunk in chunks for path in (chunk.diff.path, chunk.diff.old_path)}
        sent = Ledger()
        for read in (*related.reads, *(read for chunk in chunks for read in chunk.shown)):
            sent.record(*read)
        impact = self._impact(chunks, related.reads)
        unsent = [each for each in callers if each.required and not sent.covers(*each.around)]
        earlier = [
            each
            for each in self._inputs.earlier
            if any(at.path in paths for at in (each, *each.evidence))
        ]
        task = "Review each file in the `diff` block."
        if related.text:
            task = f"{_ABOUT_RELATED} {task}"
        if earlier:
            task += " Report each earlier finding again if it still holds."
        prompt = self._about(
            chunks,
            self._block("other files", self._other_files(chunks)),
            fenced("related code", related.text),
            impact,
            self._block("callers to open", self._callers(unsent)),
            self._listed("known findings", self._inputs.findings),
            self._listed("earlier findings", earlier),
            self._focus(lenses),
            task,
        )
        return prompt._replace(shown=[*prompt.shown, *related.reads, *self._uses_in(impact)])

    def continuation(
        self,
        chunks: list[DiffChunk],
        excerpts: list[Excerpt],
        lenses: list[Lens],
        found: list[Finding],
        left: list[str],
    ) -> Prompt:
        """`chunks` are the files that must be seen whole again, and `excerpts` the other lines."""
        room = Room(self.diff_room - sum(len(chunk.text) + 2 for chunk in chunks))
        excerpts = [each for each in excerpts if room.take(each.text)]
        paths = [*(chunk.diff.path for chunk in chunks), *(each.span.path for each in excerpts)]
        text = join_blocks(
            self._opening(paths, _SOURCES if chunks else ["rules"]),
            fenced("diff", join_blocks(*(each.text for each in (*chunks, *excerpts)))),
            self._listed("known findings", [*self._inputs.findings, *found]),
            self._block("left to do", "\n".join(left)),
            self._focus(lenses),
            self._instructions("continue"),
            self._language,
        )
        shown = [read for each in (*chunks, *excerpts) for read in each.shown]
        return Prompt(self._system, text, shown)

    def verification(self, findings: list[Finding], excerpts: list[Excerpt]) -> Prompt:
        """The findings go without their ratings, so that the verifier's are its own."""
        system = self._instructions("common", "verify")
        opening = self._opening([finding.path for finding in findings], _sources_for(findings))
        names = {finding.lens for finding in findings} - {GENERAL}
        lenses = [lens for name, lens in self._inputs.lenses.items() if name in names]
        focus = self._focus(lenses, "What the other reviewer was asked to look for")
        spare = self._room - len(system) - len(opening) - len(focus) - _FRAME
        repo = self._inputs.change.repo
        share = max(spare * 2 // 3 // len(findings), _LEAST_DIFF)
        texts = [truncated(_to_verify(n, f, repo), share) for n, f in enumerate(findings, 1)]
        spare -= sum(len(text) + 2 for text in texts)
        shown = _evidence_in(texts, findings, repo)

        room = Room(spare)
        excerpts = [each for each in excerpts if room.take(each.text)]
        shown += [read for each in excerpts for read in each.shown]
        task = "Rule on each finding."
        if self._tools != "none":
            task += " `get_diff` shows the rest."

        text = join_blocks(
            opening,
            fenced("code near the findings", join_blocks(*(each.text for each in excerpts))),
            fenced("findings", "\n\n".join(texts)),
            focus,
            task,
            self._language,
        )
        return Prompt(system, text, shown)

    def survey(self, chunks: list[DiffChunk], offered: Sequence[Lens]) -> Prompt:
        """For a brief and a choice of lenses: the start of each file's diff is enough."""
        paths = [chunk.diff.path for chunk in chunks]
        starts = share_room([chunk.text for chunk in chunks], min(self.diff_room, 40_000))
        lenses = [
            f"- {lens.name}: {lens.front_matter.description or lens.text[:160]}" for lens in offered
        ]
        text = join_blocks(
            self._opening(paths, _SOURCES),
            fenced("diff", join_blocks(*starts)),
            self._impact(chunks),
            truncated("\n".join(["The lenses:", *lenses]), self._limits["focus"]) if lenses else "",
        )
        return Prompt(self._instructions("survey"), text, [])

    @property
    def findings_at_once(self) -> int:
        return min(max(self.diff_room // 3000, 1), 12)

    def _instructions(self, *names: str) -> str:
        return instructions(self._tools, *names)

    def _passages(self, source: SourceName, paths: list[str]) -> list[tuple[Passage, str]]:
        passages = [each for each in self._inputs.context.of(source) if each.applies_to(paths)]
        texts = share_room([_titled(each, paths) for each in passages], self._limits[source])
        return [
            (each, _titled(each, paths, len(text)) if text.endswith(CUT) else text)
            for each, text in zip(passages, texts, strict=True)
        ]

    def _opening(self, paths: list[str], sources: Iterable[SourceName]) -> str:
        texts = {s: join_blocks(*(text for _, text in self._passages(s, paths))) for s in sources}
        rules = texts.pop("rules")
        return join_blocks(
            rules and f"The project's own rules follow. A breach of one is a finding.\n\n{rules}",
            fenced("project guides", texts.pop("guides", "")),
            self._block("related repositories", "\n".join(self._inputs.context.related)),
            self._block("intent", self._inputs.change.intent),
            *(fenced(source, text) for source, text in texts.items()),
            self._block("brief", self._inputs.brief),
        )

    def _focus(self, lenses: Sequence[Lens], title: str = "Your focus") -> str:
        texts = share_room([_lens(lens) for lens in lenses], self._limits["focus"])
        return join_blocks(f"## {title}", *texts) if lenses else ""

    def _about(self, chunks: list[DiffChunk], *after: str) -> Prompt:
        opening = self._opening([chunk.diff.path for chunk in chunks], _SOURCES)
        diff = fenced("diff", "\n\n".join(chunk.text for chunk in chunks))
        shown = [read for chunk in chunks for read in chunk.shown]
        return Prompt(self._system, join_blocks(opening, diff, *after, self._language), shown)

    def _other_files(self, chunks: list[DiffChunk]) -> str:
        """A line for each changed file that these chunks do not hold whole."""
        here = {chunk.diff.path for chunk in chunks}
        whole = {chunk.diff.path for chunk in chunks if self._inputs.is_whole(chunk.diff)}
        rows = []
        for file in self._inputs.files:
            if file.path not in whole:
                elsewhere = (
                    "the rest is for another pass" if file.path in here else "for another pass"
                )
                rows.append(f"{one_line(file.path)} ({file.status}): {file.left_out or elsewhere}")
        return "\n".join(rows)

    def _impact(self, chunks: list[DiffChunk], related: Sequence[Read] = ()) -> str:
        impact = self._inputs.impact
        whole = [chunk.diff for chunk in chunks if self._inputs.is_whole(chunk.diff)]
        paths = {path for diff in whole for path in (diff.path, diff.old_path)}
        parts = [chunk for chunk in chunks if chunk.diff.path not in paths]
        symbols = [each for each in impact.symbols if each.symbol.path in paths]
        symbols += changed_in(parts, self._inputs)
        # Each unconfirmed use goes to the pass that has its symbol, or to all if none has it.
        elsewhere = {each.symbol.symbol for each in impact.symbols}
        elsewhere -= {each.symbol.symbol for each in symbols}
        unconfirmed = [use for use in impact.unconfirmed if use.symbol not in elsewhere]
        here = {chunk.diff.path for chunk in chunks}
        unanalysed = [each for each in impact.unanalysed if each.path in here]
        if not (symbols or unconfirmed or unanalysed):
            return ""
        impact = replace(impact, symbols=symbols, unconfirmed=unconfirmed, unanalysed=unanalysed)
        shown = head_lines(chunks, related)
        summary = summarise(impact, self._limits["impact"], self._inputs.change.repo, shown)
        return self._block("impact", summary)

    def _listed(self, label: str, findings: list[Finding]) -> str:
        return self._block(
            label,
            "\n".join(
                one_line(f"{place(f, self._inputs.change.repo)} {f.title}") for f in findings
            ),
        )

    def _block(self, label: str, text: str) -> str:
        return fenced(label, truncated(clean(text), self._limits[label]))

    def _callers(self, callers: list[CallerToOpen]) -> str:
        rows = []
        for each in callers:
            use, callee = each.use, each.callee
            remark = f" (pass repo={use.repo})" if use.repo != callee.repo else ""
            row = f"{use.path}:{use.line} uses {callee.symbol} of {callee.path}"
            rows.append(one_line(row + remark))
        return "\n".join(rows)

    def _uses_in(self, text: str) -> Iterable[Read]:
        rows, impact = text.split("\n"), self._inputs.impact
        callers = [use for each in impact.symbols for use in each.callers]
        for use in [*callers, *impact.unconfirmed]:
            place, code = f"{use.path}:{use.line}", use.text.strip()
            if code and any(place in row and code in row for row in rows):
                yield Read(use.repo, "head", use.path, use.line, use.line)


def _titled(passage: Passage, paths: list[str], room: int = sys.maxsize) -> str:
    title = f"Rule `{passage.name}`" if passage.source == "rules" else passage.name
    if where := passage.folder or ", ".join(passage.paths):
        title += f" (only for {where})"
    heading, text = f"### {title}\n\n", passage.text
    if passage.source == "guides":
        languages = frozenset(filter(None, map(language_of, paths)))
        text = excerpt(passage.name, text, room - len(heading), passage.asked_for, languages)
        if not text:
            return ""
    return truncated(clean(heading + text), room)


def _lens(lens: Lens) -> str:
    return clean(f"### {lens.name}\n\n{lens.text}")


def _sources_for(findings: list[Finding]) -> list[SourceName]:
    """The context that a verifier needs for these findings."""
    categories = {finding.category for finding in findings}
    sources: list[SourceName] = ["rules"]
    if "conventions" in categories:
        sources.append("guides")
    if "requirements" in categories:
        sources.append("issues")
    return sources


def _evidence_in(texts: list[str], findings: list[Finding], repo: str) -> list[Read]:
    """The lines of evidence that survived the cutting of each finding's text."""
    return [
        Read(e.repo, LEDGER_SIDE[e.side], e.path, e.line, e.line)
        for finding, text in zip(findings, texts, strict=True)
        for e in finding.evidence
        if _cited(e, repo) in text
    ]


def _to_verify(number: int, finding: Finding, repo: str) -> str:
    rule = f", rule `{finding.rule}`" if finding.rule else ""
    rows = [
        f"Finding {number} ({finding.category}{rule}): {finding.title}",
        f"At {place(finding, repo)}: {finding.code}",
        *(f"Also at {place(each, repo)}" for each in finding.also_at),
        finding.why,
        f"Fix: {finding.fix}",
    ]
    edit = []
    if suggestion := finding.suggestion:
        edit = [f"Proposed in place of lines {suggestion.start}-{suggestion.end}:"]
        edit += [f"| {line}" for line in suggestion.new]
    return "\n".join(
        [
            *(clean(one_line(row)) for row in rows),
            *(_cited(each, repo) for each in finding.evidence),
            *edit,
        ]
    )


def _cited(evidence: Evidence, repo: str) -> str:
    return one_line(f"Evidence at {place(evidence, repo)}: {evidence.text}")
