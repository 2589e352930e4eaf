"""Inject breaks at random into copies of repositories, and count those that the checks catch.

    python benchmarks/checks_inject.py --breaks 200 --seed 1 REPOSITORY...

Each break is one edit to a definition, or to a use, that has an exact use in the graph of HEAD.
The kinds take turns, as do the repositories. A break is caught if it gives a finding, unconfirmed
if it gives only an unconfirmed use, and otherwise silent.
"""

import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import click
from checks_replay import check

from revgraph.graph.graph import Graph
from revgraph.graph.impact.model import Impact
from revgraph.graph.queries.implementations import subtypes
from revgraph.graph.queries.uses import Site, uses
from revgraph.graph.resolve import flow, members, sites
from revgraph.graph.resolve.files import File, Node
from revgraph.graph.resolve.values import ClassOf, Instance, Module
from revgraph.indexer import facts
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.repository import Repository
from revgraph.indexer.languages import language_of

PARAMETERS = {
    **dict.fromkeys(("python", "ruby"), "injected"),
    **dict.fromkeys(("java", "csharp", "c", "cpp"), "int injected"),
    **dict.fromkeys(("kotlin", "swift", "typescript", "rust"), "injected: Int"),
    "go": "injected int",
    "php": "$injected",
}
ABSTRACT_MEMBERS = {
    **dict.fromkeys(("java", "csharp"), "void injected();"),
    "typescript": "injected(): void;",
    "kotlin": "fun injected()",
    "swift": "func injected()",
    "rust": "fn injected(&self);",
    "go": "Injected()",
    "php": "public function injected();",
}
MAKE_ASYNC = {
    "python": (r"\bdef ", "async def "),
    **dict.fromkeys(("typescript", "javascript"), (r"\bfunction (?=\w)", "async function ")),
    "rust": (r"(?<!const )(?<!unsafe )\bfn ", "async fn "),
    "kotlin": (r"\bfun ", "suspend fun "),
}
FILES_TRIED = 400
ENDS = ("caught", "unconfirmed", "silent")


class Edit(NamedTuple):
    file: File
    line: int
    pattern: str
    replacement: str


def language(node: Node) -> str:
    return language_of(node.file.path) or ""


def exact_uses(node: Node, graph: Graph) -> list[Site]:
    """Those outside the definition itself."""
    first, last = node.definition.start, node.definition.end
    return [
        site
        for site in uses(node, [graph.codebase], guess=False)
        if site.confidence == "exact" and site.via is None
        if not (site.file is node.file and first <= site.line <= last)
    ]


def exact_calls(node: Node, graph: Graph) -> list[facts.Term]:
    found = [site for site in exact_uses(node, graph) if site.role in (facts.CALL, facts.CONSTRUCT)]
    return [site.file.term(site.term) for site in found]


def stands_alone(node: Node) -> bool:
    """Otherwise an overload, or what it overrides, takes over its uses, and nothing breaks."""
    holder = members.holder(node)
    types = members.lineage(holder).types if holder else ()
    namesakes = [other for each in types for other in members.declared_in(each, node.name)]
    namesakes = namesakes or node.file.children(node.definition.parent, node.name)
    return set(map(sites.entity, namesakes)) == {node} and not node.flags & facts.OVERRIDE


def with_prototypes(node: Node) -> list[Node]:
    return [other for other in node.file.rules.defined(node.name) if sites.entity(other) is node]


def rename(node: Node, graph: Graph) -> list[Edit]:
    if node.kind not in ("function", "method", "class", "struct", "interface", "constant"):
        return []
    is_tag = node.kind == "struct" and node.file.rules.family == "c"  # its typedef would stay
    if is_tag or not stands_alone(node) or not exact_uses(node, graph):
        return []
    line = graph.present.text(node.file, node.definition.line)
    if re.match(r"module\.exports =|export default", line):  # importers choose their own name
        return []
    new = node.name + "Renamed"
    return [
        Edit(n.file, n.definition.line, rf"\b{node.name}\b", new) for n in with_prototypes(node)
    ]


def add_parameter(node: Node, graph: Graph) -> list[Edit]:
    parameters, written = node.definition.parameters, PARAMETERS.get(language(node))
    if node.kind not in ("function", "method") or not written or any(p.flags for p in parameters):
        return []
    if not stands_alone(node) or not exact_calls(node, graph):
        return []
    receiver = bool(node.flags & facts.RECEIVER) and language(node) in ("python", "rust")
    opening = rf"(\b{node.name}\s*(?:<[^()]*>)?\({'[^,()]*self[^,()]*' * receiver})(?:void(?=\)))?"
    alone = re.search(opening + r"\)", graph.present.text(node.file, node.definition.line))
    new = rf"\1, {written}" if receiver else rf"\1{written}{'' if alone else ', '}"
    return [Edit(n.file, n.definition.line, opening, new) for n in with_prototypes(node)]


def make_async(node: Node, graph: Graph) -> list[Edit]:
    if node.kind not in ("function", "method") or language(node) not in MAKE_ASYNC:
        return []
    if node.flags & (facts.ASYNC | facts.PROPERTY) or not stands_alone(node):
        return []
    calls = [term for term in exact_calls(node, graph) if not term.flags & facts.AWAITED]
    if language(node).endswith("script"):  # There it still runs when its result is dropped.
        calls = [term for term in calls if not term.flags & facts.DISCARDED]
    return [Edit(node.file, node.definition.line, *MAKE_ASYNC[language(node)])] if calls else []


def add_abstract(node: Node, graph: Graph) -> list[Edit]:
    written = ABSTRACT_MEMBERS.get(language(node))
    if node.kind not in ("interface", "trait") or not written:
        return []
    heirs = [n for n in subtypes(node, [graph.codebase]) if n.kind not in ("interface", "trait")]
    if all(heir.flags & facts.ABSTRACT for heir in heirs) or not exact_uses(node, graph):
        return []
    return [Edit(node.file, node.definition.end, r"^(\s*)\}", rf"\1    {written}\n\1}}")]


def misspell(node: Node, graph: Graph) -> list[Edit]:
    """An import or a call that names it after its module or class."""
    if node.kind not in ("function", "method", "class"):
        return []
    for site in exact_uses(node, graph):
        file, term = site.file, site.file.term(site.term)
        if term.op == facts.MEMBER and term.role in (facts.IMPORT, facts.CALL):
            receiver = flow.value_of(flow.evaluate(file, term.target))
            is_named = type(receiver) is ClassOf and type(receiver.instance) is Instance
            if (is_named or type(receiver) is Module) and file.names[site.term] == node.name:
                last = rf"\b{node.name}\b(?=\s*[(<,;}}]| as |\s*$)"
                return [Edit(file, site.line, last, node.name + "Misspelt")]
    return []


KINDS: dict[str, Callable[[Node, Graph], list[Edit]]] = {
    "removed": rename,
    "signature": add_parameter,
    "async": make_async,
    "abstract": add_abstract,
    "undefined": misspell,
}


def applied(edits: list[Edit], graph: Graph) -> dict[str, str]:
    """The edited files; none if an edit does not apply."""
    texts: dict[str, str] = {}
    for file, line, pattern, replacement in edits:
        text = texts.get(file.path) or (graph.snapshot.read(file.path) or b"").decode("latin-1")
        lines = text.split("\n")
        lines[line - 1], count = re.subn(pattern, replacement, lines[line - 1], count=1)
        if not count:
            return {}
        texts[file.path] = "\n".join(lines)
    return texts


def draw(
    kind: str, graph: Graph, dice: random.Random, taken: set[Node]
) -> tuple[Node, dict[str, str]] | None:
    sources = graph.snapshot.sources()
    for path in dice.sample(sources, min(len(sources), FILES_TRIED)):
        file = graph.codebase.file(path)
        nodes = (
            [n for n in file.nodes() if n.name.isidentifier() and n not in taken] if file else []
        )
        nodes = [n for n in nodes if not n.flags & facts.LOCAL and n.name[:2] != "__"]
        nodes = [n for n in nodes if kind != "abstract" or n.kind in ("interface", "trait")]
        for node in dice.sample(nodes, min(len(nodes), 3)):
            if texts := applied(KINDS[kind](node, graph), graph):
                taken.add(node)
                return node, texts
    return None


def outcome(impact: Impact) -> str:
    if impact.breakages:
        return "caught"
    return "unconfirmed" if impact.unconfirmed else "silent"


def inject(path: str, count: int, dice: random.Random, tally: Counter[tuple[str, str]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--shared", path, folder], check=True)
        with Repository.open(folder) as repository:
            base = repository.revision("HEAD")
            with closing(Graph(repository, base, Config.load())) as graph:
                graph.snapshot.complete()
                kinds, taken = dice.sample(list(KINDS), len(KINDS)), set[Node]()
                while count and kinds:
                    if not (drawn := draw(kind := kinds.pop(0), graph, dice, taken)):
                        continue
                    for name, text in drawn[1].items():
                        Path(folder, name).write_bytes(text.encode("latin-1"))
                    found = check(repository, base, repository.revision(None))
                    subprocess.run(["git", "-C", folder, "checkout", "--quiet", "."], check=True)
                    tally[kind, end := outcome(found)] += 1
                    if end != "caught":
                        why = sorted({each.exemption for each in found.unconfirmed})
                        print(f"{end} {kind}: {Path(path).name} {drawn[0]}", *why, flush=True)
                    kinds.append(kind)
                    count -= 1


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True)
@click.option("--breaks", default=200, help="How many to inject in all.")
@click.option("--seed", default=1)
def main(paths: tuple[str, ...], breaks: int, seed: int) -> None:
    tally = Counter[tuple[str, str]]()
    for done, path in enumerate(paths):
        share = (breaks - tally.total()) // (len(paths) - done)
        inject(path, share, random.Random(f"{seed} {Path(path).name}"), tally)
    for kinds in [*[[kind] for kind in KINDS], list(KINDS)]:
        counts = [f"{sum(tally[kind, end] for kind in kinds)} {end}" for end in ENDS]
        print(f"{kinds[0] if len(kinds) == 1 else 'all'}: {', '.join(counts)}")


if __name__ == "__main__":
    main()
