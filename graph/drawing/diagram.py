"""Boxes and arrows, written as DOT or Mermaid.

Invariant: a name only ever stands inside a quoted label, escaped, so it cannot be read as syntax.
"""

import re
from typing import Literal

from msgspec import Struct

from ...indexer.base.text import one_line

Style = Literal["plain", "changed", "added", "removed", "broken", "test"]
_OUTLINES: dict[Style, str] = {
    "changed": "#d08700",
    "added": "#2da44e",
    "removed": "#8c959f",
    "broken": "#e5484d",
    "test": "#4493f8",
}
_ALARM = _OUTLINES["broken"]
# Mermaid refuses a diagram of over 500 edges or 50,000 characters.
_MERMAID_ARROWS, _MERMAID_SIZE = 400, 48_000
_NOT_PLAIN = re.compile(r"[^\w ./,+-]|(?<![^\W_])_|_(?![^\W_])")


class Box(Struct):
    id: str
    label: str
    detail: str = ""  # a second line
    style: Style = "plain"
    note: str = ""  # a third line


class Arrow(Struct):
    source: str
    target: str
    label: str = ""
    alarm: bool = False  # it closes a cycle, or is a broken use


class Diagram(Struct):
    title: str
    boxes: list[Box]
    arrows: list[Arrow]  # those that matter most first
    left_out: str = ""  # what there is besides, to be said in the picture


def dot(diagram: Diagram) -> str:
    def quoted(*lines: str) -> str:
        texts = [one_line(line).replace("&", "&amp;") for line in lines if line]
        return '"' + "\\n".join(re.sub(r'["\\]', r"\\\g<0>", text) for text in texts) + '"'

    ids = {box.id: f"n{at}" for at, box in enumerate(diagram.boxes)}
    lines = [
        f"graph [rankdir=LR, labelloc=t, label={quoted(diagram.title, diagram.left_out)}]",
        'node [shape=box, style=rounded, fontname="sans-serif"]',
        *[f"{ids[box.id]} [label={quoted(box.label, box.detail)}]" for box in diagram.boxes],
    ]
    for arrow in diagram.arrows:
        alarm = f', color="{_ALARM}", constraint=false' if arrow.alarm else ""
        label = f"label={quoted(arrow.label)}"
        lines.append(f"{ids[arrow.source]} -> {ids[arrow.target]} [{label}{alarm}]")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def mermaid(diagram: Diagram) -> str:
    """Cut to what Mermaid will draw. The picture says what was left out."""
    shown, most = diagram, _MERMAID_ARROWS
    while len(text := _mermaid(shown)) > _MERMAID_SIZE or len(shown.arrows) > _MERMAID_ARROWS:
        arrows = diagram.arrows[:most]
        ends = {end for arrow in arrows for end in (arrow.source, arrow.target)}
        boxes = [box for box in diagram.boxes if box.id in ends]
        cut = (len(diagram.boxes) - len(boxes), len(diagram.arrows) - len(arrows))
        note = "Too large to draw whole: {:,} boxes and {:,} arrows are left out".format(*cut)
        shown, most = Diagram(diagram.title, boxes, arrows, note), most * 3 // 4
    return text


def _mermaid(diagram: Diagram) -> str:
    def quoted(*lines: str) -> str:
        texts = [_NOT_PLAIN.sub(lambda c: f"#{ord(c[0])};", one_line(t)) for t in lines if t]
        return '"' + "<br>".join(texts) + '"'

    ids = {box.id: f"n{at}" for at, box in enumerate(diagram.boxes)}
    lines: list[str] = []
    for box in diagram.boxes:
        style = "" if box.style == "plain" else f":::{box.style}"
        lines.append(f"{ids[box.id]}[{quoted(box.label, box.detail, box.note)}]{style}")
    for arrow in diagram.arrows:
        label = f"|{quoted(arrow.label)}|" if arrow.label else ""
        lines.append(f"{ids[arrow.source]} -->{label} {ids[arrow.target]}")
    if alarms := [str(at) for at, arrow in enumerate(diagram.arrows) if arrow.alarm]:
        lines.append(f"linkStyle {','.join(alarms)} stroke:{_ALARM}")
    if diagram.left_out:
        lines.append(f"rest([{quoted(diagram.left_out)}])")
    styles = {box.style for box in diagram.boxes}
    lines += [
        f"classDef {style} stroke:{colour},stroke-width:2px"
        for style, colour in _OUTLINES.items()
        if style in styles
    ]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)
