"""Self-contained HTML pages.

Invariant: a page loads nothing and runs only its own scripts, which its content policy enforces.
What comes from a repository travels as JSON, and the scripts show it only as text.
"""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from msgspec import to_builtins

from ...indexer.base.text import one_line
from ..impact.model import Impact
from .file_graph import FileGraph
from .impact_diagram import impact_diagram

_HERE = Path(__file__).parent
_MOST_SYMBOLS = 50_000
_MOST_BOXES = 24


def map_page(atlas: FileGraph, repo: str, version: str) -> str:
    from .folders import levels, main_folder

    at = {file.path: number for number, file in enumerate(atlas.files)}
    data = {
        "repo": repo,
        "start": main_folder(atlas),
        "files": [(file.path, file.test) for file in atlas.files],
        "dependencies": [(at[d.path], at[d.uses], d.count) for d in atlas.dependencies],
        "symbols": [
            (at[s.path], s.line, s.symbol, s.kind, s.dependents, s.tests)
            for s in atlas.symbols[:_MOST_SYMBOLS]
        ],
        "symbolsLeftOut": max(len(atlas.symbols) - _MOST_SYMBOLS, 0),
        "levels": [
            (folder, [(f.source, f.target, f.uses, f.test_uses, f.cycle) for f in flows])
            for folder, flows in levels(atlas).items()
        ],
    }
    return _page("map", f"Map of {repo}", version, data)


def impact_page(impact: Impact, repo: str, version: str, sections: list[list[str]]) -> str:
    """Each section is a heading and its rows, shown beside the picture."""
    diagram = impact_diagram(impact, repo, _MOST_BOXES)
    return _page("impact", diagram.title, version, {"diagram": diagram, "sections": sections})


def _page(name: str, title: str, version: str, data: dict[str, Any]) -> str:
    def read(*names: str) -> str:
        return "\n".join((_HERE / each).read_text("utf-8") for each in names)

    vendor = sorted(f"vendor/{path.name}" for path in (_HERE / "vendor").glob("*LICENSE.txt"))
    libraries = read("vendor/cytoscape.min.js", "vendor/dagre.min.js").rpartition("//# source")[0]
    script = f"/*\n{read(*vendor)}*/\n{libraries}\n{read('canvas.js', f'{name}.js')}"
    # No `<`, so that data cannot end its element.
    payload = json.dumps(to_builtins(data), separators=(",", ":")).replace("<", "\\u003c")
    return Template(read("page.html")).substitute(
        title=escape(one_line(title)),
        version=escape(one_line(version)),
        style=read("page.css"),
        data=payload,
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
