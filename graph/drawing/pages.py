"""Self-contained HTML pages.

Invariant: a page loads nothing and runs only its own scripts, which its content policy enforces.
What comes from a repository travels as JSON, and the scripts show it only as text.
"""

from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from ...indexer.base.json_text import to_json
from ...indexer.base.text import one_line
from ..impact.model import Impact
from .file_graph import Survey
from .impact_data import Report, impact_data

_HERE = Path(__file__).parent


def map_page(survey: Survey, repo: str, version: str) -> str:
    from .map_data import map_data

    data = map_data(survey) | {"repo": repo}
    return _page(["map_data.js", "map_panel.js", "map.js"], f"Map of {repo}", version, data)


def impact_page(impact: Impact, repo: str, version: str, report: Report) -> str:
    return _page(["impact.js"], f"Impact on {repo}", version, impact_data(impact, repo, report))


def _page(scripts: list[str], title: str, version: str, data: dict[str, Any]) -> str:
    def read(*names: str) -> str:
        return "\n".join((_HERE / each).read_text("utf-8") for each in names)

    vendor = sorted(f"vendor/{path.name}" for path in (_HERE / "vendor").glob("*LICENSE.txt"))
    libraries = read("vendor/cytoscape.min.js", "vendor/dagre.min.js").rpartition("//# source")[0]
    own = read("panel.js", "layout.js", "canvas.js", *scripts)
    script = f"/*\n{read(*vendor)}*/\n{libraries}\n{own}"
    # No `<`, so that data cannot end its element.
    payload = to_json(data).replace("<", "\\u003c")
    return Template(read("page.html")).substitute(
        title=escape(one_line(title)),
        version=escape(one_line(version)),
        style=read("page.css"),
        data=payload,
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
