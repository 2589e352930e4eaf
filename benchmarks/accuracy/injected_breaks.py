"""How many breaks the checks catch, of 200 that are injected at random.

Each break is one edit to a definition, or to a use, that has an exact use in the graph of HEAD.
The kinds take turns, as do the repositories. A break is caught if it gives a finding, unconfirmed
if it gives only an unconfirmed use, and otherwise silent.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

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

from ..corpora import Corpus
from ..measuring import Options, git, print_heading, print_row, scratch
from .real_commits import check, private_cache

CORPORA = (
    *("rich", "django", "etcd", "rxjs", "zod", "eslint", "guava", "cargo", "redis"),
    *("activerecord", "composer", "keepass", "leveldb", "kotlinx-coroutines"),
)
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
OUTCOMES = ("caught", "unconfirmed", "silent")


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
    first = "[^,()]*self[^,()]*" if receiver else ""
    opening = rf"(\b{node.name}\s*(?:<[^()]*>)?\({first})(?:void(?=\)))?"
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
    "Rename a definition": rename,
    "Add a required parameter": add_parameter,
    "Make a function async": make_async,
    "Add an interface method": add_abstract,
    "Misspell an import or call": misspell,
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
        nodes = [n for n in nodes if not n.flags & facts.LOCAL and not n.name.startswith("__")]
        if KINDS[kind] is add_abstract:
            nodes = [n for n in nodes if n.kind in ("interface", "trait")]
        for node in dice.sample(nodes, min(len(nodes), 3)):
            if texts := applied(KINDS[kind](node, graph), graph):
                taken.add(node)
                return node, texts
    return None


def outcome(impact: Impact) -> str:
    if impact.breakages:
        return "caught"
    return "unconfirmed" if impact.unconfirmed else "silent"


def inject(corpus: Corpus, count: int, options: Options) -> Iterator[tuple[str, str]]:
    """The kind and the outcome of each break."""
    dice = random.Random(f"{options.seed} {corpus.name}")
    kinds, taken = dice.sample(list(KINDS), len(KINDS)), set[Node]()
    with scratch() as folder, private_cache(folder):
        repo = corpus.copy(folder)
        with Repository.open(str(repo)) as repository:
            base = repository.revision("HEAD")
            with closing(Graph(repository, base, Config())) as graph:
                graph.snapshot.complete()
                while len(taken) < count and kinds:
                    kind = kinds.pop(0)
                    if not (drawn := draw(kind, graph, dice, taken)):
                        continue
                    kinds.append(kind)
                    node, texts = drawn
                    for name, text in texts.items():
                        (repo / name).write_bytes(text.encode("latin-1"))
                    end = outcome(check(repository, base, repository.revision(None)))
                    git(repo, "checkout", "--quiet", ".")
                    if end != "caught":
                        options.detail(f"{end}: {kind}: {corpus.name} {node}")
                    yield kind, end


def run(corpora: list[Corpus], options: Options) -> None:
    tally = Counter[tuple[str, str]]()
    for done, corpus in enumerate(corpora):
        share = (options.breaks - tally.total()) // (len(corpora) - done)
        tally.update(inject(corpus, share, options))
    print_heading("Break", *map(str.capitalize, OUTCOMES))
    for kind in KINDS:
        print_row(kind, *[tally[kind, end] for end in OUTCOMES])
    print_row("All", *[sum(tally[kind, end] for kind in KINDS) for end in OUTCOMES])
