"""Settings, rules and prompts as styled lines, for their commands and the app."""

import json
import textwrap
from collections.abc import Iterator, Sequence

from ...indexer.base.text import one_line, plural
from ...review.preview import EffectiveSetting, Preview, Rulebook
from ...review.reporting import wording
from ..i18n import _
from ..output import Part

_CHARACTERS_A_TOKEN = 4


def setting_lines(settings: list[EffectiveSetting]) -> Iterator[Sequence[Part]]:
    width = max((len(each.key) for each in settings), default=0)
    for each in settings:
        value = json.dumps(each.value, ensure_ascii=False)
        source = (
            (_("default"), "dim") if each.source == "default" else (one_line(each.source), "cyan")
        )
        yield [f"  {each.key:<{width}}  ", f"{value:<12}  ", source]


def rule_lines(book: Rulebook) -> Iterator[Sequence[Part]]:
    none = _("none; `revgraph init` starts them")
    yield [(_("Rules"), "bold"), "" if book.rules else f"  {none}"]
    for rule in book.rules:
        where = f" for {', '.join(rule.paths)}" if rule.paths else ""
        yield [
            "  ",
            (one_line(rule.name), "bold"),
            one_line(where),
            "  ",
            (one_line(rule.origin), "cyan"),
        ]
        yield from ([f"    {line}".rstrip()] for line in rule.text.split("\n"))
    yield from ([], [(_("Guides"), "bold"), "" if book.guides else f"  {_('none')}"])
    for guide in book.guides:
        about = plural(len(guide.text), "character") + (
            f", for {guide.folder}" if guide.folder else ""
        )
        yield ["  ", (one_line(guide.name), "cyan"), "  ", (one_line(about), "dim")]
    yield from ([("Not read: ", "yellow"), " ".join(line.split())] for line in book.unread)
    yield from ([], [(_("Lenses"), "bold")])
    for lens in book.lenses:
        about = one_line(lens.front_matter.description or _start(lens.text))
        yield [f"  {one_line(lens.name):<20} ", f"{about}  ", (one_line(lens.origin), "dim")]
    yield from ([], [(_("Risks"), "bold")])
    for name, risk in book.risks.items():
        effect = ", ".join(filter(None, [risk.lens, "strong" if risk.strong else ""]))
        yield [f"  {one_line(name):<20} ", f"{effect}  ", (one_line(" ".join(risk.paths)), "dim")]


def _start(text: str) -> str:
    return textwrap.shorten(text, 60, placeholder="…")


def prompt_lines(result: Preview) -> Iterator[Sequence[Part]]:
    for each in result.passes:
        for part, text in (("system", each.system), ("request", each.prompt)):
            yield from ([(f"──── {one_line(each.plan.name)}: {part}", "bold cyan")], [text], [])
    if result.size:
        yield [
            ("Plan", "bold"),
            f"  size {result.size}, {plural(len(result.passes), 'pass', 'passes')}",
        ]
    for each in result.passes:
        tokens = each.characters // _CHARACTERS_A_TOKEN
        size = f"{each.characters:,} characters with {plural(len(each.tools), 'tool')}"
        yield [
            f"  {one_line(wording.planned(each.plan))}  ",
            (f"{size}, about {tokens:,} tokens", "dim"),
        ]
    remarks = (*result.reasons, *wording.unread(result.context), *result.notes)
    yield from ([f"  {' '.join(remark.split())}"] for remark in remarks)
    yield from ([("  ! ", "yellow"), " ".join(problem.split())] for problem in result.problems)
